"""What `tournament` returns: its figures, and how they are told, stored and read back.

All tables play the same deals, so their results are correlated. A block holds its deals' games at
every table, which makes blocks independent of each other, and keeps memory flat.
"""

import io
import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from cardsim._analysis.storage import metadata
from cardsim._common import (
    Data,
    Files,
    Floats,
    Numbers,
    Quantity,
    __version__,
    check_choice,
    decimals_to_part,
    input_error,
    json_text,
    percent,
)
from cardsim._document import (
    Block,
    Bullets,
    Document,
    Result,
    Row,
    Table,
    frame,
    interval_cell,
    plain_data,
)
from cardsim._measure import WIN, Errors, Estimate, Ratio, joint_z
from cardsim._running import Settings, count_of_games, describe_deck

from .ratings import Evidence, SequentialTest, elo_ratings, equilibrium_mix, shortest_cycles

if TYPE_CHECKING:
    import pandas as pd

# Points for finishing ahead of another seat. Finishing level gives half.
AHEAD = 2
_MOST_CYCLES = 10
_BLOCKS_FILE = "blocks.parquet"
_TABLES_FILE = "tables.parquet"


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

    points: Numbers  # [block, strategy, opponent]
    wins: Numbers  # [block, strategy], in sixtieths.
    games: Numbers  # [table], as are the next two.
    drawn: Numbers
    unfinished: Numbers


class Share(NamedTuple):
    """A strategy's share of wins or of points, and how the games behind it ended."""

    ratio: Ratio
    errors: Floats  # To first order, each block's part in the error of its value.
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


class Tournament(Result):
    """The results of a round robin.

    In every table `low` and `high` are a 95% interval that allows for all tables sharing their
    deals, and shares are fractions of 1.

    Attributes:
        deck: The deck that was played.
        rules: The rules that were played by.
        seed: The seed of the deals.
        strategies: In the order given, as the tables name them.
        verdict: The sequential test's, on the first strategy. None if there was no test.
    """

    _language = "en"

    def __init__(self, schedule: Schedule, board: Scoreboard, evidence: Evidence | None) -> None:
        self._schedule = schedule
        self._board = board
        self._evidence = evidence
        self.deck = schedule.deck
        self.rules = schedule.rules
        self.seed = schedule.seed
        self.strategies = schedule.labels
        self.verdict = evidence.verdict if evidence else None
        self._games_per_table = games_per_table = int(board.games[0])
        self._deals = deals = -(-games_per_table // schedule.players)
        self._unfinished_rate = float(board.unfinished.sum() / board.games.sum())
        played = json_text(count_of_games(schedule, int(board.games.sum())))  # In English.
        self._heading = (
            f"{played} at {len(board.games):,} "
            f"{'table' if len(board.games) == 1 else 'tables'} of {schedule.players} players, "
            f"on {deals * schedule.games_in_match:,} deals, with seed {self.seed}"
        )

        self._points = points = board.points[:deals]  # With few deals, the last blocks are empty.
        at_stake = points + points.swapaxes(1, 2)
        # The first two strategies always meet, for the same stake in each game.
        games_by_block = at_stake[:, 0, 1] // (at_stake[:, 0, 1].sum() // games_per_table)
        labels = self.strategies
        # [table, strategy]
        seats = np.array([np.bincount(table, minlength=len(labels)) for table in schedule.tables])

        def share(part: Numbers, whole: Numbers, *strategies: int) -> Share:
            # The scatter of blocks estimates that of the deals in them. They are summed in Python's
            # integers, since the squares of a long tournament would overflow NumPy's.
            ratio = replace(Ratio.of(part.astype(object), whole.astype(object)), deals=deals)
            errors = (part - ratio.value * whole) / ratio.whole
            is_shared = seats[:, strategies].all(axis=1)
            endings = board.games, board.drawn, board.unfinished
            return Share(ratio, errors, *(int(games @ is_shared) for games in endings))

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
        ratings = dict(zip(labels, elo_ratings(points / AHEAD, deals), strict=True))
        # Rounding errors must not order equals.
        best_first = sorted(labels, key=lambda label: -round(ratings[label].value, 6))
        self._ratings = {label: ratings[label] for label in best_first}

    @cached_property
    def _data(self) -> Data:
        schedule = self._schedule
        board = self._board
        evidence = self._evidence
        return {
            "games": int(board.games.sum()),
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
            "differences": self._differences(self.strategies[-1]),
            "cycles": self.cycles(),
            "equilibrium": self._mix(),
            "sequential": evidence
            and {
                "verdict": evidence.verdict,
                **vars(evidence.test),
                "llr": evidence.log_ratio,
                "llr_bounds": evidence.bounds,
                "deals_by_points": evidence.deals,
            },
            "drawn_rate": float(board.drawn.sum() / board.games.sum()),
            "unfinished_rate": self._unfinished_rate,
            "deck": {"name": self.deck.name, "cards": len(self.deck)},
            "rules": vars(self.rules),
            "variant": schedule.variant and schedule.variant.name,
            "cardsim": __version__,
        }

    def summary(self) -> Data:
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

    def differences(self, against: str | None = None) -> "pd.DataFrame":
        """For each two strategies: how much more often the first finishes ahead of a common rival.

        The rival is by default the last strategy. Both met it on the same deals, so the interval
        is narrower than their own two would suggest.
        """
        rival = self.strategies[-1] if against is None else against
        check_choice("against", rival, tuple(self.strategies))
        if not (rows := self._differences(rival)):
            raise input_error(
                "research.no_common_rival",
                "Fewer than two strategies have played {name}. Enter two others beside it.",
                name=rival,
            )
        return frame(rows).set_index(["strategy", "other"])

    def _differences(self, rival: str) -> list[Data]:
        met_rival = [name for name in self.strategies if (name, rival) in self._scores]
        rows = []
        for first, second in itertools.combinations(met_rival, 2):
            score = self._scores[first, rival]
            other = self._scores[second, rival]
            # An imaginary block with no error lets a single deal have an interval too.
            paired = Errors(np.append(score.errors - other.errors, 0), 1 / self._games_per_table)
            gap = Estimate.around(score.ratio.value - other.ratio.value, paired)
            gap = Estimate(*np.clip(list(gap), -1, 1).tolist())
            rows.append(
                {"strategy": first, "other": second, "against": rival, **gap.data("difference")}
            )
        return rows

    def cycles(self) -> list[tuple[str, ...]]:
        """Circles in which each strategy significantly beats the next, and the last the first."""
        # Bonferroni's allowance for looking at every pair holds however they are correlated.
        labels = self._schedule.labels
        z = joint_z(len(self._scores) // 2)
        beats = np.zeros(self._points.shape[1:])
        for pair, score in self._scores.items():
            beats[*map(labels.index, pair)] = score.ratio.share(z).position(0.5, 0.5) == "above"
        return [tuple(labels[entry] for entry in cycle) for cycle in shortest_cycles(beats)]

    def equilibrium(self) -> "pd.DataFrame":
        """How often to pick each strategy so that none of them beats you. For two players."""
        if not (mix := self._mix()):
            raise input_error(
                "research.no_equilibrium",
                "Only a round robin at tables of two has an equilibrium mix. Play one with "
                "{players=2}.",
            )
        rows = [{"strategy": name, "weight": weight} for name, weight in mix.items()]
        return frame(rows, "strategy")

    def _mix(self) -> dict[str, float] | None:
        if self._schedule.players > 2 or self._schedule.one_against_all:
            return None
        weights = equilibrium_mix(self._points.sum(axis=0) / (AHEAD * self._games_per_table))
        return dict(zip(self._schedule.labels, weights, strict=True))

    def _in_language(self, language: str | None) -> Self:
        return self  # A tournament is always told in English.

    def _document(self) -> Document:
        strategies = []
        pairs = []
        for name, estimate in self._ratings.items():
            elo = Quantity(estimate, "count", signed=True, decimals=1)
            row: Row = {"Strategy": name, "Elo": elo, "Elo's 95% interval": interval_cell(elo)}
            strategies.append(row | _share_cells("Win share", self._win_shares[name]))
        # A line for each pair, which unlike a grid fits any number of long names.
        for name, opponent in itertools.combinations(self._ratings, 2):
            if score := self._scores.get((name, opponent)):
                row = {"Strategy": name, "Opponent": opponent, **_share_cells("Ahead", score)}
                if self._unfinished_rate:
                    row["Unfinished"] = Quantity.exactly(score.unfinished / score.games, "share", 1)
                pairs.append(row)
        played = "games" if self._schedule.games_in_match == 1 else "matches"
        endings = [f"Drawn {played}: {percent(self._data['drawn_rate'])}."]
        if self._unfinished_rate:
            endings.append(
                f"{percent(self._unfinished_rate)} of {played} reached "
                f"max_rounds={self.rules.max_rounds}; players still in count as level."
            )
        even = percent(1 / self._schedule.players)
        return [
            [self._heading, describe_deck(self._schedule)],
            [Table(strategies), f"Win share is for one seat, where even is {even}."],
            [
                Table(pairs),
                "Ahead: how often it finishes above that opponent, with level counting half.",
            ],
            self._against_the_last(),
            self._what_ratings_miss(),
            endings,
            self._verdict(self._evidence) if self._evidence else None,
        ]

    def _against_the_last(self) -> Block:
        rival = self.strategies[-1]
        rows = list[Row]()
        for row in self._differences(rival):
            estimate = row["difference"], row["low"], row["high"]
            gap = Quantity(estimate, "points", signed=True, decimals=1)
            pair: Row = {"Strategy": row["strategy"], "Compared with": row["other"]}
            rows.append({**pair, "Difference (points)": gap, "95% interval": interval_cell(gap)})
        meaning = f"Difference: how much more often it finishes above {rival}, on the same deals."
        return [Table(rows), meaning] if rows else None

    def _what_ratings_miss(self) -> Block:
        if len(self.strategies) == 2 or self._schedule.one_against_all:
            return None
        cycles = [" > ".join([*cycle, cycle[0]]) for cycle in self._data["cycles"]]
        blocks = [
            f"Circles in which each surely beats the next: {len(cycles) or 'none'}.",
            Bullets(cycles[:_MOST_CYCLES]),
        ]
        if mix := self._data["equilibrium"]:
            used = ", ".join(f"{name} {percent(weight)}" for name, weight in mix.items() if weight)
            blocks.append(f"Equilibrium, the mix that none of these can beat: {used}.")
        return blocks

    def _verdict(self, evidence: Evidence) -> Block:
        first, second = self._schedule.labels
        test = evidence.test
        lower, upper = evidence.bounds
        lead = f"The lead of {first} over {second}"
        meaning = {
            "better": f"{lead} is above {test.elo0:g} Elo (alpha {test.alpha:g}).",
            "not better": f"{lead} is below {test.elo1:g} Elo (beta {test.beta:g}).",
            "undecided": "The games ran out. Allow more, or set elo0 and elo1 further apart.",
        }
        return [
            f"Verdict on {first}: {evidence.verdict}. {meaning[evidence.verdict]}",
            f"Log-likelihood ratio {evidence.log_ratio:.2f}; the test stops at {lower:.2f} or "
            f"{upper:.2f}.",
            "The intervals above do not allow for stopping early, so they are only a guide.",
        ]

    def _plots(self, seconds_per_turn: float) -> Iterator[tuple[str, Any]]:
        from ..plots import tournament_figures

        return tournament_figures(self)

    def _files(self) -> Files:
        import pandas as pd

        from cardsim._analysis import parquet

        schedule = self._schedule
        board = self._board
        evidence = self._evidence
        block, strategy = np.indices(self._points.shape[:2]).reshape(2, -1)
        blocks = pd.DataFrame(
            {"block": block, "strategy": strategy, "wins": board.wins[block, strategy]}
        )
        points = pd.DataFrame(board.points[block, strategy]).add_prefix("points_against_")
        lineups = pd.DataFrame(schedule.tables).add_prefix("strategy_")
        tables = lineups.assign(games=board.games, drawn=board.drawn, unfinished=board.unfinished)
        files = {_BLOCKS_FILE: parquet(blocks.join(points)), _TABLES_FILE: parquet(tables)}
        stored = metadata.Metadata(
            "tournament",
            schedule,
            self._games_per_table,
            {name: metadata.checksum(content) for name, content in files.items()},
            sequential=evidence and {"test": vars(evidence.test), "deals": evidence.deals},
            one_against_all=schedule.one_against_all,
        )
        matrix = self.win_matrix()
        summary = {
            "rating (Elo)": self.ratings(),
            "win share by strategy": self.win_rates(),
            "finishes ahead of opponent": matrix,
            "unfinished with opponent": matrix[["unfinished_rate"]].assign(low=np.nan, high=np.nan),
        }
        return files | metadata.closing_files(stored, summary)


def _share_cells(heading: str, share: Share) -> Row:
    estimate = share.ratio.share()
    figure = Quantity(estimate, "share", decimals=decimals_to_part(estimate.high - estimate.low))
    return {heading: figure, "95% interval": interval_cell(figure)}


def read_tournament(folder: Path, stored: metadata.Metadata) -> Tournament:
    """The checksums vouch for the files, so they are as a cardsim wrote them."""
    import pandas as pd

    from cardsim._analysis import check_unchanged, read_file

    def read(name: str) -> pd.DataFrame:
        content = read_file(folder, name)
        check_unchanged(folder, name, metadata.checksum(content), stored.checksums.get(name))
        return pd.read_parquet(io.BytesIO(content))

    blocks = read(_BLOCKS_FILE)
    tables = read(_TABLES_FILE)
    size = len(stored.settings.entrants)
    board = Scoreboard(
        blocks.filter(like="points_against_").to_numpy().copy().reshape(-1, size, size),
        blocks["wins"].to_numpy().reshape(-1, size),
        *tables[["games", "drawn", "unfinished"]].to_numpy().T,
    )
    evidence = None
    if sequential := stored.sequential:
        evidence = Evidence(SequentialTest(**sequential["test"]), sequential["deals"])
    schedule = Schedule(**vars(stored.settings), one_against_all=stored.one_against_all)
    return Tournament(schedule, board, evidence)
