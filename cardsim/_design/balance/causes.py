"""The edits that come before any search: the deck's size, and an attribute that is nearly constant.

They are worked out from the list of cards alone, so every tool makes the same ones.
"""

from collections import Counter
from decimal import Decimal

import numpy as np

from cardsim._common.errors import input_error
from cardsim._deck_io.editing.edited_copy import locked_values
from cardsim._design.balance import limits
from cardsim._design.balance.allowed_edits import COPIES, Mask, checked_kinds, locks_of
from cardsim._game.deck import Deck, apply_edits, intent_of
from cardsim._game.distinct_cards import DistinctCards
from cardsim._game.edits import Edit, SetCopies, SetValue
from cardsim._measure.estimates import Floats

# In cards by which a tier or an element may be out of proportion: what it is worth to cut a spare
# copy and not a last one, and to cut a card that is out of line by one standard deviation.
_FOR_SPARE_COPY, _FOR_ODDNESS = 0.4, 0.05
_NEARLY_ALL = 0.7  # Of the cards, for an attribute to be nearly constant.
_TAIL = 0.03  # Of the values of another attribute: the highest and lowest, which are not copied.
_TIER_STEP = 1.2  # In new values, from one tier to the next: in standard deviations within tiers.


def causes(deck: Deck, most_edits: int | None = None) -> list[Edit]:
    edits = resizing(deck, most_edits)
    if "values" in checked_kinds(intent_of(deck).allow):
        edits += renewal(apply_edits(deck, edits))
    return edits


def _kept_cells(cards: DistinctCards) -> Mask:
    """By card and column: what is locked by the designer or the file, or named in a rule."""
    _, is_kept = locks_of(cards, intent_of(cards.deck))
    for number, column in locked_values(cards.deck):
        is_kept[cards.of_card[number], column] = True
    return is_kept


def _leads(cards: DistinctCards, attributes: Mask) -> Floats:
    """By card: how far its values are above those of its tier, in standard deviations."""
    spans = cards.values.std(axis=0) + (np.ptp(cards.values, axis=0) == 0)
    totals = cards.values / spans @ (cards.on_die * attributes)
    sizes = np.bincount(cards.tiers).clip(1)
    leads = totals - (np.bincount(cards.tiers, totals) / sizes)[cards.tiers]
    return np.asarray(leads / max(leads.std(), 1e-9))


def resizing(deck: Deck, most_edits: int | None = None) -> list[Edit]:
    """Copy by copy to the nearest size that is wanted, with tiers and elements in proportion."""
    cards, wanted = DistinctCards(deck), intent_of(deck).cards
    missing = int(wanted.nearest(len(deck))) - len(deck) if wanted else 0
    if not missing:
        return []
    _, is_locked = locks_of(cards, intent_of(deck))
    is_fixed = _kept_cells(cards)[:, COPIES]
    # A lock on a whole attribute says nothing of any one card.
    must_stay = np.asarray((is_locked & ~is_locked.all(axis=0)).any(axis=1))
    for card, _ in limits.cells_of(limits.rules_of(cards)) - {limits.ZERO}:
        must_stay[card] = True
    oddness = _FOR_ODDNESS * abs(_leads(cards, cards.on_die > 0))

    copies, step = cards.copies.copy(), int(np.sign(missing))
    for size in range(len(deck) + step, len(deck) + missing + step, step):
        is_open, gain = ~is_fixed, np.zeros(len(cards))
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


def nearly_constant(cards: DistinctCards) -> Mask:
    """By attribute: whether it is on the die, and is one value but for a few that lie close by.

    One that most cards lack and a few are high in is meant to be so.
    """
    commonest = [Counter(values).most_common(1)[0][1] for values in cards.values[cards.of_card].T]
    is_common = np.array(commonest) >= _NEARLY_ALL * len(cards.deck)
    spans = np.ptp(cards.values, axis=0)
    usual_span = np.median(spans[~is_common]) if not is_common.all() else -1
    return np.asarray(is_common & (2 * spans <= usual_span) & (cards.on_die > 0))


def renewal(deck: Deck) -> list[Edit]:
    """New values for each attribute that is nearly constant, spread like those of another.

    Higher tiers get the higher ones and, within a tier, so do the weaker cards.
    """
    cards, intent = DistinctCards(deck), intent_of(deck)
    is_flat = nearly_constant(cards)
    if not is_flat.any():
        return []
    is_kept, scales = _kept_cells(cards), limits.scales_of(deck, intent)
    for cell in limits.cells_of(limits.rules_of(cards)) - {limits.ZERO}:
        is_kept[cell] = True
    # The legacy generator, whose numbers NumPy promises never to change.
    chance, medians = np.random.RandomState(0), np.median(cards.values, axis=0)
    leads = _leads(cards, ~is_flat)
    tiers = np.where(cards.tiers < len(deck.tiers), cards.tiers, 0)
    edits: list[Edit] = []
    for column in np.flatnonzero(is_flat).tolist():
        attribute, free = deck.attributes[column], np.flatnonzero(~is_kept[:, column])
        model = min(
            np.flatnonzero(~is_flat), key=lambda other: abs(medians[other] - medians[column])
        )
        scale = scales[deck.attributes[model]]
        places = np.quantile(cards.values[:, model], np.linspace(_TAIL, 1 - _TAIL, len(free)))
        places = ((places - float(scale.low)) / float(scale.high - scale.low or 1)).clip(0, 1)
        if scales[attribute].is_strict:  # The designer gave its range.
            scale = scales[attribute]
        merit = _TIER_STEP * tiers - leads + chance.normal(0, 0.5, len(cards))
        for card, place in zip(free[np.argsort(merit[free])], places, strict=True):
            steps = round(Decimal(place) * ((scale.high - scale.low) // scale.step))
            value = scale.low + steps * scale.step
            # A card's best attribute stays its best.
            if not (intent.bold or scale.is_strict):
                value = min(value, max(scale.low, *cards.cards[card].values))
            if value != cards.cards[card].values[column]:
                edits.append(SetValue(cards.ids[card], attribute, value))
    return edits
