"""Finding the cards, the attribute or the number that a designer typed."""

import re
from collections import defaultdict
from decimal import Decimal
from typing import NamedTuple

from cardsim._common import FIELDS, InputError, Message, input_error, matching, suggestion

from .cards import exact_value
from .deck import Deck, no_card_called
from .distinct_cards import DistinctCards

PARTS = ("element", "copies")  # Of a card, beside its values.
TOTAL = "total"
PART_NAMES = {
    "element": Message("design.element", "element"),
    "copies": Message("design.copies", "copies"),
    "tier": Message("design.tier", "tier"),
    TOTAL: Message("design.total", "total"),
}
# What these call a card or a group may be typed alone, without `Column=`.
_KINDS = ("name", "element", "tier", "sheet", "attribute")
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)")
_WITH_DECIMAL_COMMA = re.compile(r"[-+]?\d+,\d{1,2}")  # 1,234 could be either.


class Selection(NamedTuple):
    column: str  # One of the kinds, or a header.
    value: str
    cards: frozenset[int]  # Their places among the distinct cards.
    part: str | None = None  # An attribute, `TOTAL`, or one of `PARTS`.


class Names:
    """All that cards answer to: `Dragon`, `Iron`, `Set=base`; `Dragon.speed`; `speed` for all."""

    def __init__(self, cards: DistinctCards, knows_groups: bool = True) -> None:
        self._deck = deck = cards.deck
        self._labels = cards.labels
        self._parts = {
            name: part for part in (*PARTS, TOTAL) for name in (part, str(PART_NAMES[part]))
        }
        # By column, and then by what it holds.
        self.members: dict[str, dict[str, set[int]]] = defaultdict(lambda: defaultdict(set))
        for place, card in zip(cards.of_card.tolist(), deck.cards, strict=True):
            for name in (card.name, cards.labels[place], str(cards.labels[place])):
                self.members["name"][name].add(place)
            groups = {**card.columns, "element": card.element, "tier": card.tier}
            for column, value in (groups | {"sheet": card.sheet}).items() if knows_groups else ():
                if value:
                    self.members[column][value].add(place)
        if knows_groups:
            everyone = set(range(len(cards)))
            self.members["attribute"] = dict.fromkeys([*deck.attributes, TOTAL], everyone)

    def find(self, typed: str) -> Selection:
        """Names may hold dots, so each dot is tried."""
        if selection := self._cards_called(typed):
            return selection
        known = [name for kind in _KINDS for name in self.members[kind]]
        subject = typed.rpartition(".")[0] or typed
        problem = no_card_called(subject.strip(), known)
        for dot in re.finditer(r"\.", typed):
            if (selection := self._cards_called(typed[: dot.start()])) and not selection.part:
                rest = typed[dot.end() :]
                part = matching(rest, self._deck.attributes)
                if part := part or self._parts.get(matching(rest, self._parts) or ""):
                    return selection._replace(part=part)
                problem = no_such_attribute(self._deck, rest)
        raise problem

    def one_card(self, typed: str) -> Selection:
        """Or a part of it."""
        selection = self.find(typed)
        if len(selection.cards) > 1:
            raise input_error(
                "design.cards_share_name",
                "Several different cards are called {name!r}. Name one by its label: {labels:or}.",
                name=selection.value,
                labels=[self._labels[place] for place in sorted(selection.cards)],
            )
        return selection

    def _cards_called(self, typed: str) -> Selection | None:
        meanings = [self._in_column(kind, typed) for kind in _KINDS]
        header, _, value = typed.partition("=")
        columns = {column: column for column in self.members}
        columns |= {str(FIELDS[kind]).lower(): kind for kind in _KINDS[:3]}
        columns |= {title: kind for kind, title in self._deck._history.headers.items()}
        for name, column in columns.items():
            if matching(header, [name]):
                meanings.append(self._in_column(column, value))
        different = {meaning[2:]: meaning for meaning in reversed(meanings) if meaning}
        if len(different) > 1:
            raise input_error(
                "design.ambiguous_name",
                "{name!r} could mean several things. In its place, write {meanings:or}.",
                name=typed.strip(),
                meanings=sorted(f"{column}={value}" for column, value, *_ in different.values()),
            )
        return next(iter(different.values()), None)

    def _in_column(self, column: str, typed: str) -> Selection | None:
        if (value := matching(typed, self.members[column])) is None:
            return None
        part = value if column == "attribute" else None
        return Selection(column, value, frozenset(self.members[column][value]), part)

    def spelling(self, column: str, value: str) -> str:
        """The shortest that means just this."""
        try:
            is_clear = self._cards_called(value) is not None
        except InputError:
            is_clear = False
        return value if is_clear and column in _KINDS else f"{column}={value}"


def no_such_attribute(deck: Deck, typed: str) -> InputError:
    return input_error(
        "design.no_such_attribute",
        "The deck has no attribute {name!r}. {hint} Its attributes are: {known}.",
        name=typed,
        hint=suggestion(typed, deck.attributes),
        known=deck.attributes,
    )


def exact_number(value: object, what: Message | str) -> Decimal:
    """`what` is text only where it is the name of a setting."""
    if isinstance(value, str):
        if _WITH_DECIMAL_COMMA.fullmatch(value.strip()):
            value = value.replace(",", ".")
        if not _NUMBER.fullmatch(value.strip()):
            raise input_error(
                "design.not_a_number",
                "{what} must be a number such as 8 or 7.5, not {given!r}.",
                what=what,
                given=value,
            )
        value = Decimal(value)
    try:
        return exact_value(value)
    except InputError as problem:
        raise input_error(
            "design.bad_number", "{what}: {problem}.", what=what, problem=problem.message
        ) from None
