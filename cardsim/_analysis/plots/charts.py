"""One plot for each summary. Each draws on `ax`, or on new axes, and returns them."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator, StrMethodFormatter

from cardsim._analysis.plots.style import (
    AS_TYPED,
    FAINT,
    INK,
    MARKERS,
    NEUTRAL,
    as_percent,
    begin,
    caption,
    error_sizes,
    fitted_apart,
    histogram,
    labelled_bars,
    nothing_to_show,
    strategy_colours,
    whole_numbers,
    with_unfinished,
)
from cardsim._analysis.run_tables import RunTables
from cardsim._common.formatting import percent
from cardsim._deck_io.intent import SECONDS_PER_TURN

_WIN_SHARE, _GAMES = "Win share (% of games)", "Share of games (%)"
_ORDINALS = ("first", "second", "third", "fourth", "fifth")
_FEWEST_GAMES = 20
_NO_FULL_GAME = "Only the full game has this."


def _even_share(results: RunTables) -> float:
    return (1 - results._tally.unfinished.share().value) / len(results.strategies)


def _colours(results: RunTables) -> list[str]:
    colours = strategy_colours(results.strategies)
    return [colours[label] for label in results.strategies]


def win_rates(results: RunTables, ax: Axes | None = None) -> Axes:
    """Each strategy's win share."""
    ax = begin(results, ax, "Wins by strategy", _WIN_SHARE)
    labelled_bars(ax, results.win_rates(), results.strategies, _colours(results))
    caption(ax, with_unfinished(results, f"An even share is {percent(_even_share(results))}"))
    return ax


def seats(results: RunTables, ax: Axes | None = None) -> Axes:
    """Each seat's win share, against an even share."""
    ax = begin(results, ax, "Wins by seat", "Seat (0 leads first)", _WIN_SHARE)
    table = results.win_rates("seat")
    ax.errorbar(table.index, table["win_share"], error_sizes(table), fmt="o", color=INK, capsize=3)
    _seat_axes(results, ax)
    return ax


def _seat_axes(results: RunTables, ax: Axes) -> None:
    players = len(results.strategies)
    ax.axhline(_even_share(results), color=FAINT, linestyle="--", linewidth=1)
    ax.update_datalim([(-0.4, _even_share(results)), (players - 0.6, _even_share(results))])
    ax.margins(x=0.02, y=0.08)
    whole_numbers(ax.xaxis)
    as_percent(ax.yaxis)
    caption(ax, with_unfinished(results, "Dashed: an even share"))


def strategies_by_seat(results: RunTables, ax: Axes | None = None) -> Axes:
    """Each strategy's win share in each seat."""
    ax = begin(results, ax, "Wins by strategy and seat", "Seat (0 leads first)", _WIN_SHARE)
    table, labels, handles = results.win_rates("both"), results.strategies, []
    for entry, (label, colour) in enumerate(zip(labels, _colours(results), strict=True)):
        own = table[table.index.get_level_values("strategy") == label]
        places = own.index.get_level_values("seat") + 0.09 * (entry - (len(labels) - 1) / 2)
        shares, errors, line = own["win_share"], error_sizes(own), MARKERS[entry] + "-"
        handles.append(ax.errorbar(places, shares, errors, fmt=line, color=colour, lw=1, ms=5))
    _seat_axes(results, ax)
    legend = ax.legend(
        handles, [""] * len(labels), loc="center left", bbox_to_anchor=(1, 0.5), frameon=False
    )
    for text, label in zip(legend.get_texts(), fitted_apart(labels, 14, 3), strict=True):
        text.set(text=label, size=8, **AS_TYPED)
    return ax


def margins(results: RunTables, ax: Axes | None = None) -> Axes:
    """By how much each strategy wins, when it does."""
    ax = begin(results, ax, "Winning margins", "Mean lead over the runner-up (cards)")
    labelled_bars(ax, results.margins(), results.strategies, _colours(results), are_shares=False)
    takes_all = results.rules.mode == "full" and results.rules.at_cap == "unfinished"
    text = "A full game's winner has every card" if takes_all else "In the games that it wins alone"
    caption(ax, with_unfinished(results, text))
    return ax


def lengths(results: RunTables, ax: Axes | None = None) -> Axes:
    """The distribution of game lengths, with its median and 90th percentile."""
    ax = begin(results, ax, "Game length", "Length (rounds)", _GAMES)
    histogram(ax, results.distribution("rounds"))
    rounds = results.summary()["rounds"]
    median, p90 = rounds["median"], rounds["p90"]
    for length, fill in ((p90, "white"), (median, INK)):
        ax.plot(
            length, 0.96, "v", color=INK, markerfacecolor=fill, transform=ax.get_xaxis_transform()
        )
    caption(ax, f"▼ median {median:,.10g}   ▽ 90th percentile {p90:,.10g}")
    return ax


def minutes(
    results: RunTables, ax: Axes | None = None, seconds_per_turn: float = SECONDS_PER_TURN
) -> Axes:
    """How long a game would take people at a table."""
    ax = begin(results, ax, "Time at a table", "Length (minutes)")
    table = results.lengths(seconds_per_turn)
    rows = _where(table, "measure", "minutes")
    labelled_bars(ax, rows, ["mean", "median", "90th percentile"], are_shares=False)
    caption(ax, with_unfinished(results, f"At {seconds_per_turn:g} seconds a turn"))
    return ax


def _where(table: pd.DataFrame, level: str, *labels: str) -> pd.DataFrame:
    return table[table.index.get_level_values(level).isin(labels)]


def phases(results: RunTables, ax: Axes | None = None) -> Axes:
    """The length of the short game and of the full game that follows it."""
    ax = begin(results, ax, "Length of each phase", "Length (rounds)")
    if results.rules.mode != "full":
        return nothing_to_show(ax, _NO_FULL_GAME)
    table = _where(results.lengths(), "measure", "short_rounds", "full_rounds")
    statistics = ("mean", "median", "90th percentile")
    labels = [f"{phase}: {statistic}" for phase in ("short", "full") for statistic in statistics]
    labelled_bars(ax, table, labels, are_shares=False)
    caption(ax, with_unfinished(results, "The full phase starts when the stock is gone"))
    return ax


def eliminations(results: RunTables, ax: Axes | None = None) -> Axes:
    """When players run out of cards in the full game."""
    ax = begin(results, ax, "Eliminations", "Median time until out of cards (rounds)")
    table = results.eliminations()
    if table.empty:
        return nothing_to_show(ax, _NO_FULL_GAME)
    shares = _where(table, "statistic", "share")["value"]
    labels = [
        f"{ordinal} out" + ("" if share == 1 else f", in {percent(share)} of games")
        for ordinal, share in zip(_ORDINALS, shares, strict=False)
    ]
    labelled_bars(ax, _where(table, "statistic", "median"), labels, are_shares=False)
    caption(ax, with_unfinished(results, "Among games that got that far"))
    return ax


def ties(results: RunTables, ax: Axes | None = None) -> Axes:
    """Tied rounds, ties settled by turn order, drawn games and unfinished games."""
    ax = begin(results, ax, "Ties and draws", "Share (%)")
    labels = ["rounds that tie", "ties settled by turn order", "games drawn", "games unfinished"]
    labelled_bars(ax, results.ties(), labels)
    caption(ax, "Turn order decides when no tied player can draw")
    return ax


def ties_by_attribute(results: RunTables, ax: Axes | None = None) -> Axes:
    """How often a round ties on each attribute."""
    ax = begin(results, ax, "Ties by attribute", "Tied rounds (% of the attribute's rounds)")
    table = results.ties("attribute")
    labelled_bars(ax, table, list(table.index))
    caption(ax, f"{percent(results.summary()['tied_round_rate'])} of all rounds tie")
    return ax


def tie_depths(results: RunTables, ax: Axes | None = None) -> Axes:
    """How many laps of draws it takes to break a tie."""
    ax = begin(results, ax, "Tie-break depth", "Share of tied rounds (%)", "Laps of draws")
    table = results.ties("depth")
    if not table["ties"].any():
        return nothing_to_show(ax, "No round tied.")
    labelled_bars(ax, table, list(table.index))
    share = results.ties()["share"]["settled_by_turn_order"]
    caption(ax, f"Turn order settles {percent(share)}, for want of cards")
    return ax


def lead_changes(results: RunTables, ax: Axes | None = None) -> Axes:
    """How often the lead changes hands in a game."""
    ax = begin(results, ax, "Lead changes", "Changes of lead (per game)", _GAMES)
    histogram(ax, results.distribution("lead_changes"))
    caption(ax, f"{results.unfolding()['value']['lead_changes']:,.2f} on average")
    return ax


def leader_chances(results: RunTables, ax: Axes | None = None) -> Axes:
    """The chance that the player in front goes on to win, round by round."""
    ax = begin(results, ax, "Does the player in front win?", "Time played (rounds)", _WIN_SHARE)
    table = results.leader_chances()
    # The last few games say nothing, and would draw the eye most.
    table = table[table["games"] >= _FEWEST_GAMES]
    if table.empty:
        return nothing_to_show(ax, "Too few games went on\nwith one player in front.")
    rounds = table.index.to_numpy()
    if table["unfinished"].any():
        ax.plot(rounds, table["unfinished"], ":", color=INK, label="unfinished")
        ax.legend(loc="upper left", frameon=False)
    ax.fill_between(rounds, table["low"], table["high"], color=NEUTRAL, alpha=0.5, linewidth=0)
    ax.errorbar(
        rounds,
        table["win_share"],
        error_sizes(table),
        fmt="o-",
        color=INK,
        ms=3,
        lw=1,
        elinewidth=0.5,
    )
    ax.axhline(_even_share(results), color=FAINT, linestyle="--", linewidth=1)
    ax.set_ylim(0, 1.02)
    as_percent(ax.yaxis)
    if rounds[-1] > 32:
        ax.set_xscale("log")
        ax.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
        ax.xaxis.set_minor_locator(NullLocator())
        ax.set_xlabel("Time played (rounds, log scale)")
    else:
        whole_numbers(ax.xaxis)
    caption(ax, with_unfinished(results, "In games that go on. Dashed: an even share"))
    return ax


def choices(results: RunTables, ax: Axes | None = None) -> Axes:
    """How many turns offer a real choice, and how often the last round is played alone."""
    ax = begin(results, ax, "Room for play", "Share (%)")
    table = _where(results.unfolding(), "measure", "real_choices", "last_round_alone")
    labelled_bars(
        ax,
        table,
        ["turns that offer a real choice", "short games whose last round is played alone"],
    )
    caption(ax, with_unfinished(results, "A real choice is two or more legal moves"))
    return ax
