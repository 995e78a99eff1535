"""Describing cards in a hand by what they promise for later rounds."""

from cardsim._engine.compiling.bits import count, lowest, slots_of
from cardsim._engine.compiling.floats import added_up, larger, load, put, repeated, smaller, store
from cardsim._engine.compiling.jit import compiled
from cardsim._engine.compiling.structs import Array, never_inline
from cardsim._engine.scalar.state import Hand
from cardsim._strategies.builtin.network.mind import ELEMENTS, Mind
from cardsim._strategies.builtin.network.tables import FACES

_ANY_TOTAL = -(2**60)


@compiled
def describe_cards(
    mind: Mind, hand: Hand, slots: int, hand_size: int, row: Array[float]
) -> Array[float]:
    """Write KEPT features for these slots, and return the rest of the row."""
    never_inline()
    tables, best, rest = mind.tables, repeated(0.0, FACES), slots
    top = second = top_supply = supply = everything = 0.0
    top_count, pairs, weakest = 0, 0, 2 * tables.mean_worth
    while rest:
        element = hand.elements[lowest(rest)]
        kin = slots_of(hand.elements, element) & rest
        rest &= ~kin
        size, worth, together = count(kin), 0.0, repeated(0.0, FACES)
        while kin:
            card = tables.cards[hand.cards[lowest(kin)]]
            kin &= kin - 1
            together = together * load(tables.face_adds, FACES) + load(card.strengths, FACES)
            best = larger(best, together)
            worth, weakest = worth + card.worth, min(weakest, card.worth)
        pairs, everything = pairs + size * (size - 1), everything + worth
        second, supply = max(second, min(top, worth)), supply + mind.supply[element % ELEMENTS]
        if worth > top:
            top, top_count, top_supply = worth, size, mind.supply[element % ELEMENTS]
    store(mind.best_sets, best)
    shares, capped = load(tables.face_shares, FACES), smaller(best, 1.5)
    size, draws = count(slots), hand_size - count(slots)
    row = put(row, (size / hand_size, added_up(best * shares), added_up(capped * capped * shares)))
    row = put(row, (2 * added_up(larger(capped - 1.0, 0.0) * shares), top_count / 3, top, second))
    row = put(row, (pairs / (hand_size + 1), everything - tables.mean_worth * size))
    rest_of_row: Array[float] = put(
        row, (top * top_supply * draws, supply * draws / 2, 2 * (weakest - tables.mean_worth))
    )
    return rest_of_row


@compiled
def best_total(hand: Hand, slots: int, values: Array[int]) -> int:
    """Of any set within these slots; far below every total if there are none."""
    never_inline()
    best = _ANY_TOTAL
    while slots:
        kin = slots_of(hand.elements, hand.elements[lowest(slots)]) & slots
        slots &= ~kin
        gain = 0
        while kin:
            value = values[hand.cards[lowest(kin)]]
            kin &= kin - 1
            best, gain = max(best, gain + value), gain + max(0, value)
    return best
