"""The room that the networks work in."""

import numpy as np

from cardsim._engine.compiling.jit import compiled
from cardsim._engine.compiling.structs import (
    Array,
    Struct,
    address_of,
    array,
    elsewhere,
    pointer_to,
)
from cardsim._engine.scalar.state import MOVE_WORDS, Hand
from cardsim._game.rules import MAX_HAND_SIZE
from cardsim._strategies.builtin.network.layers import (
    MOVE,
    OUTLOOK,
    POSITION,
    SIZES,
    Layers,
    Units,
)
from cardsim._strategies.builtin.network.tables import FACES, STEPS, Tables

MOST_MOVES = (1 << MAX_HAND_SIZE) + MAX_HAND_SIZE
KEPT = 12  # How many features describe some cards of a hand.
ELEMENTS = 16  # A deck's further elements are counted along with these.
ROW = 2 * STEPS  # A row of sums begins with STEPS zeros, so that it can be read shifted.


class Mind(Struct):
    tables: Tables = elsewhere(Tables)
    player: Layers = elsewhere(Layers)
    chance: Layers = elsewhere(Layers)
    judge: Layers = elsewhere(Layers)
    reader: Layers = elsewhere(Layers)
    # What `describe_position` works out for `describe_move`.
    rival: int  # The one that matters most this round.
    contested: int
    best: int  # The highest total that the hand can reach.
    lead: int
    clock: int
    rivals_draw: int
    ending: float
    described: Array[int] = array(np.int64, MOVE_WORDS)  # The sets of slots that `kept` holds.
    stands: Array[float] = array(np.float32, STEPS)  # That no rival can reach each step.
    supply: Array[float] = array(np.float32, ELEMENTS)  # Each element's share of the next draws.
    units: Units
    best_sets: Array[float] = array(np.float32, FACES)  # Of the cards last described.
    sums: Array[float] = array(np.float32, 3 * (MAX_HAND_SIZE + 1) * ROW)
    guess: Hand
    common: Array[float] = array(np.float32, max(POSITION, OUTLOOK))
    # The legal moves, once they have been weighed.
    move_count: int
    moves: Array[int] = array(np.int16, MOST_MOVES)
    scores: Array[float] = array(np.float32, MOST_MOVES)
    # [first_fold, KEPT], then [moves, MOVE], then a number for each card.
    rest: Array[float] = array(np.float32, 0)


_as_mind, _as_tables, _as_layers = pointer_to(Mind), pointer_to(Tables), pointer_to(Layers)


def mind_size(hand_size: int, cards: int) -> int:
    sets = 1 << hand_size
    return Mind.dtype.itemsize + 4 * (sets * KEPT + (sets + hand_size) * MOVE + cards)


@compiled
def mind_at(memory: int, tables: int, weights: int) -> Mind:
    """From three addresses. The memory starts as zeros."""
    mind = _as_mind(memory)
    mind.tables, mind.player = _as_tables(tables), _as_layers(weights)
    mind.chance = _as_layers(address_of(mind.player) + 4 * SIZES[0])
    mind.judge = _as_layers(address_of(mind.chance) + 4 * SIZES[1])
    mind.reader = _as_layers(address_of(mind.judge) + 4 * SIZES[2])
    return mind
