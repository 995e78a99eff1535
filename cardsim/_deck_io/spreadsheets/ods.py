"""An .ods workbook. A cell's validation, comment and picture are part of it, and move with it."""

import copy
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from decimal import Decimal
from typing import Any

import formualizer
from lxml import etree

from cardsim._common import plain_number

from ..reading.grid import (
    MAX_LINES,
    UNCALCULATED,
    WIDEST_SHEET,
    Content,
    Formatted,
    NewValue,
    clean,
)
from .workbook import (
    BROKEN,
    MARK_BORDER,
    MARK_FILL,
    ODS,
    Address,
    Node,
    Shift,
    Value,
    Workbook,
    calculation_settings,
    filled_down,
    in_xlsx_syntax,
    local_name,
)

TABLE, OFFICE, TEXT, STYLE, LOOK = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}"
    for name in ("table", "office", "text", "style", "xsl-fo-compatible")
)
_ROW = TABLE + "table-row"
_COVERED = TABLE + "covered-table-cell"
_FORMULA = TABLE + "formula"
_KIND = OFFICE + "value-type"
_ROWS_SPANNED = TABLE + "number-rows-spanned"
_NUMBERS = ("float", "percentage", "currency")
_MOST_CELLS = 2**21


def _repeats(node: Node) -> str:
    """The attribute that says for how many equal rows, columns or cells a node stands."""
    return TABLE + ("number-rows-repeated" if node.tag == _ROW else "number-columns-repeated")


def _numbered(nodes: Any, start: int) -> Iterator[tuple[range, Node]]:
    for node in list(nodes):
        end = start + int(node.get(_repeats(node), 1))
        yield range(start, end), node
        start = end


def _alone(nodes: Any, start: int, number: int) -> Node:
    """The row or the cell of this number, split off from those that it shared a node with."""
    for numbers, node in _numbered(nodes, start):
        if number in numbers:
            others = {node.addprevious: number - numbers[0], node.addnext: numbers[-1] - number}
            for add, count in others.items():
                if count:
                    node.set(_repeats(node), str(count))
                    add(copy.deepcopy(node))
            node.attrib.pop(_repeats(node), None)
            return node
    return None


def filled_rows(sheet: Node) -> Iterator[tuple[int, dict[int, Node]]]:
    """Each row's number, and the cells that hold anything, by column.

    A few bytes can repeat a cell a billion times, and the libraries that read .ods expand them all.
    """
    for numbers, row in _numbered(sheet.iter(_ROW), 1):
        cells = {
            column: cell
            for columns, cell in _numbered(row, 0)
            if len(cell) or cell.get(_KIND) or cell.get(_FORMULA)
            for column in range(columns.start, min(columns.stop, WIDEST_SHEET))
        }
        yield from ((number, cells) for number in (numbers[:MAX_LINES] if cells else ()))


def value_of(cell: Node) -> object:
    text = _text_in(cell)
    kind = cell.get(_KIND)
    if kind in _NUMBERS and not text.startswith(("#", "Err:")):
        return Formatted.showing(float(cell.get(OFFICE + "value")), text, kind == "percentage")
    if kind == "boolean":
        return cell.get(OFFICE + "boolean-value") == "true"
    if cell.get(_FORMULA) and not (kind or len(cell)):
        return UNCALCULATED
    return cell.get(OFFICE + "date-value") or cell.get(OFFICE + "time-value") or text or None


def _text_in(cell: Node) -> str:
    def text_of(node: Node) -> str:
        if node.tag in (TEXT + "s", TEXT + "tab", TEXT + "line-break"):
            return " "
        return (node.text or "") + "".join(text_of(child) + (child.tail or "") for child in node)

    return "\n".join(map(text_of, cell.findall(TEXT + "p")))


def _write(cell: Node, content: Decimal | str | bool | None, shown: str = "") -> None:
    """Its formula, its comment and its picture stay."""
    kind = cell.get(_KIND)
    for key in cell.keys():  # noqa: SIM118
        if local_name(key).endswith(("value", "value-type")):
            del cell.attrib[key]
    cell[:] = [node for node in cell if node.tag != TEXT + "p"]
    if isinstance(content, Decimal):
        cell.set(_KIND, kind if kind in _NUMBERS else "float")
        cell.set(OFFICE + "value", plain_number(content))
    elif isinstance(content, bool):
        cell.attrib.update({_KIND: "boolean", OFFICE + "boolean-value": str(content).lower()})
    elif content is not None:
        cell.set(_KIND, "string")
    if content is not None:
        etree.SubElement(cell, TEXT + "p").text = shown or str(content)


class Ods(Workbook):
    syntax = ODS

    def __init__(self, content: bytes) -> None:
        super().__init__(content)
        self._document = self.root("content.xml")
        self.sheets = {
            name: node
            for node in self._document.iter(TABLE + "table")
            if (name := node.get(TABLE + "name"))
        }
        self._styles = {
            style.get(STYLE + "name"): style for style in self._document.iter(STYLE + "style")
        }
        self._filled: dict[Address, Node] = {}  # As `formulas` last found them.

    def is_hidden(self, sheet: str) -> bool:
        style = self._styles.get(self.sheets[sheet].get(TABLE + "style-name"), ())
        return any(properties.get(TABLE + "display") == "false" for properties in style)

    def _cells(self) -> dict[Address, Node]:
        """Those that hold anything."""
        cells: dict[Address, Node] = {}
        for name, sheet in self.sheets.items():
            for number, row in filled_rows(sheet):
                cells |= {Address(name, number, column): cell for column, cell in row.items()}
                if len(cells) > _MOST_CELLS:
                    raise OverflowError
        return cells

    def pictures(self) -> dict[Address, bytes]:
        return {
            address: self._archive.read(part)
            for address, cell in self._cells().items()
            for image in cell.iter("{*}image")
            if (part := image.get("{http://www.w3.org/1999/xlink}href")) in self.parts
        }

    def fill_of(self, address: Address) -> str | None:
        style = self._styles.get(self._cell(address).get(TABLE + "style-name"), ())
        colours = (properties.get(LOOK + "background-color", "") for properties in style)
        return next((colour.lower() for colour in colours if colour.startswith("#")), None)

    def _row(self, sheet: str, number: int) -> Node:
        return _alone(self.sheets[sheet].iter(_ROW), 1, number)

    def _cell(self, address: Address) -> Node:
        row = self._row(address.sheet, address.row)
        while (cell := _alone(row, 0, address.column)) is None:
            etree.SubElement(row, TABLE + "table-cell")
        return cell

    def formulas(self) -> dict[Address, str]:
        formulas: dict[Address, str] = {}
        self._filled = cells = self._cells()
        for (sheet, top, left), cell in cells.items():
            height, width = (
                int(cell.get(f"{TABLE}number-matrix-{lines}-spanned", 1))
                for lines in ("rows", "columns")
            )
            for row in range(top, top + height) if cell.get(_FORMULA) else ():
                fills = (Address(sheet, row, column) for column in range(left, left + width))
                formulas |= dict.fromkeys(cells.keys() & fills, cell.get(_FORMULA))
        return formulas

    def stored(self, address: Address) -> Value:
        return _engine_value(self._filled[address])

    def store(self, values: Mapping[Address, Value]) -> None:
        for address, value in values.items():
            cell = self._cell(address)
            if isinstance(value, str | bool | None):
                _write(cell, value)
            else:
                number = Decimal(f"{value:.15g}")
                shown = number * 100 if cell.get(_KIND) == "percentage" else number
                _write(cell, number, str(NewValue(shown, clean(value_of(cell)))))

    def _load_engine(self) -> Any:
        engine = formualizer.Workbook(config=calculation_settings())
        for name in self.sheets:
            engine.add_sheet(name)
        names = {
            node.get(TABLE + "name"): f"[{node.get(TABLE + 'cell-range-address')}]"
            for node in self._document.iter(TABLE + "named-range")
        }
        for (sheet, row, column), cell in self._cells().items():
            if formula := cell.get(_FORMULA):
                spelled_out = re.sub(r"\w+", lambda word: names.get(word[0], word[0]), formula)
                engine.set_formula(sheet, row, column + 1, in_xlsx_syntax(spelled_out))
            else:
                engine.set_value(sheet, row, column + 1, _engine_value(cell))
        return engine

    def merged_away(self, cells: Collection[Address]) -> list[Address]:
        return [
            address
            for name, sheet in self.sheets.items()
            for numbers, row in _numbered(sheet.iter(_ROW), 1)
            for columns, cell in _numbered(row, 0)
            if cell.tag == _COVERED
            for address in cells
            if address.sheet == name and address.row in numbers and address.column in columns
        ]

    def put(self, address: Address, content: Content, model_row: int) -> None:
        cell = self._cell(address)
        cell.attrib.pop(_FORMULA, None)
        if isinstance(content, NewValue) and not content.is_text:
            if content.is_percentage:
                cell.set(_KIND, "percentage")
            _write(cell, content.stored, str(content))
        else:
            _write(cell, content and str(content))

    def put_formula(self, address: Address, formula: str) -> None:
        self._cell(address).set(_FORMULA, formula)

    def mark(self, address: Address) -> None:
        """Give it a marked twin of its style, which may be that of its column."""
        cell = self._cell(address)
        column = _alone(self.sheets[address.sheet].iter(TABLE + "table-column"), 0, address.column)
        usual = column is not None and column.get(TABLE + "default-cell-style-name")
        old = (cell.get(TABLE + "style-name") or usual or "Default").removesuffix("-edited")
        cell.set(TABLE + "style-name", name := f"{old}-edited")
        for styles in self._document.iterfind(OFFICE + "automatic-styles"):
            if name not in self._styles:
                inheriting = {STYLE + "family": "table-cell", STYLE + "parent-style-name": old}
                twin = copy.deepcopy(
                    self._styles.get(old, etree.Element(STYLE + "style", inheriting))
                )
                twin.set(STYLE + "name", name)
                if twin.find(STYLE + "table-cell-properties") is None:
                    twin.insert(0, etree.Element(STYLE + "table-cell-properties"))
                twin[0].set(LOOK + "background-color", f"#{MARK_FILL}")
                twin[0].set(LOOK + "border", f"1.75pt solid #{MARK_BORDER}")
                styles.append(twin)
                self._styles[name] = twin

    def shift(self, shift: Shift) -> None:
        self._move_references(shift)
        sheet = self.sheets[shift.sheet]
        for numbers, row in _numbered(sheet.iter(_ROW), 1):
            for merged in row.iterfind(f"*[@{_ROWS_SPANNED}]"):
                top = numbers[0]
                height = int(merged.get(_ROWS_SPANNED))
                bottom = shift.last_row(top + height - 1, grows=height > 1)
                merged.set(_ROWS_SPANNED, str(bottom - shift.row(top) + 1))
        if shift.deleted:
            self._delete(shift)
        for card, offset in shift.copies():
            _copy_card(self._row(shift.sheet, card), offset)
        # A sheet is often padded with empty rows, up to the most that it may have.
        *_, (numbers, padding) = _numbered(sheet.iter(_ROW), 1)
        if numbers[-1] > MAX_LINES:
            padding.set(_repeats(padding), str(max(1, MAX_LINES + 1 - numbers[0])))

    def _move_references(self, shift: Shift) -> None:
        addresses = {cell: address for address, cell in self._cells().items()}
        for cell, (sheet, row, _) in addresses.items():
            if formula := cell.get(_FORMULA):
                cell.set(_FORMULA, shift.references(formula, ODS, sheet, row))
        # Charts are documents of their own. What lies outside all sheets names its sheet.
        for part in self.parts:
            for node in self.root(part).iter("{*}*") if part.endswith("content.xml") else ():
                table: Node = next(node.iterancestors(TABLE + "table"), {})
                base = node.get(TABLE + "base-cell-address", "").rpartition(".")[0].strip("$'")
                for key, text in node.items():
                    name = local_name(key)
                    is_place = name.endswith(("range-address", "ranges"))
                    is_rule = name in ("condition", "expression") or name.endswith("cell-address")
                    if is_place or is_rule or ("[" in text and key != _FORMULA):
                        sheet = base or table.get(TABLE + "name", "")
                        moved = shift.references(text, ODS, sheet, is_place=is_place)
                        node.set(key, moved.replace(f"{BROKEN} ", "") if is_place else moved)

    def _delete(self, shift: Shift) -> None:
        """A merge, or a picture that is not a card's own, moves down out of a deleted row."""
        with_pictures = Counter(
            column
            for _, cells in filled_rows(self.sheets[shift.sheet])
            for column, cell in cells.items()
            if cell.find("{*}frame") is not None
        )
        for number in map(shift.row, shift.deleted):
            row = self._row(shift.sheet, number)
            for columns, cell in _numbered(row, 0):
                below = Address(shift.sheet, number + 1, columns[0])
                frames = cell.findall("{*}frame")
                is_cards = columns[0] in shift.columns or with_pictures[columns[0]] > 1
                if int(cell.get(_ROWS_SPANNED, 0)) and self._cell(below).tag == _COVERED:
                    self._cell(below).getparent().replace(self._cell(below), cell)
                elif frames and not (is_cards and cell.find("*/{*}object") is None):
                    self._cell(below).extend(frames)
            row.getparent().remove(row)


def _copy_card(model: Node, offset: int) -> None:
    model.addnext(row := copy.deepcopy(model))
    row.attrib.pop(TABLE + "visibility", None)
    for cell in row:
        cell[:] = cell.findall(TEXT + "p")
        if formula := cell.get(_FORMULA):  # Its old value shows the unit that the new one gets.
            cell.set(_FORMULA, filled_down(formula, ODS, offset))
        else:
            _write(cell, None)


def _engine_value(cell: Node) -> Value:
    value = value_of(cell)
    if isinstance(value, float):
        return float(cell.get(OFFICE + "value"))
    if cell.get(_KIND) == "string":
        return value if isinstance(value, str) else ""
    return value if isinstance(value, bool) else None
