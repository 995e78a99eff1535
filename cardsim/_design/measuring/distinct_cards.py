"""A deck as its designer sees it: each card once, however many copies there are."""

import functools
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cardsim._game.deck import Card, Deck, card_ids, card_labels


@dataclass(frozen=True)
class DistinctCards:
    """The different cards, in the deck's order. Cards that an edit made equal stay apart."""

    deck: Deck
    cards: tuple[Card, ...]
    labels: tuple[str, ...]
    of_card: NDArray[np.int16]  # By card number.
    copies: NDArray[np.int64]
    elements: NDArray[np.int16]  # Numbered as in the deck.
    values: NDArray[np.float64]  # [designs, attributes]
    on_die: NDArray[np.float64]  # By attribute: its share of the die's faces.

    def __len__(self) -> int:
        return len(self.cards)

    @functools.cached_property
    def tiers(self) -> NDArray[np.int64]:
        """By design: numbered as in the deck. Cards without one make a last tier of their own."""
        numbers = {tier: number for number, tier in enumerate(self.deck.tiers)}
        return np.array([numbers.get(card.tier or "", len(numbers)) for card in self.cards])

    @functools.cached_property
    def ids(self) -> list[int]:
        """By design: what an edit calls it."""
        return list(dict.fromkeys(card_ids(self.deck)))

    def called(self, name: str | None) -> NDArray[np.bool_]:
        """By design: whether that is its name or its label."""
        labelled = zip(self.cards, self.labels, strict=True)
        return np.array([name in (card.name, label, str(label)) for card, label in labelled])

    @functools.cached_property
    def element_sizes(self) -> NDArray[np.int64]:
        return np.bincount(self.elements[self.of_card])

    def standing_of(self, attribute: int, values: NDArray[np.float64]) -> NDArray[np.float64]:
        """The share of the deck that these values beat, with equal values counting a half."""
        column = np.sort(self.values[self.of_card, attribute])
        below = column.searchsorted(values) + column.searchsorted(values, "right")
        return np.asarray(below / (2 * len(column)))

    @functools.cached_property
    def standings(self) -> NDArray[np.float64]:
        """[designs, attributes]"""
        return np.transpose([self.standing_of(*each) for each in enumerate(self.values.T)])


def distinct_cards(deck: Deck) -> DistinctCards:
    places = ((card.row, card.sheet, card.tier) for card in deck.cards)
    return _distinct_cards(deck, card_ids(deck), (deck.tiers, *places))


@functools.lru_cache(maxsize=8)
def _distinct_cards(deck: Deck, ids: tuple[int, ...], unequal: object) -> DistinctCards:
    """Equal decks may differ in their rows and tiers, which the cache must tell apart."""
    numbers: dict[int, int] = {}
    of_card = np.array([numbers.setdefault(each, len(numbers)) for each in ids], np.int16)
    firsts, labels = np.unique(of_card, return_index=True)[1], card_labels(deck)
    cards = tuple(deck.cards[first] for first in firsts)
    elements = {element: number for number, element in enumerate(deck.elements)}
    return DistinctCards(
        deck=deck,
        cards=cards,
        labels=tuple(labels[first] for first in firsts),
        of_card=of_card,
        copies=np.bincount(of_card),
        elements=np.array([elements[card.element] for card in cards], np.int16),
        values=np.array([card.values for card in cards], float),
        on_die=np.array([deck.die.count(name) for name in deck.attributes]) / len(deck.die),
    )
