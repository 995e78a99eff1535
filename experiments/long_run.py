"""Does memory stay flat, and time grow in proportion, as a run gets ten times as long?

Each run is a whole `cardsim run` process. This needs Linux or macOS.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def measured(games: int, *flags: str) -> tuple[float, int]:
    """Seconds, and peak memory in the system's unit."""
    command = [sys.executable, "-m", "cardsim", "run", "--strategies", "greedy,random"]
    start = time.perf_counter()
    process = subprocess.Popen([*command, "--games", str(games), *flags], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit("The run failed.")
    return time.perf_counter() - start, usage.ru_maxrss


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=2_000_000, help="of the shorter run")
    games, megabyte = parser.parse_args().games, 2**20 if sys.platform == "darwin" else 2**10
    measured(10)  # Compiles.
    for title, is_stored in (("summary only", False), ("with --out", True)):
        figures = []
        for count in (games, 10 * games):
            with tempfile.TemporaryDirectory() as folder:
                seconds, peak = measured(count, *["--out", folder] * is_stored)
                size = sum(path.stat().st_size for path in Path(folder).rglob("*"))
            figures.append((seconds, peak))
            print(f"{title}, {count:,} games: {seconds:.1f} s, {peak / megabyte:.0f} MB", end="")
            print(f", {size / count:.0f} bytes a game on the disk" * is_stored)
        (short, small), (long, large) = figures
        print(f"  time {long / short:.1f} times, memory {large / small:.2f} times")


if __name__ == "__main__":
    main()
