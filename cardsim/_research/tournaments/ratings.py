"""Bradley-Terry ratings on the Elo scale, with intervals that allow for shared deals."""

import math

import numpy as np
from numpy.typing import NDArray

from cardsim._measure.estimates import Estimate

Floats = NDArray[np.float64]

ELO_PER_LOGIT = 400 / math.log(10)
_MAX_STEPS, _CLOSE_ENOUGH = 200, 1e-10


def expected_score(elo_lead: float) -> float:
    return 1 / (1 + math.exp(-elo_lead / ELO_PER_LOGIT))


def elo_ratings(scores: Floats, deals: int) -> list[Estimate]:
    """From [block, strategy, opponent] scores, in which finishing ahead is 1. The mean is 0.

    The intervals are the infinitesimal jackknife's: how far each block pulls the fit, at all its
    tables at once. They assume neither independent games nor that the model is true.
    """
    from scipy.special import stdtrit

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
    margins = stdtrit(freedom, 0.975) * np.sqrt(np.diag(response @ scatter @ response))
    ends = ELO_PER_LOGIT * np.array([strengths, strengths - margins, strengths + margins])
    return [Estimate(*each) for each in ends.T.tolist()]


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
        if size < _CLOSE_ENOUGH:
            break
    return strengths - strengths.mean(), response


def _laplacian(weights: Floats) -> Floats:
    return np.asarray(np.diag(weights.sum(axis=1)) - weights)
