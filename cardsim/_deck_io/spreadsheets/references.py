"""References to cells, and how they move when rows are inserted or deleted."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Sequence
from typing import NamedTuple

from cardsim._deck_io.reading.grid import MAX_LINES

BROKEN = "#REF!"
_QUOTED = r"'(?:[^']|'')*'"


def _references(sheet_prefix: str, skipped: str) -> re.Pattern[str]:
    """It also matches what only looks like a reference, so that this is passed over whole."""
    start = sheet_prefix.format("?P<sheet>") + r"(?P<left>\$?[A-Z]{1,3})?(?P<top>\$?\d+)"
    end = sheet_prefix.format("?:") + r"(?P<right>\$?[A-Z]{1,3})?(?P<bottom>\$?\d+)"
    return re.compile(rf"(?<![\w.$#]){start}(?::{end})?(?![\w.(\[!])|{skipped}")


# As in Cards!C2:C9. The prefix may name another workbook, or a span of sheets.
XLSX = _references(
    rf"(?:({{}}{_QUOTED}|(?:\[\d+\])?[\w.]+(?::[\w.]+)?)!)?", rf'"[^"]*"|{_QUOTED}|\[[^\]]*\]'
)
# As in $Cards.C2:.C9
ODS = _references(rf"\$?({{}}{_QUOTED}|\w+)?\.", rf'"[^"]*"|{_QUOTED}')


class Address(NamedTuple):
    """Rows count from 1, and columns from 0."""

    sheet: str
    row: int
    column: int


def _sheet_in(match: re.Match[str]) -> str:
    return (match["sheet"] or "").removeprefix("'").removesuffix("'").replace("''", "'")


def _is_reference(match: re.Match[str]) -> bool:
    """A bare number is not, but a range of whole rows is."""
    return bool(match["left"] or match["bottom"])


def _with_rows(match: re.Match[str], top: int, bottom: int) -> str:
    text = match[0]
    for end, row in (("bottom", bottom), ("top", top)):
        if old := match[end]:
            digits_end = match.end(end) - match.start()
            text = f"{text[: digits_end - len(old.lstrip('$'))]}{row}{text[digits_end:]}"
    return text


def filled_down(formula: str, syntax: re.Pattern[str], rows: int) -> str:
    """The formula as it is when copied so many rows down."""

    def lower(row: str) -> int:
        return int(row[1:]) if row.startswith("$") else min(int(row) + rows, MAX_LINES)

    def copied(match: re.Match[str]) -> str:
        if not _is_reference(match):
            return match[0]
        return _with_rows(match, lower(match["top"]), lower(match["bottom"] or match["top"]))

    return syntax.sub(copied, formula)


class Shift(NamedTuple):
    """Rows that are added below a sheet's last card, or rows of cards that are deleted."""

    sheet: str
    cards: range  # From the first card's row to the last's.
    columns: Collection[int]  # Those that belong to the cards, and not to something beside them.
    added: int = 0
    deleted: Sequence[int] = ()  # In rising order.

    def row(self, old: int) -> int:
        """For a deleted row, that of the row which takes its place."""
        return old - bisect_left(self.deleted, old) + (self.added if old > self.cards[-1] else 0)

    def last_row(self, old: int, grows: bool = True) -> int:
        """Of a range. One that ends with the last card takes in the new ones, if it `grows`."""
        is_pushed = old > self.cards[-1] or (grows and old == self.cards[-1])
        new = old - bisect_right(self.deleted, old) + (self.added if is_pushed else 0)
        return old if old == MAX_LINES else new

    def cell(self, old: Address) -> Address | None:
        if old.sheet != self.sheet:
            return old
        return None if old.row in self.deleted else old._replace(row=self.row(old.row))

    def references(
        self,
        text: str,
        syntax: re.Pattern[str],
        sheet: str,
        row: int | None = None,
        *,
        is_place: bool = False,
        always_grows: bool = False,
    ) -> str:
        """Text that stands in `sheet`, with its references moved.

        It is the formula of a cell in `row`, or a place such as that of a table, or else a rule
        such as that of a colour. A rule speaks of the top row of its place, whichever that now is.
        """
        is_beside_card = sheet == self.sheet and row in self.cards
        is_rule = row is None and not is_place

        def moved(match: re.Match[str]) -> str:
            owner = _sheet_in(match) or sheet
            if not _is_reference(match) or owner.casefold() != self.sheet.casefold():
                return match[0]
            last = match["bottom"] or match["top"]
            top, bottom = int(match["top"].lstrip("$")), int(last.lstrip("$"))
            follows_own_row = is_beside_card and not last.startswith("$")
            is_running_total = follows_own_row and bottom == row
            grows = always_grows or (top < bottom and not is_running_total)
            new_top, new_bottom = self.row(top), self.last_row(bottom, grows)
            if new_top <= new_bottom or top > bottom:
                return _with_rows(match, new_top, new_bottom)
            if is_rule:
                return _with_rows(match, new_top, new_top)
            # A card that counts on from the one above now does so from the one above that.
            if follows_own_row and bottom + 1 == row:
                return _with_rows(match, new_bottom, new_bottom)
            return BROKEN

        return syntax.sub(moved, text)


def in_xlsx_syntax(formula: str) -> str:
    """`of:=SUM([$Cards.A1:.B2];1)` is `=SUM(Cards!A1:B2,1)`."""
    operators = {";": ",", "~": ",", "|": ";", "!": " ", "COM.MICROSOFT.": "", "LEGACY.": ""}

    def translated(match: re.Match[str]) -> str:
        if match["cells"] is None:
            return operators.get(match[0], match[0])
        sheet = match["sheet"] and f"{match['sheet']}!"
        return f"{sheet or ''}{match['cells'].replace('.', '')}"

    reference = rf"\[\$?(?P<sheet>{_QUOTED}|\w+)?(?P<cells>\.[$\w]+(?::\.[$\w]+)?)\]"
    words = "|".join(map(re.escape, operators))
    return re.sub(rf'"[^"]*"|{reference}|{words}', translated, re.sub(r"^\w+:=", "=", formula))
