"""A goal is met or missed only if the whole interval says so."""

import math

import pytest

from cardsim._design.fit.search import price_of
from cardsim._design.phrases import doubts
from cardsim._design.tables import play_trials
from cardsim._game.intent import Intent
from cardsim._measure import goals, metrics
from cardsim._measure.estimates import Estimate
from cardsim._measure.trials import Trial
from cardsim._running.runner import Runner
from tests.measure.made_up import trial_with, two_players


@pytest.mark.parametrize(
    ("goal", "figure", "verdict"),
    [
        (goals.FEW_TIES, (0.14, 0.13, 0.15), "met"),
        (goals.FEW_TIES, (0.14, 0.12, 0.16), "unclear"),
        (goals.FEW_TIES, (0.16, 0.14, 0.18), "unclear"),
        (goals.FEW_TIES, (0.16, 0.151, 0.17), "missed"),
        (goals.FEW_TIES, (math.nan, 0, 1), "unclear"),
        (goals.ENOUGH_ROUNDS, (5.2, 5.1, 5.3), "met"),
        (goals.ENOUGH_ROUNDS, (5.1, 4.9, 5.3), "unclear"),
        (goals.ENOUGH_ROUNDS, (4.9, 4.7, 5.1), "unclear"),
        (goals.ENOUGH_ROUNDS, (4.8, 4.7, 4.9), "missed"),
    ],
)
def test_verdicts(goal, figure, verdict):
    assert goal.verdict(trial_with(**{goal.metric.name: figure})) == verdict


def test_games_that_were_stopped_unfinished_meet_no_goal():
    trial = trial_with(unfinished=(0.5, 0.4, 0.6), drawn_games=(0, 0, 0.01))
    assert goals.FEW_DRAWS.verdict(trial) == "unclear"


@pytest.mark.parametrize(("minutes", "excess"), [(7, 3), (12, -2), (19, -1), (24, 4)])
def test_the_excess_is_past_the_nearer_end(minutes, excess):
    trial = trial_with(minutes=(minutes, minutes - 1, minutes + 2))
    value, low, high = goals.Goal(metrics.MINUTES, 10, 20).excess(trial)
    assert low < value == excess < high


def test_a_goal_takes_the_place_of_the_usual_limits_on_its_figure():
    wanted = goals.goals_for(Intent.of(minutes=(70, 90), tie_rate=0.2))
    assert not {goals.UNDER_AN_HOUR, goals.ENOUGH_ROUNDS, goals.FEW_TIES} & set(wanted)
    assert [goal.ends for goal in wanted if goal.is_own] == [[70, 90], [0.2]]
    assert goals.FEW_DRAWS in wanted


def test_rules_are_priced_for_a_miss_but_not_for_chance_or_a_figure_that_no_game_gave():
    fine = {
        "seat_gap": (0, 0, 0.01),
        "skill_lead": (0.3, 0.2, 0.4),
        "rounds": (9, 8, 10),
        "minutes": (9, 8, 10),
        "tied_rounds": (0, 0, 0.01),
        "drawn_games": (0, 0, 0.01),
        "sitting_out": (0, 0, 0),
        "real_choices": (0.6, 0.59, 0.61),
        "comebacks": (0.3, 0.2, 0.4),
        "still_open": (0.3, 0.2, 0.4),
    }
    assert price_of(trial_with(**fine)) == 0
    assert price_of(trial_with(**fine | {"seat_gap": (0.3, 0, 0.7)})) == 0
    assert price_of(trial_with(**fine | {"comebacks": (math.nan, 0, 1)})) == 0
    assert price_of(trial_with(**fine | {"sitting_out": (0.3, 0.29, 0.31)})) > 2


@pytest.mark.parametrize(
    ("ties", "code"),
    [
        ((0.14, 0.08, 0.2), "report.too_few_games"),
        ((0.15, 0.148, 0.152), "report.too_close_to_call"),
    ],
)
def test_too_few_games_are_told_from_a_figure_near_its_limit(ties, code):
    ((sentence, tables),) = doubts(goals.FEW_TIES, {2: trial_with(tied_rounds=ties)})
    assert (sentence.code, tables) == (code, [2])


def test_a_game_that_is_a_little_longer_has_about_as_many_comebacks():
    played = play_trials(Runner(1, lambda now: None), {2: (two_players(), 5000)}, skill_share=0)[2]

    def comebacks(rounds):
        length = {"rounds": Estimate(rounds, rounds, rounds)}
        return metrics.COMEBACKS.of(Trial(played.plan, played.totals, estimates=length)).value

    assert comebacks(8) - comebacks(10) > 0.02
    assert comebacks(8.98) == pytest.approx(comebacks(9.02), abs=0.002)
