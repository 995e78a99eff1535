"""The plot of a training."""

from matplotlib.axes import Axes

from cardsim._analysis.plots import style
from cardsim._analysis.plots.panel import Panel, numbers
from cardsim._common.errors import input_error
from cardsim._common.messages.language import ENGLISH, speaking
from cardsim._research.training.job import Training


def learning_curve(training: Training, ax: Axes | None = None) -> Axes:
    """The policy's win share against each rival, as training went on."""
    if not isinstance(training, Training):
        raise input_error(
            "research.not_a_training", "The first argument must be what cardsim.train returns."
        )
    words = "Learning curve", "Time trained (generations)", "Win share (% of games)"
    with speaking(ENGLISH), Panel(ax, *words) as plot:
        curve = training.curve()[["win_share", "low", "high"]]
        for rival, colour in style.strategy_colours([*training.scores().index]).items():
            points = curve.xs(rival, level="against")
            plot.legend[f"against {rival}"] = plot.line(points.index, points, colour)
        numbers(plot.ax.yaxis, are_shares=True)
        numbers(plot.ax.xaxis, are_whole=True)
    return plot.ax
