"""What the designer intends."""

from typing import Any, NamedTuple

from cardsim._common.errors import InputError, input_error
from cardsim._common.formatting import plain_figure
from cardsim._common.messages import Message, Option
from cardsim._common.messages.options import FIELDS
from cardsim._deck_io.intent import Intent, Span, typed_number
from cardsim._design.balance.allowed_edits import broken_rules
from cardsim._frontends.workbench.bench import Bench, Form
from cardsim._frontends.workbench.draft import Draft
from cardsim._frontends.workbench.figures import figures


class Field(NamedTuple):
    help: str
    example: tuple[int, ...]  # With two numbers, it is a range.
    is_percent: bool = False


_FIELDS = {
    "players": Field("bench.about_players", (2, 6)),
    "minutes": Field("bench.about_minutes", (15, 20)),
    "seconds_per_turn": Field("bench.about_pace", (5,)),
    "cards": Field("bench.about_cards", (54, 72)),
    "seat_gap": Field("bench.about_seat_gap", (8,), is_percent=True),
    "tie_rate": Field("bench.about_tie_rate", (15,), is_percent=True),
    "child_wins": Field("bench.about_child_wins", (25, 45), is_percent=True),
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
            (name, Message(FIELDS[name]), Message(its.help), its, texts(name, its))
            for name, its in _FIELDS.items()
        ],
        "keeps": [(rule, _fault(draft, rule)) for rule in draft.intent.keep],
        "names": sorted({draft.labels[key]: key for key in draft.labels}.items()),
    }


def _fault(draft: Draft, rule: str) -> Message | None:
    try:
        is_broken = broken_rules(draft.intending(keep=(rule,)).deck)
    except InputError as problem:
        return problem.message
    return Message("bench.not_true_yet") if is_broken else None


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
            "bench.bad_goal", goal=Option(name), typed=typed, example=example
        ) from None
    more = {"players": None} if name == "players" else {}
    bench.project.change(bench.draft.intending(**{name: value}), **more)


def _add_rule(bench: Bench, form: Form) -> None:
    draft, sign = bench.draft, _SIGNS[int(form["sign"])]
    part = f".{draft.attributes[int(form['attribute'])]}" if form["attribute"] else ""
    number = form["number"].strip()
    if bool(number) == bool(form["other"]) or (number and not part):
        raise input_error("bench.card_or_number")
    other = number or draft.labels[int(form["other"])] + part
    rule = f"{draft.labels[int(form['card'])]}{part} {sign} {other}"
    changed = draft.intending(keep=tuple(dict.fromkeys([*draft.intent.keep, rule])))
    broken_rules(draft.intending(keep=(rule,)).deck)
    bench.project.change(changed)


def _drop_rule(bench: Bench, form: Form) -> None:
    rules = tuple(its for n, its in enumerate(bench.draft.intent.keep) if n != int(form["rule"]))
    bench.project.change(bench.draft.intending(keep=rules))


def _lower_tier(bench: Bench, form: Form) -> None:
    tiers, place = [*bench.draft.tiers], int(form["tier"])
    tiers.insert(place - 1, tiers.pop(place))
    bench.project.change(bench.draft.but(tiers=tuple(tiers)))


ACTIONS = {"goal": _set_goal, "keep": _add_rule, "unkeep": _drop_rule, "lower": _lower_tier}
