"""Noting the part that each card plays, for the designer's tools.

The engine calls `note_cards` by address, so that a plain run never waits for it to compile.
"""

from cardsim._game import MAX_HAND_SIZE

from ..compiling import Kernel, compiled, count
from .state import NO_CARD, NO_ELEMENT, CardStats, State, pot, turn_at

# The columns of `CardStats.uses`. A card WINS if the player who laid it wins the round.
LAID, FOLDED, WINS = range(3)
USES = 3


@Kernel
def note_cards(card_stats: CardStats, state: State) -> None:
    """Call when a round has been won. The pot still lists its cards in the order played."""
    if state.rounds == 1:
        _note_opening_hands(card_stats, state)
    position = 0
    for turn in range(state.round_turns):
        seat, size, is_fold = turn_at(state, turn)
        for _ in range(size):
            uses = card_stats.uses + USES * pot(state)[position]
            uses[FOLDED if is_fold else LAID] += 1
            uses[WINS] += seat == state.leader  # Who folds cannot win.
            position += 1
    _note_margin(card_stats, state)


@compiled
def _note_opening_hands(card_stats: CardStats, state: State) -> None:
    """After the first round, a hand was what it still holds and what it has played."""
    for seat in range(state.setup.players):
        opening = card_stats.opening + seat * MAX_HAND_SIZE
        size = 0
        for slot in range(state.setup.hand_size):
            opening[size] = card = state.hands[seat].cards[slot]
            size += card != NO_CARD
        position = 0
        for turn in range(state.round_turns):
            mover, played, _is_fold = turn_at(state, turn)
            for _ in range(played):
                if mover == seat:
                    opening[size] = pot(state)[position]
                    size += 1
                position += 1


@compiled
def _note_margin(card_stats: CardStats, state: State) -> None:
    rivals = runner_up = 0
    for seat in range(state.setup.players):
        player = state.players[seat]
        if seat != state.leader and player.element != NO_ELEMENT:
            runner_up = max(runner_up, player.total) if rivals else player.total
            rivals += 1
    if rivals:
        attribute = state.setup.attributes[state.face - 1]
        card_stats.by_attribute[2 * attribute] += 1
        if state.tiebreak_laps == 0 and count(state.in_round) == 1:
            margin = state.players[state.leader].total - runner_up
            card_stats.by_attribute[2 * attribute + 1] += int(
                margin / card_stats.units[attribute] + 0.5
            )
