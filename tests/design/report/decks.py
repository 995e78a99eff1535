"""Decks with a known fault or an awkward shape."""

import cardsim

HOSTILE_NAMES = [
    "<script>document.title='run'</script>",
    "=1+1",
    "[red]",
    '"><img src=picture.png>',
    "{{ 7 * 7 }}",
]


def rebuilt(deck, name=None, element=None, values=None):
    """Each argument is a function of a card's number and the card."""
    cards = [
        cardsim.Card(
            name(number, card) if name else card.name,
            element(number, card) if element else card.element,
            values(number, card) if values else card.values,
        )
        for number, card in enumerate(deck.cards)
    ]
    return cardsim.Deck(cards, deck.attributes)


def hostile_deck():
    names = dict(enumerate(HOSTILE_NAMES))
    deck = rebuilt(
        cardsim.random_deck(20, attributes=2),
        name=lambda number, card: names.get(number, card.name),
        element=lambda number, card: f"<b>{card.element}",
        values=lambda number, card: [90, 90] if number == 0 else card.values,
    )
    return cardsim.Deck(deck.cards, ["<i>speed", "size"], name="</title><script>")
