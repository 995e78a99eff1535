"""The four networks' weights, and how one turns features into numbers."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cardsim._engine.compiling.floats import added_up, larger, load, repeated, store
from cardsim._engine.compiling.jit import compiled
from cardsim._engine.compiling.structs import Array, Struct, allocate, array, never_inline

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
    second: Array[float] = array(np.float32, (WIDE + 1) * NARROW)
    last: Array[float] = array(np.float32, OUTPUTS * NARROW)
    first: Array[float] = array(np.float32, 0)


class Units(Struct):
    common: Array[float] = array(np.float32, WIDE)
    wide: Array[float] = array(np.float32, WIDE)
    narrow: Array[float] = array(np.float32, NARROW)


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
