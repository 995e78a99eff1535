"""The flags that several commands share, and what they mean."""

import contextlib
import json
import re
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import BadParameter, Option

from cardsim._errors import InputError
from cardsim._rules import Rules, parse_switches, with_switches

if TYPE_CHECKING:
    from cardsim._decks.deck import Deck
    from cardsim._running.plan import Plan


def count(text: str | int) -> int:
    """A whole number as people type it: 100000, 100,000, 100_000 or 1e5."""
    if match := re.fullmatch(r"(-?\d{1,3}(?:[,_]\d{3})+|-?\d{1,30})(?:[eE](\d{1,2}))?", str(text)):
        return int(match[1].replace(",", "") + "0" * int(match[2] or 0))
    raise BadParameter(f"{text!r} is not a whole number.")


Strategies = Annotated[
    str | None,
    Option(
        metavar="A,B,...",
        help="One for each player: a name, name:parameter=value, or file.py:Class.",
    ),
]
DeckFile = Annotated[
    Path | None, Option("--deck", metavar="FILE", help="A deck file. Default: the sample deck.")
]
NameColumn = Annotated[
    str | None, Option("--name", metavar="COLUMN", help="The deck's column of card names.")
]
ElementColumn = Annotated[
    str | None, Option("--element", metavar="COLUMN", help="The deck's column of elements.")
]
AttributeColumns = Annotated[
    str | None, Option("--attributes", metavar="A,B,...", help="The deck's columns of values.")
]
CopiesColumn = Annotated[
    str | None, Option("--copies", metavar="COLUMN", help="The deck's column of card counts.")
]
Mode = Annotated[str | None, Option(metavar="short|full", help="Which game. Default: short.")]
Switches = Annotated[
    list[str] | None,
    Option(
        "--rule", metavar="NAME=VALUE", help="Set a rule switch, such as hand_size=4. Repeatable."
    ),
]
Seed = Annotated[
    int | None,
    Option(metavar="N", parser=count, help="The same seed gives the same games. Default: 0."),
]
Seats = Annotated[
    str | None,
    Option(
        metavar="rotate|fixed",
        help="Play each deal from every seat, or keep the order given. Default: rotate.",
    ),
]
Jobs = Annotated[
    int | None, Option(metavar="N", parser=count, help="Cores to use. Default: all that help.")
]
AsJson = Annotated[bool, Option("--json", help="Print one JSON object instead of text.")]


@dataclass(frozen=True)
class DeckOptions:
    deck: Path | None
    name: str | None
    element: str | None
    attributes: str | None
    copies: str | None

    @property
    def flags(self) -> list[str]:
        given = {name: value for name, value in vars(self).items() if value is not None}
        return [word for name, value in given.items() for word in (f"--{name}", str(value))]

    def load(self) -> "Deck | None":
        from cardsim._decks.loading import load_deck

        if self.deck is None:
            if self.flags:
                raise InputError(f"{self.flags[0]} is about a deck file. Add --deck FILE.")
            return None
        attributes = self.attributes and [each.strip() for each in self.attributes.split(",")]
        return load_deck(
            self.deck,
            name=self.name,
            element=self.element,
            attributes=attributes or None,
            copies=self.copies,
        )


def plan_from_flags(
    strategies: str | None,
    deck: DeckOptions,
    mode: str | None,
    switches: list[str] | None,
    seed: int | None,
    seats: str | None,
) -> "Plan":
    if strategies is None:
        raise InputError("Name a strategy for each player, such as --strategies greedy,random.")
    settings = [*([] if mode is None else [f"mode={mode}"]), *(switches or ())]
    rules = with_switches(Rules(), parse_switches(settings))
    loaded = deck.load()

    from cardsim._running.plan import make_plan

    seats = "rotate" if seats is None else seats
    return make_plan(strategies, loaded, rules, seed or 0, seats, deck.flags)


def strategy_prints_to_stderr() -> contextlib.AbstractContextManager[object]:
    """Standard output is for results, whatever a strategy prints."""
    return contextlib.redirect_stdout(sys.stderr)


def print_json(data: object) -> None:
    print(json.dumps(data, indent=2, allow_nan=False))
