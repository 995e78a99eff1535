"""Every rule switch, declared once. CONTRIBUTING.md says how to add one."""

import dataclasses
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any, Literal, NamedTuple

from cardsim._common import Data, Message, input_error, notify, suggestion, whole_number

MIN_PLAYERS = 2
MAX_PLAYERS = 6
MAX_HAND_SIZE = 8
LONGEST_MATCH = 12
# Counts of rounds are kept in 32 bits. A game this long takes many minutes.
LARGEST_NUMBER = 2**31 - 1


class Switch(NamedTuple):
    """A choice among values, or, with the one meaning `int`, a whole number from 1."""

    default: Any
    meanings: dict[Any, Message]
    highest: int | None = None
    has_effect: Callable[["Rules"], bool] = lambda rules: True

    @property
    def choices(self) -> tuple[Any, ...]:
        return () if int in self.meanings else tuple(self.meanings)


def _switch(default: Any, meanings: dict[Any, Message], **more: Any) -> Any:
    return dataclasses.field(default=default, metadata={Switch: Switch(default, meanings, **more)})


@dataclasses.dataclass(frozen=True, kw_only=True)
class Rules:
    """The rule switches, as docs/rules.md explains them. The defaults are the printed rules."""

    mode: Literal["short", "full"] = _switch(
        "short",
        {
            "short": Message("the game ends with the stock"),
            "full": Message("play goes on until one player has every card"),
        },
    )
    hand_size: int = _switch(5, {int: Message("hands of {value}")}, highest=MAX_HAND_SIZE)
    concede: Literal["when-unable", "any-time"] = _switch(
        "when-unable",
        {
            "when-unable": Message("a player may fold only when unable to lay"),
            "any-time": Message("a player may fold even when able to lay"),
        },
    )
    laps: Literal["many", "one"] = _switch(
        "many",
        {
            "many": Message("play goes round until everyone passes"),
            "one": Message("each player moves once a round"),
        },
    )
    tie_penalty: Literal["card", "die"] = _switch(
        "card",
        {
            "card": Message("a tie-break card of another element costs its value"),
            "die": Message(
                "a tie-break card of another element costs the number rolled",
            ),
        },
    )
    last_round: Literal["drew", "full-hand"] = _switch(
        "drew",
        {
            "drew": Message("everyone who drew a card plays the last round"),
            "full-hand": Message("only players with a full hand play the last round"),
        },
        has_effect=lambda rules: rules.ending == "stock",
    )
    ending: Literal["stock", "hands"] = _switch(
        "stock",
        {
            "stock": Message("the short game ends with the stock"),
            "hands": Message("hands are played out after the stock is empty"),
        },
    )
    count_hands: bool = _switch(
        False,
        {
            True: Message("cards in hand count toward the score"),
            False: Message("only the pile counts toward the score"),
        },
        has_effect=lambda rules: rules.mode == "short",
    )
    max_rounds: int = _switch(
        10_000,
        {int: Message("a full game stops after round {value:,}")},
        has_effect=lambda rules: rules.mode == "full",
    )
    at_cap: Literal["unfinished", "count"] = _switch(
        "unfinished",
        {
            "unfinished": Message("a full game that reaches the round limit has no winner"),
            "count": Message(
                "the highest score wins a full game that reaches the round limit",
            ),
        },
        has_effect=lambda rules: rules.mode == "full",
    )

    match: int | Literal["players"] = _switch(
        1,
        {
            1: Message("one game"),
            **{games: Message("a match of {value} games") for games in range(2, LONGEST_MATCH + 1)},
            "players": Message("a match of one game for each player"),
        },
    )

    def __post_init__(self) -> None:
        if self.match != "players":
            what = Message("The rule match, unless it is players,")
            object.__setattr__(self, "match", whole_number(what, self.match, 1, LONGEST_MATCH))
        for name, switch in GAME_SWITCHES.items():
            value = getattr(self, name)
            if not switch.choices:
                what = Message(
                    "game.the_rule", "The rule {name}", in_workbench="The number", name=name
                )
                object.__setattr__(self, name, whole_number(what, value, 1, switch.highest))
            elif not isinstance(value, type(switch.default)) or value not in switch.choices:
                raise input_error(
                    "game.bad_switch",
                    "The rule {name} must be {choices:or}, not {given!r}.",
                    name=name,
                    choices=list(map(_text, switch.choices)),
                    given=value,
                )


SWITCHES: dict[str, Switch] = {
    field.name: field.metadata[Switch] for field in dataclasses.fields(Rules)
}
# Those of a single game. The engines know nothing of matches.
GAME_SWITCHES = {name: switch for name, switch in SWITCHES.items() if name != "match"}


def one_game(rules: Rules) -> Rules:
    return dataclasses.replace(rules, match=1)


def without_match(rules: Rules) -> Rules:
    """For a tool that studies single games. The user is told if a match is set aside."""
    if rules.match != 1:
        notify(
            Message(
                "running.match_set_aside",
                "This plays single games, so the rule match={match} is set aside.",
                match=rules.match,
            )
        )
    return one_game(rules)


def games_in_match(rules: Rules, players: int) -> int:
    return players if rules.match == "players" else rules.match


def _text(value: object) -> str:
    return str(value).lower()


def _as_typed(switches: Mapping[str, Any]) -> list[str]:
    return [f"{name}={_text(value)}" for name, value in switches.items()]


def meaning(name: str, value: object) -> Message:
    switch = SWITCHES[name]
    return switch.meanings[value if switch.choices else int].with_values(value=value)


def one_switch_away(rules: Rules) -> list[Rules]:
    """In the same mode, for each other choice that would have an effect."""
    return [
        dataclasses.replace(rules, **{name: value})
        for name, switch in GAME_SWITCHES.items()
        for value in switch.choices
        if name != "mode" and value != getattr(rules, name) and switch.has_effect(rules)
    ]


def switch_numbers(rules: Rules) -> dict[str, int]:
    """As the engine reads them: `hand_size`, `count_hands`, and `laps_one`, which is 1 or 0."""
    numbers = {}
    for name in GAME_SWITCHES:
        if isinstance(value := getattr(rules, name), str):
            for choice in SWITCHES[name].choices:
                numbers[f"{name}_{choice}".replace("-", "_")] = int(value == choice)
        else:
            numbers[name] = min(int(value), LARGEST_NUMBER)
    return numbers


def with_switches(rules: Rules, switches: Mapping[str, Any]) -> Rules:
    """A switch that is not named is kept, so one that a stored file lacks has its default."""
    for name in switches:
        if name not in SWITCHES:
            raise input_error(
                "game.no_such_switch",
                "There is no rule called {name!r}. {hint} The rules are: {known}.",
                name=name,
                hint=suggestion(name, SWITCHES),
                known=list(SWITCHES),
            )
    return dataclasses.replace(rules, **switches)


class Overrides(NamedTuple):
    """Switches to set over other rules: at every table, and then by the number of players."""

    switches: Mapping[str, Any] = {}
    by_table: Mapping[int, Mapping[str, Any]] = {}

    def over(self, rules: Rules, players: int | None) -> Rules:
        return with_switches(rules, {**self.switches, **self.by_table.get(players or 0, {})})

    def then(self, later: "Overrides") -> "Overrides":
        tables = {}
        for players in sorted({*self.by_table, *later.by_table}):
            earlier = self.by_table.get(players, {})
            kept = {name: value for name, value in earlier.items() if name not in later.switches}
            if switches := {**kept, **later.by_table.get(players, {})}:
                tables[players] = switches
        return Overrides({**self.switches, **later.switches}, tables)

    @property
    def settings(self) -> list[str]:
        """As they are typed: NAME=VALUE, or PLAYERS:NAME=VALUE."""
        settings = _as_typed(self.switches)
        for players, switches in self.by_table.items():
            settings += [f"{players}:{setting}" for setting in _as_typed(switches)]
        return settings


RulesLike = Rules | Overrides | None


def as_overrides(given: object) -> Overrides:
    if not isinstance(given, Rules | Overrides | None):
        raise input_error(
            "game.not_rules",
            "rules must be like cardsim.Rules(mode='full'), not {given}.",
            given=repr(given),
        )
    return Overrides(vars(given)) if isinstance(given, Rules) else given or Overrides()


def overrides_between(before: Mapping[int, Rules], after: Mapping[int, Rules]) -> Overrides:
    """Both are by the number of players. A switch that all tables share is set once."""
    switches: Data = {}
    by_table: dict[int, Data] = {}
    for name in SWITCHES:
        values = {players: getattr(rules, name) for players, rules in after.items()}
        for players, value in values.items():
            if value != getattr(before[players], name):
                is_shared = len(set(values.values())) == 1
                (switches if is_shared else by_table.setdefault(players, {}))[name] = value
    return Overrides(switches, dict(sorted(by_table.items())))


def parse_overrides(settings: Iterable[str]) -> Overrides:
    """As `Overrides.settings` gives them."""
    groups: dict[int, list[str]] = {0: []}
    for setting in settings:
        prefix = re.match(r"\s*(\d{1,9})\s*:", setting)
        players = table_size(int(prefix[1])) if prefix else 0
        groups.setdefault(players, []).append(setting[prefix.end() :] if prefix else setting)
    parsed = {players: parse_switches(group) for players, group in groups.items()}
    for group in parsed.values():
        with_switches(Rules(), group)  # A mistake at a table that is not played must be told too.
    return Overrides(parsed.pop(0), parsed)


def table_size(players: object) -> int:
    return whole_number(
        Message("common.number_of_players", "The number of players"),
        players,
        MIN_PLAYERS,
        MAX_PLAYERS,
    )


def parse_switches(settings: Iterable[str]) -> Data:
    """Switches typed as NAME=VALUE. A value of the wrong type is left for `Rules` to refuse."""
    switches: Data = {}
    for setting in settings:
        name, equals, text = (part.strip() for part in setting.partition("="))
        if not equals:
            raise input_error(
                "game.switch_without_value",
                "Write a rule as NAME=VALUE, such as hand_size=4, not {typed!r}.",
                typed=setting,
            )
        name = name.replace("-", "_")
        kind: type = type(SWITCHES[name].default) if name in SWITCHES else str
        value: object = text
        if kind is bool:
            value = {"true": True, "false": False}.get(text.lower(), text)
        elif kind is int and text.isdecimal():
            value = int(text)
        if switches.setdefault(name, value) != value:
            raise input_error(
                "game.switch_twice",
                "The rule {name} is set twice, to {first} and to {second}. Keep one.",
                name=name,
                first=switches[name],
                second=text,
            )
    return switches


def changed_values(rules: Rules, base: Rules | None = None) -> Data:
    """The switches that differ from the base, by default the printed rules."""
    before = vars(base or Rules())
    return {name: value for name, value in vars(rules).items() if value != before[name]}


def changed_switches(rules: Rules, base: Rules | None = None) -> list[str]:
    """`changed_values`, as NAME=VALUE."""
    return _as_typed(changed_values(rules, base))


def game_named(rules: Rules) -> Message:
    if rules.mode == "full":
        return Message("full game")
    return Message("short game")


def describe_rules(rules: Rules, varied: Collection[str] = ()) -> Message:
    """The switches that are `varied` are left unsaid."""
    game = game_named(rules)
    changed = changed_switches(rules)
    changes = [change for change in changed if change.partition("=")[0] not in ("mode", *varied)]
    if changes:
        return Message("{game}, {changes}", game=game, changes=changes)
    if varied and changed:
        return game
    return Message("{game}, default rules", game=game)
