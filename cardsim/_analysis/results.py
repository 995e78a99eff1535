"""What `simulate` and `load` return."""

import numbers
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cardsim._analysis.rerun import Rerun, rerun
from cardsim._analysis.run_tables import RunTables
from cardsim._analysis.scripts import scripts
from cardsim._common.errors import input_error, whole_number
from cardsim._common.messages import Message
from cardsim._running.records.record import Record
from cardsim._running.records.replaying import plan_of, replay_game
from cardsim._strategies.lookup import Lineup

if TYPE_CHECKING:
    import pandas as pd

_MOST_DECISIONS, _DECISION_BYTES = 10**7, 400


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
        game = whole_number(
            Message("running.game_number", "The game's number"), game, 0, self._totals.games - 1
        )
        self._settings.check_whole_games()
        (script,) = scripts(self._settings, self._kept(), range(game, game + 1))
        return replay_game(plan_of(self._settings, script), game)._spoken_in(self._language)

    def decisions(self, games: range | int | None = None) -> "pd.DataFrame":
        """A row for each decision: who made it, in what situation, the move, and what came of it.

        `games` is one game's number or a range of them. By default it is the whole run, unless that
        has over ten million decisions. No strategy's code is run.
        """
        from cardsim._analysis.decisions import decisions_frame

        everything = range(self._totals.games)
        if games is None and (count := self._totals.others["decisions"]) > _MOST_DECISIONS:
            raise input_error(
                "analysis.too_many_decisions",
                "This run has {decisions:,} decisions, which would take about {gigabytes:,} GB as "
                "one table. Ask for some of its games, as in decisions(range(100_000)).",
                decisions=count,
                gigabytes=count * _DECISION_BYTES >> 30,
            )
        chosen = everything if games is None else games
        if isinstance(games, numbers.Integral):
            chosen = range(int(games), int(games) + 1)
        if not (
            isinstance(chosen, range) and chosen.step == 1 and chosen.start in everything and chosen
        ):
            raise input_error(
                "analysis.bad_games",
                "games must be a game's number, or a range of them such as range(1000), within "
                "the run's {count:,}; not {given}.",
                count=len(everything),
                given=repr(games),
            )
        chosen = everything[chosen.start : chosen.stop]
        return decisions_frame(self._settings, scripts(self._settings, self._kept(), chosen))

    def rerun(self, strategies: Lineup | None = None, **options: Any) -> Rerun:
        """Play the run again with today's code, and compare every game.

        A stored run's strategies are found by their names, so this runs the files that it names.
        Pass those that have no name to be found by, as a dict such as `{"Mine": Mine()}`, or pass
        the whole line-up. The options are those of `simulate`, such as `jobs`.
        """
        return rerun(self._settings, self._kept(), self._totals.games, strategies, **options)

    def _store(self, folder: Path) -> None:
        from cardsim._analysis.storage.parts import store_parts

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
        stored = metadata.Metadata("run", self._settings, self._totals.games, checksums, part_size)
        return metadata.closing_files(stored, tables)

    def _plots(self, seconds_per_turn: float) -> Iterator[tuple[str, Any]]:
        from cardsim._analysis.plots.figures import run_figures

        return run_figures(self, seconds_per_turn)
