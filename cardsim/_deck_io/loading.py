"""Opening a deck, in any form that we read; or previewing a file that cannot be read yet."""

import contextlib
import dataclasses
import functools
import os
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Literal, TypeAlias

from cardsim._common import (
    PACKAGE,
    Caller,
    InputError,
    Message,
    Option,
    PathLike,
    about,
    called_by,
    explaining_read_errors,
    in_language,
    input_error,
    notify,
    prefer_language,
    worded,
)
from cardsim._game import Deck, intent_of

from .description import SUFFIX, Description, parse_description
from .formats.text_files import decode, read_frame, read_json, read_text
from .formats.workbooks import is_workbook, read_workbook, sheet_names
from .reading import vocabulary as words
from .reading.choices import Choices, DeckFile, Origin, Where, as_list, digest
from .reading.columns import Column, make_columns
from .reading.grid import MAX_FILE_BYTES, Grid, Row
from .reading.reader import Reading, read_table
from .reading.roles import assign_roles
from .reading.table import Table, indented

if TYPE_CHECKING:
    import pandas as pd

DeckSource: TypeAlias = "PathLike | pd.DataFrame"
DeckLike: TypeAlias = "Deck | DeckSource | DeckFile | Reading | None"


@functools.cache
def sample_deck() -> Deck:
    """The built-in deck: 60 invented creatures of four elements, with six attributes."""
    content = (PACKAGE / "sample-deck.csv").read_bytes()
    return read_content(content, Choices(encoding="utf-8", separator=","), "sample deck").deck


def as_deck(given: DeckLike) -> Deck:
    return open_deck(given).deck


def open_deck(given: DeckLike, to_fill: bool = False) -> Reading:
    """How a file was read is told always on the command line, and in Python if it is not plain.

    Only `to_fill` lets blanks through, since no game may be played with them.
    """
    if isinstance(given, Reading):
        return given
    if isinstance(given, Deck):
        prefer_language(intent_of(given).lang)
        if given._history.blanks and not to_fill:
            raise input_error(
                "deck.has_blanks",
                "Some values are still blank. Type them in on the page Cards, or press “Fill the "
                "blanks” there.",
            )
        return Reading(given)
    if given is None or (isinstance(given, DeckFile) and not given.options):
        return Reading(sample_deck(), flags=())
    if not isinstance(given, DeckFile):
        return _read_source(given, Choices(to_fill=True) if to_fill else None)
    if given.path is None:
        raise input_error(
            "deck.option_without_file",
            "{option} is about a deck file. Add {deck=} FILE.",
            option=Option(given.options[0].name),
        )
    reading = read_file(describe(given.path, Choices(to_fill=to_fill).over(given.choices)))
    tell_account(reading)
    return dataclasses.replace(reading, flags=tuple(given.flags))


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
    meant: Sequence[str] | None = None,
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


def _read_source(source: DeckSource, choices: Choices | None) -> Reading:
    """`choices` is None for a caller that has no keywords for them."""
    chosen = choices or Choices()
    path = os.fspath(source) if isinstance(source, str | os.PathLike) else None
    described = path is not None and describe(Path(path), chosen)
    try:
        if described:
            reading = dataclasses.replace(read_file(described), flags=("--deck", str(path)))
        else:
            reading = read_dataframe(source, chosen)
    except InputError as problem:
        # A message that names an option is worded differently for the command line.
        if choices or worded(problem.message, "flag") == worded(problem.message, "keyword"):
            raise
        raise input_error(
            "deck.use_load_deck",
            "{problem}",
            in_python=(
                "{problem}\nThese are keywords of cardsim.load_deck, whose result you can "
                "pass as {deck=}."
            ),
            problem=problem.message,
        ) from None
    if reading.notes or reading.left_out:
        tell_account(reading)
    return reading


def read_dataframe(frame: object, choices: Choices) -> Reading:
    if not hasattr(frame, "itertuples"):
        raise input_error(
            "deck.not_a_deck",
            "A deck is a Deck, a path or a DataFrame, not {given}.",
            given=type(frame).__name__,
        )
    with about(Message("deck.dataframe", "The DataFrame")):
        return read_table(Table([read_frame(frame)], choices), "DataFrame")


def tell_account(reading: Reading) -> None:
    used, *notes = reading.account()
    first_line = Message(
        "deck.account",
        "{name}: {count:,} card. {used}",
        "{name}: {count:,} cards. {used}",
        name=reading.deck.name,
        count=len(reading.deck),
        used=used,
    )
    notify(Message("deck.account_lines", "{lines:lines}", lines=[first_line, *indented(notes)]))


def describe(path: Path, choices: Choices) -> Description:
    """The sheet that a path stands for, with everything that is said about it."""
    if path.suffix.lower() != SUFFIX:
        return Description(path, choices)
    content = file_content(path)
    with about(str(path)):
        described = parse_description(decode(content, None)[0], path.parent)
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


def read_file(described: Description) -> Reading:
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
    with table_in(content, choices, name) as table:
        return read_table(table, name)


@contextlib.contextmanager
def table_in(content: bytes, choices: Choices, name: str) -> Iterator[Table]:
    """The content decides the format, since files are often misnamed.

    An error inside the block is told with any guess that may have caused it.
    """
    if is_workbook(content):
        yield Table(read_workbook(content, as_list(choices.sheet)), choices)
        return
    if choices.sheet is not None:
        raise input_error(
            "deck.not_a_workbook", "It is not a workbook, and has no sheets. Leave out {sheet=}."
        )
    text, encoding = decode(content, choices.encoding)
    guesses = []
    if not (choices.encoding or encoding.startswith("utf") or text.isascii()):
        cells = [cell for cell in re.split(r'[\r\n\t,;|"]', text) if not cell.isascii()]
        guesses.append(
            Message(
                "deck.guessed_encoding",
                "Read as {used}, which gives {examples:and}. If that is misspelled, give "
                "{encoding=}, such as windows-1252 or windows-1251.",
                used=encoding,
                examples=[repr(cell.strip()[:40]) for cell in cells[:3]],
            )
        )
    try:
        grid = _read_any_text(text, choices, name)
        grid.encoding = encoding
        grid.notes += guesses
        yield Table([grid], choices)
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
    missing = Message(
        "deck.no_such_file", "There is no deck file {path}. Check the path.", path=str(path)
    )
    with explaining_read_errors(path, missing), path.open("rb") as file:
        return checked_size(file.read(MAX_FILE_BYTES + 1), str(path))


def checked_size(content: bytes, path: str) -> bytes:
    if len(content) > MAX_FILE_BYTES:
        raise input_error(
            "deck.file_too_big",
            "{path} is past the limit of {megabytes} MB for a deck file.",
            path=path,
            megabytes=MAX_FILE_BYTES >> 20,
        )
    return content


# The roles, as the options that choose them are called.
LABELS = ("name", "element", "tier", "copies")
ATTRIBUTE = "attributes"
LEFT_OUT = "no_copies"
_MOST_QUESTIONS = 7


@dataclass
class Preview:
    reading: Reading | None = None
    problem: Message | None = None
    table: Table | None = None
    sheets: dict[str, bool] = field(default_factory=dict)  # Whether each is read.
    columns: Sequence[Column] = ()
    roles: Sequence[str] = ()
    rows: Sequence[Row] = ()
    suspects: Sequence[str] = ()
    # By sheet, row and column. A column of None stands for the whole row.
    faults: dict[tuple[str | None, int, int | None], Message] = field(default_factory=dict)


def preview(content: bytes, choices: Choices, name: str) -> Preview:
    """As much as the reader found out before any problem stopped it."""
    shown = Preview()
    table = None
    try:
        if is_workbook(content):
            shown.sheets = {
                sheet: sheet in as_list(choices.sheet) for sheet in sheet_names(content)
            }
        with table_in(content, choices, name) as table:
            shown.sheets |= {grid.sheet: True for grid in table.grids if grid.sheet}
            shown.reading = read_table(table, name)
    except InputError as problem:
        shown.problem = problem.message
    if table and table.rows:
        shown.table = table
        shown.rows = table.rows
        shown.suspects = table.suspects
        shown.columns = table.columns = make_columns(table.header, table.rows)
        shown.roles = _roles(table)
        shown.faults = {
            (row.sheet, row.number, column and column.index): what
            for row, column, what, _ in table.problems
        }
    return shown


def _roles(table: Table) -> list[str]:
    """If the reader has questions, it gets the first answer to each, and still sorts the rest."""
    for _ in range(_MOST_QUESTIONS):
        if hasattr(table, "roles"):
            known = {
                column.index: role
                for role in reversed(LABELS)
                if (column := getattr(table.roles, role))
            }
            known |= {column.index: ATTRIBUTE for column in table.roles.attributes}
            return [known.get(column.index, LEFT_OUT) for column in table.columns]
        try:
            table.roles = assign_roles(table)
        except InputError as question:
            values = question.message.values
            answer = values.get("options", [values.get("option")])[0]
            if not answer:
                break
            table.choices = Choices(**{answer.name: answer.value}).over(table.choices)
    return [_likely_role(column) for column in table.columns]


def _likely_role(column: Column) -> str:
    is_played = column.is_numeric and not column.is_identifier and column.word not in words.TOTAL
    return words.sure_role(column.word) or (ATTRIBUTE if is_played else LEFT_OUT)
