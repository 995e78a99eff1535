"""What `balance` returns: the edits, and the proof."""

import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from cardsim._common.errors import in_language
from cardsim._common.formatting import Quantity
from cardsim._common.messages import Message
from cardsim._deck_io.editing import edited_copy
from cardsim._design import before_after, tables
from cardsim._design.balance.allowed_edits import AllowedEdits
from cardsim._design.balance.guards import Targets, allowances
from cardsim._design.balance.scales import Scale
from cardsim._design.balance.validation import Validation
from cardsim._design.effects.verdicts import CardRow, DeckVerdicts
from cardsim._design.measuring.differences import Difference
from cardsim._document.blocks import Block, Cell, Findings, Row, Section, Table
from cardsim._document.result import Result, frame, plain_data, with_codes
from cardsim._game.cards import Card, exact_value
from cardsim._game.deck import Deck
from cardsim._game.edits import Edit, SetCopies, SetElement, SetValue
from cardsim._measure.changes import Change
from cardsim._measure.metrics import ROUNDS, TIED_ROUNDS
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
    before: CardRow
    after: CardRow | None  # None once the card is gone.

    @classmethod
    def of(
        cls, allowed: AllowedEdits, number: int, before: DeckVerdicts, after: DeckVerdicts
    ) -> Self:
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
        remaining = dict(zip(after.trial.cards.distinct.ids, after.cards, strict=True))
        new_row = remaining.get(designs.ids[design])
        return cls(edit, card, designs.labels[design], change, before.cards[design], new_row)

    def data(self) -> dict[str, Any]:
        data = {"card": self.card.name, "label": self.label, **self.change.data()}
        data |= {"row": self.card.row, "sheet": self.card.sheet}
        for side, row in (("before", self.before), ("after", self.after)):
            data[f"effect_{side}"] = row and row.effect.estimate.value
            data[f"tier_effect_{side}"] = (
                row and row.against_tier and row.against_tier.estimate.value
            )
        return data

    def cells(self) -> Row:
        effect = Message("column.cards_effect", "Card's effect")
        if self.before.against_tier:
            effect = Message("column.against_its_tier", "Against its tier")
        old, new = (
            Quantity(row.judged.estimate, "points", signed=True) if row else None
            for row in (self.before, self.after)
        )
        place = f"{self.card.sheet or ''} {self.card.row or ''}".strip()
        return {
            Message("column.card", "Card"): self.label,
            Message("column.row", "Row"): Cell(place, self.card.row),
            **self.change.cells(),
            effect: old,
            Message("column.after_all_edits", "After all edits"): new,
        }


class Balance(Result):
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
        sides: tuple[DeckVerdicts, DeckVerdicts],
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
        checks = [
            {"table": tables.describe_table(check.before.plan.names), "measure": name}
            | change.data()
            for check in self._checks
            for name, change in check.changes.items()
        ]
        return plain_data(
            {
                **tables.settings_data(self._plan, self._checks[0].before.totals.games),
                **with_codes(self._findings(), "findings", "finding_codes"),
                "edits": [edit.data() for edit in self._edits],
                "checks": checks,
                **with_codes(self._notes, "notes", "note_codes"),
                "out": self._written,
            }
        )

    def _findings(self) -> list[Message]:
        main = self._checks[0]
        found = [self._refusal or self._gain(main.spread)]
        ties, rounds = TIED_ROUNDS.of(main.after), ROUNDS.of(main.after)
        if target := self._targets.get(TIED_ROUNDS.name):
            wording = (
                Message(
                    "balance.tie_rate_met",
                    "The limit of {target} tied rounds is kept: {ties} of rounds tie.",
                )
                if target.verdict_on(ties) != "missed"
                else Message(
                    "balance.tie_rate_not_met",
                    "The limit of {target} tied rounds is not kept: {ties} of rounds tie.",
                )
            )
            wanted = Quantity.exactly(target.high, "share")
            found.append(wording.with_values(target=wanted, ties=Quantity(ties, "share")))
        if target := self._targets.get(ROUNDS.name):
            near = allowances(main.before)[-1].high
            is_met = rounds.position(target.low - near, target.high + near) in ("within", "unclear")
            wording = (
                Message("balance.rounds_met", "The target of {target:g} rounds is met: {rounds}.")
                if is_met
                else Message(
                    "balance.rounds_not_met",
                    "The target of {target:g} rounds is not met: {rounds}.",
                )
            )
            found.append(wording.with_values(target=target.high, rounds=Quantity(rounds, "count")))
        return found

    def _gain(self, spread: Change) -> Message:
        old, new = spread.before, spread.after
        values = {"before": Quantity(old, "points"), "after": Quantity(new, "points")}
        if spread.difference.high < 0 < old.value:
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

    def _document(self) -> list[Block]:
        main, findings = self._checks[0], self._findings()
        moved = before_after.sure_changes(main.changes.values(), main.cards.values())
        return [
            before_after.first_screen(findings[0], *self._sides),
            describe_deck(self._plan),
            findings,
            self._notes,
            Table([edit.cells() for edit in self._edits]),
            Section([Findings(Message("page.what_changed", "What changes"), "note", moved)]),
            *map(self._check_table, self._checks),
            self._footnotes(),
        ]

    def _check_table(self, check: Validation) -> Table:
        games = tables.describe_games(check.before)
        title = Message("balance.on_fresh_deals", "On fresh deals: {games}", games=games)
        if self._edits:
            return before_after.change_table(check.changes.values(), title=title)
        rows: list[Row] = [
            {
                before_after.MEASURE: change.metric.label,
                Message("column.now", "Now"): change.metric.shown(change.before, decimals=2),
            }
            for change in check.changes.values()
        ]
        return Table(rows, title)

    def _footnotes(self) -> list[Block]:
        by_scale: dict[str, list[str]] = {}
        for name, scale in self._scales.items():
            by_scale.setdefault(str(scale.told), []).append(name)
        ranges = [f"{', '.join(names)} {scale}" for scale, names in by_scale.items()]
        ending = [
            *before_after.footnotes(self._plan),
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
        return ending
