"""The edits that `balance` may choose from, and which of them can be made together.

A deck is a table with a row for each design: its values, its element's number and its copies.
An edit puts a new number in one cell. Its column is called its part.
"""

import itertools
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from cardsim._common.errors import input_error, suggestion
from cardsim._common.messages import Message
from cardsim._common.text import matching
from cardsim._design.balance import keeping
from cardsim._design.balance.scales import Scale, levels_of, reachable, scales_of
from cardsim._design.measuring import name_lookup
from cardsim._game.deck import Deck, apply_edits, intent_of
from cardsim._game.distinct_cards import DistinctCards
from cardsim._game.edits import Edit, SetCopies, SetElement, SetValue
from cardsim._game.intent import Intent, Span

Floats = NDArray[np.float64]
Numbers = NDArray[np.int64]
KINDS = ("values", "elements", "copies")
ELEMENT, COPIES = -2, -1  # As parts.
# No element is left with less than this part of an equal share, unless it had less.
_SMALLEST_ELEMENT = 0.75
_MOST_DESTINATIONS = 8
_FREE_SIZE = 0.1  # How far copies may change the deck's size, where it has no goal.


@dataclass(frozen=True)
class AllowedEdits:
    original: DistinctCards
    scales: dict[str, Scale]
    counted: NDArray[np.bool_]  # By design: whether it is meant to be even.
    kept: keeping.Kept
    size: Span  # Of the deck.
    is_gentle: bool
    kinds: Sequence[str]  # Those that the search may use. Copies may be needed for the size anyway.
    # The edits to choose from, each as a design, a part and a new number.
    designs: Numbers
    parts: Numbers
    values: Floats

    def __len__(self) -> int:
        return len(self.values)

    @cached_property
    def cells(self) -> Numbers:
        width = self.first.shape[1]
        return np.asarray(self.designs * width + self.parts % width)

    @cached_property
    def first(self) -> Floats:
        return np.column_stack([self.original.values, self.original.elements, self.original.copies])

    def table(self, chosen: Sequence[int]) -> Floats:
        table, edits = self.first.copy(), list(chosen)
        table[self.designs[edits], self.parts[edits]] = self.values[edits]
        return table

    def edit(self, number: int) -> Edit:
        deck, card = self.original.deck, self.original.ids[self.designs[number]]
        part, value = self.parts[number], float(self.values[number])
        if part == ELEMENT:
            return SetElement(card, deck.elements[int(value)])
        return (
            SetCopies(card, int(value))
            if part == COPIES
            else SetValue(card, deck.attributes[part], value)
        )

    def applied(self, chosen: Iterable[int]) -> Deck:
        edits = [self.edit(number) for number in chosen]
        return apply_edits(self.original.deck, edits) if edits else self.original.deck

    def _element_sizes(self, table: Floats) -> Floats:
        elements = table[:, ELEMENT].astype(int)
        return np.bincount(elements, table[:, COPIES], len(self.original.element_sizes)).astype(
            float
        )

    def _smallest_elements(self, table: Floats) -> Floats:
        sizes, total = self.original.element_sizes, table[:, COPIES].sum()
        shrunk = np.floor(sizes * min(1, total / sizes.sum()))
        return np.asarray(
            np.minimum(shrunk, math.ceil(_SMALLEST_ELEMENT * total / len(sizes))).clip(1)
        )

    def may_follow(self, chosen: Sequence[int]) -> NDArray[np.bool_]:
        """By edit: whether the search may add it to these."""
        table, designs, parts = self.table(chosen), self.designs, self.parts
        least, most = self.kept.bounds(table)
        copies, elements = table[designs, COPIES], table[designs, ELEMENT].astype(int)
        may = (least[designs, parts] <= self.values) & (self.values <= most[designs, parts])
        gained = np.where(parts == COPIES, self.values - copies, 0)
        lost = np.where(parts == ELEMENT, copies, -gained)
        sizes, moves = self._element_sizes(table), parts == ELEMENT
        # Or one element would swell, to win back the time that a fuller small one costs.
        may &= ~moves | (
            sizes[(self.values * moves).astype(int)] + copies <= math.ceil(sizes.mean())
        )
        spare = sizes - self._smallest_elements(table)
        # A card that has just come into a small element does not free another to leave it.
        spare = np.minimum(spare, self.original.element_sizes - self._smallest_elements(table))
        size = table[:, COPIES].sum() + gained
        keeps_size = (self.size.low <= size) & (size <= self.size.high) & (self.values > 0)
        may &= (parts != COPIES) | (keeps_size & ("copies" in self.kinds))
        may &= (copies > 0) & ((lost <= 0) | (lost <= spare[elements]))
        return may & ~np.isin(self.cells, self.cells[list(chosen)])

    def holds(self, chosen: Sequence[int], required: Sequence[int]) -> bool:
        """Whether these edits, which include the required ones, make a deck that is allowed."""
        table = self.table(chosen)
        floor = np.minimum(
            self._smallest_elements(table), self._element_sizes(self.table(required))
        )
        has_size = self.size.low <= table[:, COPIES].sum() <= self.size.high
        return bool(
            has_size and (self._element_sizes(table) >= floor).all()
        ) and not self.kept.broken(table)

    def repairs(self) -> list[int]:
        """The edits without which the designer's rules are not true."""

        def edits_of(cell: keeping.Cell) -> Numbers:
            return np.flatnonzero((self.designs == cell[0]) & (self.parts == cell[1]))

        found = self.kept.repairs(self.first, lambda cell: self.values[edits_of(cell)].tolist())
        return [
            int(n) for cell, new in found.items() for n in edits_of(cell) if self.values[n] == new
        ]


def broken_rules(deck: Deck) -> list[str]:
    """The rules to keep that are not true. Rules and locks that name nothing are refused."""
    designs, intent = DistinctCards(deck), intent_of(deck)
    locks_of(designs, intent)
    rules = keeping.Kept([each for rule in intent.keep for each in keeping.of_rule(designs, rule)])
    return [*dict.fromkeys(str(each.rule) for each in rules.broken(designs.values))]


def allowed_edits(
    deck: Deck, in_file: Mapping[tuple[int, int], Message], most: int, fewest_cards: int
) -> AllowedEdits:
    """`in_file` has the cards and parts that the deck's file holds fast."""
    designs, intent = DistinctCards(deck), intent_of(deck)
    kinds, (is_legendary, is_locked) = _kinds(intent.allow), locks_of(designs, intent)
    rules = [each for rule in intent.keep for each in keeping.of_rule(designs, rule)]
    is_locked[:, :ELEMENT] |= (designs.on_die == 0) | ("values" not in kinds)
    for card, part in in_file:
        is_locked[designs.of_card[card], part] = True

    free_size = Span(
        min(len(deck), max(fewest_cards, len(deck) * (1 - _FREE_SIZE))),
        len(deck) * (1 + _FREE_SIZE),
    )
    size, scales = intent.cards or free_size, scales_of(deck, intent)
    if size.high < fewest_cards:
        raise input_error(
            "balance.size_too_small",
            "This table needs at least {count:,} card. Give a bigger {cards=}.",
            "This table needs at least {count:,} cards. Give a bigger {cards=}.",
            count=fewest_cards,
        )
    size = size._replace(low=max(size.low, fewest_cards))
    edits = _of_values(designs, scales, ~is_locked, rules)
    if "elements" in kinds and len(deck.elements) < len(deck):
        smallest = np.argsort(designs.element_sizes, kind="stable")[:_MOST_DESTINATIONS].tolist()
        moves = itertools.product(np.flatnonzero(~is_locked[:, ELEMENT]).tolist(), smallest)
        edits += [(card, ELEMENT, to) for card, to in moves if to != designs.elements[card]]
    if (missing := int(size.nearest(len(deck))) - len(deck)) or "copies" in kinds:
        named = {cell[0] for each in rules for cell in (each.high, each.low)}
        edits += _of_copies(
            designs, np.flatnonzero(~is_locked[:, COPIES]).tolist(), missing, most, named
        )
    kept = keeping.Kept([*rules, *(() if intent.bold else keeping.of_best_attributes(designs))])
    cards, parts, values = np.array(edits, float).reshape(-1, 3).T
    return AllowedEdits(
        designs,
        scales,
        ~is_legendary,
        kept,
        size,
        not intent.bold,
        kinds,
        cards.astype(int),
        parts.astype(int),
        values,
    )


def _of_values(
    designs: DistinctCards,
    scales: dict[str, Scale],
    is_free: NDArray[np.bool_],
    rules: list[keeping.Comparison],
) -> list[tuple[int, int, float]]:
    # A long scale is only sampled, and must not miss the values at which a rule comes true.
    cells = {cell for each in rules for cell in (each.high, each.low) if cell[0] >= 0}
    marks = {abs(each.offset) for each in rules} | {designs.values[cell] for cell in cells}
    edits = []
    for attribute, scale in enumerate(scales.values()):
        levels, choices = (
            levels_of(scale, designs.values[:, attribute]),
            dict[Decimal, list[float]](),
        )
        steps = (round((mark - float(scale.low)) / float(scale.step)) for mark in marks)
        levels |= {step + beside for step in steps for beside in (-1, 0, 1)}
        for design in np.flatnonzero(is_free[:, attribute]).tolist():
            if (old := designs.cards[design].values[attribute]) not in choices:
                choices[old] = reachable(scale, levels, old)
            edits += [(design, attribute, new) for new in choices[old]]
    return edits


def _of_copies(
    designs: DistinctCards, free: list[int], missing: int, most: int, named: set[int]
) -> list[tuple[int, int, float]]:
    """One more or fewer, or as many as the size needs. Only that can cut a card altogether."""
    more = max(1, math.ceil(missing / max(1, min(most, len(free)))))
    edits = []
    for design in free:
        copies = int(designs.copies[design])
        fewest = max(1, copies - 1) if missing >= 0 else int(copies > 1 or design in named)
        edits += [
            (design, COPIES, float(n)) for n in range(fewest, copies + more + 1) if n != copies
        ]
    return edits


def _kinds(given: object) -> list[str]:
    if given is None:
        return ["values"]
    typed = given.split(",") if isinstance(given, str) else given
    kinds = (
        [str(each).strip().lower() for each in typed]
        if isinstance(typed, Iterable)
        else [str(given)]
    )
    for kind in (each for each in kinds or [""] if each not in KINDS):
        raise input_error(
            "balance.bad_kind",
            "{allow=} takes any of {known:and}, not {given!r}. {hint}",
            given=kind,
            hint=suggestion(kind, KINDS),
            known=KINDS,
        )
    return kinds


def locks_of(designs: DistinctCards, intent: Intent) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """By design, whether it is legendary; and by design and part, whether it is locked."""
    deck, names = designs.deck, name_lookup.card_names(designs.deck)
    is_legendary = np.zeros(len(designs), bool)
    for typed in intent.legendary:
        if (name := matching(typed, names)) is None:
            raise name_lookup.no_such_card(deck, typed)
        is_legendary |= designs.called(name)
    if is_legendary.all():
        raise input_error(
            "balance.all_legendary",
            "Every card is legendary, so there is nothing to even out. Name fewer.",
        )
    parts = np.array([*deck.attributes, *name_lookup.PARTS], object)
    is_locked = np.repeat(is_legendary[:, None], len(parts), axis=1)
    for typed in intent.lock:
        card, attribute = (matching(typed, each) for each in (names, deck.attributes))
        if card or attribute:
            is_locked |= designs.called(card)[:, None] | (parts == attribute)
        elif cell := name_lookup.find_cell(deck, typed):
            is_locked |= designs.called(cell[0])[:, None] & (parts == cell[1])
        else:
            hint = suggestion(typed, [*names, *deck.attributes])
            raise input_error(
                "balance.cannot_lock",
                "Cannot lock {name!r}: it is not a card, an attribute or Card.attribute. {hint} "
                "Give each lock separately.",
                name=typed,
                hint=hint,
            )
    return is_legendary, is_locked
