"""Who plays the chunks on this machine: threads for compiled tables, processes for the others."""

import contextlib
import functools
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from multiprocessing.pool import ThreadPool
from typing import Any, NamedTuple

import numpy as np

from cardsim._engine.structs import allocate
from cardsim._errors import StrategyError
from cardsim._running.parcels import Parcel, play_parcel
from cardsim._running.table import STOP, Table
from cardsim._running.work import Done, Work, play_chunk

_IDLE_SECONDS, _WATCH_SECONDS = 300, 0.5
_THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


class Crew(NamedTuple):
    """`start(job, games)` sets a chunk going, and returns a function that waits for it."""

    size: int
    start: Callable[[Any, range], Callable[[], Done[Any]]]


def core_count() -> int:
    """It heeds the limits of a container."""
    import loky

    return int(loky.cpu_count())


@contextlib.contextmanager
def threads(size: int) -> Iterator[Crew]:
    """Its jobs are a `Work` and its `Table`. Leaving stops their games.

    Even one job gets a thread, as compiled code in the main thread would be deaf to Ctrl-C.
    """
    stop, pool = allocate(np.int64), ThreadPool(size)

    def start(job: tuple[Work[Any], Table], games: range) -> Callable[[], Done[Any]]:
        return pool.apply_async(play_chunk, (*job, games, stop)).get

    try:
        yield Crew(size, start)
    finally:
        stop[0] = STOP
        pool.terminate()


@contextlib.contextmanager
def processes(size: int) -> Iterator[Crew]:
    """Its jobs are parcels. The processes are kept for the next run, unless this one is stopped."""
    import loky
    from loky.process_executor import TerminatedWorkerError

    limit = str(max(1, core_count() // size))
    executor = loky.get_reusable_executor(
        size,
        timeout=_IDLE_SECONDS,
        initializer=_serve_parent,
        initargs=(os.getpid(),),
        env={name: os.environ.get(name, limit) for name in _THREAD_LIMITS},
    )

    def start(parcel: Parcel, games: range) -> Callable[[], Done[Any]]:
        return functools.partial(executor.submit(_play_in_worker, parcel, games).result)

    try:
        yield Crew(size, start)
    except TerminatedWorkerError:
        raise StrategyError(
            "A worker process died: a strategy crashed it, or memory ran out. "
            "Run with one job to find the cause."
        ) from None
    except BaseException:
        executor.shutdown(kill_workers=True)
        raise


def _play_in_worker(parcel: Parcel, games: range) -> Done[Any]:
    # Standard output is for results, whatever a strategy prints.
    with contextlib.redirect_stdout(sys.stderr):
        return play_parcel(parcel, games)


def _serve_parent(parent: int) -> None:
    """Leave Ctrl-C to the parent, and do not outlive it if it is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(_WATCH_SECONDS)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()
