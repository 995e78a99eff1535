"""Weighing moves with the networks, and playing a round out by them."""

import numpy as np

from cardsim._engine.compiling.bits import lowest
from cardsim._engine.compiling.floats import exp
from cardsim._engine.compiling.jit import compiled
from cardsim._engine.compiling.structs import Array, array_at, call, never_inline
from cardsim._engine.scalar import chance, rounds
from cardsim._engine.scalar.legal import forced_move, is_legal
from cardsim._engine.scalar.state import MAX_ROUND_TURNS, MOVE_WORDS, OVER, ROLL, State
from cardsim._engine.scalar.streams import FRACTION_STEPS, Stream, below
from cardsim._strategies.builtin.hands import greedy_move
from cardsim._strategies.builtin.network.features import (
    corrected,
    describe_move,
    describe_position,
    rough_odds,
)
from cardsim._strategies.builtin.network.layers import (
    MOVE,
    POSITION,
    output,
    take_common,
    take_option,
)
from cardsim._strategies.builtin.network.mind import KEPT, Mind
from cardsim._strategies.builtin.network.notes import Notes, catch_up

# Who plays a seat when a round is played out. Any other number is a compiled strategy's memory.
NETWORK, GREEDY = 0, 1
# No round logs more events than this, beside its tie-break draws.
ROUND_EVENTS = 2 * MAX_ROUND_TURNS
_as_words = array_at(np.int64)


@compiled
def features_of(mind: Mind, state: State, index: int) -> Array[float]:
    """Of a move that has been weighed."""
    return mind.rest + (state.setup.first_fold * KEPT + index * MOVE)


@compiled
def weigh_moves(mind: Mind, notes: Notes, state: State) -> int:
    """List and score the legal moves in `mind`. Returns the index of the best."""
    never_inline()
    catch_up(notes, mind.tables, state)
    describe_position(mind, notes, state)
    take_common(mind.player, mind.units, mind.common, POSITION)
    best = index = 0
    for word in range(MOVE_WORDS):
        moves = state.offer.legal[word]
        while moves:
            mind.moves[index], row = 64 * word + lowest(moves), features_of(mind, state, index)
            moves &= moves - 1
            describe_move(mind, state, mind.moves[index], row)
            take_option(mind.player, mind.units, row, POSITION, MOVE)
            mind.scores[index] = output(mind.player, mind.units, 0)
            best = index if mind.scores[index] > mind.scores[best] else best
            index += 1
    mind.move_count = index
    return best


@compiled
def chance_after(mind: Mind, state: State, index: int) -> float:
    """The mover's chance of winning after a move that has been weighed."""
    take_common(mind.chance, mind.units, mind.common, POSITION)
    take_option(mind.chance, mind.units, features_of(mind, state, index), POSITION, MOVE)
    return corrected(rough_odds(state, state.seat), output(mind.chance, mind.units, 0))


@compiled
def fraction(stream: Stream) -> float:
    return below(stream, FRACTION_STEPS) / FRACTION_STEPS


@compiled
def varied_choice(mind: Mind, best: int, temperature: float, stream: Stream) -> int:
    """A move that scores `temperature` less than another is chosen 1/e times as often."""
    never_inline()
    chosen, total = best, 0.0
    for index in range(mind.move_count if temperature > 0 else 0):
        weight = exp((mind.scores[index] - mind.scores[best]) / temperature)
        total += weight
        chosen = index if fraction(stream) * total < weight else chosen
    return chosen


@compiled
def next_move(mind: Mind, notes: Notes, state: State, player: int, temperature: float) -> int:
    if state.offer.move_count == 1:
        return forced_move(state.offer)
    chance.begin_decision(state)
    if player == GREEDY:
        return greedy_move(state)
    if player == NETWORK:
        best = weigh_moves(mind, notes, state)
        return mind.moves[varied_choice(mind, best, temperature, state.decision_stream)]
    move: int = call(_as_words(player)[0], _as_words(player), state)
    if not is_legal(state.offer, move):
        raise ValueError("it chose a move that is not legal")
    return move


@compiled
def play_on(state: State, move: int) -> bool:
    """Make a move, and any draws that it leads to. Returns whether the round goes on."""
    never_inline()
    rounds.play(state, move)
    while chance.is_chance(state) and state.step != ROLL:
        chance.resolve(state, chance.random_outcome(state))
    return state.step != ROLL and state.step != OVER


@compiled
def finish_round(
    mind: Mind, notes: Notes, state: State, move: int, players: Array[int], temperature: float
) -> None:
    never_inline()
    while play_on(state, move):
        move = next_move(mind, notes, state, players[state.seat], temperature)
