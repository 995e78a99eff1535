"""One plot for each summary. Each draws on `ax`, or on new axes, and returns them."""

from collections.abc import Callable, Iterable
from typing import Any, Protocol

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator

from cardsim._analysis.plots import style
from cardsim._analysis.plots.panel import Panel, numbers
from cardsim._analysis.run_tables import RunTables, check_results
from cardsim._common.formatting import figure, percent
from cardsim._common.messages import Message, said
from cardsim._game.intent import SECONDS_PER_TURN

_WIN_SHARE = Message("plot.win_share_axis", "Win share (% of games)")
_GAMES = Message("plot.games_axis", "Share of games (%)")
_SEAT = Message("plot.seat_axis", "Seat (0 leads first)")
_ROUNDS = Message("plot.rounds_axis", "Length (rounds)")
_SHARE = Message("plot.share_axis", "Share (%)")
_ONLY_FULL = Message("plot.only_full", "Only the full game has this.")
_STATISTICS = (
    Message("plot.mean", "mean"),
    Message("plot.median", "median"),
    Message("plot.p90", "90th percentile"),
)
_OUT = (
    Message("plot.first_out", "first out"),
    Message("plot.second_out", "second out"),
    Message("plot.third_out", "third out"),
    Message("plot.fourth_out", "fourth out"),
    Message("plot.fifth_out", "fifth out"),
)
_TIES = (
    Message("plot.rounds_tied", "rounds that tie"),
    Message("plot.ties_by_order", "ties settled by turn order"),
    Message("plot.games_drawn", "games drawn"),
    Message("plot.games_unfinished", "games unfinished"),
)
_FEWEST_GAMES = 20


class Chart(Protocol):
    def __call__(
        self, results: RunTables, ax: Axes | None = None, *, lang: str | None = None
    ) -> Axes: ...


def _chart(*words: Message) -> Callable[[Callable[[RunTables, Panel], None]], Chart]:
    """Makes a public function of one that draws on a panel. The words are its title and labels."""

    def public(draw: Callable[[RunTables, Panel], None]) -> Chart:
        def chart(results: RunTables, ax: Axes | None = None, *, lang: str | None = None) -> Axes:
            with style.language_of(results, lang):
                check_results(results)
                with Panel(ax, *words) as plot:
                    draw(results, plot)
                    plot.unfinished = results._totals.ratio("unfinished").value
            return plot.ax

        # Not `functools.wraps`, which would have help show the signature of `draw`.
        chart.__name__ = chart.__qualname__ = draw.__name__
        chart.__doc__ = draw.__doc__
        return chart

    return public


def _even_share(results: RunTables) -> float:
    return (1 - results._totals.ratio("unfinished").value) / len(results.strategies)


def _bars(
    plot: Panel,
    table: pd.DataFrame,
    names: Iterable[object],
    are_shares: bool = True,
    are_strategies: bool = False,
) -> None:
    """A horizontal bar for each row, with its interval and its value."""
    values, texts = table.iloc[:, 0].to_numpy(float), []
    is_wide = plot.width > 40 * style.font_size()
    for value, high in zip(values, table["high"], strict=True):
        text = percent(value) if are_shares else figure(value, "count", decimals=1)
        if np.isnan(value):
            text = said("plot.no_value", "none")
        elif np.isinf(high):
            text += " " + (said("plot.open_ended", "(open-ended)") if is_wide else "→")
        texts.append(text)
    labels = [*map(str, names)]
    colours = [*style.strategy_colours(labels).values()] if are_strategies else style.neutral()
    plot.ax.barh(range(len(table)), np.nan_to_num(values), 0.62, color=colours)
    plot.rows(labels, table, texts)
    if not table["high"].any():
        plot.ax.update_datalim([(1, 0)])
    numbers(plot.ax.xaxis, are_shares=are_shares)


def _histogram(plot: Panel, table: pd.DataFrame) -> None:
    """A table from `Results.distribution`, with the unfinished games hatched."""
    ax, shares, unfinished = plot.ax, table["share"], table["unfinished"]
    starts, ends = np.array(table.index.tolist()).T
    middles, widths = (starts + ends) / 2, ends - starts + 1
    edges = np.append(starts, ends[-1] + 1) - 0.5
    ax.stairs(shares, edges, fill=True, color=style.neutral())
    ax.vlines(edges, 0, shares.max(), color=style.paper(), linewidth=style.line_width() * 0.75)
    if unfinished.any():
        # At full width, since the last range may hold nothing but the cap itself.
        plot.legend[said("plot.unfinished", "unfinished")] = ax.bar(
            middles,
            unfinished,
            widths.max(),
            shares - unfinished,
            linewidth=0,
            zorder=2.1,
            facecolor=style.paper(),
            edgecolor=style.faint(),
            hatch="////",
        )
    plot.estimates(middles[shares > 0], table[shares > 0], capsize=0, zorder=3)
    ax.margins(x=0.02, y=0.18)
    numbers(ax.yaxis, are_shares=True)
    numbers(ax.xaxis, are_whole=True)


@_chart(Message("plot.win_rates", "Wins by strategy"), _WIN_SHARE)
def win_rates(results: RunTables, plot: Panel) -> None:
    """Each strategy's win share."""
    _bars(plot, results.win_rates(), results.strategies, are_strategies=True)
    plot.caption = said(
        "plot.even_share", "An even share is {share}", share=percent(_even_share(results))
    )


@_chart(Message("plot.seats", "Wins by seat"), _SEAT, _WIN_SHARE)
def seats(results: RunTables, plot: Panel) -> None:
    """Each seat's win share, against an even share."""
    table = results.win_rates("seat")
    plot.line(table.index, table, linestyle="none")
    _seat_axes(results, plot)


def _seat_axes(results: RunTables, plot: Panel) -> None:
    ax, even_share = plot.ax, _even_share(results)
    ax.axhline(even_share, **style.dashed())
    ax.update_datalim([(-0.4, even_share), (len(results.strategies) - 0.6, even_share)])
    ax.margins(x=0.02, y=0.08)
    numbers(ax.xaxis, are_whole=True)
    numbers(ax.yaxis, are_shares=True)
    plot.caption = said("plot.dashed_even", "Dashed: an even share")


@_chart(Message("plot.strategies_by_seat", "Wins by strategy and seat"), _SEAT, _WIN_SHARE)
def strategies_by_seat(results: RunTables, plot: Panel) -> None:
    """Each strategy's win share in each seat."""
    table, colours = results.win_rates("both"), style.strategy_colours(results.strategies)
    for entry, label in enumerate(colours):
        own = _where(table, "strategy", label)
        nudge = 0.09 * (entry - (len(colours) - 1) / 2)  # Keeps the intervals apart.
        places = own.index.get_level_values("seat") + nudge
        plot.legend[label] = plot.line(places, own, colours[label], capsize=0)
    _seat_axes(results, plot)


@_chart(
    Message("plot.margins", "Winning margins"),
    Message("plot.margin_axis", "Mean lead over the runner-up (cards)"),
)
def margins(results: RunTables, plot: Panel) -> None:
    """By how much each strategy wins, when it does."""
    _bars(plot, results.margins(), results.strategies, are_shares=False, are_strategies=True)
    if results.rules.mode == "full" and results.rules.at_cap == "unfinished":
        plot.caption = said("plot.winner_takes_all", "A full game's winner has every card")
    else:
        plot.caption = said("plot.wins_alone", "In the games that it wins alone")


@_chart(Message("plot.lengths", "Game length"), _ROUNDS, _GAMES)
def lengths(results: RunTables, plot: Panel) -> None:
    """The distribution of game lengths, with its median and 90th percentile."""
    ax, rounds = plot.ax, results.summary()["rounds"]
    median = said("plot.median_is", "median {rounds:,.10g}", rounds=rounds["median"])
    p90 = said("plot.p90_is", "90th percentile {rounds:,.10g}", rounds=rounds["p90"])
    mark: dict[str, Any] = {"color": style.ink(), "transform": ax.get_xaxis_transform()}
    (plot.legend[median],) = ax.plot(rounds["median"], 0.94, "v", zorder=2.3, **mark)
    (plot.legend[p90],) = ax.plot(rounds["p90"], 0.94, "v", mfc=style.paper(), zorder=2.2, **mark)
    _histogram(plot, results.distribution("rounds"))


def minutes(
    results: RunTables,
    ax: Axes | None = None,
    seconds_per_turn: float = SECONDS_PER_TURN,
    *,
    lang: str | None = None,
) -> Axes:
    """How long a game would take people at a table."""

    @_chart(
        Message("plot.minutes", "Time at a table"), Message("plot.minutes_axis", "Length (minutes)")
    )
    def at_this_pace(results: RunTables, plot: Panel) -> None:
        rows = _where(results.lengths(seconds_per_turn), "measure", "minutes")
        _bars(plot, rows, _STATISTICS, are_shares=False)
        plot.caption = said("plot.pace", "At {seconds:g} seconds a turn", seconds=seconds_per_turn)

    return at_this_pace(results, ax, lang=lang)


def _where(table: pd.DataFrame, level: str, *labels: str) -> pd.DataFrame:
    return table[table.index.get_level_values(level).isin(labels)]


@_chart(Message("plot.phases", "Length of each phase"), _ROUNDS)
def phases(results: RunTables, plot: Panel) -> None:
    """The length of the short game and of the full game that follows it."""
    if results.rules.mode != "full":
        return plot.nothing_to_show(_ONLY_FULL)
    table = _where(results.lengths(), "measure", "short_rounds", "full_rounds")
    labels = [
        phase.with_values(statistic=statistic)
        for phase in (
            Message("plot.short_phase", "short: {statistic}"),
            Message("plot.full_phase", "full: {statistic}"),
        )
        for statistic in _STATISTICS
    ]
    _bars(plot, table, labels, are_shares=False)
    plot.caption = said("plot.full_phase_starts", "The full phase starts when the stock is gone")


@_chart(
    Message("plot.eliminations", "Eliminations"),
    Message("plot.out_axis", "Median time until out of cards (rounds)"),
)
def eliminations(results: RunTables, plot: Panel) -> None:
    """When players run out of cards in the full game."""
    table = results.eliminations()
    if table.empty:
        return plot.nothing_to_show(_ONLY_FULL)
    shares = _where(table, "statistic", "share")["value"]
    labels = []
    for out, share in zip(_OUT, shares, strict=False):
        if share < 1:
            out = Message(
                "plot.out_in_some", "{out}, in {share} of games", out=out, share=percent(share)
            )
        labels.append(out)
    _bars(plot, _where(table, "statistic", "median"), labels, are_shares=False)
    plot.caption = said("plot.got_that_far", "Among games that got that far")


@_chart(Message("plot.ties", "Ties and draws"), _SHARE)
def ties(results: RunTables, plot: Panel) -> None:
    """Tied rounds, ties settled by turn order, drawn games and unfinished games."""
    _bars(plot, results.ties(), _TIES)
    plot.caption = said("plot.order_decides", "Turn order decides when no tied player can draw")


@_chart(
    Message("plot.ties_by_attribute", "Ties by attribute"),
    Message("plot.attribute_ties_axis", "Tied rounds (% of the attribute's rounds)"),
)
def ties_by_attribute(results: RunTables, plot: Panel) -> None:
    """How often a round ties on each attribute."""
    table = results.ties("attribute")
    _bars(plot, table, table.index)
    share = percent(results.summary()["tied_round_rate"])
    plot.caption = said("plot.all_rounds_tie", "{share} of all rounds tie", share=share)


@_chart(
    Message("plot.tie_depths", "Tie-break depth"),
    Message("plot.ties_axis", "Share of tied rounds (%)"),
    Message("plot.laps_axis", "Laps of draws"),
)
def tie_depths(results: RunTables, plot: Panel) -> None:
    """How many laps of draws it takes to break a tie."""
    table = results.ties("depth")
    if not table["ties"].any():
        return plot.nothing_to_show(Message("plot.no_ties", "No round tied."))
    _bars(plot, table, table.index)
    share = results.ties()["share"]["settled_by_turn_order"]
    plot.caption = said(
        "plot.order_settles",
        "Turn order settles {share}, for want of cards",
        share=percent(share),
    )


@_chart(
    Message("plot.lead_changes", "Lead changes"),
    Message("plot.changes_axis", "Changes of lead (per game)"),
    _GAMES,
)
def lead_changes(results: RunTables, plot: Panel) -> None:
    """How often the lead changes hands in a game."""
    _histogram(plot, results.distribution("lead_changes"))
    mean = results.unfolding()["value"]["lead_changes"]
    plot.caption = said("plot.on_average", "{mean:,.2f} on average", mean=mean)


@_chart(
    Message("plot.leader_chances", "Does the player in front win?"),
    Message("plot.time_axis", "Time played (rounds)"),
    _WIN_SHARE,
)
def leader_chances(results: RunTables, plot: Panel) -> None:
    """The chance that the player in front goes on to win, round by round."""
    ax, table = plot.ax, results.leader_chances()
    # The last few games say nothing, and would draw the eye most.
    table = table[table["games"] >= _FEWEST_GAMES]
    if table.empty:
        return plot.nothing_to_show(
            Message("plot.too_few_led", "Too few games went on with one player in front.")
        )
    rounds = table.index.to_numpy()
    if table["unfinished"].any():
        (dotted,) = ax.plot(rounds, table["unfinished"], ":", color=style.ink())
        plot.legend[said("plot.unfinished", "unfinished")] = dotted
    ax.fill_between(rounds, table["low"], table["high"], color=style.neutral(), alpha=0.5, lw=0)
    plot.line(rounds, table, marker=".", capsize=0)
    ax.axhline(_even_share(results), **style.dashed())
    ax.set_ylim(0, 1.02)
    numbers(ax.yaxis, are_shares=True)
    if rounds[-1] > 32:
        ax.set_xscale("log")
        ax.xaxis.set(major_formatter="{x:.0f}", minor_locator=NullLocator())
        plot.x_label = said("plot.log_time_axis", "Time played (rounds, log scale)")
    else:
        numbers(ax.xaxis, are_whole=True)
    plot.caption = said("plot.games_that_go_on", "In games that go on. Dashed: an even share")


@_chart(Message("plot.choices", "Room for play"), _SHARE)
def choices(results: RunTables, plot: Panel) -> None:
    """How many turns offer a real choice, and how often the last round is played alone."""
    table = _where(results.unfolding(), "measure", "real_choices", "last_round_alone")
    _bars(
        plot,
        table,
        [
            said("plot.real_choices", "turns that offer a real choice"),
            said("plot.last_round_alone", "short games whose last round is played alone"),
        ],
    )
    plot.caption = said("plot.what_a_choice_is", "A real choice is two or more legal moves")
