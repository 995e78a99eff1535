"""Sets as bits of a whole number, and three vector steps over a hand.

The intrinsics are generic LLVM, which each processor lowers to the best it has.
"""

from typing import Any

from llvmlite import ir
from numba import types

from cardsim._engine.jit import compiled
from cardsim._engine.structs import typed_intrinsic
from cardsim._rules import MAX_HAND_SIZE

# The subsets of the first five slots are worked out together, as one 32-bit set.
LOW_SLOTS = 5
LOW_SUBSETS = 1 << LOW_SLOTS

_INT64 = ir.IntType(64)


def members(bits: int) -> list[int]:
    """A set's members in rising order, for Python code."""
    found = []
    while bits:
        found.append((bits & -bits).bit_length() - 1)
        bits &= bits - 1
    return found


@typed_intrinsic
def count(typing: Any, bits: Any) -> Any:
    """How many members a set has."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return types.int64(types.int64), generate


@typed_intrinsic
def lowest(typing: Any, bits: Any) -> Any:
    """The lowest member of a set, or 64 if it is empty."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], ir.IntType(1)(0))

    return types.int64(types.int64), generate


@typed_intrinsic
def pick(typing: Any, condition: Any, if_true: Any, if_false: Any) -> Any:
    """A choice of two numbers without a branch, for conditions that no processor can predict."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        choice = builder.select(*arguments)
        choice.set_metadata("unpredictable", builder.module.add_metadata([]))
        return choice

    return types.int64(types.boolean, types.int64, types.int64), generate


@compiled
def nth(bits: int, index: int) -> int:
    """The member of a set with `index` members below it, found by halving."""
    member = 0
    for halving in range(6):
        width = 32 >> halving
        below = count(bits >> member & ((1 << width) - 1))
        member += pick(index >= below, width, 0)
        index -= pick(index >= below, below, 0)
    return member


@compiled
def first_from(seats: int, start: int) -> int:
    """The first of a non-empty set of seats, going clockwise from `start`."""
    later = seats >> start << start
    return int(lowest(pick(later != 0, later, seats)))


def _spread(builder: Any, value: Any, lanes: int) -> Any:
    vector = ir.VectorType(value.type, lanes)
    single = builder.insert_element(vector(ir.Undefined), value, ir.IntType(32)(0))
    return builder.shuffle_vector(single, single, ir.VectorType(ir.IntType(32), lanes)(None))


def _lanes_where(builder: Any, address: Any, relation: str, value: Any, lanes: int) -> Any:
    vector = ir.VectorType(value.type, lanes)
    items = builder.load(builder.bitcast(address, vector.as_pointer()), align=1)
    holds = builder.icmp_signed(relation, items, _spread(builder, value, lanes))
    return builder.zext(builder.bitcast(holds, ir.IntType(lanes)), _INT64)


@typed_intrinsic
def slots_of(typing: Any, elements: Any, element: Any) -> Any:
    """The slots whose entry in `elements` (int16[MAX_HAND_SIZE]) is `element`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _lanes_where(builder, arguments[0], "==", arguments[1], MAX_HAND_SIZE)

    return types.int64(elements, types.int16), generate


@typed_intrinsic
def subsets_reaching(typing: Any, sums: Any, needed: Any) -> Any:
    """The subsets whose entry in `sums` (int64[LOW_SUBSETS]) is at least `needed`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _lanes_where(builder, arguments[0], ">=", arguments[1], LOW_SUBSETS)

    return types.int64(sums, types.int64), generate


@typed_intrinsic
def sum_subsets(typing: Any, sums: Any, values: Any) -> Any:
    """Fill `sums` (int64[LOW_SUBSETS]) with the sum of each subset of LOW_SLOTS values."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        vector = ir.VectorType(_INT64, LOW_SUBSETS)
        total = vector(None)
        for slot in range(LOW_SLOTS):
            value = _spread(builder, builder.extract_value(arguments[1], slot), LOW_SUBSETS)
            holds_slot = vector([-(subset >> slot & 1) for subset in range(LOW_SUBSETS)])
            total = builder.add(total, builder.and_(value, holds_slot))
        builder.store(total, builder.bitcast(arguments[0], vector.as_pointer()), align=1)

    return types.void(sums, types.UniTuple(types.int64, LOW_SLOTS)), generate
