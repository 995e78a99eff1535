"""Edits outlive a new reading of the file, and results do not outlive their draft."""

import io
import json
import shutil
import zipfile
from typing import NamedTuple

import openpyxl
import pdfplumber
import pytest
from hypothesis import HealthCheck, Phase, settings, strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)
from PIL import Image

import cardsim
from cardsim._design.balance.allowed_edits import broken_rules
from cardsim._design.balance.result import ChosenEdit
from cardsim._design.differences import Difference
from cardsim._frontends.workbench.bench import Download
from cardsim._frontends.workbench.draft import Cell, text_of
from tests.design.test_card_design import has_colour, picture
from tests.frontends.workbench.conftest import HOST, REQUESTS, Tab
from tests.frontends.workbench.sheets import monsters, monsters_csv

NAMES = ["Imp", "Elf", "Orc", "Bat", "Eel", "Owl", "Yak", "Ant", "Fox", "Hen", "Cod", "Ram"]


def imps(header="Might,Speed,Size", names=NAMES, **cells):
    """Further headers get further columns. `cells` are by a card's name and a column's index."""
    lines = [f"Name,Element,{header}"]
    for number, name in enumerate(names):
        values = [(number * step) % 13 + 1 for step in (5, 7, 3, 11)[: header.count(",") + 1]]
        values = [cells.get(f"{name}{index}", value) for index, value in enumerate(values)]
        lines += [",".join(map(str, [name, "fire" if number % 2 else "ice", *values]))] * bool(name)
    return "imps.csv", "\n".join(lines).encode()


def reread(tab, file):
    return tab.act("file", "upload", file=tab.uploads(file))


@pytest.fixture
def edited(no_games, tab):
    tab.drop(imps())
    tab.cells("edit", [0, "0", "20"], [-1, "name", "Newt"], [-1, "0", "21"], [-1, "1", "22"])
    tab.cells("lock", [0, "0"])
    return tab


@pytest.mark.parametrize(
    ("file", "first", "added"),
    [
        (imps("Might,Speed,Size,Luck"), "Imp 20 1 1 1", "Newt 21 22 8 "),
        (imps("Power,Speed,Size"), "Imp 20 1 1", "Newt 21 22 8"),
        (imps(names=["Goblin", *NAMES[1:]]), "Goblin 20 1 1", "Newt 21 22 8"),
        (imps(Imp1=9), "Imp 20 9 1", "Newt 21 22 8"),
    ],
    ids=["new column", "renamed header", "renamed card", "another cell"],
)
def test_edits_and_locks_outlive_a_change_to_the_file(edited, file, first, added):
    reread(edited, file)
    rows = [" ".join([row[0], *row[4:]]) for row in edited.grid()]
    assert (rows[0], rows[-1], edited.bench.draft.unplaced) == (first, added, [])
    assert "is locked" in edited.cells("edit", [0, "0", "3"])["problem"][0]


def test_edits_are_listed_while_their_column_is_left_out_and_come_back_with_it(edited, start):
    before, roles = edited.grid(), ["name", "element", *["attributes"] * 3]
    page = edited.act("file", "columns", role=[*roles[:2], "no_copies", *roles[3:]])["text"]
    assert "Imp, Might: <b>20</b>" in page
    assert "Newt, Might: <b>21</b>" in page
    tab = start(edited.key)
    tab.look("file")
    assert "no place" not in tab.act("file", "columns", role=roles)["text"]
    assert (tab.grid(), tab.bench.draft.whole_intent.lock) == (before, ("Imp.Might",))


def test_an_edit_that_the_file_overrules_is_listed_until_it_is_given_up(edited):
    assert "The file has changed that cell to 7." in reread(edited, imps(Imp0=7))["text"]
    assert edited.grid()[0][4] == "7"
    assert "no place in" not in edited.act("cards", "give_up")["text"]


def test_edits_wait_while_a_bad_cell_is_mended_in_the_page(edited, start):
    assert "cannot be read" in reread(edited, imps(Elf1="7q"))["text"]
    tab = start(edited.key)
    tab.look("file")
    tab.act("file", "mend", digest=tab.bench.draft.source.digest, row=1, column=3, text="7")
    assert (tab.grid()[0][4], tab.grid()[1][5], tab.grid()[-1][0]) == ("20", "7", "Newt")
    assert "Elf,fire,6,7,4" in tab.download("sheet").read_text()


def test_a_mended_workbook_keeps_its_formulas(no_games, tab):
    tab.drop(monsters("m.xlsx", F5="many", C6=None))
    for row, column, text in ((1, 5, "4"), (2, 2, "Земля")):
        digest = tab.bench.draft.source.digest
        page = tab.act("file", "mend", digest=digest, row=row, column=column, text=text)["text"]
    assert "3 elements: Вода ×11" in page
    sheet = openpyxl.load_workbook(tab.download("sheet")).active
    assert [sheet[name].value for name in ("F5", "C6", "H5")] == [4, "Земля", "=SUM(E5:G5)"]


def test_which_deck_a_file_belongs_to_is_asked(edited):
    key, before = edited.key, edited.grid()
    assert "another deck" in reread(edited, monsters_csv())["question"]
    assert edited.grid() == before
    edited.follow(edited.act("file", "upload", file=edited.uploads(monsters_csv()), into="new"))
    assert (edited.key != key, edited.grid()[0][0]) == (True, "Пес")

    newer = "imps (2).csv", imps(Elf0=2)[1]
    assert [*edited.drop(newer)["answers"]] == [key, "new"]
    edited.drop(newer, into=key)
    assert [row[4] for row in edited.grid()[:2]] == ["20", "2"]


def test_a_file_that_was_never_read_is_not_listed(no_games, tab):
    tab.drop(("notes.txt", b"Buy milk."))
    assert "notes.txt" not in tab.client.get("/secret/start", base_url=HOST).text


def test_undo_says_what_it_undid_and_keys_keep_to_their_own_tab(edited):
    other = Tab(edited.library, "other", edited.key)
    other.look("cards")
    other.cells("edit", [1, "1", "3"])
    assert 'title="Elf, Speed: 8 → 3"' in edited.look("cards")["text"]
    assert "another tab" in edited.act("cards", "undo", keys="")["problem"][0]
    assert other.act("cards", "undo", keys="")["notice"] == ["Undone. Elf, Speed: 8 → 3"]


def test_changes_are_counted_from_the_version_that_was_gone_back_to(edited):
    edited.act("versions", "save", name="Second")
    edited.act("versions", "restore", version=0)
    assert "Changes since “1. imps.csv as it was read”" in edited.look("cards")["text"]
    assert not any(
        "edited" in cell for row in edited.look("cards")["grid"]["rows"] for cell in row["cells"]
    )
    edited.act("cards", "undo")
    assert "Changes since “2. Second”" in edited.look("cards")["text"]


@pytest.mark.parametrize(
    ("goal", "ends", "saved"),
    [
        ("child_wins", ["", "45"], (0, 0.45)),
        ("minutes", ["", "20"], (0, 20)),
        ("players", ["", "4"], (2, 4)),
    ],
)
def test_an_upper_box_alone_is_an_upper_limit(edited, goal, ends, saved):
    edited.act("goals", "goal", goal=goal, end=ends)
    assert getattr(edited.bench.draft.intent, goal) == saved


def keep(tab, card, part, sign, other="", number=""):
    return tab.act("goals", "keep", card=card, part=part, sign=sign, other=other, number=number)


def test_goals_promises_only_what_suggestions_can_do(edited):
    assert "will make it so" in keep(edited, "name=Elf", ".Speed", ">=", number="9")["text"]
    page = keep(edited, "name=Elf", ".Speed", "<", number="9")["text"]
    assert ("will make it so" in page, "cannot hold together" in page) == (False, True)
    edited.act("goals", "unkeep", rule="Elf.Speed < 9")
    page = edited.act("goals", "lock", card="element=fire", part="")["text"]
    assert ("will make it so" in page, "no allowed edits" in page) == (False, True)


def test_a_deck_is_made_from_names_and_rules_about_groups(tab):
    tab.follow(tab._post("start", action="new", attributes="Might, Speed, Wit"))
    rows = [[0 if n == 0 else -n, name, ["fire", "ice"][n % 2]] for n, name in enumerate(NAMES * 2)]
    tab.cells("edit", *([card, "name", f"{name} {card}"] for card, name, _ in rows))
    tab.cells("edit", *([card, "element", row[2]] for card, row in enumerate(rows)), [0, "0", "7"])
    keep(tab, "element=ice", ".Wit", "is high")
    keep(tab, "element=fire", ".total", "<=", number="17")
    assert "71 values are blank" in tab.settled("cards")["text"]
    assert "Fill in the blank values first" in tab.look("export")["text"]
    tab.act("cards", "fill")
    assert "24 cards have new values" in tab.settled("cards")["text"]
    tab.act("cards", "use_filling", search=tab.bench.asked["fill"].number)
    tab.download("sheet")
    deck = cardsim.load_deck(tab.download("description"))
    assert (len(deck), deck.cards[0].values[0], broken_rules(deck)) == (24, 7, [])
    assert min(min(card.values) for card in deck.cards) >= 1


def test_a_comparison_names_its_versions_and_lists_every_difference(tab):
    tab.drop(monsters_csv())
    tab.cells("edit", [0, "name", "Вовк"], [0, "0", "3"])
    tab.cells("lock", [1, "name"])
    tab.act("goals", "goal", goal="tie_rate", end="7")
    tab.act("goals", "goal", goal="seconds_per_turn", end="9")
    tab.act("goals", "lower", tier="рідкісна")
    tab.act("rules", "use", setting="4:hand_size=4")
    tab.act("versions", "compare", before=0, after=-1)
    tab.settled("versions")
    page = tab.download("compare").read_text("utf-8")
    for told in (
        "From “1. m.csv as it was read” to “The deck as it is now”",
        "Вовк, Name: Пес → Вовк",
        "Вовк, Сила: 10 → 3",
        "Locked: — → Звір 1",
        "at most 7% of rounds tied",
        "Seconds a turn: — → 9",
        "звичайна, рідкісна → рідкісна, звичайна",
        "→ With 4 players: ",
    ):
        assert told in page
    assert "Only in" not in page
    page = tab.cells("edit", [2, "0", "1"]) and tab.look("versions")["text"]
    assert ("<iframe" in page, "has changed since" in page) == (False, True)


def test_cards_are_previewed_and_downloaded_with_their_pictures(tab):
    name, content = imps()
    header, *lines = content.decode().splitlines()
    rows = [f"{line},art/{line[:3]}.png" for line in lines]
    tab.drop((name, "\n".join([f"{header},Art", *rows]).encode()))
    reread(tab, ("Imp.png", picture((255, 0, 255))))
    tab.act("export", "title", title="Zeppelin")
    shown = [tab.client.get(f"/secret/{tab.key}/card/{n}", base_url=HOST).data for n in (0, 1)]
    assert [has_colour(Image.open(io.BytesIO(png)), (255, 0, 255)) for png in shown] == [1, 0]

    def made(kind, **more):
        tab.act("export", "print", paper="a4", since="", **{"as": kind}, **more)
        assert "missing or cannot be read for Elf" in tab.settled("export")["text"]
        return tab.download("print")

    with pdfplumber.open(made("pdf", backs="on")) as pdf:
        assert (len(pdf.pages[0].images), "Zeppelin" in pdf.pages[1].extract_text()) == (1, True)
    assert len(zipfile.ZipFile(made("images")).namelist()) == len(NAMES) + 2
    saved = json.loads(zipfile.ZipFile(made("tts")).read("game.json"))
    assert (
        str(tab.bench.folder.as_posix()) in saved["ObjectStates"][0]["CustomDeck"]["1"]["FaceURL"]
    )


def test_a_move_is_taken_back_and_an_old_deck_is_pointed_out(no_games, tab):
    tab.drop(monsters_csv())
    page = tab.act("play", "deal", rival=["child", "", "greedy"], seat="first")["text"]
    assert all(f"Seat {seat}" in page for seat in ("1: you", "2: The child", "3: The show-off"))
    sitting = tab.bench.kept["play"]
    hand, move = (
        sitting.view.hand,
        {"move": sitting.view.legal_moves[0].number, "turn": sitting.turn},
    )
    tab.act("play", "move", **move)
    page = tab.act("play", "move", **move)["text"]
    assert (len(sitting.moves), "Seat 0" in page, "Seat 3 " in page) == (1, False, True)
    tab.act("play", "take_back", turn=sitting.turn)
    assert tab.bench.kept["play"].view.hand == hand
    assert "goes on with the old one" in (
        tab.cells("edit", [0, "0", "1"]) and tab.look("play")["text"]
    )


class TwoTabs(RuleBasedStateMachine):
    """No games are played: each long job is given its result at once."""

    start = None
    tabs, cards, columns = st.sampled_from([0, 1]), st.integers(0, 3), st.integers(0, 2)

    def __init__(self):
        super().__init__()
        shutil.rmtree("data/workbench", ignore_errors=True)
        self.sent, self.made = [], {}
        tab = type(self).start()
        tab.drop(imps())
        self.open_tabs(tab)

    def open_tabs(self, tab):
        self.bench, self.both = tab.bench, [tab, Tab(tab.library, "other", tab.key)]
        for each in self.both:
            each.name += str(next(REQUESTS))
            each.look("file")

    def send(self, tab, screen, action, file=None, **fields):
        """Whether it was taken."""
        fields |= {
            "request": next(REQUESTS),
            "revision": self.both[tab].revision,
            "page": self.both[tab].name,
        }

        def request():
            files = {"file": Tab.uploads(file)} if file else {}
            return self.both[tab].act(screen, action, **fields, **files)

        before = self.bench.work
        answer = request()
        if self.bench.work != before:
            self.sent.append(request)
        return "problem" not in answer and "go" not in answer

    @rule(tab=tabs)
    def look(self, tab):
        self.both[tab].look("file")

    @precondition(lambda self: self.bench.draft.rows)
    @rule(tab=tabs, card=st.integers(-1, 3), column=columns, value=st.integers(20, 29))
    def edit(self, tab, card, column, value):
        draft = self.bench.draft
        key = f".{draft.attributes[column % len(draft.attributes)]}"
        card_id = card if card < 0 else draft.rows[card - 1].id
        if self.send(tab, "cards", "edit", cells=json.dumps([[card_id, key, str(value)]])):
            assert self.bench.draft.cells[self.bench.draft.rows[max(card, 0) - 1].id, key] == value
        else:
            assert self.bench.draft == draft

    @rule(
        tab=tabs,
        header=st.sampled_from(
            ["Might,Speed,Size", "Power,Speed,Size", "Might,Speed", "Might,Speed,Size,Luck"]
        ),
        first=st.sampled_from(["Imp", "Goblin", ""]),
        cells=st.sampled_from([{}, {}, {"Elf0": 2}, {"Orc1": "bad"}]),
    )
    def read_again(self, tab, header, first, cells):
        """The values that were typed are from 20 to 29, and the file has none of those."""
        before = self.typed()
        self.send(tab, "file", "upload", file=imps(header, [first, *NAMES[1:]], **cells))
        assert self.typed() >= before

    def typed(self):
        """Each card and value that is in the grid, or is listed as having no place."""
        draft = self.bench.draft if self.bench.draft.rows else self.bench.work.last_saved
        shown = {(cell.card, text_of(content)) for cell, content in draft.cells.items()}
        listed = {
            (edit.card, edit.now)
            for edit in draft.unplaced
            if draft.cells.get(Cell(*edit[:2])) not in range(20, 30)
        }
        return {(card, text) for card, text in shown | listed if len(text) == 2 and text[0] == "2"}

    @rule(tab=tabs, action=st.sampled_from(["undo", "redo"]))
    def undo(self, tab, action):
        self.send(tab, "file", action)

    @rule(tab=tabs, version=st.integers(0, 9))
    def restore(self, tab, version):
        before, number = self.bench.draft, version % len(self.bench.work.versions)
        if self.send(tab, "versions", "restore", version=number):
            assert self.bench.draft == self.bench.work.last_saved == self.bench.version(number)
            assert not before.rows or before in [each.draft for each in self.bench.work.versions]

    @rule()
    def restart(self):
        work = self.bench.work
        self.open_tabs(type(self).start(self.both[0].key))
        assert self.bench.work == work

    @precondition(lambda self: self.sent)
    @rule(number=st.integers(0, 99))
    def repeat(self, number):
        work = self.bench.work
        self.sent[number % len(self.sent)]()
        assert self.bench.work == work

    @precondition(lambda self: self.bench.draft.rows and not self.bench.draft.deck._history.blanks)
    @rule(tab=tabs, speeds=st.lists(st.integers(1, 13), min_size=2, max_size=2))
    def ask(self, tab, speeds):
        if self.send(tab, "suggestions", "ask") and self.send(tab, "export", "report"):
            edits = [
                ChosenEdit(None, Difference("value", "Speed", 0, speed), "", Judged(name), None)
                for name, speed in zip(["Elf", "Orc"], speeds, strict=True)
            ]
            for topic, result in (
                ("suggestions", Found(edits)),
                ("report", Download("r.html", b"")),
            ):
                vars(self.bench.asked[topic].task).update(is_done=True, result=result)
            self.made = self.bench.draft

    @precondition(lambda self: self.bench.draft.rows)
    @rule(tab=tabs, sign=st.sampled_from("<>"))
    def add_rule(self, tab, sign):
        fields = {"card": "name=Elf", "part": ".Speed", "other": "name=Orc", "number": ""}
        if not self.bench.draft.intent.keep:
            self.send(tab, "goals", "keep", sign=sign, **fields)

    @precondition(lambda self: self.bench.draft.rows and "suggestions" in self.bench.asked)
    @rule(tab=tabs, number=st.sampled_from(["all", "0", "1"]))
    def accept(self, tab, number):
        before = self.bench.draft
        self.send(
            tab,
            "suggestions",
            "accept",
            number=number,
            search=self.bench.asked["suggestions"].number,
        )
        assert set(broken_rules(self.bench.draft.deck)) <= set(broken_rules(before.deck))
        if before != self.bench.draft:
            others = [cell for cell in before.cells if cell.column != ".Speed"]
            assert [before.cells[cell] for cell in others] == [
                self.made.cells[cell] for cell in others
            ]

    @invariant()
    def a_report_is_offered_only_for_its_own_draft(self):
        if self.bench.draft.rows and self.bench.result("report"):
            assert self.bench.draft == self.made
        tab = self.both[0]
        response = tab.client.get(f"/secret/{tab.key}/made/report", base_url=HOST)
        assert response.status_code == 404 or self.bench.draft == self.made


class Judged(NamedTuple):
    label: str
    standing: str = "fine"
    brief: str = ""


class Found:
    _notes = ()

    def __init__(self, edits):
        self._edits = edits

    def _findings(self):
        return []


@pytest.mark.parametrize("examples", [6, pytest.param(120, marks=pytest.mark.integration)])
def test_two_tabs_lose_no_edit_break_no_rule_and_show_nothing_stale(no_games, start, examples):
    TwoTabs.start = start
    options = settings(
        max_examples=examples,
        stateful_step_count=30,
        phases=[Phase.generate],
        suppress_health_check=[*HealthCheck],
    )
    run_state_machine_as_test(TwoTabs, settings=options)
