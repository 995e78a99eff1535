"""An ordinary variant gives the same deck; a doubtful one, the flag that settles it."""

import csv
import json
import re
import shlex
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

import cardsim
from cardsim._common.messages import worded
from tests.deck_io.sheets import (
    DECK,
    HEADER,
    JSON_SHAPES,
    ROWS,
    TABLE,
    as_json,
    edited,
    hidden,
    load,
    ods,
    shown,
    strict,
    text,
    xls,
    xlsx,
)
from tests.support import cli

pytestmark = pytest.mark.usefixtures("folder")

COMMAS = [HEADER, *([*row[:3], str(row[3]).replace(".", ",")] for row in ROWS)]
DECIMALS = {"--decimal point": "decimal='point'", "--decimal comma": "decimal='comma'"}
CLUTTERED = [
    ["My deck, draft 3"],
    ["Version", 3],
    [],
    [None, *(f" {title} " for title in HEADER), None, "Notes"],
    [None, None, None, "(points)", "(km/h)"],
    [None, " Imp", "FIRE ", *ROWS[0][2:], None, "the first"],
    [None, "The others:"],
    *([None, *row] for row in ROWS[1:]),
    [],
    [None, "Total", None, 12, 1209.75],
]
SAME = {
    "byte-order mark": text().encode("utf-8-sig"),
    "utf-16": text(separator="\t").encode("utf-16"),
    "utf-16 unmarked": text().encode("utf-16-be"),
    "windows-1252": text(end="\r\n").encode("cp1252"),
    "old mac": text(end="\r"),
    "separate accents": text().replace("é", "e\u0301"),
    "bars": text(separator="|"),
    "spaces": text(separator=" "),
    "lined up": "\n".join("".join(f"{cell!s:12}" for cell in row) for row in TABLE),
    "spaces and decimal commas": text(COMMAS, " "),
    "semicolons and decimal commas": text(COMMAS, ";"),
    "quoted decimal commas": text(COMMAS),
    "thousands commas": text().replace("1200", '"1,200"'),
    "thousands points": text(COMMAS, ";").replace("1200", "1.200"),
    "thousands spaces": text(COMMAS, ";").replace("1200", "1\u00a0200,0"),
    "all quoted": text(quoting=csv.QUOTE_ALL),
    "separator hint": "sep=;\n" + text(separator=";"),
    "typographic": text().replace("-1", "−1").replace("7.5", "７.５").replace("1200", "1.2E+3"),
    "from pandas": pd.DataFrame(ROWS, columns=HEADER).to_csv(),
    "cluttered text": text([row + [None] * (7 - len(row)) for row in CLUTTERED], ";"),
    "json": as_json(),
    "json under another key": f'{{"tags": ["a"], "deck": {as_json()}}}',
    **{f"json {shape}": json.dumps(data) for shape, data in JSON_SHAPES.items()},
    "units": text(
        [
            HEADER,
            *(
                [name, element, f"{strength}$", f"{speed} km/h"]
                for name, element, strength, speed in ROWS
            ),
        ]
    ),
    "units and decimal commas": text(
        [HEADER, *([*row[:3], f"{row[3]}кг"] for row in COMMAS[1:])], ";"
    ),
    "currency": text([HEADER, *([*row[:3], f"R$ {row[3]}"] for row in ROWS)]),
    "exponent among decimal commas": text(COMMAS, ";").replace("1200", "1.200E+03"),
    "comma exponent among points": text(separator=";").replace("1200", "1,200E+03"),
    "xlsx line breaks": xlsx(
        S=[HEADER, ["Imp", "fire_x000D_", 3, 7.5], ["Old_x000D_\nEel", *ROWS[1][1:]], *ROWS[2:]]
    ),
    "xlsx strict": strict(xlsx(S=TABLE)),
    "ods with a hidden sheet": hidden(ods(Old=TABLE[:3], Cards=TABLE), "Old"),
    "json in an object": f'{{"cards": {as_json()}}}',
    **{
        f"{save.__name__} {name}": save(Notes=[["Read me"], ["Made in", 2024]][:1], Cards=table)
        for save in (xlsx, xls, ods)
        for name, table in (("plain", TABLE), ("cluttered", CLUTTERED), ("text numbers", COMMAS))
    },
    "xlsx formula": edited(xlsx(S=TABLE), b"<v>1200</v>", b"<f>600*2</f><v>1200</v>"),
    "xlsx wrong dimensions": edited(xlsx(S=TABLE), b"A1:D5", b"A1:B2"),
}


@pytest.mark.parametrize("variant", SAME)
def test_an_ordinary_variant_gives_the_same_deck(variant):
    assert load(SAME[variant]) == DECK


def test_a_ukrainian_sheet_needs_no_flags(capsys):
    content = (
        "Мої звірі, чернетка;;;;;;\r\n;;;;;;\r\n"
        "№ з/п;Ім’я;Стихія;Сила;Вага, кг;К-сть;Опис\r\n"
        '1;Їжак;Земля;2;0,8;2;"Малий; колючий"\r\n;;;;;;\r\n'
        "2;Ґава;Повітря;3;1;1;\r\n3;Кріт;земля ;1;0,1;1;\r\n4;Сом;Вода;9;80;0;\r\n"
    )
    deck = load(content.encode("cp1251"))
    assert [(card.name, card.element, card.row) for card in deck.cards] == [
        ("Їжак", "Земля", 4), ("Їжак", "Земля", 4), ("Ґава", "Повітря", 6), ("Кріт", "Земля", 7),
    ]  # fmt: skip
    assert (deck.attributes, deck.cards[0].values) == (("Сила", "Вага, кг"), (2, Decimal("0.8")))
    account = capsys.readouterr().err
    for phrase in ("№ з/п (an ID)", "Опис (text)", "windows-1251", "0 copies", "above the header"):
        assert phrase in account
    assert cli("deck", "deck.csv", "--attributes", "Вага, кг,Сила", "--json").code == 0


def with_column(title, values):
    return text([[*row, value] for row, value in zip(TABLE, [title, *values], strict=True)])


@pytest.mark.parametrize(
    ("title", "values", "is_attribute"),
    [
        ("ID", [7, 7, 8, 9], False),
        ("No.", [1, 2, 3, 4], False),
        ("cardId", ["1A", "1B", "2A", "2B"], False),
        ("Total", [10.5, 1199, 10.25, 2], False),
        ("Generation", [1, 1, 1, 1], False),
        ("Picture", ["a1.png", "b2.png", "", "c3.png"], False),
        ("Type", ["beast", "fish", "beast", "fish"], False),
        ("CARDID", [7, 7, 8, 9], False),
        ("SETID", [7, 7, 8, 9], False),
        ("QUARTETTID", ["1A", "1B", "2A", "2B"], False),
        ("monsterid", [12, 14, 11, 13], False),
        ("NÚMERO", [1, 2, 3, 4], False),
        ("Acid", [1, 2, 3, 4], True),
        ("Levetid", [9, 2, 30, 4], True),
        ("Kill count", [1, 2, 2, 1], True),
        ("rank", [1, 2, 3, 4], True),
        ("might", [10.5, 1199, 10.25, 2], True),
        ("luck", [1, 1, 1, 1], True),
        ("Total weight", [4, 4, 1, 9], True),
        ("count", [0.5, 2, 3, 3], True),
    ],
)
def test_a_numeric_column_is_left_out_only_if_its_header_suggests_it(
    title, values, is_attribute, capsys
):
    assert (title in load(with_column(title, values)).attributes) == is_attribute
    assert (f"Not attributes: {title} (" in capsys.readouterr().err) != is_attribute


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        (
            with_column("Type 2", "abab").replace("element", "Type1"),
            {"--element Type1": "element='Type1'", "--element 'Type 2'": "element='Type 2'"},
        ),
        (with_column("Name", "abcd"), {"--name 1": "name=1", "--name 5": "name=5"}),
        (
            with_column("count", [1, 2, 2, 1]),
            {"--copies count": "copies='count'", "--no-copies": "no_copies=True"},
        ),
        *(
            (with_column(title, [1, 2, 2, 1]), {"--no-copies": "no_copies=True"})
            for title in ("Occurrences", "HAUFIGKEIT", "Nº de copias", "Qtd.", "Частота", "Nombre")
        ),
        (
            with_column("Número", [1, 2, 2, 1]),
            {"--attributes strength,speed": "attributes=['strength', 'speed']"},
        ),
        (
            '[{"name": "Imp", "element": "x", "stats": {"a": 1, "b": 2}, "print": {"dpi": 300}}]',
            {"--attributes a,b": "attributes=['a', 'b']"},
        ),
        (with_column("copies", [1, 1.5, 2, 1]), {"--no-copies": "no_copies=True"}),
        (
            with_column("Total", [1, 2, 2, 1]),
            {
                "--attributes strength,speed,Total": "attributes=['strength', 'speed', 'Total']",
                "--attributes strength,speed": "attributes=['strength', 'speed']",
            },
        ),
        (
            with_column("", [1, 2, 2, 1]),
            {"--attributes strength,speed,5": "attributes=['strength', 'speed', 5]"},
        ),
        (
            text().replace("element", "habitat"),
            {"--element habitat": "element='habitat'", "--no-elements": "no_elements=True"},
        ),
        (text().replace(",7.5", ","), {"--blank-zero": "blank_zero=True"}),
        ('name,element,a\nImp,fire,"1,234"\n', DECIMALS),
        ("name;element;a\nImp;fire;1.234\n", DECIMALS),
        ("name;element;a\nImp;fire;1.234\nA;b;1,5\nB;b;2.5\n", {}),
        (
            text(ROWS),
            {"--name 1 --element 2 --attributes 3,4": "name=1, element=2, attributes=[3, 4]"},
        ),
        (xlsx(Old=TABLE, New=TABLE), {"--sheet Old": "sheet='Old'", "--sheet New": "sheet='New'"}),
    ],
    ids=lambda value: " ".join(value) if isinstance(value, dict) else "",
)
def test_a_doubt_stops_with_flags_or_keywords_that_settle_it(content, advice):
    with pytest.raises(cardsim.InputError) as caught:
        load(content)
    assert "load_deck" not in str(caught.value)
    for flag, keyword in advice.items():
        assert flag in cli("deck", "deck.csv").err
        assert cli("deck", "deck.csv", *shlex.split(flag)).code == 0
        assert keyword in str(caught.value)
        assert eval(f"cardsim.load_deck('deck.csv', {keyword})").cards
    with pytest.raises(cardsim.InputError, match=r"keywords of cardsim\.load_deck"):
        cardsim.simulate("greedy,random", 1, deck="deck.csv")


def test_load_deck_is_named_only_to_python_and_only_with_a_keyword():
    blank = pd.DataFrame(ROWS, columns=HEADER).assign(speed=[1, np.nan, 2, 3])
    with pytest.raises(cardsim.InputError, match=r"(?s)blank_zero=True.*load_deck") as caught:
        cardsim.simulate("greedy,random", 1, deck=blank)
    assert "load_deck" not in worded(caught.value.message, "flag")
    with pytest.raises(cardsim.InputError, match="Every card needs a name") as caught:
        cardsim.simulate("greedy,random", 1, deck=blank.assign(speed=1, name=[*"abc", None]))
    assert "load_deck" not in str(caught.value)


def test_the_settled_doubts_give_the_right_values():
    content = "name;element;a\nImp;fire;1,234\n"
    assert load(content, decimal="point").cards[0].values == (1234,)
    assert load(content, decimal="comma").cards[0].values == (Decimal("1.234"),)
    assert load(content.replace(",", ".").replace(";", ",")).cards[0].values == (Decimal("1.234"),)
    assert load(text().replace(",0,", ",,"), blank_zero=True) == DECK
    assert load(text(ROWS), no_header=True).cards == DECK.cards
    assert load(text(ROWS), name=1, element="2", attributes=[3, 4]).cards == DECK.cards
    assert load(xlsx(Old=TABLE[:2], New=TABLE), sheet=2) == DECK
    twins = load("name,a,copies\nImp,1,2\nimp,2,1\n", no_elements=True)
    assert twins.elements == ("Imp", "Imp #2", "imp #3")


@pytest.mark.parametrize("save", [text, as_json, xlsx, xls, ods])
@pytest.mark.parametrize("cell", [None, "n/a", "70-85", ">5", "#DIV/0!", "10²", "1,23,4"])
def test_bad_cells_are_reported_by_row_and_column(save, cell):
    table = [HEADER, *([*row[:3], cell] for row in ROWS[:3]), ROWS[3]]
    with pytest.raises(cardsim.InputError, match="3 problems") as caught:
        load(save(table) if save in (text, as_json) else save(S=table), blank_zero=cell is not None)
    assert re.search("(row 4|card 3), speed", str(caught.value))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (with_column("power", ["963 hp", '2,000 cc', "7 hp", "12 hp"]), "'2,000 cc' is not a"),
        (with_column("power", ["#REF!"] * 4), "'#REF!' is not a number"),
        (with_column("copies", [1, "", 1, 1]), "row 3, copies: blank"),
        (with_column("copies", [1, 1.5, -1, 1]), "2 problems"),
        (with_column("speed", [1, 2, 3, 3]), "Two attributes are called 'speed'"),
        (text().replace("7.5", "7,5"), "row 2 has 5 cells"),
        (text().replace("Newt,fire,", "Newt,"), "row 5, speed: blank"),
        (text().replace("Newt,fire,0,2", "Newt,fire,,"), "row 5, strength: blank"),
        (text().replace("Newt,fire", ","), "row 5, name: blank"),
        (text().replace("Old Eel", '"Old Eel'), "quotation mark in row 3"),
        (text(separator=" ").replace('"', ""), "row 3 has 5 cells"),
        (xlsx(S=[HEADER, ["Imp", "fire", 3, "=MY_MACRO(C2)"]]), "a formula without its value"),
        (text().replace(",10,", ",(10),"), "row 4, strength: '(10)' may be negative, or not"),
        (text().replace(",10,", ",10-,"), "row 4, strength: '10-' may be negative, or not"),
        ('[{"name": "Imp", "stats": [3, 4]}]', "numbers in 'stats' have no names"),
        ('[{"name": "Imp", "s": [["a", 1], ["a", 2]]}]', "key 'a' twice"),
        ('{"old": [{"name": "Imp"}], "new": [{"name": "Eel"}]}', "not a list of cards"),
        ('[["name", "element", "a"], ["Imp", "fire", 1, 2]]', "row 2 has 4 cells"),
        (with_column("mass", ["5 kg", "7 kg", "80 g", "1 kg"]), "'80 g' is not a number"),
        (with_column("mass", ["5 kg", "7 kg", 80, "1 kg"]), "1 problem:\n  row 4, mass: '80' is"),
        (with_column("mass", ["5 mW", "7 mW", "8 MW", "1 mW"]), "'8 MW' is not a number"),
        (with_column("mass", ["5 kg", "7 kg", "7-9 kg", "1 kg"]), "'7-9 kg' is not a number"),
        (with_column("mass", [">5", ">7", ">8", ">1"]), "'>5' is not a number"),
        ('[{"name": "Imp", "a": 1, "a": 2}]', "key 'a' twice"),
        ('[{"name": "Imp", "element": ["fire"], "a": 1}]', "card 1, element: a list"),
        (with_column("height", ["5'3", "6'1", "4'9", "5'0"]), "is not a number"),
        (with_column("# in deck", [1, 2, 2, 1]), "no_copies=True"),
        ("Назва;Стихія;Сила\nВовк;ліс;1\n".encode("koi8-u"), "encoding="),
        ("<html><table>", "web page"),
        (xlsx(S=TABLE)[:900], "damaged"),
        (text(TABLE[:1]), "no cards"),
        ("", "empty"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "workbook",
)  # fmt: skip
def test_what_cannot_be_read_is_named(content, message):
    with pytest.raises(cardsim.InputError, match=re.escape(message)):
        load(content)


def test_typos_and_rounding_are_pointed_out(capsys):
    rows = [
        [f"c{number}", element, 1 / 3 + number]
        for number, element in enumerate(["water"] * 6 + ["watr"] * 3 + ["air"])
    ]
    deck = load(xlsx(S=[["name", "element", "size"], *rows]))
    assert deck.cards[0].values == (Decimal("0.333333"),)
    account = capsys.readouterr().err
    assert "Rounded 10 values to 6 decimals" in account
    assert re.findall("under element, '(.*?)'.*typo for '(.*?)'", account) == [("watr", "water")]


def test_a_dataframe_is_read_like_a_sheet():
    frame = pd.DataFrame(ROWS, columns=HEADER)
    assert cardsim.load_deck(frame.set_index("name").convert_dtypes()) == DECK
    assert cardsim.load_deck(frame.assign(speed=np.float32(100.1))).cards[0].values[1] == Decimal(
        "100.1"
    )
    with pytest.raises(cardsim.InputError, match="card 2, speed: blank"):
        cardsim.load_deck(frame.assign(speed=[1, np.nan, 2, 3]))
    assert (
        len(cardsim.simulate("greedy,random", 3, deck=cardsim.sample_deck().to_frame()).games) == 3
    )


@pytest.mark.parametrize(
    "rows",
    [
        [["Разом", "-", 12, 1209.75]],
        [["Total", 4, 99, 99], ["Max", None, 10, 1200]],
        [["All the cards in total", "fire", 12, 1209.75]],
        [[None, None, 12, 1209.75]],
    ],
)
def test_rows_of_totals_are_no_cards(rows, capsys):
    assert load(text(TABLE + rows)) == DECK
    assert "a total" in capsys.readouterr().err


def test_subtotals_go_and_cards_with_such_names_stay():
    subtotal, named = (
        ["Subtotal so far", "fire", 2, 1207.5],
        [["Max", "fire", 1, 1], ["Total", "NA", 1, 1]],
    )
    deck = load(text([*TABLE[:3], subtotal, *TABLE[3:], *named]))
    assert [card.name for card in deck.cards] == [row[0] for row in ROWS + named]
    plain = load("name,a\nMax,1\nEel,2\nВсього карт,3\nMedian,1.5\n", no_elements=True)
    assert [card.name for card in plain.cards] == ["Max", "Eel"]


def test_a_number_among_text_is_pointed_out(capsys):
    load("name,element,size,notes\nImp,fire,0.4,small\nEel,water,2,5\nOrc,fire,1.8,big\n")
    assert "Warning: row 3 has the number 5 under notes" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp1250", "Nazwa Żywioł Siła Żmijka ogień Łoś światło Wąż ziemia"),
        ("cp852", "Nazwa Żywioł Siła Żmijka ogień Łoś światło Wąż ziemia"),
        ("cp866", "Имя Стихия Сила Волк огонь Лиса вода Медведь земля"),
        ("mac-cyrillic", "Назва Стихія Сила Вовк вогонь Лисиця вода Ведмідь земля"),
        ("cp1252", "Nome Elemento Força Leão fogo Tubarão água Onça terra"),
        ("mac-roman", "Name Element Stärke Bär Feuer Möwe Wasser Kröte Erde"),
    ],
)
def test_the_code_pages_of_spreadsheets_are_read(encoding, words, capsys):
    words = words.split()
    cards = [[words[index], words[index + 1], index] for index in (3, 5, 7)]
    deck = load(text([words[:3], *cards], ";").encode(encoding))
    assert deck == cardsim.Deck(
        [cardsim.Card(name, element, [value]) for name, element, value in cards], words[2:3]
    )
    assert "If that is misspelled" in capsys.readouterr().err


def test_headers_match_without_their_accents_or_letter_case():
    deck = load("CARDNAME,ELÉMENT,QUANTITE,Força\nImp,fire,2,1\n", die=["FORCA"] * 2)
    assert (len(deck), deck.die) == (2, ("Força", "Força"))
    assert load("Beast,Realm,Força\nImp,fire,1\n", attributes="forca").elements == ("fire",)


def test_units_are_kept_and_zero_needs_none():
    deck = load("name,element,odds,price,age\nA,x,12%,-$5,1 year\nB,x,0,$7.50,2 Years\n")
    assert [card.values for card in deck.cards] == [(12, -5, 1), (0, Decimal("7.5"), 2)]
    assert shown(deck) == [["12%", "-$5", "1 year"], ["0%", "$7.50", "2 year"]]


@pytest.mark.parametrize("dash", ["-", "–", "—", "−", "--", "'-"])
def test_a_lone_dash_is_a_blank(dash):
    content = text().replace(",0,", f",{dash},")
    assert load(content, blank_zero=True) == DECK
    with pytest.raises(cardsim.InputError, match=r"(?s)row 5, strength: a dash.*blank_zero"):
        load(content)


def test_an_error_in_a_strict_workbook_is_never_a_zero():
    with pytest.raises(cardsim.InputError, match="'#REF!' is not a number"):
        load(strict(xlsx(S=[*TABLE, ["Ox", "fire", "#REF!", 1]])), blank_zero=True)


@pytest.mark.parametrize(
    ("usual", "odd", "cells"),
    [
        (range(1, 11), [44], ["C22"]),
        (range(1, 11), [77, 44], ["C22", "C23"]),
        (range(1, 11), [-30], ["C22"]),
        (range(70, 80), [7], ["C22"]),
        (range(1, 11), [15], []),
        (range(70, 80), [0], []),
        ([1, 2, 2, 3, 5, 9, 20, 70, 300, 900], [6000], []),
        ([0] * 9 + [1], [5], []),
    ],
)
def test_a_value_far_from_the_others_is_read_with_a_warning(usual, odd, cells, capsys):
    values = [*usual, *usual, *odd]
    deck = load(
        xlsx(S=[HEADER[:3], *([f"c{number}", "x", value] for number, value in enumerate(values))])
    )
    assert [card.values[0] for card in deck.cards] == values
    assert re.findall(r"\(cell (\w+)\) is -?\d+, far", capsys.readouterr().err) == cells


def test_other_lists_in_a_json_file_are_said_to_be_left_out(capsys):
    assert load(f'{{"title": "x", "cards": {as_json()}, "expansion": {as_json()}}}') == DECK
    assert "left out what is under: expansion." in capsys.readouterr().err


def test_a_separator_may_be_given_with_its_space():
    content = b"name, element, speed\nImp, fire, 3\nEel, water, 5\n"
    assert load(content, separator=", ") == load(content)
