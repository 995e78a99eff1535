"""One chunk of a run's games: choosing its engine, playing it and boiling it down.

The two engines play the same games, so only time is at stake in the choice.
"""

import os
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from cardsim._common import Message, StrategyError, input_error
from cardsim._engine import add_to_count, play_games, say_once
from cardsim._strategies import IN_LANES

from ..plan import MAX_GAMES, Plan
from .lane_table import LaneTable, lane_table
from .matches import as_matches, games_behind
from .table import NO_SIGNAL, Chunk, GameFailedError, Keep, Signal, Table

VARIABLE = "CARDSIM_ENGINE"
# Rough figures, which only have to get the order of things right.
_TURN_SECONDS = 40e-9
_TURNS_PER_ROUND = 4
_SCALAR_ENGINE_SECONDS = 5
_SCALAR_STRATEGY_SECONDS = 0.35
_CLEARLY_QUICKER = 1.2
_TICK_SECONDS = 0.1

AnyTable = Table | LaneTable
Digest = TypeVar("Digest")


@dataclass(frozen=True)
class Work(Generic[Digest]):
    """What to play, and how to boil each chunk down where it was played."""

    plan: Plan
    digest: Callable[[Chunk], Digest]
    keep: Keep = Keep()  # noqa: RUF009 (It is a tuple.)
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
    is_match = work.plan.games_in_match > 1
    singles = games_behind(work.plan, games) if is_match else games
    try:
        chunk = table.play(singles, work.keep, signal, work.time_limit)
        outcome = work.digest(as_matches(work.plan, games, chunk) if is_match else chunk)
    except StrategyError as failure:
        outcome = failure
        # Games in play side by side can fail out of order, so look for an earlier failure.
        while (
            isinstance(outcome, GameFailedError)
            and table.slots > 1
            and outcome.game > singles.start
        ):
            try:
                table.play(range(singles.start, outcome.game), Keep(), signal, work.time_limit)
                break
            except StrategyError as earlier:
                outcome = earlier
    return Played(games, time.perf_counter() - start, outcome)


def expected_seconds(plan: Plan, games: int, table: AnyTable | None) -> float:
    """On one core, for strategies as quick as those that lanes can play."""
    cards = len(plan.deck)
    rounds = cards / _TURNS_PER_ROUND
    if plan.rules.mode == "full":
        rounds += min(cards * cards / 7, plan.rules.max_rounds)
    seconds = rounds * _TURNS_PER_ROUND * _TURN_SECONDS
    games *= plan.games_in_match
    if isinstance(table, LaneTable):  # Lanes stand idle while the last games end.
        return seconds * (games + table.shape.width) / table.speed_up
    return seconds * games


def choose_table(plan: Plan, keep: Keep, games: int, games_ahead: int) -> AnyTable:
    """`games_ahead` is all that the job has yet to play, over which compiling can be repaid."""
    if plan.variant:
        return scalar_table(plan)
    forced = os.environ.get(VARIABLE, "").strip().lower()
    if forced not in ("", "auto", "lanes", "scalar"):
        raise input_error(
            "running.bad_engine",
            "{variable} must be lanes, scalar or auto, not {given!r}.",
            variable=VARIABLE,
            given=forced,
        )
    lanes = None if forced == "scalar" or keep.logs else lane_table(plan.of_games)
    if lanes is None and forced == "lanes":
        say_once(
            Message(
                "running.not_in_lanes",
                "Although {variable} is lanes, the scalar engine plays some games: lanes cannot "
                "take their strategies, the size of their values, or their records.",
                variable=VARIABLE,
            )
        )
    if lanes is None or (forced != "lanes" and lanes.speed_up < _CLEARLY_QUICKER):
        return scalar_table(plan)
    compiling = lanes.compile_seconds
    if not play_games.is_compiled:
        kinds = {type(strategy) for strategy in plan.strategies}
        compiling -= _SCALAR_ENGINE_SECONDS + _SCALAR_STRATEGY_SECONDS * len(kinds)
    saved = expected_seconds(plan, games, None) - expected_seconds(plan, games, lanes)
    saved /= os.cpu_count() or 1
    if forced == "lanes" or saved * max(1, games_ahead / games) > compiling:
        return lanes.loaded()
    # No one run may repay compiling, though many would. So what each loses is added up.
    ticks_lost = int(saved / _TICK_SECONDS)
    if ticks_lost > 0 and add_to_count(str(lanes.shape), ticks_lost) * _TICK_SECONDS > compiling:
        return lanes.loaded()
    return scalar_table(plan)


def scalar_table(plan: Plan) -> Table:
    if plan.variant:
        from .variant_table import VariantTable

        return VariantTable(plan.of_games)
    return Table(plan.of_games)


def expect_plans(plans: Sequence[Plan]) -> None:
    """If one needs the scalar engine, lanes must not be compiled in the hope of sparing it."""
    if not all(type(strategy) in IN_LANES for plan in plans for strategy in plan.strategies):
        play_games.load()


def expect_endless_games(plan: Plan) -> None:
    """Compile whichever engine is quickest, though no one job would repay it."""
    choose_table(plan, Keep(), MAX_GAMES, MAX_GAMES)
