"""What `tournament` returns."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from cardsim._common.files import write_files
from cardsim._common.messages.language import ENGLISH, speaking
from cardsim._research.tournaments.standings import Standings
from cardsim._research.tournaments.text import summary_text


class Tournament(Standings):
    """The results of a round robin.

    In every table `low` and `high` are a 95% interval that allows for all tables sharing their
    deals, and shares are fractions of 1.
    """

    @speaking(ENGLISH)
    def __repr__(self) -> str:
        return summary_text(self._data, self.rules)

    def _store(self, folder: Path) -> None:
        write_files(folder, self._files())

    def _files(self) -> dict[str, bytes]:
        from cardsim._research.tournaments.storage import tournament_files

        matrix = self.win_matrix()
        tables = {
            "rating (Elo)": self.ratings(),
            "win share by strategy": self.win_rates(),
            "finishes ahead of opponent": matrix,
            "unfinished with opponent": matrix[["unfinished_rate"]].assign(
                low=math.nan, high=math.nan
            ),
        }
        return tournament_files(self._schedule, self._sums, self._evidence, tables)

    def _plots(self, seconds_per_turn: float) -> Iterator[tuple[str, Any]]:
        from cardsim._research.tournaments.plots import tournament_figures

        return tournament_figures(self)
