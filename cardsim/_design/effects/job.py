"""`cardsim.cards`: what being dealt each card does to a player's chance of winning."""

import numbers
import os
from pathlib import Path
from typing import Unpack

from cardsim._common.errors import input_error
from cardsim._deck_io.loading import DeckLike
from cardsim._design.effects import sheet
from cardsim._design.effects.result import TOLERANCE, CardEffects
from cardsim._design.measuring import lineups
from cardsim._design.measuring.run_totals import RunTotals, totals_work
from cardsim._game.rules import RulesLike
from cardsim._running.jobs import JobOptions, job
from cardsim._running.runner import Runner

USUAL_GAMES = 1_000_000
_WIDEST_TOLERANCE = 0.25


@job
def cards(
    runner: Runner,
    deck: DeckLike = None,
    *,
    strategies: lineups.Players = lineups.JUDGE,
    players: int | None = None,
    games: int | None = None,
    tolerance: float = TOLERANCE,
    seed: int = 0,
    rules: RulesLike = None,
    out: str | os.PathLike[str] | None = None,
    **_: Unpack[JobOptions],
) -> CardEffects:
    """Measure the effect of every card, element and die face, in one run.

    Args:
        deck: A `Deck`, a DataFrame or the path of a deck file; by default, the sample deck.
        strategies: One strategy for every seat, or several; the last fills the seats left over.
        players: From 2 to 6; by default 2, or as many as there are strategies.
        games: By default a million for 60 cards, more for hundreds, and fewer where games are slow.
        tolerance: The largest effect that is fine. 0.02 is 2 points.
        out: A new .csv or .xlsx file for each card's values and figures.

    The other arguments are as for `simulate`.
    """
    plan = lineups.table_plan(strategies, players, deck, rules, seed)
    tolerance = checked_tolerance(tolerance)
    games = lineups.games_to_judge_cards(plan, games, USUAL_GAMES)
    if out is not None:
        sheet.check_path(Path(out))
    runner.expect(games)

    def so_far(totals: RunTotals) -> CardEffects | None:
        is_enough = totals.games >= lineups.FEWEST_GAMES
        return CardEffects(plan, totals, tolerance) if is_enough else None

    effects = CardEffects(plan, runner.total(totals_work(plan), games, so_far), tolerance)
    if out is not None:
        runner.storing(effects)
        effects.save(out)
    return effects


def checked_tolerance(tolerance: object) -> float:
    if not (isinstance(tolerance, numbers.Real) and 0 < float(tolerance) <= _WIDEST_TOLERANCE):
        raise input_error(
            "design.bad_tolerance",
            "The tolerance must be a fraction above 0 and up to {highest}, not {given}. For 2 "
            "points, give 0.02.",
            highest=_WIDEST_TOLERANCE,
            given=repr(tolerance),
        )
    return float(tolerance)
