"""`cardsim.report`: what is wrong with a deck or its rules, with the evidence."""

import numbers
import os
from typing import Unpack

from cardsim._deck_io.intent import Intent, SpanLike
from cardsim._deck_io.loading import DeckLike
from cardsim._design.effects.job import checked_tolerance
from cardsim._design.effects.result import TOLERANCE
from cardsim._design.measuring import lineups
from cardsim._design.pages.rendering import checked_page_path
from cardsim._design.report.advice.advice import advice_on
from cardsim._design.report.evidence.gathering import Request, gather
from cardsim._design.report.result import Report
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
    players: SpanLike | None = None,
    minutes: SpanLike | None = None,
    seconds_per_turn: float | None = None,
    cards: SpanLike | None = None,
    seat_gap: float | None = None,
    tie_rate: float | None = None,
    child_wins: SpanLike | None = None,
    games: int | None = None,
    tolerance: float = TOLERANCE,
    seed: int = 0,
    rules: RulesLike = None,
    **_: Unpack[JobOptions],
) -> Report:
    """Find what is wrong with a deck or its rules, and changes that were played and help.

    Args:
        out: A new .html file for the page. By default nothing is written.
        players: A number is the main table, at which cards are judged. A range, such as `(2, 4)`,
            has all the sizes of table that matter.
        games: The size of the main run of card effects. The other runs are scaled to it.

    The goals, from `minutes` to `child_wins`, are as for `fit`. The others are as for `cards`.
    """
    path = None if out is None else checked_page_path(out)
    main = int(players) if isinstance(players, numbers.Integral) else None
    goals = Intent.of(
        players=players if main is None else None,
        minutes=minutes,
        seconds_per_turn=seconds_per_turn,
        cards=cards,
        seat_gap=seat_gap,
        tie_rate=tie_rate,
        child_wins=child_wins,
    )
    reading = lineups.intended(deck, goals)
    plan = lineups.table_plan(strategies, main, reading, rules, seed)
    evidence = gather(runner, Request(plan, goals, main, games, checked_tolerance(tolerance)))
    made = Report(evidence, advice_on(runner, evidence), reading.account())
    if path is not None:
        runner.storing(made)
        made.save(path)
    return made
