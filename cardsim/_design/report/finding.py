"""One thing that a report has to say, and the charts that stand beside it and in the evidence."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from cardsim._common import BRIEF, Message, Quantity, brief, sentences
from cardsim._document import Chart, Item, Mark
from cardsim._measure import TIED_ROUNDS, Goal

from ..effects.verdicts import DeckVerdicts, EffectRow, furthest_from_even, strongest_first, uneven
from .advice import Help
from .evidence import Tables

Level = Literal["problem", "note", "fine"]
Source = Literal["deck", "rules", "both", "unclear"]

LEVELS: dict[Level, Message] = {
    "problem": Message("Problems"),
    "note": Message("Worth knowing"),
    "fine": Message("What is fine"),
}
_SOURCES: dict[Source, Message] = {
    "deck": Message("From the deck"),
    "rules": Message("From the rules"),
    "both": Message("From both the rules and the deck"),
    "unclear": Message("From the rules or the deck"),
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
    help: Help | None = None
    is_own: bool = False  # Whether it is about a goal that the designer set.

    def add(self, remark: Message | None) -> None:
        self.detail = sentences(self.detail, remark)
        self.text = self.text and sentences(self.text, remark)

    def item(self) -> Item:
        advice = []
        if self.help:
            step, gain = self.help
            helps = Message("Step {number} of the plan helps.", number=step.number)
            advice = [sentences(helps, gain)]
        elif self.level == "problem":
            advice = [Message("Nothing that was tried cures this.")]
        source = _SOURCES[self.source] if self.source else None
        text, detail = (self.text, self.detail) if self.text else (self.detail, None)
        return Item(self.headline, text, detail, self.chart, self.topic, source, advice)

    def data(self, command: str | None, then: str | None) -> dict[str, object]:
        """The commands are those of the plan."""
        fields = ("level", "topic", "headline", "detail", "source", "severity")
        return {
            "code": self.headline.code,
            **{name: getattr(self, name) for name in fields},
            "advice": self.help and sentences(self.help.step.summary, self.help.gain),
            "command": self.help and command,
            "then": self.help and then,
        }


def in_order(findings: list[Finding], cards_lead: bool) -> list[Finding]:
    """Problems come in the order of the steps that help them, and otherwise the worst first."""
    leading = {"cards": 0, "elements": 1} if cards_lead else {}
    return sorted(
        findings,
        key=lambda finding: (
            list(LEVELS).index(finding.level),
            finding.help.step.number if finding.help else math.inf,
            not finding.is_own,
            leading.get(finding.topic, len(leading)),
            -finding.severity,
        ),
    )


def table_named(players: int) -> Message:
    return Message("{count} players", count=players)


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
    key = Message("the usual limit")
    if goal.is_own:
        key = Message("your goal")
    return Chart(goal.metric.label, marks, goal.ends, key)


def seat_chart(tables: Tables, players: int) -> Chart:
    own = tables.own[players]
    neutral = tables.neutral[players]
    marks = [
        Mark(
            Message("Seat {number}", number=seat + 1),
            brief(wins, "share"),
            brief(neutral.seats[seat], "share"),
        )
        for seat, wins in enumerate(own.seats)
    ]
    fair = Quantity.exactly(own.fair_share, "share", BRIEF)
    return Chart(
        Message("Wins by seat, with {players} players", players=players),
        marks,
        [own.fair_share],
        Message("a fair share, {share}", share=fair),
    )


def _effects_title(run: DeckVerdicts) -> Message:
    return Message(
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
        "Games in 100 won or lost against its tier, with {players} players",
        players=run.players,
    )
    title = in_tiers if run.tiers else _effects_title(run)
    key = Message("between the lines is fine")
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
