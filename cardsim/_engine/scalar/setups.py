"""A deck, rules and a table size, laid out for the engine."""

import functools

import numpy as np

from cardsim._common import Floats, Numbers
from cardsim._game import Deck, Rules, check_table, switch_numbers

from ..compiling import address, filled, whole_lines
from .knowledge import PLACES
from .state import NO_ELEMENT, STATE_SIZE, Setup, Watch

# A pot is moved this many cards at a time, so each bag has that much room to spare.
BAG_SLACK = 16
_MARGIN_STEPS = 1000


@functools.lru_cache(maxsize=8)
def value_table(deck: Deck) -> Numbers:
    """[faces, cards], scaled to whole numbers. It is shared, and must not be changed."""
    by_attribute = [[int(value * deck.scale) for value in card.values] for card in deck.cards]
    return np.array(by_attribute, np.int64).T[[deck.attributes.index(name) for name in deck.die]]


@functools.lru_cache(maxsize=8)
def margin_units(deck: Deck) -> Floats:
    """By attribute, scaled. Counting in these keeps sums of margins small, and mostly exact."""
    columns = zip(*(card.values for card in deck.cards), strict=True)
    return np.array(
        [int(max(map(abs, column)) * deck.scale) // _MARGIN_STEPS + 1 for column in columns], float
    )


def element_numbers(deck: Deck) -> list[int]:
    """By card: an index into `deck.elements`."""
    numbers = {element: number for number, element in enumerate(deck.elements)}
    return [numbers[card.element] for card in deck.cards]


class GameSetup:
    """Owns the `Setup` record and the tables that it points to."""

    variant: str | None = None  # Its name, if the games only follow those of a variant.

    def __init__(self, deck: Deck, rules: Rules, players: int) -> None:
        check_table(deck, rules, players)
        self.deck = deck
        self.rules = rules
        self.players = players
        self.first_fold = 1 << rules.hand_size
        self.bag_size = len(deck) + BAG_SLACK
        self.state_size = whole_lines(STATE_SIZE + 2 * (2 + players) * self.bag_size)
        self.card_words = -(-len(deck) // 64)
        knowledge_size = 8 * (players + 1) * self.card_words * PLACES
        self.watch_size = whole_lines(Watch.dtype.itemsize + knowledge_size)

        # Column 0 of each table is the entry for NO_CARD.
        self.attributes = np.array([deck.attributes.index(name) for name in deck.die], np.int64)
        self.values = np.zeros((len(deck.die), len(deck) + 1), np.int64)
        self.values[:, 1:] = value_table(deck)
        self.worths = self.values.sum(axis=0)
        self.elements = np.array([NO_ELEMENT, *element_numbers(deck)], np.int16)
        self._new_stock = np.arange(len(deck), dtype=np.int16)

        self._record = filled(
            Setup,
            players=players,
            cards=len(deck),
            card_words=self.card_words,
            faces=len(deck.die),
            scale=deck.scale,
            state_size=self.state_size,
            bag_size=self.bag_size,
            first_fold=self.first_fold,
            values=self.values[0, 1:],
            worths=self.worths[1:],
            elements=self.elements[1:],
            new_stock=self._new_stock,
            attributes=self.attributes,
            **switch_numbers(rules),
        )
        self.address = address(self._record)
