"""Each of the designer's goals, and each usual check, as met or missed.

A report's first screen and the workbench both show these.
"""

import math
from collections.abc import Iterator, Mapping, Sequence

from cardsim._common.messages import Message
from cardsim._design.balance.allowed_edits import broken_rules
from cardsim._design.effects.verdicts import DeckVerdicts, EffectRow, uneven, verdict_on
from cardsim._design.phrases import own_goals, players_listed, words_for
from cardsim._document.pictures import Check
from cardsim._game.deck import Deck, intent_of
from cardsim._measure.goals import ENOUGH_ROUNDS, WORST_FIRST, Goal, goals_for, worst
from cardsim._measure.trials import Trials

NamedChecks = Iterator[tuple[str, Check]]


def checks_of(deck: Deck, card_runs: Sequence[DeckVerdicts], trials: Trials) -> dict[str, Check]:
    """By name, the worst first. What has no run or trial yet is left out."""
    checks = dict(_of_the_list(deck))
    if card_runs:
        checks.update(_of_cards(card_runs))
    if trials:
        checks.update(_of_play(deck, trials))
    return dict(sorted(checks.items(), key=lambda named: WORST_FIRST.index(named[1].verdict)))


def keep_check(rules: int, are_kept: bool) -> Check:
    label = Message(
        "report.goal_keep",
        "your {count} rule about cards",
        "your {count} rules about cards",
        count=rules,
    )
    return Check(label, "met" if are_kept else "missed", "cards", is_own=True)


def _of_the_list(deck: Deck) -> NamedChecks:
    """The goals that need no games."""
    intent = intent_of(deck)
    if intent.cards:
        has_size = intent.cards.nearest(len(deck)) == len(deck)
        now = Message("report.now", "(now {low})", low=len(deck))
        label = own_goals(intent)["cards"]
        yield "cards", Check(label, "met" if has_size else "missed", "cards", now, is_own=True)
    if intent.keep:
        yield "keep", keep_check(len(intent.keep), not broken_rules(deck))


def _of_cards(runs: Sequence[DeckVerdicts]) -> NamedChecks:
    main = runs[0]
    label = Message("report.check_cards", "the cards are balanced")
    yield "even_cards", _evenness(label, "cards", {run.players: run.cards for run in runs})
    if main.has_sets:
        label = Message("report.check_elements", "the elements are balanced")
        elements = {run.players: run.elements for run in runs}
        yield "even_elements", _evenness(label, "elements", elements)
    if main.order_of_tiers:
        label = Message("report.check_tiers", "higher tiers are stronger")
        yield "tiers", Check(label, main.order_of_tiers, "cards")
    if any(face.is_serious for face in main.faces):
        label = Message("report.check_faces", "every attribute tells cards apart")
        yield "faces", Check(label, "missed", "faces")


def _evenness(label: Message, topic: str, tables: Mapping[int, Sequence[EffectRow]]) -> Check:
    """At the first table with the worst verdict."""
    players = min(tables, key=lambda size: WORST_FIRST.index(verdict_on(tables[size])))
    faulty = uneven(tables[players])
    now = Message(
        "report.now_uneven",
        "({count} is not, with {players} players)",
        "({count} are not, with {players} players)",
        count=len(faulty),
        players=players,
    )
    return Check(label, verdict_on(tables[players]), topic, now if faulty else None)


def _of_play(deck: Deck, trials: Trials) -> NamedChecks:
    intent = intent_of(deck)
    labels = own_goals(intent)
    if intent.players:
        check = Check(labels["players"], "met", "seats", is_own=True)
        if not trials.keys() >= set(intent.tables):
            tables = players_listed(trials)
            now = Message("report.now_tables", "(enough cards for {tables})", tables=tables)
            check = check._replace(verdict="missed", now=now)
        yield "players", check
    for goal in goals_for(intent):
        name, words = goal.metric.name, words_for(goal)
        verdict = worst(goal.verdict(trial) for trial in trials.values())
        if goal.is_own:
            yield name, Check(labels[name], verdict, words.topic, _now(goal, trials), is_own=True)
        elif goal.metric.matters_under(trial.plan.rules for trial in trials.values()) and (
            goal is not ENOUGH_ROUNDS or verdict == "missed"
        ):
            yield name, Check(words.check, verdict, words.topic)


def _now(goal: Goal, trials: Trials) -> Message | None:
    figures = [goal.metric.brief(trial) for trial in trials.values()]
    known = [figure for figure in figures if math.isfinite(figure.value)]
    if not known:
        return None
    known.sort(key=lambda figure: figure.value)
    low, high = known[0], known[-1]
    if f"{low}" == f"{high}":
        return Message("report.now", "(now {low})", low=low)
    return Message("report.now_between", "(now {low} to {high})", low=low, high=high)
