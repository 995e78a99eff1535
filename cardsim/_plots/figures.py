"""The overview figure, and all the plots of a run or tournament as files."""

import functools
import io
import sys
import warnings
from collections.abc import Callable, Iterator

from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

from cardsim._analysis.results import Results, checked_results
from cardsim._analysis.summary import SECONDS_PER_TURN, heading
from cardsim._design.sweeping import Sweep
from cardsim._errors import InputError
from cardsim._plots import charts, design, tournaments
from cardsim._plots.style import AS_TYPED, FAINT, FIGURE_SIZE, fitted
from cardsim._tournaments.results import Tournament
from cardsim._tournaments.text import games_line

FORMATS = ("png", "svg", "pdf")
_OVERVIEW_SIZE = (15.0, 10.5)
_DPI = 110
# Without a date, the same run always gives the same bytes.
_METADATA = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}


def overview(results: Results, figure: Figure | None = None) -> Figure:
    """Nine plots on one figure: wins, then length and ties, then how games unfold."""
    checked_results(results)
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


def plot_files(
    results: Results | Tournament | Sweep,
    file_format: str = "png",
    seconds_per_turn: float = SECONDS_PER_TURN,
) -> dict[str, bytes]:
    """The content of each plot's file, by its name. This needs no display."""
    if file_format not in FORMATS:
        raise InputError(f"The format must be {', '.join(FORMATS)}, not {file_format!r}.")
    if isinstance(results, Sweep):
        figures = iter(
            [
                (
                    "sweep",
                    design.sweep(results, Figure(design.sweep_size(results), layout="constrained")),
                )
            ]
        )
    elif isinstance(results, Tournament):
        figures = _tournament_figures(results)
    else:
        results.lengths(seconds_per_turn)  # Refuses a bad pace before anything is drawn.
        figures = _figures(results, seconds_per_turn)
    files = {}
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for name, figure in figures:
            # Laid out by hand, since a figure with a layout engine is drawn twice when saved.
            figure.set_dpi(_DPI)
            ConstrainedLayoutEngine().execute(figure)
            figure.set_layout_engine(None)
            content = io.BytesIO()
            figure.savefig(content, format=file_format, dpi=_DPI, metadata=_METADATA[file_format])
            files[f"{name.replace('_', '-')}.{file_format}"] = content.getvalue()
    if any("missing from" in str(warning.message) for warning in caught):
        print(
            "Some letters are missing from the plots' font. "
            "Name a font that has them as font.family in your matplotlibrc.",
            file=sys.stderr,
        )
    return files


def _figures(results: Results, seconds_per_turn: float) -> Iterator[tuple[str, Figure]]:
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
        figure = _with_footer((width, height), footer)
        draw(results, figure.subplots())
        yield name, figure


def _tournament_figures(results: Tournament) -> Iterator[tuple[str, Figure]]:
    for draw, size in (
        (tournaments.win_matrix, tournaments.matrix_size),
        (tournaments.ratings, tournaments.ratings_size),
    ):
        figure = _with_footer(size(results), games_line(results._data))
        draw(results, figure.subplots())
        yield draw.__name__, figure


def _with_footer(size: tuple[float, float], footer: str) -> Figure:
    figure = Figure(size, layout="constrained")
    figure.supxlabel(footer, x=0.99, ha="right", fontsize=7.5, color=FAINT)
    return figure
