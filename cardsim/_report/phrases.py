"""Figures as the report's sentences and tables give them."""

import math
from collections.abc import Iterable
from typing import Any

from cardsim._analysis.ratios import Estimate
from cardsim._design.measures import Unit
from cardsim._design.wording import listed

_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth")


def estimate_in(row: dict[str, Any], name: str, prefix: str = "") -> Estimate:
    figures = (row[key] for key in (name, f"{prefix}low", f"{prefix}high"))
    return Estimate(*(math.nan if each is None else each for each in figures))


def number(value: float, unit: Unit, signed: bool = False) -> str:
    """To one decimal. A signed share is a difference, and so is in points."""
    if not math.isfinite(value):
        return "unknown"
    rounded = round(value if unit == "count" else 100 * value, 1) + 0.0
    text = f"{rounded:{'+' if signed and rounded else ''},.1f}".replace("-", "−")
    return text + "%" if unit == "share" and not signed else text


def span(estimate: Estimate, unit: Unit, signed: bool = False) -> str:
    """Rounded outwards, so that it never looks narrower than it is."""
    if not all(map(math.isfinite, estimate)):
        return "too few games"
    steps = 10 if unit == "count" else 1000
    low = number(math.floor(round(estimate.low * steps, 6)) / steps, unit, signed)
    high = number(math.ceil(round(estimate.high * steps, 6)) / steps, unit, signed)
    return f"{low.removesuffix('%')} to {high.removesuffix('%')}"


def stated(estimate: Estimate, unit: Unit, noun: str = "", signed: bool = False) -> str:
    """Such as: 4.2 rounds (4.1 to 4.3)."""
    words = number(estimate.value, unit, signed), noun, f"({span(estimate, unit, signed)})"
    return " ".join(filter(None, words))


def seat_name(seat: int, players: int) -> str:
    return "last" if seat == players - 1 > 1 else _ORDINALS[seat]


def players_listed(counts: Iterable[int]) -> str:
    return f"{listed([str(count) for count in sorted(counts)])} players"
