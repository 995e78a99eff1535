"""Small helpers for text that people read."""

import os
import re
import shlex
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from decimal import Decimal

_DIRECTION_OVERRIDES = frozenset("\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069")
_APOSTROPHES = str.maketrans("’ʼ‘`", "''''")
_STROKED = str.maketrans("łŁøØđĐ", "lLoOdD")  # Unicode does not take these apart.
# A file may be opened with another separator than ours, so a cell may start after any of them.
_CELL_START = r'(?:^|[,;|\t\r\n])[ "]*'
_FORMULA_START = r"[-+=@]"


def printable(text: str) -> str:
    """One line in which control characters are spelled out, so they cannot drive a terminal."""
    return "".join(
        ascii(letter)[1:-1]
        if unicodedata.category(letter) in ("Cc", "Cs") or letter in _DIRECTION_OVERRIDES
        else letter
        for letter in text
    )


def printable_lines(text: str) -> str:
    return "\n".join(map(printable, text.split("\n")))


def unaccented(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text).translate(_STROKED)
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def matching(typed: str, known: Iterable[str]) -> str | None:
    """The name itself, or else the only one that differs just in case, spaces or apostrophes."""
    names = set(known)
    alike = [name for name in names if _plain(name) == _plain(typed)]
    return typed if typed in names else alike[0] if len(alike) == 1 else None


def _plain(name: str) -> str:
    return unicodedata.normalize("NFC", name).strip().casefold().translate(_APOSTROPHES)


def plain_number(value: Decimal) -> str:
    """A decimal without an exponent or trailing zeros, as a file holds it."""
    text = f"{value:f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


def aligned(rows: Sequence[Sequence[object]], right: Collection[int] = ()) -> list[str]:
    """Rows of cells as lines with columns that line up; columns in `right` align right."""
    from rich.cells import cell_len

    texts = [[printable(str(cell)) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*texts, strict=True)]
    lines = []
    for row in texts:
        cells = []
        for column, cell in enumerate(row):
            padding = " " * (widths[column] - cell_len(cell))
            cells.append(padding + cell if column in right else cell + padding)
        lines.append("  ".join(cells).rstrip())
    return lines


def shell_word(word: str) -> str:
    """As it is typed at a prompt here. Double quotes suit both cmd.exe and PowerShell."""
    if os.name != "nt":
        return word if re.fullmatch(r"[\w@%+=:,./-]+", word) else shlex.quote(word)
    if re.fullmatch(r"[\w+=:,./\\-]+", word):
        return word
    # Even in quotes, PowerShell runs $(...) and ends at a curly quote, and cmd.exe expands %NAME%.
    # A backtick makes each harmless in both, and PowerShell drops it.
    word = re.sub(r"[`“”„]|\$(?! |$)" + ("|%" if word.count("%") > 1 else ""), r"`\g<0>", word)
    # A backslash is special only before a quote.
    return '"' + re.sub(r'(\\+)(?="|$)', r"\1\1", word).replace('"', '""') + '"'


def shell_command(words: Iterable[str]) -> str:
    return " ".join(map(shell_word, words))


def without_folders(path: str) -> str:
    """Of what may be sent to others. It may be in quotes, or be a strategy with its parameters."""
    return re.sub(r"""^(['"]?).*[\\/](?=[^\\/]+\.\w)""", r"\1", path)


def spreadsheet_text(text: str) -> str:
    """Text for a CSV cell, marked so that no spreadsheet program runs any of it as a formula."""
    return re.sub(rf"({_CELL_START})(?='*{_FORMULA_START})", r"\1'", text)


def from_spreadsheet_text(text: str) -> str:
    return re.sub(rf"({_CELL_START})'(?='*{_FORMULA_START})", r"\1", text)
