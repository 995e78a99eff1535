"""A job's context: it plays one run after another on the same workers, and reports progress."""

import contextlib
import dataclasses
from collections.abc import Callable, Generator, Sequence
from typing import Any

from cardsim._common.context import check_cancelled
from cardsim._common.errors import input_error
from cardsim._common.progress import STORING, Progress
from cardsim._running.parallel.cluster import Cluster
from cardsim._running.parallel.dispatch import play_runs
from cardsim._running.parallel.local import find_workers
from cardsim._running.play.work import Digest, Played, Work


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

    def play(
        self, runs: Sequence[tuple[Work[Digest], range]], cut_every: int | None = None
    ) -> contextlib.closing[Generator[Played[Digest], None, None]]:
        """The chunks of the runs in order, for a `with` block. Leaving it stops the games.

        No chunk crosses a multiple of `cut_every`, which must be whole deals.
        """

        def chunks() -> Generator[Played[Digest], None, None]:
            self.advance(0)
            limited = [(self._limited(work), games) for work, games in runs]
            games_ahead = self._total - self._done
            results = play_runs(limited, self._jobs, self._cluster(), cut_every, games_ahead)
            with contextlib.closing(results):
                for played in results:
                    yield played
                    self.advance(len(played.games))

        return contextlib.closing(chunks())

    def totals(
        self,
        runs: Sequence[tuple[Work[Digest], int]],
        estimate: Callable[[list[Digest]], object] | None = None,
    ) -> list[Digest]:
        """The sum of each work's digests over so many games, which must be at least one.

        `estimate` makes the job's result so far from the totals of the runs that have begun.
        """
        totals: list[Any] = []
        with self.play([(work, range(games)) for work, games in runs]) as chunks:
            for played in chunks:
                if played.games.start:
                    totals[-1] = totals[-1] + played.digest
                else:
                    totals.append(played.digest)
                if estimate is not None:
                    self.estimate = estimate(totals)
        return totals

    def _limited(self, work: Work[Digest]) -> Work[Digest]:
        chunk_size = work.chunk_size or self._chunk_size
        return dataclasses.replace(work, time_limit=self._time_limit, chunk_size=chunk_size)
