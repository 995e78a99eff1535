"""`cardsim.simulate`: playing a run to its size or precision, in memory or into a folder."""

import contextlib
import functools
import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from cardsim._analysis.plots.files import plot_files
from cardsim._analysis.results import Results
from cardsim._analysis.statistics.precision import checked_precision, deals_needed
from cardsim._common.errors import InputError, input_error, whole_number
from cardsim._common.files import check_new_file, new_text_file
from cardsim._common.messages import Message
from cardsim._measure.counting import run_totals
from cardsim._measure.rows import Rows, rows_of
from cardsim._measure.totals import Totals
from cardsim._requests.research import SimulateRequest
from cardsim._running.jobs import job
from cardsim._running.plan import MAX_GAMES, Plan
from cardsim._running.play.table import Chunk, Keep
from cardsim._running.play.work import Work
from cardsim._running.positions.starts import plan_from
from cardsim._running.records.record import record_lines
from cardsim._running.records.replaying import needs_moves
from cardsim._running.resume import checkpoints
from cardsim._running.resume.checkpoints import checkpointed
from cardsim._running.resume.identity import Identity, identity_of
from cardsim._running.runner import Runner

DEFAULT_GAMES = 10_000


@job(SimulateRequest)
def simulate(runner: Runner, request: SimulateRequest) -> Results:
    """Play games between strategies, one for each player."""
    plan = plan_from(
        request.start, request.strategies, request.deck, request.rules, request.seed, request.seats
    )
    folder, records = (
        None if each is None else Path(each) for each in (request.out, request.record)
    )
    if plan.start and folder is not None:
        raise input_error(
            "position.not_stored",
            "Games with a given start cannot be stored as a run. Keep their table with "
            "results.games.to_parquet().",
        )
    if records is not None:
        plan.check_whole_games()
    size = Size(request.games, request.precision).checked()
    if folder is not None:
        return _run_to_folder(runner, plan, size, folder, records, request.resume)
    if request.resume:
        raise input_error(
            "resume.nothing_stored",
            "Only work that was stored can be resumed. Add the {out=} that it began with.",
        )
    return _run_in_memory(runner, plan, size, records, request.keep_games)


class _Digest(NamedTuple):
    totals: Totals
    rows: Rows | None
    records: str


def _digest(plan: Plan, chunk: Chunk) -> _Digest:
    rows = rows_of(chunk, plan.players)
    return _Digest(
        run_totals(rows, plan.games_per_deal),
        None if chunk.details is None else rows,
        record_lines(plan, chunk) if chunk.logs else "",
    )


class Size(NamedTuple):
    games: int | None = None
    precision: float | None = None

    def checked(self) -> "Size":
        if self.precision is None:
            games = DEFAULT_GAMES if self.games is None else self.games
            return Size(
                whole_number(
                    Message("common.number_of_games", "The number of games"), games, 1, MAX_GAMES
                )
            )
        if self.games is not None:
            raise input_error(
                "analysis.games_and_precision", "Give a number of games or a precision, not both."
            )
        return Size(None, checked_precision(self.precision))

    def goal(self, plan: Plan, totals: Totals | None) -> tuple[int, int]:
        """From the games so far: the total to play up to next, and an estimate of the final one."""
        if self.precision is None:
            return self.games or 0, self.games or 0
        stage, estimate = deals_needed(totals, self.precision)
        return stage * plan.games_per_deal, estimate * plan.games_per_deal


def _run_in_memory(
    runner: Runner, plan: Plan, size: Size, record: Path | None, keep_games: bool
) -> Results:
    parts: list[Rows] = []
    with contextlib.nullcontext() if record is None else new_text_file(record) as write:

        def take(digest: _Digest, goal: int) -> None:
            parts.extend([digest.rows] if digest.rows else [])
            try:
                if write:
                    write(digest.records)
            except InputError:
                if runner.estimate:  # The games whose records were written.
                    runner.storing(runner.estimate)
                raise

        totals = _play(runner, _work(plan, keep_games, record), size, take)
    return Results(plan, totals, parts)


def _work(plan: Plan, keeps_games: bool, record: Path | None) -> Work[_Digest]:
    keep = Keep(keeps_games, keeps_games and needs_moves(plan), logs=record is not None)
    return Work(plan, functools.partial(_digest, plan), keep)


def _play(
    runner: Runner,
    work: Work[_Digest],
    size: Size,
    take: Callable[[_Digest, int], None],
    totals: Totals | None = None,
    goal: int = 0,
    cut_every: int | None = None,
) -> Totals:
    """Go on from `totals`, in a stage that ends at `goal`."""
    expected = goal
    runner.expect(expected)
    runner.estimate = totals and Results(work.plan, totals, [])
    runner.advance(totals.games if totals else 0)
    while True:
        with runner.parts(work, range(totals.games if totals else 0, goal), cut_every) as digests:
            for digest in digests:
                totals = digest.totals if totals is None else totals + digest.totals
                take(digest, goal)
                runner.estimate = Results(work.plan, totals, [])
        goal, estimate = size.goal(work.plan, totals)
        if totals is not None and totals.games == goal:
            return totals
        runner.expect(estimate - expected)
        expected = estimate


def _run_to_folder(
    runner: Runner,
    plan: Plan,
    size: Size,
    folder: Path,
    record: Path | None,
    resume: bool,
) -> Results:
    from cardsim._analysis.storage.writer import RunWriter

    if record is not None:
        _check_record(record, folder)

    def identify() -> Identity:
        return identity_of(
            "run",
            plan,
            plan.strategies,
            number_of_games=size.games,
            precision=size.precision,
            **{
                "record file, seen from the folder,": record
                and os.path.relpath(record.resolve(), folder.resolve())
            },
        )

    with checkpointed(folder, identify, resume) as checkpoint:
        writer = RunWriter(folder, plan, checkpoint, record)

        def take(digest: _Digest, goal: int) -> None:
            assert digest.rows is not None
            writer.goal = goal
            writer.add(digest.rows, digest.records)

        work = _work(plan, True, record)
        totals = _play(runner, work, size, take, writer.totals(), writer.goal, writer.part_size)
        runner.storing(Results(plan, totals, []))
        writer.finish()
        results = Results(plan, totals, writer.stored())
        checkpoint.write_missing(results._files(writer.part_size, writer.checksums))
        checkpoint.write_missing(plot_files(results))
    return results


def _check_record(record: Path, folder: Path) -> None:
    is_inside = folder.resolve() in (record.resolve(), record.parent.resolve())
    if is_inside and (record.resolve() == folder.resolve() or record.suffix != ".jsonl"):
        raise input_error(
            "analysis.bad_record_name",
            "To keep records with the run, name them like {folder}/games.jsonl.",
            folder=folder,
        )
    if not is_inside and not (folder / checkpoints.FILE).exists():
        check_new_file(record)
