"""The short account of a run: as plain data, and as a document."""

from cardsim._common import (
    Data,
    Message,
    Quantity,
    Words,
    __version__,
    decimals_to_part,
    percent,
    said,
)
from cardsim._document import Document, Facts, Table, interval_cell
from cardsim._game import intent_of
from cardsim._measure import DRAWN_GAMES, TIED_ROUNDS, Estimate, Totals, quantile
from cardsim._running import Settings, count_of_games, describe_deck


def _rounds(totals: Totals) -> dict[str, float]:
    lengths = totals.others["lengths"]
    return {
        "mean": totals.ratio("tied_rounds").whole / totals.games,  # The whole is all the rounds.
        "median": quantile(lengths, 0.5),
        "p90": quantile(lengths, 0.9),
        "max": max(lengths),
    }


def summary_data(settings: Settings, totals: Totals) -> Data:
    entrants = zip(settings.names, settings.labels, totals.ratios("strategies"), strict=True)
    return {
        "games": totals.games,
        "deals": totals.deals,
        "seed": settings.seed,
        "strategies": [
            {"name": name, "label": label, **wins.share().data("win_share")}
            for name, label, wins in entrants
        ],
        "seats": [wins.share().data("win_share") for wins in totals.ratios("seats")],
        "rounds": _rounds(totals),
        "tied_round_rate": totals.ratio("tied_rounds").value,
        "drawn_rate": totals.ratio("drawn_games").value,
        "unfinished_rate": totals.ratio("unfinished").value,
        "turns": totals.others["turns"],
        "decisions": totals.others["decisions"],
        "deck": {"name": settings.deck.name, "cards": len(settings.deck)},
        "rules": dict(vars(settings.rules)),
        "variant": settings.variant and settings.variant.name,
        "seating": settings.seats,
        "cardsim": __version__,
    }


def win_shares(totals: Totals) -> list[Estimate]:
    """Of each strategy, and then of each seat."""
    return [wins.share() for wins in totals.ratios("strategies") + totals.ratios("seats")]


def games_played(settings: Settings, totals: Totals) -> Message:
    played = Message("{games} on {deals}, seats fixed, seed {seed}")
    if settings.seats == "rotate":
        played = Message("{games} on {deals}, seats rotated, seed {seed}")
    deals = totals.deals * settings.games_in_match
    return played.with_values(
        games=count_of_games(settings, totals.games),
        deals=Message("run.deals", "{count:,} deal", "{count:,} deals", count=deals),
        seed=settings.seed,
    )


def summary_document(settings: Settings, totals: Totals) -> Document:
    shares = win_shares(totals)
    players = settings.players
    decimals = decimals_to_part(min(high - low for _, low, high in shares))
    figures = [Quantity(share, "share", decimals=decimals) for share in shares]
    first_seat = said("0 (leads first)") if settings.begins_as_usual else "0"
    seats = [first_seat, *map(str, range(1, players))]
    # Labels of one width make the two tables line up.
    width = max(map(len, [*settings.labels, *seats]))
    labels = [label.ljust(width) for label in (*settings.labels, *seats)]
    return [
        [games_played(settings, totals), describe_deck(settings)],
        _win_table(Message("Strategy"), labels[:players], figures[:players]),
        _win_table(Message("Seat"), labels[players:], figures[players:]),
        _facts(settings, totals),
    ]


def _win_table(heading: Message, labels: list[str], figures: list[Quantity]) -> Table:
    return Table(
        [
            {
                heading: label,
                Message("Win share"): figure,
                Message("95% interval"): interval_cell(figure),
            }
            for label, figure in zip(labels, figures, strict=True)
        ]
    )


def _facts(settings: Settings, totals: Totals) -> Facts:
    def share_of(name: str) -> str:
        return percent(totals.ratio(name).value)

    intent = intent_of(settings.deck)
    length = Message("Game length")
    drawn = DRAWN_GAMES.label
    of_games = Message("of games")
    if settings.games_in_match > 1:
        length = Message("Match length")
        drawn = Message("Drawn matches")
        of_games = Message("of matches")
    unfinished: Words = f"{share_of('unfinished')} {of_games}"
    if count := totals.ratio("unfinished").part:
        unfinished = Message(
            "{share} ({count:,} reached max_rounds={limit})",
            share=unfinished,
            count=count,
            limit=settings.rules.max_rounds,
        )
    return Facts(
        {
            length: Message(
                "{mean:,.1f} rounds on average; median {median:,.10g}, 90th percentile "
                "{p90:,.10g}, longest {max:,}",
                **_rounds(totals),
            ),
            Message("At a table"): Message(
                "{minutes:,.1f} minutes on average, at {seconds:g} seconds a turn {guess}",
                guess=None if intent.seconds_per_turn else Message("(a guess)"),
                minutes=totals.others["turns"] / totals.games * intent.pace / 60,
                seconds=intent.pace,
            ),
            TIED_ROUNDS.label: Message("{share} of rounds", share=share_of("tied_rounds")),
            drawn: Message(
                "{share} {of_games}, whose winners share the win",
                share=share_of("drawn_games"),
                of_games=of_games,
            ),
            Message("Unfinished"): unfinished,
        }
    )
