"""What a deck's hands are usually worth, so that strategies need no numbers tied to its scale."""

import functools
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cardsim._engine.scalar.setups import value_table
from cardsim._game.deck import Deck

BINS = 128
_SAMPLED_HANDS = 3000


class Odds(NamedTuple):
    """Values are scaled as in a compiled view. Faces are indexed from 1."""

    typical_best: NDArray[np.int64]  # [faces + 1]: the median best set of a fresh hand.
    typical_worth: int  # A card's mean worth, counting only values above zero.
    quality: NDArray[np.float64]  # [cards + 1]: standing among the cards, 0 to 1; NO_CARD last.
    bin_width: NDArray[np.int64]  # [faces + 1]
    # [faces + 1, hand_size + 2, BINS]: the chance that a rival falls short of a total. Row n is
    # for adding to its element from n cards, and the last for choosing from a fresh hand.
    falls_short: NDArray[np.float64]


@functools.lru_cache(maxsize=8)
def odds_of(deck: Deck, hand_size: int) -> Odds:
    values = value_table(deck)
    numbers = {element: number for number, element in enumerate(deck.elements)}
    elements = np.array([numbers[card.element] for card in deck.cards])
    # The legacy generator, whose numbers NumPy promises never to change.
    draws = np.random.RandomState(0).randint(len(deck), size=(_SAMPLED_HANDS, hand_size + 1))
    hands, laid = draws[:, 1:], draws[:, :1]
    are_kin = elements[hands][:, :, None] == elements[hands][:, None, :]

    gains = np.vstack([np.zeros_like(values[:1]), values.clip(min=0)])
    best = np.array([(are_kin * face[hands][:, None, :]).sum(axis=2).max(axis=1) for face in gains])
    bin_width = best.max(axis=1) // (BINS - 2) + 1
    falls_short = np.empty((len(gains), hand_size + 2, BINS))
    for face, gain in enumerate(gains):
        reserves = np.cumsum(
            gain[draws] * np.c_[np.zeros_like(laid), elements[hands] == elements[laid]], axis=1
        )
        for row, totals in enumerate([*reserves.T, best[face]]):
            edges = np.arange(BINS) * bin_width[face]
            falls_short[face, row] = np.searchsorted(np.sort(totals), edges) / _SAMPLED_HANDS
    # A hand with nothing above zero must still lay a card.
    true_best = np.where(best[1:] > 0, best[1:], values[:, hands].max(axis=2))
    standing = np.mean([_standing(face) for face in values], axis=0)
    return Odds(
        typical_best=np.append(0, np.sort(true_best, axis=1)[:, _SAMPLED_HANDS // 2]),
        typical_worth=sum(gains.sum(axis=1).tolist()) // len(deck),
        quality=np.append(standing, 0.0),
        bin_width=bin_width,
        falls_short=falls_short,
    )


def _standing(values: NDArray[np.int64]) -> Any:
    ordered = np.sort(values)
    return (ordered.searchsorted(values) + ordered.searchsorted(values, "right")) / (
        2 * len(values)
    )
