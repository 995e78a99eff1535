"""Choosing who plays the chunks of runs: this thread, other threads, processes or a cluster."""

import collections
import contextlib
import dataclasses
import itertools
import sys
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from cardsim._common.context import notify_once, ticking
from cardsim._common.errors import InputError
from cardsim._common.messages import Message
from cardsim._engine.compiling.structs import allocate
from cardsim._running.parallel.chunks import THREAD_SECONDS, Chunks
from cardsim._running.parallel.cluster import Cluster
from cardsim._running.parallel.local import InOrder, Workers, find_workers
from cardsim._running.parallel.pickled_work import may_be_logging, pack, play_pickled
from cardsim._running.play.table import CHECK_INTERRUPT, STOP
from cardsim._running.play.work import Digest, Work, play_chunk
from cardsim._strategies.api.base import CompiledStrategy

_BRIEF_SECONDS = 0.15


def play_runs(
    runs: Sequence[tuple[Work[Any], range]],
    jobs: int | None,
    cluster: Cluster | None = None,
    cut_every: int | None = None,
    games_ahead: int = 0,
) -> InOrder:
    """The chunks of one run after another. Workers go on to the next run without a pause.

    With `jobs` None every core is used, unless that would be slower. No chunk crosses a multiple
    of `cut_every`, which must be whole deals. `games_ahead` is all that the job has yet to play.
    """
    to_play = [
        Chunks(number, work, games, cut_every, games_ahead)
        for number, (work, games) in enumerate(runs)
        if games
    ]
    # Compiled code does not hold Python's lock, so it wants threads. Python wants processes.
    for is_compiled, alike in itertools.groupby(
        to_play, lambda run: cluster is None and _is_compiled(run.work)
    ):
        with contextlib.ExitStack() as cleanup:
            yield from _play_alike(list(alike), is_compiled, jobs, cluster, cleanup)


def play_in_chunks(
    work: Work[Digest], games: range, jobs: int | None, chunk_size: int | None = None
) -> list[Digest]:
    """For a few games on this machine, outside any job."""
    run = dataclasses.replace(work, chunk_size=chunk_size), games
    with contextlib.closing(play_runs([run], jobs)) as chunks:
        return [played.digest for played in chunks]


def _is_compiled(work: Work[Any]) -> bool:
    return all(isinstance(strategy, CompiledStrategy) for strategy in work.plan.everyone)


def _play_alike(
    runs: list[Chunks],
    is_compiled: bool,
    jobs: int | None,
    cluster: Cluster | None,
    cleanup: contextlib.ExitStack,
) -> InOrder:
    """Runs that want the same kind of workers."""
    handed_out: collections.deque[Chunks] = collections.deque()

    def hand_out() -> Iterator[tuple[Chunks, range]]:
        for run in runs:
            run.may_guess_pace = len(runs) > 1
            for games in run:
                handed_out.append(run)
                yield run, games

    signal, chunks = allocate(np.int64), hand_out()
    workers = cluster or _local_workers(runs, is_compiled, jobs, cleanup)
    if (
        isinstance(workers, Workers)
        and not is_compiled
        and (workers.size == 1 or not workers.are_asked_for)
    ):
        # Play in this thread, and move to the workers only if a run proves long.
        may_move = workers.size > 1
        with ticking(lambda: signal.fill(CHECK_INTERRUPT)):
            for run, games in chunks:
                yield handed_out.pop().accept(play_chunk(run.work, run.table, games, signal))
                if may_move and run.is_worth_workers:
                    may_move = _can_be_sent(runs)
                    if may_move and workers.reserve(cleanup):
                        break
            else:
                return

    runs[-1].workers = workers.size
    if workers.share_memory:
        cleanup.callback(signal.fill, STOP)
        results = workers.play(
            play_chunk, ((run.work, run.table, games, signal) for run, games in chunks)
        )
    else:
        if cluster is None:
            _warn_of_lost_logs(runs)
        sent = {run: pack(run.work, workers.may_be_remote, run.in_lanes) for run in runs}
        results = workers.play(play_pickled, ((sent[run], games) for run, games in chunks))
    with contextlib.closing(results):
        for played in results:
            yield handed_out.popleft().accept(played)


def _local_workers(
    runs: list[Chunks], is_compiled: bool, jobs: int | None, cleanup: contextlib.ExitStack
) -> Workers:
    workers = Workers(None, 1, False)
    # Importing joblib takes longer than a brief run, and until then nobody can configure it.
    is_brief = len(runs) == 1 and runs[0].in_lanes and runs[0].expected_seconds < _BRIEF_SECONDS
    if not is_brief or jobs is not None or "joblib" in sys.modules:
        workers = find_workers(jobs, is_compiled, sum(len(run.left) for run in runs))
    if (is_compiled or workers.are_asked_for) and not workers.reserve(cleanup):
        workers = workers._replace(size=1)
    if is_compiled and workers.share_memory:
        for run in runs:
            run.chunk_seconds = THREAD_SECONDS
    return workers


def _can_be_sent(runs: list[Chunks]) -> bool:
    try:
        for run in runs:
            pack(run.work)
    except InputError:
        return False
    return True


def _warn_of_lost_logs(runs: list[Chunks]) -> None:
    for run in runs:
        if run.left and any(map(may_be_logging, run.work.plan.everyone)):
            notify_once(
                Message(
                    "running.moved",
                    "From game {game:,} on, games are played in other processes. What a "
                    "strategy writes to a global list or the like there is lost. To keep it, "
                    "use {jobs=1}; or read the moves from results.decisions().",
                    game=run.left.start,
                )
            )
