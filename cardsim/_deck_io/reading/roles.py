"""Deciding what each column is for, and asking where two readings are plausible."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal

from cardsim._common.errors import InputError, input_error
from cardsim._common.messages import Message, Option
from cardsim._deck_io.reading import vocabulary as words
from cardsim._deck_io.reading.choices import Choices
from cardsim._deck_io.reading.columns import Column, find_column, split_titles
from cardsim._deck_io.reading.grid import UNCALCULATED
from cardsim._deck_io.reading.numerals import (
    is_number,
)
from cardsim._game.cards import MAX_ATTRIBUTES

_AMBIGUOUS = {
    "name": Message(
        "deck.ambiguous_name",
        "{titles:and} could each be the name. Add {options:or}.",
        in_workbench=(
            "{titles:and} could each be the name. Choose “Name” above the right one, and read the "
            "columns that way."
        ),
    ),
    "element": Message(
        "deck.ambiguous_element",
        "{titles:and} could each be the element. Add {options:or}.",
        in_workbench=(
            "{titles:and} could each be the element. Choose “Element” above the right one, and "
            "read the columns that way."
        ),
    ),
    "copies": Message(
        "deck.ambiguous_copies", "{titles:and} could each be the copies. Add {options:or}."
    ),
}
TOTAL = Message("deck.total", "a total")  # Why a column or a row was left out.
_MOST_NUMBERED_TIERS = 10


@dataclass
class Roles:
    name: Column
    element: Column | None
    tier: Column | None
    copies: Column | None
    attributes: list[Column]
    left_out: dict[Column, Message] = field(default_factory=dict)  # With the reason.
    notes: list[Message] = field(default_factory=list)


def assign_roles(
    columns: list[Column],
    choices: Choices,
    has_header: bool,
    selecting: Collection[int],
    groups: Mapping[int, object],
) -> Roles:
    """`selecting` has the columns that choose cards, and `groups` what a column is nested in."""
    return _Casting(columns, choices, has_header, selecting, groups).roles()


@dataclass
class _Casting:
    _all: list[Column]
    _choices: Choices
    _has_header: bool
    _selecting: Collection[int]
    _groups: Mapping[int, object]

    def roles(self) -> Roles:
        choices, self._notes = self._choices, list[Message]()
        self._free = [column for column in self._all if column.header or column.filled]
        name, element, copies, tier = (
            None if (given := vars(choices)[role]) is None else find_column(self._all, given, role)
            for role in ("name", "element", "copies", "tier")
        )
        attributes = [
            find_column(self._all, given, "attributes")
            for given in split_titles(choices.attributes or (), [c.title for c in self._all])
        ]
        for column in filter(None, (name, element, copies, *attributes)):
            if column not in self._free and not (column is name is element):
                raise input_error(
                    "deck.column_twice",
                    "The column {title} is given twice, or is empty.",
                    title=column.title,
                )
            self._take(column)
        tier = self._take(tier) if tier else self._tier()
        name = name or self._by_word("name", words.NAME, words.POSSIBLE_NAME)
        if element is None and not choices.no_elements:
            element = self._by_word("element", words.ELEMENT, words.POSSIBLE_ELEMENT)
            element = element or self._by_word("element", frozenset(), words.UNUSUAL_ELEMENT)
        name = name or self._name_by_content(needs_element=not (element or choices.no_elements))
        if element is None and not choices.no_elements:
            element = self._element_by_content()
        if copies is None and not choices.no_copies:
            copies = self._copies()

        roles = Roles(name, element, tier, copies, attributes, notes=self._notes)
        if attributes:
            roles.left_out = dict.fromkeys(self._free, Message("deck.not_chosen", "not chosen"))
        else:
            self._sort_the_rest(roles)
        if (count := len(roles.attributes)) > MAX_ATTRIBUTES:
            raise input_error(
                "deck.too_many_attributes",
                "It has {count} column of numbers; the limit is {limit} attributes. Choose some "
                "with {attributes=}.",
                "It has {count} columns of numbers; the limit is {limit} attributes. Choose some "
                "with {attributes=}.",
                count=count,
                limit=MAX_ATTRIBUTES,
            )
        return roles

    def _take(self, column: Column) -> Column:
        self._free = [each for each in self._free if each is not column]
        return column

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
        if role == "name":  # A French `Nombre` beside `Nom` is a number.
            found = [c for c in found if c.word != "nombre" or not self._counts(c)] or found
        if not found:
            found = [
                c for c in self._free if c.word in possible and c.filled and not self._counts(c)
            ]
        if len(found) > 1:
            titles = [column.title for column in found]
            raise InputError(
                _AMBIGUOUS[role].with_values(titles=titles, options=self._options(role, found))
            )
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
        raise input_error(
            "deck.no_name_column",
            "No column of card names was found. Head one 'name', or add {options:or}.",
            options=self._options("name", varied or texts),
        )

    def _element_by_content(self) -> Column:
        texts = self._texts()
        if not self._has_header and len(texts) == 1:
            return self._take(texts[0])
        repeating = [
            column
            for column in self._free
            if column.word in words.POSSIBLE_ELEMENT or (column in texts and not column.is_distinct)
        ]
        raise input_error(
            "deck.no_element_column",
            "No element column was found. Name one with {options:or}, or add {no_elements=True} "
            "to make each card its own element.",
            in_workbench=(
                "No element column was found. Choose “Element” above it, or tick "
                "{no_elements=True} below."
            ),
            options=self._options("element", repeating),
        )

    def _tier(self) -> Column | None:
        """Games need no tiers, so a doubt stops the reading only if the die is in question."""
        found = [c for c in self._free if c.word in words.TIER and c.filled]
        are_faces = self._choices.attributes is None and any(c.is_numeric for c in found)
        facts = {"titles": [c.title for c in found], "options": self._options("tier", found)}
        if len(found) > 1:
            if are_faces:
                raise input_error(
                    "deck.ambiguous_tier",
                    "{titles:and} could each be the tier. Add {options:or}.",
                    **facts,
                )
            self._notes.append(
                Message(
                    "deck.tier_not_chosen",
                    "{titles:and} could each be the tier, so the cards have none. To give them "
                    "one, add {options:or}.",
                    **facts,
                )
            )
        elif found and found[0].is_numeric and len(set(found[0].filled)) > _MOST_NUMBERED_TIERS:
            if are_faces:
                listed = [
                    self._handle(c)
                    for c in self._free
                    if c.is_numeric and not self._reason_to_leave_out(c)
                ]
                raise input_error(
                    "deck.maybe_tier",
                    "{titles} has many different numbers, and could be the tier or an attribute. "
                    "Add {options} or {option}.",
                    **facts,
                    option=Option("attributes", listed),
                )
        elif found:
            if are_faces:
                self._notes.append(
                    Message(
                        "deck.tier_not_on_die",
                        "{title} is the tier, and is not on the die. To play it, list it with the "
                        "others in {attributes=}.",
                        title=found[0].title,
                    )
                )
            return self._take(found[0])
        return None

    def _copies(self) -> Column | None:
        if found := self._by_word("copies", words.COPIES, frozenset()):
            return found
        for column in self._free:
            word, is_selecting = column.word, column.index in self._selecting
            is_suggested = words.ABOUT_COPIES & {*word.split()} or word.endswith("in deck")
            is_suggested = (is_suggested or word in words.POSSIBLE_COPIES) and not is_selecting
            if is_suggested and column.is_whole:
                option = Option("copies", self._handle(column))
                raise input_error(
                    "deck.maybe_copies",
                    "{title} could be each card's number of copies, or an attribute. Add {option} "
                    "or {no_copies=True}.",
                    title=column.title,
                    option=option,
                )
        return None

    def _sort_the_rest(self, roles: Roles) -> None:
        doubtful = []
        for column in self._free:
            is_other_tier = column.word in words.TIER and column.is_numeric
            if (
                reason := Message("deck.other_tier", "a second tier column")
                if is_other_tier
                else self._reason_to_leave_out(column)
            ):
                roles.left_out[column] = reason
            else:
                roles.attributes.append(column)
        for column in list(roles.attributes):
            others = [each for each in roles.attributes if each is not column]
            is_awaited = all(cell == UNCALCULATED for cell in column.filled)
            if words.TOTAL & {column.word, *column.word.split()} and (
                is_awaited or _sums_up(column, others)
            ):
                roles.attributes.remove(column)
                roles.left_out[column] = TOTAL
            elif column.word in words.TOTAL | words.POSSIBLE_IDENTIFIER or (
                self._has_header and not column.header
            ):
                doubtful.append(column)
        # Of numbers that are nested in two places, some may be a picture's size or a price.
        groups = [self._groups.get(column.index) for column in roles.attributes]
        main = max(groups, key=groups.count, default=None)
        apart = [c for c, group in zip(roles.attributes, groups, strict=True) if group != main]
        doubtful += [column for column in apart if column not in doubtful]
        if doubtful:
            sure = [column for column in roles.attributes if column not in doubtful]
            lists = [[*map(self._handle, each)] for each in (roles.attributes, sure) if each]
            options = [Option("attributes", each) for each in lists]
            titles = [column.title for column in doubtful]
            raise input_error(
                "deck.maybe_attribute",
                "It is not clear whether {titles:and} should be played as an attribute. Add "
                "{options:or}.",
                titles=titles,
                options=options,
            )
        if not roles.attributes:
            raise input_error(
                "deck.no_attributes", "It has no column of numbers. Each attribute needs one."
            )
        roles.left_out = dict(sorted(roles.left_out.items(), key=lambda item: item[0].index))

    def _reason_to_leave_out(self, column: Column) -> Message | None:
        word = column.word
        if column.faces is not None:
            return None
        if not column.filled:
            return Message("deck.empty_column", "empty")
        if column.index in self._selecting:
            return Message("deck.selecting_column", "it chooses the cards")
        figure, headers = (
            word.removeprefix("tier ").removesuffix(" у рівні"),
            {n.word for n in self._all},
        )
        if any(figure in each and each <= headers for each in words.FIGURES):
            return Message("deck.figure_column", "a measured figure")
        if column.is_identifier:
            return Message("deck.id_column", "an ID")
        if not column.is_numeric:
            return Message("deck.text_column", "text")
        may_be_id = word in words.POSSIBLE_IDENTIFIER or (self._has_header and not column.header)
        if may_be_id and column.is_numbering and (column.header or column.index == 0):
            return Message("deck.id_column", "an ID")
        if word in words.EDITION and len(set(column.filled)) == 1:
            return Message("deck.constant_column", "the same for every card")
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
