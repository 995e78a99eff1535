"""Delimited text: decoding it, and finding its separator."""

import csv
import itertools
import re
from collections import Counter
from collections.abc import Iterator

from cardsim._common.errors import input_error
from cardsim._deck_io.reading.choices import Choices
from cardsim._deck_io.reading.grid import SPACE, Grid, collect_rows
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
_SAMPLE_SIZE, _SAMPLE_ROWS, _LONGEST_LINE = 2**17, 200, 2**20
_LINE = re.compile(r"[^\r\n]*(?:\r\n|[\r\n])|[^\r\n]+")
# What `spreadsheet_text` puts before text that looks like a formula.
_FORMULA_GUARD = re.compile(r"^'(?='*[=+\-@])")


def decode(content: bytes, encoding: str | None) -> tuple[str, str]:
    """The text, and its encoding."""
    guess = None
    if encoding is None:
        import chardet

        guess = chardet.detect(content, max_bytes=len(content) + 1, include_encodings=_ENCODINGS)
        encoding = (guess["encoding"] or "utf-8").lower()
    try:
        return content.decode(str(encoding)).removeprefix("\ufeff"), encoding
    except LookupError:
        raise input_error(
            "deck.no_such_encoding",
            "There is no encoding {encoding!r}. Try utf-8, utf-16, windows-1251 or windows-1252.",
            encoding=encoding,
        ) from None
    except ValueError:
        if guess:
            raise input_error(
                "deck.not_text",
                "It is neither text nor a workbook. Save the deck as .csv or .xlsx, or name its "
                "encoding with {encoding=}.",
            ) from None
        raise input_error(
            "deck.wrong_encoding",
            "It is not text in {encoding}. Save it as UTF-8, or name its encoding with "
            "{encoding=}.",
            encoding=encoding,
        ) from None


def read_text(text: str, choices: Choices) -> Grid:
    text = text.replace("\0", "")
    separator, start = find_separator(text, choices)
    rows = collect_rows(enumerate(_split(text[start:], separator, strict=True), 1))
    for row in rows:
        for column, cell in enumerate(row.cells):
            if isinstance(cell, str) and cell[0] == "'":
                row.cells[column] = _FORMULA_GUARD.sub("", cell)
    return Grid(rows, separator=SPACE if separator == WIDE_GAP else separator)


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


def _split(text: str, separator: str, strict: bool = False) -> Iterator[list[str]]:
    lines: Iterator[str] = (_checked_line(line[0]) for line in _LINE.finditer(text))
    if separator == WIDE_GAP:
        yield from (re.split(r"\s{2,}|\t", line.strip()) for line in lines)
        return
    if separator == SPACE:
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        start = 1
        for cells in reader:
            # An unclosed quote swallows the rows that follow it.
            if strict and reader.line_num > start:
                _refuse_swallowed_rows(cells, separator, start)
            start = reader.line_num + 1
            yield cells
    except csv.Error as problem:
        if strict:
            raise input_error(
                "deck.bad_line",
                "Line {line} cannot be read {detail:english}. Look for an unclosed quotation mark.",
                line=start,
                detail=str(problem),
            ) from None


def _checked_line(line: str) -> str:
    if len(line) > _LONGEST_LINE:
        raise input_error(
            "deck.line_too_long",
            "It has a line past the limit of {count:,} character.",
            "It has a line past the limit of {count:,} characters.",
            count=_LONGEST_LINE,
        )
    return line


def _refuse_swallowed_rows(cells: list[str], separator: str, line: int) -> None:
    number = rf"{re.escape(separator)}-?\d"
    for cell in cells:
        if any(re.search(number, later) for later in cell.splitlines()[1:]) and separator != SPACE:
            raise input_error(
                "deck.unclosed_quote",
                "A quotation mark on line {line} runs on into the rows below. Close or remove it.",
                line=line,
            )


def _fit(sample: str, separator: str) -> tuple[bool, bool, float]:
    """How well a separator splits the text: into a known header, and into rows of one width."""
    rows = [
        cells for cells in itertools.islice(_split(sample, separator), _SAMPLE_ROWS) if any(cells)
    ]
    widths = Counter(len(cells) for cells in rows if len(cells) > 1)
    if not widths:
        return False, False, 0
    headers = [cells for cells in rows if len(cells) > 1 and roles_in(cells)]
    # Any title has spaces, and may hold the word "name"; so there the rows must match it too.
    is_loose = separator in (SPACE, WIDE_GAP)
    has_header = any(not is_loose or widths[len(cells)] > len(rows) / 3 for cells in headers)
    share = max(widths.values()) / len(rows)
    # Among those that fit well the share is left out, so that the order of preference decides.
    fits_well = share > 0.6
    return has_header and widths.total() > len(rows) / 3, fits_well, 0 if fits_well else share
