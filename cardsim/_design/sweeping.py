"""`cardsim sweep`: the same figures at every point of a grid of settings."""

import csv
import io
import itertools
import math
import re
from collections.abc import Iterable
from decimal import Decimal
from typing import TYPE_CHECKING, Any, NamedTuple

from cardsim._analysis.layout import Account, Block, Columns
from cardsim._analysis.ratios import Estimate
from cardsim._contract.parameters import as_text
from cardsim._design import tables
from cardsim._design.designs import designs_of
from cardsim._design.measures import Unit, effect_of, fair_share, measures_of
from cardsim._design.naming import exact_number
from cardsim._design.settings import Setting, by_setting, changed, parsed
from cardsim._design.survey import Survey, survey_work
from cardsim._design.wording import estimate_data, figure, frame
from cardsim._errors import InputError
from cardsim._running.checkpoints import Checkpoint
from cardsim._running.plan import Plan, labels_of
from cardsim._running.runner import Runner
from cardsim._text import counted, plain_number, spreadsheet_text

if TYPE_CHECKING:
    import pandas as pd

USUAL_GAMES = 200_000
MAX_POINTS = 1000
_COMMAS = "Commas separate the values here, so write decimals with a point: 1.5,2.8"
_HEADERS = {
    "spread": "Spread",
    "tied_rounds": "Tied rounds",
    "drawn_games": "Drawn",
    "unfinished": "Unfinished",
    "rounds": "Rounds",
    "minutes": "Minutes",
    "lead_changes": "Lead changes",
}


class Figure(NamedTuple):
    label: str
    header: str
    unit: Unit
    estimate: Estimate
    is_signed: bool = False


class Grid(NamedTuple):
    base: Plan
    axes: dict[Setting, list[Any]]
    plans: list[Plan]  # By point, the last setting changing fastest.
    games: list[int]

    @property
    def points(self) -> list[tuple[Any, ...]]:
        return list(itertools.product(*self.axes.values()))


def make_grid(base: Plan, vary: object, games: int | None) -> Grid:
    """Every point is checked before any is played."""
    given = by_setting(base, vary, "{'players': [2, 3, 4], 'laps': ['many', 'one']}")
    if not given:
        raise InputError("Name something to vary, such as players=2..6.")
    axes = {setting: _values(base, setting, values) for setting, values in given.items()}
    if (size := math.prod(map(len, axes.values()))) > MAX_POINTS:
        raise InputError(f"The grid has {size:,} points; the limit is {MAX_POINTS:,}. Vary less.")
    plans = [
        changed(base, dict(zip(axes, point, strict=True)))
        for point in itertools.product(*axes.values())
    ]
    return Grid(base, axes, plans, [tables.games_for(each, games, USUAL_GAMES) for each in plans])


def _values(base: Plan, setting: Setting, given: object) -> list[Any]:
    if isinstance(given, str):
        if re.search(r"\d,\d", given) and re.search(r",\s", given):
            raise InputError(f"{given!r} could be read in two ways. {_COMMAS}")
        given = [each for part in given.split(",") for each in _spelled_out(setting, part)]
    if not isinstance(given, Iterable):
        raise InputError(f"Give a list of values for {setting.name}, not {given!r}.")
    values = [parsed(base, setting, each) for each in itertools.islice(given, MAX_POINTS + 1)]
    if not values:
        raise InputError(f"Give at least one value for {setting.name}.")
    for index, value in enumerate(values):
        if value in values[:index]:
            raise InputError(f"{setting.name} is given the value {value} twice. {_COMMAS}")
    return values


def _spelled_out(setting: Setting, text: str) -> list[str]:
    """`2..6`, or `0.5..1:0.1` with a step."""
    if ".." not in text:
        if setting.kind == "value" and ":" in text:
            raise InputError(f"{text!r} is neither a number nor a range. {_COMMAS}")
        return [text]
    ends, _, step_text = text.partition(":")
    low_text, _, high_text = ends.partition("..")
    low, high, step = (
        exact_number(each, f"Each part of the range {text!r} for {setting.name}")
        for each in (low_text, high_text, step_text or "1")
    )
    if step <= 0 or high < low:
        raise InputError(f"Write a range from low to high, as 2..6 or 0.5..1:0.1, not {text!r}.")
    steps = min(int((high - low) / step), MAX_POINTS)
    return [plain_number(low + step * Decimal(index)) for index in range(steps + 1)]


def play_grid(runner: Runner, grid: Grid, checkpoint: Checkpoint) -> "Sweep":
    """A checkpoint holds the finished points' figures, and the sums of the point under way."""
    saved = checkpoint.state or {"points": [], "under_way": None}
    figures = [
        {name: Figure(*each)._replace(estimate=Estimate(*each[3])) for name, each in point.items()}
        for point in saved["points"]
    ]
    played = saved["under_way"] and Survey.from_data(saved["under_way"])

    def state() -> dict[str, Any]:
        return {"points": list(figures), "under_way": played and played.to_data()}

    runner.expect(sum(grid.games))
    runner.skip(sum(grid.games[: len(figures)]) + (played.games if played else 0))
    for plan, games in list(zip(grid.plans, grid.games, strict=True))[len(figures) :]:
        with runner.parts(survey_work(plan), range(played.games if played else 0, games)) as parts:
            for part in parts:
                played = played + part if played else part
                checkpoint.offer(state)
        figures.append(_figures(grid, plan, played))
        played = None
    checkpoint.save(state())
    return Sweep(grid, figures)


def _figures(grid: Grid, plan: Plan, played: Survey) -> dict[str, Figure]:
    found, fair = {}, fair_share(plan, played)
    if any(map(tables.is_mixed, grid.plans)):
        varied = {setting.owner for setting in grid.axes if setting.kind == "parameter"}
        # Numbered as at the biggest table, so that one greedy of several is not taken for all.
        players = [each.players for each in grid.plans]
        names = grid.base.names + grid.base.names[-1:] * (max(players) - grid.base.players)
        for entry, name in enumerate(labels_of(names)[: min(*players, grid.base.players)]):
            if tables.is_mixed(grid.base) or entry in varied:
                share = played.tally.strategies[entry].share()
                found[f"win_share of {name}"] = Figure(f"Win share of {name}", name, "share", share)
    names = [card.name for card in designs_of(plan.deck).cards]
    for name in (setting.owner for setting in grid.axes if setting.kind == "value"):
        effect = effect_of(played.ratios("cards")[names.index(name)], fair)
        found[f"effect of {name}"] = Figure(f"Effect of {name}", name, "points", effect, True)
    for name, seat in (("first", 0), ("last", -1)):
        edge, label = effect_of(played.tally.seats[seat], fair), f"Edge of the {name} seat"
        found[f"{name}_seat_edge"] = Figure(label, f"{name.title()} seat", "points", edge, True)
    has_cap = any(each.rules.mode == "full" for each in grid.plans)
    for name, measure in measures_of(plan, played).items():
        if name in _HEADERS and (has_cap or name != "unfinished"):
            found[name] = Figure(measure.label, _HEADERS[name], measure.unit, measure.estimate)
    return found


class Sweep(Account):
    """What `cardsim.sweep` found. `cardsim.plots.sweep` draws it."""

    def __init__(self, grid: Grid, figures: list[dict[str, Figure]]) -> None:
        self._grid, self._figures = grid, figures
        self._names = [setting.name for setting in grid.axes]

    def table(self) -> "pd.DataFrame":
        """A row for each point and measure, with a column for each setting that was varied."""
        return frame(self._rows())

    def summary(self) -> dict[str, Any]:
        """Everything, as `cardsim sweep --json` gives it."""
        return {
            **tables.settings_data(self._grid.base, sum(self._grid.games)),
            "vary": dict(zip(self._names, self._grid.axes.values(), strict=True)),
            "rows": self._rows(),
        }

    def _rows(self) -> list[dict[str, Any]]:
        return [
            dict(zip(self._names, point, strict=True))
            | {"measure": name, **estimate_data(each.estimate), "games": games}
            for point, games, figures in zip(
                self._grid.points, self._grid.games, self._figures, strict=True
            )
            for name, each in figures.items()
        ]

    def _sheet(self) -> bytes:
        def cell(value: object) -> object:
            return spreadsheet_text(value) if isinstance(value, str) else value

        rows, text = self._rows(), io.StringIO()
        csv.writer(text).writerows(map(cell, row) for row in [rows[0], *map(dict.values, rows)])
        return text.getvalue().encode("utf-8-sig", "backslashreplace")

    def _heading(self) -> list[str]:
        base, games = self._grid.base, self._grid.games
        each = counted(max(games), "game")
        each = each if min(games) == max(games) else f"{min(games):,} to {each}"
        table = tables.describe_table(base)
        if "players" in self._names:
            table = table.removeprefix(f"{base.players} players, ")
        return [tables.describe_deck(base), f"{each} at each point, {table}, seed {base.seed}"]

    def _blocks(self) -> list[Block]:
        def widest(name: str) -> str:
            estimates = [figures[name].estimate for figures in self._figures]
            reach = max(max(high - value, value - low) for value, low, high in estimates)
            reach *= 1 if self._figures[0][name].unit == "count" else 100
            return f"±{math.ceil(100 * reach) / 100:.2f}"

        first = self._figures[0]
        rows = [[*self._names, *(each.header for each in first.values())]]
        for point, figures in zip(self._grid.points, self._figures, strict=True):
            cells = (figure(f.estimate.value, f.unit, f.is_signed) for f in figures.values())
            rows.append([*map(as_text, point), *cells])
        rows.append(["95%:", *[""] * (len(self._names) - 1), *map(widest, first)])
        key = (
            "The last row has each column's widest interval. A seat's edge and a card's effect are "
            "a win share less the fair share, in points. Spread is that of all the cards' effects."
        )
        return [self._heading(), Columns(rows, range(len(self._names), len(rows[0]))), [key]]
