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
    "report.first_seat",
    "report.second_seat",
    "report.third_seat",
    "report.fourth_seat",
    "report.fifth_seat",
    "report.last_seat",
)
_TITLES = {
    "seat_gap": "report.chart_seat_gap",
    "skill_lead": "report.chart_skill_lead",
    "child_wins": "report.chart_child",
    "rounds": "design.rounds",
    "minutes": "report.chart_minutes",
    "unfinished": "design.unfinished_games",
    "tied_rounds": "design.tied_rounds",
    "drawn_games": "design.drawn_games",
    "comebacks": "report.chart_comebacks",
}


def seat_named(seat: int, players: int) -> Message:
    return Message(_SEATS[seat_place(seat, players)])


def with_neutral(chart: Chart) -> Chart:
    return replace(chart, sides=[Message("report.this_deck"), Message("report.neutral")])


def by_table(limits: Sequence[Limit], pairs: Mapping[int, Pair]) -> Chart:
    """`limits` are all those on one figure."""
    first, marks = limits[0], []
    for players, pair in pairs.items():
        own, neutral = map(first.figure, pair)
        tone = "bad" * any(limit.is_broken(own) for limit in limits)
        marks.append(Mark(Message("report.players", count=players), own, neutral, tone))
    key = Message("report.line_goal" if first.is_goal else "report.line_limit")
    lines = [limit.bound for limit in limits]
    return Chart(Message(_TITLES[first.name]), marks, first.unit, lines, key)


def by_seat(pair: Pair) -> Chart:
    players, fair = pair.deck.plan.players, pair.deck.fair_share
    marks = [
        Mark(seat_named(seat, players), *shares)
        for seat, shares in enumerate(zip(pair.deck.seats, pair.neutral.seats, strict=True))
    ]
    key = Message("report.line_fair", share=Quantity.exactly(fair, "share", BRIEF))
    return Chart(Message("report.chart_seats", players=players), marks, "share", [fair], key)


def tone_of(row: Row) -> str:
    return row["verdict"] if row["verdict"] in ("strong", "weak") else ""


def of_effects(run: CardRun, rows: Sequence[Row], most: int) -> Chart:
    """Of cards or elements: those that are furthest from even, the faulty before all."""
    shown = sorted(rows, key=lambda row: (not tone_of(row), -abs(row["effect"] or 0)))[:most]
    shown.sort(key=lambda row: -(row["effect"] or 0))
    marks = [Mark(row["name"], estimate_in(row, "effect"), tone=tone_of(row)) for row in shown]
    code = "report.chart_in_tiers" if run.plan.deck.tiers else "report.chart_effects"
    title, tolerance = Message(code, players=run.plan.players), run.effects._tolerance
    key = Message("report.line_fine")
    return Chart(title, marks, "points", [-tolerance, tolerance], key, signed=True)


def of_tiers(run: CardRun) -> Chart:
    marks = [Mark(tier["name"], estimate_in(tier, "effect")) for tier in run.effects._tiers]
    title = Message("report.chart_effects", players=run.plan.players)
    return Chart(title, marks, "points", signed=True)


def of_faces(run: CardRun) -> Chart:
    marks = [
        Mark(
            row["attribute"], estimate_in(row, "tie_rate"), None, "bad" * (row["verdict"] != "fine")
        )
        for row in run.effects._faces
    ]
    return Chart(Message("design.tied_rounds"), marks, "share")


def of_size(cards: int, wanted: Sequence[float]) -> Chart:
    mark = Mark(Message("report.this_deck"), Estimate(cards, cards, cards))
    return Chart(Message("column.cards"), [mark], "count", wanted, Message("report.line_needed"))
