"""Which moves are legal, as one set of move numbers, and the five kinds of decision."""

from typing import Any

import numpy as np

from ..compiling import (
    LOW_SLOTS,
    LOW_SUBSETS,
    compiled,
    count,
    lowest,
    members,
    never_inline,
    nth,
    pick,
    slots_of,
    subsets_reaching,
    sum_subsets,
)
from .state import MOVE_WORDS, PASS, TURN, Offer, State

_LOW = LOW_SUBSETS - 1
_ANY_TOTAL = -(2**62)
# For each set of low slots, the set of its subsets.
_SUBSETS = np.array(
    [
        sum(1 << subset for subset in range(LOW_SUBSETS) if subset & ~slots == 0)
        for slots in range(LOW_SUBSETS)
    ],
    np.int64,
)


@compiled
def offer_turn(state: State, seat: int) -> None:
    """Give the turn to a seat, and work out its legal moves (steps 3 and 4)."""
    setup = state.setup
    offer = state.offer
    hand = state.hands[seat]
    player = state.players[seat]
    state.step = TURN
    state.seat = seat
    for word in range(MOVE_WORDS):
        offer.legal[word] = 0
    first_lap = state.unmoved >> seat & 1
    usable = pick(first_lap, hand.slots, slots_of(hand.elements, player.element))
    if usable == 0:
        offer.legal[0] = 1 << PASS
        offer.move_count = 1
        offer.lay_count = 0
        return

    opens = state.round_turns == 0
    needed = pick(opens, _ANY_TOTAL, state.target - player.total)
    values = state.values
    cards = hand.cards
    sum_subsets(
        offer.low_sums,
        (values[cards[0]], values[cards[1]], values[cards[2]], values[cards[3]], values[cards[4]]),
    )
    of_one_element = 0
    for slot in range(LOW_SLOTS):
        of_one_element |= _SUBSETS[slots_of(hand.elements, hand.elements[slot]) & usable & _LOW]
    lays = of_one_element & subsets_reaching(offer.low_sums, needed) & ~(1 << PASS)
    offer.legal[0] = lays | (1 - first_lap) << PASS
    offer.lay_count = count(lays)
    if setup.hand_size > LOW_SLOTS:
        _offer_high_lays(state, usable, needed)

    may_concede = (offer.lay_count == 0) | (setup.concede_any_time != 0)
    folds = pick((first_lap != 0) & (not opens) & may_concede, hand.slots, 0)
    offer.legal[setup.first_fold >> 6] |= folds << (setup.first_fold & 63)
    offer.move_count = offer.lay_count + count(folds) + 1 - first_lap


@compiled
def _offer_high_lays(state: State, usable: int, needed: int) -> None:
    """Add the lays that use a slot beyond the fifth: a block of moves per set of such slots."""
    never_inline()
    offer = state.offer
    hand = state.hands[state.seat]
    for block in range(1, state.setup.first_fold >> LOW_SLOTS):
        slot = LOW_SLOTS + lowest(block)
        high_sum = offer.high_sums[block & (block - 1)] + state.values[hand.cards[slot]]
        offer.high_sums[block] = high_sum
        kin = slots_of(hand.elements, hand.elements[slot]) & usable
        if block << LOW_SLOTS & ~kin == 0:
            lays = _SUBSETS[kin & _LOW] & subsets_reaching(offer.low_sums, needed - high_sum)
            offer.legal[block >> 1] |= lays << LOW_SUBSETS * (block & 1)
            offer.lay_count += count(lays)


@compiled
def sum_of(offer: Offer, slots: int) -> int:
    return offer.low_sums[slots & _LOW] + offer.high_sums[slots >> LOW_SLOTS]


@compiled
def is_legal(offer: Offer, move: int) -> bool:
    return 0 <= move < 64 * MOVE_WORDS and offer.legal[move >> 6] >> (move & 63) & 1 != 0


@compiled
def legal_move(offer: Offer, index: int) -> int:
    """The legal moves in their documented order, which is that of their numbers."""
    word = 0
    while index >= count(offer.legal[word]):
        index -= count(offer.legal[word])
        word += 1
    return 64 * word + nth(offer.legal[word], index)


@compiled
def forced_move(offer: Offer) -> int:
    """The same as `legal_move(offer, 0)`, without the search."""
    word = 0
    while offer.legal[word] == 0:
        word += 1
    return 64 * word + lowest(offer.legal[word])


def legal_moves_of(state: Any) -> list[int]:
    """For Python code, from a `State` record."""
    return members(int.from_bytes(state["offer"]["legal"].astype("<i8").tobytes(), "little"))


# Policy files hold their weights in this order.
SITUATIONS = ("opening", "answering", "raising", "alone", "folding")
OPENING, ANSWERING, RAISING, ALONE, FOLDING = range(len(SITUATIONS))


@compiled
def is_first_lap(state: State) -> bool:
    return state.unmoved >> state.seat & 1 != 0


@compiled
def rivals_in(state: State) -> int:
    return state.in_round & ~(1 << state.seat)


@compiled
def situation_of(state: State) -> int:
    if state.offer.lay_count == 0:
        return FOLDING
    if rivals_in(state) == 0:
        return ALONE
    if is_first_lap(state):
        return OPENING if state.round_turns == 0 else ANSWERING
    return RAISING
