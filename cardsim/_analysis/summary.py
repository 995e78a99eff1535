"""The short account of a run: as plain data, and as a document."""

from collections.abc import Sequence
from typing import Any

from cardsim._common.formatting import Quantity, decimals_to_part, percent
from cardsim._common.messages import Message, Words
from cardsim._common.version import __version__
from cardsim._document.blocks import Block, Facts, Row, Table, interval_cell
from cardsim._game.deck import intent_of
from cardsim._measure.estimates import Estimate
from cardsim._measure.metrics import DRAWN_GAMES, TIED_ROUNDS
from cardsim._measure.totals import Totals, quantile
from cardsim._running.plan import Settings, describe_deck


def _win_shares(totals: Totals, of: str) -> list[Estimate]:
    return [ratio.share() for ratio in totals.ratios(of)]


def _rounds(totals: Totals) -> dict[str, float]:
    lengths = totals.others["lengths"]
    return {
        "mean": totals.ratio("tied_rounds").whole / totals.games,
        "median": quantile(lengths, 0.5),
        "p90": quantile(lengths, 0.9),
        "max": max(lengths),
    }


def summary_data(settings: Settings, totals: Totals) -> dict[str, Any]:
    entrants = zip(settings.names, settings.labels, _win_shares(totals, "strategies"), strict=True)
    return {
        "games": totals.games,
        "deals": totals.deals,
        "seed": settings.seed,
        "strategies": [
            {"name": name, "label": label, **wins.data("win_share")}
            for name, label, wins in entrants
        ],
        "seats": [wins.data("win_share") for wins in _win_shares(totals, "seats")],
        "rounds": _rounds(totals),
        "tied_round_rate": totals.ratio("tied_rounds").value,
        "drawn_rate": totals.ratio("drawn_games").value,
        "unfinished_rate": totals.ratio("unfinished").value,
        "turns": totals.others["turns"],
        "decisions": totals.others["decisions"],
        "deck": {"name": settings.deck.name, "cards": len(settings.deck)},
        "rules": dict(vars(settings.rules)),
        "seating": settings.seats,
        "cardsim": __version__,
    }


def heading(settings: Settings, totals: Totals) -> list[Message]:
    played = Message("run.seats_fixed", "{games} on {deals}, seats fixed, seed {seed}")
    if settings.seats == "rotate":
        played = Message("run.seats_rotated", "{games} on {deals}, seats rotated, seed {seed}")
    games = Message("run.games", "{count:,} game", "{count:,} games", count=totals.games)
    deals = Message("run.deals", "{count:,} deal", "{count:,} deals", count=totals.deals)
    return [
        played.with_values(games=games, deals=deals, seed=settings.seed),
        describe_deck(settings),
    ]


def summary_document(settings: Settings, totals: Totals) -> list[Block]:
    by_strategy, by_seat = _win_shares(totals, "strategies"), _win_shares(totals, "seats")
    decimals = decimals_to_part(min(wins.high - wins.low for wins in by_strategy + by_seat))

    def win_table(title: Message, labels: Sequence[Words], shares: list[Estimate]) -> Table:
        figures = [Quantity(wins, "share", decimals=decimals) for wins in shares]
        rows: list[Row] = [
            {
                title: label,
                Message("column.win_share", "Win share"): figure,
                Message("column.interval", "95% interval"): interval_cell(figure),
            }
            for label, figure in zip(labels, figures, strict=True)
        ]
        return Table(rows)

    first_seat = Message("run.first_seat", "0 (leads first)")
    seats: list[Words] = [first_seat, *map(str, range(1, settings.players))]
    return [
        heading(settings, totals),
        win_table(Message("column.strategy", "Strategy"), settings.labels, by_strategy),
        win_table(Message("column.seat", "Seat"), seats, by_seat),
        _facts(settings, totals),
    ]


def _facts(settings: Settings, totals: Totals) -> Facts:
    pace, unfinished = intent_of(settings.deck).pace, totals.ratio("unfinished")
    stopped = Message("run.share_of_games", "{share} of games")
    if unfinished.part:
        stopped = Message(
            "run.some_unfinished", "{share} of games ({count:,} reached max_rounds={limit})"
        )
    return Facts(
        {
            Message("column.game_length", "Game length"): Message(
                "run.length",
                "{mean:,.1f} rounds on average; median {median:,.10g}, 90th percentile "
                "{p90:,.10g}, longest {max:,}",
                **_rounds(totals),
            ),
            Message("column.at_a_table", "At a table"): Message(
                "run.minutes",
                "{minutes:,.1f} minutes on average, at {seconds:g} seconds a turn",
                minutes=totals.others["turns"] / totals.games * pace / 60,
                seconds=pace,
            ),
            TIED_ROUNDS.label: Message(
                "run.share_of_rounds",
                "{share} of rounds",
                share=percent(totals.ratio("tied_rounds").value),
            ),
            DRAWN_GAMES.label: Message(
                "run.drawn",
                "{share} of games, whose winners share the win",
                share=percent(totals.ratio("drawn_games").value),
            ),
            Message("column.unfinished", "Unfinished"): stopped.with_values(
                share=percent(unfinished.value),
                count=unfinished.part,
                limit=settings.rules.max_rounds,
            ),
        }
    )
