"""How far a job has got, and a bar that shows it on a terminal or in a notebook."""

import sys
import threading
from collections.abc import Iterator
from typing import Any, NamedTuple

from cardsim._common.context import Background, wait_for
from cardsim._common.messages import said

_PATIENCE_SECONDS, _REFRESH_SECONDS = 0.5, 0.2
STORING = "storing"
# What a bar shows, moment by moment: the games done, their total, and both in words.
Frames = Iterator[tuple[int, int, str]]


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
    ipython: Any = sys.modules.get("IPython")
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
