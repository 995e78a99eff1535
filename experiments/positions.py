"""How quick are `evaluate`, `review` and `decisions`, and can their figures be believed?

    python experiments/positions.py [speed] [calibration] [mistakes]

With no part named, it measures all three, in about half an hour on two cores.
"""

import statistics
import sys
import time
from collections.abc import Callable, Sequence
from functools import partial

import pandas as pd

import cardsim

SEED = 2027


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def speed() -> None:
    results = cardsim.simulate(["tactician", "greedy"], 36_000, seed=SEED)
    records = [results.replay(game) for game in range(0, 10, 2)]
    positions = [record.position(decision) for record in records for decision in range(20)]
    evaluate = partial(cardsim.evaluate, strategies="tactician")
    widest = max(
        (moves.high - moves.low).max() / 2
        for moves in (evaluate(position).moves() for position in positions[::20])
    )
    cardsim.review(records[0], games=2)  # Compiles.
    rows = len(results.decisions())
    jobs: dict[str, Sequence[Callable[[], object]]] = {
        f"evaluate, to ±{100 * widest:.2f} points": [partial(evaluate, n) for n in positions],
        "review": [partial(cardsim.review, each) for each in records],
        f"decisions, {rows:,} rows": [results.decisions] * 5,
    }
    for what, works in jobs.items():
        times = [*map(seconds, works)]
        print(
            f"{what}: median {statistics.median(times):.2f} s, longest {max(times):.2f} s",
            flush=True,
        )


def calibration() -> None:
    """Positions are sorted into fifths by the value of the move made, and set against the wins."""
    for strategy, players, reads, count, games in (
        ("tactician", 2, False, 10_000, 300),
        ("greedy", 2, False, 10_000, 300),
        ("tactician", 4, False, 10_000, 300),
        ("master", 2, True, 10_000, 60),
    ):
        results, rows = cardsim.simulate([strategy] * players, count, seed=SEED), []
        for game, decisions in enumerate(results.games["decisions"]):
            record = results.replay(game)
            position = record.position(game % decisions)
            values = cardsim.evaluate(
                position, strategy, games, reads_rivals=reads, seed=game, jobs=1
            )
            value = values.moves().query(f"move == {position.played}")["win_share"].iloc[0]
            rows.append((value, (position.seat in record.winners) / len(record.winners)))
        table = pd.DataFrame(rows, columns=["value", "won"])
        fifths = table.groupby((5 * table["value"]).clip(upper=4).astype(int))
        gaps, errors = (
            100 * (fifths["won"].mean() - fifths["value"].mean()),
            196 * fifths["won"].sem(),
        )
        found = (f"{gap:+.1f} (±{error:.1f})" for gap, error in zip(gaps, errors, strict=True))
        print(f"{players} × {strategy}: won less valued, in points:", *found, flush=True)


def mistakes() -> None:
    """A better player should be found to lose less, and the best next to nothing."""
    for strategy in ("random", "greedy", "tactician", "master:search=1000"):
        results = cardsim.simulate([strategy] * 2, 8, seed=SEED)
        reviews = [cardsim.review(results.replay(game)) for game in range(8)]
        listed = statistics.mean(len(review.moves()) / 2 for review in reviews)
        lost = statistics.mean(100 * each.seats()["lost"].mean() for each in reviews)
        print(
            f"{strategy}: {listed:.1f} mistakes and {lost:.1f} points for a player in a game",
            flush=True,
        )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (speed, calibration, mistakes)}
    for name in sys.argv[1:] or parts:
        parts[name]()
