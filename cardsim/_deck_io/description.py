"""A deck description: a TOML file that points at the sheet, and holds choices and house rules."""

import dataclasses
import os
import tomllib
from pathlib import Path
from typing import Any, NamedTuple

from cardsim._common.errors import input_error, suggestion
from cardsim._common.messages import Message
from cardsim._deck_io.reading.choices import Choices
from cardsim._game.rules import Rules, with_switches

FORMAT = 2  # Format 1 lacks `where`, `skip_blank`, `tier`, `tiers` and lists of sheets.
SUFFIX = ".toml"
_KEYS = ["format", "file", "rules", *(field.name for field in dataclasses.fields(Choices))]


class Description(NamedTuple):
    file: Path
    choices: Choices
    rules: Rules


def parse_description(text: str, folder: Path) -> Description:
    try:
        data = tomllib.loads(text)
    except (ValueError, RecursionError) as problem:
        raise input_error("deck.bad_toml", detail=str(problem)) from None
    version = data.pop("format", FORMAT)
    if version not in range(1, FORMAT + 1):
        raise input_error("deck.unknown_format", given=version, known=FORMAT)
    for key in data.keys() - _KEYS:
        is_rule = hasattr(Rules(), key)
        hint = Message("deck.put_under_rules") if is_rule else suggestion(key, _KEYS)
        raise input_error("deck.unknown_key", key=key, hint=hint, known=tuple(_KEYS))
    file, switches = data.pop("file", None), data.pop("rules", {})
    if not isinstance(file, str) or "\0" in file or Path(file).suffix.lower() == SUFFIX:
        raise input_error("deck.description_without_file")
    if not isinstance(switches, dict):
        raise input_error("deck.bad_rules_section")
    return Description(folder / file, Choices(**data), with_switches(Rules(), switches))


def description_text(description: Description, folder: Path) -> str:
    import tomli_w

    try:
        file = Path(os.path.relpath(description.file.resolve(), folder.resolve()))
    except ValueError:  # On another drive.
        file = description.file.resolve()
    data: dict[str, Any] = {"format": FORMAT, "file": file.as_posix()}
    defaults = vars(Rules())
    switches = {
        name: each for name, each in vars(description.rules).items() if each != defaults[name]
    }
    return tomli_w.dumps(data | description.choices.given() | {"rules": switches})
