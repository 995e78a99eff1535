"""The PDF for a playtest, as a reader of PDFs sees it."""

import dataclasses
import itertools
from pathlib import Path

import matplotlib
import numpy as np
import pdfplumber
import pytest
from PIL import Image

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


def places_on(page):
    """Each outline of 63 by 88 mm."""
    return [
        box
        for box in [*page.rects, *page.curves]
        if (round(box["width"] / MM, 1), round(box["height"] / MM, 1)) == (63, 88) and box["stroke"]
    ]


def inside(box, things):
    return [
        thing
        for thing in things
        if box["x0"] <= thing["x0"] < box["x1"] and box["top"] <= thing["top"] < box["bottom"]
    ]


def cards_on(page):
    """Each card's outline, with the letters that start inside it."""
    return [(box, inside(box, page.chars)) for box in places_on(page)]


def text_of(letters):
    return "".join("".join(letter["text"] for letter in letters).replace("\u200b", "").split())


def faces(pages):
    return [text_of(letters) for page in pages for _, letters in cards_on(page)]


def words_on(page):
    return " ".join(page.extract_text().split())


@pytest.mark.parametrize(("paper", "size"), [("a4", (210, 297)), ("letter", (216, 279))])
def test_every_copy_is_printed_at_its_size_between_cut_marks(paper, size):
    cards = tiered().cards[:8]
    deck = cardsim.Deck([*cards, cards[0], cards[0]], ["a", "b", "c", "d", "e", "f"])
    pages, _ = printed(deck, paper=paper, plain=True)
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
@pytest.mark.parametrize("plain", [False, True])
def test_long_names_and_values_fit_whole(attributes, plain):
    names = ["W" * 70, "Стародавній охоронець " * 6, "<b>x</b> &amp;", '#read("x") *a*', "$x$"]
    cards = [
        cardsim.Card(name, "Element " * (9 if plain else 3), [-12345.5] * attributes)
        for name in names
    ]
    deck = cardsim.Deck(cards * 2, [f"Might {n}" for n in range(attributes)])
    pages, notes = printed(deck, plain=plain)
    assert [*notes] == ["print.wrote"]
    found = [each for page in pages for each in cards_on(page)]
    for name, (box, letters) in zip(sorted(names * 2, key=names.index), found, strict=True):
        assert name.replace(" ", "") in text_of(letters)
        assert text_of(letters).count("−12345.5") == attributes
        assert max(each["x1"] for each in letters) < box["x1"] - 3 * MM
        assert max(each["bottom"] for each in letters) < box["bottom"] - 3 * MM


def test_text_that_has_no_room_is_reported():
    deck = renamed(cardsim.random_deck(10), ["Very " * 300])
    assert "Very Very" in printed(deck)[1]["print.cut_short"]


def test_a_letter_that_the_font_lacks_stops_the_printing(folder):
    deck = renamed(cardsim.random_deck(10), ["⌖ Ґ"])
    with pytest.raises(cardsim.InputError, match=r"lacks ⌖ \(U\+2316\).*font="):
        printed(deck)
    assert not any(folder.iterdir())
    pages, notes = printed(deck, font=Path(matplotlib.get_data_path(), "fonts/ttf/STIXGeneral.ttf"))
    assert ([*notes], "⌖Ґ" in faces(pages)[0]) == (["print.wrote"], True)


def letters_of(name, **options):
    """As they stand on the first card, from left to right."""
    deck = cardsim.Deck([cardsim.Card(name, "x", [1])] * 10, ["a"])
    _, letters = cards_on(printed(deck, plain=True, **options)[0][0])[0]
    return sorted(
        (each for each in letters if not each["text"].isascii()), key=lambda letter: letter["x0"]
    )


def test_hebrew_runs_from_right_to_left():
    assert text_of(letters_of("שלום")) == "םולש"


def test_arabic_letters_are_joined():
    # Apart, the three would each have the width of one that stands alone.
    alone, joined = (sum(each["width"] for each in letters_of("ع" * count)) for count in (1, 3))
    assert joined != pytest.approx(3 * alone, rel=0.03)


@pytest.mark.integration
def test_devanagari_and_thai_are_shaped_in_a_font_that_has_them():
    noto = Path("/usr/share/fonts/truetype/noto")
    # Three letters make one sign.
    (sign,) = letters_of("क्ष", font=noto / "NotoSansDevanagari-Regular.ttf")
    assert sign["text"] == "क्ष"
    # A tone mark stands higher above a vowel sign than above a bare letter.
    thai = noto / "NotoSansThai-Regular.ttf"
    tops = [min(ink_of(name, font=thai)) for name in ("ก่", "กี่")]
    assert tops[1] < tops[0] - 3


def ink_of(name, **options):
    """The rows of pixels in which the card's name stands."""
    deck = cardsim.Deck([cardsim.Card(name, "x", [1])] * 10, ["a"])
    folder = cardsim.print_cards(deck, as_="images", plain=True, notes=[].append, **options)
    pixels = np.asarray(Image.open(min(folder.glob("001*"))).convert("L"))
    return np.flatnonzero((pixels[200:360] < 128).any(axis=1))


def test_a_reprint_turns_the_earlier_deck_into_the_new_one():
    header = "Name,Kind,Copies,a,b\n"
    Path("old.csv").write_text(f"{header}Imp,x,3,1,2\nElf,y,1,3,4\nOrc,y,2,5,6\nBat,x,9,7,8")
    Path("new.csv").write_text(f"{header}Bat,x,9,7,8\nImp,x,2,1,2\nElf,y,1,3,5\nOrc,y,3,5,6")
    flags = "--deck new.csv --attributes b,a --changed-from old.csv --plain"
    ran = cli("print", *flags.split())
    with pdfplumber.open("cards.pdf") as pdf:
        assert faces(pdf.pages) == ["yElfb5a3", "yOrcb6a5"]
        for told in (words_on(pdf.pages[1]), " ".join(ran.err.split())):
            assert told.endswith("deck: 1 × Imp (x, 2 / 1) 1 × Elf (y, 4 / 3)")
    pages, notes = printed("new.csv", changed_from="new.csv")
    assert (faces(pages), "No card needs printing" in notes["print.wrote"]) == ([], True)


def test_the_key_has_every_face_of_the_die():
    deck = cardsim.random_deck(10, attributes=2)
    one, two = deck.attributes
    key = words_on(printed(deck.with_die([two] * 6 + [one]))[0][-1])
    assert "8 sides, and roll again if it shows more than 7." in key
    assert f"5 {two} 6 {two} 7 {one}" in key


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
        ("--paper a5", "must be a4 or letter"),
        ("--font mine.pdf", "Give a TrueType or OpenType file"),
        ("--as stickers", "must be pdf or images or tts"),
        ("--as images --out mine.pdf", "mine.pdf"),
        ("--art Nowhere", "no column 'Nowhere'"),
        ("--colour fire=hot", "not a colour"),
        ("--colour fyre=red", "fyre"),
        ("--font none.ttf", "none.ttf"),
        ("--changed-from none.csv", "none.csv"),
    ],
)
def test_bad_input_writes_nothing(folder, flags, told):
    Path("mine.pdf").write_text("mine")
    ran = cli("print", *flags.split())
    assert (ran.code, told in ran.err) == (2, True)
    assert [each.read_text() for each in folder.iterdir()] == ["mine"]
