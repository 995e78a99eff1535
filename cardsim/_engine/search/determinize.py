"""Guessing where the hidden cards are, in agreement with all that a seat knows, and building a
world from the guess: a game to search in.
"""

from cardsim._game import FRACTION_STEPS, MAX_HAND_SIZE, MAX_PLAYERS

from ..compiling import (
    Int32s,
    Ints,
    Kernel,
    Struct,
    address_of,
    as_int32s,
    compiled,
    copy_bytes,
    count,
    fill_bytes,
    inline,
    lowest,
    never_inline,
    pointer_to,
)
from ..scalar import chance, rounds
from ..scalar.driver import log_is_nearly_full
from ..scalar.knowledge import (
    FACE_DOWN,
    FACE_UP,
    HAND,
    NOT_FOLDED,
    PILE,
    PLACES,
    STOCK,
    cards_kept,
    copy_pot_as_seen,
    doubtful,
    fold_position,
    is_watched,
    knowledge,
    latest_clue,
)
from ..scalar.legal import forced_move
from ..scalar.state import (
    HAND_SIZE_IN_BYTES,
    OFFER_SIZE,
    OVER,
    PUBLIC_SIZE,
    State,
    Watch,
    add_to_pile,
    copy_state,
    pot,
    stock,
    values_on,
)
from ..scalar.streams import Stream, below

_GUESSED_HAND = MAX_HAND_SIZE + 1  # A hand, oldest card first, then the card folded this round.
_FITS = -1
# Redealing whole hands is unbiased but can be slow; mending one card at a time always gets there.
_REDEALS = 32
_MENDS_FOR_A_HABIT = 24
_MENDS_PER_REDEAL = 64
_ATTEMPTS = 20_000
# What a guess may assume of a rival's lay: nothing; that it came from the hand's strongest
# element; or that it was also all of that element. A hint only: it is dropped if hard to meet.
NO_HABIT, STRONGEST_ELEMENT, ALL_OUT = range(3)


class Guess(Struct):
    """`where` is the answer; the rest is working room."""

    where: Int32s  # By card: its place.
    places: Int32s  # By card: the set of its possible places.
    movable: Int32s  # Cards, in random order.
    movable_count: int
    habits: Ints = inline(MAX_PLAYERS)  # Set by the caller.
    room: Ints = inline(PLACES)
    came_from: Ints = inline(PLACES)  # The card that would move into each place.
    hands: Ints = inline(MAX_PLAYERS * _GUESSED_HAND)


@compiled
def give_room(guess: Guess, room: int, cards: int) -> None:
    """Its three arrays lie one after another, from this address."""
    guess.where = as_int32s(room)
    guess.places = guess.where + cards
    guess.movable = guess.where + 2 * cards


@compiled
def guess_places(guess: Guess, seen: State) -> None:
    """Give every card a place, at random."""
    list_places(guess, seen)
    assign_places(guess, seen)
    _fit_forced_folds(guess, seen)


@compiled
def list_places(guess: Guess, seen: State) -> None:
    fill_bytes(guess.places, 0, 4 * seen.setup.cards)
    for word in range(seen.setup.card_words):
        for place in range(PLACES):
            cards = knowledge(seen, seen.seat, word)[place]
            while cards:
                guess.places[64 * word + lowest(cards)] |= 1 << place
                cards &= cards - 1


@compiled
def assign_places(guess: Guess, seen: State) -> None:
    """Give every card one of its possible places, so that each place gets its true count."""
    setup = seen.setup
    room = guess.room
    stream = seen.decision_stream
    places = guess.places
    where = guess.where
    movable = guess.movable
    fill_bytes(room, 0, 8 * PLACES)
    room[STOCK] = seen.stock_size
    room[FACE_UP] = seen.pot_size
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
    guess.movable_count = listed

    for index in range(listed):
        card = movable[index]
        place = _random_free_place(room, places[card], stream)
        if place == PLACES:
            place = _make_room(guess, index)
        else:
            room[place] -= 1
        where[card] = place


@compiled
def _random_free_place(room: Ints, possible: int, stream: Stream) -> int:
    """One of the possible places, by its share of the free room; PLACES if all are full."""
    free = 0
    rest = possible
    while rest:
        free += room[lowest(rest)]
        rest &= rest - 1
    if free == 0:
        return PLACES
    spot = below(stream, free)
    while spot >= room[lowest(possible)]:
        spot -= room[lowest(possible)]
        possible &= possible - 1
    return lowest(possible)


@compiled
def _make_room(guess: Guess, placed: int) -> int:
    """Free a place for `movable[placed]` by moving earlier cards along an augmenting path."""
    places = guess.places
    where = guess.where
    movable = guess.movable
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
                guess.came_from[place] = card
                if guess.room[place]:
                    guess.room[place] -= 1
                    while not wanted >> place & 1:
                        mover = guess.came_from[place]
                        where[mover], place = place, where[mover]
                    return place
    raise AssertionError("no arrangement of the cards fits the view")


@compiled
def _fit_forced_folds(guess: Guess, seen: State) -> None:
    """Swap cards until no rival holds a set with which it could not have folded."""
    room = guess.room
    where = guess.where
    movable = guess.movable
    for seat in range(seen.setup.players):
        room[HAND + seat] = 0
    for index in range(guess.movable_count):
        card = movable[index]
        if where[card] >= FACE_DOWN:
            seat = where[card] - FACE_DOWN
            guess.hands[seat * _GUESSED_HAND + seen.players[seat].held] = card
        elif HAND <= where[card] < PILE:
            guess.hands[(where[card] - HAND) * _GUESSED_HAND + room[where[card]]] = card
            room[where[card]] += 1

    for attempt in range(_ATTEMPTS):
        for seat in range(seen.setup.players):
            if seat != seen.seat:
                position = _first_misfit(guess, seen, seat)
                if position == _FITS and attempt < _REDEALS + _MENDS_FOR_A_HABIT:
                    position = _against_habit(guess, seen, seat)
                if position != _FITS:
                    break
        else:
            return
        if attempt < _REDEALS or attempt % _MENDS_PER_REDEAL == 0:
            for position in range(seen.players[seat].held + _hides_a_fold(seen, seat)):
                _swap_at_random(guess, seen, seat * _GUESSED_HAND + position)
        else:
            position = below(seen.decision_stream, position + 1) if attempt % 4 == 0 else position
            _swap_at_random(guess, seen, seat * _GUESSED_HAND + position)


@compiled
def _hides_a_fold(seen: State, seat: int) -> int:
    """1 if the seat was forced to fold this round a card that the viewer cannot name, else 0."""
    never_inline()
    if seen.setup.concede_any_time or fold_position(seen, seat) == NOT_FOLDED:
        return 0
    for word in range(seen.setup.card_words):
        by_place = knowledge(seen, seen.seat, word)
        if by_place[FACE_DOWN + seat] & ~doubtful(by_place):
            return 0
    return 1


@compiled
def _first_misfit(guess: Guess, seen: State, seat: int) -> int:
    """Where in its guessed hand a card completes a set that the seat cannot have held."""
    hand = guess.hands + seat * _GUESSED_HAND
    for age in range(MAX_HAND_SIZE):
        bound = cards_kept(seen, seat, age) + (_hides_a_fold(seen, seat) if age == 0 else 0)
        if bound == 0:
            break
        clue = latest_clue(seen.watch, seat, age)
        values = values_on(seen.setup, clue.face)
        for position in range(bound):
            if _best_with(seen, values, hand, position) >= clue.target:
                return position
    return _FITS


@compiled
def _against_habit(guess: Guess, seen: State, seat: int) -> int:
    """Where in its hand lies a card with which a rival of this habit would have laid otherwise."""
    rival = seen.players[seat]
    elements = seen.setup.elements
    if guess.habits[seat] == NO_HABIT or rival.element < 0:
        return _FITS
    hand = guess.hands + seat * _GUESSED_HAND
    best_total = rival.total
    for position in range(rival.held):
        if elements[hand[position]] == rival.element and seen.values[hand[position]] >= 0:
            if guess.habits[seat] == ALL_OUT:
                return position
            best_total += seen.values[hand[position]]
    for position in range(rival.held):
        if (
            elements[hand[position]] != rival.element
            and _best_with(seen, seen.values, hand, position) > best_total
        ):
            return position
    return _FITS


@compiled
def _best_with(seen: State, values: Ints, hand: Ints, position: int) -> int:
    """The best set made of this card and earlier ones."""
    elements = seen.setup.elements
    best = values[hand[position]]
    for earlier in range(position):
        best += max(0, values[hand[earlier]]) * (
            elements[hand[earlier]] == elements[hand[position]]
        )
    return best


@compiled
def _swap_at_random(guess: Guess, seen: State, index: int) -> None:
    """Exchange `hands[index]` with a random movable card, if each may lie where the other is."""
    never_inline()
    places = guess.places
    where = guess.where
    movable = guess.movable
    card = guess.hands[index]
    partner = movable[below(seen.decision_stream, guess.movable_count)]
    if not (places[card] >> where[partner] & places[partner] >> where[card] & 1):
        return
    if where[partner] >= FACE_DOWN:
        seat = where[partner] - FACE_DOWN
        guess.hands[seat * _GUESSED_HAND + seen.players[seat].held] = card
    elif HAND <= where[partner] < PILE:
        spot = (where[partner] - HAND) * _GUESSED_HAND
        while guess.hands[spot] != partner:
            spot += 1
        guess.hands[spot] = card
    guess.hands[index] = partner
    where[card], where[partner] = where[partner], where[card]


class WorldMemory(Struct):
    """A state and the room to sample one. The arrays of `guess` follow its bags, and then a log."""

    # The two verbs are called by address, so that a strategy need not compile the rules again.
    sample: int
    play: int
    log_capacity: int  # 0 unless a strategy that plays in it needs the history.
    guess: Guess
    watch: Watch
    state: State


as_world = pointer_to(WorldMemory)
_WATCH_SIZE = Watch.dtype.itemsize


def world_size(state_size: int, cards: int, log_capacity: int) -> int:
    arrays_size = 4 * (3 * cards + log_capacity)
    return WorldMemory.dtype.itemsize - State.dtype.itemsize + state_size + arrays_size


@compiled
def give_past(world: State, watch: Watch, seen: State, events: int) -> None:
    """Begin a world's log after so many events of the real one."""
    world.watch = watch
    watch.remembering = -1
    watch.log_size = 0
    watch.past = address_of(seen.watch)
    watch.past_size = events
    watch.sampler = seen.seat


@compiled
def _attach_log(world: WorldMemory) -> None:
    setup = world.state.setup
    watch = world.watch
    watch.log = as_int32s(address_of(world.state) + setup.state_size) + 3 * setup.cards
    world.state.watch = watch
    watch.log_capacity = world.log_capacity


@compiled
def copy_world(world: WorldMemory, other: WorldMemory) -> None:
    copy_state(world.state, other.state)
    if world.log_capacity:
        copy_bytes(world.watch, other.watch, _WATCH_SIZE)
        _attach_log(world)
        copy_bytes(world.watch.log, other.watch.log, 4 * other.watch.log_size)


@compiled
def build_from_view(built: State, seen: State, where: Ints) -> None:
    """Build the game that the seat to move in `seen` would face if card c lay at `where[c]`.

    Only what that seat can see is read. The streams are left for the caller to seed.
    """
    setup = seen.setup
    viewer = seen.seat
    fill_bytes(built, 0, setup.state_size)
    copy_bytes(built, seen, PUBLIC_SIZE)
    copy_bytes(built.offer, seen.offer, OFFER_SIZE)
    rounds.empty_hands(built)
    copy_bytes(built.hands[viewer], seen.hands[viewer], HAND_SIZE_IN_BYTES)
    copy_pot_as_seen(seen, pot(built))
    built.sampled = 1
    built.stock_size = 0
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
            add_to_pile(built, place - PILE, card)
        elif place >= HAND and place != HAND + viewer:
            rounds.put_in_hand(built, place - HAND, card)


@compiled
def build_at_random(built: State, seen: State, where: Ints) -> None:
    """The same, with rolls and draws to come from the stream of the seat to move."""
    build_from_view(built, seen, where)
    stream = seen.decision_stream
    chance.seed_streams(built, below(stream, FRACTION_STEPS), below(stream, FRACTION_STEPS))


@Kernel
def sample_world(world: WorldMemory, seen: State) -> None:
    """Fill a world with a random guess that agrees with what the seat to move knows."""
    give_room(world.guess, address_of(world.state) + seen.setup.state_size, seen.setup.cards)
    guess_places(world.guess, seen)
    build_at_random(world.state, seen, world.guess.where)
    if world.log_capacity:
        _attach_log(world)
        give_past(world.state, world.watch, seen, seen.watch.log_size)
    chance.begin_decision(world.state)


@Kernel
def play_in_world(state: State, move: int) -> None:
    """Make a legal move, then take chance steps and forced turns up to the next decision."""
    while True:
        if is_watched(state) and log_is_nearly_full(state):
            raise RuntimeError("a world with a history can be played for only about 200 rounds")
        rounds.play(state, move)
        chance.take_steps(state)
        if state.step == OVER or state.offer.move_count > 1:
            chance.begin_decision(state)
            return
        move = forced_move(state.offer)
