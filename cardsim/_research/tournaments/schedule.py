"""The tables of a round robin."""

import dataclasses
import itertools
import math
from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from cardsim._common.errors import InputError, whole_number
from cardsim._deck_io.loading import DeckLike
from cardsim._game.rules import MAX_PLAYERS, MIN_PLAYERS, RulesLike
from cardsim._running.plan import Entrant, Lineup, Plan, Settings, make_plan
from cardsim._strategies.lookup import as_strategy, split_lineup

MAX_STRATEGIES, MAX_TABLES = 64, 5000


@dataclasses.dataclass(frozen=True)
class Schedule(Settings):
    """A tournament as plain data. Its entrants are all the strategies, not those of one table."""

    @property
    def players(self) -> int:
        return self.games_per_deal  # Every table plays each deal once from every seat.

    @cached_property
    def tables(self) -> list[tuple[int, ...]]:
        """The entrants at each table. If they are too few, they take spare seats in turn."""
        entrants = range(len(self.entrants))
        seats_each, spare = divmod(self.players, len(entrants))
        return [
            tuple(sorted([*entrants] * seats_each + [*extra]))
            for extra in itertools.combinations(entrants, spare)
        ]

    @cached_property
    def seats_held(self) -> NDArray[np.int64]:
        """[table, strategy]"""
        return np.array([np.bincount(each, minlength=len(self.entrants)) for each in self.tables])

    @cached_property
    def meetings(self) -> NDArray[np.int64]:
        """[strategy, opponent]: the pairs of seats that they hold, over all tables."""
        pairs = self.seats_held.T @ self.seats_held
        np.fill_diagonal(pairs, 0)
        return pairs


def check_size(strategies: int, players: int) -> None:
    whole_number("The number of players", players, MIN_PLAYERS, MAX_PLAYERS)
    if not 2 <= strategies <= MAX_STRATEGIES:
        raise InputError(
            f"A tournament is for 2 to {MAX_STRATEGIES} strategies, such as greedy,random, "
            f"not {strategies}."
        )
    tables = math.comb(strategies, players % strategies)
    if tables > MAX_TABLES:
        raise InputError(
            f"{strategies} strategies make {tables:,} tables of {players}, and the limit is "
            f"{MAX_TABLES:,}. Enter fewer strategies, or seat fewer players."
        )


def make_schedule(
    strategies: Lineup,
    players: int,
    deck: DeckLike,
    rules: RulesLike,
    seed: int,
) -> tuple[Schedule, list[Plan]]:
    """The schedule, and the plan of each of its tables. They share the seed, and so the deals."""
    if isinstance(strategies, str):
        strategies = split_lineup(strategies)
    if not isinstance(strategies, Iterable):
        raise InputError("Give a list of the strategies to compare: ['greedy', 'random'].")
    given = list(strategies)
    check_size(len(given), players)
    entered = [as_strategy(each) for each in given]
    first = make_plan(entered[:2], deck, rules, seed, "rotate")

    def plan(table: Sequence[int]) -> Plan:
        lineup = [entered[entry] for entry in table]
        return make_plan(lineup, first.given_deck, first.rules, seed, "rotate")

    entrants: dict[int, Entrant] = {}
    for pair in itertools.combinations(range(len(entered)), 2):
        duel = plan(pair)
        # Identical strategies are not rotated, so their table would have deals of its own.
        if duel.games_per_deal == 1:
            raise InputError(f"The strategy {duel.names[1]} is entered twice. Keep one.")
        entrants.update(zip(pair, duel.entrants, strict=True))
    schedule = Schedule(
        tuple(entrants.values()), first.deck, first.rules, first.seed, "rotate", int(players)
    )
    return schedule, [plan(table) for table in schedule.tables]
