"""The lower rungs of the ladder: simple styles of play."""

from cardsim._engine.compiling.bits import count, lowest
from cardsim._engine.compiling.jit import compiled
from cardsim._engine.scalar.legal import sum_of
from cardsim._engine.scalar.state import PASS, as_state
from cardsim._strategies.api.base import CompiledStrategy
from cardsim._strategies.api.compiled_view import CompiledView
from cardsim._strategies.api.parameters import parameter
from cardsim._strategies.builtin.hands import (
    FAR,
    greedy_move,
    highest_lay,
    is_first_lap,
    rivals_in,
    smallest_lay,
)


class Child(CompiledStrategy):
    """Likes big numbers: lays its highest card if that is enough, or else all it can. It often
    forgets that it may lay again, and folds any card.
    """

    counts_cards = False

    whim: float = parameter(0.15, low=0, high=1, help="How often it moves at random.")
    attention: float = parameter(0.5, low=0, high=1, help="How often it thinks of laying again.")

    def choose(self, view: CompiledView) -> int:
        state = as_state(view)
        if state.offer.lay_count == 0 or view.random() < self.whim:
            return view.move(view.random_below(view.move_count))
        if not is_first_lap(state) and view.random() >= self.attention:
            return PASS
        best, best_value = highest_lay(state), -FAR
        for slot in range(view.slot_count):
            if view.is_legal(1 << slot) and view.value(slot) > best_value:
                best, best_value = 1 << slot, view.value(slot)
        return best


class Thrifty(CompiledStrategy):
    """Lays the cheapest set that reaches the target, and never more than it must."""

    counts_cards = False

    avoids_ties: bool = parameter(False, help="Whether it pays more to beat the target if it can.")

    def choose(self, view: CompiledView) -> int:
        if as_state(view).offer.lay_count == 0:
            return greedy_move(as_state(view))
        wants_more = self.avoids_ties and not view.opens and rivals_in(as_state(view)) != 0
        if view.is_legal(PASS) and view.total(view.seat) >= view.target and not wants_more:
            return PASS
        best, best_cost = PASS, (True, FAR, FAR)
        for index in range(view.move_count):
            move = view.move(index)
            total = view.total_after(move)
            cost = (wants_more and total == view.target, total, view.cards_in(move))
            if view.is_lay(move) and cost < best_cost:
                best, best_cost = move, cost
        return best


class Counter(CompiledStrategy):
    """Counts cards. It goes all-out when the cards that its rivals may hold are unlikely to beat
    it, and otherwise risks as few as it can.
    """

    confidence: float = parameter(
        1.6, low=0, high=10, help="Its best set must be this many times what it expects of a rival."
    )

    def choose(self, view: CompiledView) -> int:
        state = as_state(view)
        if state.offer.lay_count == 0 or rivals_in(state) == 0:
            return greedy_move(state)
        strongest, rivals, threat = highest_lay(state), rivals_in(state), -float(FAR)
        while rivals:
            threat = max(threat, _expected_reach(view, lowest(rivals)))
            rivals &= rivals - 1
        if view.total_after(strongest) > self.confidence * threat:
            return strongest
        behind = -FAR if view.opens else view.target - view.total(view.seat)
        lay = smallest_lay(state, strongest, behind, True)
        is_hopeless = count(lay) > 1 and sum_of(state.offer, lay) == behind
        return PASS if is_hopeless and view.is_legal(PASS) else lay


@compiled
def _expected_reach(view: CompiledView, seat: int) -> float:
    """A rival's total, plus what the cards that it may hold should add to its element."""
    element, cards, gain = view.laid_element(seat), 0, 0
    for card in range(view.deck_size):
        if view.maybe_in_hand(seat, card):
            cards += 1
            if element < 0 or view.card_element(card) == element:
                gain += max(0, view.card_value(card, view.face))
    # One who has yet to choose an element can use about half its hand.
    usable = view.hand_size(seat) * (0.5 if element < 0 else 1.0)
    return view.total(seat) + usable * gain / max(1, cards)
