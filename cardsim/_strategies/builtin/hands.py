"""What the built-in strategies share: reading one's own hand quickly, and what hands are usually
worth, so that no strategy needs numbers tied to a deck's scale.

The compiled functions take the state rather than a view, for speed, and read only what a view
would show.
"""

import functools
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cardsim._engine.compiling import (
    LOW_SLOTS,
    compiled,
    count,
    highest_subsets,
    lowest,
    pick,
    slots_of,
)
from cardsim._engine.scalar.legal import sum_of
from cardsim._engine.scalar.setups import element_numbers, value_table
from cardsim._engine.scalar.state import State
from cardsim._game.deck import Deck
from cardsim._game.rules import MAX_HAND_SIZE

FAR = 2**62


@compiled
def kin_of(state: State, slot: int) -> int:
    """The slots that share this one's element, itself included."""
    elements = state.hands[state.seat].elements
    return slots_of(elements, elements[slot])


@compiled
def negative_slots(state: State) -> int:
    hand, negative = state.hands[state.seat], 0
    for slot in range(MAX_HAND_SIZE):
        negative |= (state.values[hand.cards[slot]] < 0) << slot
    return negative


@compiled
def highest_lay(state: State) -> int:
    """The highest total, then the most cards, then the set with the lowest card number."""
    if state.setup.hand_size <= LOW_SLOTS:
        lays = state.offer.legal[0] & (1 << state.setup.first_fold) - 2
        best = highest_subsets(state.offer.low_sums, lays)
        if count(best) == 1:
            return lowest(best)
    return _highest_lay_by_element(state)


@compiled
def _highest_lay_by_element(state: State) -> int:
    """The best set of an element is all its cards that are not negative, or else its best card."""
    hand, own_element = state.hands[state.seat], state.players[state.seat].element
    usable = pick(own_element < 0, hand.slots, slots_of(hand.elements, own_element))
    negative = negative_slots(state)
    best_lay, best_rank, best_card = 0, -FAR, FAR
    for slot in range(state.setup.hand_size):
        lay = pick(negative >> slot & 1, 1 << slot, kin_of(state, slot) & ~negative)
        rank = sum_of(state.offer, lay & usable) * (MAX_HAND_SIZE + 1) + count(lay)
        card = hand.cards[slot]
        wins = (rank > best_rank) | (rank == best_rank) & (card < best_card)
        wins &= usable >> slot & 1 != 0
        best_lay, best_rank = pick(wins, lay, best_lay), pick(wins, rank, best_rank)
        best_card = pick(wins, card, best_card)
    return best_lay


@compiled
def least_useful_slot(state: State, kinship: int) -> int:
    """The lowest worth, plus `kinship` per card of its element; then the lowest card number."""
    hand = state.hands[state.seat]
    slots, best_slot, best_use, best_card = hand.slots, 0, FAR, FAR
    while slots:
        slot = lowest(slots)
        slots &= slots - 1
        card = hand.cards[slot]
        use = state.setup.worths[card] + kinship * count(kin_of(state, slot))
        wins = (use < best_use) | (use == best_use) & (card < best_card)
        best_slot, best_use = pick(wins, slot, best_slot), pick(wins, use, best_use)
        best_card = pick(wins, card, best_card)
    return best_slot


@compiled
def smallest_lay(state: State, slots: int, needed: int, shuns_ties: bool = False) -> int:
    """Of the sets within `slots` that add `needed`: the fewest cards, then the lowest. Or 0.

    With `shuns_ties`, one that adds just `needed` is taken only if none adds more.
    """
    best_lay, best_rank, lay = 0, FAR, slots
    while lay:
        added = sum_of(state.offer, lay)
        size = count(lay) + (MAX_HAND_SIZE + 1) * (shuns_ties & (added == needed))
        rank = pick(added >= needed, (size << 55) + added, FAR)
        best_lay, best_rank = pick(rank < best_rank, lay, best_lay), min(rank, best_rank)
        lay = (lay - 1) & slots
    return best_lay


@compiled
def greedy_move(state: State) -> int:
    # With nothing to lay, a later lap leaves only the pass, which is no decision.
    if state.offer.lay_count:
        return highest_lay(state)
    return state.setup.first_fold + least_useful_slot(state, 0)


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
    elements = np.array(element_numbers(deck))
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
