"""A deck description: a TOML file that points at the sheet, with choices, intent and rules."""

import dataclasses
import os
import re
import tomllib
from pathlib import Path
from typing import NamedTuple, Self

from cardsim._common import (
    Data,
    Message,
    checked_language,
    given_language,
    input_error,
    prefer_language,
    suggestion,
)
from cardsim._game import (
    Deck,
    Intent,
    Overrides,
    Rules,
    changed_values,
    intent_of,
    table_size,
    with_switches,
)

from .reading.choices import Choices
from .reading.columns import split_titles

FORMAT = 3  # Each format has only added keys.
SUFFIX = ".toml"
_KEYS = ["format", "file", "rules", *vars(Choices()), *vars(Intent())]
_KEYS.remove("to_fill")


class Description(NamedTuple):
    file: Path
    choices: Choices
    rules: Overrides = Overrides()  # The house rules.
    intent: Intent = Intent()

    @classmethod
    def of(cls, deck: Deck, file: Path, choices: Choices) -> Self:
        """What must be said beside this file to get the deck. Lists are written as lists."""
        titles = {
            "attributes": deck.attributes,
            "die": deck.attributes,
            "tiers": deck.tiers,
            "meant": deck.elements,
        }
        lists: Data = {
            name: split_titles(getattr(choices, name), titles[name]) or None for name in titles
        }
        intent = Intent(lang=given_language()).over(intent_of(deck))
        rules = Overrides(changed_values(deck.rules), deck._history.table_rules.by_table)
        return cls(file, dataclasses.replace(choices, **lists), rules, intent)


def parse_description(text: str, folder: Path) -> Description:
    try:
        data = tomllib.loads(text)
    except (ValueError, RecursionError) as problem:
        line = re.search(r"at line (\d+)", str(problem))
        number = line[1] if line else text.count("\n") + 1
        raise input_error(
            "deck.bad_toml",
            "It is not valid TOML at line {line} {detail:english}. Put text in quotes, and write "
            "paths with /, not \\.",
            line=number,
            detail=str(problem),
        ) from None
    prefer_language(checked_language(data.get("lang")))
    version = data.pop("format", FORMAT)
    if str(version) not in map(str, range(1, FORMAT + 1)):
        raise input_error(
            "deck.unknown_format",
            "It has format {given!r}, but this cardsim reads formats up to {known}. Upgrade "
            "cardsim.",
            given=version,
            known=FORMAT,
        )
    for key in data.keys() - _KEYS:
        hint = suggestion(key, _KEYS)
        if hasattr(Rules(), key):
            hint = Message("Put it under [rules].")
        raise input_error(
            "deck.unknown_key",
            "It has the unknown key {key!r}. {hint} The keys are: {known}.",
            key=key,
            hint=hint,
            known=tuple(_KEYS),
        )
    file = data.pop("file", None)
    sections = data.pop("rules", {})
    if not isinstance(file, str) or "\0" in file or Path(file).suffix.lower() == SUFFIX:
        raise input_error(
            "deck.description_without_file",
            'It must point at the sheet of cards, with a line like file = "deck.csv".',
        )
    switches = _switches(sections)
    by_table = {
        table_size(int(key)): _switches(own) for key, own in sections.items() if key.isdecimal()
    }
    intent = Intent.of(**{key: data.pop(key) for key in data.keys() & vars(Intent())})
    rules = Overrides(changed_values(with_switches(Rules(), switches)), by_table)
    return Description(folder / file, Choices(**data), rules, intent)


def _switches(section: object) -> Data:
    """Those of `[rules]`, or of a table's section such as `[rules.6]`, checked."""
    if not isinstance(section, dict):
        raise input_error(
            "deck.bad_rules_section", "Put house rules under a line [rules], such as hand_size = 4."
        )
    for key in section.keys() & _KEYS:
        raise input_error(
            "deck.key_under_rules", "{key} is not a rule. Move its line above [rules].", key=key
        )
    switches = {key: value for key, value in section.items() if not key.isdecimal()}
    with_switches(Rules(), switches)
    return switches


def description_text(description: Description, folder: Path) -> str:
    import tomli_w

    try:
        file = Path(os.path.relpath(description.file.resolve(), folder.resolve()))
    except ValueError:  # On another drive.
        file = description.file.resolve()
    data = {"format": FORMAT, "file": file.as_posix()}
    tables = {str(players): own for players, own in description.rules.by_table.items()}
    switches = {**description.rules.switches, **tables}
    data |= description.choices.given() | description.intent.given()
    return tomli_w.dumps(data | ({"rules": switches} if switches else {}))
