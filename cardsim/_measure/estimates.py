"""Figures with 95% intervals, and what can surely be said of one.

The games of one deal are correlated, so a deal is the unit of sampling.
"""

import functools
import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Literal, NamedTuple, Self

import numpy as np

from cardsim._common import Floats, Numbers

Z_95 = 1.959963984540054
Position = Literal["below", "within", "above", "unclear"]


class Errors(NamedTuple):
    """How chance moves a figure.

    Deals are summed in blocks. Two runs of one seed have the same deals in each block, so their
    errors can be subtracted, which gives a much tighter interval for their difference.
    """

    by_block: Floats  # To first order, each block's part in the error.
    resolution: float  # What one game could change. It keeps an interval from having no width.

    @property
    def variance(self) -> float:
        blocks = len(self.by_block)
        return float(self.by_block @ self.by_block) * blocks / (blocks - 1) + self.resolution**2

    def margin(self, among: int = 1) -> float:
        """For one of `among` intervals that all hold together 95% of the time."""
        return student(len(self.by_block) - 1, among) * math.sqrt(self.variance)


@dataclass(frozen=True)
class Estimate:
    """It unpacks as its value and the two ends of its interval."""

    value: float
    low: float
    high: float
    errors: Errors | None = field(default=None, compare=False, repr=False)
    is_root: bool = False  # If so, the errors are those of its square.

    @classmethod
    def around(cls, value: float, errors: Errors, among: int = 1) -> Self:
        margin = errors.margin(among)
        return cls(value, value - margin, value + margin, errors)

    def __iter__(self) -> Iterator[float]:
        return iter((self.value, self.low, self.high))

    def jointly(self, among: int) -> "Estimate":
        """With one of `among` intervals that all hold together 95% of the time."""
        assert self.errors is not None
        return self.around(self.value, self.errors, among)

    def less(self, amount: float) -> Self:
        return replace(
            self, value=self.value - amount, low=self.low - amount, high=self.high - amount
        )

    def times(self, factor: float) -> "Estimate":
        """For a factor above 0."""
        errors = self.errors and Errors(
            self.errors.by_block * factor, self.errors.resolution * factor
        )
        return Estimate(self.value * factor, self.low * factor, self.high * factor, errors)

    def position(self, low: float, high: float) -> Position:
        """Where the true value surely lies, against this range. Every verdict comes from here."""
        if self.high < low:
            return "below"
        if self.low > high:
            return "above"
        return "within" if low <= self.low and self.high <= high else "unclear"

    def data(self, name: str = "value", prefix: str = "") -> dict[str, float]:
        return {name: self.value, f"{prefix}low": self.low, f"{prefix}high": self.high}


UNKNOWN = Estimate(math.nan, -math.inf, math.inf)


@dataclass(frozen=True)
class Ratio:
    """The sum of some `part` over the sum of some `whole`, each known deal by deal."""

    deals: int = 0  # Those with any `whole` at all.
    part: int = 0
    whole: int = 0
    part_squares: int = 0
    products: int = 0
    whole_squares: int = 0
    errors: Errors | None = field(default=None, compare=False)

    @classmethod
    def of(cls, part: Numbers, whole: Numbers) -> Self:
        """From the sums of each deal."""
        return cls(*moments_of(part, whole))  # type: ignore[arg-type]

    @property
    def value(self) -> float:
        return self.part / self.whole if self.whole else math.nan

    def share(self, z: float = Z_95) -> Estimate:
        """For a share of games: Wilson's interval, at the sample size that the deals are worth.

        That size is estimated from how much deals differ. Half an imaginary deal whose games all
        go one way joins the real ones, which keeps the interval honest at 0%, at 100%, with few
        deals and when every deal splits alike. If each deal is one game, it changes nothing.
        """
        return self._wilson(Fraction(self.whole, self.deals or 1), z)

    def rate(self) -> Estimate:
        """For a share of things that come many to a deal, such as rounds.

        A whole imaginary deal would swamp these, so Student's t allows for having few deals.
        """
        if self.deals < 2:
            return Estimate(self.value, 0.0, 1.0, self.errors)
        return self._wilson(Fraction(1), self._student())

    def mean(self) -> Estimate:
        """For a count per game: Student's interval.

        One imaginary deal that is out by one keeps it from ever having no width.
        """
        if self.deals < 2:
            return Estimate(self.value, 0.0, math.inf, self.errors)
        margin = self._student() * math.sqrt(self._scatter() + 1) / self.whole
        return Estimate(self.value, max(0.0, self.value - margin), self.value + margin, self.errors)

    def _wilson(self, imaginary_whole: Fraction, z: float) -> Estimate:
        if not self.whole:
            return Estimate(math.nan, 0.0, 1.0, self.errors)
        share = Fraction(self.part, self.whole)
        if_independent = self.whole * share * (1 - share) + imaginary_whole / 2
        size = float(self.whole * if_independent / (self._scatter() + imaginary_whole**2 / 2))
        value = float(share)
        pull = z * z / size
        centre = (value + pull / 2) / (1 + pull)
        margin = math.sqrt(pull * (value * (1 - value) + pull / 4)) / (1 + pull)
        low = centre - margin if share > 0 else 0.0
        high = centre + margin if share < 1 else 1.0
        return Estimate(value, low, high, self.errors)

    def _scatter(self) -> Fraction:
        """The sum over deals of (part - value * whole) squared."""
        value = Fraction(self.part, self.whole)
        return self.part_squares - 2 * value * self.products + value**2 * self.whole_squares

    def _student(self) -> float:
        """Student's t, with the allowance for estimating the mean from the same deals."""
        freedom = self.deals - 1
        return student(freedom) * math.sqrt(self.deals / freedom)


def moments_of(part: Numbers, whole: Numbers) -> list[int]:
    """The fields of a `Ratio`, from the sums of each deal."""
    sums = (
        np.count_nonzero(whole),
        part.sum(),
        whole.sum(),
        part @ part,
        part @ whole,
        whole @ whole,
    )
    return [int(total) for total in sums]


@functools.cache
def student(freedom: int, among: int = 1) -> float:
    """In standard errors: the margin that makes `among` intervals all hold 95% of the time."""
    from scipy.special import stdtrit

    return float(stdtrit(freedom, 1 - 0.025 / among))


def joint_z(among: int) -> float:
    """The same, where there are very many deals."""
    from statistics import NormalDist

    return NormalDist().inv_cdf(1 - 0.025 / among)
