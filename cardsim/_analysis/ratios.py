"""Ratios of whole-number sums, with 95% intervals computed over deals.

The games of one deal are correlated, so a deal is the unit of sampling. Everything is kept as
exact sums, which merge to the same figure however a run was cut into chunks.
"""

import math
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

    def __add__(self, other: Self) -> Self:
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return type(self)(*(mine + theirs for mine, theirs in pairs))

    def _scatter(self, centre: Fraction) -> Fraction:
        """The sum over deals of (part - centre * whole) squared."""
        return self.part_squares - 2 * centre * self.products + centre**2 * self.whole_squares

    def share(self) -> Estimate:
        """For a part that lies between 0 and the whole.

        This is the Agresti-Coull interval carried over to deals: about two imaginary deals with
        all and two with nothing join the real ones. They keep it honest at 0%, at 100%, with few
        deals and when every deal splits the same way, and fade as real deals accumulate.
        """
        if not self.whole:
            return Estimate(math.nan, 0.0, 1.0)
        imaginary, size = Fraction(Z_95**2 / 2), Fraction(self.whole, self.deals)
        whole = self.whole + 2 * imaginary * size
        centre = (self.part + imaginary * size) / whole
        scatter = self._scatter(centre) + imaginary * size**2 * (centre**2 + (1 - centre) ** 2)
        margin = Z_95 * math.sqrt(scatter) / float(whole)
        value = self.part / self.whole
        low, high = min(value, float(centre) - margin), max(value, float(centre) + margin)
        return Estimate(value, max(0.0, low), min(1.0, high))
