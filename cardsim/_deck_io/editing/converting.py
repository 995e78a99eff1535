"""Turning .xls and .ods workbooks, which we cannot write, into .xlsx, with an .ods's formulas."""

import io
import itertools
import re
from collections.abc import Iterator
from typing import Any
from xml.etree.ElementTree import Element
from xml.sax.saxutils import escape

import xlrd
from openpyxl.styles import Font, PatternFill
from openpyxl.utils.cell import get_column_letter
from openpyxl.workbook.defined_name import DefinedName

from cardsim._common.errors import input_error
from cardsim._deck_io.editing.formulas import Area, Formula, Formulas
from cardsim._deck_io.editing.text_edits import spliced
from cardsim._deck_io.editing.xlsx_edits import cell_xml
from cardsim._deck_io.editing.xlsx_parts import Package
from cardsim._deck_io.formats import ods
from cardsim._deck_io.formats.ods import OFFICE, TABLE
from cardsim._deck_io.formats.workbooks import OLE_MARK, xls_value
from cardsim._deck_io.reading.grid import Place
from cardsim._deck_io.tables import empty_workbook, put

_LONGEST_TITLE = 31
_MOST_CELLS = 2**21
_TEXT_OR_REFERENCE = re.compile(r""""[^"]*"|\[((?:'[^']*'|[^\]'])*)\]|[;|~!]""")
_CORNER = re.compile(r"\$?('(?:[^']|'')*'|[^.:']*)\.([^.:']+)")
# A union and an intersection read no more than a list of their parts does.
_OPERATORS = dict.fromkeys(";|~!", ",")


def as_xlsx(content: bytes) -> tuple[bytes, dict[str, str]]:
    """The new workbook, and the title that each sheet has in it."""
    book = empty_workbook()
    if content.startswith(OLE_MARK):
        formulas = Formulas(_copy_xls(content, book))
    else:
        _copy_ods(content, book)
        formulas = ods_formulas(content)
    book.active = next((sheet for sheet in book if sheet.sheet_state == "visible"), 0)
    titles = dict(zip(formulas.sheets, book.sheetnames, strict=True))
    for (scope, name), meaning in formulas.names.items():
        if not name.startswith("__"):  # The program's own.
            owner = book if scope is None else book[titles[scope]]
            owner.defined_names[name] = DefinedName(name, attr_text=_retitled(meaning, titles))
    book.save(converted := io.BytesIO())
    package = Package(converted.getvalue())
    for name, title in titles.items():
        own = [formula for formula in formulas.formulas if formula.sheet == name]
        _add_formulas(package, book[title], own, titles)
    return package.content(), titles


def _retitled(formula: str, titles: dict[str, str]) -> str:
    for old, new in titles.items():
        formula = formula.replace(f"'{old}'!", f"'{new}'!")
    return formula


def _add_formulas(
    package: Package, values: Any, formulas: list[Formula], titles: dict[str, str]
) -> None:
    """Put them in beside their values, which openpyxl cannot write together."""
    sheet, changes = package.sheet(values.title), []
    for _, area, text in formulas:
        node = sheet.cells[area.top][area.left]
        value = values.cell(area.top, area.left + 1).value
        start, end = sheet.span(node)
        opening = "<f>" if area.is_one_cell else f'<f t="array" ref="{area}">'
        if isinstance(value, str):
            node.attributes["t"], stored = "str", escape(value)
        else:
            stored = re.findall("<v>(.*?)</v>", sheet.xml[start:end].decode())[0]
        inside = f"{opening}{escape(_retitled(text, titles))}</f><v>{stored}</v>"
        changes.append((start, end, cell_xml(node.attributes, inside)))
    package.changed[sheet.part] = spliced(sheet.xml, changes)


def _new_sheet(book: Any, name: str, is_hidden: bool) -> Any:
    sheet = book.create_sheet(re.sub(r"[\\*?:/\[\]]", "_", name)[:_LONGEST_TITLE])
    sheet.sheet_state = "hidden" if is_hidden else "visible"
    return sheet


def _merge(sheet: Any, area: Area) -> None:
    sheet.merged_cells.add(str(area))  # Not `merge_cells`, which erases the values that it hides.


def _copy_xls(content: bytes, book: Any) -> list[str]:
    old_book = xlrd.open_workbook(
        file_contents=content, logfile=io.StringIO(), ragged_rows=True, formatting_info=True
    )
    styles = [_xls_style(old_book, style) for style in old_book.xf_list]
    for old in old_book.sheets():
        sheet = _new_sheet(book, old.name, old.visibility)
        for row, cells in enumerate(old.get_rows(), 1):
            for column, old_cell in enumerate(cells):
                if old_cell.ctype != xlrd.XL_CELL_EMPTY:
                    cell = put(sheet, row, column, xls_value(old_cell, old_book.datemode))
                    cell.font, cell.fill, cell.number_format = styles[old_cell.xf_index]
        for column, info in old.colinfo_map.items():
            dimension = sheet.column_dimensions[get_column_letter(column + 1)]
            dimension.width, dimension.hidden = info.width / 256, bool(info.hidden)
        for above, bottom, left, beyond in old.merged_cells:
            _merge(sheet, Area(above + 1, left, bottom, beyond - 1))
    return list(old_book.sheet_names())


def _xls_style(book: Any, style: Any) -> tuple[Font, PatternFill, str]:
    def colour(index: int) -> str | None:
        channels = book.colour_map.get(index)
        return bytes(channels).hex() if channels else None

    old = book.font_list[style.font_index]
    font = Font(
        name=old.name,
        size=old.height / 20,
        bold=bool(old.bold) or old.weight >= 700,
        italic=bool(old.italic),
        color=colour(old.colour_index),
    )
    shade = style.background.fill_pattern and colour(style.background.pattern_colour_index)
    fill = PatternFill("solid", shade) if shade else PatternFill()
    number_format = getattr(book.format_map.get(style.format_key), "format_str", None)
    return font, fill, number_format or "General"


def _copy_ods(content: bytes, book: Any) -> None:
    for name, is_hidden, old in ods.sheets_of(ods.document_of(content)):
        sheet = _new_sheet(book, name, is_hidden)
        for place, old_cell in _filled_cells(old):
            value = ods.value_of(old_cell)
            if value is None and old_cell.get(TABLE + "formula"):
                value = " "  # It keeps a cell in the file for a formula that shows nothing.
            cell = put(sheet, *place, value)
            if old_cell.get(OFFICE + "value-type") == "percentage":
                cell.number_format = "0.00%"
            if not (area := _spanned(place, old_cell)).is_one_cell:
                _merge(sheet, area)


def _filled_cells(sheet: Element) -> Iterator[tuple[Place, Element]]:
    count = 0
    for numbers, cells in ods.filled_rows(sheet):
        count += len(numbers) * len(cells)
        if count > _MOST_CELLS:
            raise input_error(
                "editing.sheet_too_big",
                "A sheet is past the limit of {count:,} cell. Save the cards alone.",
                "A sheet is past the limit of {count:,} cells. Save the cards alone.",
                count=_MOST_CELLS,
            )
        for row, column in itertools.product(numbers, cells):
            yield (row, column), cells[column]


def _spanned(place: Place, cell: Element, kind: str = "") -> Area:
    """The cells merged into this one or, if the kind is `matrix-`, filled by its formula."""
    height, width = (
        int(cell.get(f"{TABLE}number-{kind}{lines}-spanned", 1)) for lines in ("rows", "columns")
    )
    return Area(*place, place[0] + height - 1, place[1] + width - 1)


def ods_formulas(content: bytes) -> Formulas:
    document = ods.document_of(content)
    sheets = ods.sheets_of(document)
    book = Formulas([sheet.name for sheet in sheets])
    scopes: dict[Element, str] = {}
    for name, _, sheet in sheets:
        scopes |= dict.fromkeys(sheet.iterfind(f"{TABLE}named-expressions/*"), name)
        for place, cell in _filled_cells(sheet):
            if formula := cell.get(TABLE + "formula"):
                fills = _spanned(place, cell, "matrix-")
                book.formulas.append(Formula(name, fills, _as_in_xlsx(formula)))
            if not (area := _spanned(place, cell)).is_one_cell:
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
