"""Sheets of cards, nine to a sheet, with marks to cut along.

Places are measured from the top left of a card, or of the block of nine.
"""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal

from reportlab.lib.enums import TA_CENTER, TA_RIGHT
from reportlab.lib.units import mm
from reportlab.pdfgen.canvas import Canvas

from cardsim._common.formatting import exact
from cardsim._common.messages import said
from cardsim._deck_io.reading.spellings import one_each
from cardsim._design.printing.pdf import Pdf
from cardsim._game.deck import Deck

WIDTH, HEIGHT = 63 * mm, 88 * mm
ACROSS = DOWN = 3
_MARGIN = 4 * mm  # A cut that is a little off takes no text.
_INNER = WIDTH - 2 * _MARGIN
_MOST_ROWS = 11  # More attributes than these stand in two columns.


@dataclass(frozen=True)
class Face:
    """What is printed on a card. Two are equal whatever the order of their values."""

    name: str
    element: str | None
    tier: str | None
    values: dict[str, Decimal] = field(hash=False)


def faces_of(deck: Deck) -> Counter[Face]:
    """With their copies. In a deck without elements, a card's name is not printed twice."""
    has_elements = [*deck.elements] != one_each([card.name for card in deck.cards])
    return Counter(
        Face(
            card.name,
            card.element if has_elements else None,
            card.tier,
            dict(zip(deck.attributes, card.values, strict=True)),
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
            _card(pdf, face)
            canvas.restoreState()
        canvas.rotate(90)
        label = said(
            "print.sheet",
            "Sheet {sheet} of {sheets}. At actual size a card is 63 × 88 mm.",
            sheet=number,
            sheets=len(sheets),
        )
        _text(pdf, label, 6, (-HEIGHT, -5 * mm, HEIGHT, 4 * mm), alignment=TA_CENTER)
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


def _card(pdf: Pdf, face: Face) -> None:
    canvas, top = pdf.canvas, _MARGIN
    canvas.setLineWidth(0.25)
    canvas.setStrokeGray(0.6)
    canvas.rect(0, -HEIGHT, WIDTH, HEIGHT)
    if face.element:
        # At the top left, where it shows in a fanned hand.
        canvas.roundRect(_MARGIN, -top - 8 * mm, _INNER, 8 * mm, 1.5 * mm, stroke=0, fill=1)
        box = (_MARGIN + 2 * mm, top, _INNER - 4 * mm, 8 * mm)
        _text(pdf, face.element, 13, box, True, textColor="white")
        top += 9 * mm
    _text(pdf, face.name, 14, (_MARGIN, top, _INNER, 15 * mm), True)
    top += 15 * mm
    if face.tier:
        canvas.roundRect(_MARGIN, -top - 5 * mm, _INNER, 5 * mm, 2.5 * mm)
        box = (_MARGIN + 2 * mm, top, _INNER - 4 * mm, 5 * mm)
        _text(pdf, face.tier, 9, box, alignment=TA_CENTER)
        top += 6 * mm
    _values(pdf, face, top + mm)


def _values(pdf: Pdf, face: Face, top: float) -> None:
    columns = 1 if len(face.values) <= _MOST_ROWS else 2
    rows, gap = math.ceil(len(face.values) / columns), 2 * mm
    width = (_INNER + gap) / columns - gap
    height = min(13 * mm, (HEIGHT - _MARGIN - top) / rows)
    size = min(17, 0.72 * height)
    numbers = {name: exact(value).replace("-", "−") for name, value in face.values.items()}
    # Digits are under 0.7 of the type's size wide.
    for_numbers = min(0.6 * width, 0.72 * size * max(2, *map(len, numbers.values())) + mm)
    for place, (attribute, number) in enumerate(numbers.items()):
        x, y = _MARGIN + place // rows * (width + gap), top + place % rows * height
        pdf.canvas.line(x, -y, x + width, -y)
        _text(pdf, attribute, min(11, size), (x, y, width - for_numbers, height))
        box = (x + width - for_numbers, y, for_numbers, height)
        number_size = min(size, for_numbers / (0.72 * len(number)))
        _text(pdf, number, number_size, box, True, alignment=TA_RIGHT)


def _text(
    pdf: Pdf, text: str, size: float, box: tuple[float, ...], bold: bool = False, **style: object
) -> None:
    """Halfway down its box, which is a left, a top, a width and a height."""
    left, top, width, height = box
    paragraph = pdf.fitted(text, size, (width, height), bold, **style)
    paragraph.drawOn(pdf.canvas, left, -top - (height + paragraph.height) / 2)
