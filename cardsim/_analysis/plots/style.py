"""What all the plots share: sizes and colours from rcParams, labels, and intervals."""

import contextlib
import itertools
import zlib
from collections.abc import Iterator, Sequence
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_hex, to_rgb, to_rgba
from matplotlib.figure import Figure
from matplotlib.patheffects import withStroke
from matplotlib.ticker import FixedLocator, Formatter, MaxNLocator

from cardsim._analysis.plots.fitting import AS_TYPED, LINE, Fitter, Names, Panel
from cardsim._common.blocks import Spoken
from cardsim._common.errors import in_language
from cardsim._common.formatting import figure, percent
from cardsim._common.messages import language, local, said, speaking
from cardsim._common.text import printable

# Okabe and Ito's colours, which readers with any common colour blindness can tell apart.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00")
_OWN_COLOURS = {"greedy": 0, "random": 1}
MARKERS = "osD^vP"
_SLATE = "#9AA5B1"
# In font sizes: a panel among many is not made smaller than this.
_SMALLEST_PANEL = (25, 20)


def _users_colours() -> list[str]:
    """Empty unless the user has set a colour cycle."""
    own, usual = (
        [to_hex(each) for each in settings["axes.prop_cycle"].by_key().get("color", ())]
        for settings in (mpl.rcParams, mpl.rcParamsDefault)
    )
    return [] if own == usual else own


def palette(*preferred: int) -> list[str]:
    """The user's colours, or else ours. With places in `COLOURS`, one for each of those."""
    if own := _users_colours():
        return [*itertools.islice(itertools.cycle(own), len(preferred) or len(own))]
    return [COLOURS[each] for each in preferred] or list(COLOURS)


def strategy_colours(labels: Sequence[str]) -> dict[str, str]:
    """Ours follow a strategy's name, so are the same in every plot and most other runs."""
    if own := _users_colours():
        return dict(zip(labels, itertools.cycle(own)))
    taken: dict[int, str] = {}

    def name(label: str) -> str:
        return label.removesuffix("#1")

    for label in sorted(labels, key=lambda each: (name(each) not in _OWN_COLOURS, each)):
        spare = range(len(_OWN_COLOURS), len(COLOURS))
        first = _OWN_COLOURS.get(name(label), spare[zlib.crc32(name(label).encode()) % len(spare)])
        choices = ((first + step) % len(COLOURS) for step in range(len(COLOURS)))
        taken[next(index for index in choices if index not in taken)] = label
    return {label: COLOURS[index] for index, label in taken.items()}


def paper() -> str:
    behind = (mpl.rcParams["axes.facecolor"], mpl.rcParams["figure.facecolor"], "white")
    return next(to_hex(each) for each in behind if to_rgba(each)[3])


def ink(strength: float = 1) -> str:
    """The colour of text, faded towards the background."""
    text, behind = np.array([to_rgb(mpl.rcParams["text.color"]), to_rgb(paper())])
    return to_hex(tuple(behind + strength * (text - behind)))


def faint() -> str:
    return ink(0.65)


def neutral() -> str:
    """For data that belongs to no strategy."""
    is_dark = sum(to_rgb(paper())) < 1.5
    return next(iter(_users_colours()), ink(0.45) if is_dark else _SLATE)


def lone_colour() -> str:
    """For the only line of a plot."""
    return next(iter(_users_colours()), ink())


def line_width(share: float = 2 / 3) -> float:
    return float(share * mpl.rcParams["lines.linewidth"])


def marker_size(share: float) -> float:
    return float(share * mpl.rcParams["lines.markersize"])


def font_size() -> float:
    return float(mpl.rcParams["font.size"])


def dashed() -> dict[str, Any]:
    return {"color": faint(), "linestyle": "--", "linewidth": line_width()}


def whiskers(capped: bool = True) -> dict[str, Any]:
    """For `errorbar`. A user's colours may include that of the ink, so then it has an outline."""
    outline = [withStroke(linewidth=line_width(4 / 3), foreground=paper())]
    return {
        "ecolor": ink(),
        "elinewidth": line_width(),
        "capsize": mpl.rcParams["errorbar.capsize"] or marker_size(capped / 2),
        "path_effects": outline if _users_colours() else [],
    }


def figure_size(width: float = 0, height: float = 0) -> tuple[float, float]:
    """The user's. Matplotlib's default grows to what the plot needs, given in font sizes."""
    size = tuple(mpl.rcParams["figure.figsize"])
    if size == tuple(mpl.rcParamsDefault["figure.figsize"]):
        size = tuple(np.maximum(size, np.array([width, height]) * font_size() / 72))
    return size[0], size[1]


def size_for_rows(rows: int) -> tuple[float, float]:
    return figure_size(height=15 + 0.9 * LINE * (rows + 1))


def grid_size(across: int, down: int) -> tuple[float, float]:
    """For a figure of panels, each somewhat smaller than a figure of its own."""
    whole = np.array(figure_size())
    least = np.minimum(whole, np.array(_SMALLEST_PANEL) * font_size() / 72)
    width, height = np.maximum(whole * (0.78125, 0.73), least)
    return across * width, down * height


def panels_across(figure: Figure) -> int:
    room = figure.bbox.width / figure.dpi * 72 / font_size()
    return int(np.clip(room // (0.7 * _SMALLEST_PANEL[0]), 1, 3))


def new_figure(size: tuple[float, float]) -> Figure:
    """One that a notebook or `plt.show` will show."""
    import matplotlib.pyplot as plt

    return plt.figure(figsize=size, layout="constrained")


def with_footer(size: tuple[float, float], footer: str) -> Figure:
    figure = Figure(size, layout="constrained")
    text = figure.supxlabel(footer, x=0.99, ha="right", fontsize="small", color=faint())
    Fitter.of(figure).add(figure, text)
    return figure


def add_heading(figure: Figure, *lines: object) -> None:
    text = "\n".join(printable(str(line)) for line in lines)
    Fitter.of(figure).add(figure, figure.suptitle(text, x=0.01, ha="left"))


def language_of(result: Spoken, lang: str | None) -> contextlib.AbstractContextManager[None]:
    return in_language(getattr(result, "_language", None) if lang is None else lang)


@contextlib.contextmanager
def panel(
    ax: Axes | None,
    title: str,
    x_label: str,
    y_label: str = "",
    size: tuple[float, float] | None = None,
) -> Iterator[Panel]:
    """Titled axes, whose words are fitted to their room once the block has drawn on them."""
    ax = new_figure(size or figure_size()).subplots() if ax is None else ax
    for earlier in (each for each in list(ax.artists) if isinstance(each, Panel)):
        earlier.caption.remove()
        earlier.remove()
    ax.set_xlabel(printable(x_label))
    ax.set_ylabel(printable(y_label))
    ax.spines[["top", "right"]].set_visible(False)
    for axis in (ax.xaxis, ax.yaxis):
        if axis.isDefault_majfmt and axis.get_scale() == "linear":
            numbers(axis)
    caption = ax.text(
        0, 1, "", size="small", color=faint(), va="bottom", transform=ax.transAxes, **AS_TYPED
    )
    made = Panel(ax, ax.set_title(printable(title), loc="left", y=1, va="bottom"), caption)
    yield made
    made.fit_roughly()


def nothing_to_show(plot: Panel, why: str) -> Axes:
    plot.add_note(plot.ax.text(0.5, 0.5, why, ha="center", va="center", color=faint()))
    plot.ax.set(xticks=[], yticks=[])
    return plot.ax


class Numbers(Formatter):
    """Keeps the language in which the plot was made, since ticks are labelled when it is drawn."""

    def __init__(self, are_whole: bool = False, are_shares: bool = False) -> None:
        self._language, self._are_shares = language(), are_shares
        self._most_places = 0 if are_whole else 10

    def __call__(self, x: float, pos: int | None = None) -> str:
        return self.format_ticks([x])[0]

    def format_ticks(self, values: Any) -> list[str]:
        shown = [round(float(each) * (100 if self._are_shares else 1), 10) for each in values]
        most = self._most_places
        places = next((n for n in range(most) if all(round(x, n) == x for x in shown)), most)
        with speaking(self._language):
            texts = [self.fix_minus(local(f"{each:z,.{places}f}")) for each in shown]
        if self._are_shares:
            return [f"{t}%" if 0 <= x <= 100 else "" for t, x in zip(texts, shown, strict=True)]
        return texts


class _Spaced(MaxNLocator):
    """As many ticks as have room for their labels."""

    def __init__(self, are_whole: bool) -> None:
        super().__init__(7, integer=are_whole, steps=[1, 2, 5, 10])
        self._fewest = 1 if are_whole else 2

    def __call__(self) -> Any:
        axis: Any = self.axis
        is_level, (low, high) = axis.axis_name == "x", axis.get_view_interval()
        length = axis.axes.bbox.size[1 - is_level] * 72 / axis.figure.dpi
        unit = length / axis.majorTicks[0].label1.get_fontsize() / (abs(high - low) or 1)
        for bins in range(7, 0, -1):
            self.set_params(nbins=bins, min_n_ticks=min(bins, self._fewest))
            ticks = self.tick_values(low, high)
            letters = max(map(len, axis.get_major_formatter().format_ticks(ticks)), default=0)
            # In font sizes, of which a digit takes about two thirds.
            needed = 0.7 * (letters + 1) if is_level else 1.4
            if len(ticks) < 2 or unit * (ticks[1] - ticks[0]) > needed:
                break
        return ticks


def numbers(axis: Any, are_whole: bool = False, are_shares: bool = False) -> None:
    axis.set_major_locator(_Spaced(are_whole))
    axis.set_major_formatter(Numbers(are_shares=are_shares))


def name_ticks(axis: Any, names: Sequence[str]) -> None:
    """At 0, 1, 2 and so on."""
    axis.set_major_locator(FixedLocator(range(len(names))))
    axis.set_major_formatter(Names(names))


def error_sizes(table: pd.DataFrame) -> Any:
    """How far each interval reaches below and above the table's first column.

    An interval with no upper end is drawn as far again as the largest value.
    """
    value, low, high = (table.iloc[:, column].to_numpy(float) for column in range(3))
    high = np.where(np.isinf(high), 2 * np.nan_to_num(value).max() + 1, high)
    return np.nan_to_num([value - low, high - value]).clip(0)


def label_row(plot: Panel, place: tuple[float, int], *wordings: str) -> None:
    gap = (font_size() / 2, 0)
    text = plot.ax.annotate("", place, gap, textcoords="offset points", va="center", size="small")
    text.set_bbox({"facecolor": paper(), "linewidth": 0, "pad": 0})  # Hides a line behind it.
    plot.add_value(text, *wordings)


def labelled_bars(
    plot: Panel,
    table: pd.DataFrame,
    labels: Sequence[str],
    colours: Sequence[str] = (),
    are_shares: bool = True,
) -> None:
    """A horizontal bar for each row, with its interval and its value."""
    ax, values, errors = plot.ax, table.iloc[:, 0].to_numpy(float), error_sizes(table)
    rows, lengths = np.arange(len(table)), np.nan_to_num(values)
    ax.barh(rows, lengths, 0.62, color=colours or neutral())
    ax.errorbar(lengths, rows, xerr=errors, fmt="none", **whiskers())
    for row, value, end, high in zip(rows, values, lengths + errors[1], table["high"], strict=True):
        text = percent(value) if are_shares else figure(value, "count", decimals=1)
        wordings = [said("plot.no_value", "none") if np.isnan(value) else text] * 3
        if np.isinf(high) and not np.isnan(value):
            note = said("plot.open_ended", "(open-ended)")
            wordings = [f"{text} {note}", f"{text}\n{note}", f"{text} →"]
        label_row(plot, (end, int(row)), *wordings)
    name_ticks(ax.yaxis, labels)
    ax.tick_params(axis="y", length=0)
    # Margins rather than limits, so that axes shared with another plot hide nothing.
    ax.yaxis.set_inverted(True)
    ax.margins(x=0.22, y=0.3 / len(table))
    if not (lengths + errors[1]).any():
        ax.update_datalim([(1, 0)])
    numbers(ax.xaxis, are_shares=are_shares)


def histogram(ax: Axes, table: pd.DataFrame) -> dict[str, Any]:
    """A table from `Results.distribution`, with the unfinished games hatched.

    Returns what a legend needs to explain, by its label.
    """
    starts, ends = (table.index.get_level_values(name).to_numpy() for name in ("from", "to"))
    middles, edges = (starts + ends) / 2, np.append(starts, ends[-1] + 1) - 0.5
    shares, unfinished = table["share"].to_numpy(), table["unfinished"].to_numpy()
    ax.stairs(shares, edges, fill=True, color=neutral())
    marks = {}
    if unfinished.any():
        # At full width, since the last range may hold nothing but the cap itself.
        style: dict[str, Any] = {"facecolor": paper(), "edgecolor": faint(), "hatch": "////"}
        width, finished = np.diff(edges).max(), shares - unfinished
        marks[said("plot.unfinished", "unfinished")] = ax.bar(
            middles, unfinished, width, finished, linewidth=0, zorder=2.1, **style
        )
    tops = np.maximum(shares[1:], shares[:-1])
    ax.vlines(edges[1:-1], 0, tops, color=paper(), linewidth=line_width(0.5))
    seen = shares > 0
    errors = error_sizes(table)[:, seen]
    ax.errorbar(middles[seen], shares[seen], errors, fmt="none", zorder=3, **whiskers(False))
    ax.margins(x=0.02, y=0.18)
    numbers(ax.yaxis, are_shares=True)
    numbers(ax.xaxis, are_whole=True)
    return marks
