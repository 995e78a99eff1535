"""The running job's notes, cancelling and progress: all that passes between it and its caller."""

import contextlib
import contextvars
import sys
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, Generic, NamedTuple, TypeVar

from .errors import CancelledError
from .messages import Message, said
from .text import printable_lines

Result = TypeVar("Result")
# How often a job that is waiting looks whether it has been cancelled.
TICK_SECONDS = 0.05
_PATIENCE_SECONDS = 0.5
_REFRESH_SECONDS = 0.2
STORING = "storing"
# What a bar shows, moment by moment: the games done, their total, and both in words.
Frames = Iterator[tuple[int, int, str]]


def print_note(note: Message) -> None:
    """What becomes of a note that nobody asked for."""
    print(printable_lines(str(note)), file=sys.stderr, flush=True)


@dataclass
class Caller:
    """Whoever asked for the running job."""

    notes: Callable[[Message], object] = print_note
    cancel: threading.Event | None = None
    noted_codes: set[str] = field(default_factory=set)  # Of the notes that are given only once.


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
    if note.code not in noted_codes:
        noted_codes.add(note.code)
        notify(note)


def cancel_event() -> threading.Event | None:
    return _caller.get().cancel


def check_cancelled() -> None:
    if (cancel := cancel_event()) and cancel.is_set():
        raise CancelledError(Message("common.cancelled", "The job was cancelled."))


def wait_for(thread: threading.Thread, meanwhile: Callable[[], object] = lambda: None) -> None:
    """On Windows, a wait with no timeout is deaf to Ctrl-C."""
    thread.join(TICK_SECONDS)
    while thread.is_alive():
        meanwhile()
        thread.join(TICK_SECONDS)


class Background(threading.Thread, Generic[Result]):
    """A step that begins at once, in a thread that knows the job's caller."""

    is_over = False  # `is_alive` cannot be trusted once Ctrl-C has broken into a wait.
    _problem: BaseException | None = None

    def __init__(self, step: Callable[[], Result], daemon: bool = True) -> None:
        super().__init__(daemon=daemon)
        self._step = step
        self._variables = contextvars.copy_context()
        self.start()

    def run(self) -> None:
        try:
            self._result = self._variables.run(self._step)
        except BaseException as problem:
            self._problem = problem
        self.is_over = True

    def result(self, meanwhile: Callable[[], object]) -> Result:
        """To give up waiting, `meanwhile` raises."""
        wait_for(self, meanwhile)
        if self._problem:
            raise self._problem
        return self._result


def unless_cancelled(step: Callable[[], Result]) -> Result:
    """For a long step that cannot be interrupted. A cancelled job leaves it to end by itself."""
    return Background(step, daemon=False).result(check_cancelled) if cancel_event() else step()


@contextlib.contextmanager
def ticking(tick: Callable[[], object]) -> Iterator[None]:
    """Call it again and again from another thread."""
    finished = threading.Event()

    def keep_ticking() -> None:
        while not finished.wait(TICK_SECONDS):
            tick()

    Background(keep_ticking)
    try:
        yield
    finally:
        finished.set()


class Progress(NamedTuple):
    """How far a job has got: `done` of `total` games. The total may change on the way.

    `stage` is "playing", "searching", "checking" or "storing". `estimate` is the result so far,
    or None. At "storing" it is the final one.
    """

    stage: str
    done: int
    total: int
    estimate: Any


def _in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return hasattr(ipython and ipython.get_ipython(), "kernel")


class ProgressBar:
    """A progress callback. `shown` None means: only where somebody can see it."""

    _thread = None

    def __init__(self, shown: bool | None = None) -> None:
        self._shown = _in_notebook() or sys.stderr.isatty() if shown is None else shown
        self._finished = threading.Event()

    def __call__(self, progress: Progress) -> None:
        self._latest = progress
        if progress.stage == STORING:
            self.close()  # So that results can be printed.
        elif self._shown and not self._thread:
            # A thread of its own, so that the bar appears even during the first game.
            self._thread = Background(self._show)

    def close(self) -> None:
        self._finished.set()
        if self._thread:
            wait_for(self._thread)

    def _show(self) -> None:
        if not self._finished.wait(_PATIENCE_SECONDS):
            draw = _draw_in_notebook if _in_notebook() else _draw_on_terminal
            draw(self._frames())

    def _frames(self) -> Frames:
        while not self._finished.is_set():
            _, done, total, _ = self._latest
            text = said("common.games_done", "{done:,} of {count:,} games", done=done, count=total)
            yield done, total, text
            self._finished.wait(_REFRESH_SECONDS)


def _draw_on_terminal(frames: Frames) -> None:
    from rich import console, progress

    with progress.Progress(
        progress.BarColumn(),
        "{task.description}",
        progress.TimeRemainingColumn(),
        console=console.Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task("")
        for done, total, text in frames:
            bar.update(task, completed=done, total=total, description=text)


def _draw_in_notebook(frames: Frames) -> None:
    """Plain HTML, so that it needs no widget library."""
    blank = {"text/html": "", "text/plain": ""}
    output = sys.modules["IPython.display"].display(blank, raw=True, display_id=True)
    for done, total, text in frames:
        html = f'<progress value="{done}" max="{total}"></progress> {text}'
        output.update({"text/html": html, "text/plain": text}, raw=True)
    output.update(blank, raw=True)
