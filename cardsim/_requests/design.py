"""The requests of the jobs that help to design a deck."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, TypeAlias

from cardsim._common import Data
from cardsim._game import SpanLike

from .shared import (
    PLAYERS_HELP,
    REQUIRED,
    Destination,
    GamesRequest,
    Goals,
    Locks,
    Resumable,
    WithGame,
    WithKeep,
    argument,
    count,
    deck_field,
    flag,
    flags_of,
    goal,
    number,
    parse_assignments,
    parse_number,
    path,
    repeatable,
    switch,
)

if TYPE_CHECKING:
    from cardsim import Game, Rules
    from cardsim._deck_io import DeckLike
    from cardsim._strategies import Lineup, StrategyLike

Side: TypeAlias = "DeckLike | Rules | Mapping[str, Any]"
_EDITS_HELP = "Even out all the cards, in so many edits. Default: mend only cards out of line."
_by_attribute = partial(repeatable, parser=parse_assignments)


@dataclass(kw_only=True)
class Study(GamesRequest):
    strategies: StrategyLike | Lineup = flag(
        "A,B,...",
        "Who plays, a seat each; the last fills any seats left. Default: tactician.",
        "tactician",
    )
    games: int | None = count("Games for each figure. Default: to suit the deck.")


@dataclass
class DeckStudy(Study):
    """Its deck is its first argument."""

    deck: DeckLike = deck_field()


@dataclass(kw_only=True)
class AtOneTable:
    players: int | None = count(PLAYERS_HELP)


@dataclass(kw_only=True)
class WithTolerance:
    tolerance: float = number(
        "FRACTION", "The largest effect that is fine. Default: 0.02, or 2 points.", 0.02
    )


@dataclass(kw_only=True)
class WithScales:
    """In Python:
    ranges: `(1, 10)` for every attribute, or `{"speed": (1, 10)}`; by default, the deck's own.
    steps: A number, or numbers by attribute; by default, the step that the deck's values have.
    """

    ranges: Any = _by_attribute("[NAME=]LOW..HIGH", "Values allowed. Default: the deck's own.")
    steps: Any = _by_attribute("[NAME=]N", "What values go up in. Default: as in the deck.")


@dataclass(kw_only=True)
class EditLimits(WithScales, Locks):
    """In Python:
    max_change: The most that an edit may move a value by: a number, or numbers by attribute. By
        default it is 30% of the attribute's range.
    """

    allow: str | Iterable[str] | None = flag(
        "A,B,...", "What to edit: values, elements, copies. Default: values."
    )
    bold: bool = switch("Allow edits of any size, even if they change what a card is.")
    max_change: Any = _by_attribute("[NAME=]N", "The largest edit. Default: 30% of the range.")

    def limits(self) -> Data:
        """By their keys in a description."""
        keys = {"ranges": "range", "steps": "step"}
        return {keys.get(name, name): getattr(self, name) for name in flags_of(EditLimits)}


@dataclass(kw_only=True)
class WithPage:
    page: Destination = path("FILE.html", "Also write a new web page that shows before and after.")


@dataclass(kw_only=True)
class CardsRequest(WithGame, WithTolerance, AtOneTable, DeckStudy):
    """In Python:
    games: By default a million for 60 cards, more for hundreds, and fewer where games are slow.
    """

    out: Destination = path("FILE", "Also write the figures to a new .csv or .xlsx file.")


@dataclass(kw_only=True)
class ReportRequest(WithTolerance, EditLimits, Goals, DeckStudy):
    """In Python:
    out: A new .html file for the page. By default nothing is written.
    players: A number is the main table, at which cards are judged. A range, such as `(2, 4)`,
        has all the sizes of table that matter.
    """

    out: Destination = path("FILE.html", "A new file for the page. Default: named after the deck.")
    apply: Destination = path(
        "FILE.toml",
        "Carry out the plan: write a new deck description, and the edited deck beside it.",
    )
    edits: int | None = count(_EDITS_HELP)
    players: SpanLike | None = goal(
        "N|LOW..HIGH",
        "The table at which cards are judged, or all the sizes of table that matter.",
        parser=lambda typed: int(typed) if typed.strip().isdecimal() else typed,
    )
    games: int | None = count(
        "Games for the card effects; the other runs are scaled. Default: to suit the deck."
    )


@dataclass(kw_only=True)
class FitRequest(Locks, Goals, DeckStudy):
    """In Python:
    option: Which of the options `out` gets, from 1.
    """

    out: Destination = path(
        "FILE.toml", "A new deck description, with the goals and the best rules."
    )
    option: int = count("Which option --out saves. Default: 1.", 1)
    games: int | None = count(
        "Games to check each option at each table. Default: to suit the deck."
    )


@dataclass
class BalanceRequest(WithPage, EditLimits, WithTolerance, AtOneTable, DeckStudy):
    """In Python:
    games: For the main check of each deck. The search plays about 10 times as many.
    """

    edits: int | None = count(_EDITS_HELP)
    _: KW_ONLY
    out: Destination = path("FILE", "A new file for the edited deck, in its format.")
    cards: SpanLike | None = goal("N|LOW..HIGH", "The deck's size, copies included.")
    tie_rate: float | None = goal(
        "FRACTION", "At most this share of rounds tied.", parser=parse_number
    )
    rounds: float | None = goal("N", "The mean number of rounds in a game.", parser=parse_number)


@dataclass(kw_only=True)
class FillRequest(WithScales, WithKeep, DeckStudy):
    out: Destination = path("FILE", "A new file for the filled deck, in its format.")


@dataclass
class CompareRequest(WithPage, AtOneTable, Study):
    """In Python:
    a: A deck, with its house rules; or `Rules`; or changes, as for `changes`.
    b: Likewise; by default, the same as `a`. A side that is not a deck plays with `deck`, or
        else with the other side's; and one that is not `Rules` plays by `rules`.
    games: For each side; by default 500,000, and fewer where games are slow.
    changes: What to change in B, such as `{"Dragon.strength": 8, "laps": "one"}`.
    game: A variant of the rules, which B alone plays: a class derived from `Game`, or its file.
    """

    a: Side = argument("A", "A deck file, or rules such as laps=one,hand_size=4.")
    b: Side = argument("B", "Likewise. Default: the same as A.")
    _: KW_ONLY
    game: type[Game] | str | None = flag("FILE.py:CLASS", "A variant of the rules, for B alone.")
    changes: Mapping[str, Any] | None = repeatable(
        "NAME=VALUE",
        "Change B: Card.attribute, Card.element, Card.copies, a rule, players or "
        "strategy:parameter.",
        parser=partial(parse_assignments, example='--set "Dragon.strength=8"'),
    )


@dataclass
class SweepRequest(Resumable, AtOneTable, Study):
    """In Python:
    games: At each point; by default 200,000, and fewer where games are slow.
    vary: The values of each setting: "players", a rule switch, "Card.attribute" or
        "strategy:parameter". For instance `{"players": [2, 3, 4], "laps": ["many", "one"]}`.
    """

    vary: Mapping[str, Iterable[Any]] = repeatable(
        "NAME=VALUES",
        "players, a rule, Card.attribute, Card.element, Card.copies or strategy:parameter, with "
        "values as 2,3,4 or 2..6 or 0.5..1:0.1.",
        REQUIRED,
        parser=partial(parse_assignments, example="--vary players=2..6"),
    )
    _: KW_ONLY
    out: Destination = path("DIR", "Store the table and its plot in a new folder.")
