"""Decks with a known fault."""

import random
from pathlib import Path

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


TIERS = ("common", "rare", "epic")


def tiered_rows(seed=0):
    """60 cards in three tiers. Shade is small, Upstart is too strong and Relic too weak."""
    chance, rows = random.Random(seed), []
    for number in range(60):
        tier = (0, 0, 1, 0, 0, 1, 0, 2, 0, 1)[number % 10]
        values = [2 * tier + each for each in chance.sample([1, 2, 3, 4, 5, 6], 6)]
        element = "Shade" if number >= 55 else ("Fire", "Water", "Earth", "Air")[number % 4]
        rows.append([f"Card {number}", element, TIERS[tier], *values])
    rows[0] = ["Upstart", "Fire", "common", 9, 8, 10, 7, 9, 8]
    rows[7] = ["Relic", "Air", "epic", 2, 3, 1, 4, 2, 3]
    return [["name", "element", "rarity", *ATTRIBUTES], *rows]


def tiered(path="tiered.csv", seed=0):
    Path(path).write_text("\n".join(",".join(map(str, row)) for row in tiered_rows(seed)))
    return cardsim.load_deck(path)


def tiered_deck(rows=None):
    header, *rows = rows or tiered_rows()
    cards = [
        cardsim.Card(name, element, values, tier=tier) for name, element, tier, *values in rows
    ]
    return cardsim.Deck(cards, header[3:], tiers=TIERS)


def placeholder_rows():
    """Iron is the tank, Rat is a common with an epic's numbers, and luck is a placeholder."""
    chance, rows = random.Random(1), []
    for number in range(36):
        tier, element = (0, 0, 0, 1, 1, 2)[number // 6], ("Iron", "Fire", "Air")[number % 3]
        values = chance.sample([2, 4, 6], 2) if element != "Iron" else chance.sample([2, 4], 2)
        armour = 12 - sum(values)
        luck = 6 if number == 3 else 5
        rows.append(
            [
                f"Card {number}",
                element,
                TIERS[tier],
                *(value + tier for value in [armour, *values]),
                luck,
            ]
        )
    rows[1] = ["Rat", "Fire", "common", 6, 7, 8, 5]
    return [["name", "element", "rarity", "armour", "speed", "magic", "luck"], *rows]
