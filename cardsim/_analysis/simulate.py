"""`cardsim.simulate`: playing a run to its size or precision, in memory or into a folder."""

import contextlib
import functools
import math
import numbers
import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from cardsim._common import InputError, check_new_file, input_error, new_text_file
from cardsim._measure import Rows, Totals, rows_of, run_totals, with_pace
from cardsim._requests import SimulateRequest
from cardsim._running import (
    FILE,
    Chunk,
    Keep,
    Plan,
    Runner,
    Work,
    checked_games,
    checkpointed,
    identity_of,
    job,
    needs_moves,
    plan_from,
    record_lines,
)
from cardsim._strategies import named_for_others

from .plots.files import plot_files
from .results import Results, check_storable
from .summary import win_shares

DEFAULT_GAMES = 10_000
_FINEST = 0.00001
_COARSEST = 0.2
_FEWEST_DEALS = 200
# Each stage aims a little past the estimated need, and trusts an estimate only so far.
_OVERSHOOT = 1.02
_MOST_GROWTH = 16


@job(SimulateRequest)
def simulate(runner: Runner, request: SimulateRequest) -> Results:
    """Play games between strategies, one for each player."""
    if request.out is not None:
        request.strategies = named_for_others(request.strategies)
    plan = plan_from(request)
    plan = with_pace(plan, by_house_rules=True)  # A run's own rules were not those that were timed.
    _settle_size(request)
    record_file = None
    if request.record is not None:
        plan.check_whole_games()
        plan.check_single_games()
        record_file = Path(request.record)
    if request.out is not None:
        return _run_into_folder(runner, plan, request, Path(request.out), record_file)
    with checkpointed(None, dict, request.resume):  # It refuses to resume what was not stored.
        return _run_in_memory(runner, plan, request, record_file)


def _settle_size(request: SimulateRequest) -> None:
    """Leave the request with either a valid number of games or a valid precision."""
    games = request.games
    precision = request.precision
    if precision is None:
        request.games = checked_games(DEFAULT_GAMES if games is None else games)
    elif games is not None:
        raise input_error(
            "analysis.games_and_precision", "Give a number of games or a precision, not both."
        )
    elif isinstance(precision, numbers.Real) and _FINEST <= precision <= _COARSEST:
        request.precision = float(precision)
    else:
        raise input_error(
            "analysis.bad_precision",
            "The precision must be a fraction from {lowest:f} to {highest}, not {given}. For "
            "intervals of 0.2 points either way, give 0.002.",
            lowest=_FINEST,
            highest=_COARSEST,
            given=repr(precision),
        )


def _run_in_memory(
    runner: Runner, plan: Plan, request: SimulateRequest, record_file: Path | None
) -> Results:
    parts = []
    with new_text_file(record_file) if record_file else contextlib.nullcontext() as write:

        def store(rows: Rows, records: str, goal: int) -> None:
            if rows:
                parts.append(rows)
            try:
                if write:
                    write(records)
            except InputError:
                if runner.estimate:  # The caller still gets the games whose records were written.
                    runner.storing(runner.estimate)
                raise

        totals = _play(runner, plan, request, store)
    return Results(plan, totals, parts)


def _run_into_folder(
    runner: Runner, plan: Plan, request: SimulateRequest, folder: Path, record_file: Path | None
) -> Results:
    from .storage.parts import RunWriter, totals_of

    check_storable(plan)
    identity = {
        "number of games": request.games,
        "precision": request.precision,
        "record file, seen from the folder,": record_file and _seen_from(folder, record_file),
    }
    with checkpointed(
        folder, lambda: identity_of("run", plan, plan.strategies, **identity), request.resume
    ) as checkpoint:
        writer = RunWriter(folder, plan, checkpoint, record_file)
        state = writer.state
        earlier = totals_of(plan, writer.games_so_far()) if state.games else None
        totals = _play(runner, plan, request, writer.add, earlier, state.goal, state.games_per_part)
        runner.storing(Results(plan, totals))
        results = Results(plan, totals, writer.finish())
        checkpoint.write_missing(results._closing_files(state.games_per_part, state.sha256))
        checkpoint.write_missing(plot_files(results))
    return results


def _seen_from(folder: Path, record_file: Path) -> str:
    """The path from the run's folder to its record file, which must not be in the way."""
    path = Path(os.path.relpath(record_file.resolve(), folder.resolve()))
    is_inside = path.parent == Path() and path.name != ".."
    if is_inside and path.suffix != ".jsonl":
        raise input_error(
            "analysis.bad_record_name",
            "To keep records with the run, name them like {folder}/games.jsonl.",
            folder=folder,
        )
    if not is_inside and not (folder / FILE).exists():
        check_new_file(record_file)
    return str(path)


class _Digest(NamedTuple):
    """What a worker sends back of a chunk. Rows and records are empty unless they are wanted."""

    totals: Totals
    rows: Rows
    records: str


def _digest(plan: Plan, wants_records: bool, chunk: Chunk) -> _Digest:
    rows = rows_of(chunk, plan.players)
    return _Digest(
        run_totals(rows, plan.games_per_deal),
        {} if chunk.details is None else rows,
        record_lines(plan, chunk) if wants_records else "",
    )


def _play(
    runner: Runner,
    plan: Plan,
    request: SimulateRequest,
    store: Callable[[Rows, str, int], None],
    totals: Totals | None = None,
    goal: int = 0,
    cut_every: int | None = None,
) -> Totals:
    """Play stage after stage. A resumed run goes on from `totals`, in a stage that ends at `goal`.

    `store` is given each chunk's rows and records, and the goal of its stage.
    """
    keeps_rows = request.keep_games or request.out is not None
    keep = Keep(keeps_rows, keeps_rows and needs_moves(plan), logs=request.record is not None)
    work = Work(plan, functools.partial(_digest, plan, keep.logs), keep)
    done = totals.games if totals else 0
    expected = goal
    runner.expect(expected)
    runner.estimate = totals and Results(plan, totals)
    runner.advance(done)
    # A new run has a goal of 0, so its first pass plays nothing and only sets the first goal.
    while True:
        with runner.play([(work, range(done, goal))], cut_every) as chunks:
            for played in chunks:
                digest = played.digest
                totals = totals + digest.totals if totals else digest.totals
                store(digest.rows, digest.records, goal)
                runner.estimate = Results(plan, totals)
        done = goal
        if request.precision is None:
            goal = likely_end = request.games or 0
        else:
            goal, likely_end = _next_stage(totals, request.precision, plan.games_per_deal)
        if totals and done == goal:
            return totals
        runner.expect(likely_end - expected)
        expected = likely_end


def _next_stage(totals: Totals | None, precision: float, games_per_deal: int) -> tuple[int, int]:
    """How many games to have played at the next look, and an estimate of the final number.

    The run is looked at only at totals worked out from the games so far, so neither cores nor
    chunks can change where it stops. It stops on the width of the intervals, never on who is ahead,
    which keeps their coverage; and no interval is narrow until many deals have been seen.
    """
    if totals is None:
        games = max(_FEWEST_DEALS, math.ceil(2 / precision)) * games_per_deal
        return games, games
    excess = (
        max(max(high - value, value - low) for value, low, high in win_shares(totals)) / precision
    )
    if excess <= 1:
        return totals.games, totals.games
    needed = math.ceil(totals.deals * excess * excess * _OVERSHOOT) * games_per_deal
    return min(needed, totals.games * _MOST_GROWTH), needed
