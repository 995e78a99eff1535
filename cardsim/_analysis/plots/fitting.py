"""Fitting the words of a plot to the room that they have.

The room is known only once the figure is laid out, and the layout depends on the words. So they
are fitted roughly at first, and whenever the figure is drawn, fitting and layout take turns until
they agree.
"""

import functools
import math
from collections.abc import Callable, Sequence
from typing import Any

import matplotlib as mpl
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.font_manager import FontProperties
from matplotlib.layout_engine import PlaceHolderLayoutEngine
from matplotlib.legend import Legend
from matplotlib.text import Annotation, Text
from matplotlib.ticker import FixedFormatter
from matplotlib.transforms import Affine2D, Bbox, offset_copy

from cardsim._analysis.plots.wrapping import Fits, fitted, words_of, wrapped
from cardsim._common.text import printable

# Users' text is drawn as typed, never as mathematics or TeX.
AS_TYPED: dict[str, Any] = {"parse_math": False, "usetex": False}
# Text is made smaller, by these steps, before any of it is left out.
SCALES = (1, 0.875, 0.75)
LINE = 1.25  # The height of a line, in font sizes.
# The most of a panel that goes to the names beside it, to those below it, and to its legend.
_NAMES_BESIDE, _NAMES_BELOW, _LEGEND = 0.42, 0.22, 0.25
_MOST_LINES, _MOST_TURNS = 4, 6


class _Ruler:
    """Measures text in points, as the renderer will draw it."""

    def __init__(self, figure: Any, renderer: Any = None) -> None:
        make: Any = RendererAgg
        self.renderer = renderer or make(1, 1, figure.dpi)
        self._to_points = Affine2D().scale(72 / figure.dpi)
        self._pixels = functools.cache(self.renderer.get_text_width_height_descent)
        # Room only shrinks in the later turns, or two layouts could alternate for ever.
        self.is_settling = False
        self._rooms: dict[object, float] = {}

    def room(self, key: object, found: float) -> float:
        self._rooms[key] = min(found, self._rooms.get(key, found)) if self.is_settling else found
        return self._rooms[key]

    def box(self, pixels: Bbox) -> Bbox:
        return pixels.transformed(self._to_points)

    def extent(self, artist: Artist) -> Bbox:
        return self.box(artist.get_window_extent(self.renderer))

    def width(self, text: str, font: FontProperties) -> float:
        pixels = max(self._pixels(line, font, False)[0] if line else 0 for line in text.split("\n"))
        return float(pixels / self.renderer.points_to_pixels(1))

    def within(self, width: float, font: FontProperties) -> Fits:
        return lambda text: self.width(text, font) <= width

    def fit(
        self,
        texts: Sequence[str],
        font: FontProperties,
        size: float,
        width: float,
        height: float,
    ) -> tuple[list[str], float]:
        """The texts, each for a box of this width and height, and the font size to give them."""
        sizes = [size * each for each in SCALES if size * each * LINE <= height]
        tries = [
            (each, self.within(width, _sized(font, each)), int(height / each / LINE))
            for each in sizes or [size * SCALES[-1]]
        ]
        for each, fits, lines in tries:
            whole = (wrapped(text, fits, min(lines, _MOST_LINES)) for text in texts)
            if None not in whole and all(fits(word) for text in texts for word in words_of(text)):
                return fitted(texts, fits, _MOST_LINES), each
        return fitted(texts, fits, max(1, min(lines, _MOST_LINES))), each


def _sized(font: FontProperties, size: float) -> FontProperties:
    font = font.copy()
    font.set_size(size)
    return font


class _Wish:
    """What was asked for, as against what fitting made of it. A user's change is a new wish."""

    def __init__(self) -> None:
        self._wished: Any = None
        self.granted: Any = None

    def given(self, now: Any) -> Any:
        if now != self.granted:
            self._wished = self.granted = now
        return self._wished


class _Prose:
    def __init__(self, text: Text, lines: int = 2) -> None:
        self.text, self._lines, self._words, self._size = text, lines, _Wish(), _Wish()
        self._own = text.get_text()
        text.set(**AS_TYPED)
        self._maths = mpl.rcParams["text.parse_math"]

    def fit(self, ruler: _Ruler, width: float) -> object:
        text = self.text
        wording, size = self._words.given(text.get_text()), self._size.given(text.get_fontsize())
        if wording != self._own and "$" in wording:  # The user's own label may be mathematics.
            text.set_parse_math(self._maths)
            return wording
        height = self._lines * size * LINE * 1.001
        (wording,), size = ruler.fit(
            [wording], text.get_fontproperties(), size, ruler.room(self, width), height
        )
        text.set(text=wording, fontsize=size)
        self._words.granted, self._size.granted = wording, size
        return wording, size

    def width(self, ruler: _Ruler) -> float:
        return ruler.width(self.text.get_text(), self.text.get_fontproperties())


class Names(FixedFormatter):
    """The labels of ticks that are one unit apart."""

    def __init__(self, names: Sequence[str]) -> None:
        self._names = [*map(printable, names)]
        super().__init__(self._names)

    def fit(self, ruler: _Ruler, axis: Any, size: float, depth: float) -> object:
        """`depth` is how far from the axis they may reach."""
        labels = [tick.label1 for tick in axis.get_major_ticks(len(self._names))]
        font, pitch = labels[0].get_fontproperties(), _pitch(ruler, axis)
        # With too many even for the smallest size, only every so many is named.
        step = math.ceil(size * SCALES[-1] * LINE / pitch)
        is_level = axis.axis_name == "x" and (
            0.9 * pitch >= min(depth, max(ruler.width(n, _sized(font, size)) for n in self._names))
        )
        room = (0.9 * pitch, depth) if is_level else (depth, pitch * step)
        names, size = ruler.fit(self._names, font, size, *room)
        self.seq = ["" if place % step else name for place, name in enumerate(names)]
        turned = {"rotation": 0 if is_level else 90} if axis.axis_name == "x" else {}
        for label in labels:
            label.set(fontsize=size, **turned, **AS_TYPED)
        return self.seq, size, is_level


def _pitch(ruler: _Ruler, axis: Any) -> float:
    """The length of one unit."""
    low, high = axis.get_view_interval()
    length = ruler.box(axis.axes.bbox).size["xy".index(axis.axis_name)]
    return ruler.room(axis, max(0.01, float(length / abs(high - low))))


class Key:
    """A legend, in as many columns as there is room for.

    `brief` is a title and shorter labels, for where the full ones would have to be cut.
    """

    def __init__(
        self,
        make: Callable[..., Legend],
        handles: Sequence[Any],
        labels: Sequence[str],
        brief: tuple[str, Sequence[str]] | None = None,
    ) -> None:
        self._make, self._handles = make, list(handles)
        self._wordings = [
            (printable(title), [*map(printable, its)])
            for title, its in filter(None, [("", labels), brief])
        ]
        # It may be made again when the figure is drawn, under other settings.
        self._rc: Any = {
            name: mpl.rcParams[name]
            for name in mpl.rcParams
            if name.startswith(("legend.", "font.", "text."))
        }
        self._font = FontProperties(size=mpl.rcParams["legend.fontsize"])
        self.legend: Any = None
        self._shown: object = None

    def fit(self, ruler: _Ruler, width: float, height: float) -> object:
        width = ruler.room(self, width)
        title, labels, size, columns = shown = self._choose(ruler, width, height)
        if shown != self._shown:
            if self.legend:
                self.legend.remove()
            with mpl.rc_context(self._rc):
                self.legend = self._make(
                    self._handles,
                    [""] * len(labels),  # Matplotlib would drop a name that starts with "_".
                    ncols=columns,
                    fontsize=size,
                    title_fontsize=size,
                    frameon=False,
                    **{"handlelength": 1.5, "handletextpad": 0.5, "columnspacing": 1},
                    **{"borderpad": 0, "borderaxespad": 0.4, "labelspacing": 0.25},
                )
            self.legend.set_title(title)
            self.legend.get_title().set(**AS_TYPED)
            for text, label in zip(self.legend.get_texts(), labels, strict=True):
                text.set(text=label, **AS_TYPED)
            self._shown = shown
        return shown

    def _choose(
        self, ruler: _Ruler, width: float, height: float
    ) -> tuple[str, list[str], float, int]:
        count = len(self._handles)
        for title, labels in self._wordings:
            for size in (self._font.get_size_in_points() * each for each in SCALES):
                font, mark = _sized(self._font, size), 3 * size
                (heading,) = fitted([title], ruler.within(width, font), 2)
                rows = max(1, int(height / size / (LINE + 0.25)) - len(heading.splitlines()))
                widest = max(ruler.width(label, font) for label in labels)
                columns = min(count, int((width + size) / (widest + mark)))
                if columns * rows >= count:
                    return heading, labels, size, math.ceil(count / math.ceil(count / columns))
        columns = max(1, columns, min(math.ceil(count / rows), int(width / (mark + 7 * size))))
        lines = max(1, min(2, rows // math.ceil(count / columns)))
        fits = ruler.within((width + size) / columns - mark, font)
        return heading, fitted(labels, fits, lines), size, columns


def panel_size(ax: Axes) -> tuple[float, float]:
    """In points: the axes' share of the figure, their labels included."""
    figure: Any = ax.figure
    spec, edges = ax.get_subplotspec(), figure.subplotpars
    share = spec.get_position(figure) if spec else ax.get_position(original=True)
    width, height = figure.transSubfigure.transform_bbox(share).size * 72 / figure.dpi
    return width / (edges.right - edges.left), height / (edges.top - edges.bottom)


class Panel(Artist):
    """The words round one axes. As an artist it only claims their height from the layout."""

    def __init__(self, ax: Axes, title: Text, caption: Text) -> None:
        super().__init__()
        self.ax, self.caption = ax, caption
        self.key: Key | None = None
        self._title, self._pad = _Prose(title), mpl.rcParams["axes.titlepad"]
        self._caption: _Prose | None = None
        self._x_label, self._y_label = _Prose(ax.xaxis.label), _Prose(ax.yaxis.label, 3)
        self._sizes = {"x": _Wish(), "y": _Wish()}
        self._values: list[tuple[Text, Sequence[str]]] = []
        self._value_size = 0.0
        self._bar: _Prose | None = None
        self._note: _Prose | None = None
        # Without a layout, nothing would make room for a legend outside the axes.
        self._is_laid_out = _root(ax).get_layout_engine() is not None
        caption.set_in_layout(False)
        self.set_clip_on(False)
        ax.add_artist(self)

    def add_legend(
        self,
        handles: Sequence[Any],
        labels: Sequence[str],
        brief: tuple[str, Sequence[str]] | None = None,
    ) -> None:
        place = "upper center" if self._is_laid_out else "best"
        self.key = Key(functools.partial(self.ax.legend, loc=place), handles, labels, brief)

    def add_value(self, text: Text, *wordings: str) -> None:
        """The label of a row, as an annotation, or of a cell. The first wording that fits shows."""
        text.set(**AS_TYPED)
        self._values.append((text, wordings))
        self._value_size = float(text.get_fontsize())

    def add_colour_bar(self, label: Text) -> None:
        self._bar = _Prose(label)

    def add_note(self, text: Text) -> None:
        """In place of data."""
        text.set(transform=self.ax.transAxes, in_layout=False)
        self._note = _Prose(text, _MOST_LINES)

    def fit_roughly(self) -> None:
        self._caption = _Prose(self.caption, 3)
        fitter = Fitter.of(self.ax)
        fitter.fits[self] = self.fit(_Ruler(_root(self.ax)))

    def fit(self, ruler: _Ruler) -> object:
        """Returns all that the layout depends on."""
        ax, (width, height) = self.ax, panel_size(self.ax)
        box = ruler.box(ax.bbox)
        beside = _NAMES_BESIDE * width * (0.7 if self._bar else 1)
        found = [
            self._fit_names(ruler, ax.yaxis, beside),
            self._fit_names(ruler, ax.xaxis, _NAMES_BELOW * height),
            self._y_label.fit(ruler, box.height),
            self._bar and self._bar.fit(ruler, box.height),
            self._note and self._note.fit(ruler, 0.9 * box.width),
            self._fit_values(ruler, width),
        ]
        # Words above and below may use the width of the labels beside the axes as well.
        left = max(self._reach(ruler, ax.yaxis).x0, box.x1 - 0.95 * width, 0)
        span = box.x1 - min(left, box.x0)
        headings = [each for each in (self._caption, self._title) if each]
        found += [each.fit(ruler, span) for each in (*headings, self._x_label)]
        shift = box.width - span if max(h.width(ruler) for h in headings) > box.width else 0
        rise = self._pad * 2 / 3
        for each in headings:
            each.text.set_transform(offset_copy(ax.transAxes, _root(ax), shift, rise, "points"))
            if each.text.get_text() and each.text.get_visible():
                rise += ruler.extent(each.text).height + self._pad * 2 / 3
        ax.xaxis.label.set_x(_centre(self._x_label.width(ruler), box))
        if self.key and self.key.legend is ax.get_legend():  # Else the user has changed it.
            room = span if self._is_laid_out else 0.9 * box.width
            found.append(self.key.fit(ruler, room, _LEGEND * height))
            if self._is_laid_out and (legend := self.key.legend):
                drop = min(0, self._reach(ruler, ax.xaxis).y0 - box.y0)
                below = offset_copy(ax.transAxes, _root(ax), 0, drop, "points")
                middle = _centre(ruler.extent(legend).width, box)
                legend.set_bbox_to_anchor((middle, 0), below)
                legend.set_in_layout(False)
        return found

    def _reach(self, ruler: _Ruler, axis: Any) -> Bbox:
        return ruler.box(axis.get_tightbbox(ruler.renderer) or self.ax.bbox)

    def _fit_names(self, ruler: _Ruler, axis: Any, depth: float) -> object:
        if not isinstance(names := axis.get_major_formatter(), Names):
            return None
        wish, label = self._sizes[axis.axis_name], axis.majorTicks[0].label1
        found = names.fit(ruler, axis, wish.given(label.get_fontsize()), depth)
        wish.granted = label.get_fontsize()
        return found

    def _fit_values(self, ruler: _Ruler, panel_width: float) -> object:
        if not (values := [each for each in self._values if each[0].axes]):
            return None
        first, height = values[0][0], _pitch(ruler, self.ax.yaxis)
        is_row = isinstance(first, Annotation)
        width = panel_width / 4 if is_row else 0.92 * _pitch(ruler, self.ax.xaxis)
        tries = (
            (wording, _sized(first.get_fontproperties(), self._value_size * scale))
            for wording in range(len(values[0][1]))
            for scale in SCALES
        )
        for wording, font in tries:
            size, words = font.get_size_in_points(), [its[wording] for _, its in values]
            is_low = all(size * LINE * (each.count("\n") + 1) <= height for each in words)
            if is_low and all(map(ruler.within(width, font), words)):
                break
        else:
            # A figure is never cut. Beside a row it can stick out, and otherwise it is left out.
            words = words if is_low and is_row else [""] * len(words)
        for (text, _), each in zip(values, words, strict=True):
            text.set(text=each, fontsize=size)
        edge = ruler.box(self.ax.bbox).x1
        overhang = max(edge, *(ruler.extent(text).x1 for text, _ in values)) - edge if is_row else 0
        return words, size, round(overhang)

    def get_tightbbox(self, renderer: Any = None) -> Bbox:
        """Their width follows from the layout, so it must not take part in it."""
        parts = [self.caption, self.key and self.key.legend is self.ax.legend_ and self.key.legend]
        shown = [each.get_window_extent(renderer) for each in parts if each and each.get_visible()]
        whole = Bbox.union([self.ax.bbox, *shown])
        return Bbox.from_extents(self.ax.bbox.x0, whole.y0, self.ax.bbox.x1, whole.y1)


def _centre(width: float, box: Bbox) -> float:
    """As a fraction of the axes: their middle, or as near it as keeps the right end inside."""
    return min(0.5, 1 - width / 2 / max(1, box.width))


def _root(artist: Any) -> Any:
    return artist.figure.figure


class Fitter(Artist):
    """Drawn before anything else in a figure, to fit its words. It shows nothing itself."""

    zorder = -math.inf

    def __init__(self) -> None:
        super().__init__()
        self.fits: dict[object, object] = {}
        self._wide: list[tuple[Any, _Prose | Key]] = []
        self._settled: object = None
        self.set_in_layout(False)

    @classmethod
    def of(cls, part: Any) -> "Fitter":
        figure = _root(part)
        found = next((each for each in figure.artists if isinstance(each, cls)), None)
        return found or figure.add_artist(cls())

    def add(self, figure: Any, words: Text | Key) -> None:
        """A heading, footer or legend that has the whole width of a figure or subfigure."""
        self._wide.append((figure, _Prose(words, 4) if isinstance(words, Text) else words))
        self.fits |= self._fit_wide(_Ruler(self.figure))

    def _fit_wide(self, ruler: _Ruler) -> dict[object, object]:
        found: dict[object, object] = {}
        for figure, each in self._wide:
            width, height = ruler.box(figure.bbox).size
            if isinstance(each, _Prose):
                found[each] = each.fit(ruler, 0.97 * width)
            elif each.legend is None or each.legend in figure.legends:
                found[each] = each.fit(ruler, 0.97 * width, _LEGEND * height / 2)
        return found

    def _panels(self) -> list[Panel]:
        shown = (ax for ax in _root(self).axes if ax.get_visible())
        every = (each for ax in shown for its in (ax, *ax.child_axes) for each in its.artists)
        return [each for each in every if isinstance(each, Panel)]

    def settle(self, engine: Any, renderer: Any = None) -> None:
        """For a figure that has just been laid out by `engine`, which may be None."""
        figure, panels = _root(self), self._panels()
        ruler = _Ruler(figure, renderer)

        def state() -> object:
            boxes = [(*map(round, each.ax.bbox.size), *each.ax.viewLim.bounds) for each in panels]
            words = [(p.ax.get_title("left"), p.ax.get_xlabel(), p.ax.get_ylabel()) for p in panels]
            return figure.dpi, type(ruler.renderer), boxes, words

        # Saving draws twice, the second time without a layout, which could not follow a change.
        if isinstance(engine, PlaceHolderLayoutEngine):
            engine = None
        if engine is None and state() == self._settled:
            return
        for turn in range(_MOST_TURNS):
            ruler.is_settling = turn >= 2
            before, self.fits = self.fits, self._fit_wide(ruler)
            self.fits |= {each: each.fit(ruler) for each in panels}
            if engine is None or self.fits == before:
                break
            engine.execute(figure)
        self._settled = state()

    def draw(self, renderer: Any) -> None:
        self.settle(_root(self).get_layout_engine(), renderer)
