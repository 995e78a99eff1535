"""The tables of a run, which its plots and its summary sheet are made from."""

import math
import numbers
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal

from cardsim._analysis.statistics.sample import Sample
from cardsim._analysis.summary import summary_data, summary_document
from cardsim._common.errors import input_error
from cardsim._document.blocks import Block
from cardsim._document.result import Result
from cardsim._game.deck import Deck
from cardsim._game.intent import SECONDS_PER_TURN
from cardsim._game.rules import Rules
from cardsim._measure.rows import Rows, joined
from cardsim._measure.totals import Totals
from cardsim._running.plan import Settings

if TYPE_CHECKING:
    import pandas as pd

Measure = Literal["rounds", "short_rounds", "full_rounds", "turns", "margin", "lead_changes"]
_MEASURES = ("rounds", "short_rounds", "full_rounds", "turns", "margin", "lead_changes")


class RunTables(Result):
    def __init__(self, settings: Settings, totals: Totals, parts: Sequence[Rows]) -> None:
        self._settings, self._totals, self._parts = settings, totals, parts
        self._tables: dict[tuple[object, ...], pd.DataFrame] = {}

    @property
    def deck(self) -> Deck:
        """The deck that was played."""
        return self._settings.deck

    @property
    def rules(self) -> Rules:
        """The rules that were played by."""
        return self._settings.rules

    @property
    def seed(self) -> int:
        """The seed of the deals."""
        return self._settings.seed

    @property
    def strategies(self) -> list[str]:
        """The line-up, as the tables name it."""
        return self._settings.labels

    def _kept(self) -> Sequence[Rows]:
        if not self._parts:
            raise input_error(
                "analysis.games_not_kept",
                "This needs a row for each game, which an estimate lacks, and so does a run with "
                "{keep_games=False}. Use the finished result of a run without that, or with "
                "{out=}.",
            )
        if isinstance(self._parts, list) and len(self._parts) > 1:
            self._parts = [joined(self._parts)]  # Chunks in memory are quicker to use as one.
        return self._parts

    def _table(self, name: str, *arguments: object, needs_rows: bool = True) -> "pd.DataFrame":
        from cardsim._analysis.statistics import tables

        if not name.startswith("win"):
            self._settings.check_whole_games()
        key = (name, *arguments)
        if key not in self._tables:
            sample = Sample(self._settings, self._totals, self._kept() if needs_rows else ())
            self._tables[key] = getattr(tables, name)(sample, *arguments)
        return self._tables[key].copy()

    def _document(self) -> list[Block]:
        return summary_document(self._settings, self._totals)

    def summary(self) -> dict[str, Any]:
        """The headline figures, as `cardsim run --json` gives them."""
        return summary_data(self._settings, self._totals)

    def win_rates(
        self, by: Literal["strategy", "seat", "both", "pooled"] = "strategy"
    ) -> "pd.DataFrame":
        """Win shares. A drawn game gives each of its k winners 1/k; an unfinished one, nothing.

        "pooled" gives a strategy with several seats one row, with its share for each seat held.
        """
        tables = {
            "strategy": "wins_of_strategies",
            "seat": "wins_of_seats",
            "both": "wins_of_both",
            "pooled": "wins_pooled",
        }
        return self._table(tables[_one_of("by", by, tables)], needs_rows=by in ("both", "pooled"))

    def margins(self) -> "pd.DataFrame":
        """By how many cards each strategy beats the runner-up, in the games that it wins alone."""
        return self._table("winning_margins")

    def lengths(self, seconds_per_turn: float = SECONDS_PER_TURN) -> "pd.DataFrame":
        """The mean, median and 90th percentile of rounds, of each phase, of turns and minutes."""
        if not (isinstance(seconds_per_turn, numbers.Real) and 0 < seconds_per_turn < math.inf):
            raise input_error(
                "analysis.bad_seconds_per_turn",
                "The seconds per turn must be a finite number above 0, not {given}.",
                given=repr(seconds_per_turn),
            )
        return self._table("lengths", seconds_per_turn)

    def distribution(self, measure: Measure = "rounds") -> "pd.DataFrame":
        """The share of games in each of up to 40 ranges, and the part of it that is unfinished."""
        return self._table("distribution", _one_of("measure", measure, _MEASURES))

    def eliminations(self) -> "pd.DataFrame":
        """After which round the first, second, ... player has no cards. Empty in a short game."""
        return self._table("eliminations")

    def ties(self, by: Literal["attribute", "depth"] | None = None) -> "pd.DataFrame":
        """How often rounds tie and games are drawn; or ties by attribute, or by laps of draws."""
        if by is None:
            return self._table("ties_overall")
        return self._table(f"ties_by_{_one_of('by', by, ('attribute', 'depth'))}")

    def unfolding(self) -> "pd.DataFrame":
        """Lead changes, turns with a real choice, and short games that end with a player alone."""
        return self._table("unfolding")

    def leader_chances(self) -> "pd.DataFrame":
        """The win share of the one player with the highest score after a round, if play goes on."""
        return self._table("leader_chances")


def _one_of(name: str, value: str, choices: Any) -> str:
    if not isinstance(value, str) or value not in choices:
        raise input_error(
            "common.bad_choice",
            "{name} must be {choices:or}, not {given}.",
            name=name,
            choices=list(choices),
            given=repr(value),
        )
    return value


def check_results(given: object) -> None:
    if not isinstance(given, RunTables):
        raise input_error(
            "analysis.not_results",
            "The first argument must be what cardsim.simulate or cardsim.load returns, not a "
            "{kind}.",
            kind=type(given).__name__,
        )
