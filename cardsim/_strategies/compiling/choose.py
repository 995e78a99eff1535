"""Compiling a strategy's `choose` with the helpers that it calls, and never using stale code.

Numba freezes globals and helpers into compiled code. So each run walks everything `choose`
refers to, takes a digest of it, and compiles fresh copies of the functions when that is new.
"""

import hashlib
import types as python_types
from collections.abc import Iterator
from typing import Any

import numba
import numpy as np
from numba import types
from numba.extending import is_jitted

from cardsim._engine.compiling.jit import (
    ENGINE_OPTIONS,
    check_compiler,
    compile_function,
    digest_sources,
    function_address,
)
from cardsim._engine.compiling.structs import StructType
from cardsim._strategies.api.base import CompiledStrategy
from cardsim._strategies.api.numba_types import VIEW_TYPE
from cardsim._strategies.compiling.tracing import is_tracing
from cardsim._strategies.compiling.type_checks import GuardedCompiler, as_move

# Packages whose versions or sources are part of every cache key already.
_VERSIONED = {"builtins", "cardsim", "math", "numba", "numpy", "operator", "_operator"}
_USER_OPTIONS: dict[str, Any] = {"boundscheck": True, "no_cfunc_wrapper": True}
_SOURCES = digest_sources("_strategies")
_results: dict[str, Any] = {}


def compile_choose(cls: type[CompiledStrategy], self_type: StructType) -> int:
    """The address of compiled code for `cls.choose`, valid for the life of the process."""
    check_compiler()
    function: Any = getattr(cls.choose, "py_func", cls.choose)
    options = ENGINE_OPTIONS if _is_versioned(function) else _USER_OPTIONS
    walk = _Walk()
    walk.add(self_type.name, _SOURCES)
    walk.add_function(function)
    digest = walk.digest.hexdigest()[:32]
    is_traced = is_tracing.get() and not _is_versioned(function)
    digest += "_traced" * is_traced + f"_{len(_results)}" * (not walk.is_complete)
    if digest not in _results:
        choose = _Copier(digest, options).function(function)

        def entry(self: Any, view: Any) -> int:
            return as_move(choose(self, view))

        entry.__qualname__ = f"entry_{digest}"
        key = digest if walk.is_complete and not is_traced else None
        signature = types.int64(self_type, VIEW_TYPE)
        _results[digest] = compile_function(
            entry, signature, key, no_cpython_wrapper=True, **options
        )
    return function_address(_results[digest])


def _is_versioned(value: object) -> bool:
    is_module = isinstance(value, python_types.ModuleType)
    home = getattr(value, "__name__" if is_module else "__module__", None)
    return isinstance(value, np.ufunc) or str(home).partition(".")[0] in _VERSIONED


def _python_function(value: object) -> python_types.FunctionType | None:
    """The user's own function behind a value, whether or not they marked it for Numba."""
    function = getattr(value, "py_func", value) if is_jitted(value) else value
    is_users = isinstance(function, python_types.FunctionType) and not _is_versioned(function)
    return function if is_users else None  # type: ignore[return-value]


def _codes(code: python_types.CodeType) -> Iterator[python_types.CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, python_types.CodeType):
            yield from _codes(constant)


def names_used(function: python_types.FunctionType) -> list[str]:
    return sorted({name for code in _codes(function.__code__) for name in code.co_names})


class _Walk:
    """A digest of a function and all that it can reach. Incomplete if something is opaque."""

    def __init__(self) -> None:
        self.digest = hashlib.sha256()
        self.is_complete = True
        self._seen: dict[object, int] = {}

    def add(self, *parts: object) -> None:
        self.digest.update(repr(parts).encode())

    def _is_new(self, key: object) -> bool:
        is_new = key not in self._seen
        self.add(self._seen.setdefault(key, len(self._seen)))
        return is_new

    def add_function(self, function: python_types.FunctionType) -> None:
        if not self._is_new(function):
            return
        for code in _codes(function.__code__):
            constants = [each for each in code.co_consts if not hasattr(each, "co_code")]
            self.add(code.co_code, code.co_names, code.co_varnames, code.co_argcount, constants)
            self.add(code.co_freevars, code.co_exceptiontable)
        names = names_used(function)
        self._add_namespace(function.__globals__, names)
        cells = tuple(cell.cell_contents for cell in function.__closure__ or ())
        self._add_value((cells, function.__defaults__), names)

    def _add_namespace(self, namespace: dict[str, Any], names: list[str]) -> None:
        for name in names:
            if name in namespace:
                self.add(name)
                self._add_value(namespace[name], names)

    def _add_value(self, value: object, names: list[str]) -> None:
        if function := _python_function(value):
            self.add_function(function)
        elif isinstance(value, int | float | complex | str | bytes | np.generic | None):
            self.add(value, getattr(value, "value", None))
        elif isinstance(value, tuple):
            self.add(len(value), getattr(value, "_fields", None))
            for item in value:
                self._add_value(item, names)
        elif isinstance(value, np.ndarray):
            self.add(value.dtype, value.shape, hashlib.sha256(value.tobytes()).digest())
        elif _is_versioned(value):
            self.add(getattr(value, "__module__", None), getattr(value, "__name__", None) or value)
        elif isinstance(value, python_types.ModuleType):
            if self._is_new((value, *names)):
                self._add_namespace(vars(value), names)
        else:
            self.is_complete = False


class _Copier:
    """Copies of functions in which every helper is a fresh, bounds-checked Numba function."""

    def __init__(self, digest: str, options: dict[str, Any]) -> None:
        self._digest, self._options = digest, options
        self._copies: dict[object, Any] = {}

    def function(self, original: python_types.FunctionType) -> Any:
        if original not in self._copies:
            # Cached code is tied to a module by name, and this one can always be imported.
            namespace: dict[str, Any] = {"__name__": __name__}
            cells = [python_types.CellType() for _ in original.__closure__ or ()]
            copy = python_types.FunctionType(
                original.__code__, namespace, None, original.__defaults__, tuple(cells)
            )
            # A symbol named by content cannot be mistaken for another version's.
            copy.__qualname__ = f"{original.__name__}_{self._digest}_{len(self._copies)}"
            self._copies[original] = numba.njit(
                no_cpython_wrapper=True, pipeline_class=GuardedCompiler, **self._options
            )(copy)
            names = names_used(original)
            namespace |= self._namespace(original.__globals__, names)
            for cell, source in zip(cells, original.__closure__ or (), strict=True):
                cell.cell_contents = self._value(source.cell_contents, names)
        return self._copies[original]

    def _namespace(self, source: dict[str, Any], names: list[str]) -> dict[str, Any]:
        return {name: self._value(source[name], names) for name in names if name in source}

    def _value(self, value: object, names: list[str]) -> Any:
        if function := _python_function(value):
            return self.function(function)
        if isinstance(value, python_types.ModuleType) and not _is_versioned(value):
            key = (value, *names)
            if key not in self._copies:
                self._copies[key] = module = python_types.ModuleType(value.__name__)
                vars(module).update(self._namespace(vars(value), names))
            return self._copies[key]
        return value
