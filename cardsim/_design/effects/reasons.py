"""Why a card or an element may be strong or weak, read off the deck's list."""

import numpy as np
from numpy.typing import NDArray

from cardsim._common.formatting import Quantity
from cardsim._common.messages import Message
from cardsim._design.measuring.distinct_cards import DistinctCards

# Standings, which run from 0 to 1.
_EXTREME, _NOTABLE, _NOTABLE_IN_ELEMENT = 0.35, 0.04, 0.02
_NOTABLE_SIZE = 1.2
_MOST_BETTERS = 10

# Codes, by the side: above (1), below (-1) or neither (0).
_Codes = dict[int, Message]
_CARD_VALUES = {
    1: Message(
        "cards.high_values",
        "Its values beat {share} of the deck's on average, and are among the highest in "
        "{attributes:and 5}.",
    ),
    -1: Message(
        "cards.low_values",
        "Its values beat {share} of the deck's on average, and are among the lowest in "
        "{attributes:and 5}.",
    ),
    0: Message("cards.values", "Its values beat {share} of the deck's on average."),
}
_CARD_SIZE = {
    1: Message(
        "cards.in_big_element",
        "Its element has {count:,} cards where the average card's has {usual:.0f}, so sets are "
        "easier to make.",
    ),
    -1: Message(
        "cards.in_small_element",
        "Its element has {count:,} card where the average card's has {usual:.0f}, so sets are "
        "harder to make.",
        "Its element has {count:,} cards where the average card's has {usual:.0f}, so sets are "
        "harder to make.",
    ),
}
_CARD_FIT = {
    1: Message("cards.good_fit", "Its values are ordinary, but go well with those of its element."),
    -1: Message(
        "cards.bad_fit", "Its values are ordinary, but go badly with those of its element."
    ),
    0: Message("cards.ordinary", "Its values are ordinary for this deck."),
}
_ELEMENT_VALUES = {
    1: Message(
        "cards.element_high",
        "Its cards' values beat {share} of the deck's on average, and are among the highest in "
        "{attributes:and 5}.",
    ),
    -1: Message(
        "cards.element_low",
        "Its cards' values beat {share} of the deck's on average, and are among the lowest in "
        "{attributes:and 5}.",
    ),
    0: Message("cards.element_values", "Its cards' values beat {share} of the deck's on average."),
}
_ELEMENT_SIZE = {
    1: Message(
        "cards.big_element",
        "It has {count:,} cards where the average card's has {usual:.0f}, so sets are easier to "
        "make.",
    ),
    -1: Message(
        "cards.small_element",
        "It has {count:,} card where the average card's has {usual:.0f}, so sets are harder to "
        "make.",
        "It has {count:,} cards where the average card's has {usual:.0f}, so sets are harder to "
        "make.",
    ),
}
_ELEMENT_FIT = {
    1: Message(
        "cards.well_placed",
        "Its values are ordinary overall, but are more use where they are placed.",
    ),
    -1: Message(
        "cards.badly_placed",
        "Its values are ordinary overall, but are less use where they are placed.",
    ),
    0: Message("cards.ordinary_element", "Its size and its values are ordinary for this deck."),
}


def betters(designs: DistinctCards, design: int) -> list[str]:
    """Cards of its element that are lower on no attribute of the die, and higher on some."""
    kin = np.flatnonzero(designs.elements == designs.elements[design])
    leads = (designs.values[kin] - designs.values[design])[:, designs.on_die > 0]
    found = kin[(leads >= 0).all(axis=1) & (leads > 0).any(axis=1)]
    return [designs.labels[each] for each in found[:_MOST_BETTERS]]


def card_reason(
    designs: DistinctCards, design: int, direction: int, beaten_by: list[str]
) -> list[Message]:
    """`direction` is 1 or -1 for a card that is surely above or below even, and otherwise 0."""
    element = int(designs.elements[design])
    causes = _values_cause(designs, designs.standings[design], direction, _NOTABLE, _CARD_VALUES)
    causes += _size_cause(designs, element, direction, _CARD_SIZE)
    if beaten_by and direction <= 0:
        causes.append(
            Message(
                "cards.beaten",
                "No attribute is higher than that of {cards:and 3}.",
                cards=beaten_by,
            )
        )
    return causes or [_CARD_FIT[direction]]


def element_reason(
    designs: DistinctCards, element: int, direction: int, standings: NDArray[np.float64]
) -> list[Message]:
    """`standings` are those of `element_standings`."""
    causes = _size_cause(designs, element, direction, _ELEMENT_SIZE) + _values_cause(
        designs, standings[element], direction, _NOTABLE_IN_ELEMENT, _ELEMENT_VALUES
    )
    return causes or [_ELEMENT_FIT[direction]]


def reason_in_tier(designs: DistinctCards, design: int, direction: int) -> list[Message]:
    share, usual = (float(each[design]) for each in _standings_by_tier(designs))
    causes = _size_cause(designs, int(designs.elements[design]), direction, _CARD_SIZE)
    if abs(share - usual) >= _NOTABLE and (share - usual) * direction >= 0:
        shares = {"share": share, "usual": usual}
        values = {name: Quantity.exactly(each, "share", 0) for name, each in shares.items()}
        causes.insert(
            0,
            Message(
                "cards.values_in_tier",
                "Its values beat {share} of the deck's on average, where those of its tier beat "
                "{usual}.",
                **values,
            ),
        )
    return causes or [Message("cards.ordinary_in_tier", "Its values are ordinary for its tier.")]


def element_reason_in_tiers(designs: DistinctCards, element: int, direction: int) -> list[Message]:
    own, usual = _standings_by_tier(designs)
    lead = np.average(own - usual, weights=designs.copies * (designs.elements == element))
    causes = _size_cause(designs, element, direction, _ELEMENT_SIZE)
    if abs(lead) >= _NOTABLE and lead * direction >= 0:
        causes.append(
            Message("cards.element_high_in_tiers", "Its cards' values are high for their tiers.")
            if lead > 0
            else Message("cards.element_low_in_tiers", "Its cards' values are low for their tiers.")
        )
    return causes or [
        Message(
            "cards.ordinary_element_in_tiers",
            "Its size is ordinary, and so are its cards' values for their tiers.",
        )
    ]


def _standings_by_tier(designs: DistinctCards) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """By design: its standing over the whole die, and the mean of its tier's."""
    own, sizes = designs.standings @ designs.on_die, np.bincount(designs.tiers, designs.copies)
    return own, (np.bincount(designs.tiers, own * designs.copies) / sizes.clip(1))[designs.tiers]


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
    codes: _Codes,
) -> list[Message]:
    overall = float(standings @ designs.on_die)
    side = 1 if overall > 0.5 else -1
    if abs(overall - 0.5) < notable or side == -direction:
        return []
    extremes = character(designs, standings, side, _EXTREME)
    share = Quantity.exactly(overall, "share", 0)
    return [codes[side if extremes else 0].with_values(share=share, attributes=extremes)]


def _size_cause(
    designs: DistinctCards, element: int, direction: int, codes: _Codes
) -> list[Message]:
    sizes = designs.element_sizes
    size, usual = int(sizes[element]), float(sizes @ sizes / sizes.sum())
    side = (size > usual * _NOTABLE_SIZE) - (size * _NOTABLE_SIZE < usual)
    return [] if side in (0, -direction) else [codes[side].with_values(count=size, usual=usual)]
