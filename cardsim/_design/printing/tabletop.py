"""Files for a card printer, and for a virtual table."""

import io
import json
import math
import re
from pathlib import Path
from typing import Any

from PIL import Image

from cardsim._common import Data, Message
from cardsim._deck_io import delimited
from cardsim._game import RulesLike, title_of

from .printout import Printout, printout
from .rule_book import DICE, how_to_roll
from .typesetting import Typesetter

_DOTS_PER_INCH = 300
_BLEED_INCHES = 1 / 8
# The most that a sheet may have.
_COLUMNS = 10
_ROWS = 7


def images(typesetter: Typesetter) -> Printout:
    faces = list(typesetter.copies)
    pages = typesetter.draw("images", faces, _DOTS_PER_INCH, bleed=_BLEED_INCHES)
    names = [
        "{:03}-{}.png".format(number, re.sub(r"\W+", "-", face.name)[:40].strip("-"))
        for number, face in enumerate(faces, 1)
    ]
    listed = [
        [name, face.name, typesetter.copies[face]] for name, face in zip(names, faces, strict=True)
    ]
    files = dict(zip([*names, "back.png"], map(_with_resolution, pages), strict=True))
    files["copies.csv"] = delimited([["file", "name", "copies"], *listed], ",")
    account = Message(
        "print.images",
        "Each different card is a picture of 825 × 1125 pixels: poker size with bleed, at 300 dots "
        "an inch. back.png is the back, and copies.csv says how many of each to order.",
    )
    return Printout(files, [account])


def _with_resolution(png: bytes) -> bytes:
    """So that a printer's software knows the card's size."""
    picture = Image.open(io.BytesIO(png)).convert("RGB")
    file = io.BytesIO()
    picture.save(file, "PNG", dpi=(_DOTS_PER_INCH, _DOTS_PER_INCH), compress_level=3)
    return file.getvalue()


def tabletop(typesetter: Typesetter, rules: RulesLike, folder: Path) -> Printout:
    """Tabletop Simulator finds the pictures by their full paths, in this folder."""
    deck = typesetter.deck
    faces = list(typesetter.copies)
    grids = []
    sheets = {}
    cards = []
    for number, first in enumerate(range(0, len(faces), _COLUMNS * _ROWS), 1):
        places = range(len(faces))[first : first + _COLUMNS * _ROWS]
        columns = min(_COLUMNS, math.ceil(math.sqrt(len(places) * _COLUMNS / _ROWS)))
        rows = max(2, math.ceil(len(places) / columns))
        grids.append({"cards": list(places), "columns": columns, "rows": rows})
        sheets[f"cards-{number}-{columns}x{rows}.png"] = {"NumWidth": columns, "NumHeight": rows}
        for place in places:
            card = _object("Card", faces[place].name, CardID=100 * number + place - first)
            cards += [card.copy() for _ in range(typesetter.copies[faces[place]])]
    pile = _object(
        "DeckCustom",
        title_of(deck),
        DeckIDs=[card["CardID"] for card in cards],
        ContainedObjects=cards,
        CustomDeck={
            number: {
                "FaceURL": f"file:///{(folder.absolute() / name).as_posix().lstrip('/')}",
                "BackURL": f"file:///{(folder.absolute() / 'back.png').as_posix().lstrip('/')}",
                "BackIsHidden": True,  # Or the last card of a sheet would stand for a hidden one.
                **size,
            }
            for number, (name, size) in enumerate(sheets.items(), 1)
        },
    )
    die = _die(deck.die)
    for number, thing in enumerate([pile, *cards, die, *die.get("ContainedObjects", ())]):
        thing["GUID"] = f"{0xC00000 + number:x}"
    saved = {"SaveName": title_of(deck), "ObjectStates": [pile, die]}
    files = dict(
        zip([*sheets, "back.png"], typesetter.draw("grids", faces, 72, grids=grids), strict=True)
    )
    files["game.json"] = json.dumps(saved, indent=1).encode()
    files["rules.pdf"] = printout(typesetter, rules, earlier=deck).files[""]
    account = Message(
        "print.tabletop",
        "Copy game.json into Tabletop Simulator's folder Saves/Saved Objects, and keep the "
        "pictures in {folder}. For friends to see them, use Upload All in its Cloud Manager. For "
        "screentop.gg, upload the sheets, whose names give their columns and rows.",
        folder=folder.absolute(),
    )
    return Printout(files, [account])


def _die(faces: tuple[str, ...]) -> Data:
    """Or a bag of counters to draw from, if no die has so many sides."""
    key = [f"{number}: {attribute}" for number, attribute in enumerate(faces, 1)]
    how = str(how_to_roll(len(faces)))
    if sides := min((sides for sides in DICE if sides >= len(faces)), default=None):
        return _object(f"Die_{sides}", "", "\n".join([how, *key]), across=3)
    counters = [_object("Checker_white", line) for line in key]
    return _object("Bag", "", how, across=3, ContainedObjects=counters)


def _object(kind: str, name: str, description: str = "", across: int = 0, **more: Any) -> Data:
    """Cards lie face down. Square brackets would be taken for formatting."""
    transform = {"posX": across, "posY": 1, "posZ": 0, "rotX": 0, "rotY": 180, "rotZ": 180}
    return {
        "Name": kind,
        "Transform": transform | dict.fromkeys(("scaleX", "scaleY", "scaleZ"), 1),
        "Nickname": name.replace("[", "(").replace("]", ")"),
        "Description": description.replace("[", "(").replace("]", ")"),
        **more,
    }
