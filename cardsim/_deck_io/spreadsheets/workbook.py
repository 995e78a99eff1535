"""What .xlsx and .ods share: references that move with their rows, XML parts, stored values."""

import contextlib
import copy
import io
import math
import re
import zipfile
from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

import formualizer
from lxml import etree

from cardsim._common import Files

from ..reading.grid import MAX_LINES, Content, cell_name

BROKEN = "#REF!"
_QUOTED = r"'(?:[^']|'')*'"


def _references(sheet_prefix: str, skipped: str) -> re.Pattern[str]:
    """It also matches what only looks like a reference, so that this is passed over whole."""
    start = sheet_prefix.format("?P<sheet>") + r"(?P<left>\$?[A-Z]{1,3})?(?P<top>\$?\d+)"
    end = sheet_prefix.format("?:") + r"(?P<right>\$?[A-Z]{1,3})?(?P<bottom>\$?\d+)"
    return re.compile(rf"(?<![\w.$#]){start}(?::{end})?(?![\w.(\[!])|{skipped}")


# As in Cards!C2:C9. The prefix may name another workbook, or a span of sheets.
XLSX = _references(
    rf"(?:({{}}{_QUOTED}|(?:\[\d+\])?[\w.]+(?::[\w.]+)?)!)?", rf'"[^"]*"|{_QUOTED}|\[[^\]]*\]'
)
# As in $Cards.C2:.C9
ODS = _references(rf"\$?({{}}{_QUOTED}|\w+)?\.", rf'"[^"]*"|{_QUOTED}')


class Address(NamedTuple):
    """Rows count from 1, and columns from 0."""

    sheet: str
    row: int
    column: int


def _sheet_in(match: re.Match[str]) -> str:
    return (match["sheet"] or "").removeprefix("'").removesuffix("'").replace("''", "'")


def _is_reference(match: re.Match[str]) -> bool:
    """A bare number is not, but a range of whole rows is."""
    return bool(match["left"] or match["bottom"])


def _with_rows(match: re.Match[str], top: int, bottom: int) -> str:
    text = match[0]
    for end, row in (("bottom", bottom), ("top", top)):
        if old := match[end]:
            digits_end = match.end(end) - match.start()
            text = f"{text[: digits_end - len(old.lstrip('$'))]}{row}{text[digits_end:]}"
    return text


def filled_down(formula: str, syntax: re.Pattern[str], rows: int) -> str:
    """The formula as it is when copied so many rows down."""

    def lower(row: str) -> int:
        return int(row[1:]) if row.startswith("$") else min(int(row) + rows, MAX_LINES)

    def copied(match: re.Match[str]) -> str:
        if not _is_reference(match):
            return match[0]
        return _with_rows(match, lower(match["top"]), lower(match["bottom"] or match["top"]))

    return syntax.sub(copied, formula)


class Shift(NamedTuple):
    """Rows that are added among a sheet's cards, or rows of cards that are deleted."""

    sheet: str
    columns: Collection[int]  # Those that belong to the cards, and not to something beside them.
    added: Sequence[int] = ()  # For each new row, the card that it goes below. In rising order.
    deleted: Sequence[int] = ()  # In rising order.

    def row(self, old: int) -> int:
        """For a deleted row, that of the row which takes its place."""
        return old - bisect_left(self.deleted, old) + bisect_left(self.added, old)

    def last_row(self, old: int, grows: bool) -> int:
        """Of a range. One that ends with a card takes in the new ones below it, if it `grows`."""
        new = self.row(old) - (old in self.deleted) + (self.added.count(old) if grows else 0)
        return old if old == MAX_LINES else new

    def copies(self) -> list[tuple[int, int]]:
        """For each new row, from the bottom up: its card's old row, and how far below it stands."""
        copies = [(card, card + count - self.row(card)) for count, card in enumerate(self.added, 1)]
        return copies[::-1]

    def cell(self, old: Address) -> Address | None:
        if old.sheet != self.sheet:
            return old
        return None if old.row in self.deleted else old._replace(row=self.row(old.row))

    def references(
        self,
        text: str,
        syntax: re.Pattern[str],
        sheet: str,
        row: int | None = None,
        *,
        is_place: bool = False,
        always_grows: bool = False,
    ) -> str:
        """Text that stands in `sheet`, with its references moved.

        It is the formula of a cell in `row`, or a place such as that of a table, or else a rule
        such as that of a colour. A rule speaks of the top row of its place, whichever that now is.
        """

        def moved(match: re.Match[str]) -> str:
            owner = _sheet_in(match) or sheet
            if not _is_reference(match) or owner.casefold() != self.sheet.casefold():
                return match[0]
            last = match["bottom"] or match["top"]
            top = int(match["top"].lstrip("$"))
            bottom = int(last.lstrip("$"))
            is_running_total = sheet == self.sheet and last == str(row)
            is_column = top < bottom or match["left"] == match["right"]
            grows = always_grows or (is_column and not is_running_total)
            new_top = self.row(top)
            new_bottom = self.last_row(bottom, grows)
            if new_top <= new_bottom or top > bottom:
                return _with_rows(match, new_top, new_bottom)
            return BROKEN if row or is_place else _with_rows(match, new_top, new_top)

        return syntax.sub(moved, text)


def in_xlsx_syntax(formula: str) -> str:
    """`of:=SUM([$Cards.A1:.B2];1)` is `=SUM(Cards!A1:B2,1)`."""
    operators = {";": ",", "~": ",", "|": ";", "!": " ", "COM.MICROSOFT.": "", "LEGACY.": ""}

    def translated(match: re.Match[str]) -> str:
        if match["cells"] is None:
            return operators.get(match[0], match[0])
        sheet = match["sheet"] and f"{match['sheet']}!"
        return f"{sheet or ''}{match['cells'].replace('.', '')}"

    reference = rf"\[\$?(?P<sheet>{_QUOTED}|\w+)?(?P<cells>\.[$\w]+(?::\.[$\w]+)?)\]"
    words = "|".join(map(re.escape, operators))
    return re.sub(rf'"[^"]*"|{reference}|{words}', translated, re.sub(r"^\w+:=", "=", formula))


Node = Any  # An element of lxml.
# What a formula gives. None stands for an error, or for a value that is not known.
Value = float | str | bool | None
# Edited cells are yellow, and boxed too, since a colour scale hides fills.
MARK_FILL = "FFF099"
MARK_BORDER = "C55A11"
_NO_LIMIT = 10**7
_LONGEST_CALCULATION_MS = 20_000


def local_name(name: Any) -> str:
    """Of a tag or an attribute, without its namespace."""
    return str(name).rpartition("}")[2]


def calculation_settings() -> Any:
    limits = formualizer.EvaluationConfig()
    limits.max_eval_time_ms = _LONGEST_CALCULATION_MS
    return formualizer.WorkbookConfig(eval_config=limits)


class Workbook(ABC):
    """Whatever is not edited stays as it was, charts and macros included."""

    syntax: re.Pattern[str]  # Of its references.
    asks_for_calculation = False  # Whether the file says that its stored values are not to be used.

    def __init__(self, content: bytes) -> None:
        self._archive = zipfile.ZipFile(io.BytesIO(content))
        self.parts = self._archive.namelist()
        self._trees: dict[str, Node] = {}
        self._as_read: Files = {}

    def root(self, part: str) -> Node:
        if part not in self._trees:
            # Excel writes the boxes of comments in a loose kind of XML.
            parser = etree.XMLParser(resolve_entities=False, recover=part.endswith(".vml"))
            self._trees[part] = etree.fromstring(self._archive.read(part), parser)
            self._as_read[part] = self._written(part)
        return self._trees[part]

    def _written(self, part: str) -> bytes:
        return bytes(etree.tostring(self._trees[part], encoding="UTF-8", xml_declaration=True))

    def content(self) -> bytes:
        with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
            for part in self.parts:
                is_changed = part in self._trees and self._written(part) != self._as_read[part]
                data = self._written(part) if is_changed else self._archive.read(part)
                archive.writestr(copy.copy(self._archive.getinfo(part)), data)
        return content.getvalue()

    @abstractmethod
    def formulas(self) -> dict[Address, str]:
        """By each cell that a formula fills."""

    @abstractmethod
    def stored(self, address: Address) -> Value: ...

    @abstractmethod
    def store(self, values: Mapping[Address, Value]) -> None:
        """Of formulas. One without a value is calculated when the file is opened."""

    @abstractmethod
    def merged_away(self, cells: Collection[Address]) -> list[Address]:
        """Those of the cells that are merged into another."""

    @abstractmethod
    def pictures(self) -> dict[Address, bytes]:
        """By the cell that each lies in, or has its top left corner in."""

    @abstractmethod
    def fill_of(self, address: Address) -> str | None:
        """The colour of a cell that holds something, as #rrggbb."""

    @abstractmethod
    def put(self, address: Address, content: Content, model_row: int) -> None:
        """A cell that the file lacks looks like that of the model row."""

    @abstractmethod
    def put_formula(self, address: Address, formula: str) -> None: ...

    @abstractmethod
    def mark(self, address: Address) -> None: ...

    @abstractmethod
    def shift(self, shift: Shift) -> None:
        """New rows have the look and the formulas of the card above them."""

    @abstractmethod
    def _load_engine(self) -> Any: ...

    def _engine(self) -> Any:
        engine = self._load_engine()
        for address, formula in self.formulas().items():
            # Random numbers stay as they fell, since the deck was read from them.
            if "RAND" in formula and (value := self.stored(address)):
                engine.set_value(address.sheet, address.row, address.column + 1, value)
        return engine

    def calculated(self) -> dict[Address, Value]:
        """What each formula gives now."""
        values: dict[Address, Value] = dict.fromkeys(self.formulas())
        with contextlib.suppress(Exception):  # The engine's errors have no common base.
            if values:
                engine = self._engine()
                engine.evaluate_all()
            for address in values:
                value = engine.get_value(address.sheet, address.row, address.column + 1)
                values[address] = value if isinstance(value, float | int | str) else None
        return values

    def misjudged(self) -> set[Address]:
        """The formulas for which our engine does not get the value that the file has stored."""
        return {
            address
            for address, value in self.calculated().items()
            if value is None
            or not (self.asks_for_calculation or _are_equal(value, self.stored(address)))
        }

    def read_by(self, formulas: Collection[Address], cells: Collection[Address]) -> list[Address]:
        """Those of the cells that the formulas read, even through others. If in doubt, all."""
        limits = ("max_depth", "max_nodes", "max_links", "max_work", "range_member_budget")
        with contextlib.suppress(Exception):
            engine = self._engine()
            graph = engine.trace([*map(_spelled, formulas)], **dict.fromkeys(limits, _NO_LIMIT))
            reached = {name.replace("'", "") for name in graph.nodes}
            is_traced = not graph.truncation.incomplete and not any(
                re.search(r"(INDIRECT|OFFSET)\(", graph.nodes[name].cell.formula or "")
                for name in graph.nodes
            )
            if is_traced:
                return [cell for cell in cells if _spelled(cell).replace("'", "") in reached]
        return list(cells)


def in_sheet(sheet: str, cells: str) -> str:
    return "'{}'!{}".format(sheet.replace("'", "''"), cells)


def _spelled(address: Address) -> str:
    return in_sheet(address.sheet, cell_name(address.row, address.column))


def _are_equal(first: Value, second: Value) -> bool:
    if isinstance(first, float | int) and isinstance(second, float | int):
        return math.isclose(first, second, abs_tol=1e-9)
    return first == second
