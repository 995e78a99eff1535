"""What `fit` proposes meets the goals when it is played again, or is said not to."""

import json
import shlex
from dataclasses import asdict

import pytest
from hypothesis import given
from hypothesis import strategies as st

import cardsim
from cardsim._design.fit.caps import Cap, shared_caps
from tests.design.decks import tiered
from tests.support import cli

pytestmark = pytest.mark.usefixtures("folder")


def minutes_of(players, rules, deck=None):
    results = cardsim.simulate(["tactician"] * players, 2000, deck=deck, rules=rules, seed=77)
    return results.lengths().loc["minutes", "mean"]["value"]


@pytest.mark.parametrize(("low", "high"), [(15, 20), (2, 3.5)])
def test_a_plain_run_confirms_every_option(low, high):
    words = f"fit --players 2..4 --minutes {low}..{high} --games 4000 --json"
    options = json.loads(cli(*words.split()).out)["options"]
    assert options
    for option in options:
        assert option["meets_goals"]
        assert [table["players"] for table in option["tables"]] == [2, 3, 4]
        for table in option["tables"]:
            assert table["rules"].keys() == asdict(cardsim.Rules()).keys()
            played = minutes_of(table["players"], cardsim.Rules(**table["rules"]))
            assert low < played < high
            assert played == pytest.approx(table["minutes"], rel=0.03)


def test_the_pace_changes_the_rules_that_are_needed():
    found = cardsim.fit(players=2, minutes=(15, 20), seconds_per_turn=2, games=2000)
    assert 15 < minutes_of(2, found.rules(2)) * 2 / 5 < 20


def test_rules_that_already_do_are_kept():
    found = cardsim.fit(players=(2, 3), minutes=(4, 10), games=20_000)
    assert found.summary()["finding_codes"] == ["fit.already_met"]
    assert found.rules(3) == cardsim.Rules()


def test_goals_out_of_reach_are_said_to_be_and_the_nearest_is_given():
    found = cardsim.fit(players=2, minutes=(0.1, 0.2), games=2000)
    assert found.summary()["finding_codes"] == ["fit.none_meets"]
    assert not found.options()["meets_goals"].any()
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


def test_a_small_deck_gets_smaller_hands_and_a_wrong_size_another():
    found = cardsim.fit(cardsim.random_deck(20), players=6, minutes=(0.1, 60), games=500)
    assert found.rules(6).hand_size <= 3
    found = cardsim.fit(players=2, minutes=(1, 60), cards=(70, 72), games=500)
    assert set(found.options()["cards"]) <= {70, 71, 72}


def test_the_saved_description_and_the_command_play_the_best_option():
    tiered()
    words = "fit --deck tiered.csv --players 2..3 --minutes 12..14 --games 2000 --out a.toml --json"
    best = json.loads(cli(*words.split()).out)["options"][0]
    for table in best["tables"]:
        played = cardsim.cards("a.toml", players=table["players"], games=100)
        assert played.summary()["rules"] == table["rules"]
    for words in (["report", "--deck", "a.toml"], shlex.split(best["command"])[1:]):
        report = json.loads(cli(*words, "--games", 4000, "--json").out)
        assert "report.length_as_wanted" in [each["code"] for each in report["findings"]]
        assert [table["players"] for table in report["tables"]] == [2, 3]


def test_another_option_can_be_saved():
    tiered()
    words = "fit --deck tiered.csv --players 2 --minutes 12..14 --games 500 --out a.toml --option 2"
    ran = cli(*words.split(), "--json")
    first, second = (each["tables"][0]["rules"] for each in json.loads(ran.out)["options"][:2])
    assert first != second == asdict(cardsim.load_deck("a.toml")._rules_for(2))
    assert "Wrote a.toml" in ran.err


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
