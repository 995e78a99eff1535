"""Noting how a game unfolds, round by round, for runs that keep their games."""

import numpy as np

from ..compiling import address_of, call, compiled, count, fill_bytes, pick
from .state import CHECKPOINTS, DEEPEST_TIE, NOBODY, Details, State, score

_CHECKPOINTS = np.array([*CHECKPOINTS, -1])


@compiled
def keeps_details(state: State) -> bool:
    return address_of(state.details) != 0


@compiled
def start_details(state: State, details: Details) -> None:
    """Call as a game begins. `details` must be zeroed."""
    state.details = details
    if keeps_details(state):
        state.last_in_front = NOBODY
        fill_bytes(details.in_front, NOBODY, len(CHECKPOINTS))


@compiled
def note_round(state: State) -> None:
    """Call when the winner has taken the cards."""
    details = state.details
    attribute = state.setup.attributes[state.face - 1]
    details.by_attribute[2 * attribute] += 1
    is_level = count(state.in_round) > 1
    if is_level | (state.tiebreak_laps > 0):
        details.by_attribute[2 * attribute + 1] += 1
        details.ties_by_depth[min(state.tiebreak_laps, DEEPEST_TIE)] += 1
        details.ties_by_turn_order += is_level
    if not state.own_piles:
        details.short_rounds = state.rounds
        details.last_round_alone = count(state.entrants) == 1
    if address_of(state.card_stats):
        call(state.card_stats.note, state.card_stats, state)
    in_front = note_standing(state)
    if state.rounds == _CHECKPOINTS[state.next_checkpoint]:
        details.in_front[state.next_checkpoint] = in_front
        state.next_checkpoint += 1


@compiled
def note_standing(state: State) -> int:
    """The seat with the highest score, or NOBODY if that is shared. Counts a change of lead."""
    best = score(state, 0) + state.bonuses[0]
    in_front = 0
    for seat in range(1, state.setup.players):
        points = score(state, seat) + state.bonuses[seat]
        in_front = pick(points > best, seat, pick(points == best, NOBODY, in_front))
        best = max(best, points)
    last = state.last_in_front
    state.details.lead_changes += (in_front != NOBODY) & (last != NOBODY) & (in_front != last)
    state.last_in_front = pick(in_front == NOBODY, last, in_front)
    return in_front


@compiled
def note_eliminations(state: State) -> None:
    """Call between the rounds of the full game."""
    for seat in range(state.setup.players):
        if score(state, seat) == 0 and state.details.out_after[seat] == 0:
            state.details.out_after[seat] = state.rounds
