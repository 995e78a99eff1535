"""The rules: the verbs that take a game from one step to the next.

Step numbers are those of docs/rules.md. Each verb leaves the state waiting for the next step.
"""

from cardsim._game import MAX_HAND_SIZE, MAX_PLAYERS

from ..compiling import (
    compiled,
    copy_bytes,
    count,
    fill_bytes,
    first_from,
    highest,
    lowest,
    never_inline,
    pick,
    rotated,
)
from . import events
from .details import keeps_details, note_eliminations, note_round
from .knowledge import is_watched, note, start_watching
from .legal import offer_turn, sum_of
from .setups import BAG_SLACK
from .state import (
    DRAW,
    FOLD_ENTRY,
    LAST_CARD,
    NO_CARD,
    NO_ELEMENT,
    OVER,
    PASS,
    ROLL,
    ROUND_LOG_SEATS,
    STATE_SIZE,
    TIEBREAK,
    Setup,
    State,
    Watch,
    add_to_pile,
    clear_hand,
    drawable,
    pile,
    pot,
    score,
    stock,
    values_on,
)

_LOWEST_TOTAL = -(2**63)


@compiled
def new_game(state: State, setup: Setup, watch: Watch) -> None:
    fill_bytes(state, 0, STATE_SIZE)
    state.setup = setup
    state.watch = watch
    empty_hands(state)
    copy_bytes(stock(state), setup.new_stock, 2 * setup.cards)
    state.step = ROLL
    state.stock_size = setup.cards
    if is_watched(state):
        start_watching(state)


@compiled
def empty_hands(state: State) -> None:
    for seat in range(MAX_PLAYERS):
        clear_hand(state.hands[seat])


@compiled
def put_in_hand(state: State, seat: int, card: int) -> None:
    _put_in_slot(state, seat, lowest(~state.hands[seat].slots), card)


@compiled
def _put_in_slot(state: State, seat: int, slot: int, card: int) -> None:
    hand = state.hands[seat]
    hand.slots |= 1 << slot
    hand.cards[slot] = card
    hand.elements[slot] = state.setup.elements[card]


# Steps 1 and 2: the roll and the draws. Each says whether the turns can now begin.


@compiled
def roll(state: State, face: int) -> bool:
    """Who draws how many follows from the sizes alone, so all the draws are planned here."""
    setup = state.setup
    state.face = face
    state.values = values_on(setup, face)
    note(state, events.ROLLED, state.leader, face)
    everyone_plays = state.own_piles | setup.ending_hands
    in_round = to_fill = 0
    seat = state.leader
    left = state.stock_size
    for _ in range(setup.players):
        player = state.players[seat]
        player.total = 0
        player.element = NO_ELEMENT
        slots = ~state.hands[seat].slots & (setup.first_fold - 1)
        left = pick(state.own_piles != 0, player.pile_size, left)
        while count(slots) > left:
            slots &= ~(1 << highest(slots))
        left -= count(slots)
        to_fill |= slots << seat * MAX_HAND_SIZE
        if everyone_plays:
            in_round |= (player.held + slots > 0) << seat
        elif setup.last_round_full_hand:
            in_round |= (player.held + count(slots) == setup.hand_size) << seat
        else:
            in_round |= (slots != 0) << seat
        seat = pick(seat + 1 == setup.players, 0, seat + 1)
    state.in_round = in_round
    state.to_fill = rotated(to_fill, state.leader * MAX_HAND_SIZE)
    state.target = state.round_turns = 0
    return _await_draw(state)


@compiled
def draw(state: State, card: int) -> bool:
    seat = state.seat
    slot = lowest(state.to_fill) & (MAX_HAND_SIZE - 1)
    state.to_fill &= state.to_fill - 1
    _put_in_slot(state, seat, slot, card)
    state.players[seat].held += 1
    note(state, events.DREW, seat, card)
    return _await_draw(state)


@compiled
def _await_draw(state: State) -> bool:
    place = lowest(state.to_fill) + state.leader * MAX_HAND_SIZE
    state.step = DRAW
    state.seat = (place & 63) // MAX_HAND_SIZE
    return state.to_fill == 0


@compiled
def begin_turns(state: State) -> None:
    if state.in_round == 0:
        _end_short_game(state)
        return
    state.rounds += 1
    state.entrants = state.unmoved = state.in_round
    state.passed = state.tiebreak_laps = 0
    offer_turn(state, first_from(state.in_round, state.leader))


# Steps 3 to 6: the laps.


@compiled
def play(state: State, move: int) -> None:
    """Make a move, which must be legal, for the seat whose turn it is."""
    setup = state.setup
    seat = state.seat
    player = state.players[seat]
    state.turns += 1
    state.decisions += state.offer.move_count > 1
    if move == PASS:
        entry = 0
        state.passed |= 1 << seat
        state.in_round &= ~((player.total < state.target) << seat)
        note(state, events.PASSED, seat, NO_CARD)
    elif move < setup.first_fold:
        entry = count(move)
        player.element = state.hands[seat].elements[lowest(move)]
        player.total += sum_of(state.offer, move)
        state.target = player.total
        state.passed = 0
        slots = move
        kind = events.LAID
        while slots:
            note(state, kind, seat, put_in_pot(state, seat, lowest(slots)))
            slots &= slots - 1
            kind = events.LAID_MORE
    else:
        entry = FOLD_ENTRY
        state.in_round &= ~(1 << seat)
        note(state, events.FOLDED, seat, put_in_pot(state, seat, move - setup.first_fold))
    state.round_log[state.round_turns] = seat + ROUND_LOG_SEATS * entry
    state.round_turns += 1
    state.unmoved &= ~(1 << seat)

    to_move = state.unmoved if setup.laps_one else state.in_round & ~state.passed
    if to_move:
        offer_turn(state, first_from(to_move, seat + 1))
    elif not state.follows:
        _end_laps(state)


@compiled
def put_in_pot(state: State, seat: int, slot: int) -> int:
    hand = state.hands[seat]
    card = hand.cards[slot]
    hand.slots &= ~(1 << slot)
    hand.cards[slot] = NO_CARD
    hand.elements[slot] = NO_ELEMENT
    state.players[seat].held -= 1
    pot(state)[state.pot_size] = card
    state.pot_size += 1
    return card


@compiled
def _end_laps(state: State) -> None:
    if state.setup.laps_one:
        _keep_highest_totals(state)
    state.tied_rounds += count(state.in_round) > 1
    _settle(state)


@compiled
def _keep_highest_totals(state: State) -> None:
    best = _LOWEST_TOTAL
    leaders = 0
    for seat in range(state.setup.players):
        total = state.players[seat].total
        if state.in_round >> seat & 1 and total >= best:
            leaders = pick(total > best, 0, leaders) | 1 << seat
            best = total
    state.in_round = leaders


@compiled
def _settle(state: State) -> None:
    """Step 6: begin a lap of tie-break draws if one is needed and possible, or name the winner."""
    state.to_draw = state.in_round
    if count(state.in_round) > 1 and _await_tiebreak(state):
        state.tiebreak_laps += 1
    else:
        _win(state, first_from(state.in_round, state.leader))


@compiled
def _await_tiebreak(state: State) -> bool:
    while state.to_draw:
        seat = first_from(state.to_draw, state.leader)
        state.to_draw &= ~(1 << seat)
        if drawable(state, seat):
            state.step = TIEBREAK
            state.seat = seat
            return True
    return False


@compiled
def tiebreak(state: State, card: int) -> None:
    never_inline()
    setup = state.setup
    player = state.players[state.seat]
    pot(state)[state.pot_size] = card
    state.pot_size += 1
    if setup.elements[card] == player.element:
        player.total += state.values[card]
    else:
        player.total -= state.face * setup.scale if setup.tie_penalty_die else state.values[card]
    note(state, events.TIEBREAK_DREW, state.seat, card)
    if not _await_tiebreak(state):
        _keep_highest_totals(state)
        _settle(state)


# Step 7, and what comes between rounds.


@compiled
def _win(state: State, winner: int) -> None:
    player = state.players[winner]
    won = pile(state, winner) + player.pile_size
    moved = 0
    while moved < state.pot_size:
        copy_bytes(won + moved, pot(state) + moved, 2 * BAG_SLACK)
        moved += BAG_SLACK
    player.pile_size += state.pot_size
    state.pot_size = 0
    state.leader = winner
    note(state, events.WON, winner, NO_CARD)
    if keeps_details(state):
        note_round(state)

    if state.own_piles:
        _go_on_with_full_game(state)
    elif state.setup.ending_hands:
        holders = 0
        for seat in range(state.setup.players):
            holders += state.players[seat].held > 0
        if state.stock_size or holders > 1:
            state.step = ROLL
        else:
            _end_short_game(state)
    elif state.stock_size > 1:
        state.step = ROLL
    elif state.stock_size == 1:
        state.step = LAST_CARD
        state.seat = winner
    else:
        _end_short_game(state)


@compiled
def give_last_card(state: State, card: int) -> None:
    add_to_pile(state, state.leader, card)
    note(state, events.GOT_LAST_CARD, state.leader, card)
    _end_short_game(state)


@compiled
def _end_short_game(state: State) -> None:
    state.step = OVER
    if state.setup.mode_full:
        state.own_piles = 1
        _go_on_with_full_game(state)


@compiled
def _go_on_with_full_game(state: State) -> None:
    if keeps_details(state):
        note_eliminations(state)
    # The leader has just won cards, so nobody else can have them all.
    has_all = score(state, state.leader) == state.setup.cards
    state.step = OVER if has_all or state.rounds >= state.setup.max_rounds else ROLL


@compiled
def winners(state: State) -> int:
    """The set of seats that won a game that is over. It is empty for an unfinished game."""
    needs_all = state.setup.mode_full & state.setup.at_cap_unfinished
    best = needs_all * state.setup.cards
    seats = 0
    for seat in range(state.setup.players):
        points = score(state, seat)
        seats = pick(points > best, 0, seats) | (points >= best) << seat
        best = max(best, points)
    return seats


@compiled
def win_share(state: State, seat: int) -> float:
    """1 for a win, 1/k for a win shared by k, and 0 otherwise or before the end."""
    seats = winners(state) if state.step == OVER else 0
    return (seats >> seat & 1) / max(1, count(seats))
