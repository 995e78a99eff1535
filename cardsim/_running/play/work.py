"""One chunk of a run's games, played and boiled down wherever it was sent."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from cardsim._common.errors import StrategyError
from cardsim._running.plan import Plan
from cardsim._running.play.engines import AnyTable
from cardsim._running.play.hanging import OverdueError
from cardsim._running.play.table import Chunk, Keep, Table

Digest = TypeVar("Digest")


@dataclass(frozen=True)
class Work(Generic[Digest]):
    """What to play, and how to boil each chunk down where it was played."""

    plan: Plan
    digest: Callable[[Chunk], Digest]
    keep: Keep
    time_limit: float | None = None  # In seconds, for one decision.
    # In games, rounded up to whole deals. By default, each chunk takes about the same time.
    chunk_size: int | None = None


@dataclass
class Played(Generic[Digest]):
    """A finished chunk."""

    games: range
    seconds: float
    outcome: Digest | StrategyError
    run: int = 0  # Its run's place among those that were played together.

    @property
    def digest(self) -> Digest:
        """A failure is raised when its turn comes, so a run reports the same one however spread."""
        if isinstance(self.outcome, StrategyError):
            raise self.outcome
        return self.outcome


def play_chunk(
    work: Work[Digest], table: AnyTable, games: range, signal: NDArray[np.int64] | None = None
) -> Played[Digest]:
    def play(games: range, keep: Keep) -> Chunk:
        if isinstance(table, Table):
            return table.play(games, keep, signal, work.time_limit)
        return table.play(games, keep, signal)

    start = time.perf_counter()
    outcome: Digest | StrategyError
    try:
        outcome = work.digest(play(games, work.keep))
    except OverdueError as failure:
        outcome = failure
    except StrategyError as failure:
        outcome = _earliest(failure, play, games.start) if table.slots > 1 else failure
    return Played(games, time.perf_counter() - start, outcome)


def _earliest(
    failure: StrategyError, play: Callable[[range, Keep], Chunk], first_game: int
) -> StrategyError:
    """Games in play side by side can fail out of order."""
    while failure.game is not None and failure.game > first_game:
        try:
            play(range(first_game, failure.game), Keep())
            break
        except StrategyError as earlier:
            failure = earlier
    return failure
