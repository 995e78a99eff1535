import itertools
import json

import numpy as np
import pytest

import cardsim
from tests.support import PlainRandom, cli

THREE = ["greedy", "random", PlainRandom]


def test_a_table_plays_the_games_of_a_run():
    results = cardsim.tournament(THREE, 101, seed=4)
    run = cardsim.simulate(THREE[:2], 101, seed=4).win_rates()
    pair = results.win_matrix().loc["greedy", "random"]
    assert pair.iloc[:3].tolist() == pytest.approx(run.loc["greedy"].iloc[:3].tolist())
    assert (pair["games"], results.summary()["games"]) == (101, 303)


@pytest.mark.parametrize("mode", ["short", "full"])
def test_bigger_tables_agree_with_their_games(mode):
    rules = cardsim.Rules(mode=mode, max_rounds=300)
    results = cardsim.tournament("greedy,random", 61, players=3, rules=rules)
    ahead, wins, unfinished = [], [], []
    for lineup in ("greedy,greedy,random", "greedy,random,random"):
        for game in cardsim.simulate(lineup, 61, rules=rules).games.to_dict("records"):
            standing = {"greedy": [], "random": []}
            for seat in range(3):
                name, place = game[f"strategy_{seat}"].partition("#")[0], game[f"score_{seat}"]
                if mode == "full":
                    place = np.inf if place else game[f"out_after_{seat}"]
                standing[name].append(place)
                wins += [game[f"win_{seat}"]] * (name == "greedy")
            ahead += [(a > b) + (a == b) / 2 for a, b in itertools.product(*standing.values())]
            unfinished.append(game["ending"] == "unfinished")
    pair = results.win_matrix().loc["greedy", "random"]
    assert pair["score"] == pytest.approx(np.mean(ahead))
    assert pair["unfinished_rate"] == pytest.approx(np.mean(unfinished))
    assert any(unfinished) == (mode == "full") == ("max_rounds=300;" in str(results))
    assert results.win_rates()["win_share"]["greedy"] == pytest.approx(np.mean(wins))
    with pytest.raises(cardsim.InputError, match="tables of two"):
        results.equilibrium()


@pytest.mark.parametrize(("players", "tables"), [(2, 3), (3, 1), (4, 3), (5, 3), (6, 1)])
def test_everyone_holds_as_many_seats(players, tables):
    results = cardsim.tournament(THREE, 1, players=players)
    assert results.summary()["tables"] == tables
    assert results.win_rates()["win_share"].mean() == pytest.approx(1 / players)


@pytest.mark.parametrize("flags", [["--games", 5001], ["--sequential"]])
def test_jobs_change_nothing(flags):
    words = ("tournament", "--strategies", "greedy,random", "--json", *flags)
    assert json.loads(cli(*words, "--jobs", 1).out) == json.loads(cli(*words, "--jobs", 3).out)


def test_the_sequential_test_gives_each_verdict():
    test = cardsim.SequentialTest()
    better = cardsim.tournament("greedy,random", sequential=test)
    assert better.verdict == "better"
    games = better.summary()["games"]
    assert games < 1000
    assert better.win_matrix().equals(cardsim.tournament("greedy,random", games).win_matrix())
    assert cardsim.tournament("random,greedy", sequential=test).verdict == "not better"
    capped = cardsim.tournament("greedy,random", games - 1, sequential=test)
    assert (capped.verdict, capped.summary()["games"]) == ("undecided", games - 1)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("", "--strategies"),
        ("--strategies greedy", "2 to 64 strategies"),
        ("--strategies greedy,gredy", "Did you mean"),
        ("--strategies greedy,random,greedy", "entered twice"),
        (f"--strategies {'greedy,' * 20}random --players 6", "limit is 5,000"),
        ("--strategies greedy,random --players 7", "from 2 to 6"),
        ("--strategies greedy,random --games 0", "number of games"),
        ("--strategies greedy,random --jobs 0", "number of jobs"),
        ("--strategies greedy,random --elo1 5", "Add --sequential"),
        ("--strategies greedy,random --sequential --players 3", "table of two"),
        ("--strategies greedy,random --sequential --elo0 10", "must be above elo0"),
        ("--strategies greedy,random --sequential --elo1 inf", "elo1 must be"),
        ("--strategies greedy,random --sequential --alpha 5", "below 0.5"),
    ],
)
def test_bad_input_gets_one_clear_message(flags, message):
    ran = cli("tournament", *flags.split())
    assert (ran.code, ran.out, ran.err.count("\n")) == (2, "", 1)
    assert message in ran.err
