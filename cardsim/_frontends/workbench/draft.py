"""A deck as the workbench holds it: the rows of its file, edited, with its goals and rules."""

import contextlib
import dataclasses
import functools
import itertools
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self

from cardsim._common import FIELDS, Data, InputError, input_error, matching
from cardsim._deck_io import Choices, Description, Origin, Preview, file_content, one_each, preview
from cardsim._design import broken_rules, locks_of
from cardsim._game import (
    PARTS,
    TOTAL,
    Deck,
    DistinctCards,
    Edit,
    Intent,
    Overrides,
    Row,
    SetCopies,
    SetElement,
    SetName,
    SetTier,
    SetValue,
    card_ids,
    card_labels,
    card_of,
    check_card_count,
    edited_rows,
    parse_overrides,
    rows_of,
)

# A column of the grid is one of these, or else a dot and an attribute.
LABELS = {"name": SetName, "element": SetElement, "tier": SetTier, "copies": SetCopies}
MARKS = ("locked", "rejected", "blanks")
_NAMES = ("attributes", "die", "tiers")


class Cell(NamedTuple):
    card: int  # The id of its row.
    column: str


class TypedEdit(NamedTuple):
    """An edit as text, with what the file held there. Without a column, it removes its card."""

    card: int
    column: str
    name: str
    was: str = ""
    now: str = ""


@dataclass(frozen=True)
class Draft:
    """Every row has an id of its own. There are no rows if the file cannot be read.

    The marks on a cell stay while its card or its column is not read, in case it comes back.
    """

    source: Origin  # The workbench's own copy of the file.
    rules: Overrides = field(default_factory=Overrides)
    # Once there are rows, its locks are in `locked` and `legendary` instead.
    intent: Intent = field(default_factory=Intent)
    attributes: tuple[str, ...] = ()
    die: tuple[str, ...] = ()
    tiers: tuple[str, ...] = ()
    rows: tuple[Row, ...] = ()
    legendary: frozenset[int] = frozenset()
    locked: frozenset[Cell] = frozenset()
    rejected: frozenset[Cell] = frozenset()  # Those for which a suggestion was turned down.
    blanks: frozenset[Cell] = frozenset()  # Their rows hold 0.
    waiting: tuple[TypedEdit, ...] = ()  # Those that the file has no place for, as it is now.

    @classmethod
    def read(cls, source: Origin, new_ids: Iterator[int]) -> Self:
        reading = cls(source).preview.reading
        if not reading:
            return cls(source)
        deck = reading.deck
        rows = []
        blanks = set()
        for row in rows_of(deck.cards, card_ids(deck)):
            rows.append(row._replace(id=next(new_ids), columns=()))
            for index, name in enumerate(deck.attributes):
                if (row.id, index) in deck._history.blanks:
                    blanks.add(Cell(rows[-1].id, f".{name}"))
        return cls(
            source,
            attributes=deck.attributes,
            die=deck.die,
            tiers=deck.tiers,
            rows=tuple(rows),
            blanks=frozenset(blanks),
        )

    @property
    def preview(self) -> Preview:
        """Of its file, even one that cannot be read."""
        return _preview(self.source)

    @property
    def description(self) -> Description:
        return Description(self.source.path, self.source.choices, self.rules, self.whole_intent)

    @cached_property
    def cells(self) -> dict[Cell, Any]:
        """What each holds. A blank holds None."""
        cells = {}
        for row in self.rows:
            contents = *(getattr(row, label) for label in LABELS), *row.values
            for column, content in zip(self.columns, contents, strict=True):
                cells[Cell(row.id, column)] = None if (row.id, column) in self.blanks else content
        return cells

    @cached_property
    def value_columns(self) -> dict[str, str]:
        """With their attributes."""
        return {f".{name}": name for name in self.attributes}

    @cached_property
    def columns(self) -> Data:
        """With their titles."""
        return {label: FIELDS[label] for label in LABELS} | self.value_columns

    def values_in(self, column: str) -> set[Any]:
        return {self.cells[Cell(row.id, column)] for row in self.rows} - {None}

    def __hash__(self) -> int:
        return hash(self.key)

    def replace(self, **changes: Any) -> Self:
        return dataclasses.replace(self, **changes)

    def with_goals(self, **changes: Any) -> Self:
        return self.replace(intent=dataclasses.replace(self.intent, **changes))

    def with_cells(self, contents: Mapping[Cell, Any]) -> Self:
        edits = []
        blanks = set(self.blanks - contents.keys())
        for cell, new in contents.items():
            if cell.column in LABELS:
                edits.append(LABELS[cell.column](cell.card, new))
            else:
                edits.append(SetValue(cell.card, cell.column[1:], new or 0))
                if new is None:
                    blanks.add(cell)
        return self.replace(blanks=frozenset(blanks)).edited(edits)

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
        locked = set(self.locked)
        legendary = set(self.legendary)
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

    def breaks(self, rule: str) -> bool:
        """A rule to keep. One that names no card, or can never be true, is refused."""
        return bool(broken_rules(self.with_goals(keep=(rule,)).deck))

    @cached_property
    def parts(self) -> list[str]:
        """The columns that a suggestion may change."""
        return [*self.value_columns, *PARTS]

    @property
    def unplaced(self) -> list[TypedEdit]:
        """The edits that are waiting, and have not been made by hand meanwhile."""
        return [
            edit
            for edit in self.waiting
            if edit.column and text_of(self.cells.get(Cell(*edit[:2]), "?")) != edit.now
        ]

    @cached_property
    def key(self) -> str:
        """Equal for drafts that give the same figures and verdicts for their cards."""
        cards = self.source, self.rows, self.tiers, sorted(self.legendary), sorted(self.blanks)
        return repr((cards, self.rules, self.intent.pace, self.intent.timed))

    @cached_property
    def row_of_card(self) -> list[Row]:
        return [row for row in self.rows for _ in range(row.copies)]

    @cached_property
    def _plain_deck(self) -> Deck:
        """Without the intent, whose locks name cards by their labels in this deck."""
        columns = {(card.sheet, card.row): card.columns for card in self._files_deck.cards}
        rows = [
            row._replace(columns=tuple(columns.get((row.sheet, row.line), {}).items()))
            for row in self.row_of_card
        ]
        if self.source.choices.no_elements:
            elements = one_each([row.name for row in rows])
            rows = [row._replace(element=own) for row, own in zip(rows, elements, strict=True)]
        name = self.source.path.name
        deck = Deck(map(card_of, rows), self.attributes, self.die, name, tiers=self.tiers)
        return deck._with_overrides(self.rules)

    @property
    def _files_deck(self) -> Deck:
        """Work that was stored long ago may have a file that can no longer be read."""
        reading = self.preview.reading
        return reading.deck if reading else Deck(map(card_of, self.rows), self.attributes)

    @cached_property
    def deck(self) -> Deck:
        blanks = (
            (card_id, index)
            for card_id, row in zip(card_ids(self._plain_deck), self.row_of_card, strict=True)
            for index, name in enumerate(self.attributes)
            if (row.id, f".{name}") in self.blanks
        )
        return self._plain_deck._with_history(
            origin=self.source,
            follows_file=True,
            intent=self.whole_intent,
            idle_rows=tuple(row for row in self.rows if not row.copies),
            notations=self._files_deck._history.notations,
            headers=self._files_deck._history.headers,
            blanks=frozenset(blanks),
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
        # A card's name must not be taken for a group's.
        groups = {name for row in self.rows for name in (row.element, row.tier, row.sheet) if name}
        groups |= {*self.attributes, TOTAL}
        names = {
            card: f"name={label}" if matching(label, groups) else label
            for card, label in self.labels.items()
        }
        legendary = {name: None for card, name in names.items() if card in self.legendary}
        locks = dict.fromkeys(self._lock_names(names))
        return dataclasses.replace(self.intent, lock=tuple(locks), legendary=tuple(legendary))

    def _lock_names(self, names: dict[int, str]) -> Iterator[str]:
        """A name for each locked cell: that of its attribute or its card, if all that is locked."""
        cells = set(itertools.product(names, self.parts))
        free_cards = {card for card, _ in cells - self.locked}
        free_columns = {column for _, column in cells - self.locked}.union(PARTS)
        for card, column in sorted(cells & self.locked):
            part = column.removeprefix(".")
            if column not in free_columns and f"name={part}" not in names.values():
                yield part
            else:
                yield f"{names[card]}.{part}" if card in free_cards else names[card]

    def to_data(self) -> Data:
        data = vars(self)
        return {
            "file": self.source.path.name,
            "digest": self.source.digest,
            "choices": self.source.choices.given(),
            "rules": self.rules.settings,
            "intent": self.intent.given(),
            **{name: data[name] for name in (*_NAMES, "waiting")},
            **{name: sorted(data[name]) for name in (*MARKS, "legendary")},
            "rows": [row._asdict() for row in self.rows],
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
    def from_data(cls, data: Data, folder: Path) -> Self:
        path = copy_path(folder, data["digest"], data["file"])
        rows = (
            Row(**row | {"values": tuple(map(Decimal, row["values"])), "columns": ()})
            for row in data["rows"]
        )
        fields: Data = {name: tuple(data[name]) for name in _NAMES}
        fields |= {name: frozenset(Cell(*cell) for cell in data[name]) for name in MARKS}
        return cls(
            Origin(path, Choices(**data["choices"]), data["digest"]),
            parse_overrides(data["rules"]),
            Intent.of(**data["intent"]),
            rows=tuple(rows),
            legendary=frozenset(data["legendary"]),
            waiting=tuple(TypedEdit(*edit) for edit in data["waiting"]),
            **fields,
        )


def from_format_2(data: Data) -> None:
    """Each of its rows held its own marks, and an attribute's column was its index."""
    columns = {str(index): f".{name}" for index, name in enumerate(data["attributes"])}
    for mark in MARKS:
        data[mark] = [
            (row["id"], columns.get(column, column))
            for row in data["rows"]
            for column in row.pop(mark, ())
        ]
    data.update(legendary=[row["id"] for row in data["rows"] if row.pop("stands_out")], waiting=())


def text_of(content: object) -> str:
    """Of a cell, whatever the language."""
    return "" if content is None else str(content)


@functools.lru_cache(8)  # Every edit makes a new draft, of the same file.
def _preview(source: Origin) -> Preview:
    return preview(file_content(source.path), source.choices, source.path.name)


def copy_path(folder: Path, digest: str, name: str) -> Path:
    return folder / digest[:16] / name
