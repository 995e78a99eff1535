"""How much do a few edits even out a deck of random values, and how long do the tools take?

The edits are found with tactician, and judged by greedy on other deals.
"""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import cardsim

DECK = Path(__file__).parent / "deck-60.csv"
Result = TypeVar("Result")


def timed(tool: Callable[..., Result], *arguments: Any, **options: Any) -> Result:
    start = time.perf_counter()
    result = tool(*arguments, **options)
    print(f"{tool.__name__}: {time.perf_counter() - start:.1f} s")
    return result


def main() -> None:
    cardsim.compare(DECK, DECK, games=100)  # Compiles.
    cards = timed(cardsim.cards, DECK).cards()
    print(f"  widest interval ±{100 * (cards['high'] - cards['low']).max() / 2:.2f} points")
    timed(cardsim.compare, DECK, changes={"fire-1.speed": 1})
    timed(cardsim.report, DECK)
    for edits in (10, 20):
        deck = timed(cardsim.balance, DECK, edits).deck
        judged = cardsim.compare(DECK, deck, strategies="greedy", games=3_000_000, seed=77)
        rows = {row["measure"]: row for row in judged.summary()["measures"]}
        before, after = rows["spread"]["before"], rows["spread"]["after"]
        print(f"  {edits} edits: spread {100 * before:.2f} to {100 * after:.2f}", end="")
        print(f", {1 - after / before:.1%} narrower", end="")
        for name in ("tied_rounds", "skill"):
            print(f"; {name} {100 * rows[name]['difference']:+.2f} points", end="")
        print(f"; rounds {rows['rounds']['difference']:+.2f}")


if __name__ == "__main__":
    main()
