"""What evenness must not be bought with: more ties, less reward for skill, longer games."""

import math
import numbers
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from cardsim._common.errors import input_error
from cardsim._design.balance.allowed_edits import Floats
from cardsim._design.measuring.measures import Change, Measure

_WORSE = {"tied_rounds": 1, "skill": -1, "rounds": 1}  # The direction of each guard.
GUARDS = tuple(_WORSE)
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


class Targets(NamedTuple):
    tie_rate: float | None = None  # At most.
    rounds: float | None = None  # As near as can be.

    def check(self) -> None:
        if self.rounds is not None and not (
            isinstance(self.rounds, numbers.Real) and 0 < self.rounds < math.inf
        ):
            raise input_error(
                "balance.bad_rounds",
                "The target number of rounds must be above 0, such as 12, not {given}.",
                given=repr(self.rounds),
            )


def allowances(original: Mapping[str, Measure]) -> dict[str, float]:
    return {
        "tied_rounds": max(_TIES, _SHARE_OF_TIES * original["tied_rounds"].estimate.value),
        "skill": _SKILL,
        "rounds": _SHARE_OF_ROUNDS * original["rounds"].estimate.value,
    }


class Guards:
    """Counts each from the original deck's figure, in allowances, with more being worse.

    Measures come by table, the main one first. The others' need no skill.
    """

    def __init__(self, original: Sequence[Mapping[str, Measure]], targets: Targets) -> None:
        self._kept = [(n, name) for n, its in enumerate(original) for name in GUARDS if name in its]
        self._original = np.array([each.estimate.value for each in self._measures(original)])
        units = [allowances(original[table])[name] * _WORSE[name] for table, name in self._kept]
        self._units = np.array(units)
        lowest, highest = np.full(len(units), -np.inf), np.zeros(len(units))
        for index, (table, name) in enumerate(self._kept):
            target = {"tied_rounds": targets.tie_rate, "rounds": targets.rounds}.get(name)
            if target is None:
                continue
            wanted = (target - self._original[index]) / units[index]
            if table:  # A target is for the main table, and lifts the guard that opposes it.
                highest[index] = np.inf if target > original[0][name].estimate.value else 0
            elif name == "rounds":
                lowest[index], highest[index] = wanted - 1 / 2, wanted + 1 / 2
            else:
                highest[index] = wanted
        self.aims = Aims(lowest, highest)

    def place(self, guard: int) -> tuple[int, str, float]:
        """Its table, its name, and its allowance."""
        return *self._kept[guard], float(self._units[guard])

    def _measures(self, tables: Sequence[Mapping[str, Measure]]) -> list[Measure]:
        return [tables[table][name] for table, name in self._kept]

    def of(self, tables: Sequence[Mapping[str, Measure]]) -> Floats:
        values = np.array([each.estimate.value for each in self._measures(tables)])
        return np.asarray((values - self._original) / self._units)

    def noise(self, tables: Sequence[Mapping[str, Measure]]) -> Floats:
        variances = [each.errors @ each.errors + each.grain**2 for each in self._measures(tables)]
        return np.asarray(np.array(variances) / self._units**2)


def broken(changes: Mapping[str, Change], targets: Targets, surely: bool) -> list[str]:
    """The guards that lost more than their allowance, unless a target asks for that.

    A loss must be detectable, and with `surely` even its smallest likely size must be too much.
    """
    allowed = allowances({name: each.before for name, each in changes.items()})
    wanted, found = (targets.tie_rate, None, targets.rounds), []
    for (name, worse), target in zip(_WORSE.items(), wanted, strict=True):
        if name in changes and (target is None or target < changes[name].before.estimate.value):
            loss, *ends = (worse * each for each in changes[name].interval())
            if min(ends) > 0 and (min(ends) if surely else loss) > allowed[name]:
                found.append(name)
    return found
