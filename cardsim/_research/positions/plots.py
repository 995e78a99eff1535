"""The plot of a review."""

from collections.abc import Iterator
from typing import Any, NamedTuple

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
    chances, mistakes = review.chances(), review.moves()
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
        colours = style.palette(*range(review._record.players))
        for seat in review._shown:
            own, colour = chances[chances["seat"] == seat], colours[seat]
            times, heights = [*own["time"], end], [*own["chance"], review._result(seat)]
            (line,) = plot.ax.plot(times, heights, color=colour, clip_on=False)
            plot.legend[review._name(seat)] = line
            costly = mistakes[mistakes["seat"] == seat].join(
                chances[["time", "chance"]], on="decision"
            )
            tops = (costly["chance"] + costly["loss"]).clip(upper=1)
            plot.ax.vlines(costly["time"], costly["chance"], tops, style.ink())
            plot.ax.plot(
                costly["time"], costly["chance"], "v", color=colour, mec=style.ink(), clip_on=False
            )
        plot.ax.axhline(1 / review._record.players, **style.dashed())
        plot.ax.set_ylim(0, 1)
        if len(mistakes):
            plot.caption = said(
                "review.marks", "A triangle marks a mistake, and the line above it what it cost."
            )
        numbers(plot.ax.yaxis, are_shares=True)
        numbers(plot.ax.xaxis, are_whole=True)
    return plot.ax


class _Plotted(NamedTuple):
    review: Review

    def _plots(self, seconds_per_turn: float) -> Iterator[tuple[str, Any]]:
        yield "chances", winning_chances(self.review).figure


def plot_file(review: Review, file_format: str) -> bytes:
    (content,) = draw(_Plotted(review), file_format).values()
    return content
