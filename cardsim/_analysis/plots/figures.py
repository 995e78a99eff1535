"""The overview, and every figure that a stored run has."""

import math
from collections.abc import Iterator

from matplotlib.figure import Figure

from cardsim._analysis.plots import charts, style
from cardsim._analysis.run_tables import RunTables, check_results
from cardsim._analysis.summary import heading
from cardsim._common.messages import said

_STORED = (
    "win_rates",
    "seats",
    "strategies_by_seat",
    "lengths",
    "minutes",
    "phases",
    "eliminations",
    "margins",
    "ties",
    "ties_by_attribute",
    "tie_depths",
    "lead_changes",
    "leader_chances",
    "choices",
)


def overview(
    results: RunTables, figure: Figure | None = None, *, lang: str | None = None
) -> Figure:
    """Nine plots on one figure: wins, then length and ties, then how games unfold."""
    with style.language_of(results, lang):
        check_results(results)
        figure = style.new_figure(style.grid_size(3)) if figure is None else figure
        games, setting = heading(results._settings, results._totals)
        style.add_heading(
            figure,
            setting,
            said(
                "plot.lines_and_bands", "{games}. Lines and bands show 95% intervals.", games=games
            ),
        )
    endings = charts.eliminations if results.rules.mode == "full" else charts.margins
    panels = (
        charts.win_rates,
        charts.seats,
        charts.strategies_by_seat,
        charts.lengths,
        charts.ties_by_attribute,
        charts.ties,
        endings,
        charts.lead_changes,
        charts.leader_chances,
    )
    across = style.panels_across(figure)
    # Panels of their own, so that one's long labels do not squeeze the whole column.
    parts = figure.subfigures(
        math.ceil(len(panels) / across), across, wspace=0.03, hspace=0.03, squeeze=False
    )
    for draw, part in zip(panels, parts.flat, strict=False):
        draw(results, part.subplots(), lang=lang)
    return figure


def run_figures(results: RunTables, seconds_per_turn: float) -> Iterator[tuple[str, Figure]]:
    results.lengths(seconds_per_turn)  # Refuses a bad pace before anything is drawn.
    yield "overview", overview(results, Figure(style.grid_size(3), layout="constrained"))
    with style.language_of(results, None):
        footer = said(
            "plot.lines",
            "{games}. Lines show 95% intervals.",
            games=heading(results._settings, results._totals)[0],
        )
    unsuited = ["margins"] if results.rules.mode == "full" else ["phases", "eliminations"]
    for name in _STORED:
        if name not in unsuited:
            rows = len(set(results.deck.die)) if name == "ties_by_attribute" else 0
            figure = style.with_footer(style.size_for_rows(rows), footer)
            pace = [seconds_per_turn] if name == "minutes" else []
            getattr(charts, name)(results, figure.subplots(), *pace)
            yield name, figure
