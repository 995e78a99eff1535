"""The overview, and every figure that a stored run has."""

import functools
from collections.abc import Callable, Iterator

from matplotlib.figure import Figure

from cardsim._analysis.plots import charts
from cardsim._analysis.plots.style import AS_TYPED, FIGURE_SIZE, fitted, with_footer
from cardsim._analysis.run_tables import RunTables, check_results
from cardsim._analysis.summary import heading

_OVERVIEW_SIZE = (15.0, 10.5)


def overview(results: RunTables, figure: Figure | None = None) -> Figure:
    """Nine plots on one figure: wins, then length and ties, then how games unfold."""
    check_results(results)
    if figure is None:
        import matplotlib.pyplot as plt

        figure = plt.figure(figsize=_OVERVIEW_SIZE, layout="constrained")
    endings = charts.eliminations if results.rules.mode == "full" else charts.margins
    panels = (
        *(charts.win_rates, charts.seats, charts.strategies_by_seat),
        *(charts.lengths, charts.ties_by_attribute, charts.ties),
        *(endings, charts.lead_changes, charts.leader_chances),
    )
    games, setting = heading(results._settings, results._tally)
    title = f"{fitted(setting, width=140)}\n{games}. Lines and bands show 95% intervals."
    figure.suptitle(title, x=0.005, ha="left", fontsize=12, **AS_TYPED)
    # Panels of their own, so that one's long labels do not squeeze the whole column.
    parts = figure.subfigures(3, 3, wspace=0.03, hspace=0.03, squeeze=False)
    for draw, part in zip(panels, parts.flat, strict=True):
        draw(results, part.subplots())
    return figure


def run_figures(results: RunTables, seconds_per_turn: float) -> Iterator[tuple[str, Figure]]:
    results.lengths(seconds_per_turn)  # Refuses a bad pace before anything is drawn.
    yield "overview", overview(results, Figure(_OVERVIEW_SIZE, layout="constrained"))
    names = ["win_rates", "seats", "strategies_by_seat", "lengths", "minutes"]
    names += ["phases", "eliminations"] if results.rules.mode == "full" else ["margins"]
    names += [
        "ties",
        "ties_by_attribute",
        "tie_depths",
        "lead_changes",
        "leader_chances",
        "choices",
    ]
    for name in names:
        draw: Callable[..., object] = getattr(charts, name)
        if name == "minutes":
            draw = functools.partial(draw, seconds_per_turn=seconds_per_turn)
        width, height = FIGURE_SIZE
        if name == "ties_by_attribute":
            height = max(height, 0.2 * len(set(results.deck.die)))
        footer = f"{heading(results._settings, results._tally)[0]}. Lines show 95% intervals."
        figure = with_footer((width, height), footer)
        draw(results, figure.subplots())
        yield name, figure
