"""The order of a deck's tiers, where its designer has not given one."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from decimal import Decimal

from cardsim._common.text import unaccented

# How the usual names begin, weakest first.
_LADDER = (
    "basic, starter, базов, стартов",
    "common, bronze, звичайн, бронз, обычн, häufig, gewöhnlich, común, comum, commun",
    "uncommon, silver, незвичайн, срібн, необычн, ungewöhnlich, poco común, incomum, peu commun",
    "rare, gold, рідкісн, золот, редк, selten, rara, raro",
    "epic, епічн, эпическ, episch, épique",
    "legendar, легендарн, lendári, légendaire",
    "mythi, міфічн, мифическ, mític",
)
_NUMBERED = re.compile(r"(\D*?)(-?\d+(?:\.\d+)?)(\D*)")
# In standings, which run from 0 to 1: more than chance would put between two tiers.
_CLEAR_LEAD = 0.15


def rung(tier: str) -> int | None:
    """Its place among the usual names."""
    name = unaccented(tier).casefold()
    starts = (tuple(unaccented(each).split(", ")) for each in _LADDER)
    return next((place for place, each in enumerate(starts) if name.startswith(each)), None)


def likely_order(tiers: Sequence[str | None], values: Sequence[Sequence[Decimal]]) -> list[str]:
    """From each card's tier and values: by the usual names, by number, or else by the values."""
    if not (names := [*filter(None, dict.fromkeys(tiers))]):
        return []
    columns = [sorted(column) for column in zip(*values, strict=True)]
    standings: dict[str | None, list[float]] = {}
    for tier, its in zip(tiers, values, strict=True):
        places = (
            bisect_left(*each) + bisect_right(*each) for each in zip(columns, its, strict=True)
        )
        standings.setdefault(tier, []).append(sum(places) / (2 * len(tiers) * len(columns)))
    strength = {name: sum(standings[name]) / len(standings[name]) for name in names}
    names.sort(key=strength.__getitem__)
    if None not in map(rung, names):
        return sorted(names, key=lambda name: rung(name) or 0)
    numbers = {name: float(found[2]) for name in names if (found := _NUMBERED.fullmatch(name))}
    if len(numbers) == len(names):
        names.sort(key=numbers.__getitem__)
        # In some games tier 1 is the best.
        return names[::-1] if strength[names[0]] - strength[names[-1]] > _CLEAR_LEAD else names
    return names
