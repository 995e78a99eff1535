"""What a player remembers of a game: how each seat plays, and which cards it probably holds.

All of it is public but `known`, so one set of notes serves every seat of a game that is tried out.
Totals are sums of judged values.
"""

from cardsim._engine import (
    NO_CARD,
    NO_ELEMENT,
    Array,
    Float32s,
    Int32s,
    Ints,
    Reals,
    Setup,
    State,
    Struct,
    as_int32s,
    as_watch,
    compiled,
    copy_bytes,
    fill_bytes,
    inline,
    never_inline,
    pointer_to,
)
from cardsim._engine.scalar import events
from cardsim._game import MAX_PLAYERS

from .layers import Tables, step_of, steps_in

_SURE = 0.97  # No guess is surer than this, so that evidence can still move it.


class SeatNotes(Struct):
    held: int
    pile_size: int
    # This round.
    fresh: int
    total: int
    element: int
    cards: int
    lays: int
    opened: int
    folded: int
    passed: int
    needed: int  # The target before its first lay.
    first_total: int
    lowest_card: int  # Of its first lay.
    # The round before.
    last_total: int
    last_element: int
    last_opened: int
    last_folded: int
    # Its latest fold.
    fold_face: int
    fold_target: int
    drawn_since_fold: int
    folds_running: int
    # The whole game.
    rounds: int  # In which it laid.
    openings: int
    big_openings: int  # Of several cards.
    big_answers: int  # With a card more than was needed.
    later_lays: int


class Notes(Struct):
    """All zeros before a game."""

    read: int  # How many events of the log.
    face: int
    last_face: int
    target: int
    turns: int
    pot_size: int
    dealt: int  # From the stock.
    seats: Array[SeatNotes] = inline(MAX_PLAYERS)
    by_card: Float32s = inline(0)  # The rows that the functions below give.


as_notes = pointer_to(Notes)


def notes_size(cards: int, players: int) -> int:
    return Notes.dtype.itemsize + 4 * cards * (2 + 3 * players)


@compiled
def known(notes: Notes) -> Ints:
    """By card: the set of seats that hold it or have folded it."""
    return as_int32s(notes.by_card)


@compiled
def _in_pot(notes: Notes, setup: Setup) -> Reals:
    return notes.by_card + setup.cards


@compiled
def in_hand(notes: Notes, setup: Setup, seat: int) -> Reals:
    """By card: its chance of being in this hand, up to a common factor."""
    return notes.by_card + (2 + 3 * seat) * setup.cards


@compiled
def gone(notes: Notes, setup: Setup, seat: int) -> Reals:
    """By card: the chance that it has been shown, or folded by this seat."""
    return notes.by_card + (3 + 3 * seat) * setup.cards


@compiled
def in_pile(notes: Notes, setup: Setup, seat: int) -> Reals:
    """Kept only for the full game."""
    return notes.by_card + (4 + 3 * seat) * setup.cards


@compiled
def catch_up(notes: Notes, tables: Tables, state: State) -> None:
    """Follow the game's new events, as the seat to move sees them."""
    hand = state.hands[state.seat]
    follow(notes, tables, state.setup, state.watch.log, state.watch.log_size, state.seat)
    for slot in range(state.setup.hand_size):
        if hand.cards[slot] != NO_CARD:
            known(notes)[hand.cards[slot]] |= 1 << state.seat


@compiled
def notes_in_world(notes: Notes, spare: Notes, size: int, tables: Tables, world: State) -> Notes:
    """`notes` are kept for the real past, and `spare` goes on from them in a sampled world."""
    watch = world.watch
    follow(notes, tables, world.setup, as_watch(watch.past).log, watch.past_size, watch.sampler)
    copy_bytes(spare, notes, size)
    spare.read = 0
    return spare


@compiled
def follow(notes: Notes, tables: Tables, setup: Setup, log: Int32s, end: int, viewer: int) -> None:
    never_inline()
    for index in range(notes.read, end):
        kind, seat, card = events.unpack(events.as_seen_by(log[index], viewer))
        if kind == events.ROLLED:
            _begin_round(notes, setup, card)
        elif kind == events.DREW:
            _draw(notes, setup, seat)
        elif kind == events.LAID or kind == events.LAID_MORE:
            _lay(notes, tables, setup, seat, card, kind == events.LAID)
        elif kind == events.FOLDED:
            if card != NO_CARD:
                known(notes)[card] |= 1 << seat
            _fold(notes, tables, setup, seat)
        elif kind == events.PASSED:
            _pass(notes, tables, setup, seat)
        elif kind == events.WON:
            _win(notes, setup, seat)
        else:
            notes.seats[seat].pile_size += kind == events.GOT_LAST_CARD
            notes.seats[seat].pile_size -= notes.dealt == setup.cards
            notes.dealt = min(notes.dealt + 1, setup.cards)
            if kind == events.TIEBREAK_DREW:
                _show(notes, setup, card)
    notes.read = max(notes.read, end)


@compiled
def _begin_round(notes: Notes, setup: Setup, face: int) -> None:
    notes.last_face = notes.face
    notes.face = face
    notes.target = notes.turns = 0
    if setup.mode_full and notes.dealt == setup.cards:
        fill_bytes(known(notes), 0, 4 * setup.cards)  # A folded card can now come back.
    for seat in range(setup.players):
        own = notes.seats[seat]
        own.last_total = own.total
        own.last_element = own.element if own.lays else NO_ELEMENT
        own.last_opened = own.opened
        own.last_folded = own.folded
        own.rounds += own.lays > 0
        own.fresh = own.total = own.cards = own.lays = own.opened = own.folded = own.passed = 0
        own.needed = own.first_total = 0
        own.element = NO_ELEMENT
        own.lowest_card = NO_CARD


@compiled
def _rescale(chances: Reals, cards: int, count: int) -> None:
    """So that they add up to about `count`."""
    never_inline()
    total = 1e-9
    for card in range(cards):
        total += chances[card]
    factor = count / total
    for card in range(cards):
        chances[card] = min(_SURE, chances[card] * factor)


@compiled
def _draw(notes: Notes, setup: Setup, seat: int) -> None:
    own = notes.seats[seat]
    hand = in_hand(notes, setup, seat)
    cards = setup.cards
    if own.fresh == 0:
        _rescale(hand, cards, own.held)
    if notes.dealt < cards:
        out = gone(notes, setup, seat)
        room = 1e-9
        for card in range(cards):
            room += max(0.0, 1 - out[card] - hand[card])
        share = min(1.0, 1 / room)
        for card in range(cards):
            hand[card] += max(0.0, 1 - out[card] - hand[card]) * share
        notes.dealt += 1
    else:
        pile = in_pile(notes, setup, seat)
        share = 1 / own.pile_size
        if own.fresh == 0:
            _rescale(pile, cards, own.pile_size)
        for card in range(cards):
            hand[card] += pile[card] * share
            pile[card] *= 1 - share
        own.pile_size -= 1
    own.held += 1
    own.fresh += 1
    own.drawn_since_fold += 1


@compiled
def _show(notes: Notes, setup: Setup, card: int) -> None:
    for seat in range(setup.players):
        in_hand(notes, setup, seat)[card] = in_pile(notes, setup, seat)[card] = 0.0
        gone(notes, setup, seat)[card] = 1.0
    _in_pot(notes, setup)[card] = 1.0
    known(notes)[card] = 0
    notes.pot_size += 1


@compiled
def _lay(
    notes: Notes, tables: Tables, setup: Setup, seat: int, card: int, is_new_lay: bool
) -> None:
    own = notes.seats[seat]
    values = tables.faces[notes.face].values
    if is_new_lay:
        own.lays += 1
        own.later_lays += own.lays > 1
        own.passed = 0
        if own.lays == 1:
            own.opened = notes.turns == 0
            own.needed = notes.target
            own.lowest_card = card
            own.element = setup.elements[card]
            own.folds_running = 0
            own.openings += own.opened
        notes.turns += 1
    own.total += values[card]
    own.cards += 1
    own.held -= 1
    notes.target = own.total
    if own.lays == 1:
        own.first_total = own.total
        if values[card] < values[own.lowest_card]:
            own.lowest_card = card
        if own.opened:
            own.big_openings += own.cards == 2
        else:
            own.big_answers += own.cards > 1 and own.total - values[own.lowest_card] > own.needed
    _show(notes, setup, card)


@compiled
def _fold(notes: Notes, tables: Tables, setup: Setup, seat: int) -> None:
    """Probably no set reached the target, and the card that went was junk."""
    own = notes.seats[seat]
    face = tables.faces[notes.face]
    hand = in_hand(notes, setup, seat)
    out = gone(notes, setup, seat)
    pot = _in_pot(notes, setup)
    target = step_of(face, notes.target)
    doubt = 0.3 if setup.concede_any_time else 0.01
    for card in range(setup.cards):
        hand[card] *= face.kin_below[max(0, target - step_of(face, face.values[card]))] + doubt
    _rescale(hand, setup.cards, own.held)
    junk = 1e-9
    for card in range(setup.cards):
        junk += hand[card] * tables.cards[card].junk
    for card in range(setup.cards):
        folded = hand[card] * min(0.9, tables.cards[card].junk / junk)
        hand[card] -= folded
        out[card] += folded
        pot[card] += folded
    own.fold_face = notes.face
    own.fold_target = notes.target
    own.drawn_since_fold = 0
    own.folded = 1
    own.folds_running += 1
    own.held -= 1
    notes.pot_size += 1
    notes.turns += 1


@compiled
def _pass(notes: Notes, tables: Tables, setup: Setup, seat: int) -> None:
    """Probably it has nothing left of its element, or not enough."""
    own = notes.seats[seat]
    face = tables.faces[notes.face]
    hand = in_hand(notes, setup, seat)
    gap = notes.target - own.total
    if not own.passed:
        for index in range(tables.starts[own.element], tables.starts[own.element + 1]):
            card = tables.by_element[index]
            value = face.values[card]
            if value >= 0:
                hand[card] *= 0.1 if steps_in(face, value) >= steps_in(face, gap) else 0.5
    own.passed = 1


@compiled
def _win(notes: Notes, setup: Setup, seat: int) -> None:
    notes.seats[seat].pile_size += notes.pot_size
    notes.pot_size = 0
    if setup.mode_full:
        pile = in_pile(notes, setup, seat)
        pot = _in_pot(notes, setup)
        for card in range(setup.cards):
            pile[card] += pot[card]
            pot[card] = 0.0
