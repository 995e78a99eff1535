"""What `balance` returns: the edits, and the proof."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from cardsim._common import Data, Message, PathLike, Quantity, in_language, sentences
from cardsim._deck_io.editing import edited_copy
from cardsim._document import (
    Cell,
    Document,
    Findings,
    Result,
    Row,
    Section,
    Table,
    frame,
    plain_data,
    with_codes,
)
from cardsim._game import AddCard, Deck, Edit, SetCopies, SetElement, SetValue, exact_value
from cardsim._measure import ROUNDS, TIED_ROUNDS, Goal
from cardsim._running import Plan, describe_deck

from .. import before_after, tables
from ..differences import Difference
from ..effects.document import TIER
from ..effects.verdicts import CardRow, DeckVerdicts
from .scales import Scale
from .search import Targets, allowances
from .validation import Check

if TYPE_CHECKING:
    import pandas as pd

HOW_TO_LOCK = Message(
    "balance.how_to_lock",
    "If an edit does not suit a card, name the card in {lock=} and run this again.",
    in_workbench="If an edit does not suit a card, reject it in Suggestions.",
)
_EDIT_KEYS = [
    "card",
    "attribute",
    "old",
    "new",
    "row",
    "effect_before",
    "effect_after",
    "label",
    "sheet",
    "kind",
    "tier_effect_before",
    "tier_effect_after",
    "reason",
]


class ChosenEdit(NamedTuple):
    edit: Edit
    change: Difference
    reason: Message
    before: CardRow
    after: CardRow | None  # None once the card is gone.

    @property
    def label(self) -> str:
        return self.before.label

    def data(self) -> Data:
        card = self.before.card
        data = {"card": card.name, "label": self.label, **self.change.data()}
        data |= {"row": card.row, "sheet": card.sheet, "reason": self.reason}
        for side, row in (("before", self.before), ("after", self.after)):
            data[f"effect_{side}"] = row and row.effect.estimate.value
            data[f"tier_effect_{side}"] = (
                row and row.against_tier and row.against_tier.estimate.value
            )
        return data

    def cells(self) -> Row:
        effect = Message("Card's effect")
        if self.before.against_tier:
            effect = Message("Against its tier")
        old, new = (
            Quantity(row.judged.estimate, "points", signed=True) if row else None
            for row in (self.before, self.after)
        )
        card = self.before.card
        place = f"{card.sheet or ''} {card.row or ''}".strip()
        return {
            Message("Card"): self.label,
            **({TIER: card.tier} if self.before.against_tier else {}),
            Message("Row"): Cell(place, card.row),
            **self.change.cells(),
            effect: old,
            Message("After all edits"): new,
            Message("Why"): self.reason,
        }


def chosen_edit(
    edit: Edit, reason: Message, before: DeckVerdicts, after: DeckVerdicts
) -> ChosenEdit:
    assert not isinstance(edit, AddCard)
    row = before.by_id[edit.card]
    match edit:
        case SetValue(_, attribute, value):
            old = row.card.values[before.deck.attributes.index(attribute)]
            change = Difference("value", attribute, old, exact_value(value))
        case SetElement(_, element):
            change = Difference("element", "element", row.card.element, element)
        case SetCopies(_, copies):
            change = Difference("copies", "copies", row.copies, copies)
    return ChosenEdit(edit, change, reason, row, after.by_id.get(edit.card))


def edit_count(edits: Sequence[ChosenEdit]) -> Message:
    return Message(
        "balance.make_edits", "Make {count:,} edit.", "Make {count:,} edits.", count=len(edits)
    )


def edit_blocks(edits: Sequence[ChosenEdit]) -> Document:
    """The many new values of an attribute are given as a list, and other edits in a table."""
    renewed: dict[str, list[Message]] = {}
    rows = []
    for edit in edits:
        if edit.reason.code == "balance.for_flat":
            value = Message(
                "balance.new_value", "{name} {value}", name=edit.label, value=edit.change.new
            )
            renewed.setdefault(edit.change.part, []).append(value)
        else:
            rows.append(edit.cells())
    lists = [
        Message(
            "balance.renewed",
            "Nearly every card has the same {attribute}, so it gets new values: {values}.",
            attribute=attribute,
            values=values,
        )
        for attribute, values in renewed.items()
    ]
    return [*lists, Table(rows)]


@dataclass(repr=False, eq=False)
class Balance(Result):
    """What `cardsim.balance` found. With no edits, the answer is to change nothing."""

    _plan: Plan
    _deck: Deck
    _edits: list[ChosenEdit]
    _checks: list[Check]  # The main table first.
    _sides: tuple[DeckVerdicts, DeckVerdicts]  # At the main table, before and after.
    _scales: dict[str, Scale]
    _targets: Targets
    _refusal: Message | None  # Why the search added no edits.
    _notes: list[Message]
    _written: Path | None = None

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

    def save(self, path: PathLike) -> Path:
        """Write the edited deck to a new file, in the format of its own. Returns the path used."""
        with in_language(self._language):
            return self._write(*edited_copy.output_path(self._plan.deck, Path(path)))

    def _write(self, path: Path, notes: Sequence[Message]) -> Path:
        edits = [chosen.edit for chosen in self._edits]
        notes = [*notes, *edited_copy.write_edited(self._plan.deck, edits, path)]
        self._notes += [note for note in notes if note not in self._notes]
        self._written = path
        return path

    def summary(self) -> Data:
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
        findings = (
            [self._refusal]
            if self._refusal and not self._edits
            else [edit_count(self._edits), self._spread()]
        )
        if target := self._targets.get(TIED_ROUNDS.name):
            findings.append(self._verdict_on_ties(target))
        if target := self._targets.get(ROUNDS.name):
            findings.append(self._verdict_on_rounds(target))
        return findings

    def _verdict_on_ties(self, target: Goal) -> Message:
        ties = TIED_ROUNDS.of(self._checks[0].after)
        wording = Message(
            "balance.tie_rate_met",
            "The limit of {target} tied rounds is kept: {ties} of rounds tie.",
        )
        if target.verdict_on(ties) == "missed":
            wording = Message(
                "balance.tie_rate_not_met",
                "The limit of {target} tied rounds is not kept: {ties} of rounds tie.",
            )
        return wording.with_values(
            target=Quantity.exactly(target.high, "share"), ties=Quantity(ties, "share")
        )

    def _verdict_on_rounds(self, target: Goal) -> Message:
        """No length is met exactly, so one within the usual allowance is near enough."""
        main = self._checks[0]
        rounds = ROUNDS.of(main.after)
        near = allowances(main.before)[ROUNDS.name].high
        wording = Message("balance.rounds_met", "The target of {target:g} rounds is met: {rounds}.")
        if Goal(ROUNDS, target.low - near, target.high + near).verdict_on(rounds) == "missed":
            wording = Message(
                "balance.rounds_not_met", "The target of {target:g} rounds is not met: {rounds}."
            )
        return wording.with_values(target=target.high, rounds=Quantity(rounds, "count"))

    def _spread(self) -> Message:
        main = self._checks[0]
        spread = Message("the spread of card effects")
        if self._plan.deck.tiers:
            spread = Message("the spread within tiers")
        old = main.spread.before
        new = main.spread.after
        wording = Message(
            "balance.edits_change_spread",
            "With {players} players, {spread} goes from {before} to {after} points.",
        )
        if main.spread.difference.high < 0 < old.value:
            wording = Message(
                "balance.edits_narrow",
                "With {players} players, {spread} goes from {before} to {after} points, which is "
                "{gain} narrower.",
            ).with_values(gain=Quantity.exactly(1 - new.value / old.value, "share", 0))
        return wording.with_values(
            players=self._plan.players,
            spread=spread,
            before=Quantity(old, "points"),
            after=Quantity(new, "points"),
        )

    def _document(self) -> Document:
        main = self._checks[0]
        findings = self._findings()
        moved = before_after.sure_changes(main.changes.values(), main.cards.values())
        return [
            before_after.first_screen(sentences(*findings), *self._sides),
            describe_deck(self._plan),
            findings,
            self._notes,
            *edit_blocks(self._edits),
            Section([Findings(Message("What changes"), "note", moved)]),
            *map(self._check_table, self._checks),
            self._footnotes(),
        ]

    def _check_table(self, check: Check) -> Table:
        games = tables.describe_games(check.before)
        title = Message("balance.on_fresh_deals", "On fresh deals: {games}", games=games)
        if self._edits:
            return before_after.change_table(check.changes.values(), title=title)
        rows: list[Row] = [
            {
                before_after.MEASURE: change.metric.label,
                Message("Now"): change.metric.shown(change.before, decimals=2),
            }
            for change in check.changes.values()
        ]
        return Table(rows, title)

    def _footnotes(self) -> Document:
        by_scale: dict[str, list[str]] = {}
        for name, scale in self._scales.items():
            by_scale.setdefault(str(scale.described()), []).append(name)
        ranges = [f"{', '.join(names)} {scale}" for scale, names in by_scale.items()]
        ending = [
            *before_after.footnotes(self._plan),
            Message("balance.allowed", "Values allowed: {ranges:clauses}.", ranges=ranges),
        ]
        if any(edit.reason.code == "balance.for_misplaced" for edit in self._edits):
            ending.append(
                Message(
                    "balance.twice_as_far",
                    "A card with the numbers of another tier may move twice as far.",
                )
            )
        if self._edits:
            ending.append(HOW_TO_LOCK)
        if path := self._written:
            ending.append(
                Message("balance.written", "The edited deck is in {path}.", path=path)
                if self._edits
                else Message(
                    "balance.written_unchanged",
                    "An unchanged copy of the deck is in {path}.",
                    path=path,
                )
            )
        return ending
