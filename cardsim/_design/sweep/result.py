"""What `sweep` returns."""

import math
from collections.abc import Iterator
from typing import Any

from cardsim._common.blocks import Account, Block, Columns
from cardsim._common.formatting import figure
from cardsim._design.sweep.table import SweepTable
from cardsim._strategies.api.parameters import as_text


class Sweep(SweepTable, Account):
    """What `cardsim.sweep` found. `cardsim.plots.sweep` draws it."""

    def _blocks(self) -> list[Block]:
        def widest(name: str) -> str:
            estimates = [figures[name].estimate for figures in self._figures]
            reach = max(max(high - value, value - low) for value, low, high in estimates)
            reach *= 1 if self._figures[0][name].unit == "count" else 100
            return f"±{math.ceil(100 * reach) / 100:.2f}"

        first = self._figures[0]
        rows = [[*self._names, *(each.header for each in first.values())]]
        for point, figures in zip(self._grid.points, self._figures, strict=True):
            cells = (figure(f.estimate.value, f.unit, f.is_signed) for f in figures.values())
            rows.append([*map(as_text, point), *cells])
        rows.append(["95%:", *[""] * (len(self._names) - 1), *map(widest, first)])
        key = (
            "The last row has each column's widest interval. A seat's edge and a card's effect are "
            "a win share less the fair share, in points. Spread is that of all the cards' effects."
        )
        return [self._heading(), Columns(rows, range(len(self._names), len(rows[0]))), [key]]

    def _plots(self, seconds_per_turn: float) -> Iterator[tuple[str, Any]]:
        from cardsim._design.sweep.plots import sweep_figure

        yield "sweep", sweep_figure(self)
