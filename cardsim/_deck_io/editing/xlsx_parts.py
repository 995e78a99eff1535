"""Finding the sheets, cells and formulas in the XML of an .xlsx workbook."""

import copy
import io
import posixpath
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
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


class SheetXml:
    """The rows, cells and formulas of one sheet."""

    def __init__(self, part: str, xml: bytes) -> None:
        self.part, self.xml = part, xml
        self.rows: dict[int, Node] = {}
        self.cells: dict[int, dict[int, Node]] = {}  # By row, then by column.
        self.formulas: dict[Place, Node] = {}
        self.columns: list[dict[str, str]] = []
        self.merged: list[Area] = []
        parser = expat.ParserCreate()
        path: list[Node] = []
        row, column = 0, -1

        def opened(tag: str, attributes: dict[str, str]) -> None:
            nonlocal row, column
            path.append(node := Node(tag, attributes, parser.CurrentByteIndex))
            # A row or a cell that does not give its place follows the one before.
            match [step.tag.rpartition(":")[2] for step in path[1:]]:
                case ["sheetData", "row"]:
                    row, column = int(float(attributes.get("r", row + 1))), -1
                    self.rows[row], self.cells[row] = node, {}
                case ["sheetData", "row", "c"]:
                    given = attributes.get("r")
                    column = coordinate_to_tuple(given)[1] - 1 if given else column + 1
                    self.cells[row][column] = node
                case ["sheetData", "row", "c", "f"]:
                    self.formulas[row, column] = node
                case ["cols", "col"]:
                    self.columns.append(attributes)
                case ["mergeCells", "mergeCell"]:
                    self.merged.append(Area.parse(attributes["ref"]))

        def closed(tag: str) -> None:
            path.pop().closing = parser.CurrentByteIndex

        def add_text(text: str) -> None:
            if len(path) > 4:  # Inside a cell.
                path[-1].text += text

        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = opened, closed
        parser.CharacterDataHandler = add_text
        parser.Parse(xml, True)

    def span(self, node: Node) -> tuple[int, int]:
        """Where an element starts and ends among the bytes."""
        opening = next(_TAG.finditer(self.xml, node.start))
        if opening[0].endswith(b"/>"):
            return opening.span()
        return node.start, self.xml.index(b">", node.closing) + 1


class Package:
    """The parts of a workbook. Edits go into `changed`, and every other part stays as it is."""

    def __init__(self, content: bytes) -> None:
        self._archive = zipfile.ZipFile(io.BytesIO(content))
        self.changed: dict[str, bytes] = {}
        self.main = min(self._related("", "officeDocument").values(), default="xl/workbook.xml")
        self.styles = min(self._related(self.main, "styles").values(), default="")
        self._book = ElementTree.fromstring(self.read(self.main))
        parts = self._related(self.main, "worksheet")
        self._sheets = self._book.findall("{*}sheets/{*}sheet")
        self._sheet_parts = {
            node.attrib["name"]: parts[value]
            for node in self._sheets
            for key, value in node.items()
            if key.endswith("}id") and value in parts
        }

    def read(self, part: str) -> bytes:
        return self.changed.get(part) or self._archive.read(part)

    def sheet(self, title: str) -> SheetXml:
        part = self._sheet_parts[title]
        return SheetXml(part, self.read(part))

    def _related(self, part: str, kind: str) -> dict[str, str]:
        """By their ids: the parts of this kind that a part refers to."""
        folder, name = posixpath.split(part)
        listing, members = posixpath.join(folder, "_rels", f"{name}.rels"), self._archive.namelist()
        related = {}
        for link in ElementTree.fromstring(self.read(listing)) if listing in members else ():
            target = posixpath.normpath(posixpath.join(folder, link.get("Target", ""))).lstrip("/")
            if link.get("Type", "").endswith("/" + kind) and target in members:
                related[link.attrib["Id"]] = target
        return related

    def content(self) -> bytes:
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w") as archive:
            archive.comment = self._archive.comment
            for member in self._archive.infolist():
                archive.writestr(copy.copy(member), self.read(member.filename))
        return content.getvalue()

    def suffix(self) -> str:
        kinds = self.read("[Content_Types].xml")
        return next((suffix for kind, suffix in _SUFFIXES.items() if kind in kinds), ".xlsx")

    def formulas(self) -> Formulas:
        book = Formulas([node.attrib["name"] for node in self._sheets])
        scopes = {str(index): title for index, title in enumerate(book.sheets)}
        for node in self._book.findall("{*}definedNames/{*}definedName"):
            scope = scopes.get(node.get("localSheetId", ""))
            book.names[scope, node.attrib["name"].casefold()] = node.text or ""
        for title in self._sheet_parts:
            sheet = self.sheet(title)
            book.formulas += _formulas(title, sheet)
            book.merged += [(title, area) for area in sheet.merged]
            for part in self._related(sheet.part, "table").values():
                table = ElementTree.fromstring(self.read(part))
                columns = [
                    column.attrib["name"].casefold()
                    for column in table.iterfind(".//{*}tableColumn")
                ]
                area = Area.parse(table.attrib["ref"])
                book.tables[table.attrib["displayName"].casefold()] = NamedTable(
                    title, area, columns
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
            text = str(fills._replace(top=max(fills.top - 1, 1), left=max(fills.left - 1, 0)))
        elif kind == "shared":
            try:
                if text:
                    shared[node.attributes.get("si")] = Translator("=" + text, place)
                else:
                    text = shared[node.attributes.get("si")].translate_formula(place)[1:]
            except (KeyError, IndexError, TokenizerError, TranslatorError):
                text = "'"  # No formula, so what it reads counts as unknown.
        yield Formula(name, fills, text)
