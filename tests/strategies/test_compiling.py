"""Compiled strategies are cached, and never stale."""

import numba
import numpy as np
import pytest

import cardsim
from cardsim._engine.compiling import jit
from tests.support import python, same_games

FIRST_OR_LAST = np.array([0])


@numba.njit
def position(view):
    return FIRST_OR_LAST[0] * (view.move_count - 1)


class ByGlobal(cardsim.CompiledStrategy):
    def choose(self, view):
        return view.move(position(view))


class ByParameter(cardsim.CompiledStrategy):
    last: bool = False

    def choose(self, view):
        return view.move(view.move_count - 1 if self.last else 0)


def play(strategy, **settings):
    return cardsim.simulate([strategy, "random"], games=50, **settings)


def test_a_changed_global_of_a_helper_takes_effect(monkeypatch):
    assert same_games(play(ByGlobal), play(ByParameter))
    monkeypatch.setitem(globals(), "FIRST_OR_LAST", np.array([1]))
    assert same_games(play(ByGlobal), play(ByParameter(last=True)))
    assert not same_games(play(ByGlobal), play(ByParameter))


def test_parameters_decks_and_rules_never_recompile():
    play(ByParameter)
    compiled = len(jit._entries)
    sample = cardsim.sample_deck()
    play(
        ByParameter(last=True),
        deck=cardsim.Deck(sample.cards[:20], sample.attributes),
        rules=cardsim.Rules(hand_size=7),
    )
    assert len(jit._entries) == compiled


def test_a_class_without_a_file_can_be_redefined():
    source = (
        "import cardsim\n"
        "class Cell(cardsim.CompiledStrategy):\n"
        "    def choose(self, view):\n"
        "        return view.move({})\n"
    )
    for index, last in (("0", False), ("view.move_count - 1", True)):
        notebook = {"__name__": "__main__"}
        exec(source.format(index), notebook)
        assert same_games(play(notebook["Cell"]), play(ByParameter(last=last)))


@pytest.mark.integration
def test_editing_a_helper_in_another_file_takes_effect_in_the_next_process(folder):
    (folder / "mine.py").write_text(
        "import cardsim, my_helpers\n"
        "class Mine(cardsim.CompiledStrategy):\n"
        "    def choose(self, view):\n"
        "        return view.move(my_helpers.position(view))\n"
    )
    run = ("-m", "cardsim", "run", "--strategies", "mine.py,random", "--games", "50")
    (folder / "my_helpers.py").write_text("def position(view):\n    return 0\n")
    first, again = python(*run), python(*run)
    assert (again.code, again.out, again.err) == (0, first.out, "")
    (folder / "my_helpers.py").write_text("def position(view):\n    return view.move_count - 1\n")
    edited = python(*run)
    assert edited.code == 0
    assert edited.out != first.out


def test_structs_of_one_name_in_two_modules_are_different_types():
    from cardsim._engine.scalar import driver
    from cardsim._research.training import practice

    assert driver.Decision.numba_type != practice.Decision.numba_type
