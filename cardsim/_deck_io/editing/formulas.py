"""Which cells a workbook's formulas fill and read."""

import bisect
import itertools
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from openpyxl.formula.tokenizer import Token, Tokenizer, TokenizerError
from openpyxl.utils.cell import range_boundaries

from cardsim._common.messages import Message
from cardsim._deck_io.reading.grid import MAX_LINES, Place, cell_name

_LAST_COLUMN = 2**14 - 1
_CELL, _COLUMN, _ROW = r"\$?[A-Z]{1,3}\$?\d+", r"\$?[A-Z]{1,3}", r"\$?\d+"
_RANGE = re.compile(rf"{_CELL}(?::{_CELL})*|{_COLUMN}:{_COLUMN}|{_ROW}:{_ROW}", re.IGNORECASE)
_SHEET = re.compile(r"('(?:[^']|'')+'|(?:\[\d+\])?[^'!\[]*)!")
_NAME = re.compile(r"([\w.\\?]*)(\[.*\])?", re.DOTALL)
_TABLE_PART = re.compile(r"\[((?:'.|[^\[\]'])*)\]", re.DOTALL)
# What these read is worked out as they run.
_VOLATILE = frozenset({"INDIRECT", "OFFSET", "EVALUATE", "MULTIPLE.OPERATIONS"})
# These stretch their last range to the size of their first.
_STRETCHING = frozenset({"SUMIF", "AVERAGEIF"})


class Area(NamedTuple):
    """Rows count from 1 and columns from 0; both ends are included."""

    top: int
    left: int
    bottom: int
    right: int

    @classmethod
    def parse(cls, text: str) -> "Area":
        corners = [range_boundaries(corner)[:2] for corner in text.split(":")]
        columns = [column - 1 for column, _ in corners if column] or [0, _LAST_COLUMN]
        rows = [row for _, row in corners if row] or [1, MAX_LINES]
        return cls(min(rows), min(columns), max(rows), max(columns))

    def __str__(self) -> str:
        return f"{cell_name(self.top, self.left)}:{cell_name(self.bottom, self.right)}"

    @property
    def is_one_cell(self) -> bool:
        return (self.top, self.left) == (self.bottom, self.right)


_EVERYWHERE = Area(1, 0, MAX_LINES, _LAST_COLUMN)
Areas = Iterator[tuple[str, Area]]  # Each with its sheet.
Address = tuple[str, Place]


class Formula(NamedTuple):
    sheet: str
    fills: Area
    text: str  # As .xlsx has it, without the equals sign.


class NamedTable(NamedTuple):
    sheet: str
    area: Area
    columns: list[str]  # Case-folded.


@dataclass
class Formulas:
    """Names are case-folded. A defined name's key starts with its sheet, if it has one."""

    sheets: list[str] = field(default_factory=list)
    formulas: list[Formula] = field(default_factory=list)
    names: dict[tuple[str | None, str], str] = field(default_factory=dict)
    tables: dict[str, NamedTable] = field(default_factory=dict)
    merged: list[tuple[str, Area]] = field(default_factory=list)


class _UnknowableError(Exception):
    """Holds what a formula uses that hides which cells it reads."""


class _Cells:
    """Some cells of a workbook, to be asked which of them lie in an area."""

    def __init__(self, cells: Iterable[Address]) -> None:
        self._rows: dict[str, dict[int, list[int]]] = {}  # By sheet and column, in order.
        for cell in cells:
            self.add(cell)

    def add(self, cell: Address) -> None:
        sheet, (row, column) = cell
        bisect.insort(self._rows.setdefault(sheet, {}).setdefault(column, []), row)

    def within(self, sheet: str, area: Area, take: bool = False) -> Iterator[Address]:
        for column, rows in self._rows.get(sheet, {}).items():
            if area.left <= column <= area.right:
                inside = slice(bisect.bisect_left(rows, area.top), bisect.bisect(rows, area.bottom))
                yield from ((sheet, (row, column)) for row in rows[inside])
                if take:
                    del rows[inside]


def locked_cells(book: Formulas, cells: Collection[Address]) -> dict[Address, Message]:
    """Of the cells that the deck is read from: those that must stay as they are, and why.

    A cell that feeds a formula among them is one, since editing it would change the deck twice.
    """
    free, locked = _Cells(cells), dict[Address, Message]()

    def lock(sheet: str, area: Area, reason: Message) -> None:
        locked.update(dict.fromkeys(free.within(sheet, area, take=True), reason))

    filling = {cell: formula for formula in book.formulas for cell in _filled(formula)}
    pending = [(filling[cell], cell) for cell in cells if cell in filling]
    for formula, _ in pending:
        lock(formula.sheet, formula.fills, Message("editing.is_formula", "it is a formula"))
    for sheet, area in book.merged:
        for hidden in (area._replace(top=area.top + 1), area._replace(left=area.left + 1)):
            lock(sheet, hidden, Message("editing.is_merged", "it is merged into another cell"))
    unseen = _Cells(filling.keys() - {*cells})
    for formula, (home, place) in pending:  # It grows as formulas are found to read others.
        areas, cause = _read_by(book, formula)
        facts = {"cell": cell_name(*place), "sheet": home}
        if cause:
            why = Message(
                "editing.formula_may_feed",
                "the deck takes cell {cell} of {sheet!r} from a formula that uses {cause}, and so "
                "may read any cell",
                cause=cause,
                **facts,
            )
        else:
            why = Message(
                "editing.feeds_formula",
                "the deck takes cell {cell} of {sheet!r} from a formula that reads it",
                **facts,
            )
        for sheet, area in areas:
            lock(sheet, area, why)
            pending += [
                (filling[cell], (home, place)) for cell in unseen.within(sheet, area, take=True)
            ]
    return locked


def stale_cells(book: Formulas, edited: Collection[Address]) -> list[Address]:
    """Those whose stored value may be wrong after the edits."""
    changed = _Cells(edited)
    stale: list[Address] = []
    waiting = [(formula, _read_by(book, formula)[0]) for formula in book.formulas if edited]
    while True:
        unchanged = []
        for formula, areas in waiting:
            if any(any(changed.within(sheet, area)) for sheet, area in areas):
                for cell in _filled(formula):
                    changed.add(cell)
                    stale.append(cell)
            else:
                unchanged.append((formula, areas))
        if len(unchanged) == len(waiting):
            return stale
        waiting = unchanged


def _filled(formula: Formula) -> Iterator[Address]:
    top, left, bottom, right = formula.fills
    places = itertools.product(range(top, bottom + 1), range(left, right + 1))
    return ((formula.sheet, place) for place in itertools.islice(places, MAX_LINES))


def _read_by(book: Formulas, formula: Formula) -> tuple[list[tuple[str, Area]], object]:
    """Everything, with the cause, if it cannot be known."""
    try:
        return [*_Tracer(book, formula).areas(formula.text)], None
    except _UnknowableError as cause:
        return [(sheet, _EVERYWHERE) for sheet in book.sheets], cause.args[0]


class _Tracer:
    """Finds what one formula reads."""

    def __init__(self, book: Formulas, formula: Formula) -> None:
        self._book, self._formula = book, formula
        self._followed: set[tuple[str | None, str]] = set()

    def areas(self, text: str, is_in_name: bool = False) -> Areas:
        try:
            tokens = Tokenizer("=" + text).items
        except (TokenizerError, IndexError):
            raise _UnknowableError(
                Message("editing.unknown_notation", "a notation that cardsim does not know")
            ) from None
        calls: list[tuple[str, list[list[Token]]]] = []  # Open brackets, with their arguments.
        for token in tokens:
            if token.subtype == Token.OPEN:
                function = token.value[:-1].upper()
                if function in _VOLATILE:
                    raise _UnknowableError(function)
                if ":" in function:
                    raise _UnknowableError(
                        Message("editing.calculated_range", "a range with a calculated end")
                    )
                yield from self._named(function.casefold(), self._formula.sheet)
                calls.append((function, [[]]))
            elif token.subtype == Token.CLOSE and calls:
                function, arguments = calls.pop()
                if function in _STRETCHING and len(arguments) == 3:
                    yield from self._stretched(arguments[0], arguments[2], is_in_name)
            elif token.subtype == Token.ARG and calls:
                calls[-1][1].append([])
            elif token.subtype == Token.RANGE:
                yield from self._referred(token.value, is_in_name)
                if calls:
                    calls[-1][1][-1].append(token)

    def _stretched(self, first: list[Token], last: list[Token], is_in_name: bool) -> Areas:
        ranges = [token.value.rpartition("!")[2] for token in first]
        for model in map(Area.parse, filter(_RANGE.fullmatch, ranges)):
            for token in last:
                for sheet, (top, left, _, _) in self._referred(token.value, is_in_name):
                    height, width = model.bottom - model.top, model.right - model.left
                    yield sheet, Area(top, left, top + height, left + width)

    def _referred(self, reference: str, is_in_name: bool) -> Areas:
        sheets, rest = [self._formula.sheet], reference
        if "#REF!" in reference:
            return
        if prefix := _SHEET.match(reference):
            sheets = self._sheets(prefix[1])
            rest = reference[prefix.end() :].replace(":" + prefix[0], ":")
        if _RANGE.fullmatch(rest) and not self._is_defined(rest):
            area = _wherever_used(rest) if is_in_name else Area.parse(rest)
            yield from ((sheet, area) for sheet in sheets)
        elif (named := _NAME.fullmatch(rest)) is None:
            raise _UnknowableError(
                Message(
                    "editing.unknown_reference",
                    "the reference {reference}",
                    reference=reference[:40],
                )
            )
        elif named[2] or named[1].casefold() in self._book.tables:
            yield from self._in_table(named[1].casefold(), named[2] or "")
        else:
            for sheet in sheets:
                yield from self._named(named[1].casefold(), sheet)

    def _is_defined(self, name: str) -> bool:
        """A name such as Zzz1 looks like a cell, but lies past the last column."""
        key = name.casefold()
        is_known = key in self._book.tables or (None, key) in self._book.names
        return is_known and Area.parse(name).left > _LAST_COLUMN

    def _sheets(self, prefix: str) -> list[str]:
        """None for another workbook; several for a span such as First:Last."""
        if prefix.startswith("'"):
            prefix = prefix[1:-1].replace("''", "'")
        prefix = prefix.removeprefix("[0]")
        if not prefix:
            return [self._formula.sheet]
        ends = prefix.casefold().split(":")
        places = [index for index, name in enumerate(self._book.sheets) if name.casefold() in ends]
        return self._book.sheets[places[0] : places[-1] + 1] if places else []

    def _named(self, name: str, sheet: str) -> Areas:
        key = (sheet, name) if (sheet, name) in self._book.names else (None, name)
        if key in self._book.names and key not in self._followed:
            self._followed.add(key)
            yield from self.areas(self._book.names[key], is_in_name=True)

    def _in_table(self, name: str, selection: str) -> Areas:
        parts = [
            re.sub("'(.)", r"\1", part).removeprefix("@").casefold()
            for part in _TABLE_PART.findall(selection)
        ]
        for title, table in self._book.tables.items():
            if name in (title, ""):
                area, fills = table.area, self._formula.fills
                if chosen := [
                    index
                    for index, column in enumerate(table.columns, area.left)
                    if column in parts
                ]:
                    area = area._replace(left=min(chosen), right=max(chosen))
                if "#this row" in parts or selection.startswith("[@"):
                    area = area._replace(top=fills.top, bottom=fills.bottom)
                if {*parts} & {"#headers", "#totals"} and "#data" not in parts:
                    continue
                yield table.sheet, area


def _wherever_used(reference: str) -> Area:
    """In a defined name, a row or a column without $ moves with the formula that uses it."""
    area = Area.parse(reference)
    if re.search(r"(?<![$\d])\d", reference):
        area = area._replace(top=1, bottom=MAX_LINES)
    if re.search(r"(?<![$A-Za-z])[A-Za-z]", reference):
        area = area._replace(left=0, right=_LAST_COLUMN)
    return area
