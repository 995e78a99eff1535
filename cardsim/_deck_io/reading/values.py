"""What the cells of the cards say: labels, copies and values, with their marks, units and blanks.

A cell that cannot be read is noted among the table's problems, so that all are told at once.
"""

import itertools
import re
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal

from cardsim._common.messages import Message
from cardsim._deck_io.reading.columns import Column
from cardsim._deck_io.reading.grid import NESTED, UNCALCULATED, Cell, Row, as_text
from cardsim._deck_io.reading.numerals import (
    COMMA,
    Unit,
    is_blank,
    is_number,
    marks_shown,
    readings,
    rough_number,
    split_unit,
)
from cardsim._deck_io.reading.table import Problem, Table, with_reason
from cardsim._game.cards import MAX_CARDS, MAX_DECIMALS, MAX_VALUE, decimal_places, too_big

_BLANK = Message("deck.blank", "blank")
_UNCALCULATED = Message("deck.uncalculated", "a formula without its value")
_CALCULATE = Message(
    "deck.calculate_formulas",
    "Open the workbook in a spreadsheet program and save it, to calculate its formulas.",
)
_USE_NUMBERS = Message(
    "deck.use_bare_numbers",
    "Each value must be one number, and a column may have one unit throughout. To leave a column "
    "out, list the others with {attributes=}.",
    in_workbench=(
        "Each value must be one number. Mend it in your spreadsheet, or choose “Left out” above "
        "its column."
    ),
)
_TO_COME = re.compile(r"\?+|tb[ad]|todo", re.IGNORECASE)
_FEWEST_TO_JUDGE = 8
_MOST_SKEW = 3


def read_label(table: Table, row: Row, column: Column) -> str:
    """A card's name or element."""
    text = column.text_at(row)
    if not text:
        advice = Message(
            "deck.fill_labels",
            "Every card needs a name and an element in its own row; unmerge any merged cells.",
        )
        table.problems.append(Problem(row, column, _BLANK, advice))
    elif text == NESTED:
        what = Message("deck.nested_text", "a list or an object, where one piece of text is needed")
        table.problems.append(Problem(row, column, what))
    elif text == UNCALCULATED:
        table.problems.append(Problem(row, column, _UNCALCULATED, _CALCULATE))
    return text


def read_copies(table: Table, row: Row) -> int:
    column = table.roles.copies
    if not column or table.own_column(row.sheet, column) is None:
        return 1
    text = column.text_at(row)
    counts = {number for number in readings(column.at(row)).values() if number == int(number)}
    count = int(counts.pop()) if len(counts) == 1 else -1
    if 0 <= count <= MAX_CARDS:
        return count
    if count > MAX_CARDS:
        what = Message(
            "deck.too_many_copies",
            "{given} copies; the limit for a deck is {limit:,} cards",
            given=text,
            limit=MAX_CARDS,
        )
    elif text:
        what = Message(
            "deck.bad_copies",
            "{given!r}, but copies must be a whole number (or add {no_copies=True})",
            given=text[:40],
        )
    else:
        what = Message(
            "deck.blank_copies",
            "blank, but copies must be a whole number (or add {no_copies=True})",
        )
    table.problems.append(Problem(row, column, what))
    return 1


def read_values(table: Table, rows: list[Row]) -> list[list[Decimal]]:
    """By row and attribute. This settles each column's unit, and the table's decimal mark."""
    columns, choices = table.roles.attributes, table.choices
    for column in columns:
        column.unit = _usual_unit(column, rows)
    cells = {
        (index, column): _without_unit(table, row, column)
        for index, row in enumerate(rows)
        for column in columns
    }
    marks = marks_shown(cells.values())
    table.decimal_mark = choices.decimal or (min(marks) if len(marks) == 1 else None)
    # Where commas part the cells, a point is a decimal point.
    points_are_decimal = table.grid.separator == "," and not marks
    values: list[list[Decimal]] = [[] for _ in rows]
    rounded, settled = [], []
    for (index, column), cell in cells.items():
        row = rows[index]
        value = _value(table, row, column, cell)
        if len(set(readings(cell).values())) > 1 and not choices.decimal:
            if table.decimal_mark:
                settled.append(
                    _settled(table.decimal_mark, given=cell, row=table.row_name(row), value=value)
                )
            elif not (points_are_decimal and "." in str(cell)):
                table.problems.append(_ambiguous(row, column, cell))
        if decimal_places(value) > MAX_DECIMALS:
            place = table.cell_name(row, column)
            rounded.append(
                Message("deck.value_at", "{given} ({place})", given=str(cell), place=place)
            )
            value = round(value, MAX_DECIMALS)
        values[index].append(value)

    blanks = sum(map(is_blank, cells.values())) if choices.blank_zero else 0
    table.notes += _assumptions(columns, rounded, settled, blanks)
    for index, column in enumerate(columns):
        table.notes += _warnings(table, column, rows, [row_values[index] for row_values in values])
    return values


def _value(table: Table, row: Row, column: Column, cell: Cell) -> Decimal:
    """0 for a cell that has none."""
    numbers, mark = readings(cell), table.decimal_mark
    if not numbers or (table.choices.decimal and mark not in numbers):
        if not (is_blank(cell) and table.choices.blank_zero):
            advice = _advice(row, table.roles.attributes, cell)
            table.problems.append(Problem(row, column, _fault(cell, mark), advice))
        return Decimal(0)
    value = numbers[mark if mark in numbers else next(iter(numbers))]
    if value.copy_abs() > MAX_VALUE:
        table.problems.append(Problem(row, column, too_big(str(cell)[:40])))
        return Decimal(0)
    return value


def _ambiguous(row: Row, column: Column, cell: Cell) -> Problem:
    numbers = list(readings(cell).values())
    what = Message(
        "deck.ambiguous_number", "{given} could be {numbers:or}", given=cell, numbers=numbers
    )
    advice = Message(
        "deck.choose_decimal",
        "Add {decimal='point'} if 1,234 is over a thousand and 1.234 is just over "
        "one; add {decimal='comma'} for the reverse.",
    )
    return Problem(row, column, what, advice)


def _assumptions(
    columns: list[Column], rounded: list[Message], settled: list[Message], blanks: int
) -> Iterator[Message]:
    """What was done to values that could not be taken as they stood."""
    if rounded:
        yield Message(
            "deck.rounded",
            "Rounded {count:,} value to {decimals} decimals, such as {example}.",
            "Rounded {count:,} values to {decimals} decimals, such as {example}.",
            count=len(rounded),
            decimals=MAX_DECIMALS,
            example=rounded[0],
        )
    yield from settled[:1]
    if blanks:
        yield Message(
            "deck.blanks_as_zero",
            "Read {count:,} blank as 0.",
            "Read {count:,} blanks as 0.",
            count=blanks,
        )
    if units := [
        with_reason(column.title, str(column.unit)) for column in columns if any(column.unit)
    ]:
        yield Message("deck.units_dropped", "Read without their units: {columns}.", columns=units)


def _usual_unit(column: Column, rows: list[Row]) -> Unit:
    """The one that most of its numbers have, if any. A bare zero has no say."""
    split = [split_unit(column.at(row)) for row in rows]
    units = [unit for cell, unit in split if any(unit) or rough_number(cell)]
    counts = Counter(unit.key for unit in units)
    return max(units, key=lambda unit: counts[unit.key], default=Unit())


def _without_unit(table: Table, row: Row, column: Column) -> Cell:
    """Without its column's unit, which only zero may lack."""
    if not any(column.unit):
        return column.at(row)
    number, unit = split_unit(column.at(row))
    if unit.key != column.unit.key and rough_number(number):
        what = Message(
            "deck.other_unit",
            "{given} is not a number of {unit}, as most of its column is",
            given=repr(column.text_at(row)),
            unit=str(column.unit),
        )
        table.problems.append(Problem(row, column, what, _USE_NUMBERS))
    return number


def _settled(mark: str, **facts: object) -> Message:
    if mark == COMMA:
        return Message(
            "deck.read_with_comma",
            "Read {given} ({row}) as {value}, since other values have a decimal comma.",
            **facts,
        )
    return Message(
        "deck.read_with_point",
        "Read {given} ({row}) as {value}, since other values have a decimal point.",
        **facts,
    )


def _fault(cell: Cell, mark: str | None) -> Message:
    """Why a cell is no value."""
    given = repr(as_text(cell)[:40])
    if cell is None:
        return _BLANK
    if is_blank(cell):
        return Message("deck.dash", "a dash, which is a blank")
    if cell == UNCALCULATED:
        return _UNCALCULATED
    if cell == NESTED:
        return Message("deck.nested_number", "'(a list or an object)' is not a number")
    if not is_number(cell):
        return Message("deck.not_a_number", "{given} is not a number", given=given)
    if mark == COMMA:
        return Message(
            "deck.not_with_comma", "{given} is not a number with a decimal comma", given=given
        )
    return Message(
        "deck.not_with_point", "{given} is not a number with a decimal point", given=given
    )


def _advice(row: Row, columns: list[Column], cell: Cell) -> Message:
    if has_no_values(row, columns):
        return Message(
            "deck.skip_blanks",
            "To leave out the cards that have no values yet, add {skip_blank=True}. If a "
            "blank means 0, add {blank_zero=True}.",
            in_workbench="Tick {skip_blank=True} or {blank_zero=True} below.",
        )
    if is_blank(cell):
        return Message(
            "deck.fill_blanks",
            "Fill in the blank values and unmerge any merged cells, or add {blank_zero=True} "
            "if a blank means 0. If a column is no attribute, list the others with "
            "{attributes=}. If a row is no card, delete it.",
            in_workbench=(
                "Fill in the blanks in your spreadsheet, or tick {blank_zero=True} below. If "
                "a column is no attribute, choose “Left out” above it."
            ),
        )
    return _CALCULATE if cell == UNCALCULATED else _USE_NUMBERS


def has_no_values(row: Row, columns: list[Column]) -> bool:
    return all(
        is_blank(column.at(row)) or _TO_COME.fullmatch(column.text_at(row)) for column in columns
    )


def _warnings(
    table: Table, column: Column, rows: list[Row], values: list[Decimal]
) -> Iterator[Message]:
    """Of values that look mistyped."""
    if len(values) > 1 and len(set(values)) == 1:
        yield Message(
            "deck.constant_attribute",
            "Warning: every card has the same {title}.",
            title=column.title,
        )
    low, high = -_usual_top(sorted(-value for value in values)), _usual_top(sorted(values))
    for row, value in zip(rows, values, strict=True):
        if value and not low <= value <= high:
            yield Message(
                "deck.odd_value",
                "Warning: {place} is {value}, far from the others, which go from "
                "{low} to {high}. It is played as it is; is it mistyped?",
                place=table.cell_name(row, column),
                value=value,
                low=low,
                high=high,
            )


def _usual_top(ordered: list[Decimal]) -> Decimal:
    """The highest value, but for a few that lie further from the others than those are apart.

    Where the others thin out toward the top, as weights do, a far value is no surprise.
    """
    count = len(ordered)
    few = min(2 + count // 100, count // _FEWEST_TO_JUDGE)
    lowest, middle = ordered[few], ordered[count // 2]
    for value, following in itertools.pairwise(ordered[-few - 1 :]):
        is_even = value - middle <= _MOST_SKEW * (middle - lowest)
        if is_even and following - value > value - ordered[0] > 0:
            return value
    return ordered[-1]
