"""What a researcher meets when writing a strategy: built-ins to call, names, and mistakes."""

import copy
import time
import traceback
from pathlib import Path

import numpy as np
import pytest

import cardsim
from tests.support import PlainGreedy, python, same_games


class PlainProxy(cardsim.Strategy):
    def __init__(self, inner):
        self.inner = cardsim.make_strategy(inner)

    def choose(self, view):
        return self.inner.choose(view)


class BatchProxy(cardsim.BatchStrategy):
    __init__, choose = PlainProxy.__init__, PlainProxy.choose


@pytest.mark.parametrize("kind", [PlainProxy, BatchProxy])
@pytest.mark.parametrize(
    "name",
    [
        "random",
        "tactician:nerve=2",
        "counter",
        pytest.param("master:search=20", marks=pytest.mark.integration),
    ],
)
def test_a_built_in_called_from_python_plays_its_own_games(kind, name):
    assert same_games(
        *(cardsim.simulate([each, "child", "greedy"], 30) for each in (kind(name), name))
    )


def test_a_built_in_made_or_changed_in_choose_is_heeded():
    class Changing(cardsim.Strategy):
        def choose(self, view):
            base = cardsim.make_strategy("tactician")
            base.choose(view)
            base.nerve = 2
            return base.choose(view)

    assert same_games(
        *(cardsim.simulate([each, "greedy"], 20) for each in (Changing, "tactician:nerve=2"))
    )


def test_a_view_that_was_kept_is_refused_rather_than_answered_wrongly():
    class Keeper(PlainGreedy):
        shared, views = ("views",), []

        def choose(self, view):
            self.views.append(view)
            return super().choose(view)

    cardsim.simulate([Keeper, "greedy"], 1)
    for view in (Keeper.views[0], copy.deepcopy(Keeper.views[0])):
        with pytest.raises(cardsim.InputError, match="decision that is over"):
            cardsim.make_strategy("greedy").choose(view)


def test_a_dict_names_a_line_up():
    mine = PlainGreedy()
    results = cardsim.simulate({"mine": mine, "theirs": "random"}, 20)
    assert (
        results.win_rates().index.tolist()
        == sorted(results.replay(0).strategies)
        == ["mine", "theirs"]
    )
    assert same_games(results, cardsim.simulate([mine, "random"], 20))
    assert cardsim.simulate([mine, "random"], 1).strategies == ["PlainGreedy", "random"]
    with pytest.raises(cardsim.InputError, match="must be text"):
        cardsim.simulate({1: "greedy", 2: "random"})


def test_assigning_to_a_parameter_heeds_its_limits_except_in_play():
    class Fading(cardsim.Strategy):
        whim: float = cardsim.parameter(0.5, low=0)

        def choose(self, view):
            self.whim -= 1
            return view.legal_moves[0]

    mine = Fading()
    for bad in (-1, "1", float("nan")):
        with pytest.raises(
            cardsim.InputError, match="whim of Fading must be a number of 0 or more"
        ):
            mine.whim = bad
    mine.whim = np.float32(2)
    assert cardsim.simulate([mine, "greedy"], 2).strategies[0] == "Fading:whim=2.0"


def test_an_attribute_without_an_annotation_gets_a_hint():
    class Bare(PlainGreedy):
        margin = 3

    with pytest.raises(cardsim.InputError, match="margin: int = 3"):
        Bare(margin=4)


COMPILED = """import numpy as np, cardsim
def helper(view, table):
    {}
class Mine(cardsim.CompiledStrategy):
    def prepare(self, deck, rules, players):
        self.table = np.zeros(3, np.int64)
    def choose(self, view):
        first = helper(view, self.table)
        {}
        return view.move(first)
"""


@pytest.mark.parametrize(
    ("in_helper", "in_choose", "line"),
    [
        ("return table[view.round]", "pass", 3),
        ("return 0", "first = view.value(view.round + 5) * 0", 9),
        ("return 0", "first = 1 // (3 - view.round) * 0", 9),
        ("return 0", "view.hand", 9),
        ("return 0", "view.value('a')", 9),
        ("return 0", "view.total_after()", 9),
        ("return {0: [view]}.get(1, 2.5)", "pass", 3),
        ("return 0", "first = sorted(self.table, key=len)", 9),
    ],
)
def test_an_error_in_compiled_code_is_short_and_names_the_users_line(
    folder, in_helper, in_choose, line
):
    Path("mine.py").write_text(COMPILED.format(in_helper, in_choose))
    with pytest.raises(cardsim.StrategyError, match=rf"mine\.py, line {line}\b") as caught:
        cardsim.simulate("mine.py,greedy", 50)
    assert len(str(caught.value)) < 700
    assert "numba/core" not in "".join(traceback.format_exception(caught.value))


LOG = []


class Logging(PlainGreedy):
    def choose(self, view):
        LOG.append(view.round)
        return super().choose(view)


def test_a_long_run_from_python_keeps_what_is_written_to_a_global(monkeypatch):
    monkeypatch.setattr("cardsim._running.parallel.dispatch.Run.is_worth_workers", True)
    monkeypatch.setattr("joblib._parallel_backends.cpu_count", lambda: 2)
    results = cardsim.simulate([Logging, Logging], 200)
    assert len(LOG) == results.summary()["decisions"]


class Stuck(PlainGreedy):
    shared = ("until",)

    def __init__(self, until):
        self.until = until

    def choose(self, view):
        while view.round == 3 and not self.until:
            time.sleep(0.01)
        return super().choose(view)


def test_a_strategy_that_hangs_is_named_with_its_line(monkeypatch):
    monkeypatch.setattr("cardsim._running.play.seated_strategies.PATIENT_SECONDS", 0.2)
    notes = []
    cardsim.simulate(
        ["random", Stuck(notes)],
        1,
        notes=lambda note: note.code == "strategy.slow" and notes.append(note),
        seats="fixed",
    )
    assert "Stuck has been at one decision in game 0 (seat 1, round 3)" in str(notes[0])
    assert "test_building_on.py" in str(notes[0])


@pytest.mark.integration
def test_compiling_inside_choose_does_not_count_against_the_limit(monkeypatch):
    class Inner(cardsim.CompiledStrategy):
        def choose(self, view):
            return view.move(view.move_count - 1)

    class Outer(cardsim.Strategy):
        def choose(self, view):
            return Inner().choose(view)

    monkeypatch.setattr(
        "cardsim._engine.compiling.jit.unless_cancelled", lambda step: time.sleep(1.5) or step()
    )
    assert len(cardsim.simulate([Outer, Outer], 1, time_limit=1).games) == 1


def test_a_time_limit_stops_a_hang_and_changes_no_game():
    with pytest.raises(cardsim.StrategyError, match=r"Stuck .*round 3.* time limit"):
        cardsim.simulate(["random", Stuck([])], 4, time_limit=0.2)
    assert same_games(
        *(cardsim.simulate([PlainGreedy, "random"], 50, time_limit=n) for n in (None, 60))
    )
    with pytest.raises(cardsim.InputError, match="seconds above 0"):
        cardsim.simulate("greedy,random", time_limit=0)


@pytest.mark.integration
@pytest.mark.parametrize("kind", ["Strategy", "BatchStrategy", "CompiledStrategy"])
@pytest.mark.parametrize("jobs", [1, 2])
def test_the_command_ends_at_its_time_limit(folder, kind, jobs):
    source = "import cardsim\nclass Hang(cardsim.{}):\n def choose(self, view):\n"
    source += "  while view.players: view.random()\n  return 1"
    Path("hang.py").write_text(source.format(kind))
    ran = python(
        "-m", "cardsim", "run", "--strategies", "hang.py,greedy", "--time-limit", 1, "--jobs", jobs
    )
    assert ran.code == 2
    assert "The strategy hang.py has been at one decision in game 0" in ran.err
    assert "Traceback" not in ran.err
