"""The columns of a table, and finding the one that a user means."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from cardsim._common.errors import input_error, suggestion
from cardsim._common.messages import Option
from cardsim._deck_io.reading import vocabulary as words
from cardsim._deck_io.reading.grid import Cell, Row, as_text
from cardsim._deck_io.reading.numerals import (
    is_nearly_a_number,
    is_number,
    is_placeholder,
    readings,
    split_unit,
)

# `speed [face 2 5]` is an attribute for certain, and on those faces of the die.
_FACES = re.compile(r"(.+) \[(?:faces? (\d{1,3}(?: \d{1,3})*)|no face)\]")
# `tier [common < rare]` gives the order of the tiers.
_ORDER = re.compile(r"(.+?) \[(.+ < .+)\]")


@dataclass(eq=False)
class Column:
    index: int
    header: str
    cells: list[Cell]
    faces: list[int] | None = None
    order: list[str] | None = None  # Of tiers.

    @property
    def title(self) -> str:
        return self.header or f"column {self.index + 1}"

    @cached_property
    def word(self) -> str:
        return "" if self.faces is not None else words.word(self.header)

    @cached_property
    def filled(self) -> list[Cell]:
        return [cell for cell in self.cells if cell is not None]

    @cached_property
    def numbers(self) -> list[Decimal | None]:
        """Roughly: the decimal mark is settled later."""
        return [next(iter(readings(split_unit(cell)[0]).values()), None) for cell in self.cells]

    @cached_property
    def is_numeric(self) -> bool:
        """Whether it is meant to hold numbers, even if some cells fail to."""
        if self.word in words.TEXT:
            return bool(self.filled) and all(map(is_number, self.filled))
        if self.filled and all(map(is_number, self.filled[: len(self.filled) // 3 + 1])):
            return True
        meant = sum(is_number(cell) or is_nearly_a_number(cell) for cell in self.filled)
        missing = sum(map(is_placeholder, self.filled))
        if not meant:
            return any(str(cell).startswith("#") for cell in self.filled) and missing == len(
                self.filled
            )
        return 3 * meant >= len(self.filled) - missing

    @property
    def is_whole(self) -> bool:
        known = [number for number in self.numbers if number is not None]
        return bool(known) and all(each >= 0 and each == each.to_integral_value() for each in known)

    @property
    def is_distinct(self) -> bool:
        return len(set(self.filled)) == len(self.filled)

    @property
    def is_numbering(self) -> bool:
        return self.is_whole and self.is_distinct and len(self.filled) > len(self.cells) / 2

    @property
    def is_identifier(self) -> bool:
        """`Acid` ends as `SETID` does, so there the rest of the header or the values must agree."""
        if self.word in words.IDENTIFIER or re.search(r"^id | (id|#)$", self.word):
            return True
        if self.word == (owner := self.word.removesuffix("id")) or self.word in words.NO_IDENTIFIER:
            return False
        known = [number for number in self.numbers if number is not None]
        is_a_run = self.is_whole and (
            known == sorted(known) or max(known) - min(known) < len(known)
        )
        are_codes = not any(map(is_number, self.filled))
        return owner in words.IDENTIFIED or (self.is_distinct and (is_a_run or are_codes))


def make_columns(header: Row | None, rows: list[Row]) -> list[Column]:
    columns = []
    for index in range(max(len(row.cells) for row in (*rows, *filter(None, [header])))):
        column = Column(
            index, as_text(header.at(index)) if header else "", [r.at(index) for r in rows]
        )
        if marked := _FACES.fullmatch(column.header):
            column.header, column.faces = marked[1], [int(n) for n in (marked[2] or "").split()]
        elif (marked := _ORDER.fullmatch(column.header)) and words.word(marked[1]) in words.TIER:
            column.header, column.order = marked[1], marked[2].split(" < ")
        columns.append(column)
    return columns


def split_titles(given: str | Sequence[str | int], titles: Sequence[str]) -> list[str | int]:
    """A list typed with commas, in which a title may hold commas itself."""
    if not isinstance(given, str):
        return list(given)

    known, parts = set(map(words.bare, titles)), given.split(",")
    found: list[str | int] = []
    while parts:
        size = next(
            (n for n in range(len(parts), 1, -1) if words.bare(",".join(parts[:n])) in known), 1
        )
        found.append(",".join(parts[:size]).strip())
        parts = parts[size:]
    return found


def find_column(columns: list[Column], given: str | int, option: str) -> Column:
    """By its header as it is, then without letter case, then without accents, or by its number."""
    for plain in (str, words.key, words.bare) if isinstance(given, str) else ():
        matches = [column for column in columns if plain(column.title) == plain(str(given))]
        if len(matches) > 1:
            numbers = [column.index + 1 for column in matches]
            raise input_error(
                "deck.ambiguous_column",
                "Several columns are called {title!r}. Give a number: {numbers:or}.",
                title=given,
                numbers=numbers,
            )
        if matches:
            return matches[0]
    if re.fullmatch(r"\d{1,4}", str(given)) and 1 <= int(given) <= len(columns):
        return columns[int(given) - 1]
    titles = [column.title for column in columns]
    known = [f"{number} {title}" for number, title in enumerate(titles, 1)]
    hint = suggestion(str(given), titles)
    raise input_error(
        "deck.no_such_column",
        "It has no column {given!r} for {option}. {hint} Its columns are: {known}.",
        given=given,
        option=Option(option),
        hint=hint,
        known=known,
    )
