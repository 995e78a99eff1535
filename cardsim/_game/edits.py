"""Edits of a deck. `balance`, `compare`, `sweep` and the workbench change cards only by these.

They are made to the deck's rows: its cards as a designer's sheet lists them, each with its number
of copies. An edit names a card by its id, and changes all its copies.
"""

import functools
import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from cardsim._common import Message, input_error, suggestion, whole_number

from .cards import MAX_CARDS, Card, Number, exact_values


class Row(NamedTuple):
    """A card with the copies that stand next to it. Copies that stand apart are in several rows."""

    id: int
    name: str
    element: str
    tier: str | None
    copies: int
    values: tuple[Decimal, ...]
    sheet: str | None = None
    line: int | None = None  # In the file. A card that was added has none.
    columns: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True)
class SetValue:
    card: int
    attribute: str
    value: Number


@dataclass(frozen=True)
class SetElement:
    card: int
    element: str


@dataclass(frozen=True)
class SetName:
    card: int
    name: str


@dataclass(frozen=True)
class SetTier:
    card: int
    tier: str | None


@dataclass(frozen=True)
class SetCopies:
    """The last copies are the first to go, and new ones follow the last. 0 leaves an empty row."""

    card: int
    copies: int


@dataclass(frozen=True)
class RemoveCard:
    card: int


@dataclass(frozen=True)
class AddCard:
    """It goes at the end. Its id must be one that no card of the deck has ever had."""

    row: Row


Edit = SetValue | SetElement | SetName | SetTier | SetCopies | RemoveCard | AddCard


def rows_of(cards: Iterable[Card], ids: Iterable[int]) -> list[Row]:
    """The rows of these cards, given the id of each."""
    places = [
        (card_id, card.sheet, card.row, card) for card_id, card in zip(ids, cards, strict=True)
    ]
    return [
        Row(
            card_id,
            card.name,
            card.element,
            card.tier,
            len(list(copies)),
            card.values,
            sheet,
            line,
            tuple(card.columns.items()),
        )
        for (card_id, sheet, line, card), copies in itertools.groupby(places)
    ]


@functools.lru_cache(MAX_CARDS)  # Checking a card is slow, and an edit leaves most rows alone.
def card_of(row: Row) -> Card:
    return Card(
        row.name,
        row.element,
        row.values,
        row.line,
        tier=row.tier,
        sheet=row.sheet,
        columns=dict(row.columns),
    )


def edited_rows(rows: Iterable[Row], attributes: Sequence[str], edits: Iterable[Edit]) -> list[Row]:
    """The rows after these edits, made in their order."""
    table = list(rows)
    places: dict[int, list[int]] = {}  # By the id of each card that stays: its rows in `table`.
    for place, row in enumerate(table):
        places.setdefault(row.id, []).append(place)
    for edit in edits:
        if isinstance(edit, AddCard):
            places[edit.row.id] = [len(table)]
            table.append(edit.row)
        elif edit.card not in places:
            raise input_error(
                "editing.no_such_card", "The deck has no card with the id {card}.", card=edit.card
            )
        elif isinstance(edit, RemoveCard):
            del places[edit.card]
        elif isinstance(edit, SetCopies):
            counts = spread_copies(
                edit.copies, [table[place].copies for place in places[edit.card]]
            )
            for place, count in zip(places[edit.card], counts, strict=True):
                table[place] = table[place]._replace(copies=count)
        else:
            for place in places[edit.card]:
                table[place] = _edited(table[place], attributes, edit)
    return [row for row in table if row.id in places]


def spread_copies(total: int, before: list[int]) -> list[int]:
    """The copies in each of a card's rows when it has this total, given what each had before."""
    left = whole_number(Message("The number of copies"), total, 0, MAX_CARDS)
    last_filled = max((place for place, count in enumerate(before) if count), default=0)
    after = []
    for place, count in enumerate(before):
        after.append(left if place == last_filled else min(left, count))
        left -= after[-1]
    return after


def _edited(
    row: Row, attributes: Sequence[str], edit: SetValue | SetElement | SetName | SetTier
) -> Row:
    match edit:
        case SetName(_, name):
            return row._replace(name=name)
        case SetElement(_, element):
            return row._replace(element=element)
        case SetTier(_, tier):
            return row._replace(tier=tier)
    if edit.attribute not in attributes:
        raise input_error(
            "deck.no_such_attribute",
            "The deck has no attribute {name!r}. {hint}",
            name=edit.attribute,
            hint=suggestion(str(edit.attribute), attributes),
        )
    values: list[Number] = list(row.values)
    values[attributes.index(edit.attribute)] = edit.value
    return row._replace(values=exact_values(row.name, values))
