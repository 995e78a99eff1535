"""What ratings cannot show: strategies that beat each other in a circle, and the mix to play."""

import math
from collections.abc import Mapping
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from cardsim._research.tournaments.shares import BlockRatio

_FALSE_ALARMS = 0.05


def significant_cycles(
    scores: Mapping[tuple[int, int], BlockRatio], strategies: int
) -> list[tuple[int, ...]]:
    """A shortest cycle through each win that is in any. Each member beats the next."""
    from scipy.sparse.csgraph import shortest_path

    # Bonferroni's allowance for looking at every pair, which holds however they are correlated.
    reach = NormalDist().inv_cdf(1 - _FALSE_ALARMS / len(scores))
    beats = np.zeros((strategies, strategies))
    for pair, score in scores.items():
        beats[pair] = score.is_above_half(reach)
    steps, previous = shortest_path(beats, unweighted=True, return_predecessors=True)
    cycles = set()
    for winner, loser in np.argwhere(beats).tolist():
        if math.isfinite(steps[loser, winner]):
            cycle = [winner]
            while cycle[0] != loser:
                cycle.insert(0, int(previous[loser, cycle[0]]))
            start = cycle.index(min(cycle))
            cycles.add((*cycle[start:], *cycle[:start]))
    return sorted(cycles, key=lambda cycle: (len(cycle), cycle))


def equilibrium_mix(scores: NDArray[np.float64]) -> list[float]:
    """Weights against which no strategy scores over a half, from [strategy, opponent] scores."""
    from scipy.optimize import linprog

    # A symmetric zero-sum game has value 0, so any feasible mix is optimal.
    nothing, ones = np.zeros(len(scores)), np.ones((1, len(scores)))
    solution = linprog(nothing, A_ub=scores - scores.T, b_ub=nothing, A_eq=ones, b_eq=[1])
    weights = np.where(solution.x > 0, solution.x, 0.0)
    return [float(weight) for weight in weights / weights.sum()]
