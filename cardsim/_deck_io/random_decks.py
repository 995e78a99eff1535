"""Seeded random decks."""

import random

from cardsim._common import Message, whole_number
from cardsim._game import MAX_ATTRIBUTES, MAX_CARDS, MAX_VALUE, Card, Deck


def random_deck(
    cards: int = 60,
    *,
    elements: int = 4,
    attributes: int = 6,
    low: int = 1,
    high: int = 10,
    seed: int = 0,
) -> Deck:
    """A deck of uniform whole values from `low` to `high`, in elements of nearly equal size."""
    cards = whole_number(Message("The number of cards"), cards, 1, MAX_CARDS)
    elements = whole_number(Message("The number of elements"), elements, 1, cards)
    attributes = whole_number(
        Message("The number of attributes"),
        attributes,
        1,
        MAX_ATTRIBUTES,
    )
    low = whole_number(Message("The lowest value"), low, -MAX_VALUE, MAX_VALUE)
    high = whole_number(Message("The highest value"), high, low, MAX_VALUE)
    # Of Python's random methods, only this one is promised to repeat in every version.
    fraction = random.Random(whole_number(Message("common.seed", "The seed"), seed, 0)).random
    return Deck(
        [
            Card(
                f"C{number + 1}",
                f"E{number % elements + 1}",
                [low + int(fraction() * (high - low + 1)) for _ in range(attributes)],
            )
            for number in range(cards)
        ],
        [f"A{number + 1}" for number in range(attributes)],
        name=f"random deck (seed {seed})",
    )
