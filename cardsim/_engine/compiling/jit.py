"""Compiling with Numba, and a cache of compiled code that is never stale.

Numba's own cache misses a change in another file, and needs a writable install. Here a file's
name is a digest of everything its code depends on, so changed sources simply find no file.
"""

import contextlib
import functools
import hashlib
import inspect
import multiprocessing
import os
import re
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import llvmlite
import numba
import numpy as np
import platformdirs
from numba.extending import register_jitable

from cardsim._common import (
    PACKAGE,
    AnyFunction,
    Data,
    Message,
    __version__,
    discard_file,
    draft_in,
    input_error,
    notify,
    unless_cancelled,
)

from . import numba_internals
from .numba_internals import MachineCode
from .structs import field_of

Function = TypeVar("Function", bound=AnyFunction)

# The engine allocates nothing and never divides by zero, so it needs neither safety net.
# Numba compiles a function again for each set of options among its callers, so all share these.
ENGINE_OPTIONS = {
    "_nrt": False,
    "error_model": "numpy",
    "forceinline": True,
    "no_cfunc_wrapper": True,
}


def compiled(function: Function) -> Function:
    """Let compiled code call a function, which is inlined unless it calls `never_inline`."""
    register_jitable(pipeline_class=numba_internals.IrOnlyCompiler, **ENGINE_OPTIONS)(function)
    return function


class Kernel:
    """A function that Python calls, compiled or loaded on first use.

    It takes whole numbers. Where a parameter is annotated as a struct or an `Array`, the number
    is its address, so one compiled version serves every deck and rule set.
    """

    def __init__(self, function: Callable[..., int | None]) -> None:
        """It may depend on its own file, and on the folders that `_SOURCES` covers."""
        self._function = function
        own_file = Path(inspect.getfile(function)).read_text(encoding="utf-8")
        self._key = f"{function.__module__}.{function.__name__} {own_file}"
        self._code: MachineCode | None = None

    def load(self) -> MachineCode:
        if self._code is None:
            hints = inspect.get_annotations(self._function)
            names = inspect.signature(self._function).parameters
            returns = numba.void if hints.get("return", int) is None else numba.int64
            signature = returns(*(field_of(hints.get(name, int)).type for name in names))
            code = compile_function(
                self._function, signature, self._key, nogil=True, **ENGINE_OPTIONS
            )
            # Another thread may have got here first, and handed out the address of its code.
            self._code = self._code or code
        return self._code

    @property
    def address(self) -> int:
        return self.load().address

    @property
    def is_compiled(self) -> bool:
        """In this process, or in the cache."""
        return self._code is not None or os.path.exists(cache_file(self._key))

    def __call__(self, *arguments: int) -> int:
        return (self._code or self.load()).call(*arguments)


_under_way: list[object] = []


def is_compiling() -> bool:
    """In any thread."""
    return bool(_under_way)


def compile_function(
    function: AnyFunction, signature: Any, key: str | None, **options: Any
) -> MachineCode:
    """The code is cached on disk unless `key` is None.

    `key` must change whenever anything changes that the function depends on, beyond `_SOURCES`.
    """
    if numba_internals.is_disabled():
        raise input_error(
            "game.jit_disabled",
            "NUMBA_DISABLE_JIT is set, but cardsim's engine works only when it is compiled. Unset "
            "that variable. To step through a strategy in a debugger, derive it from "
            "cardsim.Strategy.",
        )
    path = None if key is None else cache_file(key)

    def load_or_compile() -> MachineCode:
        with numba_internals.compiler_lock:
            if path and (saved := _read(path)):
                return numba_internals.load_saved(saved, is_self_contained="_nrt" in options)
            if path:
                say_once(
                    Message(
                        "game.compiling",
                        "Compiling for this machine. It takes a few seconds, and is kept for "
                        "later runs.",
                    )
                )
            code, saved = numba_internals.compile_afresh(function, signature, options, bool(path))
            if path and saved:
                _save(path, saved)
            return code

    _under_way.append(function)
    try:
        return unless_cancelled(load_or_compile)
    finally:
        _under_way.remove(function)


_entries: dict[str, MachineCode] = {}


def entry_address(
    entry: AnyFunction, signature: Any, digest: str, is_cached: bool, options: Data
) -> int:
    """Of a function that only the engine calls. It is compiled once for each digest, and kept."""
    if digest not in _entries:
        # A symbol named by content cannot be mistaken for another version's.
        entry.__qualname__ = f"entry_{digest}"
        key = digest if is_cached else None
        _entries[digest] = compile_function(
            entry, signature, key, no_cpython_wrapper=True, **options
        )
    return _entries[digest].address


def digest_sources(*folders: str, package: Path = PACKAGE) -> str:
    """Of all the code under these folders of cardsim's, whatever its line endings."""
    digest = hashlib.sha256(__version__.encode())
    for folder in folders:
        paths = [*(package / folder).rglob("*.py"), *(package / folder).rglob("*.pyi")]
        names = sorted(path.relative_to(package).as_posix() for path in paths)
        if not names:
            # Going on would run stale compiled code after every edit.
            raise FileNotFoundError(f"There is no source to digest in {package / folder}.")
        for name in names:
            content = (package / name).read_bytes().replace(b"\r\n", b"\n")
            digest.update(f"{name} {len(content)}".encode() + content)
    return digest.hexdigest()


# Taken at import: a long-lived process must not file old code under the digest of newer sources.
_SOURCES = digest_sources("_game", "_engine", "_strategies")
_TOOLCHAIN = (sys.version, numba.__version__, llvmlite.__version__, np.__version__)


@functools.cache
def say_once(note: Message) -> None:
    if multiprocessing.parent_process() is None:
        notify(note)


# The files of compiled code: a checksum, and then the code. Those long unused are deleted.

_MOST_BYTES = 200 * 2**20
_HOUR = 3600
_KEPT_SECONDS = 90 * 24 * _HOUR
_DRAFT_SECONDS = _HOUR
# The folder may be one of the user's own, so nothing else in it is touched.
_OURS = re.compile(r"[0-9a-f]{40}\.kernel|\.cardsim-[0-9a-f]{16}\.draft")


def cache_file(key: str) -> Path:
    identity = repr((key, _SOURCES, _TOOLCHAIN, numba_internals.settings()))
    folder = os.environ.get("CARDSIM_CACHE_DIR") or platformdirs.user_cache_dir("cardsim")
    return Path(folder, f"{hashlib.sha256(identity.encode()).hexdigest()[:40]}.kernel")


def add_to_count(key: str, amount: int) -> int:
    """A count that is kept in the cache, as the length of a file. Returns the new count."""
    path = cache_file(key)
    with contextlib.suppress(OSError), path.open("ab") as file:
        file.write(bytes(amount))
        return file.tell()
    return amount


def _read(path: Path) -> bytes | None:
    """None if it is missing or damaged."""
    try:
        content = path.read_bytes()
    except OSError:
        return None
    with contextlib.suppress(OSError):
        os.utime(path)  # Its date is when it was last used.
    return content[32:] if hashlib.sha256(content[32:]).digest() == content[:32] else None


def _save(path: Path, payload: bytes) -> None:
    draft = draft_in(path.parent)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        _prune(path.parent, _MOST_BYTES - len(payload))
        draft.write_bytes(hashlib.sha256(payload).digest() + payload)
        draft.replace(path)
    except OSError:
        if not os.path.exists(path):  # Otherwise another process has written it, and has it open.
            say_once(
                Message(
                    "game.cache_unwritable",
                    "Compiled code cannot be kept in {folder}, so every run will compile. Set "
                    "CARDSIM_CACHE_DIR to a folder that you can write to.",
                    folder=path.parent,
                )
            )
    finally:
        discard_file(draft)


def _prune(folder: Path, room: int) -> None:
    files = []
    for name in filter(_OURS.fullmatch, os.listdir(folder)):
        with contextlib.suppress(OSError):  # Another process may be pruning too.
            status = (folder / name).stat()
            files.append((time.time() - status.st_mtime, status.st_size, name))
    for age, size, name in sorted(files):
        room -= size
        if room < 0 or age > (_DRAFT_SECONDS if name.endswith(".draft") else _KEPT_SECONDS):
            discard_file(folder / name)
