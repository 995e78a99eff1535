"""The figures of a sweep, as a table, as JSON and as a sheet."""

import csv
import io
from typing import TYPE_CHECKING, Any

from cardsim._common.blocks import Spoken
from cardsim._common.text import spreadsheet_text
from cardsim._deck_io.intent import intent_of
from cardsim._design.measuring import lineups
from cardsim._design.measuring.plain_data import estimate_data, frame
from cardsim._design.sweep.grid import Grid
from cardsim._design.sweep.outline import Figure, Outline
from cardsim._running.plan import describe_deck

if TYPE_CHECKING:
    import pandas as pd


class SweepTable(Spoken):
    def __init__(self, grid: Grid, figures: list[dict[str, Figure]]) -> None:
        self._grid, self._figures = grid, figures
        self._names = [setting.name for setting in grid.axes]
        base, axes = grid.base, dict(zip(self._names, grid.axes.values(), strict=True))
        tables = base.deck._history.table_rules.then(base.overrides).by_table.values()
        varied = [*axes, *(name for its in tables for name in its if "players" in axes)]
        deck, pace = describe_deck(base, varied), intent_of(base.deck).pace
        self._outline = Outline(axes, figures, deck, base.names, grid.games, base.seed, pace)

    def table(self) -> "pd.DataFrame":
        """A row for each point and measure, with a column for each setting that was varied."""
        return frame(self._rows())

    def summary(self) -> dict[str, Any]:
        """Everything, as `cardsim sweep --json` gives it."""
        return {
            **lineups.settings_data(self._grid.base, sum(self._grid.games)),
            "vary": dict(self._outline.axes),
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
