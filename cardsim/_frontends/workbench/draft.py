"""A deck as the workbench holds it: the rows of its file, edited, with its goals and rules."""

import contextlib
import dataclasses
import functools
import itertools
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self

from cardsim._common.errors import InputError, input_error
from cardsim._common.messages.message import FIELDS
from cardsim._deck_io.description import Description
from cardsim._deck_io.loading import Preview, file_content, preview
from cardsim._deck_io.reading.choices import Choices, Origin
from cardsim._deck_io.reading.values import one_each
from cardsim._design.balance.allowed_edits import locks_of
from cardsim._game.cards import Notation
from cardsim._game.deck import Deck, card_labels, check_card_count
from cardsim._game.distinct_cards import DistinctCards
from cardsim._game.edits import (
    AddCard,
    Edit,
    RemoveCard,
    Row,
    SetCopies,
    SetElement,
    SetName,
    SetTier,
    SetValue,
    card_of,
    edited_rows,
    rows_of,
)
from cardsim._game.intent import Intent
from cardsim._game.names import PARTS
from cardsim._game.rules import Overrides, parse_overrides

# A column of the grid is one of these, or an attribute's index as text.
LABELS = {"name": SetName, "element": SetElement, "tier": SetTier, "copies": SetCopies}


class Cell(NamedTuple):
    card: int  # The id of its row.
    column: str


@dataclass(frozen=True)
class Draft:
    """Every row has an id of its own. There are no rows if the file cannot be read."""

    source: Origin  # The workbench's own copy of the file.
    rules: Overrides = field(default_factory=Overrides)
    # Once there are rows, its locks are in `locked` and `legendary` instead.
    intent: Intent = field(default_factory=Intent)
    attributes: tuple[str, ...] = ()
    die: tuple[str, ...] = ()
    tiers: tuple[str, ...] = ()
    rows: tuple[Row, ...] = ()
    locked: frozenset[Cell] = frozenset()
    rejected: frozenset[Cell] = frozenset()  # Those for which a suggestion was turned down.
    legendary: frozenset[int] = frozenset()

    @classmethod
    def read(cls, source: Origin, new_ids: Iterator[int]) -> Self:
        reading = cls(source).preview.reading
        if not reading:
            return cls(source)
        deck = reading.deck
        lines = rows_of(deck.cards, [0] * len(deck))  # With one id, only their lines part them.
        rows = tuple(row._replace(id=next(new_ids)) for row in lines)
        return cls(source, attributes=deck.attributes, die=deck.die, tiers=deck.tiers, rows=rows)

    @property
    def preview(self) -> Preview:
        """Of its file, even one that cannot be read."""
        return _preview(self.source)

    @property
    def notations(self) -> Mapping[str, Notation]:
        reading = self.preview.reading
        return reading.deck._history.notations if reading else {}

    @property
    def description(self) -> Description:
        return Description(self.source.path, self.source.choices, self.rules, self.whole_intent)

    @cached_property
    def cells(self) -> dict[tuple[int, str], Any]:
        """What each `Cell` holds."""
        return {
            (row.id, column): getattr(row, column) if column in LABELS else row.values[int(column)]
            for row in self.rows
            for column in self.columns
        }

    @cached_property
    def columns(self) -> dict[str, Any]:
        """With their titles."""
        attributes = {str(index): name for index, name in enumerate(self.attributes)}
        return {label: FIELDS[label] for label in LABELS} | attributes

    def values_in(self, column: str) -> set[Any]:
        return {self.cells[row.id, column] for row in self.rows} - {None}

    def replace(self, **changes: Any) -> Self:
        return dataclasses.replace(self, **changes)

    def with_goals(self, **changes: Any) -> Self:
        return self.replace(intent=dataclasses.replace(self.intent, **changes))

    def edit_of(self, cell: Cell, new: Any) -> Edit:
        """The edit that puts this in the cell."""
        if cell.column not in LABELS:
            return SetValue(cell.card, self.attributes[int(cell.column)], new)
        return LABELS[cell.column](cell.card, new)  # type: ignore[no-any-return]

    def edited(self, edits: Iterable[Edit]) -> Self:
        """Refused unless the rows still make a deck. A new tier counts as the strongest."""
        rows = edited_rows(self.rows, self.attributes, edits)
        check_card_count(sum(row.copies for row in rows))
        check_card_count(len(rows))
        used = dict.fromkeys(row.tier for row in rows if row.tier)
        tiers = tuple(tier for tier in dict.fromkeys([*self.tiers, *used]) if tier in used)
        return self.replace(rows=tuple(rows), tiers=tiers).with_legendary(self.legendary)

    def with_legendary(self, ids: frozenset[int]) -> Self:
        if all(row.id in ids for row in self.rows if row.copies):
            raise input_error(
                "balance.all_legendary",
                "Every card is legendary, so there is nothing to even out. Name fewer.",
            )
        return self.replace(legendary=ids)

    def with_locks_of(self, intent: Intent) -> Self:
        """With the locks and legendary cards that it names, as far as the deck has them."""
        cards = DistinctCards(self._plain_deck)
        locked, legendary = set(self.locked), set(self.legendary)
        for single in (
            *(Intent(lock=(name,)) for name in intent.lock),
            *(Intent(legendary=(name,)) for name in intent.legendary),
        ):
            with contextlib.suppress(InputError):
                is_legendary, is_locked = locks_of(cards, single)
                for row, place in zip(self.row_of_card, cards.of_card, strict=True):
                    if is_legendary[place]:
                        legendary.add(row.id)
                    else:
                        columns = itertools.compress(self.parts, is_locked[place])
                        locked.update(Cell(row.id, column) for column in columns)
        return self.replace(locked=frozenset(locked), legendary=frozenset(legendary))

    def with_edits_of(self, edited: "Draft", new_ids: Iterator[int]) -> Self:
        """A new reading, with the edits that were made to an earlier one.

        Cards and columns are matched by name. Where the file changed a cell too, the file wins.
        """
        unedited = Draft.read(edited.source, new_ids)
        edited_ids = {(row.sheet, row.line): row.id for row in edited.rows}
        new_columns = {title: column for column, title in self.columns.items()}
        edits: list[Edit] = []
        rejected = set()
        for name in unedited._by_name.keys() & self._by_name:
            old, new = unedited._by_name[name], self._by_name[name]
            edited_id = edited_ids.get((old.sheet, old.line))
            if edited_id is None:
                edits.append(RemoveCard(new.id))
                continue
            for column, title in edited.columns.items():
                cell, typed = (
                    Cell(new.id, new_columns.get(title, "")),
                    edited.cells[edited_id, column],
                )
                if cell.column and self.cells[cell] == unedited.cells[old.id, column] != typed:
                    edits.append(self.edit_of(cell, typed))
                if cell.column and (edited_id, column) in edited.rejected:
                    rejected.add(cell)
        # Cards that were added stay, unless the file now has them, or an attribute that they lack.
        for row in edited.rows:
            if row.line is None and (row.name, 1) not in self._by_name:
                by_attribute = dict(zip(edited.attributes, row.values, strict=True))
                with contextlib.suppress(KeyError):
                    values = tuple(by_attribute[name] for name in self.attributes)
                    edits.append(AddCard(row._replace(values=values)))
        tiers = self.tiers if edited.tiers == unedited.tiers else edited.tiers + self.tiers
        try:
            merged = self.replace(tiers=tiers, rejected=frozenset(rejected)).edited(edits)
        except InputError:  # The edits leave no deck of the new file.
            return self
        return merged.with_locks_of(edited.whole_intent)

    @cached_property
    def _by_name(self) -> dict[tuple[str, int], Row]:
        """Namesakes are numbered from 1."""
        rows, seen = {}, Counter[str]()
        for row in self.rows:
            seen[row.name] += 1
            rows[row.name, seen[row.name]] = row
        return rows

    @cached_property
    def parts(self) -> dict[str, str]:
        """The columns that a suggestion may change, with the names that locks give them."""
        values = {str(index): name for index, name in enumerate(self.attributes)}
        return values | {part: part for part in PARTS}

    @cached_property
    def key(self) -> str:
        """Equal for drafts that give the same figures and verdicts for their cards."""
        cards = self.source, self.rows, self.tiers, sorted(self.legendary)
        return repr((cards, self.rules, self.intent.pace, self.intent.timed))

    @cached_property
    def row_of_card(self) -> list[Row]:
        return [row for row in self.rows for _ in range(row.copies)]

    @cached_property
    def _plain_deck(self) -> Deck:
        """Without the intent, whose locks name cards by their labels in this deck."""
        rows = self.row_of_card
        if self.source.choices.no_elements:
            elements = one_each([row.name for row in rows])
            rows = [row._replace(element=own) for row, own in zip(rows, elements, strict=True)]
        name = self.source.path.name
        deck = Deck(map(card_of, rows), self.attributes, self.die, name, tiers=self.tiers)
        return deck._with_overrides(self.rules)

    @cached_property
    def deck(self) -> Deck:
        return self._plain_deck._with_history(
            origin=self.source,
            follows_file=True,
            intent=self.whole_intent,
            idle_rows=tuple(row for row in self.rows if not row.copies),
            notations=self.notations,
        )

    @cached_property
    def labels(self) -> dict[int, str]:
        """By id. Equal rows share one. Joining the letters gives the label's English form."""
        labelled = zip(self.row_of_card, card_labels(self._plain_deck), strict=True)
        return {row.id: "".join(label) for row, label in labelled}

    @cached_property
    def whole_intent(self) -> Intent:
        """With the locks and the legendary cards, as a description names them."""
        if not self.rows:
            return self.intent
        legendary = {label: None for card, label in self.labels.items() if card in self.legendary}
        locks = dict.fromkeys(self._lock_names())
        return dataclasses.replace(self.intent, lock=tuple(locks), legendary=tuple(legendary))

    def _lock_names(self) -> Iterator[str]:
        """A name for each locked cell: that of its attribute or its card, if all that is locked."""
        cells = set(itertools.product(self.labels, self.parts))
        free_cards = {card for card, _ in cells - self.locked}
        free_columns = {column for _, column in cells - self.locked}.union(PARTS)
        for card, column in sorted(cells & self.locked):
            label, part = self.labels[card], self.parts[column]
            if column not in free_columns:
                yield part
            elif card in free_cards or label in self.attributes:
                yield f"{label}.{part}"
            else:
                yield label

    def to_data(self) -> dict[str, Any]:
        rows = [row._asdict() | {"stands_out": row.id in self.legendary} for row in self.rows]
        for row, mark in itertools.product(rows, ("locked", "rejected")):
            cells = getattr(self, mark)
            row[mark] = [column for column in self.columns if (row["id"], column) in cells]
        return {
            "file": self.source.path.name,
            "digest": self.source.digest,
            "choices": self.source.choices.given(),
            "rules": self.rules.settings,
            "intent": self.intent.given(),
            "attributes": self.attributes,
            "die": self.die,
            "tiers": self.tiers,
            "rows": rows,
        }

    def from_format_1(self) -> Self:
        """Its reader asked fewer questions, and took a workbook's 10% for 0.1."""
        draft = self
        if self.rows and not self.preview.reading:
            answers = Choices(attributes=self.attributes, meant=sorted(self.values_in("element")))
            draft = self.replace(
                source=self.source._replace(choices=answers.over(self.source.choices))
            )
        percentages = {
            column.title
            for column in draft.preview.columns
            if any(getattr(cell, "is_percentage", False) for cell in column.cells)
        }
        edits = [
            SetValue(row.id, attribute, 100 * value)
            for row in self.rows
            for attribute, value in zip(self.attributes, row.values, strict=True)
            if attribute in percentages
        ]
        return draft.edited(edits) if edits else draft

    @classmethod
    def from_data(cls, data: dict[str, Any], folder: Path) -> Self:
        path, rows = copy_path(folder, data["digest"], data["file"]), data["rows"]

        for row in rows:
            row["values"] = tuple(map(Decimal, row["values"]))

        def cells(mark: str) -> frozenset[Cell]:
            return frozenset(Cell(row["id"], column) for row in rows for column in row[mark])

        return cls(
            Origin(path, Choices(**data["choices"]), data["digest"]),
            parse_overrides(data["rules"]),
            Intent.of(**data["intent"]),
            tuple(data["attributes"]),
            tuple(data["die"]),
            tuple(data["tiers"]),
            tuple(Row(*(row[name] for name in Row._fields)) for row in rows),
            cells("locked"),
            cells("rejected"),
            frozenset(row["id"] for row in rows if row["stands_out"]),
        )


@functools.lru_cache(8)  # Every edit makes a new draft, of the same file.
def _preview(source: Origin) -> Preview:
    return preview(file_content(source.path), source.choices, source.path.name)


def copy_path(folder: Path, digest: str, name: str) -> Path:
    return folder / digest[:16] / name
