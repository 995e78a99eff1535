"""Functions for compiled code that are written as LLVM instructions, and what they share."""

import functools
from collections.abc import Callable
from typing import Any, TypeVar

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

Result = TypeVar("Result")
BIT, INT32, INT64 = ir.IntType(1), ir.IntType(32), ir.IntType(64)
_NUMBA_TYPES = {int: types.int64, bool: types.boolean}


def instruction(
    returns: type[Result], *takes: Any
) -> Callable[[Callable[..., Any]], Callable[..., Result]]:
    """Declare a function that is given an LLVM builder, and then the arguments as LLVM values.

    An argument is converted if it is declared as `int`, `bool` or a Numba type. Any other class
    takes the argument as it comes, and as a result it means the type of the first argument.
    """

    def define(write: Callable[..., Any]) -> Any:
        # Numba reads the parameters from the signature, and expects to skip the first.
        @functools.wraps(write)
        def typed(typing_context: Any, *given: Any) -> Any:
            arguments = list(map(_numba_type, takes, given))
            signature = _numba_type(returns, *arguments[:1])(*arguments)
            return signature, lambda context, builder, signature, values: write(builder, *values)

        return intrinsic(typed)

    return define


def _numba_type(declared: Any, given: Any = None) -> Any:
    if isinstance(declared, types.Type):
        return declared
    return _NUMBA_TYPES.get(declared) or types.unliteral(given)


def call_llvm(builder: Any, name: str, returns: Any, *arguments: Any) -> Any:
    """Call one of LLVM's own functions."""
    kind = ir.FunctionType(returns, [argument.type for argument in arguments])
    return builder.call(builder.module.declare_intrinsic(name, fnty=kind), arguments)


def splat(builder: Any, value: Any, lanes: int) -> Any:
    """A vector that holds the value in every lane."""
    single = builder.insert_element(ir.VectorType(value.type, lanes)(None), value, INT32(0))
    return builder.shuffle_vector(single, single, ir.VectorType(INT32, lanes)(None))
