"""A table of cells as the content of a file, in which text stays text."""

import csv
import io
import json
from collections.abc import Callable
from decimal import Decimal
from functools import partial
from typing import Any

from cardsim._common.messages import said
from cardsim._common.text import plain_number, spreadsheet_text
from cardsim._deck_io.reading.numerals import readings
from cardsim._game.cards import json_number

Cells = list[list[Any]]


def delimited(table: Cells, separator: str, decimal: str = ".") -> bytes:
    def text(cell: Any) -> object:
        if isinstance(cell, str):
            return spreadsheet_text(cell)
        if not isinstance(cell, Decimal):
            return str(cell).replace(".", decimal) if isinstance(cell, float) else cell
        number = plain_number(cell).replace(".", decimal)
        # 1.2340 cannot be mistaken for over a thousand.
        return (
            number + "0" if separator != "," and len(set(readings(number).values())) > 1 else number
        )

    content = io.StringIO()
    csv.writer(content, delimiter=separator).writerows(map(text, row) for row in table)
    # A byte-order mark tells a spreadsheet program that the text is UTF-8.
    return content.getvalue().encode(
        "utf-8" if content.getvalue().isascii() else "utf-8-sig", "replace"
    )


def plain_cells(row: list[Any]) -> list[Any]:
    return [json_number(cell) if isinstance(cell, Decimal) else cell for cell in row]


def _json(table: Cells) -> bytes:
    cards = [dict(zip(table[0], plain_cells(row), strict=True)) for row in table[1:]]
    lines = ",\n".join(f"  {json.dumps(card, ensure_ascii=False)}" for card in cards)
    return f"[\n{lines}\n]\n".encode("utf-8", "replace")


def workbook(sheets: dict[str, Cells]) -> bytes:
    import openpyxl
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    book = openpyxl.Workbook()
    book.remove(book.worksheets[0])
    for title, table in sheets.items():
        sheet = book.create_sheet(title)
        sheet.freeze_panes, sheet.column_dimensions["A"].width = "A2", 24
        for number, row in enumerate(table, 1):
            for column, value in enumerate(plain_cells(row), 1):
                cell = sheet.cell(number, column)
                if isinstance(value, str):
                    # Said outright, or text that starts with = would become a formula.
                    cell.value, cell.data_type = ILLEGAL_CHARACTERS_RE.sub("?", value), "s"
                else:
                    cell.value = value
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


WRITERS: dict[str, Callable[[Cells], bytes]] = {
    ".csv": partial(delimited, separator=","),
    ".tsv": partial(delimited, separator="\t"),
    ".json": _json,
    ".xlsx": lambda table: workbook({said("column.cards", "Cards"): table}),
}
