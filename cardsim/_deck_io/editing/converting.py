"""Turning .xls and .ods workbooks, which we cannot write, into .xlsx, with an .ods's formulas."""

import io
import itertools
import re
from typing import Any
from xml.etree.ElementTree import Element, SubElement

import xlrd
from openpyxl.styles import Font, PatternFill
from openpyxl.utils.cell import get_column_letter
from openpyxl.workbook.defined_name import DefinedName

from cardsim._deck_io.editing.xlsx_parts import Package
from cardsim._deck_io.formats.workbooks import (
    OFFICE,
    TABLE,
    ods_document,
    ods_rows,
    ods_tables,
    ods_value,
    xls_value,
)
from cardsim._deck_io.reading.grid import Place, cell_name
from cardsim._deck_io.tables import empty_workbook, put, saved

_LONGEST_TITLE = 31
_MOST_CELLS = 2**21
_TEXT_OR_REFERENCE = re.compile(r""""[^"]*"|\[((?:'[^']*'|[^\]'])*)\]|[;|~!]""")
_CORNER = re.compile(r"\$?('(?:[^']|'')*'|[^.:']*)\.([^.:']+)")
# A union and an intersection read no more than a list of their parts does.
_OPERATORS = dict.fromkeys(";|~!", ",")


def xlsx_title(name: str) -> str:
    """What a sheet of this name is called in .xlsx, which allows fewer names."""
    return re.sub(r"[\\*?:/\[\]]", "_", name)[:_LONGEST_TITLE]


def _new_sheet(book: Any, name: str, is_hidden: bool) -> Any:
    sheet = book.create_sheet(xlsx_title(name))
    sheet.sheet_state = "hidden" if is_hidden else "visible"
    return sheet


def _range_name(corner: Place, height: int, width: int) -> str:
    row, column = corner
    return f"{cell_name(row, column)}:{cell_name(row + height - 1, column + width - 1)}"


def from_xls(content: bytes) -> bytes:
    book = empty_workbook()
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
            sheet.merged_cells.add(_range_name((above + 1, left), bottom - above, beyond - left))
    return saved(book)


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


def from_ods(content: bytes) -> bytes:
    book, document = empty_workbook(), ods_document(content)
    formulas: dict[str, dict[Place, Element]] = {}  # By sheet.
    cell_count = 0
    for name, is_hidden, old in ods_tables(document):
        sheet = _new_sheet(book, name, is_hidden)
        _copy_names(old, sheet)
        for numbers, cells in ods_rows(old):
            cell_count += len(numbers) * len(cells)
            if cell_count > _MOST_CELLS:
                raise OverflowError
            for place in itertools.product(numbers, cells):
                old_cell = cells[place[1]]
                cell = put(sheet, *place, ods_value(old_cell))
                if old_cell.get(OFFICE + "value-type") == "percentage":
                    cell.number_format = "0.00%"
                if merged := _spanned(place, old_cell, ""):
                    sheet.merged_cells.add(merged)  # `merge_cells` would erase what it hides.
                if text := old_cell.get(TABLE + "formula"):
                    formula = formulas.setdefault(sheet.title, {})[place] = Element("f")
                    formula.text = _as_in_xlsx(text)
                    if fills := _spanned(place, old_cell, "matrix-"):
                        formula.attrib.update(t="array", ref=fills)
    for spreadsheet in document.iter(OFFICE + "spreadsheet"):
        _copy_names(spreadsheet, book)

    # openpyxl writes a formula or its value, never both.
    package = Package(saved(book))
    for title, by_place in formulas.items():
        written = package.sheet(title)
        for (row, column), formula in by_place.items():
            node, value = written.cell(row, column, row), book[title].cell(row, column + 1).value
            if value is None or isinstance(value, str):
                node[:] = []
                node.set("t", "str")
                SubElement(node, "v").text = value
            node.insert(0, formula)
        package.write(written.part, written.root)
    return package.content()


def _spanned(place: Place, cell: Element, kind: str) -> str | None:
    """The cells merged into this one or, if the kind is `matrix-`, filled by its formula."""
    height, width = (
        int(cell.get(f"{TABLE}number-{kind}{lines}-spanned", 1)) for lines in ("rows", "columns")
    )
    return _range_name(place, height, width) if height * width > 1 else None


def _copy_names(old: Element, owner: Any) -> None:
    """Of a sheet, or of the whole workbook."""
    for group in ("named-expressions", "database-ranges"):
        for node in old.iterfind(f"{TABLE}{group}/*"):
            facts = {key.removeprefix(TABLE): value for key, value in node.items()}
            name = facts["name"]
            cells = facts.get("cell-range-address") or facts.get("target-range-address")
            meaning = _as_in_xlsx(facts.get("expression", f"[{cells}]"))
            if not name.startswith("__"):  # The program's own.
                owner.defined_names[name] = DefinedName(name, attr_text=meaning)


def _as_in_xlsx(formula: str) -> str:
    """`of:=SUM([$Cards.A1:.B2];1)` is `SUM('Cards'!A1:B2,1)`."""

    def translated(match: re.Match[str]) -> str:
        if match[1] is None:
            return _OPERATORS.get(match[0], match[0])
        if "#" in re.sub("'[^']*'", "", match[1]):  # A deleted cell, or one in another file.
            return "#REF!"
        corners = _CORNER.findall(match[1])
        names = dict.fromkeys(
            xlsx_title(re.sub("^'|'$", "", sheet)) for sheet, _ in corners if sheet
        )
        cells = ":".join(cell for _, cell in corners)
        return f"'{':'.join(names)}'!{cells}" if names else cells

    return _TEXT_OR_REFERENCE.sub(translated, re.sub(r"^(\w+:)?=", "", formula))
