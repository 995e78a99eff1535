"""The sentence for each code, from gettext catalogues. `deck.empty` is in `en/deck.po`."""

import functools
import gettext
from typing import Any

from cardsim._common.messages.language import ENGLISH, FOLDER, language

# English that stands beside what it describes, such as a switch.
DECLARED: dict[str, str] = {}


@functools.cache
def read_catalogue(domain: str, lang: str = ENGLISH) -> Any:
    from babel.messages.catalog import Catalog
    from babel.messages.pofile import read_po

    if not (path := FOLDER / lang / f"{domain}.po").exists():
        return Catalog()
    with path.open("rb") as file:
        return read_po(file, abort_invalid=True)


@functools.lru_cache(maxsize=4096)
def template(code: str, naming: str, count: int, lang: str = ENGLISH) -> str:
    """An entry whose `msgctxt` is the naming comes before the one for all readers."""
    if lang == ENGLISH and code in DECLARED:
        return DECLARED[code]
    catalogue = read_catalogue(code.partition(".")[0], lang)
    entry = catalogue.get(code, naming) or catalogue.get(code)
    if lang != ENGLISH and not (entry and entry.string):
        return template(code, naming, count)
    if entry.pluralizable:
        return str(entry.string[gettext.c2py(catalogue.plural_expr)(count)])
    return str(entry.string)


def help_text(english: str) -> str:
    """Help is written in English beside its flag, so `help.po` goes by that text."""
    entry = None if language() == ENGLISH else read_catalogue("help", language()).get(english)
    return str(entry.string) if english and entry and entry.string else english
