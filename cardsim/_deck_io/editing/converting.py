"""Turning .xls and .ods workbooks, which we cannot write, into .xlsx."""

import contextlib
import datetime
import io
import re
import zipfile
from typing import Any
from xml.etree.ElementTree import Element
from xml.sax.saxutils import escape, quoteattr

import openpyxl
import xlrd
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.styles import Font, PatternFill
from openpyxl.utils.cell import get_column_letter
from openpyxl.workbook.defined_name import DefinedName

from cardsim._deck_io.editing.formulas import Formulas
from cardsim._deck_io.editing.ods_parts import (
    filled_cells,
    ods_document,
    ods_formulas,
    ods_sheets,
    spanned,
)
from cardsim._deck_io.editing.splicing import spliced
from cardsim._deck_io.editing.xlsx_parts import Package, scan_sheet
from cardsim._deck_io.formats.workbooks import OFFICE, OLE_MARK, TABLE, TEXT, ods_visibility
from cardsim._deck_io.reading.grid import cell_name

_LONGEST_TITLE = 31


def as_xlsx(content: bytes) -> tuple[bytes, dict[str, str]]:
    """The new workbook, and the title that each sheet has in it."""
    book = openpyxl.Workbook()
    book.remove(book.worksheets[0])
    names = (_copy_xls if content.startswith(OLE_MARK) else _copy_ods)(content, book)
    book.active = next((each for each in book if each.sheet_state == "visible"), 0)
    titles, converted = dict(zip(names, book.sheetnames, strict=True)), io.BytesIO()
    formulas = Formulas() if content.startswith(OLE_MARK) else ods_formulas(content)
    for (scope, name), meaning in formulas.names.items():
        if not name.startswith("__"):  # The program's own.
            owner = book if scope is None else book[titles[scope]]
            owner.defined_names[name] = DefinedName(name, attr_text=_retitled(meaning, titles))
    book.save(converted)
    return _with_formulas(converted.getvalue(), formulas, titles), titles


def _retitled(formula: str, titles: dict[str, str]) -> str:
    for old, new in titles.items():
        formula = formula.replace(f"'{old}'!", f"'{new}'!")
    return formula


def _with_formulas(content: bytes, book: Formulas, titles: dict[str, str]) -> bytes:
    """Put in beside their values, which openpyxl cannot write together."""
    package, parts = Package(content), {}
    shown = openpyxl.load_workbook(io.BytesIO(content))
    for sheet in {formula.sheet for formula in book.formulas}:
        xml = package.archive.read(part := package.sheet_parts[titles[sheet]])
        cells, changes = scan_sheet(xml).cells, []
        for _, (top, left, bottom, right), text in (f for f in book.formulas if f.sheet == sheet):
            node, value = cells[top][left], shown[titles[sheet]].cell(top, left + 1).value
            area = f' t="array" ref="{cell_name(top, left)}:{cell_name(bottom, right)}"'
            formula = (
                f"<f{area * ((top, left) != (bottom, right))}>{escape(_retitled(text, titles))}</f>"
            )
            old = xml[node.start : node.end(xml)].decode()
            is_text = value is None or isinstance(value, str)
            stored = escape(str(value or "")) if is_text else re.findall("<v>(.*?)</v>", old)[0]
            kept = node.attributes | ({"t": "str"} if is_text else {})
            listed = "".join(f" {key}={quoteattr(each)}" for key, each in kept.items())
            changes.append(
                (node.start, node.end(xml), f"<c{listed}>{formula}<v>{stored}</v></c>".encode())
            )
        parts[part] = spliced(xml, sorted(changes))
    return package.with_parts(parts)


def _new_sheet(book: Any, name: str) -> Any:
    return book.create_sheet(re.sub(r"[\\*?:/\[\]]", "_", name)[:_LONGEST_TITLE])


def _put(sheet: Any, row: int, column: int, value: object) -> Any:
    if not isinstance(value, str):
        return sheet.cell(row, column + 1, value)
    cell = sheet.cell(row, column + 1, ILLEGAL_CHARACTERS_RE.sub(" ", value))
    cell.data_type = "s"  # Or text that starts with = would become a formula.
    return cell


def _merge(sheet: Any, top: int, left: int, bottom: int, right: int) -> None:
    # Not `merge_cells`, which erases any values that the merge hides.
    corners = f"{get_column_letter(left + 1)}{top}:{get_column_letter(right + 1)}{bottom}"
    sheet.merged_cells.add(corners)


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
                    cell = _put(sheet, row, column, _xls_value(old_cell, old_book.datemode))
                    cell.font, cell.fill, cell.number_format = styles[old_cell.xf_index]
        for column, info in old.colinfo_map.items():
            dimension = sheet.column_dimensions[get_column_letter(column + 1)]
            dimension.width, dimension.hidden = info.width / 256, bool(info.hidden)
        for above, bottom, left, beyond in old.merged_cells:
            _merge(sheet, above + 1, left, bottom, beyond - 1)
    return list(old_book.sheet_names())


def _xls_value(cell: Any, date_mode: int) -> object:
    if cell.ctype == xlrd.XL_CELL_ERROR:
        return xlrd.error_text_from_code.get(cell.value, "#ERROR")
    if cell.ctype == xlrd.XL_CELL_DATE:
        with contextlib.suppress(OverflowError):
            return xlrd.xldate_as_datetime(cell.value, date_mode)
    if cell.ctype == xlrd.XL_CELL_BOOLEAN:
        return bool(cell.value)
    return None if cell.value == "" else cell.value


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
            # A space keeps a cell in the file for a formula that shows nothing.
            value = _ods_value(old_cell)
            cell = _put(
                sheet, *place, " " if value is None and old_cell.get(TABLE + "formula") else value
            )
            if old_cell.get(OFFICE + "value-type") == "percentage":
                cell.number_format = "0.00%"
            if (area := spanned(place, old_cell))[2:] != place:
                _merge(sheet, *area)
    return list(sheets)


def _ods_value(cell: Element) -> object:
    text = "\n".join(map(_ods_text, cell.findall(TEXT + "p")))
    kind = cell.get(OFFICE + "value-type")
    if kind in ("float", "percentage", "currency") and not text.startswith(("#", "Err:")):
        return float(cell.attrib[OFFICE + "value"])
    if kind == "boolean":
        return cell.get(OFFICE + "boolean-value") == "true"
    if kind == "date":
        with contextlib.suppress(ValueError):
            moment = datetime.datetime.fromisoformat(cell.get(OFFICE + "date-value", ""))
            return (
                moment.replace(tzinfo=None) if moment.time() != datetime.time() else moment.date()
            )
    return text or None


def _ods_text(node: Element) -> str:
    if node.tag == TEXT + "s":
        return " " * min(int(node.get(TEXT + "c", 1)), 1000)
    if sign := {TEXT + "tab": "\t", TEXT + "line-break": "\n"}.get(node.tag):
        return sign
    return (node.text or "") + "".join(_ods_text(child) + (child.tail or "") for child in node)
