"""Rows of 32-bit floats that compiled code adds and multiplies whole.

Every step is one that IEEE 754 fixes to the last bit, taken in a fixed order. So the results, and
the games that depend on them, are the same on every processor.
"""

import functools
import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, register_model

from cardsim._common import AnyFunction

from .jit import compiled
from .numba_internals import (
    BIT,
    INT32,
    define_operator,
    instruction,
    load_as,
    pack_array,
    splat,
    unpack_tuple,
)
from .structs import Array, shifted

_FLOAT = ir.FloatType()
_PIECE = 16


class _Row(types.Type):  # type: ignore[misc]
    """In pieces, since LLVM takes a vector of 48 or 96 apart, number by number, in a loop."""

    def __init__(self, length: int) -> None:
        self.length = length
        super().__init__(f"Floats[{length}]")

    @property
    def in_llvm(self) -> Any:
        piece = min(self.length, _PIECE)
        return ir.ArrayType(ir.VectorType(_FLOAT, piece), self.length // piece)


register_model(_Row)(lambda manager, row: models.PrimitiveModel(manager, row, row.in_llvm))


def _as_float(builder: Any, number: Any) -> Any:
    if isinstance(number.type, ir.IntType):
        return (builder.uitofp if number.type == BIT else builder.sitofp)(number, _FLOAT)
    return builder.fptrunc(number, _FLOAT)


def _as_row(builder: Any, value: Any, row_type: Any) -> Any:
    """A number stands for a row that holds it everywhere."""
    if value.type == row_type:
        return value
    piece = splat(builder, _as_float(builder, value), row_type.element.count)
    return pack_array(builder, [piece] * row_type.count)


def _row_maker(write: Callable[[Any, Any, Any], Any]) -> Any:
    def typed(typing_context: Any, source: Any, length: Any) -> Any:
        row = _Row(length.literal_value)
        return (
            row(source, length),
            lambda context, builder, signature, values: write(builder, values[0], row.in_llvm),
        )

    return intrinsic(prefer_literal=True)(typed)


# `load(items, length)` is the row at the start of an array, and `repeated(number, length)` holds
# one number everywhere. The length must be a constant.
load = _row_maker(load_as)
repeated = _row_maker(_as_row)


@instruction(types.void, Array, _Row)
def store(builder: Any, items: Any, row: Any) -> None:
    builder.store(row, builder.bitcast(items, row.type.as_pointer()), align=4)


@instruction(Array, Array, tuple)
def put(builder: Any, items: Any, numbers: Any) -> Any:
    """Store a tuple of numbers and conditions in an array. Returns the rest of the array."""
    for number in unpack_tuple(builder, numbers):
        builder.store(_as_float(builder, number), builder.bitcast(items, _FLOAT.as_pointer()))
        items = shifted(builder, items, 4)
    return items


@instruction(types.float32, _Row)
def added_up(builder: Any, row: Any) -> Any:
    """The pieces are added, and then half to half, until one number is left."""
    left = functools.reduce(builder.fadd, unpack_tuple(builder, row))
    while half := left.type.count // 2:
        halves = [
            builder.shuffle_vector(
                left, left, ir.VectorType(INT32, half)(list(range(start, start + half)))
            )
            for start in (0, half)
        ]
        left = builder.fadd(*halves)
    return builder.extract_element(left, INT32(0))


def _by_piece(builder: Any, combine: Callable[[Any, Any], Any], row: Any, operand: Any) -> Any:
    operands = unpack_tuple(builder, _as_row(builder, operand, row.type))
    return pack_array(builder, list(map(combine, unpack_tuple(builder, row), operands)))


def _keeping(relation: str) -> AnyFunction:
    """Place by place, the row's number where it stands in this relation, or else the operand's."""

    @instruction(_Row, _Row, object)
    def keep(builder: Any, row: Any, operand: Any) -> Any:
        def choose(left: Any, right: Any) -> Any:
            return builder.select(builder.fcmp_ordered(relation, left, right), left, right)

        return _by_piece(builder, choose, row, operand)

    return keep


def _define_arithmetic(operation: Any, name: str) -> None:
    """`row + operand`, and so on. The row comes first."""
    define_operator(
        operation,
        (_Row, types.Type),
        lambda row, operand: row(row, operand),
        lambda builder, _, *values: _by_piece(builder, getattr(builder, name), *values),
    )


larger = _keeping(">")
smaller = _keeping("<")
_define_arithmetic(operator.add, "fadd")
_define_arithmetic(operator.sub, "fsub")
_define_arithmetic(operator.mul, "fmul")


@compiled
def exp(power: float) -> float:
    """To about three digits. The system's own is not the same everywhere to the last bit."""
    small = min(max(power, -30.0), 30.0) / 256
    result = 1 + small + small * small / 2
    for _ in range(8):
        result *= result
    return result
