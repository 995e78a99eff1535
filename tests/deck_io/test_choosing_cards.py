"""Several sheets, `where` and `skip_blank` give just the cards meant, and say what is left out."""

import re
from pathlib import Path

import pytest

import cardsim
from tests.deck_io.sheets import DECK, HEADER, ROWS, TABLE, as_json, load, ods, text, xls, xlsx
from tests.support import cli

pytestmark = pytest.mark.usefixtures("folder")

SETS = [
    [*HEADER, "Set", "Wave", "luck"],
    *([*row, "Base", 1, None] for row in ROWS[:2]),
    ["Yeti", "ice", "soon", None, "Winter", 2, 4],
    *([*row, "base ", 1.0, None] for row in ROWS[2:]),
    ["Elf", "ice", 1, 1, "Promo", 3, 5],
]


@pytest.mark.parametrize("save", [xlsx, xls, ods])
def test_sheets_make_one_deck_with_columns_matched_by_header(save):
    extras = [["My extras"], ["SPEED", "notes", "Element", "name", "strength"]]
    extras += [
        [speed, "new", element, name, strength] for name, element, strength, speed in ROWS[2:]
    ]
    content = save(Extras=extras, Old=TABLE, Core=[*TABLE[:3], [None, None, 2, 1207.5]])
    deck = load(content, sheet=["core", 1])
    assert deck == DECK
    assert [(card.sheet, card.row) for card in deck.cards][1:3] == [("Core", 3), ("Extras", 3)]
    ran = cli("deck", "deck.csv", "--sheet", "Core", "--sheet", "Extras", "--out", "both.toml")
    assert "Left out row 4 of Core (beginning '2'): a total" in ran.out
    assert cardsim.load_deck("both.toml") == DECK
    assert len(cardsim.load_deck("both.toml", sheet="Extras")) == 2


@pytest.mark.parametrize(
    ("second", "message"),
    [
        (
            [HEADER[::-1], ["x", 1, "fire", "Ox"]],
            "row 2 of B, speed (cell A2): 'x' is not a number",
        ),
        ([HEADER[:3], ["Ox", "fire", 1]], "The sheet 'B' has no column speed"),
        ([[*HEADER[:3], "sped"], ["Ox", "fire", 1, 1]], "The sheet 'A' has no column sped"),
        ([HEADER], "Sheet 'B': It has no cards"),
    ],
)
def test_a_fault_is_traced_to_its_sheet(second, message):
    with pytest.raises(cardsim.InputError, match=re.escape(message)):
        load(xlsx(A=TABLE, B=second), sheet=["A", "B"], blank_zero=True, skip_blank=True)


def test_a_sheet_counts_once_and_may_lack_copies(capsys):
    content = xlsx(A=[[*HEADER, "qty"], [*ROWS[0], 3]], B=[HEADER, ROWS[1]])
    assert len(load(content, sheet=["A", "B"])) == 4
    assert "'B' has no column qty" in capsys.readouterr().err
    assert len(load(content, sheet=["A", 1])) == 3


@pytest.mark.parametrize("save", [text, as_json, lambda table: xlsx(S=table)])
@pytest.mark.parametrize("where", [{"set": "BASE", "Wave": [1, 3]}, ["6=1", "Set = base"]])
def test_where_keeps_matching_cards_and_does_not_judge_the_others(save, where, capsys):
    assert load(save(SETS), where=where) == DECK
    account = capsys.readouterr().err
    assert re.search("Left out 2 rows by where=.*: Yeti and Elf", account)
    assert "Under Set, those rows have Winter (1) and Promo (1)" in account
    assert "Wave (it chooses the cards)" in account


def test_values_for_one_column_are_alternatives():
    Path("deck.csv").write_text(text(SETS), "utf-8")
    flags = ["--where", "Set=Base", "--where", "Set=Promo", "--attributes", "strength,Wave"]
    assert cli("deck", "deck.csv", *flags, "--out", "some.toml").code == 0
    deck = cardsim.load_deck("some.toml")
    assert [card.values[1] for card in deck.cards] == [1, 1, 1, 1, 3]
    assert len(load(text(SETS), where="luck=", attributes=HEADER[2:])) == 4


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ("Set=Bsae", "No card has 'Bsae' under Set. Did you mean 'Base'?"),
        ("Sett=Base", "no column 'Sett'"),
        ("Set!=Promo", "that it must equal"),
        ("Base", "a column and a value"),
        (["Set=Promo", "Wave=1"], "No card meets all"),
        (3, "a column and a value"),
    ],
)
def test_a_condition_that_cannot_be_meant_is_refused(where, message):
    with pytest.raises(cardsim.InputError, match=re.escape(message)):
        load(text(SETS), where=where)


def test_blanks_where_cards_are_chosen_get_a_warning(capsys):
    merged = [[*HEADER, "Set"], [*ROWS[0], "Base"], *ROWS[1:]]
    assert len(load(xlsx(S=merged), where="Set=Base")) == 1
    assert "Warning: 3 of those rows are blank under Set" in capsys.readouterr().err


def test_sheets_may_use_different_words_for_one_role():
    content = xlsx(
        A=[[*HEADER, "Qty"], [*ROWS[0], 3]], B=[["Назва", *HEADER[1:], "Copies"], [*ROWS[1], 2]]
    )
    assert [card.name for card in load(content, sheet=[1, 2]).cards] == ["Imp"] * 3 + [
        "Old Eel"
    ] * 2


def test_cards_without_values_are_skipped_only_on_request(capsys):
    content = text(
        [*TABLE[:2], ["Yeti", "ice", None, None], *TABLE[2:], ["Elf", "ice", "-", "TBD"]]
    )
    with pytest.raises(cardsim.InputError, match="skip_blank=True"):
        load(content)
    assert load(content, skip_blank=True) == DECK
    assert "2 rows with no values yet: Yeti and Elf" in capsys.readouterr().err
    half_done = content + "Ox,fire,4,\n"
    with pytest.raises(cardsim.InputError, match="1 problem:\n  row 8, speed: blank"):
        load(half_done, skip_blank=True)
    deck = load(half_done, skip_blank=True, blank_zero=True)
    assert deck == DECK.with_cards(cardsim.Card("Ox", "fire", [4, 0]))


def test_a_description_of_format_1_opens_and_one_may_hold_a_table_of_conditions():
    Path("deck.csv").write_text(text(SETS), "utf-8")
    start = 'file = "deck.csv"\nattributes = ["strength", "speed"]\n'
    assert load(f'format = 2\n{start}[where]\nSet = "Base"', "new.toml") == DECK
    Path("deck.csv").write_bytes(xlsx(Old=TABLE[:2], New=TABLE))
    assert load(f'format = 1\n{start}sheet = "New"\n[rules]\n', "old.toml") == DECK
