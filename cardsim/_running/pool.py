"""Spreading a run over cores: threads for compiled tables, processes for the others."""

import contextlib
import functools
import os
import sys
import threading
import time
import warnings
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

import cloudpickle
import joblib
import numpy as np
from numpy.typing import NDArray

from cardsim._engine.structs import allocate
from cardsim._errors import InputError, StrategyError, describe_exception, whole_number
from cardsim._running.plan import Plan
from cardsim._running.table import COME_UP_FOR_AIR, STOP, Chunk, Keep, StoppedError, Table
from cardsim._strategies import drop_ins

Digest = TypeVar("Digest")

_THREAD_CHUNK_SECONDS, _PYTHON_CHUNK_SECONDS = 0.05, 0.5
_MAX_CHUNK, _MAX_GROWTH = 2**17, 8
# Starting worker processes takes a second or two, which a shorter run would not win back.
_WORTH_WORKERS_SECONDS = 5
_AIR_SECONDS = 0.2
_MAX_JOBS = 1024


@dataclass(frozen=True)
class Work(Generic[Digest]):
    """What to play, and how to boil each chunk down where it was played."""

    plan: Plan
    digest: Callable[[Chunk], Digest]
    keep: Keep


@dataclass
class _Done(Generic[Digest]):
    games: range
    seconds: float
    result: Digest | StrategyError


class _Chunks:
    """Cuts games into chunks of whole deals, each taking about the same time to play."""

    def __init__(self, games: range, table: Table, fixed_size: int | None) -> None:
        self.left = games
        self._deal, self._is_fixed = table.plan.games_per_deal, fixed_size is not None
        self._smallest = table.slots if table.has_batch else 1
        self._size = fixed_size or self._smallest
        self._seconds = _THREAD_CHUNK_SECONDS if table.is_compiled else _PYTHON_CHUNK_SECONDS
        self._pace = 0.0

    def __iter__(self) -> Iterator[range]:
        while self.left:
            size = -(-self._size // self._deal) * self._deal
            games, self.left = self.left[:size], self.left[size:]
            yield games

    def learn(self, done: _Done[Any]) -> None:
        self._pace = max(done.seconds, 1e-9) / len(done.games)
        if not self._is_fixed:
            size = min(int(self._seconds / self._pace), len(done.games) * _MAX_GROWTH, _MAX_CHUNK)
            self._size = max(size, self._smallest)

    @property
    def is_worth_workers(self) -> bool:
        """Judged only once chunks are big enough to show the true pace."""
        is_warm = self._size * self._pace > self._seconds / 2
        return is_warm and self._pace * len(self.left) > _WORTH_WORKERS_SECONDS


def checked_jobs(jobs: int | None) -> int | None:
    return None if jobs is None else whole_number("The number of jobs", jobs, 1, _MAX_JOBS)


def play_in_chunks(
    work: Work[Digest], games: range, jobs: int | None, chunk_size: int | None = None
) -> Generator[Digest, None, None]:
    """The digests of consecutive chunks, in order. Closing the generator stops the games.

    With `jobs` None every core is used, unless that would be slower.
    """
    table = Table(work.plan)
    chunks = _Chunks(games, table, chunk_size)
    workers = min(jobs or joblib.cpu_count(), len(games))
    if table.is_compiled:
        source = _on_threads(work, table, chunks, workers)
    elif jobs is not None and workers > 1:
        source = _on_processes(_parcel(work), chunks, workers)
    else:
        source = _here_at_first(work, table, chunks, workers)
    with contextlib.closing(source):
        for done in source:
            # Raised here, in order, so that a run reports the same failure however it is spread.
            if isinstance(done.result, StrategyError):
                raise done.result
            yield done.result


def _play(
    work: Work[Digest], table: Table, games: range, signal: NDArray[np.int64] | None = None
) -> _Done[Digest]:
    start = time.perf_counter()
    result: Digest | StrategyError
    try:
        result = work.digest(table.play(games, work.keep, signal))
    except StrategyError as failure:
        result = _earliest(failure, table, games.start, signal)
    return _Done(games, time.perf_counter() - start, result)


def _earliest(
    failure: StrategyError, table: Table, first_game: int, signal: NDArray[np.int64] | None
) -> StrategyError:
    """Games in play side by side can fail out of order."""
    while table.slots > 1 and failure.game is not None and failure.game > first_game:
        try:
            table.play(range(first_game, failure.game), Keep(), signal)
            break
        except StrategyError as earlier:
            failure = earlier
    return failure


def _results(parallel: Any, tasks: Iterator[Any]) -> Iterator[Any]:
    results = parallel(tasks)
    try:
        while (done := next(results, None)) is not None:
            yield done
    finally:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # That tasks were cancelled is no news here.
            results.close()


@contextlib.contextmanager
def _threads(workers: int) -> Iterator[tuple[Any, threading.Semaphore, NDArray[np.int64]]]:
    """A pool, the turn that each task must hold, and a signal that stops their games on leaving."""
    signal = allocate(np.int64)
    # Given one job, joblib would play in this thread, where compiled code is deaf to Ctrl-C.
    parallel = joblib.Parallel(
        max(workers, 2), backend="threading", return_as="generator", batch_size=1
    )
    try:
        yield parallel, threading.Semaphore(workers), signal
    finally:
        signal[0] = STOP


def _on_threads(
    work: Work[Digest], table: Table, chunks: _Chunks, workers: int
) -> Generator[_Done[Digest], None, None]:
    def task(games: range) -> _Done[Digest] | None:
        with turn, contextlib.suppress(StoppedError):
            done = _play(work, table, games, signal)
            chunks.learn(done)
            return done
        return None

    with _threads(workers) as (parallel, turn, signal):
        yield from _results(parallel, (joblib.delayed(task)(games) for games in chunks))


def play_side_by_side(
    plans: Sequence[Plan], games: range, digest: Callable[[Chunk], Digest], jobs: int | None
) -> list[Digest]:
    """Many small runs, each played whole on one of the threads."""

    def task(table: Table) -> Digest:
        with turn:
            return digest(table.play(games, Keep(), signal))

    # Compiled first, and in this thread, where it can be interrupted.
    Table(plans[0])
    with _threads(jobs or joblib.cpu_count()) as (parallel, turn, signal):
        return list(parallel(joblib.delayed(task)(Table(plan)) for plan in plans))


def _here_at_first(
    work: Work[Digest], table: Table, chunks: _Chunks, workers: int
) -> Generator[_Done[Digest], None, None]:
    """Play in this thread, and move to workers if there are any and the run proves long."""
    parcel = None
    with _air_supply() as signal:
        for games in chunks:
            done = _play(work, table, games, signal)
            chunks.learn(done)
            yield done
            if workers > 1 and chunks.is_worth_workers:
                try:
                    parcel = _parcel(work)
                    break
                except InputError:
                    workers = 1
    if parcel:
        yield from _on_processes(parcel, chunks, workers)


@contextlib.contextmanager
def _air_supply() -> Iterator[NDArray[np.int64]]:
    signal, finished = allocate(np.int64), threading.Event()

    def supply() -> None:
        while not finished.wait(_AIR_SECONDS):
            signal[0] = COME_UP_FOR_AIR

    threading.Thread(target=supply, daemon=True).start()
    try:
        yield signal
    finally:
        finished.set()


@dataclass(frozen=True)
class _Parcel:
    """Work as a process receives it: first the strategy files to load, then the pickle."""

    files: tuple[Path, ...]
    pickled: bytes
    token: bytes  # Tells runs apart, since a worker prepares each run's strategies once.


def _parcel(work: Work[Any]) -> _Parcel:
    try:
        pickled = cloudpickle.dumps(work)
    except Exception as problem:
        raise InputError(
            f"The strategies cannot be sent to worker processes: {describe_exception(problem)}. "
            "Make what cannot be pickled in prepare(), or run with one job."
        ) from problem
    files = [path for name, path in drop_ins.loaded_files().items() if name.encode() in pickled]
    return _Parcel(tuple(files), pickled, os.urandom(8))


@functools.lru_cache(maxsize=1)
def _unpacked(parcel: _Parcel) -> tuple[Work[Any], Table]:
    for path in parcel.files:
        drop_ins.load_file(path)
    try:
        work = cloudpickle.loads(parcel.pickled)
    except Exception as problem:
        raise InputError(
            f"A worker process could not load the strategies: {describe_exception(problem)}. "
            "If a strategy's file was edited during the run, run again; otherwise use one job."
        ) from None
    return work, Table(work.plan)


def _play_in_worker(parcel: _Parcel, games: range) -> _Done[Any]:
    # Standard output is for results, whatever a strategy prints.
    with contextlib.redirect_stdout(sys.stderr):
        return _play(*_unpacked(parcel), games)


def _on_processes(
    parcel: _Parcel, chunks: _Chunks, workers: int
) -> Generator[_Done[Any], None, None]:
    from joblib.externals.loky.process_executor import TerminatedWorkerError

    parallel = joblib.Parallel(
        workers,
        backend="loky",
        return_as="generator",
        batch_size=1,
        initializer=_leave_ctrl_c_to_parent,
    )
    tasks = (joblib.delayed(_play_in_worker)(parcel, games) for games in chunks)
    try:
        for done in _results(parallel, tasks):
            chunks.learn(done)
            yield done
    except TerminatedWorkerError:
        raise StrategyError(
            "A worker process died: a strategy crashed it, or memory ran out. "
            "Run with one job to find the cause."
        ) from None


def _leave_ctrl_c_to_parent() -> None:
    import signal

    signal.signal(signal.SIGINT, signal.SIG_IGN)
