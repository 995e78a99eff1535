"""Sitting out, real choices and late comebacks, worked out plainly from the games' records."""

import numpy as np
import pytest

import cardsim
from cardsim._design.tables import play_trials, table_plan
from cardsim._measure import metrics
from cardsim._running.runner import Runner
from tests.analysis.test_against_records import TIGHT, read

GAMES = 120
TABLES = {
    "short": (cardsim.sample_deck(), cardsim.Rules()),
    "full": (TIGHT, cardsim.Rules(mode="full", hand_size=3, max_rounds=14, at_cap="count")),
}


@pytest.fixture(scope="module", params=TABLES)
def played(request, tmp_path_factory):
    deck, rules = TABLES[request.param]
    lineup, path = ["greedy", "random", "random"], tmp_path_factory.mktemp("run") / "games.jsonl"
    cardsim.simulate(lineup, GAMES, deck=deck, rules=rules, record=path)
    plan = table_plan(lineup, 3, deck, rules, 0)
    trial = play_trials(Runner(1, lambda now: None), {3: (plan, GAMES)}, skill_share=0)[3]
    return trial, [read(record) for record in cardsim.read_records(path)]


def total(games, count):
    return sum(game.counts[count] for game in games)


def test_sitting_out_is_the_rounds_after_the_first_player_is_out(played):
    trial, games = played
    waits = [len(game.rounds) - min(game.out_after.values()) for game in games if game.out_after]
    assert (sum(waits) > 0) == (trial.plan.rules.mode == "full")
    assert metrics.SITTING_OUT.of(trial).value == pytest.approx(sum(waits) / total(games, "rounds"))


def test_real_choices_are_the_turns_with_several_legal_moves(played):
    trial, games = played
    share = total(games, "decisions") / total(games, "turns")
    assert metrics.REAL_CHOICES.of(trial).value == pytest.approx(share)


def test_a_game_is_still_open_if_the_player_in_front_at_three_quarters_can_lose(played):
    trial, games = played

    def lost_from(rounds):
        going_on = [game for game in games if len(game.rounds) > rounds]
        leaders = [(game, game.in_front[rounds - 1]) for game in going_on]
        return np.mean([1 - game.wins[seat] for game, seat in leaders if seat is not None])

    before, part = divmod(0.75 * total(games, "rounds") / GAMES, 1)
    share = (1 - part) * lost_from(int(before)) + part * lost_from(int(before) + 1)
    assert 0 < metrics.STILL_OPEN.of(trial).value == pytest.approx(share)
