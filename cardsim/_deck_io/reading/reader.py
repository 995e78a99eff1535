"""From a grid of cells to a deck, with an account of what was used and what was left out."""

from dataclasses import dataclass, field
from decimal import Decimal

from cardsim._common.errors import input_error, suggestion
from cardsim._common.messages import Message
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
_FOR_BLANKS, _FOR_TEXT = "deck.fill_blanks", "deck.use_bare_numbers"
_FOR_DECIMALS, _FOR_FORMULAS = "deck.choose_decimal", "deck.calculate_formulas"
_FOR_LABELS, _FOR_WIDTHS = "deck.fill_labels", "deck.check_rows"
_ADVICE = (_FOR_BLANKS, _FOR_TEXT, _FOR_DECIMALS, _FOR_FORMULAS, _FOR_LABELS, _FOR_WIDTHS)
_USED = {"name": "deck.name_from", "element": "deck.element_from", "copies": "deck.copies_from"}


@dataclass(frozen=True)
class Layout:
    """Where the cards were found. Each card knows its own row."""

    grid: Grid
    columns: list[int]  # Of each attribute, from 0.
    mark: str | None  # The decimal mark, if it was given or the values show it.
    element: int | None  # Its column, unless there is none or it holds the names too.
    copies: int | None


@dataclass(frozen=True)
class Reading:
    """A deck, and how it was read. One that came from no table has nothing but the deck."""

    deck: Deck
    # The title of the column for each of name, element and copies.
    used: dict[str, str] = field(default_factory=dict)
    left_out: list[tuple[str, Message]] = field(default_factory=list)  # A column's title, and why.
    notes: list[Message] = field(default_factory=list)
    layout: Layout | None = None
    # The flags that give this deck on the command line; None if it was made in Python.
    flags: tuple[str, ...] | None = None

    def account(self) -> list[Message]:
        if not self.used:
            return []
        roles = [Message(_USED[role], title=title) for role, title in self.used.items()]
        lines = [
            Message("deck.used", roles=roles, attributes=[*map(_listed, self.deck.attributes)])
        ]
        if self.left_out:
            columns = [Message("deck.with_reason", title=t, why=why) for t, why in self.left_out]
            lines.append(Message("deck.columns_left_out", columns=columns))
        return lines + self.notes


def read_grid(grid: Grid, choices: Choices, name: str) -> Reading:
    if not grid.rows:
        raise input_error("deck.empty")
    return _Reader(grid, choices).read(name)


class _Reader:
    def __init__(self, grid: Grid, choices: Choices) -> None:
        self._grid, self._choices, self._notes = grid, choices, grid.notes
        # Each with its row and column before it, and the code of its advice after it.
        self._problems: list[tuple[int, int, Message, str | None]] = []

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
        element = roles.element.index if roles.element and roles.element is not roles.name else None
        copies = roles.copies.index if roles.copies else None
        return Reading(
            deck,
            {role: column.title for role, column in used.items() if column},
            [(column.title, why) for column, why in roles.left_out.items()],
            self._notes,
            Layout(self._grid, [c.index for c in roles.attributes], self._mark, element, copies),
        )

    def _rows_below(self, header: Row | None) -> list[Row]:
        rows = self._grid.rows
        if header is not None:
            above, rows = rows[: rows.index(header)], rows[rows.index(header) + 1 :]
            self._left_out(above, Message("deck.above_header"))
            repeats = [row for row in rows if row.cells == header.cells]
            self._left_out(repeats, Message("deck.repeated_header"))
            rows = [row for row in rows if row.cells != header.cells]
        if not rows:
            raise input_error("deck.only_a_header")
        if separator := self._grid.separator:
            first = header or max(rows[:3], key=lambda row: len(row.filled))
            for row in rows:
                # With spaces a blank cell cannot be seen, so a short row is as suspect as a long.
                is_short = (
                    separator == SPACE and any(map(is_number, row.cells)) and not is_a_total(row)
                )
                if len(row.cells) > first.width or (is_short and len(row.cells) < first.width):
                    sizes = {"count": len(row.cells), "width": first.width}
                    what = Message("deck.uneven_row", row=row.number, first=first.number, **sizes)
                    self._problems.append((row.number, 0, what, _FOR_WIDTHS))
            self._raise_problems()
        return rows

    def _left_out(self, rows: list[Row], why: Message) -> None:
        if rows:
            numbers = [row.number for row in rows[:8]] + ["..."] * (len(rows) > 8)
            count, text = len(rows), as_text(rows[0].filled[0])[:40]
            note = Message("deck.rows_left_out", count=count, rows=numbers, text=text, why=why)
            self._notes.append(note)

    def _warn_of_stray_numbers(self, rows: list[Row], roles: Roles) -> None:
        """A shifted row, or a decimal comma taken for a separator, leaves a number among text."""
        texts = [column for column, why in roles.left_out.items() if why.code == "deck.text_column"]
        for column in (*texts, *filter(None, [roles.element])):
            strays = [row for row in rows if is_number(row.at(column.index))]
            if strays and len(strays) < len(rows) and not self._grid.is_records:
                number, value = strays[0].number, str(strays[0].at(column.index))
                note = Message("deck.stray_number", row=number, value=value, title=column.title)
                self._notes.append(note)

    def _problem(self, row: Row, column: Column, what: Message, advice: str | None = None) -> None:
        code = "deck.place" if self._grid.sheet is None else "deck.place_in_sheet"
        cell = cell_name(row.number, column.index)
        place = Message(code, row=self._grid.place(row), title=column.title, cell=cell)
        problem = Message("common.about", subject=place, problem=what)
        self._problems.append((row.number, column.index, problem, advice))

    def _raise_problems(self) -> None:
        if not self._problems:
            return
        problems = sorted(self._problems, key=lambda problem: problem[:2])
        # A rare kind of problem must not be buried under a common one.
        firsts = {advice: problem for problem in reversed(problems) for advice in [problem[3]]}
        shown = sorted({*problems[:_PROBLEMS_SHOWN], *firsts.values()}, key=lambda p: p[:2])
        lines = [each[2] for each in shown]
        if len(problems) > len(shown):
            lines.append(Message("deck.more", count=len(problems) - len(shown)))
        lines = [Message("deck.indented", line=line) for line in lines]
        advice = [Message(code) for code in _ADVICE if code in firsts]
        raise input_error("deck.problems", count=len(problems), problems=lines, advice=advice)

    def _deck(self, rows: list[Row], roles: Roles, name: str) -> Deck:
        copies = [self._copies(row, roles.copies) for row in rows]
        if sum(copies) > MAX_CARDS:
            self._raise_problems()
            raise input_error("deck.too_many_cards", count=sum(copies), limit=MAX_CARDS)
        unused = [row for row, count in zip(rows, copies, strict=True) if not count]
        self._left_out(unused, Message("deck.zero_copies"))
        rows, copies = (
            [r for r, count in zip(rows, copies, strict=True) if count],
            [*filter(None, copies)],
        )
        names = [self._label(row, roles.name) for row in rows]
        typed = [self._label(row, roles.element) for row in rows] if roles.element else []
        values = self._values(rows, roles.attributes)
        self._raise_problems()
        if not rows:
            raise input_error("deck.no_cards")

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
                numbers = [twin.index + 1 for twin in twins]
                raise input_error("deck.header_twice", title=column.title, numbers=numbers)
        deck = Deck(cards, titles, self._die(roles.attributes), name)
        for position, title in enumerate(titles):
            if len(rows) > 1 and len({each[position] for each in values}) == 1:
                self._notes.append(Message("deck.constant_attribute", title=title))
        return deck

    def _label(self, row: Row, column: Column) -> str:
        text = as_text(row.at(column.index))
        if not text:
            self._problem(row, column, Message("deck.blank"), _FOR_LABELS)
        elif text == NESTED:
            self._problem(row, column, Message("deck.nested_text"))
        elif text == UNCALCULATED:
            self._problem(row, column, Message("deck.uncalculated"), _FOR_FORMULAS)
        return text

    def _copies(self, row: Row, column: Column | None) -> int:
        if column is None:
            return 1
        cell = row.at(column.index)
        whole = {each for each in readings(cell).values() if each == each.to_integral_value()}
        if len(whole) == 1 and min(whole) > MAX_CARDS:
            problem = Message("deck.too_many_copies", given=as_text(cell), limit=MAX_CARDS)
        elif len(whole) == 1 and min(whole) >= 0:
            return int(min(whole))
        else:
            code = "deck.blank_copies" if cell is None else "deck.bad_copies"
            problem = Message(code, given=as_text(cell)[:40])
        self._problem(row, column, problem)
        return 1

    def _elements(self, rows: list[Row], typed: list[str]) -> list[str]:
        elements, notes = unify(typed)
        self._notes += notes
        for rare, usual in likely_typos(elements)[:_PROBLEMS_SHOWN]:
            place = self._grid.place(rows[elements.index(rare)])
            self._notes.append(Message("deck.likely_typo", element=rare, row=place, usual=usual))
        return elements

    def _values(self, rows: list[Row], columns: list[Column]) -> list[list[Decimal]]:
        shown = marks_shown(row.at(column.index) for row in rows for column in columns)
        mark = self._choices.decimal or (min(shown) if len(shown) == 1 else None)
        self._mark = mark
        self._rounded: list[Message] = []
        self._settled: list[Message] = []
        self._blanks = 0
        values = [[self._value(row, column, mark, shown) for column in columns] for row in rows]
        if self._rounded:
            count, example = len(self._rounded), self._rounded[0]
            note = Message("deck.rounded", count=count, decimals=MAX_DECIMALS, example=example)
            self._notes.append(note)
        self._notes += self._settled[:1]
        if self._blanks:
            self._notes.append(Message("deck.blanks_as_zero", count=self._blanks))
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
                self._problem(row, column, Message("deck.blank"), _FOR_BLANKS)
            elif cell == UNCALCULATED:
                self._problem(row, column, Message("deck.uncalculated"), _FOR_FORMULAS)
            elif cell == NESTED:
                self._problem(row, column, Message("deck.nested_number"), _FOR_TEXT)
            else:
                code = "deck.not_with_comma" if mark == COMMA else "deck.not_with_point"
                code = code if is_number(cell) else "deck.not_a_number"
                self._problem(row, column, Message(code, given=repr(as_text(cell)[:40])), _FOR_TEXT)
            return zero
        value = next(iter(options.values()))
        if options.get(COMMA, value) != value:
            if mark is not None:
                value = options[mark]
                code = "deck.read_with_comma" if mark == COMMA else "deck.read_with_point"
                note = Message(code, given=cell, row=self._grid.place(row), value=value)
                self._settled.append(note)
            # Where commas part the cells, a point is a decimal point.
            elif not (self._grid.separator == "," and "." in str(cell) and not shown):
                both = [options[POINT], options[COMMA]]
                what = Message("deck.ambiguous_number", given=cell, numbers=both)
                self._problem(row, column, what, _FOR_DECIMALS)
        if value.copy_abs() > MAX_VALUE:
            what = Message("deck.value_too_big", given=str(cell)[:40], limit=MAX_VALUE)
            self._problem(row, column, what)
            return zero
        if decimal_places(value) > MAX_DECIMALS:
            place = Message("deck.place", row=self._grid.place(row), title=column.title)
            self._rounded.append(Message("deck.value_at", given=str(cell), place=place))
            return round(value, MAX_DECIMALS)
        return value

    def _die(self, columns: list[Column]) -> list[str] | None:
        titles = [column.title for column in columns]
        if self._choices.die is not None:
            by_key = {words.key(title): title for title in titles}
            faces = [str(face) for face in split_titles(self._choices.die, titles)]
            for face in faces:
                if words.key(face) not in by_key:
                    hint = suggestion(face, titles)
                    raise input_error("deck.no_such_face", name=face, hint=hint, known=titles)
            return [face if face in titles else by_key[words.key(face)] for face in faces]
        if all(column.faces is None for column in columns):
            return None
        marked = sorted((face, column.title) for column in columns for face in column.faces or ())
        is_complete = all(column.faces is not None for column in columns)
        if not is_complete or [face for face, _ in marked] != list(range(1, len(marked) + 1)):
            raise input_error("deck.bad_faces")
        return [title for _, title in marked]


def _listed(title: str) -> str:
    return repr(title) if "," in title else title
