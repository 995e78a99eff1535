"""The mover's chance of winning, for Python code."""

import numpy as np
from numpy.typing import NDArray

from cardsim._game.compiling.jit import Kernel, digest_sources
from cardsim._game.compiling.structs import address, allocate
from cardsim._game.engine.state import as_state
from cardsim._game.position import Position
from cardsim._strategies.builtin.network.mind import mind_at, mind_size
from cardsim._strategies.builtin.network.notes import as_notes, notes_size
from cardsim._strategies.builtin.network.playing import chance_after, weigh_moves
from cardsim._strategies.builtin.network.tables import tables_of

_STEPS = 10**6


def _chance(memory: int, tables: int, weights: int, notes: int, state: int) -> int:
    mind = mind_at(memory, tables, weights)
    best = weigh_moves(mind, as_notes(notes), as_state(state))
    return int(_STEPS * chance_after(mind, as_state(state), best))


_kernel = Kernel(_chance, digest_sources("_strategies"))


class Forecaster:
    """Follows one position as its game goes on, with separate notes for each seat."""

    def __init__(self, weights: NDArray[np.float32], position: Position) -> None:
        deck, size, players = (
            position.setup.deck,
            position.setup.rules.hand_size,
            position.setup.players,
        )
        self._position = position
        self._arrays = (
            allocate(np.uint8, mind_size(size, len(deck))),
            tables_of(deck, size),
            weights,
        )
        self._notes = [allocate(np.uint8, notes_size(len(deck), players)) for _ in range(players)]

    def chance(self) -> float:
        """At a decision, if everyone plays on as the network would."""
        assert self._position.mover is not None
        arrays = *self._arrays, self._notes[self._position.mover]
        return _kernel(*map(address, arrays), self._position.address) / _STEPS
