"""A progress bar on standard error, for runs long enough to want one."""

import sys
import time
from types import TracebackType
from typing import Any, Self

_PATIENCE_SECONDS = 0.5


class Progress:
    """`shown` None means: only on a terminal."""

    def __init__(self, total: int, shown: bool | None) -> None:
        self._total, self._done = total, 0
        self._shown = sys.stderr.isatty() if shown is None else shown
        self._start: float | None = None
        self._bar: Any = None

    def __enter__(self) -> Self:
        return self

    def advance(self, games: int) -> None:
        self._done += games
        self._start = self._start or time.monotonic()
        is_long = time.monotonic() - self._start > _PATIENCE_SECONDS
        if self._shown and self._bar is None and is_long and self._done < self._total:
            self._bar = self._open()
        if self._bar is not None:
            self._bar.update(self._bar.task_ids[0], completed=self._done)

    def _open(self) -> Any:
        from rich import console, progress

        bar = progress.Progress(
            progress.BarColumn(),
            progress.TextColumn("{task.completed:,} of {task.total:,} games"),
            progress.TimeRemainingColumn(),
            console=console.Console(stderr=True),
            transient=True,
            redirect_stdout=False,
        )
        bar.add_task("", total=self._total, completed=self._done)
        bar.start()
        return bar

    def __exit__(
        self, kind: type | None, problem: BaseException | None, trace: TracebackType | None
    ) -> None:
        if self._bar is not None:
            self._bar.stop()
