"""The page for a change, which `compare` and `balance` write: a deck before and after."""

from collections.abc import Sequence
from typing import NamedTuple

from cardsim._common.blocks import Columns
from cardsim._common.formatting import Quantity, decimals_to_show
from cardsim._common.messages import Message
from cardsim._design.effects.result import CardEffects
from cardsim._design.judging.phrases import brief, deck_told, sentences
from cardsim._design.measuring.changes import change_columns
from cardsim._design.measuring.lineups import describe_table
from cardsim._design.measuring.measures import Change
from cardsim._design.pages.card_map import card_map
from cardsim._design.pages.exhibits import Chart, Mark, PageTable, Section, Words
from cardsim._design.pages.page import Group, Item, Page

_SIDES = (Message("column.before", "Before"), Message("column.after", "After"))
_MOST_CARDS_CHARTED = 8
_MANY_UNCLEAR = 0.25
_MOVED = {
    "higher": Message("page.goes_up", "Goes up from {before} to {after}."),
    "lower": Message("page.goes_down", "Goes down from {before} to {after}."),
}


class Side(NamedTuple):
    effects: CardEffects
    counted: Sequence[bool]  # By design: whether it is meant to be even.

    def judged(self, *verdicts: str) -> int:
        rows = zip(self.effects._as_intended(self.effects._cards), self.counted, strict=True)
        return sum(row["verdict"] in verdicts for row, counts in rows if counts)

    def told(self, name: Message) -> Message:
        uneven, unclear = self.judged("strong", "weak"), self.judged("unclear")
        found = (
            Message(
                "page.side_map",
                "{side}: {count} card is too strong or too weak.",
                "{side}: {count} cards are too strong or too weak.",
            )
            if uneven
            else Message(
                "page.none_uneven", "{side}: no card is shown to be too strong or too weak."
            )
        ).with_values(side=name, count=uneven)
        return sentences(
            found,
            Message(
                "page.side_unclear", "{count} is unclear.", "{count} are unclear.", count=unclear
            )
            if unclear
            else None,
        )


def change_page(
    sides: Sequence[Side],
    edits: Columns | None,
    tables: Sequence[tuple[Message, Sequence[Change]]],
    cards: Sequence[Change],
    notes: Sequence[Words],
    verdict: Message | None = None,
) -> Page:
    """`tables` has the figures at each table that was played, the main one first."""
    plans, main = [side.effects._settings for side in sides], tables[0][1]
    moved = [each for each in main if each.verdict(len(main)) in _MOVED]
    cards_moved = [each for each in cards if each.verdict(len(cards)) in _MOVED]
    cards_moved.sort(key=lambda each: -abs(each.value))
    items = [_item(each, len(main)) for each in moved]
    items += (
        [_cards_item(cards_moved, all(plan.deck.tiers for plan in plans))] if cards_moved else []
    )
    steady = [_item(each, len(main)) for each in main if each.verdict(len(main)) not in _MOVED]
    evidence = [
        _table(title, changes, len(changes), Message("column.measure", "Measure"))
        for title, changes in tables
    ]
    if cards_moved:
        evidence.append(
            _table(
                Message("page.cards_moved", "The cards whose effect changes"),
                cards_moved,
                len(cards),
                Message("column.card", "Card"),
            )
        )
    about = [
        sentences(
            deck_told(plan),
            Message("page.played_by", "Played by {table}.", table=describe_table(plan)),
        )
        for plan in plans
    ]
    if about[0] != about[1]:
        about = [
            Message("page.side", "{side}: {about}", side=side, about=its)
            for side, its in zip(_SIDES, about, strict=True)
        ]
    return Page(
        title=Message("page.change_title", "{name}: before and after", name=plans[0].deck.name),
        about=[*dict.fromkeys(about)],
        verdict=verdict or _verdict(sides, len(moved), bool(cards_moved)),
        level="change",
        maps=[
            card_map(side.told(code), *side, plans[0].deck.elements)
            for code, side in zip(_SIDES, sides, strict=True)
        ],
        edits=edits and PageTable.of(Message("page.edits", "The edits"), edits),
        groups=[
            Group("note", Message("page.what_changed", "What changes"), items),
            Group("fine", Message("page.what_did_not", "What is not shown to change"), steady),
        ],
        guide=[
            Message(
                "page.about_figures",
                "Every figure comes from games played by the computer, which people will not "
                "match exactly. The range beside a figure is its 95% interval: how far chance "
                "could have moved it. A point is one game in a hundred.",
            ),
            Message(
                "page.same_deals",
                "Before and after were played with the same seed. A figure is said to change only "
                "if chance cannot explain the difference.",
            ),
        ],
        sections=[
            Section("figures", Message("page.all_figures", "All the figures"), notes, evidence)
        ],
    )


def _verdict(sides: Sequence[Side], figures: int, have_cards_moved: bool) -> Message:
    if not (figures or have_cards_moved):
        return Message("page.no_change", "These games show no difference.")
    before, after = (side.judged("strong", "weak") for side in sides)
    uneven = (
        Message(
            "report.fewer_uneven",
            "The number of cards that are too strong or too weak goes from {before} to {after}.",
            before=before,
            after=after,
        )
        if before != after
        else None
    )
    if any(side.judged("unclear") > _MANY_UNCLEAR * len(side.counted) for side in sides):
        uneven = Message(
            "page.too_few_games",
            "The games are too few to say how many cards are too strong or too weak.",
        )
    return sentences(
        Message(
            "page.figures_change",
            "{count} of the game's figures changes.",
            "{count} of the game's figures change.",
            count=figures,
        )
        if figures
        else Message("page.only_cards", "Only the strength of some cards is shown to change."),
        uneven,
    )


def _table(title: Message, changes: Sequence[Change], among: int, first: Message) -> PageTable:
    return PageTable.of(title, change_columns([*changes], among, first, [*map(str, _SIDES)]))


def _difference(change: Change) -> Quantity:
    unit, found = change.before.unit, change.interval()
    return Quantity(found, unit, True, decimals_to_show(found, unit))


def _item(change: Change, among: int) -> Item:
    label, unit, verdict = change.before.label, change.before.unit, change.verdict(among)
    estimates = [side.estimate for side in (change.before, change.after)]
    before, after = (brief(each, unit) for each in estimates)
    if verdict in _MOVED and f"{before}" == f"{after}":
        before, after = (Quantity(its, unit, False, _difference(change)[3]) for its in estimates)
    unsure = (
        Message("page.may_have_moved", "{before} before and {after} after, which may be chance.")
        if verdict == "unclear"
        else Message("page.steady", "{before} before and {after} after.")
    )
    plain = _MOVED.get(verdict, unsure).with_values(before=before, after=after)
    wording = (
        Message("page.difference", "The difference is {size} ({size:interval}).")
        if unit == "count"
        else Message(
            "page.difference_in_points", "The difference is {size} points ({size:interval})."
        )
    )
    marks = [*map(Mark, _SIDES, estimates)]
    marks[0] = marks[0]._replace(tone="earlier")
    return Item(
        label, plain, wording.with_values(size=_difference(change)), Chart(label, marks, unit)
    )


def _cards_item(changes: Sequence[Change], by_tier: bool) -> Item:
    first, shown = changes[0], changes[:_MOST_CARDS_CHARTED]
    before, after = (brief(side.estimate, "points", True) for side in (first.before, first.after))
    plain = Message(
        "page.card_moves_most",
        "{name} changes most. What it adds to its holder's wins goes from {before} to {after} "
        "games in 100.",
        name=first.before.label,
        before=before,
        after=after,
    )
    sizes = [
        Message(
            "page.card_difference",
            "{name} {size} ({size:interval})",
            name=each.before.label,
            size=_difference(each),
        )
        for each in shown
    ]
    marks = [Mark(each.before.label, each.after.estimate, each.before.estimate) for each in shown]
    names = list(reversed(_SIDES))
    title = (
        Message("column.against_its_tier", "Against its tier")
        if by_tier
        else Message("column.cards_effect", "Card's effect")
    )
    chart = Chart(title, marks, "points", signed=True, sides=names)
    headline = Message(
        "page.cards_change",
        "{count} card gets stronger or weaker.",
        "{count} cards get stronger or weaker.",
        count=len(changes),
    )
    return Item(
        headline,
        plain,
        Message(
            "page.card_differences", "The differences, in points: {sizes:clauses}.", sizes=sizes
        ),
        chart,
    )
