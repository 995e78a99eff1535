"""The running job's notes and cancelling, for code too deep to be handed its `Runner`."""

import contextlib
import contextvars
import sys
import threading
from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeVar

from cardsim._common.errors import CancelledError
from cardsim._common.messages import Message
from cardsim._common.text import printable_lines

Result = TypeVar("Result")
# How often a job that is waiting looks whether it has been cancelled.
TICK_SECONDS = 0.05


def print_note(note: Message) -> None:
    """What becomes of a note that nobody asked for."""
    print(printable_lines(str(note)), file=sys.stderr, flush=True)


class Caller(NamedTuple):
    notes: Callable[[Message], object] = print_note
    cancel: threading.Event | None = None
    noted_codes: set[str] | None = None  # Of the notes that are given only once.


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
    _caller.get().notes(note._in_present_language())


def notify_once(note: Message) -> None:
    """In each job."""
    noted_codes = _caller.get().noted_codes
    if noted_codes is not None and note.code not in noted_codes:
        noted_codes.add(note.code)
        notify(note)


def cancel_event() -> threading.Event | None:
    return _caller.get().cancel


def check_cancelled() -> None:
    if (cancel := _caller.get().cancel) is not None and cancel.is_set():
        raise CancelledError(Message("common.cancelled", "The job was cancelled."))


def background_thread(target: Callable[[], object]) -> threading.Thread:
    """Not yet started. It knows the job's caller, and does not keep the program from ending."""
    return threading.Thread(target=contextvars.copy_context().run, args=[target], daemon=True)


def wait_for(thread: threading.Thread) -> None:
    """On Windows, a wait with no timeout is deaf to Ctrl-C."""
    while thread.is_alive():
        thread.join(TICK_SECONDS)


@contextlib.contextmanager
def keeping_ctrl_c() -> Iterator[None]:
    """Ctrl-C at the end of a timed wait makes `threading` release a lock that it does not hold.

    On Windows, that is where Ctrl-C is usually heard.
    """
    try:
        yield
    except Exception as problem:
        # By now it may have been blamed on a strategy, or on a cluster.
        link: BaseException = problem
        while (earlier := link.__context__) is not None:
            if isinstance(earlier, KeyboardInterrupt) and link.args == ("release unlocked lock",):
                raise KeyboardInterrupt from None
            link = earlier
        raise


def unless_cancelled(step: Callable[[], Result]) -> Result:
    """For a long step that cannot be interrupted. A cancelled job leaves it to end by itself."""
    if cancel_event() is None:
        return step()
    import concurrent.futures

    pool = concurrent.futures.ThreadPoolExecutor(1)
    running = pool.submit(contextvars.copy_context().run, step)
    pool.shutdown(wait=False)
    while not concurrent.futures.wait([running], TICK_SECONDS).done:
        check_cancelled()
    return running.result()


@contextlib.contextmanager
def ticking(tick: Callable[[], object]) -> Iterator[None]:
    """Call it again and again from another thread."""
    finished = threading.Event()

    def keep_ticking() -> None:
        while not finished.wait(TICK_SECONDS):
            tick()

    background_thread(keep_ticking).start()
    try:
        yield
    finally:
        finished.set()
