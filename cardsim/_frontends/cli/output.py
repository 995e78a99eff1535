"""Calling a job and printing its result, on streams that never raise, so that no work is lost."""

import errno
import io
import json
import os
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, closing, redirect_stdout
from contextvars import ContextVar
from typing import Any

from cardsim._common import (
    STORING,
    AnyFunction,
    Data,
    Message,
    Progress,
    ProgressBar,
    json_text,
    printable,
    printable_lines,
    said,
)

# Whether --json was typed. Like the language, it holds for the whole command.
wants_json = ContextVar("wants_json", default=False)


def run_job(
    job: AnyFunction, request: Data, waits_for_files: bool = False, **more_keys: str
) -> Any:
    """With a progress bar. The result is printed as soon as there is one, before any files.

    One that tells how its files were written `waits_for_files`, and is printed even if that fails.
    """
    stdout = sys.stdout
    result: Any = None
    is_shown = False

    def show() -> None:
        nonlocal is_shown
        if result is not None and not is_shown:
            is_shown = True
            answer = as_json(result.summary() | more_keys) if wants_json.get() else result
            print(answer, file=stdout, flush=True)

    def progress(now: Progress) -> None:
        nonlocal result
        bar(now)
        if now.stage == STORING:
            result = now.estimate
            if not waits_for_files:
                show()
                if sys.stderr.isatty():
                    print(Message("cli.writing", "Writing the files..."), file=sys.stderr)

    try:
        with strategy_prints_to_stderr(), closing(ProgressBar()) as bar:
            result = job(**request, progress=progress)
    finally:
        show()
    return result


def strategy_prints_to_stderr() -> AbstractContextManager[object]:
    """Standard output is for results, whatever a strategy prints."""
    return redirect_stdout(sys.stderr)


def as_json(data: object) -> str:
    return json.dumps(data, indent=2, allow_nan=False, default=json_text)


def print_answer(data: object, text: str) -> None:
    """Whichever was asked for."""
    print(as_json(data) if wants_json.get() else printable_lines(text))


def print_next_step(advice: object) -> None:
    """A last paragraph for a person. It would spoil JSON."""
    if not wants_json.get():
        print(f"\n{printable_lines(str(advice))}")


def tell_written(path: object) -> None:
    if path:
        print(printable(said("Wrote {path}.", path=path)), file=sys.stderr)


class Output:
    """A stream that keeps its first failure as `problem`, and from then on writes to nowhere."""

    def __init__(self, stream: Any, problem: OSError | None) -> None:
        self._stream = stream
        self.problem = problem

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        self._attempt(self._stream.write, text)
        return len(text)

    def flush(self) -> None:
        self._attempt(self._stream.flush)

    def _attempt(self, action: Callable[..., object], *arguments: str) -> None:
        try:
            action(*arguments)
        except OSError as problem:
            self.problem = problem
            os.dup2(os.open(os.devnull, os.O_WRONLY), self._stream.fileno())


def prepare_streams() -> Output:
    """Open the standard streams that are closed, and set their encoding. Returns `sys.stdout`."""
    # In this order, so that each that was closed gets its own number back.
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        stream = getattr(sys, name)
        problem = None
        if stream is None:
            stream = open(os.devnull, mode)  # noqa: SIM115
            problem = OSError(errno.EBADF, os.strerror(errno.EBADF))
        if isinstance(stream, io.TextIOWrapper):
            # A file or a pipe has no code page of its own.
            utf_8 = "utf-8-sig" if mode == "r" else "utf-8"
            stream.reconfigure(
                encoding=None if stream.isatty() else utf_8, errors="backslashreplace"
            )
        setattr(sys, name, stream if mode == "r" else Output(stream, problem))
    assert isinstance(sys.stdout, Output)
    return sys.stdout
