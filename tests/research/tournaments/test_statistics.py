"""The statistics, on made-up games whose truth is known."""

import copy
import itertools
import math

import numpy as np
import pytest

import cardsim
from cardsim._research.tournaments.job import BLOCKS
from cardsim._research.tournaments.ratings import Evidence
from cardsim._research.tournaments.result import Schedule, Scoreboard
from cardsim._running.plan import Entrant

DECK = cardsim.sample_deck()


def made_up(chances, deals, random):
    """Every game of a deal, at every table, shares one piece of luck: the worst case."""
    names = "abcdefgh"[: len(chances)]
    entrants = tuple(Entrant(name, name, "plain", {}) for name in names)
    schedule = Schedule(entrants, DECK, cardsim.Rules(), 0, "rotate", 2, False)
    luck, games = random.random(deals), np.full(len(schedule.tables), 2 * deals)
    points = np.zeros((BLOCKS, len(names), len(names)), np.int64)
    for first, second in schedule.tables:
        won = luck < chances[first][second]
        for pair, results in (((first, second), won), ((second, first), ~won)):
            count = np.bincount(np.arange(deals) % BLOCKS, results, BLOCKS).astype(int)
            points[:, *pair] = 4 * count
    board = Scoreboard(points, 30 * points.sum(axis=2), games, 0 * games, 0 * games)
    return cardsim.Tournament(schedule, board, None)


def expected_score(elo_lead):
    return 1 / (1 + 10 ** (-elo_lead / 400))


def chances_of(elos):
    return [[expected_score(mine - theirs) for theirs in elos] for mine in elos]


@pytest.mark.parametrize("deals", [60, pytest.param(3000, marks=pytest.mark.integration)])
def test_ratings_recover_known_strengths_and_intervals_cover(deals):
    truth, random = {"a": 150, "b": 30, "c": -20, "d": -160}, np.random.default_rng(1)
    errors, covered, shares_covered = [], [], []
    for _ in range(200):
        results = made_up(chances_of(truth.values()), deals, random)
        for name, rating in results._ratings.items():
            errors.append(rating.value - truth[name])
            covered.append(rating.low < truth[name] < rating.high)
        for (name, opponent), score in results._scores.items():
            _, low, high = score.ratio.share()
            shares_covered.append(low < expected_score(truth[name] - truth[opponent]) < high)
        assert not results.cycles()
    assert np.std(errors) < 350 / math.sqrt(deals)
    assert 0.92 < np.mean(covered) < 0.985
    assert 0.92 < np.mean(shares_covered) < 0.985


@pytest.mark.parametrize("deals", [1, 10, 100_000])
def test_perfect_scores_give_finite_ratings_in_order(deals):
    table = made_up(np.triu(np.ones((5, 5))), deals, np.random.default_rng(0)).ratings()
    assert list(table.index) == list("abcde")
    assert np.isfinite(table.to_numpy()).all()
    assert (table["high"] - table["low"] > 50).all()


def test_the_paired_difference_covers_the_truth_and_gains_from_shared_luck():
    chances, random = chances_of([60, 40, 0]), np.random.default_rng(2)
    truth = chances[0][2] - chances[1][2]
    gaps = [made_up(chances, 1000, random).differences().loc["a", "b"] for _ in range(100)]
    assert 90 <= sum(gap.low <= truth <= gap.high for gap in gaps) <= 99
    unpaired_width = 2 * 1.96 * math.sqrt(2 * 0.25 / 1000)
    assert max(gap.high - gap.low for gap in gaps) < unpaired_width / 2
    assert list(made_up(chances, 10, random).differences("a").index) == [("b", "c")]


def test_rock_paper_scissors_gives_its_cycle_and_an_even_mix():
    chances = [[0, 0, 1, 1], [1, 0, 0, 1], [0, 1, 0, 1], [0, 0, 0, 0]]
    results = made_up(chances, 100, np.random.default_rng(0))
    assert results.cycles() == [("a", "c", "b")]
    assert results.equilibrium()["weight"].to_dict() == pytest.approx(
        {"a": 1 / 3, "b": 1 / 3, "c": 1 / 3, "d": 0}
    )
    assert "a > c > b > a" in str(results)
    assert not made_up(chances, 3, np.random.default_rng(0)).cycles()


def test_a_cycle_needs_no_triangle():
    chances = np.full((4, 4), 0.5)
    for winner, loser in itertools.pairwise([0, 1, 2, 3, 0]):
        chances[winner, loser], chances[loser, winner] = 0.7, 0.3
    assert made_up(chances, 1000, np.random.default_rng(2)).cycles() == [tuple("abcd")]


@pytest.mark.parametrize(
    ("elo", "wrong", "rate"),
    [(0, "better", 0.05), pytest.param(40, "not better", 0.1, marks=pytest.mark.integration)],
)
def test_the_sequential_test_keeps_its_error_rates(elo, wrong, rate):
    random, verdicts = np.random.default_rng(3), []
    no_evidence = Evidence(cardsim.SequentialTest(elo1=40, beta=0.1), [0] * 5)
    for _ in range(500):
        # In half of the deals the cards decide, and each strategy wins from the same seat.
        by_skill = 2 * random.binomial(2, 2 * expected_score(elo) - 0.5, 3000)
        evidence = copy.copy(no_evidence)
        chunks = iter(np.where(random.random(3000) < 0.5, 2, by_skill).reshape(-1, 200))
        while not evidence.is_settled:
            evidence.weigh(next(chunks))
        verdicts.append(evidence.verdict)
    assert rate / 3 < verdicts.count(wrong) / len(verdicts) < rate * 1.4


def test_deals_that_all_end_alike_settle_the_test_but_not_at_once():
    for points, verdict in ((4, "better"), (2, "not better"), (0, "not better")):
        evidence = Evidence(cardsim.SequentialTest(), [0] * 5)
        assert evidence.weigh(np.full(1000, points)) > 50
        assert evidence.verdict == verdict
