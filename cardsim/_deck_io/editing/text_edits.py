"""Changing cells in delimited text and JSON, and not one other byte."""

import codecs
import functools
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import AnyStr

from cardsim._common.errors import input_error
from cardsim._common.text import spreadsheet_text
from cardsim._deck_io.editing.number_styles import NewValue
from cardsim._deck_io.formats.text_files import WIDE_GAP, decode, find_separator
from cardsim._deck_io.reading.choices import Choices
from cardsim._deck_io.reading.grid import SPACE, Grid, JsonPaths, Place
from cardsim._deck_io.reading.numerals import POINT, is_blank

Span = tuple[int, int]
Change = tuple[int, int, str]
Cells = Mapping[Place, NewValue | str]

NEW_TITLE = "copies"  # Of the one column that an edit may add.
_JSON = json.JSONDecoder()
_JSON_PUNCTUATION = re.compile(r"[\s,:]*")


def spliced(whole: AnyStr, changes: Iterable[tuple[int, int, AnyStr]]) -> AnyStr:
    """Each change is a start, an end and what goes there. Insertions keep their order."""
    pieces: list[AnyStr] = []
    position = 0
    for start, end, new in sorted(changes, key=lambda change: change[:2]):
        pieces += whole[position:start], new
        position = end
    return whole[:0].join(pieces) + whole[position:]


def edit_text(content: bytes, choices: Choices, edits: Cells, grid: Grid) -> bytes:
    codec = _exact_codec(content, choices)
    whole = content.decode(codec)
    if whole.encode(codec, "replace") != content:
        raise input_error(
            "editing.text_would_change",
            "Its text would change if written again as {encoding}. Save it as UTF-8.",
            encoding=codec,
        )
    text = whole.removeprefix("\ufeff")
    byte_order_mark = whole.removesuffix(text)
    if grid.paths:
        text = spliced(text, _json_changes(text, grid.paths, edits))
    else:
        text = _edited_table(text, choices, edits)
    try:
        return (byte_order_mark + text).encode(codec)
    except UnicodeEncodeError as problem:
        raise input_error(
            "editing.cannot_encode",
            "The letters {text!r} cannot be written in {encoding}. Save it as UTF-8.",
            text=problem.object[problem.start : problem.end],
            encoding=codec,
        ) from None


def _exact_codec(content: bytes, choices: Choices) -> str:
    """One that neither drops nor adds a byte-order mark."""
    codec = codecs.lookup(decode(content, choices.encoding)[1]).name
    if codec in ("utf-16", "utf-32"):
        is_big_endian = content.startswith((codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE))
        return codec + ("-be" if is_big_endian else "-le")
    return "utf-8" if codec in ("ascii", "utf-8-sig") else codec


def _edited_table(text: str, choices: Choices, edits: Cells) -> str:
    separator, table_start = find_separator(text, choices)
    last_columns = dict(sorted(edits))  # By row: the last one that is edited.
    # New cards may need empty lines to go into.
    line_end = next(iter(re.findall(r"\r\n?|\n", text)), "\n")
    ended = text if text.endswith(("\r", "\n")) else text + line_end
    missing_lines = (
        max(last_columns, default=0) + 1 - len(list(_rows(ended, table_start, separator)))
    )
    if missing_lines > 0:
        text = ended + line_end * missing_lines
    changes = []
    for row, spans in enumerate(_rows(text, table_start, separator), 1):
        _, row_end = spans[-1]
        for column in range(last_columns.get(row, -1) + 1):
            # A short row gets the cells that it lacks.
            is_missing = column >= len(spans)
            start, end = (row_end, row_end) if is_missing else spans[column]
            cell = text[start:end]
            if (row, column) in edits:
                cell = _cell_like(cell, edits[row, column], separator)
            changes.append((start, end, separator + cell if is_missing else cell))
    return spliced(text, changes)


def _rows(text: str, position: int, separator: str) -> Iterator[list[Span]]:
    """Where each cell is, which the csv module does not tell."""
    quoted = r'(?:"[^"]*(?:""[^"]*)*"?)?'
    if separator == WIDE_GAP:
        pattern = r"[^\S\r\n]*((?:\S|[^\S\r\n\t](?=\S))*)[^\S\r\n]*(\r\n|[\r\n]|\Z)?"
    elif separator == SPACE:
        pattern = rf"[^\S\r\n]*({quoted}[^ \t\r\n]*)[^\S\r\n]*(\r\n|[\r\n]|\Z)?"
    else:
        sign = re.escape(separator)
        pattern = rf" *({quoted}[^{sign}\r\n]*)(?:{sign}|(\r\n|[\r\n]|\Z))"
    spans = []
    for cell in re.compile(pattern).finditer(text, position):
        spans.append(cell.span(1))
        if cell[2] is not None:
            yield spans
            spans = []


def _cell_like(old: str, value: NewValue | str, separator: str) -> str:
    if isinstance(value, str):
        text = spreadsheet_text(value)
        if separator != WIDE_GAP and (old.startswith('"') or '"' in text or separator in text):
            text = '"' + text.replace('"', '""') + '"'
        return text + old[len(old.rstrip()) :]
    if quoted := re.fullmatch(r'"([^"]*)("?\s*)', old):
        return f'"{value.like(quoted[1])}{quoted[2]}'
    new = value.like(old)
    return f'"{new}"' if separator in new else new


def _json_changes(text: str, paths: JsonPaths, edits: Cells) -> Iterator[Change]:
    @functools.cache
    def inside(opening: int) -> dict[str | int, Span]:
        spans = list(_items(text, opening))
        if text[opening] == "[":
            return dict(enumerate(spans))
        pairs = zip(spans[::2], spans[1::2], strict=True)
        return {json.loads(text[start:end]): value for (start, end), value in pairs}

    def dumped(value: object) -> str:
        return json.dumps(value, ensure_ascii=text.isascii())

    fence = re.match(r"\s*(?:```\w*)?\s*", text)
    for (row, column), value in edits.items():
        start = fence.end() if fence else 0
        *steps, key = (*paths[row][0], *paths[row][1].get(column, (NEW_TITLE,)))
        for step in steps:
            start = inside(start)[step][0]
        members = inside(start)
        start, end = members.get(key) or (max(members.values())[1],) * 2
        old = json.loads(text[start:end] or "null")
        if isinstance(value, str):
            new = dumped(value)
        elif any(value.unit) or (isinstance(old, str) and not is_blank(old)):
            new = dumped(value.like("" if old is None else str(old)))
        else:
            new = NewValue(value.number, POINT).like("" if is_blank(old) else text[start:end])
        label = f"{dumped(key)}: " if isinstance(key, str) else ""
        yield start, end, new if key in members else f", {label}{new}"


def _items(text: str, opening: int) -> Iterator[Span]:
    """Of the list that opens here; or of the object, its keys and values by turns."""
    end = opening + 1
    while (gap := _JSON_PUNCTUATION.match(text, end)) and text[gap.end()] not in "]}":
        end = _JSON.raw_decode(text, gap.end())[1]
        yield gap.end(), end
