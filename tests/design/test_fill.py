"""From names to a deck."""

import itertools
import json
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

import cardsim
from tests.design.decks import ATTRIBUTES, tiered_rows
from tests.support import cli

pytestmark = pytest.mark.usefixtures("folder")
RULES = ["Iron.strength is high", "Gale.speed is high", "common.total <= 32"]


def write_names(path="names.csv", separator=","):
    tiers = ["common"] * 8 + ["rare"] * 5 + ["epic"] * 2
    rows = [["Name", "Faction", "Rarity", *ATTRIBUTES, "Total", "Art", "Ability"]]
    for element, (number, tier) in itertools.product(
        ("Iron", "Ember", "Tide", "Gale"), enumerate(tiers)
    ):
        rows.append([f"{element} {number}", element, tier, *[""] * 9])
    Path(path).write_text("\n".join(separator.join(row) for row in rows))
    return path


def values_of(deck):
    return np.array([card.values for card in deck.cards], float)


def test_a_first_deck_has_character_and_another_seed_gives_another():
    first, second = (
        cardsim.fill(write_names(), keep=RULES, games=3000, seed=seed).deck for seed in (0, 1)
    )
    assert first.attributes == ATTRIBUTES
    values, tiers = values_of(first), np.array([card.tier for card in first.cards])
    assert (values != values_of(second)).mean() > 0.7
    assert (values.min(), values.max()) == (1, 10)
    assert (values.max(axis=1) >= 7).all()
    assert (values.min(axis=1) <= 4).all()
    for one, other in itertools.permutations(range(60), 2):
        assert abs(values[one] - values[other]).sum() >= 3
        assert tiers[one] != tiers[other] or (values[one] < values[other]).any()
    assert np.corrcoef(values.T)[~np.eye(6, dtype=bool)].max() < 0.6
    totals = [values[tiers == tier].sum(axis=1) for tier in first.tiers]
    assert totals[0].max() <= 32
    assert totals[0].mean() + 3 < totals[1].mean() < totals[2].mean() - 3


def test_one_column_is_renewed_in_a_copy_and_nothing_else_changes():
    book = openpyxl.Workbook()
    header, *rows = tiered_rows()
    book.active.append([*header, "Total", "Notes"])
    for number, row in enumerate(rows, 2):
        book.active.append(
            [*row[:-1], "?" if number % 2 else None, f"=SUM(D{number}:I{number})", "mine"]
        )
    book.save("deck.xlsx")
    ran = cli(
        "fill", "--deck", "deck.xlsx", "--range", "0..4", "--games", 2000, "--out", "new.xlsx"
    )
    assert ran.code == 0
    _, *written = openpyxl.load_workbook("new.xlsx", data_only=True).active.values
    assert [list(row[:8]) for row in written] == [row[:8] for row in rows]
    assert {row[8] for row in written} == {0, 1, 2, 3, 4}
    assert all(row[9:] == (sum(row[3:9]), "mine") for row in written)
    assert cli("fill", "--deck", "deck.xlsx", "--out", "new.xlsx", "--games", "1e12").code == 2


def test_new_cards_take_after_those_that_are_given():
    """Weights go in fifties, and Iron is heavy."""
    chance = np.random.RandomState(0)
    table = pd.DataFrame(
        {"name": [f"Card {n}" for n in range(48)], "element": ["Iron", "Air", "Sea"] * 16}
    )
    table["weight"] = 50.0 * (chance.randint(2, 8, 48) + 6 * (table["element"] == "Iron"))
    for name in ("speed", "wit", "luck"):
        table[name] = chance.randint(1, 11, 48).astype(float)
    table.iloc[36:, 2:] = np.nan
    weights = values_of(cardsim.fill(table, games=2000).deck)[36:, 0]
    assert set(weights) <= set(range(100, 700, 50))
    assert weights[::3].mean() > np.delete(weights, np.s_[::3]).mean() + 150


@pytest.mark.parametrize("command", ["deck", "cards", "print"])
def test_other_commands_point_to_fill_and_never_play_blanks(command):
    deck = [write_names()] if command == "deck" else ["--deck", write_names()]
    ran = cli(command, *deck)
    assert ran.code == 2
    assert "cardsim fill" in ran.err
    Path("sly.toml").write_text('file = "names.csv"\nto_fill = true')
    assert "unknown key" in cli("cards", "--deck", "sly.toml").err


def test_a_deck_without_blanks_is_refused():
    assert "No value is blank" in cli("fill").err


@pytest.mark.integration
def test_it_says_what_it_could_not_achieve():
    header, *rows = tiered_rows()
    table = pd.DataFrame([row[:3] + [None] * 6 for row in rows], columns=header)
    summary = cardsim.fill(table, games=100_000).summary()
    assert (
        "Shade is weak"
        in summary["shortfalls"][summary["shortfall_codes"].index("balance.small_element")]
    )


@pytest.mark.integration
def test_a_first_deck_is_even_and_a_report_finds_nothing_wrong_with_its_cards():
    keep = [word for rule in RULES for word in ("--keep", rule)]
    ran = cli(
        "fill", "--deck", write_names(), "--range", "1..10", *keep, "--out", "game.toml", "--json"
    )
    assert json.loads(ran.out)["shortfalls"] == []
    report = cardsim.report("game.toml", players=(2, 4), seed=5).summary()
    spreads = {run["players"]: run["tier_spread"]["value"] for run in report["card_effects"]}
    assert spreads[2] <= 0.0035
    assert spreads[4] <= 0.0055
    about_cards = [
        row for row in report["findings"] if row["topic"] in ("cards", "elements", "faces")
    ]
    assert {row["level"] for row in about_cards} == {"fine"}
    assert "report.rules_kept" in [row["code"] for row in about_cards]


def test_a_small_new_element_is_not_padded_with_higher_values():
    chance = np.random.RandomState(1)
    elements = [*np.repeat(["Iron", "Air", "Sea", "Ash"], [14, 15, 16, 17]), *["Frost"] * 5]
    table = pd.DataFrame({"name": [f"Card {n}" for n in range(67)], "element": elements})
    for name in ATTRIBUTES:
        table[name] = chance.randint(2, 9, 67).astype(float)
    table.iloc[62:, 2:] = np.nan
    totals = values_of(cardsim.fill(table, games=40_000).deck).sum(axis=1)
    assert totals[62:].mean() == pytest.approx(totals[:62].mean(), abs=2)
