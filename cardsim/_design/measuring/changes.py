"""Paired differences as rows of data, and as a table to read."""

from collections.abc import Mapping, Sequence
from typing import Any

from cardsim._common.blocks import Columns
from cardsim._common.formatting import decimals_to_show, figure, interval
from cardsim._common.messages import Message, said
from cardsim._design.measuring.measures import Change, Measure, change
from cardsim._design.measuring.plain_data import estimate_data, finite
from cardsim._design.measuring.words import verdict_word


def changes_between(
    before: Mapping[str, Measure], after: Mapping[str, Measure]
) -> dict[str, Change]:
    """Of the measures that both have. Unfinished games are left out where there are none."""
    changes = {name: change(before[name], after[name]) for name in before if name in after}
    unfinished = changes.get("unfinished")
    if unfinished and not (unfinished.before.estimate.value or unfinished.after.estimate.value):
        del changes["unfinished"]
    return changes


def change_data(each: Change, among: int) -> dict[str, Any]:
    return {
        "before": finite(each.before.estimate.value),
        "after": finite(each.after.estimate.value),
        **estimate_data(each.interval(), "difference"),
        "verdict": each.verdict(among),
    }


def change_columns(
    changes: list[Change], among: int, title: Message, sides: Sequence[str]
) -> Columns:
    """`title` is the code of the first heading."""
    rows = [
        [
            str(title),
            *sides,
            said("column.change", "Change"),
            said("column.interval", "95% interval"),
            "",
        ]
    ]
    for each in changes:
        unit = each.before.unit
        signed = unit == "points" and not each.before.is_root
        decimals = decimals_to_show(each.interval(), unit)
        rows.append(
            [
                str(each.before.label),
                *(figure(side.estimate.value, unit, signed) for side in (each.before, each.after)),
                figure(each.value, unit, True, decimals),
                interval(each.interval(), unit, True, decimals),
                verdict_word(each.verdict(among)),
            ]
        )
    return Columns(rows, {1, 2, 3, 4})
