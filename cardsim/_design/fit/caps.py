"""The round at which to stop a full game, so that it lasts as long as is wanted."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from cardsim._design.tables import Key, games_for, play_trials, switched
from cardsim._game.intent import Span
from cardsim._game.rules import Rules
from cardsim._measure.metrics import MINUTES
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


def caps_for(
    runner: Runner, plans: Mapping[Key, Plan], minutes: Span, games: int
) -> dict[Key, Cap]:
    """Length grows with the cap, and nearly in proportion, so a few guesses close in on it."""
    wanted, slack = sum(minutes) / 2, _MIDDLE * (minutes.high - minutes.low) / 2
    minutes_by_cap: dict[Key, dict[int, float]] = {key: {} for key in plans}
    guesses = dict.fromkeys(plans, _FIRST_GUESS)
    for _ in range(_GUESSES):
        runs = {}
        for key, cap in guesses.items():
            if cap not in minutes_by_cap[key]:
                plan = switched(plans[key], max_rounds=cap)
                runs[key] = plan, games_for(plan, None, round(games * _PART_OF_GAMES))
        for key, trial in play_trials(runner, runs, "endings", skill_share=0).items():
            minutes_by_cap[key][guesses[key]] = MINUTES.of(trial).value
            guesses[key] = _next_guess(minutes_by_cap[key], wanted)
    return {key: _cap(tried, wanted, slack) for key, tried in minutes_by_cap.items()}


def _next_guess(minutes_by_cap: Mapping[int, float], wanted: float) -> int:
    *earlier, (cap, minutes) = minutes_by_cap.items()
    slope = minutes / cap
    if earlier:
        earlier_cap, earlier_minutes = earlier[-1]
        # Where games seldom reach the cap, or never stop at it, the slope is next to nothing.
        slope = max(slope / 10, (minutes - earlier_minutes) / (cap - earlier_cap))
    return min(_LATEST, max(1, round(cap + (wanted - minutes) / slope)))


def _cap(minutes_by_cap: Mapping[int, float], wanted: float, slack: float) -> Cap:
    best = min(minutes_by_cap, key=lambda cap: (abs(minutes_by_cap[cap] - wanted), cap))
    low = math.ceil(best * (wanted - slack) / minutes_by_cap[best])
    high = math.floor(best * (wanted + slack) / minutes_by_cap[best])
    return Cap(best, low, high) if low <= best <= high else Cap(best, best, best)


def shared_caps(caps: Mapping[int, Cap]) -> dict[int, int]:
    """By the number of players, with as few different numbers as can be, and round ones."""
    chosen: dict[int, int] = {}
    while left := {players: cap for players, cap in caps.items() if players not in chosen}:
        high = min(cap.high for cap in left.values())
        group = {players: cap for players, cap in left.items() if cap.low <= high}
        middle = sum(cap.best for cap in group.values()) / len(group)
        choices = range(max(cap.low for cap in group.values()), high + 1)
        roundest = min(choices, key=lambda rounds: (rounds % 5 > 0, abs(rounds - middle)))
        chosen |= dict.fromkeys(group, roundest)
    return chosen
