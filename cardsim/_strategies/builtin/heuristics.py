"""Rules of thumb, and the strategies that play by them, from the baselines of docs/rules.md upward.

The compiled functions take the state rather than a view, for speed, and read only what a view
would show. `Odds` says what hands are usually worth, so that no strategy is tied to a deck's scale.
"""

import functools
from typing import NamedTuple

import numpy as np

from cardsim._common import Floats, Numbers, input_error
from cardsim._engine import (
    LOW_SLOTS,
    PASS,
    Ints,
    State,
    as_int64s,
    as_state,
    compiled,
    count,
    highest_subsets,
    is_first_lap,
    is_legal,
    legal_move,
    lowest,
    pick,
    rivals_in,
    slots_of,
    sum_of,
    value_table,
)
from cardsim._game import MAX_HAND_SIZE, Deck, Rules, changed_switches, standing

from ..api.base import BaseStrategy, CompiledStrategy, name_of
from ..api.compiled_view import CompiledView
from ..api.parameters import parameter
from ..api.plain_view import Move, View
from .judged_values import is_ordinary, judged_worths, kin_in

FAR = 2**62


@compiled
def kin_of(state: State, slot: int) -> int:
    """The slots that share this one's element, itself included."""
    elements = state.hands[state.seat].elements
    return slots_of(elements, elements[slot])


@compiled
def highest_lay(state: State) -> int:
    """The highest total, then the most cards, then the set with the lowest card number."""
    if state.setup.hand_size <= LOW_SLOTS:
        lays = state.offer.legal[0] & (1 << state.setup.first_fold) - 2
        best = highest_subsets(state.offer.low_sums, lays)
        if count(best) == 1:
            return lowest(best)
    return _highest_of_all_lays(state)


@compiled
def _highest_of_all_lays(state: State) -> int:
    offer = state.offer
    cards = state.hands[state.seat].cards
    best_lay = 0
    best_rank = -FAR
    best_card = FAR
    for index in range(offer.lay_count):
        lay = legal_move(offer, index + is_legal(offer, PASS))
        card = FAR
        for slot in range(state.setup.hand_size):
            card = min(card, pick(lay >> slot & 1, cards[slot], FAR))
        rank = sum_of(offer, lay) * (MAX_HAND_SIZE + 1) + count(lay)
        if rank > best_rank or (rank == best_rank and card < best_card):
            best_lay = lay
            best_rank = rank
            best_card = card
    return best_lay


@compiled
def least_useful_slot(state: State, worths: Ints, kinship: int) -> int:
    """The lowest worth, plus `kinship` per card of its element; then the lowest card number."""
    hand = state.hands[state.seat]
    slots = hand.slots
    best_slot = 0
    best_use = FAR
    best_card = FAR
    while slots:
        slot = lowest(slots)
        slots &= slots - 1
        card = hand.cards[slot]
        use = worths[card] + kinship * count(kin_of(state, slot))
        wins = (use < best_use) | (use == best_use) & (card < best_card)
        best_slot = pick(wins, slot, best_slot)
        best_use = pick(wins, use, best_use)
        best_card = pick(wins, card, best_card)
    return best_slot


@compiled
def smallest_lay(state: State, slots: int, needed: int, shuns_ties: bool = False) -> int:
    """Of the legal sets within `slots`: the fewest cards, then the lowest.

    With `shuns_ties`, one that adds just what is `needed` is taken only if none adds more.
    """
    best_lay = 0
    best_rank = FAR
    lay = slots
    while lay:
        added = sum_of(state.offer, lay)
        size = count(lay) + (MAX_HAND_SIZE + 1) * (shuns_ties & (added == needed))
        rank = pick(is_legal(state.offer, lay), (size << 55) + added, FAR)
        best_lay = pick(rank < best_rank, lay, best_lay)
        best_rank = min(rank, best_rank)
        lay = (lay - 1) & slots
    return best_lay


@compiled
def greedy_move(state: State) -> int:
    # With nothing to lay, a later lap leaves only the pass, which is no decision.
    if state.offer.lay_count:
        return highest_lay(state)
    return state.setup.first_fold + least_useful_slot(state, state.setup.worths, 0)


BINS = 128
_SAMPLED_HANDS = 3000


class Odds(NamedTuple):
    """Values are scaled as in a compiled view. Faces are indexed from 1."""

    typical_best: Numbers  # [faces + 1]: the median best set of a fresh hand.
    typical_worth: int  # A card's mean worth, counting only values above zero.
    quality: Floats  # [cards + 1]: standing among the cards, 0 to 1; NO_CARD last.
    edges: Numbers  # [faces + 1, BINS]: rising totals.
    # [faces + 1, hand_size + 2, BINS]: the chance that a rival falls short of an edge. Row n is
    # for adding to its element from n cards, and the last for choosing from a fresh hand.
    falls_short: Floats


@functools.lru_cache(maxsize=8)
def odds_of(deck: Deck, hand_size: int, has_even_edges: bool = False) -> Odds:
    values = value_table(deck)
    # The legacy generator, whose numbers NumPy promises never to change.
    draws = np.random.RandomState(0).randint(len(deck), size=(_SAMPLED_HANDS, hand_size + 1))
    hands = draws[:, 1:]
    laid = draws[:, :1]
    are_kin = kin_in(hands, deck)
    goes_with_laid = kin_in(draws, deck)[:, 0]

    gains = np.vstack([np.zeros_like(values[:1]), values.clip(min=0)])
    best = np.array([(are_kin * face[hands][:, None, :]).sum(axis=2).max(axis=1) for face in gains])
    edges = np.outer(best.max(axis=1) // (BINS - 2) + 1, np.arange(BINS))
    falls_short = np.empty((len(gains), hand_size + 2, BINS))
    for face, gain in enumerate(gains):
        reserves = np.cumsum(gain[draws] * goes_with_laid, axis=1) - gain[laid]
        if not (has_even_edges or is_ordinary(gain)):
            reached = np.sort(np.append(reserves[:, -2], best[face]))
            spots = np.linspace(0, len(reached) - 1, BINS - 2).astype(int)
            edges[face, 2:] = reached[spots].clip(min=1)
            edges[face, 1] = 1
        for row, totals in enumerate([*reserves.T, best[face]]):
            falls_short[face, row] = np.sort(totals).searchsorted(edges[face]) / _SAMPLED_HANDS
    # A hand with nothing above zero must still lay a card.
    true_best = np.where(best[1:] > 0, best[1:], values[:, hands].max(axis=2))
    quality = np.mean([standing(face, among=face) for face in values], axis=0)
    return Odds(
        typical_best=np.append(0, np.sort(true_best, axis=1)[:, _SAMPLED_HANDS // 2]),
        typical_worth=sum(gains.sum(axis=1).tolist()) // len(deck),
        quality=np.append(quality, 0.0),
        edges=edges,
        falls_short=falls_short,
    )


def refuse_rules(strategy: BaseStrategy, rules: Rules) -> None:
    """Or a study of those rules would take a broken player for their effect."""
    if refused := refused_switches(strategy, rules):
        raise input_error(
            "strategy.cannot_play_rules",
            "{name} cannot play sensibly with the rule {switch}. Use tactician or master, which "
            "play by any rules.",
            name=name_of(strategy),
            switch=refused[0],
        )


def refused_switches(strategy: BaseStrategy, rules: Rules) -> list[str]:
    refused = getattr(strategy, "_refused_switches", ())
    return [switch for switch in changed_switches(rules) if switch in refused]


class Random(CompiledStrategy):
    """Picks uniformly among the legal moves."""

    counts_cards = False

    def choose(self, view: CompiledView) -> int:
        return view.move(view.random_below(view.move_count))

    def _probabilities(self, view: View) -> dict[Move, float]:
        """What its own draws amount to, which are quicker than the engine's."""
        return dict.fromkeys(view.legal_moves, 1 / len(view.legal_moves))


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
        best = highest_lay(state)
        best_value = -FAR
        for slot in range(view.slot_count):
            if view.is_legal(1 << slot) and view.value(slot) > best_value:
                best = 1 << slot
                best_value = view.value(slot)
        return best

    def _probabilities(self, view: View) -> dict[Move, float]:
        whim = self.whim if view.lays else 1
        attention = self.attention if view.pass_move else 1
        by_move = dict.fromkeys(view.legal_moves, whim / len(view.legal_moves))
        by_move[view._choice_of(Child(whim=0, attention=1))] += (1 - whim) * attention
        if view.pass_move:
            by_move[view.pass_move] += (1 - whim) * (1 - attention)
        return by_move


class Thrifty(CompiledStrategy):
    """Lays the cheapest set that reaches the target, and never more than it must."""

    counts_cards = False

    avoids_ties: bool = parameter(False, help="Whether it pays more to beat the target if it can.")

    def choose(self, view: CompiledView) -> int:
        state = as_state(view)
        if state.offer.lay_count == 0:
            return greedy_move(state)
        wants_more = self.avoids_ties and not view.opens and rivals_in(state) != 0
        if view.is_legal(PASS) and view.total(view.seat) >= view.target and not wants_more:
            return PASS
        best = PASS
        best_cost = (True, FAR, FAR)
        for index in range(view.move_count):
            move = view.move(index)
            total = view.total_after(move)
            cost = (wants_more and total == view.target, total, view.cards_in(move))
            if view.is_lay(move) and cost < best_cost:
                best = move
                best_cost = cost
        return best


class Counter(CompiledStrategy):
    """Counts cards. It goes all-out when the cards that its rivals may hold are unlikely to beat
    it, and otherwise risks as few as it can.
    """

    _refused_switches = ("laps=one",)

    confidence: float = parameter(
        1.6, low=0, high=10, help="Its best set must be this many times what it expects of a rival."
    )

    def prepare(self, deck: Deck, rules: Rules, players: int) -> None:
        refuse_rules(self, rules)

    def choose(self, view: CompiledView) -> int:
        state = as_state(view)
        rivals = rivals_in(state)
        if state.offer.lay_count == 0 or rivals == 0:
            return greedy_move(state)
        strongest = highest_lay(state)
        threat = -float(FAR)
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
    element = view.laid_element(seat)
    cards = 0
    gain = 0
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
    shared = ("weak_below", "worths")
    weak_below: Numbers
    worths: Numbers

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
        # Where the usual hand has nothing above zero, a round is lost as cheaply with any card.
        weak_below = np.where(odds.typical_best > 0, odds.typical_best * nerve, -FAR)
        self.weak_below = weak_below.astype(np.int64)
        values = value_table(deck)
        if (worths := judged_worths(deck)) is None:
            self.worths = values.sum(axis=0)
            typical_worth = odds.typical_worth
        else:
            self.worths = worths
            typical_worth = int(worths.mean() * (values > 0).mean())
        self.kin_worth = int(typical_worth * self.kinship)

    def choose(self, view: CompiledView) -> int:
        state = as_state(view)
        worths = as_int64s(self.worths.ctypes.data)
        if state.offer.lay_count == 0:
            return view.first_fold + least_useful_slot(state, worths, self.kin_worth)
        strongest = highest_lay(state)
        if rivals_in(state) == 0:
            return strongest
        if view.opens and sum_of(state.offer, strongest) < self.weak_below[state.face]:
            junk = 1 << least_useful_slot(state, worths, self.kin_worth)
            return junk if is_legal(state.offer, junk) else strongest
        if state.setup.laps_one:
            return strongest
        if view.opens:
            return smallest_lay(state, strongest, -FAR)
        # A tie is a toss of a coin, so it is settled for only when nothing better is on offer.
        behind = state.target - state.players[state.seat].total
        return smallest_lay(state, strongest, behind, True)
