"""A real Dask scheduler and real workers, on loopback."""

import asyncio
import contextlib
import json
import os
import shutil
import socket
import subprocess
import sys
import time

import pytest

import cardsim
from tests.support import ROOT, BatchRandom, cli

STRATEGY = """
import os, cardsim
class Mine(cardsim.Strategy):
    def choose(self, view):
        import choices
        return view.legal_moves[choices.INDEX]
class Fatal(cardsim.Strategy):
    "The first worker to play a good many games dies on the spot."
    calls = []
    shared = ("calls",)
    def choose(self, view):
        self.calls.append(1)
        if len(self.calls) == 3000 and "IS_DOOMED" in os.environ:
            os.kill(os.getpid(), 9)
        return view.legal_moves[-1]
"""


@contextlib.contextmanager
def started(folder, module, *words, **environment):
    command = [sys.executable, "-m", f"distributed.cli.{module}", "--host=127.0.0.1", *words]
    command += ["--no-dashboard", "--dashboard-address=127.0.0.1:0"]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, cwd=folder, env=os.environ | environment, **quiet) as process:
        try:
            yield process
        finally:
            process.kill()


def worker(folder, address, **environment):
    return started(folder, "dask_worker", address, "--nthreads=1", "--no-nanny", **environment)


@contextlib.contextmanager
def scheduler(folder):
    file = folder / "scheduler.json"
    with started(folder, "dask_scheduler", "--port=0", f"--scheduler-file={file}") as process:
        while process.poll() is None and not (file.exists() and file.read_text().endswith("}")):
            time.sleep(0.05)
        yield json.loads(file.read_text())["address"], process


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    from distributed import Client

    elsewhere = tmp_path_factory.mktemp("cluster")
    with (
        scheduler(elsewhere) as (address, _),
        worker(elsewhere, address),
        worker(elsewhere, address),
        Client(address, set_as_default=False) as client,
    ):
        client.wait_for_workers(2, timeout=120)
        yield client


@pytest.fixture
def files(folder):
    (folder / "mine.py").write_text(STRATEGY)
    (folder / "choices.py").write_text("INDEX = -1")
    cardsim.save_deck(cardsim.random_deck(30), "deck.csv")
    return folder


@pytest.mark.integration
def test_strategies_and_the_deck_travel_without_their_files(client, files, monkeypatch):
    (files / "my_module.py").write_text(
        STRATEGY.replace("import choices", "").replace("choices.INDEX", "0")
    )
    monkeypatch.syspath_prepend(files)
    import my_module

    lineup = [cardsim.make_strategy("mine.py:Mine"), my_module.Mine, BatchRandom, "tactician"]
    deck = cardsim.load_deck("deck.csv")
    for path in files.glob("*.*"):
        path.unlink()
    here, there = (cardsim.simulate(lineup, 601, deck=deck, cluster=c) for c in (None, client))
    assert there.games.equals(here.games)
    assert there.replay(77) == here.replay(77)
    assert client.status == "running"


@pytest.mark.integration
@pytest.mark.parametrize(
    "command",
    [
        "run --strategies mine.py:Mine,greedy --games 500",
        "tournament --strategies greedy,random,tactician --games 3000",
        "tournament --strategies greedy,random --sequential",
        "cards --games 5000",
        "compare --set laps=one --games 2000",
        "sweep --vary players=2,3 --games 2000",
        "balance --edits 2 --games 8000",
        "report --games 1000",
        "train --generations 2 --games 50 --out policy.json",
    ],
    ids=lambda command: command.split()[0],
)
def test_every_command_gives_the_local_result(client, files, command):
    words, outputs = [*command.split(), "--deck", "deck.csv", "--json"], []
    for more in ([], ["--cluster", client.scheduler.address]):
        with client_tasks(client) as tasks:
            outputs.append(cli(*words, *more))
        assert bool(tasks) == bool(more)
        for made in (*files.glob("*.json"), *files.glob("*.html")):
            made.unlink()
    assert (outputs[1].code, outputs[1].out) == (0, outputs[0].out), outputs[1].err


@contextlib.contextmanager
def client_tasks(client):
    def executed():
        return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())

    before, tasks = executed(), []
    yield tasks
    tasks += range(executed() - before)


@pytest.mark.integration
def test_a_worker_that_is_killed_midway_changes_nothing(client, files, tmp_path_factory):
    with worker(
        tmp_path_factory.mktemp("doomed"), client.scheduler.address, IS_DOOMED="1"
    ) as doomed:
        client.wait_for_workers(3, timeout=120)
        there = cardsim.simulate("mine.py:Fatal,greedy", 20_000, cluster=client)
        assert doomed.wait(10) == -9
    assert there.games.equals(cardsim.simulate("mine.py:Fatal,greedy", 20_000, jobs=1).games)


@pytest.mark.integration
def test_a_result_that_is_slow_to_fetch_still_arrives(client, monkeypatch):
    gather = client._gather

    async def slowly(*futures, **options):
        await asyncio.sleep(0.3)
        return await gather(*futures, **options)

    monkeypatch.setattr(client, "_gather", slowly)
    assert len(cardsim.simulate("greedy,random", 2, cluster=client).games) == 2


@pytest.mark.integration
def test_a_failing_strategy_is_reported_as_it_is_here(client):
    class Broken(cardsim.Strategy):
        def choose(self, view):
            return 1 / 0

    with pytest.raises(cardsim.StrategyError, match=r"failed in game 0.*ZeroDivisionError"):
        cardsim.simulate([Broken, "greedy"], 100, cluster=client)


@pytest.mark.integration
def test_no_worker_another_version_and_a_lost_scheduler_are_explained(tmp_path, monkeypatch):
    monkeypatch.setattr("cardsim._running.parallel.workers._FIRST_WORKER_SECONDS", 0.3)
    monkeypatch.setattr("cardsim._running.parallel.workers._CONNECT_SECONDS", 2)
    from distributed import Client

    shutil.copytree(ROOT / "cardsim", tmp_path / "cardsim")
    with (tmp_path / "cardsim" / "_common" / "version.py").open("a") as file:
        file.write('__version__ = "99.0"\n')
    with scheduler(tmp_path) as (address, process):
        run = ["run", "--strategies=greedy,random", "--cluster", address]
        assert f"dask worker {address}" in cli(*run).err
        with worker(tmp_path, address), Client(address, set_as_default=False) as client:
            client.wait_for_workers(1, timeout=120)
            ran = cli(*run)
            assert (ran.code, "there: 99.0" in ran.err) == (2, True)

        (tmp_path / "plain").mkdir()
        with worker(tmp_path / "plain", address):
            monkeypatch.setattr("cardsim._running.parallel.workers._FIRST_WORKER_SECONDS", 120)
            monkeypatch.setattr(
                "cardsim._common.context.ProgressBar.__call__",
                lambda _, now: now.done and process.kill(),
            )
            ran = cli(*run, "--games=1e12")
            assert (ran.code, "stopped answering" in ran.err) == (2, True), ran.err


@pytest.mark.integration
def test_an_address_where_nothing_listens(monkeypatch):
    monkeypatch.setattr("cardsim._running.parallel.workers._CONNECT_SECONDS", 0.5)
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{held.getsockname()[1]}"
        ran = cli("cards", "--cluster", address)
    assert (ran.code, f"No Dask scheduler answers at {address}" in ran.err) == (2, True)
    assert "must be a scheduler's address" in cli("cards", "--cluster", "").err


def test_without_the_extra_its_install_command_is_given(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    ran = cli("run", "--strategies=greedy,random", "--cluster=scheduler")
    assert (ran.code, 'pip install ".[dask]"' in ran.err) == (2, True)
    assert "not both" in cli("cards", "--cluster=scheduler", "--jobs=2").err
