"""What all the plots share: colours, labels, and ways to show an interval."""

import itertools
import textwrap
import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from cardsim._analysis.run_tables import RunTables, check_results
from cardsim._common.formatting import percent
from cardsim._common.text import printable

# Okabe and Ito's colours, which readers with any common colour blindness can tell apart.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00")
_OWN_COLOURS = {"greedy": 0, "random": 1}
MARKERS = "osD^vP"
NEUTRAL, INK, FAINT = "#9AA5B1", "#222222", "#666666"
FIGURE_SIZE = (6.4, 4.0)
# Users' text is drawn as typed, never as mathematics or TeX.
AS_TYPED: dict[str, Any] = {"parse_math": False, "usetex": False}


def strategy_colours(labels: Sequence[str]) -> dict[str, str]:
    """A colour follows a strategy's name, so it is the same in every plot and most other runs."""
    taken: dict[int, str] = {}

    def name(label: str) -> str:
        return label.removesuffix("#1")

    for label in sorted(labels, key=lambda each: (name(each) not in _OWN_COLOURS, each)):
        spare = range(len(_OWN_COLOURS), len(COLOURS))
        first = _OWN_COLOURS.get(name(label), spare[zlib.crc32(name(label).encode()) % len(spare)])
        choices = ((first + step) % len(COLOURS) for step in range(len(COLOURS)))
        taken[next(index for index in choices if index not in taken)] = label
    return {label: COLOURS[index] for index, label in taken.items()}


def fitted(text: str, width: int = 24, lines: int = 2) -> str:
    """Wrapped, and if still too long cut in the middle, as names tend to differ at their ends."""
    text = printable(text)
    wrapped = textwrap.wrap(text, width)
    if len(wrapped) > lines:
        room = width * lines - 1
        if len(text) > room + 1:
            text = text[: room // 2] + "…" + text[room // 2 - room :]
        wrapped = [text[start : start + width] for start in range(0, len(text), width)]
    return "\n".join(wrapped)


def fitted_apart(texts: Sequence[str], width: int = 24, lines: int = 2) -> list[str]:
    """Like `fitted`, but names that would come out alike keep the part in which they differ."""
    labels = [fitted(text, width, lines) for text in texts]
    for label in set(labels):
        alike = {index: texts[index] for index, each in enumerate(labels) if each == label}
        columns = zip(*alike.values(), strict=False)
        shared = sum(1 for _ in itertools.takewhile(lambda column: len(set(column)) == 1, columns))
        for index, text in alike.items() if len(alike) > 1 else ():
            room = width * lines // 3
            different = text[max(room, shared - room) : shared + room - 2]
            short = f"{printable(text[:room])}…{printable(different)}…"
            labels[index] = "\n".join(short[at : at + width] for at in range(0, len(short), width))
    return labels


def begin(results: RunTables, ax: Axes | None, title: str, x_label: str, y_label: str = "") -> Axes:
    check_results(results)
    return titled_axes(ax, title, x_label, y_label)


def titled_axes(
    ax: Axes | None,
    title: str,
    x_label: str,
    y_label: str = "",
    size: tuple[float, float] = FIGURE_SIZE,
) -> Axes:
    if ax is None:
        import matplotlib.pyplot as plt

        _, ax = plt.subplots(figsize=size, layout="constrained")
    ax.set_title(title, loc="left", fontweight="bold", fontsize=11, y=1, pad=18)
    ax.set_xlabel(x_label)
    ax.set_ylabel(y_label)
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def caption(ax: Axes, text: str) -> None:
    """One quiet line under the title."""
    ax.annotate(
        text,
        (0, 1),
        (0, 5),
        "axes fraction",
        "offset points",
        fontsize=8.5,
        color=FAINT,
        **AS_TYPED,
    )


def with_unfinished(results: RunTables, text: str) -> str:
    share = results._tally.unfinished.share().value
    return f"{text}; {percent(share)} unfinished" if share else text


def nothing_to_show(ax: Axes, why: str) -> Axes:
    ax.text(0.5, 0.5, why, ha="center", va="center", color=FAINT, transform=ax.transAxes)
    ax.set(xticks=[], yticks=[])
    return ax


def as_percent(axis: Any) -> None:
    axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(lambda share, _: _percent_tick(round(100 * share, 6)))


def _percent_tick(percentage: float) -> str:
    return f"{percentage + 0:g}%" if 0 <= percentage <= 100 else ""


def whole_numbers(axis: Any) -> None:
    axis.set_major_locator(MaxNLocator(7, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))


def error_sizes(table: pd.DataFrame) -> Any:
    """How far each interval reaches below and above the table's first column.

    An interval with no upper end is drawn as far again as the largest value.
    """
    value, low, high = (table.iloc[:, column].to_numpy(float) for column in range(3))
    high = np.where(np.isinf(high), 2 * np.nan_to_num(value).max() + 1, high)
    return np.nan_to_num([value - low, high - value]).clip(0)


def labelled_bars(
    ax: Axes,
    table: pd.DataFrame,
    labels: Sequence[str],
    colours: str | Sequence[str] = NEUTRAL,
    are_shares: bool = True,
) -> None:
    """A horizontal bar for each row, with its interval and its value."""
    values, errors = table.iloc[:, 0].to_numpy(float), error_sizes(table)
    rows, lengths = np.arange(len(table)), np.nan_to_num(values)
    size = 10 if len(table) <= 12 else 6
    ax.barh(rows, lengths, 0.62, color=colours)
    ax.errorbar(lengths, rows, xerr=errors, fmt="none", ecolor=INK, elinewidth=1, capsize=3)
    for row, value, end, high in zip(rows, values, lengths + errors[1], table["high"], strict=True):
        text = "none" if np.isnan(value) else percent(value) if are_shares else f"{value:,.1f}"
        text += " (open-ended)" if np.isinf(high) and not np.isnan(value) else ""
        ax.annotate(
            text, (end, row), (5, 0), textcoords="offset points", va="center", size=size - 1
        )
    lines = 2 if len(table) <= 8 else 1
    ax.set_yticks(rows, fitted_apart(labels, lines=lines), size=size, **AS_TYPED)
    ax.tick_params(axis="y", length=0)
    # Margins rather than limits, so that axes shared with another plot hide nothing.
    ax.yaxis.set_inverted(True)
    ax.margins(x=0.22, y=0.3 / len(table))
    if not (lengths + errors[1]).any():
        ax.update_datalim([(1, 0)])
    if are_shares:
        as_percent(ax.xaxis)


def histogram(ax: Axes, table: pd.DataFrame) -> None:
    """A table from `Results.distribution`, with the unfinished games hatched."""
    starts, ends = (table.index.get_level_values(name).to_numpy() for name in ("from", "to"))
    middles, edges = (starts + ends) / 2, np.append(starts, ends[-1] + 1) - 0.5
    shares, unfinished = table["share"].to_numpy(), table["unfinished"].to_numpy()
    ax.stairs(shares, edges, fill=True, color=NEUTRAL)
    if unfinished.any():
        # At full width, since the last range may hold nothing but the cap itself.
        style: dict[str, Any] = {"facecolor": "white", "edgecolor": FAINT, "hatch": "////"}
        width, finished = np.diff(edges).max(), shares - unfinished
        ax.bar(
            middles,
            unfinished,
            width,
            finished,
            label="unfinished",
            linewidth=0,
            zorder=2.1,
            **style,
        )
        ax.legend(loc="upper center", bbox_to_anchor=(0.5, 0.92), frameon=False)
    ax.vlines(edges[1:-1], 0, np.maximum(shares[1:], shares[:-1]), color="white", linewidth=0.8)
    seen = shares > 0
    errors = error_sizes(table)[:, seen]
    ax.errorbar(middles[seen], shares[seen], errors, fmt="none", ecolor=INK, elinewidth=1, zorder=3)
    ax.margins(x=0.02, y=0.18)
    as_percent(ax.yaxis)
    whole_numbers(ax.xaxis)


def with_footer(size: tuple[float, float], footer: str) -> Figure:
    figure = Figure(size, layout="constrained")
    figure.supxlabel(footer, x=0.99, ha="right", fontsize=7.5, color=FAINT)
    return figure
