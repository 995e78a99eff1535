"""Compiling a strategy's `choose` with the helpers that it calls, and never using stale code.

Numba freezes globals and helpers into compiled code. So each run walks everything `choose`
refers to, copies it and takes a digest of it, and compiles the copies when that digest is new.
"""

import hashlib
import inspect
import itertools
import re
import threading
import types as python_types
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numba import types
from numba.extending import is_jitted, overload

from cardsim._common import Data, Line, Message
from cardsim._engine import (
    ENGINE_OPTIONS,
    StructType,
    as_floats,
    as_int64s,
    as_state,
    entry_address,
)
from cardsim._engine.compiling.numba_internals import (
    StrategyCompiler,
    is_tracing,
    latest_place,
    places,
)

from ..api.base import BaseStrategy, CompiledStrategy, attributes_of
from ..api.compiled_view import VIEW_TYPE
from ..api.mixed import draw_move
from ..users_code import codes_in, names_used, refusal

# Packages whose versions or sources are part of every cache key already.
_VERSIONED = {"builtins", "cardsim", "math", "numba", "numpy", "operator", "_operator"}
_USER_OPTIONS = {"boundscheck": True, "no_cfunc_wrapper": True}
_uncached = itertools.count()


def compile_choose(cls: type[CompiledStrategy], self_type: StructType) -> int:
    """The address of compiled code for `cls.choose`, valid for the life of the process."""
    function = _unmarked(cls.choose)
    is_built_in = _is_versioned(function)
    options = ENGINE_OPTIONS if is_built_in else _USER_OPTIONS
    copier = _Copier(self_type.name, options)
    choose = copier.function(function)
    digest = copier.digest.hexdigest()[:32]
    can_be_cached = copier.is_complete and (is_built_in or not is_tracing.get())
    if not can_be_cached:
        digest += "_traced" if copier.is_complete else f"_{next(_uncached)}"

    def entry(self: Any, view: Any) -> int:
        return as_move(choose(self, view), self, view)

    for index, copy in enumerate(copier.functions):
        copy.__qualname__ = f"{copy.__name__}_{digest}_{index}"
    return entry_address(entry, types.int64(self_type, VIEW_TYPE), digest, can_be_cached, options)


def _is_versioned(value: object) -> bool:
    home = getattr(value, "__name__" if inspect.ismodule(value) else "__module__", None)
    return isinstance(value, np.ufunc) or str(home).partition(".")[0] in _VERSIONED


def _unmarked(value: Any) -> Any:
    """A function as it was written, whether or not the user marked it for Numba."""
    return value.py_func if is_jitted(value) else value


class _Copier:
    """Copies a function and all that it can reach, and takes a digest of them on the way.

    In the copy every helper is a fresh Numba function. The digest is not complete if the walk
    meets something that it cannot see into.
    """

    def __init__(self, layout: str, options: Data) -> None:
        self.digest = hashlib.sha256(layout.encode())
        self.is_complete = True
        self.functions: list[Any] = []  # The copies, as Python functions.
        self._jit = numba.njit(no_cpython_wrapper=True, pipeline_class=StrategyCompiler, **options)
        self._copies: dict[object, Any] = {}

    def _note(self, *parts: object) -> None:
        self.digest.update(repr(parts).encode())

    def _is_new(self, key: object) -> bool:
        """What is met again counts in the digest by when it was first met."""
        self._note([*self._copies, key].index(key))
        return key not in self._copies

    def function(self, original: python_types.FunctionType) -> Any:
        if self._is_new(original):
            # Cached code is tied to a module by name, and this one can always be imported.
            namespace = {"__name__": __name__}
            cells = [python_types.CellType() for _ in original.__closure__ or ()]
            copy = python_types.FunctionType(
                original.__code__, namespace, None, original.__defaults__, tuple(cells)
            )
            self.functions.append(copy)
            self._copies[original] = self._jit(copy)
            for code in codes_in(original.__code__):
                constants = [value for value in code.co_consts if not hasattr(value, "co_code")]
                self._note(code.co_code, code.co_names, code.co_varnames, code.co_argcount)
                self._note(code.co_freevars, code.co_exceptiontable, constants)
            names = names_used(original)
            namespace |= self._namespace(original.__globals__, names)
            for cell, source in zip(cells, original.__closure__ or (), strict=True):
                cell.cell_contents = self._value(source.cell_contents, names)
            self._value(original.__defaults__, names)
        return self._copies[original]

    def _namespace(self, source: Data, names: list[str]) -> Data:
        used = [name for name in names if name in source]
        self._note(used)
        return {name: self._value(source[name], names) for name in used}

    def _value(self, value: object, names: list[str]) -> Any:
        function = _unmarked(value)
        if inspect.isfunction(function) and not _is_versioned(function):
            return self.function(function)
        if isinstance(value, int | float | complex | str | bytes | np.generic | None):
            self._note(value, getattr(value, "value", None))
        elif isinstance(value, tuple):
            self._note(len(value), getattr(value, "_fields", None))
            for item in value:
                self._value(item, names)
        elif isinstance(value, np.ndarray):
            self._note(value.dtype, value.shape, hashlib.sha256(value.tobytes()).digest())
        elif _is_versioned(value):
            self._note(
                getattr(value, "__module__", None), getattr(value, "__name__", None) or value
            )
        elif inspect.ismodule(value):
            if self._is_new(key := (value, *names)):
                self._copies[key] = module = python_types.ModuleType(value.__name__)
                vars(module).update(self._namespace(vars(value), names))
            return self._copies[key]
        else:
            self.is_complete = False
        return value


# Refusing what Numba would round without a word, and explaining what it cannot compile.


def as_move(answer: Any, memory: Any, view: Any) -> int:
    raise NotImplementedError("only compiled code calls this")


@overload(as_move, jit_options=ENGINE_OPTIONS, strict=False)  # type: ignore[untyped-decorator]
def _as_move_by_type(answer: Any, memory: Any, view: Any) -> Any:
    """Left to itself, Numba would round a float or a bool to some move without a word."""

    def mixed(answer: Any, memory: Any, view: Any) -> Any:
        return draw_move(answer, len(answer), as_state(view), as_floats(as_int64s(memory)[1]))

    def whole(answer: Any, memory: Any, view: Any) -> Any:
        if answer is None:
            raise TypeError("choose returned None, not a move number")
        return answer + 0

    def not_whole(answer: Any, memory: Any, view: Any) -> Any:
        if len(()) == 0:  # Always, but Numba needs a return to learn the type from.
            raise TypeError("choose must return a whole number or an array of probabilities")
        return 0

    if isinstance(answer, types.Array) and answer.ndim == 1 and answer.dtype in types.real_domain:
        return mixed
    unless_none = answer.type if isinstance(answer, types.Optional) else answer
    return whole if isinstance(unless_none, types.Integer) else not_whole


def explain(problem: Exception, strategy: BaseStrategy) -> Exception:
    """The cause and the user's own line, out of Numba's many screens."""
    text = re.sub(r"\x1b\[[0-9;]*m", "", str(problem))
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    causes = [line for line in lines if not line.startswith("Failed in")][:3] or [repr(problem)]
    cause = _in_plain_words(" ".join(causes) if causes[0].endswith(":") else causes[0], strategy)
    for path, line in re.findall(r'File "(.+?)", line (\d+)', text):
        if "cardsim/_" not in path.replace("\\", "/") and "site-packages" not in path:
            return refusal(cause, (path, int(line)))
    return refusal(cause)


def _in_plain_words(cause: str, strategy: BaseStrategy) -> Message | str:
    own = re.escape(type(strategy).__name__)
    attributes = attributes_of(strategy)
    pattern = rf"Unknown attribute '(\w+)' of type {own}\(|setattr: \({own}\(.*\)\.(\w+) ="
    if match := re.search(pattern, cause):
        name = match[1] or match[2]
        if isinstance(attributes.get(name), BaseStrategy):
            return Message(
                "strategy.inner_not_compiled",
                "self.{name} is a {kind} strategy, not a compiled one",
                name=name,
                kind=attributes[name]._kind,
            )
        if name in attributes:
            return Message(
                "strategy.attribute_type",
                "self.{name} is a {kind}. Make it a number or a NumPy array",
                name=name,
                kind=type(attributes[name]).__name__,
            )
        if hasattr(strategy, name):
            return Message(
                "strategy.method_called",
                "self.{name} is a method. Make it a function outside the class",
                name=name,
            )
        return Message(
            "strategy.no_attribute",
            "self.{name} does not exist. Give it a first value in prepare",
            name=name,
        )
    if match := re.search(r"read-only (\w+)$", cause):
        return Message("strategy.read_only", "'{name}' cannot be changed", name=match[1])
    if match := re.search(r"rounds (\w+): (.+) to (\w+)$", cause):
        return Message(
            "strategy.would_round",
            "self.{name} starts as {held}, so it would round this {given}. Start it with a value "
            "of the right type, such as 0.0",
            name=match[1],
            given=match[2],
            held=match[3],
        )
    if "'World' of type Module" in cause or "global name 'World'" in cause:
        return Message(
            "strategy.world_in_choose",
            "a world cannot be made here. Make it in prepare: self.world = cardsim.World()",
        )
    if re.match(r"Invalid use of (int64|bool) with parameters", cause):
        return Message(
            "strategy.number_called", "a number is called like a function. Leave out the brackets"
        )
    return cause


# Finding the line at which compiled code raised, which Numba does not keep. The strategy is
# compiled once more, to write down each line as it comes to it.

_TRACING_LOCK = threading.Lock()


def line_of_failure(fails_again: Callable[[], bool]) -> Line | None:
    """`fails_again` compiles and plays the strategy, and says whether it failed as before."""
    if is_tracing.get():  # This is the repeated failure.
        return None
    with _TRACING_LOCK:
        token = is_tracing.set(True)
        latest_place[0] = 0
        try:
            return places[latest_place[0]] if fails_again() else None
        finally:
            is_tracing.reset(token)
