"""What could be misread in silence is read rightly, or stops the reading with a way forward."""

import io
import re
import shlex
from decimal import Decimal

import pytest
import xlsxwriter

import cardsim
from tests.deck_io.sheets import edited, formatted, load, ods, shown, text, xls, xlsx
from tests.support import cli

pytestmark = pytest.mark.usefixtures("folder")

HEADER = ["name", "element", "attack", "defence"]
NAMES = "Imp Newt Moth Fox Ant Bee Eel Crab Heron Mole"
ROWS = [
    [name, "fire" if number < 6 else "water", number * 7 % 9 + 1, number * 4 % 9 + 1]
    for number, name in enumerate(NAMES.split())
]
DECK = cardsim.Deck([cardsim.Card(*row[:2], row[2:]) for row in ROWS], HEADER[2:])


def with_column(title, values):
    return [[*row, value] for row, value in zip([HEADER, *ROWS], [title, *values], strict=True)]


def advised_flags(content):
    """Those of each way forward that the refusal offers."""
    with pytest.raises(cardsim.InputError):
        load(content)
    offered = re.split(r"(?i)\badd |as in ", cli("deck", "deck.csv").err)[-1]
    return [shlex.split(flags) for flags in offered.strip().rstrip(".").split(" or ")]


@pytest.mark.parametrize("stored", [0, 99])
def test_formulas_that_a_script_saved_are_calculated(stored):
    book = xlsxwriter.Workbook(content := io.BytesIO())
    sheet = book.add_worksheet()
    sheet.write_row(0, 0, HEADER)
    for row, (name, element, attack, defence) in enumerate(ROWS, 1):
        sheet.write_formula(row, 0, f'="{name[0]}"&"{name[1:]}"', None, stored)
        sheet.write_row(row, 1, [element, None, defence])
        sheet.write_formula(row, 2, f"=D{row + 1}+{attack - defence}", None, stored)
    book.close()
    assert load(content.getvalue()) == DECK


def test_a_zero_that_a_script_stored_for_a_formula_we_cannot_calculate_is_refused():
    content = xlsx(Cards=with_column("luck", ["=MY_MACRO()"] * 10))
    with pytest.raises(cardsim.InputError, match="a formula without its value"):
        load(edited(content, b"</f>", b"</f><v>0</v>"))


def test_a_percentage_is_the_same_in_every_format():
    percents = [7, 10, 29, 57, 12.5, 100, 0, 35, 14, 58]
    table = with_column("hit", [percent / 100 for percent in percents])
    in_ods = ods(Cards=table)
    for percent in percents:
        value = f'office:value="{percent / 100}"><text:p>'
        old, new = f'"float" {value}{percent / 100}<', f'"percentage" {value}{percent:.1f}%<'
        in_ods = edited(in_ods, old.encode(), new.encode())
    typed = text(with_column("hit", [f"{percent:.1f}%" for percent in percents]))
    for content in (typed, in_ods, *(formatted(table, {4: "0.0%"}, save) for save in (xlsx, xls))):
        deck = load(content)
        assert [card.values[2] for card in deck.cards] == percents
        assert shown(deck)[4][2] == "12.5%"


def test_percentages_among_plain_numbers_are_refused():
    table = with_column("hit", [0.1] * 10)
    content = edited(formatted(table, {4: "0%"}), b'<c r="E3" s="1"', b'<c r="E3"')
    with pytest.raises(cardsim.InputError, match=r"cell E3\): '0.1' is not"):
        load(content)


@pytest.mark.parametrize(
    ("number_format", "stored", "value", "face"),
    [
        ("0", 10 / 3, "3.333333", "3"),
        ("0", 2.5, "2.5", "3"),
        ("0.00", 3, "3", "3.00"),
        ('0" km/h"', 150, "150", "150 km/h"),
        (r"0.0\ \k\g;[Red]-0.0", 2, "2", "2.0 kg"),
        ('General" m"', 1.25, "1.25", "1.25 m"),
        ('0"%"', 12, "12", "12%"),
        ('"$"#,##0.00_)', -5, "-5", "-$5.00"),
        ("#,##0 [$€-407]", 7, "7", "7 €"),
        ('0,"k"', 5000, "5000", "5000"),
        ("0.00E+00", 1250, "1250", "1250"),
    ],
)
def test_a_card_shows_a_value_as_the_sheet_does(number_format, stored, value, face):
    deck = load(formatted([HEADER[:3], ["Imp", "fire", stored]], {2: number_format}))
    assert (deck.cards[0].values, shown(deck)) == ((Decimal(value),), [[face]])


@pytest.mark.parametrize("name", ["Mean Goblin", "Max the Dog", "Max", "Total Eclipse"])
@pytest.mark.parametrize("place", [3, 10])
def test_a_card_without_its_element_is_no_row_of_totals(name, place):
    table = [HEADER, *ROWS[:place], [name, "", 2, 7], *ROWS[place:]]
    with pytest.raises(cardsim.InputError, match=f"row {place + 2}, element: blank"):
        load(text(table))


@pytest.mark.parametrize(
    "row", [["Mean value", "", 4.6, 4.6], ["Max", "", 9, 9], ["Total points", "", 50, 50]]
)
def test_a_row_whose_values_sum_up_the_cards_is_left_out(row):
    assert load(text([HEADER, *ROWS, row])) == DECK


@pytest.mark.parametrize("typo", ["frie", "fir", "firee", "fíre", "fіre"])
def test_a_slip_in_an_element_stops_the_reading_unless_it_is_meant(typo):
    content = text([HEADER, *ROWS, ["Ox", typo, 1, 1]])
    assert advised_flags(content) == [["--meant", typo]]
    deck = load(content, meant=[typo])
    cardsim.save_deck(deck, "again.csv")
    assert cardsim.load_deck("again.csv") == cardsim.load_deck(deck.to_frame()) == deck
    assert deck.elements == ("fire", "water", typo)


@pytest.mark.parametrize(("usual", "rare"), [("earth", "death"), ("Team A", "Team B")])
def test_a_small_element_that_is_no_slip_is_read(usual, rare):
    assert rare in load(text([HEADER, *ROWS, ["Ox", rare, 1, 1]]).replace("fire", usual)).elements


@pytest.mark.parametrize("title", ["Collector Number", "Kartennummer", "Lp.", "S.No", "might"])
@pytest.mark.parametrize("numbers", [range(1, 11), [101, 102, 103, 105, 106, *range(110, 115)]])
def test_a_column_that_counts_up_is_asked_about(title, numbers):
    played, left_out = advised_flags(text(with_column(title, numbers)))
    assert cardsim.load_deck("deck.csv", attributes=left_out[1]) == DECK
    assert cardsim.load_deck("deck.csv", attributes=played[1]).die[-1] == title


@pytest.mark.parametrize(
    "title", ["# of cards", "cardCount::INTERNAL", "How many", "cardTypeCount", "Set no", "Kpl"]
)
def test_a_column_that_looks_like_copies_is_asked_about(title):
    as_copies, _ = advised_flags(text(with_column(title, [1, 2, 3] * 3 + [1])))
    assert len(cardsim.load_deck("deck.csv", copies=as_copies[1])) == 19


@pytest.mark.parametrize(
    ("title", "values"),
    [
        ("price", [f"${number}" for number in range(5, 15)]),
        ("value", [*range(1, 7), *range(1, 5)]),
        ("Kill count", [14, 2, 0, 31, 5] * 2),
        ("Luck", [1, 2, 3] * 3 + [1]),
        ("Horns", [0, 1, 2] * 3 + [1]),
        ("Charm", [5] * 9 + [6]),
    ],
)
def test_an_ordinary_attribute_is_not_asked_about(title, values):
    assert load(text(with_column(title, values))).die[-1] == title


@pytest.mark.parametrize("words", ["Guard.\nCosts 1,000 gold.", "Roll:\n1,2 miss\n3,4 hit"])
def test_text_may_have_several_lines_and_numbers(words):
    assert load(text(with_column("text", [words] * 10))) == DECK


def test_the_example_for_a_missing_header_fits_the_rows():
    rows = [
        [number, f"It lives by hill {name}", name, *values, element]
        for number, (name, element, *values) in enumerate(ROWS, 1)
    ]
    assert advised_flags(text(rows)) == [["--name", "3", "--element", "6", "--attributes", "4,5"]]


def test_the_note_on_a_file_is_one_line_unless_something_was_assumed():
    load(xlsx(Cards=[["Draft"], *with_column("notes", "abcdefghij"), ["Total", "", 46, 46]], B=[]))
    note = cli("deck", "deck.csv", "--json").err
    assert note.count("\n") == 1
    assert all(word in note for word in ("10 cards", "defence", "notes", "Draft", "Total"))
    load(text([HEADER, *ROWS, ["Ox", "FIRE", 1, 1]]))
    assert cli("deck", "deck.csv", "--json").err.count("\n") == 2
