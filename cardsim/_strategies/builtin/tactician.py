"""The best hand-written strategy, which is also how search expects the game to be played."""

import numpy as np
from numpy.typing import NDArray

from cardsim._engine.scalar.legal import sum_of
from cardsim._engine.scalar.state import as_state
from cardsim._game.deck import Deck
from cardsim._game.rules import Rules
from cardsim._strategies.api.base import CompiledStrategy
from cardsim._strategies.api.compiled_view import CompiledView
from cardsim._strategies.api.parameters import parameter
from cardsim._strategies.builtin.hands import (
    FAR,
    highest_lay,
    least_useful_slot,
    rivals_in,
    smallest_lay,
)
from cardsim._strategies.builtin.odds import odds_of


class Tactician(CompiledStrategy):
    """Leads one cheap card of its strongest element and keeps the rest in reserve, raises only as
    far as it must, banks its reserve when left alone, and folds its least useful card. With a weak
    hand it leads junk instead, and more readily in the full game, where there is time to wait.
    """

    counts_cards = False
    shared = ("weak_below",)
    weak_below: NDArray[np.int64]

    nerve: float = parameter(
        0.85, low=0, high=10, help="A best set under this many times the usual one is weak."
    )
    full_nerve: float = parameter(1.0, low=0, high=10, help="The same, in the full game.")
    kinship: float = parameter(
        0.6, low=0, high=10, help="What each card of its element adds to a card's use, in cards."
    )

    def prepare(self, deck: Deck, rules: Rules, players: int) -> None:
        odds = odds_of(deck, rules.hand_size)
        nerve = self.full_nerve if rules.mode == "full" else self.nerve
        self.weak_below = (
            odds.typical_best * np.where(odds.typical_best < 0, 2 - nerve, nerve)
        ).astype(np.int64)
        self.kin_worth = int(odds.typical_worth * self.kinship)

    def choose(self, view: CompiledView) -> int:
        state = as_state(view)
        if state.offer.lay_count == 0:
            return view.first_fold + least_useful_slot(state, self.kin_worth)
        strongest = highest_lay(state)
        if rivals_in(state) == 0:
            return strongest
        if view.opens and sum_of(state.offer, strongest) < self.weak_below[state.face]:
            return 1 << least_useful_slot(state, self.kin_worth)
        if state.setup.laps_one:
            return strongest
        if view.opens:
            return smallest_lay(state, strongest, -FAR)
        # A tie is a toss of a coin, so it is settled for only when nothing better is on offer.
        behind = state.target - state.players[state.seat].total
        return smallest_lay(state, strongest, behind, True)
