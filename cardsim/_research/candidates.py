"""Trying candidates on the same deals, and measuring how much better one did than another."""

import numpy as np

from cardsim._common import AnyArray, InputError, Option, input_error
from cardsim._measure import Errors, Estimate
from cardsim._running import Plan, make_plan
from cardsim._strategies import BaseStrategy


def random_from(seed: int, *stream: int) -> np.random.RandomState:
    """NumPy takes a long seed as its 32-bit halves. Each `stream` has numbers of its own."""
    return np.random.RandomState([*divmod(seed, 2**32), *stream])


def bad_pool(option: str) -> InputError:
    return input_error(
        "research.bad_pool",
        "{option} must list one or more strategies, each once.",
        option=Option(option),
    )


def against_table(table: Plan, candidate: BaseStrategy, rival: BaseStrategy, seed: int) -> Plan:
    """The same deck, rules and size, with the candidate and the rival in every other seat."""
    lineup = [candidate] + [rival] * (table.players - 1)
    return make_plan(lineup, table.given_deck, table.rules, seed, "rotate")


def mean_difference(differences: AnyArray, unit: int = 1, swing: float = 1) -> Estimate:
    """From the difference in each deal, counted in `unit`ths.

    An imaginary deal that could go either way by `swing` keeps the interval from having no width.
    """
    deals = len(differences)
    mean = float(differences.sum()) / unit / deals
    by_deal = np.append(differences / unit - mean, 0) / deals
    return Estimate.around(mean, Errors(by_deal, swing / deals))
