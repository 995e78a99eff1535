"""The rows below the header, of one sheet or of several laid end to end."""

from collections import Counter
from typing import NamedTuple

from cardsim._common.errors import InputError, input_error
from cardsim._common.messages import Message
from cardsim._deck_io.reading import vocabulary as words
from cardsim._deck_io.reading.card_rows import is_a_total
from cardsim._deck_io.reading.choices import Choices
from cardsim._deck_io.reading.grid import SPACE, Cell, Grid, Row, as_text, check_size
from cardsim._deck_io.reading.header import find_header
from cardsim._deck_io.reading.numerals import is_number
from cardsim._deck_io.reading.remarks import Remarks

# One sheet may say `Qty` where another says `Copies`.
_ROLES = (words.NAME, words.ELEMENT, words.COPIES, words.TIER)


class Table(NamedTuple):
    header: Row | None
    rows: list[Row]


def make_table(grids: list[Grid], choices: Choices, remarks: Remarks) -> Table:
    """Columns are matched by their headers, and come in the order of the first sheet."""
    if len(grids) == 1:
        return _table_in(grids[0], choices, remarks)
    places: dict[object, int] = {}
    titles: dict[int, Cell] = {}
    rows = []
    for grid in grids:
        grid.rows = [row._replace(sheet=grid.sheet) for row in grid.rows]
        try:
            table = _table_in(grid, choices, remarks)
        except InputError as problem:
            raise input_error(
                "deck.in_sheet",
                "Sheet {sheet!r}: {problem}",
                sheet=grid.sheet,
                problem=problem.message,
            ) from None
        own, seen = {}, Counter[object]()
        for index in range(max(len(row.cells) for row in grid.rows)):
            title = table.header and table.header.at(index)
            roles = (role for role in _ROLES if words.word(as_text(title)) in role)
            seen[name := next(roles, words.bare(as_text(title)))] += 1
            place = places.setdefault((name, seen[name] if name else index), len(places))
            own[place] = index
            titles.setdefault(place, title)
        check_size(0, len(places))
        remarks.own_columns[grid.sheet] = own
        for row in table.rows:
            cells = [row.at(own[place]) if place in own else None for place in titles]
            rows.append(row._replace(cells=cells))
    header = Row(0, [*titles.values()], len(titles))
    return Table(header if header.filled else None, rows)


def _table_in(grid: Grid, choices: Choices, remarks: Remarks) -> Table:
    if not grid.rows:
        raise input_error(
            "deck.empty", "It is empty. A deck needs a header, then a row for each card."
        )
    header, rows = find_header(grid, choices), grid.rows
    remarks.notes += grid.notes
    if header is not None:
        above, rows = rows[: rows.index(header)], rows[rows.index(header) + 1 :]
        remarks.left_out(above, Message("deck.above_header", "above the header"))
        repeats = [row for row in rows if row.cells == header.cells]
        remarks.left_out(repeats, Message("deck.repeated_header", "the header again"))
        rows = [row for row in rows if row.cells != header.cells]
    if not rows:
        raise input_error(
            "deck.only_a_header", "It has no cards. Below the header, it needs a row for each."
        )
    if grid.separator or grid.paths:
        first = header or max(rows[:3], key=lambda row: len(row.filled))
        for row in rows:
            # With spaces a blank cell cannot be seen, so a short row is as suspect as a long.
            is_short = grid.separator == SPACE and len(row.cells) < first.width
            is_card = any(map(is_number, row.cells)) and not is_a_total(row)
            if len(row.cells) > first.width or (is_short and is_card):
                sizes = {"count": len(row.cells), "width": first.width}
                what = Message(
                    "deck.uneven_row",
                    "row {row} has {count} cell, but row {first} has {width}",
                    "row {row} has {count} cells, but row {first} has {width}",
                    row=row.number,
                    first=first.number,
                    **sizes,
                )
                remarks.problem(
                    row,
                    None,
                    what,
                    Message(
                        "deck.check_rows",
                        "Look for a shifted row, or a cell that holds the separator without "
                        "quotes.",
                    ),
                )
        remarks.raise_problems()
    return Table(header, rows)
