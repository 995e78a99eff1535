"""The lanes' driver: it starts a game in each free lane, and stores each game that is over.

It fills the same records as the scalar driver, so nothing downstream knows which one played.
"""

import functools
from typing import Any

import numpy as np

from cardsim._engine.compiling.jit import Kernel, compiled
from cardsim._engine.compiling.structs import (
    Array,
    Struct,
    address_of,
    array,
    array_at,
    array_elsewhere,
    call,
    copy_bytes,
    elsewhere,
    pointer_to,
)
from cardsim._engine.compiling.vector_memory import Items
from cardsim._engine.compiling.vectors import Value, traced
from cardsim._engine.lanes import rounds
from cardsim._engine.lanes.state import MOVE_ROOM, Games, Shape, state_struct
from cardsim._engine.scalar.chance import DIE, PILES, STOCK
from cardsim._engine.scalar.driver import Outcome, game_keys, seat_players
from cardsim._engine.scalar.state import (
    CHECKPOINTS,
    DEEPEST_TIE,
    MAX_ROUND_TURNS,
    NOBODY,
    CardStats,
    Details,
    Setup,
)
from cardsim._engine.scalar.streams import Stream, below_from, branch
from cardsim._game.rules import MAX_HAND_SIZE, MAX_PLAYERS

# Why the driver has returned.
FINISHED, SIGNALLED, MOVES_FULL = range(3)
NO_GAME = -1


class LaneJob(Struct):
    """`count` games of a run, from `first_game`. Fields are as in the scalar driver's `Job`."""

    setup: Setup = elsewhere(Setup)
    seed: int
    first_game: int
    count: int
    started: int
    rotates: int
    games_per_deal: int
    state: int
    play_rounds: int  # The address of that kernel.
    groups: Array[int] = array(np.int64, MAX_PLAYERS)  # By place in the line-up.
    # By game: the group in each seat, as one number. Then the games, sorted by that.
    seatings: Array[int] = array_elsewhere(np.uint16)
    order: Array[int] = array_elsewhere(np.int64)
    outcomes: Array[Outcome] = array_elsewhere(Outcome)
    details: int
    details_size: int
    game_stats: int
    card_stats_size: int
    # Stretches of decisions as they come, and for each its game and length.
    moves: Array[int] = array_elsewhere(np.uint16)
    stretches: Array[int] = array_elsewhere(np.int64)
    move_count: int
    stretch_count: int
    move_capacity: int
    stretch_capacity: int
    stream: Stream


_as_job = pointer_to(LaneJob)
_as_details, _as_card_stats = pointer_to(Details), pointer_to(CardStats)
_as_cards, _as_numbers = array_at(np.int16), array_at(np.int64)


@Kernel
def seat_games(job_address: int) -> int:
    """A turn runs each strategy that has the seat in any lane, so like seatings go together."""
    job = _as_job(job_address)
    players = job.setup.players
    for index in range(job.count):
        seating, number = job.outcomes[index].seating, 0
        seat_players(seating, players, job.rotates, job.seed, job.first_game + index, job.stream)
        for seat in range(players):
            number = number * MAX_PLAYERS + job.groups[seating[seat]]
        job.seatings[index] = number
    return 0


def _kernel(name: str, shape: Shape, write: Any, sources: str = "") -> Kernel:
    body = traced(write, shape.vector)

    def kernel(state: int, numbers: int) -> int:
        return int(body(state, numbers))

    return Kernel(_named(kernel, name, shape), sources)


def _named(function: Any, name: str, shape: Shape) -> Any:
    """Both the cache and the linker know a function by its name."""
    function.__name__ = function.__qualname__ = "_".join([name, *map(str, shape)])
    return function


@functools.cache
def rounds_kernel(shape: Shape) -> Kernel:
    return _kernel("play_rounds", shape, lambda state, _: rounds.play_rounds(Games(shape, state)))


@functools.cache
def turn_kernel(shape: Shape, choose: rounds.Chooser, sources: str) -> Kernel:
    """Each strategy is compiled apart, so that a new line-up needs no compiling."""

    def write(state: Value, numbers: Value) -> None:
        rounds.take_turn(Games(shape, state), choose, Items(numbers, 64))

    return _kernel(f"turn_of_{choose.__name__}", shape, write, sources)


@functools.cache
def driver_kernel(shape: Shape) -> Kernel:
    as_state: Any = pointer_to(state_struct(shape))
    width, as_pairs = shape.width, array_at(shape.twice)
    pair_size = np.dtype(shape.twice).itemsize

    def play_lanes(job_address: int) -> int:
        job = _as_job(job_address)
        state = as_state(job.state)
        while True:
            live = 0
            for lane in range(width):
                is_over = state.game[lane] != NO_GAME and not state.is_live[lane]
                if state.move_count[lane] > (0 if is_over else MOVE_ROOM - MAX_ROUND_TURNS):
                    is_full = job.move_count + MOVE_ROOM > job.move_capacity
                    if is_full or job.stretch_count == job.stretch_capacity:
                        return MOVES_FULL
                    _store_moves(job, state, lane)
                if is_over:
                    _store_game(job, state, lane, width)
                if state.game[lane] == NO_GAME and job.started < job.count:
                    _start_game(job, state, lane)
                    _shuffle(job, as_pairs(state.stocks), pair_size, state.stock_start[lane])
                live += state.is_live[lane]
            if not live:
                return FINISHED
            if _as_numbers(state.signal)[0]:
                return SIGNALLED
            call(job.play_rounds, address_of(state), live)

    return Kernel(_named(play_lanes, "play_lanes", shape))


@compiled
def _start_game(job: LaneJob, state: Any, lane: int) -> None:
    setup, index = job.setup, job.order[job.started]
    job.started += 1
    state.game[lane], state.is_live[lane], state.is_new[lane] = index, 1, 1
    deal_key, strategies_key = game_keys(job.seed, job.first_game + index, job.games_per_deal)
    state.die_key[lane], job.stream.counter = branch(deal_key, DIE), branch(deal_key, STOCK)
    for seat in range(setup.players):
        player = state.players[seat]
        player.group[lane] = job.groups[job.outcomes[index].seating[seat]]
        player.strategy_key[lane] = branch(strategies_key, seat)
        if setup.mode_full:
            player.pile_key[lane] = branch(deal_key, PILES + seat)
    if job.details:
        state.details[lane] = job.details + index * job.details_size
        in_front = _as_details(state.details[lane]).in_front
        for checkpoint in range(len(CHECKPOINTS)):
            in_front[checkpoint] = NOBODY


@compiled
def _shuffle(job: LaneJob, deck: Array[int], item_size: int, start: int) -> None:
    """Nothing that a player does changes the stock's order, so all its draws are made at once."""
    stock, cards, counter = deck + start, job.setup.cards, job.stream.counter
    copy_bytes(stock, deck, item_size * cards)
    for left in range(cards, 1, -1):
        index, counter = below_from(counter, left)
        stock[index], stock[left - 1] = stock[left - 1], stock[index]


@compiled
def _store_moves(job: LaneJob, state: Any, lane: int) -> None:
    count, stretch = state.move_count[lane], job.stretches + 2 * job.stretch_count
    copy_bytes(job.moves + job.move_count, _as_cards(state.moves) + lane * MOVE_ROOM, 2 * count)
    stretch[0], stretch[1], state.move_count[lane] = state.game[lane], count, 0
    job.move_count += count
    job.stretch_count += 1


@compiled
def _store_game(job: LaneJob, state: Any, lane: int, width: int) -> None:
    setup, index = job.setup, state.game[lane]
    state.game[lane], outcome = NO_GAME, job.outcomes[index]
    outcome.rounds, outcome.tied_rounds = state.rounds[lane], state.tied_rounds[lane]
    outcome.turns, outcome.decisions = state.turns[lane], state.decisions[lane]
    outcome.winners = state.winners[lane]
    for seat in range(setup.players):
        outcome.scores[seat] = state.players[seat].score[lane]
    if not job.details:
        return
    details = _as_details(state.details[lane])
    details.short_rounds = state.short_rounds[lane]
    details.last_round_alone = state.last_round_alone[lane]
    details.lead_changes = state.lead_changes[lane]
    details.ties_by_turn_order = state.ties_by_turn_order[lane]
    for depth in range(DEEPEST_TIE + 1):
        details.ties_by_depth[depth] = state.ties_by_depth[depth * width + lane]
    for seat in range(setup.players):
        details.out_after[seat] = state.players[seat].out_after[lane]
    for attribute in range(state.attribute_count):
        details.by_attribute[2 * attribute] = state.attributes[attribute].rounds[lane]
        details.by_attribute[2 * attribute + 1] = state.attributes[attribute].ties[lane]
    if not job.game_stats:
        return
    stats = _as_card_stats(job.game_stats + index * job.card_stats_size)
    for seat in range(setup.players):
        for slot in range(setup.hand_size):
            card = state.players[seat].opening[slot * width + lane]
            stats.opening[seat * MAX_HAND_SIZE + slot] = card
    for attribute in range(state.attribute_count):
        stats.by_attribute[2 * attribute] = state.attributes[attribute].contests[lane]
        stats.by_attribute[2 * attribute + 1] = state.attributes[attribute].margins[lane]
