"""Following a game: its log, what each seat can see, and what it can tell of where the cards are.

A seat's knowledge is, for each place, the set of cards that may be there. It is never wrong: a
card is always in the set of its true place. It is updated only from what that seat is shown.
The viewer after the last seat is an onlooker, who is shown only what everyone is.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from cardsim._game import MAX_HAND_SIZE, MAX_PLAYERS

from ..compiling import (
    Int16s,
    Ints,
    address,
    address_of,
    compiled,
    copy_bytes,
    count,
    fill_bytes,
    inline,
    lowest,
    never_inline,
)
from . import events
from .state import (
    HAND_SIZE_IN_BYTES,
    NO_CARD,
    OFFER_SIZE,
    PUBLIC_SIZE,
    Clue,
    Hand,
    Offer,
    Public,
    State,
    Watch,
    drawable,
    pot,
    turn_at,
)
from .streams import Stream

# Places. Add a seat to the last three.
STOCK = 0
FACE_UP = 1
HAND = 2
PILE = HAND + MAX_PLAYERS
FACE_DOWN = PILE + MAX_PLAYERS
PLACES = FACE_DOWN + MAX_PLAYERS


def attach_log(watch: Any, log: NDArray[np.int32]) -> NDArray[np.int32]:
    """Make a `Watch` record write to this array, which the caller must keep alive."""
    watch["log"] = address(log)
    watch["log_capacity"] = len(log)
    return log


@compiled
def is_watched(state: State) -> bool:
    return address_of(state.watch) != 0


@compiled
def knowledge(state: State, viewer: int, word: int) -> Ints:
    """By place: which of the 64 cards of this word may be there, for all that the viewer knows."""
    return state.watch.knowledge + (viewer * state.setup.card_words + word) * PLACES


@compiled
def doubtful(by_place: Ints) -> int:
    """The cards of a word that have more than one possible place."""
    somewhere = twice = 0
    for place in range(PLACES):
        twice |= somewhere & by_place[place]
        somewhere |= by_place[place]
    return twice


@compiled
def note(state: State, kind: int, seat: int, detail: int) -> None:
    """Report an event, once the state shows its effect."""
    if is_watched(state):
        _note(state, kind, seat, detail)


@compiled
def start_watching(state: State) -> None:
    watch = state.watch
    watch.log_size = 0
    if watch.counting:
        players = state.setup.players
        for seat in range(players):
            watch.clues[seat].drawn = watch.clues[seat].count = 0
        for viewer in range(players + (watch.counting >> players)):
            for word in range(state.setup.card_words):
                by_place = knowledge(state, viewer, word)
                cards = state.setup.cards - 64 * word
                fill_bytes(by_place, 0, 8 * PLACES)
                by_place[STOCK] = -1 if cards >= 64 else ~(-1 << cards)


@compiled
def _note(state: State, kind: int, seat: int, detail: int) -> None:
    never_inline()
    watch = state.watch
    if watch.log_capacity:
        position = watch.log_size
        logged_kind = kind
        logged = detail
        # A lay is logged in order of card number: the order of slots hints at the cards' ages.
        while logged_kind == events.LAID_MORE:
            earlier_kind, _, earlier = events.unpack(watch.log[position - 1])
            watch.log[position] = events.pack(logged_kind, seat, max(logged, earlier))
            position -= 1
            logged_kind = earlier_kind
            logged = min(logged, earlier)
        watch.log[position] = events.pack(logged_kind, seat, logged)
        watch.log_size += 1
    if watch.counting and kind != events.PASSED:
        _update_knowledge(state, kind, seat, detail)


@compiled
def _update_knowledge(state: State, kind: int, seat: int, card: int) -> None:
    """Most events move one card from a source to a target, in some seats' sight."""
    source = PILE + seat if state.own_piles else STOCK
    is_emptied = drawable(state, seat) == 0
    target = FACE_UP
    shown_to = -1
    if kind == events.DREW:
        target = HAND + seat
        shown_to = 1 << seat
        state.watch.clues[seat].drawn += 1
    elif kind == events.GOT_LAST_CARD:
        target = PILE + seat
        shown_to = 0
    elif events.LAID <= kind <= events.FOLDED:
        source = HAND + seat
        is_emptied = state.players[seat].held == 0
        if kind == events.FOLDED:
            target = FACE_DOWN + seat
            shown_to = 1 << seat
            _keep_clue(state, seat)

    viewers = state.watch.counting
    while viewers:
        viewer = lowest(viewers)
        viewers &= viewers - 1
        if kind == events.WON:
            _gather_table(state, viewer, seat)
        elif kind == events.ROLLED:
            if state.own_piles:
                _rule_out_full_piles(state, viewer)
        else:
            is_shown = shown_to >> viewer & 1
            if is_shown:
                locate(state, viewer, card, target)
            if is_emptied or not is_shown:
                for word in range(state.setup.card_words):
                    by_place = knowledge(state, viewer, word)
                    by_place[target] |= 0 if is_shown else by_place[source]
                    by_place[source] &= 0 if is_emptied else -1


@compiled
def locate(state: State, viewer: int, card: int, true_place: int) -> None:
    """The viewer learns just where the card is."""
    by_place = knowledge(state, viewer, card >> 6)
    bit = 1 << (card & 63)
    for place in range(PLACES):
        by_place[place] &= ~bit
    by_place[true_place] |= bit


@compiled
def _gather_table(state: State, viewer: int, winner: int) -> None:
    for word in range(state.setup.card_words):
        by_place = knowledge(state, viewer, word)
        won = by_place[FACE_UP]
        by_place[FACE_UP] = 0
        for place in range(FACE_DOWN, PLACES):
            won |= by_place[place]
            by_place[place] = 0
        by_place[PILE + winner] |= won


@compiled
def _rule_out_full_piles(state: State, viewer: int) -> None:
    """A pile that is all known cards holds none of the doubtful ones."""
    for seat in range(state.setup.players):
        known = 0
        for word in range(state.setup.card_words):
            by_place = knowledge(state, viewer, word)
            known += count(by_place[PILE + seat] & ~doubtful(by_place))
        if known == state.players[seat].pile_size:
            for word in range(state.setup.card_words):
                by_place = knowledge(state, viewer, word)
                by_place[PILE + seat] &= ~doubtful(by_place)


@compiled
def _keep_clue(state: State, seat: int) -> None:
    if not state.setup.concede_any_time:
        clues = state.watch.clues[seat]
        clue = clues.ring[clues.count % MAX_HAND_SIZE]
        clue.face = state.face
        clue.target = state.target
        clue.drawn = clues.drawn
        clues.count += 1


@compiled
def latest_clue(watch: Watch, seat: int, age: int) -> Clue:
    """The seat's last forced fold for age 0, the one before for 1, and so on."""
    clues = watch.clues[seat]
    return clues.ring[(clues.count - 1 - age) % MAX_HAND_SIZE]


@compiled
def cards_kept(state: State, seat: int, age: int) -> int:
    """At least how many cards of that fold's hand the seat still holds; 0 if it tells nothing."""
    clues = state.watch.clues[seat]
    if age >= min(clues.count, MAX_HAND_SIZE):
        return 0
    drawn_since = clues.drawn - latest_clue(state.watch, seat, age).drawn
    return max(0, state.players[seat].held - drawn_since)


# What a seat can see, copied out of a state for strategies that run in Python.

NOT_FOLDED = -1
_ADDRESSES_SIZE = Public.numba_type.fields["step"].offset  # An observation has no use for them.
CLUE_COLUMNS = 3  # Face, target, cards kept.


class Observation(Public):
    """All that the seat to move sees at a decision, apart from its knowledge of the past."""

    hand: Hand
    offer: Offer
    stream: Stream
    played: Int16s = inline(MAX_PLAYERS * MAX_HAND_SIZE)  # The pot, as seen.


@compiled
def fold_position(state: State, seat: int) -> int:
    """Where in the pot the card lies that this seat folded this round, or NOT_FOLDED."""
    never_inline()
    position = 0
    for turn in range(state.round_turns):
        mover, size, is_fold = turn_at(state, turn)
        if is_fold and mover == seat:
            return position
        position += size
    return NOT_FOLDED


@compiled
def copy_pot_as_seen(state: State, target: Ints) -> None:
    """The pot as the seat to move sees it, with NO_CARD for a rival's fold.

    Each lay is put in order of card number, since the order of slots hints at the cards' ages.
    """
    start = 0
    for turn in range(state.round_turns):
        mover, size, is_fold = turn_at(state, turn)
        for end in range(start, start + size):
            position = end
            card = NO_CARD if is_fold and mover != state.seat else pot(state)[end]
            while position > start and target[position - 1] > card:
                target[position] = target[position - 1]
                position -= 1
            target[position] = card
        start += size


@compiled
def look(state: State, observation: Observation) -> None:
    copy_bytes(observation, state, PUBLIC_SIZE)
    fill_bytes(observation, 0, _ADDRESSES_SIZE)
    copy_bytes(observation.hand, state.hands[state.seat], HAND_SIZE_IN_BYTES)
    copy_bytes(observation.offer, state.offer, OFFER_SIZE)
    observation.stream.counter = state.decision_stream.counter
    copy_pot_as_seen(state, observation.played)


@compiled
def recall(state: State, places: Ints, clues: Ints) -> None:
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
            row[0] = clue.face
            row[1] = clue.target
            row[2] = kept
