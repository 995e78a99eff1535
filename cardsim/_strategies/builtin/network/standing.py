"""The chance that a total stands: that no rival holds a set which reaches it."""

from cardsim._engine.compiling.floats import load, repeated, store
from cardsim._engine.compiling.jit import compiled
from cardsim._engine.compiling.structs import Array, never_inline
from cardsim._engine.scalar.state import State
from cardsim._strategies.builtin.network.mind import ROW, Mind
from cardsim._strategies.builtin.network.notes import Notes, in_hand, known
from cardsim._strategies.builtin.network.tables import STEPS, step_of, steps_in

_NEGLIGIBLE, _SURE = 0.002, 0.95


@compiled
def allow_for(mind: Mind, notes: Notes, state: State, seat: int) -> None:
    """Multiply `mind.stands`, step by step, by the chance that this rival falls short."""
    never_inline()
    rival, face, stands = state.players[seat], mind.tables.faces[state.face], mind.stands
    has_laid = rival.element >= 0
    start = step_of(face, rival.total) if has_laid else 0
    if has_laid and (state.setup.laps_one or not face.adds):
        for step in range(start + 1):
            stands[step] = 0.0
    elif not face.adds:
        store(stands, load(stands, STEPS) * load(face.best_below, STEPS))
    else:
        short = _falls_short(mind, notes, state, seat)
        store(stands, load(stands, STEPS) * load(short + -start, STEPS))


@compiled
def _falls_short(mind: Mind, notes: Notes, state: State, seat: int) -> Array[float]:
    """Over all hands of its size, each as likely as the product of its cards' odds.

    Row k of a table holds, for each step, the weight of the ways to hold k cards and stay below it.
    The last step stands for any total, and so holds the weight of them all.
    """
    tables, rival, face = mind.tables, state.players[seat], mind.tables.faces[state.face]
    chances, held, viewer = in_hand(notes, state.setup, seat), rival.held, 1 << state.seat
    total = 1e-9
    for card in range(state.setup.cards):
        total += chances[card] * (known(notes)[card] & viewer == 0)
    factor, one = held / total, mind.sums + STEPS
    so_far, spare = one + (held + 1) * ROW, one + 2 * (held + 1) * ROW
    _start_table(so_far, held)
    # Once it has laid, the cards of all other elements only take up room.
    for element in range(tables.elements):
        if rival.element < 0 or element == rival.element:
            _start_table(one, held)
            one[0], found = 0.0, 0
            for index in range(tables.starts[element], tables.starts[element + 1]):
                card = tables.by_element[index]
                chance = min(_SURE, chances[card] * factor)
                if chance > _NEGLIGIBLE and not known(notes)[card] & viewer:
                    found = min(found + 1, held)
                    _add_card(one, found, steps_in(face, state.values[card]), chance / (1 - chance))
            _combine(spare, so_far, one, held, found)
            so_far, spare = spare, so_far
    if rival.element >= 0:
        ways = one
        for count in range(held + 1):
            ways[count] = count == 0
        for card in range(state.setup.cards):
            chance = min(_SURE, chances[card] * factor)
            is_other = state.setup.elements[card] != rival.element
            if is_other and chance > _NEGLIGIBLE and not known(notes)[card] & viewer:
                odds = chance / (1 - chance)
                for count in range(held, 0, -1):
                    ways[count] += odds * ways[count - 1]
        row = repeated(0.0, STEPS)
        for count in range(held + 1):
            row = row + load(so_far + count * ROW, STEPS) * ways[held - count]
        store(so_far + held * ROW, row)
    short = so_far + held * ROW
    store(short, load(short, STEPS) * (1 / (short[STEPS - 1] + 1e-30)))
    return short


@compiled
def _start_table(table: Array[float], held: int) -> None:
    for count in range(held + 1):
        store(table + count * ROW, repeated(count == 0, STEPS))


@compiled
def _add_card(table: Array[float], most: int, steps: int, odds: float) -> None:
    for count in range(most, 0, -1):
        row, fewer = table + count * ROW, table + (count - 1) * ROW
        every_way = row[STEPS - 1] + odds * fewer[STEPS - 1]
        store(row, load(row, STEPS) + load(fewer + -steps, STEPS) * odds)
        row[STEPS - 1] = every_way


@compiled
def _combine(
    both: Array[float], one: Array[float], other: Array[float], held: int, most: int
) -> None:
    """`other` has no more than `most` cards."""
    for count in range(held + 1):
        row = repeated(0.0, STEPS)
        for part in range(min(count, most) + 1):
            row = row + load(one + (count - part) * ROW, STEPS) * load(other + part * ROW, STEPS)
        store(both + count * ROW, row)
