"""The PDF for a playtest, as a reader of PDFs sees it."""

import dataclasses
import itertools
from pathlib import Path

import matplotlib
import pdfplumber
import pytest

import cardsim
from cardsim._design.printing.rule_book import rule_book
from cardsim._game.rules import SWITCHES
from tests.design.decks import renamed, tiered
from tests.support import cli

pytestmark = pytest.mark.usefixtures("folder")
MM = 72 / 25.4


def printed(deck=None, **options):
    """The pages, and the codes of the notes."""
    notes = []
    with pdfplumber.open(cardsim.print_cards(deck, notes=notes.append, **options)) as pdf:
        pages = [page for page in pdf.pages if page.objects]
    return pages, {note.code: str(note) for note in notes}


def cards_on(page):
    """Each outline of 63 by 88 mm, with the letters that start inside it."""
    for box in page.rects:
        if (round(box["width"] / MM, 2), round(box["height"] / MM, 2)) == (63, 88):
            across = (each for each in page.chars if box["x0"] <= each["x0"] < box["x1"])
            yield box, [each for each in across if box["top"] <= each["top"] < box["bottom"]]


def text_of(letters):
    return "".join(each["text"] for each in letters).replace(" ", "")


def faces(pages):
    return [text_of(letters) for page in pages for _, letters in cards_on(page)]


def words_on(page):
    return " ".join(page.extract_text().split())


@pytest.mark.parametrize(("paper", "size"), [("a4", (210, 297)), ("letter", (216, 279))])
def test_every_copy_is_printed_at_its_size_between_cut_marks(paper, size):
    cards = tiered().cards[:8]
    deck = cardsim.Deck([*cards, cards[0], cards[0]], ["a", "b", "c", "d", "e", "f"])
    pages, _ = printed(deck, paper=paper)
    assert sorted(faces(pages)) == sorted(
        f"{card.element}{card.name}{card.tier}".replace(" ", "")
        + "".join(f"{name}{value}" for name, value in zip("abcdef", card.values, strict=True))
        for card in deck.cards
    )
    assert [(round(page.width / MM), round(page.height / MM)) for page in pages] == [size] * 3
    for page in pages:
        marks = [line for line in page.lines if round((line["width"] + line["height"]) / MM) == 4]
        for box, _ in cards_on(page):
            for edge, along in (("x0", "x0"), ("x1", "x0"), ("top", "top"), ("bottom", "top")):
                assert sum(abs(mark[along] - box[edge]) < 0.01 for mark in marks) >= 2
        assert all(0 < mark["top"] <= mark["bottom"] < page.height for mark in marks)


@pytest.mark.parametrize(
    "attributes",
    [1, 12, *(pytest.param(count, marks=pytest.mark.integration) for count in (11, 32))],
)
def test_long_names_and_values_fit_whole(attributes):
    names = ["W" * 70, "Стародавній охоронець " * 6, "<b>x</b> &amp;", "=1+1", "$x$"]
    cards = [cardsim.Card(name, "Element " * 9, [-12345.5] * attributes) for name in names]
    pages, notes = printed(cardsim.Deck(cards * 2, [f"Might {n}" for n in range(attributes)]))
    assert [*notes] == ["print.wrote"]
    found = [each for page in pages for each in cards_on(page)]
    for name, (box, letters) in zip(sorted(names * 2, key=names.index), found, strict=True):
        assert name.replace(" ", "") in text_of(letters)
        assert text_of(letters).count("−12345.5") == attributes
        assert max(each["x1"] for each in letters) < box["x1"] - 3 * MM
        assert max(each["bottom"] for each in letters) < box["bottom"] - 3 * MM


@pytest.mark.parametrize(
    ("name", "code", "told"),
    [
        ("Dragon 龍", "print.missing_letters", "龍 (U+9F8D)"),
        ("שלום", "print.unshaped", "שלום"),
        ("Very " * 300, "print.cut_short", "Very Very"),
    ],
    ids=["missing", "unshaped", "cut"],
)
def test_text_that_cannot_be_printed_rightly_is_reported(name, code, told):
    deck = renamed(cardsim.random_deck(10), [name])
    assert told in printed(deck)[1][code]


def test_a_given_font_supplies_letters_and_the_built_in_one_the_rest():
    deck = renamed(cardsim.random_deck(10), ["⌖ Ґ"])
    assert "print.missing_letters" in printed(deck)[1]
    pages, notes = printed(deck, font=Path(matplotlib.get_data_path(), "fonts/ttf/STIXGeneral.ttf"))
    assert ([*notes], "⌖Ґ" in faces(pages)[0]) == (["print.wrote"], True)


def test_a_reprint_turns_the_earlier_deck_into_the_new_one():
    header = "Name,Kind,Copies,a,b\n"
    Path("old.csv").write_text(f"{header}Imp,x,3,1,2\nElf,y,1,3,4\nOrc,y,2,5,6\nBat,x,9,7,8")
    Path("new.csv").write_text(f"{header}Bat,x,9,7,8\nImp,x,2,1,2\nElf,y,1,3,5\nOrc,y,3,5,6")
    ran = cli("print", "--deck", "new.csv", "--attributes", "b,a", "--changed-from", "old.csv")
    with pdfplumber.open("cards.pdf") as pdf:
        assert faces(pdf.pages) == ["yElfb5a3", "yOrcb6a5"]
        for told in (words_on(pdf.pages[1]), " ".join(ran.err.split())):
            assert told.endswith("deck: 1 × Imp (x, 2 / 1) 1 × Elf (y, 4 / 3)")
    pages, notes = printed("new.csv", changed_from="new.csv")
    assert (faces(pages), "No card needs printing" in notes["print.wrote"]) == ([], True)


def test_the_key_has_every_face_of_the_die():
    deck = cardsim.random_deck(10, attributes=2)
    one, two = deck.attributes
    key = words_on(printed(deck.with_die([two, two, one]))[0][-1])
    assert "6 sides, and roll again if it shows more than 3." in key
    assert f"1 {two} 2 {two} 3 {one}" in key


def test_the_rules_have_the_switches_of_each_table():
    switches = "mode=full at_cap=count max_rounds=40 6:max_rounds=25 hand_size=3 laps=one"
    assert cli("print", *(f"--rule={each}" for each in switches.split())).code == 0
    with pdfplumber.open("cards.pdf") as pdf:
        assert len(pdf.pages) == 7 + 1
        rules = words_on(pdf.pages[-1])
    assert "With 2 to 5 players: Stop after round 40. With 6 players: Stop after round 25." in rules
    assert all(each in rules for each in ("hold 3 cards", "moves only once", "hand together wins"))
    assert "keeps going round" not in rules


def test_a_match_has_its_rules_and_a_score_sheet():
    switches = "match=3 2:match=4 5:match=players 6:match=1"
    ran = cli("print", *(f"--rule={switch}" for switch in switches.split()))
    assert "score sheet" in ran.err
    with pdfplumber.open("cards.pdf") as pdf:
        assert len(pdf.pages) == 7 + 2
        rules, tables = words_on(pdf.pages[-2]), pdf.pages[-1].extract_tables()
    assert (
        "With 2 players: Play 4 games. With 3 and 4 players: Play 3 games. With 5 players: Play as "
        "many games as there are players. With 6 players: Play a single game. After each game"
    ) in rules
    assert "neither has the match" not in rules
    labels = ["Name", *(f"Game {game}" for game in range(1, 6)), "Sum"]
    assert tables == [[[label] + [""] * 6 for label in labels]] * 3


@pytest.mark.parametrize("match", [2, 4, 9, 12])
def test_the_rules_and_the_score_sheet_take_a_page_each(match):
    rules = cardsim.Rules(match=match, mode="full", max_rounds=30)
    (_, _, book, sheet), _ = printed(cardsim.random_deck(15), rules=rules, paper="letter")
    assert "neither has the match" in words_on(book)
    assert f"Game {match} Sum" in words_on(sheet)


def test_a_single_game_has_no_word_of_matches():
    pages, notes = printed(cardsim.random_deck(10))
    assert "match" not in words_on(pages[-1])
    assert "score sheet" not in notes["print.wrote"]


@pytest.mark.parametrize("name", SWITCHES)
def test_each_value_of_a_switch_reads_differently(name):
    switch = SWITCHES[name]
    bases = (cardsim.Rules(), cardsim.Rules(mode="full", max_rounds=30))
    base = next(filter(switch.has_effect, bases))
    books = [
        rule_book({2: dataclasses.replace(base, **{name: value})})
        for value in switch.choices or (3, 4)
    ]
    assert all(one != other for one, other in itertools.combinations(books, 2))


@pytest.mark.parametrize(
    ("flags", "told"),
    [
        ("--out mine.pdf", "already exists"),
        ("--out cards.png", "must end in .pdf"),
        ("--paper a5", "Choose a4 or letter"),
        ("--font mine.pdf", "Give a TrueType file"),
        ("--font none.ttf", "none.ttf"),
        ("--changed-from none.csv", "none.csv"),
    ],
)
def test_bad_input_writes_nothing(folder, flags, told):
    Path("mine.pdf").write_text("mine")
    ran = cli("print", *flags.split())
    assert (ran.code, told in ran.err) == (2, True)
    assert [each.read_text() for each in folder.iterdir()] == ["mine"]
