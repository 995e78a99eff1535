"""The strongest built-in strategy. Its parts are in `network`."""

import base64
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cardsim._engine.compiling import call
from cardsim._engine.scalar.state import as_state
from cardsim._game.deck import Deck
from cardsim._game.rules import Rules
from cardsim._strategies.api.compiled_view import CompiledView
from cardsim._strategies.api.parameters import parameter
from cardsim._strategies.builtin.network.layers import (
    split,
    workspace_at,
    workspace_size,
    zero_weights,
)
from cardsim._strategies.builtin.network.notes import as_notes, notes_size
from cardsim._strategies.builtin.network.playing import weigh_moves
from cardsim._strategies.builtin.network.searching import as_search, new_search, search_moves
from cardsim._strategies.builtin.network.tables import tables_of
from cardsim._strategies.builtin.trained import Trained

_STORED = np.dtype("<f2")


class Master(Trained):
    """A small neural network that plays near the game's limit, on any deck and by any rules. It
    can also search.
    """

    needs_history = True
    shared = ("by_mode", "tables", "weights")

    search: int = parameter(
        0,
        low=0,
        help="The most rounds that it plays out for a decision, in worlds that it guesses.",
    )

    def prepare(self, deck: Deck, rules: Rules, players: int) -> None:
        self.weights, self.tables = self.weights_for(rules.mode), tables_of(deck, rules.hand_size)
        self.work = np.zeros(workspace_size(rules.hand_size, len(deck)), np.uint8)
        self.notes = np.zeros(notes_size(len(deck), players), np.uint8)
        self.counts_cards = self.search > 0  # type: ignore[misc]
        # The search is called by address, so that only those who use it wait for it to compile.
        self.searcher = search_moves.address if self.search else 0
        self.room = new_search(deck, rules, players) if self.search else np.zeros(1, np.uint8)

    def choose(self, view: CompiledView) -> int:
        view.event_count  # noqa: B018 (It raises where there is no history to take notes from.)
        work = workspace_at(
            self.work.ctypes.data, self.tables.ctypes.data, self.weights.ctypes.data
        )
        notes = as_notes(self.notes.ctypes.data)
        move = work.moves[weigh_moves(work, notes, as_state(view))]
        if self.search:
            search = as_search(self.room.ctypes.data)
            search.work, search.notes, search.budget = work, notes, self.search
            move = call(self.searcher, search, view)
        return move

    @staticmethod
    def file_kind() -> str:
        return "network"

    @staticmethod
    def weights_from(data: Any) -> NDArray[np.float32]:
        weights = zero_weights()
        for network, layers in split(weights).items():
            for name, layer in layers.items():
                stored = base64.b64decode(data[network][name], validate=True)
                layer[:] = np.frombuffer(stored, _STORED).reshape(layer.shape)
        if not np.isfinite(weights).all():
            raise ValueError
        return weights

    @staticmethod
    def weights_as_data(weights: NDArray[np.float32]) -> Any:
        """Each layer is its rows of 16-bit floats, in Base64."""
        return {
            network: {
                name: base64.b64encode(layer.astype(_STORED).tobytes()).decode()
                for name, layer in layers.items()
            }
            for network, layers in split(weights).items()
        }


def built_in_master() -> Master:
    master = Master()
    master._found_as = "master"
    return master
