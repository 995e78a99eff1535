"""What a user may say about a deck's file, and what a deck remembers of that file."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from cardsim._common import Data, Option, check_choice, input_error, not_both

# A header, or a column's number counted from 1.
Column = str | int
# Several, in a list or typed with commas.
Titles = str | Sequence[Column]
# As "Set=base", or by column, with one value or several.
Where = str | Sequence[str] | Mapping[Column, object]
_LISTS = ("attributes", "die", "meant", "sheet", "tiers", "where")
_OPPOSITES = (("element", "no_elements"), ("copies", "no_copies"))


@dataclass(frozen=True, kw_only=True)
class Choices:
    """None and False mean: work it out from the file, and ask if that is unclear."""

    sheet: Column | Sequence[Column] | None = None
    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    name: Column | None = None
    element: Column | None = None
    attributes: Titles | None = None
    copies: Column | None = None
    no_header: bool = False
    no_elements: bool = False
    no_copies: bool = False
    blank_zero: bool = False
    die: Titles | None = None
    where: Where | None = None
    skip_blank: bool = False
    tier: Column | None = None
    tiers: Titles | None = None
    meant: Titles | None = None  # Elements that only look like typos.
    to_fill: bool = False  # Whether values are still to come. Only `fill` and the workbench set it.

    def __post_init__(self) -> None:
        if isinstance(self.sheet, list | tuple) and len(self.sheet) == 1:
            vars(self).update(sheet=self.sheet[0])
        if isinstance(self.where, Mapping):
            conditions = [
                f"{column}={value}"
                for column, values in self.where.items()
                for value in as_list(values)
            ]
            vars(self).update(where=conditions or None)
        for name, given in self.given().items():
            values = as_list(given) if name in _LISTS else [given]
            is_switch = getattr(Choices, name) is False
            if not (given is True if is_switch else values and all(map(_is_column, values))):
                raise input_error(
                    "deck.bad_option",
                    "{option} cannot be {given}.",
                    option=Option(name),
                    given=repr(given),
                )
        check_choice(Option("decimal"), self.decimal or "point", ("point", "comma"))
        for condition in as_list(self.where):
            if not re.match(r"[^=]*[^=!<>]=", str(condition)):
                raise input_error(
                    "deck.bad_where",
                    "{where=} takes a column and a value that it must equal, such as Set=base, "
                    "not {given!r}.",
                    given=condition,
                )
        for column, denial in _OPPOSITES:
            if getattr(self, column) is not None and getattr(self, denial):
                raise not_both(column, denial)

    def __hash__(self) -> int:
        return hash(repr(self))  # Some are lists.

    def given(self) -> Data:
        return {
            name: value
            for name, value in vars(self).items()
            if value is not None and value is not False
        }

    def over(self, earlier: "Choices") -> "Choices":
        """These choices, and the earlier ones where these say nothing."""
        mine = self.given()
        theirs = earlier.given()
        for pair in _OPPOSITES:
            if mine.keys() & pair:
                theirs = {name: value for name, value in theirs.items() if name not in pair}
        return Choices(**theirs | mine)


def as_list(given: object) -> list[Any]:
    """Of an option that takes one value or several."""
    if given is None:
        return []
    return list(given) if isinstance(given, list | tuple) else [given]


def _is_column(value: object) -> bool:
    return bool(value.strip(" ")) if isinstance(value, str) else type(value) is int


class DeckFile(NamedTuple):
    """A deck as the command line gives it. Without a path it is the sample deck."""

    path: Path | None
    choices: Choices

    @property
    def options(self) -> list[Option]:
        given = {"deck": self.path and str(self.path)} | self.choices.given()
        return [Option(name, value) for name, value in given.items() if value is not None]

    @property
    def flags(self) -> list[str]:
        return [word for option in self.options for word in option.words]


class Origin(NamedTuple):
    path: Path  # Of the sheet, even if a description led to it.
    choices: Choices
    digest: str

    def __reduce__(self) -> tuple[Any, ...]:
        """A `WindowsPath` cannot be made on Linux, nor the other way round."""
        return _origin, (self.path.as_posix(), self.choices, self.digest)


def _origin(path: str, choices: Choices, digest: str) -> Origin:
    return Origin(Path(path), choices, digest)


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
