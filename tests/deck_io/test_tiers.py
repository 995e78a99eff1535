"""A tier column is found, is no face of the die, and goes wherever the deck goes."""

import json
import re

import pytest

import cardsim
from tests.deck_io.sheets import DECK, HEADER, load as load_file, text, xlsx
from tests.deck_io.test_reading import with_column
from tests.support import cli

pytestmark = pytest.mark.usefixtures("folder")


def tiered(tiers, /, title="Rarity", **choices):
    """Twelve cards, each stronger than the last."""
    rows = [
        [f"c{number}", "x", 2 * number, 2 * number, tiers[number * len(tiers) // 12]]
        for number in range(12)
    ]
    return load_file(text([[*HEADER, title], *rows]), **choices)


def tiers_of(deck):
    return deck.tiers, [card.tier for card in deck.cards]


@pytest.mark.parametrize("title", ["tier", "RARITY", "Card Rarity", "Рідкість", "Rarete"])
@pytest.mark.parametrize("tiers", [("common", "rare"), (1, 2)])
def test_a_tier_is_no_attribute(title, tiers):
    content = xlsx(S=[[*HEADER, title], ["Imp", "x", 1, 2, tiers[0]], ["Ox", "x", 3, 4, tiers[1]]])
    deck = load_file(content)
    assert (deck.die, deck.tiers) == (DECK.die, tuple(map(str, tiers)))


def test_flags_name_the_column_or_put_it_on_the_die():
    assert tiered([1, 2], "Level").tiers == ()
    by_flag = tiered([1, 2], "Level", tier="level")
    assert (by_flag.tiers, by_flag.die) == (("1", "2"), DECK.die)
    assert tiered([1, 2], attributes="speed,Rarity").die == ("speed", "Rarity")
    both = tiered([1, 2], attributes="speed,Rarity", tier="Rarity")
    assert (both.die, both.tiers) == (("speed", "Rarity"), ("1", "2"))
    assert tiered([1, 2], attributes="speed").tiers == ("1", "2")


@pytest.mark.parametrize(
    ("tiers", "order"),
    [
        (["Legendary", "Uncommon", "Common", "Rare"], "Common Uncommon Rare Legendary"),
        (["легендарна", "звичайна", "рідкісна"], "звичайна рідкісна легендарна"),
        (["B", "A", "S"], "B A S"),
        (["T2", "T10", "T9"], "T2 T9 T10"),
        ([3, 2, 1], "3 2 1"),
    ],
)
def test_the_order_is_by_name_number_or_values_and_is_told(tiers, order, capsys):
    assert tiered(tiers).tiers == tuple(order.split())
    account = capsys.readouterr().err
    assert f"weakest first: {order.replace(' ', ', ')}." in account
    assert "typo" not in account


def test_a_given_order_wins_and_must_be_whole():
    assert tiered(["common", "rare"], tiers="RARE,epic,common").tiers == ("rare", "common")
    for tiers in ("common,rar", "common,rare,rare"):
        with pytest.raises(cardsim.InputError, match="does not for rare"):
            tiered(["common", "rare"], tiers=tiers)
    with pytest.raises(cardsim.InputError, match="no tier column"):
        tiered(["a", "b"], "Class", tiers="a,b")


def test_untidy_tiers_never_stop_the_reading(capsys):
    deck = tiered(["rare", "Rare ", "rare", "rarr", "-", None])
    assert tiers_of(deck)[1] == ["rare"] * 6 + ["rarr"] * 2 + [None] * 4
    account = capsys.readouterr().err
    assert re.search("row 10, .* and row 13 have nothing under Rarity", account)
    assert "'rarr' (row 8) may be a typo" in account


def test_doubts_stop_it_only_if_the_die_is_in_question(capsys):
    two = with_column("Tier", "abab").replace("\n", ",Rarity\n", 1).replace("a\n", "a,{}\n")
    assert load_file(two.replace("{}", "rare")).tiers == ()
    assert "Add tier='Tier' or tier='Rarity'" in capsys.readouterr().err
    with pytest.raises(cardsim.InputError, match="Add tier='Tier' or tier='Rarity'"):
        load_file(two.replace("{}", "1"))
    assert load_file(two.replace("{}", "1"), tier="Tier").die == DECK.die
    with pytest.raises(cardsim.InputError, match=r"attributes=\['strength', 'speed', 'Rarity'\]"):
        tiered(range(12))


@pytest.mark.parametrize("order", [None, "rare,common"])
def test_tiers_and_their_order_survive(order, monkeypatch):
    monkeypatch.setattr("cardsim._analysis.simulate.plot_files", lambda results: {})
    deck = tiered(["common", "rare", None], tiers=order)
    flags = ["--tiers", order] if order else []
    for name in ("new.csv", "new.tsv", "new.json", "new.xlsx", "new.toml"):
        shown = json.loads(cli("deck", "deck.csv", *flags, "--out", name, "--json").out)
        assert (tuple(shown["tiers"]), [card["tier"] for card in shown["cards"]]) == tiers_of(deck)
        assert tiers_of(cardsim.load_deck(name)) == tiers_of(deck)
    frame = deck.to_frame()
    assert list(frame["tier"][:5]) == ["common"] * 4 + ["rare"]
    assert tiers_of(cardsim.load_deck(frame)) == tiers_of(deck)
    cardsim.simulate("greedy,random", 2, deck=deck, out="run", record="games.jsonl")
    assert tiers_of(cardsim.load("run").deck) == tiers_of(deck)
    assert tiers_of(next(cardsim.read_records("games.jsonl")).deck) == tiers_of(deck)
    assert tiers_of(deck.with_values({"c0": {"speed": 99}}).with_die(["speed"])) == tiers_of(deck)


def test_decks_made_in_python_have_tiers_too():
    imp, ogre = (
        cardsim.Card(name, "x", [value], tier=tier)
        for name, value, tier in (("Imp", 1, "b"), ("Ogre", 5, "a"))
    )
    deck = cardsim.Deck([ogre, imp], ["rarity"])
    assert deck.tiers == ("b", "a")
    assert deck.without("Imp").tiers == ("a",)
    assert deck.without("Imp").with_cards(imp).tiers == ("b", "a")
    assert cardsim.load_deck(deck.to_frame()) == deck
    with pytest.raises(cardsim.InputError, match="does not for b"):
        cardsim.Deck([ogre, imp], ["speed"], tiers=["a"])
    with pytest.raises(cardsim.InputError, match="tier must be text"):
        cardsim.Card("Imp", "x", [1], tier=3)
