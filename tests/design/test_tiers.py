"""Cards are judged and balanced within their tiers, and what the designer meant survives."""

import json
import subprocess
from dataclasses import replace

import numpy as np
import openpyxl
import pytest
from hypothesis import given, settings, strategies as st

import cardsim
from cardsim._design import tables
from cardsim._design.balance.allowed_edits import AllowedEdits
from cardsim._game.deck import with_intent
from cardsim._game.intent import Intent
from cardsim._measure.counting import table_work
from cardsim._running.runner import Runner
from tests.deck_io import sheets
from tests.design.decks import TIERS, tiered, tiered_rows
from tests.support import cli

pytestmark = pytest.mark.usefixtures("folder")


def by_name(deck):
    return {card.name: card for card in deck.cards}


def test_each_card_is_judged_against_its_own_tier():
    found = cardsim.cards(tiered(), games=100_000)
    cards, tiers = found.cards(), found.tiers()
    assert list(tiers.index) == list(TIERS)
    assert list(tiers["order"][1:]) == ["right", "right"]
    means = cards.groupby("tier")["effect"].transform("mean")
    assert np.allclose(cards["tier_effect"], cards["effect"] - means, atol=2e-4)
    assert list(cards.loc[["Upstart", "Relic"], "tier_verdict"]) == ["strong", "weak"]
    assert list(cards.loc["Card 17", ["tier", "verdict"]]) == ["epic", "strong"]


def test_tiers_in_the_wrong_order_are_told():
    tiered()
    deck = cardsim.load_deck("tiered.csv", tiers=["common", "epic", "rare"])
    assert "cards.tiers_reversed" in cardsim.cards(deck, games=20_000).summary()["finding_codes"]


def test_by_default_enough_games_are_played_to_settle_600_cards():
    plan = tables.table_plan("tactician", 2, cardsim.random_deck(600), None, 0)
    dealt = tables.card_games(plan, None) * 10 / 600
    assert 4 * 0.5 / dealt**0.5 < 0.011  # The reach of a verdict's interval.


@pytest.mark.integration
def test_gentle_edits_even_the_tiers_and_keep_the_theme():
    deck = tiered()
    found = cardsim.balance(deck, 12, allow="values,elements", games=150_000)
    edits = found.edits()
    assert set(edits.query("kind == 'element'")["new"]) == {"Shade"}
    assert {"Upstart", "Relic"} <= set(edits["card"])
    for old, new in zip(deck.cards, found.deck.cards, strict=True):
        most = (
            5.4 if old.name in ("Upstart", "Relic") else 2.7
        )  # Those have another tier's numbers.
        assert max(abs(a - b) for a, b in zip(old.values, new.values, strict=True)) <= most
        assert new.values[np.argmax(old.values)] == max(new.values)
    before, after = (cardsim.cards(each, games=300_000, seed=5) for each in (deck, found.deck))
    spreads = [each.summary()["tier_spread"]["value"] for each in (before, after)]
    assert spreads[1] < 0.7 * spreads[0]
    assert list(after.tiers()["order"][1:]) == ["right", "right"]
    was_fine = before.cards()["tier_verdict"] == "fine"
    assert not after.cards()["tier_verdict"][was_fine].isin(["strong", "weak"]).any()


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.integers(0, 1000), st.lists(st.floats(0, 0.999), max_size=12))
def test_any_edits_that_may_follow_each_other_keep_every_rule(seed, picks):
    deck = cardsim.random_deck(14, elements=3, attributes=3, seed=seed)
    first, second = sorted(deck.cards[:2], key=lambda card: -card.values[0])
    name = deck.attributes[0]
    keep = [
        f"{first.name}.{name} >= {second.name}.{name}",
        f"{first.name}.{name} >= {first.values[0]}",
    ]
    intent = Intent.of(keep=keep, allow="values,elements,copies", cards=(13, 15), range=(1, 11))
    allowed, chosen = AllowedEdits(with_intent(deck, intent), {}, [], 10), []
    for pick in picks:
        choices = np.flatnonzero(allowed.may_follow(chosen))
        chosen.append(int(choices[int(pick * len(choices))]))
    edited = allowed.deck(chosen)
    cards = by_name(edited)
    assert 13 <= len(edited) <= 15
    assert cards[first.name].values[0] >= max(first.values[0], cards[second.name].values[0])
    for old in deck.cards:
        new = cards[old.name].values
        assert all(abs(a - b) <= 3 for a, b in zip(old.values, new, strict=True))
        assert any(
            a == max(old.values) and b == max(new) for a, b in zip(old.values, new, strict=True)
        )


def test_a_rule_that_is_not_yet_true_is_made_so():
    found = cardsim.balance(tiered(), 1, keep=["Relic.wisdom >= 6"], games=2000)
    assert by_name(found.deck)["Relic"].values[3] >= 6


@pytest.mark.parametrize(
    "rules",
    [
        ["Upstart.speed > Relic.speed", "Relic >= Upstart"],
        ["Upstart.speed >= 9", "Upstart.speed < 9"],
        ["Relic.speed >= 10"],
        ["Relic is better"],
        ["Rellic >= Upstart"],
    ],
)
def test_rules_that_cannot_hold_are_refused_at_once_by_name(rules):
    tiered()
    flags = [word for rule in ["Upstart.magic >= 1", *rules] for word in ("--keep", rule)]
    ran = cli("balance", "--deck", "tiered.csv", "--games", "1e12", *flags)
    assert ran.code == 2
    assert all(rule in ran.err for rule in rules)
    assert "Upstart.magic" not in ran.err


@pytest.mark.parametrize("size", [54, 63])
def test_the_deck_is_brought_to_its_size_in_its_own_file(size):
    tiered()
    words = f"balance --deck tiered.csv --cards {size} --games 3000 --out new.csv --json"
    edits = json.loads(cli(*words.split(), "--edits", abs(size - 60)).out)["edits"]
    assert len(cardsim.load_deck("new.csv")) == size
    assert sum(e["new"] - e["old"] for e in edits if e["kind"] == "copies") == size - 60


@pytest.mark.integration
def test_what_is_saved_in_a_description_is_obeyed():
    tiered()
    cli("deck", "tiered.csv", "--keep", "Relic.wisdom >= 6", "--lock", "Upstart", "--out", "a.toml")
    edits = cardsim.balance("a.toml", 6, games=5000).edits()
    assert list(edits.loc[0, ["card", "attribute", "new"]]) == ["Relic", "wisdom", 6]
    assert "Upstart" not in set(edits["card"])


def test_compare_and_sweep_take_elements_and_copies():
    tiered()
    changes = ["--set", "Relic.element=Shade", "--set", "Upstart.copies=3"]
    ran = cli("compare", "tiered.csv", *changes, "--games", 500, "--json")
    found = json.loads(ran.out)
    assert (found["only_in_a"], found["only_in_b"]) == ([], [])
    assert {card["name"] for card in found["cards"] if card["edited"]} == {"Relic", "Upstart"}
    assert "Only in" not in cli("compare", "tiered.csv", *changes, "--games", 500).out
    vary = {"Upstart.copies": [1, 9], "Relic.element": ["Air", "Shade"]}
    rows = cardsim.sweep(vary, deck="tiered.csv", games=2000).summary()["rows"]
    rounds = [row["value"] for row in rows if row["measure"] == "rounds"]
    assert min(rounds[2:]) > max(rounds[:2])


def test_many_runs_as_one_stream_give_what_each_gives_alone():
    runner = Runner(2, lambda progress: None)
    plans = [tables.table_plan("greedy,random", n, None, None, n) for n in (2, 3, 5)]
    runs = [
        (replace(table_work(plan, "comebacks"), chunk_size=700), games)
        for plan, games in zip(plans, (3000, 101, 1500), strict=True)
    ]
    alone = [runner.totals([run])[0].to_data() for run in runs]
    assert [each.to_data() for each in runner.totals(runs)] == alone


@pytest.mark.integration
def test_the_balanced_workbook_has_right_totals_in_libreoffice(folder):
    header, *rows = tiered_rows()
    rows = [[*row, f"=SUM(D{n}:I{n})"] for n, row in enumerate(rows, 2)]
    totals = {f"J{n}": sum(row[3:9]) for n, row in enumerate(rows, 2)}
    original = sheets.stored(sheets.xlsx(Cards=[[*header, "total"], *rows]), **totals)
    (folder / "old.xlsx").write_bytes(original)
    assert len(cardsim.balance("old.xlsx", 6, games=200_000, out="new.xlsx").edits()) == 6
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    words = [
        "soffice",
        profile,
        "--headless",
        "--convert-to",
        "xlsx",
        "--outdir",
        "opened",
        "new.xlsx",
    ]
    subprocess.run(words, check=True, capture_output=True, timeout=240)
    opened = [*openpyxl.load_workbook("opened/new.xlsx", data_only=True).active.values][1:]
    assert [row[9] for row in opened] == [sum(row[3:9]) for row in opened] != [*totals.values()]
    assert (folder / "old.xlsx").read_bytes() == original


def test_a_rule_that_is_not_true_is_told_when_it_is_saved():
    tiered()
    told = cli("deck", "tiered.csv", "--keep", "Relic >= Upstart", "--out", "kept.toml").err
    assert "Relic >= Upstart" in told
    assert "Upstart >= Relic" not in cli("deck", "tiered.csv", "--keep", "Upstart >= Relic").err
    assert cli("deck", "kept.toml", "--rule", "laps=one", "--out", "more.toml").code == 0
    report = cardsim.report("more.toml", players=(2, 2), games=300).summary()
    assert any(
        "Relic >= Upstart" in each["detail"] + each["headline"] for each in report["findings"]
    )


def test_a_deck_without_its_flag_is_named():
    tiered()
    assert "--deck tiered.csv" in cli("balance", "tiered.csv").err


def test_a_page_for_a_change_goes_by_tiers_and_does_not_count_cards_from_too_few_games(folder):
    deck, changes = tiered(), {"Relic.speed": 10, "Relic.magic": 10, "Upstart.element": "Shade"}
    for games in (2000, 20_000):
        cardsim.compare(deck, changes=changes, games=games, page=f"{games}.html")
    few, many = ((folder / f"{games}.html").read_text("utf-8") for games in (2000, 20_000))
    assert "cannot be judged from these games" in few
    assert " 0 cannot be judged" not in few
    relic = cardsim.cards(deck, games=20_000).cards().loc["Relic"]
    assert f"{100 * relic.tier_effect:+.1f}" in many
    assert (
        f"{100 * relic.effect:+.2f}" not in many.partition("cards whose effect changes")[2][:1500]
    )


def test_an_element_in_two_alphabets_is_pointed_out(folder):
    rows = [f"c{n},{'Вогонь' if n else 'Boгoнь'},{2 * n}" for n in range(6)]
    (folder / "mixed.csv").write_text("\n".join(["name,element,speed", *rows]), "utf-8")
    assert "like a typo for 'Вогонь'" in cli("deck", "mixed.csv").err


def test_the_heading_of_a_sweep_has_no_rule_that_varies():
    rules = "--rule hand_size=3 --rule laps=one --rule 2:tie_penalty=die"
    ran = cli("sweep", *f"{rules} --vary players=2,3 --vary hand_size=3,4 --games 100".split())
    assert ran.out.splitlines()[0].endswith("short game, laps=one")
