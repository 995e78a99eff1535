"""What `simulate` returns."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from cardsim._analysis.summary import summary_data, summary_text
from cardsim._analysis.tally import WIN, Tally, wins_by_seat
from cardsim._running.plan import Plan, unique_labels

if TYPE_CHECKING:
    import pandas as pd


class Results:
    """The games of a run, and figures about them. `print(results)` gives the summary."""

    def __init__(self, plan: Plan, tally: Tally, outcomes: list[NDArray[Any]]) -> None:
        self._plan, self._tally, self._outcomes = plan, tally, outcomes

    @cached_property
    def games(self) -> "pd.DataFrame":
        """A row for each game."""
        import pandas as pd

        plan, outcomes = self._plan, np.concatenate(self._outcomes)
        numbers = np.arange(len(outcomes))
        columns: dict[str, Any] = {"game": numbers, "deal": numbers // plan.games_per_deal}
        labels = pd.Index(unique_labels(plan.names))
        for seat, wins in enumerate(wins_by_seat(outcomes, plan.players)):
            columns[f"strategy_{seat}"] = pd.Categorical.from_codes(
                outcomes["seating"][:, seat], labels
            )
            columns[f"score_{seat}"] = outcomes["scores"][:, seat].astype(np.int64)
            columns[f"win_{seat}"] = wins / WIN
        for name in ("rounds", "tied_rounds", "turns", "decisions"):
            columns[name] = outcomes[name]
        return pd.DataFrame(columns)

    def win_rates(self) -> "pd.DataFrame":
        """Each strategy's win share, with a 95% interval."""
        import pandas as pd

        return pd.DataFrame(
            [ratio.share() for ratio in self._tally.strategies],
            index=pd.Index(unique_labels(self._plan.names), name="strategy"),
        ).rename(columns={"value": "win_share"})

    def summary(self) -> dict[str, Any]:
        """The headline figures, as `cardsim run --json` gives them."""
        return summary_data(self._plan, self._tally)

    def __repr__(self) -> str:
        return summary_text(self._plan, self._tally)
