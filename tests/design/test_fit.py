"""What `fit` proposes meets the goals when it is played again, or is said not to."""

import json
import shlex
from dataclasses import asdict, replace

import pytest

import cardsim
from tests.design.decks import tiered, tiered_deck
from tests.support import cli

pytestmark = pytest.mark.usefixtures("folder")


def minutes_of(players, rules, deck=None):
    results = cardsim.simulate(["tactician"] * players, 1000, deck=deck, rules=rules, seed=77)
    return results.lengths().loc["minutes", "mean"]["value"]


@pytest.mark.integration
@pytest.mark.parametrize(("low", "high"), [(15, 20), (2, 3.5)])
def test_a_plain_run_confirms_every_option(low, high):
    words = f"fit --players 2..4 --minutes {low}..{high} --games 1000 --json"
    options = json.loads(cli(*words.split()).out)["options"]
    assert options
    for option in options:
        assert option["meets_goals"]
        assert [table["players"] for table in option["tables"]] == [2, 3, 4]
        for table in option["tables"]:
            assert table["rules"].keys() == asdict(cardsim.Rules()).keys()
            played = minutes_of(table["players"], cardsim.Rules(**table["rules"]))
            assert low < played < high
            assert played == pytest.approx(table["minutes"], rel=0.04)


def test_rules_that_already_do_are_kept():
    found = cardsim.fit(players=(2, 3), minutes=(4, 10), games=20_000)
    assert found.summary()["finding_codes"] == ["fit.already_met"]
    assert found.rules(3) == cardsim.Rules()


def test_goals_out_of_reach_are_said_to_be_and_the_nearest_is_given():
    found = cardsim.fit(players=2, minutes=(0.1, 0.2), games=500)
    assert found.summary()["finding_codes"] == ["fit.none_meets"]
    assert not found.options()["meets_goals"].any()
    assert found.options()["hand_size"].min() >= 4  # Smaller hands would be shorter still.
    assert "Goal missed: with 2 players, the average game is over 0.2 minutes" in str(found)
    assert found.options()["minutes"].iloc[0] < minutes_of(2, cardsim.Rules()) / 2


def test_a_goal_that_the_games_cannot_settle_is_not_met():
    found = cardsim.fit(players=6, seat_gap=0.2, games=100)
    assert {each["verdict"] for each in found.summary()["options"]} == {"unclear"}
    assert not found.options()["meets_goals"].any()


def test_a_child_is_played_against_adults():
    table = cardsim.fit(players=3, child_wins=0.01, games=6000).summary()["now"][0]
    played = cardsim.simulate(["child", "tactician", "tactician"], 6000).summary()["strategies"]
    child, *adults = (each["win_share"] for each in played)
    assert table["figures"]["child_wins"]["value"] == pytest.approx(
        child / (child + sum(adults) / 2)
    )


def test_a_deck_of_the_wrong_size_gets_another():
    found = cardsim.fit(players=2, minutes=(1, 60), cards=(70, 72), games=500)
    assert set(found.options()["cards"]) <= {70, 71, 72}


def test_hands_under_four_are_played_only_if_the_designer_chose_them():
    deck = cardsim.random_deck(15)
    with pytest.raises(cardsim.InputError, match="at least 16 cards"):
        cardsim.fit(deck, players=4)
    found = cardsim.fit(deck, players=4, rules=cardsim.Rules(hand_size=3), games=300)
    assert found.rules(4).hand_size == 3


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    """The folder, and what the command said when it saved its second option there."""
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder := tmp_path_factory.mktemp("saved"))
        tiered()
        goals = "--players 2..3 --minutes 6..8 --seconds-per-turn 2"
        ran = cli(
            *f"fit --deck tiered.csv {goals} --games 500 --out a.toml --option 2 --json".split()
        )
    assert "Wrote a.toml" in ran.err
    return folder, json.loads(ran.out)["options"]


def test_a_plain_run_confirms_the_best_option_at_the_pace_given(saved):
    folder, (best, *_) = saved
    assert best["meets_goals"]
    for table in best["tables"]:
        played = minutes_of(
            table["players"], cardsim.Rules(**table["rules"]), folder / "tiered.csv"
        )
        assert 6 < played * 2 / 5 < 8


@pytest.mark.integration
def test_the_saved_description_and_the_command_play_the_option_chosen(saved, monkeypatch):
    folder, (best, chosen, *_) = saved
    monkeypatch.chdir(folder)
    assert chosen["switches"] != best["switches"]
    for words in (["--deck", "a.toml"], shlex.split(chosen["command"])[2:]):
        again = json.loads(cli("fit", *words, "--games", 500, "--json").out)
        assert again["now"] == chosen["tables"]


@pytest.fixture(scope="module")
def evening():
    return cardsim.fit(tiered_deck(), players=(2, 5), minutes=(15, 25), games=3000)


def test_a_longer_game_is_a_match_of_the_printed_one(evening):
    for players in range(2, 6):
        assert replace(evening.rules(players), match=1) == cardsim.Rules()
        assert 15 < minutes_of(players, evening.rules(players), tiered_deck()) < 25


def test_every_option_is_one_game_that_people_would_play(evening):
    for _, option in evening.options().groupby("option"):
        switches = option[[*asdict(cardsim.Rules())]].drop(columns="match")
        assert len(switches.drop_duplicates()) == 1
        assert set(option["mode"]) == {"short"}
        assert option["hand_size"].min() >= 4
        assert option["sitting_out"].max() == 0


def test_a_table_that_was_not_fitted_keeps_nothing_of_the_old_game():
    tiered()
    old = "--rule mode=full --rule at_cap=count --rule 2:max_rounds=45 --rule 3:max_rounds=35"
    cli(*f"deck tiered.csv {old} --players 2..3 --minutes 8..13 --out old.toml".split())
    cardsim.fit("old.toml", games=300, out="new.toml")
    deck = cardsim.load_deck("new.toml")
    assert deck._rules_for(6) == deck._rules_for(3)
    assert deck._rules_for(6).mode == "short"


def test_a_game_of_one_round_can_be_fitted():
    found = cardsim.fit(cardsim.random_deck(30), players=6, minutes=(8, 15), games=3000)
    assert found.options()["meets_goals"].all()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--players 1..9", "2..6"),
        ("--minutes 20..15", "15..20"),
        ("--seat-gap 8", "0.1"),
        ("--players 6 --cards 10", "at least 24 cards"),
        ("--out rules.txt", ".toml"),
        ("--out rules.toml", "deck file"),
    ],
)
def test_bad_input_is_refused_before_any_game(flags, message):
    ran = cli("fit", "--games", "1e12", *flags.split())
    assert ran.code == 2
    assert message in ran.err
