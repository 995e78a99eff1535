"""Trials whose figures are given, so that verdicts can be tested without playing."""

import functools

from cardsim._design.tables import table_plan
from cardsim._measure.estimates import Estimate
from cardsim._measure.totals import Totals
from cardsim._measure.trials import Trial


@functools.cache
def two_players():
    return table_plan("tactician", 2, None, None, 0)


def trial_with(unfinished=(0, 0, 0), **figures):
    """Each figure is a metric's value, and the two ends of its interval."""
    figures["unfinished"] = unfinished
    estimates = {name: Estimate(*figure) for name, figure in figures.items()}
    return Trial(two_players(), Totals(0, 0, {}), estimates=estimates)
