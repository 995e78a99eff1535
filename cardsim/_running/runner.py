"""Playing one run after another on the same cores or cluster, under one progress bar."""

import contextlib
import functools
import operator
from collections.abc import Generator, Iterator, Sequence
from typing import TYPE_CHECKING

from cardsim._errors import InputError, whole_number
from cardsim._running.pool import Cuts, play_each, play_run
from cardsim._running.progress import Progress
from cardsim._running.work import Digest, Work

if TYPE_CHECKING:
    from cardsim._running.cluster import Cluster

_MAX_JOBS = 1024


class Runner:
    def __init__(
        self,
        jobs: int | None,
        bar: Progress,
        cluster: "Cluster | None" = None,
        chunk_size: int | None = None,
    ) -> None:
        self._jobs, self._bar, self._cluster, self._chunk_size = jobs, bar, cluster, chunk_size

    def expect(self, games: int) -> None:
        """Add to the bar's total, or take from it."""
        self._bar.total += games

    def skip(self, games: int) -> None:
        """Count games that an earlier attempt played."""
        self._bar.advance(games)

    def finish(self) -> None:
        """Take the bar away, so that results can be printed."""
        self._bar.close()

    def parts(
        self, work: Work[Digest], games: range, cut_every: int | None = None
    ) -> contextlib.closing[Generator[Digest, None, None]]:
        """The digests of consecutive chunks, for a `with` block. Leaving it stops the games."""

        def digests() -> Generator[Digest, None, None]:
            cuts = Cuts(self._chunk_size, cut_every)
            with contextlib.closing(play_run(work, games, self._jobs, self._cluster, cuts)) as run:
                for done in run:
                    yield done.digest
                    self._bar.advance(len(done.games))

        return contextlib.closing(digests())

    def total(self, work: Work[Digest], games: int) -> Digest:
        """For digests that add up."""
        with self.parts(work, range(games)) as parts:
            return functools.reduce(operator.add, parts)

    def each(self, works: Sequence[Work[Digest]], games: int) -> list[Digest]:
        """Many small runs, each digested whole."""
        digests = play_each(works, range(games), self._jobs, self._cluster)
        self._bar.advance(games * len(works))
        return digests


@contextlib.contextmanager
def running(jobs: int | None, cluster: object, progress: bool | None) -> Iterator[Runner]:
    if jobs is not None:
        jobs = whole_number("The number of jobs", jobs, 1, _MAX_JOBS)
        if cluster is not None:
            raise InputError("Give a number of jobs or a cluster, not both.")
    with contextlib.ExitStack() as stack:
        connection = None
        if cluster is not None:
            from cardsim._running.cluster import connected

            connection = stack.enter_context(connected(cluster))
        yield Runner(jobs, stack.enter_context(Progress(progress)), connection)
