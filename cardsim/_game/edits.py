"""Edits of a deck. Each names a card, with all its copies, by its id from `deck.card_ids`."""

from dataclasses import dataclass
from decimal import Decimal


@dataclass(frozen=True)
class SetValue:
    card: int
    attribute: str
    value: int | float | Decimal


@dataclass(frozen=True)
class SetElement:
    card: int
    element: str


@dataclass(frozen=True)
class SetCopies:
    """The last copies are the first to go, and new ones follow the last. 0 removes the card."""

    card: int
    copies: int


Edit = SetValue | SetElement | SetCopies
