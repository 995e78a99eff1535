"""What is to change in a table, whatever its format, and the typed totals that change with it."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from typing import NamedTuple

from cardsim._deck_io.reading.columns import Column
from cardsim._deck_io.reading.grid import Place, Row, quantity_in, typed_decimals
from cardsim._deck_io.reading.table import Table
from cardsim._deck_io.reading.totals import STATISTICS, Numbers, Statistic, agrees, row_total
from cardsim._deck_io.spreadsheets.references import Shift
from cardsim._deck_io.typed_numbers import Content
from cardsim._game.cards import MAX_DECIMALS, decimal_places


class Line(NamedTuple):
    """A row of the file, or one that is added below it."""

    sheet: str | None  # Only if the deck has several.
    row: int
    below: int = 0  # From 1, for those that are added.

    @classmethod
    def of(cls, row: Row) -> "Line":
        return cls(row.sheet, row.number)


Cells = dict[tuple[Line, Column], Decimal | str]


class Changes(NamedTuple):
    edited: Cells
    following: Cells  # Those that only follow from the edits, such as totals. They are not marked.
    removed: set[Line]


class SheetEdit(NamedTuple):
    """The changes to one sheet, by its own rows and columns."""

    cells: dict[int, dict[int, Content]]
    added: list[dict[int, Content]]
    shift: Shift
    marked: set[Place]  # Among the cells.


def updated_totals(table: Table, changes: Changes, copies: Column | None) -> Cells:
    """Each total that was right before the changes, as it must be after them."""
    before = {Line.of(row): _numbers(table, row) for row in table.cards}
    after = {line: dict(numbers) for line, numbers in before.items()}
    for (line, column), new in changes.edited.items():
        if isinstance(new, Decimal):
            after.setdefault(line, {})[column] = new
    after = {line: numbers for line, numbers in after.items() if line not in changes.removed}

    totals = dict(_totals_beside(table, before, after))
    for (line, column), new in totals.items():
        after[line][column] = new
    for row in table.totals:
        for column, new in _totals_below(table, row, before, after, copies):
            totals[Line.of(row), column] = new
    return dict(totals)


def _numbers(table: Table, row: Row) -> dict[Column, Decimal]:
    numbers = {column: quantity_in(column.at(row), table.decimal_mark) for column in table.columns}
    return {column: number for column, number in numbers.items() if number is not None}


def _totals_beside(
    table: Table, before: Mapping[Line, Numbers], after: Mapping[Line, Numbers]
) -> Iterator[tuple[tuple[Line, Column], Decimal]]:
    unplayed = [column for column in table.roles.left_out if column.is_numeric]
    for column in unplayed:
        # It may also sum up columns that are not played.
        summed = [other for other in table.columns if other in (*table.roles.attributes, *unplayed)]
        summed.remove(column)
        if total := row_total(column, table.roles.attributes) or row_total(column, summed):
            for line, numbers in after.items():
                old = before[line._replace(below=0)]
                typed, was, now = old.get(column), total.of(old), total.of(numbers)
                if typed is not None and (line.below or (agrees(typed, was) and now != was)):
                    yield (line, column), _as_precisely(now, typed, was)


class _Way(NamedTuple):
    """A way to sum up a column."""

    statistic: Statistic
    below_row: int  # It takes the rows below this one.
    counts_copies: bool


def _totals_below(
    table: Table,
    row: Row,
    before: Mapping[Line, Numbers],
    after: Mapping[Line, Numbers],
    copies: Column | None,
) -> Iterator[tuple[Column, Decimal]]:
    """A row of totals takes all the cards, or those since an earlier such row."""
    earlier = [total.number for total in table.totals if total.sheet == row.sheet]
    tops = sorted({0, *(number for number in earlier if number < row.number)})
    is_above_all = all(line.row > row.number for line in before if line.sheet == row.sheet)

    def summed_up(way: _Way, column: Column, lines: Mapping[Line, Numbers]) -> Decimal:
        values: list[Decimal] = []
        for line, numbers in lines.items():
            is_taken = is_above_all or way.below_row < line.row < row.number
            if is_taken and line.sheet == row.sheet and numbers:
                is_weighted = way.counts_copies and copies and column is not copies
                weight = int(numbers.get(copies, 1)) if copies and is_weighted else 1
                if column in numbers or not column.is_numeric:  # Under text, it may be a count.
                    values += [numbers.get(column, Decimal(1))] * weight
        return way.statistic(values or [Decimal()])

    typed = _numbers(table, row)
    right_in: dict[_Way, Sequence[Column]] = {}
    for way in itertools.starmap(_Way, itertools.product(STATISTICS, tops, (True, False))):
        right_in[way] = [
            column for column in typed if agrees(typed[column], summed_up(way, column, before))
        ]
    # One cell may be right by chance, so the way that suits most of the row comes first.
    ways = sorted(right_in, key=lambda way: -len(right_in[way]))
    for column, old in typed.items():
        for way in itertools.islice((way for way in ways if column in right_in[way]), 1):
            was, now = summed_up(way, column, before), summed_up(way, column, after)
            if now != was:
                yield column, _as_precisely(now, old, was)


def _as_precisely(now: Decimal, typed: Decimal, was: Decimal) -> Decimal:
    """A total that was rounded is rounded alike, and an endless one to two decimals."""
    places = min(typed_decimals(typed), MAX_DECIMALS)
    if typed == was:
        places = MAX_DECIMALS if decimal_places(now) <= MAX_DECIMALS else max(places, 2)
    return round(now, places)
