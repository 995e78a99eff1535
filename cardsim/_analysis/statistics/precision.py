"""Deciding how many games make the win shares tight enough.

The run is looked at only at totals worked out from the games so far, so neither cores nor chunks
can change where it stops. It stops on the width of the intervals, never on who is ahead, which
keeps their coverage; and no interval is narrow until many deals have been seen.
"""

import math
import numbers

from cardsim._common.errors import input_error
from cardsim._measure.totals import Totals

_FINEST, _COARSEST = 0.00001, 0.2
_FEWEST_DEALS = 200
# Each stage aims a little past the estimated need, and trusts an estimate only so far.
_OVERSHOOT, _MOST_GROWTH = 1.02, 16


def checked_precision(precision: object) -> float:
    if not (isinstance(precision, numbers.Real) and _FINEST <= float(precision) <= _COARSEST):
        raise input_error(
            "analysis.bad_precision",
            "The precision must be a fraction from {lowest:f} to {highest}, not {given}. For "
            "intervals of 0.2 points either way, give 0.002.",
            lowest=_FINEST,
            highest=_COARSEST,
            given=repr(precision),
        )
    return float(precision)


def half_width(totals: Totals) -> float:
    """The furthest that any win share's interval reaches from it."""
    shares = [ratio.share() for ratio in (*totals.ratios("strategies"), *totals.ratios("seats"))]
    return max(max(share.high - share.value, share.value - share.low) for share in shares)


def deals_needed(totals: Totals | None, precision: float) -> tuple[int, int]:
    """How many deals to have played at the next look, and an estimate of the final number."""
    if totals is None:
        first = max(_FEWEST_DEALS, math.ceil(2 / precision))
        return first, first
    played, excess = totals.deals, half_width(totals) / precision
    if excess <= 1:
        return played, played
    estimate = math.ceil(played * excess * excess * _OVERSHOOT)
    return min(estimate, played * _MOST_GROWTH), estimate
