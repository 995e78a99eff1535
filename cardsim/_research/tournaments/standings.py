"""The tables of a tournament, which its plots and its summary sheet are made from."""

import copy
from functools import cached_property
from typing import TYPE_CHECKING, Any

from cardsim._common.errors import input_error
from cardsim._game.deck import Deck
from cardsim._game.rules import Rules
from cardsim._research.tournaments.schedule import Schedule
from cardsim._research.tournaments.sequential import SequentialState, Verdict
from cardsim._research.tournaments.summary import summary_data
from cardsim._research.tournaments.sums import Sums

if TYPE_CHECKING:
    import pandas as pd


class Standings:
    def __init__(
        self, schedule: Schedule, sums: Sums, evidence: SequentialState | None = None
    ) -> None:
        self._schedule, self._sums, self._evidence = schedule, sums, evidence

    @property
    def deck(self) -> Deck:
        """The deck that was played."""
        return self._schedule.deck

    @property
    def rules(self) -> Rules:
        """The rules that were played by."""
        return self._schedule.rules

    @property
    def seed(self) -> int:
        """The seed of the deals."""
        return self._schedule.seed

    @property
    def strategies(self) -> list[str]:
        """In the order given, as the tables name them."""
        return self._schedule.labels

    @property
    def verdict(self) -> Verdict | None:
        """The sequential test's, on the first strategy. None if there was no test."""
        return None if self._evidence is None else self._evidence.verdict

    @cached_property
    def _data(self) -> dict[str, Any]:
        return summary_data(self._schedule, self._sums, self._evidence)

    def _table(self, key: str, *index: str) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(self._data[key]).set_index(list(index))

    def summary(self) -> dict[str, Any]:
        """Every figure, as `cardsim tournament --json` gives them."""
        return copy.deepcopy(self._data)

    def ratings(self) -> "pd.DataFrame":
        """Bradley-Terry ratings on the Elo scale, best first. Their mean is 0."""
        return self._table("ratings", "strategy")

    def win_matrix(self) -> "pd.DataFrame":
        """How often each strategy finishes ahead of each opponent. Level counts as half."""
        return self._table("matrix", "strategy", "opponent")

    def win_rates(self) -> "pd.DataFrame":
        """Each strategy's win share at all its tables, for each seat that it holds."""
        return self._table("strategies", "label").drop(columns="name").rename_axis("strategy")

    def cycles(self) -> list[tuple[str, ...]]:
        """Circles in which each strategy significantly beats the next, and the last the first."""
        return [tuple(cycle) for cycle in self._data["cycles"]]

    def equilibrium(self) -> dict[str, float]:
        """How often to pick each strategy so that none of them beats you. For two players."""
        if self._data["equilibrium"] is None:
            raise input_error(
                "research.no_equilibrium",
                "Only a round robin at tables of two has an equilibrium mix. Play one with "
                "{players=2}.",
            )
        return dict(self._data["equilibrium"])


def checked_tournament(given: object) -> Standings:
    if not isinstance(given, Standings):
        raise input_error(
            "research.not_a_tournament",
            "The first argument must be a tournament, as cardsim.tournament returns, not a {kind}.",
            kind=type(given).__name__,
        )
    return given
