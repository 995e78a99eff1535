"""Choosing the edits that a forecast likes best: one by one, and then by exchanges."""

from typing import NamedTuple

import numpy as np

from cardsim._design.balance.allowed_edits import AllowedEdits
from cardsim._design.balance.surrogate import Clashes, Floats, Forecast, Numbers
from cardsim._design.measuring.distinct_cards import DistinctCards

# Costs are in shares of the original variance of card effects.
_LEAST_GAIN, _FOR_SIZE = 0.002, 1e-5
_GIVING_UP, _FORBIDDEN, _MISSING_A_TARGET = 0.3, 30.0, 2.0
_EXCHANGES = 4


class Aims(NamedTuple):
    """By guard, in units of what may be given up, counted from the original and with more worse."""

    lowest: Floats
    highest: Floats

    def cost(self, unevenness: Floats | float, guards: Floats, margin: float = 0) -> Floats:
        """`unevenness` is a share of the original variance of card effects.

        `margin` aims inside the bounds, so that a small error does not land outside.
        """
        missed = np.maximum(guards - self.highest + margin, self.lowest - guards).clip(0)
        at_first = np.maximum(-self.highest, self.lowest).clip(0)
        price = np.where(at_first > 0, _MISSING_A_TARGET, _GIVING_UP)
        beyond = (missed - at_first - 1 + 2 * margin).clip(0).sum(axis=-1)
        beyond += np.maximum(unevenness - 1 + 2 * margin, 0)
        return np.asarray(unevenness + missed @ price + _FORBIDDEN * beyond)


class Search:
    def __init__(
        self,
        designs: DistinctCards,
        allowed: AllowedEdits,
        clashes: Clashes,
        forecast: Forecast,
        aims: Aims,
    ) -> None:
        self._allowed, self._clashes, self._forecast, self._aims = allowed, clashes, forecast, aims
        self._elements = designs.elements
        self._weights = designs.copies * allowed.counted / (designs.copies @ allowed.counted)
        self._cells = allowed.designs * designs.values.shape[1] + allowed.attributes
        old = designs.values[allowed.designs, allowed.attributes]
        spans = np.ptp(designs.values, axis=0).clip(1e-9)
        self._size = _FOR_SIZE * (abs(allowed.values - old) / spans[allowed.attributes]).clip(0, 1)

    def best(self, most: int, variance: float, margin: float) -> Numbers:
        """Up to `most` edits, the one that does most first."""
        chosen: list[int] = []
        for _ in range(_EXCHANGES + 1):
            before = list(chosen)
            for edit in before:
                chosen.remove(edit)
                chosen += self._best_addition(chosen, variance, margin)
            while len(chosen) < most and (more := self._best_addition(chosen, variance, margin)):
                chosen += more
            if set(chosen) == set(before):
                break
        ordered: list[int] = []
        while chosen:
            variances = self._after(np.array(ordered, int), np.array(chosen))[0]
            ordered.append(chosen.pop(int(variances.argmin())))
        return np.array(ordered, int)

    def ranked(self, chosen: list[int], variance: float) -> list[int]:
        """For each value not yet edited, its best edit; the most promising first."""
        order = np.argsort(self._costs(chosen, variance, 0)[0], kind="stable")
        order = order[np.sort(np.unique(self._cells[order], return_index=True)[1])]
        return [edit for edit in order.tolist() if self._cells[edit] not in self._cells[chosen]]

    def _best_addition(self, chosen: list[int], variance: float, margin: float) -> list[int]:
        costs, now = self._costs(chosen, variance, margin)
        best = int(costs.argmin())
        return [best] if costs[best] < now - _LEAST_GAIN else []

    def _costs(self, chosen: list[int], variance: float, margin: float) -> tuple[Floats, float]:
        """With each further edit, and with none."""
        edits = np.array(chosen, int)
        variances, guards, variance_now, guards_now = self._after(edits, slice(None))
        costs = self._aims.cost(variances / variance, guards, margin) + self._size
        costs[np.isin(self._cells, self._cells[edits])] = np.inf
        return costs, float(self._aims.cost(variance_now / variance, guards_now, margin))

    def _after(self, edits: Numbers, more: Numbers | slice) -> tuple[Floats, Floats, float, Floats]:
        """The variance and guards if each of `more` alone followed the edits, and if none did."""
        forecast, weights, elements = self._forecast, self._weights, self._elements
        designs, count = self._allowed.designs, elements.max() + 1
        effects = forecast.effects + np.bincount(designs[edits], forecast.own[edits], len(weights))
        effects += np.bincount(elements[designs[edits]], forecast.kin[edits], count)[elements]
        effects -= weights @ effects
        variance = float(weights @ effects**2)
        guards = forecast.guards[edits].sum(axis=0) + forecast.per_clash * self._clashes.total(
            edits
        )

        guards += forecast.correction

        own, kin, card = forecast.own[more], forecast.kin[more], designs[more]
        kin_weight = np.bincount(elements, weights)[elements[card]]
        kin_effect = np.bincount(elements, weights * effects)[elements[card]]
        variances = (
            variance
            + weights[card] * own * (2 * effects[card] + own + 2 * kin)
            + kin * (2 * kin_effect + kin * kin_weight)
            - (weights[card] * own + kin_weight * kin) ** 2
        )
        clashes = self._clashes.added_by(more, edits)[:, None] * forecast.per_clash
        return variances, guards + forecast.guards[more] + clashes, variance, guards
