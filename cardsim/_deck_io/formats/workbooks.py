"""The sheets of .xlsx, .xls and .ods workbooks, with formulas' stored values."""

import contextlib
import io
import itertools
import re
import warnings
import zipfile
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

from cardsim._common.errors import InputError, input_error, suggestion
from cardsim._common.messages import Message, Option
from cardsim._deck_io.formats import ods
from cardsim._deck_io.reading.choices import Column
from cardsim._deck_io.reading.grid import (
    MAX_COLUMNS,
    MAX_FILE_BYTES,
    UNCALCULATED,
    Grid,
    Row,
    collect_rows,
)
from cardsim._deck_io.reading.numerals import is_number, split_unit
from cardsim._deck_io.reading.table import known_header
from cardsim._deck_io.reading.vocabulary import key

OLE_MARK = b"\xd0\xcf\x11\xe0"  # How an .xls file starts. The others are zip files.
_STRICT, _USUAL = b"http://purl.oclc.org/ooxml/", rb"http://schemas.openxmlformats.org/\1/2006/"

Rows = Iterator[tuple[int, Sequence[object]]]


class _Sheet(NamedTuple):
    name: str
    is_hidden: bool
    rows: Callable[[], Rows]


def is_workbook(content: bytes) -> bool:
    return content.startswith((b"PK\x03\x04", OLE_MARK))


def read_workbook(content: bytes, wanted: list[Column]) -> list[Grid]:
    with _parsing():
        sheets = _sheets(content)
        if not wanted:
            return [_likeliest(sheets)]
        grids = {}
        for given in wanted:
            sheet = _find(sheets, given)
            if sheet.name in grids:
                raise input_error(
                    "deck.sheet_twice",
                    "The sheet {sheet!r} is given twice. Give each once.",
                    sheet=sheet.name,
                )
            grids[sheet.name] = Grid(collect_rows(sheet.rows()), sheet.name)
        return list(grids.values())


def sheet_names(content: bytes) -> list[str]:
    with _parsing():
        return [sheet.name for sheet in _sheets(content)]


@contextlib.contextmanager
def _parsing() -> Iterator[None]:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # About formatting that is not read anyway.
            yield
    except InputError:
        raise
    except Exception:  # A damaged file can make a parser raise anything.
        raise input_error(
            "deck.bad_workbook",
            "It cannot be read as a workbook: it may be damaged, locked with a password, or "
            "another kind of file. Open it in your spreadsheet program and save it as .xlsx.",
        ) from None


def _sheets(content: bytes) -> list[_Sheet]:
    if content.startswith(OLE_MARK):
        return _xls_sheets(content)
    archive = zipfile.ZipFile(io.BytesIO(content))
    # zipfile never unpacks more than an entry declares.
    if sum(entry.file_size for entry in archive.infolist()) > MAX_FILE_BYTES:
        raise input_error(
            "deck.workbook_too_big",
            "Unpacked, it is past the limit of {megabytes} MB. Save the cards alone, without "
            "pictures.",
            megabytes=MAX_FILE_BYTES >> 20,
        )
    if is_ods(content):
        return _ods_sheets(content)
    return _xlsx_sheets(_transitional(archive) or content)


def _transitional(archive: zipfile.ZipFile) -> bytes | None:
    """Strict .xlsx as the usual kind, from which it differs in the names of its namespaces."""
    if "_rels/.rels" not in archive.namelist() or _STRICT not in archive.read("_rels/.rels"):
        return None
    strict = re.compile(re.escape(_STRICT) + rb"(\w+)/")
    with zipfile.ZipFile(content := io.BytesIO(), "w") as usual:
        for name in archive.namelist():
            usual.writestr(name, strict.sub(_USUAL, archive.read(name)))
    return content.getvalue()


def is_ods(zipped: bytes) -> bool:
    return "content.xml" in zipfile.ZipFile(io.BytesIO(zipped)).namelist()


def _find(sheets: list[_Sheet], wanted: Column) -> _Sheet:
    for sheet in sheets:
        if key(sheet.name) == key(str(wanted)):
            return sheet
    if str(wanted).isdecimal() and 1 <= int(wanted) <= len(sheets):
        return sheets[int(wanted) - 1]
    names = [sheet.name for sheet in sheets]
    near = [name for name in names if key(str(wanted)) in key(name)]
    raise input_error(
        "deck.no_such_sheet",
        "It has no sheet {given!r}. {hint} Its sheets are: {known}. Give several sheets "
        "separately.",
        given=wanted,
        hint=suggestion(near[0] if near else str(wanted), names),
        known=names,
    )


def _likeliest(sheets: list[_Sheet]) -> Grid:
    shown = [sheet for sheet in sheets if not sheet.is_hidden] or sheets
    rivals = shown if len(shown) > 1 else []
    tables = [(sheet, top) for sheet in rivals if _looks_like_a_table(top := _top_rows(sheet))]
    likely = (
        [sheet for sheet, top in tables if known_header(top)]
        or [sheet for sheet, _ in tables]
        or shown[:1]
    )
    names = [sheet.name for sheet in likely]
    if len(likely) > 1:
        raise input_error(
            "deck.ambiguous_sheet",
            "Several sheets could hold the cards. Add {options:or}; or, to make one deck of them "
            "all, {option}.",
            options=[Option("sheet", name) for name in names],
            option=Option("sheet", names),
        )
    grid = Grid(collect_rows(likely[0].rows()), names[0])
    if others := [sheet.name for sheet in sheets if sheet.name != grid.sheet]:
        grid.notes.append(
            Message(
                "deck.sheets_left_out",
                "Read the sheet {sheet!r}, and left out: {others}.",
                sheet=grid.sheet,
                others=others,
            )
        )
    return grid


def _top_rows(sheet: _Sheet) -> list[Row]:
    filled = ((number, values[:MAX_COLUMNS]) for number, values in sheet.rows() if any(values))
    return collect_rows(itertools.islice(filled, 60))


def _looks_like_a_table(rows: list[Row]) -> bool:
    cells = (cell for row in rows if len(row.filled) > 1 for cell in row.filled)
    return len(rows) > 1 and any(is_number(split_unit(cell)[0]) for cell in cells)


def _xlsx_sheets(content: bytes) -> list[_Sheet]:
    import openpyxl

    def open_book(data_only: bool) -> Any:
        return openpyxl.load_workbook(
            io.BytesIO(content), read_only=True, data_only=data_only, keep_links=False
        )

    def cells_of(sheet: Any, values_only: bool) -> Any:
        sheet.reset_dimensions()  # Some programs store wrong ones, which would hide rows.
        return iter(sheet.iter_rows(values_only=values_only))

    def rows(sheet: Any) -> Rows:
        # The formulas are read only as far as there are empty cells that may hide one.
        formulas: Any = None
        for number, cells in enumerate(cells_of(sheet, False), 1):
            values = [cell.value for cell in cells[: MAX_COLUMNS + 1]]
            if len(cells) > len(values):
                values[-1] = values[-1] or cells[-1].value
            empty = [
                column
                for column, cell in enumerate(cells[:MAX_COLUMNS])
                if cell.value is None and cell.data_type == "n" and hasattr(cell, "row")
            ]
            if empty:
                formulas = formulas or enumerate(cells_of(open_book(False)[sheet.title], True), 1)
                typed = next(row for position, row in formulas if position == number)
                for column in empty:
                    values[column] = None if typed[column] is None else UNCALCULATED
            yield number, values

    return [
        _Sheet(sheet.title, sheet.sheet_state != "visible", partial(rows, sheet))
        for sheet in open_book(True).worksheets
    ]


def _xls_sheets(content: bytes) -> list[_Sheet]:
    import xlrd

    def rows(sheet: Any) -> Rows:
        for number, cells in enumerate(sheet.get_rows(), 1):
            yield number, [xls_value(cell, book.datemode) for cell in cells]

    book = xlrd.open_workbook(file_contents=content, logfile=io.StringIO(), ragged_rows=True)
    return [
        _Sheet(sheet.name, bool(sheet.visibility), partial(rows, sheet)) for sheet in book.sheets()
    ]


def xls_value(cell: Any, date_mode: int) -> object:
    import xlrd

    if cell.ctype == xlrd.XL_CELL_ERROR:
        return xlrd.error_text_from_code.get(cell.value, "#ERROR")
    if cell.ctype == xlrd.XL_CELL_DATE:
        with contextlib.suppress(OverflowError):
            return xlrd.xldate_as_datetime(cell.value, date_mode)
    if cell.ctype == xlrd.XL_CELL_BOOLEAN:
        return bool(cell.value)
    return None if cell.value == "" else cell.value


def _ods_sheets(content: bytes) -> list[_Sheet]:
    def rows(sheet: Element) -> Rows:
        for numbers, cells in ods.filled_rows(sheet):
            values: list[object] = [None] * min(max(cells) + 1, MAX_COLUMNS + 1)
            for column, cell in cells.items():
                value = cell.get(ods.OFFICE + "time-value") or ods.value_of(cell)
                is_calculated = len(cell) or cell.get(ods.OFFICE + "value-type")
                # Whatever lies past the limit is put just past it, to be refused there.
                values[min(column, MAX_COLUMNS)] = value if is_calculated else UNCALCULATED
            yield from ((number, values) for number in numbers)

    sheets = ods.sheets_of(ods.document_of(content))
    return [_Sheet(name, is_hidden, partial(rows, sheet)) for name, is_hidden, sheet in sheets]
