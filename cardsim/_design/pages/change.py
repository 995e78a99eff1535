"""The page for a change, which `compare` and `balance` write: a deck before and after."""

from collections.abc import Sequence
from typing import NamedTuple

from cardsim._common.blocks import Columns
from cardsim._common.formatting import Quantity, decimals_to_show
from cardsim._common.messages import Message, said
from cardsim._design.effects.result import CardEffects
from cardsim._design.judging.phrases import brief, deck_told, sentences
from cardsim._design.measuring.changes import change_columns
from cardsim._design.measuring.lineups import describe_table
from cardsim._design.measuring.measures import Change
from cardsim._design.pages.card_map import card_map
from cardsim._design.pages.exhibits import Chart, Mark, PageTable, Section, Words
from cardsim._design.pages.page import Group, Item, Page

_SIDES = ("column.before", "column.after")
_MOST_CARDS_CHARTED = 8
_MANY_UNCLEAR = 0.25
_MOVED = {"higher": "page.goes_up", "lower": "page.goes_down"}


class Side(NamedTuple):
    effects: CardEffects
    counted: Sequence[bool]  # By design: whether it is meant to be even.

    def judged(self, *verdicts: str) -> int:
        rows = zip(self.effects._as_intended(self.effects._cards), self.counted, strict=True)
        return sum(row["verdict"] in verdicts for row, counts in rows if counts)

    def told(self, name: Message) -> Message:
        uneven, unclear = self.judged("strong", "weak"), self.judged("unclear")
        found = Message("page.side_map" if uneven else "page.none_uneven", side=name, count=uneven)
        return sentences(found, Message("page.side_unclear", count=unclear) if unclear else None)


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
    evidence = [_table(title, changes, len(changes), "column.measure") for title, changes in tables]
    if cards_moved:
        evidence.append(_table(Message("page.cards_moved"), cards_moved, len(cards), "column.card"))
    about = [
        sentences(deck_told(plan), Message("page.played_by", table=describe_table(plan)))
        for plan in plans
    ]
    if about[0] != about[1]:
        about = [
            Message("page.side", side=Message(side), about=its)
            for side, its in zip(_SIDES, about, strict=True)
        ]
    return Page(
        title=Message("page.change_title", name=plans[0].deck.name),
        about=[*dict.fromkeys(about)],
        verdict=verdict or _verdict(sides, len(moved), bool(cards_moved)),
        level="change",
        maps=[
            card_map(side.told(Message(code)), *side, plans[0].deck.elements)
            for code, side in zip(_SIDES, sides, strict=True)
        ],
        edits=edits and PageTable.of(Message("page.edits"), edits),
        groups=[
            Group("note", Message("page.what_changed"), items),
            Group("fine", Message("page.what_did_not"), steady),
        ],
        guide=[Message("page.about_figures"), Message("page.same_deals")],
        sections=[Section("figures", Message("page.all_figures"), notes, evidence)],
    )


def _verdict(sides: Sequence[Side], figures: int, have_cards_moved: bool) -> Message:
    if not (figures or have_cards_moved):
        return Message("page.no_change")
    before, after = (side.judged("strong", "weak") for side in sides)
    uneven = Message("report.fewer_uneven", before=before, after=after) if before != after else None
    if any(side.judged("unclear") > _MANY_UNCLEAR * len(side.counted) for side in sides):
        uneven = Message("page.too_few_games")
    return sentences(
        Message("page.figures_change", count=figures) if figures else Message("page.only_cards"),
        uneven,
    )


def _table(title: Message, changes: Sequence[Change], among: int, first: str) -> PageTable:
    return PageTable.of(title, change_columns([*changes], among, first, [*map(said, _SIDES)]))


def _difference(change: Change) -> Quantity:
    unit, found = change.before.unit, change.interval()
    return Quantity(found, unit, True, decimals_to_show(found, unit))


def _item(change: Change, among: int) -> Item:
    label, unit, verdict = change.before.label, change.before.unit, change.verdict(among)
    estimates = [side.estimate for side in (change.before, change.after)]
    before, after = (brief(each, unit) for each in estimates)
    if verdict in _MOVED and f"{before}" == f"{after}":
        before, after = (Quantity(its, unit, False, _difference(change)[3]) for its in estimates)
    unsure = "page.may_have_moved" if verdict == "unclear" else "page.steady"
    plain = Message(_MOVED.get(verdict, unsure), before=before, after=after)
    code = "page.difference" if unit == "count" else "page.difference_in_points"
    marks = [*map(Mark, map(Message, _SIDES), estimates)]
    marks[0] = marks[0]._replace(tone="earlier")
    return Item(label, plain, Message(code, size=_difference(change)), Chart(label, marks, unit))


def _cards_item(changes: Sequence[Change], by_tier: bool) -> Item:
    first, shown = changes[0], changes[:_MOST_CARDS_CHARTED]
    before, after = (brief(side.estimate, "points", True) for side in (first.before, first.after))
    plain = Message("page.card_moves_most", name=first.before.label, before=before, after=after)
    sizes = [
        Message("page.card_difference", name=each.before.label, size=_difference(each))
        for each in shown
    ]
    marks = [Mark(each.before.label, each.after.estimate, each.before.estimate) for each in shown]
    names = [Message(code) for code in reversed(_SIDES)]
    title = Message("column.against_its_tier" if by_tier else "column.cards_effect")
    chart = Chart(title, marks, "points", signed=True, sides=names)
    headline = Message("page.cards_change", count=len(changes))
    return Item(headline, plain, Message("page.card_differences", sizes=sizes), chart)
