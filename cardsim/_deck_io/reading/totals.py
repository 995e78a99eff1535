"""Totals that a designer typed, and working out from their values what each one sums up."""

import statistics
from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from typing import NamedTuple

from cardsim._deck_io.reading.columns import Column
from cardsim._deck_io.reading.grid import typed_decimals
from cardsim._game.cards import MAX_ATTRIBUTES

Numbers = Mapping[Column, Decimal]  # Those of a row.
Statistic = Callable[[Sequence[Decimal]], Decimal]
_ROWS_TRIED = 50


def _sum(values: Sequence[Decimal]) -> Decimal:
    return sum(values, Decimal())


def _count(values: Sequence[Decimal]) -> Decimal:
    return Decimal(len(values))


def _deviation(values: Sequence[Decimal]) -> Decimal:
    return statistics.stdev(values) if len(values) > 1 else Decimal()


STATISTICS: list[Statistic] = [
    _sum,
    statistics.mean,
    max,
    min,
    statistics.median,
    _count,
    _deviation,
]


def agrees(typed: Decimal, true: Decimal) -> bool:
    """To as many decimals as were typed."""
    return abs(typed - true) <= max(Decimal(5).scaleb(-typed_decimals(typed) - 1), Decimal("1e-9"))


class RowTotal(NamedTuple):
    """The sum or the mean of some neighbouring columns."""

    columns: Sequence[Column]
    is_mean: bool

    def of(self, numbers: Numbers) -> Decimal:
        total = _sum([numbers.get(column, Decimal()) for column in self.columns])
        return total / len(self.columns) if self.is_mean else total


def row_total(total: Column, others: Sequence[Column]) -> RowTotal | None:
    """What the column holds on most of the first rows. On some it may have been left behind."""
    rows = [
        {column: number for column in (total, *others) if (number := column.numbers[row])}
        for row, typed in enumerate(total.numbers[:_ROWS_TRIED])
        if typed
    ]
    others = others[:MAX_ATTRIBUTES]
    candidates = [
        RowTotal(others[start:end], is_mean)
        for is_mean in (False, True)
        for start in range(len(others))
        for end in range(len(others), start + 1, -1)
    ]

    def rows_right(candidate: RowTotal) -> int:
        return sum(agrees(numbers[total], candidate.of(numbers)) for numbers in rows)

    best = max(candidates, key=rows_right, default=None)
    return best if best and 2 * rows_right(best) > len(rows) else None
