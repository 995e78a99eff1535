"""Numbers as people type them, with either decimal mark and any usual grouping of thousands."""

import functools
import re
from collections.abc import Iterable
from decimal import Decimal
from typing import NamedTuple

from cardsim._deck_io.reading.grid import Cell
from cardsim._game.cards import MAX_ATTRIBUTES, MAX_CARDS

POINT, COMMA = "point", "comma"

# Not Unicode's own folding, which would read 10² as 102.
PLAIN_SIGNS = str.maketrans("０１２３４５６７８９．，＋－−–’", "0123456789.,+---'")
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


@functools.lru_cache(maxsize=2 * MAX_CARDS * MAX_ATTRIBUTES)
def _readings(text: str) -> dict[str, Decimal]:
    if _is_whole(text):  # The usual case, and quick.
        return dict.fromkeys(_MARKS, Decimal(text))
    text = text.translate(PLAIN_SIGNS)
    if text.startswith("(") and text.endswith(")"):
        text = "-" + text[1:-1]
    elif text.endswith("-"):
        text = "-" + text[:-1]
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
    value = Decimal(repr(cell) if isinstance(cell, float) else cell)
    return dict.fromkeys(_MARKS, value) if value.is_finite() else {}


def rough_number(cell: Cell) -> Decimal | None:
    """Before the decimal mark is settled."""
    return next(iter(readings(cell).values()), None)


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


def split_unit(cell: Cell) -> tuple[Cell, Unit]:
    """`73 kg` is `73` and its unit. What is not a number with a unit stays as it is."""
    if isinstance(cell, str) and len(cell) < 40 and not is_number(cell):
        match = _WITH_UNIT.fullmatch(cell)
        if match and is_number(number := match[1] + match[3]):
            return number, Unit(match[2], match[4])
    return cell, Unit()


def is_nearly_a_number(cell: Cell) -> bool:
    """Or is one, of a cell that is not blank."""
    if not isinstance(cell, str) or is_number(cell) or split_unit(cell)[1].before:
        return True
    return len(cell) < 40 and bool(_NEARLY.fullmatch(cell))


def is_blank(cell: Cell) -> bool:
    return cell is None or bool(_DASH.fullmatch(str(cell)))


def is_placeholder(cell: Cell) -> bool:
    """What stands where a number is missing: a dash, n/a, a formula's error."""
    return bool(_PLACEHOLDER.fullmatch(str(cell)))


def marks_shown(cells: Iterable[Cell]) -> set[str]:
    """The decimal marks that some cell can only be read with."""
    return {mark for numbers in map(readings, cells) if len(numbers) == 1 for mark in numbers}
