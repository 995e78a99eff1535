"""From grids of cells to a deck, with an account of what was used and what was left out."""

import itertools
from dataclasses import dataclass, field

from cardsim._common.errors import InputError, input_error, suggestion
from cardsim._common.messages import Message
from cardsim._deck_io.reading import vocabulary as words
from cardsim._deck_io.reading.card_rows import is_a_total, sort_rows
from cardsim._deck_io.reading.choices import Choices
from cardsim._deck_io.reading.columns import Column, make_columns, split_titles
from cardsim._deck_io.reading.grid import NESTED, UNCALCULATED, Grid, Row, as_text
from cardsim._deck_io.reading.numerals import Unit, is_number, readings
from cardsim._deck_io.reading.remarks import MOST_SHOWN, Remarks
from cardsim._deck_io.reading.roles import Roles, assign_roles
from cardsim._deck_io.reading.selection import Selection
from cardsim._deck_io.reading.spellings import likely_typos, one_each, unify
from cardsim._deck_io.reading.table import make_table
from cardsim._deck_io.reading.tier_column import given_order, read_tiers
from cardsim._deck_io.reading.values import Values, has_no_values
from cardsim._game.cards import MAX_CARDS, Card
from cardsim._game.deck import Deck

_USED = {
    "name": Message("deck.name_from", "name from {title}"),
    "element": Message("deck.element_from", "element from {title}"),
    "tier": Message("deck.tier_from", "tier from {title}"),
    "copies": Message("deck.copies_from", "copies from {title}"),
}


@dataclass(frozen=True)
class Layout:
    """Where the cards were found. Each card knows its own row, and its sheet if there are several.

    Columns count from 0, as in the first sheet.
    """

    grids: list[Grid]
    own_columns: dict[str | None, dict[int, int]]  # Of several sheets: where each has a column.
    columns: list[int]  # Of each attribute.
    units: dict[int, Unit]
    mark: str | None  # The decimal mark, if it was given or the values show it.
    element: int | None  # Its column, unless there is none or it holds the names too.
    copies: int | None
    name: int
    tier: int | None
    selecting: set[int]  # The columns that choose cards.
    header: Row | None

    @property
    def labels(self) -> tuple[int | None, ...]:
        return self.name, self.element, self.tier

    def column_in(self, sheet: str | None, column: int | None) -> int | None:
        return column if sheet is None or column is None else self.own_columns[sheet].get(column)


@dataclass(frozen=True)
class Reading:
    """A deck, and how it was read. One that came from no table has nothing but the deck."""

    deck: Deck
    # The title of the column for each of name, element, tier and copies.
    used: dict[str, str] = field(default_factory=dict)
    left_out: list[tuple[str, Message]] = field(default_factory=list)  # A column's title, and why.
    notes: list[Message] = field(default_factory=list)
    layout: Layout | None = None
    # The flags that give this deck on the command line; None if it was made in Python.
    flags: tuple[str, ...] | None = None

    def account(self) -> list[Message]:
        if not self.used:
            return []
        roles = [_USED[role].with_values(title=title) for role, title in self.used.items()]
        lines = [
            Message(
                "deck.used",
                "Used: {roles}; attributes {attributes}.",
                roles=roles,
                attributes=[*map(_listed, self.deck.attributes)],
            )
        ]
        if self.left_out:
            columns = [
                Message("deck.with_reason", "{title} ({why})", title=t, why=why)
                for t, why in self.left_out
            ]
            lines.append(Message("deck.columns_left_out", "Left out: {columns}.", columns=columns))
        return lines + self.notes


def read_grids(grids: list[Grid], choices: Choices, name: str) -> Reading:
    return _Reader(grids, choices).read(name)


class _Reader:
    def __init__(self, grids: list[Grid], choices: Choices) -> None:
        self._grids, self._choices, self._remarks = grids, choices, Remarks(grids[0])

    def read(self, name: str) -> Reading:
        choices, remarks, grid = self._choices, self._remarks, self._grids[0]
        header, rows = make_table(self._grids, choices, remarks)
        # Totals and remarks must not sway the roles, but only the roles can tell them for sure.
        likely = [row for row in rows if len(row.filled) > 1 and not is_a_total(row)] or rows
        selection = Selection(make_columns(header, likely), choices)
        if not (likely := [*filter(selection.holds, likely)]):
            raise input_error(
                "deck.nothing_selected",
                "No card meets all of {option}. Leave one out.",
                option=selection.option,
            )
        columns, selecting = make_columns(header, likely), {c.index for c in selection.wanted}
        roles = assign_roles(columns, choices, header is not None, selecting, grid.groups)
        if not grid.is_records:
            rows = self._card_rows(rows, roles, header is not None)
        rows = self._selected(rows, roles, selection)
        self._warn_of_stray_numbers(rows, roles)
        deck, values = self._deck(rows, roles, name)
        element = roles.element.index if roles.element and roles.element is not roles.name else None
        copies = roles.copies.index if roles.copies else None
        attributes = [column.index for column in roles.attributes]
        return Reading(
            deck,
            {role: column.title for role in _USED if (column := getattr(roles, role))},
            [(column.title, why) for column, why in roles.left_out.items()],
            roles.notes + remarks.notes,
            Layout(
                self._grids,
                remarks.own_columns,
                attributes,
                values.units,
                values.mark,
                element,
                copies,
                roles.name.index,
                roles.tier.index if roles.tier else None,
                selecting,
                header,
            ),
        )

    def _card_rows(self, rows: list[Row], roles: Roles, has_header: bool) -> list[Row]:
        found = []
        for sheet in dict.fromkeys(row.sheet for row in rows):
            its = [row for row in rows if row.sheet == sheet]
            cards, others = sort_rows(its, roles, has_header, self._choices.blank_zero)
            found += cards
            for why, skipped in others.items():
                self._remarks.left_out(skipped, why)
        return found

    def _selected(self, rows: list[Row], roles: Roles, selection: Selection) -> list[Row]:
        def kept(rows: list[Row], stays: list[bool], wording: Message) -> list[Row]:
            gone = [row for row, it_stays in zip(rows, stays, strict=True) if not it_stays]
            if names := [as_text(r.at(roles.name.index)) or self._remarks.place(r) for r in gone]:
                self._remarks.note(wording, count=len(names), names=names, option=selection.option)
            return [*itertools.compress(rows, stays)]

        others = [row for row in rows if not selection.holds(row)]
        rows = kept(
            rows,
            [*map(selection.holds, rows)],
            Message(
                "deck.not_selected",
                "Left out {count:,} row by {option}: {names:and 8}.",
                "Left out {count:,} rows by {option}: {names:and 8}.",
            ),
        )
        self._remarks.notes += selection.account(others)
        for row in {row.sheet: row for row in rows}.values():
            for wording, needed in (
                (
                    Message(
                        "deck.sheet_lacks_label",
                        "The sheet {sheet!r} has no column {titles:or}, which another sheet has. "
                        "Give the sheets the same headers.",
                    ),
                    filter(None, (roles.name, roles.element)),
                ),
                (
                    Message(
                        "deck.sheet_lacks",
                        "The sheet {sheet!r} has no column {titles:or}, which another sheet has. "
                        "Give the sheets the same headers, or list the attributes that they share "
                        "with {attributes=}.",
                    ),
                    roles.attributes,
                ),
            ):
                if lacking := [each.title for each in needed if self._remarks.lacks(row, each)]:
                    raise InputError(wording.with_values(sheet=row.sheet, titles=lacking))
            if roles.copies and self._remarks.lacks(row, roles.copies):
                self._remarks.note(
                    Message(
                        "deck.one_copy_each",
                        "The sheet {sheet!r} has no column {title}, so each of its rows is one "
                        "card.",
                    ),
                    sheet=row.sheet,
                    title=roles.copies.title,
                )
        skips = self._choices.skip_blank
        stays = [not (skips and has_no_values(row, roles.attributes)) for row in rows]
        return kept(
            rows,
            stays,
            Message(
                "deck.skipped_blank",
                "Left out {count:,} row with no values yet: {names:and 8}.",
                "Left out {count:,} rows with no values yet: {names:and 8}.",
            ),
        )

    def _warn_of_stray_numbers(self, rows: list[Row], roles: Roles) -> None:
        """A shifted row, or a decimal comma taken for a separator, leaves a number among text."""
        texts = [column for column, why in roles.left_out.items() if why.code == "deck.text_column"]
        for column in (*texts, *filter(None, [roles.element, roles.tier])):
            strays = [row for row in rows if is_number(row.at(column.index))]
            filled = [
                row for row in rows if column is not roles.tier or row.at(column.index) is not None
            ]
            if strays and len(strays) < len(filled) and not self._grids[0].is_records:
                place, value = self._remarks.place(strays[0]), str(strays[0].at(column.index))
                self._remarks.note(
                    Message(
                        "deck.stray_number",
                        "Warning: {row} has the number {value} under {title}. Is that row "
                        "shifted, or a value split at its comma?",
                    ),
                    row=place,
                    value=value,
                    title=column.title,
                )

    def _deck(self, rows: list[Row], roles: Roles, name: str) -> tuple[Deck, Values]:
        remarks, copies = self._remarks, [self._copies(row, roles.copies) for row in rows]
        if sum(copies) > MAX_CARDS:
            remarks.raise_problems()
            raise input_error(
                "deck.too_many_cards",
                "It has {count:,} card; the limit for a deck is {limit:,}.",
                "It has {count:,} cards; the limit for a deck is {limit:,}.",
                count=sum(copies),
                limit=MAX_CARDS,
            )
        unused = [row for row, count in zip(rows, copies, strict=True) if not count]
        remarks.left_out(unused, Message("deck.zero_copies", "0 copies"))
        rows, copies = [*itertools.compress(rows, copies)], [*filter(None, copies)]
        names = [self._label(row, roles.name) for row in rows]
        typed = [self._label(row, roles.element) for row in rows] if roles.element else []
        values = Values(rows, roles.attributes, self._choices, remarks, self._grids[0].separator)
        remarks.raise_problems()
        if not rows:
            raise input_error(
                "deck.no_cards",
                "It has no cards. Each needs a row with a name, an element and values.",
            )
        values.take_notes()

        sources = [index for index, count in enumerate(copies) for _ in range(count)]
        if roles.element:
            by_row = self._elements(rows, typed)
            elements = [by_row[index] for index in sources]
        else:
            elements = one_each([names[index] for index in sources])
        tiers = read_tiers(rows, roles.tier, remarks)
        cards = [
            Card(
                names[n],
                element,
                values.by_row[n],
                rows[n].number,
                tier=tiers[n],
                sheet=rows[n].sheet,
            )
            for n, element in zip(sources, elements, strict=True)
        ]
        for column in roles.attributes:
            twins = [c for c in roles.attributes if words.key(c.title) == words.key(column.title)]
            if len(twins) > 1 and column.faces is None:
                numbers = [twin.index + 1 for twin in twins]
                raise input_error(
                    "deck.header_twice",
                    "Two attributes are called {title!r}, in columns {numbers:and}. Give each its "
                    "own name, in one row of headers.",
                    title=column.title,
                    numbers=numbers,
                )
        titles = [column.title for column in roles.attributes]
        order = given_order(tiers, roles.tier, self._choices)
        deck = Deck(cards, titles, self._die(roles.attributes), name, tiers=order)
        if order is None and len(deck.tiers) > 1:
            remarks.note(
                Message(
                    "deck.tier_order",
                    "Tiers, weakest first: {names}. If that is the wrong order, give it with "
                    "{tiers=}.",
                    in_workbench=(
                        "Tiers, weakest first: {names}. You can change the order in Goals."
                    ),
                ),
                names=deck.tiers,
            )
        return deck, values

    def _label(self, row: Row, column: Column) -> str:
        text, problem = as_text(row.at(column.index)), self._remarks.problem
        if not text:
            problem(
                row,
                column,
                Message("deck.blank", "blank"),
                Message(
                    "deck.fill_labels",
                    "Every card needs a name and an element in its own row; unmerge any merged "
                    "cells.",
                ),
            )
        elif text == NESTED:
            problem(
                row,
                column,
                Message(
                    "deck.nested_text", "a list or an object, where one piece of text is needed"
                ),
            )
        elif text == UNCALCULATED:
            problem(
                row,
                column,
                Message("deck.uncalculated", "a formula without its value"),
                Message(
                    "deck.calculate_formulas",
                    "Open the workbook in a spreadsheet program and save it, to calculate its "
                    "formulas.",
                ),
            )
        return text

    def _copies(self, row: Row, column: Column | None) -> int:
        if column is None or self._remarks.lacks(row, column):
            return 1
        cell = row.at(column.index)
        whole = {each for each in readings(cell).values() if each == each.to_integral_value()}
        if len(whole) == 1 and min(whole) > MAX_CARDS:
            problem = Message(
                "deck.too_many_copies",
                "{given} copies; the limit for a deck is {limit:,} cards",
                given=as_text(cell),
                limit=MAX_CARDS,
            )
        elif len(whole) == 1 and min(whole) >= 0:
            return int(min(whole))
        else:
            wording = (
                Message(
                    "deck.blank_copies",
                    "blank, but copies must be a whole number (or add {no_copies=True})",
                )
                if cell is None
                else Message(
                    "deck.bad_copies",
                    "{given!r}, but copies must be a whole number (or add {no_copies=True})",
                )
            )
            problem = wording.with_values(given=as_text(cell)[:40])
        self._remarks.problem(row, column, problem)
        return 1

    def _elements(self, rows: list[Row], typed: list[str]) -> list[str]:
        elements, notes = unify(
            typed,
            Message("deck.merged_spellings", "{spellings} were read as one element, {element!r}."),
        )
        self._remarks.notes += notes
        for rare, usual in likely_typos(elements)[:MOST_SHOWN]:
            place = self._remarks.place(rows[elements.index(rare)])
            self._remarks.note(
                Message(
                    "deck.likely_typo",
                    "Warning: the element {element!r} ({row}) may be a typo for {usual!r}. It is "
                    "played as an element of its own.",
                ),
                element=rare,
                row=place,
                usual=usual,
            )
        return elements

    def _die(self, columns: list[Column]) -> list[str] | None:
        titles = [column.title for column in columns]
        if self._choices.die is not None:
            by_key = {words.bare(title): title for title in titles}
            faces = [str(face) for face in split_titles(self._choices.die, titles)]
            for face in faces:
                if words.bare(face) not in by_key:
                    hint = suggestion(face, titles)
                    raise input_error(
                        "deck.no_such_face",
                        "The die names {name!r}, which is not an attribute. {hint} The attributes "
                        "are: {known}.",
                        name=face,
                        hint=hint,
                        known=titles,
                    )
            return [face if face in titles else by_key[words.bare(face)] for face in faces]
        if all(column.faces is None for column in columns):
            return None
        marked = sorted((face, column.title) for column in columns for face in column.faces or ())
        is_complete = all(column.faces is not None for column in columns)
        if not is_complete or [face for face, _ in marked] != list(range(1, len(marked) + 1)):
            raise input_error(
                "deck.bad_faces",
                "If one header gives its faces, as in 'speed [face 2]', every attribute's must, "
                "and they must number the die from 1. Mend them, or give the die with {die=}.",
            )
        return [title for _, title in marked]


def _listed(title: str) -> str:
    return repr(title) if "," in title else title
