"""`cardsim.Game` as an object: stepping, copying and showing it."""

import pickle

import pytest

import cardsim
from tests.support import PlainRandom, python


def played_out(game, strategy=None):
    while not game.over:
        game.play(strategy.choose(game.view) if strategy else game.view.legal_moves[-1])
    return game


@pytest.mark.parametrize("strategy", [PlainRandom(), cardsim.make_strategy("counter")])
def test_a_strategy_plays_the_game_that_it_plays_in_a_run(strategy):
    record = cardsim.replay([strategy] * 3, game=4, seed=9)
    game = played_out(cardsim.Game(3, seed=9, deal=4), strategy)
    assert (game.events, game.scores, game.winners) == (
        record.events,
        record.scores,
        record.winners,
    )


@pytest.mark.parametrize(
    "twin_of", [cardsim.Game.copy, lambda game: pickle.loads(pickle.dumps(game))]
)
def test_a_copy_goes_on_alike_and_apart(twin_of):
    game = cardsim.Game(3, rules=cardsim.Rules(mode="full", max_rounds=30), seed=2)
    for _ in range(5):
        game.play(game.view.legal_moves[0])
    before, twin = repr(game), twin_of(game)
    assert twin.view.legal_moves == game.view.legal_moves
    played_out(twin)
    assert repr(game) == before
    assert played_out(game).events == twin.events


def test_it_needs_no_numba():
    program = """
import sys, cardsim
game = cardsim.Game(seed=1)
while not game.over:
    game._repr_html_()
    game.play(game.view.random_choice(game.view.legal_moves))
print("numba" in sys.modules, sum(game.scores) > 0)
"""
    assert python("-c", program).out == "False True\n"


def test_a_seat_sees_only_its_own_hand_and_moves():
    game = cardsim.Game(3)
    view = game.view_of(2)
    assert [card.number for card in view.hand] == [card.number for card in game.hand(2)]
    assert (view.seat, view.legal_moves, view.pass_move) == (2, (), None)
    assert len(view.maybe_in_hand(0)) == len(game.deck) - 5


def test_an_illegal_move_changes_nothing():
    game = cardsim.Game(seed=3)
    stale = game.view.legal_moves[0]
    game.play(stale)
    before = list(game.events)
    for move in (stale, 3, None):
        with pytest.raises(cardsim.InputError, match=r"not one of game\.view\.legal_moves"):
            game.play(move)
    assert game.events == before


def test_a_view_that_is_past_says_so():
    game = cardsim.Game()
    view = game.view
    game.play(view.legal_moves[0])
    with pytest.raises(cardsim.InputError, match="decision that is over"):
        view.maybe_in_stock()


def test_names_stay_text_in_its_drawing():
    deck = cardsim.Deck([cardsim.Card("<b>", "fire", [n]) for n in range(10)], ["speed"])
    page = cardsim.Game(deck=deck)._repr_html_()
    assert "&lt;b&gt;" in page
    assert "<b>" not in page
