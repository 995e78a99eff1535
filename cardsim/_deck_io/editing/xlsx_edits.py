"""Changing cells in an .xlsx workbook's XML. Saving it anew would lose formulas' values."""

import re
from collections.abc import Collection, Mapping
from xml.sax.saxutils import escape, quoteattr

from cardsim._common.text import plain_number
from cardsim._deck_io.editing.formulas import Address, stale_cells
from cardsim._deck_io.editing.number_styles import NewValue
from cardsim._deck_io.editing.splicing import spliced
from cardsim._deck_io.editing.xlsx_marks import Marks
from cardsim._deck_io.editing.xlsx_parts import Package, SheetXml, scan_sheet
from cardsim._deck_io.reading.grid import Cell, Grid, Place, as_text, cell_name
from cardsim._deck_io.reading.numerals import is_blank

_STORED_VALUE = re.compile(rb"<(\w+:)?v(\s[^>]*)?>[^<]*</(\w+:)?v>|\st=[\"'](?:s|str|b|e|d)[\"']")
_CALCULATION = re.compile(rb"<(\w+:|)calcPr\b([^>]*)>")
_BEFORE_CALCULATION = re.compile(
    rb"</(\w+:|)(?:sheets|functionGroups|externalReferences|definedNames)>"
)


def without_stale_values(content: bytes, edited: Collection[Address]) -> tuple[bytes, int]:
    """And how many there were. The workbook is then set to calculate when it is opened."""
    package, parts = Package(content), {}
    if not (stale := stale_cells(package.formulas(), edited)):
        return content, 0
    for sheet in {sheet for sheet, _ in stale}:
        xml = package.archive.read(part := package.sheet_parts[sheet])
        cells = scan_sheet(xml).cells
        nodes = (cells.get(row, {}).get(column) for its, (row, column) in {*stale} if its == sheet)
        spans = sorted((node.start, node.end(xml)) for node in nodes if node)
        parts[part] = spliced(xml, [(*at, _STORED_VALUE.sub(b"", xml[slice(*at)])) for at in spans])
    book = package.archive.read(package.main)
    found = _CALCULATION.search(book)
    if found:
        others = re.sub(rb"\sfullCalcOnLoad=\S\w*\S", b"", found[2])
        change = (*found.span(), b'<%scalcPr fullCalcOnLoad="1"%s>' % (found[1], others))
    else:
        *_, last = _BEFORE_CALCULATION.finditer(book)
        change = (last.end(), last.end(), b'<%scalcPr fullCalcOnLoad="1"/>' % last[1])
    return package.with_parts(parts | {package.main: spliced(book, [change])}), len(stale)


def edit_xlsx(
    content: bytes,
    sheet: str,
    grid: Grid,
    edits: Mapping[Place, NewValue | str],
    marked: Collection[Place],
) -> bytes:
    """`grid` is the sheet as it was read."""
    package = Package(content)
    part = package.sheet_parts[sheet]
    xml = package.archive.read(part)
    marks = Marks(package.archive.read(package.styles)) if package.styles and marked else None
    scanned, rows = scan_sheet(xml), {row.number: row for row in grid.rows}
    changes = []
    for (row, column), value in sorted(edits.items()):
        cells = scanned.cells[row]
        if column in cells:
            start, end = cells[column].start, cells[column].end(xml)
            attributes = cells[column].attributes
        else:
            later = (cell.start for index, cell in cells.items() if index > column)
            start = end = next(later, None) or cells[max(cells)].end(xml)
            attributes = {"r": cell_name(row, column)} | _inherited_style(scanned, row, column)
        if marks and (row, column) in marked:
            attributes = attributes | {"s": str(marks.like(int(attributes.get("s", 0))))}
        prefix = scanned.rows[row].tag.removesuffix("row")
        new = _cell(prefix, attributes, rows[row].at(column) if row in rows else None, value)
        changes.append((start, end, new.encode("ascii", "xmlcharrefreplace")))
    parts = {part: spliced(xml, changes)}
    if marks and package.styles:
        parts[package.styles] = marks.styles()
    return package.with_parts(parts)


def _inherited_style(sheet: SheetXml, row: int, column: int) -> dict[str, str]:
    """A cell that the file leaves out looks like its row, or else like its column."""
    of_row = sheet.rows[row].attributes
    if of_row.get("customFormat") in ("1", "true") and "s" in of_row:
        return {"s": of_row["s"]}
    for each in sheet.columns:
        if "style" in each and int(each["min"]) <= column + 1 <= int(each["max"]):
            return {"s": each["style"]}
    return {}


def _cell(prefix: str, attributes: dict[str, str], old: Cell, value: NewValue | str) -> str:
    if isinstance(value, str) or any(value.unit) or (isinstance(old, str) and not is_blank(old)):
        text = value if isinstance(value, str) else value.like(as_text(old))
        # Inline, since other cells may share the old string.
        attributes = attributes | {"t": "inlineStr"}
        inside = f"<{prefix}is><{prefix}t>{escape(text)}</{prefix}t></{prefix}is>"
    else:
        attributes = {key: text for key, text in attributes.items() if key != "t" or text == "n"}
        inside = f"<{prefix}v>{plain_number(value.number)}</{prefix}v>"
    listed = "".join(f" {key}={quoteattr(text)}" for key, text in attributes.items())
    return f"<{prefix}c{listed}>{inside}</{prefix}c>"
