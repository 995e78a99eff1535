"""The designer's limits on values: each attribute's scale, and what edits must keep true.

A scale is a range, a step and the largest change. What is kept is the designer's rules, and each
card's best attribute. Both come down to comparisons of two cells, in a grid of distinct cards by
attributes.
"""

import itertools
import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from cardsim._common.errors import InputError, input_error
from cardsim._common.messages import Message
from cardsim._common.text import matching
from cardsim._design import name_lookup
from cardsim._game.cards import decimal_places
from cardsim._game.deck import Deck, intent_of
from cardsim._game.distinct_cards import DistinctCards
from cardsim._game.intent import Intent
from cardsim._measure.estimates import Floats

# A value this many interquartile ranges beyond a quartile does not widen the default range.
_FAR_OUT = 3
# Nor, among many cards, does one that leads the next by more than this part of the others' range.
_LONE_LEAD, _MANY_CARDS = Decimal("0.25"), 12
_MOST_STEPS, _SAMPLED_STEPS = 24, 9
_GENTLE_CHANGE = Decimal("0.3")  # Of an attribute's range.

Cell = tuple[int, int]  # A card and a column.
Choices = dict[Cell, list[float]]  # The values that each cell may hold, lowest first.
SIGN = re.compile(r"[<>]=?|=>|=<|==?|[≥≤]")
ZERO = (-1, -1)  # Stands for a cell that always holds 0, to compare a value with a number.
_HAIR = 1e-7  # Less than any step.
_OTHER_SCALE = 2  # Attributes whose ranges differ this much cannot be compared as they are.


class Scale(NamedTuple):
    """An attribute's values go from `low` to `high` in steps."""

    low: Decimal
    high: Decimal
    step: Decimal
    max_change: Decimal | None
    is_strict: bool  # If not, a value outside may come nearer without getting in.

    def described(self) -> Message:
        steps = Message("balance.in_steps", "in steps of {step}", step=self.step)
        values = {"low": self.low, "high": self.high, "steps": None if self.step == 1 else steps}
        if self.max_change:
            return Message(
                "balance.scale_with_limit",
                "{low} to {high} {steps}, moving by {most} at most",
                most=self.max_change,
                **values,
            )
        return Message("balance.scale", "{low} to {high} {steps}", **values)

    def doubled(self) -> "Scale":
        """With edits up to twice as large."""
        return self._replace(max_change=self.max_change and 2 * self.max_change)

    def steps_to_try(self, values: Floats, thresholds: set[float]) -> set[int]:
        """Counted from `low`: all of a short scale, or a sample of a long one and of the deck's
        `values`; and those on either side of each threshold."""
        low, step = float(self.low), float(self.step)
        last = math.floor((self.high - self.low) / self.step)
        steps = set(range(min(last, _MOST_STEPS) + 1))
        if last > _MOST_STEPS:
            fractions = np.linspace(0, 1, _SAMPLED_STEPS)
            sample = np.r_[last * fractions, (np.quantile(values, fractions) - low) / step]
            steps = set(map(round, sample.clip(0, last)))
        return steps | {
            round((threshold - low) / step) + side
            for threshold in thresholds
            for side in (-1, 0, 1)
        }

    def reachable(self, old: Decimal, steps: set[int]) -> list[float]:
        """The values that may replace `old`: at these steps, and at or halfway to the limit."""
        low, high, step, max_change, is_strict = self
        lowest, highest = (low, high) if is_strict else (min(low, old), max(high, old))
        if max_change:
            lowest, highest = max(lowest, old - max_change), min(highest, old + max_change)
            for change in (max_change, max_change / 2):
                down, up = (old - change - low) / step, (old + change - low) / step
                steps = steps | {math.ceil(down), math.floor(up)}
        values = (low + step * count for count in sorted(steps))
        return [float(new) for new in values if lowest <= new <= highest and new != old]


def scales_of(deck: Deck, intent: Intent) -> dict[str, Scale]:
    ranges, steps, max_changes = (
        _by_attribute(deck, given) for given in (intent.range, intent.step, intent.max_change)
    )
    scales = {}
    for column, name in enumerate(deck.attributes):
        values = sorted(card.values[column] for card in set(deck.cards))
        has_range = ranges[name] is not None
        low, high = _checked_range(ranges[name], name) if has_range else _usual_range(values)

        what = Message("balance.the_step", "The step of {attribute}", attribute=name)
        step = _positive(steps[name], what) or _common_step({*values, low, high})
        if not has_range:
            low = math.ceil(low / step) * step

        what = Message(
            "balance.the_largest_change", "The largest change of {attribute}", attribute=name
        )
        max_change = _positive(max_changes[name], what)
        if not (max_change or intent.bold):
            max_change = max(step, _GENTLE_CHANGE * (high - low) // step * step)
        scales[name] = Scale(low, high, step, max_change, has_range)
    return scales


def _by_attribute(deck: Deck, given: object) -> dict[str, object]:
    """One setting is for every attribute. So, in a mapping, is the setting whose name is empty."""
    named = dict(given) if isinstance(given, Mapping) else {"": given}
    settings = dict.fromkeys(deck.attributes, named.pop("", None))
    for typed, setting in named.items():
        if (name := matching(str(typed), deck.attributes)) is None:
            raise name_lookup.no_such_attribute(deck, str(typed))
        settings[name] = setting
    return settings


def _usual_range(ordered: list[Decimal]) -> tuple[Decimal, Decimal]:
    """From the lowest value to the highest, without any that are far from the rest."""
    lower, upper = ordered[len(ordered) // 4], ordered[len(ordered) * 3 // 4]
    if fence := _FAR_OUT * (upper - lower):
        ordered = [value for value in ordered if lower - fence <= value <= upper + fence]
    low, high = ordered[0], ordered[-1]
    if len(ordered) >= _MANY_CARDS:
        next_low, next_high = ordered[1], ordered[-2]
        lead = _LONE_LEAD * (next_high - next_low)
        if 0 < lead < next_low - low:
            low = next_low
        if 0 < lead < high - next_high:
            high = next_high
    return low, high


def _checked_range(given: object, name: str) -> tuple[Decimal, Decimal]:
    ends = given.split("..") if isinstance(given, str) else given
    if not isinstance(ends, list | tuple) or len(ends) != 2:
        raise input_error(
            "balance.range_needs_two_ends",
            "The range of {attribute} needs two ends, such as 1..10, not {given}.",
            attribute=name,
            given=repr(given),
        )
    what = Message("balance.end_of_range", "Each end of the range of {attribute}", attribute=name)
    low, high = (name_lookup.exact_number(end, what) for end in ends)
    if low > high:
        raise input_error(
            "balance.range_backwards",
            "The range of {attribute} must go from low to high, not {given}.",
            attribute=name,
            given=repr(given),
        )
    return low, high


def _positive(given: object, what: Message) -> Decimal | None:
    if given is None:
        return None
    if (number := name_lookup.exact_number(given, what)) <= 0:
        raise input_error(
            "balance.not_positive",
            "{what} must be above 0, not {given}.",
            what=what,
            given=repr(given),
        )
    return number


def _common_step(values: set[Decimal]) -> Decimal:
    """The largest that all the values are multiples of."""
    to_whole = 10 ** max(map(decimal_places, values))
    return Decimal(math.gcd(*(int(value * to_whole) for value in values)) or 1) / Decimal(to_whole)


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
    return [
        comparison for rule in intent_of(cards.deck).keep for comparison in _parsed(cards, rule)
    ]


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
