"""Rows of 32-bit floats that compiled code adds and multiplies whole.

Every step is one that IEEE 754 fixes to the last bit, taken in a fixed order. So the results, and
the games that depend on them, are the same on every processor.
"""

import functools
import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils, imputils
from numba.core.typing import templates
from numba.extending import intrinsic, models, register_model

from cardsim._engine.compiling.jit import compiled
from cardsim._engine.compiling.structs import shifted, typed_intrinsic

_I32 = ir.IntType(32)
_PIECE = 16


class _RowType(types.Type):  # type: ignore[misc]
    """In pieces, since LLVM takes a vector of 48 or 96 apart, number by number, in a loop."""

    def __init__(self, length: int) -> None:
        self.length, self.piece = length, ir.VectorType(ir.FloatType(), min(length, _PIECE))
        self.code = ir.ArrayType(self.piece, length // self.piece.count)
        super().__init__(f"Floats[{length}]")

    def __reduce__(self) -> tuple[Any, ...]:
        return _RowType, (self.length,)


@register_model(_RowType)
class _RowModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, row: _RowType) -> None:
        super().__init__(manager, row, row.code)


def _as_row(context: Any, builder: Any, value: Any, given: Any, row: _RowType) -> Any:
    """A number stands for a row that holds it everywhere."""
    if given == row:
        return value
    number = context.cast(builder, value, given, types.float32)
    alone = builder.insert_element(row.piece(None), number, _I32(0))
    piece = builder.shuffle_vector(alone, alone, ir.VectorType(_I32, row.piece.count)(None))
    return cgutils.pack_array(builder, [piece] * row.code.count)


def _by_piece(context: Any, builder: Any, signature: Any, arguments: Any, combine: Any) -> Any:
    row, other = signature.args
    rows = arguments[0], _as_row(context, builder, arguments[1], other, row)
    pairs = zip(*(cgutils.unpack_tuple(builder, each) for each in rows), strict=True)
    return cgutils.pack_array(builder, [combine(builder, *pair) for pair in pairs])


def _load(typing: Any, items: Any, length: Any) -> Any:
    """The row at the start of an array. Its length must be a constant."""
    row = _RowType(length.literal_value)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(builder.bitcast(arguments[0], row.code.as_pointer()), align=4)

    return row(items, length), generate


def _repeated(typing: Any, number: Any, length: Any) -> Any:
    row = _RowType(length.literal_value)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _as_row(context, builder, arguments[0], signature.args[0], row)

    return row(number, length), generate


load: Any = intrinsic(prefer_literal=True)(_load)
repeated: Any = intrinsic(prefer_literal=True)(_repeated)


@typed_intrinsic
def store(typing: Any, items: Any, row: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[1], builder.bitcast(arguments[0], row.code.as_pointer()), align=4)

    return types.void(items, row), generate


@typed_intrinsic
def put(typing: Any, items: Any, numbers: Any) -> Any:
    """Store a tuple of numbers and conditions in an array. Returns the rest of the array."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        place = arguments[0]
        for value, given in zip(cgutils.unpack_tuple(builder, arguments[1]), numbers, strict=True):
            number = context.cast(builder, value, given, types.float32)
            builder.store(number, builder.bitcast(place, number.type.as_pointer()))
            place = shifted(builder, place, 4)
        return place

    return items(items, numbers), generate


@typed_intrinsic
def added_up(typing: Any, row: Any) -> Any:
    """The pieces are added, and then half to half, until one number is left."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        left = functools.reduce(builder.fadd, cgutils.unpack_tuple(builder, arguments[0]))
        length = row.piece.count
        while length := length // 2:
            halves = (list(range(start, start + length)) for start in (0, length))
            order = ir.VectorType(_I32, length)
            left = builder.fadd(*(builder.shuffle_vector(left, left, order(n)) for n in halves))
        return builder.extract_element(left, _I32(0))

    return types.float32(row), generate


def _by_item(combine: Any) -> Any:
    def define(typing: Any, row: Any, other: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return _by_piece(context, builder, signature, arguments, combine)

        return row(row, other), generate

    return typed_intrinsic(define)


def _teach(operation: Any, instruction: str) -> None:
    """`row + other`, and so on. The row comes first."""

    class Typing(templates.AbstractTemplate):  # type: ignore[misc]
        def generic(self, arguments: Any, keywords: Any) -> Any:
            return arguments[0](*arguments) if isinstance(arguments[0], _RowType) else None

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _by_piece(context, builder, signature, arguments, getattr(ir.IRBuilder, instruction))

    templates.infer_global(operation)(Typing)
    imputils.lower_builtin(operation, _RowType, types.Any)(generate)


_teach(operator.add, "fadd")
_teach(operator.sub, "fsub")
_teach(operator.mul, "fmul")
larger = _by_item(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
smaller = _by_item(lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))


@compiled
def exp(power: float) -> float:
    """To about three digits. The system's own is not the same everywhere to the last bit."""
    small = min(max(power, -30.0), 30.0) / 256
    result = 1 + small + small * small / 2
    for _ in range(8):
        result *= result
    return result
