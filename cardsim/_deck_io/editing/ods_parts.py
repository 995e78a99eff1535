"""Finding the cells and formulas of an .ods workbook."""

import io
import re
import zipfile
from collections.abc import Iterator
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from cardsim._common.errors import input_error
from cardsim._deck_io.editing.formulas import Area, Formula, Formulas
from cardsim._deck_io.formats.workbooks import OFFICE, TABLE
from cardsim._deck_io.reading.grid import Place

_MOST_CELLS = 2**21
_TEXT_OR_REFERENCE = re.compile(r""""[^"]*"|\[((?:'[^']*'|[^\]'])*)\]|[;|~!]""")
_CORNER = re.compile(r"\$?('(?:[^']|'')*'|[^.:']*)\.([^.:']+)")
# A union and an intersection read no more than a list of their parts does.
_OPERATORS = dict.fromkeys(";|~!", ",")


def ods_document(content: bytes) -> Element:
    return ElementTree.fromstring(zipfile.ZipFile(io.BytesIO(content)).read("content.xml"))


def ods_sheets(document: Element) -> dict[str, Element]:
    tables = document.iter(TABLE + "table")
    return {name: table for table in tables if (name := table.get(TABLE + "name")) is not None}


def filled_cells(sheet: Element) -> Iterator[tuple[Place, Element]]:
    number, count = 1, 0
    for row in sheet.iter(TABLE + "table-row"):
        height, column = int(row.get(TABLE + "number-rows-repeated", 1)), 0
        for cell in row:
            width = int(cell.get(TABLE + "number-columns-repeated", 1))
            if len(cell) or cell.get(OFFICE + "value-type") or cell.get(TABLE + "formula"):
                if (count := count + height * width) > _MOST_CELLS:
                    raise input_error(
                        "editing.sheet_too_big",
                        "A sheet is past the limit of {count:,} cell. Save the cards alone.",
                        "A sheet is past the limit of {count:,} cells. Save the cards alone.",
                        count=_MOST_CELLS,
                    )
                for down in range(height):
                    yield from (((number + down, column + step), cell) for step in range(width))
            column += width
        number += height


def spanned(place: Place, cell: Element, kind: str = "") -> Area:
    """The cells merged into this one or, if the kind is `matrix-`, filled by its formula."""
    height, width = (
        int(cell.get(f"{TABLE}number-{kind}{lines}-spanned", 1)) for lines in ("rows", "columns")
    )
    return Area(*place, place[0] + height - 1, place[1] + width - 1)


def ods_formulas(content: bytes) -> Formulas:
    document = ods_document(content)
    sheets = ods_sheets(document)
    book = Formulas(list(sheets))
    scopes: dict[Element, str] = {}
    for name, sheet in sheets.items():
        scopes |= dict.fromkeys(sheet.iterfind(f"{TABLE}named-expressions/*"), name)
        for place, cell in filled_cells(sheet):
            if formula := cell.get(TABLE + "formula"):
                fills = spanned(place, cell, "matrix-")
                book.formulas.append(Formula(name, fills, _as_in_xlsx(formula)))
            if (area := spanned(place, cell))[2:] != place:
                book.merged.append((name, area))
    for tag, key, form in (
        ("database-range", "target-range-address", "[{}]"),
        ("named-range", "cell-range-address", "[{}]"),
        ("named-expression", "expression", "{}"),
    ):
        for node in document.iter(TABLE + tag):
            meaning = _as_in_xlsx(form.format(node.get(TABLE + key, "")))
            book.names[scopes.get(node), node.get(TABLE + "name", "").casefold()] = meaning
    return book


def _as_in_xlsx(formula: str) -> str:
    """`of:=SUM([$Cards.A1:.B2];1)` is `SUM('Cards'!A1:B2,1)`."""

    def translated(match: re.Match[str]) -> str:
        if match[1] is None:
            return _OPERATORS.get(match[0], match[0])
        if "#" in re.sub("'[^']*'", "", match[1]):  # A deleted cell, or one in another file.
            return "#REF!"
        corners = _CORNER.findall(match[1])
        names = dict.fromkeys(re.sub("^'|'$", "", sheet) for sheet, _ in corners if sheet)
        cells = ":".join(cell for _, cell in corners)
        return f"'{':'.join(names)}'!{cells}" if names else cells

    return _TEXT_OR_REFERENCE.sub(translated, re.sub(r"^(\w+:)?=", "", formula))
