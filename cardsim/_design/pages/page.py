"""What a page holds. Its first screen is all that comes before `groups`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from cardsim._common.messages import Message
from cardsim._design.pages.card_map import CardMap
from cardsim._design.pages.exhibits import Chart, PageTable, Section, Words

Verdict = Literal["met", "missed", "unclear"]


class Goal(NamedTuple):
    label: Message
    verdict: Verdict
    topic: str
    now: Message | None = None
    is_own: bool = False  # Whether the designer set it.


class Step(NamedTuple):
    """Something to do, and the commands that do it."""

    words: Message
    commands: Sequence[str] = ()
    results: Sequence[Message] = ()


class Item(NamedTuple):
    """A finding. Its `detail`, with the intervals, is a click away."""

    headline: Message
    plain: Message | None
    detail: Message | None
    chart: Chart | None
    topic: str | None = None
    source: Message | None = None
    step: Step | None = None


class Group(NamedTuple):
    level: str
    title: Message
    items: Sequence[Item]


@dataclass(frozen=True, kw_only=True)
class Page:
    title: Message
    about: Sequence[Words]
    verdict: Message
    level: str  # The verdict's.
    next_step: Step | None = None
    goals: Sequence[Goal] = ()
    maps: Sequence[CardMap]
    edits: PageTable | None = None
    groups: Sequence[Group]
    guide: Sequence[Message]  # How to read the sections.
    sections: Sequence[Section]
