"""Causes are found and mended before symptoms, and every card is compared with something."""

from collections import Counter

import pytest
from hypothesis import given, settings, strategies as st

import cardsim
from cardsim._design.balance.causes import renewal, resizing
from cardsim._game.deck import apply_edits, with_intent
from cardsim._game.intent import Intent
from tests.design.decks import placeholder_rows, tiered_deck, tiered_rows


def after(cause, deck, **intent):
    return apply_edits(deck, cause(with_intent(deck, Intent.of(**intent))))


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(0, 50), st.integers(30, 90))
def test_a_new_size_keeps_tiers_and_elements_in_proportion(seed, size):
    deck = tiered_deck(tiered_rows(seed))
    resized = after(resizing, deck, cards=size)
    assert len(resized) == size
    for group in ("tier", "element"):
        old, new = (
            Counter(getattr(card, group) for card in side.cards) for side in (deck, resized)
        )
        for name, count in old.items():
            assert new[name] == pytest.approx(count * size / 60, abs=1.3)


@pytest.mark.parametrize(
    "intent", [{"lock": "{}.speed"}, {"lock": "{}.element"}, {"keep": "{}.speed >= 1"}]
)
def test_a_lock_on_any_part_of_a_card_keeps_the_card(intent):
    deck = tiered_deck()
    cut = set(deck.cards) - set(after(resizing, deck, cards=40).cards)
    name = min(card.name for card in cut)
    named = {key: rule.format(name) for key, rule in intent.items()}
    assert name in {card.name for card in after(resizing, deck, cards=40, **named).cards}


def test_a_placeholder_gets_new_values_and_nothing_else_does():
    deck = tiered_deck(placeholder_rows())
    renewed = after(renewal, deck, lock="Card 0")
    assert [card.values[:3] for card in renewed.cards] == [card.values[:3] for card in deck.cards]
    assert max(Counter(card.values[3] for card in renewed.cards).values()) < len(deck) / 2
    assert renewed.cards[0] == deck.cards[0]
    assert not renewal(renewed)
    assert not renewal(with_intent(deck, Intent.of(lock="luck")))


def test_an_attribute_that_only_a_few_cards_have_is_no_placeholder():
    header, *rows = placeholder_rows()
    for number, row in enumerate(rows):
        row[-1] = 0 if number % 6 else 9
    assert not renewal(tiered_deck([header, *rows]))


def test_a_common_with_an_epics_numbers_is_flagged_though_all_is_within_the_tolerance():
    cards = cardsim.cards(tiered_deck(placeholder_rows()), games=60_000, tolerance=0.2).cards()
    assert list(cards.index[cards["tier_verdict"] != "fine"]) == ["Rat"]
    assert cards.loc["Rat", "tier_verdict"] == "strong"


@pytest.mark.parametrize(("value", "verdict"), [(1, "weak"), (30, "strong")])
def test_a_card_alone_in_its_tier_is_compared_with_the_tiers_beside_it(value, verdict):
    header, *rows = (row for row in tiered_rows() if row[2] != "rare")
    rows.append(["Lone", "Fire", "rare", *[value] * 6])
    cards = cardsim.cards(tiered_deck([header, *rows]), games=40_000).cards()
    assert cards.loc["Lone", "tier_verdict"] == verdict


def test_where_every_card_has_a_tier_of_its_own_a_monster_is_still_found():
    cards = [
        cardsim.Card(f"c{n}", f"e{n % 2}", [40, 40] if n == 3 else [n, 20 - n], tier=f"t{n}")
        for n in range(20)
    ]
    deck = cardsim.Deck(cards, ["a", "b"], tiers=[card.tier for card in cards])
    assert cardsim.cards(deck, games=10_000).cards().loc["c3", "tier_verdict"] == "strong"


def test_cards_that_are_in_line_get_no_edits_unless_a_number_is_asked_for():
    found = cardsim.balance(games=150_000, tolerance=0.04)
    assert found.edits().empty
    assert found.summary()["finding_codes"][0] in (
        "balance.none_out_of_line",
        "balance.already_even",
    )


@pytest.mark.integration
@pytest.mark.parametrize("players", [2, 4])
def test_twenty_gentle_edits_mend_a_deck_with_a_small_element(players):
    def gain(**more):
        found = cardsim.balance(tiered_deck(), 20, players=players, allow="values,elements", **more)
        before, now = (
            cardsim.cards(deck, players=players, seed=7).summary()["tier_spread"]["value"]
            for deck in (tiered_deck(), found.deck)
        )
        return 1 - now / before

    usual = gain()
    assert usual > 0.55
    if players == 2:
        assert gain(tie_rate=0.2) > usual - 0.02  # More freedom is no worse, within chance.
