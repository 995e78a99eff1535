"""Bradley-Terry ratings on the Elo scale, and what they cannot show: cycles, and a mix to play.

A lead in Elo is tested by the generalised sequential probability ratio test, over deals played from
both seats.
"""

import math
import numbers
from dataclasses import dataclass
from typing import Literal

import numpy as np

from cardsim._common import Floats, Numbers, input_error
from cardsim._measure import Estimate, student

ELO_PER_LOGIT = 400 / math.log(10)
_MAX_STEPS = 200
Verdict = Literal["better", "not better", "undecided"]
_MAX_ELO = 1000
# The score over a deal's two games, by its points.
_SCORES = np.linspace(0, 1, 5)
_HALVINGS = 40


def elo_ratings(scores: Floats, deals: int) -> list[Estimate]:
    """From [block, strategy, opponent] scores, in which finishing ahead is 1. The mean is 0.

    The intervals are the infinitesimal jackknife's: how far each block pulls the fit, at all its
    tables at once. They assume neither independent games nor that the model is true.
    """
    blocks, strategies = scores.shape[:2]
    played = scores + scores.transpose(0, 2, 1)
    total = scores.sum(axis=0)
    per_deal = played.sum(axis=0) / deals
    # One imaginary level deal for each strategy, split among its opponents, keeps 100% finite.
    strengths, response = _fit(total + per_deal / 2 / (strategies - 1))

    shares = total / np.maximum(1, played.sum(axis=0))
    surprises = (scores - played * shares).sum(axis=2)
    freedom = max(blocks - 1, 1)
    scatter = surprises.T @ surprises * blocks / freedom
    # As for a share, half an imaginary deal that goes one way stands in for unseen spread.
    scatter += _laplacian(per_deal**2 / 2 / (strategies - 1))
    margins = student(freedom) * np.sqrt(np.diag(response @ scatter @ response))
    ends = ELO_PER_LOGIT * np.array([strengths, strengths - margins, strengths + margins])
    return [Estimate(*rating) for rating in ends.T.tolist()]


def _fit(scores: Floats) -> tuple[Floats, Floats]:
    """By Newton's method: the likeliest strengths, and how they respond to extra score."""
    played = scores + scores.T
    strengths = np.zeros(len(scores))
    for _ in range(_MAX_STEPS):
        chances = 1 / (1 + np.exp(strengths[None, :] - strengths[:, None]))
        information = _laplacian(played * chances * chances.T)
        # Only differences are known, so the direction that moves everyone alike is taken out.
        shift = information.trace() / len(scores) ** 2
        response = np.linalg.inv(information + shift) - 1 / (shift * len(scores) ** 2)
        step = response @ (scores * chances.T - scores.T * chances).sum(axis=1)
        size = np.abs(step).max()
        strengths += step / max(1, size)  # A full step can overshoot when scores are lopsided.
        if size < 1e-10:
            break
    return strengths - strengths.mean(), response


def _laplacian(weights: Floats) -> Floats:
    return np.asarray(np.diag(weights.sum(axis=1)) - weights)


def shortest_cycles(beats: Floats) -> list[tuple[int, ...]]:
    """A shortest cycle through each [winner, loser] that is in any. Each member beats the next."""
    from scipy.sparse.csgraph import shortest_path

    steps, previous = shortest_path(beats, unweighted=True, return_predecessors=True)
    cycles = set()
    for winner, loser in np.argwhere(beats * np.isfinite(steps.T)).tolist():
        cycle = [winner]
        while cycle[0] != loser:
            cycle.insert(0, int(previous[loser, cycle[0]]))
        start = cycle.index(min(cycle))
        cycles.add(tuple(cycle[start:] + cycle[:start]))
    return sorted(cycles, key=lambda cycle: (len(cycle), cycle))


def equilibrium_mix(scores: Floats) -> list[float]:
    """Weights against which no strategy scores over a half, from [strategy, opponent] scores."""
    from scipy.optimize import linprog

    # A symmetric zero-sum game has value 0, so any feasible mix is optimal.
    zeros = np.zeros(len(scores))
    solution = linprog(zeros, A_ub=scores - scores.T, b_ub=zeros, A_eq=[zeros + 1], b_eq=[1])
    weights = np.where(solution.x > 0, solution.x, 0.0)
    return list((weights / weights.sum()).tolist())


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
        for name, value in vars(self).items():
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


class Evidence:
    """A test, and how many deals have given the first strategy 0 to 4 points."""

    verdict: Verdict

    def __init__(self, test: SequentialTest, deals: list[int]) -> None:
        self.test = test
        self.deals = deals
        # Wald's, for the log-likelihood ratio.
        self.bounds = (
            math.log(test.beta) - math.log(1 - test.alpha),
            math.log(1 - test.beta) - math.log(test.alpha),
        )
        self.weigh(np.zeros(0, int))  # No new deals: this gives the verdict on those so far.

    def weigh(self, points: Numbers) -> int:
        """Take in deals up to the one that settles the test, or else all, and say how many.

        The test looks after every deal, so how the deals were cut into chunks changes nothing.
        """
        lower, upper = self.bounds
        # Row n has the counts after n of the new deals.
        counts = np.vstack([self.deals, np.eye(len(_SCORES), dtype=int)[points]]).cumsum(axis=0)
        ratios = _misfit(counts, self.test.elo0) - _misfit(counts, self.test.elo1)
        taken = int(min(np.flatnonzero((ratios <= lower) | (ratios >= upper)), default=len(points)))
        self.deals = counts[taken].tolist()
        self.log_ratio = ratio = float(ratios[taken])
        self.verdict = (
            "better" if ratio >= upper else "not better" if ratio <= lower else "undecided"
        )
        self.is_settled = self.verdict != "undecided"
        return taken


def _misfit(counts: Numbers, elo_lead: float) -> Floats:
    """For each row: the log-likelihood lost by giving the scores the mean that this lead predicts.

    The likeliest such distribution divides each frequency by 1 + tilt * (score - mean), and the
    tilt is found by bisection. Unlike the usual normal approximation, this is sound with few deals
    and when all of them end alike.
    """
    mean = 1 / (1 + math.exp(-elo_lead / ELO_PER_LOGIT))
    gaps = (_SCORES - mean)[:, None]
    weights = np.ascontiguousarray(counts.T, float)
    width = (1 / mean + 1 / (1 - mean)) / 2
    tilt = 1 / mean - width
    pulls = weights * gaps
    for _ in range(_HALVINGS):
        width /= 2
        tilt += width * np.sign((pulls / (1 + tilt * gaps)).sum(axis=0))
    return np.asarray((weights * np.log1p(tilt * gaps)).sum(axis=0))
