"""`cardsim.cards`: what being dealt each card does to a player's chance of winning."""

import numbers
from pathlib import Path

from cardsim._common.errors import input_error
from cardsim._design.effects import sheet
from cardsim._design.effects.result import CardEffects
from cardsim._design.measuring import lineups
from cardsim._design.measuring.run_totals import RunTotals, totals_work
from cardsim._requests.design import CardsRequest
from cardsim._running.jobs import job
from cardsim._running.runner import Runner

USUAL_GAMES = 1_000_000
_WIDEST_TOLERANCE = 0.25


@job(CardsRequest)
def cards(runner: Runner, request: CardsRequest) -> CardEffects:
    """Measure the effect of every card, element and die face, in one run."""
    plan = lineups.table_plan(
        request.strategies, request.players, request.deck, request.rules, request.seed
    )
    tolerance = checked_tolerance(request.tolerance)
    games = lineups.games_to_judge_cards(plan, request.games, USUAL_GAMES)
    if request.out is not None:
        sheet.check_path(Path(request.out))
    runner.expect(games)

    def so_far(totals: RunTotals) -> CardEffects | None:
        is_enough = totals.games >= lineups.FEWEST_GAMES
        return CardEffects(plan, totals, tolerance) if is_enough else None

    effects = CardEffects(plan, runner.total(totals_work(plan), games, so_far), tolerance)
    if request.out is not None:
        runner.storing(effects)
        effects.save(request.out)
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
