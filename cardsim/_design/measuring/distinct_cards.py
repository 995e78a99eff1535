"""A deck as its designer sees it: each card once, however many copies there are."""

import functools
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cardsim._game.deck import Card, Deck
from cardsim._running.plan import labels_of


@dataclass(frozen=True)
class DistinctCards:
    """The different cards, in the deck's order. Copies agree in name, element and values."""

    deck: Deck
    cards: tuple[Card, ...]
    of_card: NDArray[np.int16]  # By card number.
    copies: NDArray[np.int64]
    elements: NDArray[np.int16]  # Numbered as in the deck.
    values: NDArray[np.float64]  # [designs, attributes]
    on_die: NDArray[np.float64]  # By attribute: its share of the die's faces.

    def __len__(self) -> int:
        return len(self.cards)

    @functools.cached_property
    def element_sizes(self) -> NDArray[np.int64]:
        return np.bincount(self.elements[self.of_card])

    def told_apart(self, edited: Deck) -> Deck:
        """With namesakes numbered, so that edits which make two of them alike do not merge them."""
        names = labels_of([card.name for card in self.cards])
        cards = zip(edited.cards, self.of_card, strict=True)
        return edited._replace(cards=[Card(names[n], c.element, c.values) for c, n in cards])

    def standing_of(self, attribute: int, values: NDArray[np.float64]) -> NDArray[np.float64]:
        """The share of the deck that these values beat, with equal values counting a half."""
        column = np.sort(self.values[self.of_card, attribute])
        below = column.searchsorted(values) + column.searchsorted(values, "right")
        return np.asarray(below / (2 * len(column)))

    @functools.cached_property
    def standings(self) -> NDArray[np.float64]:
        """[designs, attributes]"""
        return np.transpose([self.standing_of(*each) for each in enumerate(self.values.T)])


@functools.lru_cache(maxsize=8)
def distinct_cards(deck: Deck) -> DistinctCards:
    numbers: dict[Card, int] = {}
    of_card = np.array([numbers.setdefault(card, len(numbers)) for card in deck.cards], np.int16)
    elements = {element: number for number, element in enumerate(deck.elements)}
    return DistinctCards(
        deck=deck,
        cards=tuple(numbers),
        of_card=of_card,
        copies=np.bincount(of_card),
        elements=np.array([elements[card.element] for card in numbers], np.int16),
        values=np.array([card.values for card in numbers], float),
        on_die=np.array([deck.die.count(name) for name in deck.attributes]) / len(deck.die),
    )
