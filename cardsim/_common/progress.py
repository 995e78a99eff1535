"""How far a job has got, and a bar that shows it on a terminal or in a notebook."""

import sys
import threading
from typing import Any, NamedTuple

from cardsim._common.context import background_thread, wait_for
from cardsim._common.messages import said

_PATIENCE_SECONDS, _REFRESH_SECONDS = 0.5, 0.2
STORING = "storing"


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


class _TerminalBar:
    def __init__(self) -> None:
        from rich import console, progress

        self._bar = progress.Progress(
            progress.BarColumn(),
            progress.TextColumn("{task.description}"),
            progress.TimeRemainingColumn(),
            console=console.Console(stderr=True),
            transient=True,
            redirect_stdout=False,
        )

    def show(self, done: int, total: int, text: str) -> None:
        if not self._bar.task_ids:
            self._bar.add_task(text, total=total, completed=done)
            self._bar.start()
        self._bar.update(self._bar.task_ids[0], completed=done, total=total, description=text)

    def close(self) -> None:
        self._bar.stop()


class _NotebookBar:
    """Plain HTML, so that it needs no widget library."""

    def __init__(self) -> None:
        display: Any = sys.modules["IPython.display"]
        self._output = display.display({"text/plain": ""}, raw=True, display_id=True)

    def show(self, done: int, total: int, text: str) -> None:
        html = f'<progress value="{done}" max="{total}"></progress> {text}'
        self._output.update({"text/html": html, "text/plain": text}, raw=True)

    def close(self) -> None:
        self._output.update({"text/html": "", "text/plain": ""}, raw=True)


class ProgressBar:
    """A progress callback. `shown` None means: only where somebody can see it."""

    def __init__(self, shown: bool | None = None) -> None:
        self._shown = _in_notebook() or sys.stderr.isatty() if shown is None else shown
        self._finished = threading.Event()
        # A thread of its own, so that the bar appears even while the first game is being played.
        # Its context tells a notebook which cell it belongs to.
        self._thread = background_thread(self._keep_showing)

    def __call__(self, progress: Progress) -> None:
        self._counts = progress.done, progress.total
        if progress.stage == STORING:
            self.close()  # So that results can be printed.
        elif self._shown and self._thread.ident is None:
            self._thread.start()

    def _keep_showing(self) -> None:
        if self._finished.wait(_PATIENCE_SECONDS):
            return
        bar = _NotebookBar() if _in_notebook() else _TerminalBar()
        while True:
            done, total = self._counts
            bar.show(
                done,
                total,
                said("common.games_done", "{done:,} of {count:,} games", done=done, count=total),
            )
            if self._finished.wait(_REFRESH_SECONDS):
                break
        bar.close()

    def close(self) -> None:
        self._finished.set()
        wait_for(self._thread)
