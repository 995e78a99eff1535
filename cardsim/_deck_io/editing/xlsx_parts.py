"""Finding the sheets, cells and formulas in the XML of an .xlsx workbook."""

import copy
import io
import posixpath
import re
import zipfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from xml.etree import ElementTree
from xml.parsers import expat

from openpyxl.formula.tokenizer import TokenizerError
from openpyxl.formula.translate import Translator, TranslatorError
from openpyxl.utils.cell import coordinate_to_tuple

from cardsim._deck_io.editing.formulas import Area, Formula, Formulas, NamedTable
from cardsim._deck_io.reading.grid import Place, cell_name

_TAG = re.compile(rb"""<(?:[^>"']|"[^"]*"|'[^']*')*>""")
# Excel refuses a workbook whose suffix is not that of its kind.
_SUFFIXES = {
    b"sheet.macroEnabled.main": ".xlsm",
    b"template.macroEnabled.main": ".xltm",
    b"spreadsheetml.template.main": ".xltx",
}


@dataclass
class Node:
    """An element, and where it lies among the bytes, which ElementTree does not tell."""

    tag: str  # With its prefix.
    attributes: dict[str, str]
    start: int
    closing: int = 0  # Where the closing tag starts, if there is one.
    text: str = ""

    def end(self, xml: bytes) -> int:
        opening = next(_TAG.finditer(xml, self.start))
        return opening.end() if opening[0].endswith(b"/>") else xml.index(b">", self.closing) + 1


@dataclass
class SheetXml:
    rows: dict[int, Node] = field(default_factory=dict)
    cells: dict[int, dict[int, Node]] = field(default_factory=dict)  # By row, then by column.
    formulas: dict[Place, Node] = field(default_factory=dict)
    columns: list[dict[str, str]] = field(default_factory=list)
    merged: list[Area] = field(default_factory=list)


def scan_sheet(xml: bytes) -> SheetXml:
    sheet, parser = SheetXml(), expat.ParserCreate()
    path: list[Node] = []
    row, column = 0, -1

    def opened(tag: str, attributes: dict[str, str]) -> None:
        nonlocal row, column
        path.append(node := Node(tag, attributes, parser.CurrentByteIndex))
        # A row or a cell that does not give its place follows the one before.
        match [each.tag.rpartition(":")[2] for each in path[1:]]:
            case ["sheetData", "row"]:
                row, column = int(float(attributes.get("r", row + 1))), -1
                sheet.rows[row], sheet.cells[row] = node, {}
            case ["sheetData", "row", "c"]:
                given = attributes.get("r")
                column = coordinate_to_tuple(given)[1] - 1 if given else column + 1
                sheet.cells[row][column] = node
            case ["sheetData", "row", "c", "f"]:
                sheet.formulas[row, column] = node
            case ["cols", "col"]:
                sheet.columns.append(attributes)
            case ["mergeCells", "mergeCell"]:
                sheet.merged.append(Area.parse(attributes["ref"]))

    def closed(tag: str) -> None:
        path.pop().closing = parser.CurrentByteIndex

    def add_text(text: str) -> None:
        if len(path) > 4:
            path[-1].text += text

    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = opened, closed
    parser.CharacterDataHandler = add_text
    parser.Parse(xml, True)
    return sheet


class Package:
    def __init__(self, content: bytes) -> None:
        self.archive = zipfile.ZipFile(io.BytesIO(content))
        self.main = main = next(
            iter(self._related("", "officeDocument").values()), "xl/workbook.xml"
        )
        self._book = ElementTree.fromstring(self.archive.read(main))
        parts = self._related(main, "worksheet")
        self.styles = next(iter(self._related(main, "styles").values()), None)
        listed = self._book.findall("{*}sheets/{*}sheet")
        self._sheets = [node.attrib["name"] for node in listed]
        self.sheet_parts = {
            node.attrib["name"]: parts[value]
            for node in listed
            for key, value in node.items()
            if key.endswith("}id") and value in parts
        }

    def _related(self, part: str, kind: str) -> dict[str, str]:
        folder, name = posixpath.split(part)
        listing, members = posixpath.join(folder, "_rels", f"{name}.rels"), self.archive.namelist()
        if listing not in members:
            return {}
        targets = {
            link.attrib["Id"]: posixpath.normpath(posixpath.join(folder, link.attrib["Target"]))
            for link in ElementTree.fromstring(self.archive.read(listing))
            if link.get("Type", "").endswith("/" + kind)
        }
        return {
            key: path.lstrip("/") for key, path in targets.items() if path.lstrip("/") in members
        }

    def with_parts(self, parts: Mapping[str, bytes]) -> bytes:
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w") as archive:
            archive.comment = self.archive.comment
            for member in self.archive.infolist():
                data = parts.get(member.filename) or self.archive.read(member)
                archive.writestr(copy.copy(member), data)
        return content.getvalue()

    def suffix(self) -> str:
        kinds = self.archive.read("[Content_Types].xml")
        return next((suffix for kind, suffix in _SUFFIXES.items() if kind in kinds), ".xlsx")

    def formulas(self) -> Formulas:
        book = Formulas(self._sheets)
        scopes = {str(index): name for index, name in enumerate(self._sheets)}
        for node in self._book.findall("{*}definedNames/{*}definedName"):
            scope = scopes.get(node.get("localSheetId", ""))
            book.names[scope, node.attrib["name"].casefold()] = node.text or ""
        for name, part in self.sheet_parts.items():
            sheet = scan_sheet(self.archive.read(part))
            book.formulas += _formulas(name, sheet)
            book.merged += [(name, area) for area in sheet.merged]
            for path in self._related(part, "table").values():
                table = ElementTree.fromstring(self.archive.read(path))
                columns = [c.attrib["name"].casefold() for c in table.iterfind(".//{*}tableColumn")]
                area = Area.parse(table.attrib["ref"])
                book.tables[table.attrib["displayName"].casefold()] = NamedTable(
                    name, area, columns
                )
        return book


def _formulas(name: str, sheet: SheetXml) -> Iterator[Formula]:
    shared: dict[str | None, Translator] = {}
    for (row, column), node in sheet.formulas.items():
        kind, text, place = node.attributes.get("t"), node.text, cell_name(row, column)
        fills = Area(row, column, row, column)
        if kind in ("array", "dataTable"):
            fills = Area.parse(node.attributes.get("ref", place))
        if kind == "dataTable":  # It tries out the values above it and to its left.
            corner = cell_name(max(fills.top - 1, 1), max(fills.left - 1, 0))
            text = f"{corner}:{cell_name(fills.bottom, fills.right)}"
        elif kind == "shared":
            try:
                if text:
                    shared[node.attributes.get("si")] = Translator("=" + text, place)
                else:
                    text = shared[node.attributes.get("si")].translate_formula(place)[1:]
            except (KeyError, IndexError, TokenizerError, TranslatorError):
                text = "'"  # No formula, so what it reads counts as unknown.
        yield Formula(name, fills, text)
