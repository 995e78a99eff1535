"""Writing a number the way that another was typed."""

import re
from decimal import Decimal
from typing import NamedTuple

from cardsim._deck_io.reading.grid import as_text, clean
from cardsim._deck_io.reading.numerals import (
    COMMA,
    PLAIN_SIGNS,
    POINT,
    Unit,
    is_blank,
    readings,
    split_unit,
)
from cardsim._game.cards import MAX_DECIMALS, decimal_places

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

    def like(self, old: str) -> str:
        """With the old text's padding, sign, marks, decimals and exponent. It may be blank."""
        before, typed, after = _groups(_PADDED, old)
        if is_blank(clean(typed.removeprefix("'"))):
            typed = ""
        if not any(self.unit):
            return before + self._bare_like(typed) + after
        bare, unit = split_unit(clean(typed.removeprefix("'")))
        start, end = unit if any(unit) else self.unit
        return before + start + self._bare_like(as_text(bare)) + end + after

    def _bare_like(self, typed: str) -> str:
        opening, digits, exponent, closing = _groups(_SIGNED, typed)
        marks = list(readings(clean(digits))) or [POINT, COMMA]
        if exponent and not digits.isdecimal():
            marks = [COMMA if "," in digits else POINT]
        mark = "," if marks == [COMMA] or (COMMA in marks and self.mark == COMMA) else "."
        size = abs(self.number).scaleb(-int(exponent[1:] or 0))
        new = _digits_like(digits, size, mark) + exponent
        if self.avoids_doubt and len(set(readings(new).values())) > 1:
            new = new + "0" if mark in new else re.sub("[.,]", "", new)
        if re.search("[０-９]", digits):
            new = new.translate(_FULL_WIDTH)
        was_negative = bool(closing) or opening.endswith(tuple("-−–－"))
        if self.number < 0 and not was_negative:
            opening = "'-" if opening.startswith("'") else "-"
        elif self.number >= 0 and was_negative:
            opening = closing = ""
        return opening + new + closing


def _groups(pattern: re.Pattern[str], text: str) -> tuple[str, ...]:
    return tuple(pattern.findall(text)[0])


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
