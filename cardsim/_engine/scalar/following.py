"""Following a game whose rules are kept elsewhere, so that strategies and figures can use a state.

Here the engine decides nothing. It only refuses a step that it cannot hold.
"""

from ..compiling import Ints, Kernel, as_int64s, call, compiled, fill_bytes
from . import chance, driver, events, rounds
from .details import keeps_details, note_eliminations, note_round
from .knowledge import note
from .legal import forced_move, is_legal, offer_turn, sum_of
from .state import (
    DRAW,
    FOLD_ENTRY,
    MAX_ROUND_TURNS,
    MOVE_WORDS,
    NO_ELEMENT,
    ROUND_LOG_SEATS,
    State,
    add_to_pile,
    pot,
    score,
    values_on,
)

CANNOT_FOLLOW = -1
NOT_COMPILED = -(2**63)


@Kernel
def begin(job: driver.Job) -> None:
    driver.start_game(job, job.slots[0])
    job.slots[0].state.follows = 1


@Kernel
def follow(state: State, steps: Ints, length: int) -> int:
    for start in range(0, length, 4):
        kind = steps[start]
        seat = steps[start + 1]
        detail = steps[start + 2]
        figure = steps[start + 3]
        if not (0 <= seat < state.setup.players and _take_step(state, kind, seat, detail, figure)):
            return CANNOT_FOLLOW
        if kind < events.BETWEEN:
            note(state, kind, seat, detail)
    chance.begin_decision(state)
    return 0


@Kernel
def ask(job: driver.Job) -> int:
    """A compiled strategy's move. For any other it gives NOT_COMPILED, and the slot waits."""
    slot = job.slots[0]
    if slot.state.offer.move_count == 1:
        return forced_move(slot.state.offer)
    chance.begin_decision(slot.state)
    slot.state.decisions += 1
    slot.mover = slot.seating[slot.state.seat]
    slot.status = driver.WAITING
    if job.offsets[slot.mover] == driver.IN_PYTHON:
        return NOT_COMPILED
    memory = as_int64s(slot.memory + job.offsets[slot.mover])
    slot.move = call(memory[0], memory, slot.state)
    return slot.move


@Kernel
def play(state: State, move: int) -> int:
    """Make a move by the usual rules, if it is legal. Returns whether it was."""
    if not is_legal(state.offer, move):
        return 0
    state.decisions -= state.offer.move_count > 1  # Or it would be counted twice.
    rounds.play(state, move)
    return 1


@Kernel
def end(job: driver.Job) -> None:
    driver.store_outcome(job, job.slots[0])


@compiled
def _take_step(state: State, kind: int, seat: int, detail: int, figure: int) -> bool:
    if kind == events.ROLLED:
        return _roll(state, seat, detail)
    if events.LAID <= kind <= events.PASSED:
        return _move(state, kind, seat, detail, figure)
    if kind == events.OFFERED:
        return _offer(state, detail, figure - state.players[seat].total)
    if kind == events.WON:
        for place in range(state.pot_size):
            add_to_pile(state, seat, pot(state)[place])
        state.pot_size = 0
        state.leader = seat
        state.in_round = figure
    elif kind == events.SCORED:
        state.bonuses[seat] = figure - score(state, seat)
    elif kind == events.SETTLED:
        if keeps_details(state):
            note_round(state)
    elif kind == events.BETWEEN:
        state.rounds = detail
        state.own_piles = figure
        if keeps_details(state) and figure and state.setup.mode_full:
            note_eliminations(state)
    elif kind == events.TURN_GIVEN:
        state.unmoved = 1 << seat  # In a first lap, the sums of all sets are worked out.
        offer_turn(state, seat)
        fill_bytes(state.offer.legal, 0, 8 * MOVE_WORDS)
        state.offer.move_count = state.offer.lay_count = 0
        state.in_round = detail
        state.unmoved = figure & 255
        state.passed = figure >> 8 & detail
        state.entrants |= detail
    elif kind == events.USUAL_OFFER:
        offer_turn(state, seat)
    else:
        return _draw(state, kind, seat, detail, figure)
    return True


@compiled
def _roll(state: State, leader: int, face: int) -> bool:
    state.face = face
    state.values = values_on(state.setup, face)
    state.leader = leader
    state.target = state.round_turns = state.entrants = state.tiebreak_laps = 0
    state.rounds += 1
    state.to_draw = -1
    for seat in range(state.setup.players):
        state.players[seat].total = 0
        state.players[seat].element = NO_ELEMENT
    return 1 <= face <= state.setup.faces


@compiled
def _draw(state: State, kind: int, seat: int, card: int, total: int) -> bool:
    state.step = DRAW
    state.seat = seat
    player = state.players[seat]
    index = chance.index_of(state, card)
    if index < 0 or (kind == events.DREW and player.held == state.setup.hand_size):
        return False
    chance.take(state, index)
    if kind == events.DREW:
        rounds.put_in_hand(state, seat, card)
        player.held += 1
    elif kind == events.GOT_LAST_CARD:
        add_to_pile(state, seat, card)
    else:
        pot(state)[state.pot_size] = card
        player.total = total
        state.pot_size += 1
        # A lap of draws begins with a seat that drew in the lap before.
        if state.to_draw >> seat & 1:
            state.tiebreak_laps += 1
            state.to_draw = 0
        state.to_draw |= 1 << seat
    return True


@compiled
def _move(state: State, kind: int, seat: int, card: int, total: int) -> bool:
    if kind != events.LAID_MORE:
        if state.round_turns == MAX_ROUND_TURNS:
            return False
        state.round_log[state.round_turns] = seat
        state.round_turns += 1
        state.turns += 1
        state.entrants |= 1 << seat
    if kind == events.PASSED:
        return True
    for slot in range(state.setup.hand_size):
        if state.hands[seat].cards[slot] == card >= 0:
            rounds.put_in_pot(state, seat, slot)
            entry = FOLD_ENTRY
            player = state.players[seat]
            if kind != events.FOLDED:
                entry = 1
                player.total = total
                state.target = total
                if player.element == NO_ELEMENT:
                    player.element = state.setup.elements[card]
            state.round_log[state.round_turns - 1] += ROUND_LOG_SEATS * entry
            return True
    return False


@compiled
def _offer(state: State, move: int, added: int) -> bool:
    offer = state.offer
    if is_legal(offer, move):
        return True
    offer.legal[move >> 6] |= 1 << (move & 63)
    offer.move_count += 1
    if not 0 < move < state.setup.first_fold:
        return True
    offer.lay_count += 1
    return sum_of(offer, move) == added
