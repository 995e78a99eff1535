"""Every language has every sentence, with the same placeholders."""

import re
import string

import pytest

from cardsim._common.messages import Message, speaking
from cardsim._common.messages.language import read_catalogue
from tests import translations


def forms_of(text):
    return (text,) if isinstance(text, str) else tuple(text)


def fields(text):
    """Names and styles. Whether a name is quoted by `!r` or by the language's own marks is free."""
    return {(name, style) for _, name, style, _ in string.Formatter().parse(text) if name}


def flags(text):
    return set(re.findall(r"(?<![\w-])--[a-z-]+", text)) - {"--lang"}


def fault(english, translated, plural_forms):
    if len(translated) != (plural_forms if len(english) > 1 else 1) or not all(translated):
        return "forms"
    wanted = set().union(*map(fields, english))
    if any(fields(text) != wanted or flags(text) != flags(english[-1]) for text in translated):
        return "placeholders"
    return None


@pytest.mark.parametrize("language", translations.TRANSLATED)
def test_a_translation_is_whole(language):
    """If this fails, run `python -m tests.translations` and translate what it adds."""
    catalogue = read_catalogue(language)
    english = translations.english_catalogue(translations.sentences())
    wanted = {(entry.context, forms_of(entry.id)) for entry in english if entry.id}
    found = {
        (entry.context, forms_of(entry.id)): forms_of(entry.string)
        for entry in catalogue
        if entry.id and not entry.fuzzy
    }
    assert (wanted - found.keys(), found.keys() - wanted) == (set(), set())
    faulty = [key for key in found if fault(key[1], found[key], catalogue.num_plurals)]
    assert faulty == []


@pytest.mark.parametrize(
    ("translated", "expected"),
    [
        (("{count} {name}",) * 3, None),
        (("{count} {nmae}",) * 3, "placeholders"),
        (("{count} {name}", "{count} {name}", "{name}"), "placeholders"),
        (("{count} {name} --jobs",) * 3, "placeholders"),
        (("{count} {name}",) * 2, "forms"),
        (("",) * 3, "forms"),
    ],
)
def test_the_check_notices(translated, expected):
    assert fault(("{count} {name}",) * 2, translated, 3) == expected


@pytest.mark.parametrize(
    ("count", "told"),
    [
        *((1, "1 картка"), (2, "2 картки"), (5, "5 карток"), (11, "11 карток")),
        *((21, "21 картка"), (112, "112 карток"), (1024, "1\xa0024 картки")),
    ],
)
def test_ukrainian_has_three_plural_forms(count, told):
    with speaking("uk"):
        assert str(Message("deck.cards", "{count:,} card", "{count:,} cards", count=count)) == told
