"""What evenness must not be bought with: more ties, less reward for skill, longer games."""

import math
import numbers
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from cardsim._common.errors import input_error
from cardsim._design.balance.search import Aims
from cardsim._design.balance.surrogate import Floats
from cardsim._design.measuring.measures import Change, Measure

GUARDS = ("tied_rounds", "skill", "rounds")
_WORSE = np.array([1, -1, 1])  # The direction of each.
# The most that is ever given up, as no edit leaves a figure exactly as it was.
_TIES, _SHARE_OF_TIES, _SKILL, _SHARE_OF_ROUNDS = 0.003, 0.05, 0.005, 0.01


class Targets(NamedTuple):
    tie_rate: float | None = None  # At most.
    rounds: float | None = None  # As near as can be.

    def check(self) -> None:
        for value, highest, code in (
            (self.tie_rate, 1, "balance.bad_tie_rate"),
            (self.rounds, math.inf, "balance.bad_rounds"),
        ):
            if value is not None and not (isinstance(value, numbers.Real) and 0 < value < highest):
                raise input_error(code, given=repr(value))


def allowances(original: Mapping[str, Measure]) -> dict[str, float]:
    return {
        "tied_rounds": max(_TIES, _SHARE_OF_TIES * original["tied_rounds"].estimate.value),
        "skill": _SKILL,
        "rounds": _SHARE_OF_ROUNDS * original["rounds"].estimate.value,
    }


class Guards:
    """Counts each from the original deck's figure, in allowances, with more being worse."""

    def __init__(self, original: Mapping[str, Measure], targets: Targets) -> None:
        self._original = _values(original)
        self._units = np.array([allowances(original)[name] for name in GUARDS]) * _WORSE
        lowest, highest = np.full(len(GUARDS), -np.inf), np.zeros(len(GUARDS))
        if targets.tie_rate is not None:
            highest[0] = (targets.tie_rate - self._original[0]) / self._units[0]
        if targets.rounds is not None:
            wanted = (targets.rounds - self._original[2]) / self._units[2]
            lowest[2], highest[2] = wanted - 1 / 2, wanted + 1 / 2
        self.aims = Aims(lowest, highest)

    def of(self, measures: Mapping[str, Measure]) -> Floats:
        return np.asarray((_values(measures) - self._original) / self._units)

    def noise(self, measures: Mapping[str, Measure]) -> Floats:
        variances = [
            measures[n].errors @ measures[n].errors + measures[n].grain ** 2 for n in GUARDS
        ]
        return np.asarray(np.array(variances) / self._units**2)


def _values(measures: Mapping[str, Measure]) -> Floats:
    return np.array([measures[name].estimate.value for name in GUARDS])


def broken(changes: Mapping[str, Change], targets: Targets, surely: bool) -> list[str]:
    """The guards that lost more than their allowance, unless a target asks for that.

    A loss must be detectable, and with `surely` even its smallest likely size must be too much.
    """
    allowed = allowances({name: each.before for name, each in changes.items()})
    wanted, found = (targets.tie_rate, None, targets.rounds), []
    for name, worse, target in zip(GUARDS, _WORSE, wanted, strict=True):
        if name in changes and (target is None or target < changes[name].before.estimate.value):
            loss, *ends = (worse * each for each in changes[name].interval())
            if min(ends) > 0 and (min(ends) if surely else loss) > allowed[name]:
                found.append(name)
    return found
