"""Writing a table in which text stays text, and a deck so that it reads back unchanged."""

import contextlib
import csv
import io
import itertools
import json
import re
from collections.abc import Callable
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import Any

from cardsim._common import (
    InputError,
    Message,
    PathLike,
    input_error,
    notify,
    plain_number,
    said,
    spreadsheet_text,
    write_new_file,
)
from cardsim._document import checked_path
from cardsim._game import Deck, changed_switches, json_number, other_headers

from .description import Description, description_text
from .loading import describe, read_content, read_dataframe
from .reading.choices import Choices
from .reading.grid import is_ambiguous, is_number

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
    import openpyxl

    book = openpyxl.Workbook()
    book.remove(book.worksheets[0])
    for title, table in sheets.items():
        sheet = book.create_sheet(title)
        sheet.freeze_panes = "A2"
        sheet.column_dimensions["A"].width = 24
        for number, row in enumerate(table, 1):
            for column, value in enumerate(plain_cells(row), 1):
                if isinstance(value, str):
                    # Or text that starts with = would become a formula.
                    sheet.cell(number, column, _NOT_IN_XML.sub("?", value)).data_type = "s"
                else:
                    sheet.cell(number, column, value)
    book.save(content := io.BytesIO())
    return content.getvalue()


WRITERS: dict[str, Callable[[Cells], bytes]] = {
    ".csv": partial(delimited, separator=","),
    ".tsv": partial(delimited, separator="\t"),
    ".json": _json,
    ".xlsx": lambda table: workbook({said("Cards"): table}),
}


def faces_of(deck: Deck, attribute: str) -> list[str]:
    """The numbers of the die's faces that show it."""
    return [str(face) for face, name in enumerate(deck.die, 1) if name == attribute]


def _table(deck: Deck, marks_faces: bool, others: list[str], marks_order: bool = False) -> Cells:
    """Marked headers carry the die, and keep an attribute called `total` from being left out."""

    def title(attribute: str) -> str:
        faces = " ".join(faces_of(deck, attribute))
        return f"{attribute} [face {faces}]" if faces else f"{attribute} [no face]"

    titles = map(title, deck.attributes) if marks_faces else deck.attributes
    order = f" [{' < '.join(deck.tiers)}]" if marks_order else ""
    table: Cells = [["name", "element", *titles, *others, "tier" + order]]
    table += [
        [card.name, card.element, *card.values, *map(card.columns.get, others), card.tier]
        for card in deck.cards
    ]
    return table if deck.tiers else [row[:-1] for row in table]


def _other_columns_to_try(deck: Deck) -> list[list[str]]:
    """Those of text; and then none, since one such as a second `name` would be misread."""
    of_text = [
        header
        for header in other_headers(deck)
        if any(_is_text(card.columns.get(header)) for card in deck.cards)
    ]
    return [of_text, []] if of_text else [[]]


def _is_text(cell: str | None) -> bool:
    return bool(cell) and not is_number(cell)


def _has_cards_of(read: Deck, deck: Deck) -> bool:
    return read == deck and [card.tier for card in read.cards] == [card.tier for card in deck.cards]


def deck_content(deck: Deck, path: Path) -> bytes:
    """A plain table in the format that the path's suffix names, checked by reading it back."""
    write = WRITERS[checked_path(path, *WRITERS).suffix.lower()]
    layouts = itertools.product((False, True), _other_columns_to_try(deck), (False, True))
    for marks_faces, others, marks_order in layouts:
        content = write(_table(deck, marks_faces, others, marks_order))
        with contextlib.suppress(InputError):
            read = read_content(content, Choices(), path.name).deck
            if _has_cards_of(read, deck) and read.tiers == deck.tiers:
                return content
    raise input_error(
        "deck.would_not_read_back",
        "{path} was not written, since it would not read back as the same deck. Look for names "
        "with stray spaces or control characters, or elements that differ only in case.",
        path=str(path),
    )


def save_deck(deck: Deck, path: PathLike) -> None:
    """Write a deck, a row for each card, to a new .csv, .tsv, .json or .xlsx file."""
    path = Path(path)
    write_new_file(path, deck_content(deck, path))
    if switches := changed_switches(deck.rules):
        notify(
            Message(
                "deck.rules_not_saved",
                "{file} holds no house rules ({switches}); a .toml description can.",
                file=path.name,
                switches=switches,
            )
        )


def to_frame(deck: Deck) -> Any:
    import pandas as pd

    for marks_faces, others in itertools.product((False, True), _other_columns_to_try(deck)):
        header, *rows = map(plain_cells, _table(deck, marks_faces, others))
        frame: Any = pd.DataFrame(rows, columns=header)
        if deck.tiers:
            frame.isetitem(
                len(header) - 1, pd.Categorical(frame.iloc[:, -1], deck.tiers, ordered=True)
            )
        with contextlib.suppress(InputError):
            if _has_cards_of(read_dataframe(frame, Choices()).deck, deck):
                break
    return frame


def save_description(source: Path, choices: Choices, deck: Deck, path: Path) -> None:
    """Keep the choices with which `source` gave this deck, its house rules and its intent."""
    described = describe(source, choices)
    described = Description.of(deck, described.file, described.choices)
    write_new_file(path, description_text(described, path.parent).encode("utf-8", "replace"))
