"""What the designer intends."""

from typing import Any

from cardsim._common.errors import InputError, input_error
from cardsim._common.formatting import plain_figure
from cardsim._common.messages import Message
from cardsim._common.messages.message import FIELDS
from cardsim._design.balance.allowed_edits import broken_rules
from cardsim._design.tables import table_plan
from cardsim._frontends.workbench.bench import Bench, Form, Values
from cardsim._frontends.workbench.draft import Draft
from cardsim._frontends.workbench.figures import figures
from cardsim._game.deck import intent_of
from cardsim._game.intent import Intent, typed_number
from cardsim._measure.trials import JUDGE

_HELP = {
    "players": Message("bench.about_players", "From 2 to 6. Left blank, all of those count."),
    "minutes": Message("bench.about_minutes", "For an average game, such as 15 to 20."),
    "timed": Message("bench.about_timed", "How many played, and the minutes that one game took."),
    "seconds_per_turn": Message(
        "bench.about_pace", "How long a turn takes. Left blank, it is from that game, or else 5."
    ),
    "cards": Message(
        "bench.about_cards", "With every copy. Suggestions bring the deck to this size."
    ),
    "seat_gap": Message(
        "bench.about_seat_gap", "As a part of each player's fair share of wins. Left blank, 8%."
    ),
    "tie_rate": Message("bench.about_tie_rate", "Left blank, 15%."),
    "child_wins": Message("bench.about_child_wins", "At 50%, a child does as well as an adult."),
}
_RANGES = ("players", "minutes", "cards", "child_wins")
_PERCENTAGES = ("seat_gap", "tie_rate", "child_wins")


def view(bench: Bench) -> Values:
    draft = bench.draft
    return {
        "figures": figures(bench),
        "boxes": {goal: _box_texts(draft.intent, goal) for goal in _HELP},
        "titles": FIELDS,
        "help": _HELP,
        "percentages": _PERCENTAGES,
        "faults": {rule: _fault(draft, rule) for rule in draft.intent.keep},
    }


def _scale(goal: str) -> int:
    return 100 if goal in _PERCENTAGES else 1


def _box_texts(intent: Intent, goal: str) -> list[str]:
    value = getattr(intent, goal)
    if goal == "timed":
        return value[-1].split(":") if value else ["", ""]
    ends = (value or [None, None]) if goal in _RANGES else [value]
    return ["" if end is None else plain_figure(end * _scale(goal), "count") for end in ends]


def _fault(draft: Draft, rule: str) -> Message | None:
    try:
        if broken_rules(draft.with_goals(keep=(rule,)).deck):
            return Message("bench.not_true_yet", "Not true now. Suggestions will make it so.")
    except InputError as problem:
        return problem.message
    return None


def _set_goal(bench: Bench, form: Form) -> None:
    goal, typed = form["goal"], [text for text in form.getlist("end") if text.strip()]
    ends: list[Any] = sorted(typed_number(text.strip(" %")) / _scale(goal) for text in typed)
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


def _add_rule(bench: Bench, form: Form) -> None:
    """The form's `part` is a dot and an attribute, or empty for the whole card."""
    draft, part, number = bench.draft, form["part"], form["number"].strip()
    if bool(number) == bool(form["other"]) or (number and not part):
        raise input_error(
            "bench.card_or_number",
            "Choose another card to compare with. Or choose one attribute, and type a number.",
        )
    rule = " ".join([form["card"] + part, form["sign"], number or form["other"] + part])
    broken_rules(draft.with_goals(keep=(rule,)).deck)  # It refuses a rule that makes no sense.
    if rule not in draft.intent.keep:
        bench.change(draft.with_goals(keep=(*draft.intent.keep, rule)))


def _drop_rule(bench: Bench, form: Form) -> None:
    others = tuple(rule for rule in bench.draft.intent.keep if rule != form["rule"])
    bench.change(bench.draft.with_goals(keep=others))


def _lower_tier(bench: Bench, form: Form) -> None:
    tiers, place = list(bench.draft.tiers), int(form["tier"])
    tiers.insert(place - 1, tiers.pop(place))
    bench.change(bench.draft.replace(tiers=tuple(tiers)))


ACTIONS = {"goal": _set_goal, "keep": _add_rule, "unkeep": _drop_rule, "lower": _lower_tier}
