"""The sheets of .xlsx, .xls and .ods workbooks, with formulas' stored values."""

import contextlib
import io
import itertools
import re
import warnings
import zipfile
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple, cast

from cardsim._common import InputError, Message, Option, input_error, suggestion

from ..reading.choices import Column
from ..reading.grid import (
    MAX_COLUMNS,
    MAX_FILE_BYTES,
    UNCALCULATED,
    Formatted,
    Grid,
    Unit,
    collect_rows,
    grouped,
    is_quantity,
)
from ..reading.table import known_header
from ..reading.vocabulary import key, roles_in

_OLE_MARK = b"\xd0\xcf\x11\xe0"  # How an .xls file starts. The others are zip files.
_STRICT = b"http://purl.oclc.org/ooxml/"
_USUAL = rb"http://schemas.openxmlformats.org/\1/2006/"
# Excel refuses a workbook whose suffix is not that of its kind.
_SUFFIXES = {
    b"sheet.macroEnabled.main": ".xlsm",
    b"template.macroEnabled.main": ".xltm",
    b"spreadsheetml.template.main": ".xltx",
}
# The first section of a number format that has no condition:
# what it shows before the digits, those, and what after.
_LITERAL = r'((?:"[^"]*"|\[[^\]<>=]*\]|[\\_*].|[^#0?;"\[\\_*])*?)'
_FORMAT = re.compile(
    rf"(?:[^;]*\[[<>=][^;]*;)*{_LITERAL}(General|[#,0]*[#0](?:\.[#0]+)?)(?![,E]){_LITERAL}(?:;|$)"
)
_SHOWN_IN_FORMAT = re.compile(r'"([^"]*)"|\[\$([^-\]]*)[^\]]*\]|\\(.)|\[[^\]]*\]|[_*].')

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
        chosen = dict.fromkeys(_find(sheets, str(given)) for given in wanted)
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
    likely = by_merit[max(by_merit)] if any(by_merit) else shown[:1]
    names = [sheet.name for sheet in likely]
    if len(likely) > 1:
        raise input_error(
            "deck.ambiguous_sheet",
            "Several sheets could hold the cards. Add {options:or}; or, to make one deck of them "
            "all, {option}.",
            in_workbench=(
                "Several sheets could hold the cards. Tick one below, or more to join them."
            ),
            options=[Option("sheet", name) for name in names],
            option=Option("sheet", names),
        )
    grid = likely[0].grid()
    if others := [sheet.name for sheet in sheets if sheet.name != grid.sheet]:
        grid.passed_over.append(
            Message(
                "deck.sheets_left_out",
                "Read the sheet {sheet!r}, and left out: {others}.",
                sheet=grid.sheet,
                others=others,
            )
        )
    return grid


def _merit(sheet: _Sheet) -> int:
    """1 for a table, 2 with a known header, and 3 if that has both a name and an element."""
    filled = ((number, values[:MAX_COLUMNS]) for number, values in sheet.rows() if any(values))
    rows = collect_rows(itertools.islice(filled, 60))
    cells = (cell for row in rows if len(row.filled) > 1 for cell in row.filled)
    if len(rows) < 2 or not any(map(is_quantity, cells)):
        return 0
    header = known_header(rows)
    return max(2, min(3, roles_in(header.cells))) if header else 1


def _transitional(content: bytes) -> bytes:
    """Strict .xlsx as the usual kind, from which it differs in the names of its namespaces."""
    archive = zipfile.ZipFile(io.BytesIO(content))
    if "_rels/.rels" not in archive.namelist() or _STRICT not in archive.read("_rels/.rels"):
        return content
    with zipfile.ZipFile(converted := io.BytesIO(), "w") as usual:
        for name in archive.namelist():
            usual.writestr(name, re.sub(_STRICT + rb"(\w+)/", _USUAL, archive.read(name)))
    return converted.getvalue()


def _formatted(value: object, number_format: str) -> object:
    """A number with its unit and its decimals, as far as its format is a plain one."""
    if type(value) not in (int, float) or number_format == "General":
        return value
    is_percentage = "%" in _SHOWN_IN_FORMAT.sub("", number_format)
    number = Formatted.of(cast(float, value), is_percentage)
    if parts := _FORMAT.match(number_format):
        before, after = (_SHOWN_IN_FORMAT.sub(r"\1\2\3", parts[side]) for side in (1, 3))
        number.unit = Unit(before.replace("+", "").lstrip(), after.rstrip())
        number.digits = before + "1,000" if "," in parts[2] else before
        if not re.search(r"General|\.0*#|\[[<>=]", parts[0]):
            number.decimals = len(parts[2].partition(".")[2])
    return number


def _xlsx_sheets(content: bytes) -> list[_Sheet]:
    import openpyxl

    content = _transitional(content)
    outdated = _outdated_formulas(content)

    def rows(sheet: Any) -> Rows:
        sheet.reset_dimensions()  # Some programs store wrong ones, which would hide rows.
        for number, cells in enumerate(sheet.rows, 1):
            values = [
                _formatted(
                    outdated.get((sheet.title, number, column), cell.value), cell.number_format
                )
                for column, cell in enumerate(cells)
            ]
            yield number, values

    book = openpyxl.load_workbook(
        io.BytesIO(content), read_only=True, data_only=True, keep_links=False
    )
    return [
        _Sheet(sheet.title, sheet.sheet_state != "visible", partial(rows, sheet))
        for sheet in book.worksheets
    ]


def _outdated_formulas(content: bytes) -> dict[tuple[str, int, int], object]:
    """The true values of formulas that a script saved with none, or with a made-up one."""
    from ..spreadsheets.xlsx import Xlsx

    book = Xlsx(content)
    stored = {address: book.stored(address) for address in book.formulas()}
    if not (book.asks_for_calculation or None in stored.values()):
        return {}
    return {
        address: (stored[address] or UNCALCULATED) if value is None else value
        for address, value in book.calculated().items()
        if book.asks_for_calculation or stored[address] is None
    }


def _xls_sheets(content: bytes) -> list[_Sheet]:
    import xlrd

    def value_of(cell: Any) -> object:
        if cell.ctype == xlrd.XL_CELL_ERROR:
            return xlrd.error_text_from_code.get(cell.value, "#ERROR")
        if cell.ctype == xlrd.XL_CELL_DATE:
            with contextlib.suppress(OverflowError):
                return xlrd.xldate_as_datetime(cell.value, book.datemode)
        if cell.ctype == xlrd.XL_CELL_BOOLEAN:
            return bool(cell.value)
        number_format = book.format_map.get(book.xf_list[cell.xf_index].format_key)
        return _formatted(cell.value, getattr(number_format, "format_str", None) or "General")

    def rows(sheet: Any) -> Rows:
        for number, cells in enumerate(sheet.get_rows(), 1):
            yield number, list(map(value_of, cells))

    book = xlrd.open_workbook(
        file_contents=content, logfile=io.StringIO(), ragged_rows=True, formatting_info=True
    )
    return [
        _Sheet(sheet.name, bool(sheet.visibility), partial(rows, sheet)) for sheet in book.sheets()
    ]


def _ods_sheets(content: bytes) -> list[_Sheet]:
    from ..spreadsheets.ods import Ods, filled_rows, value_of

    def rows(sheet: Any) -> Rows:
        for number, cells in filled_rows(sheet):
            values: list[object] = [None] * (max(cells) + 1)
            for column, cell in cells.items():
                values[column] = value_of(cell)
            yield number, values

    book = Ods(content)
    return [
        _Sheet(name, book.is_hidden(name), partial(rows, sheet))
        for name, sheet in book.sheets.items()
    ]
