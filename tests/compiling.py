"""Compiling what many tests need, once, before the workers start.

Otherwise each worker would compile the same kernels at the same time. Numba analyses a function
once in a process, so the kernels that share most of their code are in the same group.
"""

import subprocess
import sys
from pathlib import Path

import cardsim
from cardsim._engine.compiling.jit import Kernel, cache_file
from cardsim._engine.scalar import card_stats, decisions, driver, stepping
from cardsim._engine.scalar.setups import GameSetup
from cardsim._engine.search import determinize, starts
from cardsim._running.plan import make_plan
from cardsim._running.play.lane_table import lane_table
from cardsim._strategies.builtin.network import chances, searching
from cardsim._strategies.compiling import memory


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
    load_kernels(driver, stepping, card_stats, decisions, memory, determinize)
    for kernel in (starts.deal_given_hand, starts.guess_evenly, starts.start_in_world):
        kernel.load()
    load_strategies("random", "greedy", "tactician", "thrifty", "child", "counter", "learned")
    load_strategies("ismcts")


def network_and_lanes():
    load_kernels(searching, chances)
    load_strategies("master")
    lane_table(make_plan("random,greedy,tactician,thrifty,child", None, None, 0, "rotate")).loaded()


GROUPS = {group.__name__: group for group in (scalar_engine, network_and_lanes)}


def compile_side_by_side():
    """A group that fails to compile is left for the tests to report."""
    missing = [name for name in GROUPS if not cache_file(name).exists()]
    command = [sys.executable, "-m", __name__]
    processes = [
        subprocess.Popen([*command, name], cwd=Path(__file__).parent.parent) for name in missing
    ]
    for process in processes:
        process.wait()


if __name__ == "__main__":
    GROUPS[sys.argv[1]]()
    cache_file(sys.argv[1]).touch()  # Its name changes with the sources, as a kernel's does.
