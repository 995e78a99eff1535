"""A change of rules at the tables that have a problem."""

from dataclasses import replace
from typing import NamedTuple

from cardsim._common.files import free_path
from cardsim._common.text import shell_command
from cardsim._deck_io.intent import Intent, intent_of
from cardsim._design.fit.job import SEARCHING, USUAL_GAMES
from cardsim._design.fit.search import SMALLEST_HAND, RuleSearch
from cardsim._design.judging.commands import command, first_stem, flags_for
from cardsim._design.judging.trials import Trial
from cardsim._design.measuring import lineups
from cardsim._design.report.advice.progress import is_progress
from cardsim._design.report.evidence.gathering import Evidence
from cardsim._game.rules import Rules
from cardsim._running.runner import Runner

_CONFIRMED = 3


class RuleAdvice(NamedTuple):
    trials: dict[int, Trial]  # With the new rules, at the tables where they differ.
    command: str | None
    then: str | None = None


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
    return RuleAdvice(best, *_commands(evidence, rules)) if best else None


def _commands(evidence: Evidence, rules: dict[int, Rules]) -> list[str | None]:
    """Rules are saved with the goals, in a description, wherever the deck has a file."""
    request, plan = evidence.request, evidence.plan
    if not (plan.flags() and plan.deck_flags):
        return [command("report", plan, *request.flags(), rules=rules)]
    out = str(free_path(f"{first_stem(plan)}-rules", ".toml"))
    flags = [*plan.deck_flags, *flags_for(plan, rules), *request.goals.flags(), "--out", out]
    others = replace(request, goals=Intent()).flags()
    then = command("report", plan, *others, rules={}, deck_flags=["--deck", out])
    return [shell_command(["cardsim", "deck", *flags]), then]
