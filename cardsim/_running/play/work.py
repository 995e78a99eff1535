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
from cardsim._running.play.table import Chunk, Keep

Digest = TypeVar("Digest")


@dataclass(frozen=True)
class Work(Generic[Digest]):
    """What to play, and how to boil each chunk down where it was played."""

    plan: Plan
    digest: Callable[[Chunk], Digest]
    keep: Keep


@dataclass
class Done(Generic[Digest]):
    games: range
    seconds: float
    outcome: Digest | StrategyError

    @property
    def digest(self) -> Digest:
        """A failure is raised when its turn comes, so a run reports the same one however spread."""
        if isinstance(self.outcome, StrategyError):
            raise self.outcome
        return self.outcome


def play_chunk(
    work: Work[Digest], table: AnyTable, games: range, signal: NDArray[np.int64] | None = None
) -> Done[Digest]:
    start = time.perf_counter()
    outcome: Digest | StrategyError
    try:
        outcome = work.digest(table.play(games, work.keep, signal))
    except StrategyError as failure:
        outcome = _earliest(failure, table, games.start, signal)
    return Done(games, time.perf_counter() - start, outcome)


def _earliest(
    failure: StrategyError, table: AnyTable, first_game: int, signal: NDArray[np.int64] | None
) -> StrategyError:
    """Games in play side by side can fail out of order."""
    while table.slots > 1 and failure.game is not None and failure.game > first_game:
        try:
            table.play(range(first_game, failure.game), Keep(), signal)
            break
        except StrategyError as earlier:
            failure = earlier
    return failure
