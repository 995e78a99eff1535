import json
from decimal import Decimal

import pytest
from hypothesis import given, settings

import cardsim
from tests import reference
from tests.generators import setups
from tests.support import DECK_60, cli


def check_records(path, deck, rules, players):
    """They are whole, and match the table of games."""
    lineup = (["greedy", "random"] * 3)[:players]
    games = cardsim.simulate(lineup, 4, deck=deck, rules=rules, record=path).games
    for row, record in zip(games.to_dict("records"), cardsim.read_records(path), strict=True):
        assert (record.deck, record.rules, record.game) == (deck, rules, row["game"])
        truth = reference.replay(deck, rules, players, record.events)
        assert record.scores == truth.scores == [row[f"score_{seat}"] for seat in range(players)]
        assert record.winners == truth.winners == [s for s in range(players) if row[f"win_{s}"]]
        for name in ("rounds", "tied_rounds", "turns", "decisions"):
            assert row[name] == getattr(truth, name)
        assert str(record).count(" wins ") == truth.rounds + (len(truth.winners) == 1)


@pytest.mark.parametrize(
    ("players", "switches"),
    [
        (2, {}),
        (3, {"hand_size": 2, "laps": "one", "tie_penalty": "die"}),
        (6, {"hand_size": 1, "count_hands": True}),
        (2, {"mode": "full", "hand_size": 3, "max_rounds": 20}),
        (4, {"mode": "full", "hand_size": 2, "max_rounds": 8, "at_cap": "count"}),
    ],
)
def test_records_match_the_table_of_games(tmp_path, players, switches):
    often_tied = cardsim.random_deck(17, high=3)
    check_records(tmp_path / "games.jsonl", often_tied, cardsim.Rules(**switches), players)


@pytest.mark.integration
@settings(max_examples=30, deadline=None, derandomize=True)
@given(setups())
def test_records_match_the_table_of_games_for_any_deck_and_rules(tmp_path_factory, setup):
    check_records(tmp_path_factory.mktemp("records") / "games.jsonl", *setup)


def test_a_position_that_names_more_cards_than_a_later_seat_has_won_is_refused():
    deck, rules = cardsim.random_deck(16), cardsim.Rules(mode="full", hand_size=3)
    with pytest.raises(cardsim.InputError, match="seat 1 come to 4"):
        cardsim.Position(table=[9, 8], scores=[13, 3], piles=[6, 3], deck=deck, rules=rules)


def test_a_record_has_the_fixed_keys():
    line = json.loads(cardsim.replay(["greedy", "random"]).to_json())
    assert (line["format"], line["players"], line["rules"]["count_hands"]) == (1, 2, False)
    assert line["rules"].keys() == vars(cardsim.Rules()).keys()
    assert {"events", "scores", "winners", "game", "seed", "deck", "strategies"} <= line.keys()


def test_a_game_reads_the_same_from_its_record_and_from_its_settings(folder):
    settings = ["--strategies", "greedy,random,random", "--seed", 4, "--rule", "hand_size=4"]
    assert cli("run", *settings, "--games", 9, "--record", "games.jsonl").code == 0
    told = cli("replay", "games.jsonl", "--game", 7).out
    assert told.startswith("Game 7 of seed 4")
    assert told == cli("replay", *settings, "--game", 7).out


def test_a_record_with_only_the_fixed_keys_needs_its_deck(folder):
    line = json.loads(cardsim.replay(["greedy", "random"], deck=DECK_60).to_json())
    fixed = ("format", "players", "rules", "events", "scores", "winners")
    (folder / "bare.jsonl").write_text(json.dumps({key: line[key] for key in fixed}))
    assert "--deck" in cli("replay", "bare.jsonl").err
    assert "Scores after" in cli("replay", "bare.jsonl", "--deck", DECK_60).out


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda line: line.update(format=3), "Upgrade cardsim"),
        (lambda line: line.pop("events"), "'events' is missing"),
        (lambda line: line.update(players=9), "2 to 6 players"),
        (lambda line: line.update(scores=[1, 2]), "its events lead to"),
        (lambda line: line.update(deck=[1]), "deck is damaged"),
        (lambda line: line["rules"].update(laps="two"), "laps must be"),
        (lambda line: line["events"].pop(), "stops before"),
        (lambda line: line["events"].insert(3, 7), "line 1: 7 is not an event"),
        (lambda line: line["events"].append(["roll", 1]), "do not allow"),
        (lambda line: line["events"].insert(2, line["events"][1]), "wrong at event 3"),
        (lambda line: line["events"].insert(0, ["roll", 7]), "wrong at event 1"),
        (lambda line: line["events"].insert(11, ["lay", 0, [None, 1]]), "wrong at event 12"),
        (lambda line: line["events"].insert(0, 5), "not an event"),
    ],
)
def test_a_damaged_record_is_refused(folder, change, message):
    line = json.loads(cardsim.replay(["greedy", "random"]).to_json())
    change(line)
    (folder / "bad.jsonl").write_text(json.dumps(line))
    ran = cli("replay", "bad.jsonl")
    assert (ran.code, ran.out) == (2, "")
    assert message in ran.err


def test_the_story_shows_tie_break_arithmetic_exactly():
    values = [("a", "0.1"), ("a", "0.2"), ("b", "0.3"), ("c", "9"), ("a", "1.5"), ("c", "-2")]
    cards = [cardsim.Card(f"C{n}", kind, [Decimal(v)]) for n, (kind, v) in enumerate(values)]
    events = [["roll", 1], ["draw", 0, 0], ["draw", 0, 1], ["draw", 1, 2], ["draw", 1, 3]]
    events += [["lay", 0, [1, 0]], ["lay", 1, [2]], ["pass", 0], ["pass", 1]]
    events += [["tiebreak", 0, 4], ["tiebreak", 1, 5], ["win", 1]]
    deck, rules = cardsim.Deck(cards, ["size"]), cardsim.Rules(hand_size=2)
    told = str(cardsim.Record(deck, rules, 2, events, [0, 5], [1]))
    assert "Total 0.2 + 0.1 = 0.3." in told
    assert "Seats 0 and 1 tie at 0.3." in told
    assert "their element. Total 0.3 + 1.5 = 1.8." in told
    assert "another element. Total 0.3 - (-2) = 2.3." in told
