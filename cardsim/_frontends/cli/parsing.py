"""From the words that were typed to a call of a command.

No library parses them, since its errors would be in English whatever the reader's language.
"""

import os
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from cardsim._common.context import notify
from cardsim._common.errors import InputError, input_error, suggestion
from cardsim._common.messages import Message
from cardsim._common.text import shell_word
from cardsim._deck_io.reading.choices import Choices, DeckFile
from cardsim._frontends.cli.command import READING_FLAGS, Command
from cardsim._game.rules import parse_overrides
from cardsim._requests.fields import ARGUMENTS, REQUIRED


class CommandLine:
    """`typed` has the words that were given for each flag, by the name of its field."""

    def __init__(self, root: Command) -> None:
        self.command, self.path = root, root.name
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
        if "deck" in self.command.flags:
            values["deck"] = DeckFile(values.get("deck"), Choices(**take(values, READING_FLAGS)))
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

    def _values(self) -> dict[str, Any]:
        values: dict[str, Any] = {}
        for name, flag in self.command.flags.items():
            words, spelling = self.typed[name], self.command.spelling(name)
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


def take(values: dict[str, Any], names: Iterable[str]) -> dict[str, Any]:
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
