"""What edits must keep true: the designer's rules, and each card's best attribute.

Each comes down to comparisons of two cells, in a grid of distinct cards by attributes.
"""

import itertools
import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from cardsim._common.errors import InputError, input_error
from cardsim._common.messages import Message
from cardsim._common.text import matching
from cardsim._design import name_lookup
from cardsim._game.deck import intent_of
from cardsim._game.distinct_cards import DistinctCards
from cardsim._measure.estimates import Floats

Cell = tuple[int, int]  # A card and a column.
Choices = dict[Cell, list[float]]  # The values that each cell may hold, lowest first.
SIGN = re.compile(r"[<>]=?|=>|=<|==?|[≥≤]")
ZERO = (-1, -1)  # Stands for a cell that always holds 0, to compare a value with a number.
_HAIR = 1e-7  # Less than any step.
_OTHER_SCALE = 2  # Attributes whose ranges differ this much cannot be compared as they are.


class Comparison(NamedTuple):
    """The value in `high` must be at least `slope` times that in `low`, plus `offset`."""

    high: Cell
    low: Cell
    offset: float
    slope: float = 1
    rule: str = ""  # As it was typed, if the designer typed it.


def cells_of(comparisons: list[Comparison]) -> set[Cell]:
    return {cell for comparison in comparisons for cell in (comparison.high, comparison.low)}


def as_typed(comparisons: list[Comparison]) -> list[str]:
    """The designer's rules from which these come."""
    return list(dict.fromkeys(comparison.rule for comparison in comparisons if comparison.rule))


def rules_of(cards: DistinctCards) -> list[Comparison]:
    rules = intent_of(cards.deck).keep
    return [comparison for rule in rules for comparison in _parsed(cards, rule)]


class _Side(NamedTuple):
    """Of a rule: a whole card, one value of a card, or a number."""

    kind: str
    # For each attribute that the rule compares: that cell of every card of the name.
    cells: list[list[Cell]]
    number: float = 0


def _parsed(cards: DistinctCards, rule: str) -> Iterator[Comparison]:
    failure = input_error(
        "balance.not_a_rule",
        "{rule!r} is not a rule that can be kept. Write it like 'Dragon >= Goblin', 'Dragon.speed "
        "> Goblin.speed' or 'Dragon.strength >= 9'.",
        rule=rule,
    )
    for sign in SIGN.finditer(rule):  # A name may hold a sign of its own, so each is tried.
        try:
            left, right = _side(cards, rule[: sign.start()]), _side(cards, rule[sign.end() :])
        except InputError as problem:
            failure = input_error(
                "common.about", "{subject}: {problem}", subject=repr(rule), problem=problem.message
            )
            continue
        if {left.kind, right.kind} - {"number"} in ({"card"}, {"value"}):
            return _compared(left, sign[0], right, rule)
    raise failure


def _side(cards: DistinctCards, typed: str) -> _Side:
    deck, typed = cards.deck, typed.strip()

    def cells(name: str, attribute: str) -> list[Cell]:
        column = deck.attributes.index(attribute)
        return [(card, column) for card in np.flatnonzero(cards.called(name)).tolist()]

    if name := matching(typed, name_lookup.card_names(deck)):
        return _Side("card", [cells(name, attribute) for attribute in deck.attributes])
    if (cell := name_lookup.find_cell(deck, typed)) and cell[1] in deck.attributes:
        return _Side("value", [cells(*cell)])
    if re.fullmatch(r"[-+\d.,]*", typed):
        what = Message("balance.side_of_rule", "A side that names no card")
        number = float(name_lookup.exact_number(typed, what))
        return _Side("number", [[ZERO]] * len(deck.attributes), number)
    raise (name_lookup.no_such_cell if "." in typed else name_lookup.no_such_card)(deck, typed)


def _compared(left: _Side, sign: str, right: _Side, rule: str) -> Iterator[Comparison]:
    """With "=", each side is at least the other."""
    lead = _HAIR if sign in ("<", ">") else -_HAIR
    for high, low, opposite_signs in ((left, right, "[<≤]"), (right, left, "[>≥]")):
        if not re.search(opposite_signs, sign):
            for high_cells, low_cells in zip(high.cells, low.cells, strict=False):
                for high_cell, low_cell in itertools.product(high_cells, low_cells):
                    yield Comparison(high_cell, low_cell, low.number - high.number + lead, 1, rule)


def best_attributes(cards: DistinctCards) -> Iterator[Comparison]:
    """By the numbers and, where attributes have different scales, by the place in each range too.

    Of equal bests, the first stays one.
    """
    lowest, spans = cards.values.min(axis=0), np.ptp(cards.values, axis=0)
    scalings = [(np.zeros_like(lowest), np.ones_like(spans))]
    if spans.max() > _OTHER_SCALE * spans.min() > 0:
        scalings.append((lowest, spans))
    for starts, units in scalings:
        for card, scaled in enumerate((cards.values - starts) / units):
            best = int(scaled.argmax())
            for rival in set(range(len(scaled))) - {best}:
                lead = _HAIR if scaled[rival] < scaled[best] - 4 * _HAIR else -_HAIR
                slope = units[best] / units[rival]
                offset = starts[best] - slope * starts[rival] + lead
                yield Comparison((card, best), (card, rival), offset, slope)


class Kept:
    """Comparisons as arrays, since the search tests them all at every step."""

    def __init__(self, comparisons: list[Comparison]) -> None:
        self._comparisons = comparisons
        fields = [(*high, *low, offset, slope) for high, low, offset, slope, _ in comparisons]
        *places, self._offsets, self._slopes = np.reshape(fields, (-1, 6)).T
        self._high, self._low = map(tuple, np.array(places, int).reshape(2, 2, -1))

    def bounds(self, grid: Floats) -> tuple[Floats, Floats]:
        """The lowest and the highest that each cell may hold while the others stay as they are."""
        grid = _with_zero_cell(grid)
        lowest, highest = np.full(grid.shape, -np.inf), np.full(grid.shape, np.inf)
        np.maximum.at(lowest, self._high, self._slopes * grid[self._low] + self._offsets)
        np.minimum.at(highest, self._low, (grid[self._high] - self._offsets) / self._slopes)
        return lowest, highest

    def broken(self, grid: Floats) -> list[Comparison]:
        grid = _with_zero_cell(grid)
        is_broken = grid[self._high] < self._slopes * grid[self._low] + self._offsets
        return list(itertools.compress(self._comparisons, is_broken.tolist()))

    def repairs(
        self, grid: Floats, new_values: Callable[[Cell], Iterable[float]]
    ) -> dict[Cell, float]:
        """The small changes that make every rule true."""
        if not (at_fault := cells_of(self.broken(grid))):
            return {}
        grid = _with_zero_cell(grid)
        rules = [comparison for comparison in self._comparisons if comparison.rule]
        ruled_cards = {card for card, _ in cells_of(rules)}
        relevant = [kept for kept in self._comparisons if kept.high[0] in ruled_cards]
        allowed = {cell: sorted([grid[cell], *new_values(cell)]) for cell in cells_of(relevant)}
        if not (choices := _narrowed(allowed, relevant)):
            raise _conflict(allowed, relevant, rules)
        # Cells that break no rule choose first, and so stay as they are if they can.
        repairs = {}
        for cell in sorted(allowed, key=lambda cell: (cell in at_fault, cell)):
            nearest = min(choices[cell], key=lambda value: abs(value - grid[cell]))
            choices = _narrowed(choices | {cell: [nearest]}, relevant)
            if nearest != grid[cell]:
                repairs[cell] = nearest
        return repairs


def _with_zero_cell(grid: Floats) -> Floats:
    return np.vstack([grid, np.zeros(grid.shape[1])])


def _narrowed(choices: Choices, comparisons: list[Comparison]) -> Choices:
    """Without the values that can be part of no solution. It is empty if there is no solution."""
    before, left = None, dict(choices)
    while left != before:
        before = dict(left)
        for high, low, offset, slope, _ in comparisons:
            lowest, highest = left[low][0], left[high][-1]
            left[high] = [value for value in left[high] if value >= slope * lowest + offset]
            left[low] = [value for value in left[low] if highest >= slope * value + offset]
            if not (left[high] and left[low]):
                return {}
    return left


def _conflict(
    allowed: Choices, comparisons: list[Comparison], rules: list[Comparison]
) -> InputError:
    # With every value open to every cell, only the rules themselves can be at fault.
    landmarks = {sign * round(rule.offset, 6) for rule in rules for sign in (1, -1)}
    any_value = sorted({value + step / 64 for value in landmarks for step in range(-8, 9)})
    unlimited = dict.fromkeys(allowed, any_value) | {ZERO: [0.0]}
    if not _narrowed(unlimited, rules):
        culprits = _culprits(unlimited, rules)
        return input_error(
            "balance.rules_conflict",
            "The rule {rules:and} can never be true. Change it.",
            "The rules {rules:and} cannot hold together. Change or drop one.",
            count=len(culprits),
            rules=culprits,
        )
    culprits = _culprits(allowed, comparisons)
    return input_error(
        "balance.rules_out_of_reach",
        "The rule {rules:and} is not true now, and no allowed edits make it so. Change it, or "
        "allow more: with {bold=True}, a wider {ranges=}, or fewer locks.",
        "The rules {rules:and} cannot hold together within the allowed edits. Change one, or "
        "allow more: with {bold=True}, a wider {ranges=}, or fewer locks.",
        count=len(culprits),
        rules=culprits,
    )


def _culprits(choices: Choices, comparisons: list[Comparison]) -> list[str]:
    """Of comparisons that have no solution: rules that are all needed for the conflict, quoted."""
    for rule in as_typed(comparisons):
        others = [comparison for comparison in comparisons if comparison.rule != rule]
        if not _narrowed(choices, others):
            comparisons = others
    return [repr(rule) for rule in as_typed(comparisons)]
