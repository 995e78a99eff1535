"""The strategies that play by rules of thumb, from the two baselines of docs/rules.md upward."""

import numpy as np
from numpy.typing import NDArray

from cardsim._engine.compiling import compiled, count, lowest
from cardsim._engine.scalar.legal import is_first_lap, rivals_in, sum_of
from cardsim._engine.scalar.state import PASS, as_state
from cardsim._game.deck import Deck
from cardsim._game.rules import Rules
from cardsim._strategies.api.base import CompiledStrategy
from cardsim._strategies.api.compiled_view import CompiledView
from cardsim._strategies.api.parameters import parameter
from cardsim._strategies.builtin.hands import (
    FAR,
    greedy_move,
    highest_lay,
    least_useful_slot,
    odds_of,
    smallest_lay,
)


class Random(CompiledStrategy):
    """Picks uniformly among the legal moves."""

    counts_cards = False

    def choose(self, view: CompiledView) -> int:
        return view.move(view.random_below(view.move_count))


class Greedy(CompiledStrategy):
    """Lays the highest total that it can; otherwise folds its least valuable card."""

    counts_cards = False

    def choose(self, view: CompiledView) -> int:
        return greedy_move(as_state(view))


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
            threat = max(threat, _expected_total(view, lowest(rivals)))
            rivals &= rivals - 1
        if view.total_after(strongest) > self.confidence * threat:
            return strongest
        behind = -FAR if view.opens else view.target - view.total(view.seat)
        lay = smallest_lay(state, strongest, behind, True)
        is_hopeless = count(lay) > 1 and sum_of(state.offer, lay) == behind
        return PASS if is_hopeless and view.is_legal(PASS) else lay


@compiled
def _expected_total(view: CompiledView, seat: int) -> float:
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


# The best of them, which is also how search expects the game to be played.
class Tactician(CompiledStrategy):
    """Leads one cheap card of its strongest element and keeps the rest in reserve, raises only as
    far as it must, banks its reserve when left alone, and folds its least useful card. With a weak
    hand it leads junk instead, and more readily in the full game, where there is time to wait.
    """

    counts_cards = False
    shared = ("weak_below",)
    weak_below: NDArray[np.int64]

    nerve: float = parameter(
        0.85, low=0, high=10, help="A best set under this many times the usual one is weak."
    )
    full_nerve: float = parameter(1.0, low=0, high=10, help="The same, in the full game.")
    kinship: float = parameter(
        0.6, low=0, high=10, help="What each card of its element adds to a card's use, in cards."
    )

    def prepare(self, deck: Deck, rules: Rules, players: int) -> None:
        odds = odds_of(deck, rules.hand_size)
        nerve = self.full_nerve if rules.mode == "full" else self.nerve
        self.weak_below = (
            odds.typical_best * np.where(odds.typical_best < 0, 2 - nerve, nerve)
        ).astype(np.int64)
        self.kin_worth = int(odds.typical_worth * self.kinship)

    def choose(self, view: CompiledView) -> int:
        state = as_state(view)
        if state.offer.lay_count == 0:
            return view.first_fold + least_useful_slot(state, self.kin_worth)
        strongest = highest_lay(state)
        if rivals_in(state) == 0:
            return strongest
        if view.opens and sum_of(state.offer, strongest) < self.weak_below[state.face]:
            return 1 << least_useful_slot(state, self.kin_worth)
        if state.setup.laps_one:
            return strongest
        if view.opens:
            return smallest_lay(state, strongest, -FAR)
        # A tie is a toss of a coin, so it is settled for only when nothing better is on offer.
        behind = state.target - state.players[state.seat].total
        return smallest_lay(state, strongest, behind, True)
