"""The charts that stand beside findings, and again among the evidence."""

from collections.abc import Sequence

from cardsim._common.formatting import BRIEF, Quantity, brief
from cardsim._common.messages import Message
from cardsim._design.effects.verdicts import (
    DeckVerdicts,
    EffectRow,
    furthest_from_even,
    strongest_first,
    uneven,
)
from cardsim._design.report.evidence import Tables
from cardsim._document.pictures import Chart, Mark
from cardsim._measure.goals import Goal
from cardsim._measure.metrics import TIED_ROUNDS

_MOST_CHARTED = 8
_SEATS = (
    Message("report.first_seat", "First seat"),
    Message("report.second_seat", "Second seat"),
    Message("report.third_seat", "Third seat"),
    Message("report.fourth_seat", "Fourth seat"),
    Message("report.fifth_seat", "Fifth seat"),
    Message("report.last_seat", "Last seat"),
)


def seat_place(seat: int, players: int) -> int:
    """-1 for a seat that is called the last. The second of two is not."""
    return -1 if seat == players - 1 > 1 else seat


def table_named(players: int) -> Message:
    return Message("report.players", "{count} players", count=players)


def by_table(goal: Goal, tables: Tables) -> Chart:
    marks = [
        Mark(
            table_named(players),
            goal.metric.brief(trial),
            goal.metric.brief(tables.neutral[players]),
            "bad" if goal.verdict(trial) == "missed" else "",
        )
        for players, trial in tables.own.items()
    ]
    key = Message("report.line_limit", "the usual limit")
    if goal.is_own:
        key = Message("report.line_goal", "your goal")
    return Chart(goal.metric.label, marks, goal.ends, key)


def by_seat(tables: Tables, players: int) -> Chart:
    own, neutral = tables.own[players], tables.neutral[players]
    marks = [
        Mark(
            _SEATS[seat_place(seat, players)],
            brief(wins, "share"),
            brief(neutral.seats[seat], "share"),
        )
        for seat, wins in enumerate(own.seats)
    ]
    fair = Quantity.exactly(own.fair_share, "share", BRIEF)
    return Chart(
        Message("report.chart_seats", "Wins by seat, with {players} players", players=players),
        marks,
        [own.fair_share],
        Message("report.line_fair", "a fair share, {share}", share=fair),
    )


def _effects_title(run: DeckVerdicts) -> Message:
    return Message(
        "report.chart_effects",
        "Games in 100 won or lost by holding it, with {players} players",
        players=run.players,
    )


def of_effects(run: DeckVerdicts, rows: Sequence[EffectRow]) -> Chart | None:
    """Of cards or elements: those that are furthest from even, the faulty before all."""
    ranked = sorted(furthest_from_even(rows), key=lambda row: not uneven([row]))
    marks = [
        Mark(row.label, row.brief, tone=row.standing if uneven([row]) else "")
        for row in strongest_first(ranked[:_MOST_CHARTED])
    ]
    in_tiers = Message(
        "report.chart_in_tiers",
        "Games in 100 won or lost against its tier, with {players} players",
        players=run.players,
    )
    title = in_tiers if run.tiers else _effects_title(run)
    key = Message("report.line_fine", "between the lines is fine")
    return Chart(title, marks, [-run.tolerance, run.tolerance], key) if marks else None


def of_tiers(run: DeckVerdicts) -> Chart:
    marks = [Mark(tier.name, brief(tier.estimate, "points", signed=True)) for tier in run.tiers]
    return Chart(_effects_title(run), marks)


def of_faces(run: DeckVerdicts) -> Chart:
    marks = [
        Mark(face.attribute, brief(face.tie_rate, "share"), tone="bad" if face.reason else "")
        for face in run.faces
    ]
    return Chart(TIED_ROUNDS.label, marks)
