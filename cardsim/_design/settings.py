"""The things that `compare` sets and `sweep` varies, each named by one word.

`players`; a rule switch, such as `laps`; `Card.attribute`, `Card.element` or `Card.copies`; or
 `strategy:parameter`.
"""

import copy
from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

from cardsim._common import (
    InputError,
    Message,
    input_error,
    matching,
    notify,
    suggestion,
    whole_number,
)
from cardsim._game import (
    MAX_CARDS,
    PARTS,
    SWITCHES,
    Deck,
    DistinctCards,
    Edit,
    Names,
    Overrides,
    SetCopies,
    SetElement,
    SetValue,
    apply_edits,
    describe_rules,
    exact_number,
    json_number,
    no_such_attribute,
    parse_switches,
)
from cardsim._running import Plan
from cardsim._strategies import BaseStrategy, checked_parameters, name_of

from .tables import table_plan


class Setting(NamedTuple):
    name: str
    kind: Literal["players", "rule", "value", "element", "copies", "parameter"]
    owner: Any = None  # The card's id, or the strategy's place in the line-up.
    part: str = ""  # The attribute or the parameter.

    @property
    def label(self) -> str:
        """Of the card."""
        return self.name.removesuffix(f".{self.part}")


def find_setting(plan: Plan, typed: str) -> Setting:
    word = typed.strip().replace("-", "_")
    if word == "players" or word in SWITCHES:
        return Setting(word, "players" if word == "players" else "rule")
    try:
        return _card_setting(plan, typed)
    except InputError as problem:
        no_such_cell = problem
    owner, _, parameter = typed.strip().rpartition(":")
    names = [strategy._found_as or type(strategy).__name__ for strategy in plan.strategies]
    if owner in names:
        return Setting(typed.strip(), "parameter", names.index(owner), parameter)
    if owner and "." not in parameter:
        raise input_error(
            "design.not_at_the_table",
            "{name} is not at the table, where there is {seated}. Name it among the strategies.",
            name=owner,
            seated=[*dict.fromkeys(names)],
        )
    if typed.strip().rpartition(".")[0] in names:
        raise input_error(
            "design.parameter_needs_colon",
            "For a strategy's parameter, write {setting}.",
            setting=":".join(typed.rsplit(".", 1)),
        )
    if "." in typed:
        raise no_such_cell
    hint = suggestion(typed, ("players", *SWITCHES))
    raise input_error(
        "design.no_such_setting",
        "There is no setting {name!r}. {hint} Name players, a rule ({rules}), Card.attribute or "
        "strategy:parameter.",
        name=typed,
        hint=hint,
        rules=list(SWITCHES),
    )


def _card_setting(plan: Plan, typed: str) -> Setting:
    cards = DistinctCards(plan.deck)
    _, name, members, part = Names(cards, knows_groups=False).one_card(typed)
    if part not in (*plan.deck.attributes, *PARTS):
        raise no_such_attribute(plan.deck, part or "")
    kind: Any = "value" if part in plan.deck.attributes else part
    return Setting(f"{name}.{part}", kind, cards.ids[min(members)], str(part))


def parsed(plan: Plan, setting: Setting, value: Any) -> Any:
    """The value as its setting takes it, whether it came as text or not."""
    if setting.kind == "value":
        return json_number(exact_number(value, setting.name))
    if setting.kind == "element":
        return _element(plan.deck, value)
    if setting.kind == "copies":
        value = int(value) if isinstance(value, str) and value.strip().isdecimal() else value
        return whole_number(Message("The number of copies"), value, 0, MAX_CARDS)
    if not isinstance(value, str):
        return value.item() if hasattr(value, "item") else value
    if setting.kind == "players":
        return int(value) if value.strip().isdecimal() else value
    if setting.kind == "rule":
        return parse_switches([f"{setting.name}={value}"])[setting.name]
    known = plan.strategies[setting.owner]._parameters.get(setting.part)
    return known.parsed(value.strip()) if known else value


def _element(deck: Deck, typed: object) -> str:
    if not isinstance(typed, str) or not typed.strip():
        raise input_error(
            "deck.bad_element",
            "A card's element must be text and not blank, not {given}.",
            given=repr(typed),
        )
    if (known := matching(typed, deck.elements)) is None:
        notify(
            Message(
                "design.new_element",
                "{name!r} is a new element for this deck. {hint}",
                name=typed,
                hint=suggestion(typed, deck.elements),
            )
        )
    return known or typed.strip()


def changed(plan: Plan, values: Mapping[Setting, Any]) -> Plan:
    """All at once, since a table that is too big for the deck may fit with smaller hands."""
    switches = {}
    players = plan.players
    lineup = list(plan.strategies)
    edits = []
    for setting, value in values.items():
        if setting.kind == "players":
            players = value
        elif setting.kind == "rule":
            switches[setting.name] = value
        elif setting.kind == "parameter":
            lineup[setting.owner] = _with_parameter(lineup[setting.owner], setting, value)
        else:
            edits.append(_edit(setting, value))
    # The seats that the last strategy only filled are given up first.
    while isinstance(players, int) and len(lineup) > max(players, 1):
        if name_of(lineup[-1]) != name_of(lineup[-2]):
            break
        lineup.pop()
    deck = apply_edits(plan.deck, edits) if edits else plan.given_deck
    return table_plan(lineup, players, deck, plan.overrides.then(Overrides(switches)), plan.seed)


def _edit(setting: Setting, value: Any) -> Edit:
    card = setting.owner
    if setting.kind == "value":
        return SetValue(card, setting.part, value)
    return SetElement(card, value) if setting.kind == "element" else SetCopies(card, value)


def _with_parameter(strategy: BaseStrategy, setting: Setting, value: Any) -> BaseStrategy:
    owner = setting.name.rpartition(":")[0]
    strategy = copy.copy(strategy)
    vars(strategy).update(checked_parameters(type(strategy), {setting.part: value}, owner))
    return strategy


def by_setting(plan: Plan, given: object, example: str) -> dict[Setting, Any]:
    if not isinstance(given, Mapping):
        raise input_error(
            "design.settings_not_dictionary",
            "Give the settings as a dictionary, such as {example}.",
            example=example,
        )
    settings = {}
    for name, value in given.items():
        setting = find_setting(plan, str(name))
        if setting in settings:
            raise input_error(
                "design.setting_twice", "{name} is given twice. Keep one.", name=setting.name
            )
        settings[setting] = value
    return settings


def with_changes(plan: Plan, changes: object) -> Plan:
    given = by_setting(plan, changes, "{'Dragon.strength': 8, 'laps': 'one'}")
    return changed(
        plan, {setting: parsed(plan, setting, value) for setting, value in given.items()}
    )


def differs(switch: str, plans: Sequence[Plan]) -> bool:
    return len({getattr(plan.rules, switch) for plan in plans}) > 1


def note_idle_switches(plans: Sequence[Plan]) -> None:
    """A switch that differs among the plans, but acts in none, would pass for a harmless one."""
    for name, switch in SWITCHES.items():
        if differs(name, plans) and not any(switch.has_effect(plan.rules) for plan in plans):
            notify(
                Message(
                    "design.idle_switch",
                    "The rule {name} has no effect under these rules ({rules}), so it can change "
                    "nothing here. docs/rules.md says when it applies.",
                    name=name,
                    rules=describe_rules(plans[0].rules),
                )
            )
