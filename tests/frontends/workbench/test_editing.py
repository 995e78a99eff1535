"""Opening a deck, editing it, and taking it away."""

import io
import re
from pathlib import Path

import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings, strategies as st

import cardsim
from cardsim._game.deck import intent_of
from tests.deck_io.sheets import edited, formatted, xlsx
from tests.frontends.workbench.conftest import HOST
from tests.frontends.workbench.sheets import CARDS, monsters, monsters_csv

CSV = "Name;Element;Tier;Speed;Size;Set\r\n" + "\r\n".join(
    f"Imp {n};{'fire' if n % 2 else 'ice'};common;{n % 7},5;{n % 5};{'base' if n < 12 else 'more'}"
    for n in range(16)
)


pytestmark = pytest.mark.usefixtures("no_games")


def cards_of(deck):
    return [(card.name, card.element, card.tier, card.values) for card in deck.cards]


def test_the_workbook_comes_back_with_every_kind_of_edit(tab):
    before = monsters(Path("потвори.xlsx")).read_bytes()
    tab.drop("потвори.xlsx")
    tab.cells("edit", [0, "0", "7"], [1, "element", "земля"], [2, "tier", "рідкісна"])
    tab.cells("edit", [3, "name", "=1+1"], [-1, "name", "Мавка"], [-1, "copies", "2"])
    tab.cells("remove", [4, "name"])
    tab.cells("lock", [5, "1"], [6, "name"])
    tab.cells("stand_out", [7, "0"])
    tab.act("goals", "goal", goal="minutes", end=["15", "20"])
    tab.act("rules", "set", switch="hand_size", value="4")

    sheet = openpyxl.load_workbook(tab.download("sheet")).active
    cells = {"E4": 7, "C5": "Земля", "D6": "рідкісна", "B7": "=1+1", "B8": "Звір 5", "B33": "Мавка"}
    assert {name: sheet[name].value for name in cells} == cells
    assert (sheet["B7"].data_type, sheet["H4"].value, sheet["I33"].value) == ("s", "=SUM(E4:G4)", 2)
    assert [sheet[name].value for name in ("A33", "H33", "I34")] == [
        31,
        "=SUM(E33:G33)",
        "=SUM(I4:I33)",
    ]
    deck = cardsim.load_deck(tab.download("description"))
    assert cards_of(deck) == cards_of(tab.bench.draft.deck)
    intent = intent_of(deck)
    assert (intent.lock, intent.legendary) == (("Звір 5.Розум", "Звір 6"), ("Звір 7",))
    assert (intent.minutes, deck.rules.hand_size) == ((15, 20), 4)
    assert Path("потвори.xlsx").read_bytes() == before


EDITS = st.one_of(
    st.tuples(st.integers(-2, 11), st.sampled_from("01"), st.sampled_from(["0", "3,25", "-4"])),
    st.tuples(st.integers(-2, 11), st.just("copies"), st.sampled_from("013")),
    st.tuples(
        st.integers(-2, 11),
        st.sampled_from(["name", "element", "tier"]),
        st.sampled_from(["rare", "ICE", 'a;"b"', "=x", "Ґ"]),
    ),
)


@settings(max_examples=25, deadline=None, derandomize=True, suppress_health_check=[*HealthCheck])
@given(st.lists(EDITS, max_size=6))
def test_any_edits_of_a_text_file_read_back_beside_its_other_rows(tab, edits):
    tab.drop(("imps.csv", CSV.encode()), ("imps.toml", b'file = ""\nwhere = "Set=base"'))
    tab.act("versions", "restore", version=0)
    assert "problem" not in tab.cells("edit", *edits)
    assert "Imp 15;fire;common;1,5;0;more" in tab.download("sheet").read_text("utf-8")
    deck, meant = cardsim.load_deck(tab.download("description")), tab.bench.draft
    assert (cards_of(deck), deck.tiers) == (cards_of(meant.deck), meant.deck.tiers)


def test_an_edit_that_the_file_has_no_place_for_gives_a_plain_table(tab):
    cardsim.save_deck(cardsim.random_deck(12), "deck.json")
    tab.drop("deck.json")
    tab.cells("add")
    assert "plain table" in tab.look("export")["text"]
    assert len(cardsim.load_deck(tab.download("sheet"))) == 13


def test_a_paste_with_one_bad_cell_changes_nothing(tab):
    monsters("m.xlsx")
    tab.drop(("m.xlsx", stored_formula(Path("m.xlsx").read_bytes())))
    tab.cells("lock", [1, "0"])
    before = tab.grid()
    for cell, problem in [
        ([0, "1", "many"], "Пес, Розум must be a number"),
        ([0, "copies", "1.5"], "whole number"),
        ([0, "element", " "], "needs some text"),
        ([1, "0", "3"], "is locked"),
        ([2, "0", "3"], "it is a formula"),
    ]:
        assert problem in tab.cells("edit", [5, "0", "9"], cell)["problem"][0]
        assert tab.grid() == before


def stored_formula(content):
    """E6 becomes a formula, with its value stored as a spreadsheet program would."""
    value = openpyxl.load_workbook(io.BytesIO(content)).active["E6"].value
    cell = '<c r="E6" t="n">'
    return edited(content, cell.encode(), f"{cell}<f>{value}+0</f>".encode())


def test_undo_and_redo_go_step_by_step(tab):
    tab.drop(monsters_csv())
    grids = [tab.grid()]
    for step in (("edit", [0, "0", "1"]), ("remove", [0, "0"]), ("add",)):
        tab.cells(*step)
        grids.append(tab.grid())
    assert [len(grid) for grid in grids] == [CARDS, CARDS, CARDS - 1, CARDS]
    for action, expected in (("undo", grids[-2::-1]), ("redo", grids[1:])):
        for grid in expected:
            tab.act("cards", action)
            assert tab.grid() == grid


def test_an_id_is_never_given_to_another_card(tab, start):
    def ids():
        return {row.name: row.id for row in tab.bench.draft.rows}

    tab.drop(("imps.csv", CSV.encode()))
    tab.cells("remove", [15, "name"])
    tab.cells("add")
    tab.act("cards", "undo")
    tab.cells("edit", [-1, "name", "Eel"], [1, "0", "9"])
    before = ids()
    assert before["Eel"] == 17

    changed = CSV.replace("Imp 0;", "Elf;").encode()
    tab.act("file", "upload", file=tab.uploads(("imps.csv", changed)))
    after = ids()
    before["Elf"] = before.pop("Imp 0")
    assert after == before
    tab.cells("remove", [17, "name"])
    restarted = start(tab.key)
    restarted.look("cards")
    restarted.cells("add")
    assert restarted.bench.draft.rows[-1].id > 17
    assert tab.grid()[1][4] == "9"


def test_a_bad_cell_is_shown_where_it_is_and_a_choice_mends_the_reading(tab):
    answer = tab.drop(monsters("m.xlsx", F20=None))
    assert re.search(
        r"Звір 16</td>.*?class=\"fault\"><input[^>]*> <small>⚠ blank", answer["text"], re.S
    )
    assert "or “A blank means 0”" in answer["text"]
    assert "--" not in answer["text"]
    assert tab.look("cards") == {"go": f"{tab.key}/file", "text": ""}
    tab.act("file", "options", sheet="0", blank_zero="on")
    assert tab.grid()[16][5] == "0"


def test_columns_that_could_be_read_two_ways_are_settled_by_choosing(tab):
    rows = "".join(f"Imp {n},{'ab'[n % 2]},{'xyz'[n % 3]},{n % 4},{n % 5}\n" for n in range(12))
    answer = tab.drop(("imps.csv", f"Name,Suit,Element ,Element,Speed\n{rows}".encode()))
    assert "cannot be read" in answer["text"]
    roles = ["name", "element", "no_copies", "attributes", "attributes"]
    assert "Only one column" in tab.act("file", "columns", role=["name", *roles[:4]])["problem"][0]
    tab.act("file", "columns", role=roles)
    assert tab.grid()[5] == ["Imp 5", "b", "", "1", "1", "0"]


def test_goals_are_typed_as_people_say_them(tab):
    tab.drop(monsters_csv())
    tab.act("goals", "goal", goal="tie_rate", end="7,5 %")
    tab.act("goals", "goal", goal="players", end=["4", "3"])
    assert "Players" in tab.act("goals", "goal", goal="players", end=["2", "9"])["problem"][0]
    answer = tab.act(
        "goals", "keep", card="name=Звір 1", part=".Сила", sign=">", other="name=Пес", number=""
    )
    assert "is not true now" in answer["text"]
    tab.act("goals", "lower", tier="рідкісна")
    tab.download("sheet")
    deck = cardsim.load_deck(tab.download("description"))
    wanted = {"players": "3..4", "tie_rate": 0.075, "keep": ["Звір 1.Сила > Пес.Сила"]}
    assert (intent_of(deck).given(), deck.tiers) == (wanted, ("рідкісна", "звичайна"))
    tab.cells("remove", [0, "0"])
    assert "no card 'Пес'" in tab.look("goals")["text"]


def test_a_total_is_not_offered_as_an_attribute_while_a_question_is_open(tab):
    rows = "".join(
        f"Imp {n},{'ab'[n % 2]},{'xyz'[n % 3]},{n % 4},{n % 5},{n % 4 + n % 5}\n" for n in range(12)
    )
    page = tab.drop(("imps.csv", f"Name,Type1,Type2,Speed,Size,Total\n{rows}".encode()))["text"]
    assert "could each be the column “Element”" in page
    roles = re.findall(r'value="(\w+)" selected', page.partition("</thead>")[0])
    assert roles == ["name", "element", "no_copies", "attributes", "attributes", "no_copies"]


def test_a_misspelt_element_is_pointed_out(tab):
    tab.drop(monsters_csv())
    assert "Вогонь" in tab.cells("edit", [2, "element", "Вогнь"])["notice"][0]
    assert tab.cells("edit", [4, "0", "2"])["notice"] is None


def test_the_sample_opens_and_is_then_listed_at_the_start(tab):
    answer = tab.client.post("/secret/", base_url=HOST, data={"action": "sample"}).json
    page = tab.client.get("/secret/start", base_url=HOST).text
    assert f'href="/secret/{answer["go"]}">sample-deck.csv' in page


def test_values_are_shown_and_typed_with_their_units(tab):
    rows = [[f"c{n}", "xy"[n % 2], n * 7 % 10 / 3, (n * 3 % 10 + 1) / 10] for n in range(10)]
    content = formatted([["name", "element", "speed", "hit"], *rows], {2: '0" km/h"', 3: "0%"})
    tab.drop(("cars.xlsx", content))
    tab.cells("edit", [0, "0", "4 km/h"], [0, "1", "35"])
    assert "problem" in tab.cells("edit", [0, "0", "4 mph"])
    rows = [row["cells"][2:4] for row in tab.look("cards")["grid"]["rows"][:2]]
    assert [[cell["shown"] for cell in row] for row in rows] == [
        ["4 km/h", "35%"],
        ["2 km/h", "40%"],
    ]
    assert rows[1][0]["text"] == "2.333333"
    assert openpyxl.load_workbook(tab.download("sheet")).active["D2"].value == 0.35


def test_a_card_with_no_copies_is_downloaded_with_its_edits(tab):
    tab.drop(monsters_csv())
    tab.cells("edit", [0, "copies", "0"], [0, "0", "3"])
    assert "Пес,Вогонь,звичайна,3,10,9,0" in tab.download("sheet").read_text("utf-8")


def test_an_element_that_looks_like_a_typo_can_be_ticked_as_meant(tab):
    assert (
        "tick it below" in tab.drop(("imps.csv", CSV.replace("3;fire", "3;frie").encode()))["text"]
    )
    tab.act("file", "options", meant="frie")
    assert tab.grid()[3][1] == "frie"


def test_a_new_card_gets_its_value_from_the_formula_of_its_column(tab):
    rows = [
        [f"Imp {n}", "ice" if n % 2 else "fire", 40 - 3 * n, n % 7 + 10, f"=C{n}*2+D{n}"]
        for n in range(2, 14)
    ]
    Path("deck.xlsx").write_bytes(xlsx(Cards=[["name", "element", "a", "b", "power"], *rows]))
    tab.drop("deck.xlsx")
    tab.cells("edit", [-1, "0", "9"], [-1, "1", "3"], [-1, "2", "500"])
    assert tab.bench.draft.rows[-1].values == (9, 3, 21)
    assert openpyxl.load_workbook(tab.download("sheet")).active["E14"].value == "=C14*2+D14"
