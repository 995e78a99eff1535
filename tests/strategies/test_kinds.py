"""The three kinds of strategy are one contract."""

import os
from typing import ClassVar

import numpy as np
import pytest
from hypothesis import given, settings

import cardsim
from tests.generators import quick_and_thorough, repeatable, setups
from tests.strategies.test_built_in import EVERY
from tests.support import EXAMPLES, BatchGreedy, BatchRandom, PlainGreedy, PlainRandom, same_games


@quick_and_thorough("examples", 10, 25)
def test_the_same_strategy_in_each_kind_plays_the_same_games(examples):
    @settings(repeatable, max_examples=examples)
    @given(setups())
    def check(setup):
        deck, rules, players = setup

        def play(*lineup):
            return cardsim.simulate((lineup * 3)[:players], 12, deck=deck, rules=rules, jobs=1)

        compiled = play("greedy", "random")
        assert same_games(compiled, play(PlainGreedy, PlainRandom))
        assert same_games(compiled, play(BatchGreedy, BatchRandom))
        assert same_games(compiled, play(PlainGreedy, BatchRandom, "greedy", "random"))

    check()


class PlainCoin(cardsim.Strategy):
    def choose(self, view):
        return view.legal_moves[view.random_below(2) if view.random() < 0.5 else -1]


class BatchCoin(cardsim.BatchStrategy):
    def choose(self, view):
        return view.move(np.where(view.random() < 0.5, view.random_below(2), view.move_count - 1))


class CompiledCoin(cardsim.CompiledStrategy):
    def choose(self, view):
        return view.move(view.random_below(2) if view.random() < 0.5 else view.move_count - 1)


def test_every_kind_gets_the_same_random_stream():
    plain, batch, compiled = (
        cardsim.simulate([kind, "random"], 300, jobs=1)
        for kind in (PlainCoin, BatchCoin, CompiledCoin)
    )
    assert same_games(plain, batch)
    assert same_games(plain, compiled)


class PlainMixed(cardsim.Strategy):
    def choose(self, view):
        return {view.legal_moves[-1]: 0.75, view.legal_moves[0]: 0.25}


class BatchMixed(cardsim.BatchStrategy):
    first: float = 0.25

    def choose(self, view):
        probabilities, games = np.zeros(view.legal.shape), np.arange(len(view.legal))
        probabilities[games, view.move(0 * games)] = self.first
        probabilities[games, view.move(view.move_count - 1)] = 0.75
        return probabilities


class CompiledMixed(cardsim.CompiledStrategy):
    first: float = 0.25

    def choose(self, view):
        probabilities = np.zeros(view.first_fold + view.slot_count)
        probabilities[view.move(0)] = self.first
        probabilities[view.move(view.move_count - 1)] = 0.75
        return probabilities


class DrawsItself(cardsim.Strategy):
    def choose(self, view):
        return view.legal_moves[0 if view.random() < 0.25 else -1]


@pytest.mark.parametrize("kind", [PlainMixed, BatchMixed, CompiledMixed])
def test_a_move_is_drawn_by_its_probability_from_the_seats_stream(kind):
    assert same_games(*(cardsim.simulate([each, "random"], 200) for each in (kind, DrawsItself)))


class Impossible(cardsim.Strategy):
    def choose(self, view):
        return {"pass": 1}


@pytest.mark.parametrize(
    "strategy",
    [Impossible, *(kind(first=first) for kind in (BatchMixed, CompiledMixed) for first in (1, -1))],
)
def test_what_are_not_probabilities_of_legal_moves_are_refused(strategy):
    with pytest.raises(
        cardsim.StrategyError, match=r"add up to 1|0 or more|not one of view\.legal_moves"
    ):
        cardsim.simulate([strategy, "random"], 4)


class PlainCounter(cardsim.Strategy):
    """Keeps memory in every place that it can, and checks that each starts empty."""

    in_class: ClassVar[list] = []
    count = 0

    def __init__(self):
        self.in_init = []

    def prepare(self, deck, rules, players):
        self.in_prepare = {"rounds": []}

    def choose(self, view):
        for memory in (self.in_class, self.in_init, self.in_prepare["rounds"]):
            assert len(memory) == self.count
            assert all(earlier <= view.round for earlier in memory)
            memory.append(view.round)
        self.count += 1
        return view.legal_moves[self.count % len(view.legal_moves)]


class CompiledCounter(cardsim.CompiledStrategy):
    def prepare(self, deck, rules, players):
        self.count, self.grid = 0, np.ones((2, 3), np.int16)

    def choose(self, view):
        self.count += 1
        self.grid[1, 2] += 1
        if self.grid.sum() != 6 + self.count:
            raise AssertionError
        return view.move(self.count % view.move_count)


class BatchCounter(cardsim.BatchStrategy):
    def prepare(self, deck, rules, players):
        self.calls = []

    def choose(self, view):
        self.calls.append(1)
        return view.move(len(self.calls) % view.move_count)


def test_memory_lasts_for_one_game_and_one_seat():
    strategy = PlainCounter()
    plain = cardsim.simulate([strategy, strategy], 300, jobs=1)
    compiled = cardsim.simulate([CompiledCounter, CompiledCounter], 300)
    assert same_games(plain, compiled)
    assert (PlainCounter.in_class, vars(strategy)) == ([], {"in_init": []})
    for game in (0, 1, 200, 299):
        alone = cardsim.replay([CompiledCounter, CompiledCounter], game)
        assert alone.scores == plain.games.loc[game, ["score_0", "score_1"]].tolist()


def test_a_batch_strategy_keeps_no_memory():
    class Second(cardsim.BatchStrategy):
        def choose(self, view):
            return view.move(1)

    assert same_games(*(cardsim.simulate([kind, "random"], 50) for kind in (BatchCounter, Second)))


def test_shared_attributes_are_not_copied():
    model = object()

    class WithModel(PlainRandom):
        shared = ("model",)

        def prepare(self, deck, rules, players):
            self.model = model

        def choose(self, view):
            assert self.model is model
            return super().choose(view)

    assert len(cardsim.simulate([WithModel, "random"], 4).games) == 4


@pytest.mark.parametrize("name", [*EVERY, *map(str, sorted(EXAMPLES.glob("*.py")))])
def test_built_in_and_example_strategies_pass_the_contract_checks(name):
    checks = cardsim.check_strategy(name, games=6)
    assert len(checks) == 7 + name.endswith("hoarder.py")  # That has two forms to compare.
    assert [check for check in checks if not check.passed] == []


def test_the_checks_catch_what_they_are_for():
    generator = np.random.default_rng(0)

    class OwnDice(cardsim.Strategy):
        def choose(self, view):
            return view.legal_moves[generator.integers(len(view.legal_moves))]

    class TwoPlayersOnly(PlainRandom):
        def choose(self, view):
            _mine, _theirs = view.totals
            return super().choose(view)

    class PositiveOnly(PlainRandom):
        def choose(self, view):
            assert not view.opens or max(move.total for move in view.lays) > -1
            return super().choose(view)

    class OnlyHere:
        def __init__(self):
            self.process = os.getpid()

        def __setstate__(self, state):
            assert state["process"] == os.getpid()
            vars(self).update(state)

    class CannotBeReceived(PlainRandom):
        model = OnlyHere()

    for strategy, failing in [
        (CannotBeReceived, "can be sent to worker processes"),
        (OwnDice, "plays the same games again, alone or in a batch"),
        (TwoPlayersOnly, "plays at tables of 3 to 6"),
        (PositiveOnly, "plays with negative, zero and decimal values"),
    ]:
        checks = cardsim.check_strategy(strategy, games=4)
        assert [check.name for check in checks if not check.passed] == [failing]
