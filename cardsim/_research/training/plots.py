"""The plot of a training."""

from matplotlib.axes import Axes

from cardsim._analysis.plots import style
from cardsim._common.errors import input_error
from cardsim._research.training.result import Training


def learning_curve(training: Training, ax: Axes | None = None) -> Axes:
    """The policy's win share against each rival, as training went on."""
    if not isinstance(training, Training):
        raise input_error("research.not_a_training")
    ax = style.titled_axes(
        ax, "Learning curve", "Time trained (generations)", "Win share (% of games)"
    )
    curve, rivals, handles = training.curve(), list(training.scores().index), []
    colours = style.strategy_colours(rivals)
    for rival, marker in zip(rivals, style.MARKERS, strict=False):
        points = curve[curve.index.get_level_values("against") == rival].droplevel("against")
        shares, errors = (
            points["win_share"],
            style.error_sizes(points[["win_share", "low", "high"]]),
        )
        handles.append(
            ax.errorbar(points.index, shares, errors, fmt=f"{marker}-", color=colours[rival], ms=4)
        )
    for text, rival in zip(
        ax.legend(handles, [""] * len(rivals), loc="lower right", frameon=False).get_texts(),
        rivals,
        strict=True,
    ):
        text.set(text=style.fitted(f"against {rival}"), **style.AS_TYPED)
    style.as_percent(ax.yaxis)
    style.whole_numbers(ax.xaxis)
    return ax
