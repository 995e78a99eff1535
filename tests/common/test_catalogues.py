"""Every language has every sentence, with the same placeholders."""

import inspect
import re
import string

import pytest
import typer

from cardsim._common.messages import Message, catalogue, speaking
from cardsim._common.messages.language import FOLDER, languages
from cardsim._frontends.cli.main import make_app

OTHERS = [each for each in languages() if each != "en"]
DOMAINS = sorted(path.stem for path in (FOLDER / "en").glob("*.po"))


def entries(domain, lang):
    """By code and context: the forms of each."""
    return {
        (each.id[0] if each.pluralizable else each.id, each.context): (
            each.string if each.pluralizable else (each.string,)
        )
        for each in catalogue.read_catalogue(domain, lang)
        if each.id and not each.fuzzy
    }


def english(domain):
    if domain == "switch":
        return {(code, None): (text,) for code, text in catalogue.DECLARED.items()}
    return entries(domain, "en")


def fields(text):
    """Names and styles. Whether a name is quoted by `!r` or by the language's own marks is free."""
    return {(name, style) for _, name, style, _ in string.Formatter().parse(text) if name}


def typed(text):
    """The flags that a sentence spells out."""
    return set(re.findall(r"(?<![\w-])--[a-z-]+", text)) - {"--lang"}


def faults(original, translated, forms):
    found = [(*key, "missing") for key in original.keys() - translated.keys()]
    found += [(*key, "unused") for key in translated.keys() - original.keys()]
    for key in original.keys() & translated.keys():
        theirs, texts = original[key], translated[key]
        wanted = set().union(*map(fields, theirs))
        # Where English has one form, another language may need several.
        has_count = len(theirs) > 1 or any(name == "count" for name, _ in wanted)
        allowed = {forms} if len(theirs) > 1 else {1, forms} if has_count else {1}
        if len(texts) not in allowed or not all(texts):
            found.append((*key, "forms"))
        if any(fields(each) != wanted or typed(each) != typed(theirs[-1]) for each in texts):
            found.append((*key, "placeholders"))
    return found


@pytest.mark.parametrize("lang", OTHERS)
@pytest.mark.parametrize("domain", [*DOMAINS, "switch"])
def test_a_translation_is_whole(domain, lang):
    forms = catalogue.read_catalogue("common", lang).num_plurals
    assert faults(english(domain), entries(domain, lang), forms) == []


@pytest.mark.parametrize(
    ("translated", "fault"),
    [
        ({}, "missing"),
        ({("a", None): ("{count} {nmae}",) * 3}, "placeholders"),
        ({("a", None): ("{count} {name}", "{count} {name}", "{name}")}, "placeholders"),
        ({("a", None): ("{count} {name}",) * 2}, "forms"),
    ],
)
def test_the_check_notices(translated, fault):
    assert faults({("a", None): ("{count} {name}",) * 2}, translated, 3) == [("a", None, fault)]


def help_texts(command):
    context = command.context_class(command, help_option_names=["--help"])
    for paragraph in inspect.cleandoc(command.help).split("\n\n"):
        yield paragraph.split("\n")[1] if paragraph[0] == "\b" else " ".join(paragraph.split())
    shown = " ".join(command.collect_usage_pieces(context))
    for each in command.get_params(context):
        yield each.help
        shown += f" {each.get_help_record(context)[0]}"
    yield from re.findall(r"\b[A-Z]{3,}\b", shown)
    for each in getattr(command, "commands", {}).values():
        yield from help_texts(each)


@pytest.mark.parametrize("lang", OTHERS)
def test_all_help_is_translated(lang):
    wanted = set(help_texts(typer.main.get_command(make_app())))
    found = {text: forms[0] for (text, _), forms in entries("help", lang).items()}
    assert (wanted - found.keys(), found.keys() - wanted) == (set(), set())
    assert [text for text, its in found.items() if not its or typed(its) != typed(text)] == []


@pytest.mark.parametrize(
    ("count", "told"),
    [
        *((1, "1 картка"), (2, "2 картки"), (5, "5 карток"), (11, "11 карток")),
        *((21, "21 картка"), (112, "112 карток"), (1024, "1\xa0024 картки")),
    ],
)
def test_ukrainian_has_three_plural_forms(count, told):
    with speaking("uk"):
        assert str(Message("deck.cards", count=count)) == told
