"""Writing down every decision of some games, one game at a time."""

from cardsim._engine.compiling import (
    Array,
    Int16s,
    Kernel,
    Struct,
    compiled,
    count,
    inline,
    lowest,
    slots_of,
)
from cardsim._engine.scalar.driver import Slot
from cardsim._engine.scalar.legal import legal_move, situation_of, sum_of
from cardsim._engine.scalar.state import OVER, PASS, State, score
from cardsim._game.rules import MAX_HAND_SIZE


class Decision(Struct):
    round: int
    seat: int
    situation: int
    face: int
    target: int
    best_total: int
    choices: int
    lead: int
    stock_size: int
    move: int
    total: int
    reserve: int
    won_round: int
    hand: Int16s = inline(MAX_HAND_SIZE)


class Logger(Struct):
    function: int
    rows: Array[Decision]
    count: int
    settled: int  # The rows whose round is over.
    round: int


@Kernel
def note_turn(logger: Logger, slot: Slot) -> None:
    state = slot.state
    # Every round has a turn, so the leader is still the winner of the last round seen.
    if state.step == OVER or state.rounds != logger.round:
        for index in range(logger.settled, logger.count):
            logger.rows[index].won_round = logger.rows[index].seat == state.leader
        logger.settled, logger.round = logger.count, state.rounds
    if state.step != OVER and state.offer.move_count > 1:
        _describe(logger.rows[logger.count], state, slot.move)
        logger.count += 1


@compiled
def _describe(row: Decision, state: State, move: int) -> None:
    seat, setup, offer = state.seat, state.setup, state.offer
    hand, player = state.hands[seat], state.players[seat]
    row.round, row.seat, row.situation = state.rounds, seat, situation_of(state)
    row.face, row.target, row.stock_size = state.face, state.target, state.stock_size
    row.choices, row.move = offer.move_count, move
    for slot in range(MAX_HAND_SIZE):
        row.hand[slot] = hand.cards[slot]

    row.lead = setup.cards
    for rival in range(setup.players):
        if rival != seat:
            row.lead = min(row.lead, score(state, seat) - score(state, rival))
    for index in range(offer.move_count):
        option = legal_move(offer, index)
        total = player.total + sum_of(offer, option if option < setup.first_fold else PASS)
        row.best_total = total if index == 0 else max(row.best_total, total)
        row.total = total if option == move else row.total
    if move < setup.first_fold:
        element = player.element if move == PASS else hand.elements[lowest(move)]
        row.reserve = count(slots_of(hand.elements, element) & hand.slots & ~move)
