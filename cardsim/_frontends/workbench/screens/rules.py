"""Variants of the rules against sizes of table, and the options that `fit` finds."""

import functools
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from cardsim._common.messages import Message
from cardsim._design.fit.job import Fit, fit
from cardsim._design.fit.search import NOT_TRIED
from cardsim._design.goal_words import past
from cardsim._design.phrases import describe_rule_changes
from cardsim._frontends.workbench.bench import Bench, Form
from cardsim._frontends.workbench.figures import figures, tables_task
from cardsim._game.intent import Intent, Span
from cardsim._game.rules import (
    MAX_HAND_SIZE,
    SWITCHES,
    Overrides,
    Rules,
    meaning,
    one_switch_away,
    overrides_between,
    parse_overrides,
)
from cardsim._measure.goals import goals_for, worst
from cardsim._measure.metrics import MINUTES
from cardsim._measure.trials import Trial, Trials

_ROUND_LIMITS = (20, 30, 45)
_EVERY_TABLE = Intent().tables
ByTable = dict[int, Rules]


class Line(NamedTuple):
    """A change of rules, both given by the number of players, and how the game then plays."""

    before: ByTable
    after: ByTable
    trials: Trials | None  # None until they have been played.
    cards: Span | None = None  # The size that the deck must have, if it is not its own.
    costs: Sequence[Message] = ()
    variant: Overrides | None = None  # The change, if it is for the other tables too.

    @property
    def changes(self) -> list[Message]:
        return describe_rule_changes(self.before, self.after)

    @property
    def settings(self) -> list[str]:
        return (self.variant or overrides_between(self.before, self.after)).settings


def view(bench: Bench) -> dict[str, Any]:
    draft, measured, sizes = bench.draft, figures(bench), bench.draft.intent.tables
    now, goals = _by_table(draft.rules, sizes), goals_for(draft.intent)
    lines = [Line(_by_table(Overrides(), sizes), now, measured.trials)]
    variants = [
        variant
        for variant in _variants(now[sizes[0]])
        if _by_table(draft.rules.then(variant), sizes) != now
    ]
    tasks = bench.live.want("rules", *(tables_task(draft, sizes, variant) for variant in variants))
    for variant, task in zip(variants, tasks, strict=True):
        trials = (task.result or {}) if task.is_done else None
        lines.append(
            Line(now, _by_table(draft.rules.then(variant), sizes), trials, variant=variant)
        )

    def judged(trial: Trial) -> dict[str, object]:
        """The minutes, the verdict on the designer's goals if any, and the usual limits passed."""
        own = [goal.verdict(trial) for goal in goals if goal.is_own]
        faults = {
            goal.metric.heading: past(goal, goal.nearest_end(trial))
            for goal in goals
            if not goal.is_own and goal.verdict(trial) == "missed"
        }
        return {"minutes": MINUTES.brief(trial), "verdict": own and worst(own), "faults": faults}

    values = {
        "figures": measured,
        "tables": sizes,
        "lines": lines,
        "judged": judged,
        "switches": list(_switches(now)),
    }
    asked = values["asked"] = bench.asked.get("fit")
    fitted: Fit | None = asked and asked.task.result
    if asked and fitted and (asked.draft.key, asked.draft.intent) == (draft.key, draft.intent):
        values["outcome"] = fitted._outcome()
        values["options"] = [
            Line(
                option.rules_now,
                option.rules,
                option.trials,
                option.new_size.cards,
                fitted._costs(option),
            )
            for option in fitted._options
        ]
    return values


def _by_table(rules: Overrides, sizes: range = _EVERY_TABLE) -> ByTable:
    return {players: rules.over(Rules(), players) for players in sizes}


def _variants(rules: Rules) -> Iterator[Overrides]:
    """The simplest changes to these rules. Some may change nothing."""
    for hand_size in range(
        max(1, rules.hand_size - 2), min(rules.hand_size + 1, MAX_HAND_SIZE) + 1
    ):
        if hand_size != rules.hand_size:
            yield Overrides({"hand_size": hand_size})
    for other in one_switch_away(rules):
        switch = dict(vars(other).items() - vars(rules).items())
        if NOT_TRIED.isdisjoint(switch):
            yield Overrides(switch)
    yield Overrides({"mode": "short"})
    for limit in _ROUND_LIMITS:
        yield Overrides({"mode": "full", "at_cap": "count", "max_rounds": limit})


def _switches(now: ByTable) -> Iterator[dict[str, object]]:
    """Those that have an effect. `chosen` is empty where the tables differ."""
    for name, switch in SWITCHES.items():
        if any(map(switch.has_effect, now.values())):
            in_use = {str(getattr(rules, name)).lower() for rules in now.values()}
            choices = switch.choices or range(1, (switch.highest or 0) + 1)
            yield {
                "name": name,
                "meanings": {str(choice).lower(): meaning(name, choice) for choice in choices},
                "chosen": in_use.pop() if len(in_use) == 1 else "",
            }


def _change_rules(bench: Bench, settings: list[str], cards: int | None = None) -> None:
    rules = bench.draft.rules.then(parse_overrides(settings))
    # Only what differs from the printed rules is kept.
    draft = bench.draft.replace(rules=overrides_between(_by_table(Overrides()), _by_table(rules)))
    bench.change(draft.with_goals(cards=Span(cards, cards)) if cards else draft)


def _use(bench: Bench, form: Form) -> Message:
    _change_rules(bench, form.getlist("setting"), form.get("cards", type=int))
    bench.stop("fit")
    return Message("bench.rules_changed", "The rules are changed. Next, look at the cards.")


def _set(bench: Bench, form: Form) -> None:
    if form["value"].strip():
        _change_rules(bench, [f"{form['switch']}={form['value']}"])


def _fit(bench: Bench, form: Form) -> None:
    bench.ask("fit", functools.partial(fit, bench.draft.deck))


ACTIONS = {"use": _use, "set": _set, "fit": _fit}
