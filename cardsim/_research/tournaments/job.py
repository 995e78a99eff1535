"""Playing a tournament: every table in full, or one table until a sequential test is settled."""

import itertools
import math
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from cardsim._analysis import plot_files
from cardsim._common import Data, Numbers, input_error
from cardsim._game import table_size
from cardsim._measure import Count, Rows, Totals, by_deal, rows_of, wins_by_strategy
from cardsim._requests import TournamentRequest
from cardsim._running import (
    MAX_GAMES,
    Chunk,
    Entrant,
    Keep,
    Plan,
    Runner,
    Work,
    checked_games,
    checkpointed,
    expect_plans,
    identity_of,
    job,
    make_plan,
)
from cardsim._strategies import as_lineup, named_for_others

from .ratings import Evidence, SequentialTest
from .result import AHEAD, Schedule, Scoreboard, Tournament

MAX_STRATEGIES = 64
MAX_TABLES = 5000
BLOCKS = 500  # Stored tournaments depend on this number.
# Weighing a game takes longer than playing it, so few are weighed past the settling deal.
_GAMES_WEIGHED_AT_ONCE = 2048


@job(TournamentRequest)
def tournament(runner: Runner, request: TournamentRequest) -> Tournament:
    """Play a round robin in which every table gets the same deals."""
    if request.out is not None:
        request.strategies = named_for_others(request.strategies)
    schedule, plans = _schedule(request)
    size = len(schedule.entrants)
    players = schedule.players
    test = request.sequential
    if test is not None and not (isinstance(test, SequentialTest) and size == players == 2):
        raise input_error(
            "research.test_needs_two",
            "A sequential test compares two strategies at a table of two. Name two, and leave out "
            "the number of players.",
            in_python=(
                "sequential must be like cardsim.SequentialTest(), and compares two strategies at "
                "a table of two."
            ),
        )
    games = request.games
    if games is None:
        games = 100_000 if test else 10_000
    games = checked_games(games, 1, MAX_GAMES // len(plans))
    identify = partial(
        identity_of,
        "tournament",
        schedule,
        [strategy for plan in plans for strategy in plan.strategies],
        number_of_games=games,
        number_of_players=players,
        sequential_test=test and vars(test),
        one_against_all=schedule.one_against_all or None,  # Earlier checkpoints leave out False.
    )
    folder = None if request.out is None else Path(request.out)
    with checkpointed(folder, identify, request.resume) as checkpoint:
        if saved := checkpoint.state:
            board = Scoreboard(**{name: np.array(sums) for name, sums in saved["sums"].items()})
        else:
            shapes = (BLOCKS, size, size), (BLOCKS, size), len(plans), len(plans), len(plans)
            board = Scoreboard(*(np.zeros(shape, np.int64) for shape in shapes))
        evidence = Evidence(test, saved["deals"] if saved else [0] * 5) if test else None

        def state() -> Data:
            lists = {name: sums.tolist() for name, sums in board._asdict().items()}
            return {"sums": lists, "deals": evidence and evidence.deals}

        expect_plans(plans)
        runner.expect(games * len(plans))
        runner.advance(int(board.games.sum()))
        # The losers of a full game all end with nothing, so the order they went out in ranks them.
        keep = Keep(details=schedule.rules.mode == "full" and players > 2)
        # A test needs the games themselves, since it may stop in the middle of a chunk.
        digest: Any = (lambda chunk: chunk) if test else partial(_totals, players)
        runs = [
            (Work(plan, digest, keep), range(games_played, games))
            for plan, games_played in zip(plans, board.games.tolist(), strict=True)
            if not (evidence and evidence.is_settled)
        ]
        with runner.play(runs, _GAMES_WEIGHED_AT_ONCE if test else None) as chunks:
            for played in chunks:
                totals = _weighed(played.digest, evidence) if evidence else played.digest
                _add(board, played.run, schedule.tables[played.run], totals)
                checkpoint.offer(state)
                if evidence and evidence.is_settled:
                    break
        result = Tournament(schedule, board, evidence)
        if folder:
            runner.storing(result)
            checkpoint.save(state())
            checkpoint.write_missing(result._files())
            checkpoint.write_missing(plot_files(result))
    return result


def _schedule(request: TournamentRequest) -> tuple[Schedule, list[Plan]]:
    """The schedule, and the plan of each of its tables. They share the seed, and so the deals."""
    strategies = as_lineup(request.strategies)
    players = table_size(request.players)
    size = len(strategies)
    if not 2 <= size <= MAX_STRATEGIES:
        raise input_error(
            "research.bad_strategy_count",
            "A tournament is for 2 to {most} strategies, such as greedy,random, not {strategies}.",
            most=MAX_STRATEGIES,
            strategies=size,
        )
    tables = math.comb(size, players % size)
    if tables > MAX_TABLES and not request.one_against_all:
        raise input_error(
            "research.too_many_tables",
            "That makes too many tables: {tables:,}, and the limit is {most:,}. Enter fewer "
            "strategies, or seat fewer players.",
            tables=tables,
            most=MAX_TABLES,
        )
    first = make_plan(
        strategies[:2], request.deck, request.rules, request.seed, "rotate", True, request.game
    )
    rules = first.rules_for(players)

    def plan(table: Iterable[int]) -> Plan:
        lineup = [strategies[entry] for entry in table]
        return make_plan(lineup, first.given_deck, rules, first.seed, "rotate", True, first.variant)

    entrants: dict[int, Entrant] = {}
    for pair in itertools.combinations(range(size), 2):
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
        rules,
        first.seed,
        "rotate",
        players,
        bool(request.one_against_all),
        variant=first.variant,
    )
    return schedule, [plan(table) for table in schedule.tables]


def _weighed(chunk: Chunk, evidence: Evidence) -> Totals:
    """Games that workers played past the settling deal are left out, so `jobs` changes nothing."""
    (points,) = _points_by_pair(rows_of(chunk, 2))
    # An odd cap ends with half a deal, which is not evidence.
    deals = evidence.weigh(by_deal(points, 2)[: len(points) // 2])
    if evidence.is_settled:
        chunk = Chunk(chunk.first_game, chunk.outcomes[: 2 * deals])
    return _totals(2, chunk)


def _points_by_pair(rows: Rows) -> list[Numbers]:
    """For each two places in the line-up: the first one's points in each game."""
    standing = rows["scores"].astype(np.int64)
    # Whoever still has cards in an unfinished game is level with the others who do.
    standing = np.where(rows["winners"] == 0, standing > 0, standing)
    if "out_after" in rows:  # Of those with nothing, whoever lasted longer stands higher.
        standing = np.where(standing, standing << 32, rows["out_after"])
    by_place = np.empty_like(standing)
    np.put_along_axis(by_place, rows["seating"], standing, axis=0)
    return [np.sign(first - second) + 1 for first, second in itertools.combinations(by_place, 2)]


def _totals(players: int, chunk: Chunk) -> Totals:
    rows = rows_of(chunk, players)
    winners = np.bitwise_count(rows["winners"])
    counts = {
        "points": [Count(points, AHEAD) for points in _points_by_pair(rows)],
        "wins": [Count(wins) for wins in wins_by_strategy(rows)],
    }
    totals = Totals.of(counts, len(winners), players, chunk.first_game, BLOCKS)
    totals.others.update(drawn=np.sum(winners > 1), unfinished=np.sum(winners == 0))
    return totals


def _add(board: Scoreboard, table: int, lineup: list[int], totals: Totals) -> None:
    """Credit what each place in a table's line-up won to the strategy that holds it."""
    for strategy, (wins, _) in zip(lineup, totals.blocks["wins"], strict=True):
        board.wins[:, strategy] += wins
    pairs = itertools.combinations(lineup, 2)
    for (first, second), (points, at_stake) in zip(pairs, totals.blocks["points"], strict=True):
        if first != second:
            board.points[:, first, second] += points
            board.points[:, second, first] += at_stake - points
    board.games[table] += totals.games
    board.drawn[table] += totals.others["drawn"]
    board.unfinished[table] += totals.others["unfinished"]
