"""The table that is being read: its header and rows, and what the reader has to say about them."""

import itertools
import re
from collections import Counter
from collections.abc import Collection
from statistics import median
from typing import NamedTuple

from cardsim._common import InputError, Message, Option, input_error, problem_in

from . import vocabulary as words
from .choices import Choices
from .columns import Column, Roles, as_attributes, make_columns, split_titles
from .grid import (
    SPACE,
    UNCALCULATED,
    WIDE_GAP,
    Cell,
    Grid,
    Row,
    as_text,
    cell_name,
    check_size,
    is_number,
    is_placeholder,
    is_to_come,
)

MOST_SHOWN = 10
_SEARCHED_ROWS = 50
_LONGEST_NAME = 3  # In words, for most cards.


class Problem(NamedTuple):
    row: Row
    column: Column | None  # None if it is about the whole row.
    what: Message
    advice: Message | None = None


class Table:
    """One sheet, or several laid end to end. Each step of the reader adds what it finds out."""

    columns: list[Column]
    roles: Roles
    header: Row | None = None
    decimal_mark: str | None = None  # If it was given, or the values show it.

    def __init__(self, grids: list[Grid], choices: Choices) -> None:
        self.grids = grids
        self.choices = choices
        self.grid = grids[0]
        self.rows = self.grid.rows  # Those below the header, once that is found.
        self.wanted: dict[Column, list[str]] = {}  # The values that `where` asks for.
        self.cards: list[Row] = []  # Those that are left out of the deck too.
        self.totals: list[Row] = []
        self.suspects: list[str] = []  # Elements that look like typos.
        self.passed_over: list[Message] = []  # On the rows that are plainly no cards.
        self.notes: list[Message] = []
        self.problems: list[Problem] = []
        self.own_columns: dict[str | None, dict[int, int]] = {}  # By sheet, if there are several.
        self.own_headers: dict[str | None, Row | None] = {}

    def own_column(self, sheet: str | None, column: Column) -> int | None:
        """The index of a column in one of several sheets. None if that sheet lacks it."""
        return column.index if sheet is None else self.own_columns[sheet].get(column.index)

    def selects_by(self, column: Column) -> bool:
        return any(column.index == selecting.index for selecting in self.wanted)

    def awaits(self, cell: Cell) -> bool:
        """Whether a value is to be filled in there."""
        return self.choices.to_fill and is_to_come(cell)

    def find_header(self) -> None:
        """The columns of several sheets are matched by their headers, in the first one's order."""
        if len(self.grids) == 1:
            self.header, self.rows = self._split(self.grid)
            return
        indices: dict[object, int] = {}
        titles: dict[int, Cell] = {}
        joined = []
        for grid in self.grids:
            grid.rows = [row._replace(sheet=grid.sheet) for row in grid.rows]
            try:
                header, rows = self._split(grid)
            except InputError as problem:
                raise input_error(
                    "deck.in_sheet",
                    "Sheet {sheet!r}: {problem}",
                    sheet=grid.sheet,
                    problem=problem.message,
                ) from None
            self.own_headers[grid.sheet] = header
            own = self.own_columns[grid.sheet] = {}
            seen = Counter[str]()
            for own_index in range(max(len(row.cells) for row in grid.rows)):
                title = as_text(header and header.at(own_index))
                # One sheet may say `Qty` where another says `Copies`.
                meaning = words.sure_role(words.word(title)) or words.bare(title)
                seen[meaning] += 1
                index = indices.setdefault(
                    (meaning, seen[meaning] if meaning else own_index), len(indices)
                )
                own[index] = own_index
                titles.setdefault(index, title or None)
            check_size(columns=len(indices))
            for row in rows:
                cells = [row.at(own[index]) if index in own else None for index in titles]
                joined.append(row._replace(cells=cells))
        self.rows = joined
        if any(titles.values()):
            self.header = Row(0, list(titles.values()), len(titles))

    def _split(self, grid: Grid) -> tuple[Row | None, list[Row]]:
        """A sheet's header, and the rows below it."""
        rows = grid.rows
        header = _header_of(grid, self.choices) if rows else None
        self.notes += grid.notes
        self.passed_over += grid.passed_over
        if header:
            start = rows.index(header)
            self.leave_out(rows[:start], Message("deck.above_header", "above the header"))
            if len(self.grids) == 1:  # A title may give the size of the deck.
                self.totals += rows[:start]
            repeats = [row for row in rows[start + 1 :] if row.cells == header.cells]
            self.leave_out(repeats, Message("deck.repeated_header", "the header again"))
            rows = [row for row in rows[start:] if row.cells != header.cells]
        if not rows:
            raise input_error(
                "deck.empty",
                "It has no cards: it is empty, or has only a header. Each card needs a row.",
            )
        if grid.separator or grid.is_json:
            self._check_widths(rows, header or _fullest(rows))
        return header, rows

    def _check_widths(self, rows: list[Row], first: Row) -> None:
        for row in rows:
            # With spaces a blank cell cannot be seen, so a short card is as suspect as a long.
            is_short = self.grid.separator in (SPACE, WIDE_GAP) and len(row.cells) < first.width
            if len(row.cells) > first.width or (
                is_short and _numbers_in(row) and not is_a_total(row)
            ):
                what = Message(
                    "deck.uneven_row",
                    "row {row} has {count} cell, but row {first} has {width}",
                    "row {row} has {count} cells, but row {first} has {width}",
                    row=row.number,
                    count=len(row.cells),
                    first=first.number,
                    width=first.width,
                )
                advice = Message(
                    "deck.check_rows",
                    "Look for a shifted row, or a cell that holds the separator without quotes.",
                )
                self.problems.append(Problem(row, None, what, advice))
        self.raise_problems()

    def row_name(self, row: Row) -> Message:
        if row.sheet:
            return Message(
                "deck.row_of", "row {number} of {sheet}", number=row.number, sheet=row.sheet
            )
        if self.grid.is_records:
            return Message("deck.card", "card {number}", number=row.number)
        return Message("deck.row", "row {number}", number=row.number)

    def cell_name(self, row: Row, column: Column) -> Message:
        place = Message("deck.place", "{row}, {title}", row=self.row_name(row), title=column.title)
        if self.grid.sheet is None:
            return place
        cell = cell_name(row.number, self.own_column(row.sheet, column) or 0)
        return Message("deck.place_in_sheet", "{place} (cell {cell})", place=place, cell=cell)

    def leave_out(self, rows: list[Row], why: Message, name: Column | None = None) -> None:
        """Note that these rows are no cards."""
        if rows:
            self.passed_over.append(
                Message(
                    "deck.rows_left_out",
                    "Left out {rows:and 8} (beginning {text!r}): {why}.",
                    rows=list(map(self.row_name, rows)),
                    text=as_text((name and name.at(rows[0])) or rows[0].filled[0])[:40],
                    why=why,
                )
            )

    def raise_problems(self) -> None:
        """Stop the reading if there are any, and keep only those that the error lists."""
        count = len(self.problems)
        if not count:
            return
        shown: list[Problem] = []
        advice: dict[Message | None, None] = {}
        for problem in sorted(self.problems, key=lambda problem: problem.row.number):
            # A rare kind of problem must not be buried under a common one.
            if len(shown) < MOST_SHOWN or problem.advice not in advice:
                shown.append(problem)
                advice[problem.advice] = None
        self.problems = shown
        lines = [
            problem_in(self.cell_name(row, column), what) if column else what
            for row, column, what, _ in shown
        ]
        if count > len(shown):
            lines.append(Message("deck.more", "and {count:,} more", count=count - len(shown)))
        raise input_error(
            "deck.problems",
            "{count:,} problem:\n{problems:lines}\n{advice:lines}",
            "{count:,} problems:\n{problems:lines}\n{advice:lines}",
            count=count,
            problems=indented(lines),
            advice=list(advice),
        )


def indented(lines: list[Message]) -> list[Message]:
    return [Message("deck.indented", "  {line}", line=line) for line in lines]


def with_reason(title: str, why: object) -> Message:
    return Message("deck.with_reason", "{title} ({why})", title=title, why=why)


def is_a_total(row: Row) -> bool:
    """Whether its only text is a word like "total". For use before the roles are known."""
    texts = [
        cell
        for cell in row.cells
        if isinstance(cell, str) and not is_number(cell) and cell != UNCALCULATED
    ]
    return len(texts) == 1 and words.word(texts[0]) in words.TOTAL


def _numbers_in(row: Row) -> int:
    return sum(map(is_number, row.cells))


def _fullest(rows: list[Row]) -> Row:
    """Of the first few."""
    return max(rows[:3], key=lambda row: len(row.filled))


def _wide_rows(rows: list[Row]) -> list[Row]:
    """Of the top rows, those that are more than half as full as usual, which a title is not."""
    top = rows[:_SEARCHED_ROWS]
    usual = median(len(row.filled) for row in top)
    return [row for row in top if len(row.filled) * 2 > usual]


def known_header(rows: list[Row], given: Collection[str] = ()) -> Row | None:
    """The row that best names the columns, by the usual words or by those that the user gave."""
    wide = _wide_rows(rows)
    merits = {}
    for index, row in enumerate(rows[:_SEARCHED_ROWS]):
        cells = row.filled
        strength = words.roles_in(cells) + 2 * sum(
            words.bare(as_text(cell)) in given for cell in cells
        )
        # A card can be called "Hero", so the weaker the words, the fewer numbers the row may have.
        most_numbers = {1: 0, 2: (len(cells) - 1) // 2}.get(strength, len(cells))
        if strength and len(cells) > 1 and _numbers_in(row) <= most_numbers:
            merits[index] = row in wide, strength
    return rows[max(merits, key=lambda index: merits[index])] if merits else None


def _header_of(grid: Grid, choices: Choices) -> Row | None:
    """None if there is no header, and the user has said so or given every column's number."""
    if grid.is_records:
        return grid.rows[0]
    if choices.no_header:
        return None
    attributes = split_titles(choices.attributes, [])
    given = [
        str(column).strip() for column in (choices.name, choices.element, *attributes) if column
    ]
    titles = {words.bare(column) for column in given if not column.isdecimal()}
    if header := known_header(grid.rows, titles):
        return header

    wide = _wide_rows(grid.rows)
    if above_cards := list(itertools.takewhile(_is_no_card, wide)):
        return _fullest(above_cards)
    first = wide[0]
    if attributes and not titles:
        grid.notes.append(
            Message(
                "deck.first_row_is_card",
                "Row {row} has numbers, so it is a card and not a header.",
                row=first.number,
            )
        )
        return None
    raise input_error(
        "deck.no_header",
        "The header is missing: row {row} looks like a card ({cells:clauses}). Add a row that "
        "names the columns, or give them by number, as in {options:sentences}.",
        in_python=(
            "The header is missing: row {row} looks like a card ({cells:clauses}). Add a row that "
            "names the columns, or give them by number, as in {options}."
        ),
        in_workbench=(
            "The header is missing: row {row} looks like a card ({cells:clauses}). Add a row that "
            "names the columns, or tick {no_header=True} below."
        ),
        options=_likely_columns(wide),
        row=first.number,
        cells=[
            f"{number} = {as_text(cell)[:24]}" for number, cell in enumerate(first.cells[:12], 1)
        ],
    )


def _likely_columns(rows: list[Row]) -> list[Option]:
    """Of rows without a header. Names are short and differ, and elements are short and repeat."""
    columns = [column for column in make_columns(None, rows) if column.filled]
    texts = [column for column in columns if not column.is_numeric]

    def words_in(column: Column) -> float:
        return median(len(as_text(cell).split()) for cell in column.filled)

    def has_codes(column: Column) -> bool:
        return all(re.search(r"\d", str(cell)) for cell in column.filled)

    varied = [column for column in texts if 2 * column.variety > len(rows)]
    name = min(
        varied,
        key=lambda column: (has_codes(column), words_in(column) > _LONGEST_NAME),
        default=columns[0],
    )
    repeating = [column for column in texts if column is not name and not column.is_distinct]
    element = min(repeating, key=words_in, default=None)
    numeric = [column for column in columns if column.is_numeric and column is not name]
    attributes = [column for column in numeric if not column.counts_up()] or numeric
    return [
        Option("name", name.handle),
        Option("element", element.handle) if element else Option("no_elements", True),
        as_attributes(attributes),
    ]


def _is_no_card(row: Row) -> bool:
    """Whether it has neither a number nor what stands for one. A header may start with #."""
    return not any(
        is_number(cell) or (is_placeholder(cell) and str(cell)[0] != "#") for cell in row.filled
    )
