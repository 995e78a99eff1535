"""The points of a sweep, and the plan of each."""

import itertools
import math
import re
from collections.abc import Iterable
from decimal import Decimal
from typing import Any, NamedTuple

from cardsim._common.errors import input_error
from cardsim._common.messages import Message
from cardsim._common.text import plain_number
from cardsim._design import tables
from cardsim._design.measuring.name_lookup import exact_number
from cardsim._design.settings import Setting, by_setting, changed, parsed
from cardsim._running.plan import Plan

USUAL_GAMES = 200_000
MAX_POINTS = 1000
_COMMAS = Message(
    "sweep.commas", "Commas separate the values here, so write decimals with a point: 1.5,2.8"
)


class Grid(NamedTuple):
    base: Plan
    axes: dict[Setting, list[Any]]
    plans: list[Plan]  # By point, the last setting changing fastest.
    games: list[int]

    @property
    def points(self) -> list[tuple[Any, ...]]:
        return list(itertools.product(*self.axes.values()))

    def varies(self, switch: str) -> bool:
        return len({getattr(plan.rules, switch) for plan in (self.base, *self.plans)}) > 1


def make_grid(base: Plan, vary: object, games: int | None) -> Grid:
    """Every point is checked before any is played."""
    given = by_setting(base, vary, "{'players': [2, 3, 4], 'laps': ['many', 'one']}")
    if not given:
        raise input_error(
            "sweep.nothing_to_vary",
            "Name something to vary, such as players=2..6.",
            in_python="Name something to vary, such as {{'players': [2, 3, 4]}}.",
        )
    axes = {setting: _values(base, setting, values) for setting, values in given.items()}
    if (size := math.prod(map(len, axes.values()))) > MAX_POINTS:
        raise input_error(
            "sweep.too_many_points",
            "The grid has {count:,} point; the limit is {most:,}. Vary less.",
            "The grid has {count:,} points; the limit is {most:,}. Vary less.",
            count=size,
            most=MAX_POINTS,
        )
    plans = [
        changed(base, dict(zip(axes, point, strict=True)))
        for point in itertools.product(*axes.values())
    ]
    return Grid(base, axes, plans, [tables.games_for(plan, games, USUAL_GAMES) for plan in plans])


def _values(base: Plan, setting: Setting, given: object) -> list[Any]:
    if isinstance(given, str):
        if re.search(r"\d,\d", given) and re.search(r",\s", given):
            raise input_error(
                "sweep.ambiguous_commas",
                "{given!r} could be read in two ways. {hint}",
                given=given,
                hint=_COMMAS,
            )
        given = [value for part in given.split(",") for value in _spelled_out(setting, part)]
    if not isinstance(given, Iterable):
        raise input_error(
            "sweep.not_a_list",
            "Give a list of values for {name}, not {given}.",
            name=setting.name,
            given=repr(given),
        )
    values = [parsed(base, setting, value) for value in itertools.islice(given, MAX_POINTS + 1)]
    if not values:
        raise input_error(
            "sweep.no_values", "Give at least one value for {name}.", name=setting.name
        )
    for index, value in enumerate(values):
        if value in values[:index]:
            raise input_error(
                "sweep.value_twice",
                "{name} is given the value {value} twice. {hint}",
                name=setting.name,
                value=str(value),
                hint=_COMMAS,
            )
    return values


def _spelled_out(setting: Setting, text: str) -> list[str]:
    """`2..6`, or `0.5..1:0.1` with a step."""
    if ".." not in text or setting.kind == "element":
        if setting.kind == "value" and ":" in text:
            raise input_error(
                "sweep.not_number_or_range",
                "{given!r} is neither a number nor a range. {hint}",
                given=text,
                hint=_COMMAS,
            )
        return [text]
    ends, _, step_text = text.partition(":")
    low_text, _, high_text = ends.partition("..")
    what = Message(
        "sweep.part_of_range",
        "Each part of the range {range!r} for {name}",
        range=text,
        name=setting.name,
    )
    low, high, step = (exact_number(part, what) for part in (low_text, high_text, step_text or "1"))
    if step <= 0 or high < low:
        raise input_error(
            "sweep.bad_range",
            "Write a range from low to high, as 2..6 or 0.5..1:0.1, not {given!r}.",
            given=text,
        )
    steps = min(int((high - low) / step), MAX_POINTS)
    return [plain_number(low + step * Decimal(index)) for index in range(steps + 1)]
