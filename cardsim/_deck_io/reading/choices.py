"""What a user can say about how to read a deck. Each is a flag, and a key of a description."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, NamedTuple

from cardsim._common.errors import input_error
from cardsim._common.messages import Option

# A header, or a column's number counted from 1.
Column = str | int
# As "Set=base", or by column, with one value or several.
Where = str | Sequence[str] | Mapping[Column, object]


@dataclass(frozen=True, kw_only=True)
class Choices:
    """None and False mean: work it out from the file, and ask if that is unclear."""

    sheet: Column | Sequence[Column] | None = None
    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    name: Column | None = None
    element: Column | None = None
    attributes: str | Sequence[Column] | None = None
    copies: Column | None = None
    no_header: bool = False
    no_elements: bool = False
    no_copies: bool = False
    blank_zero: bool = False
    die: str | Sequence[str] | None = None
    where: Where | None = None
    skip_blank: bool = False
    tier: Column | None = None
    tiers: str | Sequence[Column] | None = None

    def __post_init__(self) -> None:
        if isinstance(self.sheet, list | tuple) and len(self.sheet) == 1:
            vars(self).update(sheet=self.sheet[0])
        if isinstance(self.where, Mapping):
            pairs = [(column, each) for column, its in self.where.items() for each in as_list(its)]
            vars(self).update(where=[f"{column}={each}" for column, each in pairs] or None)
        for name, value in self.given().items():
            if name in ("attributes", "die", "sheet", "tiers", "where"):
                is_right = bool(as_list(value)) and all(map(_is_column, as_list(value)))
            else:
                is_switch = name.startswith(("no_", "blank_", "skip_"))
                is_right = isinstance(value, bool) if is_switch else _is_column(value)
            if not is_right:
                raise input_error(
                    "deck.bad_option",
                    "{option} cannot be {given}.",
                    option=Option(name),
                    given=repr(value),
                )
        if self.decimal not in (None, "point", "comma"):
            raise input_error(
                "deck.bad_decimal",
                "{decimal=} must be point or comma, not {given!r}.",
                in_python="{decimal=} must be 'point' or 'comma', not {given!r}.",
                given=self.decimal,
            )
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
                raise input_error(
                    "common.not_both",
                    "Give {one} or {other}, not both.",
                    one=Option(column),
                    other=Option(denial),
                )

    def given(self) -> dict[str, object]:
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return {
            name: value
            for name, value in values.items()
            if value is not None and value is not False
        }

    def over(self, earlier: "Choices") -> "Choices":
        """These choices, and the earlier ones where these say nothing."""
        mine, theirs = self.given(), earlier.given()
        for pair in _OPPOSITES:
            if mine.keys() & pair:
                theirs = {name: value for name, value in theirs.items() if name not in pair}
        return Choices(**theirs | mine)  # type: ignore[arg-type]


_OPPOSITES = (("element", "no_elements"), ("copies", "no_copies"))


def as_list(given: object) -> list[Any]:
    """Of an option that takes one value or several."""
    return list(given) if isinstance(given, list | tuple) else [] if given is None else [given]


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
