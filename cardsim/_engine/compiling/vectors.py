"""Python that runs once, at compile time, and leaves vector code behind. It knows no cards.

Each operator of a `Value` writes one LLVM instruction. So Python's own loops and lists cost nothing
at run time, and what must be decided then is written with `when`, `repeat`, `count_to` and `each`.
"""

import contextlib
import functools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numba
from llvmlite import ir
from numba.core import cgutils

from cardsim._engine.compiling.structs import typed_intrinsic

_BIT, _I32, _I64 = ir.IntType(1), ir.IntType(32), ir.IntType(64)


class Vector(NamedTuple):
    """The usual shape of a value: `width` lanes of `bits` bits."""

    width: int
    bits: int


class Trace:
    """Where instructions go. It is set only under Numba's compiler lock."""

    context: Any
    builder: Any
    vector: Vector


def traced(function: Callable[["Value", "Value"], object], vector: Vector) -> Callable[..., Any]:
    """Let compiled code call a function of two whole numbers that is written with `Value`s."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        Trace.context, Trace.builder, Trace.vector = context, builder, vector
        function(*map(Value, arguments))
        return _I64(0)

    return typed_intrinsic(lambda typing, one, other: (numba.int64(one, other), generate))


def lane_type(bits: int) -> Any:
    return ir.VectorType(ir.IntType(bits), Trace.vector.width)


def llvm(name: str, returns: Any, *arguments: Any) -> "Value":
    kind = ir.FunctionType(returns, [each.type for each in arguments])
    function = cgutils.get_or_insert_function(Trace.builder.module, kind, name)
    return Value(Trace.builder.call(function, arguments))


def _operator(name: str, *first: str) -> Callable[["Value", "Operand"], "Value"]:
    is_logic = name in ("and_", "or_", "xor")

    def apply(left: "Value", right: "Operand") -> "Value":
        return Value(getattr(Trace.builder, name)(*first, *_alike(left, right, as_bits=is_logic)))

    return apply


class Value:
    """A number for each game, one number for them all, or a condition of either kind.

    `>>` and `//` are unsigned, comparisons are signed, and sums wrap without a warning.
    """

    def __init__(self, code: Any) -> None:
        self.code, self.is_vector = code, isinstance(code.type, ir.VectorType)
        self.bits: int = (code.type.element if self.is_vector else code.type).width

    __add__ = __radd__ = _operator("add")
    __mul__ = __rmul__ = _operator("mul")
    __sub__, __floordiv__ = _operator("sub"), _operator("udiv")
    __lshift__, __rshift__ = _operator("shl"), _operator("lshr")
    __and__, __or__, __xor__ = _operator("and_"), _operator("or_"), _operator("xor")
    __lt__, __le__ = _operator("icmp_signed", "<"), _operator("icmp_signed", "<=")
    __gt__, __ge__ = _operator("icmp_signed", ">"), _operator("icmp_signed", ">=")

    def __eq__(self, other: "Operand") -> "Value":  # type: ignore[override]
        return _operator("icmp_signed", "==")(self, other)

    def __ne__(self, other: "Operand") -> "Value":  # type: ignore[override]
        return _operator("icmp_signed", "!=")(self, other)

    def __invert__(self) -> "Value":
        return self ^ -1

    def __bool__(self) -> bool:
        raise TypeError("it is known only at run time: use where(), when(), & or |")

    def to(self, bits: int) -> "Value":
        """A condition becomes 0 or 1."""
        builder, kind = Trace.builder, lane_type(bits) if self.is_vector else ir.IntType(bits)
        widen = builder.zext if self.bits == 1 else builder.sext
        return Value((builder.trunc if bits < self.bits else widen)(self.code, kind))

    def unsigned(self) -> "Value":
        return Value(Trace.builder.zext(self.code, lane_type(64) if self.is_vector else _I64))

    def has(self, member: "Operand") -> "Value":
        """Of a set, as bits."""
        return self & bit(member) != 0


Operand = Value | int


def bit(member: Operand) -> Operand:
    return 1 << member if isinstance(member, int) else Value(_I64(1)) << member


def spread(number: Operand, bits: int | None = None) -> Value:
    """The same in every lane."""
    bits = bits or Trace.vector.bits
    if isinstance(number, int):
        return Value(lane_type(bits)([number % 2**bits] * Trace.vector.width))
    if (number := number.to(bits)).is_vector:
        return number
    alone = Trace.builder.insert_element(lane_type(bits)(None), number.code, _I32(0))
    return Value(Trace.builder.shuffle_vector(alone, alone, lane_type(32)(None)))


def _alike(*operands: Operand, as_bits: bool = False, in_lanes: bool = False) -> list[Any]:
    """A number for all the games takes the size of those for each. Conditions stay so `as_bits`."""
    values = [each for each in operands if isinstance(each, Value)]
    in_lanes = in_lanes or any(each.is_vector for each in values)
    usual = Trace.vector.bits if in_lanes else 64
    sizes = [each.bits for each in values if each.bits > 1 and each.is_vector == in_lanes]
    are_conditions = as_bits and bool(values) and all(each.bits == 1 for each in values)
    bits = 1 if are_conditions else max(sizes, default=usual)
    if in_lanes:
        return [spread(each, bits).code for each in operands]
    kind = ir.IntType(bits)
    return [kind(n % 2**bits) if isinstance(n, int) else n.to(bits).code for n in operands]


def where(condition: Value | bool, if_true: Operand, if_false: Operand) -> Value:
    is_vector = isinstance(condition, Value) and condition.is_vector
    options = _alike(if_true, if_false, as_bits=True, in_lanes=is_vector)
    chooser = condition.code if isinstance(condition, Value) else _BIT(condition)
    return Value(Trace.builder.select(chooser, *options))


def least(*operands: Any) -> Value:
    found: Value = functools.reduce(lambda one, other: where(one < other, one, other), operands)
    return found


def most(*operands: Any) -> Value:
    found: Value = functools.reduce(lambda one, other: where(one > other, one, other), operands)
    return found


def total(operands: Iterable[Operand]) -> Value:
    """Conditions count as 1."""
    return functools.reduce(Value.__add__, operands, spread(0))


def in_any(condition: Value) -> Value:
    return llvm(f"llvm.vector.reduce.or.v{Trace.vector.width}i1", _BIT, condition.code)


class Variable:
    """A value that changes inside `when` or a loop, and is read outside."""

    def __init__(self, first: Value) -> None:
        self._place = cgutils.alloca_once(Trace.builder, first.code.type)
        self.value = first

    @property
    def value(self) -> Value:
        return Value(Trace.builder.load(self._place))

    @value.setter
    def value(self, value: Value) -> None:
        Trace.builder.store(value.code, self._place)


def _holds(condition: Value) -> Any:
    return (in_any(condition) if condition.is_vector else condition).code


@contextlib.contextmanager
def when(condition: Value) -> Iterator[None]:
    """Skip the block unless the condition holds in some lane. If it runs, it runs in them all."""
    with Trace.builder.if_then(_holds(condition)):
        yield


@contextlib.contextmanager
def repeat(condition: Callable[[], Value]) -> Iterator[None]:
    """Run the block for as long as the condition holds in some lane."""
    builder = Trace.builder
    test, body, end = (builder.append_basic_block(name) for name in ("test", "body", "end"))
    builder.branch(test)
    builder.position_at_end(test)
    builder.cbranch(_holds(condition()), body, end)
    builder.position_at_end(body)
    yield
    builder.branch(test)
    builder.position_at_end(end)


def number(value: int) -> Value:
    return Value(_I64(value))


def count_to(end: Operand) -> Iterator[Value]:
    """Like `range`, but at run time."""
    index = Variable(number(0))
    with repeat(lambda: index.value < end):
        yield index.value
        index.value += 1


def each(conditions: Sequence[Value]) -> Iterator[Value]:
    """One by one, `row * width + lane` wherever the condition of that row holds."""
    builder, width = Trace.builder, Trace.vector.width
    rows = 64 // width
    for first in range(0, len(conditions), rows):
        members = number(0)
        for row, condition in enumerate(conditions[first : first + rows]):
            lanes = Value(builder.bitcast(condition.code, ir.IntType(width)))
            members |= lanes.unsigned() << row * width
        left = Variable(members)
        with repeat(lambda left=left: left.value != 0):  # type: ignore[misc]
            lowest = Value(builder.cttz(left.value.code, _BIT(1)))
            left.value &= left.value - 1
            yield lowest + first * width


def call(function: Value, one: Value, other: Value) -> None:
    """Call the `Kernel` at an address. It must not raise."""
    convention, kinds = Trace.context.call_conv, [numba.int64] * 2
    kind = convention.get_function_type(numba.int64, kinds)
    callee = Trace.builder.inttoptr(function.code, kind.as_pointer())
    convention.call_function(Trace.builder, callee, numba.int64, kinds, [one.code, other.code])
