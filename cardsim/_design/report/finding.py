"""One thing that a report has to say."""

from dataclasses import dataclass
from typing import Literal

from cardsim._common.messages import Message
from cardsim._design.judging.limits import Source
from cardsim._design.pages.exhibits import Chart

Level = Literal["problem", "note", "fine"]

LEVELS: dict[Level, Message] = {
    "problem": Message("report.problems", "Problems"),
    "note": Message("report.worth_knowing", "Worth knowing"),
    "fine": Message("report.what_is_fine", "What is fine"),
}
SOURCES: dict[Source, Message] = {
    "deck": Message("report.from_deck", "From the deck"),
    "rules": Message("report.from_rules", "From the rules"),
    "both": Message("report.from_both", "From both the rules and the deck"),
    "unclear": Message("report.from_either", "From the rules or the deck"),
}
_LEADING = {"cards": 0, "elements": 1}


@dataclass(frozen=True)
class Finding:
    level: Level
    topic: str  # The section of the page that holds its evidence.
    headline: Message  # Its code is the finding's.
    detail: Message  # With the intervals.
    source: Source | None = None
    advice: Message | None = None
    command: str | None = None
    severity: float = 0  # How many times its limit the figure is.
    then: str | None = None  # The command to run after `command`.
    # The rest are for people only, and are not in JSON.
    plain: Message | None = None  # A sentence or two in the place of the detail.
    chart: Chart | None = None
    gist: Message | None = None  # In the place of a headline that is too long for a verdict.
    step: Message | None = None  # The advice in short.
    goal: str | None = None  # The check on the deck that it settles.


def worst_first(findings: list[Finding], cards_lead: bool) -> list[Finding]:
    def place(each: Finding) -> tuple[int, int, float]:
        lead = _LEADING.get(each.topic, len(_LEADING)) if cards_lead else 0
        return list(LEVELS).index(each.level), lead, -each.severity

    return sorted(findings, key=place)
