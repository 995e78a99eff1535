"""The plot of a sweep."""

import itertools
import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from cardsim._analysis import Panel, numbers
from cardsim._analysis.plots import style
from cardsim._common import Data, input_error, said

from .outline import Outline, shown_setting, shown_value

_MOST_IN_LEGEND = 24


@style.public_plot("Sweep", "sweep")
def sweep(
    swept: Any,
    figure: Figure | None = None,
    *,
    measure: str | None = None,
    ax: Axes | None = None,
) -> Figure | Axes:
    """A figure with a panel for each measure. The setting with most values runs along the bottom.

    With `measure`, a name from that column of `swept.table()`, it draws only that panel, on `ax`
    or on new axes, and returns the axes.
    """
    outline = swept._outline
    if isinstance(figure, Axes):  # Every other plot takes its axes in this place.
        figure, ax = None, figure
    if measure is None and ax is None:
        return _panels(outline, figure or style.new_figure(_size(outline)))
    if not measure or measure not in outline.metrics:
        raise input_error(
            "sweep.no_such_measure",
            "One panel shows one measure. Give {measure=} as {known:or}, not {given!r}.",
            given=measure,
            known=list(map(repr, outline.metrics)),
        )
    if figure and not ax:
        ax = figure.add_subplot()
    return _panel(outline, measure, ax, is_alone=True)


def sweep_figure(outline: Outline) -> Figure:
    return _panels(outline, Figure(_size(outline), layout="constrained"))


def _size(outline: Outline) -> Any:
    return style.grid_size(math.ceil(len(outline.metrics) / 3))


def _panels(outline: Outline, figure: Figure) -> Figure:
    deck, games = outline.heading()
    style.add_heading(figure, deck, said("{games}. Bars show 95% intervals.", games=games))
    measures = outline.metrics
    across = style.panels_across(figure)
    for index, name in enumerate(measures):
        ax = figure.add_subplot(math.ceil(len(measures) / across), across, index + 1)
        _panel(outline, name, ax)
    title, marks = _legend(outline, ax.containers)
    if marks:
        style.add_legend(figure, marks, title, style.width_of(figure), loc="outside lower center")
    return figure


def _along(outline: Outline) -> str:
    return max(outline.axes, key=lambda name: len(outline.axes[name]))


def _listed(parts: Iterable[str]) -> str:
    return said("{parts:clauses}", parts=[*parts])


def _legend(outline: Outline, lines: Sequence[Any]) -> tuple[str, Data]:
    """A title, which names the settings, and the lines by their values."""
    if not 1 < len(lines) <= _MOST_IN_LEGEND:
        return "", {}
    others = [name for name in outline.axes if name != _along(outline)]
    points = itertools.product(*(outline.axes[name] for name in others))
    names = (_listed(map(shown_value, point)) for point in points)
    return _listed(map(shown_setting, others)), dict(zip(names, lines, strict=True))


def _panel(outline: Outline, measure: str, ax: Axes | None, is_alone: bool = False) -> Axes:
    along = _along(outline)
    metric = outline.metrics[measure]
    values = outline.axes[along]
    title = str(metric.label)
    unit = {"share": "%", "points": said("points"), "count": ""}[metric.unit]
    estimates = np.array([list(point[measure]) for point in outline.points], float)
    estimates *= 1 if metric.unit == "count" else 100
    by_setting = estimates.reshape(*map(len, outline.axes.values()), 3)
    by_line = np.moveaxis(by_setting, list(outline.axes).index(along), -2)
    are_numbers = all(type(value) in (int, float) for value in values)
    places = np.array(values if are_numbers else range(len(values)))
    by_line = by_line.reshape(-1, len(places), 3)
    order = np.argsort(places)

    if not style.has_titles.get():  # Nothing else says what is measured.
        unit = f"{title} ({unit})" if unit else title
    with Panel(ax, title, shown_setting(along), unit) as plot:
        ax = plot.ax
        look = {}
        if are_numbers:
            numbers(ax.xaxis, are_whole=places.dtype.kind == "i")
        else:
            plot.column_names = [*map(shown_value, values)]
            look = {"linestyle": "none"}
            ax.set_xlim(-0.5, len(values) - 0.5)
        if metric.is_signed:
            ax.axhline(0, color=style.faint(), linewidth=style.line_width())
        lines = [
            plot.line(places[order], points[order], colour, **look)
            for points, colour in zip(by_line, style.palette(*range(len(by_line))), strict=True)
        ]
        if is_alone:
            plot.caption = said("Bars show 95% intervals")
            plot.legend_title, plot.legend = _legend(outline, lines)
    return ax
