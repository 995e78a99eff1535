"""Declaring a command's flags, printing its help, and turning the typed words into a call.

No library parses the words, since its errors would be in English whatever the reader's language.
"""

import inspect
import os
import re
import shutil
import textwrap
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

from cardsim._common import (
    REPEATED,
    AnyFunction,
    Data,
    InputError,
    Message,
    Option,
    input_error,
    label_text,
    languages,
    notify,
    said,
    shell_word,
    suggestion,
)
from cardsim._deck_io import Choices, DeckFile
from cardsim._game import parse_overrides
from cardsim._requests import ARGUMENTS, HEADINGS, READING, REQUIRED, SHARED, Flag, flags_of

from .output import wants_json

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
        ("meant", "A,B,...", "Elements that look like typos, but are meant."),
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
        self.function = function
        self.name = function.__name__.rstrip("_")
        self.summary, _, examples = (inspect.getdoc(function) or "").partition("\n\n")
        self.examples = examples.splitlines()
        self.subcommands: dict[Message, list[Command]] = {}  # By their heading.
        self.flags = flags

    def spelling(self, name: str) -> str:
        """`--max-change` for the field `max_change`, or `FILE` for one that goes by position."""
        flag = self.flags[name]
        return _translated(flag.metavar) if flag.heading == ARGUMENTS else Option(name).flag

    def print_help(self, path: str) -> None:
        """`path` is what is typed to run the command, such as `cardsim strategies check`."""
        arguments = [flag.metavar for flag in self.flags.values() if flag.heading == ARGUMENTS]
        usage = " ".join(["COMMAND"] if self.subcommands else arguments)
        print(said("Usage:"), path, _translated(f"{usage} [OPTIONS]".strip()), end="\n\n")
        _print_row("", label_text(self.summary), 3)
        print("\n" + said("Examples:"), *self.examples, sep="\n  ")
        for heading, commands in self.subcommands.items():
            print(f"\n{heading}:")
            for command in commands:
                _print_row(command.name, label_text(command.summary), 14)
        for heading in HEADINGS:
            flags = {name: flag for name, flag in self.flags.items() if flag.heading == heading}
            if flags:
                print(f"\n{heading}:")
            for name, flag in flags.items():
                value = "" if heading == ARGUMENTS else _translated(flag.metavar)
                repeats = said("Repeatable.") if flag.is_repeatable else ""
                _print_row(f"{self.spelling(name)} {value}", f"{label_text(flag.help)} {repeats}")


def command(
    *request_types: type, has_json: bool = True, **more_fields: Any
) -> Callable[[AnyFunction], Command]:
    """Make a command with the flags of these requests, and a flag for each further field.

    The function gets those that were typed as keywords, and returns the exit code if it is not 0.
    An argument called `file` is another way to give its `deck`.
    """
    flags: dict[str, Flag] = {}
    for request_type in request_types:
        flags |= flags_of(request_type)
    flags |= {name: field.metadata[Flag] for name, field in more_fields.items()}
    if "rules" in flags:
        flags["mode"] = _MODE
    if "deck" in flags:
        flags |= READING_FLAGS
    if has_json:
        flags["as_json"] = _JSON
    return lambda function: Command(function, flags | {"lang": _LANG, "help": _HELP})


def _translated(metavar: str) -> str:
    return re.sub(r"\b[A-Z]{3,}\b", lambda word: label_text(word[0]), metavar)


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


class CommandLine:
    """`typed` has the words that were given for each flag, by the name of its field."""

    def __init__(self, root: Command) -> None:
        self.command = root
        self.path = root.name
        self.typed: dict[str, list[str]] = defaultdict(list)

    def run(self, words: list[str]) -> int | None:
        """Returns the exit code."""
        try:
            self._read(words)
        except InputError as problem:
            raise input_error(
                "cli.see_help",
                "{problem}\nFor help: {command} --help",
                problem=problem.message,
                command=self.path,
            ) from None
        if "help" in self.typed:
            self.command.print_help(self.path)
            return 0
        values = self._values()
        values.pop("lang", None)  # `main` has seen it.
        wants_json.set(values.pop("as_json", False))
        if "file" in values and "deck" in values:
            raise input_error(
                "cli.deck_twice", "Give the deck once, either as FILE or with --deck."
            )
        if "deck" in self.command.flags:
            path = values.pop("file", values.get("deck"))
            values["deck"] = DeckFile(path, Choices(**take(values, READING_FLAGS)))
        if "rules" in self.command.flags:
            mode = [f"mode={values.pop('mode')}"] if "mode" in values else []
            values["rules"] = parse_overrides(mode + values.get("rules", []))
        return self.command.function(**values)

    def _read(self, words: list[str]) -> None:
        remaining = iter(words)
        for word in remaining:
            if word == "--":  # What follows is no flag, even if it begins with a hyphen.
                for argument in remaining:
                    self._read_argument(argument)
            elif word.startswith("-"):
                spelling, equals, value = word.partition("=")
                name = self._flag_named(spelling)
                takes_value = self.command.flags[name].metavar
                if equals and not takes_value:
                    raise input_error("cli.takes_no_value", "{flag} takes no value.", flag=spelling)
                given = next(remaining, None) if takes_value and not equals else value
                if given is None:
                    raise input_error("cli.needs_value", "{flag} needs a value.", flag=spelling)
                self.typed[name].append(given)
            elif self.command.subcommands:
                self._enter(word)
            else:
                self._read_argument(word)

    def _flag_named(self, spelling: str) -> str:
        names = {self.command.spelling(name): name for name in self.command.flags} | {"-h": "help"}
        if spelling in names:
            return names[spelling]
        if spelling == "--players" and "strategies" in self.command.flags:
            raise input_error(
                "cli.no_players_flag",
                "No such option: --players. The number of players follows from --strategies.",
            )
        raise input_error(
            "cli.no_such_option",
            "No such option: {flag}. {hint}",
            flag=spelling,
            hint=suggestion(spelling, names),
        )

    def _enter(self, name: str) -> None:
        groups = self.command.subcommands.values()
        commands = {command.name: command for group in groups for command in group}
        if name not in commands:
            raise input_error(
                "cli.no_such_command",
                "No such command {name!r}. {hint}",
                name=name,
                hint=suggestion(name, commands),
            )
        self.command = commands[name]
        self.path += f" {name}"

    def _read_argument(self, word: str) -> None:
        for name, flag in self.command.flags.items():
            if flag.heading == ARGUMENTS and name not in self.typed:
                return self.typed[name].append(word)
        if "deck" in self.command.flags and os.path.isfile(word):
            raise input_error(
                "cli.deck_needs_flag",
                "To name a deck, write --deck before it: --deck {typed}",
                typed=shell_word(word),
            )
        raise input_error(
            "cli.extra_argument",
            "Got an unexpected extra argument ({typed}). Quote names with spaces, and give values "
            "as in:\n{examples:lines}",
            typed=word,
            examples=self.command.examples,
        )

    def _values(self) -> Data:
        values = {}
        for name, flag in self.command.flags.items():
            words = self.typed[name]
            spelling = self.command.spelling(name)
            if not words:
                if flag.default is REQUIRED:
                    raise input_error(
                        "cli.missing",
                        "{flag} is needed, as in: {example}",
                        flag=spelling,
                        example=self.command.examples[0],
                    )
                continue
            if not flag.is_repeatable:
                _check_repeats(spelling, words, is_list=flag.metavar.endswith(",..."))
            try:
                given = words if flag.is_repeatable else words[-1]
                values[name] = flag.parser(given) if flag.metavar else True
            except InputError as problem:
                raise input_error(
                    "cli.bad_value",
                    "Invalid value for {flag}: {problem}",
                    flag=spelling,
                    problem=problem.message,
                ) from None
        return values


def take(values: Data, names: Iterable[str]) -> Data:
    """Remove those of these flags that were typed, and return them."""
    return {name: values.pop(name) for name in names if name in values}


def _check_repeats(spelling: str, words: list[str], is_list: bool) -> None:
    # In a list, even the same word again would have meant one more.
    if is_list and len(words) > 1:
        raise input_error(
            "cli.list_twice",
            "Give {flag} once, with commas: {flag} {joined}.",
            flag=spelling,
            joined=shell_word(",".join(words)),
        )
    # Not refused, since scripts put a flag at the end to override an earlier one.
    if len(set(words)) > 1:
        notify(
            Message(
                "cli.flag_twice",
                "Warning: {flag} takes one value, but was given {given:and}. Only the last, "
                "{last}, is used.",
                flag=spelling,
                given=words,
                last=words[-1],
            )
        )
