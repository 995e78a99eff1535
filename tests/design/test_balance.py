import json
from decimal import Decimal
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

import cardsim
from cardsim._design.balance import proposing
from cardsim._design.balance.allowed_edits import AllowedEdits
from cardsim._game.deck import with_intent
from cardsim._game.intent import Intent
from tests.design.decks import identical, planted
from tests.support import DECK_60, cli


def on_offer(deck, locked=(), **intent):
    return AllowedEdits(with_intent(deck, Intent.of(**intent)), locked, [], 1)


@pytest.mark.integration
def test_identical_cards_get_no_edit():
    for wishes in ({}, {"ranges": (1, 10)}):
        found = cardsim.balance(identical(), games=2000, **wishes)
        assert found.edits().empty
        assert found.deck == identical()
        assert found.summary()["finding_codes"][0] == "balance.nothing_helps"


def test_the_monster_and_the_dud_are_fixed_first():
    edits = cardsim.balance(planted(), 4, games=20_000).edits()
    assert set(edits["card"]) == {"Monster", "Dud"}
    assert len(edits) == 4
    assert ((edits["new"] > edits["old"]) == (edits["card"] == "Dud")).all()
    assert (edits["effect_after"].abs() < edits["effect_before"].abs()).all()


@pytest.mark.integration
def test_a_legendary_card_is_left_out_and_locks_hold():
    found = cardsim.balance(
        planted(), 3, legendary=["Monster"], lock=["speed", "Dud.magic"], max_change=8, games=20_000
    )
    edits = found.edits()
    assert "Monster" not in set(edits["card"])
    assert edits["card"][0] == "Dud"
    assert not {"speed", "magic"} & set(edits["attribute"][edits["card"] == "Dud"])
    assert (edits["new"] - edits["old"]).abs().max() <= 8


@pytest.mark.integration
def test_the_command_evens_a_deck_and_writes_only_its_edits(folder):
    header, *rows = DECK_60.read_text().replace(",", ";").splitlines()
    lines = [
        f"{header};Кількість;Опис",
        *(f"{row};{1 + (n == 58)};так" for n, row in enumerate(rows)),
    ]
    original = "\r\n".join(lines).encode("cp1251")
    (folder / "old.csv").write_bytes(original)
    words = ["balance", "--deck", "old.csv", "--edits", 6, "--games", 100_000, "--out", "new.csv"]
    words.append("--bold")
    found = json.loads(cli(*words, "--json").out)

    assert len(found["edits"]) == 6
    cells = [line.split(";") for line in lines]
    for edit in found["edits"]:
        row, column = cells[edit["row"] - 1], cells[0].index(edit["attribute"])
        assert (row[0], row[column]) == (edit["card"], str(edit["old"]))
        row[column] = str(edit["new"])
    assert (folder / "new.csv").read_bytes() == "\r\n".join(map(";".join, cells)).encode("cp1251")
    assert (folder / "old.csv").read_bytes() == original
    assert len({check["table"] for check in found["checks"]}) == 3

    fresh = cardsim.compare("old.csv", "new.csv", strategies="greedy", games=200_000, seed=9)
    measures = fresh.measures()
    assert measures.loc["spread", "after"] < 0.9 * measures.loc["spread", "before"]
    assert measures.loc["tied_rounds", "difference"] < 0.002
    assert measures.loc["skill", "difference"] > -0.003
    assert "already exists" in cli(*words).err


@pytest.mark.integration
def test_a_target_for_ties_is_pursued_and_judged():
    """Twelve gentle edits take off under a tenth of a point, which fewer games cannot show."""
    found = cardsim.balance(DECK_60, 12, tie_rate=0.01, games=150_000)
    ties = found.checks().query("measure == 'tied_rounds'").iloc[0]
    assert ties["verdict"] == "lower"
    assert "1.00% tied rounds is not kept" in str(found)


@pytest.mark.integration
def test_the_tolerance_reaches_the_search_and_gives_the_verdicts_of_cards(folder, monkeypatch):
    spy = mock.Mock(wraps=proposing.Unevenness)
    monkeypatch.setattr(proposing, "Unevenness", spy)
    planted().to_frame().to_csv("old.csv", index=False)
    flags = ["--tolerance", 0.04, "--games", 20_000, "--json"]
    two_edits = ["--edits", 2, "--keep", "Monster.speed <= 12"]
    ran = cli("balance", "--deck", "old.csv", *two_edits, "--out", "new.csv", *flags)
    assert spy.call_args.args[2] == 0.04

    summary = json.loads(ran.out)
    old_lines, new_lines = (Path(name).read_text().splitlines() for name in ("old.csv", "new.csv"))
    changed = [row for row, line in enumerate(new_lines, 1) if line != old_lines[row - 1]]
    assert changed == sorted({edit["row"] for edit in summary["edits"]}) != []

    note = summary["notes"][summary["note_codes"].index("balance.still_uneven")]
    cards = json.loads(cli("cards", "--deck", "new.csv", *flags).out)["cards"]
    named = {card["name"] for card in cards if f" {card['name']} (" in note}
    assert named == {card["name"] for card in cards if card["verdict"] in ("strong", "weak")}


@pytest.mark.integration
def test_progress_ends_at_its_total():
    reports = []
    found = cardsim.balance(planted(), 3, cards=59, games=2000, progress=reports.append)
    assert len(found.deck) == 59
    assert {"searching", "checking"} <= {report.stage for report in reports}
    assert reports[-1].done == reports[-1].total


def test_with_everything_locked_it_says_so_before_any_game():
    locks = [word for name in cardsim.sample_deck().attributes for word in ("--lock", name)]
    ran = cli("balance", *locks, "--games", "1e12")
    assert ran.code == 2
    assert "may be edited" in ran.err


numbers = st.integers(-40, 400).map(lambda tenths: Decimal(tenths) / 10)
sizes = st.integers(1, 90).map(lambda tenths: Decimal(tenths) / 10)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(numbers, min_size=1, max_size=8), st.tuples(numbers, numbers), sizes, sizes)
def test_every_edit_on_offer_keeps_to_the_limits(values, ends, step, cap):
    cards = [cardsim.Card(f"c{n}", "e", [value, 1]) for n, value in enumerate(values)]
    deck, (low, high) = cardsim.Deck(cards * 2, ["a", "b"], die=["a"]), sorted(ends)
    limits = on_offer(deck, [(len(values), 0)], range=(low, high), step=step, max_change=cap)
    assert not (limits.cards == 0).any()
    assert not limits.columns.any()
    for edit in range(len(limits.cards)):
        edited = limits.deck([edit])
        (old, new), copy = [p for p in zip(deck.cards, edited.cards, strict=True) if p[0] != p[1]]
        assert copy == (old, new)
        assert low <= new.values[0] <= high
        assert (new.values[0] - low) % step == 0
        assert 0 < abs(new.values[0] - old.values[0]) <= cap


def test_by_default_values_keep_the_decks_step_and_ignore_a_monsters_range():
    values = [*np.arange(10, 60, 5).tolist() * 2, 900]
    deck = cardsim.Deck([cardsim.Card(f"c{n}", "e", [v]) for n, v in enumerate(values)], ["a"])
    assert set(on_offer(deck, bold=True).numbers) == set(range(10, 60, 5))


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--lock", "sped"], "Did you mean 'speed'"),
        (["--legendary", "Nobody"], "no card 'Nobody'"),
        (["--range", "10..1"], "from low to high"),
        (["--range", "speed=5"], "two ends"),
        (["--step", "0"], "above 0"),
        (["--max-change", "pace=2"], "no attribute 'pace'"),
        (["--tie-rate", 4], "such as 0.04"),
        (["--edits", 0], "from 1"),
        (["--out", "nowhere/new.csv"], "no folder"),
    ],
)
def test_bad_input_is_refused_before_any_game(flags, message, folder):
    ran = cli("balance", "--games", "1e12", *flags)
    assert ran.code == 2
    assert message in ran.err


def test_a_cap_lets_a_monster_come_nearer_and_what_is_left_is_named():
    limits = on_offer(planted(monster=30), max_change=5)
    assert limits.numbers[limits.cards == 3].min() == 25
    nearer = ["Monster.speed <= 25"]
    found = cardsim.balance(planted(monster=30), 1, keep=nearer, max_change=5, games=15_000)
    assert "surely still too strong or too weak:" in found.summary()["notes"][0]
    assert "Monster (+" in found.summary()["notes"][0]


@pytest.mark.integration
def test_a_tiny_deck_that_defeats_the_model_is_mended_an_edit_at_a_time():
    deck = cardsim.random_deck(12, seed=2)
    found = cardsim.balance(deck.with_die(deck.attributes[:3]), 3, bold=True, games=150_000)
    spread = found.checks().iloc[0]
    assert spread["after"] < 0.85 * spread["before"]


def test_one_overpowered_card_does_not_set_the_range_for_the_rest():
    assert on_offer(planted(monster=15, dud=0), bold=True).numbers.max() == 10


def test_too_few_games_are_not_taken_for_an_even_deck():
    assert "More games might" in cardsim.balance(DECK_60, games=1000).summary()["findings"][0]


@pytest.mark.integration
def test_cards_that_share_a_name_stay_apart_when_an_edit_makes_them_alike():
    cards = [cardsim.Card(f"kind {n % 2}", f"e{n % 2}", [n // 2]) for n in range(24)]
    found = cardsim.balance(cardsim.Deck(cards, ["rank"]), 2, tie_rate=0.2, bold=True, games=10_000)
    assert len(found.edits()) == 2
    assert {card.name for card in found.deck.cards} == {"kind 0", "kind 1"}
