"""Decks with a known fault."""

import cardsim

ATTRIBUTES = ("strength", "speed", "magic", "wisdom", "stamina", "cunning")


def identical(count=40):
    cards = [cardsim.Card(f"card {n}", f"element {n % 4}", [5] * 6) for n in range(count)]
    return cardsim.Deck(cards, ATTRIBUTES)


def planted(monster=14, dud=0):
    """The sample deck, which is even, with two of its cards replaced."""
    deck = cardsim.sample_deck()
    cards = list(deck.cards)
    cards[3] = cardsim.Card("Monster", cards[3].element, [monster] * 6)
    cards[40] = cardsim.Card("Dud", cards[40].element, [dud] * 6)
    return cardsim.Deck(cards, deck.attributes)


def renamed(deck, names):
    cards = [
        cardsim.Card(name, card.element, card.values)
        for name, card in zip(names, deck.cards, strict=False)
    ]
    return cardsim.Deck([*cards, *deck.cards[len(cards) :]], deck.attributes)
