"""A table of cells, whatever file it came from, and the numbers that people type in them."""

import functools
import numbers
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import NamedTuple, Self, TypeVar

from cardsim._common import Message, input_error
from cardsim._game import MAX_ATTRIBUTES, MAX_CARDS, decimal_places

MAX_FILE_BYTES = 20 * 2**20
MAX_COLUMNS = 256
# Room for titles, totals and notes around the largest deck.
_SPARE_ROWS = 1000
# A spreadsheet's own limit; its export may end in that many empty rows.
MAX_LINES = 2**20
WIDEST_SHEET = 2**14

# Clean text, a number that the file itself calls one, or None for a blank.
Cell = str | int | float | Decimal | None
JsonPath = tuple[str | int, ...]
# Stands for a list or an object in a cell.
NESTED = "(a list or an object)"
UNCALCULATED = "#UNCALCULATED"  # Stands for a formula that was saved without its value.
SPACE = " "  # As a separator.
WIDE_GAP = "  "  # Columns lined up with spaces, in which a name may hold single ones.

_INVISIBLE = re.compile("[\x00\u200b\ufeff\u00ad]")
# How .xlsx spells a line break or a space. Its readers leave that in, and so it reaches DataFrames.
_ESCAPED = re.compile("_x(00[01][0-9A-F]|0020)_")

POINT = "point"
COMMA = "comma"

# Not Unicode's own folding, which would read 10² as 102.
_PLAIN_SIGNS = str.maketrans("０１２３４５６７８９．，＋－−–’", "0123456789.,+---'")
_MARKS = {POINT: (".", ","), COMMA: (",", ".")}
_PATTERNS = {
    style: re.compile(
        rf"(?:[0-9]*|[1-9][0-9]{{0,2}}([{group} '])[0-9]{{3}}(?:\1[0-9]{{3}})*)"
        rf"(?:\{mark}[0-9]*)?(?:[eE][+-]?[0-9]{{1,3}})?"
    )
    for style, (mark, group) in _MARKS.items()
}
_is_whole = re.compile(r"-?[0-9]{1,30}").fullmatch
# A number with something about it: 963 hp, >5, 70-85, about 3.
_NEARLY = re.compile(
    r"(?:\W{1,2}|(?:about|approx\.?|ca\.?) )?\d[\d ,.]*(?:[-–/+:'] ?\d[\d,.]*)?[^\d]{0,8}"
)
_DASH = re.compile("[-‐‑‒–—―−－]+")
# A currency before the number, or a word or a sign after it.
_MONEY = "$€£¥₴₽₹¢"
_WITH_UNIT = re.compile(
    rf"([-−+]?)((?:[A-Z]{{0,2}}[{_MONEY}] ?)?)([-−+]?[.,]?\d(?:[\d ,.'’]*\d)?)"
    rf"((?: ?(?:[^\W\d_²³]|[%‰°\"'′″{_MONEY}])(?:[^\W\d_]|[ /.·]|(?<=m)[23]$)*)?)"
)
_PLACEHOLDER = re.compile(
    rf"#.+|{_DASH.pattern}|\?+|n/?a|tb[ad]|nan|-?inf(inity)?|err:\d+", re.IGNORECASE
)

Item = TypeVar("Item")
Key = TypeVar("Key")


class Row(NamedTuple):
    number: int  # As the user's program shows it.
    cells: list[Cell]  # Without trailing blanks.
    width: int  # With them.
    sheet: str | None = None  # Only if the deck has several.

    def at(self, column: int) -> Cell:
        return self.cells[column] if column < len(self.cells) else None

    @property
    def filled(self) -> list[Cell]:
        return [cell for cell in self.cells if cell is not None]


@dataclass
class Grid:
    """The rows that hold anything."""

    rows: list[Row]
    sheet: str | None = None
    encoding: str = ""  # Of delimited text or JSON.
    separator: str = ""  # Of delimited text.
    start: int = 0  # Of the table in delimited text: after any `sep=` hint.
    # For JSON and DataFrames, whose first row is the header for certain and the rest cards.
    is_records: bool = False
    notes: list[Message] = field(default_factory=list)
    passed_over: list[Message] = field(default_factory=list)  # On the rest of the file.
    list_path: JsonPath | None = None  # Of JSON: the keys that lead to the list of cards.
    # Of JSON objects, by card and column: the keys that lead on from the card to the cell.
    paths: Sequence[list[JsonPath]] = ()
    groups: dict[int, str] = field(default_factory=dict)  # By column: what it is nested in.

    @property
    def is_json(self) -> bool:
        return self.list_path is not None


def clean(value: object) -> Cell:
    if value is None or (type(value) is str and value.isascii() and value.isalnum()):
        return value
    if isinstance(value, list | dict):
        return NESTED
    if isinstance(value, Decimal | Formatted):
        return value
    if isinstance(value, numbers.Real) and not isinstance(value, bool):
        return int(value) if isinstance(value, numbers.Integral) else float(value)
    text = _ESCAPED.sub(lambda escape: chr(int(escape[1], 16)), str(value))
    text = _INVISIBLE.sub("", text.encode("utf-8", "replace").decode())
    return " ".join(unicodedata.normalize("NFC", text).split()) or None


def as_text(cell: Cell) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return "" if cell is None else str(cell)


def cell_name(row: int, column: int) -> str:
    """As a spreadsheet shows it: row 2 and column 0 are A2."""
    from openpyxl.utils import get_column_letter

    return f"{get_column_letter(column + 1)}{row}"


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    groups: dict[Key, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def collect_rows(numbered: Iterable[tuple[int, Sequence[object]]]) -> list[Row]:
    """Stops as soon as a limit is passed, so that the rest of a huge table is never read."""
    rows: list[Row] = []
    for number, values in numbered:
        if number > MAX_LINES or len(rows) > MAX_CARDS + _SPARE_ROWS:
            check_size(number)
        if _has_content(values):
            if _has_content(values[MAX_COLUMNS:]):
                check_size(columns=len(values))
            cells = list(map(clean, values[:MAX_COLUMNS]))
            while cells and cells[-1] is None:
                cells.pop()
            rows.append(Row(number, cells, len(values)))
    return [row for row in rows if row.cells]


def _has_content(values: Sequence[object]) -> bool:
    return len(values) not in (values.count(None), values.count(""))


def check_size(cards: int = 0, columns: int = 0) -> None:
    if cards > MAX_CARDS:
        raise input_error(
            "deck.too_many_cards",
            "It is too big: the limit for a deck is {limit:,} cards, copies included.",
            limit=MAX_CARDS,
        )
    if columns > MAX_COLUMNS:
        raise input_error(
            "deck.too_many_columns",
            "It is past the limit of {count} column.",
            "It is past the limit of {count} columns.",
            count=MAX_COLUMNS,
        )


@functools.lru_cache(maxsize=2 * MAX_CARDS * MAX_ATTRIBUTES)
def _readings(text: str) -> dict[str, Decimal]:
    if _is_whole(text):  # The usual case, and quick.
        return dict.fromkeys(_MARKS, Decimal(text))
    text = text.translate(_PLAIN_SIGNS)
    sign, digits = (text[0], text[1:]) if text.startswith(("+", "-")) else ("", text)
    if len(digits) > 64 or not re.match(r"[.,]?[0-9]", digits):
        return {}
    if re.fullmatch(r"[0-9]*[.,][0-9]+[eE][+-]?[0-9]{1,3}", digits):  # That mark groups nothing.
        return dict.fromkeys(_MARKS, Decimal(sign + digits.replace(",", ".")))
    return {
        style: Decimal(sign + re.sub(f"[{group} ']", "", digits).replace(mark, "."))
        for style, (mark, group) in _MARKS.items()
        if _PATTERNS[style].fullmatch(digits)
    }


def readings(cell: Cell) -> dict[str, Decimal]:
    """The number that a cell is under each decimal mark with which it is one."""
    if isinstance(cell, str):
        return _readings(cell)
    if cell is None:
        return {}
    value = Decimal(as_text(cell))
    return dict.fromkeys(_MARKS, value) if value.is_finite() else {}


def rough_number(cell: Cell) -> Decimal | None:
    """Before the decimal mark is settled."""
    return next(iter(readings(cell).values()), None)


def quantity_in(cell: Cell, mark: str | None = None) -> Decimal | None:
    """Without any unit, and by this decimal mark if there is a choice."""
    bare = split_unit(cell)[0]
    return readings(bare).get(mark or POINT, rough_number(bare))


def evident_marks(cells: Iterable[Cell]) -> set[str]:
    """The decimal marks that some cell can only be read with."""
    return {mark for numbers in map(readings, cells) if len(numbers) == 1 for mark in numbers}


def is_ambiguous(cell: Cell) -> bool:
    """As 1,234 is."""
    return len(set(readings(cell).values())) > 1


def is_number(cell: Cell) -> bool:
    return type(cell) is int or bool(readings(cell))


class Unit(NamedTuple):
    """As it was typed, spaces and all."""

    before: str = ""
    after: str = ""

    def __str__(self) -> str:
        return f"{self.before.strip()} {self.after.strip()}".strip()

    @property
    def key(self) -> str:
        """The same for `KG` and `kg`, and for `years` and `year`, but not for `MW` and `mW`."""
        text = str(self).rstrip(".")
        text = text.lower().removesuffix("s") if len(text) > 2 else text
        return text if text.startswith(("m", "M")) else text.lower()


class Formatted(float):
    """A workbook's number, with what its format shows of it. 10% is 10, though 0.1 is stored."""

    unit = Unit()
    decimals: int | None = None  # None if it shows as many as there are.
    is_percentage = False
    digits = ""  # As it or another number is shown, for any plus sign and separator of thousands.

    @classmethod
    def of(cls, stored: float, is_percentage: bool) -> Self:
        """With no more of its format than any % sign."""
        if not is_percentage:
            return cls(stored)
        number = cls(Decimal(f"{stored:.15g}") * 100)
        number.unit = Unit(after="%")
        number.is_percentage = True
        return number

    @classmethod
    def showing(cls, stored: float, text: str, is_percentage: bool) -> Self:
        """From the text that a spreadsheet program has made of it."""
        bare, unit = split_unit(clean(text))
        number = cls.of(stored, is_percentage)
        for shown in readings(bare).values():
            if abs(float(shown) - number) <= 0.5 * 10 ** -typed_decimals(shown) + 1e-9:
                number.unit = unit
                number.decimals = typed_decimals(shown)
                number.digits = str(bare)
        return number


def typed_decimals(number: Decimal) -> int:
    """Trailing zeros count."""
    return max(0, -int(number.as_tuple().exponent))


def split_unit(cell: Cell) -> tuple[Cell, Unit]:
    """`73 kg` is `73` and its unit. What is not a number with a unit stays as it is."""
    if isinstance(cell, Formatted):
        return cell, cell.unit
    if isinstance(cell, str) and len(cell) < 40 and not is_number(cell):
        match = _WITH_UNIT.fullmatch(cell)
        if match and is_number(number := match[1] + match[3]):
            return number, Unit(match[2], match[4])
    return cell, Unit()


def is_quantity(cell: Cell) -> bool:
    """A number, with or without a unit."""
    return is_number(split_unit(cell)[0])


def is_nearly_a_number(cell: Cell) -> bool:
    """Or is one, of a cell that is not blank."""
    if not isinstance(cell, str) or is_number(cell) or split_unit(cell)[1].before:
        return True
    return len(cell) < 40 and bool(_NEARLY.fullmatch(cell))


def is_blank(cell: Cell) -> bool:
    return cell is None or bool(_DASH.fullmatch(str(cell)))


def is_to_come(cell: Cell) -> bool:
    return bool(re.fullmatch(r"\?*|tb[ad]|todo", as_text(cell), re.IGNORECASE))


def is_placeholder(cell: Cell) -> bool:
    """What stands where a number is missing: a dash, n/a, a formula's error."""
    return bool(_PLACEHOLDER.fullmatch(str(cell)))


def has_plus_sign(cell: Cell) -> bool:
    return str(getattr(cell, "digits", cell)).startswith("+")


def separator_in(cell: Cell, mark: str | None) -> str:
    """Of thousands, if the number has one."""
    match = re.match(r"\D*\d{1,3}([ ,.'’])", str(getattr(cell, "digits", cell)))
    return match[1] if match and abs(quantity_in(cell, mark) or Decimal()) >= 1000 else ""


class NewValue(NamedTuple):
    """As text, it has the unit, the sign, the marks and the decimals of its model."""

    number: Decimal
    model: Cell  # What its cell held or, if that shows no style, another of its column.
    mark: str = POINT

    @property
    def is_text(self) -> bool:
        """In a format that tells numbers from text."""
        return isinstance(self.model, str)

    @property
    def is_percentage(self) -> bool:
        return getattr(self.model, "is_percentage", False)

    @property
    def stored(self) -> Decimal:
        """A workbook stores 10% as 0.1."""
        return self.number / 100 if self.is_percentage else self.number

    def __str__(self) -> str:
        number, model, mark = self
        old, unit = split_unit(model)
        typed = quantity_in(old, mark) if self.is_text else None
        places = max(decimal_places(number), 0 if typed is None else typed_decimals(typed))
        marks = {ord(","): separator_in(old, mark), ord("."): _MARKS[mark][0]}
        digits = f"{abs(number):,.{places}f}".translate(marks)
        if is_ambiguous(digits) and not is_ambiguous(old):  # It must not bring in a doubt.
            digits = digits + "0" if places else str(abs(int(number)))
        sign = "-" if number < 0 else "+" if has_plus_sign(old) else ""
        return f"{sign}{unit.before}{digits}{unit.after}"


# What goes into a cell. None empties it.
Content = NewValue | str | None
