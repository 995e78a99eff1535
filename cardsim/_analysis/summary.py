"""The short account of a run: as plain data, and as text."""

import html
from typing import Any, NamedTuple

from cardsim._analysis.statistics.ratios import Ratio
from cardsim._analysis.statistics.tally import Tally, quantile
from cardsim._common.blocks import html_row
from cardsim._common.formatting import decimals_to_part, interval, percent
from cardsim._common.text import aligned, counted, printable
from cardsim._common.version import __version__
from cardsim._deck_io.intent import intent_of
from cardsim._game.rules import describe_rules
from cardsim._running.plan import Settings

# An assumed pace for people at a table, with rolling and drawing included.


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
    seats = "seats rotated" if settings.seats == "rotate" else "seats fixed"
    deck, deals = settings.deck, counted(tally.drawn.deals, "deal")
    return [
        f"{counted(tally.games, 'game')} on {deals}, {seats}, seed {settings.seed}",
        f"{printable(deck.name)} ({len(deck):,} cards), {describe_rules(settings.rules)}",
    ]


def _summary(settings: Settings, tally: Tally) -> _Summary:
    data = summary_data(settings, tally)
    narrowest = min(each["high"] - each["low"] for each in (*data["strategies"], *data["seats"]))
    decimals = decimals_to_part(narrowest)

    def row(label: str, each: dict[str, float]) -> list[str]:
        share = each["win_share"], each["low"], each["high"]
        return [label, percent(share[0], decimals), interval(share, "share", decimals=decimals)]

    strategies = [row(each["label"], each) for each in data["strategies"]]
    seats = [row(str(seat or "0 (leads first)"), each) for seat, each in enumerate(data["seats"])]
    header = ["Win share", "95% interval"]

    rounds = data["rounds"]
    length = (
        f"{rounds['mean']:,.1f} rounds on average; median {rounds['median']:,.10g}, "
        f"90th percentile {rounds['p90']:,.10g}, longest {rounds['max']:,}"
    )
    pace = intent_of(settings.deck).pace
    minutes = tally.turns / tally.games * pace / 60
    unfinished = f"{percent(data['unfinished_rate'])} of games"
    if tally.unfinished.part:
        unfinished += f" ({tally.unfinished.part:,} reached max_rounds={settings.rules.max_rounds})"
    facts = [
        ["Game length", length],
        ["At a table", f"{minutes:,.1f} minutes on average, at {pace:g} seconds a turn"],
        ["Tied rounds", f"{percent(data['tied_round_rate'])} of rounds"],
        ["Drawn games", f"{percent(data['drawn_rate'])} of games, whose winners share the win"],
        ["Unfinished", unfinished],
    ]
    tables = [[["Strategy", *header], *strategies], [["Seat", *header], *seats]]
    return _Summary(heading(settings, tally), tables, facts)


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
