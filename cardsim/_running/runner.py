"""Playing one run after another on the same cores, under one progress bar."""

import contextlib
import functools
import operator
from collections.abc import Generator, Iterator
from typing import Any, Protocol, Self, TypeVar

from cardsim._running.pool import Work, checked_jobs, play_in_chunks
from cardsim._running.progress import Progress


class Summable(Protocol):
    @property
    def games(self) -> int: ...
    def __add__(self, other: Any) -> Self: ...


Sum = TypeVar("Sum", bound=Summable)


class Runner:
    def __init__(self, jobs: int | None, bar: Progress) -> None:
        self._jobs, self._bar = jobs, bar

    def expect(self, games: int) -> None:
        """Add to the bar's total, or take from it."""
        self._bar.total += games

    def parts(self, work: Work[Sum], games: range) -> Generator[Sum, None, None]:
        with contextlib.closing(play_in_chunks(work, games, self._jobs)) as digests:
            for digest in digests:
                self._bar.advance(digest.games)
                yield digest

    def total(self, work: Work[Sum], games: int) -> Sum:
        with contextlib.closing(self.parts(work, range(games))) as parts:
            total: Sum = functools.reduce(operator.add, parts)
        return total


@contextlib.contextmanager
def running(jobs: int | None, progress: bool | None) -> Iterator[Runner]:
    jobs = checked_jobs(jobs)
    with Progress(progress) as bar:
        yield Runner(jobs, bar)
