"""Threads, processes, or whatever workers `joblib.parallel_config` names."""

import collections
import concurrent.futures
import contextlib
import contextvars
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from multiprocessing.pool import ThreadPool
from typing import Any, NamedTuple

from cardsim._common.context import (
    TICK_SECONDS,
    background_thread,
    cancel_event,
    check_cancelled,
    ticking,
)
from cardsim._common.errors import StrategyError, input_error
from cardsim._common.messages import Message
from cardsim._running.play.table import StoppedError
from cardsim._running.play.work import Played

# The arguments of one call of a function that plays a chunk.
Call = tuple[Any, ...]
Play = Callable[..., Played[Any]]
# Closing it stops the games.
InOrder = Generator[Played[Any], None, None]

# For each worker: chunks that may be handed out and not yet taken back. It keeps memory flat.
_AHEAD, _AHEAD_IN_JOBLIB = 3, 5
_WATCH_SECONDS = 0.5
# joblib has one set of processes. Two jobs on it would stop each other's games, or hang.
_PROCESSES = threading.Lock()


class Workers(NamedTuple):
    backend: Any
    size: int
    are_asked_for: bool  # If not, they are used only where they help.

    @property
    def share_memory(self) -> bool:
        return self.size == 1 or bool(getattr(self.backend, "supports_sharedmem", False))

    @property
    def are_processes(self) -> bool:
        from joblib.parallel import LokyBackend

        return isinstance(self.backend, LokyBackend)

    @property
    def may_be_remote(self) -> bool:
        return not (self.share_memory or self.are_processes)

    def reserve(self, until: contextlib.ExitStack) -> bool:
        """Whether this job may use them. If so, they are its own until the stack is closed."""
        if self.size > 1 and self.are_processes:
            if not _PROCESSES.acquire(blocking=False):
                return False
            until.callback(_PROCESSES.release)
        return True

    def play(self, function: Play, calls: Iterator[Call]) -> InOrder:
        if self.size == 1 or type(self.backend).__name__ == "ThreadingBackend":
            return _on_threads(self.size, function, calls)
        return _through_joblib(self, function, calls)


def find_workers(jobs: int | None, prefers_threads: bool, most: int) -> Workers:
    """As in scikit-learn, `jobs` comes before `parallel_config`, and that before our preference."""
    from joblib.parallel import get_active_backend

    processes, configured_jobs = get_active_backend()
    threads = get_active_backend(prefer="threads")[0]
    jobs = configured_jobs if jobs is None else jobs
    backend = threads if prefers_threads else processes
    if not backend.supports_return_generator and backend.effective_n_jobs(jobs or -1) > 1:
        raise input_error(
            "running.backend_without_generator",
            "joblib's {backend} cannot hand over results as they come, which cardsim needs. In "
            "parallel_config, choose the backend loky, threading or dask.",
            backend=type(backend).__name__,
        )
    size = max(1, min(backend.effective_n_jobs(jobs or -1), most))
    return Workers(backend, size, jobs is not None or threads is processes)


def in_order(
    results: Iterable[Play], workers: int, while_waiting: Callable[[], object] = check_cancelled
) -> InOrder:
    """Each of `results` gives its chunk, or times out after so many seconds.

    Taking one from the iterable starts its chunk, so only a few are taken ahead.
    """
    under_way: collections.deque[Play] = collections.deque()

    def oldest() -> Played[Any]:
        result = under_way.popleft()
        while True:
            with contextlib.suppress(TimeoutError, multiprocessing.TimeoutError):
                return result(TICK_SECONDS)
            while_waiting()

    for result in results:
        under_way.append(result)
        if len(under_way) >= _AHEAD * workers:
            yield oldest()
    while under_way:
        yield oldest()


def _on_threads(size: int, function: Play, calls: Iterator[Call]) -> InOrder:
    """joblib would look for results only every 10 ms, which short runs feel. And it would play
    one job in this thread, where compiled code is deaf to Ctrl-C.
    """
    with ThreadPool(size) as pool:
        # In this context, so that the threads still know the job's caller.
        started = (
            pool.apply_async(contextvars.copy_context().run, (function, *call)) for call in calls
        )
        yield from in_order((result.get for result in started), size)


def _through_joblib(workers: Workers, function: Play, calls: Iterator[Call]) -> InOrder:
    """joblib has no back-pressure, and deadlocks if its iterator waits. So when results pile up
    the iterator ends, and joblib is called again once they have been taken.
    """
    from joblib import Parallel

    given = taken = 0
    is_over, cancel = False, cancel_event()

    def some_tasks() -> Iterator[object]:
        nonlocal given, is_over
        for call in calls:
            given += 1
            yield function, call, {}
            if given - taken >= _AHEAD_IN_JOBLIB * workers.size:
                return
        is_over = True

    def give_up_if_cancelled() -> None:
        if cancel is not None and cancel.is_set():
            parallel.timeout = 0  # The one way to end its wait from another thread.

    options = {}
    if workers.are_processes and "initializer" not in workers.backend.backend_kwargs:
        options = {"initializer": _serve_parent, "initargs": (os.getpid(),)}
    # Processes are kept for the next run, unless this one is stopped.
    # Not `with Parallel`, which after a stop would start workers without the initializer.
    parallel = Parallel(
        workers.size,
        workers.backend,
        return_as="generator",
        batch_size=1,
        # joblib parses its default, and in Python 3.11 two threads that parse at once can fail.
        pre_dispatch=2 * workers.size,
        **options,
    )
    try:
        with ticking(give_up_if_cancelled):
            while not is_over:
                results = parallel(some_tasks())
                try:
                    for played in results:
                        yield played
                        taken += 1
                finally:
                    # Closing it would stop the workers too, but with a warning.
                    with contextlib.suppress(StoppedError):
                        results.throw(StoppedError())
    except multiprocessing.TimeoutError:
        check_cancelled()
        raise
    except concurrent.futures.BrokenExecutor:
        raise StrategyError(
            Message(
                "running.worker_died",
                "A worker process died: a strategy crashed it, or memory ran out. Run with "
                "{jobs=1} to find the cause.",
            )
        ) from None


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
                time.sleep(_WATCH_SECONDS)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    background_thread(watch).start()
