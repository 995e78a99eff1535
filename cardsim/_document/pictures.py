"""The blocks that only a page can show: charts, a map of the cards, and lists of links."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

from cardsim._common import Message, Quantity, Unit, Words, plain_figure

_MOST_STEPS = 4


class Axis(NamedTuple):
    """Places are percentages of a chart's width, so that marks and type never scale with it."""

    start: float
    step: float
    steps: int
    unit: Unit

    def place(self, value: float) -> float:
        share = (value - self.start) / (self.step * self.steps)
        return round(100 * min(1.0, max(0.0, share)), 1)

    @property
    def ticks(self) -> dict[float, str]:
        """Their labels, by place."""
        values = (self.start + index * self.step for index in range(self.steps + 1))
        return {
            self.place(value): plain_figure(value, self.unit).replace("-", "−") for value in values
        }


def axis_over(values: Iterable[float], unit: Unit) -> Axis:
    known = [value for value in values if math.isfinite(value)] or [0.0]
    for step in (size * 10.0**power for power in range(-3, 12) for size in (1, 2, 2.5, 5)):
        first = math.floor(round(min(known) / step, 6))
        last = math.ceil(round(max(known) / step, 6))
        if last - first <= _MOST_STEPS:
            break
    return Axis(first * step, step, max(1, last - first), unit)


class Mark(NamedTuple):
    """A row of a chart."""

    label: Words
    figure: Quantity
    other: Quantity | None = None  # To compare it with.
    tone: str = ""


class Chart(NamedTuple):
    title: Words
    marks: Sequence[Mark]
    lines: Sequence[float] = ()  # Values to compare with, such as the fair share.
    key: Message | None = None  # What the lines are.
    sides: Sequence[Words] = ()  # With these names, each mark's figure and its other are shown.

    @property
    def axis(self) -> Axis:
        ends = [0, *self.lines]
        for mark in self.marks:
            for figure in (mark.figure, mark.other):
                if figure and math.isfinite(figure.value):
                    ends += figure.estimate
        return axis_over(ends, self.marks[0].figure.unit)


class Tile(NamedTuple):
    """A card on a map. Only those that most need attention have room for their names."""

    verdict: str
    hint: Message
    name: str | None


class MapRow(NamedTuple):
    name: Words
    size: Message
    verdict: str
    piles: list[list[Tile]]  # By column.


class CardMap(NamedTuple):
    title: Message
    columns: list[str]
    rows: list[MapRow]
    pile_size: int  # Further tiles are only counted.
    key: Mapping[str, Message]  # The words for each verdict.


class Check(NamedTuple):
    """One of the designer's goals, or one of the usual limits, and whether it is met."""

    label: Message
    verdict: Literal["met", "missed", "unclear"]
    topic: str
    state: Message | None = None  # The figures, or how many things are at fault.
    is_own: bool = False
    faults: int = 0  # How many cards, tables or the like miss it.
    lacks_games: bool = False

    @property
    def in_words(self) -> Message:
        if self.verdict != "unclear":
            is_met = self.verdict == "met"
            return Message("met") if is_met else Message("missed")
        if self.lacks_games:
            return Message("too few games")
        if self.state:
            return Message("near the limit")
        return Message("unclear")


class Checklist(NamedTuple):
    title: Message
    checks: Sequence[Check]


class Contents(NamedTuple):
    titles: Mapping[str | None, Message | None]  # By anchor.


Picture = Chart | CardMap | Checklist | Contents
