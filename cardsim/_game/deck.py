"""A deck: immutable, and remembering its file, its designer's intent and its cards' ids.

An edit names a card by its id. The copies of a card share one id, and keep it through every edit,
so two cards that an edit makes equal stay two cards.
"""

import copy
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self, TypeVar

from cardsim._common import Data, InputError, Message, input_error, said, suggestion, whole_number
from cardsim._document import Table, as_html

from .cards import (
    MAX_ATTRIBUTES,
    MAX_CARDS,
    MAX_FACES,
    Card,
    Notation,
    Number,
    check_name,
    decimal_places,
    json_number,
)
from .edits import Edit, Row as CardRow, SetValue, card_of, edited_rows, rows_of
from .intent import Intent
from .rules import MAX_PLAYERS, MIN_PLAYERS, Overrides, Rules, as_overrides
from .tiers import likely_order

if TYPE_CHECKING:
    import pandas as pd

_CARDS_SHOWN = 100
_AnyDeck = TypeVar("_AnyDeck", bound="Deck")


class History(NamedTuple):
    """Where a deck's cards came from, and what its description says of it."""

    origin: Any = None  # The `Origin` of the file that it was read from. The game never looks in.
    follows_file: bool = False  # Whether its cards are the rows of that file, but for edits.
    card_ids: tuple[int, ...] = ()  # Empty until the first edit.
    idle_rows: tuple[CardRow, ...] = ()  # Those that edits have left with no copies.
    notations: Mapping[str, Notation] = {}  # By attribute.
    headers: Mapping[str, str] = {}  # The sheet's own words for "name", "element" and "tier".
    blanks: frozenset[tuple[int, int]] = frozenset()  # Card ids and attributes, for `fill`.
    intent: Intent = Intent()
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
        rules = rules or Rules()
        vars(self).update(
            cards=tuple(cards), attributes=attributes, die=die, name=name, rules=rules
        )
        self._check()
        vars(self).update(tiers=self._ordered_tiers(tiers))

    def _ordered_tiers(self, given: Iterable[str] | None) -> tuple[str, ...]:
        if given is None:
            return tuple(likely_order(self.cards))
        used = dict.fromkeys(card.tier for card in self.cards)
        order = list(given)
        if missing := [tier for tier in used if tier and order.count(tier) != 1]:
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
        check_card_count(len(self.cards))
        attributes = Message("The number of attributes")
        whole_number(attributes, len(self.attributes), 1, MAX_ATTRIBUTES)
        faces = Message("The number of the die's faces")
        whole_number(faces, len(self.die), 1, MAX_FACES)
        for attribute in self.attributes:
            check_name("attribute", attribute)
            if self.attributes.count(attribute) > 1:
                raise input_error(
                    "deck.attribute_twice",
                    "Two attributes are called {name!r}. Rename one.",
                    name=attribute,
                )
        for face in self.die:
            if face not in self.attributes:
                raise input_error(
                    "deck.no_such_face",
                    "The die names {name!r}, which is not an attribute. {hint} The attributes "
                    "are: {known}.",
                    name=face,
                    hint=suggestion(str(face), self.attributes),
                    known=self.attributes,
                )
        for card in self.cards:
            if not isinstance(card, Card):
                raise input_error(
                    "deck.not_a_card",
                    "A deck is made of cardsim.Card objects, not {given}.",
                    given=repr(card),
                )
            if len(card.values) != len(self.attributes):
                raise input_error(
                    "deck.bad_value_count",
                    "Card {name!r} has {count} values, but the deck has {needed} attributes.",
                    name=card.name,
                    count=len(card.values),
                    needed=len(self.attributes),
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
        """A copy with other fields, and the same history."""
        return replace(self, **changes)._with_history(**self._history._asdict())

    def _with_other_cards(self, cards: list[Card]) -> Self:
        """A new deck: it is no longer the rows of a file, and its cards get new ids."""
        has_new_tier = any(getattr(card, "tier", None) not in (None, *self.tiers) for card in cards)
        deck = self._replace(cards=cards, tiers=None if has_new_tier else self.tiers)
        return deck._with_history(follows_file=False, card_ids=())

    @property
    def _history(self) -> History:
        return vars(self).get("_past") or History()

    @property
    def _origin(self) -> Any:
        return self._history.origin

    def _with_history(self, **changes: Any) -> Self:
        deck = copy.copy(self)
        vars(deck).update(_past=self._history._replace(**changes))
        return deck

    def _rules_for(self, players: int, given: object = None) -> Rules:
        """The house rules at such a table, under any that are `given`."""
        return self._history.table_rules.then(as_overrides(given)).over(self.rules, players)

    def _with_overrides(self, given: Overrides) -> Self:
        """A copy in which these are among the house rules."""
        overrides = self._history.table_rules.then(given)
        deck = self.with_rules(overrides.over(self.rules, None))
        return deck._with_history(table_rules=Overrides(by_table=overrides.by_table))

    def _ids_called(self, name: str) -> set[int]:
        """The ids of the cards with this name or label."""
        ids_by_name: dict[str, set[int]] = {}
        for card, card_id, label in zip(self.cards, card_ids(self), card_labels(self), strict=True):
            for known in (card.name, label, str(label)):
                ids_by_name.setdefault(known, set()).add(card_id)
        if name not in ids_by_name:
            raise no_card_called(name, ids_by_name)
        return ids_by_name[name]

    def with_values(self, edits: Mapping[str, Mapping[str, Number]]) -> Self:
        """A copy with new values for all cards of these names: `{"Imp": {"speed": 8}}`."""
        changes = [
            SetValue(card_id, attribute, value)
            for name, values in edits.items()
            for card_id in self._ids_called(name)
            for attribute, value in values.items()
        ]
        return apply_edits(self, changes)

    def with_cards(self, *cards: Card) -> Self:
        """A copy with these cards added at the end."""
        return self._with_other_cards([*self.cards, *cards])

    def without(self, *names: str) -> Self:
        """A copy without the cards of these names."""
        gone = {card_id for name in names for card_id in self._ids_called(name)}
        cards = zip(card_ids(self), self.cards, strict=True)
        return self._with_other_cards([card for card_id, card in cards if card_id not in gone])

    def with_die(self, faces: Iterable[str]) -> Self:
        """A copy whose die has these attributes on its faces."""
        return self._replace(die=[faces] if isinstance(faces, str) else faces)

    def with_rules(self, rules: Rules) -> Self:
        """A copy with these house rules."""
        return self._replace(rules=rules)._with_history(table_rules=Overrides())

    def to_frame(self) -> "pd.DataFrame":
        """A row for each card. `cardsim.load_deck` turns it back into this deck."""
        from cardsim._deck_io.writing import to_frame

        return to_frame(self)  # type: ignore[no-any-return]

    def _repr_html_(self) -> str:
        rows = [
            {
                "": number,
                Message("Card"): card.name,
                Message("Element"): card.element,
                **dict(zip(self.attributes, card.values, strict=True)),
                **({Message("Tier"): card.tier} if self.tiers else {}),
            }
            for number, card in enumerate(self.cards[:_CARDS_SHOWN])
        ]
        title = Message(
            "deck.shape_and_die", "{shape}. Die: {die}.", shape=describe_shape(self), die=self.die
        )
        more = Message("deck.more", "and {count:,} more", count=len(self) - len(rows))
        return as_html([title, Table(rows), more if len(self) > len(rows) else None])

    def __len__(self) -> int:
        return len(self.cards)

    def __repr__(self) -> str:
        return (
            f"<Deck {self.name!r}: {len(self)} cards, {len(self.elements)} elements, "
            f"{len(self.attributes)} attributes>"
        )

    def __deepcopy__(self, memo: object) -> Self:
        return self


def check_card_count(count: int) -> None:
    cards = Message("The number of a deck's cards")
    whole_number(cards, count, 1, MAX_CARDS)


def no_card_called(name: str, known: Iterable[str]) -> InputError:
    return input_error(
        "deck.no_such_card",
        "The deck has no card {name!r}. {hint}",
        name=name,
        hint=suggestion(str(name), known),
    )


def intent_of(deck: Deck) -> Intent:
    return deck._history.intent


def title_of(deck: Deck) -> str:
    """Of the game. Without one, its file's name, less what our own commands have added to it."""
    stem = re.sub(r"-(balanced|edit\d+)(-\d+)?$", "", Path(deck.name).stem)
    return intent_of(deck).title or (stem if deck._origin else deck.name)


def with_intent(deck: _AnyDeck, intent: Intent) -> _AnyDeck:
    """A copy with this intent, over the one that the deck has."""
    return deck if intent == Intent() else deck._with_history(intent=intent.over(intent_of(deck)))


def numbered(keys: Iterable[object]) -> tuple[int, ...]:
    """Equal keys share a number. The numbers count from 0, in order of first appearance."""
    numbers: dict[object, int] = {}
    return tuple(numbers.setdefault(key, len(numbers)) for key in keys)


def card_ids(deck: Deck) -> tuple[int, ...]:
    """By card number. Cards that were equal before any edit are copies, and share an id."""
    return deck._history.card_ids or numbered((card, card.tier) for card in deck.cards)


def told_apart(deck: Deck) -> Deck:
    """For a variant, which may read any column: cards are copies only if those agree too."""
    columns = (tuple(card.columns.items()) for card in deck.cards)
    return deck._with_history(card_ids=numbered(zip(card_ids(deck), columns, strict=True)))


def other_headers(deck: Deck) -> list[str]:
    """Of the columns that the usual rules do not read."""
    return list(dict.fromkeys(header for card in deck.cards for header in card.columns))


def apply_edits(deck: _AnyDeck, edits: Iterable[Edit]) -> _AnyDeck:
    """A copy with the edits made in their order. Every card keeps its id and its row."""
    rows = edited_rows(rows_of(deck.cards, card_ids(deck)), deck.attributes, edits)
    copies = [row for row in rows for _ in range(row.copies)]
    return deck._with_other_cards([card_of(row) for row in copies])._with_history(
        follows_file=deck._history.follows_file,
        card_ids=tuple(row.id for row in copies),
        idle_rows=(*deck._history.idle_rows, *(row for row in rows if not row.copies)),
    )


def notation_of(deck: Deck, attribute: str) -> Notation:
    return deck._history.notations.get(attribute, Notation())


class _Label(str):
    """A name with its row. As data it is English, and it prints in the reader's language."""

    _parts: tuple[str, str | None, int]

    def __new__(cls, name: str, sheet: str | None, row: int) -> Self:
        label = super().__new__(cls, f"{name} ({f'{sheet} ' if sheet else ''}row {row})")
        label._parts = name, sheet, row
        return label

    def __getnewargs__(self) -> tuple[Any, ...]:
        return self._parts

    def __str__(self) -> str:
        name, sheet, row = self._parts
        return said(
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
    namesakes: dict[str, dict[int, Card]] = defaultdict(dict)  # The first copy of each, by id.
    for card_id, card in zip(ids, deck.cards, strict=True):
        namesakes[card.name].setdefault(card_id, card)
    labels = {}
    for name, cards in namesakes.items():
        places = Counter((card.sheet, card.row) for card in cards.values())
        for number, (card_id, card) in enumerate(cards.items(), 1):
            if len(cards) == 1:
                labels[card_id] = name
            elif card.row is None or places[card.sheet, card.row] > 1:
                labels[card_id] = f"{name}#{number}"
            else:
                labels[card_id] = _Label(name, card.sheet, card.row)
    return [labels[card_id] for card_id in ids]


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


def check_table(deck: Deck, rules: Rules, players: int) -> None:
    if not MIN_PLAYERS <= players <= MAX_PLAYERS:
        raise input_error(
            "game.bad_player_count",
            "The game is for {lowest} to {highest} players, not {players}. Name one strategy for "
            "each player, such as greedy,random.",
            lowest=MIN_PLAYERS,
            highest=MAX_PLAYERS,
            players=players,
        )
    needed = players * rules.hand_size
    if len(deck) < needed:
        raise input_error(
            "game.deck_too_small",
            "The deck is too small: {players} players with hands of {hand_size} need {count} "
            "card, and it has {cards}. Add cards, seat fewer players or lower the rule hand_size.",
            "The deck is too small: {players} players with hands of {hand_size} need {count} "
            "cards, and it has {cards}. Add cards, seat fewer players or lower the rule hand_size.",
            in_workbench=(
                "The deck is too small: it has {cards}, and {players} players with hands of "
                "{hand_size} need {count}. Add cards, or choose fewer players or smaller hands."
            ),
            players=players,
            hand_size=rules.hand_size,
            count=needed,
            cards=len(deck),
        )


def deck_to_data(deck: Deck, with_columns: bool = False) -> Data:
    """The deck as records and stored runs hold it. Rows are kept only if labels need them."""
    data: Data = {
        "name": deck.name,
        "attributes": list(deck.attributes),
        "die": list(deck.die),
        "cards": [[card.name, card.element, *map(json_number, card.values)] for card in deck.cards],
    }
    if with_columns:
        data["card_columns"] = [card.columns for card in deck.cards]
    if deck.tiers:
        data |= {"tiers": list(deck.tiers), "card_tiers": [card.tier for card in deck.cards]}
    if card_labels(deck) != [card.name for card in deck.cards]:
        data["card_places"] = [[card.row, card.sheet] for card in deck.cards]
    return data


def deck_from_data(data: Data) -> Deck:
    count = len(data["cards"])
    tiers = data.get("card_tiers", [None] * count)
    places = data.get("card_places", [[None, None]] * count)
    other_columns = data.get("card_columns", [None] * count)
    cards = [
        Card(name, element, values, row, tier=tier, sheet=sheet, columns=columns)
        for (name, element, *values), tier, (row, sheet), columns in zip(
            data["cards"], tiers, places, other_columns, strict=True
        )
    ]
    return Deck(cards, data["attributes"], data["die"], str(data["name"]), tiers=data.get("tiers"))
