"""Reading one's own hand quickly: what the built-in strategies share.

They take the state rather than a view, for speed, and read only what a view would show.
"""

from cardsim._engine.compiling.bits import LOW_SLOTS, count, highest_subsets, lowest, pick, slots_of
from cardsim._engine.compiling.jit import compiled
from cardsim._engine.scalar.legal import sum_of
from cardsim._engine.scalar.state import State
from cardsim._game.rules import MAX_HAND_SIZE

FAR = 2**62


@compiled
def kin_of(state: State, slot: int) -> int:
    """The slots that share this one's element, itself included."""
    elements = state.hands[state.seat].elements
    return int(slots_of(elements, elements[slot]))


@compiled
def negative_slots(state: State) -> int:
    hand, negative = state.hands[state.seat], 0
    for slot in range(MAX_HAND_SIZE):
        negative |= (state.values[hand.cards[slot]] < 0) << slot
    return negative


@compiled
def is_first_lap(state: State) -> bool:
    return state.unmoved >> state.seat & 1 != 0


@compiled
def rivals_in(state: State) -> int:
    return state.in_round & ~(1 << state.seat)


@compiled
def highest_lay(state: State) -> int:
    """The highest total, then the most cards, then the set with the lowest card number."""
    if state.setup.hand_size <= LOW_SLOTS:
        lays = state.offer.legal[0] & (1 << state.setup.first_fold) - 2
        best = highest_subsets(state.offer.low_sums, lays)
        if count(best) == 1:
            return int(lowest(best))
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
