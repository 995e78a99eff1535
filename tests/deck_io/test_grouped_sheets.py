"""Sheets with subtotals, running numbers, formula columns and side tables: read, and copied."""

import io
from pathlib import Path

import openpyxl
import pytest
import xlsxwriter
from hypothesis import HealthCheck, Phase, given, settings, strategies as st

import cardsim
from cardsim._deck_io.editing.edited_copy import write_edited
from cardsim._game.edits import RemoveCard, SetCopies, SetName, SetValue
from tests.deck_io import sheets
from tests.deck_io.sheets import load
from tests.deck_io.test_workbook_copies import libreoffice, new_card

pytestmark = pytest.mark.usefixtures("folder")

ELEMENTS = ("fire", "ice", "air")
HEADER = ["name", "element", "might", "odds"]
CARDS = [
    ["Imp", "fire", 10, 31],
    ["Newt", "fire", 20, 12],
    ["Eel", "ice", 30, 53],
    ["Yeti", "ice", 40, 24],
    ["Owl", "air", 50, 45],
    ["Roc", "air", 60, 16],
]


def factions(sizes):
    """A block and a subtotal for each element. Numbers and sums run on from card to card."""
    table, above, subtotals = [["no", *HEADER, "so far", "rival"]], None, []
    for element, size in zip(ELEMENTS, sizes, strict=True):
        top = len(table) + 1
        for row in range(top, top + size):
            card = row - 2 - len(subtotals)
            counts = (f"=A{above}+1", f"=F{above}+D{row}") if above else (101, f"=D{row}")
            rival = f"=B{above}" if card == 1 else None
            table.append([counts[0], f"card{card}", element, 2**card, 5, counts[1], rival])
            above = row
        table.append([None, f"{element} total", None, f"=SUM(D{top}:D{above})"])
        subtotals.append(f"D{len(table)}")
    return sheets.xlsx(Cards=[*table, [None, "Total", None, "=" + "+".join(subtotals)]])


@st.composite
def cases(draw):
    """The size of each block, the cards that go, and the elements of the new ones."""
    sizes = draw(st.lists(st.integers(1, 3), min_size=3, max_size=3))
    removed = draw(st.sets(st.integers(0, sum(sizes) - 1), max_size=sum(sizes) - 1))
    return sizes, removed, draw(st.lists(st.sampled_from(ELEMENTS), max_size=3))


def copy_with(source, case, out):
    _, removed, added = case
    deck = cardsim.load_deck(source, attributes=["might", "odds"], notes=id)
    new = [new_card(number, element, (1000 + number, 5)) for number, element in enumerate(added)]
    write_edited(deck, [*map(RemoveCard, removed), *new], Path(out))


def check_factions(path, case):
    sizes, removed, added = case
    elements = [element for element, size in zip(ELEMENTS, sizes, strict=True) for _ in range(size)]
    cards = [(f"card{card}", element, 2**card) for card, element in enumerate(elements)]
    cards = [card for number, card in enumerate(cards) if number not in removed]
    cards += [(f"new{number}", element, 1000 + number) for number, element in enumerate(added)]
    expected, number, so_far = [], 100, 0
    for element in ELEMENTS:
        block = [card for card in cards if card[1] == element]
        for name, _, might in block:
            number, so_far = number + 1, so_far + might
            expected.append((number, name, element, might, 5, so_far))
        expected.append((None, f"{element} total", None, sum(c[2] for c in block), None, None))
    expected.append((None, "Total", None, so_far, None, None))
    _, *rows = filter(any, openpyxl.load_workbook(path, data_only=True).active.values)
    assert [row[:6] for row in rows] == expected
    rivals = {row[1]: row[6] for row in rows if row[6] not in (None, "#REF!")}
    assert rivals == ({} if removed & {0, 1} else {"card1": "card0"})


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(cases())
def test_subtotals_and_running_numbers_stay_right(tmp_path_factory, case):
    folder = tmp_path_factory.mktemp("case")
    (folder / "old.xlsx").write_bytes(factions(case[0]))
    copy_with(folder / "old.xlsx", (case[0], case[1], [*case[2], "ice"]), folder / "new.xlsx")
    check_factions(folder / "new.xlsx", (case[0], case[1], [*case[2], "ice"]))


@pytest.mark.integration
@pytest.mark.parametrize("suffix", ["xlsx", "ods"])
def test_libreoffice_finds_every_subtotal_and_running_number_right(suffix):
    drawn = [([2, 2, 2], {2, 3}, []), ([1, 2, 1], {0, 1}, ["air", "fire"])]

    @settings(max_examples=20, phases=[Phase.generate])
    @given(cases())
    def draw(case):
        drawn.append(case)

    draw()
    originals = [Path(f"old{number}.xlsx") for number in range(len(drawn))]
    copies = [f"new{number}.{suffix}" for number in range(len(drawn))]
    for path, case in zip(originals, drawn, strict=True):
        path.write_bytes(factions(case[0]))
    saved = libreoffice(originals, suffix, "saved")
    for source, case, copy in zip(saved, drawn, copies, strict=True):
        copy_with(source, case, copy)
    for opened, case in zip(libreoffice(copies, "xlsx", "opened"), drawn, strict=True):
        check_factions(opened, case)


def copied(content, *edits, **choices):
    """The formulas and the stored values of the copy's first sheet, and the notes."""
    content = content if isinstance(content, bytes) else sheets.xlsx(Cards=content)
    notes = write_edited(load(content, "deck.xlsx", **choices), edits, Path("new.xlsx"))
    formulas, values = (
        list(openpyxl.load_workbook("new.xlsx", data_only=stored).active.values)
        for stored in (False, True)
    )
    return formulas, values, " ".join(map(str, notes))


def test_the_subtotal_of_a_removed_faction_is_zero():
    Path("old.xlsx").write_bytes(factions([2, 2, 2]))
    copy_with("old.xlsx", case := ([2, 2, 2], {2, 3}, []), "new.xlsx")
    check_factions("new.xlsx", case)


def test_a_formula_that_named_a_removed_card_names_no_other():
    table = [[*HEADER, "evolves from"], *([*card] for card in CARDS)]
    for row in (3, 5, 7):
        table[row - 1].append(f"=A{row - 1}")
    formulas, _, notes = copied(table, RemoveCard(2), new_card(0, "air"))
    assert [row[4] for row in formulas[1:]] == [None, "=A2", "=#REF!", None, "=A5", None]
    assert "Mend them in Cards!E4." in notes


def test_a_value_that_came_from_a_removed_card_is_kept():
    table = [HEADER, *CARDS[:2], ["Eel", "ice", "=C3+1", 53], *CARDS[3:]]
    assert copied(table, RemoveCard(1))[0][2] == ("Eel", "ice", 21, 53)


def test_a_new_card_keeps_the_formula_of_an_attribute():
    table = [[*HEADER, "power"], *([*card, f"=C{n}*2+D{n}"] for n, card in enumerate(CARDS, 2))]
    formulas, values, _ = copied(table, new_card(0, "ice", (9, 3, 15)))
    assert (formulas[5], values[5][4]) == (("new0", "ice", 9, 3, "=C6*2+D6"), 21)


def test_a_new_card_joins_its_tier_and_its_typed_subtotal_in_a_text():
    text = "name,element,tier,might\nA,fire,rare,1\nB,ice,rare,2\nSubtotal,,,3\n"
    text += "C,fire,epic,4\nD,ice,epic,8\nSubtotal,,,12\nTotal,,,15\n"
    card = new_card(0, "fire", [16])
    rare = type(card)(card.row._replace(tier="rare"))
    write_edited(load(text), [rare], Path("new.csv"))
    assert Path("new.csv").read_text() == text.replace(
        "B,ice,rare,2\nSubtotal,,,3", "new0,fire,rare,16\nB,ice,rare,2\nSubtotal,,,19"
    ).replace(",15", ",31")


def test_a_total_above_the_header_stays_right():
    table = [["Cards", None, None, None, 12], ["Version", None, None, None, 2], [*HEADER, "copies"]]
    _, values, _ = copied([*table, *([*card, 2] for card in CARDS)], SetCopies(0, 5))
    assert [row[4] for row in values[:2]] == [15, 2]


def test_structured_references_are_calculated():
    book = xlsxwriter.Workbook(content := io.BytesIO())
    sheet = book.add_worksheet("Ann's cards")
    columns = [{"header": title} for title in [*HEADER, "# [sum]"]]
    columns[0]["total_string"], columns[2]["total_function"] = "Total", "sum"
    columns[4] |= {"formula": "=SUM(Deck[[#This Row],[might]:[odds]])", "total_function": "max"}
    sheet.add_table("A1:E8", {"name": "Deck", "columns": columns, "total_row": True, "data": CARDS})
    sums = [
        "=Deck[[#Totals],[might]]",
        '=VLOOKUP("Imp",Deck,5,0)',
        '="Deck[odds]"&ROWS(Deck[#All])',
    ]
    book.add_worksheet("Sums").write_row("A1", sums)
    book.close()
    edit = SetValue(0, "might", 100)
    _, values, notes = copied(content.getvalue(), edit, attributes=["might", "odds"])
    assert (values[1][4], values[7]) == (131, ("Total", None, 300, None, 131))
    assert list(openpyxl.load_workbook("new.xlsx", data_only=True)["Sums"].values) == [
        (300, 131, "Deck[odds]8")
    ]
    assert "blank" not in notes


@pytest.mark.parametrize(
    ("number_format", "values", "shown"),
    [
        (r"\+0;\-0;0", [3, -3, 0], ["+3", "-3", "0"]),
        ("+0%;-0%", [0.25, -0.05, 1], ["+25%", "-5%", "+100%"]),
        (r"\$#,##0.00", [1144.05, 5, 1e6], ["$1,144.05", "$5.00", "$1,000,000.00"]),
        ("0.000", [1986, 5, 0.5], ["1986.000", "5.000", "0.500"]),
        ('[>=1000]0.0," t";0" kg"', [1040, 760, 0.5], ["1040 kg", "760 kg", "0.5 kg"]),
    ],
)
def test_a_workbooks_signs_and_separators_are_shown(number_format, values, shown):
    table = [HEADER[:3], *([*card[:2], value] for card, value in zip(CARDS, values, strict=False))]
    deck = load(sheets.formatted(table, {2: number_format}), "deck.xlsx")
    assert [text for (text,) in sheets.shown(deck)] == shown


@pytest.mark.parametrize(
    "typed", [["3,30 m", "1.200,50 m"], ["1 200,5", "7,5"], ["+3", "-2"], ["1,200.5", "12,000.5"]]
)
def test_typed_marks_are_shown(typed):
    table = [HEADER[:3], *([*card[:2], text] for card, text in zip(CARDS, typed, strict=False))]
    deck = load(sheets.text(table, ";"))
    assert [text.replace("−", "-") for (text,) in sheets.shown(deck)] == typed


def test_a_percentage_that_lost_its_format_is_named():
    table = [HEADER, *([*card[:3], card[3] / 100] for card in CARDS)]
    book = openpyxl.load_workbook(io.BytesIO(sheets.formatted(table, {3: "0%"})))
    book.active["D7"].number_format = "General"
    book.save("deck.xlsx")
    with pytest.raises(cardsim.InputError, match=r"(?s)D7.*'0.16'.*column \(%\).*one format"):
        cardsim.load_deck("deck.xlsx")


@pytest.mark.parametrize("label", ["Totale", "Razem", "Yhteensä", 6])
def test_a_row_of_sums_is_a_total_whatever_it_is_called(label):
    deck = load(sheets.xlsx(Cards=[HEADER, *CARDS, [label, None, 210, 181]]), "deck.xlsx")
    assert len(deck) == 6


def test_a_total_may_count_the_names_and_average_a_column():
    table = [["id", *HEADER], *([n, *card] for n, card in enumerate(CARDS, 1))]
    assert len(load(sheets.xlsx(Cards=[*table, ["Total", 6, None, 210, 30]]), "deck.xlsx")) == 6


@pytest.mark.parametrize("titles", [["Legend", "Count"], ["Element", "Cards"]])
def test_a_side_table_is_left_out_and_outlives_edits(titles):
    table = [[*HEADER, None, *titles], *([*card] for card in CARDS)]
    for row, element in zip(table[1:], ELEMENTS, strict=False):
        row += [None, element, 2]
    assert load(sheets.xlsx(Cards=table), "deck.xlsx", blank_zero=True).die == ("might", "odds")
    copied(table, SetCopies(5, 2))
    content = Path("new.xlsx").read_bytes()
    Path("new.xlsx").unlink()
    assert copied(content, RemoveCard(0))[1][1] == (None, None, None, None, None, "fire", 2, None)


def test_a_deck_that_was_read_with_no_copies_can_be_given_them():
    _, values, notes = copied([HEADER, *CARDS], SetCopies(0, 0), no_copies=True)
    assert [row[4] for row in values[:3]] == ["copies", 0, 1]
    assert "no_copies" not in notes


def test_a_summary_by_element_is_not_offered_as_cards():
    summary = [["Element", "Cards"], *([element, 2] for element in ELEMENTS)]
    assert len(load(sheets.xlsx(Summary=summary, Cards=[HEADER, *CARDS]), "deck.xlsx")) == 6


def test_a_card_with_no_copies_is_told_by_its_name(capsys):
    table = [["id", *HEADER, "copies"], *([n, *card, n] for n, card in enumerate(CARDS))]
    load(sheets.text(table))
    assert "row 2 (beginning 'Imp'): 0 copies" in capsys.readouterr().err


def test_an_error_in_a_copy_names_no_folder():
    deck = load(sheets.text(sheets.TABLE).encode("cp1252"), encoding="cp1252")
    with pytest.raises(cardsim.InputError, match=r"^deck.csv: The letters 'Ż'"):
        write_edited(deck, [SetName(0, "Żmija")], Path("new.csv"))


def test_a_scaled_number_in_an_ods_is_shown_in_full():
    content = sheets.ods(Cards=[HEADER[:3], ["Imp", "fire", 9100], ["Eel", "ice", 20]])
    deck = load(sheets.edited(content, b">9100<", b">9.1k<"), "deck.ods")
    assert sheets.shown(deck) == [["9100"], ["20"]]
