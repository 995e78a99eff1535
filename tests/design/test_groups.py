"""Rules and locks about groups of cards, and the identities that are kept by default."""

import json
import random
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st

import cardsim
from cardsim._design.balance.allowed_edits import AllowedEdits, broken_rules, locks_of
from cardsim._design.balance.filling import Filling
from cardsim._game.deck import with_intent
from cardsim._game.distinct_cards import DistinctCards
from cardsim._game.intent import Intent
from tests.design.decks import placeholder_rows, tiered_deck, tiered_rows
from tests.support import cli

ROWS = [
    ["Name", "Faction", "Rarity", "Set", "armour", "speed"],
    ["Hull", "Iron", "common", "base", 8, 1],
    ["Rivet", "Iron", "rare", "north", 9, 4],
    ["Gull", "Air", "common", "base", 2, 6],
    ["Air", "Air", "rare", "north", 3, 9],
]


def small_deck(**intent):
    deck = cardsim.load_deck(pd.DataFrame(ROWS[1:], columns=ROWS[0]), notes=lambda note: None)
    return with_intent(deck, Intent.of(**intent))


@pytest.mark.parametrize(
    ("rule", "holds"),
    [
        ("Iron.armour >= 8", True),
        ("Iron.armour > 8", False),
        ("common.total <= 9", True),
        ("common.total <= 8", False),
        ("Set=north.total > Set=base.total", True),
        ("Faction=Air.speed > Iron.speed", True),
        ("rare >= common", False),
        ("Rivet.armour > Iron.armour", True),  # Above the others in it.
        ("name=Air.speed = 9", True),
        ("speed <= 8", False),
        ("total >= 8", True),
        ("Iron.armour is high", True),
        ("Iron.armour low", False),
        ("rare.total is high", True),
    ],
)
def test_a_rule_holds_for_every_card_of_its_group(rule, holds):
    assert broken_rules(small_deck(keep=rule)) == ([] if holds else [rule])


@pytest.mark.parametrize(
    ("lock", "cells"),
    [
        ("Iron.armour", {(0, 0), (1, 0)}),
        ("Set=base.total", {(0, 0), (0, 1), (2, 0), (2, 1)}),
        ("rare.copies", {(1, 3), (3, 3)}),
        ("Set=north", {(card, column) for card in (1, 3) for column in range(4)}),
    ],
)
def test_a_lock_covers_its_group(lock, cells):
    _, is_locked = locks_of(DistinctCards(small_deck()), Intent.of(lock=lock))
    assert set(map(tuple, np.argwhere(is_locked).tolist())) == cells


@pytest.mark.parametrize("intent", [{"lock": "Air"}, {"keep": "Air.speed >= 6"}])
def test_a_name_that_could_mean_two_things_is_asked_about(intent):
    with pytest.raises(cardsim.InputError, match="element=Air or name=Air"):
        broken_rules(small_deck(**intent))


@pytest.mark.parametrize("command", ["fill", "balance", "report", "fit"])
def test_rules_that_contradict_each_other_are_refused_before_any_game(command, folder):
    header, *rows = tiered_rows()
    if command == "fill":
        rows = [row[:3] for row in rows]
    (folder / "deck.csv").write_text("\n".join(",".join(map(str, row)) for row in [header, *rows]))
    rules = ["epic.total <= 30", "Fire.speed >= 1", "rare.total > 35", "epic.total > rare.total"]
    flags = [word for rule in rules for word in ("--keep", rule)]
    ran = cli(command, "--deck", "deck.csv", *flags, "--games", "1e12")
    assert ran.code == 2
    assert "cannot hold together. Change or drop one" in ran.err
    assert [rule in ran.err for rule in rules] == [True, False, True, True]


GROUPS = {
    "Iron": lambda card: card.element == "Iron",
    "Air": lambda card: card.element == "Air",
    "common": lambda card: card.tier == "common",
    "epic": lambda card: card.tier == "epic",
    "Rat": lambda card: card.name == "Rat",
}
PARTS = {"armour": lambda values: values[0], "speed": lambda values: values[1], "total": sum}
SIGNS = {">=": Decimal.__ge__, ">": Decimal.__gt__, "<=": Decimal.__le__, "<": Decimal.__lt__}
RULES = st.tuples(
    *map(st.sampled_from, (list(GROUPS), list(PARTS), [*SIGNS, "high", "low"])),
    st.integers(2, 8) | st.sampled_from(list(GROUPS)),
)


def typed(group, part, sign, other):
    if sign not in SIGNS:
        return f"{group}.{part} is {sign}"
    side = other * (4 if part == "total" else 1) if isinstance(other, int) else f"{other}.{part}"
    return f"{group}.{part} {sign} {side}"


def is_true(deck, group, part, sign, other):
    """Worked out from the cards, apart from the product's own check."""
    figures = {card: PARTS[part](card.values) for card in deck.cards}
    members = list(filter(GROUPS[group], figures))
    if sign not in SIGNS:
        rest = [figures[card] for card in figures if card not in members]
        lead = np.mean([figures[card] for card in members]) - np.mean(rest)
        return lead >= 1 if sign == "high" else lead <= -1
    if isinstance(other, int):
        limit = Decimal(other * (4 if part == "total" else 1))
        return all(SIGNS[sign](figures[card], limit) for card in members)
    rivals = list(filter(GROUPS[other], figures))
    pairs = [(card, rival) for card in members for rival in rivals if card is not rival]
    return all(SIGNS[sign](figures[card], figures[rival]) for card, rival in pairs)


def test_no_edit_and_no_filled_value_ever_breaks_a_rule():
    plain, outcomes = tiered_deck(placeholder_rows()), []

    @settings(max_examples=25)
    @given(st.lists(RULES, min_size=1, max_size=3), st.integers(0, 99))
    def check(rules, seed):
        intent = {"allow": "values,elements", "bold": True, "range": "1..10"}
        deck = with_intent(plain, Intent.of(keep=[typed(*rule) for rule in rules], **intent))
        cards, chance = DistinctCards(deck), random.Random(seed)
        is_blank = np.random.RandomState(seed).uniform(size=cards.values.shape) < 0.9
        try:
            allowed, filling = AllowedEdits(deck, (), [], 10), Filling(cards, is_blank, seed)
        except cardsim.InputError:
            return outcomes.append("refused")
        chosen = []
        for _ in range(40):
            chosen.append(chance.choice(np.flatnonzero(allowed.may_follow(chosen)).tolist()))
        for changed in (allowed.deck([]), allowed.deck(chosen), filling.deck()):
            assert all(is_true(changed, *rule) for rule in rules)
            assert not broken_rules(changed)
        assert (filling.values == cards.values)[~is_blank].all()
        outcomes.append("kept")

    check()
    assert outcomes.count("kept") > 8
    assert "refused" in outcomes


@pytest.mark.parametrize("bold", [False, True])
def test_an_element_that_is_clearly_high_in_an_attribute_stays_so(bold):
    allowed = AllowedEdits(
        with_intent(tiered_deck(placeholder_rows()), Intent(bold=bold)), (), [], 10
    )
    is_iron = allowed.original.elements[allowed.cards] == 0
    lowers = (allowed.columns == 0) & (allowed.numbers < allowed.original.values[allowed.cards, 0])
    raises = (allowed.columns == 0) & ~lowers
    chosen = []
    while (
        options := np.flatnonzero(allowed.may_follow(chosen) & np.where(is_iron, lowers, raises))
    ).size:
        chosen.append(options[-1])
    deck = with_intent(allowed.deck(chosen), Intent(keep=("Iron.armour is high",)))
    assert bool(broken_rules(deck)) == bold


def write_expansion(path):
    """The first sheet is a base game. The second brings the small element, and Upstart."""
    header, *rows = tiered_rows()
    is_new = [row[1] == "Shade" or number % 9 == 0 for number, row in enumerate(rows)]
    with pd.ExcelWriter(path) as book:
        for name, wanted in (("Base", False), ("Dusk", True)):
            sheet = [row for row, new in zip(rows, is_new, strict=True) if new == wanted]
            pd.DataFrame(sheet, columns=header).to_excel(book, sheet_name=name, index=False)
    return ["--deck", path, "--sheet", "Base", "--sheet", "Dusk"]


@pytest.mark.integration
def test_a_base_game_can_be_left_alone_and_a_small_element_gets_candidates(folder):
    deck = [*write_expansion("game.xlsx"), "--games", 300_000, "--json"]
    free = json.loads(cli("balance", *deck).out)
    assert "--lock Base" in free["notes"][free["note_codes"].index("balance.base_edited")]

    locked = json.loads(cli("balance", *deck, "--lock", "Base").out)
    assert {(edit["sheet"], edit["kind"]) for edit in locked["edits"]} == {("Dusk", "value")}
    advice = locked["notes"][locked["note_codes"].index("balance.small_element")]
    assert "needs 6 more" in advice
    assert "Card 9" in advice
    assert "Card 10" not in advice  # It is in the base game.

    advised = ["--lock", "Base", "--allow", "values,copies", "--out", "new.xlsx"]
    grown = json.loads(cli("balance", *deck, *advised).out)
    assert sum(edit["kind"] == "copies" for edit in grown["edits"]) == 5
    sheets = pd.read_excel("new.xlsx", sheet_name=None)
    assert sheets["Base"].equals(pd.read_excel("game.xlsx", sheet_name="Base"))
    assert sheets["Dusk"]["copies"].sum() == len(sheets["Dusk"]) + 5


def test_a_comparison_says_how_an_expansion_stands():
    whole = tiered_deck()
    base = whole.without("Upstart", *(card.name for card in whole.cards if card.element == "Shade"))
    summary = cardsim.compare(base, whole, games=60_000).summary()
    new = {row["label"]: (row["kind"], row["tier_verdict"]) for row in summary["new"]}
    assert len(new) == 7
    assert (new["Shade"], new["Upstart"]) == (("element", "weak"), ("card", "strong"))
    assert any(finding.startswith("Upstart is strong") for finding in summary["findings"])
