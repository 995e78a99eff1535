"""How fast are variants, against two plain strategies in the engine?

    python experiments/variant_speed.py

All play on one core, in turn, and the ratio is the median over the rounds.
"""

import statistics
import time
from pathlib import Path

import variants

import cardsim

DECK = cardsim.load_deck(Path(__file__).with_name("deck-60.csv"))
ROUNDS, GAMES = 7, 1500


class PlainGreedy(cardsim.Strategy):
    counts_cards = False

    def choose(self, view):
        if lays := view.lays:
            return max(lays, key=lambda move: move.total)
        return min(view.folds, key=lambda move: move.cards[0].worth)


def games_a_second(strategy: object, game: type[cardsim.Game] | None = None) -> float:
    start = time.process_time()
    cardsim.simulate([strategy] * 2, GAMES, deck=DECK, game=game, jobs=1, keep_games=False)
    return GAMES / (time.process_time() - start)


if __name__ == "__main__":
    for variant in (variants.NextSeatLeads, variants.WildElement, variants.WinsTies):
        pairs = [
            (games_a_second("tactician", variant), games_a_second(PlainGreedy))
            for _ in range(ROUNDS)
        ]
        own, plain = map(statistics.median, zip(*pairs, strict=True))
        ratio = statistics.median(own / plain for own, plain in pairs)
        print(f"{variant.__name__:14} {own:6,.0f} games a second; plain {plain:6,.0f}; {ratio:.2f}")
