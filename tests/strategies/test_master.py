"""What is particular to `master`. The tests of every built-in strategy cover it too."""

import base64
import dataclasses
import hashlib
import json
import random
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import cardsim
from cardsim._common.version import PACKAGE
from cardsim._engine.scalar.stepping import WatchedGame
from cardsim._running.play.seated_strategies import Adviser
from tests.strategies.positions import decisions
from tests.strategies.test_built_in import share
from tests.strategies.test_odd_decks import FORMAT_1
from tests.strategies.test_views import is_hidden, rearranged
from tests.support import DECK_60, same_games

SHIPPED = PACKAGE / "master.json"
FULL = cardsim.Rules(mode="full")
SMALL = cardsim.Deck(cardsim.sample_deck().cards[::2], cardsim.sample_deck().attributes)


def test_a_seed_keeps_its_games():
    """With the released weights. They depend on every feature, so this is never pinned again."""
    released = FORMAT_1 / "network.json"
    lineup = [str(released), f"{released}:search=50", "greedy"]
    rules = cardsim.Rules(mode="full", max_rounds=30)
    runs = [cardsim.simulate(lineup, 30, deck=DECK_60, rules=each) for each in (None, rules)]
    events = [run.replay(game).events for run in runs for game in range(30)]
    assert hashlib.sha256(json.dumps(events).encode()).hexdigest()[:16] == "6b8e3667c6166d54"


@pytest.mark.parametrize(
    ("players", "mode", "worlds"), [(2, "short", 0), (2, "short", 3), (3, "full", 3)]
)
def test_its_chances_are_the_same_when_hidden_cards_are_rearranged(players, mode, worlds):
    """Any leak would show in a chance, even one too small to change a move."""
    rules, choose, compared = cardsim.Rules(mode=mode, max_rounds=14), random.Random(0), 0
    blank = cardsim.replay(["random"] * players, deck=SMALL, rules=rules)
    for game, viewer in (
        decision for seed in range(6) for decision in decisions(SMALL, rules, players, seed)
    ):
        hidden = [index for index, event in enumerate(game.events) if is_hidden(event, viewer)]
        if twin := rearranged(game, viewer, choose, choose.choice(hidden[-6:])):
            move = game.legal_events()[0]
            records = (dataclasses.replace(blank, events=[*g.events, move]) for g in (game, twin))
            chances, twin_chances = (
                cardsim.win_chances(record, worlds=worlds) for record in records
            )
            assert (
                chances.chance[chances.seat == viewer].tolist()
                == twin_chances.chance[twin_chances.seat == viewer].tolist()
            )
            compared += 1
    assert compared > 20


@pytest.mark.parametrize("rules", [cardsim.Rules(), cardsim.Rules(mode="full", max_rounds=25)])
def test_a_hint_is_the_move_that_it_would_make_in_the_game(rules):
    """A hint reads the whole history at once, and a player reads it bit by bit."""
    master, compared = cardsim.make_strategy("master"), 0
    results = cardsim.simulate([master, master], 12, deck=SMALL, rules=rules)
    adviser = Adviser(master, WatchedGame(SMALL, rules, 2).setup)
    for game in range(0, 12, 2):
        position = WatchedGame(SMALL, rules, 2)
        for event in (each for each in results.replay(game).events if each[0] != "win"):
            if position.is_decision:
                assert adviser.advise(position).number == position.action_of(event)
                compared += 1
            position.apply(event)
    assert compared > 80


@pytest.mark.integration
def test_each_chance_is_near_what_playing_on_gives():
    """At a glance, two of these are off by 14 and 28 points."""
    record = cardsim.simulate("greedy,master", 2).replay(0)
    chances = cardsim.win_chances(record).chance
    for decision in range(3, 24, 6):
        played_on = cardsim.evaluate(record.position(decision), games=3000).moves().win_share[0]
        assert chances[decision] == pytest.approx(played_on, abs=0.05)


@pytest.mark.integration
def test_its_chances_come_true():
    results, tables = cardsim.simulate(["master", "master"], 1200, seed=3), []
    for record in map(results.replay, range(0, 1200, 2)):
        table = cardsim.win_chances(record, worlds=0)
        tables.append(table.assign(won=table.seat.isin(record.winners) / len(record.winners)))
    rows = pd.concat(tables)
    thirds = rows.groupby(
        pd.cut(rows.chance, [0, 0.3, 0.7, 1], include_lowest=True), observed=True
    ).mean()
    assert thirds.won.tolist() == pytest.approx(thirds.chance.tolist(), abs=0.04)
    assert thirds.won.iloc[0] < 0.2 < 0.8 < thirds.won.iloc[2]


def test_only_a_record_and_a_network_give_chances():
    with pytest.raises(cardsim.InputError, match=r"must be what results\.replay"):
        cardsim.win_chances("games.jsonl")
    with pytest.raises(cardsim.InputError, match="not learned"):
        cardsim.win_chances(cardsim.replay(["greedy", "random"]), "learned")


@pytest.mark.integration
@pytest.mark.parametrize(
    ("lineup", "games", "settings", "at_least"),
    [
        ("master,tactician,tactician,tactician", 20_000, {"deck": DECK_60}, 0.32),
        ("master,tactician", 20_000, {"deck": cardsim.random_deck(90, elements=7, low=-3)}, 0.58),
        ("master,greedy", 4000, {"deck": cardsim.random_deck(40, low=-9, high=0)}, 0.52),
        ("master,learned", 400, {"deck": DECK_60, "rules": FULL}, 0.8),
        ("master:search=200,master", 12_000, {"deck": cardsim.random_deck(24)}, 0.51),
    ],
)
def test_its_strength_at_other_tables(lineup, games, settings, at_least):
    assert share(lineup, games, **settings)["win_share"] >= at_least


def test_a_file_plays_as_the_built_in_does_and_takes_its_parameter(folder):
    Path("mine.json").write_bytes(SHIPPED.read_bytes())
    plain, searching = (
        [cardsim.simulate([name + more, "greedy"], 40) for name in ("master", "mine.json")]
        for more in ("", ":search=60")
    )
    assert same_games(*plain)
    assert same_games(*searching)
    assert not same_games(plain[0], searching[0])
    assert SHIPPED.stat().st_size < 10**6


@pytest.mark.parametrize(
    "layer",
    [None, 7, "", "not Base64!", "AAAA", base64.b64encode(np.full(64, np.nan, "<f2")).decode()],
)
def test_a_damaged_file_is_refused(folder, layer):
    data = json.loads(SHIPPED.read_bytes())
    data["modes"]["short"]["weights"]["judge"]["last"] = layer
    Path("mine.json").write_text(json.dumps(data))
    with pytest.raises(cardsim.InputError, match="damaged"):
        cardsim.make_strategy("mine.json")


def test_the_largest_weights_still_give_legal_moves():
    master = cardsim.make_strategy("master", search=40)
    trained = master.all_weights()["short"]
    huge = dataclasses.replace(trained, weights=np.sign(trained.weights) * np.float32(65_000))
    master.by_mode = {"short": huge}
    assert len(cardsim.simulate([master, "random"], 20).games) == 20
