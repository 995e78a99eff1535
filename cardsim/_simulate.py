"""Running games: many, to get figures, or one, to read it."""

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
from cardsim._decks.loading import DeckLike
from cardsim._errors import InputError, whole_number
from cardsim._files import check_new_folder, explaining_write_errors, new_text_file
from cardsim._rules import Rules
from cardsim._running.plan import MAX_GAMES, Lineup, Plan, Seats, make_plan
from cardsim._running.pool import Work, checked_jobs, play_in_chunks
from cardsim._running.progress import Progress
from cardsim._running.records import Record, record_lines
from cardsim._running.retelling import needs_moves, replay_game
from cardsim._running.table import Chunk, Keep

DEFAULT_GAMES = 10_000


def simulate(
    strategies: Lineup,
    games: int | None = None,
    *,
    precision: float | None = None,
    seed: int = 0,
    deck: DeckLike = None,
    rules: Rules | None = None,
    seats: Seats = "rotate",
    jobs: int | None = None,
    out: str | os.PathLike[str] | None = None,
    record: str | os.PathLike[str] | None = None,
    keep_games: bool = True,
    progress: bool | None = None,
) -> Results:
    """Play games between strategies, one for each player.

    Args:
        strategies: Two to six names, strategy objects or strategy classes.
        games: The exact number of games to play; by default, 10,000.
        precision: In place of `games`: play until every win share's interval is this tight on
            either side. 0.002 is 0.2 points.
        seed: The same seed and settings give the same games, whatever `jobs` is.
        deck: A `Deck`, a DataFrame or the path of a deck file; by default, the sample deck.
        rules: The rule switches; by default, the deck's house rules or else the printed ones.
        seats: "rotate" plays each deal once per rotation of the line-up; "fixed" seats the
            strategies in the order given.
        jobs: How many cores to use; by default, all that help.
        out: A new or empty folder to store the run and its plots in.
        record: A new file for the record of every game.
        keep_games: False keeps only the summary and the win shares, in flat memory.
        progress: Whether long runs show a bar; by default, only where somebody can see it.
    """
    plan = make_plan(strategies, deck, rules, seed, seats)
    return run(
        plan,
        games,
        precision=precision,
        jobs=jobs,
        out=None if out is None else Path(out),
        record=None if record is None else Path(record),
        keep_games=keep_games,
        progress=progress,
    )


def replay(
    strategies: Lineup,
    game: int = 0,
    *,
    seed: int = 0,
    deck: DeckLike = None,
    rules: Rules | None = None,
    seats: Seats = "rotate",
) -> Record:
    """Play one game of a run again, alone. Games are numbered from 0; the rest is as `simulate`."""
    return replay_game(make_plan(strategies, deck, rules, seed, seats), game)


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


def _goal(
    plan: Plan, games: int | None, precision: float | None
) -> Callable[[Tally | None], tuple[int, int]]:
    """From the games so far: the total to play up to next, and an estimate of the final one."""
    if precision is None:
        games = DEFAULT_GAMES if games is None else games
        total = whole_number("The number of games", games, 1, MAX_GAMES)
        return lambda tally: (total, total)
    if games is not None:
        raise InputError("Give a number of games or a precision, not both.")
    wanted = checked_precision(precision)

    def goal(tally: Tally | None) -> tuple[int, int]:
        stage, estimate = deals_needed(tally, wanted)
        return stage * plan.games_per_deal, estimate * plan.games_per_deal

    return goal


def run(
    plan: Plan,
    games: int | None,
    *,
    precision: float | None = None,
    jobs: int | None = None,
    out: Path | None = None,
    record: Path | None = None,
    keep_games: bool = True,
    progress: bool | None = None,
    chunk_size: int | None = None,
    when_played: Callable[[Results], None] | None = None,
) -> Results:
    goal = _goal(plan, games, precision)
    jobs = checked_jobs(jobs)
    if out is not None:
        if not keep_games:
            raise InputError("A run cannot be stored with keep_games=False. Leave that out.")
        check_new_folder(out)
        if record is not None and out.resolve() in (record.resolve(), record.parent.resolve()):
            if record.resolve() == out.resolve() or record.suffix != ".jsonl":
                raise InputError(f"To keep records with the run, name them like {out}/games.jsonl.")
            with explaining_write_errors(out):
                out.mkdir(parents=True, exist_ok=True)
    keep = Keep(details=keep_games, moves=keep_games and needs_moves(plan), logs=record is not None)
    work = Work(plan, functools.partial(_digest, plan), keep)

    tally: Tally | None = None
    parts: list[Rows] = []
    with (
        contextlib.nullcontext() if record is None else new_text_file(record) as write,
        Progress(progress) as bar,
    ):
        while True:
            end, bar.total = goal(tally)
            if tally is not None and tally.games == end:
                break
            stage = range(tally.games if tally else 0, end)
            with contextlib.closing(play_in_chunks(work, stage, jobs, chunk_size)) as digests:
                for digest in digests:
                    tally = digest.tally if tally is None else tally + digest.tally
                    parts += [digest.rows] if digest.rows else []
                    if write:
                        write(digest.records)
                    bar.advance(digest.tally.games)

    results = Results(plan, tally, parts)
    if when_played is not None:
        when_played(results)
    if out is not None:
        from cardsim._storage.runs import write_run

        write_run(results, out)
    return results
