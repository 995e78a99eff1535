"""Games built from one seat's view and a guess at the hidden cards, for search."""

import numpy as np

from cardsim._engine import chance, rounds
from cardsim._engine.bits import count, lowest
from cardsim._engine.jit import Kernel, compiled, inlined
from cardsim._engine.legal import forced_move
from cardsim._engine.sight import NOT_FOLDED, fold_position, seen_in_pot
from cardsim._engine.state import (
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
from cardsim._engine.streams import FRACTION_STEPS, Stream, below
from cardsim._engine.structs import (
    Array,
    Struct,
    address_of,
    array,
    array_at,
    copy_bytes,
    fill_bytes,
    pointer_to,
)
from cardsim._engine.watch import (
    FACE_DOWN,
    FACE_UP,
    HAND,
    PILE,
    PLACES,
    STOCK,
    cards_kept,
    known_places,
    latest_clue,
)
from cardsim._rules import MAX_HAND_SIZE, MAX_PLAYERS

_GUESSED_HAND = MAX_HAND_SIZE + 1  # A hand, oldest card first, then the card folded this round.
_FITS = -1
# Redealing whole hands is unbiased but can be slow; mending one card at a time always gets there.
_REDEALS, _MENDS_PER_REDEAL, _ATTEMPTS = 32, 64, 20_000


class WorldMemory(Struct):
    """A state and the room to sample one. Two int16 arrays by card follow the state's bags."""

    # The two verbs are called by address, so that a strategy need not compile the rules again.
    sample: int
    play: int
    movable_count: int
    room: Array[int] = array(np.int64, PLACES)
    came_from: Array[int] = array(np.int64, PLACES)  # The card that would move into each place.
    guessed: Array[int] = array(np.int64, MAX_PLAYERS * _GUESSED_HAND)
    state: State


as_world = pointer_to(WorldMemory)
_as_cards = array_at(np.int16)


def world_size(state_size: int, cards: int) -> int:
    return WorldMemory.dtype.itemsize - State.dtype.itemsize + state_size + 4 * cards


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
    for position in range(seen.pot_size):
        pot(built)[position] = seen_in_pot(seen, position)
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
    where = _as_cards(address_of(world.state) + seen.setup.state_size)
    movable = where + seen.setup.cards
    _assign_places(world, seen, where, movable)
    _fit_forced_folds(world, seen, where, movable)
    build_from_view(world.state, seen, where)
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


@compiled
def _assign_places(world: WorldMemory, seen: State, where: Array[int], movable: Array[int]) -> None:
    """Give every card one of its possible places, so that each place gets its true count."""
    setup, room, stream = seen.setup, world.room, seen.decision_stream
    places = known_places(seen, seen.seat)
    fill_bytes(room, 0, 8 * PLACES)
    room[STOCK], room[FACE_UP] = seen.stock_size, seen.pot_size
    for seat in range(setup.players):
        room[HAND + seat] = seen.players[seat].held
        room[PILE + seat] = seen.players[seat].pile_size
        room[FACE_DOWN + seat] = fold_position(seen, seat) != NOT_FOLDED

    # Cards in a rival's hand count as movable even if known, since their age there is not.
    rival_hands = ((1 << MAX_PLAYERS) - 1 & ~(1 << seen.seat)) << HAND
    listed = 0
    for card in range(setup.cards):
        if count(places[card]) > 1 or places[card] & rival_hands:
            position = below(stream, listed + 1)
            movable[listed] = movable[position]
            movable[position] = card
            listed += 1
        else:
            where[card] = lowest(places[card])
            room[where[card]] -= 1
    world.movable_count = listed

    for index in range(listed):
        card = movable[index]
        place = _random_free_place(room, places[card], stream)
        if place == PLACES:
            place = _make_room(world, places, where, movable, index)
        else:
            room[place] -= 1
        where[card] = place


@inlined
def _random_free_place(room: Array[int], possible: int, stream: Stream) -> int:
    """One of the possible places, by its share of the free room; PLACES if all are full."""
    free, rest = 0, possible
    while rest:
        free += room[lowest(rest)]
        rest &= rest - 1
    if free == 0:
        return PLACES
    spot = below(stream, free)
    while spot >= room[lowest(possible)]:
        spot -= room[lowest(possible)]
        possible &= possible - 1
    return int(lowest(possible))


@compiled
def _make_room(
    world: WorldMemory, places: Array[int], where: Array[int], movable: Array[int], placed: int
) -> int:
    """Free a place for `movable[placed]` by moving earlier cards along an augmenting path."""
    wanted = reached = places[movable[placed]]
    # Each pass reaches a new place, and the real game shows that a path exists.
    for _ in range(PLACES):
        for index in range(placed):
            card = movable[index]
            onward = places[card] & ~reached if reached >> where[card] & 1 else 0
            reached |= onward
            while onward:
                place = lowest(onward)
                onward &= onward - 1
                world.came_from[place] = card
                if world.room[place]:
                    world.room[place] -= 1
                    while not wanted >> place & 1:
                        mover = world.came_from[place]
                        where[mover], place = place, where[mover]
                    return int(place)
    raise AssertionError("no arrangement of the cards fits the view")


@compiled
def _fit_forced_folds(
    world: WorldMemory, seen: State, where: Array[int], movable: Array[int]
) -> None:
    """Swap cards until no rival holds a set with which it could not have folded."""
    room = world.room
    for seat in range(seen.setup.players):
        room[HAND + seat] = 0
    for index in range(world.movable_count):
        card = movable[index]
        if where[card] >= FACE_DOWN:
            seat = where[card] - FACE_DOWN
            world.guessed[seat * _GUESSED_HAND + seen.players[seat].held] = card
        elif HAND <= where[card] < PILE:
            world.guessed[(where[card] - HAND) * _GUESSED_HAND + room[where[card]]] = card
            room[where[card]] += 1

    for attempt in range(_ATTEMPTS):
        misfit = _FITS
        for seat in range(seen.setup.players):
            if misfit == _FITS and seat != seen.seat:
                misfit = _first_misfit(world, seen, seat)
        if misfit == _FITS:
            return
        seat, position = divmod(misfit, _GUESSED_HAND)
        if attempt < _REDEALS or attempt % _MENDS_PER_REDEAL == 0:
            for position in range(seen.players[seat].held + _hides_a_fold(seen, seat)):
                _swap_at_random(world, seen, where, movable, seat * _GUESSED_HAND + position)
        else:
            position = below(seen.decision_stream, position + 1) if attempt % 4 == 0 else position
            _swap_at_random(world, seen, where, movable, seat * _GUESSED_HAND + position)


@compiled
def _hides_a_fold(seen: State, seat: int) -> int:
    """1 if the seat was forced to fold this round a card that the viewer cannot name, else 0."""
    if seen.setup.concede_any_time or fold_position(seen, seat) == NOT_FOLDED:
        return 0
    places = known_places(seen, seen.seat)
    for card in range(seen.setup.cards):
        if places[card] == 1 << (FACE_DOWN + seat):
            return 0
    return 1


@compiled
def _first_misfit(world: WorldMemory, seen: State, seat: int) -> int:
    """The index in `guessed` of a card that completes a set which the seat cannot have held."""
    setup, hand = seen.setup, world.guessed + seat * _GUESSED_HAND
    for age in range(MAX_HAND_SIZE):
        bound = cards_kept(seen, seat, age) + (_hides_a_fold(seen, seat) if age == 0 else 0)
        if bound == 0:
            break
        clue = latest_clue(seen.watch, seat, age)
        values = setup.values + (clue.face - 1) * (setup.cards + 1)
        for position in range(bound):
            best = values[hand[position]]
            for earlier in range(position):
                if setup.elements[hand[earlier]] == setup.elements[hand[position]]:
                    best += max(0, values[hand[earlier]])
            if best >= clue.target:
                return seat * _GUESSED_HAND + position
    return _FITS


@compiled
def _swap_at_random(
    world: WorldMemory, seen: State, where: Array[int], movable: Array[int], index: int
) -> None:
    """Exchange `guessed[index]` with a random movable card, if each may lie where the other is."""
    places = known_places(seen, seen.seat)
    card = world.guessed[index]
    other = movable[below(seen.decision_stream, world.movable_count)]
    if not (places[card] >> where[other] & places[other] >> where[card] & 1):
        return
    if where[other] >= FACE_DOWN:
        seat = where[other] - FACE_DOWN
        world.guessed[seat * _GUESSED_HAND + seen.players[seat].held] = card
    elif HAND <= where[other] < PILE:
        spot = (where[other] - HAND) * _GUESSED_HAND
        while world.guessed[spot] != other:
            spot += 1
        world.guessed[spot] = card
    world.guessed[index] = other
    where[card], where[other] = where[other], where[card]
