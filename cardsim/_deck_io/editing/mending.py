"""Changing one cell of a file that cannot yet be read as a deck."""

from cardsim._common import input_error
from cardsim._game import exact_number

from ..formats.workbooks import explaining_damage, workbook_format
from ..reading.columns import Column
from ..reading.grid import POINT, NewValue, Row, as_text, clean, quantity_in
from ..reading.table import Table
from .changes import Line, SheetEdit, edit_workbook
from .text_edits import edit_text


def mended(content: bytes, table: Table, row: Row, column: Column, typed: str) -> bytes:
    text = as_text(clean(typed))
    line = Line.of(row)
    index = table.own_column(row.sheet, column)
    is_workbook = table.grid.sheet is not None
    if index is None or (is_workbook and workbook_format(content) == ".xls"):
        raise input_error(
            "editing.cannot_mend", "This cell can be mended only in your spreadsheet program."
        )
    new: NewValue | str = text
    models = [cell for cell in column.cells if quantity_in(cell)]
    if text and 2 * len(models) > len(column.filled):
        new = NewValue(exact_number(text, column.title), models[0], table.decimal_mark or POINT)
    sheet = row.sheet or table.grid.sheet or ""
    edit = SheetEdit(sheet, [line], set(), {line: {index: new}}, {(line, index)}, [])
    if not is_workbook:
        return edit_text(content, table.grid, edit, "")
    with explaining_damage():
        return edit_workbook(content, [edit], (), {}).content
