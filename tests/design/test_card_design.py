"""Pictures, colours and backs, in the PDF, in images and on a virtual table."""

import csv
import functools
import io
import json
import os
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import numpy as np
import openpyxl
import pytest
import xlsxwriter
from PIL import Image

import cardsim
from tests.deck_io.test_workbook_copies import libreoffice
from tests.design.test_printing import MM, cards_on, inside, places_on, printed, text_of, words_on
from tests.support import cli

pytestmark = pytest.mark.usefixtures("folder")
HEADER = ["Name", "Faction", "Rarity", "Qty", "Might", "Speed", "Art", "Flavour"]
# Each has a picture of one colour, which nothing else on a card has.
CARDS = {
    "Imp": (["Fire", "common", 6, "7 kg", 12], (255, 0, 255)),
    "Newt": (["Water", "common", 3, "31 kg", 4], (0, 255, 255)),
    "Wyrm": (["Fire", "rare", 2, "95 kg", 68], (0, 255, 0)),
}


def picture(colour, size=(90, 60)):
    Image.new("RGB", size, colour).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def sheet(path="deck/cards.csv", **art):
    path = Path(path)
    (path.parent / "art").mkdir(parents=True, exist_ok=True)
    rows = [HEADER]
    for name, (cells, colour) in CARDS.items():
        (path.parent / f"art/{name}.png").write_bytes(picture(colour))
        rows.append([name, *cells, art.get(name, f"art/{name}.png"), f"Beware the {name}."])
    with path.open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    return path


def has_colour(image, colour):
    distance = np.abs(np.asarray(image.convert("RGB"), int) - colour).max(axis=2)
    return (distance < 6).mean() > 0.02


def pictured(image):
    """The names of the cards whose pictures are in it."""
    return [name for name, (_, colour) in CARDS.items() if has_colour(image, colour)]


def images_of(deck, **options):
    notes = []
    folder = cardsim.print_cards(deck, as_="images", notes=notes.append, **options)
    with (folder / "copies.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    cards = {row["name"]: Image.open(folder / row["file"]) for row in rows}
    return cards, {note.code: str(note) for note in notes}


def test_the_pdf_has_every_copy_with_its_picture_values_and_text():
    pages, notes = printed(sheet())
    found = Counter()
    for page in pages:
        for box, letters in cards_on(page):
            (image,) = inside(box, page.images)
            (name,) = pictured(Image.open(io.BytesIO(image["stream"].get_rawdata())))
            element, tier, _, might, speed = CARDS[name][0]
            for words in (name, element, tier, f"Beware the {name}.", f"Might{might}Speed{speed}"):
                assert words.replace(" ", "") in text_of(letters)
            # A fanned hand shows the left third of a card.
            fanned = text_of(each for each in letters if each["x1"] < box["x0"] + 22 * MM)
            assert fanned == f"{element}Might{might}Speed{speed}".replace(" ", "")
            found[name] += 1
    assert found == {"Imp": 6, "Newt": 3, "Wyrm": 2}
    assert "print.no_picture" not in notes


@pytest.mark.parametrize("paper", ["a4", "letter"])
def test_each_back_is_behind_its_card(paper):
    pages, _ = printed(sheet(), backs=True, title="Zeppelin", paper=paper)
    assert [len(places_on(page)) for page in pages] == [9, 0, 2, 0, 0]
    for front, back in (pages[:2], pages[2:4]):
        titles = [word for word in back.extract_words() if word["text"] == "Zeppelin"]
        behind = sorted(
            (back.width - (word["x0"] + word["x1"]) / 2, (word["top"] + word["bottom"]) / 2)
            for word in titles
        )
        middles = sorted(
            ((box["x0"] + box["x1"]) / 2, (box["top"] + box["bottom"]) / 2)
            for box in places_on(front)
        )
        offsets = np.array(sorted(np.round(behind, 1).tolist())) - middles
        assert np.abs(offsets[:, 0]).max() < 0.2
        assert np.ptp(offsets[:, 1]) < 0.2
    assert words_on(pages[-1]).startswith("How to play: Zeppelin")


def test_the_title_and_colours_are_kept_in_a_description():
    flags = f"deck {sheet()} --title Zeppelin --colour fire=#123456 --out game.toml"
    assert cli(*flags.split()).code == 0
    cards, _ = images_of("game.toml")
    assert [has_colour(image, (0x12, 0x34, 0x56)) for image in cards.values()] == [1, 0, 1]
    assert "How to play: Zeppelin" in words_on(printed("game.toml")[0][-1])


def test_images_have_a_printers_size_and_a_list_of_copies():
    cards, _ = images_of(sheet())
    assert {name: pictured(image) for name, image in cards.items()} == {n: [n] for n in CARDS}
    for image in [*cards.values(), Image.open("cards-images/back.png")]:
        assert (image.size, round(image.info["dpi"][0])) == ((825, 1125), 300)
        assert image.getpixel((0, 560)) == image.getpixel((45, 560)) != (255, 255, 255)
    copies = Path("cards-images/copies.csv").read_text("utf-8-sig").split()[1:]
    assert copies == ["001-Imp.png,Imp,6", "002-Newt.png,Newt,3", "003-Wyrm.png,Wyrm,2"]


def test_an_image_shows_its_own_values():
    cards = [cardsim.Card("Imp", "Fire", values) for values in ([1, 2], [1, 3], [4, 2])]
    folder = cardsim.print_cards(cardsim.Deck(cards * 4, ["a", "b"]), as_="images")
    first, *others = (np.asarray(Image.open(path)) for path in sorted(folder.glob("00*")))
    lower, upper = (np.flatnonzero((other != first).any(axis=(1, 2))) for other in others)
    assert upper.max() < lower.min()


@pytest.mark.parametrize(
    ("placing", "suffix"),
    [
        ("insert_image", "xlsx"),
        ("embed_image", "xlsx"),
        pytest.param("insert_image", "ods", marks=pytest.mark.integration),
    ],
)
def test_pictures_and_colours_come_from_a_workbooks_cells(placing, suffix):
    with xlsxwriter.Workbook("cards.xlsx") as book:
        table = book.add_worksheet()
        table.write_row(0, 0, HEADER[:-1])
        for row, (name, (cells, colour)) in enumerate(CARDS.items(), 1):
            table.write_row(row, 0, [name, *cells])
            fill = {"Fire": "#654321", "Water": "#224466"}[cells[0]]
            table.write(row, 1, cells[0], book.add_format({"bg_color": fill}))
            getattr(table, placing)(row, 6, "a.png", {"image_data": io.BytesIO(picture(colour))})
    if suffix == "ods":
        libreoffice(["cards.xlsx"], suffix, ".")
    cards, _ = images_of(f"cards.{suffix}")
    assert {name: pictured(image) for name, image in cards.items()} == {n: [n] for n in CARDS}
    assert [has_colour(image, (0x65, 0x43, 0x21)) for image in cards.values()] == [1, 0, 1]


def test_a_colour_may_be_one_of_the_workbooks_theme():
    book = openpyxl.Workbook()
    book.active.append(HEADER[:-2])
    for row, (name, (cells, _)) in enumerate(CARDS.items(), 2):
        book.active.append([name, *cells])
        accent = openpyxl.styles.Color(theme=4 if cells[0] == "Fire" else 5)
        book.active.cell(row, 2).fill = openpyxl.styles.PatternFill("solid", accent)
    book.save("cards.xlsx")
    cards, _ = images_of("cards.xlsx")
    first_accent = (0x4F, 0x81, 0xBD)
    assert [has_colour(image, first_accent) for image in cards.values()] == [1, 0, 1]


@pytest.mark.parametrize(
    "path",
    [
        "none.png",
        "cards.csv",
        "../outside.png",
        "{outside}",
        "link.png",
        "huge.png",
        "http://a.invalid/b.png",
    ],
)
def test_a_picture_that_is_missing_unreadable_or_elsewhere_is_named_and_left_out(path):
    outside = Path("outside.png").absolute()
    outside.write_bytes(picture(CARDS["Imp"][1]))
    deck = sheet(Imp=path.format(outside=outside))
    if path == "link.png":
        try:
            os.symlink(outside, "deck/link.png")
        except OSError:
            pytest.skip("This system does not let us make links.")
    if path == "huge.png":
        Image.new("1", (8000, 8000)).save("deck/huge.png")
    pages, notes = printed(deck)
    assert f"for Imp ({path.format(outside=outside)})." in notes["print.no_picture"]
    assert sum(len(page.images) for page in pages) == 5


def test_a_column_of_pictures_or_text_can_be_named_or_refused():
    deck = sheet()
    deck.write_text(deck.read_text().replace("Art,Flavour", "Scan,Motto"))
    for options, is_shown in (({}, False), ({"art": "scan", "text": "Motto"}, True)):
        page = printed(deck, **options)[0][0]
        assert (bool(page.images), "Beware" in words_on(page)) == (is_shown, is_shown)
    page = printed(sheet(), art="none", text="none")[0][0]
    assert not page.images
    assert "Beware" not in words_on(page)


@functools.cache
def opened(address):
    return Image.open("/" * (os.name != "nt") + address.removeprefix("file:///")).convert("RGB")


def cell_of(pile, card_id):
    """As Tabletop Simulator finds it: the hundreds give the sheet, and the rest the cell."""
    grid = pile["CustomDeck"][str(card_id // 100)]
    image = opened(grid["FaceURL"])
    assert 2 <= grid["NumWidth"] <= 10
    assert 2 <= grid["NumHeight"] <= 7
    assert max(image.size) <= 4096
    row, column = divmod(card_id % 100, grid["NumWidth"])
    width, height = image.width / grid["NumWidth"], image.height / grid["NumHeight"]
    return image.crop((column * width, row * height, (column + 1) * width, (row + 1) * height))


def test_the_saved_object_has_every_copy_and_the_die():
    folder = cardsim.print_cards(sheet(), as_="tts")
    pile, die = json.loads((folder / "game.json").read_text())["ObjectStates"]
    assert pile["DeckIDs"] == [card["CardID"] for card in pile["ContainedObjects"]]
    names = [card["Nickname"] for card in pile["ContainedObjects"]]
    assert Counter(names) == {"Imp": 6, "Newt": 3, "Wyrm": 2}
    assert [pictured(cell_of(pile, card_id)) for card_id in pile["DeckIDs"]] == [[n] for n in names]
    assert all(grid["BackIsHidden"] for grid in pile["CustomDeck"].values())
    assert (die["Name"], die["Description"].splitlines()[1:]) == ("Die_6", ["1: Might", "2: Speed"])


@pytest.mark.integration
def test_a_big_deck_takes_several_sheets_and_an_outside_library_reads_it():
    folder = cardsim.print_cards(cardsim.random_deck(75), as_="tts")
    pile, _ = json.loads((folder / "game.json").read_text())["ObjectStates"]
    assert len({cell_of(pile, card_id).tobytes() for card_id in pile["DeckIDs"]}) == 75
    wanted = {
        "dependencies": {"@tts-tools/savefile": "2.4.0"},
        "overrides": {"@tts-tools/xmlbundle": "2.0.1"},
    }
    Path("package.json").write_text(json.dumps(wanted))
    subprocess.run(["npm", "install", "--ignore-scripts"], check=True)
    script = """
        const library = require("@tts-tools/savefile");
        library.extractSave(library.readSave("cards-tts/game.json"), { output: "parts" });
    """
    subprocess.run(["node", "-e", script], check=True)
    objects = [json.loads(path.read_text()) for path in Path("parts").glob("*/**/Data.json")]
    assert Counter(part["Name"] for part in objects) == {"Card": 75, "DeckCustom": 1, "Die_6": 1}


def test_part_of_a_deck_matches_the_rest_and_its_backs_give_nothing_away():
    path = sheet()
    path.write_text(path.read_text().replace("Fire", "Moths").replace("Water", "Owls"))
    whole = cardsim.print_cards(path, "whole", as_="images")
    for number, (where, name) in enumerate([("Faction=Owls", "Newt"), ("Rarity=rare", "Wyrm")]):
        other_name = shutil.copy(path, path.with_name(f"{name}.csv"))
        deck = cardsim.load_deck(other_name, where=where, copies="Qty")
        part = cardsim.print_cards(deck, name, as_="images")
        pairs = {"back.png": "back.png", f"001-{name}.png": f"00{number + 2}-{name}.png"}
        for own, theirs in pairs.items():
            assert (part / own).read_bytes() == (whole / theirs).read_bytes(), own
