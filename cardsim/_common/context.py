"""The running job's notes and cancelling, for code too deep to be handed its `Runner`."""

import contextlib
import contextvars
import sys
import threading
from collections.abc import Callable, Iterator
from typing import NamedTuple

from cardsim._common.errors import CancelledError
from cardsim._common.messages import Message
from cardsim._common.text import printable_lines


def print_note(note: Message) -> None:
    """What becomes of a note that nobody asked for."""
    print(printable_lines(str(note)), file=sys.stderr, flush=True)


class Caller(NamedTuple):
    notes: Callable[[Message], object] = print_note
    cancel: threading.Event | None = None


_NOBODY = Caller()
_caller = contextvars.ContextVar("caller", default=_NOBODY)


@contextlib.contextmanager
def called_by(caller: Caller) -> Iterator[None]:
    token = _caller.set(caller)
    try:
        yield
    finally:
        _caller.reset(token)


def notify(note: Message) -> None:
    _caller.get().notes(note)


def cancel_event() -> threading.Event | None:
    return _caller.get().cancel


def check_cancelled() -> None:
    if (cancel := _caller.get().cancel) is not None and cancel.is_set():
        raise CancelledError(Message("common.cancelled"))
