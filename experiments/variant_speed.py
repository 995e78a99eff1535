"""How fast are variants, against two plain strategies in the engine?

    python experiments/variant_speed.py

All play on one core, in turn, and the ratio is the median over the rounds.
"""

import statistics
import time
from pathlib import Path
from typing import Any

import variants
from benchmark import PlainGreedy, PlainRandom

import cardsim

SHEET = cardsim.load_deck(Path(__file__).with_name("deck-60.csv")).to_frame()
DECK = cardsim.load_deck(SHEET.assign(Ability=(["wins ties"] + [""] * 9) * 6))
ROUNDS, GAMES = 7, 1500


def games_a_second(lineup: list[Any], game: type[cardsim.Game] | None = None) -> float:
    start = time.process_time()
    cardsim.simulate(
        lineup, GAMES, deck=DECK, game=game, jobs=1, keep_games=False, notes=lambda _: None
    )
    return GAMES / (time.process_time() - start)


if __name__ == "__main__":
    for variant in (variants.NextSeatLeads, variants.WildElement, variants.WinsTies):
        pairs = [
            (games_a_second(["tactician"] * 2, variant), games_a_second([PlainGreedy, PlainRandom]))
            for _ in range(ROUNDS)
        ]
        own, plain = map(statistics.median, zip(*pairs, strict=True))
        ratio = statistics.median(own / plain for own, plain in pairs)
        print(f"{variant.__name__:14} {own:6,.0f} games a second; plain {plain:6,.0f}; {ratio:.2f}")
