"""Running games: many, to get figures, or one, to read it."""

import contextlib
import functools
import os
from pathlib import Path
from typing import Any, NamedTuple

from numpy.typing import NDArray

from cardsim._analysis.results import Results
from cardsim._analysis.tally import Tally
from cardsim._decks.loading import DeckLike
from cardsim._errors import whole_number
from cardsim._files import new_text_file
from cardsim._rules import Rules
from cardsim._running.plan import MAX_GAMES, Lineup, Plan, Seats, make_plan
from cardsim._running.pool import Work, play_in_chunks
from cardsim._running.progress import Progress
from cardsim._running.records import Record, record_lines, records_in
from cardsim._running.table import Chunk

DEFAULT_GAMES = 10_000
MAX_JOBS = 1024


def simulate(
    strategies: Lineup,
    games: int = DEFAULT_GAMES,
    *,
    seed: int = 0,
    deck: DeckLike = None,
    rules: Rules | None = None,
    seats: Seats = "rotate",
    jobs: int | None = None,
    record: str | os.PathLike[str] | None = None,
    progress: bool | None = None,
) -> Results:
    """Play games between strategies, one for each player.

    Args:
        strategies: Two to six names, strategy objects or strategy classes.
        games: The exact number of games to play.
        seed: The same seed and settings give the same games, whatever `jobs` is.
        deck: A `Deck` or the path of a deck file; by default, the sample deck.
        rules: The rule switches; by default, the printed rules and the short game.
        seats: "rotate" plays each deal once per rotation of the line-up; "fixed" seats the
            strategies in the order given.
        jobs: How many cores to use; by default, all that help.
        record: A new file for the record of every game.
        progress: Whether long runs show a bar; by default, only where somebody can see it.
    """
    plan = make_plan(strategies, deck, rules, seed, seats)
    tally, outcomes = run(plan, games, jobs, record, progress, keep_outcomes=True)
    return Results(plan, tally, outcomes)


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


def replay_game(plan: Plan, game: int) -> Record:
    game = whole_number("The game's number", game, 0, MAX_GAMES - 1)
    work = Work(plan, lambda chunk: next(records_in(plan, chunk)), keep_logs=True)
    (record,) = play_in_chunks(work, range(game, game + 1), jobs=1)
    return record


class _Digest(NamedTuple):
    tally: Tally
    outcomes: NDArray[Any] | None
    records: str


def _digest(plan: Plan, keep_outcomes: bool, chunk: Chunk) -> _Digest:
    return _Digest(
        Tally.of(chunk.outcomes, plan.players, plan.games_per_deal),
        chunk.outcomes if keep_outcomes else None,
        record_lines(plan, chunk) if chunk.logs else "",
    )


def run(
    plan: Plan,
    games: int,
    jobs: int | None = None,
    record: str | os.PathLike[str] | None = None,
    progress: bool | None = None,
    keep_outcomes: bool = False,
    chunk_size: int | None = None,
) -> tuple[Tally, list[NDArray[Any]]]:
    games = whole_number("The number of games", games, 1, MAX_GAMES)
    jobs = None if jobs is None else whole_number("The number of jobs", jobs, 1, MAX_JOBS)
    work = Work(plan, functools.partial(_digest, plan, keep_outcomes), record is not None)
    tally, outcomes = None, []
    with (
        contextlib.nullcontext() if record is None else new_text_file(Path(record)) as write,
        Progress(games, progress) as bar,
        contextlib.closing(play_in_chunks(work, range(games), jobs, chunk_size)) as digests,
    ):
        for digest in digests:
            tally = digest.tally if tally is None else tally + digest.tally
            if digest.outcomes is not None:
                outcomes.append(digest.outcomes)
            if write:
                write(digest.records)
            bar.advance(digest.tally.games)
    assert tally is not None
    return tally, outcomes
