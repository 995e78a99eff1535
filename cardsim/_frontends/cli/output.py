"""Calling a job and printing its result, on streams that never raise, so that no work is lost."""

import errno
import io
import json
import os
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, closing, redirect_stdout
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


def run_job(job: AnyFunction, request: Data, as_json: bool, **more_keys: str) -> Any:
    """Print the result as soon as there is one, which is before any files are written."""
    stdout = sys.stdout
    is_shown = False

    def show_early(result: Any) -> None:
        nonlocal is_shown
        with redirect_stdout(stdout):
            show(result, as_json, **more_keys)
        is_shown = True
        if sys.stderr.isatty():
            print(Message("cli.writing", "Writing the files..."), file=sys.stderr)

    result = call_job(job, request, show_early)
    if not is_shown:
        show(result, as_json, **more_keys)
    return result


def call_job(job: AnyFunction, request: Data, before_storing: Callable[[Any], None]) -> Any:
    """With a progress bar. `before_storing` is handed the result, if there are files to write."""

    def progress(now: Progress) -> None:
        bar(now)
        if now.stage == STORING:
            before_storing(now.estimate)

    with strategy_prints_to_stderr(), closing(ProgressBar()) as bar:
        return job(**request, progress=progress)


def strategy_prints_to_stderr() -> AbstractContextManager[object]:
    """Standard output is for results, whatever a strategy prints."""
    return redirect_stdout(sys.stderr)


def show(result: Any, as_json: bool, **more_keys: str) -> None:
    if as_json:
        print_json(result.summary() | more_keys)
    else:
        print(result, flush=True)


def print_json(data: object) -> None:
    print(json.dumps(data, indent=2, allow_nan=False, default=json_text), flush=True)


def print_next_step(advice: object, as_json: bool) -> None:
    """A last paragraph for a person. It would spoil JSON."""
    if not as_json:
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

    @property
    def has_lost_its_reader(self) -> bool:
        """As after `| head`. Windows calls that an invalid argument."""
        return self.problem is not None and self.problem.errno in (errno.EPIPE, errno.EINVAL)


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
