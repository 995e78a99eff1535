"""Those who play chunks: threads, processes or a Dask cluster.

joblib's configuration chooses among them. Its `Parallel` is not used: that cannot wait for a slow
reader or be cancelled, and its Dask back end hangs when workers keep dying.
"""

import collections
import concurrent.futures
import contextlib
import contextvars
import copy
import functools
import itertools
import logging
import multiprocessing.pool
import os
import signal
import sys
import time
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass
from typing import Any

from cardsim._common import (
    TICK_SECONDS,
    Background,
    Message,
    StrategyError,
    WordedError,
    __version__,
    check_cancelled,
    describe_exception,
    input_error,
    require,
)
from cardsim._engine import digest_sources

from ..play.work import Played

Play = Callable[..., Played[Any]]
Calls = Iterator[tuple[Any, ...]]  # The arguments with which to call it, for each chunk.
InOrder = Generator[Played[Any], None, None]  # Closing it stops the games.

# For each worker: chunks that may be handed out and not yet taken back. It keeps memory flat.
_AHEAD = 3
_AHEAD_IN_PROCESSES = 2  # loky's queue has room for two.
_CONNECT_SECONDS = 8
_FIRST_WORKER_SECONDS = 15
_NO_WORKER_SECONDS = 120
_LOOK_SECONDS = 0.2
# Processes are slow to start, so they are kept for the next run: by their number, and for so long.
_IDLE_POOLS: dict[int, Any] = {}
_IDLE_SECONDS = 300


def _awaited(result: Callable[[float], Played[Any]]) -> Played[Any]:
    """`result` gives the chunk, or times out after so many seconds."""
    while True:
        try:
            return result(TICK_SECONDS)
        except (TimeoutError, multiprocessing.TimeoutError):
            check_cancelled()
        except RuntimeError as problem:
            # Ctrl-C at the end of a timed wait, which is where Windows hears it, gives this.
            if problem.args == ("release unlocked lock",):
                raise KeyboardInterrupt from None
            raise


def _in_order(started: Iterator[Any], ahead: int, wait: Play = _awaited) -> InOrder:
    """Taking a future from `started` starts its chunk, so only a few are taken ahead."""
    under_way = collections.deque(itertools.islice(started, ahead))
    while under_way:
        yield wait(under_way.popleft())
        under_way += itertools.islice(started, 1)


@dataclass
class Threads:
    size: int = 1

    def play(self, function: Play, calls: Calls) -> InOrder:
        """Even one is not the calling thread, where compiled code would be deaf to Ctrl-C."""
        with multiprocessing.pool.ThreadPool(self.size) as pool:
            # In this context, so that the threads still know the job's caller.
            started = (
                pool.apply_async(contextvars.copy_context().run, (function, *call)).get
                for call in calls
            )
            yield from _in_order(started, _AHEAD * self.size)


@dataclass
class Processes:
    size: int
    backend: Any  # joblib's, which knows how many threads NumPy and the like should take in each.

    def play(self, function: Play, calls: Calls) -> InOrder:
        from joblib.externals import loky

        threads = self.backend.inner_max_num_threads or max(1, loky.cpu_count() // self.size)
        pool = _IDLE_POOLS.pop(self.size, None) or loky.ProcessPoolExecutor(
            self.size,
            timeout=_IDLE_SECONDS,
            initializer=_serve_parent,
            initargs=[os.getpid()],
            env=dict.fromkeys(self.backend.MAX_NUM_THREADS_VARS, str(threads)),
        )

        def start(call: tuple[Any, ...]) -> Any:
            future = pool.submit(function, *call)
            # loky prints a traceback if it is killed before it has queued all that it was given.
            while not (future.running() or future.done()):
                time.sleep(0.001)
            return future.result

        try:
            yield from _in_order(map(start, calls), _AHEAD_IN_PROCESSES * self.size)
        except concurrent.futures.BrokenExecutor:
            raise StrategyError(
                Message(
                    "running.worker_died",
                    "A worker process died: a strategy crashed it, or memory ran out. Run with "
                    "{jobs=1} to find the cause.",
                )
            ) from None
        except BaseException:
            pool.shutdown(kill_workers=True)
            raise
        _IDLE_POOLS[self.size] = pool


def _serve_parent(parent: int) -> None:
    """Leave Ctrl-C to the parent, and do not outlive it if it is killed."""

    def watch() -> None:
        if sys.platform == "win32":  # There, an orphan keeps its parent's number.
            import _winapi

            with contextlib.suppress(OSError):  # It has gone already.
                handle = _winapi.OpenProcess(_winapi.SYNCHRONIZE, False, parent)
                _winapi.WaitForSingleObject(handle, _winapi.INFINITE)
        else:
            while os.getppid() == parent:
                time.sleep(_LOOK_SECONDS)
        os._exit(1)

    sys.stdout = sys.stderr  # Standard output is for results, whatever a strategy prints.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Background(watch)


@functools.cache
def build() -> str:
    """Two builds of one version can differ, so the code is compared too."""
    return f"{__version__} (build {digest_sources('.')[:8]})"


def check_build(worker: str | None, found: str | ImportError, wanted: str) -> None:
    if found != wanted:
        raise input_error(
            "running.other_build",
            "The worker {worker} has another cardsim, or none. Here it is {wanted}, and there: "
            "{found}. Install the same one on every machine, and restart the workers.",
            worker=worker,
            found=found,
            wanted=wanted,
        )


class Cluster:
    def __init__(self, given: Any, until: contextlib.ExitStack) -> None:
        """`given` is a scheduler's address, or a client, which is left open."""
        self._dask = require("distributed", "dask")
        if isinstance(given, str) and given.strip():
            given = self._connect(given, until)
        elif not (isinstance(given, self._dask.Client) and given.status == "running"):
            raise input_error(
                "running.bad_cluster",
                "The cluster must be a scheduler's address or an open Dask Client, not {given}.",
                given=repr(given),
            )
        self._client = given
        self._address = given.scheduler.address

        # Nested, so that it is sent whole, even to a worker that has no cardsim.
        def workers_build() -> str:
            from . import workers

            return workers.build()

        with self._explaining():
            self._wait_for_workers(_FIRST_WORKER_SECONDS)
            for worker, answer in given.run(workers_build, on_error="return").items():
                if isinstance(answer, str | ImportError):  # Any other has just died: no harm.
                    check_build(worker, answer, build())

    def _connect(self, address: str, until: contextlib.ExitStack) -> Any:
        # It would log a traceback for a failure that we explain in a sentence.
        logger = logging.getLogger("distributed")
        until.callback(logger.setLevel, logger.level)
        logger.setLevel(logging.CRITICAL)
        try:
            client = self._dask.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except Exception as problem:
            raise input_error(
                "running.no_scheduler",
                "No Dask scheduler answers at {address}: {cause}. Check the address, such as "
                "tcp://10.0.0.5:8786, and that `dask scheduler` runs there.",
                address=address,
                cause=str(problem).rstrip("."),
            ) from None
        until.callback(client.close)
        return client

    def _wait_for_workers(self, patience: int = _NO_WORKER_SECONDS) -> None:
        deadline = time.monotonic() + patience
        while True:
            check_cancelled()
            self.size: int = sum(self._client.nthreads().values())
            if self.size:
                return
            if time.monotonic() > deadline:
                raise input_error(
                    "running.no_worker",
                    "The scheduler at {address} has had no worker for {count} second. Start one "
                    "with: dask worker {address}",
                    "The scheduler at {address} has had no worker for {count} seconds. Start one "
                    "with: dask worker {address}",
                    address=self._address,
                    count=patience,
                )
            time.sleep(_LOOK_SECONDS)

    def play(self, function: Play, calls: Calls) -> InOrder:
        """If a worker dies, the scheduler has another play its chunks."""
        submit = functools.partial(self._client.submit, pure=False)
        # Once, and as a task's result, since scattered data is lost with the worker that held it.
        sent = functools.cache(lambda work: submit(copy.copy, work))
        started = (submit(function, sent(work), games) for work, games in calls)

        def fetched(future: Any) -> Any:
            # Not with a timeout, which would break off the transfer of a big result each time.
            return Background(future.result).result(self._wait_for_workers)

        with self._explaining():
            self._wait_for_workers()
            yield from _in_order(started, _AHEAD * self.size, fetched)

    @contextlib.contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except self._dask.KilledWorker:
            raise StrategyError(
                Message(
                    "running.workers_died",
                    "Several workers died on the same games: a strategy crashed them, or memory "
                    "ran out. Run with one job and no cluster to find the cause.",
                )
            ) from None
        except WordedError:
            raise
        except Exception as problem:
            is_cut_off = isinstance(problem, OSError | concurrent.futures.CancelledError)
            if is_cut_off or self._client.status != "running":
                raise input_error(
                    "running.scheduler_lost",
                    "The scheduler at {address} stopped answering. Start it again.",
                    address=self._address,
                ) from problem
            raise input_error(
                "running.worker_failed",
                "A worker of {address} failed: {cause}. Check that every worker has the same "
                "Python, Dask and cardsim as this machine.",
                address=self._address,
                cause=describe_exception(problem),
            ) from problem


Workers = Threads | Processes | Cluster


def find_workers(jobs: int | None, prefers_threads: bool, most: int) -> tuple[Workers, bool]:
    """And whether they were asked for. If not, they are used only where they help.

    As in scikit-learn, `jobs` comes before `parallel_config`, and that before our preference.
    """
    from joblib.parallel import LokyBackend, get_active_backend

    processes, configured_jobs = get_active_backend()
    threads, _ = get_active_backend(prefer="threads")
    backend = threads if prefers_threads else processes
    jobs = jobs or configured_jobs
    size = min(backend.effective_n_jobs(jobs or -1), most)
    are_asked_for = bool(jobs) or threads is processes
    if size <= 1:
        return Threads(), False
    if getattr(backend, "supports_sharedmem", False):
        return Threads(size), are_asked_for
    if isinstance(backend, LokyBackend):
        return Processes(size, backend), are_asked_for
    if hasattr(backend, "client"):
        return Cluster(backend.client, contextlib.ExitStack()), True
    raise input_error(
        "running.bad_backend",
        "cardsim cannot use joblib's {backend}. In parallel_config, choose the backend loky, "
        "threading or dask.",
        backend=type(backend).__name__,
    )
