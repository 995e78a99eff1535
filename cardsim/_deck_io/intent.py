"""What a designer wants of a deck: goals for its games, and what edits must leave alone.

Each field is a flag, a keyword, and a key of a description.
"""

import dataclasses
import math
import numbers
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self, TypeVar

from cardsim._common.errors import InputError, checked_language, input_error
from cardsim._common.messages import Message, Option
from cardsim._game.deck import MAX_CARDS, Deck
from cardsim._game.rules import MAX_PLAYERS, MIN_PLAYERS

SECONDS_PER_TURN = 5
# As "15..20", a pair, or one number.
SpanLike = str | float | Sequence[float]
_AnyDeck = TypeVar("_AnyDeck", bound=Deck)
_LISTS = ("keep", "lock", "legendary")
_ABOUT = 0.1  # How near one number of minutes must be met.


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


_NUMBERS = {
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

    @classmethod
    def of(cls, **given: Any) -> Self:
        """Checked. What is None or empty says nothing."""
        said = {name: value for name, value in given.items() if value is not None and value != {}}
        if not isinstance(said.get("bold", False), bool):
            raise input_error(
                "deck.bad_option",
                "{option} cannot be {given}.",
                option=Option("bold"),
                given=repr(said["bold"]),
            )
        said |= {name: _numbers(name, said[name]) for name in said.keys() & _NUMBERS}
        said |= {name: _names(name, said[name]) for name in said.keys() & _LISTS}
        said["lang"] = checked_language(said.get("lang"))
        return cls(**said)

    @property
    def pace(self) -> float:
        return self.seconds_per_turn or SECONDS_PER_TURN

    @property
    def tables(self) -> range:
        """The numbers of players that matter."""
        low, high = self.players or (MIN_PLAYERS, MAX_PLAYERS)
        return range(int(low), int(high) + 1)

    def given(self) -> dict[str, Any]:
        """As a description or a flag spells them."""
        defaults = vars(Intent())
        return {
            name: str(value) if isinstance(value, Span) else [*value] if name in _LISTS else value
            for name, value in vars(self).items()
            if value != defaults[name]
        }

    def flags(self, *names: str) -> list[str]:
        given = self.given()
        if self.players:  # To `report`, one number is only the main table.
            given["players"] = f"{self.players.low}..{self.players.high}"
        said = (each for each in given.items() if not names or each[0] in names)
        return [word for each in said for word in Option(*each).words]

    def goals_data(self) -> dict[str, Any]:
        goals = {name: getattr(self, name) for name in _NUMBERS} | {"seconds_per_turn": self.pace}
        return {name: [*each] if isinstance(each, Span) else each for name, each in goals.items()}

    def over(self, earlier: "Intent") -> "Intent":
        """Lists are added to, so that no saved lock is ever lost."""
        mine = {name: getattr(self, name) for name in self.given()}
        for name in _LISTS:
            mine[name] = tuple(dict.fromkeys(getattr(earlier, name) + getattr(self, name)))
        return dataclasses.replace(earlier, **mine)


def intent_of(deck: Deck) -> Intent:
    return deck._history.intent or Intent()


def with_intent(deck: _AnyDeck, intent: Intent) -> _AnyDeck:
    """Over what the deck has."""
    if intent == Intent():
        return deck
    return deck._with_history(deck._history._replace(intent=intent.over(intent_of(deck))))


def _numbers(name: str, given: Any) -> Span | float:
    lowest, highest, example, is_whole = _NUMBERS[name]
    ends: list[Any] = [given]
    if isinstance(given, str):
        ends = [typed_number(each) for each in re.split(r"\.\.|(?<=\d)\s*[-–]", given)]
        # "15,20" is more likely two numbers than one.
        ends = [] if re.fullmatch(r"\s*[1-9]\d*,\d+\s*", given) and ".." in example else ends
    elif isinstance(given, range | list | tuple):
        ends = [given[0], given[-1]] if isinstance(given, range) and given else list(given)
    if not (
        1 <= len(ends) <= 1 + (".." in example)
        and all(isinstance(each, numbers.Real) and not isinstance(each, bool) for each in ends)
        and lowest <= ends[0] <= ends[-1] <= highest
        and ends[-1] > 0
        and not (is_whole and any(each % 1 for each in ends))
    ):
        wording = (
            Message(
                "deck.bad_span",
                "{option} takes a range such as {example}, with the smaller end first, or one "
                "number, from {lowest:,} to {highest:,}; not {given}.",
            )
            if ".." in example
            else Message(
                "deck.bad_goal",
                "{option} takes a number such as {example}, from {lowest:,} to {highest:,}; not "
                "{given}.",
            )
        )
        bounds = {"lowest": lowest, "highest": highest, "example": example}
        raise InputError(wording.with_values(option=Option(name), given=repr(given), **bounds))
    low, high = (int(each) if each % 1 == 0 else float(each) for each in (ends[0], ends[-1]))
    if name == "minutes" and low == high:
        return Span(round(low * (1 - _ABOUT), 3), round(high * (1 + _ABOUT), 3))
    if name == "child_wins" and low == high:
        return Span(low, 1)
    return Span(low, high) if ".." in example else low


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
