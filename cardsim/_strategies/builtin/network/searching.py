"""Search: the likeliest moves are played to the end of the round in guessed worlds, and judged.

All the moves are tried in the same worlds. The network's own scores count as some worlds already
played, so a move that it did not favour must earn its place.
"""

import math

import numpy as np
from numpy.typing import NDArray

from cardsim._engine.compiling.bits import slots_of
from cardsim._engine.compiling.floats import exp
from cardsim._engine.compiling.jit import Kernel, compiled, digest_sources
from cardsim._engine.compiling.structs import (
    Array,
    Struct,
    address_of,
    array,
    array_at,
    copy_bytes,
    elsewhere,
    never_inline,
    pointer_to,
    whole_lines,
)
from cardsim._engine.scalar import chance
from cardsim._engine.scalar.knowledge import HAND
from cardsim._engine.scalar.setups import GameSetup
from cardsim._engine.scalar.state import (
    HAND_SIZE_IN_BYTES,
    Hand,
    State,
    Watch,
    as_state,
    copy_state,
)
from cardsim._engine.scalar.streams import FRACTION_STEPS, below
from cardsim._engine.search.determinize import Guess, assign_places, list_places
from cardsim._engine.search.worlds import build_from_view
from cardsim._game.deck import Deck
from cardsim._game.rules import MAX_PLAYERS, Rules
from cardsim._strategies.builtin.network import layers
from cardsim._strategies.builtin.network.features import all_out_chance
from cardsim._strategies.builtin.network.judging import ITSELF, judge, merit
from cardsim._strategies.builtin.network.mind import Mind
from cardsim._strategies.builtin.network.notes import Notes, as_notes, notes_size
from cardsim._strategies.builtin.network.playing import (
    GREEDY,
    NETWORK,
    ROUND_EVENTS,
    finish_round,
    fraction,
)
from cardsim._strategies.builtin.network.reading import begin_guessing, describe_guess, guess_hand

_MOST_CANDIDATES, _FEWEST_WORLDS, _GUESSES, _FRESH_GUESSES = 12, 30, 3, 24
# How many points behind the favourite a move may be and still be tried, and how many worlds the
# network's scores count as. It errs most in the last rounds, where single cards decide the game.
_EARLY, _LATE = (2.5, 60.0), (50.0, 4.0)
_LATE_CARDS = 5  # For each player, left to draw.
_CARD_WORTH = 0.001


class Candidate(Struct):
    move: int
    score: float  # The network's.
    latest: float  # Its merit in the last world.
    gains: float  # Summed over the worlds: its merit less that of the network's favourite.
    squares: float


class Search(Struct):
    """After it come two states, notes, a log and the arrays of `guess`."""

    mind: Mind = elsewhere(Mind)
    notes: Notes = elsewhere(Notes)
    budget: int
    notes_size: int
    candidates: Array[Candidate] = array(Candidate, _MOST_CANDIDATES)
    players: Array[int] = array(np.int64, MAX_PLAYERS)
    hands: Array[Hand] = array(Hand, MAX_PLAYERS)  # The latest guess at each rival's,
    fits: Array[float] = array(np.float64, MAX_PLAYERS)  # and how well it fits; 0 if there is none.
    guess: Guess
    watch: Watch


as_search = pointer_to(Search)
_as_numbers = array_at(np.int32)
_SEARCH_SIZE, _CANDIDATE_SIZE = whole_lines(Search.dtype.itemsize), Candidate.dtype.itemsize


def new_search(deck: Deck, rules: Rules, players: int) -> NDArray[np.uint8]:
    states, notes = 2 * GameSetup(deck, rules, players).state_size, notes_size(len(deck), players)
    room = np.zeros(_SEARCH_SIZE + states + notes + 4 * (4 * len(deck) + ROUND_EVENTS), np.uint8)
    np.ndarray(1, Search.dtype, room)["notes_size"] = notes
    return room


@compiled
def _world_of(search: Search) -> State:
    return as_state(address_of(search) + _SEARCH_SIZE)


@compiled
def begin_search(search: Search, seen: State) -> None:
    """After the moves have been weighed."""
    guess, watch, cards = search.guess, search.watch, seen.setup.cards
    guess.where = _as_numbers(
        address_of(_world_of(search)) + 2 * seen.setup.state_size + search.notes_size
    )
    guess.places, guess.movable = guess.where + cards, guess.where + 2 * cards
    watch.log, watch.log_capacity = guess.where + 3 * cards, cards + ROUND_EVENTS
    list_places(guess, seen)


@compiled
def next_world(search: Search, seen: State, is_fresh: bool) -> None:
    """Deal the hidden cards at random, and then give each rival a hand that fits its play.

    Unless it `is_fresh`, the last world's hands compete too, which takes far fewer guesses.
    """
    never_inline()
    world, stream = _world_of(search), seen.decision_stream
    assign_places(search.guess, seen)
    for seat in range(seen.setup.players):
        search.players[seat] = NETWORK
        if seat != seen.seat:
            if fraction(stream) < all_out_chance(search.notes.seats[seat]):
                search.players[seat] = GREEDY
            search.fits[seat] *= not is_fresh
            _read_hand(search, seen, seat, _FRESH_GUESSES if is_fresh else _GUESSES)
            if search.fits[seat] > 0:
                _give_hand(search.guess, seen, seat, search.hands[seat])
    build_from_view(world, seen, search.guess.where)
    chance.seed_streams(world, below(stream, FRACTION_STEPS), below(stream, FRACTION_STEPS))
    world.watch = search.watch


@compiled
def try_move(search: Search, seen: State, move: int) -> tuple[float, float]:
    """Play out the round in the latest world. Returns the mover's chance and merit after it."""
    never_inline()
    world, size = _world_of(search), seen.setup.state_size
    trial, notes = as_state(address_of(world) + size), as_notes(address_of(world) + 2 * size)
    copy_state(trial, world)
    copy_bytes(notes, search.notes, search.notes_size)
    notes.read = search.watch.log_size = 0
    finish_round(search.mind, notes, trial, move, search.players, 0.0)
    wins, lead = judge(search.mind, trial, seen.seat, ITSELF)
    return wins, merit(trial, wins, lead, _CARD_WORTH)


def _search_moves(search_address: int, seen_address: int) -> int:
    """After the moves have been weighed. Returns the best move."""
    search, seen = as_search(search_address), as_state(seen_address)
    mind, candidates = search.mind, search.candidates
    begin_search(search, seen)
    for seat in range(MAX_PLAYERS):
        search.fits[seat] = 0.0

    margin, trust = _LATE if mind.clock < _LATE_CARDS * seen.setup.players else _EARLY
    alive, budget, worlds, best = _list_candidates(search, margin), search.budget, 0, 0
    while 1 < alive <= budget:
        next_world(search, seen, False)
        for index in range(alive):
            candidates[index].latest = try_move(search, seen, candidates[index].move)[1]
        budget, worlds = budget - alive, worlds + 1
        alive, best = _thin(search, alive, worlds, trust)
    return candidates[best].move


search_moves = Kernel(_search_moves, digest_sources("_strategies"))


@compiled
def _list_candidates(search: Search, margin: float) -> int:
    """The best first. Returns how many there are."""
    mind, candidates = search.mind, search.candidates
    for place in range(_MOST_CANDIDATES):
        best = 0
        for index in range(mind.move_count):
            best = index if mind.scores[index] > mind.scores[best] else best
        if place and mind.scores[best] < candidates[0].score - margin:
            return place
        own = candidates[place]
        own.move, own.score, own.gains, own.squares = mind.moves[best], mind.scores[best], 0.0, 0.0
        mind.scores[best] = -math.inf
    return _MOST_CANDIDATES


@compiled
def _thin(search: Search, alive: int, worlds: int, trust: float) -> tuple[int, int]:
    """Add up the last world, and drop the moves that are surely worse than the favourite.

    Returns how many are left, and the index of the best.
    """
    candidates, best, most, index = search.candidates, 0, 0.0, 1
    while index < alive:
        own = candidates[index]
        gain = own.latest - candidates[0].latest
        own.gains, own.squares = own.gains + gain, own.squares + gain * gain
        edge = own.gains + trust * (own.score - candidates[0].score)
        if worlds >= _FEWEST_WORLDS and edge + 2 * math.sqrt(own.squares) <= 0:
            alive -= 1
            if index < alive:
                copy_bytes(own, candidates[alive], _CANDIDATE_SIZE)
        else:
            best, most = (index, edge) if edge > most else (best, most)
            index += 1
    return alive, best


@compiled
def _read_hand(search: Search, seen: State, seat: int, guesses: int) -> None:
    """The last guess competes with some new ones. In the long run each is as likely as it fits."""
    never_inline()
    mind, notes, total = search.mind, search.notes, search.fits[seat]
    begin_guessing(mind, notes, seen, seat, mind.common)
    layers.take_common(mind.reader, mind.units, mind.common, layers.RIVAL)
    for _ in range(guesses):
        if guess_hand(mind, seen, seat, seen.decision_stream):
            describe_guess(mind, notes, seen, seat, mind.guess, mind.common)
            layers.take_option(mind.reader, mind.units, mind.common, layers.RIVAL, layers.HAND)
            fit = exp(layers.output(mind.reader, mind.units, 0))
            total += fit
            if fraction(seen.decision_stream) * total < fit:
                copy_bytes(search.hands[seat], mind.guess, HAND_SIZE_IN_BYTES)
                search.fits[seat] = fit


@compiled
def _give_hand(guess: Guess, seen: State, seat: int, hand: Hand) -> None:
    """Swap cards into it, but for those that cannot be there or that an earlier seat has."""
    where, place, index = guess.where, HAND + seat, 0
    for slot in range(seen.players[seat].held):
        card = hand.cards[slot]
        if guess.places[card] >> place & 1 and not HAND <= where[card] <= place:
            while where[guess.movable[index]] != place or slots_of(
                hand.cards, guess.movable[index]
            ):
                index += 1
            if guess.places[guess.movable[index]] >> where[card] & 1:
                where[guess.movable[index]], where[card] = where[card], place
