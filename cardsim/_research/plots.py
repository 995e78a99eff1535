"""The plots of a tournament, a training and a review. Each returns the axes that it drew on."""

from collections.abc import Iterator
from typing import Any

from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap

import cardsim  # For the results' classes, since a tournament imports this file when it draws.
from cardsim._analysis import Panel, numbers
from cardsim._analysis.plots import style
from cardsim._common import figure, interval, percent, said, speaking

# In font sizes: the least width of a plot that names its columns, and that of its colour bar.
_NARROW = 30
_COLOUR_BAR = 5


def _matrix_size(strategies: int) -> Any:
    side = min(6.5 * strategies, 80)
    return style.figure_size(side + 22, side + 13)


@style.public_plot("Tournament", "tournament")
@speaking("en")
def win_matrix(results: cardsim.Tournament, ax: Axes | None = None) -> Axes:
    """A heat map of how often each strategy finishes ahead of each other, best rated first."""
    names = list(results._ratings)
    font_size = style.font_size()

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
    width = plot.data_width / len(names)
    height = plot.data_height / len(names)
    size = min(0.833 * font_size, width / 2.8, height)
    if size >= 0.6 * font_size:
        for (name, opponent), share in results._scores.items():
            score = share.ratio.share()
            text = percent(score.value, 0)
            if width > 6.6 * size and height > 2.4 * size:
                text = percent(score.value) + "\n" + interval(score, "share", decimals=1)
            cell = ax.text(names.index(opponent), names.index(name), text, **style.AS_TYPED)
            cell.set(ha="center", va="center", size=size, in_layout=False)
    return ax


@style.public_plot("Tournament", "tournament")
@speaking("en")
def ratings(results: cardsim.Tournament, ax: Axes | None = None) -> Axes:
    """Each strategy's rating, best first."""
    names = list(results._ratings)
    table = results.ratings()
    with Panel(ax, "Ratings", "Rating (Elo)", size=style.size_for_rows(len(names))) as plot:
        ax = plot.ax
        colours = style.strategy_colours(results.strategies)
        ax.axvline(0, **style.dashed())
        ax.scatter(table.elo, range(len(names)), c=[colours[name] for name in names], zorder=3)
        plot.rows(
            names, table, [figure(elo, "count", signed=True, decimals=0) for elo in table.elo]
        )
        plot.caption = "Lines show 95% intervals. Dashed: the average"
        plot.unfinished = results._unfinished_rate
    return ax


def tournament_figures(results: cardsim.Tournament) -> Iterator[tuple[str, Any]]:
    for chart, size in (win_matrix, _matrix_size), (ratings, style.size_for_rows):
        page = style.with_footer(size(len(results.strategies)), results._heading)
        chart(results, page.subplots())
        yield chart.__name__, page


@style.public_plot("Training", "train")
def learning_curve(training: cardsim.Training, ax: Axes | None = None) -> Axes:
    """The policy's win share against each rival, as training went on."""
    words = "Learning curve", "Time trained (generations)", "Win share (% of games)"
    with speaking("en"), Panel(ax, *words) as plot:
        curve = training.curve()[["win_share", "low", "high"]]
        for rival, colour in style.strategy_colours([*training.scores().index]).items():
            points = curve.xs(rival, level="against")
            plot.legend[f"against {rival}"] = plot.line(points.index, points, colour)
        plot.shares_by_count()
    return plot.ax


@style.public_plot("Review", "review")
def winning_chances(review: cardsim.Review, ax: Axes | None = None) -> Axes:
    """Each player's chance as the game went on. A mistake is a drop from the best move's chance."""
    chances = review.chances()
    results = review.seats()["result"]
    chances["loss"] = review.moves().set_index("decision")["loss"]
    # A round's decisions are spread over its stretch of the axis.
    in_round = chances.groupby("round")["seat"]
    chances["time"] = chances["round"] + in_round.cumcount() / in_round.transform("size")
    end = max(chances["round"], default=0) + 1
    with (
        Panel(
            ax,
            said("Chances of winning"),
            said("Round"),
            said("Chance, as that player could tell"),
        ) as plot,
    ):
        ax = plot.ax
        colours = style.palette(*results.index)
        for seat in review._shown:
            own = chances[chances["seat"] == seat]
            colour = colours[seat]
            times = [*own["time"], end]
            heights = [*own["chance"], results[seat]]
            (plot.legend[review._name(seat)],) = ax.plot(
                times, heights, color=colour, clip_on=False
            )
            mistakes = own.dropna()
            when = mistakes["time"]
            chance = mistakes["chance"]
            ax.vlines(when, chance, (chance + mistakes["loss"]).clip(upper=1), style.ink())
            ax.plot(when, chance, "v", color=colour, mec=style.ink(), clip_on=False)
            if len(mistakes):
                plot.caption = said(
                    "A triangle marks a mistake, and the line above it what it cost.",
                )
        ax.axhline(1 / len(results), **style.dashed())
        ax.set_ylim(0, 1)
        plot.shares_by_count()
    return ax
