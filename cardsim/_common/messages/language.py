"""Which language is spoken, how it writes numbers, and its gettext catalogue beside this file."""

import contextlib
import contextvars
import functools
import gettext
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).parent
ENGLISH = "en"
VARIABLE = "CARDSIM_LANG"
LABEL_CONTEXT = "label"


@dataclass
class _Choice:
    given: str | None = None
    of_deck: str | None = None


_choice: contextvars.ContextVar[_Choice | None] = contextvars.ContextVar("choice", default=None)


@functools.cache
def languages() -> list[str]:
    return [ENGLISH, *sorted(catalogue.stem for catalogue in FOLDER.glob("*.po"))]


def known(name: str) -> str | None:
    """`uk` for `UK`, `uk-UA` or `uk_UA.UTF-8`."""
    code = re.split(r"[-_.]", name.strip().lower())[0]
    return code if code in languages() else None


def language() -> str:
    """The one that was asked for; else the environment's; else the deck's; else English."""
    choice = _choice.get() or _Choice()
    return choice.given or known(os.environ.get(VARIABLE, "")) or choice.of_deck or ENGLISH


def given_language() -> str | None:
    return (_choice.get() or _Choice()).given


@contextlib.contextmanager
def speaking(given: str | None) -> Iterator[None]:
    """None keeps the language of the block around it, which a deck opened inside may then set."""
    token = _choice.set(_Choice(given) if given else _choice.get() or _Choice())
    try:
        yield
    finally:
        _choice.reset(token)


def prefer_language(of_deck: str | None) -> None:
    """For the rest of the `speaking` block, unless another was asked for."""
    if choice := _choice.get():
        choice.of_deck = choice.of_deck or of_deck


def with_language(command: str) -> str:
    """A command to copy, which will answer in the language in which it is shown."""
    is_needed = language() != ENGLISH and command.startswith("cardsim ")
    return f"{command} --lang {language()}" if is_needed else command


@functools.cache
def _marks(code: str) -> dict[int, str]:
    from babel.numbers import get_decimal_symbol, get_group_symbol

    return {ord("."): get_decimal_symbol(code), ord(","): get_group_symbol(code)}


def local(number: str) -> str:
    """A number as Python formats it, with the language's marks for decimals and thousands."""
    return number if (code := language()) == ENGLISH else number.translate(_marks(code))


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


def label_text(english: str, count: int = 1) -> str:
    """Words that have no code, such as a heading or the help of a flag."""
    return (english and translation(language(), LABEL_CONTEXT, english, count)) or english
