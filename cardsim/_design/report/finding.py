"""One thing that a report has to say, and the charts that stand beside it and in the evidence."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from cardsim._common.formatting import BRIEF, Quantity, brief
from cardsim._common.messages import Message, sentences
from cardsim._design.effects.verdicts import (
    DeckVerdicts,
    EffectRow,
    furthest_from_even,
    strongest_first,
    uneven,
)
from cardsim._design.report.advice import Advice
from cardsim._design.report.evidence import Tables
from cardsim._document.blocks import Block, Command, Item
from cardsim._document.pictures import Chart, Mark
from cardsim._measure.goals import Goal
from cardsim._measure.metrics import TIED_ROUNDS

Level = Literal["problem", "note", "fine"]
Source = Literal["deck", "rules", "both", "unclear"]

LEVELS: dict[Level, Message] = {
    "problem": Message("report.problems", "Problems"),
    "note": Message("report.worth_knowing", "Worth knowing"),
    "fine": Message("report.what_is_fine", "What is fine"),
}
_SOURCES: dict[Source, Message] = {
    "deck": Message("report.from_deck", "From the deck"),
    "rules": Message("report.from_rules", "From the rules"),
    "both": Message("report.from_both", "From both the rules and the deck"),
    "unclear": Message("report.from_either", "From the rules or the deck"),
}

_MOST_CHARTED = 8


@dataclass
class Finding:
    level: Level
    topic: str  # The section of the page that holds its evidence.
    headline: Message  # Its code is the finding's.
    detail: Message  # With the intervals.
    text: Message | None = None  # For people: a plainer sentence or two in the place of the detail.
    chart: Chart | None = None
    source: Source | None = None
    severity: float = 0  # How many times its limit the figure is.
    advice: Advice | None = None
    gain: Message | None = None  # What the advice does for this finding.
    advised_for: Message | None = None  # The headline of an earlier finding with the same advice.

    def add(self, remark: Message | None) -> None:
        self.detail = sentences(self.detail, remark)
        self.text = self.text and sentences(self.text, remark)

    def advice_told(self) -> list[Message | None]:
        """One change may help with several findings, and is told in full with the first."""
        if self.advice is None:
            return []
        if self.advised_for:
            same = Message(
                "report.same_remedy",
                "The same change helps here as was given for this finding: “{earlier}”",
                earlier=self.advised_for,
            )
            return [same, self.gain]
        return [self.advice.step, self.gain or self.advice.gain, self.advice.side_effects]

    def commands(self) -> list[Block]:
        if not (self.advice and self.advice.command):
            return []
        if not self.advice.then:
            return [Command(self.advice.command)]
        how = Message(
            "report.run_both", "The first command saves the change, and the second checks it."
        )
        return [how, Command(self.advice.command), Command(self.advice.then)]

    def item(self) -> Item:
        advice: list[Block] = []
        if self.advice:
            first, *outcome = self.advice_told()
            what_to_try = Message("report.what_to_try", "What to try: {advice}", advice=first)
            advice = [what_to_try, *outcome, *([] if self.advised_for else self.commands())]
        source = _SOURCES[self.source] if self.source else None
        text, detail = (self.text, self.detail) if self.text else (self.detail, None)
        return Item(self.headline, text, detail, self.chart, self.topic, source, advice)

    def data(self) -> dict[str, object]:
        fields = ("level", "topic", "headline", "detail", "source", "severity")
        return {
            "code": self.headline.code,
            **{name: getattr(self, name) for name in fields},
            "advice": self.advice and sentences(*self.advice_told()),
            "command": self.advice and self.advice.command,
            "then": self.advice and self.advice.then,
        }


def in_order(findings: list[Finding], cards_lead: bool) -> list[Finding]:
    """The worst first. Each is told whether an earlier one has the same advice."""
    leading = {"cards": 0, "elements": 1} if cards_lead else {}
    ordered = sorted(
        findings,
        key=lambda finding: (
            list(LEVELS).index(finding.level),
            leading.get(finding.topic, len(leading)),
            -finding.severity,
        ),
    )
    first_with: dict[Message, Message] = {}
    for finding in ordered:
        if finding.advice:
            finding.advised_for = first_with.get(finding.advice.step)
            first_with.setdefault(finding.advice.step, finding.headline)
    return ordered


def table_named(players: int) -> Message:
    return Message("report.players", "{count} players", count=players)


def goal_chart(goal: Goal, tables: Tables) -> Chart:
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


def seat_chart(tables: Tables, players: int) -> Chart:
    own, neutral = tables.own[players], tables.neutral[players]
    marks = [
        Mark(
            Message("report.seat", "Seat {number}", number=seat + 1),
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


def effect_chart(run: DeckVerdicts, rows: Sequence[EffectRow]) -> Chart | None:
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


def tier_chart(run: DeckVerdicts) -> Chart:
    marks = [Mark(tier.label, tier.brief) for tier in run.tiers]
    return Chart(_effects_title(run), marks)


def face_chart(run: DeckVerdicts) -> Chart:
    marks = [
        Mark(face.attribute, brief(face.tie_rate, "share"), tone="bad" if face.reason else "")
        for face in run.faces
    ]
    return Chart(TIED_ROUNDS.label, marks)
