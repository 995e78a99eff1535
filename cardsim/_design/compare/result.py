"""What `compare` returns."""

from typing import TYPE_CHECKING, Any

from cardsim._common.blocks import Account, Block, Columns
from cardsim._common.formatting import Quantity, decimals_to_show
from cardsim._common.messages import Message
from cardsim._design.balance.allowed_edits import counted_designs
from cardsim._design.effects.result import CardEffects
from cardsim._design.measuring import lineups
from cardsim._design.measuring.changes import change_columns, change_data
from cardsim._design.measuring.differences import Difference, differences
from cardsim._design.measuring.distinct_cards import distinct_cards
from cardsim._design.measuring.measures import Change, change
from cardsim._design.measuring.plain_data import frame, json_cell, messages_data
from cardsim._design.pages.change import Side, change_page
from cardsim._design.pages.page import Page
from cardsim._running.plan import Plan, describe_deck

if TYPE_CHECKING:
    import pandas as pd

_MOST_CARDS_SHOWN = 30


class Comparison(Account):
    """What `cardsim.compare` found.

    A difference is B less A, and `low` and `high` are its 95% interval. Its verdict is "higher" or
    "lower" if it stands out even among all the figures compared, "no detectable change" if its
    interval holds zero, and otherwise "unclear".
    """

    def __init__(
        self,
        before: Plan,
        after: Plan,
        games: int,
        changes: dict[str, Change],
        cards: dict[tuple[int, int], Change],
    ) -> None:
        self._plans, self._games = (before, after), games
        self._changes, self._cards = changes, cards
        self._designs = distinct_cards(before.deck), distinct_cards(after.deck)
        self._edited = {pair: [*differences(*self._designs, pair)] for pair in cards}

    def measures(self) -> "pd.DataFrame":
        """A row for each figure of the whole game."""
        return frame(self.summary()["measures"], "measure")

    def cards(self) -> "pd.DataFrame":
        """A row for the effect of each card that both decks have."""
        return frame(self.summary()["cards"], "name")

    def summary(self) -> dict[str, Any]:
        """Everything, as `cardsim compare --json` gives it."""
        return {
            "games": self._games,
            "seed": self._plans[0].seed,
            "a": lineups.settings_data(self._plans[0], self._games),
            "b": lineups.settings_data(self._plans[1], self._games),
            "changed": bool(self._surely_changed()),
            **messages_data(self._findings(), "findings", "finding_codes"),
            **dict(zip(("only_in_a", "only_in_b"), self._unmatched(), strict=True)),
            "measures": [
                {"measure": name, **change_data(each, len(self._changes))}
                for name, each in self._changes.items()
            ],
            "cards": [
                {
                    "name": self._designs[0].cards[pair[0]].name,
                    **change_data(each, len(self._cards)),
                    "edited": bool(self._edited[pair]),
                    "label": self._designs[0].labels[pair[0]],
                }
                for pair, each in self._cards.items()
            ],
            "edits": [
                {
                    "label": label,
                    "kind": kind,
                    "attribute": part if kind == "value" else None,
                    "old": json_cell(old),
                    "new": json_cell(new),
                }
                for label, (kind, part, old, new) in self._edits()
            ],
        }

    def _surely_changed(self) -> list[Message]:
        def moved(changes: list[Change]) -> list[Message]:
            among = len(changes)
            return [_sized(each) for each in changes if each.verdict(among) in ("higher", "lower")]

        measures = moved(list(self._changes.values()))
        cards = moved(sorted(self._cards.values(), key=lambda each: -abs(each.value)))
        found = [Message("compare.measure_changed", "- {change}", change=each) for each in measures]
        return found + (
            [Message("compare.cards_changed", "- Effect of {changes:and 4}", changes=cards)]
            if cards
            else []
        )

    def _findings(self) -> list[Message]:
        found = self._surely_changed()
        return [
            (
                Message("compare.changed", "From A to B, these changed:")
                if found
                else Message(
                    "compare.no_change",
                    "No detectable change. Any difference is within the intervals below.",
                )
            ),
            *found,
        ]

    def _unmatched(self) -> list[list[str]]:
        """By side: the cards that the other side lacks."""
        matched = [{pair[side] for pair in self._cards} for side in (0, 1)]
        return [
            [label for position, label in enumerate(designs.labels) if position not in its]
            for designs, its in zip(self._designs, matched, strict=True)
        ]

    def _edits(self) -> list[tuple[str, Difference]]:
        labels = self._designs[0].labels
        return [(labels[pair[0]], each) for pair, its in self._edited.items() for each in its]

    def _page(self, effects: list[CardEffects]) -> Page:
        rows = [[label, *each.told] for label, each in self._edits()]
        for code, names in zip(
            (Message("page.removed", "removed"), Message("page.added", "added")),
            self._unmatched(),
            strict=True,
        ):
            rows += [[name, str(code), "", ""] for name in names]
        header = [
            Message("column.card", "Card"),
            Message("column.edit", "Edit"),
            Message("column.from", "From"),
            Message("column.to", "To"),
        ]
        games = Message(
            "compare.games",
            "{count:,} game each, seed {seed}",
            "{count:,} games each, seed {seed}",
            count=self._games,
            seed=self._plans[0].seed,
        )
        cards = [*self._cards.values()]
        if all(plan.deck.tiers for plan in self._plans):
            before, after = (each._by_tier.cards() for each in effects)
            cards = [change(before[old], after[new]) for old, new in self._cards]
        return change_page(
            [Side(each, counted_designs(each._settings.deck).tolist()) for each in effects],
            Columns([header, *rows], {2, 3}) if rows else None,
            [(games, [*self._changes.values()])],
            cards,
            [
                Message(
                    "design.in_points",
                    "Effects, their spread, and changes in a percentage are in points.",
                )
            ],
        )

    def _blocks(self) -> list[Block]:
        heading: list[str | Message] = [
            f"{side}: {describe_deck(plan)}; {lineups.describe_table(plan)}"
            for side, plan in zip("AB", self._plans, strict=True)
        ]
        edits = [
            Message(
                "compare.edit",
                "{card}.{attribute} {old} to {new}",
                card=label,
                attribute=part,
                old=old,
                new=new,
            )
            for label, (part, old, new) in ((label, each.told) for label, each in self._edits())
        ]
        if edits:
            heading.append(Message("compare.edited", "Edited in B: {edits:and 11}", edits=edits))
        heading += [
            Message("compare.only_in", "Only in {side}: {cards:and 11}", side=side, cards=names)
            for side, names in zip("AB", self._unmatched(), strict=True)
            if names
        ]
        heading.append(
            Message(
                "compare.games",
                "{count:,} game each, seed {seed}",
                "{count:,} games each, seed {seed}",
                count=self._games,
                seed=self._plans[0].seed,
            )
        )
        among, changes = len(self._cards), list(self._changes.values())
        blocks: list[Block] = [
            heading,
            self._findings(),
            change_columns(changes, len(changes), Message("column.measure", "Measure"), ["A", "B"]),
        ]
        shown = [
            each
            for pair, each in self._cards.items()
            if self._edited[pair] or each.verdict(among) in ("higher", "lower")
        ]
        shown.sort(key=lambda each: -abs(each.value))
        if shown:
            title = (
                Message("column.largest_changes", "Card's effect, largest changes")
                if len(shown) > _MOST_CARDS_SHOWN
                else Message("column.cards_effect", "Card's effect")
            )
            blocks.append(change_columns(shown[:_MOST_CARDS_SHOWN], among, title, ["A", "B"]))
        tiers = [
            Message(
                "compare.not_by_tier",
                "Cards' effects here are against the whole deck, so a card of a high tier is "
                "meant to be above 0.",
            )
        ] * bool(shown and self._plans[0].deck.tiers)
        return [
            *blocks,
            [
                Message(
                    "design.in_points",
                    "Effects, their spread, and changes in a percentage are in points.",
                ),
                *tiers,
            ],
        ]


def _sized(each: Change) -> Message:
    unit = each.before.unit
    size = Quantity(each.interval(), unit, True, decimals_to_show(each.interval(), unit))
    wording = (
        Message("compare.difference", "{name} ({size})")
        if unit == "count"
        else Message("compare.difference_in_points", "{name} ({size} points)")
    )
    return wording.with_values(name=each.before.label, size=size)
