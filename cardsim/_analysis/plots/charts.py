"""One plot for each summary. Each draws on `ax`, or on new axes, and returns them."""

import contextlib
from collections.abc import Iterator

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator

from cardsim._analysis.plots import style
from cardsim._analysis.plots.fitting import Panel
from cardsim._analysis.plots.style import error_sizes, labelled_bars, nothing_to_show, numbers
from cardsim._analysis.run_tables import RunTables, check_results
from cardsim._common.formatting import percent
from cardsim._common.messages import Message, said
from cardsim._deck_io.intent import SECONDS_PER_TURN

_WIN_SHARE, _GAMES, _SEAT = (
    Message("plot.win_share_axis", "Win share (% of games)"),
    Message("plot.games_axis", "Share of games (%)"),
    Message("plot.seat_axis", "Seat (0 leads first)"),
)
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


@contextlib.contextmanager
def _panel(
    results: RunTables, ax: Axes | None, lang: str | None, *words: Message
) -> Iterator[Panel]:
    """The words are the title and the labels of the axes."""
    with style.language_of(results, lang):
        check_results(results)
        title, x_label, *y_label = map(str, words)
        with style.panel(ax, title, x_label, "".join(y_label)) as plot:
            yield plot


def _caption(results: RunTables, plot: Panel, text: str) -> None:
    if share := results._tally.unfinished.share().value:
        text = said(
            "plot.with_unfinished",
            "{caption}; {share} unfinished",
            caption=text,
            share=percent(share),
        )
    plot.caption.set_text(text)


def _even_share(results: RunTables) -> float:
    return (1 - results._tally.unfinished.share().value) / len(results.strategies)


def _colours(results: RunTables) -> list[str]:
    colours = style.strategy_colours(results.strategies)
    return [colours[label] for label in results.strategies]


def win_rates(results: RunTables, ax: Axes | None = None, *, lang: str | None = None) -> Axes:
    """Each strategy's win share."""
    with _panel(
        results, ax, lang, Message("plot.win_rates", "Wins by strategy"), _WIN_SHARE
    ) as plot:
        labelled_bars(plot, results.win_rates(), results.strategies, _colours(results))
        _caption(
            results,
            plot,
            said(
                "plot.even_share", "An even share is {share}", share=percent(_even_share(results))
            ),
        )
    return plot.ax


def seats(results: RunTables, ax: Axes | None = None, *, lang: str | None = None) -> Axes:
    """Each seat's win share, against an even share."""
    with _panel(
        results, ax, lang, Message("plot.seats", "Wins by seat"), _SEAT, _WIN_SHARE
    ) as plot:
        table = results.win_rates("seat")
        shares, errors, colour = table["win_share"], error_sizes(table), style.lone_colour()
        plot.ax.errorbar(table.index, shares, errors, fmt="o", color=colour, **style.whiskers())
        _seat_axes(results, plot)
    return plot.ax


def _seat_axes(results: RunTables, plot: Panel) -> None:
    ax, players = plot.ax, len(results.strategies)
    ax.axhline(_even_share(results), **style.dashed())
    ax.update_datalim([(-0.4, _even_share(results)), (players - 0.6, _even_share(results))])
    ax.margins(x=0.02, y=0.08)
    numbers(ax.xaxis, are_whole=True)
    numbers(ax.yaxis, are_shares=True)
    _caption(results, plot, said("plot.dashed_even", "Dashed: an even share"))


def strategies_by_seat(
    results: RunTables, ax: Axes | None = None, *, lang: str | None = None
) -> Axes:
    """Each strategy's win share in each seat."""
    with _panel(
        results,
        ax,
        lang,
        Message("plot.strategies_by_seat", "Wins by strategy and seat"),
        _SEAT,
        _WIN_SHARE,
    ) as plot:
        table, labels, handles = results.win_rates("both"), results.strategies, []
        for entry, (label, colour) in enumerate(zip(labels, _colours(results), strict=True)):
            own = _where(table, "strategy", label)
            handles.append(
                plot.ax.errorbar(
                    own.index.get_level_values("seat") + 0.09 * (entry - (len(labels) - 1) / 2),
                    own["win_share"],
                    error_sizes(own),
                    fmt=style.MARKERS[entry] + "-",
                    color=colour,
                    lw=style.line_width(),
                    ms=style.marker_size(5 / 6),
                )
            )
        _seat_axes(results, plot)
        plot.add_legend(handles, labels)
    return plot.ax


def margins(results: RunTables, ax: Axes | None = None, *, lang: str | None = None) -> Axes:
    """By how much each strategy wins, when it does."""
    with _panel(
        results,
        ax,
        lang,
        Message("plot.margins", "Winning margins"),
        Message("plot.margin_axis", "Mean lead over the runner-up (cards)"),
    ) as plot:
        table = results.margins()
        labelled_bars(plot, table, results.strategies, _colours(results), are_shares=False)
        takes_all = results.rules.mode == "full" and results.rules.at_cap == "unfinished"
        _caption(
            results,
            plot,
            str(
                Message("plot.winner_takes_all", "A full game's winner has every card")
                if takes_all
                else Message("plot.wins_alone", "In the games that it wins alone")
            ),
        )
    return plot.ax


def lengths(results: RunTables, ax: Axes | None = None, *, lang: str | None = None) -> Axes:
    """The distribution of game lengths, with its median and 90th percentile."""
    with _panel(
        results,
        ax,
        lang,
        Message("plot.lengths", "Game length"),
        Message("plot.rounds_axis", "Length (rounds)"),
        _GAMES,
    ) as plot:
        ax, rounds, marks = plot.ax, results.summary()["rounds"], {}
        hatched = style.histogram(ax, results.distribution("rounds"))
        for wording, length, fill, layer in (
            (
                Message("plot.median_is", "median {rounds:,.10g}"),
                rounds["median"],
                style.ink(),
                2.3,
            ),
            (
                Message("plot.p90_is", "90th percentile {rounds:,.10g}"),
                rounds["p90"],
                style.paper(),
                2.2,
            ),
        ):
            top = ax.get_xaxis_transform()
            (marks[str(wording.with_values(rounds=length))],) = ax.plot(
                length, 0.94, "v", color=style.ink(), mfc=fill, transform=top, zorder=layer
            )
        marks |= hatched
        plot.add_legend([*marks.values()], [*marks])
    return ax


def minutes(
    results: RunTables,
    ax: Axes | None = None,
    seconds_per_turn: float = SECONDS_PER_TURN,
    *,
    lang: str | None = None,
) -> Axes:
    """How long a game would take people at a table."""
    with _panel(
        results,
        ax,
        lang,
        Message("plot.minutes", "Time at a table"),
        Message("plot.minutes_axis", "Length (minutes)"),
    ) as plot:
        rows = _where(results.lengths(seconds_per_turn), "measure", "minutes")
        labelled_bars(plot, rows, [*map(str, _STATISTICS)], are_shares=False)
        _caption(
            results,
            plot,
            said("plot.pace", "At {seconds:g} seconds a turn", seconds=seconds_per_turn),
        )
    return plot.ax


def _where(table: pd.DataFrame, level: str, *labels: str) -> pd.DataFrame:
    return table[table.index.get_level_values(level).isin(labels)]


def phases(results: RunTables, ax: Axes | None = None, *, lang: str | None = None) -> Axes:
    """The length of the short game and of the full game that follows it."""
    with _panel(
        results,
        ax,
        lang,
        Message("plot.phases", "Length of each phase"),
        Message("plot.rounds_axis", "Length (rounds)"),
    ) as plot:
        if results.rules.mode != "full":
            return nothing_to_show(plot, said("plot.only_full", "Only the full game has this."))
        table = _where(results.lengths(), "measure", "short_rounds", "full_rounds")
        labels = [
            str(phase.with_values(statistic=str(statistic)))
            for phase in (
                Message("plot.short_phase", "short: {statistic}"),
                Message("plot.full_phase", "full: {statistic}"),
            )
            for statistic in _STATISTICS
        ]
        labelled_bars(plot, table, labels, are_shares=False)
        _caption(
            results,
            plot,
            said("plot.full_phase_starts", "The full phase starts when the stock is gone"),
        )
    return plot.ax


def eliminations(results: RunTables, ax: Axes | None = None, *, lang: str | None = None) -> Axes:
    """When players run out of cards in the full game."""
    with _panel(
        results,
        ax,
        lang,
        Message("plot.eliminations", "Eliminations"),
        Message("plot.out_axis", "Median time until out of cards (rounds)"),
    ) as plot:
        table = results.eliminations()
        if table.empty:
            return nothing_to_show(plot, said("plot.only_full", "Only the full game has this."))
        shares = _where(table, "statistic", "share")["value"]
        labels = [
            out
            if share == 1
            else said(
                "plot.out_in_some", "{out}, in {share} of games", out=out, share=percent(share)
            )
            for out, share in zip(map(str, _OUT), shares, strict=False)
        ]
        labelled_bars(plot, _where(table, "statistic", "median"), labels, are_shares=False)
        _caption(results, plot, said("plot.got_that_far", "Among games that got that far"))
    return plot.ax


def ties(results: RunTables, ax: Axes | None = None, *, lang: str | None = None) -> Axes:
    """Tied rounds, ties settled by turn order, drawn games and unfinished games."""
    with _panel(
        results,
        ax,
        lang,
        Message("plot.ties", "Ties and draws"),
        Message("plot.share_axis", "Share (%)"),
    ) as plot:
        labelled_bars(plot, results.ties(), [*map(str, _TIES)])
        plot.caption.set_text(
            said("plot.order_decides", "Turn order decides when no tied player can draw")
        )
    return plot.ax


def ties_by_attribute(
    results: RunTables, ax: Axes | None = None, *, lang: str | None = None
) -> Axes:
    """How often a round ties on each attribute."""
    with _panel(
        results,
        ax,
        lang,
        Message("plot.ties_by_attribute", "Ties by attribute"),
        Message("plot.attribute_ties_axis", "Tied rounds (% of the attribute's rounds)"),
    ) as plot:
        table = results.ties("attribute")
        labelled_bars(plot, table, list(table.index))
        share = percent(results.summary()["tied_round_rate"])
        plot.caption.set_text(said("plot.all_rounds_tie", "{share} of all rounds tie", share=share))
    return plot.ax


def tie_depths(results: RunTables, ax: Axes | None = None, *, lang: str | None = None) -> Axes:
    """How many laps of draws it takes to break a tie."""
    with _panel(
        results,
        ax,
        lang,
        Message("plot.tie_depths", "Tie-break depth"),
        Message("plot.ties_axis", "Share of tied rounds (%)"),
        Message("plot.laps_axis", "Laps of draws"),
    ) as plot:
        table = results.ties("depth")
        if not table["ties"].any():
            return nothing_to_show(plot, said("plot.no_ties", "No round tied."))
        labelled_bars(plot, table, list(table.index))
        share = results.ties()["share"]["settled_by_turn_order"]
        plot.caption.set_text(
            said(
                "plot.order_settles",
                "Turn order settles {share}, for want of cards",
                share=percent(share),
            )
        )
    return plot.ax


def lead_changes(results: RunTables, ax: Axes | None = None, *, lang: str | None = None) -> Axes:
    """How often the lead changes hands in a game."""
    with _panel(
        results,
        ax,
        lang,
        Message("plot.lead_changes", "Lead changes"),
        Message("plot.changes_axis", "Changes of lead (per game)"),
        _GAMES,
    ) as plot:
        if marks := style.histogram(plot.ax, results.distribution("lead_changes")):
            plot.add_legend([*marks.values()], [*marks])
        mean = results.unfolding()["value"]["lead_changes"]
        plot.caption.set_text(said("plot.on_average", "{mean:,.2f} on average", mean=mean))
    return plot.ax


def leader_chances(results: RunTables, ax: Axes | None = None, *, lang: str | None = None) -> Axes:
    """The chance that the player in front goes on to win, round by round."""
    with _panel(
        results,
        ax,
        lang,
        Message("plot.leader_chances", "Does the player in front win?"),
        Message("plot.time_axis", "Time played (rounds)"),
        _WIN_SHARE,
    ) as plot:
        ax, table, colour = plot.ax, results.leader_chances(), style.lone_colour()
        # The last few games say nothing, and would draw the eye most.
        table = table[table["games"] >= _FEWEST_GAMES]
        if table.empty:
            return nothing_to_show(
                plot, said("plot.too_few_led", "Too few games went on with one player in front.")
            )
        rounds = table.index.to_numpy()
        if table["unfinished"].any():
            dotted = ax.plot(rounds, table["unfinished"], ":", color=style.ink())
            plot.add_legend(dotted, [said("plot.unfinished", "unfinished")])
        ax.fill_between(rounds, table["low"], table["high"], color=style.neutral(), alpha=0.5, lw=0)
        ax.errorbar(
            rounds,
            table["win_share"],
            error_sizes(table),
            fmt="o-",
            color=colour,
            ms=style.marker_size(1 / 2),
            lw=style.line_width(),
            elinewidth=style.line_width(1 / 3),
        )
        ax.axhline(_even_share(results), **style.dashed())
        ax.set_ylim(0, 1.02)
        numbers(ax.yaxis, are_shares=True)
        if rounds[-1] > 32:
            ax.set_xscale("log")
            ax.xaxis.set_major_formatter(style.Numbers(are_whole=True))
            ax.xaxis.set_minor_locator(NullLocator())
            ax.set_xlabel(said("plot.log_time_axis", "Time played (rounds, log scale)"))
        else:
            numbers(ax.xaxis, are_whole=True)
        _caption(
            results,
            plot,
            said("plot.games_that_go_on", "In games that go on. Dashed: an even share"),
        )
    return ax


def choices(results: RunTables, ax: Axes | None = None, *, lang: str | None = None) -> Axes:
    """How many turns offer a real choice, and how often the last round is played alone."""
    with _panel(
        results,
        ax,
        lang,
        Message("plot.choices", "Room for play"),
        Message("plot.share_axis", "Share (%)"),
    ) as plot:
        table = _where(results.unfolding(), "measure", "real_choices", "last_round_alone")
        labelled_bars(
            plot,
            table,
            [
                said("plot.real_choices", "turns that offer a real choice"),
                said("plot.last_round_alone", "short games whose last round is played alone"),
            ],
        )
        _caption(
            results, plot, said("plot.what_a_choice_is", "A real choice is two or more legal moves")
        )
    return plot.ax
