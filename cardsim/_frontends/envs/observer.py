"""Turning games into arrays for a learner."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cardsim._engine.compiling.structs import address, allocate
from cardsim._engine.scalar.setups import value_table
from cardsim._frontends.envs import kernels
from cardsim._frontends.envs.layout import Layout, parts
from cardsim._game.deck import Deck
from cardsim._game.rules import Rules
from cardsim._strategies.api.sights import Sights

Observations = NDArray[np.float32]
Masks = NDArray[np.int8]

_BYTE_BITS = np.arange(256)[:, None] >> np.arange(8) & 1
_BYTE_FLOATS, _BYTE_FLAGS = _BYTE_BITS.astype(np.float32), _BYTE_BITS.astype(np.int8)


class Seen(NamedTuple):
    """One player's side of several games. The arrays are new, and have a row for each game."""

    observations: Observations
    masks: Masks
    seats: NDArray[np.int64]
    standings: NDArray[np.int8]
    win_shares: NDArray[np.float32]


class Observer:
    """Owns a `Layout` record and the tables that it points to."""

    def __init__(self, deck: Deck, rules: Rules, players: int) -> None:
        slices = parts(deck, rules, players)
        self.size = max(part.stop for part in slices.values())
        self.moves = (1 << rules.hand_size) + rules.hand_size
        # Each face has its own unit, since one attribute may run to 5 and another to 5,000.
        units = np.maximum(np.abs(value_table(deck)).max(axis=1), 1).astype(np.float64)
        self._values = np.ascontiguousarray(value_table(deck).T / units, np.float32)
        self._total_units = units * rules.hand_size

        self._layout = allocate(Layout.dtype)
        for name, part in slices.items():
            self._layout["starts"][name] = part.start
        for name, value in {
            "size": self.size,
            "moves": self.moves,
            "players": players,
            "slots": rules.hand_size,
            "faces": len(deck.die),
            "elements": len(deck.elements),
            "cards": len(deck),
            "values": address(self._values),
            "total_units": address(self._total_units),
            "byte_floats": address(_BYTE_FLOATS),
            "byte_flags": address(_BYTE_FLAGS),
        }.items():
            self._layout[name] = value

    def of_slots(self, slots: NDArray[Any], entry: int) -> Seen:
        """For a place in the line-up, whose knowledge the driver must be keeping."""
        seen, sheets = self._blank(len(slots))
        kernels.observe_slots(address(sheets), address(slots), entry)
        return seen

    def of_sights(self, sights: Sights) -> tuple[Observations, Masks]:
        seen, sheets = self._blank(len(sights))
        places, _ = sights._known()
        kernels.observe_sights(address(sheets), address(sights.rows), address(places))
        return seen.observations, seen.masks

    def _blank(self, rows: int) -> tuple[Seen, NDArray[Any]]:
        seen = Seen(
            np.empty((rows, self.size), np.float32),
            np.empty((rows, self.moves), np.int8),
            np.empty(rows, np.int64),
            np.empty(rows, np.int8),
            np.empty(rows, np.float32),
        )
        arrays: tuple[NDArray[Any], ...] = seen  # In the order of the fields of `Sheets`.
        fields = (address(self._layout), rows, *map(address, arrays))
        return seen, np.array([fields], kernels.Sheets.dtype)
