"""The games of a run as a sample of deals, from which figures are estimated.

The games come in parts of whole deals, taken one at a time, so no figure needs them all in memory.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cardsim._analysis.statistics.ratios import Estimate, Ratio, by_deal
from cardsim._analysis.statistics.rows import Rows
from cardsim._analysis.statistics.tally import Tally, histogram, quantile
from cardsim._common.context import check_cancelled
from cardsim._running.plan import Settings

Counts = NDArray[Any]
# A count for each game, and what it is a part of: by default, one for each game.
Pair = tuple[Counts, Counts | None]
# A number for each game, and which games to take: by default, all.
Numbers = Callable[[Rows], Pair]


@dataclass(frozen=True)
class Sample:
    settings: Settings
    tally: Tally
    parts: Sequence[Rows]

    def ratios(self, pairs: Callable[[Rows], Iterable[Pair]]) -> list[Ratio]:
        totals: list[Ratio] = []
        for rows in self.parts:
            check_cancelled()
            found = list(self._ratios_in(pairs(rows)))
            totals = [a + b for a, b in zip(totals, found, strict=True)] if totals else found
        return totals

    def _ratios_in(self, pairs: Iterable[Pair]) -> Iterator[Ratio]:
        size, last, wholes = self.settings.games_per_deal, None, None
        for part, whole in pairs:
            if wholes is None or whole is not last:
                last = whole
                wholes = by_deal(np.ones(len(part), np.int8) if whole is None else whole, size)
            yield Ratio.of(by_deal(part, size), wholes)

    def ratio(self, part: str, whole: str | None = None) -> Ratio:
        """Of two columns."""
        return self.ratios(lambda rows: [(rows[part], rows[whole] if whole else None)])[0]

    def histogram(self, numbers: Numbers) -> Counter[int]:
        counts: Counter[int] = Counter()
        for rows in self.parts:
            check_cancelled()
            found, among = numbers(rows)
            counts += histogram(found if among is None else found[among])
        return counts

    def mean_and_quantiles(self, numbers: Numbers, *fractions: float) -> list[Estimate]:
        """A quantile has Woodruff's interval: that of the share of games below it, read back as
        numbers. Each end gains half a unit, as a whole number stands for all that rounds to it.
        """
        counts = self.histogram(numbers)
        if not counts:
            return [Estimate(math.nan, 0.0, math.inf)] * (1 + len(fractions))
        values = [quantile(counts, fraction) for fraction in fractions]

        def pairs(rows: Rows) -> Iterator[Pair]:
            found, among = numbers(rows)
            parts = [found, *(side for each in values for side in (found < each, found <= each))]
            return ((part if among is None else part * among, among) for part in parts)

        total, *sides = self.ratios(pairs)
        estimates = [total.mean()]
        for index, (fraction, value) in enumerate(zip(fractions, values, strict=True)):
            shares = [side.share() for side in sides[2 * index : 2 * index + 2]]
            # A deal more at each end makes up for reading between so few values.
            margin = max(each.high - each.low for each in shares) / 2 + 1 / total.deals
            estimates.append(
                Estimate(value, *_read_back(counts, fraction - margin, fraction + margin))
            )
        return estimates


def _read_back(counts: Counter[int], low: float, high: float) -> tuple[float, float]:
    return (
        max(0.0, math.floor(quantile(counts, low)) - 0.5) if low > 0 else 0.0,
        math.ceil(quantile(counts, high)) + 0.5 if high < 1 else math.inf,
    )
