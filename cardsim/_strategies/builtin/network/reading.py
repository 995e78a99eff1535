"""Guessing a rival's hand: drawn by the notes, then rated by how well it explains the play."""

from cardsim._engine.compiling.bits import count, lowest, slots_of
from cardsim._engine.compiling.floats import exp, put
from cardsim._engine.compiling.jit import compiled
from cardsim._engine.compiling.structs import Array, never_inline
from cardsim._engine.scalar.state import NO_CARD, NO_ELEMENT, Hand, State, score
from cardsim._engine.scalar.streams import Stream
from cardsim._game.rules import MAX_HAND_SIZE
from cardsim._strategies.builtin.network.features import clock_of, describe_rival, swing_of
from cardsim._strategies.builtin.network.hands import best_total, describe_cards
from cardsim._strategies.builtin.network.mind import Mind
from cardsim._strategies.builtin.network.notes import Notes, in_hand, known, values_on
from cardsim._strategies.builtin.network.playing import features_of, fraction
from cardsim._strategies.builtin.network.tables import squashed, strength_of

_TRIES = 200


@compiled
def _running_weights(mind: Mind, state: State) -> Array[float]:
    return features_of(mind, state, state.setup.first_fold + state.setup.hand_size)


@compiled
def begin_guessing(mind: Mind, notes: Notes, state: State, seat: int, row: Array[float]) -> None:
    """After the moves have been weighed. Writes RIVAL features."""
    never_inline()
    setup, tables, rival = state.setup, mind.tables, notes.seats[seat]
    chances, running, total = in_hand(notes, setup, seat), _running_weights(mind, state), 0.0
    for card in range(setup.cards):
        if chances[card] > 0 and not known(notes)[card] >> state.seat & 1:
            total += chances[card] + 0.005
        running[card] = total
    face, clock, has_laid = tables.faces[state.face], clock_of(state), rival.lays > 0
    row = put(row, (1, has_laid, rival.opened, rival.folded, rival.passed, rival.cards == 1))
    row = put(row, (state.in_round >> seat & 1, state.entrants >> seat & 1, 1 - face.adds))
    needed = strength_of(face, rival.needed) * (has_laid and not rival.opened)
    lowest_laid = strength_of(face, state.values[rival.lowest_card]) * has_laid
    row = put(row, (needed, lowest_laid, tables.cards[rival.lowest_card].worth))
    row = put(row, (strength_of(face, rival.total) * has_laid, strength_of(face, state.target)))
    lead = (score(state, seat) - score(state, state.seat)) * swing_of(clock)
    row = put(row, (exp(-clock / (2.0 * setup.players)), clock <= 1, squashed(lead)))
    row = put(row, (min(1.0, clock / 50), setup.players > 2, state.own_piles, setup.laps_one))
    row = put(row, (setup.concede_any_time, 4 * tables.kinship - 0.8))
    describe_rival(tables, notes, state, seat, row)


@compiled
def guess_hand(mind: Mind, state: State, seat: int, stream: Stream) -> bool:
    """Fill `mind.guess` at random. It fails only if the notes leave next to no choice."""
    never_inline()
    setup, guess, running, held = state.setup, mind.guess, _running_weights(mind, state), 0
    for slot in range(MAX_HAND_SIZE):
        guess.cards[slot], guess.elements[slot] = NO_CARD, NO_ELEMENT
    for _ in range(_TRIES):
        if held == state.players[seat].held or running[setup.cards - 1] == 0:
            break
        spot, card, size = fraction(stream) * running[setup.cards - 1], 0, setup.cards
        while size > 1:
            card += size // 2 * (running[card + size // 2 - 1] <= spot)
            size -= size // 2
        if not slots_of(guess.cards, card):
            guess.cards[held], guess.elements[held] = card, setup.elements[card]
            held += 1
    guess.slots = (1 << held) - 1
    return held == state.players[seat].held


@compiled
def describe_guess(
    mind: Mind, notes: Notes, state: State, seat: int, hand: Hand, row: Array[float]
) -> None:
    """Write HAND features."""
    never_inline()
    setup, tables, rival, values = state.setup, mind.tables, notes.seats[seat], state.values
    face, running = tables.faces[state.face], _running_weights(mind, state)
    row = describe_cards(mind, hand, hand.slots, setup.hand_size, row)
    kin = slots_of(hand.elements, rival.element) & hand.slots
    added = lower = enough = weaker = 0
    smallest, largest, kin_worth, junk, likely, rest = 1.0, 0.0, 0.0, 0.0, 0.0, hand.slots
    while rest:
        slot = lowest(rest)
        rest &= rest - 1
        card, facts = hand.cards[slot], tables.cards[hand.cards[slot]]
        junk += facts.junk
        likely += min(1.0, running[card] - (running[card - 1] if card else 0))
        weaker += facts.worth < tables.cards[rival.lowest_card].worth
        if kin >> slot & 1:
            is_lower = values[card] < values[rival.lowest_card]
            added, lower = added + max(0, values[card]), lower + is_lower
            enough += is_lower and values[card] > rival.needed
            strength, kin_worth = strength_of(face, values[card]), kin_worth + facts.worth
            smallest, largest = min(smallest, strength), max(largest, strength)
    full, other, per = (
        rival.total + added,
        best_total(hand, hand.slots & ~kin, values),
        face.per_usual,
    )
    row = put(row, (count(kin) / 2, kin != 0, kin_worth, smallest, largest, lower > 0, enough > 0))
    row = put(row, (strength_of(face, full), full >= state.target, strength_of(face, other)))
    row = put(row, (squashed(3 * (other - full) * per), other > full, other > rival.needed))
    row = put(row, (other > rival.first_total, weaker / 2, junk / 2, likely))
    # Against what its last fold and its last round showed.
    face, last = tables.faces[rival.fold_face], tables.faces[notes.last_face]
    over = (
        best_total(hand, hand.slots, values_on(setup, max(1, rival.fold_face))) - rival.fold_target
    )
    before = best_total(hand, hand.slots, values_on(setup, max(1, notes.last_face)))
    left_over = count(slots_of(hand.elements, rival.last_element) & hand.slots)
    row = put(row, (squashed(2 * over * face.per_usual), over >= 0, strength_of(last, before)))
    put(row, (before > rival.last_total, left_over / 2))
