"""The built-in strategies play from the view alone, at any table, in their order of strength."""

import itertools
import random
import struct

import numpy as np
import pytest
from hypothesis import given, settings

import cardsim
from cardsim._engine.compiling import Kernel, address, call
from cardsim._running.play.seated_strategies import seat
from cardsim._strategies.builtin.heuristics import refused_switches
from cardsim._strategies.lookup import BUILT_IN
from tests.generators import quick_and_thorough, repeatable, setups
from tests.strategies.positions import decisions
from tests.strategies.test_views import is_hidden, rearranged
from tests.support import DECK_60, same_games

SLOW = pytest.mark.integration
HASTY = {"ismcts": "ismcts:simulations=40"}
QUICK = [*(HASTY.get(name, name) for name in BUILT_IN if name != "response"), "master:search=40"]
RESPONSE = "response:to=tactician,search=20"  # It is slow to compile.
EVERY = [*QUICK, pytest.param(RESPONSE, marks=SLOW)]


def move_of(seated, game):
    memory = np.frombuffer(seated.fresh, np.uint8).copy()
    game._state["decision_stream"]["counter"] = 0
    return _ask(struct.unpack_from("q", memory)[0], address(memory), game.address)


@Kernel
def _ask(function, memory, state):
    return call(function, memory, state)


@pytest.fixture(scope="module")
def look_alikes():
    """Pairs of games that differ only in cards which the seat to move has not seen."""
    choose, pairs = random.Random(0), []
    deck = cardsim.Deck(cardsim.sample_deck().cards[::2], cardsim.sample_deck().attributes)
    for players, mode, seed in itertools.product((2, 3), ("short", "full"), (0, 1)):
        rules = cardsim.Rules(mode=mode, max_rounds=14)
        for game, viewer in decisions(deck, rules, players, seed):
            hidden = [index for index, event in enumerate(game.events) if is_hidden(event, viewer)]
            if twin := rearranged(game, viewer, choose, choose.choice(hidden[-4:])):
                pairs.append((game.copy(), twin))
    assert len(pairs) > 40
    return pairs


@pytest.mark.parametrize("name", EVERY)
def test_the_move_is_the_same_when_hidden_cards_are_rearranged(name, look_alikes):
    strategy = cardsim.make_strategy(name)
    for game, twin in look_alikes:
        seated = seat(strategy, game.setup)
        assert move_of(seated, twin) == move_of(seated, game)


@quick_and_thorough("examples", 12, 40)
def test_every_strategy_plays_legally_on_any_deck_under_any_rules(examples):
    @settings(repeatable, max_examples=examples)
    @given(setups())
    def check(setup):
        deck, rules, players = setup
        names = QUICK if examples == 12 else [*QUICK, RESPONSE]
        able = [name for name in names if not refused_switches(cardsim.make_strategy(name), rules)]
        for start in range(0, len(able), players):
            lineup = (able * 2)[start : start + players]
            assert len(cardsim.simulate(lineup, players, deck=deck, rules=rules).games) == players

    check()


@pytest.mark.parametrize("name", EVERY)
def test_the_scale_of_a_deck_changes_nothing_that_matters(name):
    deck = cardsim.load_deck(DECK_60)
    cards = [cardsim.Card(c.name, c.element, [v / 10 for v in c.values]) for c in deck.cards]
    runs = [
        cardsim.simulate([name, "greedy"], 60, deck=version)
        for version in (deck, cardsim.Deck(cards, deck.attributes))
    ]
    assert same_games(*runs)


def share(lineup, games, **settings):
    return (
        cardsim.simulate(lineup, games, seed=77, keep_games=False, **settings).win_rates().iloc[0]
    )


@pytest.mark.parametrize(
    ("stronger", "weaker", "games", "at_least"),
    [
        ("greedy", "child", 4000, 0.6),
        ("greedy", "thrifty", 4000, 0.7),
        ("counter", "greedy", 4000, 0.53),
        ("tactician", "greedy", 20_000, 0.69),
        pytest.param("learned", "greedy", 100_000, 0.71, marks=SLOW),
        ("learned", "tactician", 40_000, 0.53),
        ("master", "greedy", 4000, 0.73),
        ("master", "tactician", 4000, 0.58),
        ("master", "learned", 4000, 0.545),
        ("ismcts:simulations=40", "greedy", 500, 0.62),
        pytest.param("ismcts:simulations=150", "greedy", 1000, 0.66, marks=SLOW),
        pytest.param("ismcts:simulations=150", "ismcts:simulations=8", 1000, 0.53, marks=SLOW),
    ],
)
def test_the_ladder_in_the_short_game(stronger, weaker, games, at_least):
    assert share([stronger, weaker], games, deck=DECK_60)["win_share"] >= at_least


@pytest.mark.parametrize("weaker", ["greedy", "random"])
@pytest.mark.parametrize("stronger", ["tactician", "learned"])
def test_the_ladder_in_the_full_game(stronger, weaker):
    rules = cardsim.Rules(mode="full")
    assert share([stronger, weaker], 2000, deck=DECK_60, rules=rules)["win_share"] >= 0.99


def test_the_learned_policy_carries_over_to_a_deck_of_another_scale_and_size():
    deck = cardsim.random_deck(200, elements=5, attributes=3, low=1000, high=90_000)
    assert share(["learned", "greedy"], 2000, deck=deck)["low"] > 0.65


def test_tactician_keeps_up_on_a_deck_with_nothing_above_zero():
    deck = cardsim.random_deck(40, elements=3, low=-9, high=-1)
    assert share(["tactician", "greedy"], 4000, deck=deck)["win_share"] > 0.45
