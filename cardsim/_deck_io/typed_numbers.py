"""Writing a new number in the way that the designer wrote the old one."""

import re
from decimal import Decimal
from typing import NamedTuple

from cardsim._deck_io.reading.grid import (
    COMMA,
    PLAIN_SIGNS,
    POINT,
    Cell,
    Formatted,
    as_text,
    clean,
    is_ambiguous,
    readings,
    rough_number,
    split_unit,
)
from cardsim._game.cards import MAX_DECIMALS, decimal_places

_PADDING = r"[\s\x00\u200b\ufeff\u00ad]*"
# Any text matches these two.
_PADDED = re.compile(rf"\A({_PADDING})(.*?)({_PADDING})\Z", re.DOTALL)
_SIGNED = re.compile(r"\A('?[-−–－+＋]?)(.*?)([eE][-+]?\d+)?\Z", re.DOTALL)
_FULL_WIDTH = str.maketrans("0123456789.,", "０１２３４５６７８９．，")


class NewValue(NamedTuple):
    number: Decimal
    mark: str = POINT  # The decimal mark, unless the old text shows another.
    avoids_doubt: bool = False  # Whether to depart from the style rather than write 1,234.
    model: Cell = None  # What its cell held or, if that shows no style, another of its column.

    @property
    def is_text(self) -> bool:
        """In a format that tells numbers from text."""
        return isinstance(self.model, str)

    @property
    def is_percentage(self) -> bool:
        return isinstance(self.model, Formatted) and self.model.is_percentage

    @property
    def stored(self) -> Decimal:
        """A workbook stores 10% as 0.1."""
        return self.number / 100 if self.is_percentage else self.number

    def __str__(self) -> str:
        return self.like("")

    def like(self, old: str) -> str:
        """With the old text's padding, unit, sign, marks, decimals and exponent."""
        before, typed, after = _PADDED.findall(old)[0]
        bare, unit = split_unit(clean(typed.removeprefix("'")))
        if not rough_number(bare):  # A blank or a zero may lack the unit.
            bare, unit = split_unit(self.model)
        if any(unit) or rough_number(clean(typed.removeprefix("'"))) is None:
            typed = bare if isinstance(bare, str) and any(unit) else ""
        return f"{before}{unit.before}{self._bare_like(typed)}{unit.after}{after}"

    def _bare_like(self, typed: str) -> str:
        sign, digits, exponent = _SIGNED.findall(typed)[0]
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
        was_negative = sign.endswith(tuple("-−–－"))
        if self.number < 0 and not was_negative:
            sign = "'-" if sign.startswith("'") else "-"
        elif self.number >= 0 and was_negative:
            sign = ""
        return f"{sign}{new}"


# What goes into a cell. None empties it.
Content = NewValue | str | None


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
