"""The order of a deck's tiers, where its designer has not given one."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from decimal import Decimal

from cardsim._common import unaccented

# How the usual names begin, weakest first.
_USUAL_NAMES = (
    "basic, starter, базов, стартов",
    "common, bronze, звичайн, бронз, обычн, häufig, gewöhnlich, común, comum, commun",
    "uncommon, silver, незвичайн, срібн, необычн, ungewöhnlich, poco común, incomum, peu commun",
    "rare, gold, рідкісн, золот, редк, selten, rara, raro",
    "epic, епічн, эпическ, episch, épique",
    "legendar, легендарн, lendári, légendaire",
    "mythi, міфічн, мифическ, mític",
)
_NUMBERED = re.compile(r"(\D*?)(-?\d+(?:\.\d+)?)(\D*)")
# In percentile ranks, from 0 to 1: more than chance would put between two tiers.
_CLEAR_LEAD = 0.15


def usual_rank(tier: str) -> int | None:
    """Its place among the usual names, if it is one of them."""
    name = unaccented(tier).casefold()
    for rank, beginnings in enumerate(_USUAL_NAMES):
        if name.startswith(tuple(unaccented(beginnings).split(", "))):
            return rank
    return None


def likely_order(tiers: Sequence[str | None], values: Sequence[Sequence[Decimal]]) -> list[str]:
    """From each card's tier and values: by the usual names, by number, or else by the values."""
    names = [tier for tier in dict.fromkeys(tiers) if tier]
    if not names:
        return []
    strengths = _strengths(tiers, values)
    names.sort(key=lambda name: strengths[name])
    if None not in map(usual_rank, names):
        return sorted(names, key=lambda name: usual_rank(name) or 0)
    numbers = {name: float(match[2]) for name in names if (match := _NUMBERED.fullmatch(name))}
    if len(numbers) == len(names):
        names.sort(key=lambda name: numbers[name])
        if strengths[names[0]] - strengths[names[-1]] > _CLEAR_LEAD:
            names.reverse()  # In some games tier 1 is the best.
    return names


def _strengths(
    tiers: Sequence[str | None], values: Sequence[Sequence[Decimal]]
) -> dict[str | None, float]:
    """By tier: the mean percentile rank of its cards' values, with equal values counting a half."""
    columns = [sorted(column) for column in zip(*values, strict=True)]
    ranks: dict[str | None, list[float]] = {}
    for tier, card_values in zip(tiers, values, strict=True):
        places = sum(map(bisect_left, columns, card_values)) + sum(
            map(bisect_right, columns, card_values)
        )
        ranks.setdefault(tier, []).append(places / (2 * len(tiers) * len(columns)))
    return {tier: sum(card_ranks) / len(card_ranks) for tier, card_ranks in ranks.items()}
