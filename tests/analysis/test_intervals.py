"""95% intervals cover the truth about 95% of the time."""

import json
import math

import numpy as np
import pytest
from hypothesis import given, strategies as st

import cardsim
from cardsim._measure.counting import run_totals
from cardsim._measure.estimates import Ratio
from cardsim._measure.totals import Count
from cardsim._running.play.table import Table
from cardsim._running.play.work import play_chunk
from tests.support import DECK_60, ROOT, cli

YARDSTICK = {
    row["seats"]: {name: figure["mean"] for name, figure in row.items() if isinstance(figure, dict)}
    for row in map(
        json.loads, (ROOT / "tests/game/yardstick-figures.jsonl").read_text().splitlines()
    )
    if row["mode"] == "short"
}
REPEATS = 2000


class Twin(type(cardsim.make_strategy("greedy"))):
    """Plays as greedy does, but counts as another strategy, so that deals are shared."""


def repeats(lineup, games, seats):
    """Many independent runs: stretches of one long one, which share no deal."""
    results = cardsim.simulate(lineup, games * REPEATS, deck=DECK_60, seats=seats, seed=1)
    (kept,) = results._kept()
    for start in range(0, games * REPEATS, games):
        rows = {name: column[..., start : start + games] for name, column in kept.items()}
        totals = run_totals(rows, results._settings.games_per_deal)
        yield cardsim.Results(results._settings, totals, [rows])


def statistics_of(results, numbers):
    run = cardsim.Results(results._settings, results._totals, [{"rounds": numbers}])
    return run._statistics("rounds", lambda rows: rows["rounds"])


def mean_rounds(results):
    return results._ratios(lambda rows: [Count(rows["rounds"])])[0].mean()


def assert_about_95(estimates, truth):
    # Wide enough for the noise in one or two thousand repeats.
    assert 0.935 <= np.mean([each.low <= truth <= each.high for each in estimates]) <= 0.97


@pytest.mark.parametrize("seats", ["rotate", "fixed"])
@pytest.mark.integration
def test_coverage_of_an_independent_implementations_figures(seats):
    first, second = YARDSTICK["gr"], YARDSTICK["rg" if seats == "rotate" else "gr"]
    truth = {name: (first[name] + second[name]) / 2 for name in first}
    greedy = (first["win_share_seat_0"] + second[f"win_share_seat_{int(seats == 'rotate')}"]) / 2
    samples = list(repeats(["greedy", "random"], 400, seats))
    all_totals = [sample._totals for sample in samples]
    assert_about_95([totals.ratios("strategies")[0].share() for totals in all_totals], greedy)
    assert_about_95(
        [totals.ratios("seats")[0].share() for totals in all_totals], truth["win_share_seat_0"]
    )
    assert_about_95([totals.ratio("drawn_games").share() for totals in all_totals], truth["drawn"])
    tie_rate = truth["tied_rounds"] / truth["rounds"]
    assert_about_95([totals.ratio("tied_rounds").rate() for totals in all_totals], tie_rate)
    assert_about_95([mean_rounds(each) for each in samples], truth["rounds"])


@pytest.mark.integration
def test_coverage_when_the_games_of_a_deal_are_all_the_same_game():
    """Intervals over games, rather than deals, would cover these about 58% of the time."""
    samples, truth = list(repeats([Twin, *["greedy"] * 5], 600, "rotate")), YARDSTICK["gggggg"]
    assert_about_95(
        [each._totals.ratios("seats")[0].share() for each in samples], truth["win_share_seat_0"]
    )
    assert_about_95([mean_rounds(each) for each in samples], truth["rounds"])


@pytest.mark.integration
def test_coverage_at_a_table_of_six():
    samples = list(repeats(["greedy", "random"] * 3, 1200, "rotate"))
    truth = np.mean(
        [each._totals.ratios("strategies")[e].share().value for each in samples for e in (0, 2, 4)]
    )
    assert_about_95([each._totals.ratios("strategies")[0].share() for each in samples], truth)


@pytest.mark.integration
def test_coverage_of_a_median():
    numbers = np.random.default_rng(0).geometric(0.002, (REPEATS, 1000))
    results = cardsim.simulate(["greedy", "random"], 1000, seats="fixed")
    medians = [statistics_of(results, run)["rounds", "median"] for run in numbers]
    assert_about_95(medians, math.log(0.5, 0.998))


@given(st.lists(st.tuples(st.integers(0, 6), st.integers(1, 6)), min_size=1))
def test_an_interval_holds_its_value_and_never_has_zero_width(deals):
    ratio = Ratio.of(*np.array([(min(pair), pair[1]) for pair in deals]).T)
    for value, low, high in (ratio.share(), ratio.rate(), ratio.mean()):
        assert 0 <= low <= value <= high
        assert low < high
    assert max(ratio.share().high, ratio.rate().high) <= 1


@pytest.mark.parametrize(
    ("wins", "games", "expected"), [(81, 263, (0.2553, 0.3662)), (0, 20, (0, 0.1611))]
)
def test_single_games_get_wilsons_interval(wins, games, expected):
    won = np.array([1] * wins + [0] * (games - wins))
    assert [*Ratio.of(won, np.ones_like(won)).share()][1:] == pytest.approx(expected, abs=1e-4)


def test_with_no_wins_at_all_a_deal_counts_once():
    nothing = np.zeros(20, np.int64)
    assert Ratio.of(nothing, nothing + 6).share().high == pytest.approx(0.1611, abs=1e-4)


def test_precision_is_reached_reproducibly_and_without_waste():
    lineup = ["greedy", "random", "random"]
    results = cardsim.simulate(lineup, precision=0.005, jobs=2)
    summary = results.summary()
    reach = max(
        max(each["high"] - each["win_share"], each["win_share"] - each["low"])
        for each in summary["strategies"] + summary["seats"]
    )
    assert 0.0047 < reach <= 0.005
    assert results.games.equals(cardsim.simulate(lineup, summary["games"]).games)
    words = ("run", "--strategies", ",".join(lineup), "--precision", 0.005, "--jobs", 1, "--json")
    assert json.loads(cli(*words).out) == summary


@pytest.mark.integration
def test_stopping_on_precision_keeps_the_coverage(monkeypatch):
    def play_here(runs, *where):
        """Starting threads would take longer than these games."""
        ((work, games),) = runs
        if games:
            yield play_chunk(work, Table(work.plan), games)

    monkeypatch.setattr("cardsim._running.runner.play_runs", play_here)
    deck = cardsim.load_deck(DECK_60)
    runs = (
        cardsim.simulate(["greedy", "random"], precision=0.03, deck=deck, seed=seed, seats="fixed")
        for seed in range(1000)
    )
    assert_about_95(
        [run._totals.ratios("strategies")[0].share() for run in runs],
        YARDSTICK["gr"]["win_share_seat_0"],
    )


@pytest.mark.parametrize("games", [1, 2, 4, 6, 10, 30])
def test_a_quantile_of_few_games_claims_no_more_than_it_knows(games):
    numbers = np.random.default_rng(0).geometric(0.002, (400, games))
    results = cardsim.simulate(["greedy", "random"], games, seats="fixed")
    runs = [statistics_of(results, run) for run in numbers]
    for statistic, fraction in (("median", 0.5), ("p90", 0.9)):
        truth = math.log(1 - fraction, 0.998)
        estimates = [run["rounds", statistic] for run in runs]
        assert np.mean([low <= truth <= high for _, low, high in estimates]) >= 0.93
