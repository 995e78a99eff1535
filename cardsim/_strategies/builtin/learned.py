"""The strategy that plays a trained policy."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from cardsim._engine.scalar.situations import SITUATIONS
from cardsim._game.deck import Deck
from cardsim._game.rules import Rules
from cardsim._strategies.builtin.policy import FEATURES, SHAPE, Policy
from cardsim._strategies.builtin.trained import Trained


class Learned(Policy, Trained):
    """A policy trained by self-play with `cardsim train`, once for each mode of the game."""

    shared = (*Policy.shared, "by_mode")

    def prepare(self, deck: Deck, rules: Rules, players: int) -> None:
        super().prepare(deck, rules, players)
        self.weights = self.weights_for(rules.mode)

    @staticmethod
    def file_kind() -> str:
        return "policy"

    @staticmethod
    def weights_from(data: Any) -> NDArray[np.float64]:
        rows = [[data[situation][name] for name in FEATURES] for situation in SITUATIONS]
        weights = np.array(rows, np.float64).reshape(SHAPE)
        # Bounded, so that no score can overflow and leave no move the best.
        if not (np.abs(weights) < 1e100).all():
            raise ValueError
        return weights

    @staticmethod
    def weights_as_data(weights: NDArray[np.float64]) -> Any:
        rows = (dict(zip(FEATURES, row, strict=True)) for row in weights.tolist())
        return dict(zip(SITUATIONS, rows, strict=True))
