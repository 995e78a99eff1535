"""How a figure differs between two runs on the same deals."""

import functools
import math
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from cardsim._common import Quantity, decimals_to_show

from .estimates import Errors, Estimate, student
from .metrics import Figure, Metric

Key = TypeVar("Key", bound=Hashable)


@dataclass(frozen=True)
class Change:
    metric: Metric
    before: Estimate
    after: Estimate
    among: int = 1  # How many changes are looked at together.

    @functools.cached_property
    def difference(self) -> Estimate:
        return self._with_interval(1)

    @functools.cached_property
    def joint_difference(self) -> Estimate:
        """With an interval that holds together with those of all the other changes."""
        return self._with_interval(self.among)

    @property
    def verdict(self) -> str:
        match self.joint_difference.position(0, 0):
            case "above":
                return "higher"
            case "below":
                return "lower"
        could_be_chance = self.difference.low <= 0 <= self.difference.high
        return "no detectable change" if could_be_chance else "unclear"

    @property
    def is_sure(self) -> bool:
        return self.verdict in ("higher", "lower")

    @property
    def shown(self) -> Quantity:
        unit = self.metric.unit
        return Quantity(self.difference, unit, True, decimals_to_show(self.difference, unit))

    def data(self) -> dict[str, object]:
        return {
            "before": self.before.value,
            "after": self.after.value,
            **self.difference.data("difference"),
            "verdict": self.verdict,
        }

    def _with_interval(self, among: int) -> Estimate:
        old = self.before.errors
        new = self.after.errors
        assert old is not None
        assert new is not None
        fewest, most = sorted([len(old.by_block), len(new.by_block)])
        by_block = np.zeros(most)
        by_block[: len(new.by_block)] += new.by_block
        by_block[: len(old.by_block)] -= old.by_block
        margin = student(fewest - 1, among) * math.sqrt(Errors(by_block, old.resolution).variance)
        if self.before.is_root:
            # The roots differ by the squares' difference over their sum, and never by more than
            # the root of that difference.
            margin /= max(self.before.value + self.after.value, math.sqrt(margin))
        value = self.after.value - self.before.value
        largest = math.inf if self.metric.unit == "count" else 1  # No share moves by more than all.
        return Estimate(value, max(value - margin, -largest), min(value + margin, largest))


def changes_between(
    before: Mapping[Key, Figure], after: Mapping[Key, Figure], looks: int = 1
) -> dict[Key, Change]:
    """Of the figures that both have. Each look at a run in progress gives chance another try."""
    shared = [key for key in before if key in after]
    among = len(shared) * looks
    return {key: Change(*before[key], after[key].estimate, among) for key in shared}
