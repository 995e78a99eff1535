"""The two baseline strategies, exactly as docs/rules.md defines them."""

from cardsim._contract.base import CompiledStrategy
from cardsim._contract.compiled_view import CompiledView
from cardsim._engine.bits import count, lowest, pick, slots_of
from cardsim._engine.jit import compiled
from cardsim._engine.legal import sum_of
from cardsim._engine.state import State, as_state
from cardsim._rules import MAX_HAND_SIZE

_FAR = 2**62


class Random(CompiledStrategy):
    """Picks uniformly among the legal moves."""

    counts_cards = False

    def choose(self, view: CompiledView) -> int:
        return view.move(view.random_below(view.move_count))


class Greedy(CompiledStrategy):
    """Lays the highest total that it can; otherwise folds its least valuable card."""

    counts_cards = False

    def choose(self, view: CompiledView) -> int:
        state = as_state(view)
        # With nothing to lay, a later lap leaves only the pass, which is no decision.
        return highest_lay(state) if state.offer.lay_count else cheapest_fold(state)


@compiled
def highest_lay(state: State) -> int:
    """The highest total, then the most cards, then the set with the lowest card number.

    The best set of an element is all its cards that are not negative, or else its best card.
    """
    hand, own_element = state.hands[state.seat], state.players[state.seat].element
    usable = pick(own_element < 0, hand.slots, slots_of(hand.elements, own_element))
    negative = 0
    for slot in range(MAX_HAND_SIZE):
        negative |= (state.values[hand.cards[slot]] < 0) << slot

    best_lay, best_rank, best_card = 0, -_FAR, _FAR
    for slot in range(state.setup.hand_size):
        kin = slots_of(hand.elements, hand.elements[slot])
        lay = pick(negative >> slot & 1, 1 << slot, kin & ~negative)
        rank = sum_of(state.offer, lay & usable) * (MAX_HAND_SIZE + 1) + count(lay)
        card = hand.cards[slot]
        wins = (rank > best_rank) | (rank == best_rank) & (card < best_card)
        wins &= usable >> slot & 1 != 0
        best_lay, best_rank = pick(wins, lay, best_lay), pick(wins, rank, best_rank)
        best_card = pick(wins, card, best_card)
    return best_lay


@compiled
def cheapest_fold(state: State) -> int:
    """The card with the lowest sum over the die's faces, then the lowest card number."""
    hand = state.hands[state.seat]
    slots, best_slot, best_worth, best_card = hand.slots, 0, _FAR, _FAR
    while slots:
        slot = lowest(slots)
        slots &= slots - 1
        card = hand.cards[slot]
        worth = state.setup.worths[card]
        wins = (worth < best_worth) | (worth == best_worth) & (card < best_card)
        best_slot, best_worth = pick(wins, slot, best_slot), pick(wins, worth, best_worth)
        best_card = pick(wins, card, best_card)
    return state.setup.first_fold + best_slot
