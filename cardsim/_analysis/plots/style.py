"""The colours, sizes, figures and lettering of all plots. They follow the user's rcParams."""

import contextlib
import functools
import inspect
import itertools
import math
import os
import re
import textwrap
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from typing import Any, TypeVar

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_hex, to_rgb, to_rgba
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.legend import Legend
from matplotlib.text import Text
from matplotlib.textpath import text_to_path

import cardsim  # For the results' classes, some of which import this file when they draw.
from cardsim._common import Data, check_kind, in_language, printable

Drawn = TypeVar("Drawn")
has_titles = ContextVar("has_titles", default=True)  # And notes. A paper has captions of its own.

# Okabe and Ito's colours, which readers with any common colour blindness can tell apart.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00")
# Their places there.
BLUE = 0
ORANGE = 1
RED = 5
_RESERVED = {"greedy": BLUE, "random": ORANGE}
_SLATE = "#9AA5B1"
# In font sizes: a panel among many is not made smaller than this.
_SMALLEST_PANEL = (25, 20)
# Users' text is drawn as typed, never as mathematics or TeX.
AS_TYPED: Data = {"parse_math": False, "usetex": False}
LINE_HEIGHT = 1.2  # In font sizes.
SMALLEST_SCALE = 0.75  # Text shrinks this far before any of it is left out.
# A line breaks at a space, or after a mark as in `mine.py:depth=2`, but not inside a number.
_BREAKS = re.compile(r"( +|(?<=[-_/:,…])(?!\d))")


def users_colours() -> list[str]:
    """Empty unless the user has set a colour cycle."""
    cycle = mpl.rcParams["axes.prop_cycle"]
    if cycle == mpl.rcParamsDefault["axes.prop_cycle"]:
        return []
    return [to_hex(colour) for colour in cycle.by_key().get("color", ())]


def palette(*places: int) -> list[str]:
    """A colour for each of these places in `COLOURS`; or the user's colours in turn."""
    ours = [COLOURS[place % len(COLOURS)] for place in places]
    return [*itertools.islice(itertools.cycle(users_colours() or ours), len(places))]


def strategy_colours(labels: Sequence[str]) -> dict[str, str]:
    """Ours follow a strategy's name, so are the same in every plot and most other runs."""
    places: dict[str, int] = {}
    names = {label: label.removesuffix("#1") for label in sorted(labels)}
    for label in sorted(names, key=lambda label: names[label] not in _RESERVED):
        # Two of the six colours are reserved, and a name picks one of the other four.
        place = _RESERVED.get(names[label], 2 + zlib.crc32(names[label].encode()) % 4)
        while place in places.values() and len(places) < len(COLOURS):
            place = (place + 1) % len(COLOURS)
        places[label] = place
    return dict(zip(labels, palette(*(places[label] for label in labels)), strict=True))


def paper() -> str:
    """The colour of the background."""
    layers = (mpl.rcParams["axes.facecolor"], mpl.rcParams["figure.facecolor"], "white")
    return next(to_hex(colour) for colour in layers if to_rgba(colour)[3])


def ink(strength: float = 1) -> str:
    """The colour of text, faded towards the background."""
    text, behind = np.array([to_rgb(mpl.rcParams["text.color"]), to_rgb(paper())])
    return to_hex(tuple(behind + strength * (text - behind)))


def faint() -> str:
    return ink(0.65)


def neutral() -> str:
    """For bars that belong to no strategy."""
    is_dark = sum(to_rgb(paper())) < 1.5
    return next(iter(users_colours()), ink(0.45) if is_dark else _SLATE)


def line_width() -> float:
    return float(mpl.rcParams["lines.linewidth"] * 2 / 3)


def font_size() -> float:
    return float(mpl.rcParams["font.size"])


def dashed() -> Data:
    return {"color": faint(), "linestyle": "--", "linewidth": line_width()}


def figure_size(width: float = 0, height: float = 0) -> Any:
    """The user's, in inches. Matplotlib's default grows to the least size, given in font sizes."""
    size = mpl.rcParams["figure.figsize"]
    if size != mpl.rcParamsDefault["figure.figsize"]:
        return np.array(size)
    return np.maximum(size, np.array([width, height]) * font_size() / 72)


def size_for_rows(rows: int) -> Any:
    return figure_size(height=14 + 1.25 * rows)


def grid_size(rows: int) -> Any:
    """For three columns of panels, each somewhat smaller than a figure of its own."""
    whole = figure_size()
    least = np.minimum(whole, np.array(_SMALLEST_PANEL) * font_size() / 72)
    return np.maximum(whole * (0.78125, 0.73), least) * (3, rows)


def width_of(figure: Figure) -> float:
    """In points, less a margin."""
    return 0.97 * figure.bbox.width / figure.dpi * 72


def panels_across(figure: Figure) -> int:
    return int(np.clip(width_of(figure) / font_size() // 20, 1, 3))


def new_figure(size: Any) -> Figure:
    """One that a notebook or `plt.show` will show."""
    import matplotlib.pyplot as plt

    return plt.figure(figsize=size, layout="constrained")


def with_footer(size: Any, footer: str) -> Figure:
    figure = Figure(size, layout="constrained")
    if has_titles.get():
        text = figure.supxlabel("", x=0.99, ha="right", fontsize="small", color=faint())
        write(text, [footer], width_of(figure), lines=4)
    return figure


def add_heading(figure: Figure, *lines: object) -> None:
    if has_titles.get():
        write(figure.suptitle("", x=0.01, ha="left"), [*map(str, lines)], width_of(figure), lines=4)


@contextlib.contextmanager
def with_titles(are_wanted: bool) -> Iterator[None]:
    token = has_titles.set(are_wanted and has_titles.get())
    try:
        yield
    finally:
        has_titles.reset(token)


def public_plot(kind: str, maker: str) -> Callable[[Callable[..., Drawn]], Callable[..., Drawn]]:
    """Give a plot the keywords `lang` and `titles`. `kind` is the class of what `maker` returns."""

    def decorate(draw: Callable[..., Drawn]) -> Callable[..., Drawn]:
        @functools.wraps(draw)
        def plot(
            result: Any, *places: Any, lang: str | None = None, titles: bool = True, **more: Any
        ) -> Drawn:
            with with_titles(titles), in_language(lang or getattr(result, "_language", None)):
                check_kind(result, getattr(cardsim, kind), f"cardsim.{maker}")
                return draw(result, *places, **more)

        *_, lang, titles, _ = inspect.signature(plot, follow_wrapped=False).parameters.values()
        own = inspect.signature(draw)
        vars(plot)["__signature__"] = own.replace(
            parameters=[*own.parameters.values(), lang, titles]
        )
        return plot

    return decorate


# Matplotlib's constrained layout makes room for words, but never wraps or shortens them.
# Widths and heights are in points from here on.


def shortened(names: Sequence[str], letters: int) -> list[str]:
    """Each in at most so many letters. Names that differ stay different.

    A name is cut in the middle. Those that would then look alike keep the part where they differ,
    and if even that is not enough, all are numbered.
    """
    head = letters // 2
    tail = (letters - 1) // 2
    cuts = {
        name: name if len(name) <= letters else name[:head] + "…" + name[len(name) - tail :]
        for name in names
    }
    labels = []
    for name in names:
        alike = [other for other in cuts if cuts[other] == cuts[name]]
        if len(alike) == 1:
            labels.append(cuts[name])
        else:
            first_difference = len(os.path.commonprefix(alike))  # noqa: RUF071
            start = max(0, first_difference - letters * 2 // 3)
            labels.append("…" + name[start : start + letters - 2] + "…")
    if len(set(labels)) < len(cuts):
        return [f"{number} {label}"[:letters] for number, label in enumerate(labels, 1)]
    return labels


def wrapped(text: str, letters: int) -> list[str]:
    """In lines of at most so many letters. A unit in brackets stays whole if that costs no line."""
    wrapper = textwrap.TextWrapper(letters)
    wrapper.wordsep_re = _BREAKS
    words, bracket, unit = text.partition(" (")
    return min(wrapper.wrap(words) + wrapper.wrap(bracket[1:] + unit), wrapper.wrap(text), key=len)


def letter_width(texts: Sequence[str]) -> float:
    """In font sizes: the mean of these texts, and a little more for lines of wider letters."""
    sample = printable("n" + "".join(texts))[:200]
    width = text_to_path.get_text_width_height_descent(sample, FontProperties(size=100), False)[0]
    return 1.08 * width / 100 / len(sample)


def fitted(
    texts: Sequence[str], size: float, width: float, height: float
) -> tuple[list[str], float]:
    """Each text for a box of its own, and their font size: wrapped, else smaller, else cut."""
    texts = [printable(text) for text in texts]
    longest_word = max(map(len, _BREAKS.split(" ".join(texts))))
    letters_at_full_size = width / size / letter_width(texts)
    for scale in (1, 0.875, SMALLEST_SCALE):
        letters = max(4, int(letters_at_full_size / scale))
        lines = int(height / (size * scale * LINE_HEIGHT))
        if longest_word <= letters and all(len(wrapped(text, letters)) <= lines for text in texts):
            break
    lines = max(1, lines)
    # Lines are seldom full, so it may take fewer letters than the box could hold.
    for most in range(letters * lines, 0, -1):
        labels = [wrapped(text, letters) for text in shortened(texts, most)]
        if all(len(label) <= lines for label in labels):
            break
    return ["\n".join(label) for label in labels], size * scale


def write(text: Text, words: Sequence[str], width: float, lines: int = 2) -> None:
    """Give a title or a label these paragraphs, each in at most so many lines."""
    size = float(text.get_fontsize())
    paragraphs, size = fitted(words, size, width, lines * size * LINE_HEIGHT + 1)
    # Escaped rather than AS_TYPED, so that a label which the user sets later may be mathematics.
    escaped = "\n".join(paragraphs).replace("$", r"\$")
    text.set(text=escaped, fontsize=size, parse_math=True, usetex=False)


def add_legend(
    parent: Axes | Figure, marks: Data, title: str, width: float, **place: Any
) -> Legend:
    """The marks with their names, in as many columns as there is room for."""
    size = FontProperties(size=mpl.rcParams["legend.fontsize"]).get_size_in_points()
    if width < 30 * size:  # In a narrow plot, the data need the room more.
        size *= 0.85
    mark_width = 3 * size
    name_width = max(map(len, marks)) * letter_width([*marks]) * size
    # Rather than take more than three rows, it shortens the names to make up to three columns.
    columns = max(int(width / (name_width + mark_width)), min(3, math.ceil(len(marks) / 3)))
    names, size = fitted([*marks], size, width / columns - mark_width, size * 1.3)
    legend = parent.legend(
        marks.values(),
        [""] * len(marks),  # Matplotlib would drop a name that starts with "_".
        ncols=columns,
        fontsize=size,
        title=title,
        title_fontsize=size,
        frameon=False,
        handlelength=1.5,
        handletextpad=0.5,
        columnspacing=1,
        labelspacing=0.25,
        borderpad=0,
        **place,
    )
    write(legend.get_title(), [title], width)
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set(text=name, **AS_TYPED)
    return legend
