"""The pieces that a section of the page is made of, ready for the template to draw."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from cardsim._analysis.statistics.ratios import Estimate
from cardsim._common.formatting import Unit, plain_figure
from cardsim._common.messages import Message
from cardsim._design.judging.phrases import brief

_MOST_STEPS = 4


@dataclass(frozen=True)
class Axis:
    """Places are percentages of a chart's width, so that marks and type never scale with it."""

    start: float
    step: float
    steps: int
    unit: Unit

    def place(self, value: float) -> str:
        part = (value - self.start) / (self.step * self.steps)
        return f"{100 * min(1.0, max(0.0, part)):.1f}%"

    @property
    def ticks(self) -> list[tuple[str, str]]:
        values = [self.start + index * self.step for index in range(self.steps + 1)]
        return [(self.place(each), _typeset(plain_figure(each, self.unit))) for each in values]


def _typeset(number: str) -> str:
    return number.replace("-", "−")


def axis_over(values: Iterable[float], unit: Unit) -> Axis:
    known = [each for each in values if math.isfinite(each)] or [0.0]
    low, high = min(known), max(known)
    for step in (size * 10.0**power for power in range(-3, 12) for size in (1, 2, 2.5, 5)):
        first, last = math.floor(round(low / step, 6)), math.ceil(round(high / step, 6))
        if last - first <= _MOST_STEPS:
            break
    return Axis(first * step, step, max(1, last - first), unit)


class Cell(NamedTuple):
    text: str
    under: str = ""  # In small type: an interval or a remark.
    key: float | None = None  # What a number sorts by.
    tone: str = ""


def figure_cell(estimate: Estimate, unit: Unit, signed: bool = False, tone: str = "") -> Cell:
    key = round(estimate.value, 6) if math.isfinite(estimate.value) else None
    shown = brief(estimate, unit, signed)
    return Cell(_typeset(f"{shown}"), _typeset(f"{shown:interval}"), key, tone)


class Mark(NamedTuple):
    """A row of a chart."""

    label: str
    estimate: Estimate
    neutral: Estimate | None = None
    tone: str = ""


@dataclass(frozen=True)
class Chart:
    kind: ClassVar[str] = "chart"
    title: str
    marks: Sequence[Mark]
    unit: Unit
    line: float | None = None  # A value to compare with, such as the fair share.
    reach: Sequence[float] = (0,)  # Values that the axis must take in.
    signed: bool = False

    @property
    def axis(self) -> Axis:
        estimates = [each for mark in self.marks for each in (mark.estimate, mark.neutral) if each]
        ends = [end for each in estimates if math.isfinite(each.value) for end in each]
        return axis_over([*ends, *self.reach], self.unit)

    @property
    def has_neutral(self) -> bool:
        return any(mark.neutral for mark in self.marks)

    def cell(self, estimate: Estimate) -> Cell:
        return figure_cell(estimate, self.unit, self.signed)


class Heading(NamedTuple):
    text: str
    holds: str = "number"  # Or "text", or "prose" for whole sentences.


@dataclass(frozen=True)
class PageTable:
    kind: ClassVar[str] = "table"
    title: str
    headings: Sequence[Heading]
    rows: Sequence[Sequence[Cell]]
    sortable: bool = False


@dataclass(frozen=True)
class Section:
    topic: str
    title: str
    paragraphs: Sequence[str | Message]
    exhibits: Sequence[Chart | PageTable] = ()
    facts: Sequence[tuple[str, str | Message]] = ()
    command: str | None = None
