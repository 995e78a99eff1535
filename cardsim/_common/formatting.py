"""Numbers, shares and intervals as people read them. Nothing else formats one."""

import functools
import math
from collections.abc import Iterable
from decimal import Decimal
from typing import Literal, NamedTuple, Self

from .messages import local, said
from .messages.message import is_in_workbench
from .text import plain_number

# A share is shown as a percentage, and points as hundredths without the sign.
Unit = Literal["share", "points", "count"]
# A value, and the low and high ends of its interval.
Interval = Iterable[float]
# As `decimals`, for reading at a glance: one, or none for a count of 100 or more.
BRIEF = None


def exact(value: Decimal) -> str:
    """A card's value, or a sum of values."""
    return local(plain_number(value))


def number_text(value: float) -> str:
    """A card's value as a strategy's view holds it."""
    return exact(Decimal(str(value)))


def _scale(unit: Unit) -> int:
    return 1 if unit == "count" else 100


def _places(value: float, unit: Unit, decimals: int | None) -> int:
    return int(unit != "count" or abs(value) < 100) if decimals is None else decimals


def plain_figure(value: float, unit: Unit) -> str:
    """For a value that was chosen rather than measured: only the decimals that it has."""
    return local(f"{round(_scale(unit) * value, 10):z,g}") + "%" * (unit == "share")


def figure(value: float, unit: Unit, signed: bool = False, decimals: int | None = 2) -> str:
    """A signed share is a difference, and so is in points."""
    if not math.isfinite(value):
        return said("common.unknown", "unknown")
    decimals = _places(value, unit, decimals)
    if unit == "share" and not signed:
        return percent(value, decimals)
    number = _scale(unit) * value
    return local(f"{number:{'+' if signed and round(number, decimals) else ''}z,.{decimals}f}")


def percent(share: float, decimals: int = 1) -> str:
    """A share that is not exactly none or all never prints as if it were."""
    sign = ""
    shown = 100 * share
    smallest = 10.0**-decimals
    if 0 < shown < smallest / 2:
        sign = "<"
        shown = smallest
    elif 0 < 100 - shown < smallest / 2:
        sign = ">"
        shown = 100 - smallest
    return local(f"{sign}{shown:z.{decimals}f}%")


def interval(estimate: Interval, unit: Unit, signed: bool = False, decimals: int | None = 2) -> str:
    """Rounded outwards, so that it never looks narrower than it is."""
    if decimals is BRIEF and not all(map(math.isfinite, estimate)):
        return said("common.too_few_games", "too few games")
    _, *exact_ends = estimate
    ends = []
    for outwards, end in zip((math.floor, math.ceil), exact_ends, strict=True):
        steps = 10 ** _places(end, unit, decimals) * _scale(unit)
        ends.append(outwards(round(end * steps, 6)) / steps if math.isfinite(end) else end)
    low, high = (figure(end, unit, signed, decimals) for end in ends)
    return said("common.range", "{low} to {high}", low=low.removesuffix("%"), high=high)


def decimals_to_part(width: float) -> int:
    """Enough for the ends of an interval of shares to differ by more than their rounding."""
    return next((places for places in range(1, 15) if 100 * width * 10**places > 2), 15)


def decimals_to_show(difference: Interval, unit: Unit) -> int:
    """Enough that an interval which leaves out zero is seen to."""
    value, low, high = difference
    nearest = _scale(unit) * max(low, -high, abs(value) / 10)
    is_sure = low > 0 or high < 0
    return min(5, max(2, -math.floor(math.log10(nearest)))) if is_sure else 2


class Quantity(NamedTuple):
    """A figure among a message's values: `{ties}` is its value, `{ties:interval}` its interval."""

    estimate: Interval
    unit: Unit
    signed: bool = False
    decimals: int | None = 2

    @classmethod
    def exactly(cls, value: float, unit: Unit, decimals: int | None = 2) -> Self:
        """Without an interval. `{tolerance:plain}` gives it as `plain_figure` does."""
        return cls((value, value, value), unit, decimals=decimals)

    @property
    def value(self) -> float:
        value, _, _ = self.estimate
        return value

    def __format__(self, style: str) -> str:
        if style == "plain":
            return plain_figure(self.value, self.unit)
        if style == "whole":
            return figure(self.value, self.unit, self.signed, 0)
        if style == "interval":
            return interval(*self)
        return figure(self.value, self.unit, self.signed, self.decimals)


brief = functools.partial(Quantity, decimals=BRIEF)


def seat_number(seat: int) -> int:
    """A designer counts seats from 1, and a program from 0."""
    return seat + 1 if is_in_workbench() else seat
