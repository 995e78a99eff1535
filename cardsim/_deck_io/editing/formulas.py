"""Which cells a workbook's formulas fill and read."""

import bisect
import re
from collections.abc import Collection, Iterator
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
_ROAMING = frozenset({"INDIRECT", "OFFSET", "EVALUATE", "MULTIPLE.OPERATIONS"})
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


_EVERYWHERE = Area(1, 0, MAX_LINES, _LAST_COLUMN)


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


def locked_places(book: Formulas, sheet: str, places: Collection[Place]) -> dict[Place, Message]:
    """Those of the places on this sheet that must stay as they are, each with the reason."""
    free: dict[int, list[int]] = {}
    for row, column in sorted(places):
        free.setdefault(column, []).append(row)
    locked: dict[Place, Message] = {}
    for area, reason in _locked_areas(book, sheet):
        for column, rows in free.items():
            if area.left <= column <= area.right:
                inside = slice(bisect.bisect_left(rows, area.top), bisect.bisect(rows, area.bottom))
                locked |= {(row, column): reason for row in rows[inside]}
                del rows[inside]
        if len(locked) == len(places):
            break
    return locked


def _locked_areas(book: Formulas, sheet: str) -> Iterator[tuple[Area, Message]]:
    """The most definite reasons come first."""
    is_formula = Message("editing.is_formula")
    yield from ((each.fills, is_formula) for each in book.formulas if each.sheet == sheet)
    for area in (area for owner, area in book.merged if owner == sheet):
        for hidden in (area._replace(top=area.top + 1), area._replace(left=area.left + 1)):
            yield hidden, Message("editing.is_merged")
    doubts = []
    for formula in book.formulas:
        cell: str | Message = cell_name(formula.fills.top, formula.fills.left)
        if formula.sheet != sheet:
            cell = Message("editing.cell_of_sheet", cell=cell, sheet=formula.sheet)
        try:
            for area in _Tracer(book, formula, sheet).areas(formula.text):
                yield area, Message("editing.formula_reads", cell=cell)
        except _UnknowableError as cause:
            doubts.append(Message("editing.formula_may_read", cell=cell, cause=cause.args[0]))
    yield from ((_EVERYWHERE, reason) for reason in doubts[:1])


class _Tracer:
    """Finds what one formula reads on one sheet."""

    def __init__(self, book: Formulas, formula: Formula, sheet: str) -> None:
        self._book, self._formula, self._sheet = book, formula, sheet
        self._followed: set[tuple[str | None, str]] = set()

    def areas(self, text: str, is_in_name: bool = False) -> Iterator[Area]:
        try:
            tokens = Tokenizer("=" + text).items
        except (TokenizerError, IndexError):
            raise _UnknowableError(Message("editing.unknown_notation")) from None
        calls: list[tuple[str, list[list[Token]]]] = []  # Open brackets, with their arguments.
        for token in tokens:
            if token.subtype == Token.OPEN:
                function = token.value[:-1].upper()
                if function in _ROAMING:
                    raise _UnknowableError(function)
                if ":" in function:
                    raise _UnknowableError(Message("editing.calculated_range"))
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

    def _stretched(self, first: list[Token], last: list[Token], is_in_name: bool) -> Iterator[Area]:
        ranges = [token.value.rpartition("!")[2] for token in first]
        for model in map(Area.parse, filter(_RANGE.fullmatch, ranges)):
            for token in last:
                for top, left, _, _ in self._referred(token.value, is_in_name):
                    height, width = model.bottom - model.top, model.right - model.left
                    yield Area(top, left, top + height, left + width)

    def _referred(self, reference: str, is_in_name: bool) -> Iterator[Area]:
        sheets, rest = [self._formula.sheet], reference
        if "#REF!" in reference:
            return
        if prefix := _SHEET.match(reference):
            sheets = self._sheets(prefix[1])
            rest = reference[prefix.end() :].replace(":" + prefix[0], ":")
        if _RANGE.fullmatch(rest) and not self._is_defined(rest):
            if self._sheet in sheets:
                yield _wherever_used(rest) if is_in_name else Area.parse(rest)
        elif (named := _NAME.fullmatch(rest)) is None:
            raise _UnknowableError(Message("editing.unknown_reference", reference=reference[:40]))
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
        found = [index for index, name in enumerate(self._book.sheets) if name.casefold() in ends]
        return self._book.sheets[found[0] : found[-1] + 1] if found else []

    def _named(self, name: str, sheet: str) -> Iterator[Area]:
        key = (sheet, name) if (sheet, name) in self._book.names else (None, name)
        if key in self._book.names and key not in self._followed:
            self._followed.add(key)
            yield from self.areas(self._book.names[key], is_in_name=True)

    def _in_table(self, name: str, selection: str) -> Iterator[Area]:
        parts = [
            re.sub("'(.)", r"\1", part).removeprefix("@").casefold()
            for part in _TABLE_PART.findall(selection)
        ]
        for title, table in self._book.tables.items():
            if table.sheet == self._sheet and name in (title, ""):
                area, fills = table.area, self._formula.fills
                if chosen := [area.left + n for n, c in enumerate(table.columns) if c in parts]:
                    area = area._replace(left=min(chosen), right=max(chosen))
                if "#this row" in parts or selection.startswith("[@"):
                    area = area._replace(top=fills.top, bottom=fills.bottom)
                if {*parts} & {"#headers", "#totals"} and "#data" not in parts:
                    continue
                yield area


def _wherever_used(reference: str) -> Area:
    """In a defined name, a row or a column without $ moves with the formula that uses it."""
    area = Area.parse(reference)
    if re.search(r"(?<![$\d])\d", reference):
        area = area._replace(top=1, bottom=MAX_LINES)
    if re.search(r"(?<![$A-Za-z])[A-Za-z]", reference):
        area = area._replace(left=0, right=_LAST_COLUMN)
    return area
