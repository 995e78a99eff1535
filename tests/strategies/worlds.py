"""Sampling worlds from Python, to look inside them."""

import itertools

import numpy as np

from cardsim._engine.compiling.structs import address
from cardsim._engine.scalar.state import STATE_SIZE, State
from cardsim._engine.search.determinize import WorldMemory, sample_world, world_size


class Sampler:
    def __init__(self, game):
        self._game, setup = game, game.setup
        self._memory = np.zeros(world_size(setup.state_size, len(setup.deck), 0), np.uint8)
        start = WorldMemory.dtype.fields["state"][1]
        self.state = np.ndarray((), State.dtype, self._memory, start)
        shape = (2 + setup.players, setup.bag_size)
        self._bags = np.ndarray(shape, np.int16, self._memory, start + STATE_SIZE)

    def layout(self, seed):
        """The table, stock, hands and piles of one sampled world."""
        self._game._state["decision_stream"]["counter"] = seed
        sample_world(address(self._memory), self._game.address)
        self._game._state["decision_stream"]["counter"] = 0
        state, seats = self.state, range(self._game.setup.players)
        return {
            "table": self._bags[0, : state["pot_size"]].tolist(),
            "stock": self._bags[1, : state["stock_size"]].tolist(),
            "hands": [[c for c in state["hands"]["cards"][s].tolist() if c >= 0] for s in seats],
            "piles": [
                self._bags[2 + s, : state["players"]["pile_size"][s]].tolist() for s in seats
            ],
        }


def best_total(deck, cards, face):
    attribute = deck.attributes.index(deck.die[face - 1])
    return max(
        sum(deck.cards[card].values[attribute] for card in chosen)
        for size in range(1, len(cards) + 1)
        for chosen in itertools.combinations(cards, size)
        if len({deck.cards[card].element for card in chosen}) == 1
    )
