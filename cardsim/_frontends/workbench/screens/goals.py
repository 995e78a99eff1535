"""What the designer intends."""

import functools
from typing import Any

from cardsim._common import FIELDS, Data, InputError, Message, input_error, plain_figure
from cardsim._deck_io import locked_values
from cardsim._design import AllowedEdits, scales_of, table_plan
from cardsim._game import DistinctCards, Intent, Names, intent_of, typed_number
from cardsim._measure import JUDGE

from ..bench import Bench, Form
from ..draft import Draft
from ..figures import figures

_HELP = {
    "players": Message("From 2 to 6. Left blank, all of those count."),
    "minutes": Message("For an average game, such as 15 to 20."),
    "timed": Message("How many played, and the minutes that one game took."),
    "seconds_per_turn": Message(
        "How long a turn takes. Left blank, it is from that game, or else 5."
    ),
    "cards": Message("With every copy. Suggestions bring the deck to this size."),
    "seat_gap": Message("As a part of each player's fair share of wins. Left blank, 8%."),
    "tie_rate": Message("Left blank, 15%."),
    "child_wins": Message("At 50%, a child does as well as an adult."),
    "range": Message("For new values. Left blank, the range that the deck has."),
}
# With the low end that an empty box stands for.
_RANGES = {"players": 2, "minutes": 0, "cards": 2, "child_wins": 0, "range": 1}
_MOST_GROUPS = 12  # In one of the designer's other columns.
_PERCENTAGES = ("seat_gap", "tie_rate", "child_wins")


def view(bench: Bench) -> Data:
    draft = bench.draft
    groups = Names(DistinctCards(draft.deck)).members
    others = (column.title for column in draft.preview.columns if not column.is_numeric)
    subjects = {
        column: list(groups[column])
        for column in ("element", "tier", "sheet", *others)
        if 1 < len(groups[column]) <= min(_MOST_GROUPS, sum(map(len, groups[column].values())) / 2)
    }
    return {
        "figures": figures(bench),
        "boxes": {goal: _box_texts(draft.intent, goal) for goal in _HELP},
        "help": _HELP,
        "percentages": _PERCENTAGES,
        "subjects": subjects | {"name": sorted(set(draft.labels.values()))},
        "faults": _faults(draft),
    }


def _scale(goal: str) -> int:
    return 100 if goal in _PERCENTAGES else 1


def _box_texts(intent: Intent, goal: str) -> list[str]:
    value = getattr(intent, goal)
    if goal == "timed":
        return value[-1].split(":") if value else ["", ""]
    if goal == "range":
        return value.split("..") if isinstance(value, str) else ["", ""]
    ends = (value or [None, None]) if goal in _RANGES else [value]
    return ["" if end is None else plain_figure(end * _scale(goal), "count") for end in ends]


@functools.lru_cache(2)  # Finding whether edits can meet the rules is slow.
def _faults(draft: Draft) -> dict[str, Message | None]:
    """By rule: why it is not true now."""
    faults: dict[str, Message | None] = dict.fromkeys(draft.intent.keep)
    promise = Message("Not true now. Suggestions will make it so.")
    for rule in faults:
        try:
            faults[rule] = promise if draft.breaks(rule) else None
        except InputError as problem:
            faults[rule] = problem.message
    verdict = promise
    if draft.deck._history.blanks:
        verdict = Message("The blanks will be filled in by this rule.")
    elif promise in faults.values():
        try:
            AllowedEdits(draft.deck, locked_values(draft.deck), (), 0)
        except InputError as problem:
            verdict = problem.message
    return {rule: verdict if fault == promise else fault for rule, fault in faults.items()}


def on_goal(bench: Bench, form: Form) -> None:
    goal = form["goal"]
    boxes = [text.strip(" %") for text in form.getlist("end")]
    typed = list(filter(None, boxes))
    ends: Any = sorted(typed_number(text) / _scale(goal) for text in typed)
    if goal in _RANGES and typed and not boxes[0]:
        ends = [_RANGES[goal], *ends]
    if goal == "range" and typed:
        ends = "..".join(f"{end:f}".rstrip("0").rstrip(".") for end in ends)
        scales_of(bench.draft.deck, Intent(range=ends))  # It refuses what is no range.
    if goal == "timed" and typed:
        if len(typed) == 1:
            return  # The other box is still to be filled in.
        ends = [typed]
    try:
        value = getattr(Intent.of(**{goal: ends or None}), goal)
    except InputError:  # Its message speaks of fractions, where the page has percentages.
        raise input_error(
            "bench.bad_goal",
            "{goal} cannot be {typed}. {help}",
            goal=FIELDS[goal],
            typed=typed,
            help=_HELP[goal],
        ) from None
    draft = bench.draft.with_goals(**{goal: value})
    if goal == "timed":  # The pace is fixed now, while the rules are those that were timed.
        untimed = draft.with_goals(seconds_per_turn=None).deck
        paced = table_plan(JUDGE, None, untimed, None, 0).deck
        draft = draft.with_goals(seconds_per_turn=intent_of(paced).seconds_per_turn)
    bench.change(draft)
    if goal == "players":  # The table that is watched goes back to the smallest of those wanted.
        bench.save(players=None)


def _named(draft: Draft, chosen: str, part: str) -> str:
    """`chosen` is a column, "=" and what it holds. `part` is a dot and an attribute, or empty."""
    return Names(DistinctCards(draft.deck)).spelling(*chosen.split("=", 1)) + part


def on_keep(bench: Bench, form: Form) -> None:
    draft = bench.draft
    part = form["part"]
    sign = form["sign"]
    number = form["number"].strip()
    other = form["other"] and _named(draft, form["other"], part)
    if sign in ("is high", "is low") and part:
        other = number = ""
    elif bool(number) == bool(other) or not (part or other):
        raise input_error(
            "bench.card_or_number",
            "Choose another card or group to compare with. Or choose one attribute, and type a "
            "number.",
        )
    rule = f"{_named(draft, form['card'], part)} {sign} {number or other}".strip()
    draft.breaks(rule)  # It refuses a rule that makes no sense.
    bench.change(draft.with_goals(keep=tuple(dict.fromkeys([*draft.intent.keep, rule]))))


def on_lock(bench: Bench, form: Form) -> None:
    draft = bench.draft
    bench.change(draft.with_locks_of(Intent(lock=(_named(draft, form["card"], form["part"]),))))


def on_unlock(bench: Bench, form: Form) -> None:
    bench.change(bench.draft.replace(locked=frozenset()))


def on_unkeep(bench: Bench, form: Form) -> None:
    others = tuple(rule for rule in bench.draft.intent.keep if rule != form["rule"])
    bench.change(bench.draft.with_goals(keep=others))


def on_lower(bench: Bench, form: Form) -> None:
    tiers = list(bench.draft.tiers)
    place = tiers.index(form["tier"])
    tiers.insert(max(0, place - 1), tiers.pop(place))
    bench.change(bench.draft.replace(tiers=tuple(tiers)))
