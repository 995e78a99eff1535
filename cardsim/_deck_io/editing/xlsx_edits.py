"""Changing cells in an .xlsx workbook's XML. Saving it anew would lose formulas' values."""

import re
from collections.abc import Collection
from xml.sax.saxutils import escape, quoteattr

from cardsim._common.text import plain_number
from cardsim._deck_io.editing.formulas import Address, stale_cells
from cardsim._deck_io.editing.number_styles import NewValue
from cardsim._deck_io.editing.text_edits import Cells, spliced
from cardsim._deck_io.editing.xlsx_parts import Package, SheetXml
from cardsim._deck_io.reading.grid import Cell, Grid, Place, as_text, cell_name
from cardsim._deck_io.reading.numerals import is_blank

_STORED_VALUE = re.compile(rb"<(\w+:)?v(\s[^>]*)?>[^<]*</(\w+:)?v>|\st=[\"'](?:s|str|b|e|d)[\"']")
_BEFORE_CALCULATION = re.compile(
    rb"</(\w+:|)(?:sheets|functionGroups|externalReferences|definedNames)>"
)
# Edited cells are yellow, and boxed too, since a colour scale hides fills.
_FILL = '<fill><patternFill patternType="solid"><fgColor rgb="FFFFF099"/></patternFill></fill>'
_SIDES = (
    f'<{side} style="medium"><color rgb="FFC55A11"/></{side}>'
    for side in ("left", "right", "top", "bottom")
)
_BORDER = f"<border>{''.join(_SIDES)}<diagonal/></border>"


def add_rows(package: Package, title: str, numbers: Collection[int], model: int) -> None:
    """Give these rows cells, blank and styled like those of the model row."""
    sheet, changes = package.sheet(title), []
    prefix = sheet.rows[model].tag.removesuffix("row")
    styles = {
        column: int(cell.attributes.get("s", 0)) for column, cell in sheet.cells[model].items()
    }
    for number in sorted(numbers):
        if sheet.cells.get(number):
            continue
        _, start = sheet.span(sheet.rows[max(row for row in sheet.rows if row < number)])
        _, end = sheet.span(sheet.rows[number]) if number in sheet.rows else (start, start)
        cells = "".join(
            f'<{prefix}c r="{cell_name(number, column)}" s="{style}"/>'
            for column, style in styles.items()
        )
        changes.append((start, end, f'<{prefix}row r="{number}">{cells}</{prefix}row>'.encode()))
    # The stored size is optional, and a wrong one hides rows from some readers.
    package.changed[sheet.part] = re.sub(
        rb"<(\w+:)?dimension\b[^>]*/>", b"", spliced(sheet.xml, changes)
    )


def edit_cells(
    package: Package, title: str, grid: Grid, edits: Cells, marked: Collection[Place]
) -> None:
    """`grid` is the sheet as it was read."""
    sheet, changes = package.sheet(title), []
    old_rows = {row.number: row for row in grid.rows}
    styles = _Styles(package.read(package.styles)) if package.styles and marked else None
    for (row, column), value in sorted(edits.items()):
        cells = sheet.cells[row]
        if column in cells:
            start, end = sheet.span(cells[column])
            attributes = cells[column].attributes
        else:
            later = (cell.start for index, cell in cells.items() if index > column)
            start = end = next(later, sheet.span(cells[max(cells)])[1])
            attributes = {"r": cell_name(row, column)} | _inherited_style(sheet, row, column)
        if styles and (row, column) in marked:
            attributes["s"] = str(styles.marked(int(attributes.get("s", 0))))
        prefix = sheet.rows[row].tag.removesuffix("row")
        new = _cell(
            prefix, attributes, old_rows[row].at(column) if row in old_rows else None, value
        )
        changes.append((start, end, new))
    package.changed[sheet.part] = spliced(sheet.xml, changes)
    if styles:
        package.changed[package.styles] = styles.with_marks()


def _inherited_style(sheet: SheetXml, row: int, column: int) -> dict[str, str]:
    """A cell that the file leaves out looks like its row, or else like its column."""
    of_row = sheet.rows[row].attributes
    if of_row.get("customFormat") in ("1", "true") and "s" in of_row:
        return {"s": of_row["s"]}
    for columns in sheet.columns:
        if "style" in columns and int(columns["min"]) <= column + 1 <= int(columns["max"]):
            return {"s": columns["style"]}
    return {}


def _cell(prefix: str, attributes: dict[str, str], old: Cell, value: NewValue | str) -> bytes:
    if isinstance(value, str) or any(value.unit) or (isinstance(old, str) and not is_blank(old)):
        text = value if isinstance(value, str) else value.like(as_text(old))
        # Inline, since other cells may share the old string.
        inside = f"<{prefix}is><{prefix}t>{escape(text)}</{prefix}t></{prefix}is>"
        return cell_xml(attributes | {"t": "inlineStr"}, inside, prefix)
    inside = f"<{prefix}v>{plain_number(value.number)}</{prefix}v>"
    return cell_xml(attributes | {"t": "n"}, inside, prefix)


def cell_xml(attributes: dict[str, str], inside: str, prefix: str = "") -> bytes:
    listed = "".join(f" {key}={quoteattr(text)}" for key, text in attributes.items())
    return f"<{prefix}c{listed}>{inside}</{prefix}c>".encode("ascii", "xmlcharrefreplace")


def drop_stale_values(package: Package, edited: Collection[Address]) -> int:
    """Returns how many there were. The workbook is then set to calculate when it is opened."""
    stale = stale_cells(package.formulas(), edited)
    if not stale:
        return 0
    for title in {title for title, _ in stale}:
        sheet = package.sheet(title)
        spans = {
            sheet.span(sheet.cells[row][column])
            for stale_title, (row, column) in stale
            if stale_title == title and column in sheet.cells.get(row, ())
        }
        changes = [
            (start, end, _STORED_VALUE.sub(b"", sheet.xml[start:end])) for start, end in spans
        ]
        package.changed[sheet.part] = spliced(sheet.xml, changes)
    book = re.sub(rb"\sfullCalcOnLoad=\S\w*\S", b"", package.read(package.main))
    if not re.search(rb"<(\w+:)?calcPr\b", book):
        *_, last = _BEFORE_CALCULATION.finditer(book)
        book = spliced(book, [(last.end(), last.end(), b"<%scalcPr/>" % last[1])])
    package.changed[package.main] = re.sub(rb"<(\w+:)?calcPr\b", rb'\g<0> fullCalcOnLoad="1"', book)
    return len(stale)


class _Styles:
    """A workbook's styles, which get a marked twin of each one that is asked for."""

    def __init__(self, xml: bytes) -> None:
        self._xml = xml.decode()
        self._prefix = re.findall(r"<(\w+:|)styleSheet\b", self._xml)[0]
        self._formats = self._items("cellXfs", "xf")
        self._twins: list[int] = []

    def _group(self, name: str) -> re.Match[str] | None:
        tag = self._prefix + name
        return re.search(rf"<{tag}\b[^>]*(?<!/)>(.*?)</{tag}>", self._xml, re.S)

    def _items(self, group_name: str, name: str) -> list[str]:
        group, tag = self._group(group_name), self._prefix + name
        return re.findall(rf"<{tag}\b[^>]*/>|<{tag}\b.*?</{tag}>", group[1] if group else "", re.S)

    def _append(self, group_name: str, name: str, new: list[str]) -> int:
        """Returns the index of the first new item."""
        count, tag = len(self._items(group_name, name)), self._prefix + group_name
        if group := self._group(group_name):
            added = re.sub(r"(</?)(?=\w+[\s/>])", rf"\1{self._prefix}", "".join(new))
            xml = f'<{tag} count="{count + len(new)}">{group[1]}{added}</{tag}>'
            self._xml = spliced(self._xml, [(*group.span(), xml)])
        return count

    def marked(self, style: int) -> int:
        if not (style < len(self._formats) and self._group("fills") and self._group("borders")):
            return style
        if style not in self._twins:
            self._twins.append(style)
        return len(self._formats) + self._twins.index(style)

    def with_marks(self) -> bytes:
        fill = self._append("fills", "fill", [_FILL])
        border = self._append("borders", "border", [_BORDER])
        marks = f'xf fillId="{fill}" borderId="{border}" applyFill="1" applyBorder="1"'
        twins = [
            re.sub(
                r"\s(fillId|borderId|applyFill|applyBorder)=\S\w*\S", "", self._formats[style]
            ).replace("xf", marks, 1)
            for style in self._twins
        ]
        self._append("cellXfs", "xf", twins)
        return self._xml.encode()
