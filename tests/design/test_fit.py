"""What `fit` proposes meets the goals when it is played again, or is said not to."""

import json
import shlex
from dataclasses import asdict

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import cardsim
from cardsim._design.fit.search import Cap, shared_caps
from tests.design.decks import tiered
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


def test_a_small_deck_gets_hands_that_leave_cards_to_draw():
    found = cardsim.fit(cardsim.random_deck(16), players=4, child_wins=0.2, games=300)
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


def test_the_saved_description_and_the_command_play_the_option_chosen(saved, monkeypatch):
    folder, (best, chosen, *_) = saved
    monkeypatch.chdir(folder)
    assert chosen["switches"] != best["switches"]
    for words in (["--deck", "a.toml"], shlex.split(chosen["command"])[2:]):
        again = json.loads(cli("fit", *words, "--games", 500, "--json").out)
        assert again["now"] == chosen["tables"]


@settings(max_examples=50)
@given(st.lists(st.lists(st.integers(1, 60), min_size=3, max_size=3), min_size=1, max_size=5))
def test_a_shared_cap_suits_each_table(ends):
    caps = {n: Cap(sorted(each)[1], min(each), max(each)) for n, each in enumerate(ends, 2)}
    chosen = shared_caps(caps)
    assert all(cap.low <= chosen[players] <= cap.high for players, cap in caps.items())
    if max(map(min, ends)) <= min(map(max, ends)):
        assert len({*chosen.values()}) == 1


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--players 1..9", "2..6"),
        ("--minutes 20..15", "15..20"),
        ("--seat-gap 8", "0.1"),
        ("--players 6 --cards 10", "at least 12 cards"),
        ("--out rules.txt", ".toml"),
        ("--out rules.toml", "deck file"),
    ],
)
def test_bad_input_is_refused_before_any_game(flags, message):
    ran = cli("fit", "--games", "1e12", *flags.split())
    assert ran.code == 2
    assert message in ran.err
