"""The plot of a sweep."""

import functools
import itertools
import math
from typing import Any, overload

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from cardsim._analysis.plots import style
from cardsim._analysis.plots.fitting import Fitter, Key
from cardsim._common.errors import input_error
from cardsim._common.messages import said
from cardsim._design.sweep.outline import Outline, shown_setting, shown_value, words_for
from cardsim._design.sweep.table import SweepTable

_MOST_IN_LEGEND = 24
_LINE_STYLES = ("-", "--", ":", "-.")


@overload
def sweep(
    swept: SweepTable, figure: Figure | None = None, *, lang: str | None = None
) -> Figure: ...
@overload
def sweep(
    swept: SweepTable,
    figure: Figure | None = None,
    *,
    measure: str,
    ax: Axes | None = None,
    lang: str | None = None,
) -> Axes: ...
def sweep(
    swept: SweepTable,
    figure: Figure | None = None,
    *,
    measure: str | None = None,
    ax: Axes | None = None,
    lang: str | None = None,
) -> Figure | Axes:
    """A figure with a panel for each measure. The setting with most values runs along the bottom.

    With `measure`, a name from that column of `swept.table()`, it draws only that panel, on `ax`
    or on new axes, and returns the axes.
    """
    with style.language_of(swept, lang):
        if not isinstance(swept, SweepTable):
            raise input_error(
                "design.not_a_result",
                "The first argument must be what {function} returns.",
                function="cardsim.sweep",
            )
        outline = swept._outline
        measures = list(outline.figures[0])
        if measure is None and ax is None and not isinstance(figure, Axes):
            return _panels(outline, style.new_figure(_size(outline)) if figure is None else figure)
        known = [*map(repr, measures)]
        if measure is None:
            raise input_error(
                "sweep.axes_need_measure",
                "Only one measure can be drawn on the axes. Give {measure=} as {known:or}.",
                known=known,
            )
        if measure not in measures:
            raise input_error(
                "sweep.no_such_measure",
                "The sweep has no measure {given!r}. Its measures are {known:and}.",
                given=measure,
                known=known,
            )
        if figure is not None and ax is not None:
            raise input_error(
                "common.not_both", "Give {one} or {other}, not both.", one="figure", other="ax"
            )
        if figure is not None:
            ax = figure if isinstance(figure, Axes) else figure.add_subplot()
        return _panel(outline, measure, ax, is_alone=True)


def sweep_figure(outline: Outline) -> Figure:
    return _panels(outline, Figure(_size(outline), layout="constrained"))


def _size(outline: Outline) -> tuple[float, float]:
    return style.grid_size(3, math.ceil(len(outline.figures[0]) / 3))


def _panels(outline: Outline, figure: Figure) -> Figure:
    deck, games = outline.heading()
    style.add_heading(
        figure, deck, said("plot.bars", "{games}. Bars show 95% intervals.", games=games)
    )
    measures, across = outline.figures[0], style.panels_across(figure)
    for index, name in enumerate(measures):
        ax = figure.add_subplot(math.ceil(len(measures) / across), across, index + 1)
        _panel(outline, name, ax)
    if 1 < len(ax.containers) <= _MOST_IN_LEGEND:
        make = functools.partial(figure.legend, loc="outside lower center")
        Fitter.of(figure).add(figure, Key(make, ax.containers, *_line_names(outline)))
    return figure


def _along(outline: Outline) -> str:
    return max(outline.axes, key=lambda name: len(outline.axes[name]))


def _line_names(outline: Outline) -> tuple[list[str], tuple[str, list[str]]]:
    """In full; and as a title that names the settings, with only their values."""
    others = {name: its for name, its in outline.axes.items() if name != _along(outline)}
    names = [*map(shown_setting, others)]
    lines = [[*map(shown_value, each)] for each in itertools.product(*others.values())]
    full = [[*map("{}={}".format, names, line)] for line in lines]

    def listed(parts: list[str]) -> str:
        return said("plot.settings", "{parts:clauses}", parts=parts)

    return [*map(listed, full)], (listed(names), [*map(listed, lines)])


def _panel(outline: Outline, measure: str, ax: Axes | None, is_alone: bool = False) -> Axes:
    along, first = _along(outline), outline.figures[0][measure]
    values, title = outline.axes[along], str(words_for(measure, outline.pace)[0])
    unit = {"share": "%", "points": said("plot.points", "points"), "count": ""}[first.unit]
    estimates = np.array([figures[measure].estimate for figures in outline.figures], float)
    estimates *= 1 if first.unit == "count" else 100
    by_setting = estimates.reshape(*map(len, outline.axes.values()), 3)
    by_line = np.moveaxis(by_setting, list(outline.axes).index(along), -2)
    are_numbers = all(type(value) in (int, float) for value in values)
    places = np.array(values if are_numbers else range(len(values)))
    order, colours = np.argsort(places), style.palette()

    with style.panel(ax, title, shown_setting(along), unit) as plot:
        ax = plot.ax
        if are_numbers:
            style.numbers(ax.xaxis, are_whole=places.dtype.kind == "i")
        else:
            style.name_ticks(ax.xaxis, [*map(shown_value, values)])
            ax.set_xlim(-0.5, len(values) - 0.5)
        if first.is_signed:
            ax.axhline(0, color=style.faint(), linewidth=style.line_width(0.5))
        handles: list[Any] = []
        for line, points in enumerate(by_line.reshape(-1, len(places), 3)):
            value, low, high = points[order].T
            repeat, kind = divmod(line, len(style.MARKERS))
            handles.append(
                ax.errorbar(
                    places[order],
                    value,
                    np.nan_to_num([value - low, high - value]).clip(0),
                    color=colours[line % len(colours)],
                    marker=style.MARKERS[kind],
                    linestyle=_LINE_STYLES[repeat % len(_LINE_STYLES)] if are_numbers else "none",
                    ms=style.marker_size(2 / 3),
                    capsize=style.whiskers()["capsize"],  # One bar may lie over another.
                )
            )
        if is_alone:
            plot.caption.set_text(said("plot.bars_alone", "Bars show 95% intervals"))
            if 1 < len(handles) <= _MOST_IN_LEGEND:
                plot.add_legend(handles, *_line_names(outline))
    return ax
