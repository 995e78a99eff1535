"""Making matches of ordinary games. Whatever follows then takes a match as it would a game."""

import numpy as np
from numpy.typing import NDArray

from cardsim._common import AnyArray, input_error
from cardsim._engine import CHECKPOINTS, NOBODY

from ..plan import Plan
from .table import Chunk

_SUMMED = ("rounds", "tied_rounds", "turns", "decisions")
_SUMMED_DETAILS = (
    "short_rounds",
    "lead_changes",
    "ties_by_turn_order",
    "ties_by_depth",
    "by_attribute",
)


def games_behind(plan: Plan, matches: range) -> range:
    """Those of `plan.of_games` that these matches are made of, which begin with a deal's first."""
    per_deal = plan.games_in_match * plan.of_games.games_per_deal
    first = matches.start // plan.games_per_deal
    end = -(-matches.stop // plan.games_per_deal)
    return range(first * per_deal, end * per_deal)


def as_matches(plan: Plan, matches: range, games: Chunk) -> Chunk:
    """The seats of a match are those of its first game."""
    turns = np.arange(plan.games_in_match)[:, None]
    seatings = plan.of_games.games_per_deal
    deal, seating = np.divmod(np.arange(len(matches)), plan.games_per_deal)
    # [games in a match, matches]. The lead moves on a seat, so the players each move back one.
    numbers = (deal * plan.games_in_match + turns) * seatings + (seating - turns) % seatings

    def by_seat(values: AnyArray) -> AnyArray:
        """[games in a match, matches, seats], with the match's seats in place of each game's."""
        seats = (np.arange(plan.players) - turns[..., None]) % plan.players
        return np.take_along_axis(values, seats, axis=-1)

    parts = games.outcomes.take(numbers)  # Several times as quick as indexing, for records.
    outcomes = games.outcomes.take(numbers[0])
    running_scores = by_seat(parts["scores"]).cumsum(axis=0)
    for name in _SUMMED:
        outcomes[name] = parts[name].sum(axis=0)
    outcomes["scores"][:, : plan.players] = scores = running_scores[-1]
    if (outcomes["scores"][:, : plan.players] != scores).any():
        raise input_error(
            "running.match_too_long",
            "The scores are too big for so long a match. Play fewer games.",
        )
    is_best = scores == scores.max(axis=1, keepdims=True)
    outcomes["winners"] = is_best @ (1 << np.arange(plan.players)) * parts["winners"].all(axis=0)
    chunk = Chunk(matches.start, outcomes, games=games)

    if games.details is not None:
        details = games.details.take(numbers)
        chunk.details = games.details.take(numbers[-1])
        for name in _SUMMED_DETAILS:
            chunk.details[name] = details[name].sum(axis=0)
        # As though the rounds that a player sat out had all come at the end.
        out_after = by_seat(details["out_after"])
        sat_out = np.where(out_after, parts["rounds"][..., None] - out_after, 0).sum(axis=0)
        out_after = np.where(sat_out, outcomes["rounds"][:, None] - sat_out, 0)
        chunk.details["out_after"][:, : plan.players] = out_after
        chunk.details["in_front"] = _in_front(running_scores, parts["rounds"].cumsum(axis=0))
    return chunk


def _in_front(running_scores: AnyArray, ends: AnyArray) -> NDArray[np.int8]:
    """[matches, checkpoints]: who leads on the score sheet, which has only the finished games."""
    is_alone = (running_scores == running_scores.max(axis=-1, keepdims=True)).sum(axis=-1) == 1
    leaders = np.where(is_alone, running_scores.argmax(axis=-1), NOBODY).astype(np.int8)
    in_front = np.full((ends.shape[1], len(CHECKPOINTS)), NOBODY, np.int8)
    for leader, end in zip(leaders[:-1], ends, strict=False):
        np.copyto(in_front, leader[:, None], where=end[:, None] <= np.array(CHECKPOINTS))
    return in_front
