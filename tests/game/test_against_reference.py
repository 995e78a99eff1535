"""The engines and `cardsim.Game` must agree on every step of every game."""

import random

import pytest
from hypothesis import given, settings, strategies as st

import cardsim
from cardsim._engine.scalar.stepping import WatchedGame
from cardsim._running.play.seated_strategies import view_of
from tests import reference
from tests.generators import quick_and_thorough, repeatable, setups

SEEDS = st.integers(0, 2**32 - 1)


def numbers(cards):
    return sorted(card.number for card in cards)


def assert_same_position(engine, game):
    assert engine.over == game.over
    legal = [reference.event_of(game.mover, choice) for choice in game.choices]
    assert sorted(map(reference.canonical, engine.legal_events())) == sorted(legal)

    places = [engine.stock, engine.table, *engine.hands, *engine.piles]
    expected = [game.stock, game.pot, *map(game.hand, game.seats), *game.piles]
    assert list(map(sorted, places)) == list(map(numbers, expected))
    assert sorted(card for place in places for card in place) == list(range(len(game.deck)))
    assert engine.totals == game.totals or game.over


def shown_by(view):
    members = [name for name, member in vars(cardsim.View).items() if isinstance(member, property)]
    by_seat = view.maybe_in_hand, view.maybe_in_pile, view.forced_folds
    return [
        {name: getattr(view, name) for name in members},
        [of_seat(seat) for of_seat in by_seat for seat in range(view.players)],
    ]


def play_side_by_side(deck, rules, players, seed):
    engine = WatchedGame(deck, rules, players)
    game, chooser = cardsim.Game(players, deck, rules, seed), random.Random(seed)
    while True:
        list(engine.follow(game.events[len(engine.events) :]))
        assert_same_position(engine, game)
        if game.over:
            break
        if chooser.random() < 0.1:
            assert shown_by(game.view) == shown_by(view_of(engine))
        # Choosing the kind first keeps passes and folds from being swamped by the many lays.
        kind = chooser.choice(sorted({choice.kind for choice in game.choices}))
        game.play(chooser.choice([choice for choice in game.choices if choice.kind == kind]))

    assert (engine.events, engine.scores, engine.winners) == (
        game.events,
        game.scores,
        game.winners,
    )
    assert (engine.rounds, engine._state["tied_rounds"]) == (game.rounds, game.tied_rounds)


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


class Unchanged(cardsim.Game):
    """The engine finds its legal moves."""


class FindsItsOwnMoves(cardsim.Game):
    def sets(self, seat):
        return super().sets(seat)


@pytest.mark.parametrize("engine", ["scalar", "lanes"])
@quick_and_thorough("examples", 25, 150)
def test_a_seed_gives_game_the_engines_games_and_figures(engine, examples, monkeypatch):
    monkeypatch.setenv("CARDSIM_ENGINE", engine)
    # Lanes are compiled for each shape of game, so the quick run keeps to the commonest.
    narrowed = {"hand_size": st.just(5)} if engine == "lanes" and examples < 100 else {}

    @settings(repeatable, max_examples=examples)
    @given(setup=setups(**narrowed), seed=SEEDS, data=st.data())
    def check(setup, seed, data):
        deck, rules, players = setup
        names = st.sampled_from(["greedy", "random", "tactician"])
        lineup = [data.draw(names) for _ in range(players)]
        usual, plain = (
            cardsim.simulate(lineup, 6, deck=deck, rules=rules, seed=seed, game=game)
            for game in (None, data.draw(st.sampled_from([Unchanged, FindsItsOwnMoves])))
        )
        (expected,), (found,) = usual._kept(), plain._kept()
        for name in expected.keys() - {"moves"}:
            assert expected[name].tolist() == found[name].tolist(), name
        assert usual.replay(5).events == plain.replay(5).events

    check()
