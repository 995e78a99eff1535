"""The four networks' weights, how one turns features into numbers, and the room they work in."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cardsim._engine.compiling import (
    Array,
    Float32s,
    Int16s,
    Struct,
    allocate,
    compiled,
    elsewhere,
    inline,
    never_inline,
    pointer_to,
)
from cardsim._engine.compiling.floats import added_up, larger, load, repeated, store
from cardsim._engine.scalar.state import MOVE_WORDS, Hand
from cardsim._game.rules import MAX_HAND_SIZE
from cardsim._strategies.builtin.network.tables import FACES, STEPS, Tables

WIDE, NARROW, OUTPUTS = 96, 32, 2
# How many features describe each thing.
POSITION, MOVE, OUTLOOK, RIVAL, HAND = 76, 66, 80, 44, 34


class Inputs(NamedTuple):
    """A network weighs several options at once. They have some of its inputs in common."""

    common: int
    option: int


INPUTS = {
    "player": Inputs(POSITION, MOVE),  # How good a move is, in points of win share.
    "chance": Inputs(POSITION, MOVE),  # The chance of winning after it, from the mover's view.
    "judge": Inputs(0, OUTLOOK),  # The chance and the lead to come, between rounds, seeing all.
    "reader": Inputs(RIVAL, HAND),  # How well a guess at a rival's hand fits its play.
}


def shapes(inputs: Inputs) -> dict[str, tuple[int, int]]:
    """In the order of `Layers`. The last row of `second` is added whatever the inputs."""
    return {"second": (WIDE + 1, NARROW), "last": (OUTPUTS, NARROW), "first": (sum(inputs), WIDE)}


def split(weights: NDArray[np.float32]) -> dict[str, dict[str, NDArray[np.float32]]]:
    """Views of one flat array, by network and layer."""
    views: dict[str, dict[str, NDArray[np.float32]]] = {}
    for network, inputs in INPUTS.items():
        for layer, (rows, columns) in shapes(inputs).items():
            own, weights = np.split(weights, [rows * columns])
            views.setdefault(network, {})[layer] = own.reshape(rows, columns)
    return views


SIZES = tuple(sum(map(math.prod, shapes(inputs).values())) for inputs in INPUTS.values())


def zero_weights() -> NDArray[np.float32]:
    return allocate(np.float32, sum(SIZES))


class Layers(Struct):
    second: Float32s = inline((WIDE + 1) * NARROW)
    last: Float32s = inline(OUTPUTS * NARROW)
    first: Float32s = inline(0)


class Units(Struct):
    common: Float32s = inline(WIDE)
    wide: Float32s = inline(WIDE)
    narrow: Float32s = inline(NARROW)


@compiled
def _summed(start: Any, weights: Array[float], features: Array[float], count: int) -> Any:
    for index in range(count):
        start = start + load(weights + index * WIDE, WIDE) * features[index]
    return start


@compiled
def take_common(layers: Layers, units: Units, features: Array[float], count: int) -> None:
    never_inline()
    store(units.common, _summed(repeated(0.0, WIDE), layers.first, features, count))


@compiled
def take_option(
    layers: Layers, units: Units, features: Array[float], common: int, count: int
) -> None:
    """After `take_common`, which was given `common` features."""
    never_inline()
    first, second, wide = layers.first + common * WIDE, layers.second, units.wide
    store(wide, larger(_summed(load(units.common, WIDE), first, features, count), 0.0))
    # Two sums, so that an addition need not wait for the one before.
    even, odd = load(second + WIDE * NARROW, NARROW), repeated(0.0, NARROW)
    for index in range(0, WIDE, 2):
        even = even + load(second + index * NARROW, NARROW) * wide[index]
        odd = odd + load(second + (index + 1) * NARROW, NARROW) * wide[index + 1]
    store(units.narrow, larger(even + odd, 0.0))


@compiled
def output(layers: Layers, units: Units, index: int) -> float:
    return float(added_up(load(units.narrow, NARROW) * load(layers.last + index * NARROW, NARROW)))


MOST_MOVES = (1 << MAX_HAND_SIZE) + MAX_HAND_SIZE
KEPT = 12  # How many features describe some cards of a hand.
ELEMENTS = 16  # A deck's further elements are counted along with these.
ROW = 2 * STEPS  # A row of sums begins with STEPS zeros, so that it can be read shifted.


class Workspace(Struct):
    tables: Tables = elsewhere(Tables)
    player: Layers = elsewhere(Layers)
    chance: Layers = elsewhere(Layers)
    judge: Layers = elsewhere(Layers)
    reader: Layers = elsewhere(Layers)
    # What `describe_position` works out for `describe_move`.
    rival: int  # The one that matters most this round.
    contested: int
    best: int  # The highest total that the hand can reach.
    lead: int
    clock: int
    rivals_draw: int
    ending: float
    described: Array[int] = inline(MOVE_WORDS)  # The sets of slots that `kept` holds.
    stands: Float32s = inline(STEPS)  # That no rival can reach each step.
    supply: Float32s = inline(ELEMENTS)  # Each element's share of the next draws.
    units: Units
    best_sets: Float32s = inline(FACES)  # Of the cards last described.
    sums: Float32s = inline(3 * (MAX_HAND_SIZE + 1) * ROW)
    guess: Hand
    common: Float32s = inline(max(POSITION, OUTLOOK))
    # The legal moves, once they have been weighed.
    move_count: int
    moves: Int16s = inline(MOST_MOVES)
    scores: Float32s = inline(MOST_MOVES)
    # [first_fold, KEPT], then [moves, MOVE], then a number for each card.
    rest: Float32s = inline(0)


_as_workspace = pointer_to(Workspace)
_as_tables = pointer_to(Tables)
_as_layers = pointer_to(Layers)


def workspace_size(hand_size: int, cards: int) -> int:
    sets = 1 << hand_size
    return Workspace.dtype.itemsize + 4 * (sets * KEPT + (sets + hand_size) * MOVE + cards)


@compiled
def workspace_at(memory: int, tables: int, weights: int) -> Workspace:
    """From three addresses. The memory starts as zeros."""
    work = _as_workspace(memory)
    work.tables, work.player = _as_tables(tables), _as_layers(weights)
    # Each network follows the one before, whose weights begin with `second`.
    work.chance = _as_layers(work.player.second + SIZES[0])
    work.judge = _as_layers(work.chance.second + SIZES[1])
    work.reader = _as_layers(work.judge.second + SIZES[2])
    return work
