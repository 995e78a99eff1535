"""What a seat can see, copied out of a state for strategies that run in Python."""

import numpy as np

from cardsim._engine.compiling.jit import compiled
from cardsim._engine.compiling.structs import Array, array, copy_bytes, fill_bytes, never_inline
from cardsim._engine.scalar.knowledge import PLACES, cards_kept, knowledge, latest_clue
from cardsim._engine.scalar.state import (
    FOLD_ENTRY,
    HAND_SIZE_IN_BYTES,
    NO_CARD,
    OFFER_SIZE,
    PUBLIC_SIZE,
    ROUND_LOG_SEATS,
    Hand,
    Offer,
    Public,
    State,
    pot,
)
from cardsim._engine.scalar.streams import Stream
from cardsim._game.rules import MAX_HAND_SIZE, MAX_PLAYERS

NOT_FOLDED = -1
_ADDRESSES_SIZE = Public.numba_type.fields["step"].offset  # A sight has no use for them.
CLUE_COLUMNS = 3  # Face, target, cards kept.


class Sight(Public):
    """All that the seat to move sees at a decision, apart from its knowledge of the past."""

    hand: Hand
    offer: Offer
    stream: Stream
    played: Array[int] = array(np.int16, MAX_PLAYERS * MAX_HAND_SIZE)  # The pot, as seen.


@compiled
def fold_position(state: State, seat: int) -> int:
    """Where in the pot the card lies that this seat folded this round, or NOT_FOLDED."""
    never_inline()
    position = 0
    for turn in range(state.round_turns):
        entry, mover = divmod(state.round_log[turn], ROUND_LOG_SEATS)
        if entry == FOLD_ENTRY and mover == seat:
            return position
        position += 1 if entry == FOLD_ENTRY else entry
    return NOT_FOLDED


@compiled
def copy_pot_as_seen(state: State, target: Array[int]) -> None:
    """The pot as the seat to move sees it, with NO_CARD for a rival's fold.

    Each lay is put in order of card number, since the order of slots hints at the cards' ages.
    """
    start = 0
    for turn in range(state.round_turns):
        entry, mover = divmod(state.round_log[turn], ROUND_LOG_SEATS)
        if entry == FOLD_ENTRY:
            target[start] = pot(state)[start] if mover == state.seat else NO_CARD
            start += 1
            continue
        for end in range(start, start + entry):
            position, card = end, pot(state)[end]
            while position > start and target[position - 1] > card:
                target[position] = target[position - 1]
                position -= 1
            target[position] = card
        start += entry


@compiled
def look(state: State, sight: Sight) -> None:
    copy_bytes(sight, state, PUBLIC_SIZE)
    fill_bytes(sight, 0, _ADDRESSES_SIZE)
    copy_bytes(sight.hand, state.hands[state.seat], HAND_SIZE_IN_BYTES)
    copy_bytes(sight.offer, state.offer, OFFER_SIZE)
    sight.stream.counter = state.decision_stream.counter
    copy_pot_as_seen(state, sight.played)


@compiled
def recall(state: State, places: Array[int], clues: Array[int]) -> None:
    """Copy its knowledge to `places` [card_words, PLACES] and zeroed `clues` [players, ages, 3]."""
    setup = state.setup
    copy_bytes(places, knowledge(state, state.seat, 0), 8 * PLACES * setup.card_words)
    for seat in range(setup.players):
        for age in range(setup.hand_size):
            kept = cards_kept(state, seat, age)
            if kept == 0:
                break
            clue = latest_clue(state.watch, seat, age)
            row = clues + (seat * setup.hand_size + age) * CLUE_COLUMNS
            row[0], row[1], row[2] = clue.face, clue.target, kept
