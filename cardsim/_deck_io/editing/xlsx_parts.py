"""Editing the XML parts of an .xlsx workbook.

Saving it anew with openpyxl would lose its charts, and the stored values of all its formulas.
"""

import contextlib
import copy
import io
import itertools
import zipfile
from collections.abc import Collection, Mapping
from xml.etree.ElementTree import Element, SubElement, TreeBuilder, fromstring, tostring
from xml.parsers import expat

from openpyxl.formula.translate import Translator
from openpyxl.packaging.relationship import get_dependents, get_rels_path
from openpyxl.utils.cell import coordinate_to_tuple

from cardsim._common.text import plain_number
from cardsim._deck_io.editing.formulas import Address, Area, Formula, Formulas, NamedTable
from cardsim._deck_io.editing.text_edits import NewValue
from cardsim._deck_io.reading.grid import MAX_LINES, Place, as_text, cell_name

# Edited cells are yellow, and boxed too, since a colour scale hides fills.
_FILL = '<fill><patternFill patternType="solid"><fgColor rgb="FFFFF099"/></patternFill></fill>'
_SIDES = "".join(
    f'<{side} style="medium"><color rgb="FFC55A11"/></{side}>'
    for side in ("left", "right", "top", "bottom")
)
_BEFORE_CALCULATION = ("sheets", "functionGroups", "externalReferences", "definedNames")


def _parsed(xml: bytes) -> Element:
    """Namespaces stay as they were typed: ElementTree renames them, which Excel refuses."""
    builder, parser = TreeBuilder(), expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler = builder.start, builder.end
    parser.CharacterDataHandler = builder.data
    parser.Parse(xml, True)
    root = builder.close()
    if prefix := root.tag.rpartition(":")[0]:  # Some programs write <x:row> for <row>.
        root.set("xmlns", root.attrib["xmlns:" + prefix])
        for node in root.iter():
            node.tag = node.tag.removeprefix(prefix + ":")
    return root


class Sheet:
    def __init__(self, part: str, xml: bytes) -> None:
        self.part, self.xml, self.root = part, xml, _parsed(xml)
        self._rows: dict[int, Element] = {}
        self.cells: dict[Place, Element] = {}
        number = 0
        # A row or a cell that does not give its place follows the one before.
        for row in self.root.iterfind("sheetData/row"):
            number, column = int(float(row.get("r", number + 1))), -1
            self._rows[number] = row
            for cell in row.iterfind("c"):
                name = cell.get("r")
                column = coordinate_to_tuple(name)[1] - 1 if name else column + 1
                self.cells[number, column] = cell

    def cell(self, row: int, column: int, model_row: int) -> Element:
        """One that the file lacks is added, and looks like that of the model row."""
        if row not in self._rows:
            self._rows[row] = Element("row", r=str(row))
            self.root.findall("sheetData")[0].insert(sorted(self._rows).index(row), self._rows[row])
        if (row, column) not in self.cells:
            style = self.cells.get((model_row, column), self.root).get("s", "0")
            self.cells[row, column] = cell = Element("c", r=cell_name(row, column), s=style)
            self._rows[row].insert(sum((row, left) in self.cells for left in range(column)), cell)
            # The stored size is optional, and a wrong one hides cells from some readers.
            self.root[:] = [node for node in self.root if node.tag != "dimension"]
        return self.cells[row, column]


class Package:
    """The parts of a workbook. Edits go into `changed`, and every other part stays as it is."""

    def __init__(self, content: bytes) -> None:
        self._archive = zipfile.ZipFile(io.BytesIO(content))
        self.changed: dict[str, bytes] = {}
        self._main = min(self._related("", "officeDocument").values(), default="xl/workbook.xml")
        self._book = _parsed(self._read(self._main))
        parts = self._related(self._main, "worksheet")
        self._sheet_parts = {
            node.attrib["name"]: parts[value]
            for node in self._book.iterfind("sheets/sheet")
            for key, value in node.items()
            if key.endswith(":id") and value in parts
        }

    def _read(self, part: str) -> bytes:
        return self.changed.get(part) or self._archive.read(part)

    def write(self, part: str, root: Element) -> None:
        self.changed[part] = tostring(root, "UTF-8", xml_declaration=True).replace(b"\r", b"&#13;")

    def sheet(self, title: str) -> Sheet:
        part = self._sheet_parts[title]
        return Sheet(part, self._read(part))

    def _related(self, part: str, kind: str) -> dict[str, str]:
        """By their ids: the parts of this kind that a part refers to."""
        listing = get_rels_path(part)  # type: ignore[no-untyped-call]
        links = (
            get_dependents(self._archive, listing) if listing in self._archive.namelist() else ()
        )
        return {str(link.Id): link.Target for link in links if link.Type.endswith("/" + kind)}

    def content(self) -> bytes:
        with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
            for member in self._archive.infolist():
                archive.writestr(copy.copy(member), self._read(member.filename))
        return content.getvalue()

    def formulas(self) -> Formulas:
        formulas = Formulas(list(self._sheet_parts))
        for node in self._book.iter("definedName"):
            formulas.names.setdefault(node.attrib["name"].casefold(), []).append(node.text or "")
        for title in formulas.sheets:
            sheet = self.sheet(title)
            _add_formulas(formulas, title, sheet)
            for node in sheet.root.iter("mergeCell"):
                formulas.merged.append(Area.parse(title, node.attrib["ref"]))
            for part in self._related(sheet.part, "table").values():
                table = _parsed(self._read(part))
                formulas.tables[table.attrib["displayName"].casefold()] = NamedTable(
                    Area.parse(title, table.attrib["ref"]),
                    [column.attrib["name"].casefold() for column in table.iter("tableColumn")],
                )
        return formulas

    def edit(
        self,
        values: Mapping[Address, NewValue | str | None],
        marked: Collection[Address],
        model_rows: Mapping[str, int],
    ) -> None:
        """None takes away a formula's stored value, to be calculated when the file is opened."""
        if not values:
            return
        sheets = {title: self.sheet(title) for title in {address.sheet for address in values}}
        cells = {}
        for address, value in values.items():
            title, row, column = address
            cells[address] = cell = sheets[title].cell(row, column, model_rows.get(title, 0))
            cell[:] = cell.findall("f")
            cell.attrib.pop("t", None)
            if isinstance(value, NewValue) and value.must_be_text:
                value = value.like(as_text(value.old))
            if isinstance(value, str):
                cell.set("t", "inlineStr")  # Other cells may share the old string.
                SubElement(SubElement(cell, "is"), "t").text = value
            elif value:
                SubElement(cell, "v").text = plain_number(value.number)
        with contextlib.suppress(LookupError):  # A script may save a workbook without styles.
            self._mark([cells[address] for address in marked])
        for sheet in sheets.values():
            self.write(sheet.part, sheet.root)
        if None in values.values():
            self._calculate_on_opening()

    def _mark(self, cells: list[Element]) -> None:
        """Give each cell a marked twin of its style."""
        part = self._related(self._main, "styles").popitem()[1]
        styles = _parsed(self._read(part))
        groups = {group.tag: group for group in styles if len(group)}

        def added(group: str, item: Element) -> str:
            """Returns its index."""
            groups[group].append(item)
            groups[group].set("count", str(len(groups[group])))
            return str(len(groups[group]) - 1)

        fill = added("fills", fromstring(_FILL))
        border = added("borders", fromstring(f"<border>{_SIDES}<diagonal/></border>"))
        twins = {}
        for style in sorted({cell.get("s", "0") for cell in cells}):
            twin = copy.deepcopy(groups["cellXfs"][int(style)])
            twin.attrib.update(fillId=fill, borderId=border, applyFill="1", applyBorder="1")
            twins[style] = added("cellXfs", twin)
        for cell in cells:
            cell.set("s", twins[cell.get("s", "0")])
        self.write(part, styles)

    def _calculate_on_opening(self) -> None:
        book = self._book
        if not book.findall("calcPr"):
            before = [place for place, node in enumerate(book) if node.tag in _BEFORE_CALCULATION]
            book.insert(before[-1] + 1, Element("calcPr"))
        book.findall("calcPr")[0].set("fullCalcOnLoad", "1")
        self.write(self._main, book)


def _add_formulas(formulas: Formulas, title: str, sheet: Sheet) -> None:
    shared: dict[str | None, Translator] = {}
    for place, cell in sheet.cells.items():
        for node in cell.iterfind("f"):
            kind, text, name = node.get("t"), node.text or "", cell_name(*place)
            try:
                if kind == "shared" and text:
                    shared[node.get("si")] = Translator("=" + text, name)
                elif kind == "shared":
                    text = shared[node.get("si")].translate_formula(name)[1:]
            except Exception:  # openpyxl's errors have no common base.
                text = ""
            fills = name if kind == "shared" else node.get("ref", name)
            # One whose text we lack, such as a table of trial values, may read any cell.
            formula = Formula(Area.parse(title, fills), text or "INDIRECT()")
            for address in itertools.islice(formula.fills.cells(), MAX_LINES):
                formulas.by_cell[address] = formula
