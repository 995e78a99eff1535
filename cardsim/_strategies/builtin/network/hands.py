"""What a hand promises for later rounds, and the chance that no rival's reaches a total."""

from cardsim._engine import (
    Hand,
    Ints,
    Reals,
    State,
    added_up,
    compiled,
    count,
    larger,
    load,
    lowest,
    never_inline,
    put,
    repeated,
    slots_of,
    smaller,
    store,
)

from .layers import ELEMENTS, FACES, ROW, STEPS, Workspace, step_of, steps_in
from .notes import Notes, gone, in_hand, in_pile, known

_ANY_TOTAL = -(2**60)


@compiled
def describe_cards(work: Workspace, hand: Hand, slots: int, hand_size: int, row: Reals) -> Reals:
    """Write KEPT features for these slots, and return the rest of the row."""
    never_inline()
    tables = work.tables
    best = repeated(0.0, FACES)
    rest = slots
    top = second = top_supply = supply = everything = 0.0
    top_count = 0
    pairs = 0
    weakest = 2 * tables.mean_worth
    while rest:
        element = hand.elements[lowest(rest)]
        kin = slots_of(hand.elements, element) & rest
        rest &= ~kin
        size = count(kin)
        worth = 0.0
        together = repeated(0.0, FACES)
        while kin:
            card = tables.cards[hand.cards[lowest(kin)]]
            kin &= kin - 1
            together = together * load(tables.face_adds, FACES) + load(card.strengths, FACES)
            best = larger(best, together)
            worth += card.worth
            weakest = min(weakest, card.worth)
        pairs += size * (size - 1)
        everything += worth
        second = max(second, min(top, worth))
        supply += work.supply[element % ELEMENTS]
        if worth > top:
            top = worth
            top_count = size
            top_supply = work.supply[element % ELEMENTS]
    store(work.best_sets, best)
    shares = load(tables.face_shares, FACES)
    capped = smaller(best, 1.5)
    size = count(slots)
    draws = hand_size - size
    return put(
        row,
        (
            size / hand_size,
            added_up(best * shares),
            added_up(capped * capped * shares),
            2 * added_up(larger(capped - 1.0, 0.0) * shares),
            top_count / 3,
            top,
            second,
            pairs / (hand_size + 1),
            everything - tables.mean_worth * size,
            top * top_supply * draws,
            supply * draws / 2,
            2 * (weakest - tables.mean_worth),
        ),
    )


@compiled
def count_supply(work: Workspace, notes: Notes, state: State, rival: int) -> tuple[float, float]:
    """Fill `work.supply`. Returns the mean worths of the mover's draws and the rival's hand."""
    never_inline()
    setup = state.setup
    tables = work.tables
    viewer = 1 << state.seat
    hand = in_hand(notes, setup, rival)
    out = gone(notes, setup, rival)
    pile = in_pile(notes, setup, state.seat)
    held = 1e-6
    drawable = 1e-6
    held_worth = held * tables.mean_worth
    drawable_worth = drawable * tables.mean_worth
    store(work.supply, repeated(0.0, ELEMENTS))
    for card in range(setup.cards):
        is_unseen = known(notes)[card] & viewer == 0
        theirs = hand[card] * is_unseen
        mine = (pile[card] if state.own_piles else max(0.0, 1 - out[card] - hand[card])) * is_unseen
        work.supply[setup.elements[card] & ELEMENTS - 1] += mine
        held += theirs
        held_worth += theirs * tables.cards[card].worth
        drawable += mine
        drawable_worth += mine * tables.cards[card].worth
    store(work.supply, load(work.supply, ELEMENTS) * (1 / drawable))
    return drawable_worth / drawable, held_worth / held


@compiled
def best_total(hand: Hand, slots: int, values: Ints) -> int:
    """Of any set within these slots; far below every total if there are none."""
    never_inline()
    best = _ANY_TOTAL
    while slots:
        kin = slots_of(hand.elements, hand.elements[lowest(slots)]) & slots
        slots &= ~kin
        gain = 0
        while kin:
            value = values[hand.cards[lowest(kin)]]
            kin &= kin - 1
            best = max(best, gain + value)
            gain += max(0, value)
    return best


_NEGLIGIBLE = 0.002
_SURE = 0.95


@compiled
def allow_for(work: Workspace, notes: Notes, state: State, seat: int) -> None:
    """Multiply `work.stands`, step by step, by the chance that this rival falls short."""
    never_inline()
    rival = notes.seats[seat]
    face = work.tables.faces[state.face]
    stands = work.stands
    has_laid = rival.element >= 0
    start = step_of(face, rival.total) if has_laid else 0
    if has_laid and (state.setup.laps_one or not face.adds):
        for step in range(start + 1):
            stands[step] = 0.0
    else:
        short = _falls_short(work, notes, state, seat) if face.adds else face.best_below
        store(stands, load(stands, STEPS) * load(short + -start, STEPS))


@compiled
def _falls_short(work: Workspace, notes: Notes, state: State, seat: int) -> Reals:
    """Over all hands of its size, each as likely as the product of its cards' odds.

    Row k of a table holds, for each step, the weight of the ways to hold k cards and stay below it.
    The last step stands for any total, and so holds the weight of them all.
    """
    tables = work.tables
    rival = state.players[seat]
    face = tables.faces[state.face]
    chances = in_hand(notes, state.setup, seat)
    held = rival.held
    viewer = 1 << state.seat
    total = 1e-9
    for card in range(state.setup.cards):
        total += chances[card] * (known(notes)[card] & viewer == 0)
    factor = held / total
    of_element = work.sums + STEPS
    so_far = of_element + (held + 1) * ROW
    spare = of_element + 2 * (held + 1) * ROW
    _start_table(so_far, held)
    # Once it has laid, the cards of all other elements only take up room.
    for element in range(tables.elements):
        if rival.element < 0 or element == rival.element:
            _start_table(of_element, held)
            of_element[0] = 0.0
            most_cards = 0
            for index in range(tables.starts[element], tables.starts[element + 1]):
                card = tables.by_element[index]
                chance = min(_SURE, chances[card] * factor)
                if chance > _NEGLIGIBLE and not known(notes)[card] & viewer:
                    most_cards = min(most_cards + 1, held)
                    _add_card(
                        of_element,
                        most_cards,
                        steps_in(face, face.values[card]),
                        chance / (1 - chance),
                    )
            _combine(spare, so_far, of_element, held, most_cards)
            so_far, spare = spare, so_far
    if rival.element >= 0:
        ways = of_element
        for cards in range(held + 1):
            ways[cards] = cards == 0
        for card in range(state.setup.cards):
            chance = min(_SURE, chances[card] * factor)
            is_other = state.setup.elements[card] != rival.element
            if is_other and chance > _NEGLIGIBLE and not known(notes)[card] & viewer:
                odds = chance / (1 - chance)
                for cards in range(held, 0, -1):
                    ways[cards] += odds * ways[cards - 1]
        row = repeated(0.0, STEPS)
        for cards in range(held + 1):
            row = row + load(so_far + cards * ROW, STEPS) * ways[held - cards]
        store(so_far + held * ROW, row)
    short = so_far + held * ROW
    store(short, load(short, STEPS) * (1 / (short[STEPS - 1] + 1e-30)))
    return short


@compiled
def _start_table(table: Reals, held: int) -> None:
    for cards in range(held + 1):
        store(table + cards * ROW, repeated(cards == 0, STEPS))


@compiled
def _add_card(table: Reals, most: int, steps: int, odds: float) -> None:
    for cards in range(most, 0, -1):
        row = table + cards * ROW
        fewer = table + (cards - 1) * ROW
        every_way = row[STEPS - 1] + odds * fewer[STEPS - 1]
        store(row, load(row, STEPS) + load(fewer + -steps, STEPS) * odds)
        row[STEPS - 1] = every_way


@compiled
def _combine(both: Reals, left: Reals, right: Reals, held: int, most: int) -> None:
    """`right` has no more than `most` cards."""
    for cards in range(held + 1):
        row = repeated(0.0, STEPS)
        for part in range(min(cards, most) + 1):
            row = row + load(left + (cards - part) * ROW, STEPS) * load(right + part * ROW, STEPS)
        store(both + cards * ROW, row)
