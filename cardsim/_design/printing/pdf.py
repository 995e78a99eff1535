"""A PDF being drawn: its fonts, setting text in it, and its sheets of nine cards to cut out.

On a sheet, places are measured from the top left of a card, or of the block of nine.
"""

import functools
import hashlib
import html
import io
import itertools
import math
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import matplotlib
from reportlab.lib.enums import TA_CENTER, TA_RIGHT
from reportlab.lib.styles import ParagraphStyle
from reportlab.lib.units import mm
from reportlab.pdfbase.pdfmetrics import registerFont
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Paragraph

from cardsim._common.context import notify
from cardsim._common.errors import input_error
from cardsim._common.files import explaining_read_errors
from cardsim._common.messages import Message, language, said
from cardsim._common.text import printable
from cardsim._deck_io.reading.values import one_each
from cardsim._game.deck import Deck, notation_of

_SMALLEST = 4.5  # In points.
_MISSING = "□"
_MOST_LETTERS = 1000  # More than any box holds.
# By first and last code: the scripts that run right to left, or whose letters join or reorder.
_SHAPED = ((0x590, 0xDFF), (0xF00, 0x109F), (0x1780, 0x17FF), (0xFB1D, 0xFDFF), (0xFE70, 0xFEFC))

WIDTH, HEIGHT = 63 * mm, 88 * mm
ACROSS = DOWN = 3
_MARGIN = 4 * mm  # A cut that is a little off takes no text.
_INNER = WIDTH - 2 * _MARGIN
_MOST_ROWS = 11  # More attributes than these stand in two columns.


@functools.cache
def _registered(content: bytes) -> TTFont:
    font = TTFont(hashlib.sha256(content).hexdigest(), io.BytesIO(content))
    font.face.name += font.fontName[:8].encode()  # Or two fonts of one name would count as one.
    registerFont(font)
    return font


def _bundled(name: str) -> TTFont:
    return _registered(Path(matplotlib.get_data_path(), "fonts", "ttf", name).read_bytes())


def _users_font(path: Path) -> TTFont:
    with explaining_read_errors(path):
        content = path.read_bytes()
    try:
        return _registered(content)
    except Exception:  # The parser raises whatever a damaged file leads it to.
        raise input_error(
            "print.not_a_font",
            "{path} is not a font that can be put in a PDF. Give a TrueType file, whose name "
            "usually ends in .ttf; most .otf files and colour fonts will not do.",
            path=path,
        ) from None


def _is_unseen(letter: str) -> bool:
    return unicodedata.category(letter) == "Cf" or "\ufe00" <= letter <= "\ufe0f"


class Pdf:
    """Each letter comes from the first font that has it: the user's, or else DejaVu Sans."""

    def __init__(self, title: str, paper: tuple[float, float], font: Path | None) -> None:
        own = [_users_font(font)] if font else []
        plain, bold = _bundled("DejaVuSans.ttf"), _bundled("DejaVuSans-Bold.ttf")
        self._fonts = {False: [*own, plain], True: [*own, bold, plain]}
        self.font_name = plain.fontName
        self.width, self.height = paper
        self.canvas = Canvas(
            None, paper, invariant=True, lang=language(), initialFontName=self.font_name
        )
        self.canvas.setTitle(printable(title))
        self.canvas.setCreator("cardsim")
        self.canvas.setViewerPreference("PrintScaling", "None")
        self._missing: dict[str, str] = {}  # By letter: a text that has it.
        self._unshaped: list[str] = []
        self._cut: list[str] = []
        self.fitted = functools.cache(self._fitted)

    def paragraph(self, text: str, size: float, bold: bool = False, **style: object) -> Paragraph:
        seen = "".join(letter for letter in text if not _is_unseen(letter))
        seen = printable(" ".join(unicodedata.normalize("NFC", seen).splitlines()))
        if any(first <= ord(letter) <= last for letter in seen for first, last in _SHAPED):
            self._unshaped.append(seen)
        fonts, markup = self._fonts[bold], ""
        for font, run in itertools.groupby(seen, lambda letter: _first_with(letter, fonts)):
            letters = "".join(run)
            if font is None:
                self._missing = dict.fromkeys(letters, seen) | self._missing
                font, letters = fonts[-1], _MISSING * len(letters)
            markup += f'<font name="{font.fontName}">{html.escape(letters)}</font>'
        shared = {"fontName": fonts[0].fontName, "fontSize": size, "leading": 1.22 * size}
        return Paragraph(markup, ParagraphStyle("", **shared | style))

    def _fitted(
        self, text: str, size: float, room: tuple[float, float], bold: bool = False, **style: object
    ) -> Paragraph:
        """In the largest type, up to `size`, that fits. Words are split only in small type."""
        shown = text[:_MOST_LETTERS]
        while True:
            paragraph = self.paragraph(shown, size, bold, **style)
            is_whole = paragraph.minWidth() <= room[0] or size < 7
            if is_whole and paragraph.wrap(*room)[1] <= room[1]:
                return paragraph
            if size > _SMALLEST:
                size = max(_SMALLEST, 0.93 * size)
            else:
                self._cut.append(f"{text[:30]}…")
                shown = shown[: int(0.9 * (len(shown) - 1))] + "…"

    def finish(self) -> bytes:
        """The content of the file. Warns of any text that is not as it was written."""
        if self._missing:
            letters = [f"{letter} (U+{ord(letter):04X})" for letter in sorted(self._missing)]
            notify(
                Message(
                    "print.missing_letters",
                    "Warning: the font lacks {letters:and 12}, so a box is printed instead in "
                    "{texts:and 5}. Change the text, or give a TrueType font that has the letters "
                    "with {font=}.",
                    letters=letters,
                    texts=_quoted(reversed(self._missing.values())),
                )
            )
        if self._unshaped:
            notify(
                Message(
                    "print.unshaped",
                    "Warning: letters are printed one by one from left to right, which is wrong "
                    "for the script of {texts:and 5}. For a playtest, use another alphabet.",
                    texts=_quoted(self._unshaped),
                )
            )
        if self._cut:
            notify(
                Message(
                    "print.cut_short",
                    "Warning: even in the smallest type there is no room for all of "
                    "{texts:and 5}. Shorten the text.",
                    texts=_quoted(self._cut),
                )
            )
        return bytes(self.canvas.getpdfdata())


def _first_with(letter: str, fonts: list[TTFont]) -> TTFont | None:
    return next((font for font in fonts if font.face.charToGlyph.get(ord(letter))), None)


def _quoted(texts: Iterable[str]) -> list[Message]:
    return [Message("print.quoted", '"{text}"', text=text[:60]) for text in dict.fromkeys(texts)]


@dataclass(frozen=True)
class Face:
    """What is printed on a card. Two are equal whatever the order of their values."""

    name: str
    element: str | None
    tier: str | None
    values: dict[str, str] = field(hash=False)  # As the sheet shows them.


def faces_of(deck: Deck) -> Counter[Face]:
    """With their copies. In a deck without elements, a card's name is not printed twice."""
    has_elements = [*deck.elements] != one_each([card.name for card in deck.cards])
    return Counter(
        Face(
            card.name,
            card.element if has_elements else None,
            card.tier,
            {
                attribute: notation_of(deck, attribute).text(value)
                for attribute, value in zip(deck.attributes, card.values, strict=True)
            },
        )
        for card in deck.cards
    )


def draw_sheets(pdf: Pdf, faces: Sequence[Face]) -> int:
    """Returns how many sheets they took."""
    canvas, full = pdf.canvas, ACROSS * DOWN
    sheets = [faces[first : first + full] for first in range(0, len(faces), full)]
    for number, sheet in enumerate(sheets, 1):
        canvas.translate((pdf.width - ACROSS * WIDTH) / 2, (pdf.height + DOWN * HEIGHT) / 2)
        _cut_marks(canvas, math.ceil(len(sheet) / ACROSS))
        for place, face in enumerate(sheet):
            canvas.saveState()
            canvas.translate(place % ACROSS * WIDTH, -(place // ACROSS) * HEIGHT)
            _draw_card(pdf, face)
            canvas.restoreState()
        canvas.rotate(90)
        label = said(
            "print.sheet",
            "Sheet {sheet} of {sheets}. At actual size a card is 63 × 88 mm.",
            sheet=number,
            sheets=len(sheets),
        )
        _draw_text(pdf, label, 6, (-HEIGHT, -5 * mm, HEIGHT, 4 * mm), alignment=TA_CENTER)
        canvas.showPage()
    return len(sheets)


def _cut_marks(canvas: Canvas, rows: int) -> None:
    near, far = mm, 5 * mm  # From the edge of the cards.
    right, bottom = ACROSS * WIDTH, -rows * HEIGHT
    canvas.setLineWidth(0.4)
    for column in range(ACROSS + 1):
        x = column * WIDTH
        canvas.lines([(x, near, x, far), (x, bottom - near, x, bottom - far)])
    for row in range(rows + 1):
        y = -row * HEIGHT
        canvas.lines([(-near, y, -far, y), (right + near, y, right + far, y)])


def _draw_card(pdf: Pdf, face: Face) -> None:
    canvas, top = pdf.canvas, _MARGIN
    canvas.setLineWidth(0.25)
    canvas.setStrokeGray(0.6)
    canvas.rect(0, -HEIGHT, WIDTH, HEIGHT)
    if face.element:
        # At the top left, where it shows in a fanned hand.
        canvas.roundRect(_MARGIN, -top - 8 * mm, _INNER, 8 * mm, 1.5 * mm, stroke=0, fill=1)
        box = (_MARGIN + 2 * mm, top, _INNER - 4 * mm, 8 * mm)
        _draw_text(pdf, face.element, 13, box, True, textColor="white")
        top += 9 * mm
    _draw_text(pdf, face.name, 14, (_MARGIN, top, _INNER, 15 * mm), True)
    top += 15 * mm
    if face.tier:
        canvas.roundRect(_MARGIN, -top - 5 * mm, _INNER, 5 * mm, 2.5 * mm)
        box = (_MARGIN + 2 * mm, top, _INNER - 4 * mm, 5 * mm)
        _draw_text(pdf, face.tier, 9, box, alignment=TA_CENTER)
        top += 6 * mm
    _draw_values(pdf, face, top + mm)


def _draw_values(pdf: Pdf, face: Face, top: float) -> None:
    columns = 1 if len(face.values) <= _MOST_ROWS else 2
    rows, gap = math.ceil(len(face.values) / columns), 2 * mm
    width = (_INNER + gap) / columns - gap
    height = min(13 * mm, (HEIGHT - _MARGIN - top) / rows)
    size = min(17, 0.72 * height)
    numbers = {name: value.replace("-", "−") for name, value in face.values.items()}
    # Digits are under 0.7 of the type's size wide.
    for_numbers = min(0.6 * width, 0.72 * size * max(2, *map(len, numbers.values())) + mm)
    for place, (attribute, number) in enumerate(numbers.items()):
        x, y = _MARGIN + place // rows * (width + gap), top + place % rows * height
        pdf.canvas.line(x, -y, x + width, -y)
        _draw_text(pdf, attribute, min(11, size), (x, y, width - for_numbers, height))
        box = (x + width - for_numbers, y, for_numbers, height)
        number_size = min(size, for_numbers / (0.72 * len(number)))
        _draw_text(pdf, number, number_size, box, True, alignment=TA_RIGHT)


def _draw_text(
    pdf: Pdf, text: str, size: float, box: tuple[float, ...], bold: bool = False, **style: object
) -> None:
    """Halfway down its box, which is a left, a top, a width and a height."""
    left, top, width, height = box
    paragraph = pdf.fitted(text, size, (width, height), bold, **style)
    paragraph.drawOn(pdf.canvas, left, -top - (height + paragraph.height) / 2)
