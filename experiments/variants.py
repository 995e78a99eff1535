"""Three variants of the rules. notebooks/variants.ipynb measures them against the usual game.

cardsim compare --game experiments/variants.py:NextSeatLeads
"""

from collections.abc import Sequence

import cardsim


class NextSeatLeads(cardsim.Game):
    """The seat after the winner leads the next round."""

    def next_leader(self, winner: int) -> int:
        return (winner + 1) % self.players


class WildElement(cardsim.Game):
    """Cards of the deck's last element can be laid with any other element."""

    def go_together(self, cards: Sequence[cardsim.GameCard]) -> bool:
        wild = self.deck.elements[-1]
        return len({card.element for card in cards} - {wild}) <= 1


class WinsTies(cardsim.Game):
    """A card with "wins ties" in the column Ability wins a tie for the player who laid it."""

    def has_the_ability(self, seat: int) -> bool:
        return any(card.columns["Ability"] == "wins ties" for card in self.laid[seat])

    def break_tie(self, tied: list[int]) -> int:
        favoured = [seat for seat in tied if self.has_the_ability(seat)]
        return super().break_tie(favoured or tied)
