"""The order of a deck's tiers, where its designer has not given one."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence

from cardsim._common import unaccented

from .cards import Card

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


def likely_order(cards: Sequence[Card]) -> list[str]:
    """Of their tiers: by the usual names, by number, or else by the cards' values."""
    names = list(dict.fromkeys(card.tier for card in cards if card.tier))
    if not names:
        return []
    strengths = _strengths(cards)
    names.sort(key=lambda name: strengths[name])
    if None not in map(usual_rank, names):
        return sorted(names, key=lambda name: usual_rank(name) or 0)
    numbers = {name: float(match[2]) for name in names if (match := _NUMBERED.fullmatch(name))}
    if len(numbers) == len(names):
        names.sort(key=lambda name: numbers[name])
        if strengths[names[0]] - strengths[names[-1]] > _CLEAR_LEAD:
            names.reverse()  # In some games tier 1 is the best.
    return names


def _strengths(cards: Sequence[Card]) -> dict[str | None, float]:
    """By tier: the mean percentile rank of its cards' values, with equal values counting a half."""
    columns = [sorted(column) for column in zip(*(card.values for card in cards), strict=True)]
    ranks: dict[str | None, list[float]] = {}
    for card in cards:
        below = sum(map(bisect_left, columns, card.values))
        not_above = sum(map(bisect_right, columns, card.values))
        ranks.setdefault(card.tier, []).append(
            (below + not_above) / (2 * len(cards) * len(columns))
        )
    return {tier: sum(card_ranks) / len(card_ranks) for tier, card_ranks in ranks.items()}
