"""What `tournament` returns: how it is told, stored, and read back."""

import io
import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Self

import numpy as np

from cardsim._analysis.storage import metadata
from cardsim._common.files import write_files
from cardsim._common.formatting import Quantity, decimals_to_part, percent
from cardsim._common.messages import Words
from cardsim._document.blocks import Block, Facts, Row, Table, interval_cell
from cardsim._document.result import Result
from cardsim._research.tournaments.sequential import Evidence, SequentialTest
from cardsim._research.tournaments.standings import Schedule, Scoreboard, Share, Standings
from cardsim._running.plan import describe_deck

_MOST_CYCLES = 10
_BLOCKS_FILE, _TABLES_FILE = "blocks.parquet", "tables.parquet"


class Tournament(Standings, Result):
    """The results of a round robin.

    In every table `low` and `high` are a 95% interval that allows for all tables sharing their
    deals, and shares are fractions of 1.
    """

    _language = "en"

    def _spoken_in(self, language: str | None) -> Self:
        return self  # A tournament is always told in English.

    def _document(self) -> list[Block]:
        strategies, pairs = [], []
        for name, estimate in self._ratings.items():
            elo = Quantity(estimate, "count", signed=True, decimals=None)
            row: Row = {"Strategy": name, "Elo": elo, "Elo's 95% interval": interval_cell(elo)}
            strategies.append(row | _share_cells("Win share", self._win_shares[name]))
        # A line for each pair, which unlike a grid fits any number of long names.
        for name, opponent in itertools.combinations(self._ratings, 2):
            if score := self._scores.get((name, opponent)):
                row = {"Strategy": name, "Opponent": opponent, **_share_cells("Ahead", score)}
                if self._unfinished_rate:
                    row["Unfinished"] = Quantity.exactly(score.unfinished / score.games, "share", 1)
                pairs.append(row)
        even = percent(1 / self._schedule.players)
        return [
            [self._heading, describe_deck(self._schedule)],
            [Table(strategies), f"Win share is for one seat, where even is {even}."],
            [
                Table(pairs),
                "Ahead: how often it finishes above that opponent, with level counting half.",
            ],
            self._facts(),
            self._verdict(self._evidence) if self._evidence else None,
        ]

    def _facts(self) -> Facts:
        facts: dict[Words, Words] = {}
        if len(self.strategies) > 2 and not self._schedule.one_against_all:
            cycles = [" > ".join([*cycle, cycle[0]]) for cycle in self._data["cycles"]]
            for number, cycle in enumerate(cycles[:_MOST_CYCLES], 1):
                facts[f"Cycle {number} of {len(cycles)}"] = cycle
            if not cycles:
                facts["Cycles"] = "none that is significant"
            if mix := self._data["equilibrium"]:
                used = (f"{name} {percent(weight)}" for name, weight in mix.items() if weight)
                facts["Equilibrium"] = ", ".join(used) + " (the mix that none of these can beat)"
        facts["Drawn games"] = percent(self._data["drawn_rate"]) + " of games"
        unfinished = percent(self._unfinished_rate) + " of games"
        if self._unfinished_rate:
            unfinished += (
                f" reached max_rounds={self.rules.max_rounds}; players still in count as level"
            )
        return Facts(facts | {"Unfinished": unfinished})

    def _verdict(self, evidence: Evidence) -> Block:
        first, second = self.strategies
        test, (lower, upper) = evidence.test, evidence.bounds
        lead = f"The lead of {first} over {second}"
        meaning = {
            "better": f"{lead} is above {test.elo0:g} Elo (alpha {test.alpha:g}).",
            "not better": f"{lead} is below {test.elo1:g} Elo (beta {test.beta:g}).",
            "undecided": "The games ran out. Allow more, or set elo0 and elo1 further apart.",
        }
        is_behind = self._scores[first, second].ratio.share().position(0.5, 0.5) == "below"
        return [
            f"Verdict on {first}: {evidence.verdict}. {meaning[evidence.verdict]}",
            f"It is behind {second}, as the tables show." if is_behind else None,
            f"Log-likelihood ratio {evidence.log_ratio:.2f}; the test stops at {lower:.2f} or "
            f"{upper:.2f}.",
            "The intervals above do not allow for stopping early, so they are only a guide.",
        ]

    def _plots(self, seconds_per_turn: float) -> Iterator[tuple[str, Any]]:
        from cardsim._research.tournaments.plots import tournament_figures

        return tournament_figures(self)

    def _store(self, folder: Path) -> None:
        write_files(folder, self._files())

    def _files(self) -> dict[str, bytes]:
        import pandas as pd

        from cardsim._analysis.storage.parts import parquet

        schedule, board, evidence = self._schedule, self._board, self._evidence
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

    from cardsim._analysis.storage.parts import check_unchanged, read_file

    def read(name: str) -> pd.DataFrame:
        content = read_file(folder, name)
        check_unchanged(folder, name, metadata.checksum(content), stored.checksums.get(name))
        return pd.read_parquet(io.BytesIO(content))

    blocks, tables, size = read(_BLOCKS_FILE), read(_TABLES_FILE), len(stored.settings.entrants)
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
