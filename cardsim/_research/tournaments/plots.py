"""The plots of a tournament. Each draws on `ax`, or on new axes, and returns them."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, to_rgb
from matplotlib.figure import Figure

from cardsim._analysis.plots import labels, style
from cardsim._analysis.plots.panel import Panel, numbers
from cardsim._common.formatting import figure, interval, percent
from cardsim._common.messages.language import ENGLISH, speaking
from cardsim._research.tournaments.standings import Standings, checked_tournament
from cardsim._research.tournaments.text import games_line

# In font sizes: the least width of a plot that names its columns, and that of its colour bar.
_NARROW, _COLOUR_BAR = 30, 6
_LUMA = (0.299, 0.587, 0.114)


def matrix_size(results: Standings) -> Any:
    side = min(6.5 * len(results.strategies), 80)
    return style.figure_size(side + 22, side + 13)


def ratings_size(results: Standings) -> Any:
    return style.figure_size(height=1.8 * len(results.strategies) + 9)


def _legible_on(fill: tuple[float, ...]) -> str:
    def contrast(colour: str) -> float:
        return abs(float(np.dot(_LUMA, np.subtract(to_rgb(colour), fill[:3]))))

    return max(style.ink(), style.paper(), key=contrast)


def win_matrix(results: Standings, ax: Axes | None = None) -> Axes:
    """A heat map of how often each strategy finishes ahead of each other, best rated first."""
    size = matrix_size(checked_tournament(results))
    words = "Who finishes ahead of whom", "Opponent", "Strategy"
    names = list(results.ratings().index)
    scores = np.full((len(names), len(names)), np.nan)
    cells = {
        (names.index(pair["strategy"]), names.index(pair["opponent"])): pair
        for pair in results._data["matrix"]
    }
    for cell, pair in cells.items():
        scores[cell] = pair["score"]
    ahead, behind = style.palette(style.BLUE, style.RED)
    scale = LinearSegmentedColormap.from_list("ahead", [behind, style.paper(), ahead])
    colours = scale.with_extremes(bad=style.ink(0.1))
    with speaking(ENGLISH):
        with Panel(ax, *words, size) as plot:
            ax = plot.ax
            image = ax.imshow(
                scores, colours, vmin=0, vmax=1, aspect="auto", interpolation="nearest"
            )
            bar = ax.figure.colorbar(image, ax=ax).ax.yaxis
            numbers(bar, are_shares=True)
            plot.width -= _COLOUR_BAR * style.font_size()
            plot.row_names = plot.column_names = names
            if plot.width < _NARROW * style.font_size():  # There is room for the names only once.
                plot.column_names = [str(rank + 1) for rank in range(len(names))]
                plot.row_names = [*map("{}.\N{NO-BREAK SPACE}{}".format, plot.column_names, names)]
            ax.tick_params(length=0)
            ax.grid(False)
            ax.spines[:].set_visible(False)
            plot.caption = "Level counts as half. Any ranges are 95% intervals"
            plot.unfinished = results._data["unfinished_rate"]
        labels.write(bar.label, ["Ahead (% of games)"], plot.data_height)

        # A cell shows its interval, only its figure, or nothing, as there is room.
        width, height = np.array([plot.data_width, plot.data_height]) / len(names)
        size = min(0.833 * style.font_size(), width / 2.8, height)
        for (row, column), pair in cells.items():
            score = pair["score"]
            text = percent(score, 0)
            if width > 6.6 * size and height > 2.4 * size:
                ends = interval((score, pair["low"], pair["high"]), "share", decimals=1)
                text = f"{percent(score)}\n{ends}"
            if size >= 0.6 * style.font_size():
                colour = _legible_on(colours(float(score)))
                ax.text(
                    column,
                    row,
                    text,
                    ha="center",
                    va="center",
                    size=size,
                    color=colour,
                    in_layout=False,
                    **labels.AS_TYPED,
                )
    return ax


def ratings(results: Standings, ax: Axes | None = None) -> Axes:
    """Each strategy's rating, best first."""
    size = ratings_size(checked_tournament(results))
    with speaking(ENGLISH), Panel(ax, "Ratings", "Rating (Elo)", size=size) as plot:
        ax, table = plot.ax, results.ratings()
        colours, names = style.strategy_colours(results.strategies), list(table.index)
        ax.axvline(0, **style.dashed())
        ax.scatter(table["elo"], range(len(names)), c=[colours[name] for name in names], zorder=3)
        plot.rows(names, table, [figure(elo, "count", True, 0) for elo in table["elo"]])
        plot.caption = "Lines show 95% intervals. Dashed: the average"
        plot.unfinished = results._data["unfinished_rate"]
    return ax


def tournament_figures(results: Standings) -> Iterator[tuple[str, Figure]]:
    for draw, size in (
        (win_matrix, matrix_size),
        (ratings, ratings_size),
    ):
        figure = style.with_footer(size(results), games_line(results._data))
        draw(results, figure.subplots())
        yield draw.__name__, figure
