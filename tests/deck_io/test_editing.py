import csv
import io
import json
import pickle
import re
import zipfile
from decimal import Decimal
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given, settings, strategies as st

import cardsim
from cardsim._common.messages import naming, speaking
from cardsim._deck_io.editing.edited_copy import locked_values, output_path, write_edited
from cardsim._game.deck import card_ids
from cardsim._game.edits import AddCard, RemoveCard, Row, SetCopies, SetValue
from tests.deck_io import sheets
from tests.deck_io.sheets import DECK, HEADER, ROWS, TABLE, load

EDITS = {"Imp": {"speed": 8}, "Newt": {"strength": -2}}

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
        ("1\u00a0200", 13000, "13 000"),
        ("1.200,5", 1300.25, "1.300,25"),
        ("1'200", 900, "900"),
        ("1,234,567", 999999, "999999"),
        ("2", 1.234, "1,2340"),
        ("−5", -4, "-4"),
        ("'-5", 4, "4"),
        ("+5", 6, "+6"),
        ("1.2E3", 1300, "1300"),
        ('"5" ', 6, '"6" '),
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


def copy_of(content, *edits, name="deck.csv", **choices):
    """The text of the copy."""
    out = Path("new" + Path(name).suffix)
    write_edited(load(content, name, **choices), edits, out)
    return out.read_text("utf-8")


def new_card(name, element, *values, copies=1):
    return AddCard(Row(99, name, element, None, copies, tuple(map(Decimal, values))))


TOTALLED = '''No,name,element,a,b,qty,total,mean,notes
1,Imp,fire,3,8,2,11,5.5,small
2,Eel,water,6,1,1,7,3.5,
3,Ox,fire,9,4,1,99,6.5,"big, ""old"""
4,Bat,water,1,2,1,3,1.5,
5,Elk,fire,7,7,3,14,7.0,tall
,Total,,26,22,8,134,,
,Weighted total,,43,44,,,,
,Average,,5.2,9.9,,,,
,Max,,9,8,,,,
'''


def test_typed_totals_that_were_right_stay_right_and_rows_go_among_the_cards():
    edits = SetValue(2, "a", 10), RemoveCard(1), SetCopies(3, 0), new_card("Yak", "fire", 2, 5)
    assert copy_of(TOTALLED, *edits).splitlines()[1:] == [
        "1,Imp,fire,3,8,2,11,5.5,small",
        '3,Ox,fire,10,4,1,99,7.0,"big, ""old"""',  # Its total was wrong, and is left.
        "4,Bat,water,1,2,0,3,1.5,",
        "5,Elk,fire,7,7,3,14,7.0,tall",
        "6,Yak,fire,2,5,1,7,3.5,",
        ",Total,,23,26,7,134,,",
        ",Weighted total,,39,46,,,,",
        ",Average,,4.6,9.9,,,,",
        ",Max,,10,8,,,,",
    ]


def test_subtotals_take_only_their_own_cards():
    form = "name,element,a\nImp,x,{}\nEel,x,2\nSubtotal,,{}\nOx,y,5\nElk,y,7\nSubtotal,,12\n,,\n"
    total = "Total,,{}"
    before, after = (form + total).format(1, 3, 15), (form + total).format(4, 6, 18)
    assert copy_of(before, SetValue(0, "a", 4)) == after


@pytest.mark.parametrize("end", ["", "\n"])
@pytest.mark.parametrize("removed", [[], [0], [2], [1, 2]])
def test_cards_are_removed_from_and_added_to_either_end_of_a_text(removed, end):
    lines = ["Imp,x,1", "Eel,x,2", "Ox,x,4"]
    edits = [*map(RemoveCard, removed), new_card("Yak", "x", 8)]
    kept = [line for number, line in enumerate(lines) if number not in removed]
    copy = copy_of("\n".join(["name,element,a", *lines]) + end, *edits)
    assert copy.splitlines() == ["name,element,a", *kept, "Yak,x,8"]


@pytest.mark.parametrize("shape", sheets.JSON_SHAPES)
@pytest.mark.parametrize("removed", [[0], [0, 1], [1, 3]])
def test_a_removed_card_is_gone_from_json(shape, removed):
    copy = copy_of(json.dumps(sheets.JSON_SHAPES[shape]), *map(RemoveCard, removed), name="d.json")
    assert [json.dumps(row[0]) not in copy for row in ROWS] == [n in removed for n in range(4)]


def test_a_card_with_no_copies_stays_and_keeps_its_edits():
    edits = SetCopies(0, 0), SetValue(0, "a", 5), new_card("Yak", "x", 8, copies=0)
    copy = copy_of("name,element,a\nImp,x,1\nEel,x,2\n", *edits)
    assert copy == "name,element,a,copies\nImp,x,5,0\nEel,x,2,1\nYak,x,8,0\n"


@pytest.mark.parametrize(
    "header",
    ["Назва,Стихія,Сила,Кількість", "ИМЯ,СТИХИЯ,СИЛА,КОЛИЧЕСТВО", "Name,Element,Stärke,Anzahl"],
)
def test_a_new_column_is_headed_in_the_language_of_the_sheet(header):
    copy = copy_of(header.rpartition(",")[0] + "\nImp,x,1\n", SetCopies(0, 2))
    assert copy == header + "\nImp,x,1,2\n"


@pytest.mark.parametrize(
    ("separator", "note", "lang", "typed"),
    [
        (";", "", "en", "7,5"),
        (";", "0.5", "uk", "7.5"),
        (",", "", "uk", "7.5"),
        ("\t", "", "uk", "7,5"),
        ("\t", "", "en", "7.5"),
    ],
)
def test_the_decimal_mark_is_the_files_or_else_the_users(separator, note, lang, typed):
    rows = [["name", "element", "a", "cost"], ["Imp", "x", "1", note]]
    with speaking(lang):
        copy = copy_of(sheets.text(rows, separator), SetValue(0, "a", 7.5), attributes="a")
    assert copy.splitlines()[1].split(separator)[2] == typed


def test_balance_leaves_alone_a_dash_that_means_none():
    rows = [[f"c{n}", "xy"[n % 2], n * 7 % 10 + 1, "-" if n < 6 else n * 3 % 10] for n in range(20)]
    deck = load(sheets.text([HEADER, *rows]), blank_zero=True)
    assert set(locked_values(deck)) == {(card, 1) for card in range(6)}
    edits = cardsim.balance(deck, 6, bold=True, games=3000).edits()
    assert len(edits) > 0
    assert not ((edits["row"] < 8) & (edits["attribute"] == "speed")).any()


@pytest.mark.parametrize("name", ["Imp;=1+1;", "a,@b", 'a;"=1"', "a|-1", "'=a", "a;'+b"])
@pytest.mark.parametrize("suffix", [".csv", ".tsv"])
def test_no_separator_makes_a_formula_of_a_name(name, suffix):
    deck = DECK.with_cards(cardsim.Card(name, name, [1, 1]))
    cardsim.save_deck(deck, "plain" + suffix)
    assert cardsim.load_deck("plain" + suffix) == deck
    edited = copy_of(sheets.text(), new_card(name, name, 1, 1))
    for text in (edited, Path("plain" + suffix).read_text("utf-8")):
        for separator in ",;\t|":
            (cells,) = csv.reader(text.splitlines()[-1:], delimiter=separator)
            assert not [cell for cell in cells if cell.startswith(tuple("=+-@"))]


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
    assert reasons(deck)[2, 1] == "it is a formula"
    with pytest.raises(cardsim.InputError, match="it is a formula"):
        rewrite(deck, {"Ox": {"speed": 1}}, "other.xlsx")


def test_a_lock_reaches_copies_in_other_rows():
    rows = [HEADER, [*ROWS[0][:2], "=1+2", ROWS[0][3]], *ROWS[1:], ROWS[0]]
    deck = load(sheets.stored(sheets.xlsx(Cards=rows), C2=ROWS[0][2]), "deck.xlsx")
    assert reasons(deck) == {(0, 0): "it is a formula", (4, 0): "its copy in row 2 is locked"}


def test_an_xls_gives_a_plain_table_and_says_so():
    table = [[*row, "a note"] for row in [*TABLE, ["=1+1", "fire", 1, 1]]]
    deck = load(sheets.xls(Notes=[["hello"]], Cards=table), "deck.xls")
    out, notes = rewrite(deck, EDITS, "new.xls")
    assert (out, "plain table" in notes) == (Path("new.xlsx"), True)
    assert cardsim.load_deck(out) == deck.with_values(EDITS)
    assert openpyxl.load_workbook(out).active["A6"].data_type == "s"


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


@pytest.mark.parametrize("kind", ["xlsx", "ods"])
def test_each_edit_goes_to_its_own_sheet_and_column(kind):
    content = getattr(sheets, kind)(A=TABLE[:3], B=[row[::-1] for row in [HEADER, *ROWS[2:]]])
    deck = load(content, f"deck.{kind}", sheet=["A", "B"])
    out, notes = rewrite(deck, EDITS, f"new.{kind}")
    assert "sheet=['A', 'B']" in notes
    assert cardsim.load_deck(out, sheet=["A", "B"]) == deck.with_values(EDITS)


def test_a_cell_that_a_cards_formula_reads_is_locked_even_through_another_formula():
    rows = [HEADER, [*ROWS[0][:3], "=Sums!A1"], *ROWS[1:]]
    content = sheets.xlsx(Cards=rows, Sums=[["=Cards!C3+8.5"]])
    deck = load(sheets.stored(content, D2=7.5, A1=7.5), "deck.xlsx")
    assert reasons(deck) == {
        (0, 1): "it is a formula",
        (1, 0): "a formula among the cards' values may read it",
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
    assert all(words in members(out.read_bytes())[part] for words in unused.split())
