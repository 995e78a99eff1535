"""What `balance` returns: the edits, and the proof."""

import math
import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from cardsim._common.blocks import Account, Block, Columns
from cardsim._common.errors import in_language
from cardsim._common.formatting import Quantity, figure
from cardsim._common.messages import Message, json_text, said
from cardsim._deck_io.editing import edited_copy
from cardsim._design.balance.allowed_edits import AllowedEdits
from cardsim._design.balance.constraints import Targets, allowances
from cardsim._design.balance.scales import Scale
from cardsim._design.balance.validation import Measured, Validation
from cardsim._design.measuring import lineups
from cardsim._design.measuring.changes import change_columns, change_data
from cardsim._design.measuring.differences import Difference
from cardsim._design.measuring.measures import Change, Measure
from cardsim._design.measuring.measures import change as change_between
from cardsim._design.measuring.plain_data import finite, frame, json_cell, messages_data
from cardsim._design.pages.change import change_page
from cardsim._design.pages.page import Page
from cardsim._game.cards import Card, exact_value
from cardsim._game.deck import Deck
from cardsim._game.edits import Edit, SetCopies, SetElement, SetValue
from cardsim._running.plan import Plan, describe_deck

if TYPE_CHECKING:
    import pandas as pd

_EDIT_KEYS = ["card", "attribute", "old", "new", "row", "effect_before", "effect_after", "label"]
_EDIT_KEYS += ["sheet", "kind", "tier_effect_before", "tier_effect_after"]

_KINDS = {
    "value": Message("balance.of_values", "change {count} value", "change {count} values"),
    "element": Message(
        "balance.of_elements",
        "move {count} card to another element",
        "move {count} cards to another element",
    ),
    "copies": Message(
        "balance.of_copies",
        "change the copies of {count} card",
        "change the copies of {count} cards",
    ),
}


class ChosenEdit(NamedTuple):
    edit: Edit
    card: Card  # As it was.
    label: str
    change: Difference
    effects: tuple[float, ...]  # Before and after; NaN once the card is gone.
    against_tier: tuple[float, ...]  # The same, without tiers.

    @classmethod
    def of(cls, allowed: AllowedEdits, number: int, *sides: Measured) -> Self:
        designs, design, edit = allowed.original, int(allowed.designs[number]), allowed.edit(number)
        card = designs.cards[design]
        match edit:
            case SetValue(_, attribute, value):
                change = Difference(
                    "value", attribute, card.values[allowed.parts[number]], exact_value(value)
                )
            case SetElement(_, element):
                change = Difference("element", "element", card.element, element)
            case SetCopies(_, copies):
                change = Difference("copies", "copies", int(designs.copies[design]), copies)

        def effects(*tables: dict[int, Measure]) -> tuple[float, ...]:
            return tuple(
                each[design].estimate.value if design in each else math.nan for each in tables
            )

        plain, own = (
            effects(*(s.effects for s in sides)),
            effects(*(s.against_tiers for s in sides)),
        )
        return cls(edit, card, designs.labels[design], change, plain, own)

    def data(self, has_tiers: bool) -> dict[str, Any]:
        card, (kind, part, old, new) = self.card, self.change
        first = [
            card.name,
            part if kind == "value" else None,
            json_cell(old),
            json_cell(new),
            card.row,
        ]
        own = map(finite, self.against_tier) if has_tiers else (None, None)
        cells = [*first, *map(finite, self.effects), self.label, card.sheet, kind, *own]
        return dict(zip(_EDIT_KEYS, cells, strict=True))


class Balance(Account):
    """What `cardsim.balance` found. With no edits, the answer is to change nothing."""

    def __init__(
        self,
        plan: Plan,
        deck: Deck,
        edits: list[ChosenEdit],
        checks: list[Validation],
        scales: dict[str, Scale],
        targets: Targets,
        refusal: Message | None,
        notes: list[Message],
        sides: tuple[Measured, Measured],
    ) -> None:
        self._plan, self._deck, self._edits, self._checks = plan, deck, edits, checks
        self._scales, self._targets, self._refusal, self._notes = scales, targets, refusal, notes
        self._sides = sides
        self._written: Path | None = None

    @property
    def deck(self) -> Deck:
        """The deck with the edits made."""
        return self._deck

    def edits(self) -> "pd.DataFrame":
        """A row for each edit, the one that does most first."""
        return frame(self.summary()["edits"], columns=_EDIT_KEYS)

    def checks(self) -> "pd.DataFrame":
        """The figures before and after, on fresh deals, at each table that they were checked at."""
        return frame(self.summary()["checks"])

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Write the edited deck to a new file, in the format of its own. Returns the path used."""
        with in_language(self._language):
            return self._write(*edited_copy.output_path(self._plan.deck, Path(path)))

    def _write(self, path: Path, notes: Sequence[Message]) -> Path:
        edits = [each.edit for each in self._edits]
        notes = [*notes, *edited_copy.write_edited(self._plan.deck, edits, path)]
        self._notes += [note for note in notes if note not in self._notes]
        self._written = path
        return path

    def summary(self) -> dict[str, Any]:
        """Everything, as `cardsim balance --json` gives it."""
        return {
            **lineups.settings_data(self._plan, self._checks[0].games),
            **messages_data(self._findings(), "findings", "finding_codes"),
            "edits": [each.data(bool(self._plan.deck.tiers)) for each in self._edits],
            "checks": [
                {"table": json_text(lineups.describe_table(plan)), "measure": name}
                | change_data(each, len(changes))
                for plan, _, changes in self._checks
                for name, each in changes.items()
            ],
            **messages_data(self._notes, "notes", "note_codes"),
            "out": None if self._written is None else str(self._written),
        }

    def _findings(self) -> list[Message]:
        changes = self._checks[0].changes
        found = [self._refusal or self._gain(self._checks[0].spread)]
        ties, rounds = (changes[name].after.estimate for name in ("tied_rounds", "rounds"))
        if (target := self._targets.tie_rate) is not None:
            wording = (
                Message(
                    "balance.tie_rate_met",
                    "The limit of {target} tied rounds is kept: {ties} of rounds tie.",
                )
                if ties.low <= target
                else Message(
                    "balance.tie_rate_not_met",
                    "The limit of {target} tied rounds is not kept: {ties} of rounds tie.",
                )
            )
            wanted = Quantity.exactly(target, "share")
            found.append(wording.with_values(target=wanted, ties=Quantity(ties, "share")))
        if (target := self._targets.rounds) is not None:
            near = allowances({name: each.before for name, each in changes.items()})["rounds"]
            is_met = rounds.low - near <= target <= rounds.high + near
            wording = (
                Message("balance.rounds_met", "The target of {target:g} rounds is met: {rounds}.")
                if is_met
                else Message(
                    "balance.rounds_not_met",
                    "The target of {target:g} rounds is not met: {rounds}.",
                )
            )
            found.append(wording.with_values(target=target, rounds=Quantity(rounds, "count")))
        return found

    def _gain(self, spread: Change) -> Message:
        old, new = spread.before.estimate, spread.after.estimate
        values = {"before": Quantity(old, "points"), "after": Quantity(new, "points")}
        if spread.interval().high < 0 < old.value:
            gain = Quantity.exactly(1 - new.value / old.value, "share", 0)
            wording = (
                Message(
                    "balance.edits_narrow_tiers",
                    "Make {count:,} edit. The spread within tiers goes from {before} to {after} "
                    "points, which is {gain} narrower.",
                    "Make {count:,} edits. The spread within tiers goes from {before} to {after} "
                    "points, which is {gain} narrower.",
                )
                if self._plan.deck.tiers
                else Message(
                    "balance.edits_narrow",
                    "Make {count:,} edit. The spread of card effects goes from {before} to "
                    "{after} points, which is {gain} narrower.",
                    "Make {count:,} edits. The spread of card effects goes from {before} to "
                    "{after} points, which is {gain} narrower.",
                )
            )
            return wording.with_values(count=len(self._edits), gain=gain, **values)
        wording = (
            Message(
                "balance.make_edits_in_tiers",
                "Make {count:,} edit. The spread within tiers goes from {before} to {after} "
                "points.",
                "Make {count:,} edits. The spread within tiers goes from {before} to {after} "
                "points.",
            )
            if self._plan.deck.tiers
            else Message(
                "balance.make_edits",
                "Make {count:,} edit. The spread of card effects goes from {before} to {after} "
                "points.",
                "Make {count:,} edits. The spread of card effects goes from {before} to {after} "
                "points.",
            )
        )
        return wording.with_values(count=len(self._edits), **values)

    def _kinds(self) -> Message | None:
        """Said only where edits do more than change values."""
        counts = Counter(each.change.kind for each in self._edits)
        kinds = [
            wording.with_values(count=counts[kind])
            for kind, wording in _KINDS.items()
            if counts[kind]
        ]
        return (
            Message("balance.kinds", "The edits {kinds:and}.", kinds=kinds)
            if counts.keys() - {"value"}
            else None
        )

    def _page(self) -> Page:
        before, after = (side.against_tiers for side in self._sides)
        tables = [
            (lineups.describe_games(plan, games), [*changes.values()])
            for plan, games, changes in self._checks
        ]
        return change_page(
            [each.side for each in self._sides],
            self._edit_columns(by_card=True) if self._edits else None,
            tables,
            [change_between(before[design], after[design]) for design in after],
            [
                *self._findings()[1:],
                *self._notes,
                Message(
                    "design.in_points",
                    "Effects, their spread, and changes in a percentage are in points.",
                ),
            ],
            self._findings()[0],
        )

    def _blocks(self) -> list[Block]:
        blocks: list[Block] = [[describe_deck(self._plan)], self._findings(), self._notes]
        if self._edits:
            blocks.append(self._edit_columns())
        for plan, games, changes in self._checks:
            blocks.append(
                [
                    Message(
                        "balance.on_fresh_deals",
                        "On fresh deals: {games}",
                        games=lineups.describe_games(plan, games),
                    )
                ]
            )
            blocks.append(self._check_columns(list(changes.values())))
        by_scale: dict[str, list[str]] = {}
        for name, scale in self._scales.items():
            by_scale.setdefault(str(scale.told), []).append(name)
        ranges = [f"{', '.join(names)} {scale}" for scale, names in by_scale.items()]
        ending = [
            Message(
                "design.in_points",
                "Effects, their spread, and changes in a percentage are in points.",
            ),
            Message("balance.allowed", "Values allowed: {ranges:clauses}.", ranges=ranges),
        ]
        ending += (
            [
                Message(
                    "balance.how_to_lock",
                    "If an edit does not suit a card, name the card in {lock=} and run this again.",
                )
            ]
            if self._edits
            else []
        )
        if self._written is not None:
            wording = (
                Message("balance.written", "The edited deck is in {path}.")
                if self._edits
                else Message(
                    "balance.written_unchanged", "An unchanged copy of the deck is in {path}."
                )
            )
            ending.append(wording.with_values(path=self._written))
        return [*blocks, ending]

    def _check_columns(self, changes: list[Change]) -> Columns:
        columns = change_columns(
            changes,
            len(changes),
            Message("column.measure", "Measure"),
            [said("column.before", "Before"), said("column.after", "After")],
        )
        if self._edits:
            return columns
        return Columns(
            [
                [Message("column.measure", "Measure"), Message("column.now", "Now")],
                *(row[:2] for row in columns.rows[1:]),
            ],
            {1},
        )

    def _edit_columns(self, by_card: bool = False) -> Columns:
        effect = (
            Message("column.against_its_tier", "Against its tier")
            if self._plan.deck.tiers
            else Message("column.cards_effect", "Card's effect")
        )
        header = (
            Message("column.card", "Card"),
            Message("column.row", "Row"),
            Message("column.edit", "Edit"),
            Message("column.from", "From"),
            Message("column.to", "To"),
        )
        rows: list[list[str | Message]] = [
            [*header, effect, Message("column.after_all_edits", "After all edits")]
        ]
        labels = [each.label for each in self._edits]
        edits = sorted(self._edits, key=lambda each: labels.index(each.label) * by_card)
        for _, card, label, change, _, effects in edits:
            rows.append(
                [
                    label,
                    f"{card.sheet or ''} {card.row or ''}".strip(),
                    *change.told,
                    *(
                        figure(each, "points", signed=True) if math.isfinite(each) else ""
                        for each in effects
                    ),
                ]
            )
        return Columns(rows, {1, 3, 4, 5, 6})
