"""Reading a deck from a clean CSV file: name, element, then a column for each attribute."""

import csv
import functools
import io
import os
import re
from collections.abc import Sequence
from decimal import Decimal
from pathlib import Path

from cardsim._decks.deck import MAX_CARDS, Card, Deck, exact_value
from cardsim._errors import InputError, suggestion

DeckLike = Deck | str | os.PathLike[str] | None

MAX_FILE_BYTES = 20 * 10**6
_NUMBER = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)")


@functools.cache
def sample_deck() -> Deck:
    """The built-in deck: 60 invented creatures of four elements, with six attributes."""
    deck = load_deck(Path(__file__).parent.parent / "sample-deck.csv")
    return Deck(deck.cards, deck.attributes, name="sample deck")


def as_deck(given: DeckLike) -> Deck:
    if given is None:
        return sample_deck()
    if isinstance(given, str | os.PathLike):
        return load_deck(given)
    if not isinstance(given, Deck):
        raise InputError(f"deck must be a cardsim.Deck or a path, not {type(given).__name__}.")
    return given


def load_deck(
    path: str | os.PathLike[str],
    *,
    name: str | None = None,
    element: str | None = None,
    attributes: Sequence[str] | None = None,
    copies: str | None = None,
) -> Deck:
    """Read a deck. The keywords name its columns, where the headers are not the usual ones."""
    path = Path(path)
    (_, header), *rows = _read_rows(path)
    lower_case = [title.lower() for title in header]

    def column(title: str, flag: str) -> int:
        if lower_case.count(title.lower()) != 1:
            raise InputError(
                f"{path} needs exactly one column called {title!r}.{suggestion(title, header)} "
                f"Its columns are: {', '.join(header)}. Name the right one with {flag}."
            )
        return lower_case.index(title.lower())

    roles = [column(name or "name", "--name"), column(element or "element", "--element")]
    if copies or "copies" in lower_case:
        roles.append(column(copies or "copies", "--copies"))
    if attributes:
        valued = [column(title, "--attributes") for title in attributes]
    else:
        valued = [index for index in range(len(header)) if index not in roles]

    cards: list[Card] = []
    for number, cells in rows:
        try:
            if len(cells) != len(header):
                raise InputError(f"it has {len(cells)} cells, but the header has {len(header)}.")
            values = [_number(cells[index], header[index]) for index in valued]
            count = cells[roles[2]] if len(roles) > 2 else "1"
            if not count.isdecimal() or len(count) > 9 or len(cards) + int(count) > MAX_CARDS:
                raise InputError(
                    f"copies must be a whole number, and a deck has at most {MAX_CARDS:,} cards."
                )
            cards += [Card(cells[roles[0]], cells[roles[1]], values, number)] * int(count)
        except InputError as problem:
            raise InputError(f"{path}, row {number}: {problem}") from None
    return Deck(cards, [header[index] for index in valued], name=path.name)


def _number(cell: str, title: str) -> Decimal:
    if not _NUMBER.fullmatch(cell):
        raise InputError(f"{title} is {cell!r}, which is not a number such as 7, -2 or 0.5.")
    return exact_value(Decimal(cell))


def _read_rows(path: Path) -> list[tuple[int, list[str]]]:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
        if len(content) > MAX_FILE_BYTES:
            raise InputError(f"{path} is past the limit of 20 MB for a deck file.")
        table = list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))
    except FileNotFoundError:
        raise InputError(f"There is no deck file {path}. Check the path.") from None
    except OSError as problem:
        raise InputError(f"Cannot read the deck {path}: {problem.strerror}.") from None
    except (UnicodeDecodeError, csv.Error):
        raise InputError(f"{path} is not a CSV file in UTF-8. Save it as one.") from None
    rows = [(number, [cell.strip() for cell in row]) for number, row in enumerate(table, 1)]
    rows = [(number, cells) for number, cells in rows if any(cells)]
    if len(rows) < 2:
        raise InputError(f"{path} has no cards. It needs a header, then a row for each card.")
    return rows
