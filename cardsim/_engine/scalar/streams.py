"""Random streams: SplitMix64, where a stream is one counter and needs no set-up.

Changing anything here changes the games that every seed gives.
"""

from typing import Any

from llvmlite import ir

from cardsim._game import FRACTION_STEPS, MULTIPLIERS, STEP, TURN_STRIDE

from ..compiling import Struct, compiled
from ..compiling.numba_internals import INT64, instruction

_SIGNED_STEP = STEP - 2**64


class Stream(Struct):
    counter: int


class ReadyStream(Stream):
    """A stream with its next number worked out ahead, so that a run of draws need not wait."""

    ready: int


@instruction(int, int, int, int)
def _wrapping_sum(builder: Any, start: Any, step: Any, steps: Any) -> Any:
    """`start + step * steps`, where overflow is meant: Numba's own `+` lets LLVM rule it out."""
    return builder.add(start, builder.mul(step, steps))


def write_high_product(builder: Any, left: Any, right: Any) -> Any:
    """The high half of an unsigned product."""
    wide = ir.IntType(128)
    product = builder.mul(builder.zext(left, wide), builder.zext(right, wide))
    return builder.trunc(builder.lshr(product, wide(64)), INT64)


def write_scramble(builder: Any, bits: Any) -> Any:
    """Of one number, or of one in each lane."""
    for shift, multiplier in zip((30, 27, 31), (*MULTIPLIERS, 1), strict=True):
        bits = builder.xor(bits, builder.lshr(bits, bits.type(shift)))
        bits = builder.mul(bits, bits.type(multiplier))
    return bits


_high_product = instruction(int, int, int)(write_high_product)
_scramble = instruction(int, int)(write_scramble)


@compiled
def branch(key: int, label: int) -> int:
    """The key of an independent stream, one for each label."""
    return _scramble(_wrapping_sum(_scramble(key), _SIGNED_STEP, label + 1))


@compiled
def counter_for_turn(key: int, turn: int) -> int:
    return _wrapping_sum(key, TURN_STRIDE, turn)


@compiled
def below(stream: Stream, limit: int) -> int:
    """A uniform number from 0 to `limit` - 1."""
    number, stream.counter = below_from(stream.counter, limit)
    return number


@compiled
def fraction(stream: Stream) -> float:
    """From 0 up to 1."""
    return below(stream, FRACTION_STEPS) / FRACTION_STEPS


@compiled
def below_from(counter: int, limit: int) -> tuple[int, int]:
    """The same, and the new counter, for a loop that keeps it in a register."""
    counter = _wrapping_sum(counter, _SIGNED_STEP, 1)
    return _high_product(_scramble(counter), limit), counter


@compiled
def make_ready(stream: ReadyStream, counter: int) -> None:
    stream.counter = counter = _wrapping_sum(counter, _SIGNED_STEP, 1)
    stream.ready = _scramble(counter)


@compiled
def ready_below(stream: ReadyStream, limit: int) -> int:
    """The number that `below` would give."""
    number = _high_product(stream.ready, limit)
    make_ready(stream, stream.counter)
    return number
