"""A compact policy: each legal move scores a weighted sum of features, and the best is played.

No feature depends on the deck's scale or size. The stored weights follow the order of SITUATIONS
and FEATURES, so changing either, or what they mean, needs a new format of policy file.
"""

from typing import Any

import numpy as np

from cardsim._common import Floats
from cardsim._engine import (
    ALONE,
    FOLDING,
    MOVE_WORDS,
    PASS,
    SITUATIONS,
    State,
    Struct,
    array_at,
    as_state,
    compiled,
    count,
    lowest,
    rivals_in,
    situation_of,
    sum_of,
)
from cardsim._game import MAX_HAND_SIZE, Deck, Rules

from ..api.compiled_view import CompiledView
from .heuristics import BINS, greedy_move, kin_of, odds_of, refuse_rules
from .trained import Trained


class _Weights(Struct):
    """Of each feature, in one situation."""

    acts: float
    cards: float
    safe_now: float
    safe_with_reserve: float
    cards_if_safe_now: float
    cards_if_safe_with_reserve: float
    stake_if_safe_with_reserve: float
    reserve_cards: float
    reserve_cards_if_safe: float
    ties: float
    quality_spent: float
    strength_kept: float
    cards_at_the_end: float
    strength_kept_at_the_end: float
    pairs_kept: float
    cards_if_ahead: float


FEATURES = tuple(_Weights.numba_type.fields)
SHAPE = (len(SITUATIONS), len(FEATURES))
_as_weights = array_at(_Weights)


@compiled
def _best_move(policy: Any, state: State) -> int:
    setup = state.setup
    hand = state.hands[state.seat]
    offer = state.offer
    helpful = 0
    for slot in range(setup.hand_size):
        helpful |= (state.values[hand.cards[slot]] >= 0) << slot
        policy.kin[slot] = kin_of(state, slot)
        policy.qualities[slot] = policy.quality[hand.cards[slot]]
    situation = situation_of(state)
    # 1 when this is about the last round of a short game, in which a hand is worth nothing more.
    left = state.stock_size / (setup.players * setup.hand_size)
    ending = 0.0 if setup.mode_full else max(0.0, 1 - 2 * left)
    total = state.players[state.seat].total

    best_move = PASS
    best_score = -np.inf
    for word in range(MOVE_WORDS):
        moves = offer.legal[word]
        while moves:
            move = 64 * word + lowest(moves)
            moves &= moves - 1
            is_fold = move >= setup.first_fold
            slots = 1 << (move - setup.first_fold) if is_fold else move
            weights = _as_weights(policy.weights.ctypes.data)[FOLDING if is_fold else situation]
            spent, kept, pairs = _spent_and_kept(policy, hand.slots, slots)
            cards = count(slots)
            score = weights.acts * (cards > 0) + weights.cards * cards / 2
            score += weights.quality_spent * spent + weights.strength_kept * kept
            score += weights.pairs_kept * pairs
            score += ending * (
                weights.cards_at_the_end * cards / 2 + weights.strength_kept_at_the_end * kept
            )
            reached = total + sum_of(offer, 0 if is_fold else slots)
            if not is_fold and situation != ALONE and (cards or reached >= state.target):
                reserve = (
                    policy.kin[lowest(slots)] & helpful & ~slots
                    if cards and not setup.laps_one
                    else 0
                )
                now = _chance_of_standing(policy, state, reached)
                later = _chance_of_standing(policy, state, reached + sum_of(offer, reserve))
                score += now * (weights.safe_now + weights.cards_if_safe_now * cards / 2)
                score += later * (
                    weights.safe_with_reserve + weights.cards_if_safe_with_reserve * cards / 2
                )
                score += later * weights.stake_if_safe_with_reserve * state.pot_size / 4
                score += (
                    count(reserve)
                    * (weights.reserve_cards + weights.reserve_cards_if_safe * later)
                    / 2
                )
                score += weights.ties * (reached == state.target and state.round_turns > 0)
                score += weights.cards_if_ahead * (reached > state.target) * (1 + cards) / 2
            if score > best_score:
                best_move = move
                best_score = score
    return best_move


@compiled
def _spent_and_kept(policy: Any, held: int, played: int) -> tuple[float, float, float]:
    """The quality of the cards played, that of the best element kept, and the pairs kept."""
    spent = 0.0
    kept = 0.0
    pairs = 0
    rest = held & ~played
    while played:
        spent += policy.qualities[lowest(played)] - 0.5
        played &= played - 1
    while rest:
        family = policy.kin[lowest(rest)] & rest
        strength = 0.0
        rest &= ~family
        pairs += count(family) * (count(family) - 1) // 2
        while family:
            strength += policy.qualities[lowest(family)]
            family &= family - 1
        kept = max(kept, strength)
    return 4 * spent, kept, pairs / 3


@compiled
def _chance_of_standing(policy: Any, state: State, total: int) -> float:
    """That no rival still in can reach this total, were their hands drawn at random."""
    chance = 1.0
    rivals = rivals_in(state)
    edges = policy.edges[state.face]
    while rivals:
        seat = lowest(rivals)
        rivals &= rivals - 1
        rival = state.players[seat]
        row = 0 if state.setup.laps_one else rival.held
        if state.unmoved >> seat & 1:
            row = state.setup.hand_size + 1
        gap = max(0, total - rival.total)
        column = gap if edges[-1] == BINS - 1 else np.searchsorted(edges, gap)
        chance *= policy.falls_short[state.face, row, min(BINS - 1, column)]
    return chance


class Learned(Trained):
    """A policy trained by self-play with `cardsim train`, once for each mode of the game."""

    counts_cards = False
    shared = ("weights", "quality", "edges", "falls_short", "plays_greedily", "by_mode")

    @property
    def _refused_switches(self) -> tuple[str, ...]:
        """Of the weights that ship. A user's own may have been trained for any rules."""
        return () if self.by_mode else ("concede=any-time", "laps=one")

    def prepare(self, deck: Deck, rules: Rules, players: int) -> None:
        refuse_rules(self, rules)
        self.weights = np.asarray(self.weights_for(rules.mode), np.float64)
        odds = odds_of(deck, rules.hand_size, has_even_edges=self.format == 1)
        self.quality = odds.quality
        self.edges = odds.edges
        self.falls_short = odds.falls_short
        # The features suppose that cards add up. Where they do not, the shipped weights fail.
        self.plays_greedily = (odds.typical_best <= 0) & (not self.by_mode)
        self.kin = np.zeros(MAX_HAND_SIZE, np.int64)
        self.qualities = np.zeros(MAX_HAND_SIZE)

    def choose(self, view: CompiledView) -> int:
        if self.plays_greedily[view.face]:
            return greedy_move(as_state(view))
        return _best_move(self, as_state(view))

    @staticmethod
    def file_kind() -> str:
        return "policy"

    @staticmethod
    def weights_from(data: Any) -> Floats:
        rows = [[data[situation][name] for name in FEATURES] for situation in SITUATIONS]
        weights = np.array(rows, np.float64).reshape(SHAPE)
        # Bounded, so that no score can overflow and leave no move the best.
        if not (np.abs(weights) < 1e100).all():
            raise ValueError
        return weights

    @staticmethod
    def weights_as_data(weights: Floats) -> Any:
        rows = (dict(zip(FEATURES, row, strict=True)) for row in weights.tolist())
        return dict(zip(SITUATIONS, rows, strict=True))
