"""The generalised sequential probability ratio test, over deals played from both seats."""

import math
import numbers
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from cardsim._common.errors import input_error
from cardsim._research.tournaments.ratings import expected_score

Verdict = Literal["better", "not better", "undecided"]

_MAX_ELO = 1000
# The score over a deal's two games, by its points.
_SCORES = np.linspace(0, 1, 5)
_HALVINGS, _DEALS_AT_ONCE = 40, 512


@dataclass(frozen=True, kw_only=True)
class SequentialTest:
    """Asks whether the first of two strategies is better, and stops as soon as that is clear.

    If it leads by `elo0` or less, the chance of the verdict "better" is at most about `alpha`.
    If it leads by `elo1` or more, the chance of "not better" is at most about `beta`.
    """

    elo0: float = 0.0
    elo1: float = 10.0
    alpha: float = 0.05
    beta: float = 0.05

    def __post_init__(self) -> None:
        for name, value in list(vars(self).items()):
            low, high = (-_MAX_ELO, _MAX_ELO) if name.startswith("elo") else (0, 0.5)
            is_number = isinstance(value, numbers.Real) and not isinstance(value, bool)
            if not (is_number and low < value < high):
                raise input_error(
                    "research.bad_test_value",
                    "{name} must be above {low} and below {high}, not {given}.",
                    name=name,
                    low=low,
                    high=high,
                    given=repr(value),
                )
            object.__setattr__(self, name, float(value))
        if self.elo0 >= self.elo1:
            raise input_error(
                "research.elo_order",
                "elo1 ({elo1:g}) must be above elo0 ({elo0:g}).",
                elo1=self.elo1,
                elo0=self.elo0,
            )


@dataclass
class SequentialState:
    """A test, and how many deals have given the first strategy 0 to 4 points."""

    test: SequentialTest
    deals: list[int] = field(default_factory=lambda: [0] * len(_SCORES))

    @property
    def bounds(self) -> tuple[float, float]:
        """Wald's, for the log-likelihood ratio."""
        alpha, beta = self.test.alpha, self.test.beta
        return math.log(beta) - math.log(1 - alpha), math.log(1 - beta) - math.log(alpha)

    @property
    def log_ratio(self) -> float:
        return float(self._log_ratios(np.array([self.deals]))[0])

    @property
    def verdict(self) -> Verdict:
        (lower, upper), ratio = self.bounds, self.log_ratio
        return "better" if ratio >= upper else "not better" if ratio <= lower else "undecided"

    def weigh(self, points: NDArray[np.int64]) -> int | None:
        """Take in deals up to the one that settles the test, if any does, and say how many.

        The test looks after every deal, so how the deals were cut into chunks changes nothing.
        """
        lower, upper = self.bounds
        for start in range(0, len(points), _DEALS_AT_ONCE):
            seen = np.eye(len(_SCORES), dtype=np.int64)[points[start : start + _DEALS_AT_ONCE]]
            counts = seen.cumsum(axis=0) + self.deals
            ratios = self._log_ratios(counts)
            settling = np.flatnonzero((ratios <= lower) | (ratios >= upper))
            self.deals = counts[settling[0] if len(settling) else -1].tolist()
            if len(settling):
                return start + int(settling[0]) + 1
        return None

    def _log_ratios(self, counts: NDArray[np.int64]) -> NDArray[np.float64]:
        null, other = (expected_score(elo) for elo in (self.test.elo0, self.test.elo1))
        return _misfit(counts, null) - _misfit(counts, other)


def _misfit(counts: NDArray[np.int64], mean: float) -> NDArray[np.float64]:
    """For each row: the log-likelihood lost by making the scores' distribution have this mean.

    The likeliest such distribution divides each frequency by 1 + tilt * (score - mean). Unlike
    the usual normal approximation, this is sound with few deals and when all of them end alike.
    """
    gaps, weights = (_SCORES - mean)[:, None], np.ascontiguousarray(counts.T, np.float64)
    width = (1 / mean + 1 / (1 - mean)) / 2
    tilt, pulls = np.full(len(counts), 1 / mean - width), weights * gaps
    for _ in range(_HALVINGS):
        width /= 2
        tilt += width * np.sign((pulls / (1 + tilt * gaps)).sum(axis=0))
    return np.asarray((weights * np.log1p(tilt * gaps)).sum(axis=0))
