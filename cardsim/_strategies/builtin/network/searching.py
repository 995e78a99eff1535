"""Search: the likeliest moves are played to the end of the round in guessed worlds, and judged.

All the moves are tried in the same worlds. The network's own scores count as some worlds already
played, so a move that it did not favour must earn its place.
"""

import math

import numpy as np
from numpy.typing import NDArray

from cardsim._engine import (
    HAND,
    HAND_SIZE_IN_BYTES,
    OVER,
    Array,
    GameSetup,
    Guess,
    Hand,
    Ints,
    Kernel,
    Reals,
    State,
    Stream,
    Struct,
    Watch,
    address_of,
    as_state,
    assign_places,
    build_at_random,
    call,
    clear_hand,
    compiled,
    copy_bytes,
    copy_state,
    count,
    elsewhere,
    exp,
    fraction,
    give_room,
    inline,
    list_places,
    lowest,
    never_inline,
    pointer_to,
    put,
    score,
    slots_of,
    take_steps,
    whole_lines,
)
from cardsim._game import MAX_PLAYERS, Deck, Rules

from . import layers
from .features import all_out_chance, clock_of, describe_rival, swing_of
from .hands import best_total, describe_cards
from .layers import Workspace, squashed, strength_of
from .notes import Notes, as_notes, in_hand, known, notes_size
from .playing import (
    GREEDY,
    ITSELF,
    NETWORK,
    ROUND_EVENTS,
    features_of,
    finish_round,
    judge,
    merit,
    next_move,
)

_MOST_CANDIDATES = 12
_FEWEST_WORLDS = 30
_GUESSES = 3
_FRESH_GUESSES = 24
# How many points behind the favourite a move may be and still be tried, and how many worlds the
# network's scores count as. It errs most in the last rounds, where single cards decide the game.
_EARLY = (2.5, 60.0)
_EARLY_AGAINST_KNOWN = (5.0, 20.0)
_LATE = (50.0, 4.0)
# For each player, left to draw.
_LATE_CARDS = 5
_LAST_CARDS = 2
_CARD_WORTH = 0.001


class Candidate(Struct):
    move: int
    score: float  # The network's.
    latest: float  # Its merit in the last world.
    gains: float  # Summed over the worlds: its merit less that of the network's favourite.
    squares: float


class Search(Struct):
    """After it come two states, notes, a log and the arrays of `guess`."""

    work: Workspace = elsewhere(Workspace)
    notes: Notes = elsewhere(Notes)
    budget: int
    notes_size: int
    # Only for a search that knows its rivals: what guesses its worlds, and whom the judge faces.
    guesser: int
    kind: int
    candidates: Array[Candidate] = inline(_MOST_CANDIDATES)
    players: Ints = inline(MAX_PLAYERS)
    hands: Array[Hand] = inline(MAX_PLAYERS)  # The latest guess at each rival's,
    fits: Reals = inline(MAX_PLAYERS)  # and how well it fits; 0 if there is none.
    guess: Guess
    watch: Watch


as_search = pointer_to(Search)
_SEARCH_SIZE = whole_lines(Search.dtype.itemsize)
_CANDIDATE_SIZE = Candidate.dtype.itemsize


def new_search(deck: Deck, rules: Rules, players: int) -> NDArray[np.uint8]:
    states = 2 * GameSetup(deck, rules, players).state_size
    notes = notes_size(len(deck), players)
    room = np.zeros(_SEARCH_SIZE + states + notes + 4 * (4 * len(deck) + ROUND_EVENTS), np.uint8)
    np.ndarray(1, Search.dtype, room)["notes_size"] = notes
    return room


@compiled
def world_of(search: Search) -> State:
    return as_state(address_of(search) + _SEARCH_SIZE)


@compiled
def begin_search(search: Search, seen: State) -> None:
    """After the moves have been weighed."""
    guess = search.guess
    watch = search.watch
    cards = seen.setup.cards
    notes_end = address_of(world_of(search)) + 2 * seen.setup.state_size + search.notes_size
    give_room(guess, notes_end, cards)
    watch.log = guess.where + 3 * cards
    watch.log_capacity = cards + ROUND_EVENTS
    list_places(guess, seen)


@compiled
def next_world(search: Search, seen: State, is_fresh: bool) -> None:
    """Deal the hidden cards at random, and then give each rival a hand that fits its play.

    Unless it `is_fresh`, the last world's hands compete too, which takes far fewer guesses.
    """
    never_inline()
    world = world_of(search)
    stream = seen.decision_stream
    assign_places(search.guess, seen)
    for seat in range(seen.setup.players):
        search.players[seat] = NETWORK
        if seat != seen.seat:
            if fraction(stream) < all_out_chance(search.notes.seats[seat]):
                search.players[seat] = GREEDY
            search.fits[seat] *= not is_fresh
            read_hand(search, seen, seat, _FRESH_GUESSES if is_fresh else _GUESSES)
            if search.fits[seat] > 0:
                give_hand(search.guess, seen, seat, search.hands[seat])
    build_at_random(world, seen, search.guess.where)
    world.watch = search.watch
    search.watch.log_size = 0


@compiled
def try_move(search: Search, seen: State, move: int) -> tuple[float, float]:
    """Play out the round in the latest world. Returns the mover's chance and merit after it."""
    never_inline()
    world = world_of(search)
    size = seen.setup.state_size
    trial = as_state(address_of(world) + size)
    notes = as_notes(address_of(world) + 2 * size)
    copy_state(trial, world)
    copy_bytes(notes, search.notes, search.notes_size)
    notes.read = logged = search.watch.log_size
    finish_round(search.work, notes, trial, move, search.players, 0.0)
    # The judge knows little of how a given rival plays the last cards, so they are played out.
    if search.guesser and clock_of(seen) <= _LAST_CARDS * seen.setup.players:
        take_steps(trial)
        while trial.step != OVER:
            move = next_move(search.work, notes, trial, search.players[trial.seat], 0.0)
            finish_round(search.work, notes, trial, move, search.players, 0.0)
            take_steps(trial)
    search.watch.log_size = logged
    wins, lead = judge(search.work, trial, seen.seat, search.kind if search.guesser else ITSELF)
    return wins, merit(trial, wins, lead, _CARD_WORTH)


@Kernel
def search_moves(search: Search, seen: State) -> int:
    """After the moves have been weighed. Returns the best move."""
    work = search.work
    candidates = search.candidates
    begin_search(search, seen)
    for seat in range(MAX_PLAYERS):
        search.fits[seat] = 0.0

    early = _EARLY_AGAINST_KNOWN if search.guesser else _EARLY
    margin, trust = _LATE if work.clock < _LATE_CARDS * seen.setup.players else early
    alive = _list_candidates(search, margin)
    budget = search.budget
    worlds = 0
    best = 0
    while 1 < alive <= budget:
        if search.guesser:
            call(search.guesser, search, seen)
        else:
            next_world(search, seen, False)
        for index in range(alive):
            candidates[index].latest = try_move(search, seen, candidates[index].move)[1]
        budget -= alive
        worlds += 1
        alive, best = _thin(search, alive, worlds, trust)
    return candidates[best].move


@compiled
def _list_candidates(search: Search, margin: float) -> int:
    """The best first. Returns how many there are."""
    work = search.work
    candidates = search.candidates
    for place in range(_MOST_CANDIDATES):
        best = 0
        for index in range(work.move_count):
            best = index if work.scores[index] > work.scores[best] else best
        if place and work.scores[best] < candidates[0].score - margin:
            return place
        own = candidates[place]
        own.move = work.moves[best]
        own.score = work.scores[best]
        own.gains = 0.0
        own.squares = 0.0
        work.scores[best] = -math.inf
    return _MOST_CANDIDATES


@compiled
def _thin(search: Search, alive: int, worlds: int, trust: float) -> tuple[int, int]:
    """Add up the last world, and drop the moves that are surely worse than the favourite.

    Returns how many are left, and the index of the best.
    """
    candidates = search.candidates
    best = 0
    most = 0.0
    index = 1
    while index < alive:
        own = candidates[index]
        gain = own.latest - candidates[0].latest
        own.gains += gain
        own.squares += gain * gain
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
def read_hand(search: Search, seen: State, seat: int, guesses: int) -> None:
    """The last guess competes with some new ones. In the long run each is as likely as it fits."""
    never_inline()
    work = search.work
    notes = search.notes
    total = search.fits[seat]
    begin_guessing(work, notes, seen, seat, work.common)
    layers.take_common(work.reader, work.units, work.common, layers.RIVAL)
    for _ in range(guesses):
        if guess_hand(work, seen, seat, seen.decision_stream):
            describe_guess(work, notes, seen, seat, work.guess, work.common)
            layers.take_option(work.reader, work.units, work.common, layers.RIVAL, layers.HAND)
            fit = exp(layers.output(work.reader, work.units, 0))
            total += fit
            if fraction(seen.decision_stream) * total < fit:
                copy_bytes(search.hands[seat], work.guess, HAND_SIZE_IN_BYTES)
                search.fits[seat] = fit


@compiled
def give_hand(guess: Guess, seen: State, seat: int, hand: Hand) -> None:
    """Swap cards into it, but for those that cannot be there or that an earlier seat has."""
    where = guess.where
    place = HAND + seat
    index = 0
    for slot in range(seen.players[seat].held):
        card = hand.cards[slot]
        if guess.places[card] >> place & 1 and not HAND <= where[card] <= place:
            while where[guess.movable[index]] != place or slots_of(
                hand.cards, guess.movable[index]
            ):
                index += 1
            if guess.places[guess.movable[index]] >> where[card] & 1:
                where[guess.movable[index]] = where[card]
                where[card] = place


# Guessing a rival's hand: drawn by the notes, then rated by how well it explains the play.

_TRIES = 200


@compiled
def _running_weights(work: Workspace, state: State) -> Reals:
    return features_of(work, state, state.setup.first_fold + state.setup.hand_size)


@compiled
def begin_guessing(work: Workspace, notes: Notes, state: State, seat: int, row: Reals) -> None:
    """After the moves have been weighed. Writes RIVAL features."""
    never_inline()
    setup = state.setup
    tables = work.tables
    rival = notes.seats[seat]
    chances = in_hand(notes, setup, seat)
    running = _running_weights(work, state)
    total = 0.0
    for card in range(setup.cards):
        if chances[card] > 0 and not known(notes)[card] >> state.seat & 1:
            total += chances[card] + 0.005
        running[card] = total
    face = tables.faces[state.face]
    clock = clock_of(state)
    has_laid = rival.lays > 0
    needed = strength_of(face, rival.needed) * (has_laid and not rival.opened)
    lowest_laid = strength_of(face, face.values[rival.lowest_card]) * has_laid
    lead = (score(state, seat) - score(state, state.seat)) * swing_of(clock)
    row = put(
        row,
        (
            1,
            has_laid,
            rival.opened,
            rival.folded,
            rival.passed,
            rival.cards == 1,
            state.in_round >> seat & 1,
            state.entrants >> seat & 1,
            1 - face.adds,
            needed,
            lowest_laid,
            tables.cards[rival.lowest_card].worth,
            strength_of(face, rival.total) * has_laid,
            strength_of(face, notes.target),
            exp(-clock / (2.0 * setup.players)),
            clock <= 1,
            squashed(lead),
            min(1.0, clock / 50),
            setup.players > 2,
            state.own_piles,
            setup.laps_one,
            setup.concede_any_time,
            4 * tables.kinship - 0.8,
        ),
    )
    describe_rival(tables, notes, state, seat, row)


@compiled
def guess_hand(work: Workspace, state: State, seat: int, stream: Stream) -> bool:
    """Fill `work.guess` at random. It fails only if the notes leave next to no choice."""
    never_inline()
    setup = state.setup
    guess = work.guess
    running = _running_weights(work, state)
    held = 0
    clear_hand(guess)
    for _ in range(_TRIES):
        if held == state.players[seat].held or running[setup.cards - 1] == 0:
            break
        spot = fraction(stream) * running[setup.cards - 1]
        card = 0
        size = setup.cards
        while size > 1:
            card += size // 2 * (running[card + size // 2 - 1] <= spot)
            size -= size // 2
        if not slots_of(guess.cards, card):
            guess.cards[held] = card
            guess.elements[held] = setup.elements[card]
            held += 1
    guess.slots = (1 << held) - 1
    return held == state.players[seat].held


@compiled
def describe_guess(
    work: Workspace, notes: Notes, state: State, seat: int, hand: Hand, row: Reals
) -> None:
    """Write HAND features."""
    never_inline()
    setup = state.setup
    tables = work.tables
    rival = notes.seats[seat]
    face = tables.faces[state.face]
    running = _running_weights(work, state)
    values = face.values
    row = describe_cards(work, hand, hand.slots, setup.hand_size, row)
    kin = slots_of(hand.elements, rival.element) & hand.slots
    added = lower = enough = weaker = 0
    smallest = 1.0
    largest = 0.0
    kin_worth = 0.0
    junk = 0.0
    likely = 0.0
    rest = hand.slots
    while rest:
        slot = lowest(rest)
        rest &= rest - 1
        card = hand.cards[slot]
        facts = tables.cards[card]
        junk += facts.junk
        likely += min(1.0, running[card] - (running[card - 1] if card else 0))
        weaker += facts.worth < tables.cards[rival.lowest_card].worth
        if kin >> slot & 1:
            is_lower = values[card] < values[rival.lowest_card]
            added += max(0, values[card])
            lower += is_lower
            enough += is_lower and values[card] > rival.needed
            strength = strength_of(face, values[card])
            kin_worth += facts.worth
            smallest = min(smallest, strength)
            largest = max(largest, strength)
    full = rival.total + added
    best_other = best_total(hand, hand.slots & ~kin, values)
    row = put(
        row,
        (
            count(kin) / 2,
            kin != 0,
            kin_worth,
            smallest,
            largest,
            lower > 0,
            enough > 0,
            strength_of(face, full),
            full >= notes.target,
            strength_of(face, best_other),
            squashed(3 * (best_other - full) * face.per_usual),
            best_other > full,
            best_other > rival.needed,
            best_other > rival.first_total,
            weaker / 2,
            junk / 2,
            likely,
        ),
    )
    # Against what its last fold and its last round showed.
    face = tables.faces[rival.fold_face]
    last = tables.faces[notes.last_face]
    over = best_total(hand, hand.slots, face.values) - rival.fold_target
    before = best_total(hand, hand.slots, last.values)
    left_over = count(slots_of(hand.elements, rival.last_element) & hand.slots)
    put(
        row,
        (
            squashed(2 * over * face.per_usual),
            over >= 0,
            strength_of(last, before),
            before > rival.last_total,
            left_over / 2,
        ),
    )
