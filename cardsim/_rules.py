"""Every rule switch and its default, in one place."""

import dataclasses
from collections.abc import Iterable
from typing import Any, Literal, get_args

from cardsim._errors import InputError, suggestion, whole_number

MIN_PLAYERS = 2
MAX_PLAYERS = 6
MAX_HAND_SIZE = 8


@dataclasses.dataclass(frozen=True, kw_only=True)
class Rules:
    """The rule switches, as docs/rules.md explains them. The defaults are the printed rules."""

    mode: Literal["short", "full"] = "short"
    hand_size: int = 5
    concede: Literal["when-unable", "any-time"] = "when-unable"
    laps: Literal["many", "one"] = "many"
    tie_penalty: Literal["card", "die"] = "card"
    last_round: Literal["drew", "full-hand"] = "drew"
    ending: Literal["stock", "hands"] = "stock"
    count_hands: bool = False
    max_rounds: int = 10_000

    def __post_init__(self) -> None:
        for switch in dataclasses.fields(self):
            value, choices = getattr(self, switch.name), get_args(switch.type)
            if choices and value not in choices:
                raise InputError(
                    f"The rule {switch.name} must be {' or '.join(choices)}, not {value!r}."
                )
        if not isinstance(self.count_hands, bool):
            raise InputError(
                f"The rule count_hands must be true or false, not {self.count_hands!r}."
            )
        for name, highest in (("hand_size", MAX_HAND_SIZE), ("max_rounds", None)):
            number = whole_number(f"The rule {name}", getattr(self, name), 1, highest)
            object.__setattr__(self, name, number)


_SWITCH_TYPES = {switch.name: switch.type for switch in dataclasses.fields(Rules)}


def with_switches(rules: Rules, switches: dict[str, Any]) -> Rules:
    for name in switches:
        if name not in _SWITCH_TYPES:
            raise InputError(
                f"There is no rule called {name!r}.{suggestion(name, _SWITCH_TYPES)} "
                f"The rules are: {', '.join(_SWITCH_TYPES)}."
            )
    return dataclasses.replace(rules, **switches)


def parse_switches(settings: Iterable[str]) -> dict[str, Any]:
    """Switches typed as NAME=VALUE. A value of the wrong type is left for `Rules` to refuse."""
    switches: dict[str, Any] = {}
    for setting in settings:
        name, equals, text = (part.strip() for part in setting.partition("="))
        if not equals:
            raise InputError(f"Write a rule as NAME=VALUE, such as hand_size=4, not {setting!r}.")
        name = name.replace("-", "_")
        value: object = text
        if _SWITCH_TYPES.get(name) is bool:
            value = {"true": True, "false": False}.get(text.lower(), text)
        elif _SWITCH_TYPES.get(name) is int and text.isdecimal():
            value = int(text)
        if switches.setdefault(name, value) != value:
            raise InputError(
                f"The rule {name} is set twice, to {switches[name]} and to {text}. Keep one."
            )
    return switches


def changed_switches(rules: Rules, base: Rules | None = None) -> list[str]:
    """The switches that differ from the base, by default the printed rules, as NAME=VALUE."""
    before = vars(base or Rules())
    return [
        f"{name}={str(value).lower()}"
        for name, value in vars(rules).items()
        if value != before[name]
    ]


def describe_rules(rules: Rules) -> str:
    changes = [change for change in changed_switches(rules) if not change.startswith("mode=")]
    return f"{rules.mode} game, {', '.join(changes) or 'default rules'}"
