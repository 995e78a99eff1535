"""Changing cells in an .xlsx workbook's XML. Saving it anew would lose formulas' values."""

import copy
import io
import re
import zipfile
from collections.abc import Mapping
from xml.sax.saxutils import escape, quoteattr

from cardsim._common.formatting import plain_number
from cardsim._deck_io.editing.number_styles import NewValue
from cardsim._deck_io.editing.splicing import spliced
from cardsim._deck_io.editing.xlsx_parts import Node, Package, SheetXml, scan_sheet
from cardsim._deck_io.reading.grid import Cell, Grid, Place, as_text, cell_name
from cardsim._deck_io.reading.numerals import is_blank

_TAG = re.compile(rb"""<(?:[^>"']|"[^"]*"|'[^']*')*>""")


def edit_xlsx(
    content: bytes, sheet: str, grid: Grid, edits: Mapping[Place, NewValue | str]
) -> bytes:
    """`grid` is the sheet as it was read."""
    package = Package(content)
    part = package.sheet_parts[sheet]
    xml = package.archive.read(part)
    scanned, rows = scan_sheet(xml), {row.number: row for row in grid.rows}
    changes = []
    for (row, column), value in sorted(edits.items()):
        cells = scanned.cells[row]
        if column in cells:
            start, end = cells[column].start, _end(xml, cells[column])
            attributes = cells[column].attributes
        else:
            later = (cell.start for index, cell in cells.items() if index > column)
            start = end = next(later, None) or _end(xml, cells[max(cells)])
            attributes = {"r": cell_name(row, column)} | _inherited_style(scanned, row, column)
        prefix = scanned.rows[row].tag.removesuffix("row")
        new = _cell(prefix, attributes, rows[row].at(column), value)
        changes.append((start, end, new.encode("ascii", "xmlcharrefreplace")))

    edited = io.BytesIO()
    with zipfile.ZipFile(edited, "w") as archive:
        archive.comment = package.archive.comment
        for member in package.archive.infolist():
            is_edited = member.filename == part
            data = spliced(xml, changes) if is_edited else package.archive.read(member)
            archive.writestr(copy.copy(member), data)
    return edited.getvalue()


def _end(xml: bytes, node: Node) -> int:
    opening = next(_TAG.finditer(xml, node.start))
    return opening.end() if opening[0].endswith(b"/>") else xml.index(b">", node.closing) + 1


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
