"""How soon does a job stop once it is cancelled? Each is started in a thread, and left a while.

python experiments/cancelling.py
"""

import random
import tempfile
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import joblib

import cardsim

REPEATS, ENDLESS = 4, 10**12


class First(cardsim.Strategy):
    def choose(self, view: cardsim.View) -> cardsim.Move:
        return view.legal_moves[0]


def on_loky(**options: Any) -> None:
    with joblib.parallel_config(backend="loky"):
        cardsim.cards(games=ENDLESS, **options)


def stored(**options: Any) -> None:
    with tempfile.TemporaryDirectory() as folder:
        cardsim.simulate("tactician,greedy", ENDLESS, out=folder, **options)


JOBS: dict[str, Callable[..., object]] = {
    "simulate": partial(cardsim.simulate, "greedy,random", ENDLESS, keep_games=False),
    "simulate, one job": partial(cardsim.simulate, "ismcts,greedy", ENDLESS, jobs=1),
    "simulate, stored": stored,
    "Python strategy, here": partial(cardsim.simulate, [First, "greedy"], ENDLESS, jobs=1),
    "Python strategy, processes": partial(cardsim.simulate, [First, "greedy"], ENDLESS, jobs=2),
    "tournament": partial(cardsim.tournament, "greedy,random,child", ENDLESS),
    "train": cardsim.train,
    "cards, on loky": on_loky,
    "compare": partial(cardsim.compare, changes={"laps": "one"}, games=ENDLESS),
    "sweep": partial(cardsim.sweep, {"players": [2, 3]}, games=ENDLESS),
    "balance": partial(cardsim.balance, cardsim.random_deck(), games=300_000),
    "report": cardsim.report,
}


def seconds_to_stop(job: Callable[..., object], after: float) -> float:
    cancel, is_playing = threading.Event(), threading.Event()

    def watch(now: cardsim.Progress) -> None:
        if now.done:
            is_playing.set()

    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(job, progress=watch, notes=lambda note: None, cancel=cancel)
        is_playing.wait()
        time.sleep(after)
        start = time.perf_counter()
        cancel.set()
        if not isinstance(running.exception(), cardsim.CancelledError):
            raise RuntimeError("It was not cancelled.") from running.exception()
        return time.perf_counter() - start


def main() -> None:
    chance = random.Random(0)
    for name, job in JOBS.items():
        longest = max(seconds_to_stop(job, 3 * chance.random()) for _ in range(REPEATS))
        print(f"{name:28} at most {longest:.2f} s")


if __name__ == "__main__":
    main()
