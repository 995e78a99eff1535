"""Noting how games unfold and what part each card plays, as the scalar engine does."""

from typing import Any

from cardsim._engine.compiling.vector_memory import Fields, Items, spilled
from cardsim._engine.compiling.vectors import (
    Value,
    Variable,
    count_to,
    each,
    least,
    most,
    spread,
    total,
    when,
    where,
)
from cardsim._engine.lanes.state import FATES, FOLDED, LAID_AND_WON, LAID_IN_VAIN, Games
from cardsim._engine.scalar.state import CHECKPOINTS, DEEPEST_TIE, NO_ELEMENT, NOBODY, Details


def score(games: Games, player: Any) -> Value:
    hand_counts = games.setup.mode_full | games.setup.count_hands != 0
    held = total(player.slots.has(slot) for slot in range(games.shape.slots))
    found: Value = player.pile_size + where(hand_counts, held, 0)
    return found


def are_several(seats: Value) -> Value:
    return seats & seats - 1 != 0


def start_details(games: Games, is_new: Value) -> None:
    for name in ("short_rounds", "last_round_alone", "lead_changes", "ties_by_turn_order"):
        setattr(games, name, where(is_new, 0, getattr(games, name)))
    games.ties_by_depth = [where(is_new, 0, each) for each in games.ties_by_depth]
    games.last_in_front = where(is_new, NOBODY, games.last_in_front)
    games.next_checkpoint = where(is_new, 0, games.next_checkpoint)
    games.checkpoint_round = where(is_new, CHECKPOINTS[0], games.checkpoint_round)
    for attribute in count_to(games.attribute_count):
        counts = games.inner("attributes", attribute)
        for name in ("rounds", "ties", "contests", "margins"):
            setattr(counts, name, where(is_new, 0, getattr(counts, name)))


def note_round(games: Games, played: Value) -> None:
    """Call when the winner has taken the cards, in the lanes that `played` a round."""
    is_level = are_several(games.in_round)
    is_tie = is_level | (games.tiebreak_laps > 0)
    depth = where(is_tie, least(games.tiebreak_laps, DEEPEST_TIE), -1)
    games.ties_by_depth = [ties + (depth == n) for n, ties in enumerate(games.ties_by_depth)]
    games.ties_by_turn_order += is_level
    is_short = played & (games.own_piles == 0)
    games.short_rounds = where(is_short, games.rounds, games.short_rounds)
    games.last_round_alone = where(is_short, ~are_several(games.entrants), games.last_round_alone)
    nobody = -16 * games.shape.far  # Below any total, even after a long tie-break.
    runner_up = Variable(spread(nobody))
    with when(games.fates != 0):
        note_cards(games, played, runner_up)
    is_contest, lead = runner_up.value != nobody, games.target - runner_up.value
    for face in count_to(games.setup.faces):
        attribute = Items(games.setup.attributes, 64)[face]
        counts, is_rolled = games.inner("attributes", attribute), played & (games.face == face)
        counts.rounds += is_rolled
        counts.ties += is_rolled & is_tie
        counts.contests += is_rolled & is_contest
        counts.margins += where(
            is_rolled & is_contest & ~is_tie, _in_units(games, lead, attribute), 0
        )

    in_front, upcoming = spilled(note_standing(games, played)), games.items("next_checkpoint")
    checkpoints, records = Items(games.checkpoints, 64), games.items("details")
    for lane in each([played & (games.rounds == games.checkpoint_round)]):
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
    for seat in count_to(games.setup.players):
        player = games.player(seat)
        has_laid, has_won = player.element != NO_ELEMENT, games.leader == seat
        fate = where(has_laid, where(has_won, LAID_AND_WON, LAID_IN_VAIN), FOLDED)
        cells, gone = (
            spilled(*(card * FATES + fate for card in player.cards)),
            player.dealt & ~player.slots,
        )
        for place in each([gone.has(slot) for slot in range(games.shape.slots)]):
            fates[cells[place]] += 1
        runner_up.value = where(
            has_laid & ~has_won, most(runner_up.value, player.total), runner_up.value
        )
        with when(is_first := played & (games.rounds == 1)):
            player.opening = [
                where(is_first, *pair) for pair in zip(player.cards, player.opening, strict=True)
            ]


def note_standing(games: Games, lanes: Value) -> Value:
    """The seat with the highest score, or NOBODY if that is shared. Counts a change of lead."""
    best, in_front = Variable(spread(-1)), Variable(spread(NOBODY))
    for seat in count_to(games.setup.players):
        points = score(games, games.player(seat))
        level = where(points == best.value, NOBODY, in_front.value)
        in_front.value, best.value = (
            where(points > best.value, seat, level),
            most(best.value, points),
        )
    last, counts = games.last_in_front, lanes & (in_front.value != NOBODY)
    games.lead_changes += counts & (last != NOBODY) & (in_front.value != last)
    games.last_in_front = where(counts, in_front.value, last)
    return in_front.value


def note_eliminations(games: Games, lanes: Value) -> None:
    for seat in count_to(games.setup.players):
        player = games.player(seat)
        is_newly_out = lanes & (player.slots | player.pile_size | player.out_after == 0)
        player.out_after = where(is_newly_out, games.rounds, player.out_after)
