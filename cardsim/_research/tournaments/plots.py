"""The plots of a tournament. Each draws on `ax`, or on new axes, and returns them."""

from collections.abc import Iterator

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, to_rgb
from matplotlib.figure import Figure

from cardsim._analysis.plots import style
from cardsim._analysis.plots.fitting import Panel, panel_size
from cardsim._common.formatting import figure, interval, percent
from cardsim._common.messages.language import ENGLISH, speaking
from cardsim._research.tournaments.standings import Standings, checked_tournament
from cardsim._research.tournaments.text import games_line

# With more strategies than these, a cell never has room for its interval, and then for its figure.
_MOST_WITH_INTERVALS, _MOST_WITH_FIGURES = 8, 20
_NARROW = 36  # In font sizes.
_LUMA = (0.299, 0.587, 0.114)


def matrix_size(results: Standings) -> tuple[float, float]:
    side = min(5.5 * len(results.strategies), 80)
    return style.figure_size(side + 22, side + 13)


def ratings_size(results: Standings) -> tuple[float, float]:
    return style.figure_size(height=1.8 * len(results.strategies) + 9)


def _caption(results: Standings, plot: Panel, text: str) -> None:
    share = results._data["unfinished_rate"]
    plot.caption.set_text(f"{text}; {percent(share)} unfinished" if share else text)


def _legible_on(fill: tuple[float, ...]) -> str:
    def contrast(colour: str) -> float:
        return abs(float(np.dot(_LUMA, np.subtract(to_rgb(colour), fill[:3]))))

    return max(style.ink(), style.paper(), key=contrast)


def _name_both_sides(ax: Axes, labels: list[str]) -> None:
    """A narrow plot has room for the names only once, so its columns go by number."""
    rows = columns = labels
    if panel_size(ax)[0] < _NARROW * style.font_size():
        columns = [str(rank + 1) for rank in range(len(labels))]
        rows = [*map("{}.\N{NO-BREAK SPACE}{}".format, columns, labels)]
    style.name_ticks(ax.xaxis, columns)
    style.name_ticks(ax.yaxis, rows)


def win_matrix(results: Standings, ax: Axes | None = None) -> Axes:
    """A heat map of how often each strategy finishes ahead of each other, best rated first."""
    size = matrix_size(checked_tournament(results))
    words = "Who finishes ahead of whom", "Opponent", "Strategy"
    with speaking(ENGLISH), style.panel(ax, *words, size) as plot:
        ax, labels = plot.ax, list(results.ratings().index)
        ahead, behind = style.palette(0, 5)
        scale = LinearSegmentedColormap.from_list("ahead", [behind, style.paper(), ahead])
        colours = scale.with_extremes(bad=style.ink(0.1))
        has_ranges = len(labels) <= _MOST_WITH_INTERVALS
        scores = np.full((len(labels), len(labels)), np.nan)
        for pair in results._data["matrix"]:
            row, column = labels.index(pair["strategy"]), labels.index(pair["opponent"])
            scores[row, column] = score = pair["score"]
            if len(labels) <= _MOST_WITH_FIGURES:
                ends = interval((score, pair["low"], pair["high"]), "share", decimals=1)
                colour = _legible_on(colours(float(score)))
                text = ax.text(column, row, "", ha="center", va="center", size="small", c=colour)
                text.set_in_layout(False)
                plot.add_value(text, *[f"{percent(score)}\n{ends}"] * has_ranges, percent(score, 0))
        image = ax.imshow(scores, colours, vmin=0, vmax=1, aspect="auto", interpolation="nearest")
        bar = ax.figure.colorbar(image, ax=ax, label="Ahead (% of games)")
        style.numbers(bar.ax.yaxis, are_shares=True)
        plot.add_colour_bar(bar.ax.yaxis.label)
        _name_both_sides(ax, labels)
        ax.tick_params(length=0)
        ax.grid(False)
        ax.spines[:].set_visible(False)
        ranges = ". Any ranges are 95% intervals" if has_ranges else ""
        _caption(results, plot, f"Level counts as half{ranges}")
    return ax


def ratings(results: Standings, ax: Axes | None = None) -> Axes:
    """Each strategy's rating, best first."""
    size = ratings_size(checked_tournament(results))
    with speaking(ENGLISH), style.panel(ax, "Ratings", "Rating (Elo)", size=size) as plot:
        ax, table = plot.ax, results.ratings()
        labels, rows = list(table.index), np.arange(len(table))
        is_few = len(labels) <= len(style.palette())
        colours = style.strategy_colours(results.strategies) if is_few else {}
        ax.axvline(0, **style.dashed())
        ax.scatter(table["elo"], rows, c=[colours.get(each, style.palette()[0]) for each in labels])
        ax.errorbar(
            table["elo"], rows, xerr=style.error_sizes(table), fmt="none", **style.whiskers()
        )
        for row, (elo, high) in enumerate(zip(table["elo"], table["high"], strict=True)):
            style.label_row(plot, (high, row), figure(elo, "count", True, 0))
        style.name_ticks(ax.yaxis, labels)
        ax.tick_params(axis="y", length=0)
        ax.yaxis.set_inverted(True)
        ax.margins(x=0.15, y=0.6 / len(labels))
        _caption(results, plot, "Lines show 95% intervals. Dashed: the average")
    return ax


def tournament_figures(results: Standings) -> Iterator[tuple[str, Figure]]:
    for draw, size in (
        (win_matrix, matrix_size),
        (ratings, ratings_size),
    ):
        figure = style.with_footer(size(results), games_line(results._data))
        draw(results, figure.subplots())
        yield draw.__name__, figure
