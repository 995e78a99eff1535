"""A deck as its designer sees it: each card once, however many copies there are."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from cardsim._common import AnyArray, Floats, Numbers

from .deck import Deck, card_ids, card_labels, numbered


def standing(values: AnyArray, among: AnyArray) -> Floats:
    """The share of the others that each value beats, with equal values counting a half."""
    ordered = np.sort(among)
    below = ordered.searchsorted(values) + ordered.searchsorted(values, "right")
    return below / (2 * len(ordered))


class DistinctCards:
    """A view of a deck, with one entry for each card id, in the deck's order.

    Every array is by distinct card, unless it says otherwise.
    """

    def __init__(self, deck: Deck) -> None:
        self.deck = deck
        ids = card_ids(deck)
        # By card number: the distinct card that it is a copy of.
        self.of_card = np.array(numbered(ids), np.int16)
        self.ids = list(dict.fromkeys(ids))  # What an edit calls each.
        self.copies = np.bincount(self.of_card)
        self._first_copies = np.unique(self.of_card, return_index=True)[1].tolist()
        self.cards = tuple(deck.cards[number] for number in self._first_copies)

    def __len__(self) -> int:
        return len(self.cards)

    @cached_property
    def labels(self) -> tuple[str, ...]:
        labels = card_labels(self.deck)
        return tuple(labels[number] for number in self._first_copies)

    @cached_property
    def values(self) -> Floats:
        """[distinct cards, attributes]"""
        return np.array([card.values for card in self.cards], float)

    @cached_property
    def elements(self) -> NDArray[np.int16]:
        """Numbered as in the deck."""
        return np.array(numbered(card.element for card in self.cards), np.int16)

    @cached_property
    def tiers(self) -> Numbers:
        """Numbered as in the deck. Cards without one make a last tier of their own."""
        numbers = {tier: number for number, tier in enumerate(self.deck.tiers)}
        return np.array([numbers.get(card.tier or "", len(numbers)) for card in self.cards])

    @cached_property
    def element_sizes(self) -> Numbers:
        """By element: its number of cards, copies included."""
        return np.bincount(self.elements[self.of_card])

    @cached_property
    def on_die(self) -> Floats:
        """By attribute: its share of the die's faces."""
        die = self.deck.die
        return np.array([die.count(name) / len(die) for name in self.deck.attributes])

    def standing_of(self, attribute: int, values: Floats) -> Floats:
        return standing(values, among=self.values[self.of_card, attribute])

    @cached_property
    def standings(self) -> Floats:
        """[distinct cards, attributes]"""
        columns = enumerate(self.values.T)
        return np.transpose([self.standing_of(attribute, column) for attribute, column in columns])
