"""What does `cardsim.compiled` gain, and what does it cost to compile?

Each strategy plays `tactician` on one core, in both forms, and the median of five pairs counts. It
is compiled in a fresh process with an empty cache, after the engine, whose own time to compile is
given beside it.
"""

import multiprocessing
import os
import statistics
import tempfile
import time
from typing import Any

from plain_strategies import ALL

import cardsim


def seconds(strategy: Any, games: int) -> float:
    start = time.process_time()
    cardsim.simulate([strategy, "tactician"], games, jobs=1, notes=lambda note: None)
    return time.process_time() - start


def measure(plain: type[cardsim.Strategy]) -> float:
    with tempfile.TemporaryDirectory() as os.environ["CARDSIM_CACHE_DIR"]:
        os.environ["CARDSIM_ENGINE"] = "scalar"
        engine, fast = seconds("tactician", 2), cardsim.compiled(plain)
        seconds(plain, 2)
        compiling = seconds(fast, 2)
        pairs = [(1000 / seconds(plain, 1000), 50_000 / seconds(fast, 50_000)) for _ in range(5)]
    slow_rate, fast_rate = sorted(pairs, key=lambda rates: rates[1] / rates[0])[len(pairs) // 2]
    print(
        f"{plain.__name__:20} {slow_rate:6,.0f} to {fast_rate:8,.0f} games a second, "
        f"{fast_rate / slow_rate:3.0f} times; compiling {compiling:.1f} s, engine {engine:.1f} s",
        flush=True,
    )
    return fast_rate / slow_rate


if __name__ == "__main__":
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        gains = pool.map(measure, ALL, chunksize=1)
    print(f"Geometric mean: {statistics.geometric_mean(gains):.0f} times")
