"""The plot of a review."""

from types import SimpleNamespace

from matplotlib.axes import Axes

from cardsim._analysis.plots import style
from cardsim._analysis.plots.files import draw
from cardsim._analysis.plots.panel import Panel, numbers
from cardsim._common.errors import input_error
from cardsim._common.messages import said
from cardsim._research.positions.reviewed import Review


def winning_chances(review: Review, ax: Axes | None = None, *, lang: str | None = None) -> Axes:
    """Each player's chance as the game went on. A mistake is a drop from the best move's chance."""
    if not isinstance(review, Review):
        raise input_error("review.not_a_review", "Give what cardsim.review returns.")
    chances, results = review.chances(), review.seats()["result"]
    chances["loss"] = review.moves().set_index("decision")["loss"]
    # A round's decisions are spread over its stretch of the axis.
    in_round = chances.groupby("round")["seat"]
    chances["time"] = chances["round"] + in_round.cumcount() / in_round.transform("size")
    end = max(chances["round"], default=0) + 1
    with (
        style.language_of(review, lang),
        Panel(
            ax,
            said("review.plot", "Chances of winning"),
            said("review.round", "Round"),
            said("review.chance", "Chance, as that player could tell"),
        ) as plot,
    ):
        ax, colours = plot.ax, style.palette(*results.index)
        for seat in review._shown:
            own, colour = chances[chances["seat"] == seat], colours[seat]
            times, heights = [*own["time"], end], [*own["chance"], results[seat]]
            (plot.legend[review._name(seat)],) = ax.plot(
                times, heights, color=colour, clip_on=False
            )
            mistakes = own.dropna()
            when, chance = mistakes["time"], mistakes["chance"]
            ax.vlines(when, chance, (chance + mistakes["loss"]).clip(upper=1), style.ink())
            ax.plot(when, chance, "v", color=colour, mec=style.ink(), clip_on=False)
            if len(mistakes):
                plot.caption = said(
                    "review.marks",
                    "A triangle marks a mistake, and the line above it what it cost.",
                )
        ax.axhline(1 / len(results), **style.dashed())
        ax.set_ylim(0, 1)
        numbers(ax.yaxis, are_shares=True)
        numbers(ax.xaxis, are_whole=True)
    return ax


def plot_file(review: Review, file_format: str) -> bytes:
    plotted = SimpleNamespace(_plots=lambda _: [("chances", winning_chances(review).figure)])
    (content,) = draw(plotted, file_format).values()
    return content
