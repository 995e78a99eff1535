"""Drawing the move of a strategy that gives a probability for each. All three kinds draw alike."""

from typing import Any

import numpy as np

from cardsim._common import AnyArray, Flags
from cardsim._engine import Reals, State, address_of, compiled, fraction, is_legal

_SLACK = 1e-3  # For the rounding of short floats.
_WRONG_LENGTH = "the array from choose must have 2**hand_size + hand_size probabilities"
_IMPOSSIBLE = "choose must give each legal move a probability of 0 or more, and any other move 0"
_WRONG_SUM = "the probabilities from choose must add up to 1: divide each by their sum"


def draw_moves(probabilities: AnyArray, legal: Flags, spots: Any) -> AnyArray:
    """Both arrays are [games, moves], and each game has a random spot from 0 up to 1."""
    running = np.cumsum(probabilities, axis=1, dtype=np.float64)
    are_possible = (probabilities == 0) | legal & (probabilities > 0)
    if not are_possible.all():
        raise ValueError(_IMPOSSIBLE)
    if (abs(running[:, -1] - 1) >= _SLACK).any():
        raise ValueError(_WRONG_SUM)
    return np.asarray((spots * running[:, -1] < running.T).argmax(axis=0))


@compiled
def draw_move(probabilities: Any, length: int, state: State, copy: Reals) -> int:
    """Unless `copy` is null, it gets the probabilities."""
    if length != state.setup.first_fold + state.setup.hand_size:
        raise ValueError(_WRONG_LENGTH)
    total = 0.0
    for move in range(length):
        probability = probabilities[move]
        if not (probability == 0 or (probability > 0 and is_legal(state.offer, move))):
            raise ValueError(_IMPOSSIBLE)
        total += probability
        if address_of(copy):
            copy[move] = probability
    if abs(total - 1) >= _SLACK:
        raise ValueError(_WRONG_SUM)
    spot = fraction(state.decision_stream) * total
    move = 0
    running = float(probabilities[0])
    while running <= spot:
        move += 1
        running += probabilities[move]
    return move
