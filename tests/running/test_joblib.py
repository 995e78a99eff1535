"""Who plays the games, and that it changes none. joblib is configured as for scikit-learn.

Every quick test that needs processes is here, so that they are started once.
"""

import functools
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import joblib
import pytest

import cardsim
from cardsim._common.messages import naming
from cardsim._running.parallel import dispatch, workers
from cardsim._running.parallel.dispatch import play_in_chunks, play_runs
from cardsim._running.plan import make_plan
from cardsim._running.play.table import Keep
from cardsim._running.play.work import Work
from cardsim._running.runner import Runner
from tests.support import EXAMPLES, BatchRandom, PlainGreedy, cli

COMPILED, PYTHON = ["tactician", "random"], [PlainGreedy, f"{EXAMPLES}/hoarder.py"]


def work(lineup, digest, **more):
    return Work(make_plan(lineup, None, None, 0, "rotate"), digest, Keep(), **more)


def places(lineup, jobs=None):
    """Where the chunks of a run are played."""
    here = os.getpid(), threading.get_ident()
    locating = work(lineup, lambda chunk: (os.getpid(), threading.get_ident()))
    return {
        "here" if (process, thread) == here else "thread" if process == here[0] else "process"
        for process, thread in play_in_chunks(replace(locating, chunk_size=2), range(20), jobs)
    }


@pytest.mark.parametrize(
    ("lineup", "config", "jobs", "place"),
    [
        (COMPILED, {}, 2, "thread"),
        (PYTHON, {}, 2, "process"),
        (PYTHON, {}, None, "here"),
        (PYTHON, {"n_jobs": 2}, None, "process"),
        (PYTHON, {"n_jobs": 2}, 1, "here"),
        (PYTHON, {"backend": "threading", "n_jobs": 2}, None, "thread"),
        (COMPILED, {"backend": "loky", "n_jobs": 2}, None, "process"),
        (COMPILED, {"backend": "loky"}, 2, "process"),
        (PYTHON, {"require": "sharedmem"}, 2, "thread"),
        (PYTHON, {"prefer": "threads"}, 2, "thread"),
        (PYTHON, {"backend": "sequential"}, 2, "here"),
    ],
)
def test_who_plays(lineup, config, jobs, place):
    with joblib.parallel_config(**config):
        assert places(lineup, jobs) == {place}


def test_jobs_count_back_from_all_cores(monkeypatch):
    monkeypatch.setattr("joblib._parallel_backends.cpu_count", lambda: 8)
    for prefers_threads in (True, False):
        assert [
            workers.find_workers(jobs, prefers_threads, 99)[0].size
            for jobs in (None, -1, -2, -99, 3)
        ] == [8, 8, 7, 1, 3]
    assert cli("run", "--strategies=greedy,random", "--games=10", "--jobs", -1).code == 0


def results():
    runs = [cardsim.simulate(lineup, 101, seed=5).games.to_json() for lineup in (COMPILED, PYTHON)]
    return *runs, cardsim.cards(games=1000).summary()


@functools.cache
def results_of_one_job():
    with joblib.parallel_config(n_jobs=1):
        return results()


@pytest.mark.parametrize("backend", ["threading", "loky"])
def test_every_back_end_gives_the_same_result(backend):
    with joblib.parallel_config(backend=backend, n_jobs=2):
        assert results() == results_of_one_job()


def training():
    return cardsim.train(generations=1, games=8).summary()


@pytest.mark.integration
@pytest.mark.parametrize("backend", ["threading", "loky"])
def test_every_back_end_gives_the_same_training(backend):
    with joblib.parallel_config(backend=backend, n_jobs=2):
        trained = training()
    with joblib.parallel_config(n_jobs=1):
        assert trained == training()


@pytest.mark.integration
def test_dask_as_a_back_end_gives_the_same_result():
    from distributed import Client

    where = {"host": "127.0.0.1", "dashboard_address": None}
    with Client(n_workers=2, threads_per_worker=1, **where), joblib.parallel_config(backend="dask"):
        assert places(COMPILED) == {"process"}
        on_dask = results(), training()
    assert on_dask == (results_of_one_job(), training())


def play(lineup, jobs, chunk_size):
    runner = Runner(jobs, lambda progress: None)
    rules = cardsim.Rules(mode="full", max_rounds=20)
    run = Work(make_plan(lineup, None, rules, 3, "rotate"), lambda chunk: chunk, Keep(moves=True))
    with runner.play([(replace(run, chunk_size=chunk_size), range(61))]) as finished:
        parts = [played.digest for played in finished]
    outcomes = b"".join(part.outcomes.tobytes() for part in parts)
    return outcomes, b"".join(part.moves.tobytes() for part in parts)


@pytest.mark.parametrize(
    "lineup",
    [["greedy", "random", "random"], [PlainGreedy, BatchRandom, f"{EXAMPLES}/hoarder.py"]],
    ids=["threads", "spawned processes"],
)
def test_results_are_identical_for_any_jobs_and_chunk_size(lineup):
    expected = play(lineup, 1, 1000)
    for jobs, chunk_size in [(1, 7), (2, 20), (2, None), (None, None)]:
        assert play(lineup, jobs, chunk_size) == expected


def test_moving_to_workers_midway_changes_nothing(monkeypatch):
    expected = play([PlainGreedy, "random"], 1, None)
    monkeypatch.setattr(dispatch.Run, "is_worth_workers", True)
    monkeypatch.setattr("joblib._parallel_backends.cpu_count", lambda: 2)
    assert places(PYTHON) == {"here"}
    with naming("flag"):  # As in a command.
        assert places(PYTHON) == {"here", "process"}
        assert play([PlainGreedy, "random"], None, None) == expected


@pytest.mark.parametrize(
    ("backend", "jobs"), [("loky", 2), ("threading", 2), ("threading", 1), (None, None), (None, 2)]
)
def test_several_runs_come_in_order_and_as_each_would_alone(backend, jobs):
    def scores(chunk):
        return chunk.outcomes["scores"].tolist()

    runs = [
        (work(COMPILED, scores), range(31)),
        (work(COMPILED, scores), range(0)),
        (work(["greedy"] * 3, scores, chunk_size=9), range(10, 19)),
        (work(PYTHON, scores), range(4, 16)),
        (work(PYTHON[::-1], scores), range(6)),
        (work(COMPILED[::-1], scores), range(25)),
    ]
    with joblib.parallel_config(**{"backend": backend} if backend else {}):
        finished = list(play_runs(runs, jobs, cut_every=20))
    assert [played.run for played in finished] == sorted(played.run for played in finished)
    assert all(played.games[0] // 20 == played.games[-1] // 20 for played in finished)
    for number, (run, games) in enumerate(runs):
        own = [played for played in finished if played.run == number]
        assert [game for played in own for game in played.games] == list(games)
        alone = [
            row for rows in play_in_chunks(replace(run, chunk_size=100), games) for row in rows
        ]
        assert [row for played in own for row in played.digest] == alone
    assert [played.games for played in finished if played.run == 2] == [range(10, 19)]


def test_totals_report_the_estimate_of_the_runs_begun():
    seen, counting = [], work(COMPILED, lambda chunk: len(chunk.outcomes), chunk_size=4)
    runner = Runner(1, seen.append)
    runner.expect(14)
    assert runner.totals([(counting, 8), (counting, 6)], tuple) == [8, 6]
    assert [now.estimate for now in seen] == [None, (4,), (8,), (8, 4), (8, 6)]
    assert [now.done for now in seen] == [0, 4, 8, 12, 14]
    assert runner.totals([]) == []


def test_a_back_end_that_cannot_stream_is_refused():
    refusal = pytest.raises(cardsim.InputError, match="loky, threading or dask")
    with joblib.parallel_config(backend="multiprocessing", n_jobs=2), refusal:
        cardsim.simulate(COMPILED, 10)


@pytest.mark.parametrize("jobs", [1, 2])
def test_workers_wait_for_a_slow_reader(jobs):
    played = []
    run = play_runs(
        [(work(COMPILED, lambda chunk: played.append(1), chunk_size=2), range(400))], jobs
    )
    ahead = []
    for taken, done in enumerate(run):
        assert done.games == range(2 * taken, 2 * taken + 2)
        if taken % 100 == 0:
            threading.Event().wait(0.2)
        ahead.append(len(played) - taken)
    assert len(ahead) == 200
    assert max(ahead) <= 5 * jobs


def test_a_dead_worker_is_explained():
    """It comes after the others that use the processes, since it ends them."""

    class Fatal(cardsim.Strategy):
        def choose(self, view):
            os._exit(1)

    with pytest.raises(cardsim.StrategyError, match=r"worker process died.*jobs=1"):
        cardsim.simulate([Fatal, "random"], 10, jobs=2)


@pytest.mark.integration
def test_after_a_dead_worker_the_next_run_works():
    test_a_dead_worker_is_explained()
    assert places(PYTHON, 2) == {"process"}


@pytest.mark.filterwarnings("error")
def test_stopping_early_is_silent():
    found = cardsim.tournament("tactician,random", sequential=cardsim.SequentialTest(), jobs=2)
    assert found.verdict == "better"


@pytest.mark.integration
def test_a_job_that_is_cancelled_does_not_take_another_with_it():
    cancel, is_playing = threading.Event(), threading.Event()

    def cancel_the_other(now):
        if now.done and not cancel.is_set():
            cancel.set()
            assert isinstance(other.exception(120), cardsim.CancelledError)

    with ThreadPoolExecutor(1) as pool:
        watched = {"cancel": cancel, "progress": lambda now: now.done and is_playing.set()}
        other = pool.submit(cardsim.simulate, PYTHON, 10**12, jobs=2, **watched)
        is_playing.wait(120)
        try:
            found = cardsim.simulate(PYTHON, 3000, jobs=2, progress=cancel_the_other)
        finally:
            cancel.set()
    assert found.games.equals(cardsim.simulate(PYTHON, 3000, jobs=1).games)
    assert places(PYTHON, 2) == {"process"}


@pytest.mark.integration
def test_workers_that_were_kept_follow_the_current_folder(folder, monkeypatch):
    for name in ("one", "two"):
        (folder / name).mkdir()
        monkeypatch.chdir(folder / name)
        asking = work(PYTHON, lambda chunk: os.path.basename(os.getcwd()))
        assert set(play_in_chunks(asking, range(4), 2)) == {name}
