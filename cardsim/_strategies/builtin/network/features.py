"""What the networks are told of a position and of each move. Only the mover's view is read."""

import math

from cardsim._engine import (
    MOVE_WORDS,
    PASS,
    Reals,
    State,
    compiled,
    copy_bytes,
    count,
    exp,
    fill_bytes,
    lowest,
    never_inline,
    put,
    repeated,
    rivals_in,
    score,
    slots_of,
    store,
    sum_of,
)

from .hands import allow_for, best_total, count_supply, describe_cards
from .layers import KEPT, STEPS, Tables, Workspace, squashed, step_of, steps_in, strength_of
from .notes import Notes, SeatNotes

_FAR_OFF = 200  # In rounds.
_CARDS_AT_RISK = 16  # Twice the mean square of what a round does to a score.


@compiled
def clock_of(state: State) -> int:
    """About how many cards will be drawn before the game ends."""
    setup = state.setup
    clock = state.stock_size
    if setup.mode_full:
        return int(
            clock + 2 * setup.players * min(max(0, setup.max_rounds - state.rounds), _FAR_OFF)
        )
    for seat in range(setup.players * setup.ending_hands):
        clock += state.players[seat].held
    return clock


@compiled
def swing_of(clock: int) -> float:
    """What a card of lead is worth, roughly."""
    return 1 / math.sqrt(3.0 * clock + 6)


@compiled
def strongest_rival(state: State, seat: int) -> int:
    best = (seat + 1) % state.setup.players
    for offset in range(2, state.setup.players):
        rival = (seat + offset) % state.setup.players
        best = rival if score(state, rival) > score(state, best) else best
    return best


@compiled
def lead_of(state: State, seat: int) -> int:
    return score(state, seat) - score(state, strongest_rival(state, seat))


@compiled
def rough_odds(tables: Tables, state: State, seat: int) -> float:
    """Of winning, from the scores alone. A network's chance is a correction to these."""
    setup = state.setup
    own = score(state, seat)
    if not setup.mode_full:
        return exp(lead_of(state, seat) * swing_of(clock_of(state))) / (setup.players - 1)
    even = (state.stock_size + state.pot_size) / setup.players + 0.5
    odds = (own + even) / (setup.cards + 0.5 * setup.players - own - even)
    if not tables.knows_of_cap:
        return odds
    if setup.at_cap_count:
        # The nearer the cap, the more a lead is worth.
        far_off = swing_of(2 * setup.players * _FAR_OFF)
        return odds * exp(lead_of(state, seat) * (swing_of(clock_of(state)) - far_off))
    # Every card must be won before the cap.
    rounds_left = max(0, setup.max_rounds - state.rounds)
    cards_to_win = setup.cards - own
    return odds * exp(-cards_to_win * cards_to_win / (_CARDS_AT_RISK * (rounds_left + 0.5)))


@compiled
def corrected(odds: float, correction: float) -> float:
    return 1 - 1 / (1 + odds * exp(correction))


@compiled
def all_out_chance(rival: SeatNotes) -> float:
    """That it always lays its best set at once. One that has added to a lay does not."""
    signs = 0.36 * rival.rounds + 1.2 * rival.big_answers + 0.7 * rival.big_openings
    return 0.0 if rival.later_lays else 1 - exp(-signs)


@compiled
def describe_game(tables: Tables, state: State, row: Reals) -> Reals:
    """The table, the deck and the rules: 12 features. Returns the rest of the row."""
    setup = state.setup
    return put(
        row,
        (
            (setup.players - 2) / 2,
            setup.players > 2,
            (setup.hand_size - 5) / 3,
            4 * tables.kinship - 0.8,
            5 * tables.worth_spread,
            1 - tables.adding_share,
            setup.concede_any_time,
            setup.laps_one,
            setup.last_round_full_hand,
            setup.ending_hands,
            setup.at_cap_count if setup.mode_full & tables.knows_of_cap else setup.count_hands,
            state.own_piles,
        ),
    )


@compiled
def describe_rival(tables: Tables, notes: Notes, state: State, seat: int, row: Reals) -> Reals:
    """What it has shown: 21 features. Returns the rest of the row."""
    never_inline()
    rival = notes.seats[seat]
    slots = state.setup.hand_size
    first = strength_of(tables.faces[state.face], rival.first_total) * (rival.lays > 0)
    row = put(
        row, (rival.held / slots, rival.cards / 3, rival.lays > 1, first, rival.fresh / slots)
    )
    # Its style.
    all_out = all_out_chance(rival)
    small_openings = rival.openings - rival.big_openings
    row = put(
        row,
        (
            all_out,
            all_out * (rival.lays > 0),
            min(3, rival.later_lays) / 3,
            rival.later_lays > 0,
            min(6, rival.rounds) / 6,
            min(4, small_openings) / 4,
            min(3, rival.big_openings) / 3,
            min(2, rival.big_answers) / 2,
            rival.big_openings / (rival.openings + 1),
            min(3, rival.folds_running) / 3,
        ),
    )
    # What it still holds from its last fold was weak, and from its last round, left over.
    kept = max(0, rival.held - rival.drawn_since_fold) / slots * (rival.fold_face > 0)
    face = tables.faces[rival.fold_face]
    weak = kept * (1 - face.best_below[step_of(face, rival.fold_target)])
    face = tables.faces[notes.last_face]
    last = face.best_below[step_of(face, rival.last_total)] * (1 - rival.fresh / slots)
    return put(
        row,
        (
            kept,
            weak,
            weak * (rival.fold_face == state.face),
            rival.last_opened,
            rival.last_folded,
            last * (rival.last_element >= 0),
        ),
    )


@compiled
def describe_position(work: Workspace, notes: Notes, state: State) -> None:
    """Write POSITION features to `work.common`, and get ready for `describe_move`."""
    never_inline()
    setup = state.setup
    tables = work.tables
    seat = state.seat
    face = tables.faces[state.face]
    own = notes.seats[seat]
    hand = state.hands[seat]
    players = setup.players
    slots = setup.hand_size
    target = notes.target
    rivals = rivals_in(state)
    can_lay = state.offer.lay_count > 0
    leading = work.rival = strongest_rival(state, seat)
    work.rivals_draw = 0
    rank = -2
    store(work.stands, repeated(1.0, STEPS))
    for offset in range(1, players):
        rival = (seat + offset) % players
        work.rivals_draw += slots - state.players[rival].held
        if rivals >> rival & 1:
            standing = step_of(face, notes.seats[rival].total) if notes.seats[rival].lays else -1
            if standing > rank:
                work.rival = rival
                rank = standing
            if can_lay:
                allow_for(work, notes, state, rival)
    fill_bytes(work.described, 0, 8 * MOVE_WORDS)
    usable = slots_of(hand.elements, own.element) if own.lays else hand.slots
    work.best = own.total + best_total(hand, usable, face.values)
    lead = work.lead = score(state, seat) - score(state, leading)
    clock = work.clock = clock_of(state)
    ending = work.ending = exp(-clock / (2.0 * players))
    contested = work.contested = can_lay and rivals != 0
    opens = state.round_turns == 0
    swing = swing_of(clock)
    best = step_of(face, work.best)

    # The round.
    height = step_of(face, target)
    behind = squashed(2 * (target - own.total) * face.per_usual)
    unmoved = count(rivals & state.unmoved) * (players > 2)
    row = put(
        work.common,
        (
            1,
            contested and opens,
            contested and not opens and own.lays == 0,
            contested and own.lays > 0,
            rivals == 0,
            not can_lay,
            state.leader == seat,
            state.pot_size / 4,
            own.held / slots,
            own.cards / 3,
            own.fresh / slots,
            strength_of(face, target) * (not opens),
            face.best_below[height] * (not opens),
            behind,
            face.best_below[best],
            work.stands[best] * contested,
            1 - face.adds,
            work.stands[min(STEPS - 1, height + 1)] * contested,
            own.last_folded,
            max(0, count(rivals) - 1) / 2,
            unmoved / 2,
            own.later_lays > 0,
        ),
    )
    # The score and the clock.
    row = put(
        row,
        (
            min(1.0, clock / (25.0 * players)),
            ending,
            clock == 0,
            clock == 1,
            2 * swing,
            squashed(lead * swing),
            squashed(lead / 4) * ending,
            squashed(lead / 12),
            squashed((clock - work.rivals_draw) / 3),
            1 < clock <= work.rivals_draw,
            (score(state, work.rival) - score(state, leading)) * swing,
            rivals >> leading & 1,
            lead / setup.cards,
            _few(state, seat),
            _few(state, work.rival),
            lead_over_the_rest(state, seat) * swing,
            (state.leader - seat) % players / players,
        ),
    )
    # The cards to come.
    draws, theirs = count_supply(work, notes, state, work.rival)
    row = put(
        row,
        (
            8 * (draws - tables.mean_worth),
            8 * (theirs - tables.mean_worth),
            notes.seats[work.rival].opened,
            notes.seats[work.rival].passed,
        ),
    )
    describe_rival(tables, notes, state, work.rival, describe_game(tables, state, row))


@compiled
def _few(state: State, seat: int) -> float:
    """In the full game, how near its pile is to running out."""
    return state.own_piles * 3 / (3 + state.players[seat].pile_size)


@compiled
def lead_over_the_rest(state: State, seat: int) -> float:
    """How far the strongest rival is ahead of the average one."""
    together = 0
    for rival in range(state.setup.players):
        together += score(state, rival) * (rival != seat)
    return score(state, strongest_rival(state, seat)) - together / (state.setup.players - 1)


@compiled
def describe_move(work: Workspace, notes: Notes, state: State, move: int, row: Reals) -> None:
    """Write MOVE features. The reserve is what could still be added to the set after the move."""
    setup = state.setup
    tables = work.tables
    hand = state.hands[state.seat]
    own = notes.seats[state.seat]
    face = tables.faces[state.face]
    target = notes.target
    pot = state.pot_size
    stands = work.stands
    is_fold = move >= setup.first_fold
    opens = state.round_turns == 0
    per_usual = face.per_usual
    played = 1 << (move - setup.first_fold) if is_fold else move
    cards = count(played)
    true_total = state.players[state.seat].total
    true_lead = true_total + sum_of(state.offer, 0 if is_fold else move) - state.target
    stays = not is_fold and (cards > 0 or (true_lead >= 0 and work.contested != 0))
    element = hand.elements[lowest(played)] if cards else own.element
    kin = slots_of(hand.elements, element) & ~played if stays and not setup.laps_one else 0
    spent = 0.0
    reserve = 0
    smallest = 2.0
    largest = 0.0
    rest = played | kin
    total = own.total
    in_reserve = 0
    while rest:
        slot = lowest(rest)
        rest &= rest - 1
        value = face.values[hand.cards[slot]]
        if played >> slot & 1:
            total += 0 if is_fold else value
            spent += tables.cards[hand.cards[slot]].worth - tables.mean_worth
        elif value >= 0:
            reserve |= 1 << slot
            in_reserve += value
            smallest = min(smallest, 2 * value * per_usual)
            largest = max(largest, 2 * value * per_usual)
    spare = count(reserve)
    below_best = work.best - total - in_reserve
    full_lead = true_lead + (sum_of(state.offer, reserve) if reserve else 0)
    total, full = _beside(target, total, true_lead), _beside(target, total + in_reserve, full_lead)
    live = 1.0 * (stays and work.contested != 0)
    now = step_of(face, total)
    later = step_of(face, full)

    above = squashed(2 * (total - target) * per_usual)
    full_above = squashed(2 * (full - target) * per_usual)
    theirs = notes.seats[work.rival].total
    row = put(
        row,
        (
            move == PASS,
            is_fold,
            cards / 2,
            cards == 1,
            3 * spent,
            spare / 2,
            spare > 0,
            live * strength_of(face, total),
            live * above,
            live * full_above,
            live * (total == target and not opens),
            live * (full == target and not opens),
            live * smallest * (spare > 0),
            live * min(2.0, largest),
            live * (below_best == 0),
            live * squashed(3 * below_best * per_usual),
            live * face.best_below[now],
            live * face.best_below[later],
            live * face.kin_below[steps_in(face, total - theirs)],
            live * face.kin_below[steps_in(face, full - theirs)],
        ),
    )
    # The chance that the total stands, or is at worst tied; now, and with the reserve.
    safe = live * stands[now]
    safe_later = live * stands[later]
    row = put(
        row,
        (
            safe,
            live * stands[min(STEPS - 1, now + 1)],
            safe * cards / 2,
            safe_later,
            live * stands[min(STEPS - 1, later + 1)],
            safe_later * cards / 2,
            safe_later * (pot + cards + spare) / 4,
        ),
    )
    # The score if this round is won or lost, and who would draw in the next.
    clock = work.clock
    ending = work.ending
    stake = pot + cards + (clock == 1)
    won = work.lead + stake
    lost = work.lead - stake
    is_last = 1.0 * (clock <= 1)
    mine = setup.hand_size - own.held + cards
    left = clock - work.rivals_draw - mine
    row = put(
        row,
        (
            ending * squashed(won / 2),
            ending * squashed((won + spare + 1) / 2),
            ending * squashed(lost / 2),
            ending * cards / 2,
            is_last * _sign(won),
            is_last * _sign(won + spare),
            is_last * _sign(won + spare + 1),
            is_last * _sign(lost),
            1 < clock <= mine,
            1 < clock <= mine + spare,
            1 - squashed(max(0, left) / 3),
            clock > 1 and left <= 1,
            clock > 1 and left - spare <= 1,
            clock > 1 and left - spare <= 2,
            clock > 1 and left == 1,
        ),
    )
    # The hand that is kept: after this move, and once the reserve has gone too.
    _describe_kept(work, state, hand.slots & ~played, row)
    _describe_kept(work, state, hand.slots & ~played & ~reserve, row + KEPT)


@compiled
def _beside(target: int, total: int, true_lead: int) -> int:
    """A judged total, moved if need be to the side of the target on which it truly is."""
    if true_lead == 0:
        return target
    return max(total, target + 1) if true_lead > 0 else min(total, target - 1)


@compiled
def _sign(number: int) -> int:
    return min(1, max(-1, number))


@compiled
def _describe_kept(work: Workspace, state: State, slots: int, row: Reals) -> None:
    """Many moves leave the same cards, so each set is described once."""
    kept = work.rest + slots * KEPT
    if not work.described[slots >> 6] >> (slots & 63) & 1:
        work.described[slots >> 6] |= 1 << (slots & 63)
        describe_cards(work, state.hands[state.seat], slots, state.setup.hand_size, kept)
    copy_bytes(row, kept, 4 * KEPT)
