"""From a table of cells to a deck, with an account of what was used and what was left out."""

from dataclasses import dataclass

from cardsim._common.errors import input_error
from cardsim._common.messages import Message
from cardsim._deck_io.reading import vocabulary as words
from cardsim._deck_io.reading.columns import make_columns, spelled_as
from cardsim._deck_io.reading.grid import Row, check_size
from cardsim._deck_io.reading.numerals import is_number
from cardsim._deck_io.reading.roles import TEXT, assign_roles
from cardsim._deck_io.reading.rows import card_rows, likely_cards
from cardsim._deck_io.reading.spellings import one_each, read_tiers, tier_order, unified_elements
from cardsim._deck_io.reading.table import Table, with_reason
from cardsim._deck_io.reading.values import read_copies, read_label, read_values
from cardsim._game.cards import Card
from cardsim._game.deck import Deck


@dataclass(frozen=True)
class Reading:
    """A deck, and the table that it was read from, if any."""

    deck: Deck
    table: Table | None = None
    # The flags that give this deck on the command line; None if it was made in Python.
    flags: tuple[str, ...] | None = None

    @property
    def used(self) -> list[Message]:
        """Which columns gave the cards' names, elements, tiers and copies."""
        if not self.table:
            return []
        roles = self.table.roles
        phrases = [
            (roles.name, Message("deck.name_from", "name from {title}")),
            (roles.element, Message("deck.element_from", "element from {title}")),
            (roles.tier, Message("deck.tier_from", "tier from {title}")),
            (roles.copies, Message("deck.copies_from", "copies from {title}")),
        ]
        return [phrase.with_values(title=column.title) for column, phrase in phrases if column]

    def account(self) -> list[Message]:
        """What was used, and then whatever was left out or assumed."""
        if not self.table:
            return []
        titles = [repr(title) if "," in title else title for title in self.deck.attributes]
        lines = [
            Message(
                "deck.used",
                "Used: {roles}; attributes {attributes}.",
                roles=self.used,
                attributes=titles,
            )
        ]
        if left_out := [
            with_reason(column.title, why) for column, why in self.table.roles.left_out.items()
        ]:
            lines.append(Message("deck.columns_left_out", "Left out: {columns}.", columns=left_out))
        return lines + self.table.notes


def read_table(table: Table, name: str) -> Reading:
    table.find_header()
    table.roles = assign_roles(table, make_columns(table.header, likely_cards(table)))
    rows = card_rows(table)
    _warn_of_stray_numbers(table, rows)
    cards = _cards(table, rows)
    _check_titles(table)
    titles = [column.title for column in table.roles.attributes]
    order = tier_order(table, [card.tier for card in cards])
    deck = Deck(cards, titles, _die(table, titles), name, tiers=order)
    if order is None and len(deck.tiers) > 1:
        table.notes.append(
            Message(
                "deck.tier_order",
                "Tiers, weakest first: {names}. If that is the wrong order, give it with {tiers=}.",
                in_workbench="Tiers, weakest first: {names}. You can change the order in Goals.",
                names=deck.tiers,
            )
        )
    return Reading(deck, table)


def _warn_of_stray_numbers(table: Table, rows: list[Row]) -> None:
    """A shifted row, or a decimal comma taken for a separator, leaves a number among text."""
    roles = table.roles
    texts = [column for column, why in roles.left_out.items() if why == TEXT]
    for column in (*texts, roles.element, roles.tier):
        if not column or table.grid.is_records:
            continue
        strays = [row for row in rows if is_number(column.at(row))]
        # Tiers may all be numbers, though some cards have none.
        filled = [row for row in rows if column is not roles.tier or column.text_at(row)]
        if 0 < len(strays) < len(filled):
            table.notes.append(
                Message(
                    "deck.stray_number",
                    "Warning: {row} has the number {value} under {title}. Is that row shifted, "
                    "or a value split at its comma?",
                    row=table.row_name(strays[0]),
                    value=str(column.at(strays[0])),
                    title=column.title,
                )
            )


def _cards(table: Table, rows: list[Row]) -> list[Card]:
    roles = table.roles
    counted = [(row, read_copies(table, row)) for row in rows]
    table.leave_out(
        [row for row, count in counted if not count], Message("deck.zero_copies", "0 copies")
    )
    counted = [(row, count) for row, count in counted if count]
    if not counted:
        raise input_error(
            "deck.no_cards", "It has no cards. Each needs a row with a name, an element and values."
        )
    rows, copies = map(list, zip(*counted, strict=True))
    check_size(sum(copies), 0)
    names = [read_label(table, row, roles.name) for row in rows]
    elements = [read_label(table, row, roles.element) for row in rows] if roles.element else []
    values = read_values(table, rows)
    table.raise_problems()

    row_of_card = [index for index, count in enumerate(copies) for _ in range(count)]
    if elements:
        elements = unified_elements(table, rows, elements)
        elements = [elements[index] for index in row_of_card]
    else:
        elements = one_each([names[index] for index in row_of_card])
    tiers = read_tiers(table, rows)
    return [
        Card(
            names[index],
            element,
            values[index],
            rows[index].number,
            tier=tiers[index],
            sheet=rows[index].sheet,
        )
        for index, element in zip(row_of_card, elements, strict=True)
    ]


def _check_titles(table: Table) -> None:
    attributes = table.roles.attributes
    for column in attributes:
        numbers = [
            twin.index + 1
            for twin in attributes
            if words.key(twin.title) == words.key(column.title)
        ]
        if len(numbers) > 1 and column.faces is None:
            raise input_error(
                "deck.header_twice",
                "Two attributes are called {title!r}, in columns {numbers:and}. Give each its "
                "own name, in one row of headers.",
                title=column.title,
                numbers=numbers,
            )


def _die(table: Table, titles: list[str]) -> list[str] | None:
    """As it was given, or else as the headers give it. The deck refuses an unknown face."""
    if table.choices.die:
        return spelled_as(titles, table.choices.die)
    columns = table.roles.attributes
    is_marked = [column.faces is not None for column in columns]
    if not any(is_marked):
        return None
    faces = sorted((face, column.title) for column in columns for face in column.faces or ())
    if not all(is_marked) or any(face != number for number, (face, _) in enumerate(faces, 1)):
        raise input_error(
            "deck.bad_faces",
            "If one header gives its faces, as in 'speed [face 2]', every attribute's must, "
            "and they must number the die from 1. Mend them, or give the die with {die=}.",
        )
    return [title for _, title in faces]
