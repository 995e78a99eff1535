"""The plot of a sweep."""

import itertools
import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from cardsim._analysis.plots import style
from cardsim._common.errors import input_error
from cardsim._design.sweep.table import SweepTable
from cardsim._strategies.api.parameters import as_text

_MOST_IN_LEGEND = 24
_PANELS_ACROSS, _PANEL_SIZE = 3, (4.2, 3.1)
_LINE_STYLES = ("-", "--", ":", "-.")
_UNITS = {"share": "%", "points": "points", "count": ""}


def sweep_figure(swept: SweepTable) -> Figure:
    return sweep(swept, Figure(_size(swept), layout="constrained"))


def _size(swept: SweepTable) -> tuple[float, float]:
    rows = math.ceil(len(swept._figures[0]) / _PANELS_ACROSS)
    return _PANEL_SIZE[0] * _PANELS_ACROSS, _PANEL_SIZE[1] * rows + 1


def sweep(swept: SweepTable, figure: Figure | None = None) -> Figure:
    """A panel for each measure. The setting with most values runs along the bottom."""
    if not isinstance(swept, SweepTable):
        raise input_error("design.not_a_result", function="cardsim.sweep")
    if figure is None:
        import matplotlib.pyplot as plt

        figure = plt.figure(figsize=_size(swept), layout="constrained")
    setting, games = map(str, swept._heading())
    title = f"{style.fitted(setting, width=120)}\n{style.fitted(games, width=120)}"
    figure.suptitle(
        f"{title}. Bars show 95% intervals.", x=0.005, ha="left", fontsize=11, **style.AS_TYPED
    )
    measures = swept._figures[0]
    for index, name in enumerate(measures):
        ax = figure.add_subplot(
            math.ceil(len(measures) / _PANELS_ACROSS), _PANELS_ACROSS, index + 1
        )
        lines = _panel(swept, name, ax)
    if 1 < len(lines) <= _MOST_IN_LEGEND:
        handles: list[Any] = ax.containers
        legend = figure.legend(
            handles, [""] * len(lines), loc="outside lower center", ncols=4, frameon=False
        )
        for text, line in zip(legend.get_texts(), lines, strict=True):
            text.set(text=style.fitted(line, width=40), **style.AS_TYPED)
    return figure


def _panel(swept: SweepTable, measure: str, ax: Axes) -> list[str]:
    """Returns the name of each line."""
    names, axes, first = swept._names, list(swept._grid.axes.values()), swept._figures[0][measure]
    along = max(range(len(axes)), key=lambda index: len(axes[index]))
    style.titled_axes(ax, "", "", _UNITS[first.unit])
    ax.set_title(
        style.fitted(first.label, 40), loc="left", weight="bold", size=10, **style.AS_TYPED
    )
    ax.set_xlabel(style.fitted(names[along], 40), **style.AS_TYPED)
    are_numbers = all(type(value) in (int, float) for value in axes[along])
    places = np.array(axes[along] if are_numbers else range(len(axes[along])))
    if not are_numbers:
        ax.set_xticks(places, [style.fitted(as_text(v)) for v in axes[along]], **style.AS_TYPED)
        ax.margins(x=0.3)
    elif places.dtype.kind == "i":
        style.whole_numbers(ax.xaxis)
    if first.is_signed:
        ax.axhline(0, color=style.FAINT, linewidth=0.8)

    estimates = np.array([figures[measure].estimate for figures in swept._figures])
    estimates *= 1 if first.unit == "count" else 100
    by_line = np.moveaxis(estimates.reshape(*map(len, axes), 3), along, -2)
    order = np.argsort(places)
    for line, points in enumerate(by_line.reshape(-1, len(places), 3)):
        value, low, high = points[order].T
        repeat, kind = divmod(line, len(style.COLOURS))
        ax.errorbar(
            places[order],
            value,
            np.nan_to_num([value - low, high - value]).clip(0),
            color=style.COLOURS[kind],
            marker=style.MARKERS[kind],
            linestyle=_LINE_STYLES[repeat % len(_LINE_STYLES)] if are_numbers else "none",
            ms=4,
        )
    others = [
        [f"{name}={as_text(value)}" for value in values]
        for index, (name, values) in enumerate(zip(names, axes, strict=True))
        if index != along
    ]
    return [", ".join(each) for each in itertools.product(*others)]
