"""Timed games give the pace at which simulated ones take as long."""

import re
from pathlib import Path

import pytest

import cardsim
from cardsim._design.tables import intended, table_plan
from cardsim._game.deck import intent_of
from cardsim._game.intent import Intent
from tests.support import cli


def pace(rules=None, was_timed=True, **goals):
    deck = intended(None, Intent.of(**goals))
    return intent_of(table_plan("greedy", 3, deck, rules, 0, was_timed).deck).pace


def turns(players, rules=None):
    """On other deals than the pace was found on."""
    run = cardsim.simulate(["tactician"] * players, 4000, seed=5, rules=rules, keep_games=False)
    return run.summary()["turns"] / 4000


@pytest.mark.parametrize("rules", [None, cardsim.Rules(laps="one")])
def test_the_timed_games_come_out_at_their_length(rules):
    assert pace(rules, timed="4:11") * turns(4, rules) / 60 == pytest.approx(11, rel=0.01)
    both = pace(rules, timed=["2:6,5", (5, 20)]) * (turns(2, rules) + turns(5, rules)) / 60
    assert both == pytest.approx(26.5, rel=0.01)


def test_trying_other_rules_leaves_the_pace_of_games_timed_earlier():
    assert pace(cardsim.Rules(laps="one"), was_timed=False, timed="4:11") == pace(timed="4:11")


def test_a_timed_game_is_one_game_of_a_match(capsys):
    assert pace(cardsim.Rules(match=3), timed="4:11") == pace(timed="4:11")
    assert "set aside" not in capsys.readouterr().err


def test_the_later_of_a_pace_and_timed_games_counts():
    stated, timed = Intent.of(seconds_per_turn=8), Intent.of(timed="4:11")
    assert (timed.over(stated), stated.over(timed)) == (timed, stated)
    assert pace(seconds_per_turn=8, timed="4:11") == 8


def test_a_run_takes_its_pace_from_the_games_timed_under_the_decks_own_rules(folder):
    cardsim.save_deck(cardsim.sample_deck(), "deck.csv")
    assert cli("deck", "deck.csv", "--timed", "2:9", "--timed", "2:11", "--out", "d.toml").code == 0

    def at_a_table(deck, *more):
        ran = cli(
            "run", "--deck", deck, "--strategies", "tactician,tactician", "--games=1000", *more
        )
        return re.search(r"([\d.]+) minutes on average, at (.*)", ran.out).groups()

    minutes, seconds = at_a_table("d.toml")
    assert (float(minutes), "guess" in seconds) == (pytest.approx(10, abs=0.15), False)
    assert at_a_table("d.toml", "--rule", "laps=one")[1] == seconds
    assert at_a_table("deck.csv")[1] == "5 seconds a turn (a guess)"


@pytest.mark.parametrize(
    "timed",
    ["11", "4:", ":11", "1:11", "7:11", "2.5:11", "4:0", "4:-3", "4:nan", "4:inf", "4:1:30", "x:y"],
)
def test_a_bad_timed_game_is_refused(timed):
    ran = cli("fit", f"--timed={timed}")
    assert (ran.code, "--timed takes a number of players" in ran.err) == (2, True)


@pytest.mark.parametrize("timed", ["11", "true", "[4, 11]", '[["4"]]', "{a = 1}"])
def test_a_bad_timed_game_in_a_description_is_refused(timed, folder):
    cardsim.save_deck(cardsim.sample_deck(), "deck.csv")
    Path("deck.toml").write_text(f'file = "deck.csv"\ntimed = {timed}')
    with pytest.raises(cardsim.InputError, match="such as 4:11"):
        cardsim.load_deck("deck.toml")


@pytest.mark.parametrize("timed", ["4:0.001", "4:9000"])
def test_a_pace_that_no_table_has_is_refused(timed):
    with pytest.raises(cardsim.InputError, match="Give the minutes that one game took"):
        pace(timed=timed)
