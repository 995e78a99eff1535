"""What the cells of the cards say: labels and their spellings, copies, values and tiers.

A cell that cannot be read is noted among the table's problems, so that all are told at once.
"""

import itertools
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal

from cardsim._common import Message, Option, input_error
from cardsim._game import MAX_DECIMALS, MAX_VALUE, Notation, decimal_places, too_big

from .columns import Column, spelled_as
from .grid import (
    COMMA,
    NESTED,
    POINT,
    UNCALCULATED,
    Cell,
    Formatted,
    Row,
    Unit,
    as_text,
    evident_marks,
    grouped,
    has_plus_sign,
    is_ambiguous,
    is_blank,
    is_placeholder,
    is_quantity,
    is_to_come,
    readings,
    rough_number,
    separator_in,
    split_unit,
    typed_decimals,
)
from .table import MOST_SHOWN, Problem, Table
from .vocabulary import key

_USE_NUMBERS = Message(
    "deck.use_bare_numbers",
    "Each value must be one number, with the deck's decimal mark and the unit that the rest of its "
    "column has; in a workbook, give all its cells one format, such as %. To leave a column out, "
    "list the others with {attributes=}.",
    in_workbench=(
        "Each value must be one number, with the deck's decimal mark and the unit that the rest of "
        "its column has; in a workbook, give all its cells one format, such as %. Mend it in your "
        "spreadsheet, or choose “Left out” above its column."
    ),
)
_MAYBE_NEGATIVE = re.compile(r"\([\d ,.]{1,20}\)|[\d ,.]{1,20}-")
_FEWEST_TO_JUDGE = 8
_MOST_SKEW = 3


def _report(table: Table, row: Row, column: Column, advice: Message) -> None:
    """Note that a cell does not hold what its column needs."""
    cell = column.at(row)
    if cell is None:
        what = Message("deck.blank", "blank")
    elif is_blank(cell):
        what = Message("deck.dash", "a dash, which is a blank")
    elif cell == NESTED:
        what = Message("deck.nested", "a list or an object")
    elif cell == UNCALCULATED:
        what = Message("deck.uncalculated", "a formula without its value")
        advice = Message(
            "deck.calculate_formulas",
            "Open the workbook in a spreadsheet program and save it, to calculate its formulas.",
        )
    elif _MAYBE_NEGATIVE.fullmatch(str(cell)):
        what = Message("deck.maybe_negative", "{given!r} may be negative, or not", given=cell)
        advice = Message(
            "deck.write_plainly", "Write the number with nothing round it, such as 3 or -3."
        )
    elif is_quantity(cell):
        what = Message(
            "deck.wrong_number",
            "{given!r} is not a number of the right kind",
            given=as_text(cell)[:40],
        )
    else:
        what = Message("deck.not_a_number", "{given} is not a number", given=repr(str(cell)[:40]))
    table.problems.append(Problem(row, column, what, advice))


def read_labels(table: Table, rows: list[Row], column: Column) -> list[str]:
    """The cards' names or elements."""
    advice = Message(
        "deck.fill_labels",
        "Every card needs a name and an element in its own row; unmerge any merged cells.",
    )
    for row in rows:
        if column.at(row) in (None, NESTED, UNCALCULATED):
            _report(table, row, column, advice)
    return list(map(column.text_at, rows))


def read_copies(table: Table, row: Row) -> int:
    column = table.roles.copies
    if not column or table.own_column(row.sheet, column) is None:
        return 1
    counts = {number for number in readings(column.at(row)).values() if 0 <= number == int(number)}
    if len(counts) == 1:
        return int(counts.pop())
    advice = Message(
        "deck.bad_copies",
        "Copies must be a whole number, 0 or more. If that column does not count them, add "
        "{no_copies=True}.",
    )
    _report(table, row, column, advice)
    return 1


def read_values(table: Table, rows: list[Row]) -> list[tuple[Decimal, ...]]:
    """By row and attribute. This settles each column's unit, and the table's decimal mark."""
    columns = table.roles.attributes
    bare_cells = {column: _without_unit(table, rows, column) for column in columns}
    every_cell = list(itertools.chain(*bare_cells.values()))
    marks = evident_marks(every_cell)
    table.decimal_mark = table.choices.decimal or (min(marks) if len(marks) == 1 else None)
    by_column = []
    rounded = 0
    settled = []
    for column, cells in bare_cells.items():
        values = []
        shown = {}
        for row, cell in zip(rows, cells, strict=True):
            value = _value(table, row, column, cell)
            if is_ambiguous(cell) and not table.choices.decimal:
                # Where commas part the cells, a point is a decimal point.
                is_point = table.grid.separator == "," and not marks and "." in str(cell)
                if table.decimal_mark:
                    settled.append(
                        Message(
                            "deck.mark_from_others",
                            "Read {given} ({row}) as {value}, since other values show the decimal "
                            "mark.",
                            given=cell,
                            row=table.row_name(row),
                            value=value,
                        )
                    )
                elif not is_point:
                    table.problems.append(_ambiguous(row, column, cell))
            if decimal_places(value) > MAX_DECIMALS:
                value = round(value, MAX_DECIMALS)
                rounded += 1
            values.append(value)
            shown[value] = _decimals_shown(cell, value)
        column.notation = column.notation._replace(
            decimals={
                value: places for value, places in shown.items() if places != decimal_places(value)
            },
            least_decimals=min(shown.values()),
            has_decimal_comma=table.decimal_mark == COMMA,
            separator=max(separator_in(cell, table.decimal_mark) for cell in cells),
            is_signed=any(map(has_plus_sign, cells)),
        )
        if not any(map(table.awaits, cells)):
            table.notes += _warnings(table, column, rows, values)
        by_column.append(values)

    notes = table.notes
    notes += settled[:1]
    if rounded:
        notes.append(
            Message(
                "deck.rounded",
                "Rounded {count:,} value to {decimals} decimals.",
                "Rounded {count:,} values to {decimals} decimals.",
                count=rounded,
                decimals=MAX_DECIMALS,
            )
        )
    if table.choices.blank_zero and (blanks := sum(map(is_blank, every_cell))):
        notes.append(
            Message(
                "deck.blanks_as_zero",
                "Read {count:,} blank as 0.",
                "Read {count:,} blanks as 0.",
                count=blanks,
            )
        )
    return list(zip(*by_column, strict=True))


def _decimals_shown(cell: Cell, value: Decimal) -> int:
    if isinstance(cell, Formatted) and cell.decimals is not None:
        return min(cell.decimals, MAX_DECIMALS)
    return typed_decimals(value) if isinstance(cell, str) else decimal_places(value)


def _without_unit(table: Table, rows: list[Row], column: Column) -> list[Cell]:
    """A column's unit is the one that most of its numbers have, if any. Only zero may lack it."""
    cells = list(map(column.at, rows))
    split = list(map(split_unit, cells))
    units = [unit for number, unit in split if any(unit) or rough_number(number)]
    usual = max(grouped(units, lambda unit: unit.key).values(), key=len, default=[Unit()])[0]
    column.notation = Notation(*usual)
    bare_cells = [number for number, _ in split]
    is_typed = bare_cells != cells  # A unit that only a format shows is not taken off its number.
    for row, (number, unit) in zip(rows, split, strict=True):
        # A format that only some cells were given changes no number, unless it is a percentage.
        keys = {unit.key, usual.key}
        is_harmless = not is_typed and "" in keys and "%" not in keys
        if len(keys) > 1 and rough_number(number) and not is_harmless:
            what = Message(
                "deck.other_unit",
                "{given!r} is not a number with the unit of the rest of its column {usual}",
                given=unit.before + as_text(number) + unit.after,
                usual=f"({usual})" if any(usual) else None,
            )
            table.problems.append(Problem(row, column, what, _USE_NUMBERS))
    return bare_cells


def _value(table: Table, row: Row, column: Column, cell: Cell) -> Decimal:
    """0 for a cell that has none."""
    value = readings(cell).get(table.decimal_mark or POINT)
    if value is None and not table.choices.decimal:
        value = rough_number(cell)
    if value is None:
        if not ((is_blank(cell) and table.choices.blank_zero) or table.awaits(cell)):
            _report(table, row, column, _advice(row, table.roles.attributes, cell))
    elif value.copy_abs() > MAX_VALUE:
        table.problems.append(Problem(row, column, too_big(str(cell)[:40])))
    else:
        return value
    return Decimal(0)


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


def _advice(row: Row, columns: list[Column], cell: Cell) -> Message:
    if has_no_values(row, columns):
        return Message(
            "deck.skip_blanks",
            "`cardsim fill` gives values to cards that have none yet. To leave them out, add "
            "{skip_blank=True}. If a blank means 0, add {blank_zero=True}.",
            in_workbench="Tick {to_fill=True}, {skip_blank=True} or {blank_zero=True} below.",
        )
    if is_blank(cell):
        return Message(
            "deck.fill_blanks",
            "Fill in the blank values and unmerge any merged cells, or add {blank_zero=True} "
            "if a blank means 0. If a column is no attribute, list the others with "
            "{attributes=}. If a row is no card, delete it.",
            in_workbench=(
                "Type the values into the marked cells, or tick {to_fill=True} or "
                "{blank_zero=True} below. If a column is no attribute, choose “Left out” above it."
            ),
        )
    return _USE_NUMBERS


def has_no_values(row: Row, columns: list[Column]) -> bool:
    return all(is_blank(column.at(row)) or is_to_come(column.at(row)) for column in columns)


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
    low = -_usual_top(sorted(-value for value in values))
    high = _usual_top(sorted(values))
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
    lowest = ordered[few]
    middle = ordered[count // 2]
    for value, following in itertools.pairwise(ordered[-few - 1 :]):
        is_even = value - middle <= _MOST_SKEW * (middle - lowest)
        if is_even and following - value > value - ordered[0] > 0:
            return value
    return ordered[-1]


_MOST_COMPARED = 200
# In rows.
_MOST_SLIPS = 2
_LARGE_ELEMENT = 3
# Latin letters that pass for Cyrillic ones, at least as capitals.
_LOOKALIKES = str.maketrans("abcehikmoptxy", "авсенікмортху")


def unified(table: Table, rows: list[Row], column: Column) -> list[str]:
    """The rows' elements or tiers, each in its best spelling. Notes tell of merges and typos."""
    typed = list(map(column.text_at, rows))
    counts = Counter(typed)
    has_usual_case = max(str.islower, str.istitle, key=lambda has_case: sum(map(has_case, typed)))

    def merit(spelling: str) -> tuple[int, ...]:
        return (
            counts[spelling],
            has_usual_case(spelling),
            not spelling.isupper(),
            unicodedata.is_normalized("NFKC", spelling),
            -len(spelling),
        )

    best = {}
    for identity, spellings in grouped(counts, _identity).items():
        best[identity] = max(spellings, key=merit)
        if len(spellings) > 1:
            table.notes.append(
                Message(
                    "deck.merged_spellings",
                    "Under {title}, {spellings} were all read as {best!r}.",
                    title=column.title,
                    spellings=list(map(repr, spellings)),
                    best=best[identity],
                )
            )
    labels = [best[_identity(label)] for label in typed]
    table.notes += list(_typos(table, rows, column, labels))[:MOST_SHOWN]
    return labels


def _typos(table: Table, rows: list[Row], column: Column, labels: list[str]) -> Iterator[Message]:
    """Warnings. An element of a card or two is more likely a slip than not, and is a problem."""
    common = Counter(filter(None, labels)).most_common(_MOST_COMPARED)
    meant = spelled_as(labels, table.choices.meant or ())
    # Headers that give their faces were written by cardsim, from a deck that had these elements.
    is_typed = column is table.roles.element and table.roles.attributes[0].faces is None
    for (rare, rare_count), (usual, usual_count) in itertools.permutations(common, 2):
        if rare in meant or 2 * rare_count > usual_count or not _is_a_slip(key(rare), key(usual)):
            continue
        row = rows[labels.index(rare)]
        if is_typed and rare_count <= _MOST_SLIPS and usual_count >= _LARGE_ELEMENT:
            table.suspects.append(rare)
            what = Message(
                "deck.typo", "{rare!r} looks like a typo for {usual!r}", rare=rare, usual=usual
            )
            advice = Message(
                "deck.mend_typo",
                "Mend it. Or, if it is an element of its own, add {option}.",
                in_workbench="Mend it. Or, if it is an element of its own, tick it below.",
                option=Option("meant", [*meant, rare]),
            )
            table.problems.append(Problem(row, column, what, advice))
        else:
            yield Message(
                "deck.likely_typo",
                "Warning: under {title}, {rare!r} ({row}) may be a typo for {usual!r}. They count "
                "as two different ones.",
                title=column.title,
                rare=rare,
                row=table.row_name(row),
                usual=usual,
            )


def read_tiers(table: Table, rows: list[Row], column: Column) -> list[str | None]:
    """By row. No game depends on a tier, so a card may lack one."""

    def has_tier(row: Row) -> bool:
        return column.at(row) not in (None, NESTED) and not is_placeholder(column.at(row))

    tiers = iter(unified(table, list(filter(has_tier, rows)), column))
    if lacking := [table.row_name(row) for row in rows if not has_tier(row)]:
        table.notes.append(
            Message(
                "deck.no_tier",
                "Warning: {rows:and 8} has nothing under {title}, and so no tier.",
                "Warning: {rows:and 8} have nothing under {title}, and so no tier.",
                count=len(lacking),
                title=column.title,
                rows=lacking,
            )
        )
    return [next(tiers) if has_tier(row) else None for row in rows]


def tier_order(table: Table, tiers: list[str | None]) -> list[str] | None:
    """As the user or the header gives it. It may name the tiers of cards that were left out."""
    column = table.roles.tier
    if not column and table.choices.tiers:
        raise input_error(
            "deck.tiers_without_column",
            "{tiers=} gives the order of tiers, but no tier column was found. Name it with "
            "{tier=}.",
        )
    given = column and (table.choices.tiers or column.order)
    return spelled_as([tier for tier in tiers if tier], given) if given else None


def _identity(label: str) -> str:
    """The same for every spelling of it."""
    return key(label).rstrip(".") or label


def _is_a_slip(rare: str, usual: str) -> bool:
    """Whether one letter is wrong, missing or extra, or two are swapped."""
    if rare.translate(_LOOKALIKES) == usual.translate(_LOOKALIKES):
        return True
    if min(len(rare), len(usual)) < 3 or re.sub(r"\d", "", rare) == re.sub(r"\d", "", usual):
        return False
    start = max(end for end in range(len(rare) + 1) if usual.startswith(rare[:end]))
    rare_rest = rare[start:]
    usual_rest = usual[start:]
    if re.search(r"\b\w$", rare) and len(rare_rest) == 1:  # "Team A" is no typo for "Team B".
        return False
    swapped = rare_rest[1::-1] + rare_rest[2:]
    return usual_rest in (rare_rest[1:], swapped) or usual_rest[1:] in (rare_rest, rare_rest[1:])


def one_each(names: list[str]) -> list[str]:
    """An element for every card, named after it."""
    taken: Counter[str] = Counter()
    elements = []
    for name in names:
        element = name
        while taken[_identity(element)]:
            taken[_identity(name)] += 1
            element = f"{name} #{taken[_identity(name)]}"
        taken[_identity(element)] += 1
        elements.append(element)
    return elements
