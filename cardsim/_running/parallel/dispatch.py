"""Choosing who plays a run's chunks: this thread, joblib's workers or a cluster."""

import contextlib
import functools
import sys
from collections.abc import Generator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cardsim._common.context import notify_once, ticking
from cardsim._common.errors import InputError
from cardsim._common.messages import Message
from cardsim._engine.compiling.structs import allocate
from cardsim._running.parallel.chunks import Chunks, Cuts
from cardsim._running.parallel.cluster import Cluster
from cardsim._running.parallel.local import Workers, find_workers
from cardsim._running.parallel.pickled_work import (
    PickledWork,
    may_be_logging,
    pack,
    play_pickled,
)
from cardsim._running.parallel.waiting import InOrder, in_this_context
from cardsim._running.play.engines import AnyTable, choose_table, expected_seconds
from cardsim._running.play.lane_table import LaneTable
from cardsim._running.play.table import CHECK_INTERRUPT, STOP, Table
from cardsim._running.play.work import Digest, Done, Work, play_chunk

_BRIEF_SECONDS = 0.15


def play_run(
    work: Work[Digest],
    games: range,
    jobs: int | None,
    cluster: Cluster | None,
    cuts: Cuts,
    games_ahead: int = 0,
) -> InOrder:
    """Consecutive chunks. With `jobs` None every core is used, unless that would be slower."""
    if not games:
        return
    table = choose_table(work.plan, work.keep, len(games), games_ahead)
    in_lanes = isinstance(table, LaneTable)
    if cluster is not None:
        chunks, sent = Chunks(games, table, cuts, False), pack(work, True, in_lanes)
        chunks.workers = cluster.size
        yield from _learning(chunks, cluster.play((sent, each) for each in chunks))
        return
    with contextlib.ExitStack() as stack:
        # Importing joblib takes longer than a brief run, and until then nobody can configure it.
        is_brief = in_lanes and expected_seconds(work.plan, len(games), table) < _BRIEF_SECONDS
        if is_brief and jobs is None and "joblib" not in sys.modules:
            workers = Workers(None, 1, False)
        else:
            workers = find_workers(jobs, table.is_compiled, len(games))
        is_on_trial = not (table.is_compiled or workers.are_asked_for)
        if not (is_on_trial or workers.reserve(stack)):
            workers = workers._replace(size=1)
        chunks = Chunks(games, table, cuts, table.is_compiled and workers.share_memory)
        pickled = None
        if is_on_trial or (workers.size == 1 and not table.is_compiled):
            pickled = yield from _here_at_first(work, table, chunks, workers, stack)
            if pickled is None:
                return
        chunks.workers = workers.size
        if workers.share_memory:
            stop = _stop_signal(stack)

            def play(games: range) -> Done[Any]:
                # Learning here spares the first, tiny chunks a wait for joblib's next look.
                return chunks.learn(play_chunk(work, table, games, stop))

            yield from workers.play(in_this_context(functools.partial(play, n) for n in chunks))
        else:
            if any(map(may_be_logging, work.plan.everyone)):
                notify_once(
                    Message(
                        "running.moved",
                        "From game {game:,} on, games are played in other processes. What a "
                        "strategy writes to a global list or the like there is lost. To keep it, "
                        "use {jobs=1}; or read the moves from results.decisions().",
                        game=chunks.left.start,
                    )
                )
            pickled = pickled or pack(work, workers.may_be_remote, in_lanes)
            tasks = (functools.partial(play_pickled, pickled, each) for each in chunks)
            yield from _learning(chunks, workers.play(tasks))


def play_runs(
    runs: Sequence[tuple[Work[Digest], int]],
    jobs: int | None,
    cluster: Cluster | None,
    cuts: Cuts,
    games_ahead: int,
) -> InOrder:
    """The chunks of one run after another. Threads go on to the next run without a pause."""
    if cluster is None and all(
        each._kind == "compiled" for w, _ in runs for each in w.plan.everyone
    ):
        workers = find_workers(jobs, True, sum(games for _, games in runs))
        if workers.share_memory:
            yield from _on_threads(runs, workers, cuts, games_ahead)
            return
    for work, games in runs:
        yield from play_run(work, range(games), jobs, cluster, cuts, games_ahead)


def _on_threads(
    runs: Sequence[tuple[Work[Digest], int]], workers: Workers, cuts: Cuts, games_ahead: int
) -> InOrder:
    def play(work: Work[Digest], table: AnyTable, chunks: Chunks, games: range) -> Done[Any]:
        return chunks.learn(play_chunk(work, table, games, stop))

    ready = []
    for work, games in runs:
        table = choose_table(work.plan, work.keep, games, games_ahead)
        ready.append((work, table, Chunks(range(games), table, cuts, True)))
        if isinstance(table, LaneTable):
            ready[-1][2].expect(expected_seconds(work.plan, games, table))
    ready[-1][2].workers = workers.size
    with contextlib.ExitStack() as stack:
        stop = _stop_signal(stack)
        tasks = (functools.partial(play, *run, games) for run in ready for games in run[2])
        yield from workers.play(in_this_context(tasks))


def play_in_chunks(
    work: Work[Digest], games: range, jobs: int | None, chunk_size: int | None = None
) -> list[Digest]:
    """For a few games on this machine."""
    with contextlib.closing(play_run(work, games, jobs, None, Cuts(chunk_size))) as chunks:
        return [done.digest for done in chunks]


def play_each(
    works: Sequence[Work[Digest]], games: range, jobs: int | None, cluster: Cluster | None
) -> InOrder:
    """Many small runs, each played whole by one worker."""
    if cluster is not None:
        yield from cluster.play((pack(work, is_remote=True), games) for work in works)
        return
    with contextlib.ExitStack() as stack:
        workers, stop = find_workers(jobs, True, len(works)), _stop_signal(stack)
        if not workers.reserve(stack):
            workers = workers._replace(size=1)

        def play(work: Work[Digest]) -> Done[Any]:
            return play_chunk(work, Table(work.plan), games, stop)

        if workers.share_memory:
            yield from workers.play(in_this_context(functools.partial(play, w) for w in works))
        else:
            packed = [pack(work, workers.may_be_remote) for work in works]
            yield from workers.play(functools.partial(play_pickled, each, games) for each in packed)


def _learning(chunks: Chunks, played: InOrder) -> InOrder:
    with contextlib.closing(played):
        for done in played:
            yield chunks.learn(done)


def _stop_signal(stack: contextlib.ExitStack) -> NDArray[np.int64]:
    """Closing the stack stops the games on every thread."""
    stop = allocate(np.int64)
    stack.callback(stop.fill, STOP)
    return stop


def _here_at_first(
    work: Work[Digest],
    table: AnyTable,
    chunks: Chunks,
    workers: Workers,
    stack: contextlib.ExitStack,
) -> Generator[Done[Any], None, PickledWork | None]:
    """Play in this thread. If the run proves long, return it packed for workers."""
    signal, may_move = allocate(np.int64), workers.size > 1
    with ticking(lambda: signal.fill(CHECK_INTERRUPT)):
        for games in chunks:
            yield chunks.learn(play_chunk(work, table, games, signal))
            if may_move and chunks.is_worth_workers:
                try:
                    pickled = pack(work)
                except InputError:
                    may_move = False
                    continue
                if workers.reserve(stack):
                    return pickled
    return None
