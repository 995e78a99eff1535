"""Figures and lists as a designer reads them."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from cardsim._analysis.ratios import Estimate
from cardsim._design.measures import Unit

if TYPE_CHECKING:
    import pandas as pd


def listed(words: Sequence[str], most: int = 5) -> str:
    if len(words) > most:
        words = [*words[: most - 1], f"{len(words) - most + 1} others"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def figure(value: float, unit: Unit, signed: bool = False, decimals: int = 2) -> str:
    """A signed share is a difference, and so is in points."""
    if not math.isfinite(value):
        return "unknown"
    number = value if unit == "count" else 100 * value
    text = f"{number:{'+' if signed else ''},.{decimals}f}"
    if signed and not round(number, decimals):
        text = f"{0:.{decimals}f}"
    return text + "%" if unit == "share" and not signed else text


def interval(estimate: Estimate, unit: Unit, signed: bool = False, decimals: int = 2) -> str:
    """Rounded outwards, so that it never looks narrower than it is."""
    steps = 10**decimals * (1 if unit == "count" else 100)
    ends = [
        outwards(round(end * steps, 6)) / steps if math.isfinite(end) else end
        for outwards, end in ((math.floor, estimate.low), (math.ceil, estimate.high))
    ]
    low, high = (figure(end, unit, signed, decimals) for end in ends)
    return f"{low.removesuffix('%')} to {high}"


def decimals_to_show(difference: Estimate, unit: Unit) -> int:
    """Enough that an interval which leaves out zero is seen to."""
    factor = 1 if unit == "count" else 100
    nearest = factor * max(difference.low, -difference.high, abs(difference.value) / 10)
    is_sure = difference.low > 0 or difference.high < 0
    return min(5, max(2, -math.floor(math.log10(nearest)))) if is_sure else 2


def finite(number: float) -> float | None:
    """For JSON, which has no NaN."""
    return number if math.isfinite(number) else None


def estimate_data(estimate: Estimate, name: str = "value") -> dict[str, float | None]:
    return dict(zip((name, "low", "high"), map(finite, estimate), strict=True))


def frame(
    rows: list[dict[str, Any]], index: str | None = None, columns: list[str] | None = None
) -> "pd.DataFrame":
    import pandas as pd

    table = pd.DataFrame(rows, columns=columns if rows or index is None else [index])
    return table if index is None else table.set_index(index)
