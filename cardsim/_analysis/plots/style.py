"""The colours, sizes and figures of all plots. They follow the user's rcParams."""

import contextlib
import itertools
import zlib
from collections.abc import Sequence
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.colors import to_hex, to_rgb, to_rgba
from matplotlib.figure import Figure

from cardsim._analysis.plots.labels import write
from cardsim._common.errors import in_language

# Okabe and Ito's colours, which readers with any common colour blindness can tell apart.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00")
BLUE, ORANGE, RED = 0, 1, 5  # Their places there.
_RESERVED = {"greedy": BLUE, "random": ORANGE}
_SLATE = "#9AA5B1"
# In font sizes: a panel among many is not made smaller than this.
_SMALLEST_PANEL = (25, 20)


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


def dashed() -> dict[str, Any]:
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
    text = figure.supxlabel("", x=0.99, ha="right", fontsize="small", color=faint())
    write(text, [footer], width_of(figure), lines=4)
    return figure


def add_heading(figure: Figure, *lines: object) -> None:
    write(figure.suptitle("", x=0.01, ha="left"), [*map(str, lines)], width_of(figure), lines=4)


def language_of(result: object, lang: str | None) -> contextlib.AbstractContextManager[None]:
    return in_language(getattr(result, "_language", None) if lang is None else lang)
