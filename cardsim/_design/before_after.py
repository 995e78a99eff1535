"""The blocks that tell of a change, which `compare` and `balance` share."""

from collections.abc import Collection, Iterable

from cardsim._common import Message, Words, sentences
from cardsim._document import (
    Chart,
    Document,
    Item,
    Mark,
    Result,
    Section,
    Table,
    as_page,
    interval_cell,
)
from cardsim._measure import Change
from cardsim._running import Settings

from .card_map import card_map
from .effects.verdicts import DeckVerdicts, uneven
from .phrases import ABOUT_FIGURES, VERDICT_WORDS, describe_pace

BEFORE = Message("Before")
AFTER = Message("After")
MEASURE = Message("Measure")
_MOST_CARDS_CHARTED = 8


def as_web_page(plan: Settings, result: Result) -> bytes:
    title = Message("{name}: before and after", name=plan.deck.name)
    return as_page(title, result._document()).encode()


def first_screen(verdict: Message, before: DeckVerdicts, after: DeckVerdicts) -> Section:
    maps = [
        card_map(_count_of_uneven(side, verdicts), verdicts)
        for side, verdicts in ((BEFORE, before), (AFTER, after))
    ]
    blocks = [Section([verdict], "verdict change"), Section(maps, "overview sides")]
    return Section(blocks, anchor="glance")


def _count_of_uneven(side: Message, verdicts: DeckVerdicts) -> Message:
    return Message(
        "page.side_map",
        "{side}: {count} card is too strong or too weak, and {unclear} cannot be judged from "
        "these games.",
        "{side}: {count} cards are too strong or too weak, and {unclear} cannot be judged from "
        "these games.",
        side=side,
        count=len(uneven(verdicts.cards)),
        unclear=sum(row.standing == "unclear" for row in verdicts.cards),
    )


def sure_changes(figures: Iterable[Change], cards: Iterable[Change]) -> list[Item]:
    """A finding for each figure that surely moved, and one for all such cards."""
    items = [_figure_item(change) for change in figures if change.is_sure]
    if moved := largest_first(change for change in cards if change.is_sure):
        items.append(_cards_item(moved))
    return items


def largest_first(changes: Iterable[Change]) -> list[Change]:
    return sorted(changes, key=lambda change: -abs(change.difference.value))


def _sized(change: Change) -> Message:
    wording = Message("{name} ({size} points)")
    if change.metric.unit == "count":
        wording = Message("{name} ({size})")
    return wording.with_values(name=change.metric.label, size=change.shown)


def _figure_item(change: Change) -> Item:
    marks = [
        Mark(BEFORE, change.metric.shown(change.before), tone="earlier"),
        Mark(AFTER, change.metric.shown(change.after)),
    ]
    headline = Message("compare.measure_changed", "{change}", change=_sized(change))
    return Item(headline, chart=Chart(change.metric.label, marks))


def _cards_item(changes: list[Change]) -> Item:
    marks = [
        Mark(
            change.metric.label,
            change.metric.shown(change.after),
            change.metric.shown(change.before),
        )
        for change in changes[:_MOST_CARDS_CHARTED]
    ]
    sizes = [_sized(change) for change in changes]
    headline = Message("Effect of {changes:and 4}", changes=sizes)
    title = Message("Card's effect")
    return Item(headline, chart=Chart(title, marks, sides=[AFTER, BEFORE]))


def change_table(
    changes: Collection[Change], heading: Words = MEASURE, title: Message | None = None
) -> Table:
    return Table(
        [
            {
                heading: change.metric.label,
                BEFORE: change.metric.shown(change.before, decimals=2),
                AFTER: change.metric.shown(change.after, decimals=2),
                Message("Change"): change.shown,
                Message("95% interval"): interval_cell(change.shown),
                "": VERDICT_WORDS[change.verdict],
            }
            for change in changes
        ],
        title,
    )


def footnotes(plan: Settings) -> Document:
    in_points = Message("Effects, their spread, and changes in a percentage are in points.")
    same_deals = Message(
        "Before and after were played with the same seed. A figure is said to change only if "
        "chance cannot explain the difference.",
    )
    return [sentences(in_points, describe_pace(plan)), Section([ABOUT_FIGURES, same_deals])]
