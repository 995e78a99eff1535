"""A deck's own file, opened again to make an edited copy of its content."""

import contextlib
import dataclasses
import itertools
from collections.abc import Collection, Iterable, Iterator
from decimal import Decimal
from functools import cached_property
from typing import Any, NamedTuple

from cardsim._common.errors import InputError, input_error
from cardsim._common.messages import Message
from cardsim._deck_io.editing.converting import as_xlsx
from cardsim._deck_io.editing.formulas import Address, Formulas, locked_cells
from cardsim._deck_io.editing.new_rows import with_rows
from cardsim._deck_io.editing.number_styles import NewValue
from cardsim._deck_io.editing.ods_parts import ods_formulas
from cardsim._deck_io.editing.text_edits import NEW_TITLE, edit_text
from cardsim._deck_io.editing.xlsx_edits import edit_xlsx, without_stale_values
from cardsim._deck_io.editing.xlsx_parts import Package
from cardsim._deck_io.formats.text_files import decode
from cardsim._deck_io.formats.workbooks import OLE_MARK, is_ods
from cardsim._deck_io.loading import about, file_content, read_content
from cardsim._deck_io.origin import Origin, digest
from cardsim._deck_io.reading.choices import Choices
from cardsim._deck_io.reading.grid import Grid, Place, as_text
from cardsim._deck_io.reading.numerals import POINT, Unit
from cardsim._game.cards import Card
from cardsim._game.deck import Deck

# A card's sheet, if the deck has several, and its row.
Line = tuple[str | None, int]
# And a column, as the layout counts them.
Spot = tuple[Line, int]
_NOWHERE = -1


class Copy(NamedTuple):
    content: bytes
    choices: Choices  # With which it reads back.
    awaited: int = 0  # How many formulas have lost their stored values.


class Original:
    def __init__(self, origin: Origin) -> None:
        self.path, self.choices = origin.path, origin.choices
        self._content = file_content(self.path) if self.path.exists() else b""
        if digest(self._content) != origin.digest:
            raise input_error(
                "editing.file_changed",
                "{path} has been changed, moved or removed since the deck was read from it, so no "
                "edited copy is written. Run this again on the file as it is now.",
                path=str(self.path),
            )
        self.reading = read_content(self._content, self.choices, self.path.name)
        assert self.reading.layout
        self._layout = self.reading.layout
        self.grid = self._layout.grids[0]

    @cached_property
    def format(self) -> str:
        """The usual suffix for the content, whatever the file is called."""
        if self.grid.sheet is None:
            text = ".tsv" if self.grid.separator == "\t" else ".csv"
            return ".json" if self.grid.paths else text
        if self._content.startswith(OLE_MARK):
            return ".xls"
        with self._explaining_damage():
            return ".ods" if is_ods(self._content) else Package(self._content).suffix()

    @property
    def needs_converting(self) -> bool:
        return self.format in (".xls", ".ods")

    def places(self, deck: Deck) -> dict[tuple[int, int], Spot]:
        """By the card's number, and the part: an attribute's index, then its element and copies."""
        layout = self._layout
        columns = [*layout.columns, layout.element, self._copies_column]
        return {
            (number, part): (_line(card), _NOWHERE if column is None else column)
            for number, card in enumerate(deck.cards)
            for part, column in enumerate(columns)
        }

    @cached_property
    def _copies_column(self) -> int | None:
        """A simple table that has none can be given one."""
        layout, grid = self._layout, self.grid
        is_rows = grid.paths and not all(isinstance(p[0], str) for p in grid.paths[1][1].values())
        if self.choices.no_elements:
            return None
        if layout.copies is not None or self.choices.no_copies:
            return layout.copies
        if layout.header is None or layout.own_columns or is_rows:
            return None
        return max(len(row.cells) for row in grid.rows)

    def why_locked(self, spot: Spot) -> Message | None:
        if spot[1] == _NOWHERE or self._layout.column_in(spot[0][0], spot[1]) is None:
            return Message("editing.no_such_column", "the file has no column for it")
        return self._locked.get(spot)

    @cached_property
    def _formulas(self) -> Formulas:
        """Text has none, and in .xls we cannot see them."""
        if self.grid.sheet is None or self.format == ".xls":
            return Formulas()
        with self._explaining_damage():
            return (
                ods_formulas(self._content)
                if self.format == ".ods"
                else Package(self._content).formulas()
            )

    @property
    def has_formulas(self) -> bool:
        """Beside the cards."""
        sheets = {grid.sheet for grid in self._layout.grids}
        return any(each.sheet in sheets for each in self._formulas.formulas)

    @cached_property
    def _locked(self) -> dict[Spot, Message]:
        with self._explaining_damage():
            layout, book = self._layout, self._formulas
            columns = {*layout.columns, *layout.selecting, *layout.labels, layout.copies} - {None}
            spots = self._addresses(itertools.product(_by_row(self.reading.deck), columns))
            return {spots[cell]: why for cell, why in locked_cells(book, spots).items()}

    def _addresses(self, spots: Iterable[Any]) -> dict[Address, Spot]:
        by_sheet = self._by_sheet(spots)
        return {(g.sheet or "", place): spot for g, its in by_sheet for place, spot in its.items()}

    def _by_sheet(self, spots: Iterable[Any]) -> list[tuple[Grid, dict[Place, Spot]]]:
        """With the place that each has in its own sheet."""
        found: dict[str | None, dict[Place, Spot]] = {g.sheet: {} for g in self._layout.grids}
        for (sheet, row), column in spots:
            if (own := self._layout.column_in(sheet, column)) is not None:
                found[sheet or self.grid.sheet][row, own] = (sheet, row), column
        return [(grid, found[grid.sheet]) for grid in self._layout.grids]

    def new_cells(self, edited: Deck) -> dict[Spot, Decimal | str]:
        """Measured from the file, since the deck may have had edits before the latest."""
        cells, rows = {}, _by_row(edited)
        for row, old in _by_row(self.reading.deck).items():
            for column, title, new in self._changes(old, rows.get(row, [])):
                if why := self._locked.get((row, column)):
                    raise self._refusal(
                        Message(
                            "editing.locked",
                            "The {title} of {name!r} cannot be changed in a copy of {file}: "
                            "{why}. Change it in your spreadsheet program.",
                        ),
                        old[0],
                        title=title,
                        why=why,
                    )
                cells[row, column] = new
        return cells | self._added_cells(rows.get(_NEW, []), cells)

    def _added_cells(self, cards: list[Card], edits: Collection[Spot]) -> dict[Spot, Decimal | str]:
        """For the cards that have no row yet."""
        if not cards:
            return {}
        if self.grid.paths:
            raise self._refusal(
                Message(
                    "editing.cannot_add",
                    "The card {name!r} cannot be added to a copy of {file}: cardsim adds cards "
                    "only to workbooks and CSV files.",
                ),
                cards[0],
            )
        layout, model, grid = self._layout, self.reading.deck.cards[-1], self._layout.grids[-1]
        counts = layout.copies is not None or any(self._copies_column == n for _, n in edits)
        own = {layout.column_in(model.sheet, n) for n in (*layout.columns, *layout.labels)}
        filled = (each.fills for each in self._formulas.formulas if each.sheet == grid.sheet)
        last = max([grid.rows[-1].number, *(area.bottom for area in filled if area.left in own)])
        model_row = next(row for row in grid.rows if row.number == model.row)
        groups = [[*its] for _, its in itertools.groupby(cards, lambda card: (card, card.tier))]
        cells: dict[Spot, Decimal | str] = {}
        for number, (card, *more) in enumerate(groups if counts else zip(cards), last + 1):
            new: dict[int | None, Decimal | str | None] = {
                n: as_text(model_row.at(layout.column_in(model.sheet, n) or 0))
                for n in layout.selecting
            }
            new |= zip(layout.labels, (card.name, card.element, card.tier), strict=True)
            new |= zip(layout.columns, card.values, strict=True)
            new[self._copies_column if counts else None] = Decimal(1 + len(more))
            line = model.sheet, number
            cells |= {(line, n): its for n, its in new.items() if None not in (n, its)}  # type: ignore[misc]
        return cells

    def _new_column(self, cells: Collection[Spot]) -> dict[Spot, Decimal | str]:
        """Its header and its unedited cells, if the edits need a column of copies."""
        column, header = self._copies_column, self._layout.header
        if self._layout.copies is not None or all(each != column for _, each in cells):
            return {}
        assert column is not None
        assert header is not None
        ones: dict[Spot, Decimal | str] = {
            (line, column): Decimal(1) for line in _by_row(self.reading.deck)
        }
        return ones if self.grid.is_records else ones | {((None, header.number), column): NEW_TITLE}

    def _changes(
        self, old: list[Card], new: list[Card]
    ) -> Iterator[tuple[int, str, Decimal | str]]:
        """For the cards of one row: each column to change, its title and its new content."""
        layout, titles = self._layout, self.reading.used
        if len(new) != len(old):
            if self.choices.no_elements:
                raise self._refusal(
                    Message(
                        "editing.copies_are_elements",
                        "The number of copies of {name!r} cannot be changed in a copy of {file}: "
                        "with {no_elements=True}, each copy is a card with an element of its own. "
                        "Add a column headed 'element'.",
                    ),
                    old[0],
                )
            if (column := self._copies_column) is None or layout.column_in(
                old[0].sheet, column
            ) is None:
                raise self._refusal(
                    Message(
                        "editing.no_copies_column",
                        "The number of copies of {name!r} cannot be changed in a copy of {file}: "
                        "no column is read as the copies. Add one headed 'copies'.",
                    ),
                    old[0],
                )
            yield column, titles.get("copies", NEW_TITLE), Decimal(len(new))
        for column, part in zip(layout.labels, ("name", "element", "tier"), strict=True):
            pairs = zip(old, new, strict=False)
            if any(getattr(was, part) != getattr(card, part) for was, card in pairs):
                is_derived = self.choices.no_elements and all(
                    n.element.startswith(n.name) for n in new
                )
                if part == "element" and is_derived:
                    continue
                if column is None:
                    wording = (
                        Message(
                            "editing.no_tier_column",
                            "The tier of {name!r} cannot be written in a copy of {file}: no "
                            "column holds the tiers. Add one headed 'tier'.",
                        )
                        if part == "tier"
                        else Message(
                            "editing.no_element_column",
                            "The element of {name!r} cannot be changed in a copy of {file}: no "
                            "column holds just the elements. Add one headed 'element'.",
                        )
                    )
                    raise self._refusal(wording, old[0])
                yield column, titles[part], getattr(new[0], part) or ""
        for index, title in enumerate(self.reading.deck.attributes):
            values = {card.values[index] for card in new}
            if len(values) > 1:
                raise self._refusal(
                    Message(
                        "editing.copies_differ",
                        "The copies of {name!r} share row {row} of {file}, so they cannot differ "
                        "in {title}. Edit them all alike.",
                    ),
                    old[0],
                    title=title,
                )
            for value in values - {old[0].values[index]}:
                yield layout.columns[index], title, value

    def _refusal(self, wording: Message, card: Card, **values: object) -> InputError:
        return InputError(
            wording.with_values(name=card.name, row=card.row, file=self.path.name, **values)
        )

    def copy(self, edited: Deck, name: str) -> Copy:
        """Content that is known to read back as the edited cards."""
        cells = self.new_cells(edited)
        expected = edited.with_die(self.reading.deck.die)
        copies = [self._edited(cells, avoids_doubt=False)]
        choices = self.choices
        if edited.tiers != self.reading.deck.tiers and self._layout.tier is not None:
            choices = dataclasses.replace(choices, tiers=[*edited.tiers] or None)
        if self._reads_as(expected, copies[0].content, choices, name):
            return copies[0]._replace(choices=choices)
        copies.append(self._edited(cells, avoids_doubt=True))
        different = {each.content: each for each in copies}.values()
        for firmer, copy in itertools.product(self._firmer_choices(choices), different):
            if self._reads_as(expected, copy.content, firmer, name):
                return copy._replace(choices=firmer)
        raise input_error(
            "editing.would_not_read_back",
            "An edited copy of {path} would not read back as the edited deck, so none is written. "
            "If it has a row of typed totals, call that row Total and leave its element blank. Or "
            "make a plain table with `cardsim deck FILE --out plain.csv`, and use that.",
            in_python=(
                "An edited copy of {path} would not read back as the edited deck, so none is "
                "written. If it has a row of typed totals, call that row Total and leave its "
                "element blank. Or make a plain table with cardsim.save_deck, and use that."
            ),
            path=str(self.path),
        )

    def _firmer_choices(self, choices: Choices) -> Iterator[Choices]:
        """Edits can remove what the reader went by: a total that adds up, the one decimal comma."""
        settled: dict[str, Any] = {
            "attributes": list(self.reading.deck.attributes),
            "decimal": self._layout.mark or POINT,
        }
        if self.grid.sheet is None:
            settled["encoding"] = decode(self._content, self.choices.encoding)[1]
        else:
            settled["sheet"] = [self._workbook[1][grid.sheet] for grid in self._layout.grids]
        for count in range(len(settled) + 1):
            for chosen in itertools.combinations(settled.items(), count):
                yield dataclasses.replace(choices, **dict(chosen))

    @staticmethod
    def _reads_as(expected: Deck, content: bytes, choices: Choices, name: str) -> bool:
        try:
            read = read_content(content, choices, name).deck
            return read == expected and [c.tier for c in read.cards] == [
                c.tier for c in expected.cards
            ]
        except InputError:
            return False

    @cached_property
    def _workbook(self) -> tuple[bytes, dict[Any, Any]]:
        """As .xlsx, with the title that each sheet has there."""
        if self.needs_converting:
            return as_xlsx(self._content)
        return self._content, {grid.sheet: grid.sheet for grid in self._layout.grids}

    def _edited(self, cells: dict[Spot, Decimal | str], avoids_doubt: bool) -> Copy:
        written = self._new_column(cells) | cells

        def styled(spot: Spot) -> NewValue | str:
            if isinstance(new := written[spot], str):
                return new
            unit = self._layout.units.get(spot[1], Unit())
            return NewValue(new, self._layout.mark, avoids_doubt, unit)

        with self._explaining_damage():
            content, titles = self._workbook
            edited: list[Address] = []
            for grid, spots in self._by_sheet(written):
                values = {place: styled(spot) for place, spot in spots.items()}
                if grid.sheet is None:
                    return Copy(edit_text(content, self.choices, values, grid), self.choices)
                if added := {row for row, _ in spots if row > grid.rows[-1].number}:
                    model = self.reading.deck.cards[-1].row or 0
                    content = with_rows(content, titles[grid.sheet], added, model)
                marked = {place for place, spot in spots.items() if spot in cells}
                content = edit_xlsx(content, titles[grid.sheet], grid, values, marked)
                edited += [(titles[grid.sheet], place) for place in spots]
            content, awaited = without_stale_values(content, edited)
            return Copy(content, self.choices, awaited)

    @contextlib.contextmanager
    def _explaining_damage(self) -> Iterator[None]:
        try:
            with about(str(self.path)):
                yield
        except InputError:
            raise
        except Exception as problem:  # Parts that reading passed over can make a parser raise.
            raise input_error(
                "editing.damaged",
                "{path} cannot be copied with edits: part of it is damaged or unusual. Open it in "
                "your spreadsheet program and save it as .xlsx.",
                path=str(self.path),
            ) from problem


_NEW: Line = (None, 0)  # Of a card that was added.


def _line(card: Card) -> Line:
    return card.sheet, card.row or 0


def _by_row(deck: Deck) -> dict[Line, list[Card]]:
    rows: dict[Line, list[Card]] = {}
    for card in deck.cards:
        rows.setdefault(_line(card), []).append(card)
    return rows
