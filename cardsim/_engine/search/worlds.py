"""Games built from one seat's view and a guess at the hidden cards, for search."""

import numpy as np

from cardsim._engine.compiling.jit import Kernel, compiled
from cardsim._engine.compiling.structs import (
    Array,
    Struct,
    address_of,
    array_at,
    copy_bytes,
    fill_bytes,
    pointer_to,
)
from cardsim._engine.scalar import chance, rounds
from cardsim._engine.scalar.knowledge import (
    FACE_DOWN,
    HAND,
    PILE,
    STOCK,
)
from cardsim._engine.scalar.legal import forced_move
from cardsim._engine.scalar.observation import copy_pot_as_seen, fold_position
from cardsim._engine.scalar.state import (
    HAND_SIZE_IN_BYTES,
    OFFER_SIZE,
    OVER,
    PUBLIC_SIZE,
    State,
    as_state,
    pile,
    pot,
    stock,
)
from cardsim._engine.scalar.streams import FRACTION_STEPS, below
from cardsim._engine.search.determinize import Guess, guess_places


class WorldMemory(Struct):
    """A state and the room to sample one. The arrays of `guess` follow the state's bags."""

    # The two verbs are called by address, so that a strategy need not compile the rules again.
    sample: int
    play: int
    guess: Guess
    state: State


as_world = pointer_to(WorldMemory)
_as_numbers = array_at(np.int32)


def world_size(state_size: int, cards: int) -> int:
    return WorldMemory.dtype.itemsize - State.dtype.itemsize + state_size + 12 * cards


@compiled
def build_from_view(built: State, seen: State, where: Array[int]) -> None:
    """Build the game that the seat to move in `seen` would face if card c lay at `where[c]`.

    Only what that seat can see is read. The streams are left for the caller to seed.
    """
    setup, viewer = seen.setup, seen.seat
    fill_bytes(built, 0, setup.state_size)
    copy_bytes(built, seen, PUBLIC_SIZE)
    copy_bytes(built.offer, seen.offer, OFFER_SIZE)
    rounds.empty_hands(built)
    copy_bytes(built.hands[viewer], seen.hands[viewer], HAND_SIZE_IN_BYTES)
    copy_pot_as_seen(seen, pot(built))
    built.sampled, built.stock_size = 1, 0
    for seat in range(setup.players):
        built.players[seat].pile_size = 0
    for card in range(setup.cards):
        place = where[card]
        if place == STOCK:
            stock(built)[built.stock_size] = card
            built.stock_size += 1
        elif place >= FACE_DOWN:
            pot(built)[fold_position(seen, place - FACE_DOWN)] = card
        elif place >= PILE:
            owner = built.players[place - PILE]
            pile(built, place - PILE)[owner.pile_size] = card
            owner.pile_size += 1
        elif place >= HAND and place != HAND + viewer:
            rounds.put_in_hand(built, place - HAND, card)


@Kernel
def sample_world(world_address: int, seen_address: int) -> int:
    """Fill a world with a random guess that agrees with what the seat to move knows."""
    world, seen = as_world(world_address), as_state(seen_address)
    stream = seen.decision_stream
    guess, cards = world.guess, seen.setup.cards
    guess.where = _as_numbers(address_of(world.state) + seen.setup.state_size)
    guess.places, guess.movable = guess.where + cards, guess.where + 2 * cards
    guess_places(guess, seen)
    build_from_view(world.state, seen, guess.where)
    chance.seed_streams(world.state, below(stream, FRACTION_STEPS), below(stream, FRACTION_STEPS))
    chance.begin_decision(world.state)
    return 0


@Kernel
def play_in_world(state_address: int, move: int) -> int:
    """Make a legal move, then take chance steps and forced turns up to the next decision."""
    state = as_state(state_address)
    while True:
        rounds.play(state, move)
        while chance.is_chance(state):
            chance.resolve(state, chance.random_outcome(state))
        if state.step == OVER or state.offer.move_count > 1:
            chance.begin_decision(state)
            return 0
        move = forced_move(state.offer)
