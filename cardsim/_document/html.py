"""A document as HTML: for a notebook, or as a page in one file that needs nothing else."""

import base64
import functools
import hashlib
import math
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from cardsim._common import (
    Message,
    check_new_file,
    input_error,
    naming_on_page,
    printable,
    said,
    with_language,
    without_folders,
)
from cardsim._common.messages import language

from .blocks import Block, Table, figure_cell

if TYPE_CHECKING:
    import jinja2

_FOLDER = Path(__file__).parent


def as_html(document: Sequence[Block]) -> str:
    return _templates().get_template("notebook.html").render(document=document, is_page=False)


def as_page(title: Message, document: Sequence[Block]) -> str:
    style, script = ((_FOLDER / name).read_text("utf-8") for name in ("page.css", "page.js"))
    with naming_on_page():
        return (
            _templates()
            .get_template("page.html")
            .render(
                title=title,
                document=document,
                is_page=True,
                lang=language(),
                style=style,
                script=script,
            )
        )


def checked_path(given: object, *suffixes: str) -> Path:
    """For a new file that a result is written to, in one of these formats."""
    path = Path(given if isinstance(given, os.PathLike) else str(given))
    if path.suffix.lower() not in suffixes:
        raise input_error(
            "design.bad_suffix",
            "Cannot write {path}: its name must end in {suffixes:or}.",
            path=str(path),
            suffixes=suffixes,
        )
    check_new_file(path)
    return path


def checked_page_path(given: object) -> Path:
    return checked_path(given, ".html", ".htm")


def templates_in(folder: Path) -> "jinja2.Environment":
    """In which users' text stays text, and `say` words a message."""
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(folder),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        finalize=lambda value: printable(str(value)) if type(value) in (str, Message) else value,
    )
    environment.tests["finite"] = math.isfinite
    environment.globals |= {"say": said, "with_language": with_language}
    return environment


@functools.cache
def _templates() -> "jinja2.Environment":
    environment = templates_in(_FOLDER)
    environment.filters |= {
        "kind": lambda block: type(block).__name__,
        "figure_cell": figure_cell,
        "hashed": _hashed,
        "for_others": _for_others,
        "letters_across": _letters_across,
    }
    return environment


def _for_others(command: str) -> str:
    """A page is sent to others, so its commands name files without the folders above them."""

    def shortened(match: re.Match[str]) -> str:
        parts = match[2].split(",") if match[1] == "--strategies" else [match[2]]
        return f"{match[1]} {','.join(map(without_folders, parts))}"

    return re.sub(r"""(--deck|--out|--strategies) ((?:'[^']*'|"[^"]*"|\S)+)""", shortened, command)


def _hashed(text: str) -> str:
    """As a Content-Security-Policy names the only style or script that it allows."""
    return base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()


def _letters_across(table: Table) -> int:
    """How wide the table must be for no word in it to be split."""
    width = 0
    for heading, *cells in zip(table.headings, *table.cells, strict=True):
        text = " ".join([str(heading), *(str(cell.text) for cell in cells)])
        width += 2 + max(map(len, text.split()), default=0)
    return width
