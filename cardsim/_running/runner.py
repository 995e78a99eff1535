"""A job's context: it plays one run after another on the same workers, and reports progress."""

import contextlib
import dataclasses
from collections.abc import Callable, Generator, Sequence
from typing import Any, cast

from cardsim._common.context import check_cancelled
from cardsim._common.errors import input_error
from cardsim._common.progress import STORING, Progress
from cardsim._running.parallel.chunks import Cuts
from cardsim._running.parallel.cluster import Cluster
from cardsim._running.parallel.dispatch import play_each, play_run, play_runs
from cardsim._running.parallel.local import find_workers
from cardsim._running.play.work import Digest, Work


class Runner:
    """`cluster` is asked when there are games to play, so bad input never waits for a network."""

    def __init__(
        self,
        jobs: int | None,
        report: Callable[[Progress], object],
        cluster: Callable[[], Cluster | None] = lambda: None,
        chunk_size: int | None = None,
        time_limit: float | None = None,
    ) -> None:
        self._jobs, self._report, self._time_limit = jobs, report, time_limit
        self._cluster, self._chunk_size = cluster, chunk_size
        self._done = self._total = 0
        self.stage = "playing"
        self.estimate: Any = None

    def expect(self, games: int) -> None:
        """Add to the job's total, or take from it."""
        self._total += games

    def advance(self, games: int) -> None:
        """Also for games that an earlier attempt played."""
        self._done += games
        if self._total:
            self._report(Progress(self.stage, self._done, self._total, self.estimate))
        check_cancelled()

    def storing(self, result: object) -> None:
        """Hand over the result before it is written, so that a failure to write cannot lose it."""
        self.stage, self.estimate = STORING, result
        self.advance(0)

    def thread_count(self, most: int) -> int:
        """For work that cannot leave this process."""
        if self._cluster() is not None:
            raise input_error(
                "running.no_cluster",
                "A network is trained on one machine, since it learns after every few games. "
                "Leave out {cluster=}.",
            )
        return find_workers(self._jobs, True, most).size

    def _limited(self, work: Work[Digest]) -> Work[Digest]:
        return dataclasses.replace(work, time_limit=self._time_limit)

    def parts(
        self, work: Work[Digest], games: range, cut_every: int | None = None
    ) -> contextlib.closing[Generator[Digest, None, None]]:
        """The digests of consecutive chunks, for a `with` block. Leaving it stops the games."""

        def digests() -> Generator[Digest, None, None]:
            self.advance(0)
            cuts = Cuts(self._chunk_size, cut_every)
            run = play_run(
                self._limited(work),
                games,
                self._jobs,
                self._cluster(),
                cuts,
                self._total - self._done,
            )
            with contextlib.closing(run):
                for done in run:
                    yield done.digest
                    self.advance(len(done.games))

        return contextlib.closing(digests())

    def total(
        self, work: Work[Digest], games: int, estimate: Callable[[Digest], object] | None = None
    ) -> Digest:
        """For digests that add up. `estimate` makes the job's result from those so far."""
        total: Any = None
        with self.parts(work, range(games)) as parts:
            for part in parts:
                total = part if total is None else total + part
                if estimate is not None:
                    self.estimate = estimate(total)
        return cast(Digest, total)

    def totals(self, runs: Sequence[tuple[Work[Digest], int]]) -> list[Digest]:
        """The total of each work over so many games. For short runs it is quicker than `total`."""
        totals: list[Any] = []
        runs = [(self._limited(work), games) for work, games in runs]
        self.advance(0)
        ahead, cuts = self._total - self._done, Cuts(self._chunk_size)
        with contextlib.closing(play_runs(runs, self._jobs, self._cluster(), cuts, ahead)) as run:
            for done in run if runs else ():
                totals.append(totals.pop() + done.digest if done.games.start else done.digest)
                self.advance(len(done.games))
        return totals

    def each(self, works: Sequence[Work[Digest]], games: int) -> list[Digest]:
        """Many small runs, each digested whole."""
        digests, works = [], [*map(self._limited, works)]
        with contextlib.closing(play_each(works, range(games), self._jobs, self._cluster())) as run:
            for done in run:
                digests.append(done.digest)
                self.advance(games)
        return digests
