"""What a sweep's text and plot are made from. It needs no strategy, so it can be stored."""

import dataclasses
import math
from typing import Any

from cardsim._common import Message, local, said
from cardsim._measure import METRICS, MINUTES, Estimate, Metric, win_share_of
from cardsim._running import WHOLE_MATCHES
from cardsim._strategies import as_text

from ..tables import describe_table

Point = dict[str, Estimate]  # By the name of the measure.

# Win shares at tables of different sizes cannot be compared, so a sweep gives seats' edges.
SEAT_EDGES = {
    0: Metric(
        "first_seat_edge",
        Message("Edge of the first seat"),
        "points",
        Message("First seat"),
        is_signed=True,
    ),
    -1: Metric(
        "last_seat_edge",
        Message("Edge of the last seat"),
        "points",
        Message("Last seat"),
        is_signed=True,
    ),
}


def shown_setting(name: str) -> str:
    """Rules, cards and parameters are named as they are typed."""
    return said("players") if name == "players" else name


def shown_value(value: object) -> str:
    return local(as_text(value)) if isinstance(value, float) else as_text(value)


@dataclasses.dataclass(frozen=True)
class Outline:
    axes: dict[str, list[Any]]  # The values of each setting, the last changing fastest.
    points: list[Point]
    deck: Message
    lineup: list[str]
    games: list[int]
    seed: int
    pace: float
    has_matches: bool

    @property
    def metrics(self) -> dict[str, Metric]:
        """By name. Points that an earlier release played may lack a newer metric."""
        names = [name for name in self.points[0] if all(name in point for point in self.points)]
        return {name: self._metric(name) for name in names}

    def _metric(self, name: str) -> Metric:
        kind, _, owner = name.partition(" of ")
        if kind == "win_share":
            return win_share_of(name, owner)
        if kind == "effect":
            label = Message("sweep.card_effect", "Effect of {card}", card=owner)
            return Metric(name, label, "points", owner, is_signed=True)
        if name == MINUTES.name:
            label = Message(
                "design.minutes",
                "Minutes, at {seconds:g} second a turn",
                "Minutes, at {seconds:g} seconds a turn",
                count=math.ceil(self.pace),
                seconds=self.pace,
            )
            return dataclasses.replace(MINUTES, label=label)
        return {metric.name: metric for metric in (*METRICS, *SEAT_EDGES.values())}[name]

    def heading(self) -> list[Message]:
        fewest = min(self.games)
        most = max(self.games)
        games = Message(
            "sweep.games",
            "Games at each point: {games}; {table}, seed {seed}",
            games=local(f"{most:,}" if fewest == most else f"{fewest:,}–{most:,}"),
            table=describe_table(self.lineup, with_size="players" not in self.axes),
            seed=self.seed,
        )
        if self.has_matches:
            return [
                Message("sweep.of_matches", "{deck}. {note}", deck=self.deck, note=WHOLE_MATCHES),
                games,
            ]
        return [self.deck, games]
