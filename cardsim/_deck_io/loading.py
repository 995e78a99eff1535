"""Opening a deck, in any form that we read."""

import contextlib
import dataclasses
import functools
import itertools
import os
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal, TypeAlias

from cardsim._common.context import Caller, called_by, notify
from cardsim._common.errors import InputError, cause_of, in_language, input_error
from cardsim._common.messages import Message, Option, parts_of
from cardsim._common.messages.language import prefer_language
from cardsim._common.version import PACKAGE
from cardsim._deck_io import description
from cardsim._deck_io.formats.frames import read_frame
from cardsim._deck_io.formats.json_files import read_json
from cardsim._deck_io.formats.text_files import decode, read_text
from cardsim._deck_io.formats.workbooks import OLE_MARK, ZIP_MARK, read_workbook
from cardsim._deck_io.origin import Origin, digest
from cardsim._deck_io.reading.choices import Choices, DeckFile, Where, as_list
from cardsim._deck_io.reading.grid import MAX_FILE_BYTES, Grid
from cardsim._deck_io.reading.reader import Reading, read_grids
from cardsim._game.deck import Deck, intent_of

if TYPE_CHECKING:
    import pandas as pd

DeckSource: TypeAlias = "str | os.PathLike[str] | pd.DataFrame"
DeckLike: TypeAlias = "Deck | DeckSource | DeckFile | Reading | None"

# The messages that advise a keyword of `load_deck`.
_ADVISING = {
    *("deck.ambiguous_sheet", "deck.wrong_encoding", "deck.guessed_encoding", "deck.no_header"),
    *("deck.ambiguous_name", "deck.ambiguous_element", "deck.ambiguous_copies", "deck.bad_faces"),
    *("deck.no_name_column", "deck.no_element_column", "deck.maybe_copies", "deck.bad_copies"),
    *("deck.maybe_attribute", "deck.too_many_attributes", "deck.blank_copies"),
    *("deck.fill_blanks", "deck.use_bare_numbers", "deck.choose_decimal"),
    *("deck.skip_blanks", "deck.ambiguous_tier", "deck.maybe_tier", "deck.sheet_lacks"),
    *("deck.not_text", "deck.tier_order", "deck.tier_not_chosen", "deck.tier_not_on_die"),
}


@functools.cache
def sample_deck() -> Deck:
    """The built-in deck: 60 invented creatures of four elements, with six attributes."""
    content = (PACKAGE / "sample-deck.csv").read_bytes()
    return read_content(content, Choices(encoding="utf-8", separator=","), "sample deck").deck


def as_deck(given: DeckLike) -> Deck:
    return open_deck(given).deck


def open_deck(given: DeckLike) -> Reading:
    """How a file was read is told always on the command line, and in Python if it is not plain."""
    if isinstance(given, Reading):
        return given
    if isinstance(given, Deck):
        prefer_language(intent_of(given).lang)
        return Reading(given)
    if isinstance(given, DeckFile) and given.path is not None:
        reading = read_file(describe(given.path, given.choices))
        tell_account(reading)
        return dataclasses.replace(reading, flags=tuple(given.flags))
    if isinstance(given, DeckFile) and given.options:
        raise input_error(
            "deck.option_without_file",
            "{option} is about a deck file. Add {deck=} FILE.",
            option=Option(given.options[0].name),
        )
    if given is None or isinstance(given, DeckFile):
        return Reading(sample_deck(), flags=())
    flags = ("--deck", os.fspath(given)) if isinstance(given, str | os.PathLike) else None
    try:
        return dataclasses.replace(_read_source(given, Choices()), flags=flags)
    except InputError as problem:
        if any(each.code in _ADVISING for each in parts_of(problem.message)):
            raise input_error(
                "deck.use_load_deck",
                "{problem}",
                in_python=(
                    "{problem}\nThese are keywords of cardsim.load_deck, whose result you can "
                    "pass as {deck=}."
                ),
                problem=problem.message,
            ) from None
        raise


def load_deck(
    source: DeckSource,
    *,
    sheet: str | int | Sequence[str | int] | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    decimal: Literal["point", "comma"] | None = None,
    name: str | int | None = None,
    element: str | int | None = None,
    attributes: Sequence[str | int] | None = None,
    copies: str | int | None = None,
    no_header: bool = False,
    no_elements: bool = False,
    no_copies: bool = False,
    blank_zero: bool = False,
    die: Sequence[str] | None = None,
    where: Where | None = None,
    skip_blank: bool = False,
    tier: str | int | None = None,
    tiers: Sequence[str | int] | None = None,
    notes: Callable[[Message], object] | None = None,
    lang: str | None = None,
) -> Deck:
    """Read a deck from a file or a DataFrame. The keywords are the flags of docs/decks.md.

    Columns and sheets are given by name, or by number from 1. `sheet` may be a list, and `where`
    is a mapping such as `{"Set": "base"}`. If anything is left out or assumed,
    an account of the reading goes to `notes`, or else to standard error. `lang` is the language of
    that account and of errors.
    """
    given = {key: value for key, value in locals().items() if key in vars(Choices())}
    with in_language(lang), contextlib.nullcontext() if notes is None else called_by(Caller(notes)):
        return _read_source(source, Choices(**given)).deck


def _read_source(source: DeckSource, choices: Choices) -> Reading:
    if isinstance(source, str | os.PathLike):
        reading = read_file(describe(Path(source), choices))
    elif hasattr(source, "iloc") and hasattr(source, "columns"):
        with about(Message("deck.dataframe", "The DataFrame")):
            reading = read_grids([read_frame(source)], choices, "DataFrame")
    else:
        raise input_error(
            "deck.not_a_deck",
            "A deck is a Deck, a path or a DataFrame, not {given}.",
            given=type(source).__name__,
        )
    if reading.left_out or reading.notes:
        tell_account(reading)
    return reading


def tell_account(reading: Reading) -> None:
    lines = [Message("deck.indented", "  {line}", line=line) for line in reading.account()]
    notify(
        Message(
            "deck.account",
            "{name}: {count:,} card.\n{account:lines}",
            "{name}: {count:,} cards.\n{account:lines}",
            name=reading.deck.name,
            count=len(reading.deck),
            account=lines,
        )
    )


def describe(path: Path, choices: Choices) -> description.Description:
    """The sheet that a path stands for, with everything that is said about it."""
    if path.suffix.lower() != description.SUFFIX:
        return description.Description(path, choices)
    content = file_content(path)
    with about(str(path)):
        described = description.parse_description(decode(content, None)[0], path.parent)
    if choices.where and described.choices.where:
        notify(
            Message(
                "deck.where_replaced",
                "Your conditions take the place of the description's. To keep those too, add "
                "{option}.",
                option=Option("where", described.choices.where),
            )
        )
    return described._replace(choices=choices.over(described.choices))


def read_file(described: description.Description) -> Reading:
    path = described.file
    content = file_content(path)
    with about(str(path)):
        reading = read_content(content, described.choices, path.name)
    deck = reading.deck._with_overrides(described.rules)._with_history(intent=described.intent)
    if path.is_file():  # A pipe cannot be read again.
        origin = Origin(path.absolute(), described.choices, digest(content))
        deck = deck._with_history(origin=origin, follows_file=True)
    return dataclasses.replace(reading, deck=deck)


def read_content(content: bytes, choices: Choices, name: str) -> Reading:
    with grids_in(content, choices, name) as grids:
        return read_grids(grids, choices, name)


@contextlib.contextmanager
def grids_in(content: bytes, choices: Choices, name: str) -> Iterator[list[Grid]]:
    """The content decides the format, since files are often misnamed.

    An error inside the block is told with any guess that may have caused it.
    """
    if content.startswith((ZIP_MARK, OLE_MARK)):
        yield read_workbook(content, as_list(choices.sheet))
        return
    if choices.sheet is not None:
        raise input_error(
            "deck.not_a_workbook", "It is not a workbook, and has no sheets. Leave out {sheet=}."
        )
    text, encoding = decode(content, choices.encoding)
    guesses = []
    if not (choices.encoding or encoding.startswith("utf") or text.isascii()):
        cells = (
            each.strip()[:40] for each in re.split(r'[\r\n\t,;|"]', text) if not each.isascii()
        )
        examples = [*map(repr, dict.fromkeys(itertools.islice(cells, 3)))]
        guesses.append(
            Message(
                "deck.guessed_encoding",
                "Read as {used}, which gives {examples:and}. If that is misspelled, give "
                "{encoding=}, such as windows-1252 or windows-1251.",
                used=encoding,
                examples=examples,
            )
        )
    try:
        grid = _read_any_text(text, choices, name)
        grid.notes += guesses
        yield [grid]
    except InputError as problem:
        if guesses:
            raise input_error(
                "common.lines", "{lines:lines}", lines=[problem.message, *guesses]
            ) from None
        raise


def _read_any_text(text: str, choices: Choices, name: str) -> Grid:
    start = "".join(text[:200].split()).lower()
    if start.startswith(("<?xml", "<html", "<!doctype", "<table", "%pdf")):
        raise input_error(
            "deck.not_a_table",
            "It is a web page or a document, not a table. Save the deck as .csv or .xlsx.",
        )
    is_json = start.startswith(("[{", '{"', '[["')) or (name.lower().endswith(".json") and start)
    return read_json(text, choices) if is_json else read_text(text, choices)


def file_content(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except FileNotFoundError:
        raise input_error(
            "deck.no_such_file", "There is no deck file {path}. Check the path.", path=str(path)
        ) from None
    except OSError as problem:
        raise input_error(
            "deck.cannot_read",
            "Cannot read the deck {path}: {detail}.",
            path=str(path),
            detail=cause_of(problem),
        ) from None
    if len(content) > MAX_FILE_BYTES:
        raise input_error(
            "deck.file_too_big",
            "{path} is past the limit of {megabytes} MB for a deck file.",
            path=str(path),
            megabytes=MAX_FILE_BYTES >> 20,
        )
    return content


@contextlib.contextmanager
def about(subject: str | Message) -> Iterator[None]:
    try:
        yield
    except InputError as problem:
        raise input_error(
            "common.about", "{subject}: {problem}", subject=subject, problem=problem.message
        ) from None
