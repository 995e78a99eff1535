"""A tournament's sums as tables to store, and a tournament from those tables."""

from typing import Any

import numpy as np
import pandas as pd

from cardsim._errors import whole_number
from cardsim._tournaments.results import Tournament
from cardsim._tournaments.schedule import Schedule
from cardsim._tournaments.sequential import Evidence, SequentialTest
from cardsim._tournaments.sums import AHEAD, Sums, games_by_block

BLOCKS_FILE, TABLES_FILE = "blocks.parquet", "tables.parquet"
_BY_TABLE = ["games", "drawn", "unfinished"]


def _points_columns(schedule: Schedule) -> list[str]:
    return [f"points_against_{entry}" for entry in range(len(schedule.entrants))]


def tournament_frames(results: Tournament) -> dict[str, pd.DataFrame]:
    schedule, sums = results._schedule, results._sums
    used = len(games_by_block(int(sums.games[0]), schedule.players))
    block, strategy = np.indices(sums.wins[:used].shape).reshape(2, -1)
    blocks = pd.DataFrame({"block": block, "strategy": strategy, "wins": sums.wins[:used].ravel()})
    blocks[_points_columns(schedule)] = sums.points[block, strategy]
    places = [f"strategy_{place}" for place in range(schedule.players)]
    counts = {name: getattr(sums, name) for name in _BY_TABLE}
    tables = pd.DataFrame(schedule.tables, columns=places).assign(**counts)
    return {BLOCKS_FILE: blocks, TABLES_FILE: tables}


def evidence_data(results: Tournament) -> dict[str, Any] | None:
    evidence = results._evidence
    return None if evidence is None else {"test": vars(evidence.test), "deals": evidence.deals}


def tournament_from_frames(
    schedule: Schedule, games: int, sequential: Any, blocks: pd.DataFrame, tables: pd.DataFrame
) -> Tournament:
    """Raises KeyError, TypeError or ValueError if the parts do not belong together."""
    strategies, in_block = len(schedule.entrants), games_by_block(games, schedule.players)
    sums, used = Sums.empty(strategies, len(schedule.tables)), len(in_block)
    points = blocks[_points_columns(schedule)].to_numpy().reshape(used, strategies, strategies)
    sums.points[:used], sums.wins[:used] = points, blocks["wins"].to_numpy().reshape(used, -1)
    for name in _BY_TABLE:
        getattr(sums, name)[:] = tables[name].to_numpy()
    at_stake = AHEAD * in_block[:, None, None] * schedule.meetings
    if (sums.games != games).any() or (points + points.transpose(0, 2, 1) != at_stake).any():
        raise ValueError
    evidence = None
    if sequential is not None:
        deals = [whole_number("deals", count, 0) for count in sequential["deals"]]
        evidence = Evidence(SequentialTest(**sequential["test"]), deals)
        if (len(deals), sum(deals)) != (2 * AHEAD + 1, games // 2):
            raise ValueError
    return Tournament(schedule, sums, evidence)
