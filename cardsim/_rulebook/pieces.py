"""What a `Game` is played with."""

import weakref
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Literal, NamedTuple

from cardsim._common import input_error
from cardsim._game import Deck

Total = int | Fraction  # Fractions let a deck's decimals add up without rounding.


@dataclass(frozen=True, eq=False)
class GameCard:
    """One of the deck's cards. `values` are by attribute, and `columns` by header."""

    number: int
    name: str
    element: str
    tier: str | None
    values: Mapping[str, Total] = field(repr=False)
    columns: Mapping[str, str] = field(repr=False)


class Choice(NamedTuple):
    """A legal move, with the player's total after it."""

    kind: Literal["lay", "fold", "pass"]
    cards: tuple[GameCard, ...]
    total: Total


# By the deck's identity, since decks whose other columns differ are equal.
_CARDS: dict[int, list[GameCard]] = {}


def cards_of(deck: Deck) -> list[GameCard]:
    if id(deck) not in _CARDS:
        exact = int if deck.scale == 1 else Fraction
        _CARDS[id(deck)] = [
            GameCard(
                number,
                card.name,
                card.element,
                card.tier,
                dict(zip(deck.attributes, map(exact, card.values), strict=True)),
                card.columns,
            )
            for number, card in enumerate(deck.cards)
        ]
        weakref.finalize(deck, _CARDS.pop, id(deck), None)
    return _CARDS[id(deck)].copy()


def scaled(total: Total | float, scale: int) -> int:
    if type(total) is int:
        return total * scale
    whole = round(total * scale)
    if abs(whole - total * scale) > 0.001:
        raise input_error(
            "game.too_many_decimals",
            "A card or a set is worth {total:g}, which has more decimals than any value in the "
            "deck. Round it.",
            total=float(total),
        )
    return whole


def seat_bits(seats: Iterable[int]) -> int:
    bits = 0
    for seat in seats:
        bits |= 1 << seat
    return bits


def move_number(game: Any, choice: Choice) -> int:
    slots = game._slots[game.mover]
    number = 0
    if choice.kind == "fold":
        return int((1 << len(slots)) + slots.index(choice.cards[0]))
    for card in choice.cards:
        number |= 1 << slots.index(card)
    return number
