"""What the designer intends."""

from typing import Any, NamedTuple

from cardsim._common.errors import InputError, input_error
from cardsim._common.formatting import plain_figure
from cardsim._common.messages import Message, Option
from cardsim._common.messages.message import FIELDS
from cardsim._design.balance.allowed_edits import broken_rules
from cardsim._frontends.workbench.bench import Bench, Form
from cardsim._frontends.workbench.draft import Draft
from cardsim._frontends.workbench.figures import figures
from cardsim._game.intent import Intent, Span, typed_number


class Field(NamedTuple):
    help: Message
    example: tuple[int, ...]  # With two numbers, it is a range.
    is_percent: bool = False


_FIELDS = {
    "players": Field(
        Message("bench.about_players", "From 2 to 6. Left blank, all of those count."), (2, 6)
    ),
    "minutes": Field(
        Message("bench.about_minutes", "For an average game, such as 15 to 20."), (15, 20)
    ),
    "seconds_per_turn": Field(
        Message("bench.about_pace", "How long a turn takes at your table. Left blank, 5."), (5,)
    ),
    "cards": Field(
        Message("bench.about_cards", "With every copy. Suggestions bring the deck to this size."),
        (54, 72),
    ),
    "seat_gap": Field(
        Message(
            "bench.about_seat_gap", "As a part of each player's fair share of wins. Left blank, 8%."
        ),
        (8,),
        is_percent=True,
    ),
    "tie_rate": Field(Message("bench.about_tie_rate", "Left blank, 15%."), (15,), is_percent=True),
    "child_wins": Field(
        Message("bench.about_child_wins", "At 50%, a child does as well as an adult."),
        (25, 45),
        is_percent=True,
    ),
}
_SIGNS = (">=", ">", "<=", "<", "=")


def view(bench: Bench) -> dict[str, Any]:
    draft = bench.draft

    def texts(name: str, field: Field) -> list[str]:
        value = getattr(draft.intent, name)
        ends = value if isinstance(value, Span) else [value] * len(field.example)
        scale = 100 if field.is_percent else 1
        return ["" if n is None else plain_figure(scale * n, "count") for n in ends]

    return {
        "figures": figures(bench),
        "fields": [
            (name, FIELDS[name], its.help, its, texts(name, its)) for name, its in _FIELDS.items()
        ],
        "keeps": [(rule, _fault(draft, rule)) for rule in draft.intent.keep],
        "names": sorted({draft.labels[key]: key for key in draft.labels}.items()),
    }


def _fault(draft: Draft, rule: str) -> Message | None:
    try:
        is_broken = broken_rules(draft.with_goals(keep=(rule,)).deck)
    except InputError as problem:
        return problem.message
    return (
        Message("bench.not_true_yet", "Not true now. Suggestions will make it so.")
        if is_broken
        else None
    )


def _set_goal(bench: Bench, form: Form) -> None:
    name, typed = form["goal"], [each for each in form.getlist("end") if each.strip()]
    field = _FIELDS[name]
    ends = sorted(
        typed_number(each.strip(" %")) / (100 if field.is_percent else 1) for each in typed
    )
    try:
        value = getattr(Intent.of(**{name: ends or None}), name)
    except InputError:
        example = "–".join(map(str, field.example))
        raise input_error(
            "bench.bad_goal",
            "{goal} cannot be {typed}. Give numbers such as {example}.",
            goal=Option(name),
            typed=typed,
            example=example,
        ) from None
    more = {"players": None} if name == "players" else {}
    bench.project.change(bench.draft.with_goals(**{name: value}), **more)


def _add_rule(bench: Bench, form: Form) -> None:
    draft, sign = bench.draft, _SIGNS[int(form["sign"])]
    part = f".{draft.attributes[int(form['attribute'])]}" if form["attribute"] else ""
    number = form["number"].strip()
    if bool(number) == bool(form["other"]) or (number and not part):
        raise input_error(
            "bench.card_or_number",
            "Choose another card to compare with. Or choose one attribute, and type a number.",
        )
    other = number or draft.labels[int(form["other"])] + part
    rule = f"{draft.labels[int(form['card'])]}{part} {sign} {other}"
    changed = draft.with_goals(keep=tuple(dict.fromkeys([*draft.intent.keep, rule])))
    broken_rules(draft.with_goals(keep=(rule,)).deck)
    bench.project.change(changed)


def _drop_rule(bench: Bench, form: Form) -> None:
    rules = tuple(its for n, its in enumerate(bench.draft.intent.keep) if n != int(form["rule"]))
    bench.project.change(bench.draft.with_goals(keep=rules))


def _lower_tier(bench: Bench, form: Form) -> None:
    tiers, place = [*bench.draft.tiers], int(form["tier"])
    tiers.insert(place - 1, tiers.pop(place))
    bench.project.change(bench.draft.replace(tiers=tuple(tiers)))


ACTIONS = {"goal": _set_goal, "keep": _add_rule, "unkeep": _drop_rule, "lower": _lower_tier}
