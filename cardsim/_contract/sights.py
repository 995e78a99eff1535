"""The views of several waiting games, copied out of the engine in one call."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cardsim._engine.driver import look_at_games
from cardsim._engine.events import as_seen_by
from cardsim._engine.setups import GameSetup
from cardsim._engine.sight import CLUE_COLUMNS, Sight
from cardsim._engine.structs import address

NOT_COUNTING = "this strategy has counts_cards = False, so nothing is known of where cards are"
NO_HISTORY = "the history is only kept for a strategy that has needs_history = True"


class Sights:
    """A row for each game. Nothing here is hidden from the seat that is to move in it."""

    def __init__(
        self,
        setup: GameSetup,
        states: NDArray[np.int64],
        counting: bool,
        logs: Sequence[NDArray[np.int32]] | None = None,
    ) -> None:
        self.setup, count = setup, len(states)
        self.rows: NDArray[Any] = np.zeros(count, Sight.dtype)
        self._knowledge = None
        knowledge_addresses = [0, 0]
        if counting:
            clues_shape = (count, setup.players, setup.rules.hand_size, CLUE_COLUMNS)
            self._knowledge = (
                np.empty((count, len(setup.deck)), np.int32),
                np.zeros(clues_shape, np.int64),
            )
            knowledge_addresses = [address(part) for part in self._knowledge]
        states = np.ascontiguousarray(states, np.int64)
        look_at_games(address(states), count, address(self.rows), *knowledge_addresses)
        self._logs = None
        if logs is not None:
            seats = self.rows["seat"].tolist()
            self._logs = [as_seen_by(log, seat) for log, seat in zip(logs, seats, strict=True)]

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def knowledge(self) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
        """Each card's possible places [games, cards]; forced folds [games, players, ages, 3]."""
        if self._knowledge is None:
            raise RuntimeError(NOT_COUNTING)
        return self._knowledge

    @property
    def logs(self) -> list[NDArray[np.int32]]:
        if self._logs is None:
            raise RuntimeError(NO_HISTORY)
        return self._logs
