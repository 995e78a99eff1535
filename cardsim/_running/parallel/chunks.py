"""Cutting a run into chunks that each take about the same time."""

import functools
from collections.abc import Iterator
from typing import Any

from cardsim._running.play.engines import AnyTable, choose_table, expected_seconds
from cardsim._running.play.lane_table import LaneTable
from cardsim._running.play.work import Played, Work

# What a chunk should take: on a thread that runs compiled code, and anywhere else.
THREAD_SECONDS, _USUAL_SECONDS = 0.05, 0.5
_MAX_CHUNK, _MAX_GROWTH = 2**16, 64
# Starting worker processes takes a second or two, which a shorter run would not win back.
_WORTH_WORKERS_SECONDS = 5


class Chunks:
    """The ranges of games of one run. They start small, and grow as the run's pace is learnt."""

    def __init__(
        self, run: int, work: Work[Any], games: range, cut_every: int | None, games_ahead: int
    ) -> None:
        self.run, self.work, self.left = run, work, games
        self.workers = 1  # With more, chunks shrink toward the end, so that all finish together.
        self.chunk_seconds = _USUAL_SECONDS
        self.may_guess_pace = False  # That spares a short run the small chunks that measure it.
        self._cut_every, self._games_ahead = cut_every, games_ahead
        self._size, self._game_seconds = 0, 0.0

    @functools.cached_property
    def table(self) -> AnyTable:
        """Made on first use, so that workers can meanwhile play the runs before this one."""
        return choose_table(self.work.plan, self.work.keep, len(self.left), self._games_ahead)

    @property
    def in_lanes(self) -> bool:
        return isinstance(self.table, LaneTable)

    @property
    def expected_seconds(self) -> float:
        """It can be trusted only for lanes."""
        return expected_seconds(self.work.plan, len(self.left), self.table)

    def __iter__(self) -> Iterator[range]:
        smallest, deal = self.table.fewest_games, self.work.plan.games_per_deal
        if self.may_guess_pace and self.in_lanes:
            self._learn_pace(len(self.left), self.expected_seconds)
        while self.left:
            size = self._size
            if self.workers > 1:
                share = len(self.left) // (2 * self.workers)
                size = min(size, max(share, size // 8))
            size = self.work.chunk_size or max(size, smallest)
            size += -size % deal  # Up to whole deals.
            if self._cut_every:
                size = min(size, self._cut_every - self.left.start % self._cut_every)
            games, self.left = self.left[:size], self.left[size:]
            yield games

    def accept(self, played: Played[Any]) -> Played[Any]:
        """Learn from one of this run's chunks, and mark it as such."""
        self._learn_pace(len(played.games), played.seconds)
        played.run = self.run
        return played

    def _learn_pace(self, games: int, seconds: float) -> None:
        self._game_seconds = max(seconds, 1e-9) / games
        proven = max(self._size, games * _MAX_GROWTH)
        size = min(int(self.chunk_seconds / self._game_seconds), proven, _MAX_CHUNK)
        self._size = max(size, self.table.fewest_games)

    @property
    def is_worth_workers(self) -> bool:
        """Judged only once chunks are big enough to show the true pace."""
        is_warm = self._size * self._game_seconds > self.chunk_seconds / 2
        return is_warm and self._game_seconds * len(self.left) > _WORTH_WORKERS_SECONDS
