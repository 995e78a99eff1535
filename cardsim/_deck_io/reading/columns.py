"""Deciding what each column is for, and asking where two readings are plausible."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property

from cardsim._common.errors import input_error, suggestion
from cardsim._common.messages import Message, Option
from cardsim._deck_io.reading import vocabulary as words
from cardsim._deck_io.reading.choices import Choices
from cardsim._deck_io.reading.grid import Cell, Row, as_text
from cardsim._deck_io.reading.numerals import (
    is_nearly_a_number,
    is_number,
    is_placeholder,
    readings,
)
from cardsim._game.deck import MAX_ATTRIBUTES

# `speed [face 2 5]` is an attribute for certain, and on those faces of the die.
_FACES = re.compile(r"(.+) \[(?:faces? (\d{1,3}(?: \d{1,3})*)|no face)\]")
_AMBIGUOUS = {
    "name": "deck.ambiguous_name",
    "element": "deck.ambiguous_element",
    "copies": "deck.ambiguous_copies",
}
TOTAL = Message("deck.total")  # Why a column or a row was left out.


@dataclass(eq=False)
class Column:
    index: int
    header: str
    cells: list[Cell]
    faces: list[int] | None = None

    @property
    def title(self) -> str:
        return self.header or f"column {self.index + 1}"

    @cached_property
    def word(self) -> str:
        return "" if self.faces is not None else words.word(self.header)

    @cached_property
    def filled(self) -> list[Cell]:
        return [cell for cell in self.cells if cell is not None]

    @cached_property
    def numbers(self) -> list[Decimal | None]:
        """Roughly: the decimal mark is settled later."""
        return [next(iter(readings(cell).values()), None) for cell in self.cells]

    @cached_property
    def is_numeric(self) -> bool:
        """Whether it is meant to hold numbers, even if some cells fail to."""
        if self.word in words.TEXT:
            return bool(self.filled) and all(map(is_number, self.filled))
        if self.filled and all(map(is_number, self.filled[: len(self.filled) // 3 + 1])):
            return True
        meant = sum(is_number(cell) or is_nearly_a_number(cell) for cell in self.filled)
        missing = sum(map(is_placeholder, self.filled))
        if not meant:
            return any(str(cell).startswith("#") for cell in self.filled) and missing == len(
                self.filled
            )
        return 3 * meant >= len(self.filled) - missing

    @property
    def is_whole(self) -> bool:
        known = [number for number in self.numbers if number is not None]
        return bool(known) and all(each >= 0 and each == each.to_integral_value() for each in known)

    @property
    def is_distinct(self) -> bool:
        return len(set(self.filled)) == len(self.filled)

    @property
    def is_numbering(self) -> bool:
        return self.is_whole and self.is_distinct and len(self.filled) > len(self.cells) / 2


@dataclass
class Roles:
    name: Column
    element: Column | None
    copies: Column | None
    attributes: list[Column]
    left_out: dict[Column, Message] = field(default_factory=dict)  # With the reason.


def make_columns(header: Row | None, rows: list[Row]) -> list[Column]:
    columns = []
    for index in range(max(len(row.cells) for row in (*rows, *filter(None, [header])))):
        column = Column(
            index, as_text(header.at(index)) if header else "", [r.at(index) for r in rows]
        )
        if marked := _FACES.fullmatch(column.header):
            column.header, column.faces = marked[1], [int(n) for n in (marked[2] or "").split()]
        columns.append(column)
    return columns


def _bare(title: str) -> str:
    return words.key(title).replace(", ", ",")


def split_titles(given: str | Sequence[str | int], titles: Sequence[str]) -> list[str | int]:
    """A list typed with commas, in which a title may hold commas itself."""
    if not isinstance(given, str):
        return list(given)

    known, parts = set(map(_bare, titles)), given.split(",")
    found: list[str | int] = []
    while parts:
        size = next((n for n in range(len(parts), 1, -1) if _bare(",".join(parts[:n])) in known), 1)
        found.append(",".join(parts[:size]).strip())
        parts = parts[size:]
    return found


def assign_roles(columns: list[Column], choices: Choices, has_header: bool) -> Roles:
    return _Casting(columns, choices, has_header).roles()


class _Casting:
    def __init__(self, columns: list[Column], choices: Choices, has_header: bool) -> None:
        self._all, self._choices, self._has_header = columns, choices, has_header
        self._free = [column for column in columns if column.header or column.filled]

    def roles(self) -> Roles:
        choices = self._choices
        name, element, copies = (
            None if given is None else self._find(given, role)
            for role, given in (
                ("name", choices.name),
                ("element", choices.element),
                ("copies", choices.copies),
            )
        )
        attributes = [
            self._find(given, "attributes")
            for given in split_titles(choices.attributes or (), [c.title for c in self._all])
        ]
        for column in filter(None, (name, element, copies, *attributes)):
            if column not in self._free and not (column is name is element):
                raise input_error("deck.column_twice", title=column.title)
            self._take(column)
        name = name or self._by_word("name", words.NAME, words.POSSIBLE_NAME)
        if element is None and not choices.no_elements:
            element = self._by_word("element", words.ELEMENT, words.POSSIBLE_ELEMENT)
        name = name or self._name_by_content(needs_element=not (element or choices.no_elements))
        if element is None and not choices.no_elements:
            element = self._element_by_content()
        if copies is None and not choices.no_copies:
            copies = self._copies()

        roles = Roles(name, element, copies, attributes)
        if attributes:
            roles.left_out = dict.fromkeys(self._free, Message("deck.not_chosen"))
        else:
            self._sort_the_rest(roles)
        if (count := len(roles.attributes)) > MAX_ATTRIBUTES:
            raise input_error("deck.too_many_attributes", count=count, limit=MAX_ATTRIBUTES)
        return roles

    def _take(self, column: Column) -> Column:
        self._free = [each for each in self._free if each is not column]
        return column

    def _find(self, given: str | int, role: str) -> Column:
        if isinstance(given, str):
            matches = [column for column in self._all if column.title == given] or [
                column for column in self._all if _bare(column.title) == _bare(given)
            ]
            if len(matches) > 1:
                numbers = [column.index + 1 for column in matches]
                raise input_error("deck.ambiguous_column", title=given, numbers=numbers)
            if matches:
                return matches[0]
        if re.fullmatch(r"\d{1,4}", str(given)) and 1 <= int(given) <= len(self._all):
            return self._all[int(given) - 1]
        titles = [column.title for column in self._all]
        known = [f"{number} {title}" for number, title in enumerate(titles, 1)]
        option, hint = Option(role), suggestion(str(given), titles)
        raise input_error("deck.no_such_column", given=given, option=option, hint=hint, known=known)

    def _handle(self, column: Column) -> str | int:
        """What to type to mean this column."""
        namesakes = [each for each in self._all if words.key(each.title) == words.key(column.title)]
        return column.header if column.header and len(namesakes) == 1 else column.index + 1

    def _options(self, role: str, columns: Sequence[Column]) -> list[Option]:
        return [Option(role, self._handle(each)) for each in columns[:8]] or [
            Option(role, "COLUMN")
        ]

    def _by_word(self, role: str, sure: frozenset[str], possible: frozenset[str]) -> Column | None:
        found = [column for column in self._free if column.word in sure]
        if not found:
            found = [
                c for c in self._free if c.word in possible and c.filled and not self._counts(c)
            ]
        if len(found) > 1:
            titles = [column.title for column in found]
            raise input_error(_AMBIGUOUS[role], titles=titles, options=self._options(role, found))
        return self._take(found[0]) if found else None

    @staticmethod
    def _counts(column: Column) -> bool:
        return all(map(is_number, column.filled))

    def _texts(self) -> list[Column]:
        return [
            column
            for column in self._free
            if column.filled and not column.is_numeric and column.word not in words.TEXT
        ]

    def _name_by_content(self, needs_element: bool) -> Column:
        texts = self._texts()
        varied = [c for c in texts if 2 * len(set(c.filled)) > len(c.cells)]
        if len(varied) == 1:
            return self._take(varied[0])
        if not self._has_header and len(texts) == 1 + needs_element and texts[0].is_distinct:
            return self._take(texts[0])
        raise input_error("deck.no_name_column", options=self._options("name", varied or texts))

    def _element_by_content(self) -> Column:
        texts = self._texts()
        if not self._has_header and len(texts) == 1:
            return self._take(texts[0])
        repeating = [
            column
            for column in self._free
            if column.word in words.POSSIBLE_ELEMENT or (column in texts and not column.is_distinct)
        ]
        raise input_error("deck.no_element_column", options=self._options("element", repeating))

    def _copies(self) -> Column | None:
        if found := self._by_word("copies", words.COPIES, frozenset()):
            return found
        for column in self._free:
            is_suggested = words.COPIES & {*column.word.split()} or column.word.endswith("in deck")
            if (is_suggested or column.word in words.POSSIBLE_COPIES) and column.is_whole:
                option = Option("copies", self._handle(column))
                raise input_error("deck.maybe_copies", title=column.title, option=option)
        return None

    def _sort_the_rest(self, roles: Roles) -> None:
        doubtful = []
        for column in self._free:
            if reason := self._reason_to_leave_out(column):
                roles.left_out[column] = reason
            else:
                roles.attributes.append(column)
        for column in list(roles.attributes):
            others = [each for each in roles.attributes if each is not column]
            if words.TOTAL & {column.word, *column.word.split()} and _sums_up(column, others):
                roles.attributes.remove(column)
                roles.left_out[column] = TOTAL
            elif column.word in words.TOTAL | words.POSSIBLE_IDENTIFIER or (
                self._has_header and not column.header
            ):
                doubtful.append(column)
        if doubtful:
            sure = [column for column in roles.attributes if column not in doubtful]
            lists = [[*map(self._handle, each)] for each in (roles.attributes, sure) if each]
            options = [Option("attributes", each) for each in lists]
            titles = [column.title for column in doubtful]
            raise input_error("deck.maybe_attribute", titles=titles, options=options)
        if not roles.attributes:
            raise input_error("deck.no_attributes")
        roles.left_out = dict(sorted(roles.left_out.items(), key=lambda item: item[0].index))

    def _reason_to_leave_out(self, column: Column) -> Message | None:
        word = column.word
        if column.faces is not None:
            return None
        if not column.filled:
            return Message("deck.empty_column")
        if word in words.IDENTIFIER or word.endswith((" id", " #")) or word.startswith("id "):
            return Message("deck.id_column")
        if not column.is_numeric:
            return Message("deck.text_column")
        may_be_id = word in words.POSSIBLE_IDENTIFIER or (self._has_header and not column.header)
        if may_be_id and column.is_numbering and (column.header or column.index == 0):
            return Message("deck.id_column")
        if word in words.EDITION and len(set(column.filled)) == 1:
            return Message("deck.constant_column")
        return None


def _sums_up(total: Column, others: list[Column]) -> bool:
    """Whether it is the sum or the mean of neighbouring columns, on most of the first rows.

    Not on all, since a typed total is left behind when a value is edited.
    """
    rows = [row for row, number in enumerate(total.numbers) if number is not None][:50]
    for start in range(min(len(others), MAX_ATTRIBUTES)):
        sums = [Decimal(0)] * len(rows)
        for count, column in enumerate(others[start : start + MAX_ATTRIBUTES], 1):
            sums = [
                so_far + (column.numbers[row] or 0) for so_far, row in zip(sums, rows, strict=True)
            ]
            for divisor, slack in ((1, Decimal("0.001")), (count, Decimal("0.5"))):
                gaps = (
                    abs(s / divisor - (total.numbers[row] or 0))
                    for s, row in zip(sums, rows, strict=True)
                )
                if count > 1 and 2 * sum(gap <= slack for gap in gaps) > len(rows):
                    return True
    return False
