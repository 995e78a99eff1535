"""A table of cells, whatever file it came from."""

import numbers
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import NamedTuple

from cardsim._common.errors import input_error
from cardsim._common.messages import Message
from cardsim._game.cards import MAX_CARDS

MAX_FILE_BYTES = 20 * 2**20
MAX_COLUMNS = 256
# Room for titles, totals and notes around the largest deck.
MAX_ROWS = MAX_CARDS + 1000
# A spreadsheet's own limit; its export may end in that many empty rows.
MAX_LINES = 2**20

# Clean text, a number that the file itself calls one, or None for a blank.
Cell = str | int | float | Decimal | None
# A row's number as the user sees it, and a column's index from 0.
Place = tuple[int, int]
JsonPath = tuple[str | int, ...]
# By row: the keys and positions that lead to its card, and on from there to each of its cells.
JsonPaths = dict[int, tuple[JsonPath, dict[int, JsonPath]]]
# Stands for a list or an object in a cell.
NESTED = "(a list or an object)"
UNCALCULATED = "#UNCALCULATED"  # Stands for a formula that was saved without its value.
SPACE = " "  # As a separator.

_INVISIBLE = re.compile("[\x00\u200b\ufeff\u00ad]")
# How .xlsx spells a line break or a space. Its readers leave that in, and so it reaches DataFrames.
_ESCAPED = re.compile("_x(00[01][0-9A-F]|0020)_")


class Row(NamedTuple):
    number: int  # As the user's program shows it.
    cells: list[Cell]  # Without trailing blanks.
    width: int  # With them.
    sheet: str | None = None  # Only if the deck has several.

    def at(self, column: int) -> Cell:
        return self.cells[column] if column < len(self.cells) else None

    @property
    def filled(self) -> list[Cell]:
        return [cell for cell in self.cells if cell is not None]


@dataclass
class Grid:
    """The rows that hold anything."""

    rows: list[Row]
    sheet: str | None = None
    separator: str | None = None  # Of a text file.
    # For JSON and DataFrames, whose first row is the header for certain and the rest cards.
    is_records: bool = False
    notes: list[Message] = field(default_factory=list)
    paths: JsonPaths | None = None
    groups: dict[int, JsonPath] = field(default_factory=dict)  # By column: what it is nested in.


def clean(value: object) -> Cell:
    if value is None or (type(value) is str and value.isascii() and value.isalnum()):
        return value
    if isinstance(value, list | dict):
        return NESTED
    if not isinstance(value, str | bool):
        if isinstance(value, numbers.Integral):
            return int(value)
        if isinstance(value, Decimal):
            return value
        if isinstance(value, numbers.Real):
            return float(value)
    text = _ESCAPED.sub(lambda escape: chr(int(escape[1], 16)), str(value))
    text = _INVISIBLE.sub("", text.encode("utf-8", "replace").decode())
    return " ".join(unicodedata.normalize("NFC", text).split()) or None


def as_text(cell: Cell) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return "" if cell is None else str(cell)


def cell_name(row: int, column: int) -> str:
    """As a spreadsheet shows it: row 2 and column 0 are A2."""
    return f"{_letters(column)}{row}"


def _letters(index: int) -> str:
    return (_letters(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)


def collect_rows(numbered: Iterable[tuple[int, Sequence[object]]]) -> list[Row]:
    """Stops as soon as a limit is passed, so that the rest of a huge table is never read."""
    rows: list[Row] = []
    for number, values in numbered:
        has_content = _has_content(values)
        if number > MAX_LINES or (has_content and len(rows) == MAX_ROWS):
            raise input_error(
                "deck.too_many_rows",
                "It has more than {count:,} row; the limit for a deck is {limit:,} cards.",
                "It has more than {count:,} rows; the limit for a deck is {limit:,} cards.",
                count=number - 1,
                limit=MAX_CARDS,
            )
        if not has_content:
            continue
        if _has_content(values[MAX_COLUMNS:]):
            raise input_error(
                "deck.row_too_wide",
                "Row {row} is past the limit of {count} column.",
                "Row {row} is past the limit of {count} columns.",
                row=number,
                count=MAX_COLUMNS,
            )
        cells = [clean(value) for value in values[:MAX_COLUMNS]]
        while cells and cells[-1] is None:
            cells.pop()
        rows.append(Row(number, cells, len(values)))
    return [row for row in rows if row.cells]


def record_grid(header: Sequence[object], cards: Sequence[Sequence[object]]) -> Grid:
    rows = [
        Row(number, list(map(clean, values)), len(header))
        for number, values in enumerate([header, *cards])
    ]
    return Grid([row for row in rows if row.filled], is_records=True)


def check_size(cards: int, columns: int) -> None:
    if cards > MAX_CARDS:
        raise input_error(
            "deck.too_many_cards",
            "It has {count:,} card; the limit for a deck is {limit:,}.",
            "It has {count:,} cards; the limit for a deck is {limit:,}.",
            count=cards,
            limit=MAX_CARDS,
        )
    if columns > MAX_COLUMNS:
        raise input_error(
            "deck.too_many_columns",
            "It is past the limit of {count} column.",
            "It is past the limit of {count} columns.",
            count=MAX_COLUMNS,
        )


def _has_content(values: Sequence[object]) -> bool:
    return values.count(None) < len(values) and values.count("") < len(values)
