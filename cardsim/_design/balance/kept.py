"""What edits must keep true: the designer's rules, and by default what each card and element is.

Each comes down to bounds on weighted sums of cells, in a grid of distinct cards by attributes.
"""

import itertools
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np

from cardsim._common import Floats, InputError, input_error, problem_in
from cardsim._game import TOTAL, DistinctCards, Names, Selection, exact_number, intent_of

from .scales import Scale, scales_of

Cell = tuple[int, int]  # A card and a column.
Weights = dict[Cell, float]
_SIGN = re.compile(r"[<>]=?|=>|=<|==?|[≥≤]")
_ON_AVERAGE = re.compile(r"(.+?)\s+(?:is\s+)?(high|low)\s*", re.IGNORECASE)
LEAD = 0.2  # Of an attribute's range: how far a group that is high in it is above the other cards.
_FEWEST_FOR_IDENTITY = 4  # Different cards in an element.
_OTHER_SCALE = 2  # Attributes whose ranges differ this much cannot be compared as they are.
_HAIR = 1e-7  # Less than any step.
_MOST_NODES = 2000  # Of the solver's search. Unlike a limit on time, it gives the same everywhere.


class Bound(NamedTuple):
    """The weighted sum must reach `least`, or pass it if the bound `is_strict`."""

    weights: Weights
    least: float
    is_strict: bool = False
    rule: str = ""  # As it was typed, if the designer typed it.


class KeptRules:
    """The designer's rules to keep: their `bounds`, and the cards and groups that they name."""

    def __init__(self, cards: DistinctCards, scales: Iterable[Scale] = ()) -> None:
        self._cards = cards
        self._names = Names(cards)
        intent = intent_of(cards.deck)
        scales = scales or scales_of(cards.deck, intent).values()
        ends = np.array([(float(scale.low), float(scale.high)) for scale in scales])
        # No edit can widen these, so a rule that is true stays true.
        self._spans = np.ptp(np.vstack([cards.values, ends.T]), axis=0)
        self.named: list[Selection] = []
        self.bounds = [
            bound._replace(rule=rule) for rule in intent.keep for bound in self._parsed(rule)
        ]

    def _parsed(self, rule: str) -> Iterable[Bound]:
        failure = input_error(
            "balance.not_a_rule",
            "{rule!r} is not a rule that can be kept. Write it like 'Dragon >= Goblin', "
            "'Dragon.speed > Goblin.speed', 'Common.total <= 32' or 'Iron.armour is high'.",
            rule=rule,
        )
        # A name may hold a sign of its own, so each is tried.
        readings = [
            (rule[: sign.start()], sign[0], rule[sign.end() :]) for sign in _SIGN.finditer(rule)
        ]
        if words := _ON_AVERAGE.fullmatch(rule):
            readings.append((words[1], words[2].lower(), "0"))
        for before, sign, after in readings:
            try:
                sides = self._side(before), self._side(after)
            except InputError as problem:
                failure = InputError(problem_in(repr(rule), problem.message))
                continue
            named = [side for side in sides if isinstance(side, Selection)]
            parts = {side.part for side in named}
            are_values = parts and parts <= {TOTAL, *self._cards.deck.attributes}
            if sign.isalpha() and are_values and len(named[0].cards) < len(self._cards):
                self.named += named
                return [self._lead(named[0].cards, self._sums(named[0])[0], sign == "high")]
            if not sign.isalpha() and (are_values or parts == {None}):
                self.named += named
                return self._compared(sides[0], sign, sides[1])
        raise failure

    def _side(self, typed: str) -> Selection | float:
        if re.fullmatch(r"[-+\d.,\s]*", typed) and typed.strip() not in self._names.members["name"]:
            return float(exact_number(typed, typed.strip() or "?"))
        return self._names.find(typed)

    def _sums(self, side: Selection) -> list[list[int]]:
        """The columns of each figure that is compared: for a whole card, each attribute."""
        attributes = self._cards.deck.attributes
        if side.part in attributes:
            return [[attributes.index(side.part)]]
        columns = list(range(len(attributes)))
        return [columns] if side.part else [[column] for column in columns]

    def _compared(
        self, left: Selection | float, sign: str, right: Selection | float
    ) -> Iterator[Bound]:
        """Every card of one side against every card of the other. "=" bounds it both ways."""

        def figures(side: Selection | float) -> Iterable[list[tuple[Weights, float]]]:
            """For each figure that is compared: every card's cells, or else the number."""
            if isinstance(side, float):
                return itertools.repeat([({}, side)])
            return [
                [({(card, column): 1 for column in columns}, 0) for card in sorted(side.cards)]
                for columns in self._sums(side)
            ]

        for high, low, opposite_signs in ((left, right, "[<≤]"), (right, left, "[>≥]")):
            if re.search(opposite_signs, sign):
                continue
            for highs, lows in zip(figures(high), figures(low), strict=False):
                for (added, above), (taken, below) in itertools.product(highs, lows):
                    # A card that is above its group is not above itself.
                    if added != taken or len(highs) == len(lows) == 1:
                        weights = Counter(added)
                        weights.subtract(taken)
                        yield Bound(dict(weights), below - above, sign in ("<", ">"))

    def _lead(self, group: frozenset[int], columns: list[int], is_high: bool) -> Bound:
        """That the group's average is well above that of the other cards, or well below."""
        side = 1 if is_high else -1
        count = len(self._cards)
        weights = {
            (card, column): side / (len(group) if card in group else len(group) - count)
            for card in range(count)
            for column in columns
        }
        return Bound(weights, LEAD * float(np.linalg.norm(self._spans[columns])))

    def identities(self) -> list[Bound]:
        """An element that is high or low in an attribute, and not just in all of them, stays so."""
        bounds = []
        for element, by_attribute in enumerate(
            leanings(self._cards, self._cards.values / self._spans.clip(_HAIR))
        ):
            group = frozenset(np.flatnonzero(self._cards.elements == element).tolist())
            for column in np.flatnonzero(abs(by_attribute) >= LEAD).tolist():
                bounds.append(self._lead(group, [column], by_attribute[column] > 0))
        is_broken = Kept(bounds, self._cards.values.shape).is_broken(self._cards.values)
        return list(itertools.compress(bounds, ~is_broken))


def leanings(cards: DistinctCards, places: Floats) -> Floats:
    """[elements, attributes]: its cards' lead over the others, less their lead in all attributes.

    `places` has each value as a part of its attribute's range.
    """
    leads = np.zeros((len(cards.element_sizes), places.shape[1]))
    for element in range(len(leads)):
        is_in = cards.elements == element
        if _FEWEST_FOR_IDENTITY <= is_in.sum() < len(cards):
            leads[element] = places[is_in].mean(axis=0) - places[~is_in].mean(axis=0)
    return np.asarray(leads - leads.mean(axis=1, keepdims=True))


def best_attributes(values: Floats) -> Iterator[Bound]:
    """By the numbers and, where attributes have different scales, by the place in each range too.

    Of equal bests, the first stays one.
    """
    lowest = values.min(axis=0)
    spans = np.ptp(values, axis=0)
    scalings = [(np.zeros_like(lowest), np.ones_like(spans))]
    if spans.max() > _OTHER_SCALE * spans.min() > 0:
        scalings.append((lowest, spans))
    for starts, units in scalings:
        for card, scaled in enumerate((values - starts) / units):
            best = int(scaled.argmax())
            for rival in set(range(len(scaled))) - {best}:
                slope = units[best] / units[rival]
                weights = {(card, best): 1, (card, rival): -slope}
                is_ahead = scaled[rival] < scaled[best] - 4 * _HAIR
                yield Bound(weights, starts[best] - slope * starts[rival], is_ahead)


class Kept:
    """Bounds as a matrix, since a search tests them all at every step.

    A grid that it is given may have further columns after the values.
    """

    def __init__(self, bounds: list[Bound], shape: tuple[int, ...]) -> None:
        from scipy import sparse

        self._shape = shape
        entries = [
            (row, card * shape[1] + column, weight)
            for row, bound in enumerate(bounds)
            for (card, column), weight in bound.weights.items()
            if weight
        ]
        rows, cells, self._weights = np.reshape(entries, (-1, 3)).T
        self._rows = rows.astype(int)
        self._cells = cells.astype(int)
        self.matrix = sparse.csc_array(
            (self._weights, (self._rows, self._cells)), (len(bounds), math.prod(shape))
        )
        self._least = np.array([bound.least for bound in bounds])
        self._is_strict = np.array([bound.is_strict for bound in bounds], bool)
        self._rules = np.array([bound.rule for bound in bounds], object)

    def slack(self, grid: Floats) -> Floats:
        """By bound: how much its sum has to spare."""
        sums = self.matrix @ grid[:, : self._shape[1]].ravel()
        return np.asarray(sums - self._least - np.where(self._is_strict, _HAIR, -_HAIR))

    def is_broken(self, grid: Floats) -> Any:
        return self.slack(grid) < 0

    def broken_rules(self, grid: Floats) -> list[str]:
        return self._rules_behind(self.is_broken(grid))

    def _rules_behind(self, is_chosen: Any) -> list[str]:
        """The designer's rules that these bounds come from, as they were typed."""
        return [rule for rule in dict.fromkeys(self._rules[is_chosen]) if rule]

    def limits(self, grid: Floats) -> tuple[Floats, Floats]:
        """The lowest and the highest that each value may be while the others stay as they are."""
        values = grid[:, : self._shape[1]].ravel()
        ends = values[self._cells] - self.slack(grid)[self._rows] / self._weights
        lowest, highest = np.full((2, len(values)), [[-np.inf], [np.inf]])
        np.maximum.at(lowest, self._cells, np.where(self._weights > 0, ends, -np.inf))
        np.minimum.at(highest, self._cells, np.where(self._weights < 0, ends, np.inf))
        return lowest.reshape(self._shape), highest.reshape(self._shape)

    def check_possible(self) -> None:
        """Refuse rules that no values at all could make true."""
        from scipy.optimize import LinearConstraint, milp

        def can_hold(is_used: Any) -> bool:
            least = np.where(
                is_used & (self._rules != ""), self._least + 1e-5 * self._is_strict, -np.inf
            )
            rules = LinearConstraint(self.matrix, least)
            costs = np.zeros(self.matrix.shape[1])
            return bool(milp(costs, bounds=(-np.inf, np.inf), constraints=rules).success)

        if culprits := self._culprits(can_hold):
            raise input_error(
                "balance.rules_conflict",
                "The rule {rules:and} can never be true. Change it.",
                "The rules {rules:and} cannot hold together. Change or drop one.",
                count=len(culprits),
                rules=culprits,
            )

    def _culprits(self, can_hold: Any) -> list[str]:
        """Rules that are all needed for a conflict, quoted. None if there is no conflict."""
        is_used = np.ones(len(self._rules), bool)
        if can_hold(is_used):
            return []
        for rule in self._rules_behind(is_used):
            if not can_hold(others := is_used & (self._rules != rule)):
                is_used = others
        return list(map(repr, self._rules_behind(is_used)))

    def repairs(self, values: Floats, scales: Mapping[Cell, Scale]) -> dict[Cell, float]:
        """The few small changes that make every rule true. Only cells with a scale may change."""
        if not self.is_broken(values).any():
            return {}
        self.check_possible()
        if (repairs := self._solve(values, scales, True)) is not None:
            return repairs
        culprits = self._culprits(lambda used: self._solve(values, scales, used) is not None)
        raise input_error(
            "balance.rules_out_of_reach",
            "The rule {rules:and} is not true now, and no allowed edits make it so. Change it, or "
            "allow more: a wider {ranges=} or, when balancing, fewer locks or {bold=True}.",
            "The rules {rules:and} cannot hold together within the allowed edits. Change one, or "
            "allow more: a wider {ranges=} or, when balancing, fewer locks or {bold=True}.",
            count=len(culprits),
            rules=culprits,
        )

    def _solve(
        self, values: Floats, scales: Mapping[Cell, Scale], is_used: Any
    ) -> dict[Cell, float] | None:
        """An integer program. For each cell it finds whether that is edited, the step of its scale
        that it is then set to, and how far it moves."""
        from scipy import sparse
        from scipy.optimize import LinearConstraint, milp

        if not scales:
            return None if (self.is_broken(values) & is_used).any() else {}
        cells = [card * self._shape[1] + column for card, column in scales]
        old = values.ravel()[cells]
        count = len(cells)
        reach = [
            (scale.low, scale.step, *scale.steps_from(Decimal(str(value))))
            for scale, value in zip(scales.values(), old, strict=True)
        ]
        low, step, first, last = np.array(reach, float).T
        is_edited, steps, distance = (
            sparse.eye_array(count, 3 * count, k=part * count) for part in range(3)
        )
        change = sparse.diags_array(low - old) @ is_edited + sparse.diags_array(step) @ steps
        # The solver's own tolerance would let a strict bound be only just reached.
        needed = self._is_strict * step.min() / 100 - self.slack(values)
        constraints = [
            LinearConstraint(self.matrix[:, cells] @ change, np.where(is_used, needed, -np.inf)),
            LinearConstraint(steps - sparse.diags_array(first) @ is_edited, 0),
            LinearConstraint(sparse.diags_array(last) @ is_edited - steps, 0),
            LinearConstraint(distance - change, 0),
            LinearConstraint(distance + change, 0),
        ]
        solved = milp(
            np.r_[np.ones(count), np.zeros(count), 1 / (step * (last - first).clip(1))],
            integrality=np.repeat([1, 1, 0], count),
            bounds=(np.repeat([0, -np.inf, 0], count), np.repeat([1, np.inf, np.inf], count)),
            constraints=constraints,
            options={"node_limit": _MOST_NODES, "mip_rel_gap": 0.05},
        )
        if solved.x is None:
            return None
        chosen = zip(scales.items(), *solved.x.round().reshape(3, -1)[:2], strict=True)
        return {cell: scale.at(int(number)) for (cell, scale), is_set, number in chosen if is_set}
