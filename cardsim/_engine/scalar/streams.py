"""Random streams: SplitMix64, where a stream is one counter and needs no set-up.

Changing anything here changes the games that every seed gives.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from cardsim._engine.compiling.jit import compiled
from cardsim._engine.compiling.structs import Struct, typed_intrinsic

_MASK = 2**64 - 1
STEP = 0x9E3779B97F4A7C15
MULTIPLIERS = (0xBF58476D1CE4E5B9, 0x94D049BB133111EB)
_SIGNED_STEP = STEP - 2**64
_FIRST, _SECOND = (np.uint64(multiplier) for multiplier in MULTIPLIERS)
# Each turn gets a stretch of 2**32 numbers of its seat's stream, so that what a strategy draws
# in one decision never shifts what it draws in the next.
TURN_STRIDE = (STEP << 32 & _MASK) - 2**64 * (STEP >> 31 & 1)
# A fraction is this many equally likely steps: all that a float can tell apart.
FRACTION_STEPS = 2**53


class Stream(Struct):
    counter: int


class ReadyStream(Stream):
    """A stream with its next number worked out ahead, so that a run of draws need not wait."""

    ready: int


@typed_intrinsic
def _wrapping_sum(typing: Any, start: Any, step: Any, steps: Any) -> Any:
    """`start + step * steps`, where overflow is meant: Numba's own `+` lets LLVM rule it out."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.add(arguments[0], builder.mul(arguments[1], arguments[2]))

    return types.int64(types.int64, types.int64, types.int64), generate


@typed_intrinsic
def _multiply(typing: Any, left: Any, right: Any) -> Any:
    """The high and low halves of an unsigned product."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        wide, narrow = ir.IntType(128), ir.IntType(64)
        product = builder.mul(*(builder.zext(argument, wide) for argument in arguments))
        halves = [builder.trunc(builder.lshr(product, wide(shift)), narrow) for shift in (64, 0)]
        return context.make_tuple(builder, signature.return_type, halves)

    return types.UniTuple(types.uint64, 2)(types.uint64, types.uint64), generate


@compiled
def _scramble(counter: int) -> Any:
    bits = np.uint64(counter)
    bits = _multiply(bits ^ bits >> np.uint64(30), _FIRST)[1]
    bits = _multiply(bits ^ bits >> np.uint64(27), _SECOND)[1]
    return np.int64(bits ^ bits >> np.uint64(31))


@compiled
def branch(key: int, label: int) -> int:
    """The key of an independent stream, one for each label."""
    return int(_scramble(_wrapping_sum(_scramble(key), _SIGNED_STEP, label + 1)))


@compiled
def counter_for_turn(key: int, turn: int) -> int:
    return int(_wrapping_sum(key, TURN_STRIDE, turn))


@compiled
def below(stream: Stream, limit: int) -> int:
    """A uniform number from 0 to `limit` - 1."""
    number, stream.counter = below_from(stream.counter, limit)
    return number


@compiled
def below_from(counter: int, limit: int) -> tuple[int, int]:
    """The same, and the new counter, for a loop that keeps it in a register."""
    counter = _wrapping_sum(counter, _SIGNED_STEP, 1)
    return int(np.int64(_multiply(_scramble(counter), limit)[0])), counter


@compiled
def make_ready(stream: ReadyStream, counter: int) -> None:
    stream.counter = counter = _wrapping_sum(counter, _SIGNED_STEP, 1)
    stream.ready = _scramble(counter)


@compiled
def ready_below(stream: ReadyStream, limit: int) -> int:
    """The number that `below` would give."""
    number = np.int64(_multiply(stream.ready, limit)[0])
    make_ready(stream, stream.counter)
    return int(number)


def below_in_python(counter: int, limit: int) -> tuple[int, int]:
    """The number that `below` gives, and the new counter, without the cost of a kernel call."""
    bits = counter = (counter + STEP) & _MASK
    bits = (bits ^ bits >> 30) * MULTIPLIERS[0] & _MASK
    bits = (bits ^ bits >> 27) * MULTIPLIERS[1] & _MASK
    return (bits ^ bits >> 31) * limit >> 64, counter
