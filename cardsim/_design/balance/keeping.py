"""What edits must keep true: the designer's rules, and each card's best attribute.

Each comes down to comparisons of two cells. A cell is a place in a table of designs by attributes.
"""

import itertools
import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cardsim._common.errors import InputError, input_error
from cardsim._common.messages import Message
from cardsim._common.text import matching
from cardsim._design.measuring import name_lookup
from cardsim._game.distinct_cards import DistinctCards

Floats = NDArray[np.float64]
Cell = tuple[int, int]
SIGN = re.compile(r"[<>]=?|=>|=<|==?|[≥≤]")
_ZERO = (-1, -1)  # Stands for a cell that always holds 0, to compare a value with a number.
_HAIR = 1e-7  # Less than any step.
_OTHER_SCALE = 2  # Attributes whose ranges differ this much cannot be compared as they are.


class Comparison(NamedTuple):
    """`high` must be at least `slope` times `low`, plus `offset`."""

    high: Cell
    low: Cell
    offset: float
    slope: float = 1
    rule: str | None = None  # As it was typed.


def of_rule(designs: DistinctCards, rule: str) -> list[Comparison]:
    """A name may hold a sign of its own, so each is tried."""
    failure = input_error(
        "balance.not_a_rule",
        "{rule!r} is not a rule that can be kept. Write it like 'Dragon >= Goblin', 'Dragon.speed "
        "> Goblin.speed' or 'Dragon.strength >= 9'.",
        rule=rule,
    )
    for sign in SIGN.finditer(rule):
        try:
            left, right = (
                _side(designs, each) for each in (rule[: sign.start()], rule[sign.end() :])
            )
        except InputError as problem:
            failure = input_error(
                "common.about", "{subject}: {problem}", subject=repr(rule), problem=problem.message
            )
            continue
        return [*_compared(designs, left, sign[0], right, rule)]
    raise failure


class _Side(NamedTuple):
    cards: Sequence[int] = ()
    attribute: int | None = None
    number: float = 0


def _side(designs: DistinctCards, typed: str) -> _Side:
    deck, typed = designs.deck, typed.strip()
    if card := matching(typed, name_lookup.card_names(deck)):
        return _Side(np.flatnonzero(designs.called(card)).tolist())
    if (cell := name_lookup.find_cell(deck, typed)) and cell[1] in deck.attributes:
        return _Side(
            np.flatnonzero(designs.called(cell[0])).tolist(), deck.attributes.index(cell[1])
        )
    if re.fullmatch(r"[-+\d.,]*", typed):
        return _Side(
            number=float(
                name_lookup.exact_number(
                    typed, Message("balance.side_of_rule", "A side that names no card")
                )
            )
        )
    raise (name_lookup.no_such_cell if "." in typed else name_lookup.no_such_card)(deck, typed)


def _compared(
    designs: DistinctCards, left: _Side, sign: str, right: _Side, rule: str
) -> Iterator[Comparison]:
    are_whole = {side.attribute is None for side in (left, right) if side.cards}
    if len(are_whole) != 1:
        raise input_error(
            "balance.not_a_rule",
            "{rule!r} is not a rule that can be kept. Write it like 'Dragon >= Goblin', "
            "'Dragon.speed > Goblin.speed' or 'Dragon.strength >= 9'.",
            rule=rule,
        )
    above, below = bool({">", "≥"} & {*sign}), bool({"<", "≤"} & {*sign})
    orders = [(left, right)] * (not below) + [(right, left)] * (not above)
    lead = _HAIR if sign in "<>" else -_HAIR
    attributes = range(len(designs.deck.attributes)) if True in are_whole else [0]
    for (high, low), each in itertools.product(orders, attributes):
        cells = (
            [(card, each if side.attribute is None else side.attribute) for card in side.cards]
            for side in (high, low)
        )
        for one, other in itertools.product(*(its or [_ZERO] for its in cells)):
            yield Comparison(one, other, low.number - high.number + lead, rule=rule)


def of_best_attributes(designs: DistinctCards) -> Iterator[Comparison]:
    """By the numbers and, where attributes have different scales, by the place in each range too.

    Of equal bests, the first stays one.
    """
    values = designs.values
    lowest, spans = values.min(axis=0), np.ptp(values, axis=0)
    views = [(np.zeros_like(lowest), np.ones_like(spans))]
    if spans.max() > _OTHER_SCALE * spans.min() > 0:
        views.append((lowest, spans))
    for (starts, units), card in itertools.product(views, range(len(designs))):
        places = (values[card] - starts) / units
        best = int(places.argmax())
        for other in {*range(len(places))} - {best}:
            lead = _HAIR if places[other] < places[best] - 4 * _HAIR else -_HAIR
            slope = units[best] / units[other]
            offset = starts[best] - slope * starts[other] + lead
            yield Comparison((card, best), (card, other), offset, slope)


class Kept:
    def __init__(self, comparisons: list[Comparison]) -> None:
        self.comparisons = comparisons
        self._high, self._low = (
            tuple(np.array([each[side] for each in comparisons], int).reshape(-1, 2).T)
            for side in (0, 1)
        )
        self._offsets = np.array([each.offset for each in comparisons])
        self._slopes = np.array([each.slope for each in comparisons])

    def bounds(self, table: Floats) -> tuple[Floats, Floats]:
        """The least and the most that each cell may hold while the others stay as they are."""
        padded = np.vstack([table, np.zeros(table.shape[1])])
        least, most = np.full(padded.shape, -np.inf), np.full(padded.shape, np.inf)
        np.maximum.at(least, self._high, self._slopes * padded[self._low] + self._offsets)
        np.minimum.at(most, self._low, (padded[self._high] - self._offsets) / self._slopes)
        return least[:-1], most[:-1]

    def broken(self, table: Floats) -> list[Comparison]:
        padded = np.vstack([table, np.zeros(table.shape[1])])
        is_broken = padded[self._high] < self._slopes * padded[self._low] + self._offsets
        return [self.comparisons[each] for each in np.flatnonzero(is_broken)]

    def repairs(self, table: Floats, options: Callable[[Cell], list[float]]) -> dict[Cell, float]:
        """The small changes that make every rule true. `options` gives a cell's allowed values."""
        if not (broken := self.broken(table)):
            return {}
        cards = {
            cell[0] for each in self.comparisons if each.rule for cell in (each.high, each.low)
        }
        near = [each for each in self.comparisons if each.high[0] in cards]
        cells = dict.fromkeys(cell for each in near for cell in (each.high, each.low))
        first = {c: [0.0] if c == _ZERO else sorted([table[c], *options(c)]) for c in cells}
        if (left := _narrowed(first, near)) is None:
            raise _conflict(first, near)
        # Cells that break no rule choose first, and so stay as they are if they can.
        involved = {cell for each in broken for cell in (each.high, each.low)}
        for cell in sorted(cells.keys() - {_ZERO}, key=lambda each: (each in involved, each)):
            nearest = min(left[cell], key=lambda value: abs(value - table[cell]))
            left = _narrowed(left | {cell: [nearest]}, near)
            assert left is not None  # Comparisons that each have a solution have one together.
        return {c: left[c][0] for c in cells if c != _ZERO and left[c][0] != table[c]}


def _narrowed(
    options: dict[Cell, list[float]], comparisons: list[Comparison]
) -> dict[Cell, list[float]] | None:
    """Without the values that can be part of no solution; None if there is none."""
    left, size = dict(options), 0
    while size != (size := sum(map(len, left.values()))):
        for high, low, offset, slope, _ in comparisons:
            left[high] = [each for each in left[high] if each >= slope * left[low][0] + offset]
            left[low] = [
                n for n in left[low] if left[high] and left[high][-1] >= slope * n + offset
            ]
            if not left[low]:
                return None
    return left


def _conflict(options: dict[Cell, list[float]], comparisons: list[Comparison]) -> InputError:
    """It names rules that are all needed for the conflict."""
    # With every value open to every cell, only the rules themselves can be at fault.
    known = {value for its in options.values() for value in its}
    known |= {sign * round(each.offset, 6) for each in comparisons for sign in (1, -1)}
    ample = sorted({value + step / 64 for value in known for step in range(-8, 9)})
    anything = {cell: [0.0] if cell == _ZERO else ample for cell in options}
    wording, given = (
        Message(
            "balance.rules_out_of_reach",
            "The rule {rules:and} is not true now, and no allowed edits make it so. Change it, or "
            "allow more: with {bold=True}, a wider {ranges=}, or fewer locks.",
            "The rules {rules:and} cannot hold together within the allowed edits. Change one, or "
            "allow more: with {bold=True}, a wider {ranges=}, or fewer locks.",
        ),
        [each for each in comparisons if each.rule],
    )
    if _narrowed(anything, given) is None:
        wording, options, comparisons = (
            Message(
                "balance.rules_conflict",
                "The rule {rules:and} can never be true. Change it.",
                "The rules {rules:and} cannot hold together. Change or drop one.",
            ),
            anything,
            given,
        )
    for rule in dict.fromkeys(each.rule for each in comparisons):
        others = [each for each in comparisons if each.rule != rule]
        comparisons = others if _narrowed(options, others) is None else comparisons
    rules = [repr(rule) for rule in dict.fromkeys(each.rule for each in comparisons) if rule]
    return InputError(wording.with_values(count=len(rules), rules=rules))
