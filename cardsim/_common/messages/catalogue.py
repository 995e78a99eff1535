"""A sentence in the reader's language, from that language's gettext catalogue."""

import functools
import gettext
from typing import Any

from cardsim._common.messages.language import ENGLISH, FOLDER, language

HELP_CONTEXT = "help"


@functools.cache
def read_catalogue(lang: str) -> Any:
    from babel.messages.pofile import read_po

    with (FOLDER / f"{lang}.po").open("rb") as file:
        return read_po(file, abort_invalid=True)


@functools.lru_cache(maxsize=4096)
def translation(lang: str, context: str, english: str, count: int = 1) -> str | None:
    """The form that suits `count`, or None if English is to be used."""
    if lang == ENGLISH:
        return None
    catalogue = read_catalogue(lang)
    entry = catalogue.get(english, context)
    if entry is None or entry.fuzzy:
        return None
    if entry.pluralizable:
        return str(entry.string[gettext.c2py(catalogue.plural_expr)(count)])
    return str(entry.string)


def help_text(english: str) -> str:
    """The help of a command or a flag, which has no code."""
    return (english and translation(language(), HELP_CONTEXT, english)) or english
