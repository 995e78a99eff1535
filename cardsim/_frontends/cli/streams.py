"""Standard streams that are always there and never raise, so that no work is lost to one."""

import errno
import io
import os
import sys
from typing import Any, TextIO


class Output:
    """After its first failure, which it keeps as `problem`, it writes nothing."""

    def __init__(self, stream: TextIO, problem: OSError | None) -> None:
        self._stream, self.problem = stream, problem

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        self._attempt("write", text)
        return len(text)

    def flush(self) -> None:
        self._attempt("flush")

    def _attempt(self, action: str, *arguments: str) -> None:
        try:
            if self.problem is None:
                getattr(self._stream, action)(*arguments)
        except OSError as problem:
            self.problem = problem
            # Or Python would try what is in the buffer again on leaving.
            if isinstance(self._stream, io.TextIOWrapper):
                os.dup2(os.open(os.devnull, os.O_WRONLY), self._stream.fileno())

    @property
    def has_lost_its_reader(self) -> bool:
        """As after `| head`. Windows calls that an invalid argument."""
        return self.problem is not None and self.problem.errno in (errno.EPIPE, errno.EINVAL)


def prepare_streams() -> Output:
    """Returns standard output."""
    # In this order, so that each that was closed gets its own number back.
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        stream, problem = getattr(sys, name), None
        if stream is None:
            stream = open(os.devnull, mode)  # noqa: SIM115
            problem = OSError(errno.EBADF, os.strerror(errno.EBADF))
        if isinstance(stream, io.TextIOWrapper):
            # A file or a pipe has no code page of its own.
            encoding = None if stream.isatty() else "utf-8-sig" if mode == "r" else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
        setattr(sys, name, stream if mode == "r" else Output(stream, problem))
    assert isinstance(sys.stdout, Output)
    return sys.stdout
