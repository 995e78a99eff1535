"""Setting text in a PDF, and noticing what cannot be set as it was written."""

import functools
import hashlib
import html
import io
import itertools
import unicodedata
from pathlib import Path

import matplotlib
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase.pdfmetrics import registerFont
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.platypus import Paragraph

from cardsim._common.errors import input_error
from cardsim._common.files import explaining_read_errors
from cardsim._common.messages import Message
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


def _users(path: Path) -> TTFont:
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


class Lettering:
    """Each letter comes from the first font that has it: the user's, or else DejaVu Sans."""

    def __init__(self, font: Path | None) -> None:
        own = [_users(font)] if font else []
        plain, bold = _bundled("DejaVuSans.ttf"), _bundled("DejaVuSans-Bold.ttf")
        self._fonts = {False: [*own, plain], True: [*own, bold, plain]}
        self.font_name = plain.fontName
        self._missing: dict[str, str] = {}  # By letter: a text that has it.
        self._unshaped: dict[str, None] = {}
        self._cut: dict[str, None] = {}
        self.fitted = functools.cache(self._fitted)

    def paragraph(self, text: str, size: float, bold: bool = False, **style: object) -> Paragraph:
        seen = "".join(each for each in text if not _is_unseen(each))
        seen = printable(" ".join(unicodedata.normalize("NFC", seen).splitlines()))
        if any(first <= ord(each) <= last for each in seen for first, last in _SHAPED):
            self._unshaped[seen] = None
        fonts, marked = self._fonts[bold], ""
        for font, run in itertools.groupby(seen, lambda letter: _first_with(letter, fonts)):
            letters = "".join(run)
            if font is None:
                self._missing = dict.fromkeys(letters, seen) | self._missing
                font, letters = fonts[-1], _MISSING * len(letters)
            marked += f'<font name="{font.fontName}">{html.escape(letters)}</font>'
        shared = {"fontName": fonts[0].fontName, "fontSize": size, "leading": 1.22 * size}
        return Paragraph(marked, ParagraphStyle("", **shared | style))

    def _fitted(
        self, text: str, size: float, room: tuple[float, float], bold: bool = False, **style: object
    ) -> Paragraph:
        """In the largest type, up to `size`, that fits. Words are split only in small type."""
        shown = text[:_MOST_LETTERS]
        while True:
            made = self.paragraph(shown, size, bold, **style)
            is_whole = made.minWidth() <= room[0] or size < 7
            if is_whole and made.wrap(*room)[1] <= room[1]:
                return made
            if size > _SMALLEST:
                size = max(_SMALLEST, 0.93 * size)
            else:
                self._cut[f"{text[:30]}…"] = None
                shown = shown[: int(0.9 * (len(shown) - 1))] + "…"

    def notes(self) -> list[Message]:
        notes = []
        if self._missing:
            letters = [f"{each} (U+{ord(each):04X})" for each in sorted(self._missing)]
            texts = _some([*dict.fromkeys(reversed(self._missing.values()))])
            notes.append(
                Message(
                    "print.missing_letters",
                    "Warning: the font lacks {letters:and 12}, so a box is printed instead in "
                    "{texts:and 5}. Change the text, or give a TrueType font that has the letters "
                    "with {font=}.",
                    letters=letters,
                    texts=texts,
                )
            )
        if self._unshaped:
            notes.append(
                Message(
                    "print.unshaped",
                    "Warning: letters are printed one by one from left to right, which is wrong "
                    "for the script of {texts:and 5}. For a playtest, use another alphabet.",
                    texts=_some([*self._unshaped]),
                )
            )
        if self._cut:
            notes.append(
                Message(
                    "print.cut_short",
                    "Warning: even in the smallest type there is no room for all of "
                    "{texts:and 5}. Shorten the text.",
                    texts=_some([*self._cut]),
                )
            )
        return notes


def _first_with(letter: str, fonts: list[TTFont]) -> TTFont | None:
    return next((font for font in fonts if font.face.charToGlyph.get(ord(letter))), None)


def _some(texts: list[str]) -> list[Message]:
    return [Message("print.quoted", '"{text}"', text=each[:60]) for each in texts]
