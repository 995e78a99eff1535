"""Reviews need `master` and its search, which are slow to compile."""

import json
import re
import sys
from pathlib import Path

import pytest

import cardsim
from tests.frontends.cli.test_play import HintFollower
from tests.support import cli

pytestmark = pytest.mark.integration


class Blunderer(cardsim.Strategy):
    """Plays as `master`, but passes in place of banking several cards."""

    master = cardsim.make_strategy("master")

    def choose(self, view):
        move = self.master.choose(view)
        return (
            view.pass_move
            if sum(view.in_round) == 1 and len(move.cards) > 1 and view.pass_move
            else move
        )


def test_a_planted_blunder_is_found_and_measured_as_evaluate_would():
    results = cardsim.simulate([Blunderer, "master"], 40, seats="fixed")
    passes = results.decisions().query(
        "seat == 0 and situation == 'alone' and kind == 'pass' and reserve > 1 and round < 10"
    )

    def loss(place):
        values = cardsim.evaluate(results.replay(place[0]).position(place[1]), games=1000)
        return values.moves().set_index("move").loss[0]

    # Such a pass may cost less than the few points that a review can resolve.
    game, decision = max(passes[["game", "decision"]].to_numpy().tolist()[:8], key=loss)
    record = results.replay(game)
    found = cardsim.review(record, seat=0).moves().set_index("decision")
    assert {*found.seat} == {0}
    assert found.loss.is_monotonic_decreasing
    row = found.loc[decision]
    shares = (
        cardsim.evaluate(record.position(decision), games=30_000)
        .moves()
        .set_index("move")
        .win_share
    )
    assert row.played == 0
    assert 0 < row.low < shares[row.best] - shares[0] < row.high


def test_noise_is_not_called_a_mistake():
    """With few games the measured losses are large, and a good player's true ones are tiny."""
    results = cardsim.simulate(["master:search=1000"] * 2, 20)
    reviews = [cardsim.review(results.replay(game), games=100) for game in range(20)]
    assert sum(len(each.moves()) for each in reviews) <= 1
    assert sum(len(review._losses) for review in reviews) > 15


def test_luck_and_skill_add_up_and_skill_tells_the_players_apart():
    for players in (2, 3):
        lineup = ["random", *["master"] * (players - 1)]
        seats = cardsim.review(cardsim.replay(lineup, seats="fixed"), games=5000).seats()
        parts = 1 / players - seats.lost + seats.given + seats.luck
        assert parts.tolist() == pytest.approx(seats.result.tolist())
        assert seats.luck.sum() == pytest.approx(0)
        assert seats.low[0] > seats.high[1]


def test_a_long_game_says_what_was_not_measured():
    rules = cardsim.Rules(mode="full", max_rounds=150)
    found = cardsim.review(
        cardsim.replay(["random", "tactician"], rules=rules, seats="fixed"), games=200
    )
    assert "only master's estimate" in " ".join(str(found).split())
    assert found.moves().low.isna().all()
    assert found.seats().luck.isna().all()
    assert found.moves().seat.mean() < 0.5


def test_the_command_reviews_a_record_or_a_run_alike_on_any_cores(folder):
    cli("run", "--strategies", "random,greedy", "--games", 4, "--record", "g.jsonl", "--out", "run")
    flags = "--game", 3, "--games", 300
    one, other = (
        cli("review", *each, *flags, "--json").out for each in (["g.jsonl"], ["run", "--jobs", 1])
    )
    assert one == other
    move = json.loads(one)["moves"][0]
    position = cardsim.load("run").replay(3).position(move["decision"])
    assert (move["game"], move["seat"], move["played"]) == (3, position.seat, position.played)
    ran = cli("review", "g.jsonl", *flags, "--out", "graph.png", "--lang", "uk")
    assert "Ходи, що коштували найдорожче" in ran.out
    assert "?─" in ran.out
    assert Path("graph.png").read_bytes().startswith(b"\x89PNG")
    assert "exists" in cli("review", "g.jsonl", "--out", "graph.png").err
    assert "from 0 to 1" in cli("review", "g.jsonl", "--seat", 2).err


@pytest.mark.parametrize(("answer", "is_reviewed"), [("y", True), ("", False)])
def test_play_offers_a_person_the_review(monkeypatch, answer, is_reviewed):
    class Person(HintFollower):
        def isatty(self):
            return True

        def readline(self):
            return (
                answer + "\n" if "Review the game" in sys.stdout.getvalue() else super().readline()
            )

    monkeypatch.setattr("cardsim._running.records.replaying._HINT_ROUNDS", 1)
    assert ("Luck and skill" in cli("play", "--hints", "random", typed=Person()).out) == is_reviewed


def test_a_hint_gives_each_move_about_the_chance_that_playing_on_does():
    told = cli("play", "--seed", 2, typed="hint\nquit\n").out
    position = cardsim.replay(["greedy", "tactician"], seed=2, seats="fixed").position(0)
    shares = cardsim.evaluate(position, games=8000).moves().set_index("description").win_share
    chances = {
        words: int(chance) / 100 for chance, words in re.findall(r"(\d+)%  [\d ]+  (lay .*)", told)
    }
    assert chances == pytest.approx(shares.to_dict(), abs=0.035)
