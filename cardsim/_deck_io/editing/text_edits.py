"""Changing cells and rows in delimited text and JSON, and not one other byte."""

import codecs
import functools
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from cardsim._common import input_error, spreadsheet_text

from ..reading.grid import SPACE, WIDE_GAP, Content, Grid, JsonPath, NewValue, grouped
from .changes import SheetEdit

Span = tuple[int, int]
Splice = tuple[int, int, str]  # A start, an end and what goes there.

_JSON = json.JSONDecoder()
_JSON_ITEM = re.compile(r"[^\s,:]")  # Where one starts, or else the closing bracket.


class _TextRow(NamedTuple):
    start: int
    cells: list[Span]
    end: int  # Before the line break.
    line_break: str


def _spliced(text: str, splices: Iterable[Splice]) -> str:
    """Insertions at one place keep their order."""
    spliced = ""
    position = 0
    for start, end, new in sorted(splices, key=lambda splice: splice[:2]):
        spliced += text[position:start] + new
        position = max(position, end)
    return spliced + text[position:]


def edit_text(content: bytes, grid: Grid, edit: SheetEdit, new_title: str) -> bytes:
    """`new_title` is that of a column which is added."""
    codec = _exact_codec(content, grid.encoding)
    whole = content.decode(codec)
    text = whole.removeprefix("\ufeff")
    byte_order_mark = whole.removesuffix(text)
    if grid.is_json:
        splices = _json_splices(text, grid, edit, new_title)
    else:
        splices = _table_splices(text, grid, edit)
    try:
        return (byte_order_mark + _spliced(text, splices)).encode(codec)
    except UnicodeEncodeError as problem:
        raise input_error(
            "editing.cannot_encode",
            "The letters {text!r} cannot be written in {encoding}. Save it as UTF-8.",
            text=problem.object[problem.start : problem.end],
            encoding=codec,
        ) from None


def _exact_codec(content: bytes, encoding: str) -> str:
    """One that neither drops nor adds a byte-order mark."""
    codec = codecs.lookup(encoding).name
    if codec in ("utf-16", "utf-32"):
        is_big_endian = content.startswith((codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE))
        return codec + ("-be" if is_big_endian else "-le")
    return "utf-8" if codec in ("ascii", "utf-8-sig") else codec


def _table_splices(text: str, grid: Grid, edit: SheetEdit) -> Iterator[Splice]:
    separator = grid.separator
    rows = dict(enumerate(_rows(text, grid.start, separator), 1))
    line_break = rows[1].line_break or "\n"

    def retyped(row: _TextRow, cells: Mapping[int, Content]) -> str:
        splices = []
        for column in range(max(cells) + 1):
            # A short row gets the cells that it lacks.
            is_missing = column >= len(row.cells)
            start, end = (row.end, row.end) if is_missing else row.cells[column]
            cell = text[start:end]
            if column in cells:
                cell = _cell_like(cell, cells[column], separator)
            splices.append((start - row.start, end - row.start, separator * is_missing + cell))
        return _spliced(text[row.start : row.end], splices)

    for line, cells in edit.cells.items():
        if not line.below:
            yield rows[line.row].start, rows[line.row].end, retyped(rows[line.row], cells)
    for line in edit.deleted:
        row = rows[line.row]
        yield row.start, row.end + len(row.line_break), ""
    for number, lines in grouped(edit.added, lambda line: line.row).items():
        row = rows[number]
        below = row.end + len(row.line_break)
        blank = dict.fromkeys(range(len(row.cells)))
        if not row.line_break and lines[0]._replace(below=0) not in edit.deleted:
            yield below, below, line_break
        for line in lines:
            yield below, below, retyped(row, blank | edit.cells[line]) + line_break


def _rows(text: str, position: int, separator: str) -> Iterator[_TextRow]:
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
            yield _TextRow(position, spans, cell.start(2), cell[2])
            position = cell.end()
            spans = []


def _cell_like(old: str, content: Content, separator: str) -> str:
    """With the old cell's quotes, and any spaces that line up the columns."""
    text = str(content) if isinstance(content, NewValue) else spreadsheet_text(content or "")
    if separator != WIDE_GAP and (old.startswith('"') or '"' in text or separator in text):
        text = '"' + text.replace('"', '""') + '"'
    return text + old[len(old.rstrip()) :]


def _json_splices(text: str, grid: Grid, edit: SheetEdit, new_title: str) -> Iterator[Splice]:
    @functools.cache
    def members_at(opening: int) -> dict[str | int, Span]:
        """Where the values are, in the list or the object that opens here."""
        spans = []
        end = opening + 1
        while (item := _JSON_ITEM.search(text, end)) and item[0] not in "]}":
            end = _JSON.raw_decode(text, item.start())[1]
            spans.append((item.start(), end))
        if text[opening] == "[":
            return dict(enumerate(spans))
        keys = [json.loads(text[start:end]) for start, end in spans[::2]]
        return dict(zip(keys, spans[1::2], strict=True))

    def members_of(path: JsonPath) -> dict[str | int, Span]:
        """From the list of cards on."""
        preamble = re.findall(r"\A[^\[{]*", text)[0]  # Such as a Markdown fence.
        members = members_at(len(preamble))
        for step in (*(grid.list_path or ()), *path):
            members = members_at(members[step][0])
        return members

    dumped = functools.partial(json.dumps, ensure_ascii=text.isascii())
    for (_, row, _), cells in edit.cells.items():
        for column, value in cells.items():
            *steps, key = [*grid.paths[row - 1], (new_title,)][column] if grid.paths else (column,)
            members = members_of((row - 1, *steps))
            _, last_end = max(members.values())
            start, end = members.get(key, (last_end, last_end))
            if isinstance(value, NewValue) and not value.is_text:
                new = str(NewValue(value.number, text[start:end]))
            else:
                new = dumped(value and str(value))
            label = f"{dumped(key)}: " if grid.paths else ""
            yield start, end, new if key in members else f", {label}{new}"
    # A card goes with the comma before it, or with the one after it if none stays before it.
    cards = list(members_of(()).values())
    for count, (_, row, _) in enumerate(edit.deleted, 1):
        start, end = cards[row - 1]
        yield (start, cards[row][0], "") if row == count else (cards[row - 2][1], end, "")
