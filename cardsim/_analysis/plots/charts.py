"""The plots of a run: one for each table, the overview, and the set that a stored run has."""

import math
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from pandas import DataFrame

from cardsim._common import Message, formatting, percent, said, sentences, speaking
from cardsim._common.messages import language
from cardsim._game import SECONDS_PER_TURN
from cardsim._running import WHOLE_MATCHES, describe_deck

from ..results import Results
from ..summary import games_played
from . import style
from .panel import Panel, numbers

_WIN_SHARE = Message("Win share (% of games)")
_GAMES = Message("Share of games (%)")
_SEAT = Message("Seat")
_ROUNDS = Message("Length (rounds)")
_SHARE = Message("Share (%)")
_ONLY_FULL = Message("Only the full game has this.")
_STATISTICS = (
    Message("mean"),
    Message("median"),
    Message("90th percentile"),
)
_FEWEST_GAMES = 20


Chart = Callable[..., Axes]
_of_a_run = style.public_plot("Results", "simulate")


def _chart(*words: Message) -> Callable[[Callable[[Results, Panel], None]], Chart]:
    """Makes a public function of one that draws on a panel. The words are its title and labels."""

    def public(draw: Callable[[Results, Panel], None]) -> Chart:
        def chart(results: Results, ax: Axes | None = None) -> Axes:
            with Panel(ax, *words) as plot:
                plot.unfinished = results._unfinished.value
                draw(results, plot)
            return plot.ax

        # Not `functools.wraps`, which would have help show the signature of `draw`.
        chart.__name__ = chart.__qualname__ = draw.__name__
        chart.__doc__ = draw.__doc__
        return _of_a_run(chart)

    return public


def _mark_even_share(results: Results, plot: Panel) -> None:
    even_share = (1 - plot.unfinished) / len(results.strategies)
    plot.ax.axhline(even_share, **style.dashed())
    plot.shares_by_count()
    plot.caption = said("Dashed: an even share")


def _finish_seat_chart(results: Results, plot: Panel) -> None:
    if results._settings.begins_as_usual:
        plot.x_label = said("Seat (0 leads first)")
    plot.ax.margins(0.15)
    _mark_even_share(results, plot)


def _bars(
    plot: Panel,
    table: DataFrame,
    names: Iterable[object],
    are_shares: bool = True,
    colours: Any = None,
) -> None:
    """A horizontal bar for each row, with its interval and its value."""
    values = table.iloc[:, 0]
    texts = []
    for value, high in zip(values, table["high"], strict=True):
        text = percent(value) if are_shares else formatting.figure(value, "count", decimals=1)
        if math.isnan(value):
            text = said("none")
        elif math.isinf(high):
            text += " →"  # The interval has no upper end.
        texts.append(text)
    plot.ax.barh(range(len(table)), values.fillna(0), 0.62, color=colours or style.neutral())
    plot.rows([*map(str, names)], table, texts)
    numbers(plot.ax.xaxis, are_shares=are_shares)


def _strategy_bars(plot: Panel, table: DataFrame, are_shares: bool) -> None:
    colours = style.strategy_colours(table.index.tolist())
    _bars(plot, table, colours, are_shares, list(colours.values()))


def _histogram(plot: Panel, table: DataFrame) -> None:
    """A table from `Results.distribution`, with the unfinished games hatched."""
    ax = plot.ax
    shares = table["share"]
    unfinished = table["unfinished"]
    starts, ends = np.transpose(table.index.tolist())
    middles = (starts + ends) / 2
    widths = ends - starts + 1
    ax.bar(middles, shares, 0.92 * widths, color=style.neutral())
    if unfinished.any():
        # At full width, since the last range may hold nothing but the cap itself.
        plot.legend[said("unfinished")] = ax.bar(
            middles,
            unfinished,
            widths.max(),
            shares - unfinished,
            linewidth=0,
            color=style.paper(),
            edgecolor=style.faint(),
            hatch="////",
        )
    plot.estimates(middles[shares > 0], table[shares > 0], capsize=0)
    plot.shares_by_count()


@_chart(Message("Wins by strategy"), _WIN_SHARE)
def win_rates(results: Results, plot: Panel) -> None:
    """Each strategy's win share."""
    _strategy_bars(plot, results.win_rates(), are_shares=True)


@_chart(Message("Wins by seat"), _SEAT, _WIN_SHARE)
def seats(results: Results, plot: Panel) -> None:
    """Each seat's win share, against an even share."""
    table = results.win_rates("seat")
    plot.line(table.index, table, linestyle="none")
    _finish_seat_chart(results, plot)


@_chart(Message("Wins by strategy and seat"), _SEAT, _WIN_SHARE)
def strategies_by_seat(results: Results, plot: Panel) -> None:
    """Each strategy's win share in each seat."""
    table = results.win_rates("both")
    for entry, (label, colour) in enumerate(style.strategy_colours(results.strategies).items()):
        by_seat = table.xs(label)
        nudge = 0.09 * (entry - (len(results.strategies) - 1) / 2)  # Keeps the intervals apart.
        plot.legend[label] = plot.line(by_seat.index + nudge, by_seat, colour, capsize=0)
    _finish_seat_chart(results, plot)


@_chart(
    Message("Winning margins"),
    Message("Mean lead over the runner-up (cards)"),
)
def margins(results: Results, plot: Panel) -> None:
    """By how much each strategy wins, when it does."""
    _strategy_bars(plot, results.margins(), are_shares=False)
    plot.caption = said("In the games that it wins alone")


@_chart(Message("Game length"), _ROUNDS, _GAMES)
def lengths(results: Results, plot: Panel) -> None:
    """The distribution of game lengths, with its median and 90th percentile."""
    _histogram(plot, results.distribution())
    rounds = results.summary()["rounds"]
    for statistic in ("median", "p90"):
        plot.ax.axvline(rounds[statistic], **style.dashed())
    plot.caption = said(
        "Dashed: median {median:,.10g}, 90th percentile {p90:,.10g}",
        **rounds,
    )


@_of_a_run
def minutes(
    results: Results, ax: Axes | None = None, seconds_per_turn: float = SECONDS_PER_TURN
) -> Axes:
    """How long a game would take people at a table."""
    rows = _where(results.lengths(seconds_per_turn), "measure", "minutes")
    words = said("Time at a table"), said("Length (minutes)")
    with Panel(ax, *words) as plot:
        _bars(plot, rows, _STATISTICS, are_shares=False)
        plot.caption = said("At {seconds:g} seconds a turn", seconds=seconds_per_turn)
        plot.unfinished = results._unfinished.value
    return plot.ax


def _where(table: DataFrame, level: str, *labels: str) -> DataFrame:
    return table[table.index.get_level_values(level).isin(labels)]


@_chart(Message("Length of each phase"), _ROUNDS)
def phases(results: Results, plot: Panel) -> None:
    """The length of the short game and of the full game that follows it."""
    if results.rules.mode != "full":
        return plot.nothing_to_show(_ONLY_FULL)
    table = _where(results.lengths(SECONDS_PER_TURN), "measure", "short_rounds", "full_rounds")
    labels = [
        phase.with_values(statistic=statistic)
        for phase in (
            Message("short: {statistic}"),
            Message("full: {statistic}"),
        )
        for statistic in _STATISTICS
    ]
    _bars(plot, table, labels, are_shares=False)
    plot.caption = said("The full phase starts when the stock is gone")


@_chart(
    Message("Eliminations"),
    Message("Median time until out of cards (rounds)"),
)
def eliminations(results: Results, plot: Panel) -> None:
    """When players run out of cards in the full game."""
    if results.rules.mode != "full":
        return plot.nothing_to_show(_ONLY_FULL)
    table = results.eliminations()
    labels = [
        said("{out} out, in {share} of games", out=out, share=percent(share))
        for out, share in enumerate(_where(table, "statistic", "share")["value"], 1)
    ]
    _bars(plot, _where(table, "statistic", "median"), labels, are_shares=False)


@_chart(Message("Ties and draws"), _SHARE)
def ties(results: Results, plot: Panel) -> None:
    """Tied rounds, ties settled by turn order, drawn games and unfinished games."""
    labels = [
        said("rounds that tie"),
        said("ties settled by turn order"),
        said("games drawn"),
        said("games unfinished"),
    ]
    _bars(plot, results.ties(), labels)
    plot.caption = said("Turn order decides when no tied player can draw")


@_chart(
    Message("Ties by attribute"),
    Message("Tied rounds (% of the attribute's rounds)"),
)
def ties_by_attribute(results: Results, plot: Panel) -> None:
    """How often a round ties on each attribute."""
    table = results.ties("attribute")
    _bars(plot, table, table.index)


@_chart(
    Message("Tie-break depth"),
    Message("Share of tied rounds (%)"),
    Message("Laps of draws"),
)
def tie_depths(results: Results, plot: Panel) -> None:
    """How many laps of draws it takes to break a tie."""
    table = results.ties("depth")
    _bars(plot, table, table.index)


@_chart(
    Message("Lead changes"),
    Message("Changes of lead (per game)"),
    _GAMES,
)
def lead_changes(results: Results, plot: Panel) -> None:
    """How often the lead changes hands in a game."""
    _histogram(plot, results.distribution("lead_changes"))


@_chart(
    Message("Does the player in front win?"),
    Message("Time played (rounds)"),
    _WIN_SHARE,
)
def leader_chances(results: Results, plot: Panel) -> None:
    """The chance that the player in front goes on to win, round by round."""
    ax = plot.ax
    table = results.leader_chances()
    # The last few games say nothing, and would draw the eye most.
    table = table[table["games"] >= _FEWEST_GAMES]
    if table.empty:
        return plot.nothing_to_show(Message("Too few games went on with one player in front."))
    if table["unfinished"].any():
        (dotted,) = ax.plot(table["unfinished"], ":", color=style.ink())
        plot.legend[said("unfinished")] = dotted
    plot.line(table.index, table, marker=".", capsize=0)
    ax.set_ylim(0, 1.02)
    _mark_even_share(results, plot)
    if table.index[-1] > 32:
        ax.set_xscale("log", subs=[])
        ax.xaxis.set_major_formatter("{x:.0f}")
        plot.x_label = said("Time played (rounds, log scale)")


@_chart(Message("Room for play"), _SHARE)
def choices(results: Results, plot: Panel) -> None:
    """How many turns offer a real choice, and how often the last round is played alone."""
    table = _where(results.unfolding(), "measure", "real_choices", "last_round_alone")
    _bars(
        plot,
        table,
        [
            said("turns that offer a real choice"),
            said("short games whose last round is played alone"),
        ],
    )
    plot.caption = said("A real choice is two or more legal moves")


def _games_line(results: Results) -> str:
    games = games_played(results._settings, results._totals)
    line = Message("{games}. Lines show 95% intervals.", games=games)
    return str(sentences(line, WHOLE_MATCHES if results._settings.games_in_match > 1 else None))


@_of_a_run
def overview(results: Results, figure: Figure | None = None) -> Figure:
    """Nine plots on one figure: wins, then length and ties, then how games unfold."""
    figure = figure or style.new_figure(style.grid_size(3))
    style.add_heading(figure, describe_deck(results._settings), _games_line(results))
    endings = eliminations if results.rules.mode == "full" else margins
    panels = (
        win_rates,
        seats,
        strategies_by_seat,
        lengths,
        ties_by_attribute,
        ties,
        endings,
        lead_changes,
        leader_chances,
    )
    across = style.panels_across(figure)
    # Panels of their own, so that one's long labels do not squeeze the whole column.
    parts = figure.subfigures(
        math.ceil(len(panels) / across), across, wspace=0.03, hspace=0.03, squeeze=False
    )
    for draw, part in zip(panels, parts.flat, strict=False):
        draw(results, part.subplots(), lang=language())
    return figure


def stored_figures(results: Results, seconds_per_turn: float) -> Iterator[tuple[str, Any]]:
    """Every figure that suits the run's mode, with its name."""
    results.lengths(seconds_per_turn)  # Refuses a bad pace before anything is drawn.
    yield "overview", overview(results, Figure(style.grid_size(3), layout="constrained"))
    with speaking(results._language):
        footer = _games_line(results)

    def new_axes(rows: int = 0) -> Axes:
        return style.with_footer(style.size_for_rows(rows), footer).subplots()

    endings = [phases, eliminations] if results.rules.mode == "full" else [margins]
    for chart in (
        win_rates,
        seats,
        strategies_by_seat,
        lengths,
        *endings,
        ties,
        tie_depths,
        lead_changes,
        leader_chances,
        choices,
    ):
        yield chart.__name__, chart(results, new_axes()).figure
    yield "minutes", minutes(results, new_axes(), seconds_per_turn).figure
    yield (
        "ties_by_attribute",
        ties_by_attribute(results, new_axes(len(set(results.deck.die)))).figure,
    )
