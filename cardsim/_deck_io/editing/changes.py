"""What is to change in a table, the typed totals that follow, and changing a workbook so."""

import itertools
import re
from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator, Mapping
from decimal import Decimal
from typing import NamedTuple

from cardsim._game import MAX_DECIMALS, decimal_places

from ..formats.workbooks import workbook_format
from ..reading.columns import STATISTICS, Column, Numbers, Statistic, agrees, row_total
from ..reading.grid import (
    MAX_LINES,
    Cell,
    Content,
    NewValue,
    Row,
    as_text,
    cell_name,
    quantity_in,
    typed_decimals,
)
from ..reading.table import Table
from ..spreadsheets.ods import Ods
from ..spreadsheets.workbook import BROKEN, Address, Shift, Workbook, filled_down
from ..spreadsheets.xlsx import Xlsx


class Line(NamedTuple):
    """A row of the file, or one that is added below it."""

    sheet: str | None  # Only if the deck has several.
    row: int
    below: int = 0  # From 1, for those that are added.

    @classmethod
    def of(cls, row: Row) -> "Line":
        return cls(row.sheet, row.number)


Cells = dict[tuple[Line, Column], Decimal | str]

# A way to sum up a column: a statistic, the rows that it takes, and any column that weighs them.
_Way = tuple[Statistic, range, Column | None]


class Changes(NamedTuple):
    edited: Cells
    following: Cells  # Those that only follow from the edits, such as totals. They are not marked.
    removed: set[Line]


class SheetEdit(NamedTuple):
    """The changes to one sheet, by its own columns."""

    sheet: str
    cards: list[Line]  # Those that the file has.
    columns: set[int]  # Those that belong to the cards, and not to something beside them.
    cells: dict[Line, dict[int, Content]]
    marked: set[tuple[Line, int]]  # Among the cells.
    deleted: list[Line]  # In rising order.

    @property
    def added(self) -> list[Line]:
        return sorted(line for line in self.cells if line.below)


def updated_totals(table: Table, changes: Changes, copies: Column | None) -> Cells:
    """Each total that was right before the changes, as it must be after them."""
    before = {Line.of(row): _numbers(table, row) for row in table.cards}
    after = {line: dict(before[line]) for line in before if line not in changes.removed}
    for (line, column), new in changes.edited.items():
        if isinstance(new, Decimal):
            after.setdefault(line, {})[column] = new

    totals: Cells = {}
    for line, column, new in _totals_beside(table, before, after):
        totals[line, column] = after[line][column] = new
    for row in table.totals:
        for column, new in _totals_below(table, row, before, after, copies):
            totals[Line.of(row), column] = new
    return totals


def _numbers(table: Table, row: Row) -> dict[Column, Decimal]:
    numbers = {column: quantity_in(column.at(row), table.decimal_mark) for column in table.columns}
    return {column: number for column, number in numbers.items() if number is not None}


def _totals_beside(
    table: Table, before: Mapping[Line, Numbers], after: Mapping[Line, Numbers]
) -> Iterator[tuple[Line, Column, Decimal]]:
    unplayed = [column for column in table.roles.left_out if column.is_numeric]
    for column in unplayed:
        # It may also sum up columns that are not played.
        summed = [other for other in table.columns if other in (*table.roles.attributes, *unplayed)]
        summed.remove(column)
        if total := row_total(column, table.roles.attributes) or row_total(column, summed):
            for line, numbers in after.items():
                old = before[line._replace(below=0)]
                typed = old.get(column)
                was = total.of(old)
                now = total.of(numbers)
                if typed is not None and (line.below or (agrees(typed, was) and now != was)):
                    yield line, column, _as_precisely(now, typed, was)


def _totals_below(
    table: Table,
    row: Row,
    before: Mapping[Line, Numbers],
    after: Mapping[Line, Numbers],
    copies: Column | None,
) -> Iterator[tuple[Column, Decimal]]:
    """A row of totals takes all the cards, or those since an earlier such row."""
    earlier = [total.number for total in table.totals if total.sheet == row.sheet]
    spans = [range(top, row.number) for top in (0, *earlier) if top < row.number]
    if all(line.row > row.number for line in before if line.sheet == row.sheet):
        spans = [range(MAX_LINES)]

    def summed_up(way: _Way, column: Column, lines: Mapping[Line, Numbers]) -> Decimal:
        statistic, span, weight = way
        values = []
        for line, numbers in lines.items():
            # Under text, it may be a count.
            if (
                line.sheet == row.sheet
                and line.row in span
                and (column in numbers or not column.is_numeric)
            ):
                times = numbers.get(weight, 1) if weight and weight is not column else 1
                values += [numbers.get(column, Decimal(1))] * int(times)
        return Decimal(statistic(values or [Decimal()]))

    # Above the header, a version's number could pass for a maximum, so only sums and counts do.
    ways = itertools.product(
        STATISTICS if row in table.rows else STATISTICS[:2], spans, (copies, None)
    )
    typed = _numbers(table, row)
    right_in = {
        way: [column for column in typed if agrees(typed[column], summed_up(way, column, before))]
        for way in ways
    }
    # One cell may be right by chance, so the way that suits most of the row comes first.
    for way in sorted(right_in, key=lambda way: -len(right_in[way])):
        for column in typed.keys() & right_in[way]:
            old = typed.pop(column)
            was = summed_up(way, column, before)
            now = summed_up(way, column, after)
            if now != was:
                yield column, _as_precisely(now, old, was)


def _as_precisely(now: Decimal, typed: Decimal, was: Decimal) -> Decimal:
    """A total that was rounded is rounded alike, and an endless one to two decimals."""
    places = min(typed_decimals(typed), MAX_DECIMALS)
    if typed == was:
        places = MAX_DECIMALS if decimal_places(now) <= MAX_DECIMALS else max(places, 2)
    return round(now, places)


class EditedWorkbook(NamedTuple):
    content: bytes
    uncalculated: int = 0  # How many formulas are left without a stored value.
    broken: Collection[Address] = ()  # The formulas that named a cell of a removed card.


def open_workbook(content: bytes) -> Workbook:
    return (Ods if workbook_format(content) == ".ods" else Xlsx)(content)


def edit_workbook(
    content: bytes,
    edits: Iterable[SheetEdit],
    of_cards: Collection[Address],
    filled: Mapping[Address, Cell],
) -> EditedWorkbook:
    """`of_cards` are the cells that the deck is read from, and `filled` is what its sheets held."""
    book = open_workbook(content)
    misjudged = book.misjudged()
    old_formulas = book.formulas()
    moves = {address: address for address in old_formulas}  # Where each formula has gone.
    for edit in edits:
        for shift in _edit_sheet(book, edit, of_cards, filled):
            book.shift(shift)
            moves = {old: moved for old, now in moves.items() if (moved := shift.cell(now))}

    broken = []
    formulas = book.formulas()
    for old, now in moves.items():
        if BROKEN in formulas.get(now, "") and BROKEN not in old_formulas[old]:
            if old in of_cards:  # The card keeps the value that it had from the removed one.
                book.put(now, _as_content(filled.get(old)), now.row)
                book.mark(now)
            else:
                broken.append(now)

    values = book.calculated()
    for old in misjudged:
        if moves.get(old) in values:
            # A card's stored value stays right, since all that it reads is locked.
            values[moves[old]] = book.stored(moves[old]) if old in of_cards else None
    book.store(
        {
            address: value
            for address, value in values.items()
            if value is None or value != book.stored(address)
        }
    )
    return EditedWorkbook(book.content(), list(values.values()).count(None), broken)


def _as_content(cell: Cell) -> Content:
    return cell if isinstance(cell, str | None) else NewValue(Decimal(as_text(cell)), cell)


def _edit_sheet(
    book: Workbook, edit: SheetEdit, of_cards: Collection[Address], filled: Mapping[Address, Cell]
) -> Iterator[Shift]:
    """Rows are added first, since the cards that they copy may then be marked or deleted.

    It yields each shift of rows, which the caller must make before it goes on.
    """
    sheet, cards, columns, cells, marked, deleted = edit
    added = edit.added
    rows = {line: line.row + bisect_right(added, line) for line in (*cards, *cells)}
    gone = deleted + [line for line in cells if not any(cells[line].values())]
    if added or gone:
        yield Shift(sheet, columns, added=[line.row for line in added])
    formulas = book.formulas()
    for line, contents in cells.items():
        for column, content in contents.items():
            book.put(Address(sheet, rows[line], column), content, rows[cards[0]])
    # Afterwards, since a new cell takes its style from the first card's, which may be marked.
    for line, column in sorted(marked):
        book.mark(Address(sheet, rows[line], column))

    def keep_counting(column: int) -> None:
        """Where most cards count on from the card before, as with =A2+1, all go on doing so."""

        def address(line: Line) -> Address:
            return Address(sheet, rows[line], column)

        def pattern_for(row: int) -> str:
            return rf"\b{cell_name(row, column)}\b"

        counts_from = {
            line: rows[above]
            for above, line in itertools.pairwise(cards)
            if re.search(pattern_for(rows[above]), formulas.get(address(line), ""))
        }
        # The cell that starts a count goes to the first of its cards that stays.
        start = None
        previous = 0
        for line in sorted(cards + added) if 2 * len(counts_from) > len(cards) else ():
            if not (line.below or line in counts_from):
                start = line
            if line in gone:
                continue
            model = start or (line if line in counts_from else min(counts_from))
            if offset := rows[line] - rows[model]:
                old = filled.get(Address(sheet, model.row, column))
                book.put(address(line), _as_content(old), rows[model])
            if formula := filled_down(formulas.get(address(model), ""), book.syntax, offset):
                if not start:
                    link = pattern_for(counts_from[model] + offset)
                    formula = re.sub(link, cell_name(previous, column), formula)
                book.put_formula(address(line), formula)
            start = None
            previous = rows[line]

    for column in columns if added or gone else ():
        if Address(sheet, cards[0].row, column) not in of_cards:
            keep_counting(column)
    if deleted:
        yield Shift(sheet, columns, deleted=[rows[line] for line in deleted])
