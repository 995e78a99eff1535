"""What a designer wants of a deck: goals for its games, and what edits must leave alone.

Each field is a flag, a keyword, and a key of a description.
"""

import dataclasses
import math
import numbers
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from cardsim._common import Data, Option, checked_language, input_error

from .cards import MAX_CARDS
from .rules import MAX_PLAYERS, MIN_PLAYERS

SECONDS_PER_TURN = 5
# As "15..20", a pair, or one number.
SpanLike = str | float | Sequence[float]
_LISTS = ("keep", "lock", "legendary")
_TYPES = {"bold": bool, "title": str, "art": str, "text": str, "colours": Mapping}
_SCALES = ("range", "step", "max_change")
_MINUTES_MARGIN = 0.1  # One number of minutes stands for the range this near to it.


class Span(NamedTuple):
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.low:g}" if self.low == self.high else f"{self.low:g}..{self.high:g}"

    def nearest(self, number: float) -> float:
        return min(max(number, self.low), self.high)


class _Allowed(NamedTuple):
    lowest: float
    highest: float
    example: str
    is_whole: bool = False

    @property
    def is_span(self) -> bool:
        return ".." in self.example


_GOALS = {
    "players": _Allowed(MIN_PLAYERS, MAX_PLAYERS, "2..6", is_whole=True),
    "minutes": _Allowed(0, 10_000, "15..20"),
    "cards": _Allowed(2, MAX_CARDS, "54..72", is_whole=True),
    "child_wins": _Allowed(0, 1, "0.25..0.45"),
    "seconds_per_turn": _Allowed(0.1, 3600, "8"),
    "seat_gap": _Allowed(0.001, 1, "0.1"),
    "tie_rate": _Allowed(0.0001, 0.9999, "0.04"),
}


@dataclass(frozen=True, kw_only=True)
class Intent:
    players: Span | None = None
    minutes: Span | None = None
    seconds_per_turn: float | None = None
    timed: tuple[str, ...] = ()  # Real games, as PLAYERS:MINUTES. They give the seconds a turn.
    cards: Span | None = None
    seat_gap: float | None = None
    tie_rate: float | None = None
    child_wins: Span | None = None
    keep: tuple[str, ...] = ()
    lock: tuple[str, ...] = ()
    legendary: tuple[str, ...] = ()
    # These are as they were given, for `balance` to check against the deck.
    allow: Any = None
    bold: bool = False
    range: Any = None
    step: Any = None
    max_change: Any = None
    lang: str | None = None
    # How the cards look. `art` and `text` are headers, and `colours` are by element.
    title: str | None = None
    art: str | None = None
    text: str | None = None
    colours: Mapping[str, str] = dataclasses.field(default_factory=dict, hash=False)

    @classmethod
    def of(cls, **given: Any) -> Self:
        """Checked. What is None or empty says nothing."""
        stated = {name: value for name, value in given.items() if value is not None and value != {}}
        for name, value in stated.items():
            if not isinstance(value, _TYPES.get(name, object)):
                raise input_error(
                    "deck.bad_option",
                    "{option} cannot be {given}.",
                    option=Option(name),
                    given=repr(value),
                )
            if name in _GOALS:
                stated[name] = _goal(name, value)
            elif name in _LISTS:
                stated[name] = _names(name, value)
            elif name == "colours":
                stated[name] = {element: _colour(given) for element, given in stated[name].items()}
            elif name == "timed":
                games = (
                    [value] if isinstance(value, str) or not isinstance(value, Iterable) else value
                )
                stated[name] = tuple("{}:{:g}".format(*timed_game(game)) for game in games)
        stated["lang"] = checked_language(stated.get("lang"))
        return cls(**stated)

    @property
    def pace(self) -> float:
        """In seconds for a turn."""
        return self.seconds_per_turn or SECONDS_PER_TURN

    @property
    def tables(self) -> range:
        """The numbers of players that matter."""
        low, high = self.players or (MIN_PLAYERS, MAX_PLAYERS)
        return range(int(low), int(high) + 1)

    def given(self) -> Data:
        """As a description or a flag spells them."""
        defaults = vars(Intent())
        return {
            name: str(value)
            if isinstance(value, Span)
            else [*value]
            if name in (*_LISTS, "timed")
            else value
            for name, value in vars(self).items()
            if value != defaults[name]
        }

    def flags(self) -> list[str]:
        given = self.given()
        if self.players:  # To `report`, one number is only the main table.
            given["players"] = f"{self.players.low}..{self.players.high}"
        options = [
            Option(name, setting)
            for name, value in given.items()
            for setting in (_by_attribute(value) if name in _SCALES else [value])
        ]
        return [word for option in options for word in option.words]

    def goals_data(self) -> Data:
        """The goals, for JSON."""
        goals = {name: getattr(self, name) for name in _GOALS} | {"seconds_per_turn": self.pace}
        goals["timed"] = list(self.timed)
        return {
            name: list(goal) if isinstance(goal, Span) else goal for name, goal in goals.items()
        }

    def over(self, earlier: "Intent") -> "Intent":
        """This, and the earlier where this says nothing. Lists are joined, so no lock is lost."""
        stated = {name: getattr(self, name) for name in self.given()}
        for name in _LISTS:
            stated[name] = tuple(dict.fromkeys(getattr(earlier, name) + getattr(self, name)))
        if self.timed or self.seconds_per_turn:  # Either takes the place of both.
            stated |= {"timed": self.timed, "seconds_per_turn": self.seconds_per_turn}
        return dataclasses.replace(earlier, **stated)


def _by_attribute(given: object) -> list[str]:
    """A range, a step or a largest change, as its flag is typed for each attribute."""
    settings = []
    for name, value in (given if isinstance(given, Mapping) else {"": given}).items():
        typed = "..".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
        settings.append(f"{name}={typed}" if name else typed)
    return settings


def _colour(given: object) -> str:
    from PIL import ImageColor

    try:
        return "#{:02x}{:02x}{:02x}".format(*ImageColor.getrgb(str(given)))
    except ValueError:
        raise input_error(
            "deck.bad_colour",
            "{given} is not a colour. Write it like #c8401e or teal.",
            given=repr(given),
        ) from None


def timed_game(given: object) -> tuple[int, float]:
    """The players and the minutes, from "4:11" or a pair."""
    parts = given if isinstance(given, list | tuple) else str(given).split(":")
    players, minutes = [typed_number(str(part)) for part in parts] if len(parts) == 2 else (0, 0)
    if (
        players not in range(MIN_PLAYERS, MAX_PLAYERS + 1)
        or not 0 < minutes < _GOALS["minutes"].highest
    ):
        raise input_error(
            "deck.bad_timed",
            "{timed=} takes a number of players and the minutes that their game took, such as "
            "4:11; not {given}.",
            given=repr(given),
        )
    return int(players), minutes


def _goal(name: str, given: Any) -> Span | float:
    """The number or the range that was given for a goal, checked."""
    allowed = _GOALS[name]
    ends = _ends_of(given, allowed)
    if not _are_allowed(ends, allowed):
        values = {"option": Option(name), "given": repr(given), **allowed._asdict()}
        if allowed.is_span:
            raise input_error(
                "deck.bad_span",
                "{option} takes a range such as {example}, with the smaller end first, or one "
                "number, from {lowest:,} to {highest:,}; not {given}.",
                **values,
            )
        raise input_error(
            "deck.bad_goal",
            "{option} takes a number such as {example}, from {lowest:,} to {highest:,}; not "
            "{given}.",
            **values,
        )
    low, high = (int(end) if end % 1 == 0 else float(end) for end in (ends[0], ends[-1]))
    if name == "minutes" and low == high:
        return Span(round(low * (1 - _MINUTES_MARGIN), 3), round(high * (1 + _MINUTES_MARGIN), 3))
    if name == "child_wins" and low == high:
        return Span(low, 1)
    return Span(low, high) if allowed.is_span else low


def _ends_of(given: Any, allowed: _Allowed) -> list[Any]:
    if isinstance(given, str):
        if allowed.is_span and re.fullmatch(r"\s*[1-9]\d*,\d+\s*", given):
            return []  # "15,20" is more likely two numbers than one.
        return [typed_number(end) for end in re.split(r"\.\.|(?<=\d)\s*[-–]", given)]
    if isinstance(given, range) and given:
        return [given[0], given[-1]]
    return list(given) if isinstance(given, list | tuple) else [given]


def _are_allowed(ends: list[Any], allowed: _Allowed) -> bool:
    return (
        1 <= len(ends) <= (2 if allowed.is_span else 1)
        and all(isinstance(end, numbers.Real) and not isinstance(end, bool) for end in ends)
        and allowed.lowest <= ends[0] <= ends[-1] <= allowed.highest
        and ends[-1] > 0
        and not (allowed.is_whole and any(end % 1 for end in ends))
    )


def typed_number(text: str) -> float:
    """With a decimal point or comma. NaN if it is no number, or if 1,234 could be either."""
    try:
        return float(text if re.search(r"[1-9]\d*,\d{3}$", text) else text.replace(",", "."))
    except ValueError:
        return math.nan


def _names(keyword: str, given: Any) -> tuple[str, ...]:
    names = [given] if isinstance(given, str) or not isinstance(given, Iterable) else list(given)
    if not all(isinstance(name, str) for name in names):
        raise input_error(
            "balance.not_names",
            "{keyword} takes a list of names, not {given}.",
            keyword=keyword,
            given=repr(given),
        )
    return tuple(names)
