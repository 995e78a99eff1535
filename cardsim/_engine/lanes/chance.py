"""Rolls and draws, from the very streams that the scalar engine uses."""

from collections.abc import Sequence

from cardsim._game import STEP, TURN_STRIDE

from ..compiling.vectors import (
    Items,
    Trace,
    Value,
    count_to,
    halves,
    lanes_where,
    room_for,
    spilled,
    spread,
)
from ..scalar.streams import write_high_product, write_scramble
from .state import Games

_LOW_HALF = 2**32 - 1


def scrambled(counter: Value) -> Value:
    return Value(write_scramble(Trace.builder, counter.code))


def below(counter: Value, limit: Value) -> Value:
    """What `streams.below` gives for a stream that it has just moved on to `counter`."""
    bits = scrambled(counter)
    if not bits.is_vector:
        return Value(write_high_product(Trace.builder, bits.code, limit.code))
    # No processor multiplies vectors to 128 bits, so the product is made in halves.
    limit = spread(limit).unsigned()
    product = (bits >> 32) * limit + ((bits & _LOW_HALF) * limit >> 32)
    return (product >> 32).to(Trace.bits)


def decision_counter(games: Games, strategy_key: Value) -> Value:
    """Where the stream of the seat to move starts, as in `streams.counter_for_turn`."""
    turn: Value = games.turns.to(32) + games.round_turns
    return strategy_key + ((turn * (TURN_STRIDE >> 32)).unsigned() << 32)


def turned_up(games: Games, cards: Sequence[Value]) -> list[list[Value]]:
    """Their numbers, elements, values for the face rolled, and worths.

    A card is given by its number, or by its place in `games.stocks` if it is yet to be turned up.
    """
    # One lane at a time, since plain loads are as quick as the gathers of most processors.
    width = Trace.width
    bits = Trace.bits
    rows = range(len(cards))
    stocks = Items(games.stocks, 2 * bits)
    values = Items(games.values, 2 * bits)
    given = spilled(*cards)
    starts = spilled(games.face * games.setup.cards)
    with_elements = room_for(len(cards), 2 * bits)
    with_worths = room_for(len(cards), 2 * bits)
    for lane in count_to(games.lane_count):
        face_values = values + starts[lane]
        for place in (lane + row * width for row in rows):
            with_elements[place] = pair = stocks[given[place]]
            with_worths[place] = face_values[pair & 2**bits - 1]
    by_row = [(*halves(with_elements.row(row)), *halves(with_worths.row(row))) for row in rows]
    return [list(column) for column in zip(*by_row, strict=True)]


def take_from_pile(games: Games, seat: Value, wanted: Sequence[Value], cards: Items) -> None:
    """Draw into `cards`, for each row and lane where it is wanted, one card at a time."""
    keys = games.player(seat).items("pile_key")
    sizes = games.player(seat).items("pile_size")
    first_pile = games.first_bag(seat + 1)
    lane_size = games.bags_size
    for place in lanes_where(wanted):
        lane = place & Trace.width - 1
        keys[lane] = counter = keys[lane] + STEP
        size = sizes[lane]
        pile = first_pile + lane * lane_size
        index = below(counter, size)
        cards[place] = pile[index]
        pile[index] = pile[size - 1]
        sizes[lane] = size - 1
