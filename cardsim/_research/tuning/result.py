"""What `tune` returns."""

import copy
from typing import TYPE_CHECKING, Any

from cardsim._common.blocks import Account, Block, Columns
from cardsim._common.formatting import Quantity, percent
from cardsim._common.messages import Message
from cardsim._running.plan import Plan, describe_deck
from cardsim._strategies.api.base import BaseStrategy
from cardsim._strategies.api.parameters import as_text

if TYPE_CHECKING:
    import pandas as pd


class Tuning(Account):
    """The best parameters found, and how they did on fresh deals."""

    def __init__(
        self, plan: Plan, strategy: BaseStrategy, data: dict[str, Any], trials: list[dict[str, Any]]
    ) -> None:
        self._plan, self._strategy, self._data, self._trials = plan, strategy, data, trials

    @property
    def strategy(self) -> BaseStrategy:
        """The tuned strategy if fresh deals confirmed its gain, and otherwise the one given."""
        return self._strategy

    def summary(self) -> dict[str, Any]:
        """As `cardsim tune --json` gives it."""
        return copy.deepcopy(self._data)

    def trials(self) -> "pd.DataFrame":
        """Every candidate of the search: its `generation`, parameters and `win_share`.

        The highest of these shares is partly luck, so report the gain on fresh deals instead.
        """
        import pandas as pd

        return pd.DataFrame(self._trials)

    def _blocks(self) -> list[Block]:
        data = self._data
        values: list[list[str | Message]] = [
            [
                Message("tune.parameter", "Parameter"),
                Message("tune.before", "Before"),
                Message("tune.after", "After"),
            ]
        ]
        values += [
            [each["name"], as_text(each["before"]), as_text(each["after"])]
            for each in data["parameters"]
        ]
        scores: list[list[str | Message]] = [
            [
                Message("tune.against", "Win share against"),
                Message("tune.before", "Before"),
                Message("tune.after", "After"),
            ]
        ]
        scores += [
            [each["against"], percent(each["before"]), percent(each["after"])]
            for each in data["scores"]
        ]
        gain = Quantity(
            (data["gain"]["value"], data["gain"]["low"], data["gain"]["high"]), "points", True
        )
        is_changed = any(each["before"] != each["after"] for each in data["parameters"])
        wording = (
            Message(
                "tune.confirmed",
                "Fresh deals confirm the gain: {gain} points ({gain:interval}). Games against "
                "each rival: {games:,}.",
            )
            if data["confirmed"]
            else Message(
                "tune.not_confirmed",
                "Fresh deals do not confirm a gain: {gain} points ({gain:interval}), so keep the "
                "parameters as they were. A higher {games=} can show a smaller gain.",
            )
            if is_changed
            else Message(
                "tune.nothing_found", "No change did better than the parameters as they were."
            )
        )
        title = Message(
            "tune.title",
            "Tuning {name}. Players: {players}. Candidates: {trials:,}. Games for each, against "
            "each rival: {games:,}.",
            name=data["start"],
            players=data["players"],
            trials=len(self._trials),
            games=data["games"],
        )
        verdict = [
            wording.with_values(gain=gain, games=data["final_games"]),
            Message("tune.use", "Use: {name}", name=data["strategy"]),
        ]
        at_limits = [
            Message(
                "tune.at_limit",
                "{name} ended at the edge of the range that was searched. Give it a wider one "
                "with {parameters=}.",
                name=each["name"],
            )
            for each in data["parameters"]
            if each["at_limit"]
        ]
        return [
            [title, describe_deck(self._plan)],
            Columns(values, right=(1, 2)),
            Columns(scores, right=(1, 2)),
            at_limits,
            verdict,
        ]
