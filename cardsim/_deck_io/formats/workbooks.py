"""The sheets of .xlsx, .xls and .ods workbooks, with formulas' stored values."""

import contextlib
import datetime
import io
import itertools
import re
import warnings
import zipfile
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, fromstring

from cardsim._common.errors import InputError, input_error, suggestion
from cardsim._common.messages import Message, Option
from cardsim._deck_io.reading.choices import Column
from cardsim._deck_io.reading.grid import (
    MAX_COLUMNS,
    MAX_FILE_BYTES,
    MAX_LINES,
    UNCALCULATED,
    WIDEST_SHEET,
    Grid,
    collect_rows,
    grouped,
    is_quantity,
)
from cardsim._deck_io.reading.table import known_header
from cardsim._deck_io.reading.vocabulary import key

_OLE_MARK = b"\xd0\xcf\x11\xe0"  # How an .xls file starts. The others are zip files.
_STRICT, _USUAL = b"http://purl.oclc.org/ooxml/", rb"http://schemas.openxmlformats.org/\1/2006/"
# Excel refuses a workbook whose suffix is not that of its kind.
_SUFFIXES = {
    b"sheet.macroEnabled.main": ".xlsm",
    b"template.macroEnabled.main": ".xltm",
    b"spreadsheetml.template.main": ".xltx",
}
TABLE, OFFICE, TEXT, STYLE = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}"
    for name in ("table", "office", "text", "style")
)

Rows = Iterator[tuple[int, Sequence[object]]]


class _Sheet(NamedTuple):
    name: str
    is_hidden: bool
    rows: Callable[[], Rows]

    def grid(self) -> Grid:
        return Grid(collect_rows(self.rows()), self.name)


def is_workbook(content: bytes) -> bool:
    return content.startswith((b"PK\x03\x04", _OLE_MARK))


def workbook_format(content: bytes) -> str:
    """The usual suffix for it."""
    if content.startswith(_OLE_MARK):
        return ".xls"
    archive = zipfile.ZipFile(io.BytesIO(content))
    # zipfile never unpacks more than an entry declares.
    if sum(entry.file_size for entry in archive.infolist()) > MAX_FILE_BYTES:
        raise input_error(
            "deck.workbook_too_big",
            "Unpacked, it is past the limit of {megabytes} MB. Save the cards alone, without "
            "pictures.",
            megabytes=MAX_FILE_BYTES >> 20,
        )
    if "content.xml" in archive.namelist():
        return ".ods"
    kinds = archive.read("[Content_Types].xml")
    return next((suffix for kind, suffix in _SUFFIXES.items() if kind in kinds), ".xlsx")


def read_workbook(content: bytes, wanted: list[Column]) -> list[Grid]:
    with explaining_damage():
        sheets = _sheets(content)
        chosen = [_find(sheets, str(given)) for given in wanted]
        for sheet in chosen:
            if chosen.count(sheet) > 1:
                raise input_error(
                    "deck.sheet_twice",
                    "The sheet {sheet!r} is given twice. Give each once.",
                    sheet=sheet.name,
                )
        return [sheet.grid() for sheet in chosen] or [_likeliest(sheets)]


def sheet_names(content: bytes) -> list[str]:
    with explaining_damage():
        return [sheet.name for sheet in _sheets(content)]


@contextlib.contextmanager
def explaining_damage() -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):  # They are about formatting.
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
    readers = {".xls": _xls_sheets, ".ods": _ods_sheets}
    return readers.get(workbook_format(content), _xlsx_sheets)(content)


def _find(sheets: list[_Sheet], wanted: str) -> _Sheet:
    for sheet in sheets:
        if key(sheet.name) == key(wanted):
            return sheet
    if wanted.isdecimal() and 1 <= int(wanted) <= len(sheets):
        return sheets[int(wanted) - 1]
    names = [sheet.name for sheet in sheets]
    raise input_error(
        "deck.no_such_sheet",
        "It has no sheet {given!r}. {hint} Its sheets are: {known}. Give several sheets "
        "separately.",
        given=wanted,
        hint=suggestion(wanted, names),
        known=names,
    )


def _likeliest(sheets: list[_Sheet]) -> Grid:
    shown = [sheet for sheet in sheets if not sheet.is_hidden] or sheets
    by_merit = grouped(shown, _merit) if len(shown) > 1 else {}
    likely = by_merit.get("has a known header") or by_merit.get("is a table") or shown[:1]
    names = [sheet.name for sheet in likely]
    if len(likely) > 1:
        raise input_error(
            "deck.ambiguous_sheet",
            "Several sheets could hold the cards. Add {options:or}; or, to make one deck of them "
            "all, {option}.",
            options=[Option("sheet", name) for name in names],
            option=Option("sheet", names),
        )
    grid = likely[0].grid()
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


def _merit(sheet: _Sheet) -> str | None:
    """What its top rows show."""
    filled = ((number, values[:MAX_COLUMNS]) for number, values in sheet.rows() if any(values))
    rows = collect_rows(itertools.islice(filled, 60))
    cells = (cell for row in rows if len(row.filled) > 1 for cell in row.filled)
    if len(rows) < 2 or not any(map(is_quantity, cells)):
        return None
    return "has a known header" if known_header(rows) else "is a table"


def _transitional(content: bytes) -> bytes:
    """Strict .xlsx as the usual kind, from which it differs in the names of its namespaces."""
    archive = zipfile.ZipFile(io.BytesIO(content))
    if "_rels/.rels" not in archive.namelist() or _STRICT not in archive.read("_rels/.rels"):
        return content
    with zipfile.ZipFile(converted := io.BytesIO(), "w") as usual:
        for name in archive.namelist():
            usual.writestr(name, re.sub(_STRICT + rb"(\w+)/", _USUAL, archive.read(name)))
    return converted.getvalue()


def _xlsx_sheets(content: bytes) -> list[_Sheet]:
    import openpyxl

    def open_book(data_only: bool) -> Any:
        return openpyxl.load_workbook(
            io.BytesIO(_transitional(content)),
            read_only=True,
            data_only=data_only,
            keep_links=False,
        )

    def numbered_rows(sheet: Any) -> Any:
        sheet.reset_dimensions()  # Some programs store wrong ones, which would hide rows.
        return enumerate(sheet.rows, 1)

    def rows(sheet: Any) -> Rows:
        # The formulas are read only as far as there are empty cells that may hide one.
        formulas: Any = None
        for number, cells in numbered_rows(sheet):
            values = [cell.value for cell in cells]
            if empty := [
                column
                for column, cell in enumerate(cells[:MAX_COLUMNS])
                if cell.value is None and cell.data_type == "n" and hasattr(cell, "row")
            ]:
                formulas = formulas or numbered_rows(open_book(False)[sheet.title])
                typed = next(row for position, row in formulas if position == number)
                for column in empty:
                    values[column] = typed[column].value and UNCALCULATED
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
        for numbers, cells in ods_rows(sheet):
            values: list[object] = [None] * (max(cells) + 1)
            for column, cell in cells.items():
                is_calculated = len(cell) or cell.get(OFFICE + "value-type")
                values[column] = ods_value(cell) if is_calculated else UNCALCULATED
            yield from ((number, values) for number in numbers)

    return [
        _Sheet(name, is_hidden, partial(rows, sheet))
        for name, is_hidden, sheet in ods_tables(ods_document(content))
    ]


def ods_document(content: bytes) -> Element:
    return fromstring(zipfile.ZipFile(io.BytesIO(content)).read("content.xml"))


def ods_tables(document: Element) -> list[tuple[str, bool, Element]]:
    """For each sheet: its name, whether it is hidden, and its node."""
    hiding = {
        style.get(STYLE + "name")
        for style in document.iter(STYLE + "style")
        for properties in style
        if properties.get(TABLE + "display") == "false"
    }
    return [
        (name, node.get(TABLE + "style-name") in hiding, node)
        for node in document.iter(TABLE + "table")
        if (name := node.get(TABLE + "name"))
    ]


def ods_rows(sheet: Element) -> Iterator[tuple[range, dict[int, Element]]]:
    """For each run of equal rows: their numbers, and the cells that hold anything, by column.

    A few bytes can repeat a cell a billion times, and the libraries that read .ods expand them all.
    """
    number = 1
    for row in sheet.iter(TABLE + "table-row"):
        cells: dict[int, Element] = {}
        column = 0
        for cell in row:
            end = column + int(cell.get(TABLE + "number-columns-repeated", 1))
            if len(cell) or cell.get(OFFICE + "value-type") or cell.get(TABLE + "formula"):
                cells |= dict.fromkeys(range(column, min(end, WIDEST_SHEET)), cell)
            column = end
        following = number + int(row.get(TABLE + "number-rows-repeated", 1))
        if cells:
            yield range(number, following)[:MAX_LINES], cells
        number = following


def ods_value(cell: Element) -> object:
    text = "\n".join(map(_text_of, cell.findall(TEXT + "p")))
    kind = cell.get(OFFICE + "value-type")
    if kind in ("float", "percentage", "currency") and not text.startswith(("#", "Err:")):
        return float(cell.attrib[OFFICE + "value"])
    if kind == "boolean":
        return cell.get(OFFICE + "boolean-value") == "true"
    if kind == "date":
        with contextlib.suppress(ValueError):
            moment = datetime.datetime.fromisoformat(cell.get(OFFICE + "date-value", ""))
            return (
                moment.date() if moment.time() == datetime.time() else moment.replace(tzinfo=None)
            )
    return cell.get(OFFICE + "time-value") or text or None


def _text_of(node: Element) -> str:
    if node.tag == TEXT + "s":
        return " " * min(int(node.get(TEXT + "c", 1)), 100)
    if sign := {TEXT + "tab": "\t", TEXT + "line-break": "\n"}.get(node.tag):
        return sign
    return (node.text or "") + "".join(_text_of(child) + (child.tail or "") for child in node)
