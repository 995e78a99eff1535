"""Ratios of whole-number sums, with 95% intervals computed over deals.

The games of one deal are correlated, so a deal is the unit of sampling. Everything is kept as
exact sums, which merge to the same figure however a run was cut into chunks.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

Z_95 = 1.959963984540054


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


def by_deal(counts: NDArray[Any], games_per_deal: int) -> NDArray[np.int64]:
    """Sum [..., games] to [..., deals]. A partial last deal counts as a smaller one."""
    sums = counts[..., ::games_per_deal].astype(np.int64)
    for offset in range(1, games_per_deal):
        part = counts[..., offset::games_per_deal]
        sums[..., : part.shape[-1]] += part
    return sums


@dataclass(frozen=True)
class Ratio:
    """The sum of some `part` over the sum of some `whole`, each known deal by deal."""

    deals: int = 0  # Those with any `whole` at all.
    part: int = 0
    whole: int = 0
    part_squares: int = 0
    products: int = 0
    whole_squares: int = 0

    @classmethod
    def of(cls, part: NDArray[np.int64], whole: NDArray[np.int64]) -> Self:
        sums = (part.sum(), whole.sum(), part @ part, part @ whole, whole @ whole)
        return cls(int(np.count_nonzero(whole)), *map(int, sums))

    @classmethod
    def each_of(cls, parts: Iterable[NDArray[np.int64]], whole: NDArray[np.int64]) -> list[Self]:
        """Many parts of one whole, which is mostly the same in every deal."""
        alone, size = cls.of(whole, whole), int(whole[0])
        is_even = (alone.whole, alone.whole_squares) == (size * len(whole), size * alone.whole)
        found = []
        for part in parts:
            total = int(part.sum())
            products = size * total if is_even else int(part @ whole)
            found.append(
                cls(
                    alone.deals, total, alone.whole, int(part @ part), products, alone.whole_squares
                )
            )
        return found

    def __add__(self, other: Self) -> Self:
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return type(self)(*(mine + theirs for mine, theirs in pairs))

    def _scatter(self, centre: Fraction) -> Fraction:
        """The sum over deals of (part - centre * whole) squared."""
        return self.part_squares - 2 * centre * self.products + centre**2 * self.whole_squares

    def share(self, reach: float = Z_95) -> Estimate:
        """For a share of games: Wilson's interval, at the sample size that the deals are worth.

        That size is estimated from how much deals differ. Half an imaginary deal whose games all
        go one way joins the real ones, which keeps the interval honest at 0%, at 100%, with few
        deals and when every deal splits alike. If each deal is one game, it changes nothing.
        `reach` is in standard errors.
        """
        return self._wilson(Fraction(self.whole, self.deals or 1), reach)

    def rate(self) -> Estimate:
        """For a share of things that come many to a deal, such as rounds.

        A whole imaginary deal would swamp these, so Student's t allows for having few deals.
        """
        if self.deals < 2:
            return Estimate(self.part / self.whole if self.whole else math.nan, 0.0, 1.0)
        return self._wilson(Fraction(1), self._student())

    def _wilson(self, clump: Fraction, reach: float) -> Estimate:
        if not self.whole:
            return Estimate(math.nan, 0.0, 1.0)
        share = Fraction(self.part, self.whole)
        if_independent = self.whole * share * (1 - share) + clump / 2
        size = float(self.whole * if_independent / (self._scatter(share) + clump * clump / 2))
        value, pull = float(share), reach * reach / size
        centre = (value + pull / 2) / (1 + pull)
        margin = math.sqrt(pull * (value * (1 - value) + pull / 4)) / (1 + pull)
        low, high = centre - margin, centre + margin
        return Estimate(value, low if share > 0 else 0.0, high if share < 1 else 1.0)

    def mean(self) -> Estimate:
        """For a count per game: Student's interval.

        One imaginary deal that is out by one keeps it from ever having no width.
        """
        value = self.part / self.whole if self.whole else math.nan
        if self.deals < 2:
            return Estimate(value, 0.0, math.inf)
        scatter = self._scatter(Fraction(self.part, self.whole)) + 1
        margin = self._student() * math.sqrt(scatter) / self.whole
        return Estimate(value, max(0.0, value - margin), value + margin)

    def _student(self) -> float:
        """Student's t, with the allowance for estimating the mean from the same deals."""
        from scipy.special import stdtrit

        freedom = self.deals - 1
        return float(stdtrit(freedom, 0.975)) * math.sqrt(self.deals / freedom)
