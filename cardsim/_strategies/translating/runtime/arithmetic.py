"""Operators and `math`. Floats hold whole numbers exactly up to 2**53, and larger are refused."""

import ast
import math
import operator
from collections.abc import Callable
from typing import Any

from cardsim._common import AnyFunction
from cardsim._engine import compiled, never_inline

from .containers import extend, find, item, size, whole
from .heap import LIST, SET, TUPLE, Heap, is_number, kind_of, new, push

EXACT = 2.0**53
_ADD, _REPEAT, _SUBTRACT, _AND, _OR, _OTHER, _DIVIDE = range(7)


def _named(function: AnyFunction, name: str) -> AnyFunction:
    """Compiled code, and the digest of a program, tell functions apart by their names."""
    function.__qualname__ = name
    return compiled(function)


def _binary(operate: Callable[[Any, Any], Any], way: int) -> AnyFunction:
    def on_floats(heap: Heap, first: float, second: float) -> float:
        if way == _DIVIDE and second == 0:
            raise ZeroDivisionError("division by zero")
        result: float = operate(first, second)
        return result if abs(result) < EXACT else _unusual(heap, way, first, second, result)

    return _named(on_floats, operate.__name__)


def _bitwise(operate: Callable[[int, int], int], way: int) -> AnyFunction:
    def on_bits(heap: Heap, first: float, second: float) -> float:
        if not is_number(first):
            return _unusual(heap, way, first, second, 0.0)
        return float(operate(whole(first), whole(second)))

    return _named(on_bits, operate.__name__)


@compiled
def _unusual(heap: Heap, way: int, first: float, second: float, result: float) -> float:
    """A very large number, or an operator on containers."""
    never_inline()
    kind = kind_of(first)
    other_kind = kind_of(second)
    if is_number(first) and is_number(second):
        if not is_number(result):
            raise ValueError("the result is not a number")
        if math.isfinite(result) and first % 1 == second % 1 == 0:
            raise OverflowError("whole numbers are exact only up to 2**53")
        return result
    if way == _REPEAT and is_number(first):
        first, second, kind = second, first, other_kind
    joined = new(heap, kind, 0)
    if kind in (TUPLE, LIST) and way == _REPEAT:
        for _ in range(whole(second)):
            extend(heap, joined, first)
    elif kind in (TUPLE, LIST) and other_kind in (TUPLE, LIST) and way == _ADD:
        extend(heap, joined, first)
        extend(heap, joined, second)
    elif kind == other_kind == SET and way in (_SUBTRACT, _AND, _OR):
        for index in range(size(first)):
            member = item(first, index)
            if (find(second, member) >= 0) == (way == _AND):
                push(heap, joined, member)
        if way == _OR:
            extend(heap, joined, second)
    else:
        raise TypeError("this operator takes numbers; or + and * lists; or |, & and - sets")
    return joined


@compiled
def _shifted_left(number: float, places: float) -> float:
    return number * math.pow(2, places)


@compiled
def _shifted_right(number: float, places: float) -> float:
    return number // math.pow(2, places)


OPERATORS = {
    ast.Add: _binary(operator.add, _ADD),
    ast.Sub: _binary(operator.sub, _SUBTRACT),
    ast.Mult: _binary(operator.mul, _REPEAT),
    ast.Div: _binary(operator.truediv, _DIVIDE),
    ast.FloorDiv: _binary(operator.floordiv, _DIVIDE),
    ast.Mod: _binary(operator.mod, _DIVIDE),
    ast.Pow: _binary(operator.pow, _OTHER),
    ast.LShift: _binary(_shifted_left, _OTHER),
    ast.RShift: _binary(_shifted_right, _OTHER),
    ast.BitAnd: _bitwise(operator.and_, _AND),
    ast.BitOr: _bitwise(operator.or_, _OR),
    ast.BitXor: _bitwise(operator.xor, _OTHER),
}


def _unary(calculate: Callable[[float], float]) -> AnyFunction:
    def of_number(number: float) -> float:
        result = calculate(number) if is_number(number) else number
        if not is_number(result) or (math.isinf(result) and abs(number) < math.inf):
            raise ValueError("this is not a number that the function can take")
        return float(result)

    return _named(of_number, calculate.__name__)


MATH = {
    function: _unary(function)
    for function in (
        *(abs, round, operator.neg, operator.pos, math.floor, math.ceil, math.trunc),
        *(math.sqrt, math.exp, math.log, math.log2, math.log10, math.log1p, math.tanh),
    )
}


@compiled
def rounding_error(first: float, second: float) -> float:
    """What is lost when they are added."""
    larger, smaller = (first, second) if abs(first) >= abs(second) else (second, first)
    return larger - (first + second) + smaller if math.isfinite(first + second) else 0.0


@compiled
def exact_sum(values: float, further: float, repeats: int) -> float:
    """Of the values, and then of a further number so many times."""
    never_inline()
    total = lost = 0.0
    for index in range(size(values) + repeats):
        number = item(values, index) if index < size(values) else further
        lost += rounding_error(total, number)
        total += number
    if not is_number(total):
        raise TypeError("only numbers can be added up")
    return total + lost
