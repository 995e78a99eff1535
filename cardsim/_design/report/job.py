"""`cardsim.report`: what is wrong with a deck or its rules, with the evidence."""

import os
from typing import Unpack

from cardsim._deck_io.loading import DeckLike, open_deck
from cardsim._design.effects.result import TOLERANCE
from cardsim._design.measuring import lineups
from cardsim._design.report.evidence.gathering import gather
from cardsim._design.report.result import Report, checked_page_path
from cardsim._game.rules import RulesLike
from cardsim._running.jobs import JobOptions, job
from cardsim._running.runner import Runner


@job
def report(
    runner: Runner,
    deck: DeckLike = None,
    *,
    out: str | os.PathLike[str] | None = None,
    strategies: lineups.Players = lineups.JUDGE,
    players: int | None = None,
    games: int | None = None,
    tolerance: float = TOLERANCE,
    seed: int = 0,
    rules: RulesLike = None,
    **_: Unpack[JobOptions],
) -> Report:
    """Find what is wrong with a deck or its rules, and set out the evidence on one page.

    Args:
        out: A new .html file for the page. By default nothing is written.
        games: The size of the main run of card effects. The other runs are scaled to it.

    The other arguments are as for `cards`.
    """
    path = None if out is None else checked_page_path(out)
    reading = open_deck(deck)
    plan = lineups.table_plan(strategies, players, reading, rules, seed)
    made = Report(gather(runner, plan, games, tolerance), reading.account())
    if path is not None:
        runner.storing(made)
        made.save(path)
    return made
