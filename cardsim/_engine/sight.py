"""What a seat can see, copied out of a state for strategies that run in Python."""

import numpy as np

from cardsim._engine.jit import compiled
from cardsim._engine.state import (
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
from cardsim._engine.streams import Stream
from cardsim._engine.structs import Array, array, copy_bytes
from cardsim._engine.watch import cards_kept, known_places, latest_clue
from cardsim._rules import MAX_HAND_SIZE, MAX_PLAYERS

NOT_FOLDED = -1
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
    position = 0
    for turn in range(state.round_turns):
        entry, mover = divmod(state.round_log[turn], ROUND_LOG_SEATS)
        if entry == FOLD_ENTRY and mover == seat:
            return position
        position += 1 if entry == FOLD_ENTRY else entry
    return NOT_FOLDED


@compiled
def seen_in_pot(state: State, position: int) -> int:
    """A card of the pot as the seat to move sees it: NO_CARD if a rival folded it."""
    for seat in range(state.setup.players):
        if seat != state.seat and fold_position(state, seat) == position:
            return NO_CARD
    return pot(state)[position]


@compiled
def look(state: State, sight: Sight) -> None:
    copy_bytes(sight, state, PUBLIC_SIZE)
    copy_bytes(sight.hand, state.hands[state.seat], HAND_SIZE_IN_BYTES)
    copy_bytes(sight.offer, state.offer, OFFER_SIZE)
    sight.stream.counter = state.decision_stream.counter
    for position in range(state.pot_size):
        sight.played[position] = seen_in_pot(state, position)


@compiled
def recall(state: State, places: Array[int], clues: Array[int]) -> None:
    """Copy the seat's knowledge to `places` [cards] and zeroed `clues` [players, hand_size, 3]."""
    setup = state.setup
    copy_bytes(places, known_places(state, state.seat), 4 * setup.cards)
    for seat in range(setup.players):
        for age in range(setup.hand_size):
            kept = cards_kept(state, seat, age)
            if kept == 0:
                break
            clue = latest_clue(state.watch, seat, age)
            row = clues + (seat * setup.hand_size + age) * CLUE_COLUMNS
            row[0], row[1], row[2] = clue.face, clue.target, kept
