"""Making room for new cards below everything else in a file, so that nothing has to move."""

import re
from collections.abc import Collection

from cardsim._deck_io.editing.splicing import spliced
from cardsim._deck_io.editing.xlsx_parts import Package, scan_sheet
from cardsim._deck_io.reading.grid import cell_name

_DIMENSION = re.compile(rb"<(\w+:)?dimension\b[^>]*/>")


def with_rows(content: bytes, sheet: str, numbers: Collection[int], model: int) -> bytes:
    """An .xlsx workbook in which these rows have cells, blank and styled like the model row's."""
    package = Package(content)
    xml = package.archive.read(part := package.sheet_parts[sheet])
    found, changes = scan_sheet(xml), []
    prefix = found.rows[model].tag.removesuffix("row")
    styles = {n: int(cell.attributes.get("s", 0)) for n, cell in found.cells[model].items()}
    for number in sorted(each for each in numbers if not found.cells.get(each)):
        start = found.rows[max(each for each in found.rows if each < number)].end(xml)
        end = found.rows[number].end(xml) if number in found.rows else start
        cells = (f'<{prefix}c r="{cell_name(number, n)}" s="{s}"/>' for n, s in styles.items())
        row = f'<{prefix}row r="{number}">{"".join(cells)}</{prefix}row>'
        changes.append((start, end, row.encode()))
    # The stored size is optional, and a wrong one hides rows from some readers.
    return package.with_parts({part: _DIMENSION.sub(b"", spliced(xml, changes), 1)})
