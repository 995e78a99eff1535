"""A command: its flags, which come from the requests in `cardsim._requests`, and its help."""

import inspect
import re
import shutil
import textwrap
from collections.abc import Callable
from typing import Any

from cardsim._common.messages import Message, Option, said
from cardsim._common.messages.language import help_text, languages
from cardsim._common.messages.message import REPEATED
from cardsim._requests.fields import ARGUMENTS, HEADINGS, READING, SHARED, Flag, flags_of

_NAMES_WIDTH = 26  # Of the column of flags in a help text.

# A flag for each field of `Choices`.
READING_FLAGS = {
    name: Flag(metavar, help, None, list if name in REPEATED else str, READING, name in REPEATED)
    for name, metavar, help in (
        ("name", "COLUMN", "The column of card names, by header or by number from 1."),
        ("element", "COLUMN", "The column of elements."),
        ("attributes", "A,B,...", "The columns of values."),
        ("copies", "COLUMN", "The column that says how many of each card there are."),
        ("tier", "COLUMN", "The column of tiers, such as rarity."),
        ("tiers", "A,B,...", "The tiers in order, weakest first."),
        ("where", "COLUMN=VALUE", "Keep only the cards with this value."),
        ("skip_blank", "", "Leave out the cards that have no values yet."),
        ("no_elements", "", "Make each card its own element."),
        ("no_copies", "", "No column counts copies."),
        ("no_header", "", "The first row is already a card."),
        ("blank_zero", "", "A blank value means 0."),
        ("die", "A,B,...", "The attribute on each face. Default: one face each."),
        ("sheet", "SHEET", "The workbook's sheet, by name or number."),
        ("decimal", "point|comma", "The decimal mark, where 1,234 could be either."),
        ("separator", "SIGN", "comma, semicolon, tab, space or any one sign."),
        ("encoding", "NAME", "The text's encoding, such as windows-1251."),
    )
}
_MODE = Flag(
    "short|full",
    "Play until the stock runs out, or until one player has every card. Default: short, or the "
    "deck's house rule.",
    heading=SHARED,
)
_LANG = Flag(
    "|".join(languages()), "The language. Default: CARDSIM_LANG, or English.", heading=SHARED
)
_JSON = Flag("", "Print one JSON object instead of text.", heading=SHARED)
_HELP = Flag("", "Show this message and exit.", heading=SHARED)


class Command:
    """The function's docstring is the help: a summary, and then an example on each line."""

    def __init__(self, function: Callable[..., int | None], flags: dict[str, Flag]) -> None:
        self.function, self.name = function, function.__name__.rstrip("_")
        self.summary, _, examples = (inspect.getdoc(function) or "").partition("\n\n")
        self.examples = examples.splitlines()
        self.subcommands: dict[Message, list[Command]] = {}  # By their heading.
        if "rules" in flags:
            flags["mode"] = _MODE
        if "deck" in flags:
            flags |= READING_FLAGS
        if "as_json" in function.__annotations__:
            flags["as_json"] = _JSON
        self.flags = flags | {"lang": _LANG, "help": _HELP}

    def spelling(self, name: str) -> str:
        """`--max-change` for the field `max_change`, or `FILE` for one that goes by position."""
        flag = self.flags[name]
        return _translated(flag.metavar) if flag.heading == ARGUMENTS else Option(name).flag

    def print_help(self, path: str) -> None:
        """`path` is what is typed to run the command, such as `cardsim strategies check`."""
        arguments = [flag.metavar for flag in self.flags.values() if flag.heading == ARGUMENTS]
        usage = " ".join(["COMMAND"] if self.subcommands else arguments)
        print(
            said("cli.usage", "Usage:"), path, _translated(f"{usage} [OPTIONS]".strip()), end="\n\n"
        )
        _print_row("", help_text(self.summary), 3)
        print("\n" + said("cli.examples", "Examples:"), *self.examples, sep="\n  ")
        for heading, commands in self.subcommands.items():
            print(f"\n{heading}:")
            for command in commands:
                _print_row(command.name, help_text(command.summary), 14)
        for heading in HEADINGS:
            flags = {name: flag for name, flag in self.flags.items() if flag.heading == heading}
            if flags:
                print(f"\n{heading}:")
            for name, flag in flags.items():
                value = "" if heading == ARGUMENTS else _translated(flag.metavar)
                repeats = said("cli.repeatable", "Repeatable.") if flag.is_repeatable else ""
                _print_row(f"{self.spelling(name)} {value}", f"{help_text(flag.help)} {repeats}")


def command(*request_types: type, **more_fields: Any) -> Callable[[Callable[..., Any]], Command]:
    """Make a command with the flags of these requests, and a flag for each further field.

    The function gets those that were typed as keywords, and returns the exit code if it is not 0.
    A parameter `as_json` gives it `--json`.
    """
    flags: dict[str, Flag] = {}
    for request_type in request_types:
        flags |= flags_of(request_type)
    flags |= {name: field.metadata[Flag] for name, field in more_fields.items()}
    return lambda function: Command(function, flags)


def _translated(metavar: str) -> str:
    return re.sub(r"\b[A-Z]{3,}\b", lambda word: help_text(word[0]), metavar)


def _print_row(name: str, text: str, indent: int = _NAMES_WIDTH) -> None:
    print(
        textwrap.fill(
            text,
            shutil.get_terminal_size().columns,
            initial_indent=f"  {name} ".ljust(indent),
            subsequent_indent=" " * indent,
            break_on_hyphens=False,
        )
    )
