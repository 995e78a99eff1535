import io
import json
import pickle
import re
import zipfile
from decimal import Decimal
from pathlib import Path
from xml.etree import ElementTree

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl.utils.cell import coordinate_to_tuple
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.formula import ArrayFormula
from openpyxl.worksheet.table import Table

import cardsim
from cardsim._common.messages import naming
from cardsim._deck_io.editing.edited_copy import locked_values, output_path, write_edited
from cardsim._deck_io.editing.formulas import Address
from cardsim._deck_io.editing.original import Original
from cardsim._deck_io.editing.xlsx_parts import Package
from cardsim._game.deck import apply_edits, card_ids
from cardsim._game.edits import SetValue
from tests.deck_io import sheets
from tests.deck_io.sheets import DECK, HEADER, ROWS, TABLE, load

EDITS = {"Imp": {"speed": 8}, "Newt": {"strength": -2}}
EVERY_CELL = {f"{column}{row}" for column in "CD" for row in range(2, 6)}

pytestmark = pytest.mark.usefixtures("folder")


def rewrite(deck, edits, name):
    out, notes = output_path(deck, Path(name))
    names = dict(zip(card_ids(deck), (card.name for card in deck.cards), strict=True))
    changes = [(card, *edit) for card in names for edit in edits.get(names[card], {}).items()]
    notes += write_edited(deck, [SetValue(*change) for change in changes], out)
    return out, " ".join(map(str, notes))


def members(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def reasons(deck):
    return {key: str(why) for key, why in locked_values(deck).items()}


def outdated_by(deck, sheet, cell, edited=EVERY_CELL, stored=99):
    """The cells of values whose edit takes away, or changes, what that formula has stored."""
    original, outdating = Original(deck._origin), set()
    row, column = coordinate_to_tuple(cell)
    for name in edited:
        card_row, attribute_column = coordinate_to_tuple(name)
        edit = SetValue(card_ids(deck)[card_row - 2], HEADER[attribute_column - 1], 17)
        content = original.copy(apply_edits(deck, [edit]), "new.xlsx").content
        written = Package(content).sheet(sheet).cells[row, column - 1]
        assert written.get("r") == cell
        assert written.find("f") is not None
        if float(written.findtext("v") or "nan") != stored:
            book = ElementTree.fromstring(members(content)["xl/workbook.xml"])
            assert book.find("{*}calcPr").get("fullCalcOnLoad") == "1"
            outdating.add(name)
    return outdating


VALUES = st.lists(st.integers(-(10**7), 10**7), min_size=8, max_size=8)


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(
    old=VALUES,
    new=VALUES,
    changed=st.sets(st.integers(0, 7)),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "windows-1252"]),
    separator=st.sampled_from([",", ";", "\t", "|", " ", ", "]),
    end=st.sampled_from(["\n", "\r\n", "\r"]),
    mark=st.sampled_from(".,"),
    is_quoted=st.booleans(),
    preamble=st.sampled_from(["", "Beasts\n\n", '"Two\nlines"\n']),
)
def test_only_the_edited_values_bytes_change(
    tmp_path_factory, old, new, changed, encoding, separator, end, mark, is_quoted, preamble
):
    def cell(text):
        return f'"{text}"' if is_quoted or separator[0] in text else text

    def content(hundredths):
        numbers = [f"{value / 100:.2f}".replace(".", mark) for value in hundredths]
        rows = [[*row[:2], *numbers[2 * index : 2 * index + 2]] for index, row in enumerate(ROWS)]
        lines = [separator.join(map(cell, row)) for row in [HEADER, *rows]]
        return (
            (preamble + "\n".join([*lines[:3], "", *lines[3:]])).replace("\n", end).encode(encoding)
        )

    folder = tmp_path_factory.mktemp("deck")
    wanted = [new[index] if index in changed else old[index] for index in range(8)]
    # One accent among random numbers is too little to tell a code page by.
    named = {"encoding": encoding} if encoding == "windows-1252" else {}
    deck = load(content(old), folder / "deck.csv", **named)
    values = (Decimal(value) / 100 for value in wanted)
    edits = {row[0]: {name: next(values) for name in HEADER[2:]} for row in ROWS}
    out, _ = rewrite(deck, edits, folder / "new.csv")
    assert out.read_bytes() == content(wanted)
    assert cardsim.load_deck(out, **named) == deck.with_values(edits)
    assert (folder / "deck.csv").read_bytes() == content(old)


@pytest.mark.parametrize(
    ("old", "value", "new"),
    [
        ("2,50", 3, "3,00"),
        ("1\u00a0200", 13000, "13\u00a0000"),
        ("1.200,5", 1300.25, "1.300,25"),
        ("1'200", 900, "900"),
        ("1,234,567", 999999, "999999"),
        ("2", 1.234, "1.2340"),
        ("(5)", -6, "(6)"),
        ("5-", 1, "1"),
        ("−5", -4, "−4"),
        ("'-5", 4, "4"),
        ("+5", 6, "+6"),
        ("007", 12, "012"),
        (".5", 0.25, ".25"),
        ("1.2E3", 1300, "1.3E3"),
        ("2.004E+03", 2005, "2.005E+03"),
        ("１２", 13, "１３"),
        ('" 5 " ', 6, '" 6 " '),
        ("5\0", 16, "16\0"),
    ],
)
def test_the_new_number_is_written_like_the_old(old, value, new):
    form = "sep=;\nname;element;speed\nImp;fire;{}\n=1+1;water;1\n"
    out, _ = rewrite(load(form.format(old)), {"Imp": {"speed": value}}, "new.csv")
    assert out.read_bytes() == form.format(new).encode()


def test_a_code_page_that_was_detected_is_kept():
    before = sheets.text(end="\r\n").encode("cp1252")
    out, _ = rewrite(load(before), {"Café Ox": {"speed": 0.75}}, "new.csv")
    assert out.read_bytes() == before.replace(b"0.25", b"0.75")


def test_columns_lined_up_with_spaces():
    form = "name     element  speed\nOld Eel  water    {}\n  Imp    fire     3  \n"
    out, _ = rewrite(load(form.format(5), "deck.txt"), {"Old Eel": {"speed": 6}}, "new.txt")
    assert out.read_text() == form.format(6)


def test_blanks_and_short_rows_are_filled_and_copies_share_their_row():
    deck = load("name,element,qty,a,b,c\nImp,x,2,,1\nEel,y,1,2\nOx,y,1,1,2,3\n", blank_zero=True)
    out, notes = rewrite(deck, {"Imp": {"a": 4}, "Eel": {"c": 5}}, "new.csv")
    assert out.read_text() == "name,element,qty,a,b,c\nImp,x,2,4,1\nEel,y,1,2,,5\nOx,y,1,1,2,3\n"
    assert "blank_zero=True" in notes
    apart = cardsim.load_deck("deck.csv", blank_zero=True, no_elements=True)
    with pytest.raises(cardsim.InputError, match="share row 2"):
        write_edited(apart, [SetValue(0, "a", 9)], Path("apart.csv"))


def test_json_keeps_its_layout():
    form = """{"v": [1], "cards": [ {"name":"I]}", "element":"x", "a" : %s, "b":%s},
        {"name": "Eel", "element": "y", "a": %s%s } ]}"""
    deck = load(form % ("1.50", '"2,5"', "null", ""), "deck.json", blank_zero=True)
    out, _ = rewrite(deck, {"I]}": {"a": 2, "b": 3.5}, "Eel": {"a": 1, "b": 7}}, "new.json")
    assert out.read_text() == form % ("2.00", '"3,5"', "1", ', "b": 7')


def test_a_typed_total_is_left_behind_and_named():
    table = [[*HEADER, "total"], *([*row, row[2] + row[3]] for row in ROWS)]
    deck = load(sheets.text(table))
    out, notes = rewrite(deck, {"Imp": {"speed": 20}}, "one.csv")
    assert "the column total" in notes
    assert cardsim.load_deck(out).attributes == deck.attributes
    _, notes = rewrite(deck, {row[0]: {"speed": 50} for row in ROWS}, "all.csv")
    assert "attributes=['strength', 'speed']" in notes


def test_a_row_of_totals_is_named_only_if_there_is_one():
    deck = load(sheets.text([*TABLE, ["Total", "", 12, 1209.75]]))
    assert "the row of totals" in rewrite(deck, EDITS, "one.csv")[1]
    deck = load(sheets.text([["Draft"], *TABLE]))
    assert rewrite(deck, EDITS, "two.csv")[1] == ""


def test_a_sheet_that_edits_would_make_unreadable_is_refused_at_once():
    deck = load(sheets.text([*TABLE, ["", "", 12, 1209.75]]))
    with pytest.raises(cardsim.InputError, match="call that row Total"):
        output_path(deck, Path("new.csv"))


def test_a_workbook_changes_only_in_the_edited_cells():
    table = [HEADER, ["Imp", "x", "3,5", None], ["Eel", "y", None, 2], ["Ox", "y", 1, "=2+2"]]
    content = sheets.xlsx(Notes=[["hello"]], Cards=table)
    empty = b"<v />" if b"<v />" in b"".join(members(content).values()) else b"<v></v>"
    content = sheets.edited(content, empty, b"<v>4</v>")
    deck = load(content, "deck.xlsx", blank_zero=True)
    edits = {"Imp": {"strength": 4.5, "speed": 1}, "Eel": {"strength": 6, "speed": 3}}
    out, _ = rewrite(deck, edits, "new.xlsx")
    old, new = members(content), members(out.read_bytes())
    assert [name for name in old if old[name] != new[name]] == [
        "xl/worksheets/sheet2.xml",
        "xl/styles.xml",
    ]
    cells = [cell for row in openpyxl.load_workbook(out)["Cards"] for cell in row]
    assert [cell.coordinate for cell in cells if cell.fill.fill_type] == ["C2", "D2", "C3", "D3"]
    rows = list(openpyxl.load_workbook(out, data_only=True)["Cards"].values)
    assert [row[2:] for row in rows[1:]] == [("4,5", 1), (6, 3), (1, 4)]
    assert reasons(deck) == {(2, 1): "it is a formula"}
    with pytest.raises(cardsim.InputError, match="it is a formula"):
        rewrite(deck, {"Ox": {"speed": 1}}, "other.xlsx")


def workbook_with(formula, sheet="My Cards", rows=TABLE):
    book = openpyxl.load_workbook(io.BytesIO(sheets.xlsx(**{"My Cards": rows, "Sums": []})))
    book["My Cards"].add_table(Table(displayName="Beasts", ref="A1:D5"))
    book.defined_names["Best"] = DefinedName("Best", attr_text="'My Cards'!$D$4")
    book.defined_names["Twice"] = DefinedName("Twice", attr_text="2*Best")
    book[sheet]["H3"] = formula
    content = io.BytesIO()
    book.calculation.fullCalcOnLoad = False
    book.save(content)
    return sheets.stored(content.getvalue(), H3=99)


@pytest.mark.parametrize(
    ("sheet", "formula", "cells"),
    [
        ("My Cards", '=$C$2&"D2"', {"C2"}),
        ("My Cards", "=SUM(C2:D3)", {"C2", "C3", "D2", "D3"}),
        ("My Cards", "=SUM(D:D)", {"D2", "D3", "D4", "D5"}),
        ("My Cards", "=SUM(4:4)", {"C4", "D4"}),
        ("My Cards", '=SUMIF(B2:B3,"fire",C2)', {"C2", "C3"}),
        ("My Cards", "=Beasts[[#This Row],[strength]:[speed]]", {"C3", "D3"}),
        ("My Cards", ArrayFormula("H3:H4", "=C2:C3*2"), {"C2", "C3"}),
        ("My Cards", "=Sums!C2+[1]Other!C2", set()),
        ("Sums", "=C2+'My Cards'!D5", {"D5"}),
        ("Sums", "=SUM('My Cards:Sums'!C3)", {"C3"}),
        ("Sums", "=twice", {"D4"}),
        ("Sums", "=SUM(Beasts[speed])", {"D2", "D3", "D4", "D5"}),
        ("Sums", "=SUM(Beasts)", EVERY_CELL),
        ("Sums", '=INDIRECT("A1")', EVERY_CELL),
        ("My Cards", "=SUM(A1:INDEX(E:E,3))", EVERY_CELL),
    ],
)
def test_no_formula_keeps_a_value_that_an_edit_outdates(sheet, formula, cells):
    deck = load(workbook_with(formula, sheet), "deck.xlsx", attributes=HEADER[2:])
    assert locked_values(deck) == {}
    formulas = Package(Path("deck.xlsx").read_bytes()).formulas()
    for name in EVERY_CELL:
        row, column = coordinate_to_tuple(name)
        stale = formulas.stale([Address("My Cards", row, column - 1)])
        assert ((sheet, 3, 7) in stale) == (name in cells)
    # Writing a file is slow, so it is done for one cell of each kind.
    written = {*sorted(cells)[:1], *sorted(EVERY_CELL - cells)[:1]}
    assert outdated_by(deck, sheet, "H3", written) == cells & written


def test_a_shared_formula_is_outdated_in_each_row_it_is_filled_into():
    content = sheets.xlsx(Cards=[HEADER, [*ROWS[0], "=C2"], [*ROWS[1], "=0"], *ROWS[2:]])
    content = sheets.edited(content, b"<f>C2", b'<f t="shared" si="0" ref="E2:E3">C2')
    content = sheets.edited(content, b"<f>0</f>", b'<f t="shared" si="0"/>')
    deck = load(sheets.stored(content, E2=99, E3=99), "deck.xlsx", attributes=HEADER[2:])
    assert outdated_by(deck, "Cards", "E3") == {"C3"}


def test_a_formula_that_reads_an_outdated_one_is_outdated_too():
    content = sheets.xlsx(Cards=TABLE, Sums=[["=2*Cards!D3", "=A1+1"]])
    deck = load(sheets.stored(content, A1=98, B1=99), "deck.xlsx")
    assert outdated_by(deck, "Sums", "B1") == {"D3"}


def test_a_lock_reaches_copies_in_other_rows():
    rows = [HEADER, [*ROWS[0][:2], "=1+0", ROWS[0][3]], *ROWS[1:], ROWS[0]]
    deck = load(sheets.stored(sheets.xlsx(Cards=rows), C2=ROWS[0][2]), "deck.xlsx")
    assert reasons(deck) == {(0, 0): "it is a formula", (4, 0): "its copy in row 2 is locked"}


def test_formulas_of_an_ods_stay_live():
    formula = b'office:value="99" table:formula="of:=SUM([$Cards.C2:.C3];[.D2])"'
    content = sheets.edited(sheets.ods(Cards=TABLE, Sums=[[99]]), b'office:value="99"', formula)
    assert outdated_by(load(content, "deck.ods"), "Sums", "A1") == {"C2", "C3"}


@pytest.mark.parametrize("kind", ["xls", "ods"])
def test_other_workbooks_become_xlsx_and_text_stays_text(kind):
    names = ["=1+1", "<script>", "[red]"]
    table = [*TABLE, *([name, "fire", 1, 1] for name in names)]
    deck = load(getattr(sheets, kind)(Notes=[["=A2"]], Cards=table), f"deck.{kind}")
    out, notes = rewrite(deck, EDITS, f"new.{kind}")
    assert out == Path("new.xlsx")
    assert ("plain values" in notes) == (kind == "xls")
    assert cardsim.load_deck(out) == deck.with_values(EDITS)
    book = openpyxl.load_workbook(out)
    cells = [book["Notes"]["A1"], *book["Cards"]["A"][5:]]
    assert [(cell.value, cell.data_type) for cell in cells] == [
        (name, "s") for name in ["=A2", *names]
    ]


def test_a_description_gives_a_sheet_with_advice_or_another_description():
    Path("deck.csv").write_bytes(sheets.text().encode())
    deck = load('file = "deck.csv"\ndie = ["speed"]\n[rules]\nhand_size = 4', "deck.toml")
    with naming("flag"):
        assert "--die speed --rule hand_size=4" in rewrite(deck, EDITS, "sheet.csv")[1]
    advised = eval(rewrite(deck, EDITS, "python.csv")[1].split("`")[1])
    assert (advised, advised.rules) == (deck.with_values(EDITS), deck.rules)
    again = cardsim.load_deck(rewrite(deck, EDITS, "new.toml")[0])
    assert (again, again.rules) == (deck.with_values(EDITS), deck.rules)
    assert Path("new.csv").read_bytes() == Path("sheet.csv").read_bytes()


def test_a_deck_without_a_file_is_a_plain_table():
    for number, deck in enumerate([DECK, load(sheets.text()).without("Old Eel")]):
        assert locked_values(deck) == {}
        out, _ = rewrite(deck, EDITS, f"{number}.json")
        assert cardsim.load_deck(out) == deck.with_values(EDITS)


@pytest.mark.parametrize(
    ("name", "message"),
    [("deck.xlsx", "already exists"), ("new.csv", "end in .xlsx"), ("a/b.xlsx", "no folder")],
)
def test_bad_paths_are_refused(name, message):
    with pytest.raises(cardsim.InputError, match=message):
        output_path(load(sheets.xlsx(Cards=TABLE), "deck.xlsx"), Path(name))


def test_a_file_that_changed_meanwhile_is_not_copied():
    deck = load(sheets.text())
    Path("deck.csv").write_bytes(sheets.text(TABLE[:3]).encode())
    with pytest.raises(cardsim.InputError, match="has been changed"):
        write_edited(deck, [], Path("new.csv"))
    assert not Path("new.csv").exists()


def test_the_origin_is_small_and_follows_the_deck():
    deck = load(sheets.text())
    changed = deck.with_values(EDITS).with_die(["speed"]).with_rules(cardsim.Rules(hand_size=4))
    assert pickle.loads(pickle.dumps(changed))._origin.path == Path("deck.csv").absolute()
    assert len(pickle.dumps(deck._origin)) < 1000
    assert (deck, hash(deck)) == (DECK, hash(DECK))


@pytest.mark.parametrize("shape", sheets.JSON_SHAPES)
def test_json_of_any_shape_changes_only_in_the_edited_values(shape):
    before = json.dumps(sheets.JSON_SHAPES[shape], indent=1)
    out, _ = rewrite(load(before, "deck.json"), {"Café Ox": {"speed": 0.75}}, "new.json")
    assert out.read_text() == before.replace("0.25", "0.75")


@pytest.mark.parametrize("save", [sheets.text, sheets.as_json, lambda table: sheets.xlsx(S=table)])
def test_units_are_kept_and_dashes_filled(save):
    def content(*values):
        return save([HEADER, ["Imp", "x", *values[:2]], ["Eel", "x", *values[2:]]])

    name = "deck.xlsx" if isinstance(content(), bytes) else "deck.txt"
    deck = load(content("5 kg", "-", "-", 3), name, blank_zero=True)
    edits = {"Imp": {"strength": 6, "speed": 2}, "Eel": {"strength": 7}}
    out, _ = rewrite(deck, edits, "new-" + name)
    if name == "deck.xlsx":
        rows = [*openpyxl.load_workbook(out).active.values][1:]
        assert [row[2:] for row in rows] == [("6 kg", 2), ("7 kg", 3)]
    else:
        assert out.read_text() == content("6 kg", 2, "7 kg", 3)


def test_a_strict_workbook_stays_strict():
    deck = load(sheets.strict(sheets.xlsx(S=TABLE)), "deck.xlsx")
    out, _ = rewrite(deck, EDITS, "new.xlsx")
    assert cardsim.load_deck(out) == deck.with_values(EDITS)
    assert b"purl.oclc.org" in members(out.read_bytes())["xl/worksheets/sheet1.xml"]


def test_merges_and_repeated_cells_of_an_ods_are_kept():
    spans = b'office:value="99" table:number-rows-spanned="2"'
    repeats = b'office:value="98" table:number-columns-repeated="2"'
    content = sheets.ods(Cards=TABLE, Notes=[[99, 98]])
    content = sheets.edited(content, b'office:value="99"', spans)
    content = sheets.edited(content, b'office:value="98"', repeats)
    notes = openpyxl.load_workbook(rewrite(load(content, "deck.ods"), EDITS, "new.ods")[0])["Notes"]
    assert (str(notes.merged_cells), next(notes.values)) == ("A1:A2", (99, 98, 98))


def test_a_hidden_sheet_stays_hidden():
    deck = load(sheets.hidden(sheets.ods(Old=TABLE[:3], Cards=TABLE), "Old"), "deck.ods")
    book = openpyxl.load_workbook(rewrite(deck, EDITS, "new.ods")[0])
    assert ([sheet.sheet_state for sheet in book], book.active.title) == (
        ["hidden", "visible"],
        "Cards",
    )


@pytest.mark.parametrize("kind", ["xlsx", "ods"])
def test_each_edit_goes_to_its_own_sheet_and_column(kind):
    content = getattr(sheets, kind)(A=TABLE[:3], B=[row[::-1] for row in [HEADER, *ROWS[2:]]])
    deck = load(content, f"deck.{kind}", sheet=["A", "B"])
    out, notes = rewrite(deck, EDITS, "new.xlsx")
    book = openpyxl.load_workbook(out)
    assert (book["A"]["D2"].value, book["B"]["B3"].value) == (8, -2)
    assert "sheet=['A', 'B']" in notes
    assert cardsim.load_deck(out, sheet=["A", "B"]) == deck.with_values(EDITS)


def test_a_formula_is_outdated_by_the_sheet_that_it_reads_only():
    second = [row[::-1] for row in [HEADER, *ROWS[2:]]]
    content = sheets.stored(sheets.xlsx(A=TABLE[:3], B=second, C=[["=B!A2"]]), A1=99)
    assert outdated_by(load(content, "deck.xlsx", sheet=["A", "B"]), "C", "A1") == {"D4"}


def test_a_cell_that_a_cards_formula_reads_is_locked_even_through_another_formula():
    rows = [HEADER, [*ROWS[0][:3], "=Sums!A1"], *ROWS[1:]]
    content = sheets.xlsx(Cards=rows, Sums=[["=Cards!C3+8.5"]])
    deck = load(sheets.stored(content, D2=7.5, A1=7.5), "deck.xlsx")
    assert reasons(deck) == {
        (0, 1): "it is a formula",
        (1, 0): "the deck takes cell D2 of 'Cards' from a formula that may read it",
    }


def test_a_sheet_keeps_the_prefixes_of_its_namespaces():
    """Excel looks up the prefixes that `Ignorable` lists, and refuses a file that lacks one."""
    files, part = members(sheets.xlsx(Cards=TABLE)), "xl/worksheets/sheet1.xml"
    unused = b'xmlns:mc="urn:mc" xmlns:x14ac="urn:ac" mc:Ignorable="x14ac"'
    files[part] = re.sub(rb"(</?)(?=\w)", rb"\1x:", files[part]).replace(
        b"xmlns=", unused + b" xmlns:x="
    )
    deck = load(sheets.zipped(files), "deck.xlsx")
    out, _ = rewrite(deck, EDITS, "new.xlsx")
    assert cardsim.load_deck(out) == deck.with_values(EDITS)
    assert unused in members(out.read_bytes())[part]
