"""Cards and decks: immutable, with exact values."""

import copy
import numbers
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from decimal import Decimal
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from cardsim._common.blocks import Columns, as_html
from cardsim._common.errors import InputError, old_suggestion
from cardsim._common.formatting import plain_number
from cardsim._common.text import counted
from cardsim._game.rules import Rules

if TYPE_CHECKING:
    import pandas as pd

MAX_CARDS = 4096
MAX_ATTRIBUTES = 32
MAX_FACES = 32
MAX_VALUE = 10**9
MAX_DECIMALS = 6
_CARDS_SHOWN = 100

Number = int | float | Decimal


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
        raise InputError(f"{value!r} is not a number")
    if isinstance(value, numbers.Integral):
        exact = Decimal(int(value))
    else:
        exact = value if isinstance(value, Decimal) else Decimal(repr(float(value)))
    if not exact.is_finite():
        raise InputError(f"{value} is not a number")
    if exact.copy_abs() > MAX_VALUE:
        raise InputError(f"{value} is past the limit of {MAX_VALUE:,} in size")
    places = decimal_places(exact)
    if places > MAX_DECIMALS:
        raise InputError(f"{value} is past the limit of {MAX_DECIMALS} decimals")
    return exact.quantize(Decimal(1).scaleb(-places)) + 0  # Adding 0 turns -0 into 0.


@dataclass(frozen=True, init=False)
class Card:
    """One card. `values` follow the deck's attributes; `row` is its row in the deck's file."""

    name: str
    element: str
    values: tuple[Decimal, ...]
    row: int | None = field(default=None, compare=False)

    def __init__(
        self, name: str, element: str, values: Iterable[Number], row: int | None = None
    ) -> None:
        for role, text in (("name", name), ("element", element)):
            if not isinstance(text, str) or not text.strip():
                raise InputError(f"A card's {role} must be text and not blank, not {text!r}.")
        if isinstance(values, Mapping):
            raise InputError(f"Card {name!r}: give its values as a list, in the attributes' order.")
        try:
            exact = tuple(exact_value(value) for value in values)
        except InputError as problem:
            raise InputError(f"Card {name!r}: {problem}.") from None
        vars(self).update(name=name, element=element, values=exact, row=row)


@dataclass(frozen=True, init=False, repr=False)
class Deck:
    """Cards, numbered from 0 in this order, and the die that picks their attributes.

    `die` names an attribute for each face; by default each attribute has one face. `rules`
    are the house rules that a run uses unless it is given others.
    """

    cards: tuple[Card, ...]
    attributes: tuple[str, ...]
    die: tuple[str, ...]
    name: str = field(compare=False)
    rules: Rules = field(compare=False)

    def __init__(
        self,
        cards: Iterable[Card],
        attributes: Iterable[str],
        die: Iterable[str] | None = None,
        name: str = "unnamed deck",
        rules: Rules | None = None,
    ) -> None:
        attributes = tuple(attributes)
        die = attributes if die is None else tuple(die)
        vars(self).update(cards=tuple(cards), attributes=attributes, die=die, name=name)
        vars(self).update(rules=rules or Rules())
        self._check()

    def _check(self) -> None:
        if not isinstance(self.rules, Rules):
            raise InputError(f"rules must be a cardsim.Rules, not {self.rules!r}.")
        for count, things, limit in (
            (len(self.cards), "cards", MAX_CARDS),
            (len(self.attributes), "attributes", MAX_ATTRIBUTES),
            (len(self.die), "die faces", MAX_FACES),
        ):
            if not 1 <= count <= limit:
                raise InputError(f"A deck needs 1 to {limit:,} {things}; this one has {count:,}.")
        for attribute in self.attributes:
            if not isinstance(attribute, str) or not attribute.strip():
                raise InputError(f"An attribute needs a name, not {attribute!r}.")
            if self.attributes.count(attribute) > 1:
                raise InputError(f"Two attributes are called {attribute!r}. Rename one.")
        for face in self.die:
            if face not in self.attributes:
                raise InputError(
                    f"The die names {face!r}, which is not an attribute."
                    f"{old_suggestion(str(face), self.attributes)}"
                )
        for card in self.cards:
            if not isinstance(card, Card):
                raise InputError(f"A deck is made of cardsim.Card objects, not {card!r}.")
            if len(card.values) != len(self.attributes):
                raise InputError(
                    f"Card {card.name!r} has {len(card.values)} values, "
                    f"but the deck has {len(self.attributes)} attributes."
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
        return type(self)(**kept | changes)._read_from(self._origin)

    @property
    def _origin(self) -> Any:
        """The `Origin`, if any: the file that it, or the deck it was copied from, was read from."""
        return vars(self).get("_file")

    def _read_from(self, origin: object) -> Self:
        marked = copy.copy(self)
        vars(marked).update(_file=origin)
        return marked

    def _check_names(self, names: Iterable[str]) -> None:
        known = [card.name for card in self.cards]
        for name in names:
            if name not in known:
                raise InputError(
                    f"The deck has no card {name!r}.{old_suggestion(str(name), known)}"
                )

    def with_values(self, edits: Mapping[str, Mapping[str, Number]]) -> Self:
        """A copy with new values for all cards of these names: `{"Imp": {"speed": 8}}`."""
        self._check_names(edits)
        for attribute in {name for values in edits.values() for name in values} - {
            *self.attributes
        }:
            hint = old_suggestion(str(attribute), self.attributes)
            raise InputError(f"The deck has no attribute {attribute!r}.{hint}")

        def edited(card: Card) -> Card:
            values = dict(zip(self.attributes, card.values, strict=True)) | {**edits[card.name]}
            return Card(card.name, card.element, values.values(), card.row)

        return self._replace(cards=[edited(c) if c.name in edits else c for c in self.cards])

    def with_cards(self, *cards: Card) -> Self:
        """A copy with these cards added at the end."""
        return self._replace(cards=(*self.cards, *cards))

    def without(self, *names: str) -> Self:
        """A copy without the cards of these names."""
        self._check_names(names)
        return self._replace(cards=[card for card in self.cards if card.name not in names])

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
        rows = [["", "name", "element", *self.attributes]] + [
            [str(number), card.name, card.element, *map(plain_number, card.values)]
            for number, card in enumerate(self.cards[:_CARDS_SHOWN])
        ]
        title = f"{describe_shape(self)}. Die: {', '.join(self.die)}."
        more = [f"and {len(self) - _CARDS_SHOWN:,} more"] * (len(self) > _CARDS_SHOWN)
        return as_html([[title], Columns(rows, range(3, len(rows[0]))), more])

    def __len__(self) -> int:
        return len(self.cards)

    def __repr__(self) -> str:
        return (
            f"<Deck {self.name!r}: {len(self)} cards, {len(self.elements)} elements, "
            f"{len(self.attributes)} attributes>"
        )

    def __deepcopy__(self, memo: object) -> Self:
        return self


def describe_shape(deck: Deck) -> str:
    counts = ((deck, "card"), (deck.elements, "element"), (deck.attributes, "attribute"))
    return f"{deck.name}: {', '.join(counted(len(things), noun) for things, noun in counts)}"


def json_number(value: Decimal) -> int | float:
    """Within the deck limits a float has digits enough to print as the same decimal."""
    return int(value) if value == int(value) else float(value)


def deck_to_data(deck: Deck) -> dict[str, Any]:
    """The deck as records and stored runs hold it."""
    return {
        "name": deck.name,
        "attributes": list(deck.attributes),
        "die": list(deck.die),
        "cards": [[card.name, card.element, *map(json_number, card.values)] for card in deck.cards],
    }


def deck_from_data(data: dict[str, Any]) -> Deck:
    cards = [Card(name, element, values) for name, element, *values in data["cards"]]
    return Deck(cards, data["attributes"], data["die"], str(data["name"]))
