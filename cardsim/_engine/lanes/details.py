"""Noting how games unfold and what part each card plays, as the scalar engine does."""

# mypy: warn-return-any=False

from collections.abc import Callable
from typing import Any

from ..compiling.vectors import (
    Fields,
    Items,
    Operand,
    Value,
    Variable,
    bit,
    count_to,
    lanes_where,
    least,
    most,
    spilled,
    spread,
    total,
    when,
    where,
)
from ..scalar.state import CHECKPOINTS, DEEPEST_TIE, NO_ELEMENT, NOBODY, Details
from .state import FATES, FOLDED, LAID_AND_WON, LAID_IN_VAIN, Games, clear


def score(games: Games, player: Any) -> Value:
    hand_counts = games.setup.mode_full | games.setup.count_hands != 0
    held = total(games.by_slot(player.slots))
    return player.pile_size + where(hand_counts, held, 0)


def played_slots(games: Games, player: Any) -> list[Value]:
    """Whether each slot's card has been played this round."""
    return games.by_slot(player.dealt & ~player.slots)


def are_several(seats: Value) -> Value:
    return seats & seats - 1 != 0


def highest_seats(
    games: Games, number_of: Callable[[Value, Any], Value], at_least: Operand
) -> tuple[Value, Value]:
    """The highest number of any seat and its player, and the set of seats that have it."""
    best = Variable(spread(at_least))
    seats = Variable(0)
    for seat, player in games.seats():
        own = number_of(seat, player)
        level = where(own > best, 0, seats)
        seats.set(level | where(own >= best, bit(seat), 0))
        best.set(most(best, own))
    return best, seats


def start_details(games: Games, is_new: Value) -> None:
    clear(
        games,
        is_new,
        "short_rounds",
        "last_round_alone",
        "lead_changes",
        "ties_by_turn_order",
        "next_checkpoint",
    )
    games.ties_by_depth = [where(is_new, 0, ties) for ties in games.ties_by_depth]
    games.last_in_front = where(is_new, NOBODY, games.last_in_front)
    games.checkpoint_round = where(is_new, CHECKPOINTS[0], games.checkpoint_round)
    for attribute in count_to(games.attribute_count):
        clear(games.inner("attributes", attribute), is_new, "rounds", "ties", "contests", "margins")


def note_round(games: Games, played: Value) -> None:
    """Call when the winner has taken the cards, in the lanes that `played` a round."""
    is_level = are_several(games.in_round)
    is_tie = is_level | (games.tiebreak_laps > 0)
    depth = where(is_tie, least(games.tiebreak_laps, DEEPEST_TIE), -1)
    games.ties_by_depth = [ties + (depth == laps) for laps, ties in enumerate(games.ties_by_depth)]
    games.ties_by_turn_order += is_level
    is_short = played & (games.own_piles == 0)
    games.short_rounds = where(is_short, games.rounds, games.short_rounds)
    games.last_round_alone = where(is_short, ~are_several(games.entrants), games.last_round_alone)
    nobody = -16 * games.shape.far  # Below any total, even after a long tie-break.
    runner_up = Variable(nobody)
    with when(games.fates != 0):
        note_cards(games, played, runner_up)
    is_contest = runner_up != nobody
    lead = games.target - runner_up
    for face in count_to(games.setup.faces):
        attribute = Items(games.setup.attributes, 64)[face]
        counts = games.inner("attributes", attribute)
        is_rolled = played & (games.face == face)
        counts.rounds += is_rolled
        counts.ties += is_rolled & is_tie
        counts.contests += is_rolled & is_contest
        counts.margins += where(
            is_rolled & is_contest & ~is_tie, _in_units(games, lead, attribute), 0
        )

    in_front = spilled(note_standing(games, played))
    upcoming = games.items("next_checkpoint")
    checkpoints = Items(games.checkpoints, 64)
    records = games.items("details")
    for lane in lanes_where([played & (games.rounds == games.checkpoint_round)]):
        Fields(Details.dtype, records[lane]).items("in_front")[upcoming[lane]] = in_front[lane]
        upcoming[lane] += 1
        games.items("checkpoint_round")[lane] = checkpoints[upcoming[lane]]


def _in_units(games: Games, margin: Value, attribute: Value) -> Value:
    """To the nearest. Values that fit the narrow lanes are always counted in ones."""
    if games.shape.bits == 16:
        return margin
    unit = Items(games.margin_units, 64)[attribute]
    return (2 * margin + unit) // (2 * unit)


def note_cards(games: Games, played: Value, runner_up: Variable) -> None:
    """Also finds the highest total of those who laid and did not win."""
    fates = Items(games.fates, 64)
    for seat, player in games.seats():
        has_laid = player.element != NO_ELEMENT
        has_won = games.leader == seat
        fate = where(has_laid, where(has_won, LAID_AND_WON, LAID_IN_VAIN), FOLDED)
        cells = spilled(*(card * FATES + fate for card in player.cards))
        for place in lanes_where(played_slots(games, player)):
            fates[cells[place]] += 1
        runner_up.set(where(has_laid & ~has_won, most(runner_up, player.total), runner_up))
        with when(is_first := played & (games.rounds == 1)):
            player.opening = [
                where(is_first, *pair) for pair in zip(player.cards, player.opening, strict=True)
            ]


def note_standing(games: Games, lanes: Value) -> Value:
    """The seat with the highest score, or NOBODY if that is shared. Counts a change of lead."""
    best = Variable(-1)
    in_front = Variable(NOBODY)
    for seat, player in games.seats():
        points = score(games, player)
        level = where(points == best, NOBODY, in_front)
        in_front.set(where(points > best, seat, level))
        best.set(most(best, points))
    last = games.last_in_front
    counts = lanes & (in_front != NOBODY)
    games.lead_changes += counts & (last != NOBODY) & (in_front != last)
    games.last_in_front = where(counts, in_front, last)
    return in_front


def note_eliminations(games: Games, lanes: Value) -> None:
    for player in games.each_player():
        is_newly_out = lanes & (player.slots | player.pile_size | player.out_after == 0)
        player.out_after = where(is_newly_out, games.rounds, player.out_after)
