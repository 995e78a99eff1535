"""The short account of a run: as plain data, and as text."""

import html
from typing import Any, NamedTuple

from cardsim._analysis.statistics.ratios import Ratio
from cardsim._analysis.statistics.tally import Tally, quantile
from cardsim._common.blocks import html_row
from cardsim._common.formatting import decimals_to_part, interval, percent
from cardsim._common.messages import Message, said
from cardsim._common.text import aligned, printable
from cardsim._common.version import __version__
from cardsim._deck_io.intent import intent_of
from cardsim._running.plan import Settings, describe_deck


def summary_data(settings: Settings, tally: Tally) -> dict[str, Any]:
    def win_share(ratio: Ratio) -> dict[str, float]:
        return dict(zip(("win_share", "low", "high"), ratio.share(), strict=True))

    names = settings.names
    return {
        "games": tally.games,
        "deals": tally.drawn.deals,
        "seed": settings.seed,
        "strategies": [
            {"name": name, "label": label, **win_share(ratio)}
            for name, label, ratio in zip(names, settings.labels, tally.strategies, strict=True)
        ],
        "seats": [win_share(ratio) for ratio in tally.seats],
        "rounds": {
            "mean": tally.tied_rounds.whole / tally.games,
            "median": quantile(tally.lengths, 0.5),
            "p90": quantile(tally.lengths, 0.9),
            "max": max(tally.lengths),
        },
        "tied_round_rate": tally.tied_rounds.share().value,
        "drawn_rate": tally.drawn.share().value,
        "unfinished_rate": tally.unfinished.share().value,
        "turns": tally.turns,
        "decisions": tally.decisions,
        "deck": {"name": settings.deck.name, "cards": len(settings.deck)},
        "rules": dict(vars(settings.rules)),
        "seating": settings.seats,
        "cardsim": __version__,
    }


class _Summary(NamedTuple):
    heading: list[str]
    tables: list[list[list[str]]]  # Each starts with its header.
    facts: list[list[str]]


def heading(settings: Settings, tally: Tally) -> list[str]:
    games = Message("run.games", "{count:,} game", "{count:,} games", count=tally.games)
    deals = Message("run.deals", "{count:,} deal", "{count:,} deals", count=tally.drawn.deals)
    wording = (
        Message("run.seats_rotated", "{games} on {deals}, seats rotated, seed {seed}")
        if settings.seats == "rotate"
        else Message("run.seats_fixed", "{games} on {deals}, seats fixed, seed {seed}")
    )
    played = str(wording.with_values(games=games, deals=deals, seed=settings.seed))
    return [played, printable(str(describe_deck(settings)))]


def _summary(settings: Settings, tally: Tally) -> _Summary:
    data = summary_data(settings, tally)
    narrowest = min(each["high"] - each["low"] for each in (*data["strategies"], *data["seats"]))
    decimals = decimals_to_part(narrowest)

    def row(label: str, each: dict[str, float]) -> list[str]:
        share = each["win_share"], each["low"], each["high"]
        return [label, percent(share[0], decimals), interval(share, "share", decimals=decimals)]

    strategies = [row(each["label"], each) for each in data["strategies"]]
    seats = [
        row(str(n or said("run.first_seat", "0 (leads first)")), each)
        for n, each in enumerate(data["seats"])
    ]
    header = [said("column.win_share", "Win share"), said("column.interval", "95% interval")]
    pace = intent_of(settings.deck).pace
    minutes = tally.turns / tally.games * pace / 60
    unfinished = str(
        (
            Message(
                "run.some_unfinished", "{share} of games ({count:,} reached max_rounds={limit})"
            )
            if tally.unfinished.part
            else Message("run.share_of_games", "{share} of games")
        ).with_values(
            share=percent(data["unfinished_rate"]),
            count=tally.unfinished.part,
            limit=settings.rules.max_rounds,
        )
    )
    facts = {
        Message("column.game_length", "Game length"): said(
            "run.length",
            "{mean:,.1f} rounds on average; median {median:,.10g}, 90th percentile {p90:,.10g}, "
            "longest {max:,}",
            **data["rounds"],
        ),
        Message("column.at_a_table", "At a table"): said(
            "run.minutes",
            "{minutes:,.1f} minutes on average, at {seconds:g} seconds a turn",
            minutes=minutes,
            seconds=pace,
        ),
        Message("design.tied_rounds", "Tied rounds"): said(
            "run.share_of_rounds", "{share} of rounds", share=percent(data["tied_round_rate"])
        ),
        Message("design.drawn_games", "Drawn games"): said(
            "run.drawn",
            "{share} of games, whose winners share the win",
            share=percent(data["drawn_rate"]),
        ),
        Message("column.unfinished", "Unfinished"): unfinished,
    }
    tables = [
        [[said("column.strategy", "Strategy"), *header], *strategies],
        [[said("column.seat", "Seat"), *header], *seats],
    ]
    return _Summary(heading(settings, tally), tables, [[str(n), facts[n]] for n in facts])


def summary_text(settings: Settings, tally: Tally) -> str:
    title, (strategies, seats), facts = _summary(settings, tally)
    shares = aligned([*strategies, ["", "", ""], *seats], right={1, 2})
    return "\n".join([*title, "", *shares, "", *aligned(facts)])


def summary_html(settings: Settings, tally: Tally) -> str:
    title, tables, facts = _summary(settings, tally)

    def row(cells: list[str], tag: str = "td", numbers: bool = True) -> str:
        return html_row(cells, tag, range(1, len(cells)) if numbers else ())

    shares = "".join(row(header, "th") + "".join(map(row, rows)) for header, *rows in tables)
    # The classes stop a notebook from reading dollar signs in names as mathematics.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore"><p>{"<br>".join(map(html.escape, title))}</p>'
        f'<table style="margin-left: 0">{shares}</table><table style="margin-left: 0">'
        f"{''.join(row(fact, numbers=False) for fact in facts)}</table></div>"
    )
