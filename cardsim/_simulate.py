"""Running games: many, to get figures, or one, to read it."""

import os
from pathlib import Path

from cardsim._analysis.results import Results
from cardsim._decks.loading import DeckLike
from cardsim._errors import StrategyError
from cardsim._rules import Rules
from cardsim._running.plan import Lineup, Seats, make_plan
from cardsim._running.records import Record
from cardsim._running.retelling import replay_game, told_until
from cardsim._running.runner import running
from cardsim._running.table import GameFailedError
from cardsim._runs import Output, Size, run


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
    cluster: object = None,
    out: str | os.PathLike[str] | None = None,
    resume: bool = False,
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
        cluster: A Dask client, or the address of a Dask scheduler, to play the games.
        out: A new or empty folder to store the run in as it goes, and then its plots.
        resume: Finish the run that was begun in `out`, with the same settings.
        record: A new file for the record of every game.
        keep_games: False keeps only the summary and the win shares, in flat memory. With `out`,
            memory is flat anyway: the games are kept there.
        progress: Whether long runs show a bar; by default, only where somebody can see it.
    """
    plan = make_plan(strategies, deck, rules, seed, seats)
    folder, records = (None if each is None else Path(each) for each in (out, record))
    with running(jobs, cluster, progress) as runner:
        return run(
            runner, plan, Size(games, precision), Output(folder, records, resume, keep_games)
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
    """Play one game of a run again, alone. Games are numbered from 0; the rest is as `simulate`.

    If a strategy fails, the error tells the game up to that point.
    """
    plan = make_plan(strategies, deck, rules, seed, seats)
    try:
        return replay_game(plan, game)
    except GameFailedError as failure:
        story = f"{failure.without_advice}\nThe game so far:\n\n{told_until(plan, failure)}"
        raise StrategyError(story, failure.game) from failure.__cause__
