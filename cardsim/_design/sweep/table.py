"""The figures of a sweep, which its text and its plot are made from."""

import csv
import io
from typing import TYPE_CHECKING, Any, NamedTuple

from cardsim._analysis.statistics.ratios import Estimate
from cardsim._common.formatting import Unit
from cardsim._common.messages import Message
from cardsim._common.text import spreadsheet_text
from cardsim._design.measuring import lineups
from cardsim._design.measuring.plain_data import estimate_data, frame
from cardsim._design.sweep.grid import Grid
from cardsim._running.plan import describe_deck

if TYPE_CHECKING:
    import pandas as pd


class Figure(NamedTuple):
    """Checkpoints store it as it is, so its words are English text and not messages."""

    label: str
    header: str
    unit: Unit
    estimate: Estimate
    is_signed: bool = False


class SweepTable:
    def __init__(self, grid: Grid, figures: list[dict[str, Figure]]) -> None:
        self._grid, self._figures = grid, figures
        self._names = [setting.name for setting in grid.axes]

    def table(self) -> "pd.DataFrame":
        """A row for each point and measure, with a column for each setting that was varied."""
        return frame(self._rows())

    def summary(self) -> dict[str, Any]:
        """Everything, as `cardsim sweep --json` gives it."""
        return {
            **lineups.settings_data(self._grid.base, sum(self._grid.games)),
            "vary": dict(zip(self._names, self._grid.axes.values(), strict=True)),
            "rows": self._rows(),
        }

    def _rows(self) -> list[dict[str, Any]]:
        return [
            dict(zip(self._names, point, strict=True))
            | {"measure": name, **estimate_data(each.estimate), "games": games}
            for point, games, figures in zip(
                self._grid.points, self._grid.games, self._figures, strict=True
            )
            for name, each in figures.items()
        ]

    def _sheet(self) -> bytes:
        def cell(value: object) -> object:
            return spreadsheet_text(value) if isinstance(value, str) else value

        rows, text = self._rows(), io.StringIO()
        csv.writer(text).writerows(map(cell, row) for row in [rows[0], *map(dict.values, rows)])
        return text.getvalue().encode("utf-8-sig", "backslashreplace")

    def _heading(self) -> list[Message]:
        base, games = self._grid.base, self._grid.games
        code = "sweep.games" if min(games) == max(games) else "sweep.range_of_games"
        is_varied = "players" in self._names
        table = lineups.describe_strategies(base) if is_varied else lineups.describe_table(base)
        played = Message(code, fewest=min(games), count=max(games), table=table, seed=base.seed)
        return [describe_deck(base), played]
