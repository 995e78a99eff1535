"""The pieces that a section of the page is made of, ready for the template to draw."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from cardsim._analysis.statistics.ratios import Estimate
from cardsim._common.blocks import Columns
from cardsim._common.formatting import Unit, plain_figure
from cardsim._common.messages import Message
from cardsim._design.judging.phrases import brief

Words = str | Message
_MOST_STEPS = 4
_SHORT_LABEL = 25
# By the letters that a row needs if no word is split: the class that says how much room that is.
_BREADTHS = {"narrow": 75, "wide": 135, "endless": math.inf}


@dataclass(frozen=True)
class Axis:
    """Places are percentages of a chart's width, so that marks and type never scale with it."""

    start: float
    step: float
    steps: int
    unit: Unit

    def place(self, value: float) -> str:
        return f"{self._percent(value):.1f}%"

    def bar(self, one: float, other: float) -> tuple[str, str]:
        """The place of its left end, and its width."""
        left, right = sorted(map(self._percent, (one, other)))
        return f"{left:.1f}%", f"{right - left:.1f}%"

    def _percent(self, value: float) -> float:
        return 100 * min(1.0, max(0.0, (value - self.start) / (self.step * self.steps)))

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
    text: Words
    under: Words = ""  # In small type: an interval or a remark.
    key: float | None = None  # What a number sorts by.
    tone: str = ""


def figure_cell(estimate: Estimate, unit: Unit, signed: bool = False, tone: str = "") -> Cell:
    key = round(estimate.value, 6) if math.isfinite(estimate.value) else None
    if estimate.low == estimate.high and unit == "count":  # Counted, not measured.
        return Cell(plain_figure(estimate.value, unit), key=key, tone=tone)
    shown = brief(estimate, unit, signed)
    return Cell(_typeset(f"{shown}"), _typeset(f"{shown:interval}"), key, tone)


class Mark(NamedTuple):
    """A row of a chart."""

    label: Words
    estimate: Estimate
    other: Estimate | None = None  # To compare it with.
    tone: str = ""


@dataclass(frozen=True)
class Chart:
    kind: ClassVar[str] = "chart"
    title: Message
    marks: Sequence[Mark]
    unit: Unit
    lines: Sequence[float] = ()  # Values to compare with, such as the fair share.
    key: Message | None = None  # What the lines are.
    reach: Sequence[float] = (0,)  # Values that the axis must take in.
    signed: bool = False
    sides: Sequence[Message] = ()  # The names of a mark's estimate and its other.

    @property
    def axis(self) -> Axis:
        estimates = [each for mark in self.marks for each in (mark.estimate, mark.other) if each]
        ends = [end for each in estimates if math.isfinite(each.value) for end in each]
        return axis_over([*ends, *self.lines, *self.reach], self.unit)

    @property
    def is_wordy(self) -> bool:
        return any(len(str(mark.label)) > _SHORT_LABEL for mark in self.marks)

    def cell(self, estimate: Estimate) -> Cell:
        return figure_cell(estimate, self.unit, self.signed)


class Heading(NamedTuple):
    text: Words
    holds: str = "number"  # Or "text".


@dataclass(frozen=True)
class PageTable:
    kind: ClassVar[str] = "table"
    title: Message
    headings: Sequence[Heading]
    rows: Sequence[Sequence[Cell]]
    sortable: bool = False
    remarks: Sequence[Message | None] = ()  # By row: sentences, which go under it.

    @property
    def breadth(self) -> str:
        columns = zip(self.headings, *self.rows, strict=True)
        words = ([word for each in its for word in str(each.text).split()] for its in columns)
        letters = sum(2 + max(map(len, its), default=0) for its in words)
        return next(name for name, most in _BREADTHS.items() if letters <= most)

    @classmethod
    def of(cls, title: Message, columns: Columns) -> "PageTable":
        header, *rows = columns.rows
        kinds = ("number" if n in columns.right else "text" for n in range(len(header)))
        return cls(title, [*map(Heading, header, kinds)], [[*map(Cell, row)] for row in rows])


@dataclass(frozen=True)
class Section:
    topic: str
    title: Message
    paragraphs: Sequence[Words]
    exhibits: Sequence[Chart | PageTable] = ()
    facts: Sequence[tuple[Message, Words]] = ()
    command: str | None = None
