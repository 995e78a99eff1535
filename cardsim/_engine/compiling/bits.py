"""Sets as bits of a whole number, and a few vector steps over a hand.

The instructions are generic LLVM, which each processor lowers to the best it has. Only `nth` has
a second form, for x86.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from cardsim._common import Flags
from cardsim._game import MAX_HAND_SIZE

from .jit import compiled
from .numba_internals import (
    BIT,
    INT64,
    call_llvm,
    cpu_features,
    instruction,
    load_as,
    splat,
    unpack_tuple,
)
from .structs import Array

# The subsets of the first five slots are worked out together, as one 32-bit set.
LOW_SLOTS = 5
LOW_SUBSETS = 1 << LOW_SLOTS

_LANE_SLOTS = 3
_LANES = 1 << _LANE_SLOTS


def members(bits: int) -> list[int]:
    """A set's members in rising order, for Python code."""
    listed = []
    while bits:
        listed.append((bits & -bits).bit_length() - 1)
        bits &= bits - 1
    return listed


def as_flags(sets: Any, size: int) -> Flags:
    """For Python code: sets whose 64-bit words lie along the last axis, as a flag per member."""
    octets = np.ascontiguousarray(sets, "<i8").view(np.uint8)
    return np.unpackbits(octets, axis=-1, count=size, bitorder="little").view(np.bool_)


@instruction(int, int)
def count(builder: Any, bits: Any) -> Any:
    """How many members a set has."""
    return builder.ctpop(bits)


@instruction(int, int)
def lowest(builder: Any, bits: Any) -> Any:
    """The lowest member of a set, or 64 if it is empty."""
    return builder.cttz(bits, BIT(0))


@instruction(int, int)
def highest(builder: Any, bits: Any) -> Any:
    """The highest member of a set, or -1 if it is empty."""
    return builder.sub(INT64(63), builder.ctlz(bits, BIT(0)))


@instruction(int, int, int)
def rotated(builder: Any, bits: Any, places: Any) -> Any:
    """Shifted down, with the lowest members coming round to the top."""
    return call_llvm(builder, "llvm.fshr.i64", INT64, bits, bits, places)


@instruction(int, bool, int, int)
def pick(builder: Any, condition: Any, if_true: Any, if_false: Any) -> Any:
    """A choice of two numbers without a branch, for conditions that no processor can predict."""
    choice = builder.select(condition, if_true, if_false)
    choice.set_metadata("unpredictable", builder.module.add_metadata([]))
    return choice


@instruction(int, int, int)
def nth(builder: Any, bits: Any, index: Any) -> Any:
    """The member of a set with `index` members below it."""
    if "+bmi2" in cpu_features():
        wanted = builder.shl(INT64(1), index)
        return builder.cttz(call_llvm(builder, "llvm.x86.bmi.pdep.64", INT64, wanted, bits), BIT(0))
    # A binary search: at each step, skip `width` bits if the member lies above them.
    member = INT64(0)
    for width in (32, 16, 8, 4, 2, 1):
        below = builder.ctpop(builder.and_(builder.lshr(bits, member), INT64(2**width - 1)))
        is_above = builder.sext(builder.icmp_signed(">=", index, below), INT64)
        member = builder.add(member, builder.and_(is_above, INT64(width)))
        index = builder.sub(index, builder.and_(is_above, below))
    return member


@compiled
def first_from(seats: int, start: int) -> int:
    """The first of a non-empty set of seats, going clockwise from `start`."""
    later = seats >> start << start
    return lowest(pick(later != 0, later, seats))


def _lanes_where(builder: Any, address: Any, relation: str, value: Any, lanes: int) -> Any:
    items = load_as(builder, address, ir.VectorType(value.type, lanes))
    holds = builder.icmp_signed(relation, items, splat(builder, value, lanes))
    return builder.zext(builder.bitcast(holds, ir.IntType(lanes)), INT64)


@instruction(int, Array, types.int16)
def slots_of(builder: Any, elements: Any, element: Any) -> Any:
    """The slots whose entry in `elements` (int16[MAX_HAND_SIZE]) is `element`."""
    return _lanes_where(builder, elements, "==", element, MAX_HAND_SIZE)


@instruction(int, Array, int)
def subsets_reaching(builder: Any, sums: Any, needed: Any) -> Any:
    """The subsets whose entry in `sums` (int64[LOW_SUBSETS]) is at least `needed`."""
    return _lanes_where(builder, sums, ">=", needed, LOW_SUBSETS)


@instruction(types.void, Array, types.UniTuple(types.int64, LOW_SLOTS))
def sum_subsets(builder: Any, sums: Any, values: Any) -> None:
    """Fill `sums` (int64[LOW_SUBSETS]) with the sum of each subset of LOW_SLOTS values."""
    by_slot = [splat(builder, value, _LANES) for value in unpack_tuple(builder, values)]
    vector = ir.VectorType(INT64, _LANES)
    first = vector(None)
    for slot in range(_LANE_SLOTS):
        holds_slot = vector([-(subset >> slot & 1) for subset in range(_LANES)])
        first = builder.add(first, builder.and_(by_slot[slot], holds_slot))
    # Each further slot doubles the list: the subsets without it, and then those with it.
    blocks = [first]
    for value in by_slot[_LANE_SLOTS:]:
        blocks += [builder.add(block, value) for block in blocks]
    target = builder.bitcast(sums, vector.as_pointer())
    for index, block in enumerate(blocks):
        builder.store(block, builder.gep(target, [INT64(index)]), align=1)


@instruction(int, Array, int)
def highest_subsets(builder: Any, sums: Any, subsets: Any) -> Any:
    """Those of a set of subsets that share its highest entry in `sums` (int64[LOW_SUBSETS])."""
    all_sums = load_as(builder, sums, ir.VectorType(INT64, LOW_SUBSETS))
    is_member = builder.bitcast(
        builder.trunc(subsets, ir.IntType(LOW_SUBSETS)), ir.VectorType(BIT, LOW_SUBSETS)
    )
    offered = builder.select(is_member, all_sums, all_sums.type([-(2**63)] * LOW_SUBSETS))
    most = call_llvm(builder, f"llvm.vector.reduce.smax.v{LOW_SUBSETS}i64", INT64, offered)
    return builder.and_(_lanes_where(builder, sums, "==", most, LOW_SUBSETS), subsets)
