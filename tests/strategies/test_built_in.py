"""The built-in strategies play from the view alone, at any table, in their order of strength."""

import random
import struct

import numba
import numpy as np
import pytest
from hypothesis import given, settings

import cardsim
from cardsim._engine.compiling.structs import address, array_at, call
from cardsim._engine.scalar.state import as_state
from cardsim._running.play.seated_strategies import seat
from cardsim._strategies.lookup import BUILT_IN
from tests.generators import setups
from tests.strategies.positions import decisions
from tests.strategies.test_views import is_hidden, rearranged
from tests.support import DECK_60, same_games

QUICK = [f"{name}:simulations=40" if name == "ismcts" else name for name in BUILT_IN]
QUICK.append("master:search=40")
_as_numbers = array_at(np.int64)


def move_of(strategy, game):
    memory_owner = seat(strategy, game.setup)
    memory = np.frombuffer(memory_owner.fresh, np.uint8).copy()
    game._state["decision_stream"]["counter"] = 0
    return _ask(struct.unpack_from("q", memory)[0], address(memory), game.address)


@numba.njit
def _ask(function, memory, state):
    return call(function, _as_numbers(memory), as_state(state))


@pytest.mark.parametrize("name", QUICK)
def test_the_move_is_the_same_when_hidden_cards_are_rearranged(name):
    strategy, choose, compared = cardsim.make_strategy(name), random.Random(0), 0
    deck = cardsim.Deck(cardsim.sample_deck().cards[::2], cardsim.sample_deck().attributes)
    for players, mode in ((2, "short"), (3, "short"), (2, "full"), (3, "full")):
        rules = cardsim.Rules(mode=mode, max_rounds=14)
        for game, viewer in (
            each for seed in (0, 1) for each in decisions(deck, rules, players, seed)
        ):
            hidden = [index for index, event in enumerate(game.events) if is_hidden(event, viewer)]
            if twin := rearranged(game, viewer, choose, choose.choice(hidden[-4:])):
                assert move_of(strategy, twin) == move_of(strategy, game)
                compared += 1
    assert compared > 40


@settings(max_examples=40, deadline=None, derandomize=True)
@given(setups())
def test_every_strategy_plays_legally_on_any_deck_under_any_rules(setup):
    deck, rules, players = setup
    for start in range(0, len(QUICK), players):
        lineup = (QUICK * 2)[start : start + players]
        assert len(cardsim.simulate(lineup, players, deck=deck, rules=rules).games) == players


@pytest.mark.parametrize("name", QUICK)
def test_the_scale_of_a_deck_changes_nothing_that_matters(name):
    deck = cardsim.load_deck(DECK_60)
    cards = [cardsim.Card(c.name, c.element, [v / 10 for v in c.values]) for c in deck.cards]
    runs = [
        cardsim.simulate([name, "greedy"], 200, deck=d)
        for d in (deck, cardsim.Deck(cards, deck.attributes))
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
        ("learned", "greedy", 100_000, 0.71),
        ("learned", "tactician", 40_000, 0.53),
        ("master", "greedy", 4000, 0.73),
        ("master", "tactician", 4000, 0.58),
        ("master", "learned", 4000, 0.545),
        ("ismcts:simulations=150", "greedy", 1000, 0.66),
        ("ismcts:simulations=150", "ismcts:simulations=8", 1000, 0.53),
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
