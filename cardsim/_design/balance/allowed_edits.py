"""The edits that `balance` may choose from, and which of them can be made together.

Here a deck is a grid, with a row for each distinct card: its values, then its element's number and
its copies. An edit puts a new number in one cell. The search knows an edit by its place in the list
of all that are allowed.
"""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from cardsim._common import Flags, Floats, input_error, suggestion
from cardsim._game import (
    PARTS,
    TOTAL,
    Deck,
    DistinctCards,
    Edit,
    Intent,
    Names,
    SetCopies,
    SetElement,
    SetValue,
    Span,
    apply_edits,
    intent_of,
)

from ..effects.reasons import misplaced
from .filling import enough_cards
from .kept import LEAD, Cell, Kept, KeptRules, best_attributes, leanings
from .scales import scales_of

Edits = list[int]
# The last two columns of a grid.
ELEMENT = -2
COPIES = -1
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
        locked_by_file: Iterable[Cell],
        made: Iterable[Edit],
        fewest_cards: int,
    ) -> None:
        """The copies that edits already `made` have set are not changed again."""
        self.original = original = DistinctCards(deck)
        self.original_grid = np.c_[original.values, original.elements, original.copies]
        intent = intent_of(deck)
        self.is_gentle = not intent.bold
        self.kinds = checked_kinds(intent.allow)
        self.scales = scales_of(deck, intent)
        renewed = {edit.attribute for edit in made if isinstance(edit, SetValue)}
        self.renewed = sorted(map(deck.attributes.index, renewed))  # The columns with new values.
        # A card with another tier's numbers needs larger edits, unless the designer set their size.
        self.misplaced = {} if intent.max_change else misplaced(original, self.renewed)
        self.size = allowed_size(deck, fewest_cards)

        is_legendary, is_locked = locks_of(original, intent, locked_by_file)
        self.counted = ~is_legendary  # By card: whether it is meant to be even.
        is_locked |= ~open_columns(original)
        for edit in made:
            if isinstance(edit, SetCopies):
                is_locked[np.equal(original.ids, edit.card), COPIES] = True
        # A card with another tier's numbers may move twice as far.
        self._free_cells = {
            (card, column): scale.doubled() if card in self.misplaced else scale
            for column, scale in enumerate(self.scales.values())
            for card in np.flatnonzero(~is_locked[:, column]).tolist()
        }
        rules = KeptRules(original)
        theme = [*best_attributes(original.values), *rules.identities()] if self.is_gentle else []
        self._kept = Kept(rules.bounds + theme, original.values.shape)
        # Another card in such an element, or one fewer, might break the rule about it.
        self._closed = [
            deck.elements.index(named.value) for named in rules.named if named.column == "element"
        ]
        repairs = self._kept.repairs(original.values, self._free_cells)
        edits = [*((*cell, value) for cell, value in repairs.items()), *self._listed(is_locked)]
        cards, columns, self.numbers = np.array(edits, float).reshape(-1, 3).T
        self.cards = cards.astype(int)
        self.columns = columns.astype(int)
        self.cells = self.cards * is_locked.shape[1] + self.columns  # One number for each cell.
        self.small_elements: list[int] = []  # Those that games have shown to be weak for it.
        self.required: Edits = list(range(len(repairs)))

    def _listed(self, is_locked: Flags) -> Iterator[tuple[int, int, float]]:
        """The card, the column and the new number of every edit."""
        original = self.original
        by_column = zip(self.scales.values(), original.values.T, strict=True)
        steps = [scale.steps_to_try(values) for scale, values in by_column]
        for (card, column), scale in self._free_cells.items():
            for value in scale.reachable(original.cards[card].values[column], steps[column]):
                yield card, column, value

        affinity = affinities(original)
        smallest = np.argsort(original.element_sizes, kind="stable")[:_MOST_DESTINATIONS]
        for card in np.flatnonzero(~is_locked[:, ELEMENT]).tolist():
            for element in smallest[smallest != original.elements[card]]:
                suits = not self.is_gentle or affinity[card, element] >= 0
                if suits and {element, original.elements[card]}.isdisjoint(self._closed):
                    yield card, ELEMENT, element

        for card in np.flatnonzero(~is_locked[:, COPIES]).tolist():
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
        deck = self.original.deck
        card_id = self.original.ids[self.cards[edit]]
        column = self.columns[edit]
        number = float(self.numbers[edit])
        if column == ELEMENT:
            return SetElement(card_id, deck.elements[int(number)])
        if column == COPIES:
            return SetCopies(card_id, int(number))
        return SetValue(card_id, deck.attributes[column], number)

    def untouched(self, chosen: Edits) -> Flags:
        """By edit: whether its cell is yet to be edited."""
        return ~np.isin(self.cells, self.cells[self.required + chosen])

    def may_follow(self, chosen: Edits) -> Flags:
        """By edit: whether the search may add it to those chosen."""
        grid = self.grid(chosen)
        numbers = self.numbers
        lowest, highest = (end[self.cards, self.columns.clip(0)] for end in self._kept.limits(grid))
        keeps_rules = (self.columns < 0) | (lowest <= numbers) & (numbers <= highest)

        copies = grid[self.cards, COPIES]
        sizes = self._element_sizes(grid)
        is_move = self.columns == ELEMENT
        is_recount = self.columns == COPIES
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

    def fills_small_element(self, chosen: Edits) -> Flags:
        """By edit: whether it may follow, and adds to a small element that still lacks cards."""
        grid = self.grid(chosen)
        is_move = self.columns == ELEMENT
        lacks_cards = self._element_sizes(grid) < enough_cards(self.original)
        adds_copy = (self.columns == COPIES) & (self.numbers > grid[self.cards, COPIES])
        elements = np.where(is_move, self.numbers, grid[self.cards, ELEMENT]).astype(int)
        is_needed = np.isin(elements, self.small_elements) & lacks_cards[elements]
        return np.asarray(self.may_follow(chosen) & (is_move | adds_copy) & is_needed)

    def holds(self, chosen: Edits) -> bool:
        """Whether the edited deck is allowed. It may cease to be when an edit is dropped."""
        grid = self.grid(chosen)
        sizes = self._element_sizes(grid)
        smallest = np.minimum(self._smallest_sizes(grid), self._element_sizes(self.grid([])))
        return (
            self.size.low <= sizes.sum() <= self.size.high
            and all(sizes >= smallest)
            and not self._kept.is_broken(grid).any()
        )

    def _element_sizes(self, grid: Floats) -> Floats:
        count = len(self.original.element_sizes)
        return np.bincount(grid[:, ELEMENT].astype(int), grid[:, COPIES], count).astype(float)

    def _smallest_sizes(self, grid: Floats) -> Floats:
        """By element: the fewest cards that it may be left with."""
        sizes = self.original.element_sizes
        deck_size = grid[:, COPIES].sum()
        shrunk: Floats = np.floor(sizes * min(1, deck_size / sizes.sum()))
        return shrunk.clip(1, math.ceil(_SMALLEST_ELEMENT * deck_size / len(sizes)))


def affinities(cards: DistinctCards) -> Floats:
    """[cards, elements]: above 0 if the card is high and low where that element clearly is."""
    clear_leanings = np.trunc(leanings(cards, cards.standings) / LEAD)
    profiles = cards.standings - cards.standings.mean(axis=1, keepdims=True)
    return np.asarray(profiles @ clear_leanings.T)


def open_columns(cards: DistinctCards) -> Flags:
    """By column of a grid: whether edits of its kind are allowed."""
    deck = cards.deck
    kinds = checked_kinds(intent_of(deck).allow)
    has_sets = len(deck.elements) < len(deck)
    values = (cards.on_die > 0) & ("values" in kinds)
    return np.array([*values, "elements" in kinds and has_sets, "copies" in kinds])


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


def locks_of(
    cards: DistinctCards, intent: Intent, locked_by_file: Iterable[Cell] = ()
) -> tuple[Flags, Flags]:
    """By card, whether it is legendary; and by card and column, whether it is locked.

    `locked_by_file` numbers the cards as the deck does, with their copies.
    """
    deck = cards.deck
    names = Names(cards)
    is_legendary = np.zeros(len(cards), bool)
    for typed in intent.legendary:
        is_legendary[list(names.find(typed).cards)] = True
    if is_legendary.all():
        raise input_error(
            "balance.all_legendary",
            "Every card is legendary, so there is nothing to even out. Name fewer.",
        )
    columns = [*deck.attributes, *PARTS]
    is_locked = np.repeat(is_legendary[:, None], len(columns), axis=1)
    for _, _, members, part in map(names.find, intent.lock):
        # No value can be edited alone without changing the total.
        all_of_them = slice(ELEMENT if part == TOTAL else None)
        is_locked[list(members), columns.index(part) if part in columns else all_of_them] = True
    for card, column in locked_by_file:
        is_locked[cards.of_card[card], column] = True
    return is_legendary, is_locked


def broken_rules(deck: Deck) -> list[str]:
    """The rules to keep that are not true.

    Rules and locks that name nothing are refused, and so are rules that contradict each other.
    """
    cards = DistinctCards(deck)
    locks_of(cards, intent_of(deck))
    if not intent_of(deck).keep:
        return []
    kept = Kept(KeptRules(cards).bounds, cards.values.shape)
    if broken := kept.broken_rules(cards.values):
        kept.check_possible()
    return broken
