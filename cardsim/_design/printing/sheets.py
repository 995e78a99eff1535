"""Sheets of cards, nine to a sheet, with marks to cut along."""

import math
from collections.abc import Sequence

from reportlab.lib.enums import TA_CENTER, TA_RIGHT
from reportlab.lib.units import mm
from reportlab.pdfgen.canvas import Canvas

from cardsim._common.formatting import exact
from cardsim._common.messages import said
from cardsim._design.printing.faces import Face
from cardsim._design.printing.lettering import Lettering

WIDTH, HEIGHT = 63 * mm, 88 * mm
ACROSS = DOWN = 3
_MARGIN = 4 * mm  # A cut that is a little off takes no text.
_INNER = WIDTH - 2 * _MARGIN
_MOST_ROWS = 11  # More attributes than these stand in two columns.
_MARK = (1 * mm, 5 * mm)  # From the edge of the cards.


def sheet_count(cards: int) -> int:
    return math.ceil(cards / (ACROSS * DOWN))


class Sheets:
    """Places are measured from the top left of a card, or of the block of nine."""

    def __init__(self, canvas: Canvas, paper: tuple[float, float], lettering: Lettering) -> None:
        self._canvas, self._paper, self._lettering = canvas, paper, lettering

    def draw(self, faces: Sequence[Face]) -> None:
        canvas, (width, height), count = self._canvas, self._paper, sheet_count(len(faces))
        for sheet in range(count):
            own = faces[sheet * ACROSS * DOWN :][: ACROSS * DOWN]
            canvas.translate((width - ACROSS * WIDTH) / 2, (height + DOWN * HEIGHT) / 2)
            self._marks(math.ceil(len(own) / ACROSS))
            for place, face in enumerate(own):
                canvas.saveState()
                canvas.translate(place % ACROSS * WIDTH, -(place // ACROSS) * HEIGHT)
                self._card(face)
                canvas.restoreState()
            canvas.rotate(90)
            label = said(
                "print.sheet",
                "Sheet {sheet} of {sheets}. At actual size a card is 63 × 88 mm.",
                sheet=sheet + 1,
                sheets=count,
            )
            self._text(label, 6, (-HEIGHT, -5 * mm, HEIGHT, 4 * mm), alignment=TA_CENTER)
            canvas.showPage()

    def _marks(self, rows: int) -> None:
        (near, far), right, bottom = _MARK, ACROSS * WIDTH, -rows * HEIGHT
        self._canvas.setLineWidth(0.4)
        for x in (column * WIDTH for column in range(ACROSS + 1)):
            self._canvas.lines([(x, near, x, far), (x, bottom - near, x, bottom - far)])
        for y in (-row * HEIGHT for row in range(rows + 1)):
            self._canvas.lines([(-near, y, -far, y), (right + near, y, right + far, y)])

    def _card(self, face: Face) -> None:
        canvas, top = self._canvas, _MARGIN
        canvas.setLineWidth(0.25)
        canvas.setStrokeGray(0.6)
        canvas.rect(0, -HEIGHT, WIDTH, HEIGHT)
        if face.element:
            # At the top left, where it shows in a fanned hand.
            canvas.roundRect(_MARGIN, -top - 8 * mm, _INNER, 8 * mm, 1.5 * mm, stroke=0, fill=1)
            box = (_MARGIN + 2 * mm, top, _INNER - 4 * mm, 8 * mm)
            self._text(face.element, 13, box, True, textColor="white")
            top += 9 * mm
        self._text(face.name, 14, (_MARGIN, top, _INNER, 15 * mm), True)
        top += 15 * mm
        if face.tier:
            canvas.roundRect(_MARGIN, -top - 5 * mm, _INNER, 5 * mm, 2.5 * mm)
            box = (_MARGIN + 2 * mm, top, _INNER - 4 * mm, 5 * mm)
            self._text(face.tier, 9, box, alignment=TA_CENTER)
            top += 6 * mm
        self._values(face, top + 1 * mm)

    def _values(self, face: Face, top: float) -> None:
        columns = 1 if len(face.values) <= _MOST_ROWS else 2
        rows, gap = math.ceil(len(face.values) / columns), 2 * mm
        width = (_INNER + gap) / columns - gap
        height = min(13 * mm, (HEIGHT - _MARGIN - top) / rows)
        size = min(17, 0.72 * height)
        numbers = [exact(value).replace("-", "−") for _, value in face.values]
        # Digits are under 0.7 of the type's size wide.
        for_numbers = min(0.6 * width, 0.72 * size * max(2, *map(len, numbers)) + 1 * mm)
        for place, ((attribute, _), number) in enumerate(zip(face.values, numbers, strict=True)):
            x, y = _MARGIN + place // rows * (width + gap), top + place % rows * height
            self._canvas.line(x, -y, x + width, -y)
            self._text(attribute, min(11, size), (x, y, width - for_numbers, height))
            box = (x + width - for_numbers, y, for_numbers, height)
            its_size = min(size, for_numbers / (0.72 * len(number)))
            self._text(number, its_size, box, True, alignment=TA_RIGHT)

    def _text(
        self, text: str, size: float, box: tuple[float, ...], bold: bool = False, **style: object
    ) -> None:
        """Halfway down its box, which is a left, a top, a width and a height."""
        left, top, width, height = box
        made = self._lettering.fitted(text, size, (width, height), bold, **style)
        made.drawOn(self._canvas, left, -top - (height + made.height) / 2)
