"""Figures as the report's sentences and tables give them."""

import math
from collections.abc import Iterable
from typing import Any

from cardsim._analysis.statistics.ratios import Estimate
from cardsim._common.formatting import Unit
from cardsim._common.text import listed

_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth")


def estimate_in(row: dict[str, Any], name: str, prefix: str = "") -> Estimate:
    figures = (row[key] for key in (name, f"{prefix}low", f"{prefix}high"))
    return Estimate(*(math.nan if each is None else each for each in figures))


def _decimals(value: float, unit: Unit) -> int:
    return 0 if unit == "count" and abs(value) >= 100 else 1


def number(value: float, unit: Unit, signed: bool = False) -> str:
    """A signed share is a difference, and so is in points."""
    if not math.isfinite(value):
        return "unknown"
    decimals = _decimals(value, unit)
    rounded = round(value if unit == "count" else 100 * value, decimals) + 0.0
    text = f"{rounded:{'+' if signed and rounded else ''},.{decimals}f}".replace("-", "−")
    return text + "%" if unit == "share" and not signed else text


def span(estimate: Estimate, unit: Unit, signed: bool = False) -> str:
    """Rounded outwards, so that it never looks narrower than it is."""
    if not all(map(math.isfinite, estimate)):
        return "too few games"
    ends = []
    for outwards, end in ((math.floor, estimate.low), (math.ceil, estimate.high)):
        steps = 10 ** _decimals(end, unit) * (1 if unit == "count" else 100)
        ends.append(number(outwards(round(end * steps, 6)) / steps, unit, signed).rstrip("%"))
    return " to ".join(ends)


def stated(estimate: Estimate, unit: Unit, noun: str = "", signed: bool = False) -> str:
    """Such as: 4.2 rounds (4.1 to 4.3)."""
    words = number(estimate.value, unit, signed), noun, f"({span(estimate, unit, signed)})"
    return " ".join(filter(None, words))


def seat_name(seat: int, players: int) -> str:
    return "last" if seat == players - 1 > 1 else _ORDINALS[seat]


def players_listed(counts: Iterable[int]) -> str:
    ordered = sorted(counts)
    if 2 < len(ordered) == ordered[-1] - ordered[0] + 1:
        return f"{ordered[0]} to {ordered[-1]} players"
    return f"{listed([str(count) for count in ordered])} players"
