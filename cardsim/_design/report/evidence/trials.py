"""One deck under one set of rules at one table: how its games go, and what skill is worth."""

import functools
from dataclasses import astuple, dataclass

import numpy as np

from cardsim._analysis.statistics.ratios import Estimate, Ratio, by_deal
from cardsim._analysis.statistics.rows import WIN, rows_of, wins_by_seat
from cardsim._design.measuring.lineups import skill_plan
from cardsim._design.measuring.measures import (
    Measure,
    fair_share,
    joint_reach,
    measures_of,
    skill_of,
)
from cardsim._design.measuring.run_totals import RunTotals, play_totals, totals_work
from cardsim._game.engine.state import CHECKPOINTS, NOBODY
from cardsim._running.plan import Plan
from cardsim._running.play.table import Chunk, Keep
from cardsim._running.play.work import Work
from cardsim._running.runner import Runner


@dataclass(frozen=True)
class Trial:
    plan: Plan
    play: RunTotals
    skill: RunTotals | None

    @functools.cached_property
    def measures(self) -> dict[str, Measure]:
        found = measures_of(self.plan, self.play)
        if self.skill is not None:
            found["skill"] = skill_of(skill_plan(self.plan), self.skill)
        return found

    def figure(self, name: str) -> Estimate:
        return self.measures[name].estimate

    @property
    def fair_share(self) -> float:
        return fair_share(self.plan, self.play)

    @property
    def seats(self) -> list[Estimate]:
        return [ratio.share() for ratio in self.play.tally.seats]

    @property
    def best_and_worst_seats(self) -> tuple[int, int]:
        shares = [seat.value for seat in self.seats]
        return shares.index(max(shares)), shares.index(min(shares))

    @property
    def seat_gap(self) -> Estimate:
        """The best seat's share less the worst's. Its interval allows for picking the extremes."""
        reach = joint_reach(self.plan.players)
        shares, lows, highs = zip(*(r.share(reach) for r in self.play.tally.seats), strict=True)
        return Estimate(
            max(shares) - min(shares), max(0.0, max(lows) - min(highs)), max(highs) - min(lows)
        )

    @property
    def fair_share_against_random(self) -> float:
        assert self.skill is not None
        return fair_share(self.plan, self.skill)

    @functools.cached_property
    def comebacks(self) -> dict[int, Estimate]:
        """By round: the share of wins that do not go to the one player in front after it."""
        ratios = zip(CHECKPOINTS, self.play.ratios("comebacks"), strict=True)
        return {after: ratio.share() for after, ratio in ratios if ratio.whole}

    def round_at(self, part: float) -> int | None:
        """Of the rounds in `comebacks`, the nearest to this part of an average game."""
        wanted = part * self.figure("rounds").value
        return min(self.comebacks, key=lambda after: abs(after - wanted), default=None)

    @property
    def halfway(self) -> int | None:
        return self.round_at(0.5)

    @property
    def halfway_comebacks(self) -> Estimate:
        return Ratio().share() if self.halfway is None else self.comebacks[self.halfway]


@dataclass(frozen=True)
class Order:
    """A trial that is yet to be played."""

    plan: Plan
    games: int
    skill_games: int = 0

    def played(self, runner: Runner) -> Trial:
        digest = functools.partial(_totals_with_comebacks, self.plan)
        play = runner.total(Work(self.plan, digest, Keep(details=True)), self.games)
        skill = None
        if self.skill_games:
            skill = play_totals(runner, skill_plan(self.plan), self.skill_games, of_cards=False)
        return Trial(self.plan, play, skill)


def _totals_with_comebacks(plan: Plan, chunk: Chunk) -> RunTotals:
    plain = totals_work(plan, of_cards=False).digest(chunk)
    rows = rows_of(chunk, plan.players)
    wins, rounds = wins_by_seat(rows), np.where(rows["winners"] != 0, rows["rounds"], 0)
    games = np.arange(len(rounds))
    comebacks = np.zeros((len(CHECKPOINTS), len(astuple(Ratio()))), np.int64)
    for index in np.flatnonzero(rounds.max() > np.array(CHECKPOINTS)):
        in_front = rows["in_front"][index]
        counted = (in_front != NOBODY) & (rounds > CHECKPOINTS[index])
        lost, stakes = (WIN - wins[in_front, games]) * counted, WIN * counted
        size = plan.games_per_deal
        comebacks[index] = astuple(Ratio.of(by_deal(lost, size), by_deal(stakes, size)))
    return RunTotals(plain.tally, plain.sums | {"comebacks": comebacks})
