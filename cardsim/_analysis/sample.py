"""The games of a run as a sample of deals, from which figures are estimated."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cardsim._analysis.ratios import Estimate, Ratio, by_deal
from cardsim._analysis.rows import Rows
from cardsim._analysis.tally import Tally, histogram, quantile
from cardsim._running.plan import Settings

Counts = NDArray[Any]


@dataclass(frozen=True)
class Sample:
    settings: Settings
    tally: Tally
    rows: Rows

    @property
    def games(self) -> Counts:
        """A 1 for every game."""
        return np.ones(self.tally.games, np.int8)

    def ratio(self, part: Counts, whole: Counts | None = None) -> Ratio:
        """`part` and `whole` are counts by game; the whole is by default the games themselves."""
        return self.ratios([part], whole)[0]

    def ratios(self, parts: Any, whole: Counts | None = None) -> list[Ratio]:
        size = self.settings.games_per_deal
        wholes = by_deal(self.games if whole is None else whole, size)
        return [Ratio.of(by_deal(part, size), wholes) for part in parts]

    def quantile(self, numbers: Counts, fraction: float, among: Counts | None = None) -> Estimate:
        """Woodruff's interval: that of the share of games below the quantile, read back as numbers.

        Half a unit is added at each end, since a whole number stands for all that rounds to it.
        """
        counts = histogram(numbers if among is None else numbers[among])
        if not counts:
            return Estimate(math.nan, 0.0, math.inf)
        value = quantile(counts, fraction)
        sides: list[Callable[..., Counts]] = [np.less, np.less_equal]
        below = [side(numbers, value) & (True if among is None else among) for side in sides]
        ratios = self.ratios(below, among)
        # A deal more at each end makes up for reading between so few values.
        margin = max(each.high - each.low for each in map(Ratio.share, ratios)) / 2
        margin += 1 / ratios[0].deals
        return Estimate(value, *_read_back(counts, fraction - margin, fraction + margin))


def _read_back(counts: Counter[int], low: float, high: float) -> tuple[float, float]:
    return (
        max(0.0, math.floor(quantile(counts, low)) - 0.5) if low > 0 else 0.0,
        math.ceil(quantile(counts, high)) + 0.5 if high < 1 else math.inf,
    )
