"""The values that the report's sentences and tables have in common."""

import math
from collections.abc import Iterable
from typing import Any

from cardsim._analysis.statistics.ratios import Estimate
from cardsim._common.formatting import BRIEF, Quantity, Unit
from cardsim._common.messages import Message
from cardsim._running.plan import Plan


def estimate_in(row: dict[str, Any], name: str, prefix: str = "") -> Estimate:
    figures = (row[key] for key in (name, f"{prefix}low", f"{prefix}high"))
    return Estimate(*(math.nan if each is None else each for each in figures))


def brief(estimate: Estimate, unit: Unit, signed: bool = False) -> Quantity:
    return Quantity(estimate, unit, signed, BRIEF)


def sentences(*parts: Message | None) -> Message:
    return Message("design.sentences", parts=[*filter(None, parts)])


def seat_place(seat: int, players: int) -> int:
    """-1 for a seat that is called the last. The second of two is not."""
    return -1 if seat == players - 1 > 1 else seat


def game_named(plan: Plan) -> Message:
    return Message("report.full_game" if plan.rules.mode == "full" else "report.short_game")


def players_listed(counts: Iterable[int]) -> Message:
    ordered = sorted(counts)
    if 2 < len(ordered) == ordered[-1] - ordered[0] + 1:
        return Message("report.range_of_players", fewest=ordered[0], count=ordered[-1])
    return Message("report.list_of_players", counts=ordered, count=ordered[-1])
