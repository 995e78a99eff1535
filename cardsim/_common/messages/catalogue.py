"""The sentence for each code, from gettext catalogues. `deck.empty` is in `en/deck.po`."""

import functools
import gettext
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).with_name("en")
# Wordings that stand beside what they describe, such as a switch.
DECLARED: dict[str, str] = {}


@functools.cache
def read_catalogue(domain: str) -> Any:
    from babel.messages.pofile import read_po

    with (FOLDER / f"{domain}.po").open("rb") as file:
        return read_po(file, abort_invalid=True)


@functools.lru_cache(maxsize=4096)
def template(code: str, naming: str, count: int) -> str:
    """An entry whose `msgctxt` is the naming comes before the one for all readers."""
    if code in DECLARED:
        return DECLARED[code]
    catalogue = read_catalogue(code.partition(".")[0])
    entry = catalogue.get(code, naming) or catalogue[code]
    if entry.pluralizable:
        return str(entry.string[gettext.c2py(catalogue.plural_expr)(count)])
    return str(entry.string)
