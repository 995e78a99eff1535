"""Cards and decks: immutable, with exact values."""

import copy
import numbers
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from decimal import Decimal
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, Self, TypeVar

from cardsim._common.blocks import Columns, as_html
from cardsim._common.errors import InputError, input_error, suggestion, whole_number
from cardsim._common.formatting import exact
from cardsim._common.messages import Message, said
from cardsim._game.edits import Edit, SetCopies, SetElement, SetValue
from cardsim._game.rules import Overrides, Rules, as_overrides
from cardsim._game.tiers import likely_order

if TYPE_CHECKING:
    import pandas as pd

MAX_CARDS = 4096
MAX_ATTRIBUTES = 32
MAX_FACES = 32
MAX_VALUE = 10**9
MAX_DECIMALS = 6
_CARDS_SHOWN = 100

Number = int | float | Decimal
_AnyDeck = TypeVar("_AnyDeck", bound="Deck")


def decimal_places(value: Decimal) -> int:
    """How many decimals a finite value needs; trailing zeros do not count."""
    if value == value.to_integral_value():
        return 0
    _, digits, exponent = value.as_tuple()
    significant = "".join(map(str, digits)).rstrip("0")
    return max(0, -int(exponent) - (len(digits) - len(significant)))


def exact_value(value: object) -> Decimal:
    """A card's value as a Decimal. A float means the decimal that it prints as."""
    if isinstance(value, bool) or not isinstance(value, numbers.Real | Decimal):
        raise input_error("deck.not_a_number", "{given} is not a number", given=repr(value))
    if isinstance(value, numbers.Integral):
        exact = Decimal(int(value))
    else:
        exact = value if isinstance(value, Decimal) else Decimal(repr(float(value)))
    if not exact.is_finite():
        raise input_error("deck.not_a_number", "{given} is not a number", given=str(value))
    if exact.copy_abs() > MAX_VALUE:
        raise input_error(
            "deck.value_too_big",
            "{given} is past the limit of {limit:,} in size",
            given=str(value),
            limit=MAX_VALUE,
        )
    places = decimal_places(exact)
    if places > MAX_DECIMALS:
        raise input_error(
            "deck.too_many_decimals",
            "{given} is past the limit of {count} decimal",
            "{given} is past the limit of {count} decimals",
            given=str(value),
            count=MAX_DECIMALS,
        )
    return exact.quantize(Decimal(1).scaleb(-places)) + 0  # Adding 0 turns -0 into 0.


@dataclass(frozen=True, init=False)
class Card:
    """One card. `values` follow the deck's attributes. Cards that play alike are equal.

    `row` is its row in the deck's file, and `sheet` is given if the deck came from several.
    """

    name: str
    element: str
    values: tuple[Decimal, ...]
    row: int | None = field(default=None, compare=False)
    tier: str | None = field(default=None, compare=False)
    sheet: str | None = field(default=None, compare=False, repr=False)

    def __init__(
        self,
        name: str,
        element: str,
        values: Iterable[Number],
        row: int | None = None,
        *,
        tier: str | None = None,
        sheet: str | None = None,
    ) -> None:
        if tier is not None and not (isinstance(tier, str) and tier.strip()):
            raise input_error(
                "deck.bad_tier",
                "A card's tier must be text and not blank, or None, not {given}.",
                given=repr(tier),
            )
        for wording, text in (
            (
                Message("deck.bad_name", "A card's name must be text and not blank, not {given}."),
                name,
            ),
            (
                Message(
                    "deck.bad_element", "A card's element must be text and not blank, not {given}."
                ),
                element,
            ),
        ):
            if not isinstance(text, str) or not text.strip():
                raise InputError(wording.with_values(given=repr(text)))
        if isinstance(values, Mapping):
            raise input_error(
                "deck.values_not_a_list",
                "Card {name!r}: give its values as a list, in the attributes' order.",
                name=name,
            )
        try:
            exact = tuple(exact_value(value) for value in values)
        except InputError as problem:
            raise input_error(
                "deck.bad_value", "Card {name!r}: {problem}.", name=name, problem=problem.message
            ) from None
        vars(self).update(name=name, element=element, values=exact, row=row, tier=tier, sheet=sheet)


class History(NamedTuple):
    """Where a deck's cards came from, and what its description says of it."""

    origin: Any = None  # The `Origin`: the file that it, or the deck it was copied from, is from.
    follows_file: bool = False  # Whether its cards are the rows of that file, but for edits.
    card_ids: tuple[int, ...] = ()  # Empty until the first edit.
    intent: Any = None  # The `Intent` of its designer.
    table_rules: Overrides = Overrides()  # House rules for some numbers of players.


@dataclass(frozen=True, init=False, repr=False)
class Deck:
    """Cards, numbered from 0 in this order, and the die that picks their attributes.

    `die` names an attribute for each face; by default each attribute has one face. `rules`
    are the house rules that a run uses unless it is given others. `tiers` are the cards' tiers,
    weakest first; by default their order is worked out from their names or their values.
    """

    cards: tuple[Card, ...]
    attributes: tuple[str, ...]
    die: tuple[str, ...]
    name: str = field(compare=False)
    rules: Rules = field(compare=False)
    tiers: tuple[str, ...] = field(default=(), compare=False)

    def __init__(
        self,
        cards: Iterable[Card],
        attributes: Iterable[str],
        die: Iterable[str] | None = None,
        name: str = "unnamed deck",
        rules: Rules | None = None,
        *,
        tiers: Iterable[str] | None = None,
    ) -> None:
        attributes = tuple(attributes)
        die = attributes if die is None else tuple(die)
        vars(self).update(cards=tuple(cards), attributes=attributes, die=die, name=name)
        vars(self).update(rules=rules or Rules())
        self._check()
        vars(self).update(tiers=self._ordered_tiers(tiers))

    def _ordered_tiers(self, given: Iterable[str] | None) -> tuple[str, ...]:
        used = [card.tier for card in self.cards]
        if given is None:
            return tuple(likely_order(used, [card.values for card in self.cards]))
        order = list(given)
        if missing := [tier for tier in dict.fromkeys(used) if tier and order.count(tier) != 1]:
            raise input_error(
                "deck.tiers_not_listed",
                "The order of tiers must name each tier once, weakest first, and does not for "
                "{tiers:and}.",
                tiers=missing,
            )
        return tuple(tier for tier in order if tier in used)

    def _check(self) -> None:
        if not isinstance(self.rules, Rules):
            raise input_error(
                "deck.not_rules",
                "rules must be a cardsim.Rules, not {given}.",
                given=repr(self.rules),
            )
        for count, wording, limit in (
            (
                len(self.cards),
                Message(
                    "deck.bad_card_count",
                    "A deck needs 1 to {count:,} card; this one has {given:,}.",
                    "A deck needs 1 to {count:,} cards; this one has {given:,}.",
                ),
                MAX_CARDS,
            ),
            (
                len(self.attributes),
                Message(
                    "deck.bad_attribute_count",
                    "A deck needs 1 to {count:,} attribute; this one has {given:,}.",
                    "A deck needs 1 to {count:,} attributes; this one has {given:,}.",
                ),
                MAX_ATTRIBUTES,
            ),
            (
                len(self.die),
                Message(
                    "deck.bad_face_count",
                    "A deck needs 1 to {count:,} die face; this one has {given:,}.",
                    "A deck needs 1 to {count:,} die faces; this one has {given:,}.",
                ),
                MAX_FACES,
            ),
        ):
            if not 1 <= count <= limit:
                raise InputError(wording.with_values(count=limit, given=count))
        for attribute in self.attributes:
            if not isinstance(attribute, str) or not attribute.strip():
                raise input_error(
                    "deck.bad_attribute",
                    "An attribute needs a name, not {given}.",
                    given=repr(attribute),
                )
            if self.attributes.count(attribute) > 1:
                raise input_error(
                    "deck.attribute_twice",
                    "Two attributes are called {name!r}. Rename one.",
                    name=attribute,
                )
        for face in self.die:
            if face not in self.attributes:
                hint = suggestion(str(face), self.attributes)
                raise input_error(
                    "deck.no_such_face",
                    "The die names {name!r}, which is not an attribute. {hint} The attributes "
                    "are: {known}.",
                    name=face,
                    hint=hint,
                    known=self.attributes,
                )
        for card in self.cards:
            if not isinstance(card, Card):
                raise input_error(
                    "deck.not_a_card",
                    "A deck is made of cardsim.Card objects, not {given}.",
                    given=repr(card),
                )
            if (count := len(card.values)) != (size := len(self.attributes)):
                raise input_error(
                    "deck.bad_value_count",
                    "Card {name!r} has {count} values, but the deck has {needed} attributes.",
                    name=card.name,
                    count=count,
                    needed=size,
                )

    @cached_property
    def elements(self) -> tuple[str, ...]:
        """The elements in order of first appearance, which is also how they are numbered."""
        return tuple(dict.fromkeys(card.element for card in self.cards))

    @cached_property
    def scale(self) -> int:
        """The power of ten that makes every value whole: 1 unless the deck has decimals."""
        values = {value for card in self.cards for value in card.values}
        return int(10 ** max(map(decimal_places, values)))

    def _replace(self, **changes: Any) -> Self:
        kept = {each.name: getattr(self, each.name) for each in fields(self)}
        if {getattr(card, "tier", None) for card in changes.get("cards", ())} - {None, *self.tiers}:
            kept["tiers"] = None
        history = self._history
        if "cards" in changes:
            history = history._replace(follows_file=False, card_ids=())
        if "rules" in changes:
            history = history._replace(table_rules=Overrides())
        return type(self)(**kept | changes)._with_history(history)

    @property
    def _history(self) -> History:
        return vars(self).get("_past") or History()

    @property
    def _origin(self) -> Any:
        return self._history.origin

    def _with_history(self, history: History) -> Self:
        marked = copy.copy(self)
        vars(marked).update(_past=history)
        return marked

    def _rules_for(self, players: int, given: object = None) -> Rules:
        """The house rules at such a table, under any that are `given`."""
        return self._history.table_rules.then(as_overrides(given)).over(self.rules, players)

    def _with_overrides(self, given: Overrides) -> Self:
        """A copy in which these are among the house rules."""
        said = self._history.table_rules.then(given)
        ruled = self.with_rules(said.over(self.rules, None))
        return ruled._with_history(self._history._replace(table_rules=said._replace(switches={})))

    def _called(self, name: str) -> set[int]:
        """The ids of the cards with this name or label."""
        if not (ids := cards_called(self).get(name)):
            hint = suggestion(str(name), cards_called(self))
            raise input_error(
                "deck.no_such_card", "The deck has no card {name!r}. {hint}", name=name, hint=hint
            )
        return ids

    def with_values(self, edits: Mapping[str, Mapping[str, Number]]) -> Self:
        """A copy with new values for all cards of these names: `{"Imp": {"speed": 8}}`."""
        changes = [
            SetValue(card, *change)
            for name in edits
            for card in self._called(name)
            for change in edits[name].items()
        ]
        return apply_edits(self, changes)

    def with_cards(self, *cards: Card) -> Self:
        """A copy with these cards added at the end."""
        return self._replace(cards=(*self.cards, *cards))

    def without(self, *names: str) -> Self:
        """A copy without the cards of these names."""
        gone = {card for name in names for card in self._called(name)}
        numbered = zip(card_ids(self), self.cards, strict=True)
        return self._replace(cards=[card for its_id, card in numbered if its_id not in gone])

    def with_die(self, faces: Iterable[str]) -> Self:
        """A copy whose die has these attributes on its faces."""
        return self._replace(die=[faces] if isinstance(faces, str) else faces)

    def with_rules(self, rules: Rules) -> Self:
        """A copy with these house rules."""
        return self._replace(rules=rules)

    def to_frame(self) -> "pd.DataFrame":
        """A row for each card. `cardsim.load_deck` turns it back into this deck."""
        from cardsim._deck_io.writing import to_frame

        frame: pd.DataFrame = to_frame(self)
        return frame

    def _repr_html_(self) -> str:
        rows = [["", "name", "element", *self.attributes, "tier"]] + [
            [str(n), card.name, card.element, *map(exact, card.values), card.tier or ""]
            for n, card in enumerate(self.cards[:_CARDS_SHOWN])
        ]
        rows = rows if self.tiers else [row[:-1] for row in rows]
        title = Message(
            "deck.shape_and_die", "{shape}. Die: {die}.", shape=describe_shape(self), die=self.die
        )
        more = [Message("deck.more", "and {count:,} more", count=len(self) - _CARDS_SHOWN)] * (
            len(self) > _CARDS_SHOWN
        )
        return as_html([[title], Columns(rows, range(3, 3 + len(self.attributes))), more])

    def __len__(self) -> int:
        return len(self.cards)

    def __repr__(self) -> str:
        return (
            f"<Deck {self.name!r}: {len(self)} cards, {len(self.elements)} elements, "
            f"{len(self.attributes)} attributes>"
        )

    def __deepcopy__(self, memo: object) -> Self:
        return self


def card_ids(deck: Deck) -> tuple[int, ...]:
    """By card number. Cards that were equal before any edit are copies, and share an id."""
    ids: dict[object, int] = {}
    return deck._history.card_ids or tuple(
        ids.setdefault((card, card.tier), len(ids)) for card in deck.cards
    )


class _Label(str):
    """A name with its row. As data it is English, and it prints in the reader's language."""

    _told: tuple[str, str | None, int]

    def __new__(cls, name: str, sheet: str | None, row: int) -> Self:
        label = super().__new__(cls, f"{name} ({f'{sheet} ' if sheet else ''}row {row})")
        label._told = name, sheet, row
        return label

    def __getnewargs__(self) -> tuple[Any, ...]:
        return self._told

    def __str__(self) -> str:
        name, sheet, row = self._told
        return said(
            "deck.label",
            "{name} ({sheet}row {row})",
            name=name,
            sheet=sheet and f"{sheet} ",
            row=row,
        )

    def __format__(self, style: str) -> str:
        return format(str(self), style)


def card_labels(deck: Deck) -> list[str]:
    """By card number: its name, and its row too if a different card has that name."""
    ids = card_ids(deck)
    firsts = dict(reversed([*zip(ids, deck.cards, strict=True)]))
    names = Counter(card.name for card in firsts.values())
    places = Counter((card.name, card.sheet, card.row) for card in firsts.values())
    labels, numbers = dict[int, str](), Counter[str]()
    for its_id in dict.fromkeys(ids):
        card = firsts[its_id]
        numbers[card.name] += 1
        if names[card.name] == 1:
            labels[its_id] = card.name
        elif card.row is None or places[card.name, card.sheet, card.row] > 1:
            labels[its_id] = f"{card.name}#{numbers[card.name]}"
        else:
            labels[its_id] = _Label(card.name, card.sheet, card.row)
    return [labels[each] for each in ids]


def cards_called(deck: Deck) -> dict[str, set[int]]:
    """For each name and each label, the ids of the cards that answer to it."""
    called: dict[str, set[int]] = {}
    for card, its_id, label in zip(deck.cards, card_ids(deck), card_labels(deck), strict=True):
        for name in (card.name, label, str(label)):
            called.setdefault(name, set()).add(its_id)
    return called


def apply_edits(deck: _AnyDeck, edits: Iterable[Edit]) -> _AnyDeck:
    """A copy with the edits made in their order. Every card keeps its id and its row."""
    ids = card_ids(deck)
    copies: dict[int, list[int]] = {}  # By id, as numbers of cards in `deck`.
    for number, card in enumerate(ids):
        copies.setdefault(card, []).append(number)
    elements: dict[int, str] = {}
    values: dict[int, dict[str, Number]] = {}
    for edit in edits:
        if not (old := copies.get(edit.card)):
            raise input_error(
                "editing.no_such_card",
                "The deck has no card with the id {card}. An earlier edit may have left it no "
                "copies.",
                card=edit.card,
            )
        match edit:
            case SetValue(card, attribute, value):
                if attribute not in deck.attributes:
                    hint = suggestion(str(attribute), deck.attributes)
                    raise input_error(
                        "deck.no_such_attribute",
                        "The deck has no attribute {name!r}. {hint}",
                        name=attribute,
                        hint=hint,
                    )
                values.setdefault(card, {})[attribute] = value
            case SetElement(card, element):
                elements[card] = element
            case SetCopies(card, count):
                count = whole_number(
                    Message("editing.number_of_copies", "The number of copies"), count, 0, MAX_CARDS
                )
                copies[card] = old[:count] + old[-1:] * (count - len(old))

    def edited(card: Card, its_id: int) -> Card:
        if its_id not in values and its_id not in elements:
            return card
        new = dict(zip(deck.attributes, card.values, strict=True)) | values.get(its_id, {})
        element = elements.get(its_id, card.element)
        return Card(card.name, element, new.values(), card.row, tier=card.tier, sheet=card.sheet)

    kept = sorted(number for numbers in copies.values() for number in numbers)
    history = deck._history._replace(card_ids=tuple(ids[number] for number in kept))
    return deck._replace(cards=[edited(deck.cards[n], ids[n]) for n in kept])._with_history(history)


def describe_shape(deck: Deck) -> Message:
    return Message(
        "deck.shape",
        "{name}: {cards}, {elements}, {attributes}",
        name=deck.name,
        cards=Message("deck.cards", "{count:,} card", "{count:,} cards", count=len(deck)),
        elements=Message(
            "deck.elements", "{count:,} element", "{count:,} elements", count=len(deck.elements)
        ),
        attributes=Message(
            "deck.attributes",
            "{count:,} attribute",
            "{count:,} attributes",
            count=len(deck.attributes),
        ),
    )


def json_number(value: Decimal) -> int | float:
    """Within the deck limits a float has digits enough to print as the same decimal."""
    return int(value) if value == int(value) else float(value)


def deck_to_data(deck: Deck) -> dict[str, Any]:
    """The deck as records and stored runs hold it. Rows are kept only if labels need them."""
    data: dict[str, Any] = {
        "name": deck.name,
        "attributes": list(deck.attributes),
        "die": list(deck.die),
        "cards": [[card.name, card.element, *map(json_number, card.values)] for card in deck.cards],
    }
    if deck.tiers:
        data |= {"tiers": list(deck.tiers), "card_tiers": [card.tier for card in deck.cards]}
    if card_labels(deck) != [card.name for card in deck.cards]:
        data["card_places"] = [[card.row, card.sheet] for card in deck.cards]
    return data


def deck_from_data(data: dict[str, Any]) -> Deck:
    count = len(data["cards"])
    tiers = data.get("card_tiers", [None] * count)
    places = data.get("card_places", [[None, None]] * count)
    cards = [
        Card(name, element, values, row, tier=tier, sheet=sheet)
        for (name, element, *values), tier, (row, sheet) in zip(
            data["cards"], tiers, places, strict=True
        )
    ]
    return Deck(cards, data["attributes"], data["die"], str(data["name"]), tiers=data.get("tiers"))
