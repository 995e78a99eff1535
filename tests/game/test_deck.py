from decimal import Decimal

import pytest

import cardsim


def test_the_sample_deck_has_its_promised_shape():
    deck = cardsim.sample_deck()
    assert (len({card.name for card in deck.cards}), len(deck.attributes)) == (60, 6)
    assert deck.elements == ("fire", "water", "earth", "air")


def test_a_clean_csv_loads_exactly_and_cards_remember_their_rows(folder):
    (folder / "deck.csv").write_text('name,element,a,b\n"Imp, Jr",fire,-1.50,2\n\nEel,None,0.1,0\n')
    deck = cardsim.load_deck("deck.csv")
    assert deck.cards == (
        cardsim.Card("Imp, Jr", "fire", [Decimal("-1.5"), 2]),
        cardsim.Card("Eel", "None", [0.1, 0]),
    )
    assert ([card.row for card in deck.cards], deck.scale) == ([2, 4], 10)


@pytest.mark.parametrize("value", [float("nan"), 10**9 + 1, 1e-7, "3", None, True])
def test_a_value_that_cannot_be_held_exactly_is_refused(value):
    with pytest.raises(cardsim.InputError, match="Card 'Imp'"):
        cardsim.Card("Imp", "fire", [value])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"attributes": ["a", "b"]}, "has 1 values"),
        ({"attributes": ["a", "a"]}, "Two attributes"),
        ({"attributes": ["a"], "die": ["b"]}, "not an attribute"),
        ({"attributes": ["a"], "die": ["a"] * 33}, "faces must be .* 1 to 32"),
    ],
)
def test_a_deck_must_hold_together(settings, message):
    with pytest.raises(cardsim.InputError, match=message):
        cardsim.Deck([cardsim.Card("Imp", "fire", [1])], **settings)
