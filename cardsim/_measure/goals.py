"""Goals: the range in which a metric should lie, and whether it does."""

import math
from collections.abc import Iterable
from typing import Literal, NamedTuple

from cardsim._game import Intent

from . import metrics
from .estimates import Estimate
from .metrics import Metric
from .trials import Trial, Trials

Verdict = Literal["met", "missed", "unclear"]
WORST_FIRST: list[Verdict] = ["missed", "unclear", "met"]
_NEAR = 0.35  # A figure is truly near its limit if its interval is within this part of that.


class Goal(NamedTuple):
    metric: Metric
    low: float = -math.inf
    high: float = math.inf
    is_own: bool = False  # Whether the designer set it.

    @property
    def ends(self) -> list[float]:
        return [end for end in (self.low, self.high) if math.isfinite(end)]

    def verdict_on(self, estimate: Estimate) -> Verdict:
        match estimate.position(self.low, self.high):
            case "within":
                return "met"
            case "unclear":
                return "unclear"
        return "missed"

    def verdict(self, trial: Trial) -> Verdict:
        verdict = self.verdict_on(self.metric.of(trial))
        return "unclear" if verdict == "met" and is_cut_off(trial) else verdict

    def is_unclear(self, trial: Trial) -> bool:
        return self.verdict(trial) == "unclear"

    def lacks_games(self, trial: Trial) -> bool:
        """Whether it is unclear for too few games, and not for lying truly near its limit."""
        estimate = self.metric.of(trial)
        is_vague = estimate.high - estimate.low > _NEAR * self.nearest_end(trial)
        return is_vague and self.verdict_on(estimate) == "unclear" and not is_cut_off(trial)

    def nearest_end(self, trial: Trial) -> float:
        is_high = self.low == -math.inf or self.metric.of(trial).value > (self.low + self.high) / 2
        return self.high if is_high else self.low

    def tables_where(self, verdict: Verdict, trials: Trials) -> dict[float, list[int]]:
        """The sizes of table with this verdict, by the end of the range that is at issue."""
        tables: dict[float, list[int]] = {}
        for players, trial in trials.items():
            if self.verdict_on(self.metric.of(trial)) == verdict:
                tables.setdefault(self.nearest_end(trial), []).append(players)
        return tables

    def excess(self, trial: Trial) -> Estimate:
        """How far the figure is past the nearest end. Within the range, it is negative."""
        end = self.nearest_end(trial)
        value, low, high = self.metric.of(trial).less(end)
        return Estimate(value, low, high) if end == self.high else Estimate(-value, -high, -low)


# The usual limits, which are our own choice.
FAIR_SEATS = Goal(metrics.SEAT_GAP, high=0.08)
SKILL_PAYS = Goal(metrics.SKILL_LEAD, low=0.05)
ENOUGH_ROUNDS = Goal(metrics.ROUNDS, low=5)
UNDER_AN_HOUR = Goal(metrics.MINUTES, high=60)
GAMES_FINISH = Goal(metrics.UNFINISHED, high=0.01)
FEW_TIES = Goal(metrics.TIED_ROUNDS, high=0.15)
FEW_DRAWS = Goal(metrics.DRAWN_GAMES, high=0.1)
COMEBACKS_HAPPEN = Goal(metrics.COMEBACKS, low=0.15)
NOBODY_WAITS = Goal(metrics.SITTING_OUT, high=0.1)
CHOICES_MATTER = Goal(metrics.REAL_CHOICES, low=0.45)
OPEN_LATE = Goal(metrics.STILL_OPEN, low=0.1)


def is_cut_off(trial: Trial) -> bool:
    """Games that were stopped unfinished would pass for fair, short and seldom drawn."""
    return GAMES_FINISH.verdict_on(metrics.UNFINISHED.of(trial)) == "missed"


def goals_for(intent: Intent) -> list[Goal]:
    """The usual limits, with the designer's goals in the place of those on the same figure."""

    def at_most(usual: Goal, high: float | None) -> Goal:
        return usual if high is None else usual._replace(high=high, is_own=True)

    goals = [at_most(FAIR_SEATS, intent.seat_gap), SKILL_PAYS]
    if intent.child_wins:
        low, high = intent.child_wins
        goals.append(
            Goal(metrics.CHILD_WINS, low or -math.inf, high if high < 1 else math.inf, True)
        )
    if intent.minutes:
        low, high = intent.minutes
        goals.append(Goal(metrics.MINUTES, low or -math.inf, high, True))
    else:
        goals += [ENOUGH_ROUNDS, UNDER_AN_HOUR]
    goals += [GAMES_FINISH, NOBODY_WAITS, CHOICES_MATTER, at_most(FEW_TIES, intent.tie_rate)]
    goals += [FEW_DRAWS, COMEBACKS_HAPPEN, OPEN_LATE]
    return [goal for goal in goals if goal.ends]


def worst(verdicts: Iterable[Verdict]) -> Verdict:
    return min(verdicts, key=WORST_FIRST.index, default="met")
