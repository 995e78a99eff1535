"""The edits that `balance` may choose from, and which of them can be made together.

Here a deck is a grid, with a row for each distinct card: its values, then its element's number and
its copies. An edit puts a new number in one cell. The search knows an edit by its place in the list
of all that are allowed.
"""

import math
from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from cardsim._common.errors import input_error, suggestion
from cardsim._common.text import matching
from cardsim._design import name_lookup
from cardsim._design.balance import limits
from cardsim._design.effects.reasons import misplaced
from cardsim._game.deck import Deck, apply_edits, intent_of
from cardsim._game.distinct_cards import DistinctCards
from cardsim._game.edits import Edit, SetCopies, SetElement, SetValue
from cardsim._game.intent import Intent, Span
from cardsim._measure.estimates import Floats

Edits = list[int]
Mask = NDArray[np.bool_]
ELEMENT, COPIES = -2, -1  # The last two columns of a grid.
_KINDS = ("values", "elements", "copies")
# No element is left with less than this part of an equal share, unless it had less.
_SMALLEST_ELEMENT = 0.75
_MOST_DESTINATIONS = 8  # Cards move only into this many of the smallest elements.
_FREE_SIZE = 0.1  # How far copies may change the deck's size, where it has no goal.


class AllowedEdits:
    """Edit `e` puts `numbers[e]` in row `cards[e]` and column `columns[e]` of the grid.

    The `required` edits are those that the designer's rules need. They are made
    anyway: a method that takes `chosen` edits adds those to the required ones.
    """

    def __init__(
        self,
        deck: Deck,
        locked_by_file: Iterable[limits.Cell],
        made: Iterable[Edit],
        fewest_cards: int,
    ) -> None:
        """`locked_by_file` numbers the cards as the deck does, with their copies. The copies that
        edits already `made` have set are not changed again."""
        self.original = original = DistinctCards(deck)
        self.original_grid = np.c_[original.values, original.elements, original.copies]
        intent = intent_of(deck)
        self.is_gentle = not intent.bold
        self.kinds = checked_kinds(intent.allow)
        self.scales = limits.scales_of(deck, intent)
        renewed = {edit.attribute for edit in made if isinstance(edit, SetValue)}
        self.renewed = sorted(map(deck.attributes.index, renewed))  # The columns with new values.
        # A card with another tier's numbers needs larger edits, unless the designer set their size.
        self.misplaced = {} if intent.max_change else misplaced(original, self.renewed)
        self.size = allowed_size(deck, fewest_cards)

        is_legendary, is_locked = locks_of(original, intent)
        self.counted = ~is_legendary  # By card: whether it is meant to be even.
        self.is_column_open = np.r_[
            (original.on_die > 0) & ("values" in self.kinds),
            "elements" in self.kinds and len(deck.elements) < len(deck),
            "copies" in self.kinds,
        ]
        is_locked |= ~self.is_column_open
        for card, column in locked_by_file:
            is_locked[original.of_card[card], column] = True
        for edit in made:
            if isinstance(edit, SetCopies):
                is_locked[np.equal(original.ids, edit.card), COPIES] = True
        rules = limits.rules_of(original)
        best_attributes = limits.best_attributes(original) if self.is_gentle else []
        self._kept = limits.Kept([*rules, *best_attributes])
        edits = np.array([*self._listed(is_locked, rules)], float).reshape(-1, 3)
        self.cards, self.columns = edits[:, :2].T.astype(int)
        self.numbers: Floats = edits[:, 2]
        self.cells = self.cards * is_locked.shape[1] + self.columns  # One number for each cell.
        self.required: Edits = []

    def _listed(
        self, is_locked: Mask, rules: list[limits.Comparison]
    ) -> Iterator[tuple[np.intp, int, float]]:
        """The card, the column and the new number of every edit."""
        original = self.original
        ruled_cells = limits.cells_of(rules) - {limits.ZERO}
        # A long scale is only sampled, and must not miss the values at which a rule comes true.
        thresholds = {abs(rule.offset) for rule in rules}
        thresholds |= {original.values[cell] for cell in ruled_cells}
        for attribute, scale in enumerate(self.scales.values()):
            steps = scale.steps_to_try(original.values[:, attribute], thresholds)
            for card in np.flatnonzero(~is_locked[:, attribute]):
                own = scale.doubled() if card in self.misplaced else scale
                for value in own.reachable(original.cards[card].values[attribute], steps):
                    yield card, attribute, value

        smallest = np.argsort(original.element_sizes, kind="stable")[:_MOST_DESTINATIONS]
        for card in np.flatnonzero(~is_locked[:, ELEMENT]):
            for element in smallest[smallest != original.elements[card]]:
                yield card, ELEMENT, element

        for card in np.flatnonzero(~is_locked[:, COPIES]):
            copies = original.copies[card]
            yield from ((card, COPIES, count) for count in (copies - 1, copies + 1) if count)

    def grid(self, chosen: Edits) -> Floats:
        grid: Floats = self.original_grid.copy()
        edits = self.required + chosen
        grid[self.cards[edits], self.columns[edits]] = self.numbers[edits]
        return grid

    def deck(self, chosen: Edits) -> Deck:
        edits = [self.spelled_out(edit) for edit in self.required + chosen]
        return apply_edits(self.original.deck, edits) if edits else self.original.deck

    def spelled_out(self, edit: int) -> Edit:
        deck, card_id = self.original.deck, self.original.ids[self.cards[edit]]
        column, number = self.columns[edit], float(self.numbers[edit])
        if column == ELEMENT:
            return SetElement(card_id, deck.elements[int(number)])
        if column == COPIES:
            return SetCopies(card_id, int(number))
        return SetValue(card_id, deck.attributes[column], number)

    def untouched(self, chosen: Edits) -> Mask:
        """By edit: whether its cell is yet to be edited."""
        return ~np.isin(self.cells, self.cells[self.required + chosen])

    def may_follow(self, chosen: Edits) -> Mask:
        """By edit: whether the search may add it to those chosen."""
        grid, numbers = self.grid(chosen), self.numbers
        lowest, highest = (bound[self.cards, self.columns] for bound in self._kept.bounds(grid))
        keeps_rules = (lowest <= numbers) & (numbers <= highest)

        copies, sizes = grid[self.cards, COPIES], self._element_sizes(grid)
        is_move, is_recount = self.columns == ELEMENT, self.columns == COPIES
        # A card that has just come into a small element does not free another to leave it.
        spare = np.minimum(sizes, self.original.element_sizes) - self._smallest_sizes(grid)
        leaving = copies * is_move + (copies - numbers) * is_recount
        can_leave = leaving <= spare.clip(0)[grid[self.cards, ELEMENT].astype(int)]

        # Or one element would swell, to win back the time that a fuller small one costs.
        has_room = sizes[(numbers * is_move).astype(int)] + copies <= math.ceil(sizes.mean())
        deck_size = sizes.sum() - leaving
        keeps_size = (self.size.low <= deck_size) & (deck_size <= self.size.high)
        suits_kind = np.select([is_move, is_recount], [has_room, keeps_size], True)
        return np.asarray(self.untouched(chosen) & keeps_rules & can_leave & suits_kind)

    def holds(self, chosen: Edits) -> bool:
        """Whether the edited deck is allowed. It may cease to be when an edit is dropped."""
        grid = self.grid(chosen)
        sizes = self._element_sizes(grid)
        smallest = np.minimum(self._smallest_sizes(grid), self._element_sizes(self.grid([])))
        return (
            self.size.low <= sizes.sum() <= self.size.high
            and all(sizes >= smallest)
            and not self._kept.broken(grid)
        )

    def _element_sizes(self, grid: Floats) -> Floats:
        count = len(self.original.element_sizes)
        return np.bincount(grid[:, ELEMENT].astype(int), grid[:, COPIES], count).astype(float)

    def _smallest_sizes(self, grid: Floats) -> Floats:
        """By element: the fewest cards that it may be left with."""
        sizes, deck_size = self.original.element_sizes, grid[:, COPIES].sum()
        shrunk: Floats = np.floor(sizes * min(1, deck_size / sizes.sum()))
        return shrunk.clip(1, math.ceil(_SMALLEST_ELEMENT * deck_size / len(sizes)))

    def repairs(self) -> Edits:
        """The edits without which the designer's rules are not true."""

        def edits_by_value(cell: limits.Cell) -> dict[float, int]:
            card, column = cell
            edits = np.flatnonzero((self.cards == card) & (self.columns == column))
            return {self.numbers[edit]: edit for edit in edits.tolist()}

        repairs = self._kept.repairs(self.original_grid, edits_by_value)
        return [edits_by_value(cell)[value] for cell, value in repairs.items()]


def allowed_size(deck: Deck, fewest_cards: int) -> Span:
    leeway = _FREE_SIZE * len(deck)
    low, high = intent_of(deck).cards or (len(deck) - leeway, len(deck) + leeway)
    if high < fewest_cards:
        raise input_error(
            "balance.size_too_small",
            "This table needs at least {count:,} card. Give a bigger {cards=}.",
            "This table needs at least {count:,} cards. Give a bigger {cards=}.",
            count=fewest_cards,
        )
    return Span(max(low, fewest_cards), high)


def checked_kinds(given: object) -> list[str]:
    if given is None:
        return ["values"]
    if isinstance(given, str) or not isinstance(given, Iterable):
        given = str(given).split(",")
    kinds = [str(kind).strip().lower() for kind in given]
    for kind in kinds or [""]:
        if kind not in _KINDS:
            raise input_error(
                "balance.bad_kind",
                "{allow=} takes any of {known:and}, not {given!r}. {hint}",
                given=kind,
                hint=suggestion(kind, _KINDS),
                known=_KINDS,
            )
    return kinds


def locks_of(cards: DistinctCards, intent: Intent) -> tuple[Mask, Mask]:
    """By card, whether it is legendary; and by card and column, whether it is locked."""
    deck, names = cards.deck, name_lookup.card_names(cards.deck)
    is_legendary = np.zeros(len(cards), bool)
    for typed in intent.legendary:
        if (name := matching(typed, names)) is None:
            raise name_lookup.no_such_card(deck, typed)
        is_legendary |= cards.called(name)
    if is_legendary.all():
        raise input_error(
            "balance.all_legendary",
            "Every card is legendary, so there is nothing to even out. Name fewer.",
        )
    columns = np.array([*deck.attributes, *name_lookup.PARTS], object)
    is_locked = np.repeat(is_legendary[:, None], len(columns), axis=1)
    for typed in intent.lock:
        card, column = matching(typed, names), matching(typed, deck.attributes)
        if card or column:
            is_locked |= cards.called(card)[:, None] | (columns == column)
        elif cell := name_lookup.find_cell(deck, typed):
            card, column = cell
            is_locked |= cards.called(card)[:, None] & (columns == column)
        else:
            raise input_error(
                "balance.cannot_lock",
                "Cannot lock {name!r}: it is not a card, an attribute or Card.attribute. {hint} "
                "Give each lock separately.",
                name=typed,
                hint=suggestion(typed, [*names, *deck.attributes]),
            )
    return is_legendary, is_locked


def broken_rules(deck: Deck) -> list[str]:
    """The rules to keep that are not true. Rules and locks that name nothing are refused."""
    cards = DistinctCards(deck)
    locks_of(cards, intent_of(deck))
    return limits.as_typed(limits.Kept(limits.rules_of(cards)).broken(cards.values))
