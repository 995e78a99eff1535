"""A table of cells as the content of a file, in which text stays text."""

import csv
import io
import json
import re
from collections.abc import Callable
from decimal import Decimal
from functools import partial
from typing import Any

from cardsim._common.messages import said
from cardsim._common.text import plain_number, spreadsheet_text
from cardsim._deck_io.reading.grid import is_ambiguous
from cardsim._game.cards import json_number

Cells = list[list[Any]]
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")


def delimited(table: Cells, separator: str, decimal: str = ".") -> bytes:
    def text(cell: Any) -> object:
        if isinstance(cell, str):
            return spreadsheet_text(cell)
        if not isinstance(cell, Decimal):
            return str(cell).replace(".", decimal) if isinstance(cell, float) else cell
        number = plain_number(cell).replace(".", decimal)
        # 1.2340 cannot be over a thousand.
        return number + "0" if separator != "," and is_ambiguous(number) else number

    buffer = io.StringIO()
    csv.writer(buffer, delimiter=separator).writerows(map(text, row) for row in table)
    content = buffer.getvalue()
    # A byte-order mark tells a spreadsheet program that the text is UTF-8.
    return content.encode("utf-8" if content.isascii() else "utf-8-sig", "replace")


def plain_cells(row: list[Any]) -> list[Any]:
    return [json_number(cell) if isinstance(cell, Decimal) else cell for cell in row]


def _json(table: Cells) -> bytes:
    cards = [dict(zip(table[0], plain_cells(row), strict=True)) for row in table[1:]]
    lines = ",\n".join(f"  {json.dumps(card, ensure_ascii=False)}" for card in cards)
    return f"[\n{lines}\n]\n".encode("utf-8", "replace")


def workbook(sheets: dict[str, Cells]) -> bytes:
    book = empty_workbook()
    for title, table in sheets.items():
        sheet = book.create_sheet(title)
        sheet.freeze_panes = "A2"
        sheet.column_dimensions["A"].width = 24
        for number, row in enumerate(table, 1):
            for column, value in enumerate(plain_cells(row)):
                put(sheet, number, column, value)
    return saved(book)


def saved(book: Any) -> bytes:
    book.active = next((sheet for sheet in book if sheet.sheet_state == "visible"), 0)
    book.save(content := io.BytesIO())
    return content.getvalue()


def empty_workbook() -> Any:
    import openpyxl

    book = openpyxl.Workbook()
    book.remove(book.worksheets[0])
    return book


def put(sheet: Any, row: int, column: int, value: object) -> Any:
    """Fill a cell of an openpyxl sheet, and return it. Columns count from 0."""
    if not isinstance(value, str):
        return sheet.cell(row, column + 1, value)
    cell = sheet.cell(row, column + 1, _NOT_IN_XML.sub("?", value))
    cell.data_type = "s"  # Or text that starts with = would become a formula.
    return cell


WRITERS: dict[str, Callable[[Cells], bytes]] = {
    ".csv": partial(delimited, separator=","),
    ".tsv": partial(delimited, separator="\t"),
    ".json": _json,
    ".xlsx": lambda table: workbook({said("column.cards", "Cards"): table}),
}
