"""Variants of the rules against sizes of table, and the options that `fit` finds."""

import functools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cardsim._common import Data, Message
from cardsim._design import describe_rule_changes, nearby_games
from cardsim._design.fit.job import fit
from cardsim._game import (
    SWITCHES,
    Overrides,
    Rules,
    Span,
    meaning,
    overrides_between,
    parse_overrides,
)
from cardsim._measure import MINUTES, Trial, Trials, goals_for, worst

from ..bench import Bench, Form
from ..differences import by_table
from ..figures import figures, played_tables

_MATCHES = (1, 3, 5, "players")


class Line(NamedTuple):
    """A change of rules, and how the game then plays."""

    changes: list[Message]
    settings: list[str]
    trials: Trials | None  # None until they have been played.
    cards: Span | None = None  # The size that the deck must have, if it is not its own.
    costs: Sequence[Message] = ()


def view(bench: Bench) -> Data:
    draft = bench.draft
    measured = figures(bench)
    sizes = bench.draft.intent.tables
    now = by_table(draft.rules, sizes)
    goals = goals_for(draft.intent)
    as_it_is = describe_rule_changes(by_table(Overrides(), sizes), now)
    lines = [Line(as_it_is, [], played_tables(bench, draft, sizes).result)]
    for variant in _variants(now[sizes[0]]):
        if changes := describe_rule_changes(now, by_table(draft.rules.then(variant), sizes)):
            task = played_tables(bench, draft, sizes, variant)
            lines.append(Line(changes, variant.settings, {} if task.problem else task.result))

    def judged(trial: Trial) -> dict[str, object]:
        """The minutes, the verdict on the designer's goals if any, and the usual limits passed."""
        own = [goal.verdict(trial) for goal in goals if goal.is_own]
        missed = [goal for goal in goals if not goal.is_own and goal.verdict(trial) == "missed"]
        return {"minutes": MINUTES.brief(trial), "verdict": own and worst(own), "missed": missed}

    values = {"figures": measured, "lines": lines, "judged": judged, "switches": _switches(now)}
    if fitted := bench.result("fit"):
        values["outcome"] = fitted._outcome()
        values["options"] = [
            Line(
                describe_rule_changes(option.rules_now, option.rules),
                option.overrides().settings,
                option.trials,
                option.new_size.cards,
                fitted._costs(option),
            )
            for option in fitted._options
        ]
    return values


def _variants(rules: Rules) -> Iterator[Overrides]:
    """The simplest changes to these rules. Some may change nothing."""
    short = {"mode": "short", "at_cap": Rules.at_cap, "max_rounds": Rules.max_rounds}
    for match in _MATCHES:
        yield Overrides(short | {"match": match})
    for other in nearby_games(rules):
        if abs(other.hand_size - rules.hand_size) <= 1:
            yield Overrides(dict(vars(other).items() - vars(rules).items()))


def _switches(now: dict[int, Rules]) -> Iterator[dict[str, object]]:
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
    draft = bench.draft.replace(rules=overrides_between(by_table(Overrides()), by_table(rules)))
    bench.change(draft.with_goals(cards=Span(cards, cards)) if cards else draft)


def on_use(bench: Bench, form: Form) -> Message:
    _change_rules(bench, form.getlist("setting"), form.get("cards", type=int))
    bench.stop("fit")
    return Message("The rules are changed. Next, look at the cards.")


def on_set(bench: Bench, form: Form) -> None:
    if form["value"].strip():
        _change_rules(bench, [f"{form['switch']}={form['value']}"])


def on_fit(bench: Bench, form: Form) -> None:
    bench.ask("fit", functools.partial(fit, bench.draft.deck))
