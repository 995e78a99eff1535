"""Commands whose help is in the reader's language, and whose errors say what to type instead."""

import inspect
import os
import re
from typing import Any

from typer.core import TyperCommand, TyperGroup

from cardsim._common.context import notify
from cardsim._common.errors import InputError, input_error, suggestion
from cardsim._common.messages import Message, said
from cardsim._common.messages.catalogue import help_text
from cardsim._common.text import shell_word


def _placeholders(text: str) -> str:
    return re.sub(r"\b[A-Z]{3,}\b", lambda word: help_text(word[0]), text)


def _description(command: Any) -> str:
    """Each paragraph on its own. Of the one with examples, only the heading is translated."""
    paragraphs = []
    for each in inspect.cleandoc(command.help or "").split("\n\n"):
        if each.startswith("\b"):
            mark, heading, examples = each.split("\n", 2)
            paragraphs.append(f"{mark}\n{help_text(heading)}\n{examples}")
        else:
            paragraphs.append(help_text(" ".join(each.split())))
    return "\n\n".join(paragraphs)


def _write_help(command: Any, ctx: Any, formatter: Any) -> None:
    pieces = _placeholders(" ".join(command.collect_usage_pieces(ctx)))
    formatter.write_usage(ctx.command_path, pieces, prefix=said("cli.usage", "Usage:") + " ")
    formatter.write_paragraph()
    with formatter.indentation():
        formatter.write_text(_description(command))
    sections: dict[Message, list[tuple[str, str]]] = {
        Message("cli.arguments", "Arguments"): [],
        Message("cli.options", "Options"): [],
    }
    for each in command.get_params(ctx):
        if record := each.get_help_record(ctx):
            wording = (
                Message("cli.options", "Options")
                if each.param_type_name == "option"
                else Message("cli.arguments", "Arguments")
            )
            name = (
                re.sub(r" <.*>$", "", record[0])
                if wording == Message("cli.arguments", "Arguments")
                else record[0]
            )
            sections[wording].append((_placeholders(name), help_text(each.help or "")))
    sections[Message("cli.commands", "Commands")] = [
        (name, _description(its).partition("\n")[0])
        for name, its in getattr(command, "commands", {}).items()
    ]
    for wording, rows in sections.items():
        if rows:
            with formatter.section(str(wording)):
                formatter.write_dl(rows)


def _usage_error(command: Any, ctx: Any, problem: Exception) -> Exception:
    """The parser's error in our words. Its classes are private, so this goes by what it holds."""
    text, flag = getattr(problem, "message", ""), getattr(problem, "option_name", None)
    if flag and hasattr(problem, "possibilities"):
        hint = suggestion(flag, [name for each in command.params for name in each.opts])
        told = Message("cli.no_such_option", "No such option: {flag}. {hint}", flag=flag, hint=hint)
        if flag == "--players":
            told = Message(
                "cli.no_players_flag",
                "No such option: --players. The number of players follows from --strategies.",
            )
    elif flag:
        told = (
            Message("cli.takes_no_value", "{flag} takes no value.")
            if "not take" in text
            else Message("cli.needs_value", "{flag} needs a value.")
        ).with_values(flag=flag)
    elif extra := re.search(r"extra argument.*?\((.*)\)", text.replace("(s)", "")):
        lines = re.findall(r"^ +(cardsim .*)", command.help or "", re.MULTILINE)
        told = Message(
            "cli.extra_argument",
            "Got an unexpected extra argument ({typed}). Quote names with spaces, and give values "
            "as in:\n{examples:lines}",
            typed=extra[1],
            examples=[f"  {n}" for n in lines],
        )
        if any("--deck" in each.opts for each in command.params) and os.path.isfile(extra[1]):
            told = Message(
                "cli.deck_needs_flag",
                "To name a deck, write --deck before it: --deck {typed}",
                typed=shell_word(extra[1]),
            )
    elif (parameter := getattr(problem, "param", None)) and text:
        told = Message(
            "cli.bad_value",
            "Invalid value for {flag}: {problem}",
            flag=parameter.opts[0],
            problem=text,
        )
    else:
        return problem
    return input_error(
        "cli.see_help",
        "{problem}\nFor help: {command} --help",
        problem=told,
        command=ctx.command_path,
    )


def _check_repeats(command: Any, ctx: Any, args: list[str]) -> None:
    """Of a flag that takes one value, the parser would keep the last and say nothing."""
    singles = [p for p in command.params if not (getattr(p, "is_flag", True) or p.multiple)]
    try:
        for each in singles:
            each.multiple = True
        typed = command.make_parser(ctx).parse_args(list(args))[0]
    finally:
        for each in singles:
            each.multiple = False
    for each in singles:
        values, flag = typed.get(each.name or "", ()), each.opts[0]
        # In a list, even the same word again would have meant one more.
        if (each.metavar or "").endswith(",...") and len(values) > 1:
            raise input_error(
                "cli.list_twice",
                "Give {flag} once, with commas: {flag} {joined}.",
                flag=flag,
                joined=shell_word(",".join(values)),
            )
        if len(set(values)) > 1:
            # Not refused, since scripts put a flag at the end to override an earlier one.
            notify(
                Message(
                    "cli.flag_twice",
                    "Warning: {flag} takes one value, but was given {given:and}. Only the last, "
                    "{last}, is used.",
                    flag=flag,
                    given=values,
                    last=values[-1],
                )
            )


class _Helpful:
    def format_help(self, ctx: Any, formatter: Any) -> None:
        _write_help(self, ctx, formatter)

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        try:
            _check_repeats(self, ctx, args)
            return super().parse_args(ctx, args)  # type: ignore[misc, no-any-return]
        except InputError:
            raise
        except Exception as problem:
            raise _usage_error(self, ctx, problem) from None


class HelpfulCommand(_Helpful, TyperCommand):
    pass


class HelpfulGroup(_Helpful, TyperGroup):
    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        if args[0] not in self.commands:
            hint = suggestion(args[0], self.commands)
            told = Message(
                "cli.no_such_command", "No such command {name!r}. {hint}", name=args[0], hint=hint
            )
            raise input_error(
                "cli.see_help",
                "{problem}\nFor help: {command} --help",
                problem=told,
                command=ctx.command_path,
            )
        return super().resolve_command(ctx, args)
