"""Chance steps. Each has equally likely outcomes, which can be given or drawn."""

from cardsim._game import DIE, PILES, STOCK

from ..compiling import Ints, compiled
from . import rounds
from .state import DRAW, ROLL, TIEBREAK, TURN, State, drawable, pile, stock
from .streams import branch, counter_for_turn, make_ready, ready_below


@compiled
def index_of(state: State, outcome: int) -> int:
    """Of a face or a card, among the step's outcomes. It is negative if it is not one of them."""
    if state.step == ROLL:
        return outcome - 1 if outcome <= state.setup.faces else -1
    index = drawable(state, state.seat) - 1
    while index >= 0 and source(state, state.seat)[index] != outcome:
        index -= 1
    return index


@compiled
def source(state: State, seat: int) -> Ints:
    """The bag that this seat draws from."""
    return pile(state, seat) if state.own_piles else stock(state)


@compiled
def take(state: State, index: int) -> int:
    bag = source(state, state.seat)
    left = drawable(state, state.seat) - 1
    card = bag[index]
    bag[index] = bag[left]
    if state.own_piles:
        state.players[state.seat].pile_size = left
    else:
        state.stock_size = left
    return card


@compiled
def resolve(state: State, index: int) -> None:
    """Take the step with the outcome at `index`."""
    if state.step == DRAW:
        hands_are_ready = rounds.draw(state, take(state, index))
    elif state.step == ROLL:
        hands_are_ready = rounds.roll(state, index + 1)
    else:
        hands_are_ready = False
        card = take(state, index)
        if state.step == TIEBREAK:
            rounds.tiebreak(state, card)
        else:
            rounds.give_last_card(state, card)
    if hands_are_ready:
        rounds.begin_turns(state)


@compiled
def is_chance(state: State) -> bool:
    return state.step < TURN


@compiled
def random_outcome(state: State) -> int:
    """The index that the game's own streams choose."""
    if state.step == ROLL:
        return ready_below(state.die_stream, state.setup.faces)
    if state.own_piles:
        return ready_below(state.pile_streams[state.seat], state.players[state.seat].pile_size)
    return ready_below(state.stock_stream, state.stock_size)


@compiled
def take_steps(state: State) -> None:
    """Roll and draw from the game's own streams, up to the next turn or the end."""
    while is_chance(state):
        resolve(state, random_outcome(state))


@compiled
def seed_streams(state: State, deal_key: int, strategies_key: int) -> None:
    """Separate streams, so that nothing a strategy does changes the die or the stock's order."""
    make_ready(state.die_stream, branch(deal_key, DIE))
    make_ready(state.stock_stream, branch(deal_key, STOCK))
    for seat in range(state.setup.players):
        make_ready(state.pile_streams[seat], branch(deal_key, PILES + seat))
        state.strategy_keys[seat] = branch(strategies_key, seat)


@compiled
def begin_decision(state: State) -> None:
    """Set the stream that the strategy to move may draw from."""
    state.decision_stream.counter = counter_for_turn(state.strategy_keys[state.seat], state.turns)
