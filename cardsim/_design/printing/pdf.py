"""A PDF being drawn: its fonts, setting text in it, and noticing what cannot be set as written."""

import functools
import hashlib
import html
import io
import itertools
import unicodedata
from collections.abc import Iterable
from pathlib import Path

import matplotlib
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase.pdfmetrics import registerFont
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Paragraph

from cardsim._common.context import notify
from cardsim._common.errors import input_error
from cardsim._common.files import explaining_read_errors
from cardsim._common.messages import Message, language
from cardsim._common.text import printable

_SMALLEST = 4.5  # In points.
_MISSING = "□"
_MOST_LETTERS = 1000  # More than any box holds.
# By first and last code: the scripts that run right to left, or whose letters join or reorder.
_SHAPED = ((0x590, 0xDFF), (0xF00, 0x109F), (0x1780, 0x17FF), (0xFB1D, 0xFDFF), (0xFE70, 0xFEFC))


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
