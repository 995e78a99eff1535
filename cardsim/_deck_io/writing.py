"""Writing a deck so that it reads back unchanged."""

import contextlib
import csv
import io
import json
import os
from collections.abc import Callable
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import Any

from cardsim._common.context import notify
from cardsim._common.errors import InputError, input_error
from cardsim._common.files import write_new_file
from cardsim._common.formatting import plain_number
from cardsim._common.messages import Message
from cardsim._common.text import spreadsheet_text
from cardsim._deck_io.description import description_text
from cardsim._deck_io.formats.json_and_frames import read_frame
from cardsim._deck_io.loading import describe, read_content
from cardsim._deck_io.reading.choices import Choices
from cardsim._deck_io.reading.columns import split_titles
from cardsim._deck_io.reading.numerals import readings
from cardsim._deck_io.reading.reader import read_grid
from cardsim._game.deck import Deck, json_number
from cardsim._game.rules import changed_switches

Cells = list[list[Any]]


def _table(deck: Deck, marks_faces: bool) -> Cells:
    """Marked headers carry the die, and keep an attribute called `total` from being left out."""

    def title(attribute: str) -> str:
        faces = [str(face) for face, name in enumerate(deck.die, 1) if name == attribute]
        return f"{attribute} [face {' '.join(faces)}]" if faces else f"{attribute} [no face]"

    titles = map(title, deck.attributes) if marks_faces else deck.attributes
    return [["name", "element", *titles], *([c.name, c.element, *c.values] for c in deck.cards)]


def _delimited(table: Cells, separator: str) -> bytes:
    def text(cell: str | Decimal) -> str:
        if isinstance(cell, str):
            return spreadsheet_text(cell)
        number = plain_number(cell)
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


def _plain(row: list[Any]) -> list[Any]:
    return [json_number(cell) if isinstance(cell, Decimal) else cell for cell in row]


def _json(table: Cells) -> bytes:
    cards = [dict(zip(table[0], _plain(row), strict=True)) for row in table[1:]]
    lines = ",\n".join(f"  {json.dumps(card, ensure_ascii=False)}" for card in cards)
    return f"[\n{lines}\n]\n".encode("utf-8", "replace")


def _xlsx(table: Cells) -> bytes:
    import openpyxl
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    book = openpyxl.Workbook()
    sheet = book.worksheets[0]
    sheet.title, sheet.freeze_panes = "Cards", "A2"
    sheet.column_dimensions["A"].width = 24
    for number, row in enumerate(table, 1):
        for column, value in enumerate(_plain(row), 1):
            if isinstance(value, str):
                # Said outright, or text that starts with = would become a formula.
                sheet.cell(number, column, ILLEGAL_CHARACTERS_RE.sub("?", value)).data_type = "s"
            else:
                sheet.cell(number, column, value)
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


WRITERS: dict[str, Callable[[Cells], bytes]] = {
    ".csv": partial(_delimited, separator=","),
    ".tsv": partial(_delimited, separator="\t"),
    ".json": _json,
    ".xlsx": _xlsx,
}


def deck_content(deck: Deck, path: Path) -> bytes:
    """A plain table in the format that the path's suffix names, checked by reading it back."""
    write = WRITERS.get(path.suffix.lower())
    if write is None:
        raise input_error("deck.bad_suffix", path=str(path), suffixes=list(WRITERS))
    for marks_faces in (False, True):
        content = write(_table(deck, marks_faces))
        with contextlib.suppress(InputError):
            if read_content(content, Choices(), path.name).deck == deck:
                return content
    raise input_error("deck.would_not_read_back", path=str(path))


def save_deck(deck: Deck, path: str | os.PathLike[str]) -> None:
    """Write a deck, a row for each card, to a new .csv, .tsv, .json or .xlsx file."""
    path = Path(path)
    write_new_file(path, deck_content(deck, path))
    if switches := changed_switches(deck.rules):
        notify(Message("deck.rules_not_saved", file=path.name, switches=switches))


def to_frame(deck: Deck) -> Any:
    import pandas as pd

    def frame(marks_faces: bool) -> Any:
        header, *rows = _table(deck, marks_faces)
        return pd.DataFrame([_plain(row) for row in rows], columns=header)

    with contextlib.suppress(InputError):
        if read_grid(read_frame(plain := frame(False)), Choices(), deck.name).deck == deck:
            return plain
    return frame(True)


def save_description(source: Path, choices: Choices, deck: Deck, path: Path) -> None:
    """Keep the choices with which `source` gave this deck, and the deck's house rules."""
    described = describe(source, choices)
    lists = {"attributes": described.choices.attributes, "die": described.choices.die}
    typed: dict[str, Any] = {
        name: split_titles(given, deck.attributes)
        for name, given in lists.items()
        if isinstance(given, str)
    }
    described = described._replace(
        choices=Choices(**typed).over(described.choices), rules=deck.rules
    )
    write_new_file(path, description_text(described, path.parent).encode("utf-8", "replace"))
