"""Matplotlib plots of results.

Each function takes the results and, optionally, the axes to draw on, and returns the axes.
`overview` puts nine of them on one figure. Lines show 95% intervals.
`win_matrix` and `ratings` take a tournament, `learning_curve` a training, `winning_chances` a
review, `card_effects` what `cardsim.cards` returns, and `sweep` a sweep: it draws a whole figure,
or one `measure` on axes.

The plots follow Matplotlib's rcParams, and fit their words to the room that they have; make your
own figures with `layout="constrained"`. A plot is in the language of its result, unless `lang` is
given. Those of a tournament or a training are always in English. `titles=False` leaves out
the title and the notes, as for a paper.
"""

from cardsim._analysis import (
    choices,
    eliminations,
    lead_changes,
    leader_chances,
    lengths,
    margins,
    minutes,
    overview,
    phases,
    seats,
    strategies_by_seat,
    tie_depths,
    ties,
    ties_by_attribute,
    win_rates,
)
from cardsim._design import card_effects
from cardsim._design.sweep.plots import sweep
from cardsim._research.plots import learning_curve, ratings, win_matrix, winning_chances

__all__ = [
    "card_effects",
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
    "sweep",
    "tie_depths",
    "ties",
    "ties_by_attribute",
    "win_matrix",
    "win_rates",
    "winning_chances",
]
