"""Compiling what many tests need, once, before the workers start.

Otherwise each worker would compile the same kernels at the same time. Numba analyses a function
once in a process, so the kernels that share most of their code are in the same group.
"""

import gc
import os
import sys

import cardsim
from cardsim._engine.compiling.jit import Kernel, cache_file
from cardsim._engine.scalar import card_stats, driver, stepping
from cardsim._engine.scalar.setups import GameSetup
from cardsim._engine.search import determinize, starts
from cardsim._measure import counting
from cardsim._running.plan import make_plan
from cardsim._running.play.lane_table import lane_table
from cardsim._strategies.builtin import master
from cardsim._strategies.builtin.network import searching
from cardsim._strategies.compiling import memory
from tests.support import EXAMPLES


def load_kernels(*modules):
    for module in modules:
        for value in vars(module).values():
            if isinstance(value, Kernel):
                value.load()


def load_strategies(*names):
    setup = GameSetup(cardsim.sample_deck(), cardsim.Rules(), 2)
    for name in names:
        memory.compiled_for(cardsim.make_strategy(name), setup)


def scalar_engine():
    load_kernels(driver, stepping, card_stats, memory, determinize)
    for kernel in (starts.deal_given_hand, starts.guess_evenly, starts.start_in_world):
        kernel.load()
    load_strategies("random", "greedy", "tactician", "thrifty", "child", "counter", "learned")
    load_strategies("ismcts", str(EXAMPLES / "hoarder.py"))
    load_kernels(counting)


def network_and_lanes():
    load_kernels(searching, master)
    load_strategies("master")
    lane_table(make_plan("random,greedy,tactician,thrifty,child", None, None, 0, "rotate")).loaded()


if __name__ == "__main__":
    group = {"scalar_engine": scalar_engine, "network_and_lanes": network_and_lanes}[sys.argv[1]]
    marker = cache_file(group.__name__)  # Its name changes with the sources, as a kernel's does.
    if not marker.exists():
        gc.disable()
        group()
        marker.touch()
    os._exit(0)  # Spares the second that it takes to free Numba's objects.
