"""A change of rules at the tables that have a problem."""

from typing import NamedTuple

from cardsim._deck_io.intent import intent_of
from cardsim._design.fit.job import SEARCHING, USUAL_GAMES
from cardsim._design.fit.search import SMALLEST_HAND, RuleSearch
from cardsim._design.judging.commands import command
from cardsim._design.judging.trials import Trial
from cardsim._design.measuring import lineups
from cardsim._design.report.advice.progress import is_progress
from cardsim._design.report.evidence.gathering import Evidence
from cardsim._running.runner import Runner

_CONFIRMED = 3


class RuleAdvice(NamedTuple):
    trials: dict[int, Trial]  # With the new rules, at the tables where they differ.
    command: str | None


def advice_of_rules(runner: Runner, evidence: Evidence) -> RuleAdvice | None:
    request, plan, now = evidence.request, evidence.plan, evidence.trials
    limits = request.limits
    troubled = [n for n in now if any(each.verdict(now[n]) == "missed" for each in limits)]
    if intent_of(plan.deck).players:
        troubled += [n for n in evidence.undealt if n * SMALLEST_HAND <= len(plan.deck)]
    if not troubled:
        return None
    rules = {players: plan.rules_for(players) for players in sorted({*now, *troubled})}
    games = round(SEARCHING * min(request.games or USUAL_GAMES, USUAL_GAMES))
    search = RuleSearch(runner, plan, {n: rules[n] for n in sorted(troubled)}, limits, games)
    best: dict[int, Trial] = {}
    for candidate in search.candidates()[:_CONFIRMED]:
        changed = {n: its for n, its in candidate.rules.items() if its != rules[n]}
        tables = {n: lineups.with_rules(plan, n, its) for n, its in changed.items()}
        better = {
            players: trial
            for players, trial in request.trials(runner, tables).items()
            if players not in now or is_progress(limits, now[players], trial)
        }
        best = max(best, better, key=len)
        if len(best) == len(troubled):
            break
    rules |= {players: trial.plan.rules for players, trial in best.items()}
    return (
        RuleAdvice(best, command("report", plan, *request.flags(), rules=rules)) if best else None
    )
