"""What is on each card, and the colours of the elements, as the designer's sheet gives them."""

import contextlib
import io
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from PIL import Image, ImageOps

from cardsim._common import InputError, Message, Option, input_error, matching, notify, suggestion
from cardsim._deck_io import Decoration, Original, one_each
from cardsim._deck_io.reading import vocabulary
from cardsim._game import Card, Deck, intent_of, notation_of, other_headers

# Of one picture.
MOST_MEGABYTES = 20
MOST_MEGAPIXELS = 50
_FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "BMP")
_PRINTED_PIXELS = 640  # Of a picture's shorter side, for over 300 to the inch.


@dataclass(frozen=True)
class Face:
    """What is printed on a card. Two are equal whatever the order of their values."""

    name: str
    element: str | None
    tier: str | None
    texts: tuple[str, ...]
    values: dict[str, str] = field(hash=False)  # As the sheet shows them.
    card: Card = field(compare=False)


def faces_of(deck: Deck) -> list[Face]:
    """By card number. In a deck without elements, a card's name is not printed twice."""
    has_elements = [*deck.elements] != one_each([card.name for card in deck.cards])
    headers = _headers(deck, "text", vocabulary.CARD_TEXT)
    return [
        Face(
            card.name,
            card.element if has_elements else None,
            card.tier,
            tuple(filter(None, map(card.columns.get, headers))),
            {
                attribute: notation_of(deck, attribute).text(value)
                for attribute, value in zip(deck.attributes, card.values, strict=True)
            },
            card,
        )
        for card in deck.cards
    ]


def _headers(deck: Deck, option: str, usual_words: frozenset[str]) -> list[str]:
    """Of the column that the option names, or else of those with a usual header."""
    known = other_headers(deck)
    given = getattr(intent_of(deck), option)
    if given is None:
        return [header for header in known if vocabulary.word(header) in usual_words]
    if header := matching(given, known):
        return [header]
    if given.lower() == "none":
        return []
    raise input_error(
        "deck.no_such_column",
        "It has no column {given!r} for {option}. {hint} Its columns are: {known}.",
        given=given,
        option=Option(option),
        hint=suggestion(given, known),
        known=known,
    )


class Artwork:
    """Pictures come from the workbook, and from under the deck's folder or the given `folders`."""

    def __init__(self, deck: Deck, folders: Sequence[Path] = ()) -> None:
        self._deck = deck
        self._decoration = Decoration({}, {})
        self._headers = _headers(deck, "art", vocabulary.PICTURE)
        self._folders = [*folders, deck._origin.path.parent] if deck._origin else folders
        if deck._origin:
            with contextlib.suppress(InputError):  # The file may have changed since it was read.
                self._decoration = Original(deck._origin).decoration()
        if (intent_of(deck).art or "").lower() == "none":
            self._decoration.pictures.clear()
        self.has_pictures = bool(self._decoration.pictures or any(map(self._path_of, deck.cards)))

    def _path_of(self, card: Card) -> str:
        return next(filter(None, map(card.columns.get, self._headers)), "")

    def colours(self) -> dict[str, str]:
        """By element: the description's colour, or else one that only its own cells have."""
        fills = self._decoration.fills
        uses = Counter(fills.values())
        colours = {element: fill for element, fill in fills.items() if uses[fill] == 1}
        for typed, colour in intent_of(self._deck).colours.items():
            colours[matching(typed, self._deck.elements) or typed] = colour
        return colours

    def pictures(self, cards: Sequence[Card]) -> list[bytes | None]:
        """As JPEG files of the size that a card needs. A note names each that cannot be used."""
        pictures = []
        problems = []
        for card in cards:
            path = self._path_of(card)
            content = self._read(path) or self._decoration.pictures.get((card.sheet, card.row))
            pictures.append(_for_print(content) if content else None)
            if (content or path) and not pictures[-1]:
                problems.append(
                    Message("deck.with_reason", "{title} ({why})", title=card.name, why=path)
                )
        if problems:
            notify(
                Message(
                    "print.no_picture",
                    "Warning: the picture is missing or cannot be read for {cards:and 30}. A "
                    "picture must be a {formats:or} file of at most {megabytes} MB and "
                    "{megapixels} megapixels, in the workbook or under its folder. None is fetched "
                    "from the web.",
                    in_workbench=(
                        "The picture is missing or cannot be read for {cards:and 30}. Drop the "
                        "files on this page. Each must be a {formats:or} file of at most "
                        "{megabytes} MB and {megapixels} megapixels."
                    ),
                    cards=problems,
                    formats=_FORMATS,
                    megabytes=MOST_MEGABYTES,
                    megapixels=MOST_MEGAPIXELS,
                )
            )
        return pictures

    def _read(self, typed: str) -> bytes | None:
        relative = Path(typed.replace("\\", "/"))
        for folder in self._folders if typed and not typed.startswith(("//", "\\\\")) else ():
            for path in (folder / relative, folder / relative.name):
                with contextlib.suppress(OSError, ValueError, RuntimeError):
                    # Links are followed first, so that none leads out of the folder.
                    if path.resolve().is_relative_to(folder.resolve()) and path.is_file():
                        with path.open("rb") as file:
                            return file.read(MOST_MEGABYTES * 2**20 + 1)
        return None


def _for_print(content: bytes) -> bytes | None:
    try:
        picture: Image.Image = Image.open(io.BytesIO(content), formats=_FORMATS)
        megapixels = picture.width * picture.height / 1e6
        if len(content) > MOST_MEGABYTES * 2**20 or megapixels > MOST_MEGAPIXELS:
            return None
        longer_side = _PRINTED_PIXELS * min(3, max(picture.size) / min(picture.size))
        picture.thumbnail((longer_side, longer_side))
        upright = ImageOps.exif_transpose(picture).convert("RGBA")
        on_white = Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright)
        on_white.convert("RGB").save(small := io.BytesIO(), "JPEG", quality=92)
    except Exception:  # A damaged file can make a decoder raise anything.
        return None
    return small.getvalue()
