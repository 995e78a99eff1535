"""What `sweep` returns."""

import math
from collections.abc import Iterator
from typing import Any

from cardsim._common.blocks import Account, Block, Columns
from cardsim._common.formatting import figure
from cardsim._common.messages import Message, local, speaking
from cardsim._design.sweep.outline import shown_setting, shown_value, words_for
from cardsim._design.sweep.table import SweepTable


class Sweep(SweepTable, Account):
    """What `cardsim.sweep` found. `cardsim.plots.sweep` draws it."""

    def _blocks(self) -> list[Block]:
        def widest(name: str) -> str:
            estimates = [figures[name].estimate for figures in self._figures]
            reach = max(max(high - value, value - low) for value, low, high in estimates)
            reach *= 1 if self._figures[0][name].unit == "count" else 100
            return local(f"±{math.ceil(100 * reach) / 100:.2f}")

        first = self._figures[0]
        headers = (str(words_for(name, self._outline.pace)[1]) for name in first)
        rows = [[*map(shown_setting, self._names), *headers]]
        for point, figures in zip(self._grid.points, self._figures, strict=True):
            cells = (figure(f.estimate.value, f.unit, f.is_signed) for f in figures.values())
            rows.append([*map(shown_value, point), *cells])
        rows.append(["95%:", *[""] * (len(self._names) - 1), *map(widest, first)])
        table = Columns(rows, range(len(self._names), len(rows[0])))
        return [
            self._outline.heading(),
            table,
            [
                Message(
                    "sweep.key",
                    "The last row has each column's widest interval. A seat's edge and a card's "
                    "effect are a win share less the fair share, in points. Spread is that of all "
                    "the cards' effects.",
                )
            ],
        ]

    def _plots(self, seconds_per_turn: float) -> Iterator[tuple[str, Any]]:
        from cardsim._design.sweep.plots import sweep_figure

        with speaking(self._language):
            drawn = sweep_figure(self._outline)
        yield "sweep", drawn
