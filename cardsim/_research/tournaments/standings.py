"""A tournament's tables, what their games add up to, and the figures that come from that.

All tables play the same deals, so their results are correlated. A block holds its deals' games at
every table, which makes blocks independent of each other, and keeps memory flat.
"""

import itertools
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from cardsim._common.errors import input_error
from cardsim._common.version import __version__
from cardsim._document.result import frame, plain_data
from cardsim._game.deck import Deck
from cardsim._game.rules import Rules
from cardsim._measure.estimates import Estimate, Ratio, Sums, joint_z
from cardsim._measure.rows import WIN
from cardsim._research.tournaments.ratings import elo_ratings, equilibrium_mix, shortest_cycles
from cardsim._research.tournaments.sequential import Evidence, Verdict
from cardsim._running.plan import Settings

if TYPE_CHECKING:
    import pandas as pd

# Points for finishing ahead of another seat. Finishing level gives half.
AHEAD = 2


@dataclass(frozen=True)
class Schedule(Settings):
    """A tournament as plain data. Its entrants are all the strategies, not those of one table."""

    one_against_all: bool

    @property
    def players(self) -> int:
        return self.games_per_deal  # Every table plays each deal once from every seat.

    @cached_property
    def tables(self) -> list[list[int]]:
        """The entrants at each table. If they are too few, they take spare seats in turn."""
        entrants = list(range(len(self.entrants)))
        if self.one_against_all:
            return [[0] + [rival] * (self.players - 1) for rival in entrants[1:]]
        seats_each, spare = divmod(self.players, len(entrants))
        extras = itertools.combinations(entrants, spare)
        return [sorted([*entrants * seats_each, *extra]) for extra in extras]


class Scoreboard(NamedTuple):
    """The totals of all tables, by strategy. Checkpoints and stored tournaments hold just this."""

    points: Sums  # [block, strategy, opponent]
    wins: Sums  # [block, strategy], in sixtieths.
    games: Sums  # [table], as are the next two.
    drawn: Sums
    unfinished: Sums


class Share(NamedTuple):
    """A strategy's share of wins or of points, and how the games behind it ended."""

    ratio: Ratio
    games: int
    drawn: int
    unfinished: int

    def data(self, name: str) -> dict[str, float]:
        return {
            **self.ratio.share().data(name),
            "games": self.games,
            "drawn_rate": self.drawn / self.games,
            "unfinished_rate": self.unfinished / self.games,
        }


class Standings:
    """The part of a `Tournament` that its plots are drawn from."""

    def __init__(self, schedule: Schedule, board: Scoreboard, evidence: Evidence | None) -> None:
        self._schedule, self._board, self._evidence = schedule, board, evidence
        self._games_per_table, self._games = int(board.games[0]), int(board.games.sum())
        self._deals = deals = -(-self._games_per_table // schedule.players)
        self._unfinished_rate = int(board.unfinished.sum()) / self._games
        self._points = points = board.points[:deals]  # With few deals, the last blocks are empty.
        at_stake = points + points.swapaxes(1, 2)
        # The first two strategies always meet, for the same stake in each game.
        games_by_block = at_stake[:, 0, 1] // (at_stake[:, 0, 1].sum() // self._games_per_table)
        labels = schedule.labels
        # [table, strategy]
        seats = np.array([np.bincount(table, minlength=len(labels)) for table in schedule.tables])

        def share(part: Sums, whole: Sums, *strategies: int) -> Share:
            # The scatter of blocks estimates that of the deals in them. They are summed in Python's
            # integers, since the squares of a long tournament would overflow NumPy's.
            ratio = replace(Ratio.of(part.astype(object), whole.astype(object)), deals=deals)
            is_shared = seats[:, strategies].all(axis=1)
            endings = board.games, board.drawn, board.unfinished
            return Share(ratio, *(int(games @ is_shared) for games in endings))

        self._win_shares = {
            label: share(
                board.wins[:deals, entry], WIN * seats[:, entry].sum() * games_by_block, entry
            )
            for entry, label in enumerate(labels)
        }
        self._scores = {
            (labels[first], labels[second]): share(
                points[:, first, second], at_stake[:, first, second], first, second
            )
            for first, second in np.argwhere(at_stake[0])
        }

    @property
    def deck(self) -> Deck:
        """The deck that was played."""
        return self._schedule.deck

    @property
    def rules(self) -> Rules:
        """The rules that were played by."""
        return self._schedule.rules

    @property
    def seed(self) -> int:
        """The seed of the deals."""
        return self._schedule.seed

    @property
    def strategies(self) -> list[str]:
        """In the order given, as the tables name them."""
        return self._schedule.labels

    @property
    def verdict(self) -> Verdict | None:
        """The sequential test's, on the first strategy. None if there was no test."""
        return self._evidence.verdict if self._evidence else None

    @cached_property
    def _ratings(self) -> dict[str, Estimate]:
        """Best first. Rounding errors must not order equals."""
        elos = dict(
            zip(self.strategies, elo_ratings(self._points / AHEAD, self._deals), strict=True)
        )
        return {
            name: elos[name] for name in sorted(elos, key=lambda name: -round(elos[name].value, 6))
        }

    @property
    def _heading(self) -> str:
        return (
            f"Games: {self._games:,}. Tables: {len(self._board.games):,}, of "
            f"{self._schedule.players} players. Deals: {self._deals:,}. Seed: {self.seed}."
        )

    @property
    def _has_equilibrium(self) -> bool:
        return self._schedule.players == 2 and not self._schedule.one_against_all

    @cached_property
    def _data(self) -> dict[str, Any]:
        schedule, evidence = self._schedule, self._evidence
        return {
            "games": self._games,
            "games_per_table": self._games_per_table,
            "tables": len(schedule.tables),
            "players": schedule.players,
            "one_against_all": schedule.one_against_all,
            "deals": self._deals,
            "seed": self.seed,
            "strategies": [
                {"name": name, "label": label, **self._win_shares[label].data("win_share")}
                for name, label in zip(schedule.names, schedule.labels, strict=True)
            ],
            "ratings": [
                {"strategy": name, **rating.data("elo")} for name, rating in self._ratings.items()
            ],
            "matrix": [
                {"strategy": strategy, "opponent": opponent, **score.data("score")}
                for (strategy, opponent), score in self._scores.items()
            ],
            "cycles": self.cycles(),
            "equilibrium": self.equilibrium() if self._has_equilibrium else None,
            "sequential": evidence
            and {
                "verdict": evidence.verdict,
                **vars(evidence.test),
                "llr": evidence.log_ratio,
                "llr_bounds": evidence.bounds,
                "deals_by_points": evidence.deals,
            },
            "drawn_rate": int(self._board.drawn.sum()) / self._games,
            "unfinished_rate": self._unfinished_rate,
            "deck": {"name": self.deck.name, "cards": len(self.deck)},
            "rules": vars(self.rules),
            "cardsim": __version__,
        }

    def summary(self) -> dict[str, Any]:
        """Every figure, as `cardsim tournament --json` gives them."""
        return plain_data(self._data)

    def ratings(self) -> "pd.DataFrame":
        """Bradley-Terry ratings on the Elo scale, best first. Their mean is 0."""
        return frame(self._data["ratings"], "strategy")

    def win_matrix(self) -> "pd.DataFrame":
        """How often each strategy finishes ahead of each opponent. Level counts as half."""
        return frame(self._data["matrix"]).set_index(["strategy", "opponent"])

    def win_rates(self) -> "pd.DataFrame":
        """Each strategy's win share at all its tables, for each seat that it holds."""
        return frame(self._data["strategies"], "label").drop(columns="name").rename_axis("strategy")

    def cycles(self) -> list[tuple[str, ...]]:
        """Circles in which each strategy significantly beats the next, and the last the first."""
        # Bonferroni's allowance for looking at every pair holds however they are correlated.
        labels, z = self.strategies, joint_z(len(self._scores) // 2)
        beats = np.zeros(self._points.shape[1:])
        for pair, score in self._scores.items():
            beats[*map(labels.index, pair)] = score.ratio.share(z).position(0.5, 0.5) == "above"
        return [tuple(labels[entry] for entry in cycle) for cycle in shortest_cycles(beats)]

    def equilibrium(self) -> dict[str, float]:
        """How often to pick each strategy so that none of them beats you. For two players."""
        if not self._has_equilibrium:
            raise input_error(
                "research.no_equilibrium",
                "Only a round robin at tables of two has an equilibrium mix. Play one with "
                "{players=2}.",
            )
        weights = equilibrium_mix(self._points.sum(axis=0) / (AHEAD * self._games_per_table))
        return dict(zip(self.strategies, weights, strict=True))
