"""The charts that stand beside findings, and again among the evidence."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from cardsim._analysis.statistics.ratios import Estimate
from cardsim._common.formatting import BRIEF, Quantity
from cardsim._common.messages import Message
from cardsim._design.judging.limits import Limit
from cardsim._design.judging.phrases import estimate_in, seat_place
from cardsim._design.pages.exhibits import Chart, Mark
from cardsim._design.report.evidence.gathering import CardRun, Pair

Row = dict[str, Any]
_SEATS = (
    Message("report.first_seat", "First seat"),
    Message("report.second_seat", "Second seat"),
    Message("report.third_seat", "Third seat"),
    Message("report.fourth_seat", "Fourth seat"),
    Message("report.fifth_seat", "Fifth seat"),
    Message("report.last_seat", "Last seat"),
)
_TITLES = {
    "seat_gap": Message("report.chart_seat_gap", "Gap between seats, as a part of a fair share"),
    "skill_lead": Message("report.chart_skill_lead", "A skilled player's extra wins, in 100 games"),
    "child_wins": Message("report.chart_child", "A child's wins against an adult"),
    "rounds": Message("design.rounds", "Rounds in a game"),
    "minutes": Message("report.chart_minutes", "Minutes a game"),
    "unfinished": Message("design.unfinished_games", "Unfinished games"),
    "tied_rounds": Message("design.tied_rounds", "Tied rounds"),
    "drawn_games": Message("design.drawn_games", "Drawn games"),
    "comebacks": Message("report.chart_comebacks", "Comebacks from halfway"),
}


def seat_named(seat: int, players: int) -> Message:
    return _SEATS[seat_place(seat, players)]


def with_neutral(chart: Chart) -> Chart:
    return replace(
        chart,
        sides=[Message("report.this_deck", "This deck"), Message("report.neutral", "Neutral")],
    )


def by_table(limits: Sequence[Limit], pairs: Mapping[int, Pair]) -> Chart:
    """`limits` are all those on one figure."""
    first, marks = limits[0], []
    for players, pair in pairs.items():
        own, neutral = map(first.figure, pair)
        tone = "bad" * any(limit.is_broken(own) for limit in limits)
        marks.append(
            Mark(Message("report.players", "{count} players", count=players), own, neutral, tone)
        )
    key = (
        Message("report.line_goal", "your goal")
        if first.is_goal
        else Message("report.line_limit", "the usual limit")
    )
    lines = [limit.bound for limit in limits]
    return Chart(_TITLES[first.name], marks, first.unit, lines, key)


def by_seat(pair: Pair) -> Chart:
    players, fair = pair.deck.plan.players, pair.deck.fair_share
    marks = [
        Mark(seat_named(seat, players), *shares)
        for seat, shares in enumerate(zip(pair.deck.seats, pair.neutral.seats, strict=True))
    ]
    key = Message(
        "report.line_fair", "a fair share, {share}", share=Quantity.exactly(fair, "share", BRIEF)
    )
    return Chart(
        Message("report.chart_seats", "Wins by seat, with {players} players", players=players),
        marks,
        "share",
        [fair],
        key,
    )


def tone_of(row: Row) -> str:
    return row["verdict"] if row["verdict"] in ("strong", "weak") else ""


def of_effects(run: CardRun, rows: Sequence[Row], most: int) -> Chart:
    """Of cards or elements: those that are furthest from even, the faulty before all."""
    shown = sorted(rows, key=lambda row: (not tone_of(row), -abs(row["effect"] or 0)))[:most]
    shown.sort(key=lambda row: -(row["effect"] or 0))
    marks = [Mark(row["name"], estimate_in(row, "effect"), tone=tone_of(row)) for row in shown]
    wording = (
        Message(
            "report.chart_in_tiers",
            "Games in 100 won or lost against its tier, with {players} players",
        )
        if run.plan.deck.tiers
        else Message(
            "report.chart_effects", "Games in 100 won or lost by holding it, with {players} players"
        )
    )
    title, tolerance = wording.with_values(players=run.plan.players), run.effects._tolerance
    key = Message("report.line_fine", "between the lines is fine")
    return Chart(title, marks, "points", [-tolerance, tolerance], key, signed=True)


def of_tiers(run: CardRun) -> Chart:
    marks = [Mark(tier["name"], estimate_in(tier, "effect")) for tier in run.effects._tiers]
    title = Message(
        "report.chart_effects",
        "Games in 100 won or lost by holding it, with {players} players",
        players=run.plan.players,
    )
    return Chart(title, marks, "points", signed=True)


def of_faces(run: CardRun) -> Chart:
    marks = [
        Mark(
            row["attribute"], estimate_in(row, "tie_rate"), None, "bad" * (row["verdict"] != "fine")
        )
        for row in run.effects._faces
    ]
    return Chart(Message("design.tied_rounds", "Tied rounds"), marks, "share")


def of_size(cards: int, wanted: Sequence[float]) -> Chart:
    mark = Mark(Message("report.this_deck", "This deck"), Estimate(cards, cards, cards))
    return Chart(
        Message("column.cards", "Cards"),
        [mark],
        "count",
        wanted,
        Message("report.line_needed", "what is needed"),
    )
