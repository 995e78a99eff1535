"""The games of a run as a sample of deals, from which figures are estimated.

The games come in parts of whole deals, taken one at a time, so no figure needs them all in memory.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from cardsim._common.context import check_cancelled
from cardsim._measure.estimates import Estimate, Ratio
from cardsim._measure.rows import Rows
from cardsim._measure.totals import Count, Totals, histogram, quantile
from cardsim._running.plan import Settings

Counts = NDArray[Any]
# A count for each game, and what it is a part of: by default, one for each game.
Pair = tuple[Counts, Counts | None]
# A number for each game, and which games to take: by default, all.
Numbers = Callable[[Rows], Pair]


@dataclass(frozen=True)
class Sample:
    settings: Settings
    totals: Totals
    parts: Sequence[Rows]

    def ratios(self, pairs: Callable[[Rows], Iterable[Pair]]) -> list[Ratio]:
        totals = None
        for rows in self.parts:
            check_cancelled()
            counts = (Count(part, 1 if whole is None else whole) for part, whole in pairs(rows))
            part = Totals.of({"all": counts}, len(rows["rounds"]), self.settings.games_per_deal)
            totals = totals + part if totals else part
        return totals.ratios("all") if totals else []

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
