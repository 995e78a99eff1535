"""The engine and the plain reference must agree on every step of every game."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import cardsim
from cardsim._engine.scalar.stepping import WatchedGame
from tests import reference
from tests.generators import quick_and_thorough, repeatable, setups

SEEDS = st.integers(0, 2**32 - 1)


def as_recorded(event):
    return [list(part) if isinstance(part, tuple) else part for part in event]


def assert_same_position(game, expected):
    assert game.over == expected.over
    assert sorted(game.legal_events()) == sorted(map(as_recorded, expected.legal_events))

    places = [game.stock, game.table, *game.hands, *game.piles]
    expected_places = [expected.stock, expected.table, *expected.hands, *expected.piles]
    assert list(map(sorted, places)) == list(map(sorted, expected_places))
    every_card = list(range(len(expected.elements)))
    assert sorted(card for place in places for card in place) == every_card

    if expected.table:
        totals = game.totals
        assert {seat: totals[seat] for seat in expected.totals} == expected.totals


def play_side_by_side(deck, rules, players, seed):
    game = WatchedGame(deck, rules, players)
    expected = reference.ReferenceGame(deck, rules, players)
    chooser = random.Random(seed)

    assert_same_position(game, expected)
    while not expected.over:
        # Choosing the kind first keeps passes and folds from being swamped by the many lays.
        kind = chooser.choice(sorted({event[0] for event in expected.legal_events}))
        event = chooser.choice([event for event in expected.legal_events if event[0] == kind])
        game.apply(as_recorded(event))
        expected.apply(event)
        assert_same_position(game, expected)

    assert list(map(reference.canonical, game.events)) == expected.events
    assert list(game.scores) == expected.scores
    assert list(game.winners) == expected.winners
    assert (game.rounds, game._state["tied_rounds"]) == (expected.rounds, expected.tied_rounds)


@quick_and_thorough("examples", 80, 300)
def test_every_step_agrees(examples):
    @settings(repeatable, max_examples=examples)
    @given(setup=setups(), seed=SEEDS)
    def check(setup, seed):
        play_side_by_side(*setup, seed)

    check()


@pytest.mark.parametrize("element_count", [3, 300])
def test_every_step_agrees_with_more_cards_than_a_byte_can_number(element_count):
    cards = [
        cardsim.Card(f"card {number}", f"element {number % element_count}", (number % 7,))
        for number in range(300)
    ]
    deck = cardsim.Deck(cards, attributes=["strength"])
    rules = cardsim.Rules(mode="full", hand_size=8, max_rounds=50)
    play_side_by_side(deck, rules, players=6, seed=0)


@quick_and_thorough("examples", 60, 300)
def test_seeded_games_keep_the_rules_and_greedy_plays_as_documented(examples):
    @settings(repeatable, max_examples=examples)
    @given(setup=setups(), number=st.integers(0, 1000), seed=SEEDS, data=st.data())
    def check(setup, number, seed, data):
        deck, rules, players = setup
        line_up = [data.draw(st.sampled_from(["greedy", "random"])) for _ in range(players)]

        record = cardsim.replay(line_up, game=number, seed=seed, deck=deck, rules=rules)

        assert sorted(record.strategies) == sorted(line_up)
        greedy_seats = [seat for seat, name in enumerate(record.strategies) if name == "greedy"]
        expected = reference.replay(deck, rules, players, record.events, greedy_seats=greedy_seats)
        assert record.scores == expected.scores
        assert record.winners == expected.winners

    check()
