"""From a grid of cells to a deck, with an account of what was used and what was left out."""

from dataclasses import dataclass, field
from decimal import Decimal

from cardsim._common.errors import InputError, old_suggestion
from cardsim._common.formatting import plain_number
from cardsim._common.text import counted
from cardsim._deck_io.reading import vocabulary as words
from cardsim._deck_io.reading.card_rows import is_a_total, sort_rows
from cardsim._deck_io.reading.choices import Choices
from cardsim._deck_io.reading.columns import Column, Roles, assign_roles, make_columns, split_titles
from cardsim._deck_io.reading.elements import likely_typos, one_each, unify
from cardsim._deck_io.reading.grid import NESTED, SPACE, UNCALCULATED, Grid, Row, as_text, cell_name
from cardsim._deck_io.reading.header import find_header
from cardsim._deck_io.reading.numerals import COMMA, POINT, is_number, marks_shown, readings
from cardsim._game.deck import MAX_CARDS, MAX_DECIMALS, MAX_VALUE, Card, Deck, decimal_places

_PROBLEMS_SHOWN = 10
_ADVICE = {
    "blank": "Fill in the blank values and unmerge any merged cells, or add --blank-zero if a "
    "blank means 0. If a column is no attribute, list the others with --attributes. If a row is "
    "no card, delete it.",
    "text": "Each value must be a bare number. To leave a column out, list the others with "
    "--attributes.",
    "unclear": "Add --decimal point if 1,234 is over a thousand and 1.234 is just over one; "
    "add --decimal comma for the reverse.",
    "formula": "Open the workbook in a spreadsheet program and save it, to calculate its formulas.",
    "label": "Every card needs a name and an element in its own row; unmerge any merged cells.",
    "width": "Look for a shifted row, or a cell that holds the separator without quotes.",
}


@dataclass(frozen=True)
class Layout:
    """Where the values were found. Each card knows its own row."""

    grid: Grid
    columns: list[int]  # Of each attribute, from 0.
    mark: str | None  # The decimal mark, if it was given or the values show it.


@dataclass(frozen=True)
class Reading:
    """A deck, and how it was read. One that came from no table has nothing but the deck."""

    deck: Deck
    # The title of the column for each of name, element and copies.
    used: dict[str, str] = field(default_factory=dict)
    left_out: list[tuple[str, str]] = field(default_factory=list)  # A column's title, and why.
    notes: list[str] = field(default_factory=list)
    layout: Layout | None = None
    # The flags that give this deck on the command line; None if it was made in Python.
    flags: tuple[str, ...] | None = None

    def account(self) -> list[str]:
        if not self.used:
            return []
        roles = ", ".join(f"{role} from {title}" for role, title in self.used.items())
        lines = [f"Used: {roles}; attributes {', '.join(map(_listed, self.deck.attributes))}."]
        if self.left_out:
            lines.append(
                f"Left out: {', '.join(f'{title} ({why})' for title, why in self.left_out)}."
            )
        return lines + self.notes


def read_grid(grid: Grid, choices: Choices, name: str) -> Reading:
    if not grid.rows:
        raise InputError("It is empty. A deck needs a header, then a row for each card.")
    return _Reader(grid, choices).read(name)


class _Reader:
    def __init__(self, grid: Grid, choices: Choices) -> None:
        self._grid, self._choices, self._notes = grid, choices, grid.notes
        self._problems: list[tuple[int, int, str, str | None]] = []  # Row, column, text, advice.

    def read(self, name: str) -> Reading:
        header = find_header(self._grid, self._choices)
        rows = self._rows_below(header)
        # Totals and remarks must not sway the roles, but only the roles can tell them for sure.
        likely = [row for row in rows if len(row.filled) > 1 and not is_a_total(row)] or rows
        roles = assign_roles(make_columns(header, likely), self._choices, header is not None)
        if not self._grid.is_records:
            rows, others = sort_rows(rows, roles, header is not None, self._choices.blank_zero)
            for why, skipped in others.items():
                self._left_out(skipped, why)
        self._warn_of_stray_numbers(rows, roles)
        deck = self._deck(rows, roles, name)
        used = {"name": roles.name, "element": roles.element, "copies": roles.copies}
        return Reading(
            deck,
            {role: column.title for role, column in used.items() if column},
            [(column.title, why) for column, why in roles.left_out.items()],
            self._notes,
            Layout(self._grid, [column.index for column in roles.attributes], self._mark),
        )

    def _rows_below(self, header: Row | None) -> list[Row]:
        rows = self._grid.rows
        if header is not None:
            above, rows = rows[: rows.index(header)], rows[rows.index(header) + 1 :]
            self._left_out(above, "above the header")
            self._left_out([row for row in rows if row.cells == header.cells], "the header again")
            rows = [row for row in rows if row.cells != header.cells]
        if not rows:
            raise InputError("It has no cards. Below the header, it needs a row for each.")
        if separator := self._grid.separator:
            first = header or max(rows[:3], key=lambda row: len(row.filled))
            for row in rows:
                # With spaces a blank cell cannot be seen, so a short row is as suspect as a long.
                is_short = (
                    separator == SPACE and any(map(is_number, row.cells)) and not is_a_total(row)
                )
                if len(row.cells) > first.width or (is_short and len(row.cells) < first.width):
                    what = f"has {len(row.cells)} cells, but row {first.number} has {first.width}"
                    self._problems.append((row.number, 0, f"row {row.number} {what}", "width"))
            self._raise_problems()
        return rows

    def _left_out(self, rows: list[Row], why: str) -> None:
        if rows:
            numbers = ", ".join(str(row.number) for row in rows[:8]) + (", ..." if rows[8:] else "")
            sample = as_text(rows[0].filled[0])[:40]
            self._notes.append(
                f"Left out row{'s' * (len(rows) > 1)} {numbers} ({sample!r}): {why}."
            )

    def _warn_of_stray_numbers(self, rows: list[Row], roles: Roles) -> None:
        """A shifted row, or a decimal comma taken for a separator, leaves a number among text."""
        texts = [column for column, why in roles.left_out.items() if why == "text"]
        for column in (*texts, *filter(None, [roles.element])):
            strays = [row for row in rows if is_number(row.at(column.index))]
            if strays and len(strays) < len(rows) and not self._grid.is_records:
                self._notes.append(
                    f"Warning: row {strays[0].number} has the number {strays[0].at(column.index)} "
                    f"under {column.title}. Is that row shifted, or a value split at its comma?"
                )

    def _problem(self, row: Row, column: Column, what: str, advice: str | None = None) -> None:
        place = f"{self._grid.place(row)}, {column.title}"
        if self._grid.sheet is not None:
            place += f" (cell {cell_name(row.number, column.index)})"
        self._problems.append((row.number, column.index, f"{place}: {what}", advice))

    def _raise_problems(self) -> None:
        if not self._problems:
            return
        problems = sorted(self._problems, key=lambda problem: problem[:2])
        # A rare kind of problem must not be buried under a common one.
        firsts = {advice: problem for problem in reversed(problems) for advice in [problem[3]]}
        shown = sorted({*problems[:_PROBLEMS_SHOWN], *firsts.values()}, key=lambda p: p[:2])
        lines = [f"{counted(len(problems), 'problem')}:", *(f"  {each[2]}" for each in shown)]
        if len(problems) > len(shown):
            lines.append(f"  and {len(problems) - len(shown):,} more")
        raise InputError(
            "\n".join(lines + [text for kind, text in _ADVICE.items() if kind in firsts])
        )

    def _deck(self, rows: list[Row], roles: Roles, name: str) -> Deck:
        copies = [self._copies(row, roles.copies) for row in rows]
        if sum(copies) > MAX_CARDS:
            self._raise_problems()
            raise InputError(
                f"It has {sum(copies):,} cards; the limit for a deck is {MAX_CARDS:,}."
            )
        self._left_out(
            [row for row, count in zip(rows, copies, strict=True) if not count], "0 copies"
        )
        rows, copies = (
            [r for r, count in zip(rows, copies, strict=True) if count],
            [*filter(None, copies)],
        )
        names = [self._label(row, roles.name) for row in rows]
        typed = [self._label(row, roles.element) for row in rows] if roles.element else []
        values = self._values(rows, roles.attributes)
        self._raise_problems()
        if not rows:
            raise InputError(
                "It has no cards. Each needs a row with a name, an element and values."
            )

        sources = [index for index, count in enumerate(copies) for _ in range(count)]
        if roles.element:
            by_row = self._elements(rows, typed)
            elements = [by_row[index] for index in sources]
        else:
            elements = one_each([names[index] for index in sources])
        cards = [
            Card(names[index], element, values[index], rows[index].number)
            for index, element in zip(sources, elements, strict=True)
        ]
        titles = [column.title for column in roles.attributes]
        for column in roles.attributes:
            twins = [c for c in roles.attributes if words.key(c.title) == words.key(column.title)]
            if len(twins) > 1 and column.faces is None:
                numbers = " and ".join(str(twin.index + 1) for twin in twins)
                raise InputError(
                    f"Two attributes are called {column.title!r}, in columns {numbers}. "
                    "Give each its own name, in one row of headers."
                )
        deck = Deck(cards, titles, self._die(roles.attributes), name)
        for position, title in enumerate(titles):
            if len(rows) > 1 and len({each[position] for each in values}) == 1:
                self._notes.append(f"Warning: every card has the same {title}.")
        return deck

    def _label(self, row: Row, column: Column) -> str:
        text = as_text(row.at(column.index))
        if not text:
            self._problem(row, column, "blank", "label")
        elif text == NESTED:
            self._problem(row, column, "a list or an object, where one piece of text is needed")
        elif text == UNCALCULATED:
            self._problem(row, column, "a formula without its value", "formula")
        return text

    def _copies(self, row: Row, column: Column | None) -> int:
        if column is None:
            return 1
        cell = row.at(column.index)
        whole = {each for each in readings(cell).values() if each == each.to_integral_value()}
        if len(whole) == 1 and min(whole) > MAX_CARDS:
            self._problem(
                row, column, f"{as_text(cell)} copies; the limit for a deck is {MAX_CARDS:,} cards"
            )
        elif len(whole) == 1 and min(whole) >= 0:
            return int(min(whole))
        else:
            found = "blank" if cell is None else repr(as_text(cell)[:40])
            self._problem(
                row, column, f"{found}, but copies must be a whole number (or add --no-copies)"
            )
        return 1

    def _elements(self, rows: list[Row], typed: list[str]) -> list[str]:
        elements, notes = unify(typed)
        self._notes += notes
        for rare, usual in likely_typos(elements)[:_PROBLEMS_SHOWN]:
            place = self._grid.place(rows[elements.index(rare)])
            self._notes.append(
                f"Warning: the element {rare!r} ({place}) may be a typo for {usual!r}. "
                "It is played as an element of its own."
            )
        return elements

    def _values(self, rows: list[Row], columns: list[Column]) -> list[list[Decimal]]:
        shown = marks_shown(row.at(column.index) for row in rows for column in columns)
        mark = self._choices.decimal or (min(shown) if len(shown) == 1 else None)
        self._mark = mark
        self._rounded: list[str] = []
        self._settled: list[str] = []
        self._blanks = 0
        values = [[self._value(row, column, mark, shown) for column in columns] for row in rows]
        if self._rounded:
            count = counted(len(self._rounded), "value")
            self._notes.append(
                f"Rounded {count} to {MAX_DECIMALS} decimals, such as {self._rounded[0]}."
            )
        if self._settled:
            self._notes.append(f"{self._settled[0]}, since other values have a decimal {mark}.")
        if self._blanks:
            self._notes.append(f"Read {counted(self._blanks, 'blank')} as 0.")
        return values

    def _value(self, row: Row, column: Column, mark: str | None, shown: set[str]) -> Decimal:
        cell, zero = row.at(column.index), Decimal(0)
        options = readings(cell)
        if self._choices.decimal:
            options = {style: each for style, each in options.items() if style == mark}
        if not options:
            if cell is None and self._choices.blank_zero:
                self._blanks += 1
            elif cell is None:
                self._problem(row, column, "blank", "blank")
            elif cell == UNCALCULATED:
                self._problem(row, column, "a formula without its value", "formula")
            else:
                how = f" with a decimal {mark}" if is_number(cell) else ""
                self._problem(row, column, f"{as_text(cell)[:40]!r} is not a number{how}", "text")
            return zero
        value = next(iter(options.values()))
        if options.get(COMMA, value) != value:
            if mark is not None:
                value = options[mark]
                self._settled.append(
                    f"Read {cell} ({self._grid.place(row)}) as {plain_number(value)}"
                )
            # Where commas part the cells, a point is a decimal point.
            elif not (self._grid.separator == "," and "." in str(cell) and not shown):
                both = " or ".join(plain_number(options[style]) for style in (POINT, COMMA))
                self._problem(row, column, f"{cell} could be {both}", "unclear")
        if value.copy_abs() > MAX_VALUE:
            self._problem(
                row, column, f"{str(cell)[:40]} is past the limit of {MAX_VALUE:,} in size"
            )
            return zero
        if decimal_places(value) > MAX_DECIMALS:
            self._rounded.append(f"{cell} ({self._grid.place(row)}, {column.title})")
            return round(value, MAX_DECIMALS)
        return value

    def _die(self, columns: list[Column]) -> list[str] | None:
        titles = [column.title for column in columns]
        if self._choices.die is not None:
            by_key = {words.key(title): title for title in titles}
            faces = [str(face) for face in split_titles(self._choices.die, titles)]
            for face in faces:
                if words.key(face) not in by_key:
                    raise InputError(
                        f"The die names {face!r}, which is not an attribute."
                        f"{old_suggestion(face, titles)} The attributes are: {', '.join(titles)}."
                    )
            return [face if face in titles else by_key[words.key(face)] for face in faces]
        if all(column.faces is None for column in columns):
            return None
        marked = sorted((face, column.title) for column in columns for face in column.faces or ())
        is_complete = all(column.faces is not None for column in columns)
        if not is_complete or [face for face, _ in marked] != list(range(1, len(marked) + 1)):
            raise InputError(
                "If one header gives its faces, as in 'speed [face 2]', every attribute's must, "
                "and they must number the die from 1. Mend them, or give the die with --die."
            )
        return [title for _, title in marked]


def _listed(title: str) -> str:
    return repr(title) if "," in title else title
