"""A deck as the workbench holds it: the rows of its file, edited, with its goals and rules."""

import contextlib
import dataclasses
import itertools
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self

from cardsim._common.errors import InputError, input_error
from cardsim._deck_io.loading import file_content, read_content
from cardsim._deck_io.origin import Origin
from cardsim._deck_io.reading.choices import Choices
from cardsim._deck_io.reading.spellings import one_each
from cardsim._design.balance.allowed_edits import locks_of
from cardsim._design.measuring.name_lookup import PARTS
from cardsim._game.deck import Deck, card_labels, check_card_count
from cardsim._game.distinct_cards import DistinctCards
from cardsim._game.edits import (
    Edit,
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
from cardsim._game.rules import Overrides, parse_overrides

# A column of the grid is one of these, or an attribute's index as text.
LABELS = {"name": SetName, "element": SetElement, "tier": SetTier, "copies": SetCopies}


class Cell(NamedTuple):
    card: int  # The id of its row.
    column: str


def content(row: Row, column: str) -> Any:
    return getattr(row, column) if column in LABELS else row.values[int(column)]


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
    def read(cls, source: Origin) -> Self:
        """The file's rows, with ids from 0."""
        try:
            deck = read_content(file_content(source.path), source.choices, source.path.name).deck
        except InputError:
            return cls(source)
        lines: dict[object, int] = {}
        ids = [lines.setdefault((card.sheet, card.row), len(lines)) for card in deck.cards]
        rows = tuple(rows_of(deck.cards, ids))
        return cls(source, attributes=deck.attributes, die=deck.die, tiers=deck.tiers, rows=rows)

    def replace(self, **changes: Any) -> Self:
        return dataclasses.replace(self, **changes)

    def with_goals(self, **changes: Any) -> Self:
        return self.replace(intent=dataclasses.replace(self.intent, **changes))

    def edit_of(self, cell: Cell, new: Any) -> Edit:
        """The edit that puts this in the cell."""
        if cell.column not in LABELS:
            return SetValue(cell.card, self.attributes[int(cell.column)], new)
        edit: Edit = LABELS[cell.column](cell.card, new)
        return edit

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
        one_by_one = [Intent(lock=(name,)) for name in intent.lock]
        one_by_one += [Intent(legendary=(name,)) for name in intent.legendary]
        for single in one_by_one:
            with contextlib.suppress(InputError):
                is_legendary, is_locked = locks_of(cards, single)
                for card_id, place in self.distinct_places.items():
                    if is_legendary[place]:
                        legendary.add(card_id)
                    else:
                        columns = itertools.compress(self.parts, is_locked[place].tolist())
                        locked.update(Cell(card_id, column) for column in columns)
        return self.replace(locked=frozenset(locked), legendary=frozenset(legendary))

    @cached_property
    def parts(self) -> dict[str, str]:
        """The columns that a suggestion may change, with the names that locks give them."""
        values = {str(index): name for index, name in enumerate(self.attributes)}
        return values | {part: part for part in PARTS}

    @property
    def columns(self) -> list[str]:
        columns = [*LABELS, *map(str, range(len(self.attributes)))]
        if self.source.choices.no_elements:
            columns.remove("element")
        return columns

    @cached_property
    def key(self) -> Hashable:
        """Equal for drafts that give the same figures for their cards."""
        cards = [(row.name, row.element, row.tier, row.copies, row.values) for row in self.rows]
        deck = cards, self.attributes, self.die, self.tiers, self.source.choices.no_elements
        return repr((deck, self.rules.settings, self.intent.pace))

    @cached_property
    def _row_of_card(self) -> list[Row]:
        return [row for row in self.rows for _ in range(row.copies)]

    @cached_property
    def _plain_deck(self) -> Deck:
        """Without the intent, whose locks name cards by their labels in this deck."""
        rows = self._row_of_card
        if self.source.choices.no_elements:
            elements = one_each([row.name for row in rows])
            rows = [row._replace(element=own) for row, own in zip(rows, elements, strict=True)]
        name = self.source.path.name
        deck = Deck(map(card_of, rows), self.attributes, self.die, name, tiers=self.tiers)
        return deck._with_overrides(self.rules)

    @cached_property
    def deck(self) -> Deck:
        return self._plain_deck._with_history(
            origin=self.source, follows_file=True, intent=self.whole_intent
        )

    @cached_property
    def distinct_places(self) -> dict[int, int]:
        """By id: its place among the deck's distinct cards. Equal rows share one."""
        places = DistinctCards(self._plain_deck).of_card.tolist()
        return {row.id: place for row, place in zip(self._row_of_card, places, strict=True)}

    @cached_property
    def labels(self) -> dict[int, str]:
        """By id, in English, which can be typed in any language."""
        labels = card_labels(self._plain_deck)
        return {
            row.id: "".join(label) for row, label in zip(self._row_of_card, labels, strict=True)
        }

    @cached_property
    def whole_intent(self) -> Intent:
        """With the locks and the legendary cards, as a description names them."""
        if not self.rows:
            return self.intent
        legendary = (label for card_id, label in self.labels.items() if card_id in self.legendary)
        return dataclasses.replace(
            self.intent,
            lock=tuple(dict.fromkeys(self._lock_names())),
            legendary=tuple(dict.fromkeys(legendary)),
        )

    def _lock_names(self) -> Iterator[str]:
        """A whole attribute or a whole card is named at once."""
        whole_columns = {
            column
            for column in self.parts
            if column not in PARTS
            and all((card_id, column) in self.locked for card_id in self.labels)
        }
        yield from (self.parts[column] for column in sorted(whole_columns))
        for card_id, label in self.labels.items():
            columns = {column for column in self.parts if (card_id, column) in self.locked}
            if len(columns) == len(self.parts) and label not in self.attributes:
                yield label
            else:
                yield from (
                    f"{label}.{self.parts[column]}" for column in sorted(columns - whole_columns)
                )

    def to_data(self) -> dict[str, Any]:
        columns = sorted({*LABELS, *self.parts})
        rows = [
            {
                **row._asdict(),
                "values": [str(value) for value in row.values],
                "locked": [column for column in columns if (row.id, column) in self.locked],
                "rejected": [column for column in columns if (row.id, column) in self.rejected],
                "stands_out": row.id in self.legendary,
            }
            for row in self.rows
        ]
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

    @classmethod
    def from_data(cls, data: dict[str, Any], folder: Path) -> Self:
        path, rows = copy_path(folder, data["digest"], data["file"]), data["rows"]

        def row_of(stored: dict[str, Any]) -> Row:
            row = Row(*(stored[name] for name in Row._fields))
            return row._replace(values=tuple(map(Decimal, row.values)))

        def cells(mark: str) -> frozenset[Cell]:
            return frozenset(Cell(row["id"], column) for row in rows for column in row[mark])

        return cls(
            Origin(path, Choices(**data["choices"]), data["digest"]),
            parse_overrides(data["rules"]),
            Intent.of(**data["intent"]),
            tuple(data["attributes"]),
            tuple(data["die"]),
            tuple(data["tiers"]),
            tuple(map(row_of, rows)),
            cells("locked"),
            cells("rejected"),
            frozenset(row["id"] for row in rows if row["stands_out"]),
        )


def copy_path(folder: Path, digest: str, name: str) -> Path:
    return folder / digest[:16] / name
