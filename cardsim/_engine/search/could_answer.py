"""Asking the rules, outside any game, whether a hand could have answered a lay."""

from collections.abc import Sequence

import numpy as np

from cardsim._engine.compiling.bits import members
from cardsim._engine.compiling.jit import Kernel
from cardsim._engine.compiling.structs import address, allocate, array_at
from cardsim._engine.scalar import rounds
from cardsim._engine.scalar.legal import forced_move, offer_turn
from cardsim._engine.scalar.setups import GameSetup
from cardsim._engine.scalar.state import as_setup, as_state, as_watch

_as_numbers = array_at(np.int64)


@Kernel
def _first_answer(scratch: int, setup: int, face: int, cards: int, laid: int, held: int) -> int:
    """Seat 0 opens with the first `laid` cards; seat 1 holds the rest. Returns a lay, or 0."""
    state = as_state(scratch)
    rounds.new_game(state, as_setup(setup), as_watch(0))
    rounds.roll(state, face)
    for index in range(laid + held):
        rounds.put_in_hand(state, 0 if index < laid else 1, _as_numbers(cards)[index])
    state.in_round = state.unmoved = 0b11
    offer_turn(state, 0)
    rounds.play(state, (1 << laid) - 1)
    return forced_move(state.offer) if state.offer.lay_count else 0


def answer_to(setup: GameSetup, face: int, lay: Sequence[int], hand: Sequence[int]) -> list[int]:
    """Cards of the hand that may be laid after this lay in the first lap; none if it must fold."""
    scratch, cards = allocate(np.uint8, setup.state_size), np.array([*lay, *hand], np.int64)
    move = _first_answer(address(scratch), setup.address, face, address(cards), len(lay), len(hand))
    return [hand[slot] for slot in members(move)]
