"""`cardsim.report`: what is wrong with a deck or its rules, with the evidence."""

import numbers

from cardsim._deck_io.intent import Intent
from cardsim._design.effects.job import checked_tolerance
from cardsim._design.measuring import lineups
from cardsim._design.pages.rendering import checked_page_path
from cardsim._design.report.advice.advice import advice_on
from cardsim._design.report.evidence.gathering import Request, gather
from cardsim._design.report.result import Report
from cardsim._requests.design import ReportRequest
from cardsim._running.jobs import job
from cardsim._running.runner import Runner


@job(ReportRequest)
def report(runner: Runner, request: ReportRequest) -> Report:
    """Find what is wrong with a deck or its rules, and changes that were played and help."""
    path = None if request.out is None else checked_page_path(request.out)
    main = int(request.players) if isinstance(request.players, numbers.Integral) else None
    goals = Intent.of(**request.goals() | {"players": request.players if main is None else None})
    reading = lineups.intended(request.deck, goals)
    plan = lineups.table_plan(request.strategies, main, reading, request.rules, request.seed)
    evidence = gather(
        runner, Request(plan, goals, main, request.games, checked_tolerance(request.tolerance))
    )
    made = Report(evidence, advice_on(runner, evidence), reading.account())
    if path is not None:
        runner.storing(made)
        made.save(path)
    return made
