"""joblib provides the workers, and is configured as it is for scikit-learn."""

import os
import threading
from concurrent.futures import ThreadPoolExecutor

import joblib
import pytest

import cardsim
from cardsim._running.parallel import local
from cardsim._running.parallel.dispatch import play_in_chunks, play_runs
from cardsim._running.plan import make_plan
from cardsim._running.play.table import Keep
from cardsim._running.play.work import Work
from tests.support import EXAMPLES, PlainGreedy, cli

COMPILED, PYTHON = ["tactician", "random"], [PlainGreedy, f"{EXAMPLES}/hoarder.py"]


def work(lineup, digest, **more):
    return Work(make_plan(lineup, None, None, 0, "rotate"), digest, Keep(), **more)


def places(lineup, jobs=None):
    """Where the chunks of a run are played."""
    found = play_in_chunks(
        work(lineup, lambda chunk: (os.getpid(), threading.get_ident())), range(40), jobs, 2
    )
    here = os.getpid(), threading.get_ident()
    return {
        "here" if each == here else "thread" if each[0] == here[0] else "process" for each in found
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
            local.find_workers(jobs, prefers_threads, 99).size for jobs in (None, -1, -2, -99, 3)
        ] == [8, 8, 7, 1, 3]
    assert cli("run", "--strategies=greedy,random", "--games=10", "--jobs", -1).code == 0


def results():
    runs = [cardsim.simulate(lineup, 301, seed=5).games.to_json() for lineup in (COMPILED, PYTHON)]
    return (
        *runs,
        cardsim.cards(games=3000).summary(),
        cardsim.train(generations=1, games=8).summary(),
    )


@pytest.mark.parametrize("backend", ["threading", "loky"])
def test_every_back_end_gives_the_same_result(backend):
    with joblib.parallel_config(backend=backend, n_jobs=2):
        found = results()
    with joblib.parallel_config(n_jobs=1):
        assert found == results()


@pytest.mark.integration
def test_dask_as_a_back_end_gives_the_same_result():
    from distributed import Client

    where = {"host": "127.0.0.1", "dashboard_address": None}
    with Client(n_workers=2, threads_per_worker=1, **where), joblib.parallel_config(backend="dask"):
        assert places(COMPILED) == {"process"}
        found = results()
    assert found == results()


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
        if taken % 50 == 0:
            threading.Event().wait(0.2)
        ahead.append(len(played) - taken)
    assert len(ahead) == 200
    assert max(ahead) <= 5 * jobs


def test_a_dead_worker_is_explained_and_the_next_run_works():
    class Fatal(cardsim.Strategy):
        def choose(self, view):
            os._exit(1)

    with pytest.raises(cardsim.StrategyError, match=r"worker process died.*jobs=1"):
        cardsim.simulate([Fatal, "random"], 10, jobs=2)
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
