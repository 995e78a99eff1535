"""Sets as bits of a whole number, and a few vector steps over a hand.

The intrinsics are generic LLVM, which each processor lowers to the best it has. Only `nth` has a
second form, for x86.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from cardsim._engine.compiling.jit import compiled
from cardsim._engine.compiling.structs import typed_intrinsic
from cardsim._game.rules import MAX_HAND_SIZE

# The subsets of the first five slots are worked out together, as one 32-bit set.
LOW_SLOTS = 5
LOW_SUBSETS = 1 << LOW_SLOTS

_INT64 = ir.IntType(64)
_LANE_SLOTS = 3
_LANES = 1 << _LANE_SLOTS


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
def highest(typing: Any, bits: Any) -> Any:
    """The highest member of a set, or -1 if it is empty."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.sub(_INT64(63), builder.ctlz(arguments[0], ir.IntType(1)(0)))

    return types.int64(types.int64), generate


def _llvm(builder: Any, name: str, *arguments: Any) -> Any:
    kind = ir.FunctionType(_INT64, [each.type for each in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments)


@typed_intrinsic
def rotated(typing: Any, bits: Any, places: Any) -> Any:
    """Shifted down, with the lowest members coming round to the top."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _llvm(builder, "llvm.fshr.i64", arguments[0], *arguments)

    return types.int64(types.int64, types.int64), generate


@typed_intrinsic
def pick(typing: Any, condition: Any, if_true: Any, if_false: Any) -> Any:
    """A choice of two numbers without a branch, for conditions that no processor can predict."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        choice = builder.select(*arguments)
        choice.set_metadata("unpredictable", builder.module.add_metadata([]))
        return choice

    return types.int64(types.boolean, types.int64, types.int64), generate


@typed_intrinsic
def nth(typing: Any, bits: Any, index: Any) -> Any:
    """The member of a set with `index` members below it."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        bits, index = arguments
        if "+bmi2" in context.codegen().magic_tuple()[2]:
            alone = _llvm(builder, "llvm.x86.bmi.pdep.64", builder.shl(_INT64(1), index), bits)
            return builder.cttz(alone, ir.IntType(1)(0))
        member = _INT64(0)
        for width in (32, 16, 8, 4, 2, 1):
            below = builder.ctpop(builder.and_(builder.lshr(bits, member), _INT64(2**width - 1)))
            is_above = builder.sext(builder.icmp_signed(">=", index, below), _INT64)
            member = builder.add(member, builder.and_(is_above, _INT64(width)))
            index = builder.sub(index, builder.and_(is_above, below))
        return member

    return types.int64(types.int64, types.int64), generate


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
        values = cgutils.unpack_tuple(builder, arguments[1])
        vector = ir.VectorType(_INT64, _LANES)
        first = vector(None)
        for slot in range(_LANE_SLOTS):
            holds_slot = vector([-(subset >> slot & 1) for subset in range(_LANES)])
            first = builder.add(
                first, builder.and_(_spread(builder, values[slot], _LANES), holds_slot)
            )
        # Each further slot doubles the list: the subsets without it, and then those with it.
        blocks = [first]
        for value in values[_LANE_SLOTS:]:
            blocks += [builder.add(block, _spread(builder, value, _LANES)) for block in blocks]
        target = builder.bitcast(arguments[0], vector.as_pointer())
        for index, block in enumerate(blocks):
            builder.store(block, builder.gep(target, [_INT64(index)]), align=1)

    return types.void(sums, types.UniTuple(types.int64, LOW_SLOTS)), generate


@typed_intrinsic
def highest_subsets(typing: Any, sums: Any, subsets: Any) -> Any:
    """Those of a set of subsets that share its highest entry in `sums` (int64[LOW_SUBSETS])."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector, flags = (
            ir.VectorType(_INT64, LOW_SUBSETS),
            ir.VectorType(ir.IntType(1), LOW_SUBSETS),
        )
        sums = builder.load(builder.bitcast(arguments[0], vector.as_pointer()), align=1)
        is_member = builder.bitcast(builder.trunc(arguments[1], ir.IntType(LOW_SUBSETS)), flags)
        offered = builder.select(is_member, sums, vector([-(2**63)] * LOW_SUBSETS))
        most = _llvm(builder, f"llvm.vector.reduce.smax.v{LOW_SUBSETS}i64", offered)
        equals = _lanes_where(builder, arguments[0], "==", most, LOW_SUBSETS)
        return builder.and_(equals, arguments[1])

    return types.int64(sums, types.int64), generate
