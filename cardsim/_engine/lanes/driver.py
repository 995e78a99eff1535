"""The lanes' driver: it starts a game in each free lane, and stores each game that is over.

It fills the same records as the scalar driver, so nothing downstream knows which one played.
"""

import functools
from typing import Any

import numpy as np

from cardsim._game import DIE, MAX_HAND_SIZE, MAX_PLAYERS, PILES, STOCK

from ..compiling import (
    Ints,
    Kernel,
    UInt16s,
    array_at,
    as_int64s,
    call,
    compiled,
    copy_bytes,
    fill_bytes,
    inline,
    pointer_to,
)
from ..compiling.vectors import Items, Value, traced
from ..scalar.driver import BaseJob, game_keys, seat_players
from ..scalar.state import (
    CHECKPOINTS,
    DEEPEST_TIE,
    MAX_ROUND_TURNS,
    NOBODY,
    as_card_stats,
    as_details,
)
from ..scalar.streams import Stream, below_from, branch
from . import rounds
from .state import MOVE_ROOM, Games, Shape, state_struct

# Why the driver has returned.
FINISHED, SIGNALLED, MOVES_FULL = range(3)
NO_GAME = -1


class LaneJob(BaseJob):
    """`count` games of a run, from `first_game`."""

    count: int
    started: int
    state: int
    play_rounds: int  # The address of that kernel.
    groups: Ints = inline(MAX_PLAYERS)  # By place in the line-up.
    # By game: the group in each seat, as one number. Then the games, sorted by that.
    seatings: UInt16s
    order: Ints
    # Stretches of decisions as they come, and for each its game and length.
    moves: UInt16s
    stretches: Ints
    stretch_count: int
    stretch_capacity: int
    stream: Stream


_as_cards = array_at(np.int16)


@Kernel
def seat_games(job: LaneJob) -> None:
    """A turn runs each strategy that has the seat in any lane, so like seatings go together."""
    players = job.setup.players
    for index in range(job.count):
        seating = job.outcomes[index].seating
        number = 0
        seat_players(job, job.first_game + index, seating, job.stream)
        for seat in range(players):
            number = number * MAX_PLAYERS + job.groups[seating[seat]]
        job.seatings[index] = number


def _kernel_named(name: str, shape: Shape, function: Any) -> Kernel:
    function.__name__ = function.__qualname__ = shape.name_for(name)
    return Kernel(function)


def _traced_kernel(name: str, shape: Shape, write: Any) -> Kernel:
    body = traced(write, shape.width, shape.bits)
    return _kernel_named(name, shape, lambda state, numbers: body(state, numbers))


@functools.cache
def rounds_kernel(shape: Shape) -> Kernel:
    return _traced_kernel(
        "play_rounds", shape, lambda state, _: rounds.play_rounds(Games(shape, state))
    )


@functools.cache
def turn_kernel(shape: Shape, choose: rounds.Chooser) -> Kernel:
    """Each strategy is compiled apart, so that a new line-up needs no compiling."""

    def write(state: Value, numbers: Value) -> None:
        rounds.take_turn(Games(shape, state), choose, Items(numbers, 64))

    return _traced_kernel(f"turn_of_{choose.__name__}", shape, write)


@functools.cache
def driver_kernel(shape: Shape) -> Kernel:
    as_state = pointer_to(state_struct(shape))
    width = shape.width
    as_pairs = array_at(shape.twice)
    pair_size = np.dtype(shape.twice).itemsize

    def play_lanes(job: LaneJob) -> int:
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
            if as_int64s(state.signal)[0]:
                return SIGNALLED
            call(job.play_rounds, job.state, live)

    return _kernel_named("play_lanes", shape, play_lanes)


@compiled
def _start_game(job: LaneJob, state: Any, lane: int) -> None:
    setup = job.setup
    index = job.order[job.started]
    job.started += 1
    state.game[lane] = index
    state.is_live[lane] = 1
    state.is_new[lane] = 1
    deal_key, strategies_key = game_keys(job.seed, job.first_game + index, job.games_per_deal)
    state.die_key[lane] = branch(deal_key, DIE)
    job.stream.counter = branch(deal_key, STOCK)
    for seat in range(setup.players):
        player = state.players[seat]
        player.group[lane] = job.groups[job.outcomes[index].seating[seat]]
        player.strategy_key[lane] = branch(strategies_key, seat)
        if setup.mode_full:
            player.pile_key[lane] = branch(deal_key, PILES + seat)
    if job.details:
        state.details[lane] = job.details + index * job.details_size
        fill_bytes(as_details(state.details[lane]).in_front, NOBODY, len(CHECKPOINTS))


@compiled
def _shuffle(job: LaneJob, deck: Ints, item_size: int, start: int) -> None:
    """Nothing that a player does changes the stock's order, so all its draws are made at once."""
    stock = deck + start
    cards = job.setup.cards
    counter = job.stream.counter
    copy_bytes(stock, deck, item_size * cards)
    for left in range(cards, 1, -1):
        index, counter = below_from(counter, left)
        stock[index], stock[left - 1] = stock[left - 1], stock[index]


@compiled
def _store_moves(job: LaneJob, state: Any, lane: int) -> None:
    count = state.move_count[lane]
    stretch = job.stretches + 2 * job.stretch_count
    copy_bytes(job.moves + job.move_count, _as_cards(state.moves) + lane * MOVE_ROOM, 2 * count)
    stretch[0] = state.game[lane]
    stretch[1] = count
    state.move_count[lane] = 0
    job.move_count += count
    job.stretch_count += 1


@compiled
def _store_game(job: LaneJob, state: Any, lane: int, width: int) -> None:
    setup = job.setup
    index = state.game[lane]
    state.game[lane] = NO_GAME
    outcome = job.outcomes[index]
    outcome.rounds = state.rounds[lane]
    outcome.tied_rounds = state.tied_rounds[lane]
    outcome.turns = state.turns[lane]
    outcome.decisions = state.decisions[lane]
    outcome.winners = state.winners[lane]
    for seat in range(setup.players):
        outcome.scores[seat] = state.players[seat].score[lane]
    if not job.details:
        return
    details = as_details(state.details[lane])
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
    stats = as_card_stats(job.game_stats + index * job.card_stats_size)
    for seat in range(setup.players):
        for slot in range(setup.hand_size):
            card = state.players[seat].opening[slot * width + lane]
            stats.opening[seat * MAX_HAND_SIZE + slot] = card
    for attribute in range(state.attribute_count):
        stats.by_attribute[2 * attribute] = state.attributes[attribute].contests[lane]
        stats.by_attribute[2 * attribute + 1] = state.attributes[attribute].margins[lane]
