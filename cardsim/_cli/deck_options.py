"""The flags that say how to read a deck, shared by every command that takes one."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from cardsim._decks.choices import Choices, flag
from cardsim._errors import InputError

if TYPE_CHECKING:
    from cardsim._decks.reading import Reading

_HELP = {
    "name": ("COLUMN", "The column of card names, by header or by number from 1."),
    "element": ("COLUMN", "The column of elements."),
    "attributes": ("A,B,...", "The columns of values."),
    "copies": ("COLUMN", "The column that says how many of each card there are."),
    "no_elements": (None, "Make each card its own element."),
    "no_copies": (None, "No column counts copies."),
    "no_header": (None, "The first row is already a card."),
    "blank_zero": (None, "A blank value means 0."),
    "die": ("A,B,...", "The attribute on each face. Default: one face each."),
    "sheet": ("SHEET", "The workbook's sheet, by name or number."),
    "decimal": ("point|comma", "The decimal mark, where 1,234 could be either."),
    "separator": ("SIGN", "comma, semicolon, tab, space or any one sign."),
    "encoding": ("NAME", "The text's encoding, such as windows-1251."),
}
assert _HELP.keys() == {field.name for field in fields(Choices)}


@dataclass(frozen=True)
class DeckOptions:
    file: Path | None
    choices: Choices

    @property
    def flags(self) -> list[str]:
        words = [] if self.file is None else ["--deck", str(self.file)]
        for name, value in self.choices.given().items():
            words += [flag(name)] if value is True else [flag(name), str(value)]
        return words

    def read(self) -> "Reading | None":
        from cardsim._decks.loading import describe, read_file

        if self.file is None and self.flags:
            raise InputError(f"{self.flags[0]} is about a deck file. Add --deck FILE.")
        return None if self.file is None else read_file(describe(self.file, self.choices))


def _parameter(name: str, kind: Any, default: object, option: Any) -> inspect.Parameter:
    annotation = Annotated[kind, option]
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation
    )


def takes_a_deck(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command all the deck's flags, and hand them to it as its parameter `deck`."""
    deck_help = "A deck file or description. Default: the sample deck."
    added = [
        _parameter("deck", Path | None, None, Option("--deck", metavar="FILE", help=deck_help))
    ]
    for name, (metavar, text) in _HELP.items():
        option = Option(flag(name), metavar=metavar, help=f"Deck: {text}")
        kind: Any = str | None if metavar else bool
        added.append(_parameter(name, kind, None if metavar else False, option))

    @functools.wraps(command)
    def with_deck(deck: Path | None, **arguments: Any) -> None:
        choices = Choices(**{name: arguments.pop(name) for name in _HELP})
        command(deck=DeckOptions(deck, choices), **arguments)

    own = [each for each in inspect.signature(command).parameters.values() if each.name != "deck"]
    signature = inspect.Signature([*own, *added])
    vars(with_deck)["__signature__"] = signature
    with_deck.__annotations__ = {
        name: each.annotation for name, each in signature.parameters.items()
    }
    return with_deck
