"""Totals merge exactly, and the intervals of their differences are honest."""

import itertools
import json

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

from cardsim._measure.changes import Change
from cardsim._measure.estimates import Errors, Estimate, Ratio
from cardsim._measure.metrics import ROUNDS, TIED_ROUNDS
from cardsim._measure.totals import Count, Totals


@settings(max_examples=40)
@given(st.integers(1, 900), st.integers(1, 6), st.sets(st.integers(1, 300), max_size=5))
def test_totals_merge_the_same_however_the_deals_are_cut(games, games_per_deal, first_deals):
    ties, rounds, wins = np.random.default_rng(games).integers(0, 60, (3, games))

    def totals(start, stop):
        some = slice(start, stop)
        counts = {"ties": [Count(ties[some], rounds[some])], "wins": [Count(wins[some], 60)]}
        return Totals.of(counts, stop - start, games_per_deal, start)

    cuts = sorted({0, games, *(min(games, deal * games_per_deal) for deal in first_deals)})
    first, *rest = itertools.starmap(totals, itertools.pairwise(cuts))
    stored = Totals.from_data(json.loads(json.dumps(first.to_data())))
    merged = sum(reversed(rest), stored)
    assert merged.to_data() == totals(0, games).to_data()
    assert merged.ratio("wins").value == pytest.approx(wins.mean() / 60)


def mean_of(rounds, games_per_deal):
    totals = Totals.of({"rounds": [Count(rounds)]}, len(rounds), games_per_deal, 0)
    return totals.ratio("rounds").mean()


@pytest.mark.parametrize(("deals", "games_per_deal"), [(60, 2), (1000, 1), (300, 3)])
def test_paired_intervals_cover_the_truth_95_times_in_100(deals, games_per_deal):
    """The deal adds the same to both sides, and the change adds 2 on average, deal by deal."""
    chance, covered, runs = np.random.default_rng(0), 0, 600
    for _ in range(runs):
        luck, gain = chance.poisson([[400], [2]], (2, deals)).repeat(games_per_deal, axis=1)
        before = mean_of(luck, games_per_deal)
        _, low, high = Change(ROUNDS, before, mean_of(luck + gain, games_per_deal)).difference
        covered += low <= 2 <= high
        assert high - low < (before.high - before.low) / 5
    assert 0.93 < covered / runs < 0.975


@pytest.mark.parametrize(
    ("difference", "among", "verdict"),
    [
        (0.015, 1, "no detectable change"),
        (0.025, 1, "higher"),
        (0.025, 60, "unclear"),
        (-0.04, 60, "lower"),
    ],
)
def test_a_change_is_sure_only_if_it_stands_out_among_all_that_are_compared(
    difference, among, verdict
):
    errors = Errors(np.zeros(128), resolution=0.01)
    before, after = Estimate.around(0.5, errors), Estimate.around(0.5 + difference, errors)
    assert Change(TIED_ROUNDS, before, after, among).verdict == verdict


def test_a_figure_that_never_varies_still_has_an_interval():
    never = Ratio.of(np.zeros(100, np.int64), np.ones(100, np.int64))
    for estimate in (never.share(), never.rate(), never.mean()):
        assert estimate.low == estimate.value < estimate.high
