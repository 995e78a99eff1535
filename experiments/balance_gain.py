"""How much do a few edits even out a deck of random values, and how long do the tools take?

The edits are found with tactician, and judged by greedy on other deals. Then a deck with tiers
is balanced and fitted: an invented one, or the file that is named.
"""

import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import cardsim

DECK = Path(__file__).parent / "deck-60.csv"
TIERED = DECK.with_name("deck-tiers.csv")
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
        deck = timed(cardsim.balance, DECK, edits, bold=True).deck
        judged = cardsim.compare(DECK, deck, strategies="greedy", games=3_000_000, seed=77)
        rows = {row["measure"]: row for row in judged.summary()["measures"]}
        before, after = rows["spread"]["before"], rows["spread"]["after"]
        print(f"  {edits} edits: spread {100 * before:.2f} to {100 * after:.2f}", end="")
        print(f", {1 - after / before:.1%} narrower", end="")
        for name in ("tied_rounds", "skill"):
            print(f"; {name} {100 * rows[name]['difference']:+.2f} points", end="")
        print(f"; rounds {rows['rounds']['difference']:+.2f}")


def with_tiers(path: Path) -> None:
    deck = cardsim.load_deck(path)
    edited = timed(cardsim.balance, deck, 20, allow="values,elements").deck
    before, after = (
        cardsim.cards(version, games=3_000_000, seed=77).summary()["tier_spread"]["value"]
        for version in (deck, edited)
    )
    print(
        f"  within tiers {100 * before:.2f} to {100 * after:.2f}, {1 - after / before:.1%} narrower"
    )
    fitted = timed(cardsim.fit, deck, players=(2, 6), minutes=(15, 20))
    for players in range(2, 7):
        rules = fitted.rules(players)
        played = cardsim.simulate(["tactician"] * players, 20_000, deck=deck, rules=rules, seed=77)
        lengths = played.lengths()["value"].to_dict()
        print(f"  {players} players: {lengths['minutes', 'mean']:.1f} minutes")


if __name__ == "__main__":
    main()
    with_tiers(Path(sys.argv[1]) if sys.argv[1:] else TIERED)
