"""Handing a deck to Typst, which draws the files in `design/` and shapes every script."""

import contextlib
import dataclasses
import json
import shutil
import tempfile
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import matplotlib
import typst
from matplotlib.ft2font import FT2Font

from cardsim._common import (
    Caller,
    Data,
    InputError,
    Message,
    called_by,
    explaining_read_errors,
    input_error,
    notify,
    printable,
)
from cardsim._common.messages import language
from cardsim._deck_io import DeckFile, as_deck
from cardsim._game import Deck, intent_of, title_of

from .faces import Artwork, Face, faces_of

_BUNDLED = [
    Path(matplotlib.get_data_path(), f"fonts/ttf/DejaVuSans{style}.ttf") for style in ("", "-Bold")
]
_MOST_LETTERS = 1500  # More than any box holds.


class Typesetter:
    """`copies` has the deck's faces, each with its number of copies."""

    def __init__(
        self,
        deck: Deck,
        is_plain: bool = False,
        font: Path | None = None,
        folders: Sequence[Path] = (),
    ) -> None:
        self.deck = deck
        self.copies = Counter(faces_of(deck))
        self._is_plain = is_plain
        self._artwork = Artwork(deck, folders)
        self._whole = _whole_sheet(deck)
        self._fonts = [font, *_BUNDLED] if font else _BUNDLED
        opened = list(map(_opened, self._fonts[:-1]))
        self._letters = {chr(code) for font in opened for code in font.get_charmap()}

    def draw(
        self, design: str, faces: Sequence[Face], dots_per_inch: int = 0, **more: Any
    ) -> list[bytes]:
        """A PDF, or with `dots_per_inch` a PNG for each page. `more` is the design's own data."""
        with tempfile.TemporaryDirectory() as temporary:
            folder = Path(temporary)
            shutil.copytree(Path(__file__).with_name("design"), folder, dirs_exist_ok=True)
            for number, font in enumerate(self._fonts):
                shutil.copyfile(font, folder / f"{number}.ttf")
            fonts = typst.Fonts(include_system_fonts=False, font_paths=[folder])
            families = {Path(font.path or "").stem: font.family for font in fonts.fonts()}
            own_font = [families["0"]] if self._fonts != _BUNDLED else []
            data = self._data(faces, folder) | {"fonts": own_font} | more
            missing: dict[str, str] = {}
            inputs = {"data": json.dumps(self._cleaned(data, missing))}
            if missing:
                raise input_error(
                    "print.missing_letters",
                    "The font lacks {letters:and 12}, in {texts:and 5}. Give a font that has them, "
                    "such as one of Noto's, with {font=} and its .ttf or .otf file.",
                    in_workbench=(
                        "The font lacks {letters:and 12}, in {texts:and 5}. On the page Download, "
                        "add a font that has them, such as one of Noto's: a .ttf or .otf file."
                    ),
                    letters=[f"{letter} (U+{ord(letter):04X})" for letter in sorted(missing)],
                    texts=list(_quoted(missing.values())),
                )
            compiler = typst.Compiler(folder / f"{design}.typ", folder, fonts, sys_inputs=inputs)
            drawn: Any = compiler.compile(
                format="png" if dots_per_inch else "pdf", ppi=dots_per_inch or None, pdf_tags=False
            )
            if cut := json.loads(compiler.query("<cut>", "value")):
                notify(
                    Message(
                        "print.cut_short",
                        "Warning: even in the smallest type there is no room for all of "
                        "{texts:and 5}. Shorten the text.",
                        texts=list(_quoted(cut)),
                    )
                )
        return drawn if isinstance(drawn, list) else [drawn]

    def _data(self, faces: Sequence[Face], folder: Path) -> Data:
        deck = self.deck
        colours = self._artwork.colours()
        tiers = self._whole.tiers
        has_elements = any(face.element for face in self.copies)
        elements = self._whole.elements if has_elements else ()
        pictures = self._artwork.pictures([face.card for face in faces if not self._is_plain])
        files = {number: f"{number}.jpg" for number, picture in enumerate(pictures) if picture}
        for number, file in files.items():
            (folder / file).write_bytes(pictures[number] or b"")
        return {
            "title": title_of(deck),
            "has_own_title": bool(intent_of(deck).title),  # A file's name changes with each edit.
            "lang": language(),
            "is_plain": self._is_plain,
            "faces": len(deck.die),
            "rolled": None,
            "attributes": [
                {
                    "name": name,
                    "faces": [face for face, shown in enumerate(deck.die, 1) if shown == name],
                }
                for name in deck.attributes
            ],
            "elements": [{"name": name, "colour": colours.get(name)} for name in elements],
            "tiers": tiers,
            "longest_value": max(
                len(value) for face in self.copies for value in face.values.values()
            ),
            "has_more": self._artwork.has_pictures or any(face.texts for face in self.copies),
            "cards": [
                {
                    "name": face.name,
                    "element": face.element and elements.index(face.element),
                    "tier": face.tier and tiers.index(face.tier),
                    "values": [value.replace("-", "−") for value in face.values.values()],
                    "texts": () if self._is_plain else face.texts,
                    "picture": files.get(number),
                }
                for number, face in enumerate(faces)
            ],
        }

    def _cleaned(self, data: Any, missing: dict[str, str]) -> Any:
        """Each string as one line. `missing` gets each letter that no font has, with its text."""
        if isinstance(data, dict):
            return {key: self._cleaned(value, missing) for key, value in data.items()}
        if isinstance(data, list | tuple):
            return [self._cleaned(item, missing) for item in data]
        if not isinstance(data, str | Message):
            return data
        one_line = " ".join(unicodedata.normalize("NFC", str(data)).splitlines())
        text = printable(one_line)[:_MOST_LETTERS]
        for letter in set(text) - self._letters:
            if unicodedata.category(letter) != "Cf":  # Such as a joiner, which has no shape.
                missing[letter] = text
        return text


def _whole_sheet(deck: Deck) -> Deck:
    """Part of a sheet is printed with the colours and stars that it has among all the cards."""
    if deck._origin and deck._origin.choices.where:
        choices = dataclasses.replace(deck._origin.choices, where=None)
        with contextlib.suppress(InputError), called_by(Caller(id)):
            whole = as_deck(DeckFile(deck._origin.path, choices))
            if {*deck.elements, *deck.tiers} <= {*whole.elements, *whole.tiers}:
                return whole
    return deck


def _opened(font: Path) -> FT2Font:
    with explaining_read_errors(font):
        font.read_bytes()
    try:
        return FT2Font(str(font))
    except RuntimeError:
        raise input_error(
            "print.not_a_font",
            "{path} is not a font. Give a TrueType or OpenType file: .ttf or .otf.",
            path=font,
        ) from None


def _quoted(texts: Any) -> Iterator[Message]:
    return (Message("print.quoted", '"{text}"', text=text[:60]) for text in dict.fromkeys(texts))
