"""Cards that share a name can be told apart, and their figures go into a spreadsheet."""

import csv
import json
from pathlib import Path

import openpyxl
import pytest

import cardsim
from cardsim._design.balance.allowed_edits import AllowedEdits
from cardsim._game.deck import with_intent
from cardsim._game.intent import Intent
from tests.deck_io.sheets import load, text, xlsx
from tests.design.decks import renamed
from tests.support import cli

pytestmark = pytest.mark.usefixtures("folder")

HEADER = ["name", "element", "rarity", "copies", "might", "effect"]
ROWS = [
    ["Imp", "fire", "common", 2, 1, 1],
    ["Imp", "fire", "rare", 1, 30, 30],
    ["=1+1", "fire", "common", 1, 4, 4],
    *(
        [f"c{n}", "water" if n % 2 else "fire", "common", 1, n % 7 + 2, n % 5 + 3]
        for n in range(20)
    ),
    ["Imp", "fire", "common", 1, 1, 1],
]
LABELS = ["Imp (row 2)", "Imp (row 3)"]


@pytest.fixture
def deck():
    return load(text([HEADER, *ROWS]))


def run(command, *words):
    return cli(command, "--deck", "deck.csv", "--games", 2000, *words)


def test_every_command_prints_the_same_labels(deck):
    cards = json.loads(run("cards", "--json").out)["cards"]
    assert [(c["name"], c["label"], c["row"], c["tier"]) for c in cards[1:3]] == [
        ("Imp", LABELS[0], 2, "common"),
        ("Imp", LABELS[1], 3, "rare"),
    ]
    printed = run("cards").out
    assert f"{LABELS[0]} ×3" in printed
    assert LABELS[1] in printed
    cli("report", "--deck", "deck.csv", "--games", 100, "--players", "2..2", "--out", "report.html")
    assert LABELS[1] in Path("report.html").read_text("utf-8")
    told = cli("replay", "--deck", "deck.csv", "--strategies", "greedy,greedy").out
    assert all(label in told for label in LABELS)
    cardsim.simulate("greedy,greedy", 1, deck=deck, record="games.jsonl")
    assert LABELS[1] in cli("replay", "games.jsonl").out


def test_a_label_means_one_card_and_a_name_all_that_have_it(deck):
    refused = run("compare", "--set", "Imp.might=5")
    assert f"{LABELS[0]} or {LABELS[1]}" in refused.err
    compared = json.loads(run("compare", "--set", f"{LABELS[1]}.might=5", "--json").out)
    assert [card["label"] for card in compared["cards"] if card["edited"]] == LABELS[1:]
    assert (
        f"effect of {LABELS[1]}" in run("sweep", "--vary", f"{LABELS[1]}.might=1,9", "--json").out
    )
    assert len(deck.without(LABELS[0])) == len(deck) - 3
    assert len(deck.without("Imp")) == len(deck) - 4

    def editable(**options):
        allowed = AllowedEdits(with_intent(deck, Intent.of(**options)), {}, [], 1)
        return {allowed.original.labels[each] for each in allowed.cards} & {*LABELS}

    assert editable(lock=[LABELS[0], f"{LABELS[1]}.might"]) == {LABELS[1]}
    assert editable(legendary=[LABELS[1].upper()]) == {LABELS[0]}
    assert editable(lock=["Imp"]) == set()


def test_labels_differ_without_rows_and_across_sheets():
    twins = renamed(cardsim.sample_deck(), ["Imp", "Imp"])
    assert twins.with_values({"Imp#2": {"speed": 99}}).cards[1].values[1] == 99
    load(xlsx(A=[HEADER, ROWS[0]], B=[HEADER, ROWS[1]]), "deck.xlsx", sheet="A")
    shown = json.loads(cli("deck", "deck.xlsx", "--sheet", "A", "--sheet", "B", "--json").out)
    assert [card["label"] for card in shown["cards"][1:]] == ["Imp (A row 2)", "Imp (B row 2)"]


@pytest.mark.parametrize("name", ["figures.csv", "figures.xlsx"])
def test_the_sheet_has_a_row_for_each_of_the_designers(deck, name):
    cards = json.loads(run("cards", "--out", name, "--json").out)["cards"]
    if name.endswith(".csv"):
        rows = list(csv.DictReader(Path(name).read_text("utf-8-sig").splitlines()))
        assert rows[2]["name"] == "'=1+1"
    else:
        sheet = openpyxl.load_workbook(name)["Cards"]
        header, *rest = sheet.values
        rows = [dict(zip(header, row, strict=True)) for row in rest]
        assert (sheet["A4"].value, sheet["A4"].data_type) == ("=1+1", "s")
    own = [[int(row[key]) for key in ("row", "copies", "might", "effect value")] for row in rows]
    assert own == [[number, *row[3:]] for number, row in enumerate(ROWS, 2)]
    assert float(rows[1]["effect"]) == pytest.approx(cards[2]["effect"], abs=1e-5)
    assert (rows[1]["verdict"], rows[1]["tier"]) == ("strong", "rare")
    assert cardsim.load_deck(name, sheet=1 if "xlsx" in name else None).cards == deck.cards


@pytest.mark.parametrize(("name", "message"), [("deck.csv", "exists"), ("a.ods", ".csv or .xlsx")])
def test_a_bad_path_is_refused_before_any_game(deck, name, message):
    ran = run("cards", "--out", name)
    assert (ran.code, ran.out) == (2, "")
    assert message in ran.err
    assert cardsim.load_deck("deck.csv") == deck
