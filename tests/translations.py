"""Find every English sentence in the source. `python -m tests.translations` updates the catalogues.

Babel's own extractor cannot tell a plural from a value, so the sentences are found here.
"""

import ast
import functools
import re
from collections import defaultdict
from typing import NamedTuple

import jinja2
from babel.messages.catalog import Catalog
from babel.messages.pofile import write_po

from cardsim._common.messages.language import (
    ENGLISH,
    FOLDER,
    LABEL_CONTEXT,
    languages,
    read_catalogue,
)
from cardsim._common.version import PACKAGE
from cardsim._frontends.cli.main import cardsim

MAKERS = ("Message", "input_error", "said")
RAISERS = ("InputError", "StrategyError", "TooBigError", "whole_number", "notify")
READERS = ("in_python", "in_workbench")
TRANSLATED = [language for language in languages() if language != ENGLISH]


class Sentence(NamedTuple):
    context: str
    english: str
    plural: str | None = None
    place: str = ""
    values: frozenset[str] | None = None  # None where they are given later.


@functools.cache
def _calls():
    """By the name that is called. The source is slow to parse, so it is read once."""
    calls = defaultdict(list)
    for path in sorted(PACKAGE.rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Call) and node.args:
                name = getattr(node.func, "id", getattr(node.func, "attr", None))
                if name in MAKERS + RAISERS:
                    calls[name].append((f"{path.relative_to(PACKAGE)}:{node.lineno}", node))
    return calls


def calls_of(*names):
    return [call for name in names for call in _calls()[name]]


def _with_code(texts):
    return texts if len(texts) > 1 else [LABEL_CONTEXT, *texts]


def sentences_in_python():
    for place, call in calls_of(*MAKERS):
        if not isinstance(call.args[0], ast.Constant):
            continue
        code, english, *plural = _with_code([ast.literal_eval(text) for text in call.args])
        given = {keyword.arg: keyword.value for keyword in call.keywords}
        names = frozenset(given) - set(READERS)
        values = names if names and None not in names else None
        yield Sentence(code, english, plural[0] if plural else None, place, values)
        for reader in given.keys() & READERS:
            yield Sentence(f"{code} {reader}", ast.literal_eval(given[reader]), None, place, values)


def sentences_in_templates():
    for path in sorted(PACKAGE.rglob("*.html")):
        template = jinja2.Environment().parse(path.read_text("utf-8"))
        for call in template.find_all(jinja2.nodes.Call):
            is_sentence = getattr(call.node, "name", None) == "say"
            if is_sentence and isinstance(call.args[0], jinja2.nodes.Const):
                code, english, *plural = _with_code([text.value for text in call.args])
                place = f"{path.relative_to(PACKAGE)}:{call.lineno}"
                values = frozenset(keyword.key for keyword in call.kwargs)
                yield Sentence(code, english, plural[0] if plural else None, place, values)


def commands(command=cardsim, path="cardsim"):
    """Each command, after what is typed to run it."""
    yield path, command
    for group in command.subcommands.values():
        for subcommand in group:
            yield from commands(subcommand, f"{path} {subcommand.name}")


def help_texts():
    yield from ("OPTIONS", "COMMAND")
    for _, command in commands():
        yield command.summary
        for flag in command.flags.values():
            yield flag.help
            yield from re.findall(r"\b[A-Z]{3,}\b", flag.metavar)


def sentences():
    of_help = [Sentence(LABEL_CONTEXT, text) for text in help_texts()]
    return [*sentences_in_python(), *sentences_in_templates(), *of_help]


def english_catalogue(found):
    catalogue = Catalog()
    for sentence in found:
        # Where English has one form, another language may need several.
        is_counted = sentence.plural or re.search(r"\{count\b", sentence.english)
        forms = (sentence.english, sentence.plural or sentence.english)
        catalogue.add(forms if is_counted else sentence.english, context=sentence.context)
    return catalogue


def save(catalogue, language):
    """In order of code, with only the headers that matter, so that a change stays a small diff."""
    header = (
        'msgid ""\nmsgstr ""\n'
        f'"Language: {language}\\n"\n'
        '"Content-Type: text/plain; charset=utf-8\\n"\n'
        f'"Plural-Forms: {catalogue.plural_forms}\\n"\n\n'
    )
    ordered = Catalog(locale=language)
    for entry in sorted(list(catalogue)[1:], key=lambda entry: (entry.context, str(entry.id))):
        flags = ["fuzzy"] if entry.fuzzy else []
        ordered.add(entry.id, entry.string, flags=flags, context=entry.context).flags = set(flags)
    with (FOLDER / f"{language}.po").open("wb") as file:
        file.write(header.encode())
        write_po(file, ordered, width=0, omit_header=True, no_location=True)


if __name__ == "__main__":
    english = english_catalogue(sentences())
    for language in TRANSLATED:
        translations = read_catalogue(language)
        translations.update(english)
        save(translations, language)
