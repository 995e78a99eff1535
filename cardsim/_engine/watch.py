"""Following a game: its log, and what each seat can tell about where the cards are.

A seat's knowledge is a set of possible places for each card. It is never wrong: the true place
is always in the set. It is updated only from what that seat is shown.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from cardsim._engine import events
from cardsim._engine.bits import lowest
from cardsim._engine.jit import compiled, inlined
from cardsim._engine.state import Clue, State, Watch, drawable
from cardsim._engine.structs import Array, address, address_of
from cardsim._rules import MAX_HAND_SIZE, MAX_PLAYERS

# Places. Add a seat to the last three.
STOCK = 0
FACE_UP = 1
HAND = 2
PILE = HAND + MAX_PLAYERS
FACE_DOWN = PILE + MAX_PLAYERS
PLACES = FACE_DOWN + MAX_PLAYERS
_ON_THE_TABLE = 1 << FACE_UP | ((1 << MAX_PLAYERS) - 1) << FACE_DOWN


def attach_log(watch: Any, log: NDArray[np.int32]) -> NDArray[np.int32]:
    """Make a `Watch` record write to this array, which the caller must keep alive."""
    watch["log"], watch["log_capacity"] = address(log), len(log)
    return log


@inlined
def is_watched(state: State) -> bool:
    return bool(address_of(state.watch) != 0)


@inlined
def known_places(state: State, viewer: int) -> Array[int]:
    return state.watch.places + viewer * state.setup.cards


@inlined
def note(state: State, kind: int, seat: int, detail: int) -> None:
    """Report an event, once the state shows its effect."""
    if is_watched(state):
        _note(state, kind, seat, detail)


@compiled
def start_watching(state: State) -> None:
    watch = state.watch
    watch.log_size = 0
    if watch.counting:
        for seat in range(state.setup.players):
            watch.clues[seat].drawn = watch.clues[seat].count = 0
        for index in range(state.setup.players * state.setup.cards):
            watch.places[index] = 1 << STOCK


@compiled
def _note(state: State, kind: int, seat: int, detail: int) -> None:
    watch = state.watch
    if watch.log_capacity:
        watch.log[watch.log_size] = events.pack(kind, seat, detail)
        watch.log_size += 1
    if watch.counting and kind != events.PASSED:
        _update_knowledge(state, kind, seat, detail)


@compiled
def _update_knowledge(state: State, kind: int, seat: int, card: int) -> None:
    """Every event but a roll moves cards from some places to one other, seen or unseen."""
    everyone = (1 << MAX_PLAYERS) - 1
    sources = 1 << (PILE + seat if state.own_piles else STOCK)
    emptied = drawable(state, seat) == 0
    target, shown_to = FACE_UP, everyone
    if kind == events.DREW:
        target, shown_to = HAND + seat, 1 << seat
        state.watch.clues[seat].drawn += 1
    elif kind == events.GOT_LAST_CARD:
        target, shown_to = PILE + seat, 0
    elif kind == events.WON:
        sources, emptied, target, shown_to = _ON_THE_TABLE, True, PILE + seat, 0
    elif kind != events.TIEBREAK_DREW:
        sources, emptied = 1 << (HAND + seat), state.players[seat].held == 0
        if kind == events.FOLDED:
            target, shown_to = FACE_DOWN + seat, 1 << seat
            _keep_clue(state, seat)

    viewers = state.watch.counting
    while viewers:
        viewer = lowest(viewers)
        viewers &= viewers - 1
        places = known_places(state, viewer)
        if kind == events.ROLLED:
            if state.own_piles:
                _rule_out_full_piles(state, places)
            continue
        shown = shown_to >> viewer & 1
        if shown:
            places[card] = 1 << target
        if emptied or not shown:
            gained, kept = (1 - shown) << target, ~sources if emptied else -1
            for other in range(state.setup.cards):
                possible = places[other]
                places[other] = (possible | (gained if possible & sources else 0)) & kept


@compiled
def _rule_out_full_piles(state: State, places: Array[int]) -> None:
    """A pile that is all known cards holds none of the doubtful ones."""
    for seat in range(state.setup.players):
        place, known = 1 << (PILE + seat), 0
        for card in range(state.setup.cards):
            known += places[card] == place
        if known == state.players[seat].pile_size:
            for card in range(state.setup.cards):
                places[card] &= -1 if places[card] == place else ~place


@compiled
def _keep_clue(state: State, seat: int) -> None:
    if not state.setup.concede_any_time:
        clues = state.watch.clues[seat]
        clue = clues.ring[clues.count % MAX_HAND_SIZE]
        clue.face, clue.target, clue.drawn = state.face, state.target, clues.drawn
        clues.count += 1


@inlined
def latest_clue(watch: Watch, seat: int, age: int) -> Clue:
    """The seat's last forced fold for age 0, the one before for 1, and so on."""
    clues = watch.clues[seat]
    return clues.ring[(clues.count - 1 - age) % MAX_HAND_SIZE]


@inlined
def cards_kept(state: State, seat: int, age: int) -> int:
    """At least how many cards of that fold's hand the seat still holds; 0 if it tells nothing."""
    clues = state.watch.clues[seat]
    if age >= min(clues.count, MAX_HAND_SIZE):
        return 0
    drawn_since = clues.drawn - latest_clue(state.watch, seat, age).drawn
    return max(0, state.players[seat].held - drawn_since)
