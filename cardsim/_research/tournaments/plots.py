"""The plots of a tournament. Each draws on `ax`, or on new axes, and returns them."""

from collections.abc import Iterator

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from cardsim._analysis.plots.style import (
    AS_TYPED,
    COLOURS,
    FAINT,
    FIGURE_SIZE,
    INK,
    as_percent,
    caption,
    error_sizes,
    fitted_apart,
    strategy_colours,
    titled_axes,
    with_footer,
)
from cardsim._common.formatting import figure, interval, percent
from cardsim._research.tournaments.standings import Standings, checked_tournament
from cardsim._research.tournaments.text import games_line

_BEHIND_TO_AHEAD = LinearSegmentedColormap.from_list("ahead", [COLOURS[5], "white", COLOURS[0]])
# With more strategies than these, a cell has no room for its interval, and then for its figure.
_MOST_WITH_INTERVALS, _MOST_WITH_FIGURES = 8, 20


def matrix_size(results: Standings) -> tuple[float, float]:
    side = min(0.7 * len(results.strategies), 11)
    return max(FIGURE_SIZE[0], side + 3), max(FIGURE_SIZE[1], side + 1.8)


def ratings_size(results: Standings) -> tuple[float, float]:
    return FIGURE_SIZE[0], max(FIGURE_SIZE[1], 0.25 * len(results.strategies) + 1.2)


def _caption(results: Standings, ax: Axes, text: str) -> None:
    share = results._data["unfinished_rate"]
    caption(ax, f"{text}; {percent(share)} unfinished" if share else text)


def _names(labels: list[str]) -> list[str]:
    return fitted_apart(labels, lines=2 if len(labels) <= _MOST_WITH_INTERVALS else 1)


def win_matrix(results: Standings, ax: Axes | None = None) -> Axes:
    """A heat map of how often each strategy finishes ahead of each other, best rated first."""
    size = matrix_size(checked_tournament(results))
    ax = titled_axes(ax, "Who finishes ahead of whom", "Opponent", "Strategy", size)
    labels = list(results.ratings().index)
    scores = np.full((len(labels), len(labels)), np.nan)
    for pair in results._data["matrix"]:
        row, column = labels.index(pair["strategy"]), labels.index(pair["opponent"])
        scores[row, column] = score = pair["score"]
        if len(labels) <= _MOST_WITH_FIGURES:
            text = percent(score, 0)
            if len(labels) <= _MOST_WITH_INTERVALS:
                ends = interval((score, pair["low"], pair["high"]), "share", decimals=1)
                text = f"{percent(score)}\n{ends}"
            colour = "white" if score > 0.88 else INK
            ax.text(column, row, text, ha="center", va="center", size=8, color=colour, **AS_TYPED)
    colours = _BEHIND_TO_AHEAD.with_extremes(bad="#E4E7EB")
    image = ax.imshow(scores, colours, vmin=0, vmax=1, aspect="auto", interpolation="nearest")
    bar = ax.figure.colorbar(image, ax=ax, label="Strategy finishes ahead (% of games)")
    as_percent(bar.ax.yaxis)
    places, names = range(len(labels)), _names(labels)
    ax.set_xticks(places, names, size=9, rotation=35, ha="right", rotation_mode="anchor")
    ax.set_yticks(places, names, size=9)
    for name in (*ax.get_xticklabels(), *ax.get_yticklabels()):
        name.set(**AS_TYPED)
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    ranges = ". Ranges are 95% intervals" if len(labels) <= _MOST_WITH_INTERVALS else ""
    _caption(results, ax, f"Level counts as half{ranges}")
    return ax


def ratings(results: Standings, ax: Axes | None = None) -> Axes:
    """Each strategy's rating, best first."""
    size = ratings_size(checked_tournament(results))
    ax = titled_axes(ax, "Ratings", "Rating (Elo)", size=size)
    table = results.ratings()
    labels, rows = list(table.index), np.arange(len(table))
    colours = strategy_colours(results.strategies) if len(labels) <= len(COLOURS) else {}
    ax.axvline(0, color=FAINT, linestyle="--", linewidth=1)
    ax.scatter(table["elo"], rows, 45, [colours.get(label, COLOURS[0]) for label in labels])
    ax.errorbar(
        table["elo"], rows, xerr=error_sizes(table), fmt="none", ecolor=INK, elinewidth=1, capsize=3
    )
    for row, (elo, high) in enumerate(zip(table["elo"], table["high"], strict=True)):
        text = figure(elo, "count", True, 0)
        ax.annotate(text, (high, row), (8, 0), textcoords="offset points", va="center", size=9)
    ax.set_yticks(rows, _names(labels), **AS_TYPED)
    ax.tick_params(axis="y", length=0)
    ax.yaxis.set_inverted(True)
    ax.margins(x=0.15, y=0.6 / len(labels))
    _caption(results, ax, "Lines show 95% intervals. Dashed: the average")
    return ax


def tournament_figures(results: Standings) -> Iterator[tuple[str, Figure]]:
    for draw, size in (
        (win_matrix, matrix_size),
        (ratings, ratings_size),
    ):
        figure = with_footer(size(results), games_line(results._data))
        draw(results, figure.subplots())
        yield draw.__name__, figure
