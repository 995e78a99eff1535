"""The edits that come before any search: the deck's size, and an attribute that is nearly constant.

They are worked out from the list of cards alone, so every tool makes the same ones.
"""

from collections import Counter

import numpy as np

from cardsim._common import Flags, Floats, input_error
from cardsim._deck_io import locked_values
from cardsim._game import Deck, DistinctCards, Edit, SetCopies, apply_edits, intent_of

from .allowed_edits import COPIES, ELEMENT, checked_kinds, locks_of
from .filling import Filling
from .kept import KeptRules

# In cards by which a tier or an element may be out of proportion: what it is worth to cut a spare
# copy and not a last one, and to cut a card that is out of line by one standard deviation.
_FOR_SPARE_COPY = 0.4
_FOR_ODDNESS = 0.05
_NEARLY_ALL = 0.7  # Of the cards, for an attribute to be nearly constant.


def causes(deck: Deck, most_edits: int | None = None) -> list[Edit]:
    edits = resizing(deck, most_edits)
    if "values" in checked_kinds(intent_of(deck).allow):
        edits += renewal(apply_edits(deck, edits))
    return edits


def _leads(cards: DistinctCards) -> Floats:
    """By card: how far its values are above those of its tier, in standard deviations."""
    spans = cards.values.std(axis=0) + (np.ptp(cards.values, axis=0) == 0)
    totals = cards.values / spans @ cards.on_die
    sizes = np.bincount(cards.tiers).clip(1)
    leads = totals - (np.bincount(cards.tiers, totals) / sizes)[cards.tiers]
    return np.asarray(leads / max(leads.std(), 1e-9))


def resizing(deck: Deck, most_edits: int | None = None) -> list[Edit]:
    """Copy by copy to the nearest size that is wanted, with tiers and elements in proportion."""
    cards = DistinctCards(deck)
    wanted = intent_of(deck).cards
    missing = int(wanted.nearest(len(deck))) - len(deck) if wanted else 0
    if not missing:
        return []
    _, is_locked = locks_of(cards, intent_of(deck))
    _, is_kept = locks_of(cards, intent_of(deck), locked_values(deck))
    # A lock on a whole attribute says nothing of any one card.
    must_stay = np.asarray((is_locked & ~is_locked.all(axis=0)).any(axis=1))
    for named in KeptRules(cards).named:
        # A group must keep one card, as elements and tiers do anyway.
        if named.column not in ("element", "tier", "attribute"):
            must_stay[list(named.cards) if named.column == "name" else min(named.cards)] = True
    oddness = _FOR_ODDNESS * abs(_leads(cards))

    copies = cards.copies.copy()
    step = int(np.sign(missing))
    for size in range(len(deck) + step, len(deck) + missing + step, step):
        is_open = ~is_kept[:, COPIES]
        gain = np.zeros(len(cards))
        for groups in (cards.tiers, cards.elements):
            counts = np.bincount(groups, copies)
            due = np.bincount(groups, cards.copies) * size / len(deck)
            # One card matters the more, the smaller its group is.
            gain += ((step * (due - counts) - 0.5) * due.mean() / due.clip(0.5))[groups]
            is_open &= (counts + step > 0)[groups]
        is_open &= copies + step >= must_stay
        is_edited = copies != cards.copies
        if is_edited.sum() == most_edits and (is_open & is_edited).any():
            is_open &= is_edited
        if not is_open.any():
            raise input_error(
                "balance.size_out_of_reach",
                "The deck cannot be brought to {size:,} cards by changing the copies that are "
                "not locked.",
                size=len(deck) + missing,
            )
        # New copies are spread over the cards, as spare ones are taken from them.
        spare = copies > 1 if step < 0 else copies - cards.copies
        gain -= step * (_FOR_SPARE_COPY * spare + oddness)
        copies[np.where(is_open, gain, -np.inf).argmax()] += step
    changed = np.flatnonzero(copies != cards.copies)
    return [SetCopies(cards.ids[card], int(copies[card])) for card in changed]


def nearly_constant(cards: DistinctCards) -> Flags:
    """By attribute: whether it is on the die, and is one value but for a few that lie close by.

    One that most cards lack and a few are high in is meant to be so.
    """
    commonest = [Counter(values).most_common(1)[0][1] for values in cards.values[cards.of_card].T]
    is_common = np.array(commonest) >= _NEARLY_ALL * len(cards.deck)
    spans = np.ptp(cards.values, axis=0)
    usual_span = np.median(spans[~is_common]) if not is_common.all() else -1
    return np.asarray(is_common & (2 * spans <= usual_span) & (cards.on_die > 0))


def renewal(deck: Deck) -> list[Edit]:
    """New values for each attribute that is nearly constant, filled in as if it were blank."""
    cards = DistinctCards(deck)
    if not (is_flat := nearly_constant(cards)).any():
        return []
    _, is_kept = locks_of(cards, intent_of(deck), locked_values(deck))
    is_blank = is_flat & ~is_kept[:, :ELEMENT]
    # Where most cards must keep their value, new ones for the rest would only set those apart.
    is_blank &= 2 * is_blank.sum(axis=0) > len(cards)
    if not is_blank.any():
        return []
    filling = Filling(cards, is_blank, seed=0, keeps_best=not intent_of(deck).bold)
    return [
        edit
        for edit, old in zip(filling.edits(), cards.values[is_blank], strict=True)
        if edit.value != old
    ]
