"""Bradley-Terry ratings on the Elo scale, and what they cannot show: cycles, and a mix to play."""

import math

import numpy as np

from cardsim._measure.estimates import Estimate, Floats, student

ELO_PER_LOGIT = 400 / math.log(10)
_MAX_STEPS = 200


def elo_ratings(scores: Floats, deals: int) -> list[Estimate]:
    """From [block, strategy, opponent] scores, in which finishing ahead is 1. The mean is 0.

    The intervals are the infinitesimal jackknife's: how far each block pulls the fit, at all its
    tables at once. They assume neither independent games nor that the model is true.
    """
    blocks, strategies = scores.shape[:2]
    played = scores + scores.transpose(0, 2, 1)
    total, per_deal = scores.sum(axis=0), played.sum(axis=0) / deals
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
    played, strengths = scores + scores.T, np.zeros(len(scores))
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
