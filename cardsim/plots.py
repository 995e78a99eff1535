"""Matplotlib plots of a run's results, and of a tournament's.

Each function takes the results and, optionally, the axes to draw on, and returns the axes.
`overview` puts nine of them on one figure. Lines and bands show 95% intervals.
`win_matrix` and `ratings` take a tournament.
"""

from cardsim._plots.charts import (
    choices,
    eliminations,
    lead_changes,
    leader_chances,
    lengths,
    margins,
    minutes,
    phases,
    seats,
    strategies_by_seat,
    tie_depths,
    ties,
    ties_by_attribute,
    win_rates,
)
from cardsim._plots.figures import overview
from cardsim._plots.tournaments import ratings, win_matrix
from cardsim._plots.training import learning_curve

__all__ = [
    "choices",
    "eliminations",
    "lead_changes",
    "leader_chances",
    "learning_curve",
    "lengths",
    "margins",
    "minutes",
    "overview",
    "phases",
    "ratings",
    "seats",
    "strategies_by_seat",
    "tie_depths",
    "ties",
    "ties_by_attribute",
    "win_matrix",
    "win_rates",
]
