"""The plots of a tournament. Each draws on `ax`, or on new axes, and returns them."""

from collections.abc import Iterator
from typing import Any

from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap

import cardsim  # For Tournament, whose own file imports this one when it draws.
from cardsim._analysis.plots import style
from cardsim._analysis.plots.labels import AS_TYPED
from cardsim._analysis.plots.panel import Panel, numbers
from cardsim._common.errors import input_error
from cardsim._common.formatting import figure, interval, percent
from cardsim._common.messages import speaking

# In font sizes: the least width of a plot that names its columns, and that of its colour bar.
_NARROW, _COLOUR_BAR = 30, 5


def _ranked(results: object) -> list[str]:
    if not isinstance(results, cardsim.Tournament):
        raise input_error(
            "research.not_a_tournament",
            "The first argument must be a tournament, as cardsim.tournament returns, not a {kind}.",
            kind=type(results).__name__,
        )
    return list(results._ratings)


def _matrix_size(strategies: int) -> Any:
    side = min(6.5 * strategies, 80)
    return style.figure_size(side + 22, side + 13)


@speaking("en")
def win_matrix(results: cardsim.Tournament, ax: Axes | None = None) -> Axes:
    """A heat map of how often each strategy finishes ahead of each other, best rated first."""
    names, font_size = _ranked(results), style.font_size()

    scores = results.win_matrix()["score"].unstack().reindex(index=names, columns=names)
    ahead, behind = style.palette(style.BLUE, style.RED)
    scale = LinearSegmentedColormap.from_list("ahead", [behind, style.paper(), ahead])
    colours = scale.with_extremes(bad=style.ink(0.15))  # For pairs that never met.
    with Panel(
        ax, "Who finishes ahead of whom", "Opponent", "Strategy", _matrix_size(len(names))
    ) as plot:
        ax = plot.ax
        # The colours are faded, so that text can be read on all of them.
        image = ax.imshow(
            scores, colours, vmin=0, vmax=1, alpha=0.6, aspect="auto", interpolation="nearest"
        )
        numbers(ax.figure.colorbar(image, ax=ax).ax.yaxis, are_shares=True)
        plot.width -= _COLOUR_BAR * font_size
        plot.row_names = plot.column_names = names
        if plot.width < _NARROW * font_size:  # There is room for the names only once.
            plot.column_names = [str(rank + 1) for rank in range(len(names))]
            plot.row_names = [
                f"{rank}.\N{NO-BREAK SPACE}{name}" for rank, name in enumerate(names, 1)
            ]
        ax.grid(False)
        plot.caption = "Level counts as half. Any ranges are 95% intervals"
        plot.unfinished = results._unfinished_rate

    # A cell shows its interval, only its figure, or nothing, as there is room.
    width, height = plot.data_width / len(names), plot.data_height / len(names)
    size = min(0.833 * font_size, width / 2.8, height)
    if size >= 0.6 * font_size:
        for (name, opponent), share in results._scores.items():
            score = share.ratio.share()
            text = percent(score.value, 0)
            if width > 6.6 * size and height > 2.4 * size:
                text = percent(score.value) + "\n" + interval(score, "share", decimals=1)
            cell = ax.text(names.index(opponent), names.index(name), text, **AS_TYPED)
            cell.set(ha="center", va="center", size=size, in_layout=False)
    return ax


@speaking("en")
def ratings(results: cardsim.Tournament, ax: Axes | None = None) -> Axes:
    """Each strategy's rating, best first."""
    names, table = _ranked(results), results.ratings()
    with Panel(ax, "Ratings", "Rating (Elo)", size=style.size_for_rows(len(names))) as plot:
        ax, colours = plot.ax, style.strategy_colours(results.strategies)
        ax.axvline(0, **style.dashed())
        ax.scatter(table.elo, range(len(names)), c=[colours[name] for name in names], zorder=3)
        plot.rows(
            names, table, [figure(elo, "count", signed=True, decimals=0) for elo in table.elo]
        )
        plot.caption = "Lines show 95% intervals. Dashed: the average"
        plot.unfinished = results._unfinished_rate
    return ax


def tournament_figures(results: cardsim.Tournament) -> Iterator[tuple[str, Any]]:
    for draw, size in (win_matrix, _matrix_size), (ratings, style.size_for_rows):
        page = style.with_footer(size(len(results.strategies)), results._heading)
        draw(results, page.subplots())
        yield draw.__name__, page
