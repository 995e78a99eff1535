"""Which cells a workbook's formulas read. Where that is in doubt, they count as reading more."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple, Self

from openpyxl.formula.tokenizer import Token, Tokenizer, TokenizerError
from openpyxl.utils.cell import range_boundaries

from cardsim._common.messages import Message
from cardsim._deck_io.reading.grid import MAX_LINES, WIDEST_SHEET, cell_name

_REFERENCE = re.compile(r"(?:('(?:[^']|'')+'|(?:\[\d+\])?[^'!\[]*)!)?(.*)", re.DOTALL)
# Cells, whole columns or whole rows.
_RANGE = re.compile(
    r"\$?[a-z]{1,3}\$?\d+(:\$?[a-z]{1,3}\$?\d+)*|\$?[a-z]{1,3}:\$?[a-z]{1,3}|\$?\d+:\$?\d+"
)
# A row or a column without a $ before it.
_RELATIVE = re.compile(r"(?<![$\w])\w|[a-z]\d")
# What these functions read is worked out as they run, and so is a range that ends in a function.
_UNTRACEABLE = re.compile(r"(indirect|offset|evaluate|multiple\.operations|.*:.*)\(")
# These stretch their last range to the size of their first.
_STRETCHING = re.compile(r"\b(SUM|AVERAGE)IF\(", re.IGNORECASE)


class Address(NamedTuple):
    """Rows count from 1, and columns from 0."""

    sheet: str
    row: int
    column: int


class Area(NamedTuple):
    sheet: str
    rows: range = range(1, MAX_LINES + 1)
    columns: range = range(WIDEST_SHEET)

    @classmethod
    def parse(cls, sheet: str, reference: str) -> Self:
        left, top, right, bottom = range_boundaries(reference)
        rows = _spanning([top or 1, bottom or MAX_LINES])
        return cls(sheet, rows, _spanning([(left or 1) - 1, (right or WIDEST_SHEET) - 1]))

    def cells(self) -> Iterator[Address]:
        return (Address(self.sheet, row, column) for row in self.rows for column in self.columns)

    def among(self, cells: Collection[Address]) -> list[Address]:
        """Those of the cells that lie in it. The smaller of the two is gone through."""
        if len(self.rows) * len(self.columns) < len(cells):
            return [cell for cell in self.cells() if cell in cells]
        return [
            cell
            for cell in cells
            if cell.sheet == self.sheet and cell.row in self.rows and cell.column in self.columns
        ]


def _spanning(numbers: list[int]) -> range:
    return range(min(numbers), max(numbers) + 1)


class Formula(NamedTuple):
    fills: Area
    text: str  # Without the equals sign.


class NamedTable(NamedTuple):
    area: Area
    titles: list[str]


@dataclass
class Formulas:
    """Those of a workbook, and what they can refer to. Names and titles are case-folded."""

    sheets: list[str] = field(default_factory=list)
    by_cell: dict[Address, Formula] = field(default_factory=dict)
    # Several sheets may each give a name a meaning of their own.
    names: dict[str, list[str]] = field(default_factory=dict)
    tables: dict[str, NamedTable] = field(default_factory=dict)
    merged: list[Area] = field(default_factory=list)

    def locked(self, cells: Collection[Address]) -> dict[Address, Message]:
        """Of the cells that the deck is read from: those that must stay as they are, and why.

        A cell that feeds a formula among them is one, since editing it would change the deck twice.
        """
        calculated = [cell for cell in cells if cell in self.by_cell]
        locked = dict.fromkeys(calculated, Message("editing.is_formula", "it is a formula"))
        for area in self.merged:
            hidden = {*area.among(cells)} - {next(area.cells())}
            locked |= dict.fromkeys(
                hidden, Message("editing.is_merged", "it is merged into another cell")
            )
        unfollowed, seen = dict(self.by_cell), set[Area]()
        for cell in calculated:
            why = Message(
                "editing.feeds_formula",
                "the deck takes cell {cell} of {sheet!r} from a formula that may read it",
                cell=cell_name(cell.row, cell.column),
                sheet=cell.sheet,
            )
            formulas = [self.by_cell[cell]]
            for formula in formulas:  # It grows as they are found to read other formulas.
                for area in self._read_by(formula) - seen:
                    seen.add(area)
                    formulas += map(unfollowed.pop, area.among(unfollowed))
                    for feeding in area.among(cells):
                        locked.setdefault(feeding, why)
        return locked

    def stale(self, changed: Collection[Address]) -> set[Address]:
        """The cells whose stored values may be wrong once these have changed."""
        reads = {cell: self._read_by(formula) for cell, formula in self.by_cell.items()}
        stale: set[Address] = set()
        while changed := {
            cell
            for cell in reads.keys() - stale
            if any(area.among(changed) for area in reads[cell])
        }:
            stale.update(changed)
        return stale

    def _read_by(self, formula: Formula) -> set[Area]:
        try:
            areas = set(self._areas(formula.text, formula.fills))
        except (TokenizerError, IndexError, ValueError, RecursionError):
            return set(map(Area, self.sheets))
        if areas and _STRETCHING.search(formula.text):
            height = max(len(area.rows) for area in areas)
            width = max(len(area.columns) for area in areas)
            return {
                Area(sheet, range(rows[0], rows[0] + height), range(columns[0], columns[0] + width))
                for sheet, rows, columns in areas
            }
        return areas

    def _areas(self, text: str, home: Area, is_in_name: bool = False) -> Iterator[Area]:
        """Those that a formula in `home` refers to. Raises if they cannot be known."""
        for token in Tokenizer("=" + text).items:
            typed = token.value.casefold()
            if token.subtype not in (Token.RANGE, Token.OPEN) or "#ref!" in typed:
                continue
            prefix, reference = _REFERENCE.findall(typed.removesuffix("("))[0]
            name, _, selection = reference.partition("[")
            if _UNTRACEABLE.fullmatch(typed):
                raise ValueError(typed)
            if selection or name in self.tables:
                yield from self._in_table(name, "[" + selection, home)
            elif name in self.names:
                for meaning in self.names[name]:
                    yield from self._areas(meaning, home, is_in_name=True)
            elif _RANGE.fullmatch(reference):
                # In a name, such a reference moves with the formula that uses the name.
                moves = is_in_name and _RELATIVE.search(reference)
                for sheet in self._sheets(prefix) if prefix else [home.sheet]:
                    yield Area(sheet) if moves else Area.parse(sheet, reference)
            elif not re.fullmatch(r"[\w.\\?{]*", name):  # Not even a function or a variable.
                raise ValueError(typed)

    def _sheets(self, prefix: str) -> list[str]:
        """None for another workbook; several for a span such as First:Last."""
        ends = prefix.strip("'").replace("''", "'").split(":")
        places = [index for index, sheet in enumerate(self.sheets) if sheet.casefold() in ends]
        return self.sheets[places[0] : places[-1] + 1] if places else []

    def _in_table(self, name: str, selection: str, home: Area) -> Iterator[Area]:
        for table_name, (area, titles) in self.tables.items():
            if name in (table_name, ""):
                if chosen := [
                    column
                    for column, title in zip(area.columns, titles, strict=False)
                    if f"[{title}]" in re.sub(r"'(.)|(?<=\[)@", r"\1", selection)
                ]:
                    area = area._replace(columns=_spanning(chosen))
                is_own_row = re.search(r"\[(#this row|@)", selection)
                yield area._replace(rows=home.rows) if is_own_row else area
