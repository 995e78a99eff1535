"""The statistics, on made-up games whose truth is known."""

import itertools
import math

import numpy as np
import pytest

import cardsim
from cardsim._research.tournaments.ratings import expected_score
from cardsim._research.tournaments.schedule import Schedule
from cardsim._research.tournaments.sequential import SequentialState
from cardsim._research.tournaments.sums import BLOCKS, Sums
from cardsim._running.plan import Entrant

DECK = cardsim.sample_deck()


def made_up(chances, deals, random):
    """Every game of a deal, at every table, shares one piece of luck: the worst case."""
    names = "abcdefgh"[: len(chances)]
    entrants = tuple(Entrant(name, name, "plain", {}) for name in names)
    schedule = Schedule(entrants, DECK, cardsim.Rules(), 0, "rotate", 2)
    sums, luck = Sums.empty(len(names), len(schedule.tables)), random.random(deals)
    for one, other in schedule.tables:
        won = luck < chances[one][other]
        for pair, results in (((one, other), won), ((other, one), ~won)):
            count = np.bincount(np.arange(deals) % BLOCKS, results, BLOCKS).astype(int)
            sums.points[:, *pair] = 4 * count
            sums.wins[:, pair[0]] += 120 * count
    sums.games[:] = 2 * deals
    return cardsim.Tournament(schedule, sums)


def chances_of(elos):
    return [[expected_score(mine - theirs) for theirs in elos] for mine in elos]


@pytest.mark.parametrize("deals", [60, 3000])
def test_ratings_recover_known_strengths_and_intervals_cover(deals):
    truth, random = {"a": 150, "b": 30, "c": -20, "d": -160}, np.random.default_rng(1)
    errors, covered, shares_covered = [], [], []
    for _ in range(200):
        data = made_up(chances_of(truth.values()), deals, random).summary()
        for each in data["ratings"]:
            errors.append(each["elo"] - truth[each["strategy"]])
            covered.append(each["low"] < truth[each["strategy"]] < each["high"])
        for each in data["matrix"]:
            chance = expected_score(truth[each["strategy"]] - truth[each["opponent"]])
            shares_covered.append(each["low"] < chance < each["high"])
        assert not data["cycles"]
    assert np.std(errors) < 350 / math.sqrt(deals)
    assert 0.92 < np.mean(covered) < 0.985
    assert 0.92 < np.mean(shares_covered) < 0.985


@pytest.mark.parametrize("deals", [1, 10, 100_000])
def test_perfect_scores_give_finite_ratings_in_order(deals):
    table = made_up(np.triu(np.ones((5, 5))), deals, np.random.default_rng(0)).ratings()
    assert list(table.index) == list("abcde")
    assert np.isfinite(table.to_numpy()).all()
    assert (table["high"] - table["low"] > 50).all()


def test_rock_paper_scissors_gives_its_cycle_and_an_even_mix():
    chances = [[0, 0, 1, 1], [1, 0, 0, 1], [0, 1, 0, 1], [0, 0, 0, 0]]
    results = made_up(chances, 100, np.random.default_rng(0))
    assert results.cycles() == [("a", "c", "b")]
    assert results.equilibrium() == pytest.approx({"a": 1 / 3, "b": 1 / 3, "c": 1 / 3, "d": 0})
    assert "a > c > b > a" in str(results)
    assert not made_up(chances, 3, np.random.default_rng(0)).cycles()


def test_a_cycle_needs_no_triangle():
    chances = np.full((4, 4), 0.5)
    for winner, loser in itertools.pairwise([0, 1, 2, 3, 0]):
        chances[winner, loser], chances[loser, winner] = 0.7, 0.3
    assert made_up(chances, 1000, np.random.default_rng(2)).cycles() == [tuple("abcd")]


@pytest.mark.parametrize(("elo", "wrong", "rate"), [(0, "better", 0.05), (40, "not better", 0.1)])
def test_the_sequential_test_keeps_its_error_rates(elo, wrong, rate):
    random, verdicts = np.random.default_rng(3), []
    for _ in range(500):
        # In half of the deals the cards decide, and each strategy wins from the same seat.
        by_skill = 2 * random.binomial(2, 2 * expected_score(elo) - 0.5, 3000)
        evidence = SequentialState(cardsim.SequentialTest(elo1=40, beta=0.1))
        assert evidence.weigh(np.where(random.random(3000) < 0.5, 2, by_skill))
        verdicts.append(evidence.verdict)
    assert rate / 3 < verdicts.count(wrong) / len(verdicts) < rate * 1.4


def test_deals_that_all_end_alike_settle_the_test_but_not_at_once():
    for points, verdict in ((4, "better"), (2, "not better"), (0, "not better")):
        evidence = SequentialState(cardsim.SequentialTest())
        assert evidence.weigh(np.full(1000, points)) > 50
        assert evidence.verdict == verdict
