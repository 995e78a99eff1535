"""The plots of the designer's tools."""

import itertools
import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from cardsim._contract.parameters import as_text
from cardsim._design.effects import CardEffects
from cardsim._design.sweeping import Sweep
from cardsim._errors import InputError
from cardsim._plots import style

_VERDICT_COLOURS = {
    "strong": style.COLOURS[5],
    "weak": style.COLOURS[0],
    "unclear": style.COLOURS[1],
    "fine": style.NEUTRAL,
}
_MOST_CARDS, _MOST_IN_LEGEND = 60, 24
_PANELS_ACROSS, _PANEL_SIZE = 3, (4.2, 3.1)
_LINE_STYLES = ("-", "--", ":", "-.")
_UNITS = {"share": "%", "points": "points", "count": ""}


def card_effects(effects: CardEffects, ax: Axes | None = None) -> Axes:
    """Each card's effect, against the band that is fine. Of a big deck, the 60 most extreme."""
    if not isinstance(effects, CardEffects):
        raise InputError("The first argument must be what cardsim.cards returns.")
    cards = effects.cards().dropna(subset="effect").astype({"effect": float})
    shown = cards.sort_values("effect", key=abs).tail(_MOST_CARDS).sort_values("effect")
    size = (style.FIGURE_SIZE[0], 1.5 + 0.15 * len(shown))
    ax = style.titled_axes(
        ax, "Card effects", "Win share when dealt, less the fair share (points)", size=size
    )
    which = f"The {len(shown)} most uneven. " if len(shown) < len(cards) else ""
    style.caption(ax, f"{which}The band is fine. The 95% intervals hold for all cards at once.")
    tolerance, rows = 100 * effects._tolerance, np.arange(len(shown))
    ax.axvspan(-tolerance, tolerance, color=style.NEUTRAL, alpha=0.15, linewidth=0)
    ax.axvline(0, color=style.FAINT, linewidth=0.8)
    ax.hlines(
        rows, 100 * shown["joint_low"], 100 * shown["joint_high"], color=style.INK, linewidth=1
    )
    for (verdict, colour), marker in zip(_VERDICT_COLOURS.items(), "^vDo", strict=True):
        if (these := (shown["verdict"] == verdict).to_numpy()).any():
            effect = 100 * shown["effect"][these]
            ax.plot(effect, rows[these], marker, color=colour, ms=5, label=verdict)
    names = style.fitted_apart(list(shown.index), lines=1)
    ax.set_yticks(rows, names, size=7, **style.AS_TYPED)
    ax.set_ylim(-1, len(shown))
    ax.legend(loc="lower right", frameon=False)
    return ax


def sweep_size(swept: Sweep) -> tuple[float, float]:
    rows = math.ceil(len(swept._figures[0]) / _PANELS_ACROSS)
    return _PANEL_SIZE[0] * _PANELS_ACROSS, _PANEL_SIZE[1] * rows + 1


def sweep(swept: Sweep, figure: Figure | None = None) -> Figure:
    """A panel for each measure. The setting with most values runs along the bottom."""
    if not isinstance(swept, Sweep):
        raise InputError("The first argument must be what cardsim.sweep returns.")
    if figure is None:
        import matplotlib.pyplot as plt

        figure = plt.figure(figsize=sweep_size(swept), layout="constrained")
    setting, games = swept._heading()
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


def _panel(swept: Sweep, measure: str, ax: Axes) -> list[str]:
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
