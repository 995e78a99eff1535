"""What evenness must not be bought with: more ties, less reward for skill, longer games."""

import math
import numbers
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from cardsim._common.errors import input_error
from cardsim._design.balance.allowed_edits import Floats
from cardsim._measure.changes import Change
from cardsim._measure.estimates import Estimate
from cardsim._measure.goals import Goal
from cardsim._measure.metrics import ROUNDS, SKILL, TIED_ROUNDS
from cardsim._measure.trials import Trial

GUARDS = (TIED_ROUNDS, SKILL, ROUNDS)
# The most that is ever given up, as no edit leaves a figure exactly as it was.
_TIES, _SHARE_OF_TIES, _SKILL, _SHARE_OF_ROUNDS = 0.003, 0.05, 0.005, 0.01
# Costs are in shares of the original variance of card effects.
_GIVING_UP, _FORBIDDEN, _MISSING_A_TARGET = 0.02, 30.0, 2.0


class Aims(NamedTuple):
    """By guard, in units of what may be given up, counted from the original and with more worse."""

    lowest: Floats
    highest: Floats
    # Per unit past what may be given up, squared. With none, any step past it is forbidden.
    slope: float | None = None

    def beyond(self, guards: Floats, margin: float) -> Floats:
        """How far each is past what may be given up. It is negative within that."""
        at_first = np.maximum(-self.highest, self.lowest).clip(0)
        missed = np.maximum(guards - self.highest + margin, self.lowest - guards)
        return np.asarray(missed - at_first - 1 + 2 * margin)

    def excess(self, guards: Floats, margin: float) -> Floats:
        return self.beyond(guards, margin).clip(0)

    def cost(self, unevenness: Floats | float, guards: Floats, margin: float = 0) -> Floats:
        """`unevenness` is a share of the original variance of card effects.

        `margin` aims inside the bounds, so that a small error does not land outside.
        """
        missed = np.maximum(guards - self.highest + margin, self.lowest - guards).clip(0)
        at_first = np.maximum(-self.highest, self.lowest).clip(0)
        price = np.where(at_first > 0, _MISSING_A_TARGET, _GIVING_UP)
        beyond = self.excess(guards, margin)
        wall = _FORBIDDEN * beyond if self.slope is None else self.slope * beyond * beyond
        less_even = _FORBIDDEN * np.maximum(unevenness - 1 + 2 * margin, 0) * at_first.any()
        return np.asarray(unevenness + missed @ price + wall.sum(axis=-1) + less_even)


Targets = Mapping[str, Goal]  # By the name of the metric.


def targets_of(tie_rate: float | None, rounds: float | None) -> Targets:
    """Ties are to be at most their target, and rounds as near to theirs as can be."""
    targets = {}
    if tie_rate is not None:
        targets[TIED_ROUNDS.name] = Goal(TIED_ROUNDS, high=tie_rate, is_own=True)
    if rounds is not None:
        if not (isinstance(rounds, numbers.Real) and 0 < rounds < math.inf):
            raise input_error(
                "balance.bad_rounds",
                "The target number of rounds must be above 0, such as 12, not {given}.",
                given=repr(rounds),
            )
        targets[ROUNDS.name] = Goal(ROUNDS, rounds, rounds, is_own=True)
    return targets


def allowances(original: Trial) -> list[Goal]:
    """Goals for the change in each guarded figure that was measured."""
    more_ties = max(_TIES, _SHARE_OF_TIES * TIED_ROUNDS.of(original).value)
    goals = [
        Goal(TIED_ROUNDS, high=more_ties),
        Goal(SKILL, low=-_SKILL),
        Goal(ROUNDS, high=_SHARE_OF_ROUNDS * ROUNDS.of(original).value),
    ]
    return [goal for goal in goals if goal.metric is not SKILL or original.skill]


class Guards:
    """Counts each from the original deck's figure, in allowances, with more being worse.

    Trials come by table, the main one first.
    """

    def __init__(self, original: Sequence[Trial], targets: Targets) -> None:
        self._kept = [
            (table, goal) for table, trial in enumerate(original) for goal in allowances(trial)
        ]
        self._original = np.array([estimate.value for estimate in self._estimates(original)])
        self._units = np.array([goal.ends[0] for _, goal in self._kept])
        lowest, highest = np.full(len(self._kept), -np.inf), np.zeros(len(self._kept))
        for index, (table, goal) in enumerate(self._kept):
            if not (target := targets.get(goal.metric.name)):
                continue
            wanted = (target.high - self._original[index]) / self._units[index]
            if table:  # A target is for the main table, and lifts the guard that opposes it.
                highest[index] = np.inf if target.high > goal.metric.of(original[0]).value else 0
            elif goal.metric is ROUNDS:
                lowest[index], highest[index] = wanted - 1 / 2, wanted + 1 / 2
            else:
                highest[index] = wanted
        self.aims = Aims(lowest, highest)

    def place(self, guard: int) -> tuple[int, Goal]:
        """Its table and its allowance."""
        return self._kept[guard]

    def _estimates(self, trials: Sequence[Trial]) -> list[Estimate]:
        return [goal.metric.of(trials[table]) for table, goal in self._kept]

    def of(self, trials: Sequence[Trial]) -> Floats:
        values = np.array([estimate.value for estimate in self._estimates(trials)])
        return np.asarray((values - self._original) / self._units)

    def noise(self, trials: Sequence[Trial]) -> Floats:
        variances = [
            estimate.errors and estimate.errors.variance for estimate in self._estimates(trials)
        ]
        return np.asarray(np.array(variances) / self._units**2)


def broken(
    before: Trial, changes: Mapping[str, Change], targets: Targets, surely: bool
) -> list[str]:
    """The guards that lost more than their allowance, unless a target asks for that.

    A loss must be detectable, and with `surely` even its smallest likely size must be too much.
    """
    names = []
    for allowance in allowances(before):
        name = allowance.metric.name
        change, target = changes[name], targets.get(name)
        is_detectable = change.difference.position(0, 0) in ("below", "above")
        seems_too_much = not allowance.low <= change.difference.value <= allowance.high
        is_too_much = (
            allowance.verdict_on(change.difference) == "missed" if surely else seems_too_much
        )
        if is_detectable and is_too_much and not (target and target.high >= change.before.value):
            names.append(name)
    return names
