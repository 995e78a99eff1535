"""What is printed on each card, and which cards a reprint needs."""

from collections import Counter
from dataclasses import dataclass, field
from decimal import Decimal

from cardsim._common.formatting import exact
from cardsim._common.messages import Message
from cardsim._deck_io.reading.spellings import one_each
from cardsim._game.deck import Deck


@dataclass(frozen=True)
class Face:
    """Two are equal if one can stand in for the other, whatever the order of their values."""

    name: str
    element: str | None
    tier: str | None
    values: tuple[tuple[str, Decimal], ...] = field(compare=False)
    unordered: frozenset[tuple[str, Decimal]]

    def told(self, copies: int) -> Message:
        kinds, values = [self.element, self.tier], [exact(value) for _, value in self.values]
        about = [*filter(None, kinds), " / ".join(values)]
        return Message(
            "print.card", "{copies} × {name} ({about})", name=self.name, about=about, copies=copies
        )


def faces_of(deck: Deck) -> Counter[Face]:
    """With their copies. In a deck without elements, a card's name is not printed twice."""
    has_elements = [*deck.elements] != one_each([card.name for card in deck.cards])
    faces = Counter[Face]()
    for card in deck.cards:
        values = tuple(zip(deck.attributes, card.values, strict=True))
        element = card.element if has_elements else None
        faces[Face(card.name, element, card.tier, values, frozenset(values))] += 1
    return faces
