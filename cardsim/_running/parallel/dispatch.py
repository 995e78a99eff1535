"""Cutting runs into chunks, and handing them to this thread, other threads or processes."""

import contextlib
import dataclasses
import functools
import itertools
import math
import os
import pickle
import sys
import threading
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from cardsim._common import (
    InputError,
    Message,
    describe_exception,
    input_error,
    is_for_python,
    notify_once,
    ticking,
)
from cardsim._engine import allocate
from cardsim._strategies import drop_ins

from ..plan import Plan
from ..play.lane_table import LaneTable, lane_table
from ..play.table import CHECK_INTERRUPT, STOP
from ..play.work import (
    AnyTable,
    Digest,
    Played,
    Work,
    choose_table,
    expected_seconds,
    play_chunk,
    scalar_table,
)
from ..resume.fingerprints import may_be_edited
from .workers import Cluster, InOrder, Threads, Workers, build, check_build, find_workers

# What a chunk should take: on a thread that runs compiled code, and anywhere else.
_THREAD_SECONDS = 0.05
_USUAL_SECONDS = 0.5
_MAX_CHUNK = 2**16
_MAX_GROWTH = 64
# Starting worker processes takes a second or two, which a shorter run would not win back.
_WORTH_WORKERS_SECONDS = 5
# Importing joblib takes longer than a run as brief as this.
_BRIEF_SECONDS = 0.15
_UNPACKING = threading.Lock()


@dataclasses.dataclass(eq=False)
class Run:
    """It gives the ranges of its games. They start small, and grow as its pace is learnt."""

    number: int
    work: Work[Any]
    left: range
    cut_every: int | None
    games_ahead: int
    workers = 1  # With more, chunks shrink toward the end, so that all finish together.
    chunk_seconds = _USUAL_SECONDS
    _size = 0
    _game_seconds = 0.0

    @functools.cached_property
    def table(self) -> AnyTable:
        """Made on first use, so that workers can meanwhile play the runs before this one."""
        return choose_table(self.work.plan, self.work.keep, len(self.left), self.games_ahead)

    @property
    def is_compiled(self) -> bool:
        plan = self.work.plan
        return not plan.variant and all(strategy._kind == "compiled" for strategy in plan.everyone)

    @property
    def seconds_in_lanes(self) -> float | None:
        """Only there can the pace be foreseen."""
        if isinstance(self.table, LaneTable):
            return expected_seconds(self.work.plan, len(self.left), self.table)
        return None

    def chunks(self, may_guess_pace: bool) -> Iterator[range]:
        """A guess spares a short run the small chunks that would measure its pace."""
        if may_guess_pace and (seconds := self.seconds_in_lanes):
            self.learn_pace(self.left, seconds)
        while self.left:
            size = self._size
            if self.workers > 1:
                share = len(self.left) // (2 * self.workers)
                size = min(size, max(share, size // 8))
            size = self.work.chunk_size or max(size, self.table.fewest_games)
            size += -size % self.work.plan.games_per_deal  # Up to whole deals.
            if self.cut_every:
                size = min(size, self.cut_every - self.left.start % self.cut_every)
            games = self.left[:size]
            self.left = self.left[size:]
            yield games

    def learn_pace(self, games: range, seconds: float) -> None:
        self._game_seconds = max(seconds, 1e-9) / len(games)
        proven = max(self._size, len(games) * _MAX_GROWTH)
        self._size = min(math.ceil(self.chunk_seconds / self._game_seconds), proven, _MAX_CHUNK)

    @property
    def is_worth_workers(self) -> bool:
        """Judged only once chunks are big enough to show the true pace."""
        is_warm = self._size * self._game_seconds > self.chunk_seconds / 2
        return is_warm and self._game_seconds * len(self.left) > _WORTH_WORKERS_SECONDS


def play_runs(
    runs: Sequence[tuple[Work[Any], range]],
    jobs: int | None,
    cluster: Cluster | None = None,
    cut_every: int | None = None,
    games_ahead: int = 0,
) -> InOrder:
    """The chunks of one run after another. Workers go on to the next run without a pause.

    With `jobs` None every core is used that is quicker and safe. No chunk crosses a multiple
    of `cut_every`, which must be whole deals. `games_ahead` is all that the job has yet to play.
    """
    to_play = [
        Run(number, work, games, cut_every, games_ahead)
        for number, (work, games) in enumerate(runs)
        if games
    ]
    # Compiled code does not hold Python's lock, so it wants threads. Python wants processes.
    for is_compiled, alike in itertools.groupby(
        to_play, lambda run: cluster is None and run.is_compiled
    ):
        yield from _play_alike(list(alike), is_compiled, jobs, cluster)


def play_in_chunks(work: Work[Digest], games: range, jobs: int | None = 1) -> list[Digest]:
    """For a few games on this machine, outside any job."""
    with contextlib.closing(play_runs([(work, games)], jobs)) as chunks:
        return [played.digest for played in chunks]


def _play_alike(
    runs: list[Run], is_compiled: bool, jobs: int | None, cluster: Cluster | None
) -> InOrder:
    """Runs that want the same kind of workers."""
    may_guess_pace = len(runs) > 1
    # Chunks come back in the order in which they were handed out.
    chunks, handed_out = itertools.tee(
        (run, games) for run in runs for games in run.chunks(may_guess_pace)
    )

    def take_back(played: Played[Any]) -> Played[Any]:
        run, games = next(handed_out)
        run.learn_pace(games, played.seconds)
        played.run = run.number
        return played

    signal = allocate(np.int64)
    workers, are_asked_for = (cluster, True) if cluster else _local_workers(runs, is_compiled, jobs)
    if not (is_compiled or are_asked_for):
        # Play in this thread. Only a command moves to workers, and only if a run proves long: a
        # caller in Python would lose whatever a strategy wrote to a global there.
        may_move = workers.size > 1 and not is_for_python()
        with ticking(lambda: signal.fill(CHECK_INTERRUPT)):
            for run, games in chunks:
                yield take_back(play_chunk(run.work, run.table, games, signal))
                if not run.is_worth_workers:
                    continue
                _tell_how_to_speed_up(run.work.plan)
                if may_move:
                    with contextlib.suppress(InputError):
                        for later_run in runs:
                            _pack(later_run)
                        break
                    may_move = False  # They cannot be sent.
            else:
                return

    runs[-1].workers = workers.size
    if isinstance(workers, Threads):
        if is_compiled:
            for run in runs:
                run.chunk_seconds = _THREAD_SECONDS
        calls = ((run.work, run.table, games, signal) for run, games in chunks)
        results = workers.play(play_chunk, calls)
    else:
        sent = {run: _pack(run, isinstance(workers, Cluster)) for run in runs}
        results = workers.play(_play_pickled, ((sent[run], games) for run, games in chunks))
    with contextlib.closing(results):
        try:
            yield from map(take_back, results)
        finally:
            signal.fill(STOP)


def _tell_how_to_speed_up(plan: Plan) -> None:
    for strategy in plan.everyone:
        if strategy._kind == "plain" and not plan.variant and may_be_edited(type(strategy)):
            notify_once(
                Message(
                    "running.could_compile",
                    "{name} plays in plain Python. With @cardsim.compiled on the line above its "
                    "class, it would play the same games many times as fast.",
                    name=type(strategy).__name__,
                )
            )


def _local_workers(runs: list[Run], is_compiled: bool, jobs: int | None) -> tuple[Workers, bool]:
    is_brief = len(runs) == 1 and (runs[0].seconds_in_lanes or math.inf) < _BRIEF_SECONDS
    # Until joblib is imported, nobody can have configured it.
    if is_brief and not jobs and "joblib" not in sys.modules:
        return Threads(), False
    return find_workers(jobs, is_compiled, sum(len(run.left) for run in runs))


def _pack(run: Run, is_remote: bool = False) -> bytes:
    """The work, for a process that need share no file with this one.

    A remote worker is also sent the code of strategies from the user's own modules.
    """
    import cloudpickle

    # The table comes first, since making it gathers the sources of decorated strategies.
    in_lanes = isinstance(run.table, LaneTable)
    files = drop_ins.loaded_files()
    plan = run.work.plan
    classes = [cls for strategy in plan.everyone for cls in type(strategy).__mro__]
    classes += plan.variant.cls.__mro__ if plan.variant else ()
    names = {cls.__module__ for cls in classes if is_remote and may_be_edited(cls)}
    names -= {"__main__", *files, *cloudpickle.list_registry_pickle_by_value()}
    try:
        with contextlib.ExitStack() as stack:
            for module in filter(None, map(sys.modules.get, names)):
                cloudpickle.register_pickle_by_value(module)
                stack.callback(cloudpickle.unregister_pickle_by_value, module)
            pickled = cloudpickle.dumps(run.work)
    except Exception as problem:
        raise input_error(
            "running.cannot_send",
            "The strategies cannot be sent to worker processes: {cause}. Make what cannot be "
            "pickled in prepare(), or run with one job.",
            cause=describe_exception(problem),
        ) from problem
    sources = [source for name, source in files.items() if name.encode() in pickled]
    # It tells runs apart, since a worker prepares each run's strategies once.
    token = os.urandom(16)
    folder = None if is_remote else os.getcwd()
    return pickle.dumps((token, is_remote and build(), folder, sources, pickled, in_lanes))


@functools.lru_cache(maxsize=4)
def _unpack(sent: bytes) -> tuple[Work[Any], AnyTable]:
    _, wanted_build, folder, sources, pickled, in_lanes = pickle.loads(sent)
    if folder and os.path.isdir(folder):
        os.chdir(folder)  # A worker is kept between runs, and a strategy may read files by name.
    if wanted_build:  # This worker may have joined after the others were checked.
        check_build(None, build(), wanted_build)
    for source in sources:
        drop_ins.run_source(source)
    try:
        work = pickle.loads(pickled)
    except Exception as problem:
        raise input_error(
            "running.cannot_receive",
            "A worker could not load the strategies: {cause}. Install there what they import, or "
            "run with one job.",
            cause=describe_exception(problem),
        ) from None
    lanes = in_lanes and lane_table(work.plan.of_games)
    return work, lanes.loaded() if lanes else scalar_table(work.plan)


def _play_pickled(sent: bytes, games: range) -> Played[Any]:
    with _UNPACKING:
        work, table = _unpack(sent)
    return play_chunk(work, table, games)
