"""A compact policy: each legal move scores a weighted sum of features, and the best is played.

No feature depends on the deck's scale or size. The stored weights follow the order of SITUATIONS
and FEATURES, so changing either, or what they mean, needs a new format of policy file.
"""

from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from cardsim._engine.compiling.bits import count, lowest
from cardsim._engine.compiling.jit import compiled
from cardsim._engine.scalar.legal import sum_of
from cardsim._engine.scalar.situations import ALONE, FOLDING, SITUATIONS, situation_of
from cardsim._engine.scalar.state import MOVE_WORDS, PASS, State, as_state
from cardsim._game.deck import Deck
from cardsim._game.rules import MAX_HAND_SIZE, Rules
from cardsim._strategies.api.base import CompiledStrategy
from cardsim._strategies.api.compiled_view import CompiledView
from cardsim._strategies.builtin.hands import kin_of, negative_slots, rivals_in
from cardsim._strategies.builtin.odds import BINS, odds_of

FEATURES = (
    "acts",
    "cards",
    "safe_now",
    "safe_with_reserve",
    "cards_if_safe_now",
    "cards_if_safe_with_reserve",
    "stake_if_safe_with_reserve",
    "reserve_cards",
    "reserve_cards_if_safe",
    "ties",
    "quality_spent",
    "strength_kept",
    "cards_at_the_end",
    "strength_kept_at_the_end",
    "pairs_kept",
    "cards_if_ahead",
)
SHAPE = (len(SITUATIONS), len(FEATURES))
_ACTS, _CARDS, _SAFE, _SAFE_LATER, _CARDS_IF_SAFE, _CARDS_IF_SAFE_LATER, _STAKE, _RESERVE = range(8)
_RESERVE_IF_SAFE, _TIES, _SPENT, _KEPT, _CARDS_AT_END, _KEPT_AT_END, _PAIRS, _CARDS_IF_AHEAD = (
    range(8, 16)
)


class Policy(CompiledStrategy):
    """Plays by the `weights` that it is given."""

    counts_cards = False
    shared: ClassVar[tuple[str, ...]] = ("weights", "quality", "bin_width", "falls_short")
    weights: NDArray[np.float64]

    def prepare(self, deck: Deck, rules: Rules, players: int) -> None:
        odds = odds_of(deck, rules.hand_size)
        self.quality, self.bin_width = odds.quality, odds.bin_width
        self.falls_short = odds.falls_short
        self.kin = np.zeros(MAX_HAND_SIZE, np.int64)
        self.qualities = np.zeros(MAX_HAND_SIZE)

    def choose(self, view: CompiledView) -> int:
        return _best_move(self, as_state(view))


@compiled
def _best_move(policy: Any, state: State) -> int:
    setup, hand, offer = state.setup, state.hands[state.seat], state.offer
    for slot in range(setup.hand_size):
        policy.kin[slot] = kin_of(state, slot)
        policy.qualities[slot] = policy.quality[hand.cards[slot]]
    situation = situation_of(state)
    # 1 when this is about the last round of a short game, in which a hand is worth nothing more.
    left = state.stock_size / (setup.players * setup.hand_size)
    ending = 0.0 if setup.mode_full else max(0.0, 1 - 2 * left)
    helpful, total = hand.slots & ~negative_slots(state), state.players[state.seat].total

    best_move, best_score = PASS, -np.inf
    for word in range(MOVE_WORDS):
        moves = offer.legal[word]
        while moves:
            move = 64 * word + lowest(moves)
            moves &= moves - 1
            is_fold = move >= setup.first_fold
            slots = 1 << (move - setup.first_fold) if is_fold else move
            row = FOLDING if is_fold else situation
            spent, kept, pairs = _spent_and_kept(policy, hand.slots, slots)
            weights, cards = policy.weights, count(slots)
            score = weights[row, _ACTS] * (cards > 0) + weights[row, _CARDS] * cards / 2
            score += weights[row, _SPENT] * spent + weights[row, _KEPT] * kept
            score += weights[row, _PAIRS] * pairs
            score += ending * (
                weights[row, _CARDS_AT_END] * cards / 2 + weights[row, _KEPT_AT_END] * kept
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
                score += now * (weights[row, _SAFE] + weights[row, _CARDS_IF_SAFE] * cards / 2)
                score += later * (
                    weights[row, _SAFE_LATER] + weights[row, _CARDS_IF_SAFE_LATER] * cards / 2
                )
                score += later * weights[row, _STAKE] * state.pot_size / 4
                score += (
                    count(reserve)
                    * (weights[row, _RESERVE] + weights[row, _RESERVE_IF_SAFE] * later)
                    / 2
                )
                score += weights[row, _TIES] * (reached == state.target and state.round_turns > 0)
                score += weights[row, _CARDS_IF_AHEAD] * (reached > state.target) * (1 + cards) / 2
            if score > best_score:
                best_move, best_score = move, score
    return best_move


@compiled
def _spent_and_kept(policy: Any, held: int, played: int) -> tuple[float, float, float]:
    """The quality of the cards played, that of the best element kept, and the pairs kept."""
    spent, kept, pairs, rest = 0.0, 0.0, 0, held & ~played
    while played:
        spent += policy.qualities[lowest(played)] - 0.5
        played &= played - 1
    while rest:
        family, strength = policy.kin[lowest(rest)] & rest, 0.0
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
    chance, rivals, width = 1.0, rivals_in(state), policy.bin_width[state.face]
    while rivals:
        seat = lowest(rivals)
        rivals &= rivals - 1
        rival = state.players[seat]
        row = 0 if state.setup.laps_one else rival.held
        if state.unmoved >> seat & 1:
            row = state.setup.hand_size + 1
        gap = max(0, total - rival.total)
        column = min(BINS - 1, gap if width == 1 else (gap + width - 1) // width)
        chance *= policy.falls_short[state.face, row, column]
    return chance
