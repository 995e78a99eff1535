"""Choosing the edits that a forecast likes best: one by one, and then by exchanges."""

from collections.abc import Sequence

import numpy as np

from cardsim._design.balance.allowed_edits import COPIES, ELEMENT, AllowedEdits, Floats
from cardsim._design.balance.evenness import Evenness
from cardsim._design.balance.guards import Aims
from cardsim._design.balance.surrogate import Forecast

# Costs are in shares of `variance`, that of the card effects before any edit.
_LEAST_GAIN, _FOR_SIZE = 0.001, 1e-5
# A move changes what a card is, and the more so the higher its tier.
_FOR_MOVING = 0.002
_SHORT_LIST, _WHIM = 3, 0.002
# The guards' wall rises from pass to pass, so that an edit can go in before those that pay for it.
_SLOPES, _LATER_SLOPES = (0.03, 0.1, 0.3, 1, 4, None, None), (0.3, None)


class Search:
    """The `required` edits are made anyway, and are in no list that it takes or gives."""

    def __init__(
        self,
        allowed: AllowedEdits,
        required: list[int],
        forecast: Forecast,
        evenness: Evenness,
        aims: Aims,
        variance: float,
    ) -> None:
        self._allowed, self._required, self._forecast = allowed, required, forecast
        self._evenness, self._aims, self._variance = evenness, aims, variance
        cells = allowed.designs, allowed.parts
        change = (
            abs(allowed.values - allowed.first[cells])
            / np.ptp(allowed.first, axis=0).clip(1e-9)[cells[1]]
        )
        moving = _FOR_MOVING * (1 + evenness.tiers[allowed.designs])
        self._prices = np.where(allowed.parts == ELEMENT, moving, _FOR_SIZE * change.clip(0, 1))

    def best(
        self, most: int, margin: float, start: Sequence[int], whim: np.random.RandomState | None
    ) -> list[int]:
        """Up to `most` edits. `whim` picks among those that are about as good."""
        if whim is not None:
            self._prices = self._prices + _WHIM * whim.random_sample(len(self._prices))
        chosen, aims = list(start), self._aims
        for slope in _LATER_SLOPES if start else _SLOPES:
            before, self._aims = list(chosen), aims._replace(slope=slope)
            for edit in before:
                others = [each for each in chosen if each != edit]
                if self._allowed.holds([*self._required, *others], self._required):
                    chosen = others + self._best_addition(others, margin, [edit])
            while len(chosen) < most and (more := self._best_addition(chosen, margin)):
                chosen += more
            if slope is None and set(chosen) == set(before):
                break
        return min(chosen, list(start), key=lambda each: self.cost(each, margin))

    def in_order(self, edits: list[int], margin: float) -> list[int]:
        """The one that does most first."""
        chosen, ordered = list(edits), list[int]()
        while chosen:
            # With the guards, so that the first few are safe by themselves.
            ordered.append(chosen.pop(int(self.costs(ordered, margin)[chosen].argmin())))
        return ordered

    def neighbours(self, chosen: list[int], margin: float) -> list[list[int]]:
        """For each edit, the list with the next best in its place."""
        self._aims, found = self._aims._replace(slope=_SLOPES[0]), []
        for edit in chosen:
            others = [each for each in chosen if each != edit]
            if self._allowed.holds([*self._required, *others], self._required):
                found.append(others + self._best_addition(others, margin, never=edit))
        return found

    def ranked(self, chosen: list[int]) -> list[int]:
        """For each cell that may yet be edited, its best edit; the most promising first."""
        costs = self.costs(chosen, 0)
        order = np.argsort(costs, kind="stable")[: np.isfinite(costs).sum()]
        firsts = np.unique(self._allowed.cells[order], return_index=True)[1]
        return list(map(int, order[np.sort(firsts)]))

    def _best_addition(
        self, chosen: list[int], margin: float, also: Sequence[int] = (), never: int | None = None
    ) -> list[int]:
        costs = self.costs(chosen, margin)
        if never is not None:
            costs[never] = np.inf
        # By kind, since the rough costs of one kind could all be too low, and crowd out the other.
        order = np.argsort(costs, kind="stable")[: np.isfinite(costs).sum()]
        is_value = self._allowed.parts[order] >= 0
        listed = [*order[is_value][:_SHORT_LIST].tolist(), *order[~is_value][:_SHORT_LIST].tolist()]
        options = [[], *([each] for each in dict.fromkeys([*also, *listed]))]
        return min(
            options, key=lambda more: self.cost([*chosen, *more], margin) + _LEAST_GAIN * len(more)
        )

    def cost(self, chosen: list[int], margin: float | None) -> float:
        """Without a `margin`, the guards are left out."""
        edits = [*self._required, *chosen]
        effects, guards = self._forecast.of(edits)
        unevenness = self._evenness.cost(effects, self._allowed.table(edits)[:, COPIES])
        if margin is None:
            return unevenness / self._variance
        return float(
            self._aims.cost(unevenness / self._variance, guards, margin)
            + self._prices[chosen].sum()
        )

    def guards(self, chosen: list[int]) -> Floats:
        return self._forecast.of([*self._required, *chosen])[1]

    def costs(self, chosen: Sequence[int], margin: float) -> Floats:
        """Roughly, with each further edit."""
        edits = [*self._required, *chosen]
        costs = self._aims.cost(*self._foreseen(edits), margin) + self._prices
        return np.where(self._allowed.may_follow(edits), costs, np.inf)

    def unevenness(self, chosen: Sequence[int]) -> Floats:
        """Roughly, with each further edit, whether or not the search may make it."""
        return self._foreseen([*self._required, *chosen])[0]

    def _foreseen(self, edits: list[int]) -> tuple[Floats, Floats]:
        """The unevenness and the guards if each edit alone followed these."""
        allowed, evenness, cards = self._allowed, self._evenness, self._allowed.designs
        table, (effects, guards) = allowed.table(edits), self._forecast.of(edits)
        copies, elements = table[:, COPIES], table[:, ELEMENT].astype(int)
        outlook, (means, own) = (
            self._forecast.outlook(edits),
            evenness.against_tiers(effects, copies),
        )
        weights, count = copies * allowed.counted, len(allowed.original.element_sizes)
        was, old, new = weights[cards], own[cards], own[cards] + outlook.own
        now = np.where(allowed.parts == COPIES, allowed.values * allowed.counted[cards], was)

        sizes, sums = (np.bincount(elements, each, count) for each in (weights, weights * own))
        home, away = (
            elements[cards],
            np.where(allowed.parts == ELEMENT, allowed.values, 0).astype(int),
        )
        squares = weights @ own**2 + now * new**2 - was * old**2
        squares += outlook.leaving * (
            2 * (sums[home] - was * old) + outlook.leaving * (sizes[home] - was)
        )
        squares += outlook.joining * (2 * sums[away] + outlook.joining * sizes[away])
        tiers = evenness.tiers[cards]
        in_tier = (evenness.sizes(copies)[tiers] + now - was).clip(1)
        drift = (now * new - was * old) / in_tier
        squares -= in_tier * drift**2
        cost = squares / (weights.sum() + now - was).clip(1)
        cost += evenness.crowding(means + drift[:, None] * np.eye(len(means))[tiers])
        cost += evenness.spoiling(own).sum() + evenness.spoiling(new - drift, cards)
        cost -= evenness.spoiling(old, cards)
        return cost / self._variance, guards + outlook.guards
