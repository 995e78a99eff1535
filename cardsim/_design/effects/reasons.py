"""Why a card or an element may be strong or weak, read off the deck's list."""

from collections.abc import Sequence

import numpy as np

from cardsim._common import Floats, Message, Quantity
from cardsim._game import DistinctCards

# A value's standing is the share of the deck that it beats. These are distances from the middle.
_EXTREME = 0.35
_CHARACTER = 0.1
_NOTABLE = 0.04
_NOTABLE_IN_ELEMENT = 0.02
_NOTABLE_SIZE = 1.2
_MOST_BETTERS = 10
_UNLIKE = 4  # Times as far from its tier as the usual card is.

# Sentences by the side: above (1), below (-1) or neither (0).
BySide = dict[int, Message]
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
        "Its element has {count:,} cards against a usual {usual:.0f}, so sets are easier to make.",
    ),
    -1: Message(
        "cards.in_small_element",
        "Its element has {count:,} card against a usual {usual:.0f}, so sets are harder to make.",
        "Its element has {count:,} cards against a usual {usual:.0f}, so sets are harder to make.",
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
        "It has {count:,} cards against a usual {usual:.0f}, so sets are easier to make.",
    ),
    -1: Message(
        "cards.small_element",
        "It has {count:,} card against a usual {usual:.0f}, so sets are harder to make.",
        "It has {count:,} cards against a usual {usual:.0f}, so sets are harder to make.",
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


def misplaced(distinct: DistinctCards, ignored: Sequence[int] = ()) -> dict[int, tuple[int, int]]:
    """By each card whose numbers are unlike its tier's and like a far one's: those two tiers."""
    weights = np.where(np.isin(range(len(distinct.on_die)), ignored), 0, distinct.on_die)
    overall = distinct.standings @ weights
    count = len(distinct.deck.tiers)
    if count < 2:
        return {}
    usual = np.array([np.median(overall[distinct.tiers == tier]) for tier in range(count)])
    leads = overall - usual[distinct.tiers.clip(max=count - 1)]
    found = {}
    for card, tier in enumerate(distinct.tiers.tolist()):
        like = int(abs(usual - overall[card]).argmin())
        is_far = tier < count and abs(like - tier) >= min(2, count - 1)
        if is_far and abs(leads[card]) > _UNLIKE * np.median(abs(leads)):
            found[card] = tier, like
    return found


class Reasons:
    """A `direction` is 1 or -1 for what is surely above or below even, and otherwise 0.

    A cause that points the other way is left unsaid.
    """

    def __init__(self, distinct: DistinctCards) -> None:
        self._distinct = distinct
        copies = distinct.copies
        self._overall = distinct.standings @ distinct.on_die  # By card: over the whole die.
        tier_sizes = np.bincount(distinct.tiers, copies).clip(1)
        tier_means = np.bincount(distinct.tiers, self._overall * copies) / tier_sizes
        self._usual_in_tier = tier_means[distinct.tiers]
        # [elements, attributes]: the mean standing of its cards.
        self._of_elements = np.zeros((len(distinct.element_sizes), len(distinct.on_die)))
        np.add.at(self._of_elements, distinct.elements, distinct.standings * copies[:, None])
        self._of_elements /= distinct.element_sizes[:, None]

    def betters(self, card: int) -> list[str]:
        """Cards of its element that are lower on no attribute of the die, and higher on some."""
        distinct = self._distinct
        kin = np.flatnonzero(distinct.elements == distinct.elements[card])
        leads = (distinct.values[kin] - distinct.values[card])[:, distinct.on_die > 0]
        betters = kin[(leads >= 0).all(axis=1) & (leads > 0).any(axis=1)]
        return [distinct.labels[better] for better in betters[:_MOST_BETTERS]]

    def character(self, element: int, side: int) -> list[str]:
        """The attributes in which its cards are high (1) or low (-1)."""
        return self._standing_out(self._of_elements[element], side, _CHARACTER)

    def of_card(self, card: int, direction: int) -> list[Message]:
        causes = self._values(self._distinct.standings[card], direction, _NOTABLE, _CARD_VALUES)
        causes += self._size(self._distinct.elements[card], direction, _CARD_SIZE)
        if direction <= 0 and (betters := self.betters(card)):
            causes.append(
                Message(
                    "cards.beaten",
                    "No attribute is higher than that of {cards:and 3}.",
                    cards=betters,
                )
            )
        return causes or [_CARD_FIT[direction]]

    def of_element(self, element: int, direction: int) -> list[Message]:
        causes = self._size(element, direction, _ELEMENT_SIZE)
        standings = self._of_elements[element]
        causes += self._values(standings, direction, _NOTABLE_IN_ELEMENT, _ELEMENT_VALUES)
        return causes or [_ELEMENT_FIT[direction]]

    def of_card_in_tier(self, card: int, direction: int) -> list[Message]:
        share = self._overall[card]
        usual = self._usual_in_tier[card]
        causes = []
        if abs(share - usual) >= _NOTABLE and (share - usual) * direction >= 0:
            causes.append(
                Message(
                    "cards.values_in_tier",
                    "Its values beat {share} of the deck's on average, where those of its tier "
                    "beat {usual}.",
                    share=Quantity.exactly(share, "share", 0),
                    usual=Quantity.exactly(usual, "share", 0),
                )
            )
        causes += self._size(self._distinct.elements[card], direction, _CARD_SIZE)
        return causes or [
            Message("cards.ordinary_in_tier", "Its values are ordinary for its tier.")
        ]

    def of_element_in_tiers(self, element: int, direction: int) -> list[Message]:
        members = self._distinct.copies * (self._distinct.elements == element)
        lead = np.average(self._overall - self._usual_in_tier, weights=members)
        causes = self._size(element, direction, _ELEMENT_SIZE)
        if lead >= _NOTABLE and direction >= 0:
            causes.append(
                Message(
                    "cards.element_high_in_tiers", "Its cards' values are high for their tiers."
                )
            )
        if lead <= -_NOTABLE and direction <= 0:
            causes.append(
                Message("cards.element_low_in_tiers", "Its cards' values are low for their tiers.")
            )
        ordinary = Message(
            "cards.ordinary_element_in_tiers",
            "Its size is ordinary, and so are its cards' values for their tiers.",
        )
        return causes or [ordinary]

    def _standing_out(self, standings: Floats, side: int, distance: float) -> list[str]:
        """The attributes of the die that stand this far above or below the middle."""
        leads = side * (standings - 0.5) * (self._distinct.on_die > 0)
        names = self._distinct.deck.attributes
        order = np.argsort(-leads, kind="stable")
        return [names[attribute] for attribute in order if leads[attribute] >= distance]

    def _values(
        self, standings: Floats, direction: int, notable: float, wordings: BySide
    ) -> list[Message]:
        overall = float(standings @ self._distinct.on_die)
        side = 1 if overall > 0.5 else -1
        if abs(overall - 0.5) < notable or side == -direction:
            return []
        extremes = self._standing_out(standings, side, _EXTREME)
        share = Quantity.exactly(overall, "share", 0)
        return [wordings[side if extremes else 0].with_values(share=share, attributes=extremes)]

    def _size(self, element: int, direction: int, wordings: BySide) -> list[Message]:
        sizes = self._distinct.element_sizes
        size = int(sizes[element])
        usual = float(sizes @ sizes / sizes.sum())
        if size > usual * _NOTABLE_SIZE and direction >= 0:
            return [wordings[1].with_values(count=size, usual=usual)]
        if size * _NOTABLE_SIZE < usual and direction <= 0:
            return [wordings[-1].with_values(count=size, usual=usual)]
        return []
