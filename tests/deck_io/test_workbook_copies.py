"""A copy of a workbook is the one that its designer would have made by hand."""

import io
import itertools
import re
import subprocess
import zipfile
from collections import Counter
from decimal import Decimal
from pathlib import Path

import openpyxl
import pytest
import xlsxwriter
from hypothesis import HealthCheck, Phase, given, settings, strategies as st
from openpyxl.worksheet.formula import ArrayFormula
from PIL import Image

import cardsim
from cardsim._deck_io.editing.edited_copy import locked_values, write_edited
from cardsim._deck_io.spreadsheets.workbook import ODS, XLSX, Shift, filled_down, in_xlsx_syntax
from cardsim._game.deck import apply_edits
from cardsim._game.edits import AddCard, RemoveCard, Row, SetCopies, SetElement, SetValue
from tests.deck_io import sheets
from tests.deck_io.sheets import HEADER, ROWS, TABLE, load

pytestmark = pytest.mark.usefixtures("folder")

SHEET, QUOTED = "Ann's cards", "'Ann''s cards'!"
CHOICES = {"sheet": SHEET, "attributes": "might,odds"}
FIRST = 3  # The row of the first card.


def new_card(number, element="fire", values=(4, 50), copies=1):
    return AddCard(
        Row(100 + number, f"new{number}", element, None, copies, tuple(map(Decimal, values)))
    )


def picture(shade):
    Image.new("L", (8, 8), shade).save(content := io.BytesIO(), "png")
    return {"image_data": content, "object_position": 2}


def designers_workbook(cards, is_table):
    """With totals, formulas on another sheet, validation, colours, pictures, comments and a chart.

    Each card is its element, its might, its odds in percent and its copies.
    """
    book = xlsxwriter.Workbook(content := io.BytesIO())
    sheet, summary = book.add_worksheet(SHEET), book.add_worksheet("Summary")
    last, percent = FIRST + len(cards) - 1, book.add_format({"num_format": "0%"})
    titles = ["name", "element", "might", "odds", "copies", "double", "running", "art"]
    sheet.merge_range("A1:C1", "My deck")
    sheet.write_row(FIRST - 2, 0, titles)
    if is_table:
        columns = [{"header": title} for title in titles]
        sheet.add_table(f"A{FIRST - 1}:H{last}", {"name": "Deck", "columns": columns})
    for row, (element, might, odds, copies) in enumerate(cards, FIRST):
        sheet.write_row(row - 1, 0, [f"card{row - FIRST}", element, might])
        sheet.write(f"D{row}", odds / 100, percent)
        sheet.write_row(f"E{row}", [copies, f"=2*C{row}", f"=SUM(C${FIRST}:C{row})"])
        sheet.insert_image(f"H{row}", "art.png", picture(row - FIRST))
        sheet.write_comment(f"A{row}", f"card{row - FIRST}")

    def cells(column, prefix=""):
        return f"{prefix}${column}${FIRST}:${column}${last}"

    sheet.write_row(f"A{last + 1}", ["Total", None, f"=SUM({cells('C')})"])
    sheet.write(f"E{last + 1}", sum(card[3] for card in cards))
    sheet.data_validation(f"B{FIRST}:B{last}", {"validate": "list", "source": ["fire", "ice"]})
    sheet.conditional_format(f"C{FIRST}:C{last}", {"type": "3_color_scale"})
    book.define_name("Mights", "=" + cells("C", QUOTED))
    formulas = [
        f"=COUNTA({cells('A', QUOTED)})",
        f"=SUMPRODUCT({cells('C', QUOTED)},{cells('E', QUOTED)})",
        f'=SUMIF({cells("B", QUOTED)},"ice",{cells("F", QUOTED)})',
        "=SUM(Deck[might])" if is_table else "=SUM(Mights)",
        f"=100*SUM({cells('D', QUOTED)})+SUM({{1,2;3,4}})-10",
        f"={QUOTED}C{last + 1}+A1",
        f"={QUOTED}E{last + 1}",
    ]
    summary.write_column("A1", formulas)
    chart = book.add_chart({"type": "column"})
    chart.add_series({"values": "=" + cells("C", QUOTED)})
    summary.insert_chart("C1", chart)
    book.close()
    return content.getvalue()


CARD = st.tuples(
    st.sampled_from(["fire", "ice"]), st.integers(1, 9), st.integers(1, 99), st.integers(1, 3)
)


@st.composite
def cases(draw):
    """A workbook, and edits that leave its second card alone so that there is still a deck."""
    cards = draw(st.lists(CARD, min_size=3, max_size=7))
    edits = []
    for card in {*range(len(cards))} - {1}:
        edits += draw(
            st.sampled_from(
                [
                    [RemoveCard(card)],
                    [],
                    [SetValue(card, "might", 12), SetValue(card, "odds", 7)],
                    [SetElement(card, "ice"), SetCopies(card, 0)],
                ]
            )
        )
    for number, (element, *values, copies) in enumerate(draw(st.lists(CARD, max_size=3))):
        edits.append(new_card(number, element, values, copies))
    return cards, draw(st.booleans()), edits


def rows_after(cards, edits):
    """By name: what each row must hold."""
    rows = {card: [f"card{card}", *parts] for card, parts in enumerate(cards)}
    elements, places = [card[0] for card in cards], {}
    for edit in edits:
        match edit:
            case RemoveCard(card):
                del rows[card]
            case SetValue(card, attribute, value):
                rows[card][2 if attribute == "might" else 3] = value
            case SetElement(card, element):
                rows[card][1] = element
            case SetCopies(card, copies):
                rows[card][4] = copies
            case AddCard(row):
                rows[row.id] = [row.name, row.element, *map(int, row.values), row.copies]
                # If the cards are sorted by element, it goes below the last of its own.
                if len(list(itertools.groupby(elements))) == len(set(elements)):
                    kin = [card for card, element in enumerate(elements) if element == row.element]
                    places[row.id] = max(kin, default=len(cards) - 1)
    return [
        rows[card]
        for card in sorted(rows, key=lambda card: places.get(card, min(card, len(cards) - 1)))
    ]


def check_values(path, rows):
    book = openpyxl.load_workbook(path, data_only=True)
    names, elements, mights, odds, copies = zip(*rows, strict=True)
    *written, total = list(book[SHEET].values)[FIRST - 1 : FIRST + len(rows)]
    for number, (row, cells) in enumerate(zip(rows, written, strict=True)):
        beside = [2 * row[2], sum(mights[: number + 1])]
        assert list(cells[:7]) == pytest.approx([*row[:3], row[3] / 100, row[4], *beside])
    assert total[:5] == ("Total", None, sum(mights), None, sum(copies))
    assert [row[0] for row in book["Summary"].values] == pytest.approx(
        [
            len(names),
            sum(map(int.__mul__, mights, copies)),
            sum(2 * row[2] for row in rows if row[1] == "ice"),
            sum(mights),
            sum(odds),
            sum(mights) + len(elements),
            sum(copies),
        ]
    )


def check_the_rest(path, rows):
    book, last = openpyxl.load_workbook(path), FIRST + len(rows) - 1
    sheet = book[SHEET]
    old_cards = {number: row[0] for number, row in enumerate(rows, FIRST) if "card" in row[0]}
    comments = {cell.row: cell.comment.text.strip() for cell in sheet["A"] if cell.comment}
    pictures = [
        (art.anchor._from.row + 1, f"card{Image.open(art.ref).convert('L').getpixel((0, 0))}")
        for art in sheet._images
    ]
    assert (comments, sorted(pictures)) == (old_cards, list(old_cards.items()))

    def place(column):
        return openpyxl.worksheet.cell_range.CellRange(f"{column}{FIRST}:{column}{last}").coord

    assert [str(rule.sqref) for rule in sheet.data_validations.dataValidation] == [place("B")]
    assert [str(colours.sqref) for colours in sheet.conditional_formatting] == [place("C")]
    assert {table.ref for table in sheet.tables.values()} <= {f"A{FIRST - 1}:H{last}"}
    assert {cell.number_format for (cell,) in sheet[f"D{FIRST}:D{last}"]} == {"0%"}
    with zipfile.ZipFile(path) as archive:
        chart = archive.read(min(n for n in archive.namelist() if "charts/chart" in n)).decode()
    assert re.search(
        rf"\$C\${FIRST}(:\$C\${last})?<" if len(rows) == 1 else rf"\$C\${last}<", chart
    )


def copy_with(source, edits, out):
    deck = cardsim.load_deck(source, **CHOICES, notes=id)
    write_edited(deck, edits, Path(out))
    read = cardsim.load_deck(out, **CHOICES, notes=id)
    assert Counter(read.cards) == Counter(apply_edits(deck, edits).cards)


@settings(max_examples=12, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(cases())
def test_everything_follows_the_rows_and_no_stored_value_is_stale(tmp_path_factory, case):
    cards, is_table, edits = case
    folder = tmp_path_factory.mktemp("case")
    (folder / "old.xlsx").write_bytes(designers_workbook(cards, is_table))
    copy_with(folder / "old.xlsx", [*edits, SetValue(1, "might", 11)], folder / "new.xlsx")
    rows = rows_after(cards, [*edits, SetValue(1, "might", 11)])
    check_values(folder / "new.xlsx", rows)
    check_the_rest(folder / "new.xlsx", rows)


def libreoffice(paths, suffix, out):
    """Open the files, calculate every formula afresh, and save them in this format."""
    setting = (
        '<item oor:path="/org.openoffice.Office.Calc/Formula/Load">'
        '<prop oor:name="{}RecalcMode"><value>0</value></prop></item>'
    )
    Path("profile/user").mkdir(parents=True, exist_ok=True)
    Path("profile/user/registrymodifications.xcu").write_text(
        '<oor:items xmlns:oor="http://openoffice.org/2001/registry">'
        f"{setting.format('OOXML')}{setting.format('ODF')}</oor:items>"
    )
    profile = f"-env:UserInstallation={Path('profile').absolute().as_uri()}"
    words = ["soffice", profile, "--headless", "--convert-to", suffix, "--outdir", out, *paths]
    subprocess.run(words, check=True, capture_output=True, timeout=600)
    return [Path(out, Path(path).with_suffix("." + suffix).name) for path in paths]


@pytest.mark.integration
@pytest.mark.parametrize("suffix", ["xlsx", "ods"])
def test_libreoffice_finds_every_total_right(suffix):
    drawn = []

    # LibreOffice is slow to start, so all the cases are drawn first and opened together.
    @settings(max_examples=25, phases=[Phase.generate])
    @given(cases())
    def draw(case):
        drawn.append(case)

    draw()
    originals = [Path(f"old{number}.xlsx") for number in range(len(drawn))]
    for path, (cards, is_table, _) in zip(originals, drawn, strict=True):
        path.write_bytes(designers_workbook(cards, is_table))
    copies = [f"new{number}.{suffix}" for number in range(len(drawn))]
    for saved, copy, case in zip(
        libreoffice(originals, suffix, "saved"), copies, drawn, strict=True
    ):
        copy_with(saved, case[2], copy)
    for opened, copy, (cards, _, edits) in zip(
        libreoffice(copies, "xlsx", "opened"), copies, drawn, strict=True
    ):
        rows = rows_after(cards, edits)
        check_values(opened, rows)
        check_the_rest(opened, rows)
        if suffix == "ods":
            stored = re.findall(r'"Summary".*', sheets.part(copy, "content.xml"), re.DOTALL)[-1]
            assert f'office:value="{sum(row[2] * row[4] for row in rows)}"' in stored


SHIFT = Shift("Cards", range(5))


@pytest.mark.parametrize(
    ("old", "sheet", "row", "after_adding_two", "after_deleting_2_and_7"),
    [
        ("SUM(C2:C7)", "Cards", 8, "SUM(C2:C9)", "SUM(C2:C5)"),
        ("SUM(cards!$C$3:$C$20)", "Sums", 1, "SUM(cards!$C$3:$C$22)", "SUM(cards!$C$2:$C$18)"),
        ("SUM(C2:C7)+Sums!C7", "Sums", 1, None, None),
        ("SUM(C7:E7)+C8", "Cards", 20, "SUM(C7:E7)+C10", "SUM(#REF!)+C6"),
        ("SUM(C$3:C7)/MAX($C$2:$C$7)", "Cards", 7, "SUM(C$3:C7)/MAX($C$2:$C$9)",
         "SUM(C$2:C5)/MAX($C$2:$C$5)"),
        ("SUM(3:7)+SUM(C:C)", "Cards", 9, "SUM(3:9)+SUM(C:C)", "SUM(2:5)+SUM(C:C)"),
        ('LOG10(1E9)&"C9"&T[[#This Row],[Q9]]&[1]Cards!C9&\'Q9 x\'!C:C', "Cards", 9, None, None),
        ("A2+1", "Cards", 3, None, "#REF!+1"),
        ("SUM(C7:C7)", "Cards", 8, "SUM(C7:C9)", "SUM(#REF!)"),
        ("$C2>1", "Cards", None, None, None),
    ],
)  # fmt: skip
def test_references_move_as_in_a_spreadsheet(
    old, sheet, row, after_adding_two, after_deleting_2_and_7
):
    assert SHIFT._replace(added=[7, 7]).references(old, XLSX, sheet, row) == (
        after_adding_two or old
    )
    deleted = SHIFT._replace(deleted=[2, 7]).references(old, XLSX, sheet, row)
    assert deleted == (after_deleting_2_and_7 or old)


def test_the_formulas_of_an_ods_are_moved_copied_and_translated():
    formula = 'of:=COM.MICROSOFT.MAXIFS([$Cards.C$2:.C7];[.B1];"[.A9];")+SUM({1;2|3.5;4})'
    assert SHIFT._replace(added=[7, 7]).references(formula, ODS, "Sums", 1) == formula.replace(
        "C7", "C9"
    )
    assert filled_down(formula, ODS, 1) == formula.replace("C7", "C8").replace("B1", "B2")
    assert in_xlsx_syntax(formula) == '=MAXIFS(Cards!C$2:C7,B1,"[.A9];")+SUM({1,2;3.5,4})'


def with_formula(ods, value, formula):
    stored = f'office:value="{value}"'
    return sheets.edited(ods, stored.encode(), f'{stored} table:formula="of:={formula}"'.encode())


def test_an_ods_stays_an_ods_with_its_formulas_and_their_values():
    content = sheets.ods(Cards=[*TABLE, ["Total", None, 12, None]], Sums=[[99], [98], [97]])
    content = with_formula(content, 12, "SUM([.C2:.C5])")
    content = with_formula(content, 99, "[$Cards.C6]+87")
    content = with_formula(content, 98, "MY_MACRO([$Cards.C2])")
    deck = load(content, "deck.ods")
    edits = [SetValue(0, "strength", 5), RemoveCard(1), new_card(0, values=(4, 4))]
    notes = write_edited(deck, edits, Path("new.ods"))
    assert cardsim.load_deck("new.ods") == apply_edits(deck, edits)
    cells = re.findall(
        r'formula="of:=([^"]*)"(?:[^>]*value="(\w+)")?', sheets.part("new.ods", "content.xml")
    )
    assert cells == [
        ("SUM([.C2:.C5])", "19"),
        ("[$Cards.C6]+87", "106"),
        ("MY_MACRO([$Cards.C2])", ""),
    ]
    assert [note.code for note in notes] == ["editing.marked", "editing.awaited"]


def sheet_after(table, *edits, **choices):
    deck = load(
        table if isinstance(table, bytes) else sheets.xlsx(Cards=table), "deck.xlsx", **choices
    )
    notes = write_edited(deck, edits, Path("new.xlsx"))
    return list(openpyxl.load_workbook("new.xlsx").active.values), " ".join(map(str, notes))


def test_a_new_column_leaves_alone_formulas_that_show_nothing():
    table = [HEADER, *([*row, f'=IF(C{n}>99,"!","")'] for n, row in enumerate(ROWS, 2))]
    rows, _ = sheet_after(table, SetCopies(0, 2), new_card(0))
    assert [row[4:] for row in rows[:2]] == [(None, "copies"), ('=IF(C2>99,"!","")', 2)]
    assert rows[-1][4:] == ('=IF(C6>99,"!","")', 1)


def test_what_stands_beside_a_removed_card_is_kept():
    table = [HEADER, [*ROWS[0], None, "Draft 3"], *ROWS[1:3], [*ROWS[3], None, '="by "&"Ann"']]
    rows, _ = sheet_after(table, RemoveCard(0), RemoveCard(1), new_card(0))
    assert [(row[0], row[5]) for row in rows[1:]] == [
        (None, "Draft 3"),
        ("Café Ox", None),
        ("Newt", '="by "&"Ann"'),
        ("new0", None),
    ]


def test_a_formula_that_named_a_removed_card_is_pointed_out():
    _, notes = sheet_after(sheets.xlsx(Cards=TABLE, Sums=[["=Cards!C3"]]), RemoveCard(1))
    assert "now show #REF!. Mend them in Sums!A1." in notes


def test_a_shared_formula_outlives_its_first_row():
    content = sheets.xlsx(Cards=[[*HEADER, "note"], [*ROWS[0], '=A2&"!"'], [*ROWS[1], "=0"]])
    content = sheets.edited(content, b"<f>A2", b'<f t="shared" si="0" ref="E2:E3">A2')
    content = sheets.edited(content, b"<f>0</f>", b'<f t="shared" si="0"/>')
    rows, _ = sheet_after(content, RemoveCard(0))
    assert rows[1][4] == '=A2&"!"'
    assert openpyxl.load_workbook("new.xlsx", data_only=True).active["E2"].value == "Old Eel!"


def test_a_value_that_fell_at_random_stays_and_one_that_may_read_anything_locks_all():
    table = [HEADER, [*ROWS[0][:3], "=RANDBETWEEN(1,1000)"], *ROWS[1:]]
    deck = load(sheets.stored(sheets.xlsx(Cards=table), D2=123), "deck.xlsx")
    write_edited(deck, [SetValue(1, "speed", 5)], Path("new.xlsx"))
    assert cardsim.load_deck("new.xlsx").cards[0].values[1] == 123
    table[1][3] = '=INDIRECT("C3")'
    assert (3, 1) in locked_values(load(sheets.xlsx(Cards=table), "deck.xlsx"))


def test_an_array_formula_stays_one():
    book = openpyxl.load_workbook(io.BytesIO(sheets.xlsx(Cards=TABLE, Sums=[])))
    book["Sums"]["A1"] = ArrayFormula("A1", "=SUM(Cards!C2:C5*Cards!C2:C5)")
    book.save(content := io.BytesIO())
    sheet_after(content.getvalue(), new_card(0))
    formula = openpyxl.load_workbook("new.xlsx")["Sums"]["A1"].value
    assert (formula.t, formula.text) == ("array", "=SUM(Cards!C2:C6*Cards!C2:C6)")
    assert openpyxl.load_workbook("new.xlsx", data_only=True)["Sums"]["A1"].value == 126


def test_in_a_new_column_of_copies_only_the_edited_cell_is_marked():
    rows = [[f"card{number}", "fire", number * 7 % 11, number * 3 % 13] for number in range(30)]
    deck = load(sheets.xlsx(Cards=[["name", "element", "a", "b"], *rows]), "deck.xlsx")
    write_edited(deck, [SetCopies(0, 2)], Path("new.xlsx"))
    copies = openpyxl.load_workbook("new.xlsx").active["E"][1:]
    assert [cell.value for cell in copies if cell.fill.patternType] == [2]
