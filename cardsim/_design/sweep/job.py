"""`cardsim.sweep`: the same figures at every point of a grid of settings."""

import itertools
import math
import re
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from cardsim._analysis import plot_files
from cardsim._common import Data, Message, input_error, local, plain_number
from cardsim._deck_io import delimited
from cardsim._document import Document, Result, Row, Table, frame, plain_data
from cardsim._game import exact_number, intent_of
from cardsim._measure import FIRST_SEAT, LAST_SEAT, METRICS, UNKNOWN, Totals, Trial, table_work
from cardsim._requests import SweepRequest
from cardsim._running import (
    Checkpoint,
    Identity,
    Plan,
    Runner,
    checkpointed,
    describe_deck,
    identity_of,
    job,
    labels_of,
)

from .. import tables
from ..settings import Setting, by_setting, changed, differs, note_idle_switches, parsed
from .outline import SEAT_EDGES, Outline, Point, shown_setting, shown_value
from .stored import SHEET, StoredSweep, points_in, state_of

if TYPE_CHECKING:
    import pandas as pd

_USUAL_GAMES = 200_000
_MAX_POINTS = 1000
_COMMAS = Message("Commas separate the values here, so write decimals with a point: 1.5,2.8")


class Grid(NamedTuple):
    base: Plan
    axes: dict[Setting, list[Any]]
    points: list[tuple[Any, ...]]  # The last setting changes fastest.
    plans: list[Plan]  # By point, as is the next.
    games: list[int]

    @property
    def values_by_name(self) -> dict[str, list[Any]]:
        return {setting.name: values for setting, values in self.axes.items()}


def _make_grid(base: Plan, vary: object, games: int | None) -> Grid:
    """Every point is checked before any is played."""
    given = by_setting(base, vary, "{'players': [2, 3, 4], 'laps': ['many', 'one']}")
    if not given:
        raise input_error(
            "sweep.nothing_to_vary",
            "Name something to vary, such as players=2..6.",
            in_python="Name something to vary, such as {{'players': [2, 3, 4]}}.",
        )
    axes = {setting: _values(base, setting, values) for setting, values in given.items()}
    if (size := math.prod(map(len, axes.values()))) > _MAX_POINTS:
        raise input_error(
            "sweep.too_many_points",
            "The grid has {count:,} point; the limit is {most:,}. Vary less.",
            "The grid has {count:,} points; the limit is {most:,}. Vary less.",
            count=size,
            most=_MAX_POINTS,
        )
    points = list(itertools.product(*axes.values()))
    plans = [changed(base, dict(zip(axes, point, strict=True))) for point in points]
    return Grid(
        base, axes, points, plans, [tables.games_for(plan, games, _USUAL_GAMES) for plan in plans]
    )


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
    listed = itertools.islice(given, _MAX_POINTS + 1) if isinstance(given, Iterable) else ()
    if not (values := [parsed(base, setting, value) for value in listed]):
        raise input_error(
            "sweep.no_values",
            "Give a list of values for {name}, with at least one value in it.",
            name=setting.name,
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
        return [text]
    ends, _, step_text = text.partition(":")
    low_text, _, high_text = ends.partition("..")
    what = Message(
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
    steps = min(int((high - low) / step), _MAX_POINTS)
    return [plain_number(low + step * index) for index in range(steps + 1)]


class Sweep(Result):
    """What `cardsim.sweep` found. `cardsim.plots.sweep` draws it."""

    def __init__(self, grid: Grid, points: list[Point]) -> None:
        self._grid = grid
        base = grid.base
        axes = grid.values_by_name
        # A rule that differs from one point to another is left out of the heading.
        varied = [
            name for name in vars(base.rules) if name in axes or differs(name, [base, *grid.plans])
        ]
        deck = describe_deck(base, varied)
        pace = intent_of(base.deck).pace
        has_matches = any(plan.games_in_match > 1 for plan in grid.plans)
        self._outline = Outline(
            axes, points, deck, base.names, grid.games, base.seed, pace, has_matches
        )

    def table(self) -> "pd.DataFrame":
        """A row for each point and measure, with a column for each setting that was varied."""
        return frame(self._rows())

    def summary(self) -> Data:
        """Everything, as `cardsim sweep --json` gives it."""
        settings = tables.settings_data(self._grid.base, sum(self._grid.games))
        return plain_data({**settings, "vary": self._outline.axes, "rows": self._rows()})

    def _rows(self) -> list[Data]:
        outline = self._outline
        return [
            dict(zip(outline.axes, values, strict=True))
            | {"measure": name, **point[name].data(), "games": games}
            for values, games, point in zip(
                self._grid.points, outline.games, outline.points, strict=True
            )
            for name in outline.metrics
        ]

    def _document(self) -> Document:
        outline = self._outline
        settings = [shown_setting(name) for name in outline.axes]
        rows = [
            Row(zip(settings, map(shown_value, values), strict=True))
            for values in self._grid.points
        ]
        margins: Row = dict.fromkeys(settings)
        margins[settings[0]] = "95%:"
        for name, metric in outline.metrics.items():
            # A card may be called as a setting or a strategy is.
            heading = metric.label if metric.heading in margins else metric.heading
            estimates = [point[name] for point in outline.points]
            for row, estimate in zip(rows, estimates, strict=True):
                row[heading] = metric.shown(estimate, decimals=2)
            widest = max(max(high - value, value - low) for value, low, high in estimates)
            hundredths = widest * (100 if metric.unit == "count" else 10_000)
            margins[heading] = (
                local(f"±{math.ceil(hundredths) / 100:.2f}") if math.isfinite(widest) else None
            )
        key = Message(
            "The last row has each column's widest interval. A seat's edge and a card's effect "
            "are a win share less the fair share, in points. Spread is that of all the cards' "
            "effects.",
        )
        return [outline.heading(), Table([*rows, margins]), key]


@job(SweepRequest)
def sweep(runner: Runner, request: SweepRequest) -> Sweep:
    """Play every combination of some settings, on the same deals."""
    base = tables.plan_for(request, request.players, request.deck)
    grid = _make_grid(base, request.vary, request.games)
    note_idle_switches(grid.plans)
    folder = None if request.out is None else Path(request.out)

    def identify() -> Identity:
        return identity_of(
            "sweep",
            base,
            base.strategies,
            grid=grid.values_by_name,
            order_of_settings=list(grid.values_by_name),
            number_of_games=sorted(set(grid.games)),
        )

    with checkpointed(folder, identify, request.resume) as checkpoint:
        swept = Sweep(grid, _play_grid(runner, grid, checkpoint))
        if folder is not None:
            runner.storing(swept)
            rows = swept.summary()["rows"]
            sheet = [list(rows[0]), *(list(row.values()) for row in rows)]
            checkpoint.write_missing({SHEET: delimited(sheet, ",")})
            checkpoint.write_missing(plot_files(StoredSweep(swept._outline)))
    return swept


def _play_grid(runner: Runner, grid: Grid, checkpoint: Checkpoint) -> list[Point]:
    """A checkpoint holds the finished points' figures, and the totals of the point under way."""
    saved = checkpoint.state or {"points": []}
    points = points_in(saved)
    # Format 1 kept the point under way in another form, so that point is played from its start.
    totals = saved.get("totals") and Totals.from_data(saved["totals"])

    def state() -> Data:
        return state_of(grid.base.deck, points, totals)

    runner.expect(sum(grid.games))
    runner.advance(sum(grid.games[: len(points)]) + (totals.games if totals else 0))
    for plan, games in list(zip(grid.plans, grid.games, strict=True))[len(points) :]:
        rest = range(totals.games if totals else 0, games)
        with runner.play([(table_work(plan, "cards"), rest)]) as chunks:
            for chunk in chunks:
                totals = totals + chunk.digest if totals else chunk.digest
                checkpoint.offer(state)
        assert totals is not None
        points.append(_measured(grid, Trial(plan, totals)))
        totals = None
    checkpoint.save(state())
    return points


def _measured(grid: Grid, trial: Trial) -> Point:
    point = {}
    base = grid.base
    if any(map(tables.is_mixed, grid.plans)):
        varied = {setting.owner for setting in grid.axes if setting.kind == "parameter"}
        # Numbered as at the biggest table, so that one greedy of several is not taken for all.
        sizes = [plan.players for plan in grid.plans]
        labels = labels_of(base.names + base.names[-1:] * (max(sizes) - base.players))
        for place in range(min(*sizes, base.players)):
            if tables.is_mixed(base) or place in varied:
                wins = trial.totals.ratios("strategies")[place]
                point[f"win_share of {labels[place]}"] = wins.share()
    effects = dict(zip(trial.cards.distinct.ids, trial.cards.effects(), strict=True))
    for setting in grid.axes:
        if setting.kind in ("value", "element", "copies"):
            point[f"effect of {setting.label}"] = effects.get(setting.owner, UNKNOWN)
    for seat, metric in SEAT_EDGES.items():
        point[metric.name] = trial.seats[seat].less(trial.fair_share)
    for metric in METRICS:
        is_known = metric not in (FIRST_SEAT, LAST_SEAT) and metric.of(trial) is not UNKNOWN
        if is_known and metric.matters_under(plan.rules for plan in grid.plans):
            point[metric.name] = metric.of(trial)
    return point
