"""A tournament's games as whole-number sums over blocks of deals.

All tables play the same deals, so their results are correlated. A block holds its deals' games at
every table, which makes blocks independent of each other, and keeps memory flat.
"""

import itertools
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from cardsim._measure.rows import Rows, rows_of, wins_by_seat, wins_by_strategy
from cardsim._research.tournaments.schedule import Schedule
from cardsim._running.plan import Settings
from cardsim._running.play.table import Chunk, Keep

# Deal n is in block n % BLOCKS. Stored tournaments depend on this number.
BLOCKS = 500
# Points for finishing ahead of another seat. Finishing level gives half.
AHEAD = 2


def what_to_keep(settings: Settings) -> Keep:
    """The losers of a full game all end with nothing, so the order they went out in ranks them."""
    return Keep(details=settings.rules.mode == "full" and settings.players > 2)


def points_by_pair(rows: Rows) -> dict[tuple[int, int], NDArray[np.int64]]:
    """For each two places in the line-up: the first one's points in each game."""
    standing = rows["scores"].astype(np.int64)
    # Whoever still has cards in an unfinished game is level with the others who do.
    standing = np.where(rows["winners"] == 0, standing > 0, standing)
    if "out_after" in rows:
        standing = np.where(standing > 0, 2**32 + standing, rows["out_after"])
    by_place = np.empty_like(standing)
    np.put_along_axis(by_place, rows["seating"].astype(np.intp), standing, axis=0)
    return {
        (one, other): np.sign(by_place[one] - by_place[other]) + 1
        for one, other in itertools.combinations(range(len(by_place)), 2)
    }


@dataclass
class Sums:
    points: NDArray[np.int64]  # [block, strategy, opponent]
    wins: NDArray[np.int64]  # [block, strategy], in sixtieths.
    games: NDArray[np.int64]  # [table], as are the next two.
    drawn: NDArray[np.int64]
    unfinished: NDArray[np.int64]

    @classmethod
    def empty(cls, strategies: int, tables: int) -> Self:
        shapes = (BLOCKS, strategies, strategies), (BLOCKS, strategies), tables, tables, tables
        return cls(*(np.zeros(shape, np.int64) for shape in shapes))

    @classmethod
    def of(cls, players: int, chunk: Chunk) -> Self:
        """Of one table alone, with each place in its line-up as a strategy."""
        rows, games = rows_of(chunk, players), len(chunk.outcomes)
        blocks = (chunk.first_game + np.arange(games)) // players % BLOCKS

        def by_block(counts: NDArray[Any] | None) -> NDArray[Any]:
            return np.bincount(blocks, counts, BLOCKS)

        sums, at_stake = cls.empty(players, 1), AHEAD * by_block(None)
        for (one, other), points in points_by_pair(rows).items():
            sums.points[:, one, other] = by_block(points)
            sums.points[:, other, one] = at_stake - sums.points[:, one, other]
        for place, wins in enumerate(wins_by_strategy(rows, wins_by_seat(rows))):
            sums.wins[:, place] = by_block(wins)
        winners = np.bitwise_count(rows["winners"])
        sums.games[0], sums.drawn[0] = games, np.count_nonzero(winners > 1)
        sums.unfinished[0] = np.count_nonzero(winners == 0)
        return sums

    def add(self, schedule: Schedule, table: int, part: Self) -> None:
        """Take in what `of` made of some games at one of the schedule's tables."""
        for place, strategy in enumerate(schedule.tables[table]):
            self.wins[:, strategy] += part.wins[:, place]
            for other_place, opponent in enumerate(schedule.tables[table]):
                if opponent != strategy:
                    self.points[:, strategy, opponent] += part.points[:, place, other_place]
        self.games[table] += part.games[0]
        self.drawn[table] += part.drawn[0]
        self.unfinished[table] += part.unfinished[0]


def games_by_block(games: int, players: int) -> NDArray[np.int64]:
    """How many of one table's games are in each block that has any."""
    laps, left = divmod(games, BLOCKS * players)
    counts = laps * players + np.clip(left - players * np.arange(BLOCKS), 0, players)
    return np.asarray(counts[counts > 0], np.int64)
