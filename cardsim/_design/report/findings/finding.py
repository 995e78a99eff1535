"""One thing that a report has to say."""

from dataclasses import dataclass
from typing import Literal

from cardsim._common.messages import Message

Level = Literal["problem", "note", "fine"]
Source = Literal["deck", "rules", "both", "unclear"]

LEVELS: dict[Level, str] = {"problem": "Problems", "note": "Worth knowing", "fine": "What is fine"}
SOURCES: dict[Source, str] = {
    "deck": "From the deck",
    "rules": "From the rules",
    "both": "From both the deck and the rules",
    "unclear": "Deck or rules: unclear",
}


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


def worst_first(findings: list[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda each: (list(LEVELS).index(each.level), -each.severity))
