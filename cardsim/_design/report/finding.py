"""One thing that a report has to say."""

from dataclasses import dataclass
from typing import Literal

from cardsim._common.messages import Message, sentences
from cardsim._design.report.advice import Advice
from cardsim._document.blocks import Block, Command, Item
from cardsim._document.pictures import Chart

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
