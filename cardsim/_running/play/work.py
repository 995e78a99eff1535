"""One chunk of a run's games, played and boiled down wherever it was sent."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from cardsim._common.errors import StrategyError
from cardsim._running.plan import Plan
from cardsim._running.play.engines import AnyTable
from cardsim._running.play.hanging import OverdueError
from cardsim._running.play.table import NO_SIGNAL, Chunk, Keep, Signal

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
    work: Work[Digest], table: AnyTable, games: range, signal: Signal = NO_SIGNAL
) -> Played[Digest]:
    start = time.perf_counter()
    outcome: Digest | StrategyError
    try:
        outcome = work.digest(table.play(games, work.keep, signal, work.time_limit))
    except StrategyError as failure:
        # Games in play side by side can fail out of order, so look for an earlier failure.
        outcome = failure
        is_worth_looking = table.slots > 1 and not isinstance(failure, OverdueError)
        while is_worth_looking and (earlier_games := range(games.start, outcome.game or 0)):
            try:
                table.play(earlier_games, Keep(), signal, work.time_limit)
                break
            except StrategyError as earlier:
                outcome = earlier
    return Played(games, time.perf_counter() - start, outcome)
