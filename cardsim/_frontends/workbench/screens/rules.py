"""Variants of the rules against sizes of table, and `fit`."""

import functools
from collections.abc import Mapping
from typing import Any, NamedTuple

from cardsim._common.messages import Message
from cardsim._design.fit.job import Fit, fit
from cardsim._design.phrases import describe_rule_changes
from cardsim._frontends.workbench.bench import Bench, Form
from cardsim._frontends.workbench.draft import Draft
from cardsim._frontends.workbench.figures import figures, tables_wish
from cardsim._frontends.workbench.variants import variants
from cardsim._game.intent import Span
from cardsim._game.rules import (
    MAX_PLAYERS,
    MIN_PLAYERS,
    SWITCHES,
    Overrides,
    Rules,
    meaning,
    overrides_between,
    parse_overrides,
)
from cardsim._measure.goals import goals_for, worst
from cardsim._measure.metrics import MINUTES
from cardsim._measure.trials import Trials

_VARIANT_GAMES = 30_000
_EVERY_TABLE = range(MIN_PLAYERS, MAX_PLAYERS + 1)
_FAULTS = {
    "seat_gap": Message("report.fault_seats", "unequal seats"),
    "skill_lead": Message("report.fault_skill", "luck decides"),
    "rounds": Message("report.fault_rounds", "few rounds"),
    "minutes": Message("report.fault_minutes", "over an hour"),
    "unfinished": Message("report.fault_finished", "may not end"),
    "tied_rounds": Message("report.fault_ties", "many ties"),
    "drawn_games": Message("report.fault_draws", "many drawn games"),
    "comebacks": Message("report.fault_comebacks", "few comebacks"),
}


class Line(NamedTuple):
    told: list[Message]
    cells: dict[int, Any] | None  # By the number of players; None until it has been played.
    settings: list[str] | None = None  # All the rules that choosing it gives.
    cards: int | None = None
    costs: tuple[Message, ...] = ()


def _by_table(rules: Overrides, tables: range) -> dict[int, Rules]:
    return {players: rules.over(Rules(), players) for players in tables}


def _tidy(rules: Overrides) -> Overrides:
    return overrides_between(_by_table(Overrides(), _EVERY_TABLE), _by_table(rules, _EVERY_TABLE))


def _cells(draft: Draft, trials: Trials) -> dict[int, Any]:
    """For each table: its minutes, whether it meets the goals if any, and the checks it fails."""
    cells, goals = {}, goals_for(draft.intent)
    for players, trial in trials.items():
        own = [goal.verdict(trial) for goal in goals if goal.is_own]
        missed = (goal for goal in goals if not goal.is_own and goal.verdict(trial) == "missed")
        failed = [_FAULTS[goal.metric.name] for goal in missed]
        cells[players] = MINUTES.brief(trial), worst(own) if own else None, failed
    return cells


def view(bench: Bench) -> dict[str, Any]:
    draft, found = bench.draft, figures(bench)
    now = _by_table(draft.rules, tables := draft.intent.tables)
    tried = [n for n in variants(now[tables[0]]) if _by_table(draft.rules.then(n), tables) != now]
    wishes = [tables_wish(draft, None, Overrides())]
    wishes += [tables_wish(draft, _VARIANT_GAMES, each) for each in tried]
    lines = []
    for change, task in zip([None, *tried], bench.live.want("rules", wishes), strict=True):
        cells = _cells(draft, task.result or {}) if task.is_done else None
        if change is None:
            lines.append(Line(describe_rule_changes(_by_table(Overrides(), tables), now), cells))
        else:
            rules = draft.rules.then(change)
            lines.append(
                Line(describe_rule_changes(now, _by_table(rules, tables)), cells, rules.settings)
            )
    asked = bench.asked.get("fit")
    fitted: Fit | None = asked.task.result if asked and asked.task.is_done else None
    return {
        "figures": found,
        "tables": tables,
        "lines": lines,
        "asked": asked,
        "is_current": asked and (asked.draft.key, asked.draft.intent) == (draft.key, draft.intent),
        "outcome": fitted and fitted._outcome(),
        "options": _options(asked.draft, fitted) if asked and fitted else [],
        "switches": _switches(now),
    }


def _options(draft: Draft, fitted: Fit) -> list[Line]:
    lines = []
    for option in fitted._options:
        told = describe_rule_changes(option.rules_now, option.rules) or [
            Message("fit.no_change", "Keep the rules as they are.")
        ]
        size = None if option.cards == len(draft.deck) else option.cards
        told[:0] = (
            [
                Message(
                    "bench.resize",
                    "The deck should have {count} card. Suggestions choose which copies to add or "
                    "cut.",
                    "The deck should have {count} cards. Suggestions choose which copies to add "
                    "or cut.",
                    count=size,
                )
            ]
            if size
            else []
        )
        settings = draft.rules.then(overrides_between(option.rules_now, option.rules)).settings
        cells, costs = _cells(draft, option.trials), tuple(fitted._costs(option))
        lines.append(Line(told, cells, settings, size, costs))
    return lines


def _switches(now: Mapping[int, Rules]) -> list[tuple[str, dict[str, Message], str]]:
    """Those that have an effect: the name, the choices, and the one that all tables share."""
    found = []
    for name, switch in SWITCHES.items():
        if any(map(switch.has_effect, now.values())):
            values = {str(getattr(rules, name)).lower() for rules in now.values()}
            choices = switch.choices or range(1, (switch.highest or 0) + 1)
            meanings = {str(each).lower(): meaning(name, each) for each in choices}
            found.append((name, meanings, min(values) if len(values) == 1 else ""))
    return found


def _use(bench: Bench, form: Form) -> Message | None:
    draft = bench.draft.replace(rules=_tidy(parse_overrides(form.getlist("setting"))))
    if size := form.get("cards", type=int):
        draft = draft.with_goals(cards=Span(size, size))
    bench.project.change(draft)
    bench.stop("fit")
    return (
        Message(
            "bench.resize",
            "The deck should have {count} card. Suggestions choose which copies to add or cut.",
            "The deck should have {count} cards. Suggestions choose which copies to add or cut.",
            count=size,
        )
        if size
        else Message("bench.rules_changed", "The rules are changed. Next, look at the cards.")
    )


def _set(bench: Bench, form: Form) -> None:
    if form["value"].strip():
        change = parse_overrides([f"{form['switch']}={form['value']}"])
        bench.project.change(bench.draft.replace(rules=_tidy(bench.draft.rules.then(change))))


def _fit(bench: Bench, form: Form) -> None:
    bench.ask("fit", functools.partial(fit, bench.draft.deck))


ACTIONS = {"use": _use, "set": _set, "fit": _fit}
