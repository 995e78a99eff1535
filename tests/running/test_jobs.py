"""What every job has in common: one entry point, progress, notes and cancelling."""

import _thread
import inspect
import itertools
import multiprocessing.pool
import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import joblib
import pytest

import cardsim
from cardsim._engine.compiling import jit
from tests.support import NAMES_ONLY, PlainRandom, cli

# With a number of games to fill in.
JOBS = {
    "simulate": {"strategies": "greedy,random"},
    "tournament": {"strategies": "greedy,random,child"},
    "train": {"generations": 2},
    "cards": {},
    "compare": {"changes": {"laps": "one"}},
    "sweep": {"vary": {"players": [2, 3]}},
    "balance": {"deck": cardsim.random_deck(30), "edits": 2},
    "report": {},
    "fill": {"deck": NAMES_ONLY},
    "fit": {"players": (2, 3), "minutes": 20},
    "tune": {"strategy": "tactician", "generations": 1},
    "evaluate": {"position": cardsim.Position(), "strategies": "greedy"},
    "review": {"record": cardsim.replay("random,random", deck=cardsim.random_deck(14))},
    "disagreements": {"first": "greedy", "second": "random"},
    "population": {"first": "greedy", "second": "random"},
}
# `review` has a command that takes a file, and these have none.
WITH_COMMANDS = [n for n in JOBS if n not in ("evaluate", "review", "disagreements", "population")]
COMMANDS = {
    "simulate": "run --strategies greedy,random",
    "tournament": "tournament --strategies greedy,random",
    "train": "train --out new.json",
    "tune": "tune tactician",
    "fill": f"fill --deck {NAMES_ONLY}",
    "compare": "compare --set laps=one",
    "sweep": "sweep --vary players=2,3",
}
ENDLESS = 10**12
# Only so that a job which never stops fails the test instead of hanging it.
PATIENCE = 120


def test_every_job_is_tried_here():
    functions = [name for name in cardsim.__all__ if inspect.isfunction(getattr(cardsim, name))]
    assert set(JOBS) == {
        n for n in functions if "cancel" in inspect.signature(getattr(cardsim, n)).parameters
    }


@pytest.mark.parametrize("name", JOBS)
def test_a_jobs_docstring_describes_every_parameter(name):
    function = getattr(cardsim, name)
    described = dict(re.findall(r"^    (\w+): (.*)", function.__doc__, re.MULTILINE))
    assert list(described) == list(inspect.signature(function).parameters)
    assert [text for text in described.values() if text == "None" or "--" in text] == []


@pytest.mark.parametrize("name", WITH_COMMANDS)
def test_each_command_calls_the_public_function(name, folder, monkeypatch):
    real = inspect.signature(getattr(cardsim, name))

    def called(**request):
        real.bind(**request)
        raise cardsim.InputError(f"Asked for {request['games']} of seed {request['seed']}.")

    monkeypatch.setattr(cardsim, name, called)
    ran = cli(*COMMANDS.get(name, name).split(), "--games", 123, "--seed", 4)
    assert ran.err == "Error: Asked for 123 of seed 4.\n"


@pytest.mark.parametrize("name", JOBS)
@pytest.mark.integration
def test_progress_rises_to_its_total(name):
    seen = []
    getattr(cardsim, name)(**JOBS[name], games=300, progress=seen.append)
    assert all(earlier.done <= later.done for earlier, later in itertools.pairwise(seen))
    assert all(each.total for each in seen)
    assert seen[0].done == 0 < seen[-1].done == seen[-1].total
    stages = [stage for stage, _ in itertools.groupby(each.stage for each in seen)]
    expected = dict.fromkeys(["train", "tune", "review", "fill"], ("searching", "checking"))
    expected["balance"] = "playing", "searching", "checking"
    expected["fit"] = "checking", "searching", "checking", "searching", "checking"
    expected["report"] = "playing", "searching", "checking"
    assert stages == list(expected.get(name, ["playing"]))


@pytest.mark.parametrize("name", ["simulate", "cards"])
def test_the_estimate_is_the_result_of_the_games_so_far(name):
    seen, job = [], getattr(cardsim, name)
    job(**JOBS[name], games=20_000, progress=seen.append)
    midway = next(each for each in seen if each.done >= 100)
    assert midway.done < 20_000
    assert name == "simulate" or not any(each.estimate for each in seen if each.done < 100)
    assert midway.estimate.summary() == job(**JOBS[name], games=midway.done).summary()


def test_the_result_is_handed_over_before_it_is_stored(folder):
    def note_files(now):
        if now.stage == "storing":
            seen.append((now.estimate.summary(), (folder / "cards.csv").exists()))

    seen = []
    made = cardsim.cards(games=100, out="cards.csv", progress=note_files)
    assert seen == [(made.summary(), False)]


def cancelled_in_a_thread(job, **request):
    """Start it in a thread, and cancel it from this one once it has played some games."""
    cancel, is_playing = threading.Event(), threading.Event()
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(
            job, **request, cancel=cancel, progress=lambda now: now.done and is_playing.set()
        )
        running.add_done_callback(lambda _: is_playing.set())
        is_playing.wait(PATIENCE)
        cancel.set()
        return running.exception(PATIENCE)


@pytest.mark.parametrize("name", JOBS)
@pytest.mark.integration
def test_every_job_can_be_cancelled(name):
    size = {"games": 2000, "generations": 10**6} if name == "train" else {"games": ENDLESS}
    stopped = cancelled_in_a_thread(getattr(cardsim, name), **JOBS[name] | size)
    assert isinstance(stopped, cardsim.CancelledError)


@pytest.mark.parametrize(
    ("lineup", "backend", "jobs"),
    [
        ("compiled", None, 1),
        ("compiled", None, 2),
        ("compiled", "loky", 2),
        ("plain", None, 1),
        ("plain", None, 2),
    ],
)
@pytest.mark.integration
def test_a_game_that_would_go_on_for_hours_is_cancelled_in_the_middle(lineup, backend, jobs):
    deck = cardsim.Deck([cardsim.Card(f"C{n}", f"E{n}", [n]) for n in range(4096)], ["size"])
    rules, cancel = cardsim.Rules(mode="full", max_rounds=10**12), threading.Event()
    strategies = ["ismcts", "ismcts" if lineup == "compiled" else PlainRandom]

    def job():
        with joblib.parallel_config(**{"backend": backend} if backend else {}):
            cardsim.simulate(
                strategies,
                ENDLESS,
                deck=deck,
                rules=rules,
                jobs=jobs,
                cancel=cancel,
                keep_games=False,
                progress=seen.append,
            )

    seen = []
    cardsim.simulate(strategies, 1)
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(job)
        threading.Timer(1, cancel.set).start()
        assert isinstance(running.exception(PATIENCE), cardsim.CancelledError)
    assert seen[-1].done == 0


def test_cancelled_work_is_kept_and_can_be_resumed(folder, monkeypatch):
    monkeypatch.setattr("cardsim._analysis.storage.parts._USUAL_PART", 600)
    monkeypatch.setattr("cardsim._analysis.plots.files.draw", lambda results: {})
    request = {"strategies": ["greedy", "random"], "games": 6000, "out": "run"}
    cancel, notes = threading.Event(), []
    with pytest.raises(cardsim.CancelledError):
        cardsim.simulate(
            **request,
            cancel=cancel,
            notes=notes.append,
            progress=lambda now: now.done > 2000 and cancel.set(),
        )
    assert notes[-1].code == "running.kept"
    assert "resume=True" in str(notes[-1])
    seen = []
    resumed = cardsim.simulate(**request, resume=True, progress=seen.append)
    assert seen[0].estimate.summary()["games"] == seen[0].done >= 1800
    assert resumed.games.equals(cardsim.simulate(["greedy", "random"], 6000).games)


def press_ctrl_c_as_a_wait_ends(monkeypatch):
    """Once, when a wait for a chunk is just about to take `threading`'s lock back."""
    real, pressed = multiprocessing.pool.ApplyResult.wait, []

    def interrupt(state):
        raise KeyboardInterrupt

    def wait(result, timeout):
        if not pressed:
            pressed.append(True)
            never = threading.Event()
            never._cond._acquire_restore = interrupt
            never.wait(0.001)
        real(result, timeout)

    monkeypatch.setattr(multiprocessing.pool.ApplyResult, "wait", wait)


@pytest.mark.parametrize("jobs", [1, 2])
def test_ctrl_c_inside_a_wait_is_still_ctrl_c(monkeypatch, jobs):
    press_ctrl_c_as_a_wait_ends(monkeypatch)
    with pytest.raises(KeyboardInterrupt):
        cardsim.simulate("greedy,random", 200_000, jobs=jobs)


def test_ctrl_c_ends_a_strategy_that_plays_under_a_time_limit():
    ended = threading.Event()

    class Endless(cardsim.Strategy):
        def choose(self, view):
            try:
                time.sleep(0.2)
                _thread.interrupt_main()
                while True:
                    time.sleep(0.001)
            finally:
                ended.set()

    with pytest.raises(KeyboardInterrupt):
        cardsim.simulate([Endless, "random"], 1, jobs=1, time_limit=PATIENCE)
    assert ended.wait(20)


def test_an_error_after_an_earlier_ctrl_c_is_still_an_error():
    try:
        raise KeyboardInterrupt
    except KeyboardInterrupt:
        with pytest.raises(cardsim.InputError):
            cardsim.simulate("nobody,random")


def test_ctrl_c_inside_a_wait_still_says_that_the_work_is_kept(folder, monkeypatch):
    monkeypatch.setattr("cardsim._analysis.storage.parts._USUAL_PART", 600)
    notes = []

    def press_midway(now):
        if now.done > 2000:
            press_ctrl_c_as_a_wait_ends(monkeypatch)

    with pytest.raises(KeyboardInterrupt):
        cardsim.simulate(
            "greedy,random", 60_000, out="run", jobs=1, notes=notes.append, progress=press_midway
        )
    assert notes[-1].code == "running.kept"


def test_notes_go_to_the_caller_who_asks_and_to_nobody_else(folder, capsys):
    cardsim.sample_deck().to_frame().assign(notes="text").to_csv("deck.csv", index=False)
    notes = []
    cardsim.load_deck("deck.csv", notes=notes.append)
    cardsim.cards("deck.csv", games=100, notes=notes.append)
    assert notes[0] == notes[-1]
    assert "notes (text)" in str(notes[0])
    assert capsys.readouterr() == ("", "")
    cardsim.cards("deck.csv", games=100)
    assert capsys.readouterr() == ("", f"{notes[0]}\n")


@pytest.mark.parametrize(
    ("option", "words"),
    [
        ({"jobs": 0}, "-1 for all cores"),
        ({"jobs": 1.5}, "whole number"),
        ({"notes": []}, "a function"),
        ({"cancel": True}, "threading.Event"),
        ({"jobs": 2, "cluster": "x"}, "jobs= or cluster="),
    ],
)
def test_a_bad_option_is_explained(option, words):
    with pytest.raises(cardsim.InputError, match=words):
        cardsim.cards(**option)


def test_a_misspelled_keyword_is_not_swallowed():
    with pytest.raises(TypeError, match=r"simulate\(\) got an unexpected keyword argument 'job'"):
        cardsim.simulate("greedy,random", job=1)


def test_a_job_is_cancelled_while_it_waits_for_the_compiler(tmp_path, monkeypatch):
    class Fresh(cardsim.CompiledStrategy):
        def choose(self, view):
            return view.move(view.move_count // 2)

    def hold_the_compiler(note):
        cancel.set()
        held.append(has_stopped.wait(PATIENCE))

    cardsim.simulate("greedy,random", 1)
    monkeypatch.setenv("CARDSIM_CACHE_DIR", str(tmp_path))
    jit.say_once.cache_clear()
    cancel, has_stopped, held = threading.Event(), threading.Event(), []
    with pytest.raises(cardsim.CancelledError):
        cardsim.simulate([Fresh, "random"], 1, cancel=cancel, notes=hold_the_compiler)
    assert held == []
    has_stopped.set()
    assert cardsim.simulate([Fresh, "random"], 1).summary()["games"] == 1
