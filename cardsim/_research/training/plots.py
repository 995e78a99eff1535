"""The plot of a training."""

from matplotlib.axes import Axes

from cardsim._analysis.plots import style
from cardsim._common.errors import input_error
from cardsim._common.messages.language import ENGLISH, speaking
from cardsim._research.training.result import Training


def learning_curve(training: Training, ax: Axes | None = None) -> Axes:
    """The policy's win share against each rival, as training went on."""
    if not isinstance(training, Training):
        raise input_error(
            "research.not_a_training", "The first argument must be what cardsim.train returns."
        )
    curve, rivals, handles = training.curve(), list(training.scores().index), []
    colours = style.strategy_colours(rivals)
    words = "Learning curve", "Time trained (generations)", "Win share (% of games)"
    with speaking(ENGLISH), style.panel(ax, *words) as plot:
        for rival, marker in zip(rivals, style.MARKERS, strict=False):
            points = curve[curve.index.get_level_values("against") == rival].droplevel("against")
            handles.append(
                plot.ax.errorbar(
                    points.index,
                    points["win_share"],
                    style.error_sizes(points[["win_share", "low", "high"]]),
                    fmt=f"{marker}-",
                    color=colours[rival],
                    ms=style.marker_size(2 / 3),
                )
            )
        plot.add_legend(handles, [f"against {rival}" for rival in rivals], ("against", rivals))
        style.numbers(plot.ax.yaxis, are_shares=True)
        style.numbers(plot.ax.xaxis, are_whole=True)
    return plot.ax
