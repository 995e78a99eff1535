"""The tables of a round robin."""

import dataclasses
import itertools
import math
from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from cardsim._common.errors import input_error, whole_number
from cardsim._common.messages import Message
from cardsim._deck_io.loading import DeckLike
from cardsim._game.rules import MAX_PLAYERS, MIN_PLAYERS, RulesLike
from cardsim._running.plan import Entrant, Plan, Settings, make_plan
from cardsim._strategies.lookup import Lineup, as_lineup

MAX_STRATEGIES, MAX_TABLES = 64, 5000


@dataclasses.dataclass(frozen=True)
class Schedule(Settings):
    """A tournament as plain data. Its entrants are all the strategies, not those of one table."""

    one_against_all: bool = False

    @property
    def players(self) -> int:
        return self.games_per_deal  # Every table plays each deal once from every seat.

    @cached_property
    def tables(self) -> list[tuple[int, ...]]:
        """The entrants at each table. If they are too few, they take spare seats in turn."""
        entrants = range(len(self.entrants))
        if self.one_against_all:
            return [(0, *[rival] * (self.players - 1)) for rival in entrants[1:]]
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


def check_size(strategies: int, players: int, one_against_all: bool) -> None:
    whole_number(
        Message("common.number_of_players", "The number of players"),
        players,
        MIN_PLAYERS,
        MAX_PLAYERS,
    )
    if not 2 <= strategies <= MAX_STRATEGIES:
        raise input_error(
            "research.bad_strategy_count",
            "A tournament is for 2 to {most} strategies, such as greedy,random, not {strategies}.",
            most=MAX_STRATEGIES,
            strategies=strategies,
        )
    tables = math.comb(strategies, players % strategies)
    if tables > MAX_TABLES and not one_against_all:
        raise input_error(
            "research.too_many_tables",
            "{strategies} strategies make {count:,} table of {players}, and the limit is "
            "{most:,}. Enter fewer strategies, or seat fewer players.",
            "{strategies} strategies make {count:,} tables of {players}, and the limit is "
            "{most:,}. Enter fewer strategies, or seat fewer players.",
            strategies=strategies,
            count=tables,
            players=players,
            most=MAX_TABLES,
        )


def make_schedule(
    strategies: Lineup,
    players: int,
    deck: DeckLike,
    rules: RulesLike,
    seed: int,
    one_against_all: bool = False,
) -> tuple[Schedule, list[Plan]]:
    """The schedule, and the plan of each of its tables. They share the seed, and so the deals."""
    if not isinstance(strategies, Iterable):
        raise input_error(
            "research.bad_strategies",
            "Give a list of the strategies to compare: ['greedy', 'random'].",
        )
    entered = as_lineup(strategies)
    check_size(len(entered), players, one_against_all)
    first = make_plan(entered[:2], deck, rules, seed, "rotate")

    def plan(table: Sequence[int]) -> Plan:
        lineup = [entered[entry] for entry in table]
        return make_plan(lineup, first.given_deck, first.rules, seed, "rotate")

    entrants: dict[int, Entrant] = {}
    for pair in itertools.combinations(range(len(entered)), 2):
        duel = plan(pair)
        # Identical strategies are not rotated, so their table would have deals of its own.
        if duel.games_per_deal == 1:
            raise input_error(
                "research.entered_twice",
                "The strategy {name} is entered twice. Keep one.",
                name=duel.names[1],
            )
        entrants.update(zip(pair, duel.entrants, strict=True))
    schedule = Schedule(
        tuple(entrants.values()),
        first.deck,
        first.rules,
        first.seed,
        "rotate",
        int(players),
        bool(one_against_all),
    )
    return schedule, [plan(table) for table in schedule.tables]
