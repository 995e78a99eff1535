"""What a `Game` is played with."""

import weakref
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Literal, NamedTuple, NoReturn

from cardsim._common import Message, check_choice, input_error, suggestion
from cardsim._game import Deck, other_headers

Total = int | Fraction  # Fractions let a deck's decimals add up without rounding.
_SET_BY_A_ROUND = ("face", "attribute", "pot", "laid", "totals", "target", "passed", "choices")


class _Cells(dict[str, Any]):
    """By header. Every game of a deck shares them, so a change would spoil later runs."""

    def __missing__(self, header: str) -> NoReturn:
        raise input_error(
            "game.no_column",
            "The card has nothing under {header!r}. {hint} Check the header, and that you gave "
            "your deck. A column of numbers is in card.values, and any other in card.columns.",
            header=header,
            hint=suggestion(str(header), self),
        )

    def _refuse(self, *_: object, **__: object) -> NoReturn:
        raise input_error(
            "game.card_changed",
            "A card cannot be changed. Override value to give it another worth.",
        )

    __setitem__ = update = pop = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return _Cells, (dict(self),)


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
        blanks = dict.fromkeys(other_headers(deck), "")
        _CARDS[id(deck)] = [
            GameCard(
                number,
                card.name,
                card.element,
                card.tier,
                _Cells(zip(deck.attributes, map(exact, card.values), strict=True)),
                _Cells(blanks, **card.columns),
            )
            for number, card in enumerate(deck.cards)
        ]
        weakref.finalize(deck, _CARDS.pop, id(deck), None)
    return _CARDS[id(deck)].copy()


def check_own_names(game: object) -> None:
    """Before the first round, which would silently overwrite a variant's attribute."""
    for name in _SET_BY_A_ROUND:
        if hasattr(game, name):
            raise input_error(
                "game.name_taken",
                "Each round sets self.{name} afresh. Give your own attribute another name.",
                name=name,
            )


def check_answer(method: str, answer: bool) -> bool:
    if answer not in (True, False):
        check_choice(Message("What {method} returns", method=method), answer, (True, False))
    return answer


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
