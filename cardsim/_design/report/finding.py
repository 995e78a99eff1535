"""One thing that a report has to say."""

from dataclasses import dataclass
from typing import Literal

from cardsim._common.messages import Message
from cardsim._design.judging.limits import Source

Level = Literal["problem", "note", "fine"]

LEVELS: dict[Level, str] = {"problem": "Problems", "note": "Worth knowing", "fine": "What is fine"}
SOURCES: dict[Source, str] = {
    "deck": "From the deck",
    "rules": "From the rules",
    "both": "From both the deck and the rules",
    "unclear": "Deck or rules: unclear",
}
_LEADING = {"cards": 0, "elements": 1}


@dataclass(frozen=True)
class Finding:
    level: Level
    topic: str  # The section of the page that holds its evidence.
    headline: Message  # Its code is the finding's.
    detail: Message
    source: Source | None = None
    advice: Message | None = None
    command: str | None = None
    severity: float = 0  # How many times its limit the figure is.
    then: str | None = None  # The command to run after `command`.


def worst_first(findings: list[Finding], cards_lead: bool) -> list[Finding]:
    def place(each: Finding) -> tuple[int, int, float]:
        lead = _LEADING.get(each.topic, len(_LEADING)) if cards_lead else 0
        return list(LEVELS).index(each.level), lead, -each.severity

    return sorted(findings, key=place)
