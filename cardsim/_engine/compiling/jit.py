"""Compiling with Numba, and a cache of compiled code that is never stale.

Numba's own cache misses a change in another file, and needs a writable install. Here a file's
name is a digest of everything its code depends on, so changed sources simply find no file.
"""

import functools
import hashlib
import multiprocessing
import os
import pickle
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import llvmlite
import numba
import numpy as np
from numba.core import config, serialize
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.registry import cpu_target
from numba.core.runtime import rtsys
from numba.extending import register_jitable

from cardsim._common.context import notify, unless_cancelled
from cardsim._common.errors import input_error
from cardsim._common.messages import Message
from cardsim._common.version import PACKAGE, __version__
from cardsim._engine.compiling import cache
from cardsim._engine.compiling.inlining import IrOnlyCompiler

Function = TypeVar("Function", bound=Callable[..., Any])

# The engine allocates nothing and never divides by zero, so it needs neither safety net.
# Numba compiles a function again for each set of options among its callers, so all share these.
ENGINE_OPTIONS: dict[str, Any] = {
    "_nrt": False,
    "error_model": "numpy",
    "forceinline": True,
    "no_cfunc_wrapper": True,
}


def compiled(function: Function) -> Function:
    """Let compiled code call a function, which is inlined unless it calls `never_inline`."""
    return cast(
        Function, register_jitable(pipeline_class=IrOnlyCompiler, **ENGINE_OPTIONS)(function)
    )


class Kernel:
    """A function of whole numbers that Python calls, compiled or loaded on first use.

    Records are passed by address, so one compiled version serves every deck and rule set.
    """

    def __init__(self, function: Callable[..., int], sources: str = "") -> None:
        """`sources` is a digest of the code outside the engine that the function depends on."""
        self._function = function
        self._key = f"{function.__module__}.{function.__name__}{sources}"

    @functools.cached_property
    def _result(self) -> Any:
        function = self._function
        signature = numba.int64(*[numba.int64] * function.__code__.co_argcount)
        return compile_function(function, signature, self._key, nogil=True, **ENGINE_OPTIONS)

    @property
    def address(self) -> int:
        return function_address(self._result)

    @property
    def is_compiled(self) -> bool:
        """Here, or in the cache."""
        codegen = cpu_target.target_context.codegen()
        return "_result" in vars(self) or os.path.exists(
            _DigestCache(self._key, True)._path(codegen)
        )

    def load(self) -> None:
        self._result  # noqa: B018

    def __call__(self, *arguments: int) -> int:
        return cast(int, self._result.entry_point(*arguments))


_under_way: list[object] = []


def is_compiling() -> bool:
    """In any thread."""
    return bool(_under_way)


def check_compiler() -> None:
    if config.DISABLE_JIT:
        raise input_error(
            "game.jit_disabled",
            "NUMBA_DISABLE_JIT is set, but cardsim's engine works only when it is compiled. Unset "
            "that variable. To step through a strategy in a debugger, derive it from "
            "cardsim.Strategy.",
        )


def compile_function(
    function: Callable[..., Any], signature: Any, key: str | None, **options: Any
) -> Any:
    """Numba's compile result. It is cached on disk unless `key` is None.

    `key` must change whenever anything outside the engine that the function depends on does.
    """
    check_compiler()
    dispatcher = numba.njit(**options)(function)
    if key is not None:
        dispatcher._cache = _DigestCache(key, is_self_contained=options.get("_nrt") is False)
    _under_way.append(dispatcher)
    try:
        unless_cancelled(lambda: dispatcher.compile(signature))
    finally:
        _under_way.remove(dispatcher)
    return dispatcher.overloads[signature.args]


def function_address(result: Any) -> int:
    return cast(int, result.library.get_pointer_to_function(result.fndesc.llvm_func_name))


def digest_sources(*folders: str, package: Path = PACKAGE) -> str:
    """Of all the code under these folders of cardsim's, whatever its line endings."""
    digest = hashlib.sha256(__version__.encode())
    for folder in folders:
        found = (package / folder).rglob("*.py")
        names = sorted(path.relative_to(package).as_posix() for path in found)
        if not names:
            # Going on would run stale compiled code after every edit.
            raise FileNotFoundError(f"There is no source to digest in {package / folder}.")
        for name in names:
            content = (package / name).read_bytes().replace(b"\r\n", b"\n")
            digest.update(f"{name} {len(content)}".encode() + content)
    return digest.hexdigest()


# Taken at import: a long-lived process must not file old code under the digest of newer sources.
_SOURCES = digest_sources("_game", "_engine")
_TOOLCHAIN = (sys.version, numba.__version__, llvmlite.__version__, np.__version__)


@functools.cache
def say_once(note: Message) -> None:
    if multiprocessing.parent_process() is None:
        notify(note)


class _DigestCache(NullCache):  # type: ignore[misc]
    """A file for each compiled function, in Numba's own serialised form."""

    def __init__(self, key: str, is_self_contained: bool) -> None:
        self._key, self._is_self_contained = key, is_self_contained

    def _path(self, codegen: Any) -> Path:
        settings = (codegen.magic_tuple(), config.BOUNDSCHECK, config.DEBUGINFO_DEFAULT)
        identity = repr((self._key, _SOURCES, _TOOLCHAIN, settings, int(config.OPT)))
        return cache.path_for(identity)

    def load_overload(self, signature: Any, context: Any) -> Any:
        # A refresh imports all of Numba's library, which takes longer than the headline's games.
        if self._is_self_contained:
            rtsys.initialize(context)
        else:
            context.refresh()
        if payload := cache.read(self._path(context.codegen())):
            return CompileResult._rebuild(context, *pickle.loads(payload))
        say_once(
            Message(
                "game.compiling",
                "Compiling for this machine. It takes a few seconds, and is kept for later runs.",
            )
        )
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        if result.library.has_dynamic_globals or result.lifted:
            return  # Such code holds addresses of this process.
        path = self._path(result.codegen)
        try:
            cache.write(path, serialize.dumps(result._reduce()))
        except OSError:
            say_once(
                Message(
                    "game.cache_unwritable",
                    "Compiled code cannot be kept in {folder}, so every run will compile. Set "
                    "CARDSIM_CACHE_DIR to a folder that you can write to.",
                    folder=path.parent,
                )
            )
