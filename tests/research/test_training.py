import json

import pytest
from matplotlib.figure import Figure

import cardsim
from cardsim._common.version import PACKAGE
from tests.support import cli, same_games

TINY = {"generations": 3, "games": 60}


@pytest.mark.integration
def test_a_best_response_is_learned_saved_and_played(folder):
    training = cardsim.train(against="greedy", generations=12, games=300, out="beater.json")
    score, curve = training.scores().loc["greedy"], training.curve().loc["greedy", "win_share"]
    assert score["low"] > 0.62
    assert curve.iloc[-1] > curve.iloc[0]
    line = cardsim.plots.learning_curve(training, Figure().subplots()).lines[0]
    assert list(line.get_ydata()) == curve.tolist()
    assert training.summary()["exploitability"] == pytest.approx(score["low"] - 0.5)
    by_file, by_object = (
        cardsim.simulate([each, "greedy"], 4000) for each in ("beater.json", training.strategy)
    )
    assert same_games(by_file, by_object)
    assert by_file.win_rates().iloc[0]["win_share"] == pytest.approx(score["win_share"], abs=0.03)


@pytest.mark.integration
def test_training_repeats_for_a_seed_on_any_number_of_cores():
    one, two, other = (
        cardsim.train(seed=s, jobs=jobs, players=3, **TINY) for s, jobs in ((0, 1), (0, 2), (1, 2))
    )
    assert one.summary() == two.summary() != other.summary()


def test_a_policy_plays_only_the_modes_that_it_was_trained_for(folder):
    small = ("--generations", 2, "--games", 20)
    full = ("--mode", "full", "--rule", "max_rounds=40")
    assert "Generation" in cli("train", *small, "--out", "short.json").out
    refused = cli("run", "--strategies", "short.json,greedy", *full)
    assert (refused.code, "--start" in refused.err) == (2, True)
    assert cli("train", *small, *full, "--start", "short.json", "--out", "both.json").code == 0
    assert cli("run", "--strategies", "both.json,greedy", "--games", 10, *full).code == 0
    assert same_games(
        *(cardsim.simulate([name, "greedy"], 50) for name in ("short.json", "both.json"))
    )


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("train", "--out"),
        ("train --out mine.json", "already exists"),
        ("train --out new.txt", "must end in .json"),
        ("train --out absent/new.json", "no folder"),
        ("train --out new.json --players 7", "from 2 to 6"),
        ("train --out new.json --against gredy", "Did you mean"),
        ("train --out new.json --against greedy,random", "one strategy"),
        ("run --strategies good.json:x=1,greedy", "has no parameters"),
        ("train --out new.json --start greedy", "policy file"),
        ("train --out new.json --generations 0", "generations"),
        ("run --strategies mine.json,greedy", "not a policy file"),
        ("run --strategies newer.json,greedy", "Upgrade cardsim"),
        ("run --strategies absent.json,greedy", "no policy file"),
    ],
)
def test_bad_input_is_refused_before_any_training(folder, words, message):
    (folder / "mine.json").write_text("[]")
    (folder / "good.json").write_bytes((PACKAGE / "learned.json").read_bytes())
    (folder / "newer.json").write_text(json.dumps({"format": 3, "kind": "policy"}))
    ran = cli(*words.split())
    assert (ran.code, ran.out) == (2, "")
    assert message in ran.err
    assert len(list(folder.iterdir())) == 3
