"""`at_cap=count` changes who wins a game that reaches the cap, and nothing that is played."""

import json

import pytest

import cardsim
from tests.support import cli

LINEUP = ["greedy", "random", "tactician"]


def capped(at_cap, max_rounds=60):
    return cardsim.Rules(mode="full", max_rounds=max_rounds, at_cap=at_cap)


def test_the_same_games_end_with_the_highest_scores_sharing_the_win():
    left, counted = (
        cardsim.simulate(LINEUP, 600, rules=capped(each)).games for each in ("unfinished", "count")
    )
    scores = counted.filter(like="score_")
    assert scores.equals(left.filter(like="score_"))
    assert (left["ending"] == "unfinished").mean() > 0.2
    is_best = scores.eq(scores.max(axis=1), axis=0).to_numpy()
    assert counted.filter(like="win_").to_numpy() == pytest.approx(
        is_best / is_best.sum(axis=1, keepdims=True)
    )
    assert set(counted["ending"]) == {"won", "drawn"}


def test_the_short_game_is_not_affected():
    games = [
        cardsim.simulate(LINEUP, 300, rules=cardsim.Rules(max_rounds=2, at_cap=each)).games
        for each in ("unfinished", "count")
    ]
    assert games[0].equals(games[1])


def test_a_tournament_ranks_the_players_still_in_by_their_scores():
    rules = capped("count", max_rounds=20)
    games = cardsim.simulate(LINEUP, 300, rules=rules).games

    def column(name, strategy):
        return sum(
            games[f"{name}_{seat}"].fillna(0) * (games[f"strategy_{seat}"] == strategy)
            for seat in range(3)
        )

    one, other = (1000 * column("score", each) + column("out_after", each) for each in LINEUP[:2])
    matrix = cardsim.tournament(LINEUP, 300, players=3, rules=rules).win_matrix()
    assert matrix["score"]["greedy", "random"] == pytest.approx(
        (one > other).mean() + (one == other).mean() / 2
    )


def test_a_record_holds_the_switch_and_one_without_it_has_the_default(folder):
    words = "--strategies greedy,random --mode full --rule max_rounds=1 --rule at_cap=count --json"
    record = json.loads(cli("replay", *words.split()).out)
    (folder / "new.jsonl").write_text(json.dumps(record))
    assert "the cards are counted. Seat" in cli("replay", "new.jsonl").out
    del record["rules"]["at_cap"]
    (folder / "old.jsonl").write_text(json.dumps(record | {"winners": []}))
    assert "Unfinished" in cli("replay", "old.jsonl").out


def test_comparing_it_in_the_short_game_is_pointed_out():
    words = ["compare", "at_cap=unfinished", "at_cap=count", "--games", 100]
    assert "at_cap has no effect" in cli(*words).err
    assert "no effect" not in cli(*words, "--mode", "full", "--rule", "max_rounds=20").err
    assert (
        "at_cap has no effect" in cli("sweep", "--vary", "at_cap=unfinished,count", *words[3:]).err
    )


def test_cards_are_not_judged_by_games_that_are_cut_off():
    found = cardsim.cards(games=2000, rules=capped("unfinished", 40)).summary()
    assert found["cards"] == cardsim.cards(games=2000).summary()["cards"]
