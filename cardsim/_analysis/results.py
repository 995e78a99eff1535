"""What `simulate` and `load` return."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

from cardsim._analysis.statistics.rows import sliced
from cardsim._analysis.summary import summary_html, summary_text
from cardsim._common.errors import whole_number
from cardsim._common.messages import Message, speaking
from cardsim._running.records.record import Record
from cardsim._running.records.replaying import replay_kept_game

if TYPE_CHECKING:
    import pandas as pd
from collections.abc import Iterator
from pathlib import Path

from cardsim._analysis.run_tables import RunTables


class Results(RunTables):
    """The games of a run, and tables of figures about them.

    In every table `low` and `high` are a 95% interval computed over deals, and shares are
    fractions of 1. Unfinished games count among the games, with the rounds that they lasted.
    """

    @cached_property
    def games(self) -> "pd.DataFrame":
        """A row for each game. This alone needs all the games in memory at once."""
        import pandas as pd

        from cardsim._analysis.storage.frames import games_frame

        frames: list[pd.DataFrame] = []
        for rows in self._kept():
            frames.append(games_frame(self._settings, rows, sum(map(len, frames))))
        return frames[0] if len(frames) == 1 else pd.concat(frames, ignore_index=True)

    def replay(self, game: int) -> Record:
        """One game, event by event. Games are numbered from 0."""
        game = whole_number(Message("running.game_number"), game, 0, self._tally.games - 1)
        parts, moves = self._kept(), None
        if "moves" in parts[0]:
            part, index = divmod(game, len(parts[0]["decisions"]))
            rows = {name: parts[part][name] for name in ("decisions", "moves")}
            moves = sliced(rows, index, index + 1)["moves"].tolist()
        return replay_kept_game(self._settings, game, moves)._spoken_in(self._language)

    def __repr__(self) -> str:
        with speaking(self._language):
            return summary_text(self._settings, self._tally)

    def _repr_html_(self) -> str:
        with speaking(self._language):
            return summary_html(self._settings, self._tally)

    def _store(self, folder: Path) -> None:
        from cardsim._analysis.storage.run_folder import store_parts

        store_parts(folder, self._settings, self._kept(), self._files)

    def _files(self, part_size: int, checksums: dict[str, str]) -> dict[str, bytes]:
        """What follows the parts."""
        from cardsim._analysis.storage import metadata

        tables = {
            "win share by strategy": self.win_rates("strategy"),
            "win share by seat": self.win_rates("seat"),
            "win share by strategy and seat": self.win_rates("both"),
            "mean winning margin (cards)": self.margins(),
            "game length": self.lengths(),
            "rounds until a player is out": self.eliminations(),
            "share of ties and draws": self.ties(),
            "share of rounds tied, by attribute": self.ties("attribute"),
            "share of ties, by depth": self.ties("depth"),
            "how games unfold": self.unfolding(),
            "win share of the player in front, by round": self.leader_chances(),
        }
        stored = metadata.Metadata("run", self._settings, self._tally.games, checksums, part_size)
        return metadata.closing_files(stored, tables)

    def _plots(self, seconds_per_turn: float) -> Iterator[tuple[str, Any]]:
        from cardsim._analysis.plots.figures import run_figures

        return run_figures(self, seconds_per_turn)
