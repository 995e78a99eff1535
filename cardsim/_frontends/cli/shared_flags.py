"""Flags that come in groups: those about a deck, and those that every job has."""

import contextlib
import functools
import inspect
import sys
from collections.abc import Callable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from cardsim._common import messages
from cardsim._common.messages import Message
from cardsim._common.messages.options import REPEATED
from cardsim._common.progress import STORING, Progress, ProgressBar
from cardsim._deck_io.reading.choices import Choices, DeckFile
from cardsim._frontends.cli import options

_DECK_HELP = {
    "name": ("COLUMN", "The column of card names, by header or by number from 1."),
    "element": ("COLUMN", "The column of elements."),
    "attributes": ("A,B,...", "The columns of values."),
    "copies": ("COLUMN", "The column that says how many of each card there are."),
    "tier": ("COLUMN", "The column of tiers, such as rarity."),
    "tiers": ("A,B,...", "The tiers in order, weakest first."),
    "where": ("COLUMN=VALUE", "Keep only the cards with this value. Repeatable."),
    "skip_blank": (None, "Leave out the cards that have no values yet."),
    "no_elements": (None, "Make each card its own element."),
    "no_copies": (None, "No column counts copies."),
    "no_header": (None, "The first row is already a card."),
    "blank_zero": (None, "A blank value means 0."),
    "die": ("A,B,...", "The attribute on each face. Default: one face each."),
    "sheet": ("SHEET", "The workbook's sheet, by name or number. Repeatable."),
    "decimal": ("point|comma", "The decimal mark, where 1,234 could be either."),
    "separator": ("SIGN", "comma, semicolon, tab, space or any one sign."),
    "encoding": ("NAME", "The text's encoding, such as windows-1251."),
}
assert _DECK_HELP.keys() == {field.name for field in fields(Choices)}


@dataclass(frozen=True)
class Job:
    deck: DeckFile
    mode: options.Mode = None
    rule: options.Switches = None
    seed: options.Seed = None
    jobs: options.Jobs = None
    cluster: options.Cluster = None
    time_limit: options.TimeLimit = None
    as_json: options.AsJson = False

    def call(
        self,
        function: Callable[..., Any],
        when_storing: Callable[[Any], None] = lambda result: None,
        **request: Any,
    ) -> Any:
        """Call a public function. What is None is left to its default."""
        rules, stdout = options.overrides(self.mode, self.rule), sys.stdout

        def progress(now: Progress) -> None:
            bar(now)
            if now.stage == STORING:
                with contextlib.redirect_stdout(stdout):
                    when_storing(now.estimate)

        common = {
            "deck": self.deck,
            "seed": self.seed,
            "jobs": self.jobs,
            "cluster": self.cluster,
            "time_limit": self.time_limit,
        }
        with options.strategy_prints_to_stderr(), contextlib.closing(ProgressBar()) as bar:
            return function(**options.given(common | request), rules=rules, progress=progress)

    def run(self, function: Callable[..., Any], **request: Any) -> Any:
        """Call it, and print the result as soon as there is one."""
        shown = []

        def show_early(result: Any) -> None:
            self.show(result)
            shown.append(result)
            if sys.stderr.isatty():
                print(
                    Message("cli.writing", "Writing the files..."),
                    file=sys.stderr,
                )

        result = self.call(function, show_early, **request)
        if not shown:
            self.show(result)
        return result

    def show(self, result: Any) -> None:
        if self.as_json:
            options.print_json(result.summary())
        else:
            print(result, flush=True)


def _flag(name: str, annotation: Any, default: object) -> inspect.Parameter:
    kind = inspect.Parameter.KEYWORD_ONLY
    return inspect.Parameter(name, kind, default=default, annotation=annotation)


def _deck_flags() -> list[inspect.Parameter]:
    text = "A deck file or description. Default: the sample deck."
    flags = [
        _flag("deck", Annotated[Path | None, Option("--deck", metavar="FILE", help=text)], None)
    ]
    for name, (metavar, text) in _DECK_HELP.items():
        option = Option(messages.Option(name).flag, metavar=metavar, help=f"Deck: {text}")
        kind: Any = list[str] | None if name in REPEATED else str | None if metavar else bool
        flags.append(_flag(name, Annotated[kind, option], None if metavar else False))
    return flags


def with_shared_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Add `--lang`, and put flags in the place of a first parameter that is a job or a deck."""
    first, *own = inspect.signature(command).parameters.values()
    has_deck = first.annotation in (Job, DeckFile)
    is_job = first.annotation is Job
    of_job = [_flag(each.name, each.type, each.default) for each in fields(Job)[1:] if is_job]

    @functools.wraps(command)
    def with_flags(**flags: Any) -> None:
        del flags["lang"]  # `main` has seen it.
        if not has_deck:
            return command(**flags)
        file = DeckFile(
            flags.pop("deck"), Choices(**{name: flags.pop(name) for name in _DECK_HELP})
        )
        shared = [flags.pop(each.name) for each in of_job]
        command(Job(file, *shared) if is_job else file, **flags)

    lang = _flag("lang", options.Lang, None)
    parameters = [*own, *of_job, lang, *_deck_flags()] if has_deck else [first, *own, lang]
    vars(with_flags)["__signature__"] = inspect.Signature(parameters)
    with_flags.__annotations__ = {each.name: each.annotation for each in parameters}
    return with_flags
