"""One deck under one set of rules at one table: how its games go, and what skill is worth."""

import functools
from collections.abc import Sequence
from dataclasses import astuple, dataclass

import numpy as np

from cardsim._analysis.statistics.ratios import Estimate, Ratio, by_deal
from cardsim._analysis.statistics.rows import WIN, rows_of, wins_by_seat
from cardsim._deck_io.intent import intent_of
from cardsim._design.measuring.lineups import FEWEST_GAMES, JUDGE, reseated, skill_plan
from cardsim._design.measuring.measures import (
    Measure,
    fair_share,
    joint_reach,
    measures_of,
    skill_of,
)
from cardsim._design.measuring.run_totals import RunTotals, totals_work
from cardsim._engine.scalar.state import CHECKPOINTS, NOBODY
from cardsim._running.plan import Plan
from cardsim._running.play.table import Chunk, Keep
from cardsim._running.play.work import Work
from cardsim._running.runner import Runner

_SKILL_PART = 0.3


@dataclass(frozen=True)
class Trial:
    plan: Plan
    play: RunTotals
    skill: RunTotals | None = None
    child: RunTotals | None = None

    @property
    def games(self) -> int:
        return sum(each.games for each in (self.play, self.skill, self.child) if each)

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

    @property
    def child_wins(self) -> Estimate:
        """Of the games that go to the child or to one chosen adult, the child's share."""
        assert self.child is not None
        adults = self.plan.players - 1
        finished = fair_share(self.plan, self.child) * self.plan.players
        shares = self.child.tally.strategies[0].share()
        return Estimate(*(each / (each + max(0, finished - each) / adults or 1) for each in shares))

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
        """Between the two nearest rounds, or a game a little longer would make the figure jump."""
        if not self.comebacks:
            return Ratio().share()
        middle, rounds = self.figure("rounds").value / 2, [*self.comebacks]
        ends = np.transpose([*self.comebacks.values()])
        return Estimate(*(float(np.interp(middle, rounds, each)) for each in ends))


def play_trials(
    runner: Runner, tables: Sequence[tuple[Plan, int]], with_skill: bool = True
) -> list[Trial]:
    """Each plan for so many games. A child plays too where the deck has a goal for one."""
    runs: list[list[tuple[Work[RunTotals], int]]] = []
    for plan, games in tables:
        digest = functools.partial(_totals_with_comebacks, plan)
        runs.append([(Work(plan, digest, Keep(details=True)), games)])
        if with_skill:
            fewer = max(FEWEST_GAMES, round(games * _SKILL_PART))
            runs[-1].append((totals_work(skill_plan(plan), of_cards=False), fewer))
            if intent_of(plan.deck).child_wins:
                family = reseated(plan, ["child", JUDGE])
                runs[-1].append((totals_work(family, of_cards=False), games))
    every = [run for its in runs for run in its]
    runner.expect(sum(games for _, games in every))
    totals = iter(runner.totals(every))
    return [
        Trial(plan, *(next(totals) for _ in its))
        for (plan, _), its in zip(tables, runs, strict=True)
    ]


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
