"""The five kinds of decision."""

from cardsim._engine.compiling.jit import compiled
from cardsim._engine.scalar.state import State

# Policy files hold their weights in this order.
SITUATIONS = ("opening", "answering", "raising", "alone", "folding")
OPENING, ANSWERING, RAISING, ALONE, FOLDING = range(len(SITUATIONS))


@compiled
def situation_of(state: State) -> int:
    if state.offer.lay_count == 0:
        return FOLDING
    if state.in_round & ~(1 << state.seat) == 0:
        return ALONE
    if state.unmoved >> state.seat & 1:
        return OPENING if state.round_turns == 0 else ANSWERING
    return RAISING
