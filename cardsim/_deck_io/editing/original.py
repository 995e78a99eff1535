"""A deck's own file, opened again to make an edited copy of its content."""

import contextlib
import dataclasses
import itertools
from collections.abc import Iterable, Iterator
from decimal import Decimal
from functools import cached_property
from typing import Any, NamedTuple

from cardsim._common.errors import InputError, input_error
from cardsim._common.messages import Message
from cardsim._deck_io.editing.converting import as_xlsx
from cardsim._deck_io.editing.formulas import locked_places
from cardsim._deck_io.editing.number_styles import NewValue
from cardsim._deck_io.editing.ods_parts import ods_formulas
from cardsim._deck_io.editing.text_edits import edit_text
from cardsim._deck_io.editing.xlsx_edits import edit_xlsx
from cardsim._deck_io.editing.xlsx_parts import Package
from cardsim._deck_io.formats.text_files import decode
from cardsim._deck_io.formats.workbooks import OLE_MARK, is_ods
from cardsim._deck_io.loading import about, file_content, read_content
from cardsim._deck_io.origin import Origin, digest
from cardsim._deck_io.reading.choices import Choices
from cardsim._deck_io.reading.grid import Grid, Place
from cardsim._deck_io.reading.numerals import POINT, Unit
from cardsim._game.deck import Card, Deck

# A card's sheet, if the deck has several, and its row.
Line = tuple[str | None, int]
# And a column, as the layout counts them.
Spot = tuple[Line, int]


class Copy(NamedTuple):
    content: bytes
    choices: Choices  # With which it reads back.


class Original:
    def __init__(self, origin: Origin) -> None:
        self.path, self.choices = origin.path, origin.choices
        self._content = file_content(self.path) if self.path.exists() else b""
        if digest(self._content) != origin.digest:
            raise input_error("editing.file_changed", path=str(self.path))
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
        """The cell of each value, by the card's number and the attribute's index."""
        return {
            (number, attribute): (_line(card), column)
            for number, card in enumerate(deck.cards)
            for attribute, column in enumerate(self._layout.columns)
        }

    @cached_property
    def locked(self) -> dict[Spot, Message]:
        """Text stores no formula's value that could go stale; in .xls we cannot see formulas."""
        if self.grid.sheet is None or self.format == ".xls":
            return {}
        with self._explaining_damage():
            is_open_document = self.format == ".ods"
            content = self._content
            book = ods_formulas(content) if is_open_document else Package(content).formulas()
            columns = {*self._layout.columns, self._layout.element, self._layout.copies}
            spots = itertools.product(_by_row(self.reading.deck), columns - {None})
            return {
                spot: locked[place]
                for grid, its in self._by_sheet(spots)
                for locked in [locked_places(book, grid.sheet or "", its)]
                for place, spot in its.items()
                if place in locked
            }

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
                if why := self.locked.get((row, column)):
                    raise self._refusal("editing.locked", old[0], title=title, why=why)
                cells[row, column] = new
        return cells

    def _changes(
        self, old: list[Card], new: list[Card]
    ) -> Iterator[tuple[int, str, Decimal | str]]:
        """For the cards of one row: each column to change, its title and its new content."""
        layout, titles = self._layout, self.reading.used
        if len(new) != len(old):
            if layout.copies is None or layout.column_in(old[0].sheet, layout.copies) is None:
                raise self._refusal("editing.no_copies_column", old[0])
            if self.choices.no_elements:
                raise self._refusal("editing.copies_are_elements", old[0])
            yield layout.copies, titles["copies"], Decimal(len(new))
        if any(was.element != card.element for was, card in zip(old, new, strict=False)):
            if layout.element is None:
                raise self._refusal("editing.no_element_column", old[0])
            yield layout.element, titles["element"], new[0].element
        for index, title in enumerate(self.reading.deck.attributes):
            values = {card.values[index] for card in new}
            if len(values) > 1:
                raise self._refusal("editing.copies_differ", old[0], title=title)
            for value in values - {old[0].values[index]}:
                yield layout.columns[index], title, value

    def _refusal(self, code: str, card: Card, **values: object) -> InputError:
        return input_error(code, name=card.name, row=card.row, file=self.path.name, **values)

    def copy(self, edited: Deck, name: str) -> Copy:
        """Content that is known to read back as the edited cards."""
        cells = self.new_cells(edited)
        expected = edited.with_die(self.reading.deck.die)
        contents = [self._edited(cells, avoids_doubt=False)]
        if self._reads_as(expected, contents[0], self.choices, name):
            return Copy(contents[0], self.choices)
        contents.append(self._edited(cells, avoids_doubt=True))
        for choices, content in itertools.product(self._firmer_choices(), dict.fromkeys(contents)):
            if self._reads_as(expected, content, choices, name):
                return Copy(content, choices)
        raise input_error("editing.would_not_read_back", path=str(self.path))

    def _firmer_choices(self) -> Iterator[Choices]:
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
                yield dataclasses.replace(self.choices, **dict(chosen))

    @staticmethod
    def _reads_as(expected: Deck, content: bytes, choices: Choices, name: str) -> bool:
        try:
            return read_content(content, choices, name).deck == expected
        except InputError:
            return False

    @cached_property
    def _workbook(self) -> tuple[bytes, dict[Any, Any]]:
        """As .xlsx, with the title that each sheet has there."""
        if self.needs_converting:
            return as_xlsx(self._content)
        return self._content, {grid.sheet: grid.sheet for grid in self._layout.grids}

    def _edited(self, cells: dict[Spot, Decimal | str], avoids_doubt: bool) -> bytes:
        def styled(spot: Spot) -> NewValue | str:
            if isinstance(new := cells[spot], str):
                return new
            unit = self._layout.units.get(spot[1], Unit())
            return NewValue(new, self._layout.mark, avoids_doubt, unit)

        with self._explaining_damage():
            content, titles = self._workbook
            for grid, spots in self._by_sheet(cells):
                values = {place: styled(spot) for place, spot in spots.items()}
                if grid.sheet is None:
                    content = edit_text(content, self.choices, values, grid)
                else:
                    content = edit_xlsx(content, titles[grid.sheet], grid, values)
            return content

    @contextlib.contextmanager
    def _explaining_damage(self) -> Iterator[None]:
        try:
            with about(str(self.path)):
                yield
        except InputError:
            raise
        except Exception as problem:  # Parts that reading passed over can make a parser raise.
            raise input_error("editing.damaged", path=str(self.path)) from problem


def _line(card: Card) -> Line:
    return card.sheet, card.row or 0


def _by_row(deck: Deck) -> dict[Line, list[Card]]:
    rows: dict[Line, list[Card]] = {}
    for card in deck.cards:
        rows.setdefault(_line(card), []).append(card)
    return rows
