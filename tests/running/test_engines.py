"""Which engine plays, and that no job can tell."""

import numpy as np
import pytest

import cardsim
from cardsim._engine.compiling.jit import Kernel, say_once
from cardsim._engine.lanes import state
from cardsim._running.plan import make_plan
from cardsim._running.play.lane_table import LaneTable, lane_table
from cardsim._running.play.table import CHECK_INTERRUPT, STOP, Keep, StoppedError, Table
from cardsim._running.play.work import choose_table
from cardsim._strategies.builtin.heuristics import Greedy
from tests.support import DECK_60, cli, same_games

HUGE = cardsim.Deck([cardsim.Card(f"c{n}", "e", (10**9 - n,)) for n in range(20)], attributes=["a"])
OUTCOMES = Keep()


class Meek(Greedy):
    def choose(self, view):
        return view.move(0)


def chosen(lineup="greedy,random", games=10**6, ahead=0, deck=DECK_60, keep=OUTCOMES, **rules):
    plan = make_plan(lineup, deck, cardsim.Rules(**rules), 0, "rotate")
    return type(choose_table(plan, keep, games, ahead))


@pytest.fixture
def compiled(monkeypatch):
    """The engines that seem to be in the cache of a machine with AVX2 and two cores."""
    engines = {"scalar", "lanes"}

    def is_compiled(kernel):
        return ("lanes" if ".lanes." in kernel._key else "scalar") in engines

    monkeypatch.delenv("CARDSIM_ENGINE", raising=False)
    monkeypatch.setattr(Kernel, "is_compiled", property(is_compiled))
    monkeypatch.setattr(LaneTable, "loaded", lambda table: table)
    monkeypatch.setattr(state, "register_bits", lambda: 256)
    monkeypatch.setattr("os.cpu_count", lambda: 2)
    return engines


def test_lanes_play_where_they_are_quicker(compiled):
    assert chosen() is chosen(mode="full") is chosen("tactician,child,thrifty") is LaneTable
    assert chosen(["greedy"] * 6, mode="full") is Table
    assert chosen(games=2, mode="full") is Table


@pytest.mark.parametrize("engine", ["", "lanes"])
def test_what_lanes_cannot_play_goes_to_the_scalar_engine(engine, compiled, monkeypatch):
    monkeypatch.setenv("CARDSIM_ENGINE", engine)
    assert chosen("greedy,counter") is chosen([Meek, "random"]) is Table
    assert chosen(deck=HUGE) is chosen(keep=Keep(logs=True)) is Table


def test_lanes_are_compiled_only_if_the_job_repays_it(compiled):
    compiled.remove("lanes")
    assert chosen(games=100_000) is Table
    assert chosen(games=10**8) is chosen(games=100_000, ahead=10**8) is LaneTable


def test_lanes_are_compiled_once_many_runs_have_lost_as_long(compiled, tmp_path, monkeypatch):
    monkeypatch.setenv("CARDSIM_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr("os.cpu_count", lambda: 2)
    compiled.remove("lanes")
    engines = [chosen(games=1_000_000) for _ in range(12)]
    assert (engines[0], engines[-1]) == (Table, LaneTable)


def test_a_first_run_compiles_the_lanes_alone(compiled):
    compiled.clear()
    assert chosen(games=100_000) is LaneTable
    # They would be quicker to compile, but slower in every later run.
    assert chosen(["greedy"] * 6, games=100, mode="full") is Table


def test_either_engine_can_be_forced(compiled, monkeypatch):
    monkeypatch.setenv("CARDSIM_ENGINE", "scalar")
    assert chosen() is Table
    monkeypatch.setenv("CARDSIM_ENGINE", " Lanes")
    assert chosen(["greedy"] * 6, games=2, mode="full") is LaneTable


def test_it_is_said_once_if_forced_lanes_cannot_play(compiled, monkeypatch, capsys):
    say_once.cache_clear()
    chosen(deck=HUGE)
    assert "CARDSIM_ENGINE" not in capsys.readouterr().err
    monkeypatch.setenv("CARDSIM_ENGINE", "lanes")
    chosen(deck=HUGE), chosen("greedy,counter")
    assert capsys.readouterr().err.count("the scalar engine plays") == 1


def test_an_unknown_engine_is_explained(monkeypatch):
    monkeypatch.setenv("CARDSIM_ENGINE", "simd")
    ran = cli("run", "--strategies", "greedy,random", "--games", "10")
    assert ran.code == 2
    assert all(word in ran.err for word in ("CARDSIM_ENGINE", "simd", "lanes", "scalar"))


JOBS = {
    "cards": lambda: cardsim.cards(DECK_60, games=3000),
    "compare": lambda: cardsim.compare(DECK_60, {"laps": "one"}, games=2000),
    "tournament": lambda: cardsim.tournament("greedy,random,tactician,counter", games=400),
}


@pytest.mark.parametrize("name", JOBS)
def test_a_job_gives_the_same_with_either(name, monkeypatch):
    summaries = []
    for engine in ("scalar", "lanes"):
        monkeypatch.setenv("CARDSIM_ENGINE", engine)
        summaries.append(JOBS[name]().summary())
    assert summaries[0] == summaries[1]


def test_a_run_keeps_the_same_games_with_either(monkeypatch):
    runs = []
    for engine in ("scalar", "lanes"):
        monkeypatch.setenv("CARDSIM_ENGINE", engine)
        runs.append(cardsim.simulate("greedy,random,tactician", 3000))
    assert same_games(*runs)


def test_a_signal_is_heeded_and_changes_no_game():
    plan = make_plan("greedy,random", DECK_60, cardsim.Rules(mode="full"), 0, "rotate")
    lanes, signal = lane_table(plan), np.array([CHECK_INTERRUPT])
    undisturbed = lanes.play(range(50), OUTCOMES).outcomes
    assert lanes.play(range(50), OUTCOMES, signal).outcomes.tobytes() == undisturbed.tobytes()
    assert signal[0] == 0
    with pytest.raises(StoppedError):
        lanes.play(range(1), OUTCOMES, np.array([STOP]))
