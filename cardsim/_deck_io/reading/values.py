"""The cards' values: decimal marks, units, blanks, and what looks mistyped."""

import re
from collections import Counter
from decimal import Decimal

from cardsim._common.messages import Message
from cardsim._deck_io.reading.choices import Choices
from cardsim._deck_io.reading.columns import Column
from cardsim._deck_io.reading.grid import NESTED, UNCALCULATED, Cell, Row, as_text
from cardsim._deck_io.reading.numerals import (
    COMMA,
    POINT,
    Unit,
    is_blank,
    is_number,
    marks_shown,
    readings,
    split_unit,
)
from cardsim._deck_io.reading.remarks import Remarks
from cardsim._game.cards import MAX_DECIMALS, MAX_VALUE, decimal_places

_FOR_TEXT = Message(
    "deck.use_bare_numbers",
    "Each value must be one number, and a column may have one unit throughout. To leave a column "
    "out, list the others with {attributes=}.",
    in_workbench=(
        "Each value must be one number. Mend it in your spreadsheet, or choose “Left out” above "
        "its column."
    ),
)
_TO_COME = re.compile(r"\?+|tb[ad]|todo", re.IGNORECASE)
_FEWEST_TO_JUDGE, _MOST_SKEW = 8, 3


class Values:
    def __init__(
        self,
        rows: list[Row],
        columns: list[Column],
        choices: Choices,
        remarks: Remarks,
        separator: str | None,
    ) -> None:
        self._rows, self._columns, self._choices, self._remarks = rows, columns, choices, remarks
        self.units = {column.index: self._unit(column) for column in columns}
        cells = [[self._bare(row, column) for column in columns] for row in rows]
        shown = marks_shown(cell for each in cells for cell in each)
        self.mark = choices.decimal or (min(shown) if len(shown) == 1 else None)
        # Where commas part the cells, a point is a decimal point.
        self._points_are_decimal = separator == "," and not shown
        self._rounded: list[Message] = []
        self._settled: list[Message] = []
        self._blanks = 0
        self.by_row = [
            [self._value(row, *each) for each in zip(columns, its, strict=True)]
            for row, its in zip(rows, cells, strict=True)
        ]

    def _unit(self, column: Column) -> Unit:
        """The one that most of its numbers have, if any."""
        split = [split_unit(row.at(column.index)) for row in self._rows]
        units = [unit for cell, unit in split if any(unit) or any(readings(cell).values())]
        keys = Counter(unit.key for unit in units)
        return max(units, key=lambda unit: keys[unit.key], default=Unit())

    def _bare(self, row: Row, column: Column) -> Cell:
        """Without its column's unit, which only zero may lack."""
        cell, usual = row.at(column.index), self.units[column.index]
        number, unit = split_unit(cell)
        if not any(usual) or not is_number(number):
            return cell
        if unit.key != usual.key and any(readings(number).values()):
            what = Message(
                "deck.other_unit",
                "{given} is not a number of {unit}, as most of its column is",
                given=repr(as_text(cell)),
                unit=str(usual),
            )
            self._remarks.problem(row, column, what, _FOR_TEXT)
        return number

    def _value(self, row: Row, column: Column, cell: Cell) -> Decimal:
        remarks, mark, options = self._remarks, self.mark, readings(cell)
        if self._choices.decimal:
            options = {style: each for style, each in options.items() if style == mark}
        if not options:
            if is_blank(cell) and self._choices.blank_zero:
                self._blanks += 1
            else:
                remarks.problem(row, column, *self._fault(row, cell))
            return Decimal(0)
        value = next(iter(options.values()))
        if options.get(COMMA, value) != value:
            if mark is not None:
                value = options[mark]
                wording = (
                    Message(
                        "deck.read_with_comma",
                        "Read {given} ({row}) as {value}, since other values have a decimal comma.",
                    )
                    if mark == COMMA
                    else Message(
                        "deck.read_with_point",
                        "Read {given} ({row}) as {value}, since other values have a decimal point.",
                    )
                )
                self._settled.append(
                    wording.with_values(given=cell, row=remarks.place(row), value=value)
                )
            elif not (self._points_are_decimal and "." in str(cell)):
                both = [options[POINT], options[COMMA]]
                what = Message(
                    "deck.ambiguous_number",
                    "{given} could be {numbers:or}",
                    given=cell,
                    numbers=both,
                )
                remarks.problem(
                    row,
                    column,
                    what,
                    Message(
                        "deck.choose_decimal",
                        "Add {decimal='point'} if 1,234 is over a thousand and 1.234 is just over "
                        "one; add {decimal='comma'} for the reverse.",
                    ),
                )
        if value.copy_abs() > MAX_VALUE:
            what = Message(
                "deck.value_too_big",
                "{given} is past the limit of {limit:,} in size",
                given=str(cell)[:40],
                limit=MAX_VALUE,
            )
            remarks.problem(row, column, what)
            return Decimal(0)
        if decimal_places(value) > MAX_DECIMALS:
            place = remarks.place(row, column)
            self._rounded.append(
                Message("deck.value_at", "{given} ({place})", given=str(cell), place=place)
            )
            return round(value, MAX_DECIMALS)
        return value

    def _fault(self, row: Row, cell: Cell) -> tuple[Message, Message]:
        """With the code of its advice."""
        if has_no_values(row, self._columns):
            wording = (
                Message("deck.blank", "blank")
                if is_blank(cell)
                else Message("deck.not_a_number", "{given} is not a number")
            )
            return wording.with_values(given=repr(cell)), Message(
                "deck.skip_blanks",
                "To leave out the cards that have no values yet, add {skip_blank=True}. If a "
                "blank means 0, add {blank_zero=True}.",
                in_workbench="Tick {skip_blank=True} or {blank_zero=True} below.",
            )
        if is_blank(cell):
            return (
                Message("deck.blank", "blank")
                if cell is None
                else Message("deck.dash", "a dash, which is a blank")
            ), Message(
                "deck.fill_blanks",
                "Fill in the blank values and unmerge any merged cells, or add {blank_zero=True} "
                "if a blank means 0. If a column is no attribute, list the others with "
                "{attributes=}. If a row is no card, delete it.",
                in_workbench=(
                    "Fill in the blanks in your spreadsheet, or tick {blank_zero=True} below. If "
                    "a column is no attribute, choose “Left out” above it."
                ),
            )
        if cell == UNCALCULATED:
            return Message("deck.uncalculated", "a formula without its value"), Message(
                "deck.calculate_formulas",
                "Open the workbook in a spreadsheet program and save it, to calculate its "
                "formulas.",
            )
        if cell == NESTED:
            return Message(
                "deck.nested_number", "'(a list or an object)' is not a number"
            ), _FOR_TEXT
        wording = (
            Message("deck.not_with_comma", "{given} is not a number with a decimal comma")
            if self.mark == COMMA
            else Message("deck.not_with_point", "{given} is not a number with a decimal point")
        )
        wording = (
            wording if is_number(cell) else Message("deck.not_a_number", "{given} is not a number")
        )
        return wording.with_values(given=repr(as_text(cell)[:40])), _FOR_TEXT

    def take_notes(self) -> None:
        remarks, note = self._remarks, self._remarks.note
        if self._rounded:
            count, example = len(self._rounded), self._rounded[0]
            note(
                Message(
                    "deck.rounded",
                    "Rounded {count:,} value to {decimals} decimals, such as {example}.",
                    "Rounded {count:,} values to {decimals} decimals, such as {example}.",
                ),
                count=count,
                decimals=MAX_DECIMALS,
                example=example,
            )
        remarks.notes += self._settled[:1]
        if self._blanks:
            note(
                Message(
                    "deck.blanks_as_zero",
                    "Read {count:,} blank as 0.",
                    "Read {count:,} blanks as 0.",
                ),
                count=self._blanks,
            )
        units = [(each.title, str(self.units[each.index])) for each in self._columns]
        if listed := [
            Message("deck.with_reason", "{title} ({why})", title=t, why=unit)
            for t, unit in units
            if unit
        ]:
            note(
                Message("deck.units_dropped", "Read without their units: {columns}."),
                columns=listed,
            )
        for column, values in zip(self._columns, zip(*self.by_row, strict=True), strict=True):
            if len(values) > 1 and len(set(values)) == 1:
                note(
                    Message("deck.constant_attribute", "Warning: every card has the same {title}."),
                    title=column.title,
                )
            low, high = _usual_range(sorted(values))
            for row, value in zip(self._rows, values, strict=True):
                if value and not low <= value <= high:
                    place = remarks.place(row, column)
                    note(
                        Message(
                            "deck.odd_value",
                            "Warning: {place} is {value}, far from the others, which go from "
                            "{low} to {high}. It is played as it is; is it mistyped?",
                        ),
                        place=place,
                        value=value,
                        low=low,
                        high=high,
                    )


def has_no_values(row: Row, columns: list[Column]) -> bool:
    cells = (row.at(column.index) for column in columns)
    return all(is_blank(cell) or _TO_COME.fullmatch(str(cell)) for cell in cells)


def _usual_range(ordered: list[Decimal]) -> tuple[Decimal, Decimal]:
    """Without the few values that lie further from the others than those do from each other.

    Where the others thin out toward that end, as weights do, a far value is no surprise.
    """

    def top(values: list[Decimal]) -> Decimal:
        few = min(2 + len(values) // 100, len(values) // _FEWEST_TO_JUDGE)
        lowest, middle = values[few], values[len(values) // 2]
        for last in range(len(values) - 1 - few, len(values) - 1):
            is_even = values[last] - middle <= _MOST_SKEW * (middle - lowest)
            if is_even and values[last + 1] - values[last] > values[last] - values[0] > 0:
                return values[last]
        return values[-1]

    return -top([-value for value in reversed(ordered)]), top(ordered)
