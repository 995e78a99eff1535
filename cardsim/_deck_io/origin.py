"""What a deck remembers of its file: enough to find it again, and to notice a change."""

import hashlib
from pathlib import Path
from typing import NamedTuple

from cardsim._deck_io.reading.choices import Choices
from cardsim._game.deck import Deck


class Origin(NamedTuple):
    path: Path  # Of the sheet, even if a description led to it.
    choices: Choices
    digest: str
    outline: str


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def outline(deck: Deck) -> str:
    """A digest of the cards and attributes without their values."""
    labels = [(card.name, card.element) for card in deck.cards]
    return digest(ascii((deck.attributes, labels)).encode())
