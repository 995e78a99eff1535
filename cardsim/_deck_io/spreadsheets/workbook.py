"""What .xlsx and .ods share: a zip file of XML parts, and formulas whose values are stored."""

import contextlib
import copy
import io
import math
import re
import zipfile
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from typing import Any

import formualizer
from lxml import etree

from cardsim._deck_io.reading.grid import cell_name
from cardsim._deck_io.spreadsheets.references import Address, Shift
from cardsim._deck_io.typed_numbers import Content

Node = Any  # An element of lxml.
# What a formula gives. None stands for an error, or for a value that is not known.
Value = float | str | bool | None
# Edited cells are yellow, and boxed too, since a colour scale hides fills.
MARK_FILL, MARK_BORDER = "FFF099", "C55A11"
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

    asks_for_calculation = False  # Whether the file says that its stored values are not to be used.

    def __init__(self, content: bytes) -> None:
        self._archive = zipfile.ZipFile(io.BytesIO(content))
        self.parts = self._archive.namelist()
        self._trees: dict[str, Node] = {}
        self._as_read: dict[str, bytes] = {}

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
    def put(self, address: Address, content: Content, model_row: int) -> None:
        """A cell that the file lacks looks like that of the model row."""

    @abstractmethod
    def mark(self, address: Address) -> None: ...

    @abstractmethod
    def shift(self, shift: Shift) -> None:
        """New rows have the look and the formulas of the last card's."""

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


def _spelled(address: Address) -> str:
    sheet = address.sheet.replace("'", "''")
    return f"'{sheet}'!{cell_name(address.row, address.column)}"


def _are_equal(first: Value, second: Value) -> bool:
    if isinstance(first, float | int) and isinstance(second, float | int):
        return math.isclose(first, second, abs_tol=1e-9)
    return first == second
