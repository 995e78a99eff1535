"""Cutting a run into chunks that each take about the same time."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from cardsim._running.play.engines import AnyTable
from cardsim._running.play.work import Done

_THREAD_SECONDS, _SENT_SECONDS = 0.05, 0.5
_MAX_CHUNK, _MAX_GROWTH = 2**16, 64
# Starting worker processes takes a second or two, which a shorter run would not win back.
_WORTH_WORKERS_SECONDS = 5


class Cuts(NamedTuple):
    """Both are rounded to whole deals, or must be so."""

    size: int | None = None  # By default, each chunk takes about the same time.
    every: int | None = None  # No chunk crosses a multiple of this.


class Chunks:
    def __init__(self, games: range, table: AnyTable, cuts: Cuts, on_threads: bool) -> None:
        self.left, self.workers = games, 1
        self._deal, self._cuts = table.plan.games_per_deal, cuts
        self._seconds = _THREAD_SECONDS if on_threads else _SENT_SECONDS
        self._smallest = table.fewest_games
        self._size, self._pace = cuts.size or self._smallest, 0.0

    def __iter__(self) -> Iterator[range]:
        while self.left:
            size = self._size
            if self._cuts.size is None and self.workers > 1:
                # Smaller toward the end, so that the workers finish together.
                share = len(self.left) // (2 * self.workers)
                size = min(size, max(share, size // 8, self._smallest))
            size = -(-size // self._deal) * self._deal
            if self._cuts.every:
                size = min(size, self._cuts.every - self.left.start % self._cuts.every)
            games, self.left = self.left[:size], self.left[size:]
            yield games

    def expect(self, seconds: float) -> None:
        """For the whole run. A short one is spared the small chunks that find its pace."""
        self.learn(Done(self.left, seconds, None))

    def learn(self, done: Done[Any]) -> Done[Any]:
        self._pace = max(done.seconds, 1e-9) / len(done.games)
        if self._cuts.size is None:
            proven = max(self._size, len(done.games) * _MAX_GROWTH)
            size = min(int(self._seconds / self._pace), proven, _MAX_CHUNK)
            self._size = max(size, self._smallest)
        return done

    @property
    def is_worth_workers(self) -> bool:
        """Judged only once chunks are big enough to show the true pace."""
        is_warm = self._size * self._pace > self._seconds / 2
        return is_warm and self._pace * len(self.left) > _WORTH_WORKERS_SECONDS
