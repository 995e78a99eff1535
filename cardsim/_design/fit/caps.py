"""The round at which to stop a full game, so that it lasts as long as is wanted."""

import dataclasses
import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from cardsim._deck_io.intent import Span
from cardsim._design.judging.trials import play_trials
from cardsim._design.measuring import lineups
from cardsim._game.rules import Rules
from cardsim._running.plan import Plan
from cardsim._running.runner import Runner

_FIRST_GUESS, _GUESSES, _PART_OF_GAMES = 20, 5, 0.02
_LATEST = Rules().max_rounds
# The middle part of the minutes wanted that is aimed at. People differ from our strategies.
_MIDDLE = 0.5


class Cap(NamedTuple):
    """In rounds: the one to choose, and the range of those that do nearly as well."""

    best: int
    low: int
    high: int


def caps_for(runner: Runner, plans: Sequence[Plan], minutes: Span, games: int) -> list[Cap]:
    """Length grows with the cap, and nearly in proportion, so a few guesses close in on it."""
    wanted, slack = sum(minutes) / 2, _MIDDLE * (minutes.high - minutes.low) / 2
    lengths: list[dict[int, float]] = [{} for _ in plans]
    guesses = dict.fromkeys(range(len(plans)), _FIRST_GUESS)
    for _ in range(_GUESSES):
        capped = [
            dataclasses.replace(plans[n], rules=dataclasses.replace(plans[n].rules, max_rounds=cap))
            for n, cap in guesses.items()
        ]
        few = round(games * _PART_OF_GAMES)
        tables = [(plan, lineups.games_for(plan, None, few)) for plan in capped]
        for number, trial in zip(guesses, play_trials(runner, tables, False), strict=True):
            lengths[number][guesses[number]] = trial.figure("minutes").value
        following = {number: _next_guess(lengths[number], wanted) for number in guesses}
        guesses = {n: cap for n, cap in following.items() if cap not in lengths[n]}
    found = []
    for its in lengths:
        best = min(its, key=lambda cap: (abs(its[cap] - wanted), cap))
        low = math.ceil(best * (wanted - slack) / its[best])
        high = math.floor(best * (wanted + slack) / its[best])
        found.append(Cap(best, low, high) if low <= best <= high else Cap(best, best, best))
    return found


def _next_guess(lengths: Mapping[int, float], wanted: float) -> int:
    *earlier, (cap, length) = lengths.items()
    slope = length / cap
    if earlier:
        # Where games seldom reach the cap, or never stop at it, the slope is next to nothing.
        slope = max(slope / 10, (length - earlier[-1][1]) / (cap - earlier[-1][0]))
    return min(_LATEST, max(1, round(cap + (wanted - length) / slope)))


def shared_caps(caps: Mapping[int, Cap]) -> dict[int, int]:
    """By the number of players, with as few different numbers as can be."""
    chosen: dict[int, int] = {}
    while left := {players: cap for players, cap in caps.items() if players not in chosen}:
        high = min(cap.high for cap in left.values())
        group = {players: cap for players, cap in left.items() if cap.low <= high}
        middle = sum(cap.best for cap in group.values()) / len(group)
        choices = range(max(cap.low for cap in group.values()), high + 1)
        chosen |= dict.fromkeys(group, min(choices, key=lambda n: (n % 5 > 0, abs(n - middle))))
    return chosen
