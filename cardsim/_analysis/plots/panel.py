"""One plot: its axes, the words round them, and estimates with their intervals."""

import functools
import math
from collections.abc import Sequence
from typing import Any, Self

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.patheffects import withStroke
from matplotlib.text import Text
from matplotlib.ticker import Formatter, MaxNLocator
from matplotlib.transforms import offset_copy

from cardsim._common import Data, Message, local, percent, said, speaking
from cardsim._common.messages import language

from . import style

_MARKERS = "osD^vP"
_LINE_STYLES = ("-", "--", ":", "-.")
_MOST_FOR_NAMES = 0.42  # Of a panel's width.


def _tick_label(lang: str, are_shares: bool, value: float, _: object) -> str:
    value = round(value, 10)
    with speaking(lang):
        if not are_shares:
            return Formatter.fix_minus(local(f"{value:z,.12g}"))
        return local(f"{100 * value:z.6g}%") if 0 <= value <= 1 else ""


def numbers(axis: Any, are_whole: bool = False, are_shares: bool = False) -> None:
    """Ticks are labelled only when the plot is drawn, so they keep the language of this moment."""
    fewest = 1 if are_whole else 2
    locator = MaxNLocator("auto", integer=are_whole, steps=[1, 2, 5, 10], min_n_ticks=fewest)
    axis.set(
        major_locator=locator,
        major_formatter=functools.partial(_tick_label, language(), are_shares),
    )


def _limit_ticks(axis: Any, most: float) -> None:
    if isinstance(locator := axis.get_major_locator(), MaxNLocator):
        locator.set_params(nbins=int(np.clip(most, 1, 7)))


def _value_low_high(estimates: Any) -> Any:
    """The first three columns. An open-ended interval reaches as far again as the largest value."""
    value, low, high = np.array(estimates, object)[:, :3].astype(float).T
    return value, low, np.where(np.isinf(high), 2 * np.nan_to_num(value).max(initial=0) + 1, high)


class Panel:
    """Draw inside a `with` block, and set the words. They are fitted when the block ends.

    Lengths are in points.
    """

    caption = legend_title = ""
    unfinished = 0.0  # The share of games, which the caption then mentions.
    # For ticks at 0, 1, 2 and so on.
    row_names: Sequence[str] = ()
    column_names: Sequence[str] = ()
    # About what the words have left for the data, once the block has ended.
    data_width = data_height = 0.0

    def __init__(
        self,
        ax: Axes | None,
        title: Message | str,
        x_label: Message | str,
        y_label: Message | str = "",
        size: Any = None,
    ) -> None:
        self.ax = ax = style.new_figure(size).subplots() if ax is None else ax
        self._title = str(title)
        self.x_label = str(x_label)
        self._y_label = str(y_label)
        self.legend: Data = {}  # The marks, by their names.
        self._row_values: list[Text] = []
        self._lines = 0

        # The axes' share of the figure, which their words must fit into as well.
        figure: Any = ax.figure
        spec = ax.get_subplotspec()
        edges = figure.subplotpars
        box = spec.get_position(figure) if spec else ax.get_position(original=True)
        self._points_per_pixel = 72 / figure.dpi
        width, height = box.size * figure.bbox.size * self._points_per_pixel
        self.width = width / (edges.right - edges.left) - style.font_size()
        self.height = height / (edges.top - edges.bottom) - style.font_size()

        for earlier_caption in ax.findobj(lambda artist: artist.get_gid() == "caption"):
            earlier_caption.remove()
        ax.spines[["top", "right"]].set_visible(False)
        for axis in (ax.xaxis, ax.yaxis):
            if axis.isDefault_majfmt and axis.get_scale() == "linear":
                numbers(axis)

    def estimates(self, places: Any, estimates: Any, across: bool = False, **look: Any) -> Any:
        """Rows of (value, low, high), each drawn at its place as a line from low to high."""
        value, low, high = _value_low_high(estimates)
        errors = np.nan_to_num([value - low, high - value]).clip(0)
        marker_size = mpl.rcParams["lines.markersize"]
        usual = {
            "fmt": "none",
            "color": style.ink(),
            "linewidth": style.line_width(),
            "markersize": 0.8 * marker_size,
            "capsize": mpl.rcParams["errorbar.capsize"] or marker_size / 2,
        }
        if style.users_colours() and "color" not in look:
            # A bar behind the line may then be of the same colour.
            outline = withStroke(linewidth=2 * style.line_width(), foreground=style.paper())
            usual["path_effects"] = [outline]
        if across:
            return self.ax.errorbar(value, places, xerr=errors, **usual | look)
        return self.ax.errorbar(places, value, errors, **usual | look)

    def line(self, places: Any, estimates: Any, colour: str = "", **look: Any) -> Any:
        """Estimates, joined. Each line of a plot differs from the others in more than colour."""
        repeat, marker = divmod(self._lines, len(_MARKERS))
        self._lines += 1
        usual: Data = {
            "fmt": "",
            "marker": _MARKERS[marker],
            "linestyle": _LINE_STYLES[repeat % len(_LINE_STYLES)],
            "color": colour or next(iter(style.users_colours()), style.ink()),
        }
        return self.estimates(places, estimates, **usual | look)

    def rows(self, names: Sequence[str], estimates: Any, texts: Sequence[str] = ()) -> None:
        """A named row for each estimate, from the top down, with a text after its interval."""
        ax = self.ax
        self.row_names = names
        self.estimates(range(len(names)), estimates, across=True)
        ends = np.nan_to_num(_value_low_high(estimates)[2])
        backing = {"facecolor": style.paper(), "linewidth": 0, "pad": 0}  # Hides a line behind.
        for row, text in enumerate(texts):
            value = ax.annotate(text, (ends[row], row), (0.6, 0), textcoords="offset fontsize")
            value.set(va="center", size="small", bbox=backing, **style.AS_TYPED)
            self._row_values.append(value)
        ax.tick_params(axis="y", length=0)
        ax.yaxis.set_inverted(True)
        # Margins rather than limits, so that axes shared with another plot hide nothing.
        ax.update_datalim([(0, -0.6), (0, len(names) - 0.4)], updatex=False)
        ax.margins(x=0.22 if texts else 0.05, y=0)

    def shares_by_count(self) -> None:
        """Percentages up the side, and whole numbers along the bottom."""
        numbers(self.ax.yaxis, are_shares=True)
        numbers(self.ax.xaxis, are_whole=True)

    def nothing_to_show(self, why: Message) -> None:
        note = self.ax.text(0.5, 0.5, "", ha="center", va="center", color=style.faint())
        note.set(transform=self.ax.transAxes, in_layout=False)
        style.write(note, [str(why)], 0.7 * self.width, lines=4)
        self.ax.set(xticks=[], yticks=[])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if any(error):
            return
        ax = self.ax
        gap = mpl.rcParams["axes.titlepad"] * 2 / 3
        headings = self._headings()
        heights = [self._size_of(heading)[1] + gap for heading in headings]
        self._label_x_axis()
        self.data_height = self.height - sum(heights) - self._size_of(ax.xaxis)[1] - 2 * gap
        style.write(ax.yaxis.label, [self._y_label], self.data_height, lines=3)
        if self.row_names:
            self._name_rows()
        # Settled now, since the headings line up with the ticks' labels.
        _limit_ticks(ax.yaxis, self.data_height / style.font_size() / 2)

        # The headings stand one above another, from the left edge of the words beside the axes.
        left = -self._size_of(ax.yaxis)[0]
        rise = gap
        for heading, height in zip(headings, heights, strict=True):
            corner = offset_copy(ax.transAxes, ax.figure.figure, left, rise, "points")
            if isinstance(heading, Text):
                heading.set_transform(corner)
            else:
                heading.set_bbox_to_anchor((0, 1), corner)
            rise += height
        # Setting a title puts it back just above the axes, where it would cover the caption.
        pad = rise - heights[-1] if style.has_titles.get() else rise
        vars(ax)["set_title"] = functools.partial(ax.set_title, pad=pad)

    def _size_of(self, artist: Any) -> Any:
        box = artist.get_tightbbox()
        return box.size * self._points_per_pixel if box else (0, 0)

    def _headings(self) -> list[Any]:
        """The legend, the caption and the title, from the axes upwards."""
        ax = self.ax
        headings = list[Any]()
        if self.legend:
            legend = style.add_legend(ax, self.legend, self.legend_title, self.width)
            if ax.figure.figure.get_layout_engine():  # Else nothing would make room for it there.
                legend.set_loc("lower left")
                legend.borderaxespad = 0
                headings.append(legend)
        if not style.has_titles.get():
            return headings
        if self.unfinished:
            unfinished = said("{share} unfinished", share=percent(self.unfinished))
            self.caption = f"{self.caption}; {unfinished}" if self.caption else unfinished
        if self.caption:
            caption = ax.text(0, 1, "", size="small", color=style.faint(), va="bottom")
            caption.set(gid="caption", transform=ax.transAxes)
            style.write(caption, [self.caption], self.width, lines=3)
            headings.append(caption)
        title = ax.set_title("", loc="left", y=1, va="bottom")
        style.write(title, [self._title], self.width)
        return [*headings, title]

    def _label_x_axis(self) -> None:
        ax = self.ax
        size = float(self.ax.xaxis.majorTicks[0].label1.get_fontsize())
        # What stands beside the axes is not yet fitted, so its width is estimated.
        longest_name = max(map(len, self.row_names), default=4)
        beside = min(_MOST_FOR_NAMES * self.width, 0.65 * size * longest_name)
        self.data_width = self.width - beside - size * (3 if self._y_label else 1)
        style.write(ax.xaxis.label, [self.x_label], self.data_width)
        if self.column_names:
            room = 0.9 * self.data_width / len(self.column_names)
            depth = 0.2 * self.height
            longest_name = max(map(len, self.column_names))
            is_level = room >= size * min(5, 0.6 * longest_name)
            box = (room, depth) if is_level else (depth, room)
            self._name_ticks(ax.xaxis, self.column_names, *box, rotation=0 if is_level else 90)
        else:
            digits = len(f"{ax.get_xlim()[1]:,.0f}")
            _limit_ticks(ax.xaxis, self.data_width / size / max(3.5, digits))

    def _name_rows(self) -> None:
        row_height = max(1, self.data_height) / (len(self.row_names) + 0.2)
        self._name_ticks(self.ax.yaxis, self.row_names, _MOST_FOR_NAMES * self.width, row_height)
        for value, name in zip(self._row_values, self.ax.get_yticklabels(), strict=False):
            value.set_fontsize(min(value.get_fontsize(), name.get_fontsize()))
            value.set_visible(name.get_text() != "")

    def _name_ticks(
        self, axis: Any, names: Sequence[str], length: float, spacing: float, **look: Any
    ) -> None:
        """With too many names even for the smallest type, only every so many is shown."""
        size = axis.majorTicks[0].label1.get_fontsize()
        step = math.ceil(size * style.SMALLEST_SCALE / max(1, spacing))
        shown, size = style.fitted(names, size, length, min(step * spacing, 5 * size))
        shown = ["" if place % step else name for place, name in enumerate(shown)]
        axis.set_ticks(range(len(names)), shown, fontsize=size, **style.AS_TYPED, **look)
