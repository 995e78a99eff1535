"""Playing a run to its size or precision, in memory or into a folder."""

import contextlib
import functools
import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from cardsim._analysis.precision import checked_precision, deals_needed
from cardsim._analysis.results import Results
from cardsim._analysis.rows import Rows, rows_of
from cardsim._analysis.tally import Tally
from cardsim._errors import InputError, whole_number
from cardsim._files import check_new_file, new_text_file
from cardsim._running import checkpoints
from cardsim._running.checkpoints import NOTHING_TO_RESUME, checkpointed
from cardsim._running.identity import Identity, identity_of
from cardsim._running.plan import MAX_GAMES, Plan
from cardsim._running.records import record_lines
from cardsim._running.retelling import needs_moves
from cardsim._running.runner import Runner
from cardsim._running.table import Chunk, Keep
from cardsim._running.work import Work

DEFAULT_GAMES = 10_000


class _Digest(NamedTuple):
    tally: Tally
    rows: Rows | None
    records: str


def _digest(plan: Plan, chunk: Chunk) -> _Digest:
    rows = rows_of(chunk, plan.players)
    return _Digest(
        Tally.of(rows, plan.games_per_deal),
        None if chunk.details is None else rows,
        record_lines(plan, chunk) if chunk.logs else "",
    )


class Size(NamedTuple):
    games: int | None = None
    precision: float | None = None

    def checked(self) -> "Size":
        if self.precision is None:
            games = DEFAULT_GAMES if self.games is None else self.games
            return Size(whole_number("The number of games", games, 1, MAX_GAMES))
        if self.games is not None:
            raise InputError("Give a number of games or a precision, not both.")
        return Size(None, checked_precision(self.precision))

    def goal(self, plan: Plan, tally: Tally | None) -> tuple[int, int]:
        """From the games so far: the total to play up to next, and an estimate of the final one."""
        if self.precision is None:
            return self.games or 0, self.games or 0
        stage, estimate = deals_needed(tally, self.precision)
        return stage * plan.games_per_deal, estimate * plan.games_per_deal


class Output(NamedTuple):
    folder: Path | None = None
    record: Path | None = None
    resume: bool = False
    keep_games: bool = True


def run(
    runner: Runner,
    plan: Plan,
    size: Size,
    output: Output,
    when_played: Callable[[Results], None] = lambda results: None,
) -> Results:
    """`when_played` is told the results first, so that a failure to plot cannot lose them."""
    size = size.checked()
    if output.folder is not None:
        return _run_to_folder(runner, plan, size, output.folder, output, when_played)
    if output.resume:
        raise InputError(NOTHING_TO_RESUME)
    parts: list[Rows] = []
    with (
        contextlib.nullcontext() if output.record is None else new_text_file(output.record) as write
    ):

        def take(digest: _Digest, goal: int) -> None:
            parts.extend([digest.rows] if digest.rows else [])
            if write:
                write(digest.records)

        tally = _play(runner, _work(plan, output.keep_games, output.record), size, take)
    results = Results(plan, tally, parts)
    runner.finish()
    when_played(results)
    return results


def _work(plan: Plan, keeps_games: bool, record: Path | None) -> Work[_Digest]:
    keep = Keep(keeps_games, keeps_games and needs_moves(plan), logs=record is not None)
    return Work(plan, functools.partial(_digest, plan), keep)


def _play(
    runner: Runner,
    work: Work[_Digest],
    size: Size,
    take: Callable[[_Digest, int], None],
    tally: Tally | None = None,
    goal: int = 0,
    cut_every: int | None = None,
) -> Tally:
    """Go on from `tally`, in a stage that ends at `goal`."""
    expected = goal
    runner.expect(expected)
    runner.skip(tally.games if tally else 0)
    while True:
        with runner.parts(work, range(tally.games if tally else 0, goal), cut_every) as digests:
            for digest in digests:
                tally = digest.tally if tally is None else tally + digest.tally
                take(digest, goal)
        goal, estimate = size.goal(work.plan, tally)
        if tally is not None and tally.games == goal:
            return tally
        runner.expect(estimate - expected)
        expected = estimate


def _run_to_folder(
    runner: Runner,
    plan: Plan,
    size: Size,
    folder: Path,
    output: Output,
    when_played: Callable[[Results], None],
) -> Results:
    from cardsim._storage.runs import plot_files, run_files
    from cardsim._storage.writer import RunWriter

    record = output.record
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

    with checkpointed(folder, identify, output.resume) as checkpoint:
        writer = RunWriter(folder, plan, checkpoint, record)

        def take(digest: _Digest, goal: int) -> None:
            assert digest.rows is not None
            writer.goal = goal
            writer.add(digest.rows, digest.records)

        work = _work(plan, True, record)
        tally = _play(runner, work, size, take, writer.tally(), writer.goal, writer.part_size)
        runner.finish()
        when_played(Results(plan, tally, []))
        writer.finish()
        results = Results(plan, tally, writer.stored())
        checkpoint.write_missing(run_files(results, writer.part_size, writer.checksums))
        checkpoint.write_missing(plot_files(results))
    return results


def _check_record(record: Path, folder: Path) -> None:
    is_inside = folder.resolve() in (record.resolve(), record.parent.resolve())
    if is_inside and (record.resolve() == folder.resolve() or record.suffix != ".jsonl"):
        raise InputError(f"To keep records with the run, name them like {folder}/games.jsonl.")
    if not is_inside and not (folder / checkpoints.FILE).exists():
        check_new_file(record)
