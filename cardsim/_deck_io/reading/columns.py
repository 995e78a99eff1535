"""The columns of a table, finding the one that a user means, and what a typed total sums up."""

import itertools
import re
import statistics
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple, final

from cardsim._common import Message, Option, input_error, suggestion
from cardsim._game import MAX_ATTRIBUTES, Notation

from . import vocabulary as words
from .choices import Titles
from .grid import (
    Cell,
    Row,
    as_text,
    is_nearly_a_number,
    is_number,
    is_placeholder,
    quantity_in,
    split_unit,
    typed_decimals,
)

FEWEST_TO_JUDGE = 5  # Rows, for a column to be doubted for its values.
# `speed [face 2 5]` is an attribute for certain, and on those faces of the die.
_FACES = re.compile(r"(.+) \[(?:faces? (\d{1,3}(?: \d{1,3})*)|no face)\]")
# `tier [common < rare]` gives the order of the tiers.
_ORDER = re.compile(r"(.+?) \[(.+ < .+)\]")


@final
class Column:
    """Its `cells` are those of the rows that are likely to be cards."""

    faces: list[int] | None = None  # Of the die, if its header gives them.
    order: list[str] | None = None  # Of the tiers, if its header gives that.
    notation = Notation()  # Of its values, once they are read.
    has_namesake = False
    is_beside = False  # Whether it belongs to a legend or the like, and not to the cards.

    def __init__(self, index: int, header: str, cells: list[Cell]) -> None:
        self.index = index
        self.header = header
        self.cells = cells
        if marked := _FACES.fullmatch(header):
            self.header = marked[1]
            self.faces = [int(face) for face in (marked[2] or "").split()]
        elif (marked := _ORDER.fullmatch(header)) and words.word(marked[1]) in words.TIER:
            self.header = marked[1]
            self.order = marked[2].split(" < ")
        self.title = self.header or f"column {index + 1}"
        self.word = words.word(self.header) if self.faces is None else ""
        self.filled = [cell for cell in cells if cell is not None]
        self.variety = len(set(self.filled))  # How many different things it holds.

    def at(self, row: Row) -> Cell:
        return row.at(self.index)

    def text_at(self, row: Row) -> str:
        return as_text(row.at(self.index))

    @property
    def handle(self) -> str | int:
        """What to type to mean this column."""
        return self.header if self.header and not self.has_namesake else self.index + 1

    @cached_property
    def numbers(self) -> list[Decimal | None]:
        return list(map(quantity_in, self.cells))

    @property
    def _known(self) -> list[Decimal]:
        """Its numbers, without the cells that have none."""
        return [number for number in self.numbers if number is not None]

    @property
    def has_text(self) -> bool:
        return not all(map(is_number, self.filled))

    @cached_property
    def is_numeric(self) -> bool:
        """Whether it is meant to hold numbers, even if some cells fail to."""
        filled = self.filled
        if not filled or self.word in words.TEXT:
            return bool(filled) and not self.has_text
        meant = sum(map(is_nearly_a_number, filled))
        missing = sum(map(is_placeholder, filled))
        if not meant:  # Then only if all are missing, and some are formulas' errors.
            return missing == len(filled) and any(str(cell)[0] == "#" for cell in filled)
        return 3 * meant >= len(filled) - missing

    @property
    def is_whole(self) -> bool:
        return bool(self._known) and all(0 <= number == int(number) for number in self._known)

    @property
    def is_count(self) -> bool:
        """Whether it may count something: whole numbers, with no unit and no face of the die."""
        has_unit = any(any(split_unit(cell)[1]) for cell in self.filled)
        return self.is_whole and self.faces is None and not has_unit

    def counts_up(self, sheets: int = 1) -> bool:
        """Row by row, as the cards' numbers do, with a few gaps. Each sheet may start again."""
        steps = [following - number for number, following in itertools.pairwise(self._known)]
        return (
            len(self._known) >= FEWEST_TO_JUDGE
            and sum(step <= 0 for step in steps) < sheets
            and 2 * steps.count(Decimal(1)) > len(steps)
            and self.is_count
        )

    @property
    def is_distinct(self) -> bool:
        return self.variety == len(self.filled)

    @property
    def is_numbering(self) -> bool:
        return self.is_whole and self.is_distinct and len(self.filled) > len(self.cells) / 2

    @property
    def is_identifier(self) -> bool:
        """`Acid` ends as `SETID` does, so there the rest of the header or the values must agree."""
        if self.word in words.IDENTIFIER or re.search(r"^id | (id|#)$", self.word):
            return True
        owner = self.word.removesuffix("id")
        if owner == self.word or self.word in words.NO_IDENTIFIER:
            return False
        known = self._known
        is_a_run = self.is_whole and (
            known == sorted(known) or max(known) - min(known) < len(known)
        )
        are_codes = not any(map(is_number, self.filled))
        return owner in words.IDENTIFIED or (self.is_distinct and (is_a_run or are_codes))


class Roles(NamedTuple):
    """What each column of a table is for."""

    name: Column
    element: Column | None
    tier: Column | None
    copies: Column | None
    attributes: list[Column]
    left_out: dict[Column, Message]  # With the reason.


def as_attributes(columns: list[Column]) -> Option:
    return Option("attributes", [column.handle for column in columns])


def make_columns(header: Row | None, rows: list[Row]) -> list[Column]:
    titles = header or Row(0, [], 0)
    columns = [
        Column(index, as_text(titles.at(index)), [row.at(index) for row in rows])
        for index in range(max(len(row.cells) for row in (titles, *rows)))
    ]
    counts = Counter(words.key(column.title) for column in columns)
    for column in columns:
        column.has_namesake = counts[words.key(column.title)] > 1
    # Empty columns part a sheet into tables. The cards' is the fullest.
    runs = itertools.groupby(columns, lambda column: bool(column.header or column.filled))
    tables = [list(run) for _, run in runs]
    tables.remove(max(tables, key=lambda table: sum(len(column.filled) for column in table)))
    for table in tables:
        short = itertools.takewhile(lambda column: 2 * len(column.filled) <= len(rows), table)
        for column in short:
            column.is_beside = not table[0].is_numeric
    return columns


def split_titles(given: Titles | None, titles: Sequence[str]) -> list[str | int]:
    """A list that may be typed with commas, in which a title may hold commas itself."""
    if not isinstance(given, str):
        return list(given or ())
    known = set(map(words.bare, titles))
    parts = given.split(",")
    split: list[str | int] = []
    while parts:
        size = len(parts)
        while size > 1 and words.bare(",".join(parts[:size])) not in known:
            size -= 1
        split.append(",".join(parts[:size]).strip())
        del parts[:size]
    return split


def spelled_as(known: list[str], given: Titles) -> list[str]:
    """The given names, with the letter case and the accents of the known ones."""
    spellings = {words.bare(name): name for name in known}
    names = map(str, split_titles(given, known))
    return [name if name in known else spellings.get(words.bare(name), name) for name in names]


def find_column(columns: list[Column], given: str | int, option: str) -> Column:
    """By its header as it is, then without letter case, then without accents, or by its number."""
    for plain in (str, words.key, words.bare) if isinstance(given, str) else ():
        matches = [column for column in columns if plain(column.title) == plain(str(given))]
        if len(matches) > 1:
            raise input_error(
                "deck.ambiguous_column",
                "Several columns are called {title!r}. Give a number: {numbers:or}.",
                title=given,
                numbers=[column.index + 1 for column in matches],
            )
        if matches:
            return matches[0]
    if re.fullmatch(r"\d{1,4}", str(given)) and 1 <= int(given) <= len(columns):
        return columns[int(given) - 1]
    titles = [column.title for column in columns]
    raise input_error(
        "deck.no_such_column",
        "It has no column {given!r} for {option}. {hint} Its columns are: {known}.",
        given=given,
        option=Option(option),
        hint=suggestion(str(given), titles),
        known=[f"{number} {title}" for number, title in enumerate(titles, 1)],
    )


Numbers = Mapping[Column, Decimal]  # Those of a row.
Statistic = Callable[[Sequence[Decimal]], Decimal | int]
_ROWS_TRIED = 50


def _deviation(values: Sequence[Decimal]) -> Decimal:
    return statistics.stdev(values) if len(values) > 1 else Decimal()


STATISTICS: list[Statistic] = [sum, len, statistics.mean, max, min, statistics.median, _deviation]


def agrees(typed: Decimal, true: Decimal | int) -> bool:
    """To as many decimals as were typed."""
    return abs(typed - true) <= max(Decimal(5).scaleb(-typed_decimals(typed) - 1), Decimal("1e-9"))


class RowTotal(NamedTuple):
    """The sum or the mean of some neighbouring columns."""

    columns: Sequence[Column]
    is_mean: bool

    def of(self, numbers: Numbers) -> Decimal:
        total = Decimal(sum(numbers.get(column, 0) for column in self.columns))
        return total / len(self.columns) if self.is_mean else total


def row_total(total: Column, others: Sequence[Column]) -> RowTotal | None:
    """What the column holds on most of the first rows. On some it may have been left behind."""
    rows = [
        {column: number for column in (total, *others) if (number := column.numbers[row])}
        for row, typed in enumerate(total.numbers[:_ROWS_TRIED])
        if typed
    ]
    others = others[:MAX_ATTRIBUTES]
    candidates = [
        RowTotal(others[start:end], is_mean)
        for is_mean in (False, True)
        for start in range(len(others))
        for end in range(len(others), start + 1, -1)
    ]

    def rows_right(candidate: RowTotal) -> int:
        return sum(agrees(numbers[total], candidate.of(numbers)) for numbers in rows)

    best = max(candidates, key=rows_right, default=None)
    return best if best and 2 * rows_right(best) > len(rows) else None
