"""What a user can say about how to read a deck. Each is a flag, and a key of a description."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import NamedTuple

from cardsim._common.errors import input_error
from cardsim._common.messages import Option

# A header, or a column's number counted from 1.
Column = str | int


@dataclass(frozen=True, kw_only=True)
class Choices:
    """None and False mean: work it out from the file, and ask if that is unclear."""

    sheet: Column | None = None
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

    def __post_init__(self) -> None:
        for name, value in self.given().items():
            if name in ("attributes", "die"):
                items = value if isinstance(value, list | tuple) else [value]
                is_right = bool(items) and all(map(_is_column, items))
            else:
                is_switch = name.startswith(("no_", "blank_"))
                is_right = isinstance(value, bool) if is_switch else _is_column(value)
            if not is_right:
                raise input_error("deck.bad_option", option=Option(name), given=repr(value))
        if self.decimal not in (None, "point", "comma"):
            raise input_error("deck.bad_decimal", given=self.decimal)
        for column, denial in _OPPOSITES:
            if getattr(self, column) is not None and getattr(self, denial):
                raise input_error("common.not_both", one=Option(column), other=Option(denial))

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
