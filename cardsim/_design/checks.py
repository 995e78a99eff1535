"""Each of the designer's goals, and each usual check, as met or missed.

A report's first screen and the workbench both show these.
"""

import math
from collections.abc import Iterator, Sequence

from cardsim._common import Message
from cardsim._document import Check
from cardsim._game import Deck, intent_of
from cardsim._measure import WORST_FIRST, Goal, Trials, goals_for, worst

from .balance.allowed_edits import broken_rules
from .effects.verdicts import DeckVerdicts, uneven, verdict_on
from .phrases import own_goals, players_listed, words_for

NamedChecks = Iterator[tuple[str, Check]]


def checks_of(deck: Deck, card_runs: Sequence[DeckVerdicts], trials: Trials) -> dict[str, Check]:
    """By name, the worst first. What has no run or trial yet is left out."""
    checks = dict(_of_the_list(deck))
    if card_runs:
        checks.update(_of_cards(card_runs))
    if trials:
        checks.update(_of_play(deck, trials))
    return dict(sorted(checks.items(), key=lambda named: WORST_FIRST.index(named[1].verdict)))


def _counted(label: Message, topic: str, faults: int, state: Message | None = None) -> Check:
    """A check that needs no games, or is met unless some things are surely at fault."""
    return Check(label, "missed" if faults else "met", topic, state, faults=faults)


def keep_check(rules: int, broken: int) -> Check:
    label = Message(
        "report.goal_keep",
        "your {count} rule about cards",
        "your {count} rules about cards",
        count=rules,
    )
    return _counted(label, "cards", broken)._replace(is_own=True)


def _of_the_list(deck: Deck) -> NamedChecks:
    """The goals that need no games."""
    intent = intent_of(deck)
    if intent.cards:
        missing = abs(int(intent.cards.nearest(len(deck))) - len(deck))
        size = Message("report.one_figure", "{low}", low=len(deck))
        yield (
            "cards",
            _counted(own_goals(intent)["cards"], "cards", missing, size)._replace(is_own=True),
        )
    if intent.keep:
        yield "keep", keep_check(len(intent.keep), len(broken_rules(deck)))


def _of_cards(runs: Sequence[DeckVerdicts]) -> NamedChecks:
    main = runs[0]
    label = Message("report.check_cards", "the cards are balanced")
    yield "even_cards", _evenness(label, "cards", runs)
    if main.has_sets:
        label = Message("report.check_elements", "the elements are balanced")
        yield "even_elements", _evenness(label, "elements", runs)
    if main.order_of_tiers:
        label = Message("report.check_tiers", "higher tiers are stronger")
        reversed_tiers = sum(tier.order == "wrong" for tier in main.tiers)
        yield "tiers", Check(label, main.order_of_tiers, "cards", faults=reversed_tiers)
    label = Message("report.check_faces", "every attribute tells cards apart")
    names = [face.attribute for face in main.faces if face.is_serious]
    state = Message("report.not_faces", "all but {names:and 3}", names=names)
    yield "faces", _counted(label, "faces", len(names), state if names else None)


def _evenness(label: Message, topic: str, runs: Sequence[DeckVerdicts]) -> Check:
    """Of "cards" or "elements". One is at fault if it is so at any table."""
    rows = [row for run in runs for row in getattr(run, topic)]
    verdict = verdict_on(rows)
    faulty = {row.label for row in uneven(rows)}
    unsure = {row.label for row in rows if row.standing == "unclear"}
    state = Message("report.now_in_doubt", "{count} in doubt", count=len(unsure))
    if faulty:
        state = Message("report.now_uneven", "{count} uneven", count=len(faulty))
    return Check(
        label,
        verdict,
        topic,
        None if verdict == "met" else state,
        faults=len(faulty),
        lacks_games=any(run.lacks_games for run in runs),
    )


def _of_play(deck: Deck, trials: Trials) -> NamedChecks:
    intent = intent_of(deck)
    labels = own_goals(intent)
    if intent.players:
        undealt = len(set(intent.tables) - trials.keys())
        state = Message(
            "report.now_tables", "enough cards for {tables}", tables=players_listed(trials)
        )
        check = _counted(labels["players"], "seats", undealt, state if undealt else None)
        yield "players", check._replace(is_own=True)
    for goal in goals_for(intent):
        name = goal.metric.name
        words = words_for(goal)
        verdicts = [goal.verdict(trial) for trial in trials.values()]
        yield (
            name,
            Check(
                labels[name] if goal.is_own else words.check,
                worst(verdicts),
                words.topic,
                _figures(goal, trials),
                goal.is_own,
                verdicts.count("missed"),
                any(map(goal.lacks_games, trials.values())),
            ),
        )


def _figures(goal: Goal, trials: Trials) -> Message | None:
    """From the lowest table to the highest."""
    figures = [goal.metric.brief(trial) for trial in trials.values()]
    known = [figure for figure in figures if math.isfinite(figure.value)]
    if not known:
        return None
    known.sort(key=lambda figure: figure.value)
    low = known[0]
    high = known[-1]
    if f"{low}" == f"{high}":
        return Message("report.one_figure", "{low}", low=low)
    return Message("common.range", "{low} to {high}", low=low, high=high)
