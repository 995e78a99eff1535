"""Why a card or an element may be strong or weak, read off the deck's list."""

import numpy as np
from numpy.typing import NDArray

from cardsim._common.text import counted, listed
from cardsim._design.measuring.distinct_cards import DistinctCards

# Standings, which run from 0 to 1.
_EXTREME, _NOTABLE, _NOTABLE_IN_ELEMENT = 0.35, 0.04, 0.02
_NOTABLE_SIZE = 1.2
_MOST_BETTERS = 10


def betters(designs: DistinctCards, design: int) -> list[str]:
    """Cards of its element that are lower on no attribute of the die, and higher on some."""
    kin = np.flatnonzero(designs.elements == designs.elements[design])
    leads = (designs.values[kin] - designs.values[design])[:, designs.on_die > 0]
    found = kin[(leads >= 0).all(axis=1) & (leads > 0).any(axis=1)]
    return [designs.cards[each].name for each in found[:_MOST_BETTERS]]


def card_reason(designs: DistinctCards, design: int, direction: int, beaten_by: list[str]) -> str:
    """`direction` is 1 or -1 for a card that is surely above or below even, and otherwise 0."""
    element = int(designs.elements[design])
    causes = _values_cause(designs, designs.standings[design], direction, _NOTABLE, "its")
    if size := _size_cause(designs, element, direction):
        causes.append(f"its element has {size}")
    if beaten_by and direction <= 0:
        causes.append(f"no attribute is higher than that of {listed(beaten_by, 3)}")
    if direction and not causes:
        way = "well" if direction > 0 else "badly"
        causes.append(f"its values are ordinary, but go {way} with those of its element")
    return _sentence(causes or ["its values are ordinary for this deck"])


def element_reason(
    designs: DistinctCards, element: int, direction: int, standings: NDArray[np.float64]
) -> str:
    """`standings` are those of `element_standings`."""
    causes = _values_cause(
        designs, standings[element], direction, _NOTABLE_IN_ELEMENT, "its cards'"
    )
    if size := _size_cause(designs, element, direction):
        causes.insert(0, f"it has {size}")
    if direction and not causes:
        way = "more" if direction > 0 else "less"
        causes.append(f"its values are ordinary overall, but are {way} use where they are placed")
    return _sentence(causes or ["its size and its values are ordinary for this deck"])


def element_standings(designs: DistinctCards) -> NDArray[np.float64]:
    """[elements, attributes]: the mean standing of its cards."""
    sums = np.zeros((len(designs.deck.elements), len(designs.deck.attributes)))
    np.add.at(sums, designs.elements, designs.standings * designs.copies[:, None])
    return np.asarray(sums / designs.element_sizes[:, None])


def character(
    designs: DistinctCards, standings: NDArray[np.float64], side: int, by: float
) -> list[str]:
    """The attributes of the die that stand this far above (1) or below (-1) the middle."""
    leads = side * (standings - 0.5) * (designs.on_die > 0)
    order = np.argsort(-leads, kind="stable")
    return [designs.deck.attributes[each] for each in order if leads[each] >= by]


def _values_cause(
    designs: DistinctCards,
    standings: NDArray[np.float64],
    direction: int,
    notable: float,
    whose: str,
) -> list[str]:
    overall = float(standings @ designs.on_die)
    side = 1 if overall > 0.5 else -1
    if abs(overall - 0.5) < notable or side == -direction:
        return []
    cause = f"{whose} values beat {overall:.0%} of the deck's on average"
    if extremes := character(designs, standings, side, _EXTREME):
        cause += f", and are among the {'highest' if side > 0 else 'lowest'} in {listed(extremes)}"
    return [cause]


def _size_cause(designs: DistinctCards, element: int, direction: int) -> str:
    sizes = designs.element_sizes
    size, usual = int(sizes[element]), float(sizes @ sizes / sizes.sum())
    side = (size > usual * _NOTABLE_SIZE) - (size * _NOTABLE_SIZE < usual)
    if side in (0, -direction):
        return ""
    ease = "easier" if side > 0 else "harder"
    return (
        f"{counted(size, 'card')} where the average card's has {usual:.0f}, "
        f"so sets are {ease} to make"
    )


def _sentence(causes: list[str]) -> str:
    text = "; ".join(causes)
    return f"{text[0].upper()}{text[1:]}."
