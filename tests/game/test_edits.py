"""Each kind of edit, on a deck and on the file that it was read from."""

import pickle
import random
from collections import Counter
from pathlib import Path

import openpyxl
import pytest

import cardsim
from cardsim import Card
from cardsim._deck_io.editing.edited_copy import output_path, write_edited
from cardsim._game.deck import apply_edits, card_ids
from cardsim._game.edits import RemoveCard, SetCopies, SetElement, SetValue
from tests.deck_io import sheets
from tests.deck_io.sheets import load

pytestmark = pytest.mark.usefixtures("folder")

# Two different cards are called Imp, and the copies of the first are in two rows.
TABLE = [
    ["name", "element", "a", "b", "qty", "notes"],
    ["Imp", "fire", 1, 2, 2, "small"],
    ["Imp", "fire", 3, 2, 1, "large"],
    ["Eel", "water", 5, 6, 1, "wet"],
    ["Imp", "fire", 1, 2, 1, "again"],
]
IMP, BIG_IMP, EEL = range(3)
DECK = cardsim.Deck([Card(r[0], r[1], r[2:4]) for r in TABLE[1:] for _ in range(r[4])], "ab")
FORMATS = {
    "csv": sheets.text,
    "txt": lambda table: sheets.text(table, " "),
    "json": sheets.as_json,
    "xlsx": lambda table: sheets.xlsx(Cards=table),
}
ELEMENTS = ["fire", "water", "Вода", "hot, dry", '"a" & <b>', "=1+1", "7"]


def random_edits(rng):
    edits = []
    for card in rng.choices([IMP, BIG_IMP, EEL], k=rng.randint(0, 6)):
        value = SetValue(card, rng.choice("ab"), rng.choice([1, 3, -2, 0.5, 1.234]))
        element, copies = SetElement(card, rng.choice(ELEMENTS)), SetCopies(card, rng.randint(1, 5))
        edits.append(rng.choice([value, element, copies]))
    return edits


def pairs_of_edit_lists(count):
    rng = random.Random(0)
    return [(random_edits(rng), random_edits(rng)) for _ in range(count)]


def loaded(kind, table=TABLE, **choices):
    return load(FORMATS[kind](table), f"deck.{kind}", **choices)


def refusal(deck, edit, kind="csv"):
    with pytest.raises(cardsim.InputError) as caught:
        write_edited(deck, [edit], Path(f"new.{kind}"))
    assert not Path(f"new.{kind}").exists()
    return caught.value


def test_each_kind_changes_every_copy_and_no_namesake():
    assert card_ids(DECK) == (IMP, IMP, BIG_IMP, EEL, IMP)
    valued = apply_edits(DECK, [SetValue(IMP, "b", 9)])
    assert [card.values[1] for card in valued.cards] == [9, 9, 2, 6, 9]
    moved = apply_edits(DECK, [SetElement(IMP, "air")])
    assert [card.element for card in moved.cards] == ["air", "air", "fire", "water", "air"]
    counted = apply_edits(DECK, [SetCopies(IMP, 1), SetCopies(BIG_IMP, 0), SetCopies(EEL, 2)])
    assert [card.values[0] for card in counted.cards] == [1, 5, 5]
    assert card_ids(counted) == (IMP, EEL, EEL)


def test_namesakes_that_an_edit_makes_equal_stay_apart():
    alike = DECK.with_values({"Imp": {"a": 1}}).with_die(["a"]).with_rules(cardsim.Rules())
    assert alike.cards[1] == alike.cards[2]
    again = apply_edits(pickle.loads(pickle.dumps(alike)), [SetValue(BIG_IMP, "a", 3)])
    assert again.cards == DECK.cards
    assert card_ids(alike.without("Eel")) == (0, 0, 0, 0)


@pytest.mark.parametrize(
    ("edits", "message"),
    [
        ([SetValue(3, "a", 1)], "no card with the id 3"),
        ([RemoveCard(EEL), SetValue(EEL, "a", 1)], "no card with the id 2"),
        ([SetValue(EEL, "c", 1)], "no attribute 'c'"),
        ([SetValue(EEL, "a", "1")], "is not a number"),
        ([SetElement(EEL, " ")], "element must be text"),
        ([SetCopies(EEL, -1)], "from 0 to 4096"),
        ([SetCopies(EEL, 4096)], "cards must be .* not 4100"),
    ],
)
def test_an_impossible_edit_is_refused(edits, message):
    with pytest.raises(cardsim.InputError, match=message):
        apply_edits(DECK, edits)


def test_a_card_ends_as_its_own_last_edits_say_in_one_step_or_two():
    for first, second in pairs_of_edit_lists(200):
        check_last_edits_hold(first, second)


def check_last_edits_hold(first, second):
    expected = {card: TABLE[card + 1][:4] for card in (IMP, BIG_IMP, EEL)}
    counts = Counter(card_ids(DECK))
    for edit in first + second:
        if isinstance(edit, SetCopies):
            counts[edit.card] = edit.copies
        elif isinstance(edit, SetElement):
            expected[edit.card][1] = edit.element
        else:
            expected[edit.card][TABLE[0].index(edit.attribute)] = edit.value
    deck = apply_edits(apply_edits(DECK, first), second)
    assert deck == apply_edits(DECK, first + second)
    assert Counter(card_ids(deck)) == counts
    assert deck.cards == tuple(Card(*expected[n][:2], expected[n][2:]) for n in card_ids(deck))


@pytest.mark.parametrize("kind", FORMATS)
def test_the_edited_file_is_the_edited_deck(kind):
    read = loaded(kind)
    for number, (earlier, edits) in enumerate(pairs_of_edit_lists(40)):
        deck, out = apply_edits(read, earlier), Path(f"new{number}.toml")
        write_edited(deck, edits, out)
        again, edited = cardsim.load_deck(out), apply_edits(deck, edits)
        assert again == edited
        assert [card.row for card in again.cards] == [card.row for card in edited.cards]


@pytest.mark.parametrize("kind", FORMATS)
@pytest.mark.parametrize(
    ("edit", "cells"),
    [
        (SetValue(BIG_IMP, "a", 1), {(2, 2): 1}),
        (SetElement(IMP, "hot, dry"), {(1, 1): "hot, dry", (4, 1): "hot, dry"}),
        (SetCopies(IMP, 5), {(4, 4): 3}),
        (SetCopies(IMP, 1), {(1, 4): 1, (4, 4): 0}),
        (SetCopies(EEL, 0), {(3, 4): 0}),
    ],
)
def test_an_edit_changes_its_own_cells_and_no_others(kind, edit, cells):
    table = [[cells.get((r, c), old) for c, old in enumerate(row)] for r, row in enumerate(TABLE)]
    out = Path(f"new.{kind}")
    notes = write_edited(loaded(kind), [edit], out)
    assert [each.code for each in notes] == ["editing.marked"] * (kind == "xlsx")
    if kind == "xlsx":
        assert [list(row) for row in openpyxl.load_workbook(out).active.values] == table
    else:
        assert out.read_bytes().decode() == FORMATS[kind](table)


@pytest.mark.parametrize("kind", FORMATS)
@pytest.mark.parametrize(
    ("choices", "edit", "code"),
    [
        ({"no_elements": True}, SetElement(0, "air"), "editing.locked"),
        ({"name": 1, "element": 1}, SetElement(EEL, "air"), "editing.locked"),
        ({"no_elements": True}, SetCopies(0, 2), "editing.locked"),
        ({}, SetElement(EEL, "FIRE"), "editing.would_not_read_back"),
    ],
)
def test_an_edit_that_the_file_cannot_hold_is_refused(kind, choices, edit, code):
    error = refusal(loaded(kind, **choices), edit, kind)
    assert (error.message.code, f"deck.{kind}" in str(error)) == (code, True)


def test_a_column_that_does_not_count_copies_is_not_given_them():
    write_edited(loaded("csv", no_copies=True), [SetCopies(EEL, 2)], Path("new.csv"))
    header, *rows = Path("new.csv").read_text().splitlines()
    assert (header, rows[EEL]) == ("name,element,a,b,qty,notes,copies", "Eel,water,5,6,1,wet,2")


def test_an_element_must_suit_the_files_encoding():
    deck = load(sheets.text(TABLE).replace("Eel", "Café Eel").encode("cp1252"), encoding="cp1252")
    assert "'Вода' cannot be written in cp1252" in str(refusal(deck, SetElement(EEL, "Вода")))


def test_an_element_or_copies_that_is_a_formula_is_locked():
    table = [[*row] for row in TABLE]
    table[3][1], table[3][4] = '="water"', "=1+0"
    content = sheets.stored(sheets.xlsx(Cards=table), B4="water", E4=1)
    deck = load(content, "deck.xlsx")
    for edit, title in ((SetElement(EEL, "air"), "element"), (SetCopies(EEL, 2), "qty")):
        assert f"The {title} of 'Eel' cannot be changed" in str(refusal(deck, edit, "xlsx"))


def test_a_deck_follows_its_file_through_edits_and_no_further():
    edited = apply_edits(loaded("csv"), [SetCopies(IMP, 1), SetElement(EEL, "air")])
    assert output_path(edited, Path("new.csv"))[1] == []
    fewer = apply_edits(edited.without("Eel"), [SetCopies(IMP, 2)])
    out, notes = output_path(fewer, Path("new.csv"))
    assert [note.code for note in notes] == ["editing.plain_table"]
    write_edited(fewer, [SetElement(BIG_IMP, "air")], out)
    assert out.read_text() == (
        "name,element,a,b,notes\nImp,fire,1,2,small\nImp,fire,1,2,small\nImp,air,3,2,large\n"
    )
