"""A strategy that goes wrong stops the run with its name and the game, whatever its kind."""

import sys
import threading

import numpy as np
import pytest

import cardsim


def is_rare(view):
    return (view.round == 9) & (view.target == 23)


class Plain(cardsim.Strategy):
    fault: str = "raise"

    def choose(self, view):
        if is_rare(view):
            faults = {
                "raise": lambda: 1 / 0,
                "exit": sys.exit,
                "none": lambda: None,
                "number": lambda: view.legal_moves[0].number,
                "stale": lambda: self.last,
            }
            return faults[self.fault]()
        self.last = view.legal_moves[-1]
        return self.last


class Batch(cardsim.BatchStrategy):
    fault: str = "raise"

    def choose(self, view):
        moves, rare = view.move(view.move_count - 1), is_rare(view)
        if not rare.any():
            return moves
        faults = {
            "raise": lambda: 1 / 0,
            "illegal": lambda: np.where(rare, -5, moves),
            "float": lambda: moves + 0.0,
            "short": lambda: moves[1:],
        }
        return faults[self.fault]()


class Compiled(cardsim.CompiledStrategy):
    fault: int = 0

    def prepare(self, deck, rules, players):
        self.notes = np.zeros(3)

    def choose(self, view):
        if is_rare(view):
            if self.fault == 1:
                raise ValueError("in round", view.round)
            if self.fault == 2:
                self.notes[view.round] = 1
            if self.fault == 3:
                return view.card(view.round)
            if self.fault == 4:
                return None
            if self.fault == 5:
                return 1 // (view.round - 9)
            return self.fault
        return view.move(view.move_count - 1)


@pytest.mark.parametrize(
    ("strategy", "cause"),
    [
        (Plain(), r"ZeroDivisionError.*test_failures.py, line \d+"),
        (Plain(fault="exit"), "SystemExit"),
        (Plain(fault="none"), "returned None"),
        (Plain(fault="number"), "not one of view.legal_moves"),
        (Plain(fault="stale"), "not one of view.legal_moves"),
        (Batch(), "ZeroDivisionError"),
        (Batch(fault="illegal"), "illegal move -5"),
        (Batch(fault="float"), "float64"),
        (Batch(fault="short"), "shape"),
        (Compiled(fault=1), "ValueError.*in round.*9"),
        (Compiled(fault=2), "IndexError"),
        (Compiled(fault=3), "no such slot"),
        (Compiled(fault=4), "returned None"),
        (Compiled(fault=5), "ZeroDivisionError"),
        (Compiled(fault=37), "illegal move 37"),
        (Compiled(fault=-1), "illegal move -1"),
        (Compiled(fault=2**40), "illegal move"),
    ],
    ids=repr,
)
def test_the_run_stops_at_a_game_that_fails_alone_too(strategy, cause):
    with pytest.raises(cardsim.StrategyError, match=cause) as caught:
        cardsim.simulate(["greedy", strategy], games=3000, seed=5, jobs=1)
    game, message = caught.value.game, str(caught.value)
    assert game > 0
    assert f"strategy {type(strategy).__name__}" in message
    assert f"failed in game {game} " in message
    assert f"game={game}, seed=5" in message
    with pytest.raises(cardsim.StrategyError, match=cause):
        cardsim.replay(["greedy", strategy], game, seed=5)


def test_a_worker_process_reports_a_failure_the_same_way():
    messages = []
    for jobs in (1, 2):
        with pytest.raises(cardsim.StrategyError) as caught:
            cardsim.simulate(["greedy", Batch(fault="illegal")], games=3000, jobs=jobs)
        messages.append((str(caught.value), caught.value.game))
    assert messages[0] == messages[1]


def test_a_compiled_answer_is_never_rounded_to_a_move():
    class Fractional(cardsim.CompiledStrategy):
        def choose(self, view):
            return view.move(0) + 0.5

    with pytest.raises(cardsim.StrategyError, match="whole number"):
        cardsim.simulate([Fractional, "random"], 2)


class Peeks(cardsim.CompiledStrategy):
    def choose(self, view):
        return view.hands[0].cards[0]


class Writes(cardsim.CompiledStrategy):
    def choose(self, view):
        view.target = 0
        return view.move(0)


class ChangesTable(cardsim.CompiledStrategy):
    shared = ("table",)
    table = np.zeros(3)

    def choose(self, view):
        self.table[0] = 1
        return view.move(0)


class Imports(cardsim.CompiledStrategy):
    def choose(self, view):
        import os

        return os.getpid()


class Rounds(cardsim.CompiledStrategy):
    mood = 0

    def choose(self, view):
        self.mood += 0.5
        return view.move(0)


class UsesList(cardsim.CompiledStrategy):
    def prepare(self, deck, rules, players):
        self.weights = [1]

    def choose(self, view):
        return view.move(self.weights[0])


class UsesMethod(cardsim.CompiledStrategy):
    def first(self, view):
        return view.move(0)

    def choose(self, view):
        return self.first(view)


class Unprepared(cardsim.CompiledStrategy):
    def choose(self, view):
        self.count = 1
        return view.move(0)


@pytest.mark.parametrize(
    ("strategy", "cause"),
    [
        (Peeks, "'hands'"),
        (Writes, "'target' cannot be changed"),
        (ChangesTable, "setitem|readonly"),
        (Imports, "IMPORT_NAME"),
        (Rounds, "self.mood starts as int64"),
        (UsesList, "self.weights is a list"),
        (UsesMethod, "self.first is a method"),
        (Unprepared, "self.count does not exist"),
    ],
)
def test_what_cannot_be_compiled_gets_a_short_message(strategy, cause):
    with pytest.raises(cardsim.StrategyError, match=f"cannot be compiled: .*({cause})") as caught:
        cardsim.simulate([strategy, "random"], 2)
    assert len(str(caught.value)) < 700


def test_the_failure_reported_is_the_first_however_long_the_run():
    failing = []
    for games in (1000, 10_000):
        with pytest.raises(cardsim.StrategyError) as caught:
            cardsim.simulate(["greedy", Batch()], games)
        failing.append(caught.value.game)
    assert failing[0] == failing[1]
    assert len(cardsim.simulate(["greedy", Batch()], failing[0]).games) == failing[0]


def test_a_failure_that_needs_several_games_offers_no_replay():
    class OneGameOnly(cardsim.BatchStrategy):
        def choose(self, view):
            return view.move(0 if view.opens else 1)

    with pytest.raises(cardsim.StrategyError, match="only when given several games") as caught:
        cardsim.simulate(["greedy", OneGameOnly], 100)
    assert "replay" not in str(caught.value)


def test_what_cannot_be_copied_or_prepared_is_reported():
    class Locked(Plain):
        def prepare(self, deck, rules, players):
            self.lock = threading.Lock()

    with pytest.raises(cardsim.StrategyError, match=r"Locked could not be prepared.*shared"):
        cardsim.simulate([Locked, "random"], 2)


def test_replaying_a_failure_from_python_tells_the_game_so_far():
    class Hasty(cardsim.Strategy):
        def choose(self, view):
            return view.legal_moves[99]

    with pytest.raises(cardsim.StrategyError, match=r"(?s)IndexError.*so far.*Round 1") as failure:
        cardsim.replay([Hasty, "greedy"], 3)
    assert failure.value.game == 3
    assert "To see it again" not in str(failure.value)
