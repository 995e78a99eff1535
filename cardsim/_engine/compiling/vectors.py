"""Python that runs once, at compile time, and leaves vector code behind. It knows no cards.

Each operator of a `Value` writes one LLVM instruction. So Python's own loops and lists cost nothing
at run time, and what must be decided then is written with `when`, `repeat`, `count_to` and
`lanes_where`.
"""

import contextlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from llvmlite import ir

from .numba_internals import BIT, INT64, alloca_once, call_address, call_llvm, instruction, splat
from .structs import as_pointer


class Trace:
    """Where instructions go. It is set only under Numba's compiler lock."""

    builder: Any
    # The usual shape of a value: `width` lanes of `bits` bits.
    width: int
    bits: int


def traced(
    function: Callable[["Value", "Value"], object], width: int, bits: int
) -> Callable[..., int]:
    """Let compiled code call a function of two whole numbers that is written with `Value`s."""

    @instruction(int, int, int)
    def trace(builder: Any, first: Any, second: Any) -> Any:
        Trace.builder = builder
        Trace.width = width
        Trace.bits = bits
        function(Value(first), Value(second))
        return INT64(0)

    return trace


def lane_type(bits: int) -> Any:
    return ir.VectorType(ir.IntType(bits), Trace.width)


def _operator(name: str, *relation: str) -> Callable[["Value", "Operand"], "Value"]:
    is_logic = name in ("and_", "or_", "xor")

    def apply(left: "Value", right: "Operand") -> "Value":
        return Value(
            getattr(Trace.builder, name)(*relation, *_alike(left, right, as_bits=is_logic))
        )

    return apply


class Value:
    """A number for each game, one number for them all, or a condition of either kind.

    `>>` and `//` are unsigned, comparisons are signed, and sums wrap without a warning.
    """

    def __init__(self, code: Any) -> None:
        self.code = code
        self.is_vector = isinstance(code.type, ir.VectorType)
        self.bits: int = (code.type.element if self.is_vector else code.type).width

    __add__ = __radd__ = _operator("add")
    __mul__ = __rmul__ = _operator("mul")
    __sub__ = _operator("sub")
    __floordiv__ = _operator("udiv")
    __lshift__ = _operator("shl")
    __rshift__ = _operator("lshr")
    __and__ = _operator("and_")
    __or__ = _operator("or_")
    __xor__ = _operator("xor")
    __lt__ = _operator("icmp_signed", "<")
    __le__ = _operator("icmp_signed", "<=")
    __gt__ = _operator("icmp_signed", ">")
    __ge__ = _operator("icmp_signed", ">=")
    __eq__ = _operator("icmp_signed", "==")  # type: ignore[assignment]
    __ne__ = _operator("icmp_signed", "!=")  # type: ignore[assignment]

    def __invert__(self) -> "Value":
        return self ^ -1

    def __bool__(self) -> bool:
        raise TypeError("it is known only at run time: use where(), when(), & or |")

    def to(self, bits: int) -> "Value":
        """A condition becomes 0 or 1."""
        builder = Trace.builder
        kind = lane_type(bits) if self.is_vector else ir.IntType(bits)
        widen = builder.zext if self.bits == 1 else builder.sext
        return Value((builder.trunc if bits < self.bits else widen)(self.code, kind))

    def unsigned(self) -> "Value":
        return Value(Trace.builder.zext(self.code, lane_type(64) if self.is_vector else INT64))

    def has(self, member: "Operand") -> "Value":
        """Of a set, as bits."""
        return self & bit(member) != 0


Operand = Value | int


def bit(member: Operand) -> Operand:
    return 1 << member if isinstance(member, int) else Value(INT64(1)) << member


def spread(operand: Operand, bits: int | None = None) -> Value:
    """The same in every lane."""
    bits = bits or Trace.bits
    if isinstance(operand, int):
        return Value(lane_type(bits)([operand % 2**bits] * Trace.width))
    value = operand.to(bits)
    return value if value.is_vector else Value(splat(Trace.builder, value.code, Trace.width))


def _alike(*operands: Operand, as_bits: bool = False, in_lanes: bool = False) -> list[Any]:
    """The operands in one LLVM type: a vector if any is one, and as wide as the widest of those.

    Conditions become numbers, unless all are conditions and are wanted `as_bits`.
    """
    values = [operand for operand in operands if isinstance(operand, Value)]
    in_lanes = in_lanes or any(value.is_vector for value in values)
    sizes = [value.bits for value in values if value.bits > 1 and value.is_vector == in_lanes]
    are_conditions = as_bits and {value.bits for value in values} == {1}
    bits = 1 if are_conditions else max(sizes, default=Trace.bits if in_lanes else 64)
    if in_lanes:
        return [spread(operand, bits).code for operand in operands]
    return [
        ir.IntType(bits)(operand % 2**bits) if isinstance(operand, int) else operand.to(bits).code
        for operand in operands
    ]


def where(condition: Value, if_true: Operand, if_false: Operand) -> Value:
    options = _alike(if_true, if_false, as_bits=True, in_lanes=condition.is_vector)
    return Value(Trace.builder.select(condition.code, *options))


def least(first: Value, *rest: Any) -> Value:
    for operand in rest:
        first = where(first < operand, first, operand)
    return first


def most(first: Value, *rest: Any) -> Value:
    for operand in rest:
        first = where(first > operand, first, operand)
    return first


def total(operands: Iterable[Operand]) -> Value:
    """Conditions count as 1. The operands may come from a loop at run time, such as `count_to`."""
    so_far = Variable(0)
    for operand in operands:
        so_far.set(so_far + operand)
    return Value(so_far.code)


def in_any(condition: Value) -> Value:
    name = f"llvm.vector.reduce.or.v{Trace.width}i1"
    return Value(call_llvm(Trace.builder, name, BIT, condition.code))


class Variable(Value):
    """A value that is set inside `when` or a loop, and used outside. Each use reads it anew."""

    def __init__(self, first: Operand) -> None:
        """A Python number is put in every lane."""
        first = spread(first) if isinstance(first, int) else first
        self.is_vector = first.is_vector
        self.bits = first.bits
        self._place = alloca_once(Trace.builder, first.code.type)
        self.set(first)

    @property
    def code(self) -> Any:
        return Trace.builder.load(self._place)

    def set(self, value: Value) -> None:
        Trace.builder.store(value.code, self._place)


def _holds(condition: Value) -> Any:
    return (in_any(condition) if condition.is_vector else condition).code


def when(condition: Value) -> Any:
    """Skip the block unless the condition holds in some lane. If it runs, it runs in them all."""
    return Trace.builder.if_then(_holds(condition))


@contextlib.contextmanager
def repeat(condition: Callable[[], Value]) -> Iterator[Value]:
    """Run the block for as long as the condition holds in some lane, and give it the condition."""
    builder = Trace.builder
    test, body, end = (builder.append_basic_block(name) for name in ("test", "body", "end"))
    builder.branch(test)
    builder.position_at_end(test)
    lanes = condition()
    builder.cbranch(_holds(lanes), body, end)
    builder.position_at_end(body)
    yield lanes
    builder.branch(test)
    builder.position_at_end(end)


def number(value: int) -> Value:
    return Value(INT64(value))


def count_to(end: Operand) -> Iterator[Value]:
    """Like `range`, but at run time.

    It yields only once, while the loop's body is traced, so the body must not `break`.
    """
    index = Variable(number(0))
    with repeat(lambda: index < end):
        yield index
        index.set(index + 1)


def lanes_where(conditions: Sequence[Value]) -> Iterator[Value]:
    """One by one, `row * width + lane` wherever the condition of that row holds."""
    builder = Trace.builder
    width = Trace.width
    rows = 64 // width
    for first in range(0, len(conditions), rows):
        members = number(0)
        for row, condition in enumerate(conditions[first : first + rows]):
            lanes = Value(builder.bitcast(condition.code, ir.IntType(width)))
            members |= lanes.unsigned() << row * width
        left = Variable(members)
        with repeat(lambda left=left: left != 0):  # type: ignore[misc]
            lowest = Value(builder.cttz(left.code, BIT(1)))
            left.set(left & left - 1)
            yield lowest + first * width


def call(function: Value, first: Value, second: Value) -> None:
    """Call the `Kernel` at an address. It must not raise."""
    call_address(Trace.builder, function.code, first.code, second.code, may_raise=False)


# Structs and tables, as traced code reads and writes them.


class Items:
    """An unchecked array. An index gives one number; `row` gives one for each lane."""

    def __init__(self, start: Any, bits: int) -> None:
        """`start` is a pointer, or a `Value` that holds an address."""
        pointer = as_pointer(Trace.builder, start.code) if isinstance(start, Value) else start
        self._start = Trace.builder.bitcast(pointer, ir.IntType(bits).as_pointer())
        self._bits = bits

    def _place(self, index: Operand) -> Any:
        return Trace.builder.gep(self._start, [(number(0) + index).code], inbounds=True)

    def __add__(self, skipped: Operand) -> "Items":
        return Items(self._place(skipped), self._bits)

    def __getitem__(self, index: Operand) -> Value:
        return Value(Trace.builder.load(self._place(index))).to(64)

    def __setitem__(self, index: Operand, value: Operand) -> None:
        # To the processor this is a plain store. It stops LLVM from "vectorising" a loop of them.
        item = (number(0) + value).to(self._bits).code
        Trace.builder.store_atomic(item, self._place(index), "unordered", self._bits // 8)

    def _row(self, row: Operand) -> Any:
        place = self._place(row * Trace.width)
        return Trace.builder.bitcast(place, lane_type(self._bits).as_pointer())

    def row(self, row: Operand) -> Value:
        return Value(Trace.builder.load(self._row(row), align=self._bits // 8))

    def set_row(self, row: Operand, value: Operand) -> None:
        Trace.builder.store(spread(value, self._bits).code, self._row(row), align=self._bits // 8)


def room_for(rows: int, bits: int) -> Items:
    return Items(alloca_once(Trace.builder, ir.ArrayType(lane_type(bits), rows)), bits)


def spilled(*rows: Value) -> Items:
    """Vectors put in memory, where single lanes can be read."""
    items = room_for(len(rows), rows[0].bits)
    for index, row in enumerate(rows):
        items.set_row(index, row)
    return items


class Fields:
    """A struct. A field reads as a number, a vector, or, with several rows, a list of them."""

    def __init__(self, dtype: np.dtype[Any], start: Any) -> None:
        vars(self).update(_dtype=dtype, _start=Items(start, 8))

    def _at(self, name: str, skipped: Operand = 0) -> Any:
        return self._start._place(skipped + self._dtype.fields[name][1])

    def items(self, name: str) -> Items:
        return Items(self._at(name), 8 * self._dtype[name].base.itemsize)

    def inner(self, name: str, index: Operand) -> Any:
        """A struct inside this one, or one of an array of them."""
        dtype = self._dtype[name].base
        return Fields(dtype, self._at(name, index * dtype.itemsize))

    def __getattr__(self, name: str) -> Any:
        items = self.items(name)
        shape = self._dtype[name].shape
        if not shape:
            return items[0]
        rows = [items.row(row) for row in range(shape[0] // Trace.width)]
        return rows if len(rows) > 1 else rows[0]

    def __setattr__(self, name: str, value: Any) -> None:
        if not self._dtype[name].shape:
            self.items(name)[0] = value
            return
        for row, lanes in enumerate(value if isinstance(value, list) else [value]):
            self.items(name).set_row(row, lanes)


def halves(pairs: Value) -> tuple[Value, Value]:
    bits = pairs.bits // 2
    return pairs.to(bits), (pairs >> bits).to(bits)
