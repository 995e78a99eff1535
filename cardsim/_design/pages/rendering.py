"""A page as one HTML file that needs nothing else."""

import base64
import hashlib
import math
import os
from pathlib import Path
from typing import TYPE_CHECKING

from cardsim._common.errors import input_error
from cardsim._common.files import check_new_file, write_new_file
from cardsim._common.messages import Message, language, said, with_language
from cardsim._common.text import printable
from cardsim._design.pages.page import Page

if TYPE_CHECKING:
    import jinja2

_FOLDER = Path(__file__).parent


def checked_page_path(given: object) -> Path:
    if not isinstance(given, str | os.PathLike):
        raise input_error(
            "report.not_a_file_name",
            "The page needs a file's name, such as 'report.html', not {given}.",
            given=repr(given),
        )
    path = Path(given)
    if path.suffix.lower() not in (".html", ".htm"):
        raise input_error(
            "report.not_html",
            "This is written as a web page, so its name must end in .html, unlike {path}.",
            path=path,
        )
    check_new_file(path)
    return path


def write_page(path: Path, page: Page) -> None:
    write_new_file(path, render(page).encode())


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


def render(page: Page) -> str:
    from markupsafe import Markup

    style, script = ((_FOLDER / name).read_text("utf-8") for name in ("page.css", "page.js"))
    return (
        templates_in(_FOLDER)
        .get_template("page.html")
        .render(
            page=page,
            lang=language(),
            style=Markup(style),
            script=Markup(script),
            style_hash=Markup(_hashed(style)),
            script_hash=Markup(_hashed(script)),
        )
    )


def _hashed(text: str) -> str:
    """As a Content-Security-Policy names the only style or script that it allows."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
