"""Turning .xls and .ods workbooks, which we cannot write, into .xlsx."""

import io
import re
import zipfile
from typing import Any
from xml.sax.saxutils import escape

import xlrd
from openpyxl.styles import Font, PatternFill
from openpyxl.utils.cell import get_column_letter
from openpyxl.workbook.defined_name import DefinedName

from cardsim._deck_io.editing.formulas import Formula, Formulas
from cardsim._deck_io.editing.ods_parts import (
    filled_cells,
    ods_document,
    ods_formulas,
    ods_sheets,
    spanned,
)
from cardsim._deck_io.editing.text_edits import spliced
from cardsim._deck_io.editing.xlsx_edits import cell_xml
from cardsim._deck_io.editing.xlsx_parts import Package
from cardsim._deck_io.formats.workbooks import (
    OFFICE,
    OLE_MARK,
    TABLE,
    ods_value,
    ods_visibility,
    xls_value,
)
from cardsim._deck_io.reading.grid import cell_name
from cardsim._deck_io.tables import empty_workbook, put

_LONGEST_TITLE = 31


def as_xlsx(content: bytes) -> tuple[bytes, dict[str, str]]:
    """The new workbook, and the title that each sheet has in it."""
    book = empty_workbook()
    if content.startswith(OLE_MARK):
        names, formulas = _copy_xls(content, book), Formulas()
    else:
        names, formulas = _copy_ods(content, book), ods_formulas(content)
    book.active = next((sheet for sheet in book if sheet.sheet_state == "visible"), 0)
    titles = dict(zip(names, book.sheetnames, strict=True))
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
    for _, (top, left, bottom, right), text in formulas:
        node, value = sheet.cells[top][left], values.cell(top, left + 1).value
        start, end = sheet.span(node)
        area = f' t="array" ref="{cell_name(top, left)}:{cell_name(bottom, right)}"'
        opening = "<f>" if (top, left) == (bottom, right) else f"<f{area}>"
        if isinstance(value, str):
            node.attributes["t"], stored = "str", escape(value)
        else:
            stored = re.findall("<v>(.*?)</v>", sheet.xml[start:end].decode())[0]
        inside = f"{opening}{escape(_retitled(text, titles))}</f><v>{stored}</v>"
        changes.append((start, end, cell_xml(node.attributes, inside)))
    package.changed[sheet.part] = spliced(sheet.xml, changes)


def _new_sheet(book: Any, name: str) -> Any:
    return book.create_sheet(re.sub(r"[\\*?:/\[\]]", "_", name)[:_LONGEST_TITLE])


def _merge(sheet: Any, top: int, left: int, bottom: int, right: int) -> None:
    # Not `merge_cells`, which erases any values that the merge hides.
    sheet.merged_cells.add(f"{cell_name(top, left)}:{cell_name(bottom, right)}")


def _copy_xls(content: bytes, book: Any) -> list[str]:
    old_book = xlrd.open_workbook(
        file_contents=content, logfile=io.StringIO(), ragged_rows=True, formatting_info=True
    )
    styles = [_xls_style(old_book, style) for style in old_book.xf_list]
    for old in old_book.sheets():
        sheet = _new_sheet(book, old.name)
        sheet.sheet_state = "hidden" if old.visibility else "visible"
        for row, cells in enumerate(old.get_rows(), 1):
            for column, old_cell in enumerate(cells):
                if old_cell.ctype != xlrd.XL_CELL_EMPTY:
                    cell = put(sheet, row, column, xls_value(old_cell, old_book.datemode))
                    cell.font, cell.fill, cell.number_format = styles[old_cell.xf_index]
        for column, info in old.colinfo_map.items():
            dimension = sheet.column_dimensions[get_column_letter(column + 1)]
            dimension.width, dimension.hidden = info.width / 256, bool(info.hidden)
        for above, bottom, left, beyond in old.merged_cells:
            _merge(sheet, above + 1, left, bottom, beyond - 1)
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


def _copy_ods(content: bytes, book: Any) -> list[str]:
    sheets = ods_sheets(ods_document(content))
    is_hidden = ods_visibility(zipfile.ZipFile(io.BytesIO(content)).read("content.xml"))
    for name, old in sheets.items():
        sheet = _new_sheet(book, name)
        sheet.sheet_state = "hidden" if is_hidden[name] else "visible"
        for place, old_cell in filled_cells(old):
            value = ods_value(old_cell)
            if value is None and old_cell.get(TABLE + "formula"):
                value = " "  # It keeps a cell in the file for a formula that shows nothing.
            cell = put(sheet, *place, value)
            if old_cell.get(OFFICE + "value-type") == "percentage":
                cell.number_format = "0.00%"
            if (area := spanned(place, old_cell))[2:] != place:
                _merge(sheet, *area)
    return list(sheets)
