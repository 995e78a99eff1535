"""Delimited text: decoding it, and finding its separator."""

import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Iterator

from cardsim._common.errors import input_error
from cardsim._common.messages import Option
from cardsim._common.text import from_spreadsheet_text
from cardsim._deck_io.reading.choices import Choices
from cardsim._deck_io.reading.grid import SPACE, Grid, clean, collect_rows, is_quantity
from cardsim._deck_io.reading.vocabulary import roles_in

WIDE_GAP = "  "  # Columns lined up with spaces, in which a name may hold single ones.
# In order of preference: a comma or a space is the likeliest to be part of a cell.
_SEPARATORS = {
    "tab": "\t",
    "semicolon": ";",
    "bar": "|",
    "comma": ",",
    "gap": WIDE_GAP,
    "space": SPACE,
}
# What spreadsheet programs write: Unicode, and the code pages of Windows, MS-DOS and the Mac.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *(f"cp{page}" for page in (*range(1250, 1259), 874, 932, 949, 850, 852, 866)),
    *("gb18030", "big5hkscs", "mac-roman", "mac-cyrillic"),
)
_SAMPLE_SIZE = 2**17 - 2  # Less than the longest cell that the csv module takes.
_SAMPLE_ROWS = 200
_WORD = re.compile(rb"[@-\xff]+")
_AS_LIKELY = 0.7  # Of the best guess's confidence.


def decode(content: bytes, encoding: str | None) -> tuple[str, str]:
    """The text, and its encoding."""
    encoding = encoding or _likely_encoding(content)
    try:
        return content.decode(encoding).removeprefix("\ufeff"), encoding
    except (LookupError, TypeError):
        raise input_error(
            "deck.no_such_encoding",
            "There is no encoding {encoding!r}. Try utf-8, utf-16, windows-1251 or windows-1252.",
            encoding=encoding,
        ) from None
    except ValueError:
        raise input_error(
            "deck.wrong_encoding",
            "It is neither a workbook nor text in {encoding}. Save the deck as .xlsx or as .csv "
            "in UTF-8, or name its encoding with {encoding=}.",
            encoding=encoding,
        ) from None


def _likely_encoding(content: bytes) -> str:
    import chardet

    # English headers would mislead it. Text with zero bytes is UTF-16, and cannot be cut up.
    words = dict.fromkeys(word for word in _WORD.findall(content) if not word.isascii())
    sample = content if b"\0" in content else b" ".join(words)
    best, *others = chardet.detect_all(
        sample, ignore_threshold=True, max_bytes=len(sample) + 1, include_encodings=_ENCODINGS
    )
    encoding = (best["encoding"] or "utf-8").lower() if sample else "utf-8"
    for other in others:
        if other["encoding"] and other["confidence"] >= _AS_LIKELY * best["confidence"]:
            _check_same_spelling(list(words), encoding, other["encoding"].lower())
    return encoding


def _check_same_spelling(words: list[bytes], *encodings: str) -> None:
    for word in words:
        first, second = (word.decode(encoding, "replace") for encoding in encodings)
        if first != second:
            raise input_error(
                "deck.ambiguous_encoding",
                "It can be read in two ways. If this word is {first!r}, add {first_option}. If it "
                "is {second!r}, add {second_option}. Or save the file as CSV in UTF-8.",
                encodings=encodings,
                first=first,
                second=second,
                first_option=Option("encoding", encodings[0]),
                second_option=Option("encoding", encodings[1]),
            )


def read_text(text: str, choices: Choices) -> Grid:
    text = text.replace("\0", "")
    separator, start = find_separator(text, choices)
    rows = collect_rows(_numbered_rows(text[start:], separator))
    return Grid(rows, separator=SPACE if separator == WIDE_GAP else separator)


def _numbered_rows(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    row, width = 1, 2
    try:
        for cells in _split(text, separator):
            width = max(width, len(cells))
            if separator != SPACE and any(_holds_a_row(cell, separator, width) for cell in cells):
                raise csv.Error
            yield row, [from_spreadsheet_text(cell) if "'" in cell else cell for cell in cells]
            row += 1
    except csv.Error:  # The module raises it too, for a cell longer than any that people type.
        raise input_error(
            "deck.unclosed_quote",
            "A quotation mark in row {row} runs on into the rows below. Close or remove it.",
            row=row,
        ) from None


def _holds_a_row(cell: str, separator: str, width: int) -> bool:
    """An unclosed quote swallows the rows that follow it, numbers and all."""
    lines = cell.splitlines()
    if len(lines) < 2:
        return False
    parts = [part for line in lines for part in line.split(separator)]
    return len(parts) > width and any(is_quantity(clean(part)) for part in parts[1:-1])


def find_separator(text: str, choices: Choices) -> tuple[str, int]:
    """The separator, and where the table starts: after any `sep=` hint."""
    separator = _chosen_separator(choices.separator)
    if hint := re.match(r'"?sep=(.)"?(?=[\r\n])', text):
        return separator or hint[1], hint.end()
    if separator is None:
        separator = max(_SEPARATORS.values(), key=lambda sign: _fit(text[:_SAMPLE_SIZE], sign))
    return separator, 0


def _chosen_separator(given: object) -> str | None:
    separator = _SEPARATORS.get(str(given), "\t" if given == r"\t" else given)
    if separator is None or (isinstance(separator, str) and len(separator.strip(" ")) <= 1):
        return separator
    raise input_error(
        "deck.bad_separator",
        "{separator=} must be comma, semicolon, tab, space or one sign, not {given}.",
        in_python=(
            "{separator=} must be 'comma', 'semicolon', 'tab', 'space' or one sign, not {given}."
        ),
        given=repr(given),
    )


def _split(text: str, separator: str) -> Iterator[list[str]]:
    lines: Iterator[str] = io.StringIO(text, newline="")
    if separator == WIDE_GAP:
        return (re.split(r"\s{2,}|\t", line.strip()) for line in lines)
    if separator == SPACE:
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _fit(sample: str, separator: str) -> tuple[bool, bool, float]:
    """How well a separator splits the text: into a known header, and into rows of one width."""
    rows = list(filter(any, itertools.islice(_split(sample, separator), _SAMPLE_ROWS)))
    widths = Counter(len(cells) for cells in rows if len(cells) > 1)
    # Any title has spaces, and may hold the word "name"; so there the rows must match it too.
    is_loose = separator in (SPACE, WIDE_GAP)
    has_header = any(
        len(cells) > 1 and roles_in(cells) and (not is_loose or widths[len(cells)] > len(rows) / 3)
        for cells in rows
    )
    share = max(widths.values()) / len(rows) if widths else 0
    # Among those that fit well the share is left out, so that the order of preference decides.
    fits_well = share > 0.6
    return has_header and widths.total() > len(rows) / 3, fits_well, 0 if fits_well else share
