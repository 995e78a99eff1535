"""A deck as the workbench holds it: the rows of its file, edited, with its goals and rules."""

import contextlib
import dataclasses
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self

from cardsim._common.errors import InputError, input_error
from cardsim._deck_io.description import Description
from cardsim._deck_io.intent import Intent
from cardsim._deck_io.loading import file_content, read_content
from cardsim._deck_io.origin import Origin
from cardsim._deck_io.reading.choices import Choices
from cardsim._deck_io.reading.spellings import one_each
from cardsim._design.balance.allowed_edits import locks_of
from cardsim._design.measuring.distinct_cards import distinct_cards
from cardsim._design.measuring.name_lookup import PARTS
from cardsim._game.deck import MAX_CARDS, Card, Deck, History
from cardsim._game.rules import Overrides, changed_switches, parse_overrides

# A column of the grid is one of these, or an attribute's index as text.
LABELS = ("name", "element", "tier", "copies")


class Row(NamedTuple):
    id: int
    name: str
    element: str
    tier: str | None
    copies: int
    values: tuple[Decimal, ...]
    sheet: str | None = None
    line: int | None = None  # In the file. A card that was added has none.
    locked: frozenset[str] = frozenset()
    rejected: frozenset[str] = frozenset()  # The columns for which a suggestion was turned down.
    stands_out: bool = False

    def at(self, column: str) -> Any:
        return getattr(self, column) if column in LABELS else self.values[int(column)]

    def with_cell(self, column: str, new: Any) -> Self:
        if column in LABELS:
            return self._replace(**{column: new})
        values = (new if n == int(column) else old for n, old in enumerate(self.values))
        return self._replace(values=tuple(values))


@dataclass(frozen=True)
class Draft:
    """It has no rows if its file cannot be read with these choices."""

    source: Origin  # The workbench's own copy of the file.
    rules: Overrides = field(default_factory=Overrides)
    intent: Intent = field(default_factory=Intent)  # Its locks are in the rows, if there are any.
    attributes: tuple[str, ...] = ()
    die: tuple[str, ...] = ()
    tiers: tuple[str, ...] = ()
    rows: tuple[Row, ...] = ()

    @classmethod
    def read(cls, source: Origin, rules: Overrides, intent: Intent) -> Self:
        try:
            deck = read_content(file_content(source.path), source.choices, source.path.name).deck
        except InputError:
            return cls(source, rules, intent)
        lines: dict[object, list[Card]] = {}
        for card in deck.cards:
            lines.setdefault((card.sheet, card.row), []).append(card)
        rows = tuple(
            Row(n, its.name, its.element, its.tier, 1 + len(more), its.values, its.sheet, its.row)
            for n, (its, *more) in enumerate(lines.values())
        )
        return cls(source, rules, Intent(), deck.attributes, deck.die, deck.tiers, rows).meant(
            intent
        )

    def but(self, **changes: Any) -> Self:
        return dataclasses.replace(self, **changes)

    def intending(self, **changes: Any) -> Self:
        return self.but(intent=dataclasses.replace(self.intent, **changes))

    def with_rows(self, rows: Iterable[Row]) -> Self:
        """Refused unless they make a deck."""
        rows = tuple(rows)
        if not 0 < (count := sum(row.copies for row in rows)) <= MAX_CARDS or len(rows) > MAX_CARDS:
            raise input_error(
                "deck.bad_card_count",
                "A deck needs 1 to {count:,} card; this one has {given:,}.",
                "A deck needs 1 to {count:,} cards; this one has {given:,}.",
                count=MAX_CARDS,
                given=max(count, len(rows)),
            )
        used = dict.fromkeys(row.tier for row in rows if row.tier)
        tiers = tuple(each for each in dict.fromkeys([*self.tiers, *used]) if each in used)
        if all(row.stands_out for row in rows if row.copies):
            raise input_error(
                "balance.all_legendary",
                "Every card is legendary, so there is nothing to even out. Name fewer.",
            )
        return self.but(rows=rows, tiers=tiers)

    def meant(self, intent: Intent) -> Self:
        """With this intent. A lock on a card that the deck no longer has is dropped."""
        designs, rows = distinct_cards(self.deck), {row.id: row for row in self.rows}
        singles = [Intent(lock=(each,)) for each in intent.lock]
        for single in (*singles, *(Intent(legendary=(each,)) for each in intent.legendary)):
            with contextlib.suppress(InputError):
                stand_out, locked = locks_of(designs, single)
                for key, design in self.designs.items():
                    if stand_out[design]:
                        rows[key] = rows[key]._replace(stands_out=True)
                    elif locked[design].any():
                        more = {n for n, its in zip(self.parts, locked[design], strict=True) if its}
                        rows[key] = rows[key]._replace(locked=rows[key].locked | more)
        bare = dataclasses.replace(intent, lock=(), legendary=())
        return self.but(intent=bare, rows=tuple(rows.values()))

    @property
    def parts(self) -> dict[str, str]:
        """The columns that a suggestion may change, with the names that locks give them."""
        return {str(n): name for n, name in enumerate(self.attributes)} | {n: n for n in PARTS}

    @property
    def columns(self) -> list[str]:
        hidden = ["element"] * self.source.choices.no_elements
        return [n for n in (*LABELS, *map(str, range(len(self.attributes)))) if n not in hidden]

    @cached_property
    def key(self) -> Hashable:
        """Equal for drafts that give the same figures for their cards."""
        cards = [row[1:6] for row in self.rows], self.attributes, self.die, self.tiers
        return repr((cards, self.rules.settings, self.intent.pace, self.source.choices.no_elements))

    @cached_property
    def _row_of_card(self) -> list[Row]:
        return [row for row in self.rows for _ in range(row.copies)]

    @cached_property
    def _plain_deck(self) -> Deck:
        rows = self._row_of_card
        elements = [row.element for row in rows]
        if self.source.choices.no_elements:
            elements = one_each([row.name for row in rows])
        cards = [
            Card(row.name, element, row.values, row.line, tier=row.tier, sheet=row.sheet)
            for row, element in zip(rows, elements, strict=True)
        ]
        deck = Deck(cards, self.attributes, self.die, self.source.path.name, tiers=self.tiers)
        return deck._with_overrides(self.rules)

    @cached_property
    def designs(self) -> dict[int, int]:
        """By row's id: its place among the deck's different cards. Equal rows share one."""
        of_card = distinct_cards(self._plain_deck).of_card.tolist()
        return {row.id: design for row, design in zip(self._row_of_card, of_card, strict=True)}

    @cached_property
    def labels(self) -> dict[int, str]:
        """By row's id, as they are typed in any language."""
        labels = distinct_cards(self._plain_deck).labels
        return {key: "".join(labels[design]) for key, design in self.designs.items()}

    @cached_property
    def whole_intent(self) -> Intent:
        rows = [row for row in self.rows if row.copies]
        if not rows:
            return self.intent
        legendary = dict.fromkeys(self.labels[row.id] for row in rows if row.stands_out)
        locks = dict.fromkeys(self._locks(rows))
        return dataclasses.replace(self.intent, lock=tuple(locks), legendary=tuple(legendary))

    def _locks(self, rows: list[Row]) -> Iterator[str]:
        parts = self.parts
        whole = {n for n in parts if n not in PARTS and all(n in row.locked for row in rows)}
        yield from (parts[each] for each in sorted(whole))
        for row in rows:
            label, own = self.labels[row.id], sorted(row.locked & parts.keys() - whole)
            if row.locked >= parts.keys() and label not in self.attributes:
                yield label
            else:
                yield from (f"{label}.{parts[each]}" for each in own)

    @cached_property
    def deck(self) -> Deck:
        tables = self._plain_deck._history.table_rules
        history = History(self.source, True, intent=self.whole_intent, table_rules=tables)
        return self._plain_deck._with_history(history)

    def to_data(self) -> dict[str, Any]:
        rows = [
            row._asdict()
            | {"values": [*map(str, row.values)]}
            | {"locked": sorted(row.locked), "rejected": sorted(row.rejected)}
            for row in self.rows
        ]
        return {
            "file": self.source.path.name,
            "digest": self.source.digest,
            "choices": self.source.choices.given(),
            "rules": self.rules.settings,
            "intent": self.intent.given(),
            **{name: [*getattr(self, name)] for name in ("attributes", "die", "tiers")},
            "rows": rows,
        }

    @classmethod
    def from_data(cls, data: dict[str, Any], folder: Path) -> Self:
        path = copy_path(folder, data["digest"], data["file"])
        rows = (
            Row(**row)._replace(
                values=tuple(map(Decimal, row["values"])),
                locked=frozenset(row["locked"]),
                rejected=frozenset(row["rejected"]),
            )
            for row in data["rows"]
        )
        return cls(
            Origin(path, Choices(**data["choices"]), data["digest"]),
            parse_overrides(data["rules"]),
            Intent.of(**data["intent"]),
            tuple(data["attributes"]),
            tuple(data["die"]),
            tuple(data["tiers"]),
            tuple(rows),
        )


def copy_path(folder: Path, digest: str, name: str) -> Path:
    return folder / digest[:16] / name


def rules_in(description: Description) -> Overrides:
    shared = parse_overrides(changed_switches(description.rules))
    return shared.then(description.table_rules)
