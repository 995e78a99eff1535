"""Changing cells in delimited text and JSON, and not one other byte.

A new number is written the way that the old one was typed.
"""

import codecs
import functools
import json
import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import NamedTuple

from cardsim._common.errors import input_error
from cardsim._common.text import spreadsheet_text
from cardsim._deck_io.formats.text_files import WIDE_GAP, decode, find_separator
from cardsim._deck_io.reading.choices import Choices
from cardsim._deck_io.reading.grid import (
    COMMA,
    PLAIN_SIGNS,
    POINT,
    SPACE,
    Cell,
    Grid,
    JsonPath,
    Place,
    Unit,
    as_text,
    clean,
    is_ambiguous,
    is_blank,
    readings,
    split_unit,
)
from cardsim._game.cards import MAX_DECIMALS, decimal_places

Span = tuple[int, int]
Change = tuple[int, int, str]

NEW_TITLE = "copies"  # Of the one column that an edit may add.
_JSON = json.JSONDecoder()
_JSON_ITEM = re.compile(r"[^\s,:]")  # Where one starts, or else the closing bracket.


_PADDING = r"[\s\x00\u200b\ufeff\u00ad]*"
# Any text matches these two.
_PADDED = re.compile(rf"\A({_PADDING})(.*?)({_PADDING})\Z", re.DOTALL)
_SIGNED = re.compile(r"\A('?[-−–－+＋(]?)(.*?)([eE][-+]?\d+)?([-−–－)]?)\Z", re.DOTALL)
_FULL_WIDTH = str.maketrans("0123456789.,", "０１２３４５６７８９．，")


class NewValue(NamedTuple):
    number: Decimal
    mark: str | None  # The deck's decimal mark, if it has one.
    avoids_doubt: bool = False  # Whether to depart from the style rather than write 1,234.
    unit: Unit = Unit()  # Of its column.
    old: Cell = None  # What its cell held.

    @property
    def must_be_text(self) -> bool:
        """In a format that tells numbers from text."""
        return any(self.unit) or (isinstance(self.old, str) and not is_blank(self.old))

    def like(self, old: str) -> str:
        """With the old text's padding, sign, marks, decimals and exponent. It may be blank."""
        before, typed, after = _PADDED.findall(old)[0]
        if is_blank(clean(typed.removeprefix("'"))):
            typed = ""
        if not any(self.unit):
            return f"{before}{self._bare_like(typed)}{after}"
        bare, unit = split_unit(clean(typed.removeprefix("'")))
        start, end = unit if any(unit) else self.unit
        return f"{before}{start}{self._bare_like(as_text(bare))}{end}{after}"

    def _bare_like(self, typed: str) -> str:
        opening, digits, exponent, closing = _SIGNED.findall(typed)[0]
        marks = list(readings(clean(digits))) or [POINT, COMMA]
        if exponent and not digits.isdecimal():
            marks = [COMMA if "," in digits else POINT]
        mark = "," if marks == [COMMA] or (COMMA in marks and self.mark == COMMA) else "."
        size = abs(self.number).scaleb(-int(exponent[1:] or 0))
        new = _digits_like(digits, size, mark) + exponent
        if self.avoids_doubt and is_ambiguous(new):
            new = new + "0" if mark in new else re.sub("[.,]", "", new)
        if re.search("[０-９]", digits):
            new = new.translate(_FULL_WIDTH)
        was_negative = bool(closing) or opening.endswith(tuple("-−–－"))
        if self.number < 0 and not was_negative:
            opening = "'-" if opening.startswith("'") else "-"
        elif self.number >= 0 and was_negative:
            opening = closing = ""
        return f"{opening}{new}{closing}"


def _digits_like(old: str, size: Decimal, mark: str) -> str:
    old_whole, has_mark, old_fraction = as_text(clean(old)).translate(PLAIN_SIGNS).partition(mark)
    kept_places = len(old_fraction) if len(old_fraction) <= MAX_DECIMALS else 0
    whole, _, fraction = f"{size:,.{max(kept_places, decimal_places(size))}f}".partition(".")
    group = None if old_whole.isdecimal() else re.search(r"[^\d\u200b\ufeff\u00ad]", old)
    whole = whole.replace(",", group[0] if group and old_whole else "")
    if old_whole.startswith("0"):
        whole = whole.zfill(len(old_whole))
    elif has_mark and not old_whole and whole == "0" and fraction:
        whole = ""
    return whole + mark + fraction if fraction else whole


Cells = dict[Place, NewValue | str]


def _spliced(text: str, changes: Iterable[Change]) -> str:
    """Each change is a start, an end and what goes there. Insertions keep their order."""
    spliced, position = "", 0
    for start, end, new in sorted(changes, key=lambda change: change[0]):
        spliced += text[position:start] + new
        position = end
    return spliced + text[position:]


def edit_text(content: bytes, choices: Choices, edits: Cells, grid: Grid) -> bytes:
    codec = _exact_codec(content, choices)
    whole = content.decode(codec)
    text = whole.removeprefix("\ufeff")
    byte_order_mark = whole.removesuffix(text)
    if grid.is_json:
        text = _spliced(text, _json_changes(text, grid, edits))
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
    line_end = re.findall(r"\r\n?|\n", text + "\n")[0]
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
    return _spliced(text, changes)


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


def _json_changes(text: str, grid: Grid, edits: Cells) -> Iterator[Change]:
    @functools.cache
    def members_at(opening: int) -> dict[str | int, Span]:
        """Where the values are, in the list or the object that opens here."""
        spans, end = [], opening + 1
        while (item := _JSON_ITEM.search(text, end)) and item[0] not in "]}":
            end = _JSON.raw_decode(text, item.start())[1]
            spans.append((item.start(), end))
        if text[opening] == "[":
            return dict(enumerate(spans))
        keys = [json.loads(text[start:end]) for start, end in spans[::2]]
        return dict(zip(keys, spans[1::2], strict=True))

    preamble = re.findall(r"\A[^\[{]*", text)[0]  # Such as a Markdown fence.
    dumped = functools.partial(json.dumps, ensure_ascii=text.isascii())
    for (row, column), value in edits.items():
        in_card = [*grid.paths[row - 1], (NEW_TITLE,)][column] if grid.paths else (column,)
        path: JsonPath = (*(grid.list_path or ()), row - 1, *in_card)
        *steps, key = path
        members = members_at(len(preamble))
        for step in steps:
            members = members_at(members[step][0])
        _, last_end = max(members.values())
        start, end = members.get(key, (last_end, last_end))
        old = json.loads(text[start:end] or "null")
        if isinstance(value, str):
            new = dumped(value)
        elif value.must_be_text:
            new = dumped(value.like(as_text(old)))
        else:
            new = NewValue(value.number, POINT).like("" if is_blank(old) else text[start:end])
        label = f"{dumped(key)}: " if grid.paths else ""
        yield start, end, new if key in members else f", {label}{new}"
