"""The one module that touches Numba's private parts.

Look here first if a new Numba breaks something. Every other module keeps to `numba.njit`,
`numba.types` and `numba.extending`, and a test holds them to it.
"""

import contextvars
import functools
import pickle
from collections.abc import Callable
from typing import Any, NamedTuple

import numba
import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import (
    cgutils,
    codegen,
    compiler,
    compiler_machinery,
    config,
    errors,
    lowering,
    serialize,
    typed_passes,
)
from numba.core.compiler_lock import global_compiler_lock
from numba.core.ir import SetAttr
from numba.core.registry import cpu_target
from numba.core.runtime import rtsys
from numba.core.typing import templates

from cardsim._common import AnyFunction, Data, Result

BIT = ir.IntType(1)
INT32 = ir.IntType(32)
INT64 = ir.IntType(64)
_NUMBA_TYPES = {int: types.int64, bool: types.boolean, float: types.float64}
_context = cpu_target.target_context
compiler_lock = global_compiler_lock
# These write LLVM instructions, and take the builder first.
pack_array = cgutils.pack_array
unpack_tuple = cgutils.unpack_tuple
alloca_once = cgutils.alloca_once
memcpy = cgutils.raw_memcpy
memset = cgutils.memset


def is_disabled() -> bool:
    return bool(config.DISABLE_JIT)


def cpu_features() -> str:
    """Of the processor that code is compiled for, such as `+avx2,+bmi2`."""
    return str(_context.codegen().magic_tuple()[2])


def settings() -> tuple[object, ...]:
    """The processor, and the settings of Numba's that change the code that it makes."""
    processor = _context.codegen().magic_tuple()
    return processor, config.BOUNDSCHECK, config.DEBUGINFO_DEFAULT, int(config.OPT)


# Compiling, saving and loading.


class MachineCode(NamedTuple):
    """A compiled function. Its address is good for as long as this object is kept."""

    call: Callable[..., int]
    address: int
    library: Any


def _machine_code(result: Any) -> MachineCode:
    address = result.library.get_pointer_to_function(result.fndesc.llvm_func_name)
    return MachineCode(result.entry_point, address, result.library)


def compile_afresh(
    function: AnyFunction, signature: Any, options: Data, is_saved: bool
) -> tuple[MachineCode, bytes | None]:
    """The code and, if it `is_saved` and holds no address of this process, the bytes to save."""
    dispatcher = numba.njit(**options)(function)
    dispatcher.compile(signature)
    result = dispatcher.overloads[signature.args]
    can_save = is_saved and not (result.library.has_dynamic_globals or result.lifted)
    return _machine_code(result), serialize.dumps(result._reduce()) if can_save else None


def load_saved(saved: bytes, is_self_contained: bool) -> MachineCode:
    # A refresh imports all of Numba's library, which takes longer than a million games.
    if is_self_contained:
        rtsys.initialize(_context)
    else:
        _context.refresh()
    return _machine_code(compiler.CompileResult._rebuild(_context, *pickle.loads(saved)))


class IrOnlyCompiler(compiler.Compiler):  # type: ignore[misc]
    """For a function that only other compiled code calls. It stops at LLVM's IR.

    Numba would optimise it and make machine code for it, and then do both again inside each
    caller. With verbs nested six deep, that is over half of the time spent compiling.
    """

    def compile_extra(self, function: Any) -> Any:
        if "print" not in function.__code__.co_names:  # Printing needs the Python environment.
            self.state.library = _IrOnlyLibrary(_context.codegen(), function.__qualname__)
        return super().compile_extra(function)


class _IrOnlyLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
    def _optimize_final_module(self) -> None:
        """The caller's module is optimised, with this one linked in."""

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        return 0

    @property
    def codegen(self) -> Any:
        return _WithoutEnvironments()


class _WithoutEnvironments:
    """A function's Python environment is kept beside its machine code, and there is none."""

    def __getattr__(self, name: str) -> Any:
        return getattr(_context.codegen(), name)

    def set_env(self, name: str, environment: Any) -> None:
        pass


# Compiling a strategy's `choose`.

# A value fits an attribute whose type is at least as wide.
_WIDTHS = {types.Boolean: 1, types.Integer: 2, types.Float: 3}

# While this is set, each instruction of a strategy is compiled to put its own index in
# `latest_place`. `places` has the file and line of each index.
is_tracing = contextvars.ContextVar("is_tracing", default=False)
places: list[tuple[str, int] | None] = [None]
latest_place = np.zeros(1, np.int64)


class StrategyCompiler(compiler.CompilerBase):  # type: ignore[misc]
    def define_pipelines(self) -> list[Any]:
        pipeline = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        pipeline.add_pass_after(_CheckAssignments, typed_passes.NopythonTypeInference)
        if is_tracing.get():
            pipeline.passes = [
                (_TracingPass if step is typed_passes.NativeLowering else step, title)
                for step, title in pipeline.passes
            ]
        pipeline.finalize()
        return [pipeline]


@compiler_machinery.register_pass(mutates_CFG=False, analysis_only=True)
class _CheckAssignments(compiler_machinery.AnalysisPass):  # type: ignore[misc]
    """Refuses to set an attribute of a view, or to round a value into one of `self`.

    Numba passes on only an error's text, so `choose.explain` words these for the user.
    """

    _name = "cardsim_check_assignments"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        for block in state.func_ir.blocks.values():
            for store in block.find_insts(SetAttr):
                owner = state.typemap[store.target.name]
                given = state.typemap[store.value.name]
                if not hasattr(owner, "fields"):
                    raise errors.TypingError(f"read-only {store.attr}", store.loc)
                if not isinstance(owner, types.Record):
                    held = owner.fields[store.attr].type
                    if _WIDTHS.get(type(types.unliteral(given)), 0) > _WIDTHS.get(type(held), 3):
                        problem = f"rounds {store.attr}: {given} to {held}"
                        raise errors.TypingError(problem, store.loc)
        return False


def mark_place(builder: Any, place: Any) -> None:
    target = INT64(latest_place.ctypes.data).inttoptr(INT64.as_pointer())
    builder.store(INT64(len(places)), target)
    places.append(place)


class _TracingLower(lowering.Lower):  # type: ignore[misc]
    def lower_inst(self, instruction: Any) -> None:
        mark_place(self.builder, (instruction.loc.filename, instruction.loc.line))
        super().lower_inst(instruction)


@compiler_machinery.register_pass(mutates_CFG=True, analysis_only=False)
class _TracingPass(typed_passes.NativeLowering):  # type: ignore[misc]
    _name = "cardsim_tracing"
    lowering_class = _TracingLower


# Writing LLVM instructions that depend on how Numba represents values and calls.


def widened(stored: Any) -> Any:
    """The type in which compiled code holds a stored value: every integer is an int64."""
    return types.int64 if isinstance(stored, types.Integer) else stored


def _pointer_to(builder: Any, address: Any, stored: Any) -> Any:
    return builder.bitcast(address, _context.get_data_type(stored).as_pointer())


def read_stored(builder: Any, address: Any, stored: Any) -> Any:
    value = _context.unpack_value(builder, stored, _pointer_to(builder, address, stored))
    return _context.cast(builder, value, stored, widened(stored))


def write_stored(builder: Any, address: Any, stored: Any, value: Any) -> None:
    value = _context.cast(builder, value, widened(stored), stored)
    _context.pack_value(builder, stored, value, _pointer_to(builder, address, stored))


def numpy_array(builder: Any, array_type: Any, address: Any, shape: list[Any]) -> Any:
    """A contiguous array over memory that it does not own."""
    from numba.np.arrayobj import populate_array  # It is slow to import.

    data = _pointer_to(builder, address, array_type.dtype)
    strides = [INT64(_context.get_abi_sizeof(data.type.pointee))]
    for length in reversed(shape[1:]):
        strides.insert(0, builder.mul(strides[0], length))
    array = _context.make_array(array_type)(_context, builder)
    populate_array(array, data, shape, strides, itemsize=strides[-1], meminfo=None)
    return array._getvalue()


def call_address(builder: Any, function: Any, *arguments: Any, may_raise: bool = True) -> Any:
    """Call a compiled function of whole numbers and addresses, which returns a whole number."""
    convention = _context.call_conv
    takes = [
        types.int64 if isinstance(argument.type, ir.IntType) else types.voidptr
        for argument in arguments
    ]
    callee = builder.inttoptr(
        function, convention.get_function_type(types.int64, takes).as_pointer()
    )
    status, result = convention.call_function(builder, callee, types.int64, takes, arguments)
    if may_raise:
        with cgutils.if_unlikely(builder, status.is_error):
            convention.return_status_propagate(builder, status)
    return result


def call_compiled(
    builder: Any, function: AnyFunction, arguments: list[Any], takes: list[Any]
) -> list[Any]:
    """Call a function that Numba can compile. Returns what it returns, as a list of floats."""
    callee = _context.typing_context.resolve_value_type(function)
    signature = callee.get_call_type(_context.typing_context, tuple(takes), {})
    result = _context.get_function(callee, signature)(builder, arguments)
    returns = signature.return_type
    if isinstance(returns, types.BaseTuple):
        parts = list(zip(unpack_tuple(builder, result), returns, strict=True))
    else:
        parts = [] if returns == types.none else [(result, returns)]
    return [_context.cast(builder, part, kind, types.float64) for part, kind in parts]


# Teaching Numba the syntax of our own types.


def define_fields(owner: type) -> None:
    """Give a Numba type the attributes in its `fields`, a dict by name."""

    @extending.infer_getattr
    class Typing(templates.AttributeTemplate):  # type: ignore[misc]
        key = owner

        def generic_resolve(self, struct: Any, name: str) -> Any:
            return struct.fields[name].type if name in struct.fields else None


def define_operator(
    operation: Any,
    operands: tuple[type, ...],
    signature_for: AnyFunction,
    write: AnyFunction,
) -> None:
    """`signature_for` takes the operands' types, and gives a signature.

    `write` takes the builder, the first operand's type, and then the operands' values.
    """

    @templates.infer_global(operation)
    class Typing(templates.AbstractTemplate):  # type: ignore[misc]
        def generic(self, given: Any, keywords: Any) -> Any:
            return signature_for(*given) if all(map(isinstance, given, operands)) else None

    extending.lower_builtin(operation, *operands)(
        lambda context, builder, signature, values: write(builder, signature.args[0], *values)
    )


# Functions for compiled code that are written as LLVM instructions, and what they share.


def instruction(
    returns: type[Result], *takes: Any
) -> Callable[[AnyFunction], Callable[..., Result]]:
    """Declare a function that is given an LLVM builder, and then the arguments as LLVM values.

    An argument is converted if it is declared as `int`, `bool` or a Numba type. Any other class
    takes the argument as it comes, and as a result it means the type of the first argument.
    """

    def define(write: AnyFunction) -> Any:
        # Numba reads the parameters from the signature, and expects to skip the first.
        @functools.wraps(write)
        def typed(typing_context: Any, *given: Any) -> Any:
            arguments = list(map(_numba_type, takes, given))
            signature = _numba_type(returns, *arguments[:1])(*arguments)
            return signature, lambda context, builder, signature, values: write(builder, *values)

        return extending.intrinsic(typed)

    return define


def _numba_type(declared: Any, given: Any = None) -> Any:
    if isinstance(declared, types.Type):
        return declared
    return _NUMBA_TYPES.get(declared) or types.unliteral(given)


def call_llvm(builder: Any, name: str, returns: Any, *arguments: Any) -> Any:
    """Call one of LLVM's own functions."""
    kind = ir.FunctionType(returns, [argument.type for argument in arguments])
    return builder.call(builder.module.declare_intrinsic(name, fnty=kind), arguments)


def load_as(builder: Any, address: Any, kind: Any) -> Any:
    """A vector or the like, from an address that need not be aligned."""
    return builder.load(builder.bitcast(address, kind.as_pointer()), align=1)


def splat(builder: Any, value: Any, lanes: int) -> Any:
    """A vector that holds the value in every lane."""
    single = builder.insert_element(ir.VectorType(value.type, lanes)(None), value, INT32(0))
    return builder.shuffle_vector(single, single, ir.VectorType(INT32, lanes)(None))


@extending.intrinsic  # type: ignore[untyped-decorator]
def call_itself(typing_context: Any, arguments: Any) -> Any:
    """Recursion, for a function that returns a float and is never inlined. It takes a tuple."""

    def write(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        given = unpack_tuple(builder, values[0])
        convention = context.call_conv
        status, result = convention.call_function(
            builder, builder.function, types.float64, list(arguments), given
        )
        with cgutils.if_unlikely(builder, status.is_error):
            convention.return_status_propagate(builder, status)
        return result

    return types.float64(arguments), write
