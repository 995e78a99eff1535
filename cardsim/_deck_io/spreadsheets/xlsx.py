"""An .xlsx workbook. Saving it anew with openpyxl would lose its charts and its stored values."""

import copy
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from functools import partial
from typing import Any

import formualizer
from lxml import etree
from openpyxl.formula.translate import Translator
from openpyxl.packaging.relationship import get_dependents, get_rels_path
from openpyxl.utils.cell import coordinate_to_tuple, range_boundaries

from cardsim._common import plain_number

from ..reading.grid import MAX_LINES, Content, NewValue, cell_name
from .workbook import (
    BROKEN,
    MARK_BORDER,
    MARK_FILL,
    XLSX,
    Address,
    Node,
    Shift,
    Value,
    Workbook,
    calculation_settings,
    filled_down,
    in_sheet,
    local_name,
)

# The tags whose text is a formula, in sheets, tables, charts and names.
_FORMULAS = ("f", "formula", "formula1", "formula2", "definedName", "calculatedColumnFormula")
_BEFORE_CALCULATION = ("sheets", "functionGroups", "externalReferences", "definedNames")
# As in Deck[[#This Row],[Speed]]. It also matches text and names of sheets, to pass over them.
_PART = r"\[((?:'.|[^\[\]'])*)\]"
_STRUCTURED = re.compile(
    r""""[^"]*"|'[^']*'|(?=[\w\[])([\w.]*)"""
    r"((?:\[(?:\[(?:'.|[^\]'])*\]|'.|[^\[\]'])*\])?)(?![\w!(\[])"
)
_FILL = f'<patternFill patternType="solid"><fgColor rgb="FF{MARK_FILL}"/></patternFill>'
_BORDER = "".join(
    f'<{side} style="medium"><color rgb="FF{MARK_BORDER}"/></{side}>'
    for side in ("left", "right", "top", "bottom")
)


def _child(parent: Node, name: str, place: int | None = None, **attributes: str) -> Node:
    """A new one, in its parent's namespace."""
    node = etree.SubElement(parent, etree.QName(etree.QName(parent).namespace, name), attributes)
    if place is not None:
        parent.insert(place, node)
    return node


def _clear(cell: Node, keeps_formula: bool = False) -> None:
    cell[:] = cell.findall("{*}f") if keeps_formula else []
    for key in ("t", "vm"):  # The kind of its value, and any picture in it.
        cell.attrib.pop(key, None)


def _remove(node: Node) -> None:
    """Excel refuses a sheet's list that is empty, or that has the wrong count."""
    parent = node.getparent()
    parent.remove(node)
    if parent.get("count"):
        parent.set("count", str(len(parent)))
    if not len(parent) and local_name(getattr(parent.getparent(), "tag", "")) == "worksheet":
        _remove(parent)


def _addresses(sheet: str, reference: str) -> Iterator[Address]:
    left, top, right, bottom = (end or 1 for end in range_boundaries(reference))
    for row in range(top, min(bottom, top + MAX_LINES // (right - left + 1)) + 1):
        yield from (Address(sheet, row, column) for column in range(left - 1, right))


class Xlsx(Workbook):
    syntax = XLSX

    def __init__(self, content: bytes) -> None:
        super().__init__(content)
        self._main = min(self._related("", "officeDocument").values(), default="xl/workbook.xml")
        self._book = self.root(self._main)
        parts = self._related(self._main, "worksheet")
        self._sheets = {
            node.get("name"): parts[value]
            for node in self._book.iter("{*}sheet")
            for key, value in node.items()
            if local_name(key) == "id" and value in parts
        }
        self.asks_for_calculation = any(
            node.get("fullCalcOnLoad") in ("1", "true") for node in self._book.iter("{*}calcPr")
        )
        self._marked_styles: dict[str, str] = {}  # By the style that each is a twin of.
        self._find_cells()

    def _related(self, part: str, kind: str = "") -> dict[str, str]:
        """By their ids: the parts that a part refers to, of this kind or of any."""
        listing = get_rels_path(part)  # type: ignore[no-untyped-call]
        links = get_dependents(self._archive, listing) if listing in self.parts else ()
        return {
            str(link.Id): link.Target
            for link in links
            if link.Type.endswith(kind) and link.Target in self.parts
        }

    def _find_cells(self) -> None:
        self._rows = {}
        self._cells = {}
        for sheet, part in self._sheets.items():
            number = 0
            # A row or a cell that does not give its place follows the one before.
            for row in self.root(part).iterfind("{*}sheetData/{*}row"):
                number = int(float(row.get("r", number + 1)))
                column = -1
                self._rows[sheet, number] = row
                for cell in row.iterfind("{*}c"):
                    name = cell.get("r")
                    column = coordinate_to_tuple(name)[1] - 1 if name else column + 1
                    self._cells[Address(sheet, number, column)] = cell

    def formulas(self) -> dict[Address, str]:
        formulas: dict[Address, str] = {}
        for address, cell in self._cells.items():
            for node in cell.iterfind("{*}f"):
                is_array = node.get("t") != "shared" and node.get("ref")
                fills = _addresses(address.sheet, node.get("ref")) if is_array else [address]
                formulas |= dict.fromkeys(self._cells.keys() & fills, node.text or "")
        return formulas

    def _all(self, kind: str, path: str) -> list[Node]:
        """The nodes at this path, in the workbook's part of this kind."""
        parts = self._related(self._main, kind).values()
        return [node for part in parts for node in self.root(part).iterfind(f".//{{*}}{path}")]

    def _linked(self, part: str, node: Node) -> bytes:
        """The file that a node of this part refers to. One outside the workbook is empty."""
        links = self._related(part)
        return b"".join(self._archive.read(links[name]) for name in node.values() if name in links)

    def pictures(self) -> dict[Address, bytes]:
        pictures = {}
        for sheet, sheet_part in self._sheets.items():
            for part in self._related(sheet_part, "/drawing").values():
                for corner in self.root(part).iterfind("*/{*}from"):
                    row, column = (int(corner.findtext(name)) for name in ("{*}row", "{*}col"))
                    for image in corner.getparent().iter("{*}blip"):
                        pictures[Address(sheet, row + 1, column)] = self._linked(part, image)
        # Excel's "Place in Cell" leads from the cell through three lists to the picture.
        marks = self._all("/sheetMetadata", "valueMetadata/*/*")
        values = self._all("/rdRichValue", "rv")
        for part in self._related(self._main, "/richValueRel").values():
            for address, cell in self._cells.items():
                if cell.get("vm"):
                    value = values[int(marks[int(cell.get("vm")) - 1].get("v"))]
                    pictures[address] = self._linked(part, self.root(part)[int(value[0].text)])
        return pictures

    def fill_of(self, address: Address) -> str | None:
        styles = self._all("/styles", "cellXfs/*")
        fills = self._all("/styles", "fills/*")
        style = styles[int(self._cells[address].get("s", 0))] if styles else None
        colour = None if style is None else fills[int(style.get("fillId", 0))].find("*/{*}fgColor")
        if colour is None or not (colour.get("rgb") or colour.get("theme")):
            return None
        if not (digits := colour.get("rgb")):
            number = int(colour.get("theme"))
            # The theme lists each dark colour before its light one, and cells count the other way.
            base = self._all("/theme", "clrScheme/*/*")[number ^ (number < 4)]
            digits = base.get("lastClr") or base.get("val")
        tint = float(colour.get("tint", 0))  # Toward white, or if it is negative toward black.
        parts = (
            part + tint * (255 - part if tint > 0 else part) for part in bytes.fromhex(digits[-6:])
        )
        return "#" + bytes(map(round, parts)).hex()

    def stored(self, address: Address) -> Value:
        cell = self._cells[address]
        text = cell.findtext("{*}v")
        kind = cell.get("t", "n")
        if kind in ("str", "e"):
            return str(text or "")
        return float(text) if text and kind in ("n", "b") else None

    def store(self, values: Mapping[Address, Value]) -> None:
        for address, value in values.items():
            cell = self._cells[address]
            _clear(cell, keeps_formula=True)
            if value is not None:
                cell.set("t", {str: "str", bool: "b"}.get(type(value), "n"))
                _child(cell, "v").text = value if isinstance(value, str) else f"{value:.15g}"
        if None in values.values():
            before = [node for node in self._book if local_name(node.tag) in _BEFORE_CALCULATION]
            if self._book.find("{*}calcPr") is None:
                _child(self._book, "calcPr", self._book.index(before[-1]) + 1)
            self._book.find("{*}calcPr").set("fullCalcOnLoad", "1")

    def _load_engine(self) -> Any:
        engine = formualizer.Workbook.from_bytes(self.content(), config=calculation_settings())
        # The engine takes a table's own structured references for circular ones.
        tables = {}  # By name, and by each cell in them.
        for sheet, part in self._sheets.items():
            for table in map(self.root, self._related(part, "/table").values()):
                for key in (table.get("displayName"), *_addresses(sheet, table.get("ref"))):
                    tables[key] = sheet, table

        def spelled_out(cell: Address, match: re.Match[str]) -> str:
            owner = tables.get(cell if match[1] == "" else match[1])
            return _cells_of_table(*owner, match[2], cell.row) if owner else match[0]

        for cell, formula in self.formulas().items():
            if (plain := _STRUCTURED.sub(partial(spelled_out, cell), formula)) != formula:
                engine.set_formula(cell.sheet, cell.row, cell.column + 1, f"={plain}")
        return engine

    def merged_away(self, cells: Collection[Address]) -> list[Address]:
        return [
            address
            for sheet, part in self._sheets.items()
            for merge in self.root(part).iter("{*}mergeCell")
            for address in list(_addresses(sheet, merge.get("ref")))[1:]
            if address in cells
        ]

    def put(self, address: Address, content: Content, model_row: int) -> None:
        sheet, row, column = address
        if address not in self._cells:
            model = self._cells.get(address._replace(row=model_row), {})
            place = sum(address._replace(column=left) in self._cells for left in range(column))
            self._cells[address] = _child(
                self._rows[sheet, row], "c", place, r=cell_name(row, column), s=model.get("s", "0")
            )
            # The stored size is optional, and a wrong one hides cells from some readers.
            etree.strip_elements(self.root(self._sheets[sheet]), "{*}dimension")
        cell = self._cells[address]
        _clear(cell)
        if isinstance(content, NewValue) and not content.is_text:
            _child(cell, "v").text = plain_number(content.stored)
        elif content:
            cell.set("t", "inlineStr")  # Other cells may share the old string.
            _child(_child(cell, "is"), "t").text = str(content)

    def put_formula(self, address: Address, formula: str) -> None:
        etree.strip_elements(cell := self._cells[address], "{*}f")
        _child(cell, "f", 0).text = formula

    def mark(self, address: Address) -> None:
        """Give it a marked twin of its style. A script may save a workbook without styles."""
        style = self._cells[address].get("s", "0")
        for part in self._related(self._main, "/styles").values():
            groups = {local_name(group.tag): group for group in self.root(part) if len(group)}
            if style in self._marked_styles or not groups.keys() >= {"fills", "borders", "cellXfs"}:
                break
            namespace = etree.QName(groups["fills"]).namespace
            twin = copy.deepcopy(groups["cellXfs"][int(style)])
            for kind, look in (("fill", _FILL), ("border", _BORDER)):
                node = etree.fromstring(f'<{kind} xmlns="{namespace}">{look}</{kind}>')
                twin.set(f"{kind}Id", _appended(groups[f"{kind}s"], node))
                twin.set(f"apply{kind.title()}", "1")
            self._marked_styles[style] = _appended(groups["cellXfs"], twin)
        self._cells[address].set("s", self._marked_styles.get(style, style))

    def shift(self, shift: Shift) -> None:
        self._unshare_formulas()
        self._forget_order_of_calculation()
        for (sheet, number), row in self._rows.items():
            if sheet == shift.sheet and number in shift.deleted:
                row.getparent().remove(row)
            elif sheet == shift.sheet:
                row.set("r", str(shift.row(number)))
        for address, cell in self._cells.items():
            if moved := shift.cell(address):
                cell.set("r", cell_name(moved.row, moved.column))
                for formula in cell.iterfind("{*}f"):
                    formula.text = shift.references(formula.text or "", XLSX, *address[:2])
        self._move_the_rest(shift)
        for card, offset in shift.copies():
            _copy_card(self._rows[shift.sheet, card], offset)
        self._find_cells()

    def _unshare_formulas(self) -> None:
        """Cells that were filled with a formula share the text of the first, which may go."""
        firsts = {}
        for address, cell in self._cells.items():
            for node in cell.iterfind("{*}f[@t='shared']"):
                key = (address.sheet, node.get("si"))
                name = cell_name(*address[1:])
                if node.text:
                    firsts[key] = Translator(f"={node.text}", name)
                node.text = firsts[key].translate_formula(name).removeprefix("=")
                etree.strip_attributes(node, "t", "si", "ref")

    def _forget_order_of_calculation(self) -> None:
        """Excel works it out again, but calls a file damaged if it is out of date."""
        for part in self._related(self._main, "/calcChain").values():
            self.parts.remove(part)
            for listing in ("[Content_Types].xml", get_rels_path(self._main)):  # type: ignore[no-untyped-call]
                root = self.root(listing)
                root[:] = [node for node in root if "calcChain" not in "".join(node.values())]

    def _move_the_rest(self, shift: Shift) -> None:
        """Tables, validation, colours, merges, links, names, charts, comments and pictures."""
        own_part = self._sheets[shift.sheet]
        own_parts = {own_part, *self._related(own_part).values()}
        for part in self.parts:
            if not part.endswith((".xml", ".vml")) or "externalLink" in part:
                continue
            root = self.root(part)
            sheet = shift.sheet if part in own_parts else ""
            etree.strip_elements(root, "{*}dimension")
            for node in list(root.iter("{*}*")):
                _move_node(node, shift, node.get("sheet", sheet))
            if sheet:
                _move_pictures(root, shift)
                _move_comment_boxes(root, shift)


def _copy_card(model: Node, offset: int) -> None:
    model.addnext(row := copy.deepcopy(model))
    row.set("r", str(int(model.get("r")) + offset))
    etree.strip_attributes(row, "hidden")
    for cell in row.iterfind("{*}c"):
        cell.set("r", filled_down(cell.get("r"), XLSX, offset))
        _clear(cell, keeps_formula=True)
        for formula in cell.iterfind("{*}f"):
            formula.text = filled_down(formula.text, XLSX, offset)
            if fills := formula.get("ref"):
                formula.set("ref", filled_down(fills, XLSX, offset))


def _cells_of_table(sheet: str, table: Node, parts: str, own_row: int) -> str:
    """The range that a structured reference means by parts such as `[#This Row],[Speed]`."""
    left, top, right, bottom = (end or 1 for end in range_boundaries(table.get("ref")))
    data = top + int(table.get("headerRowCount", 1)), bottom - int(table.get("totalsRowCount", 0))
    spans = {
        "#All": (top, bottom),
        "#Data": data,
        "#Headers": [top],
        "#Totals": [bottom],
        "#This Row": [own_row],
    }
    names = [re.sub("'(.)", r"\1", name) for name in re.findall(_PART, parts)]
    rows = [row for name in names for row in spans.get(name, ())] or data
    columns = [
        column
        for column, node in enumerate(table.iter("{*}tableColumn"), left)
        if node.get("name") in names
    ] or (left, right)
    corners = (cell_name(end(rows), end(columns) - 1) for end in (min, max))
    return in_sheet(sheet, ":".join(dict.fromkeys(corners)))


def _appended(group: Node, item: Node) -> str:
    """Returns its index."""
    group.append(item)
    group.set("count", str(len(group)))
    return str(len(group) - 1)


def _move_node(node: Node, shift: Shift, sheet: str) -> None:
    """Whatever has its whole place deleted goes too."""

    def places(old: str, always_grows: bool = False) -> str:
        new = shift.references(old, XLSX, sheet, is_place=True, always_grows=always_grows)
        return " ".join(place for place in new.split() if place != BROKEN)

    tag = local_name(node.tag)
    if tag in _FORMULAS and node.text and local_name(node.getparent().tag) != "c":
        node.text = shift.references(node.text, XLSX, sheet, is_place=tag == "definedName")
    if tag == "sqref":
        node.text = places(node.text)
        if not node.text:
            _remove(node.getparent())
    for key in {"ref", "sqref"}.intersection(node.keys()):
        # A validation or a colour on the last card alone is also meant for the new ones.
        node.set(key, places(node.get(key), always_grows=key == "sqref"))
        if not node.get(key):
            _remove(node)


def _move_pictures(drawing: Node, shift: Shift) -> None:
    """Charts and shapes move too, but only a card's own picture is deleted with it."""
    anchors = {
        anchor: anchor.findtext("{*}from/{*}col") for anchor in drawing.iterfind("*/{*}from/..")
    }
    in_column = Counter(anchors.values())
    for anchor, column in anchors.items():
        rows = anchor.findall("*/{*}row")
        top = int(rows[0].text) + 1
        is_cards = int(column) in shift.columns or in_column[column] > 1
        if top in shift.deleted and is_cards and anchor.find("{*}pic") is not None:
            drawing.remove(anchor)
        for row in rows:
            row.text = str(int(row.text) + shift.row(top) - top)


def _move_comment_boxes(drawing: Node, shift: Shift) -> None:
    for box in drawing.findall("{*}shape/{*}ClientData[@ObjectType='Note']"):
        old = int(box.findtext("{*}Row")) + 1
        if old in shift.deleted:
            drawing.remove(box.getparent())
        box.find("{*}Row").text = str(shift.row(old) - 1)
