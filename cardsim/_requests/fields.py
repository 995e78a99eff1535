"""The kinds of field that a request has, and how each is read from the command line."""

import dataclasses
import inspect
import math
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from cardsim._common.errors import input_error
from cardsim._common.messages import Message
from cardsim._game.intent import typed_number

REQUIRED = dataclasses.MISSING

# The headings of a command's help, in their order.
HEADINGS = ARGUMENTS, OWN, SHARED, GOALS, READING = (
    Message("cli.arguments", "Arguments"),
    Message("cli.options", "Options"),
    Message("cli.shared_options", "Options shared with other commands"),
    Message("cli.goals", "Goals"),
    Message("cli.reading_the_deck", "How to read the deck's file"),
)


class Flag(NamedTuple):
    """How a field is typed. Without a `metavar` it is a switch, which takes no value.

    `parser` gets the word that was typed, or all the words if the flag is repeatable. Under the
    heading `ARGUMENTS` it goes by position, with no name before it.
    """

    metavar: str
    help: str
    default: object = None
    parser: Callable[[Any], object] = str
    heading: Message = OWN
    is_repeatable: bool = False


def flag(metavar: str, help: str, default: object = None, **how: Any) -> Any:
    """A field of a request that is a flag too."""
    return dataclasses.field(default=default, metadata={Flag: Flag(metavar, help, default, **how)})


def flags_of(request_type: Any) -> dict[str, Flag]:
    """By the names of their fields: the request's own first, and then those of its bases."""
    fields = request_type.__dataclass_fields__
    return {
        name: fields[name].metadata[Flag]
        for base in request_type.__mro__
        for name in inspect.get_annotations(base)
        if name in fields and fields[name].metadata
    }


def descriptions_of(request_type: Any) -> dict[str, str]:
    """What each field means as a keyword of a function."""
    descriptions = {name: flag.help for name, flag in flags_of(request_type).items()}
    for base in reversed(request_type.__mro__):
        # An entry is "name: text", and ends where the next begins.
        entries = re.findall(r"(?ms)^ +(\w+): (.*?)\s*(?=^ +\w+: |\Z)", base.__doc__ or "")
        descriptions.update(entries)
    return descriptions


def parse_count(typed: str) -> int:
    """A whole number as people type it: 100000, 100,000, 100_000 or 1e5."""
    if match := re.fullmatch(r"(-?\d{1,3}(?:[,_]\d{3})+|-?\d{1,30})(?:[eE](\d{1,2}))?", typed):
        return int(match[1].replace(",", "") + "0" * int(match[2] or 0))
    raise input_error("cli.not_a_whole_number", "{typed!r} is not a whole number.", typed=typed)


def parse_number(typed: str) -> float:
    if math.isnan(value := typed_number(typed)):
        raise input_error(
            "cli.not_a_number", "{typed!r} is not a number such as 5 or 0.02.", typed=typed
        )
    return value


def parse_assignments(words: list[str], example: str | None = None) -> dict[str, str]:
    """Words typed as NAME=VALUE. A name may hold an equals sign of its own.

    Without an `example` to show, the name may be left out. The value is then kept under "".
    """
    values: dict[str, str] = {}
    for word in words:
        name, _, value = word.rpartition("=")
        if example and not name:
            raise input_error(
                "cli.not_name_and_value",
                "Write NAME=VALUE, as in {example}, not {typed!r}.",
                example=example,
                typed=word,
            )
        if values.setdefault(name, value) != value:
            if name:
                raise input_error("cli.given_twice", "{name} is given twice. Keep one.", name=name)
            raise input_error(
                "cli.twice_without_name", "It is given twice for every attribute. Keep one."
            )
    return values


# `flag`, for each kind of value.
count = partial(flag, "N", parser=parse_count)
number = partial(flag, parser=parse_number)
path = partial(flag, parser=Path)
switch = partial(flag, "", default=False, parser=bool)
repeatable = partial(flag, is_repeatable=True, parser=list)
argument = partial(flag, heading=ARGUMENTS)
goal = partial(flag, heading=GOALS)
