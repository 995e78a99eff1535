"""Every rule switch, declared once. CONTRIBUTING.md says how to add one."""

import dataclasses
from collections.abc import Callable, Iterable
from typing import Any, Literal, NamedTuple

from cardsim._common.errors import input_error, suggestion, whole_number
from cardsim._common.messages import Message
from cardsim._common.messages.catalogue import DECLARED

MIN_PLAYERS = 2
MAX_PLAYERS = 6
MAX_HAND_SIZE = 8
# Counts of rounds are kept in 32 bits. A game this long takes many minutes.
LARGEST_NUMBER = 2**31 - 1


class Switch(NamedTuple):
    """A choice among values, or, with the one meaning `int`, a whole number from 1."""

    default: Any
    meanings: dict[Any, str]
    highest: int | None = None
    has_effect: Callable[["Rules"], bool] = lambda rules: True

    @property
    def choices(self) -> tuple[Any, ...]:
        return () if int in self.meanings else tuple(self.meanings)


def _switch(default: Any, meanings: dict[Any, str], **more: Any) -> Any:
    return dataclasses.field(default=default, metadata={Switch: Switch(default, meanings, **more)})


@dataclasses.dataclass(frozen=True, kw_only=True)
class Rules:
    """The rule switches, as docs/rules.md explains them. The defaults are the printed rules."""

    mode: Literal["short", "full"] = _switch(
        "short",
        {
            "short": "the game ends with the stock",
            "full": "play goes on until one player has every card",
        },
    )
    hand_size: int = _switch(5, {int: "hands of {value}"}, highest=MAX_HAND_SIZE)
    concede: Literal["when-unable", "any-time"] = _switch(
        "when-unable",
        {
            "when-unable": "a player may fold only when unable to lay",
            "any-time": "a player may fold even when able to lay",
        },
    )
    laps: Literal["many", "one"] = _switch(
        "many",
        {"many": "play goes round until everyone passes", "one": "each player moves once a round"},
    )
    tie_penalty: Literal["card", "die"] = _switch(
        "card",
        {
            "card": "a tie-break card of another element costs its value",
            "die": "a tie-break card of another element costs the number rolled",
        },
    )
    last_round: Literal["drew", "full-hand"] = _switch(
        "drew",
        {
            "drew": "everyone who drew a card plays the last round",
            "full-hand": "only players with a full hand play the last round",
        },
        has_effect=lambda rules: rules.ending == "stock",
    )
    ending: Literal["stock", "hands"] = _switch(
        "stock",
        {
            "stock": "the short game ends with the stock",
            "hands": "hands are played out after the stock is empty",
        },
    )
    count_hands: bool = _switch(
        False,
        {
            True: "cards in hand count toward the score",
            False: "only the pile counts toward the score",
        },
        has_effect=lambda rules: rules.mode == "short",
    )
    max_rounds: int = _switch(
        10_000,
        {int: "a full game stops after round {value:,}"},
        has_effect=lambda rules: rules.mode == "full",
    )
    at_cap: Literal["unfinished", "count"] = _switch(
        "unfinished",
        {
            "unfinished": "a full game that reaches max_rounds has no winner",
            "count": "the highest score wins a full game that reaches max_rounds",
        },
        has_effect=lambda rules: rules.mode == "full",
    )

    def __post_init__(self) -> None:
        for name, switch in SWITCHES.items():
            value = getattr(self, name)
            if not switch.choices:
                what = Message("game.the_rule", name=name)
                object.__setattr__(self, name, whole_number(what, value, 1, switch.highest))
            elif not isinstance(value, type(switch.default)) or value not in switch.choices:
                choices = [_text(each) for each in switch.choices]
                raise input_error("game.bad_switch", name=name, choices=choices, given=value)


SWITCHES: dict[str, Switch] = {
    each.name: each.metadata[Switch] for each in dataclasses.fields(Rules)
}


def _text(value: object) -> str:
    return str(value).lower()


def _code(name: str, value: object) -> str:
    return f"switch.{name}={_text(value)}" if SWITCHES[name].choices else f"switch.{name}"


DECLARED.update(
    (_code(name, value), words)
    for name, switch in SWITCHES.items()
    for value, words in switch.meanings.items()
)


def meaning(name: str, value: object) -> Message:
    return Message(_code(name, value), value=value)


def one_switch_away(rules: Rules) -> list[Rules]:
    """In the same mode, for each other choice that would have an effect."""
    return [
        dataclasses.replace(rules, **{name: value})
        for name, switch in SWITCHES.items()
        for value in switch.choices
        if name != "mode" and value != getattr(rules, name) and switch.has_effect(rules)
    ]


def switch_numbers(rules: Rules) -> dict[str, int]:
    """As the engine reads them: `hand_size`, `count_hands`, and `laps_one`, which is 1 or 0."""
    numbers = {}
    for name, value in vars(rules).items():
        if isinstance(value, str):
            for choice in SWITCHES[name].choices:
                numbers[f"{name}_{choice}".replace("-", "_")] = int(value == choice)
        else:
            numbers[name] = min(int(value), LARGEST_NUMBER)
    return numbers


def with_switches(rules: Rules, switches: dict[str, Any]) -> Rules:
    """A switch that is not named is kept, so one that a stored file lacks has its default."""
    for name in switches:
        if name not in SWITCHES:
            hint = suggestion(name, SWITCHES)
            raise input_error("game.no_such_switch", name=name, hint=hint, known=list(SWITCHES))
    return dataclasses.replace(rules, **switches)


class Overrides(NamedTuple):
    """Switches to set over a deck's house rules, as the command line gives them."""

    switches: dict[str, Any]


RulesLike = Rules | Overrides | None


def as_rules(given: object, house_rules: Rules) -> Rules:
    if isinstance(given, Overrides):
        return with_switches(house_rules, given.switches)
    if not isinstance(given, Rules | None):
        raise input_error("game.not_rules", given=repr(given))
    return given or house_rules


def parse_switches(settings: Iterable[str]) -> dict[str, Any]:
    """Switches typed as NAME=VALUE. A value of the wrong type is left for `Rules` to refuse."""
    switches: dict[str, Any] = {}
    for setting in settings:
        name, equals, text = (part.strip() for part in setting.partition("="))
        if not equals:
            raise input_error("game.switch_without_value", typed=setting)
        name = name.replace("-", "_")
        kind: type = type(SWITCHES[name].default) if name in SWITCHES else str
        value: object = text
        if kind is bool:
            value = {"true": True, "false": False}.get(text.lower(), text)
        elif kind is int and text.isdecimal():
            value = int(text)
        if switches.setdefault(name, value) != value:
            raise input_error("game.switch_twice", name=name, first=switches[name], second=text)
    return switches


def changed_switches(rules: Rules, base: Rules | None = None) -> list[str]:
    """The switches that differ from the base, by default the printed rules, as NAME=VALUE."""
    before = vars(base or Rules())
    return [
        f"{name}={_text(value)}" for name, value in vars(rules).items() if value != before[name]
    ]


def describe_rules(rules: Rules) -> str:
    changes = [change for change in changed_switches(rules) if not change.startswith("mode=")]
    return f"{rules.mode} game, {', '.join(changes) or 'default rules'}"
