"""A deck's own file, opened again to make an edited copy of its content."""

import contextlib
import dataclasses
import itertools
from collections.abc import Iterator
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
from cardsim._deck_io.formats.workbooks import OLE_MARK, is_ods
from cardsim._deck_io.loading import about, file_content, read_content
from cardsim._deck_io.origin import Origin, digest
from cardsim._deck_io.reading.choices import Choices
from cardsim._deck_io.reading.grid import Place
from cardsim._deck_io.reading.numerals import POINT
from cardsim._game.deck import Deck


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
        self.grid = self._layout.grid

    @cached_property
    def format(self) -> str:
        """The usual suffix for the content, whatever the file is called."""
        if self.grid.sheet is None:
            text = ".tsv" if self.grid.separator == "\t" else ".csv"
            return ".json" if self.grid.is_records else text
        if self._content.startswith(OLE_MARK):
            return ".xls"
        with self._explaining_damage():
            return ".ods" if is_ods(self._content) else Package(self._content).suffix()

    @property
    def needs_converting(self) -> bool:
        return self.format in (".xls", ".ods")

    @cached_property
    def places(self) -> dict[tuple[int, int], Place]:
        """The cell of each value, by the card's number and the attribute's index."""
        return {
            (number, attribute): (card.row or 0, column)
            for number, card in enumerate(self.reading.deck.cards)
            for attribute, column in enumerate(self._layout.columns)
        }

    @cached_property
    def locked(self) -> dict[Place, Message]:
        """Text stores no formula's value that could go stale; in .xls we cannot see formulas."""
        if self.grid.sheet is None or self.format == ".xls":
            return {}
        with self._explaining_damage():
            is_open_document = self.format == ".ods"
            content = self._content
            book = ods_formulas(content) if is_open_document else Package(content).formulas()
            return locked_places(book, self.grid.sheet, set(self.places.values()))

    def edits(self, edited: Deck) -> dict[Place, Decimal]:
        wanted: dict[Place, Decimal] = {}
        changed = {}
        for (number, attribute), place in self.places.items():
            card = edited.cards[number]
            new = card.values[attribute]
            named = {
                "name": card.name,
                "title": edited.attributes[attribute],
                "file": self.path.name,
            }
            if wanted.setdefault(place, new) != new:
                raise input_error("editing.copies_differ", row=place[0], **named)
            if new != self.reading.deck.cards[number].values[attribute]:
                if place in self.locked:
                    raise input_error("editing.locked", why=self.locked[place], **named)
                changed[place] = new
        return changed

    def copy(self, edited: Deck, name: str) -> Copy:
        """Content that is known to read back as the edited cards."""
        edits = self.edits(edited)
        expected = edited.with_die(self.reading.deck.die)
        contents = [self._edited(edits, avoids_doubt=False)]
        if self._reads_as(expected, contents[0], self.choices, name):
            return Copy(contents[0], self.choices)
        contents.append(self._edited(edits, avoids_doubt=True))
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
        if self.grid.sheet is not None:
            settled["sheet"] = self._workbook[1]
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
    def _workbook(self) -> tuple[bytes, str]:
        """As .xlsx, with the title of the cards' sheet."""
        sheet = self.grid.sheet or ""
        if not self.needs_converting:
            return self._content, sheet
        content, titles = as_xlsx(self._content)
        return content, titles[sheet]

    def _edited(self, edits: dict[Place, Decimal], avoids_doubt: bool) -> bytes:
        mark = self._layout.mark
        values = {place: NewValue(new, mark, avoids_doubt) for place, new in edits.items()}
        with self._explaining_damage():
            if self.grid.sheet is None:
                return edit_text(self._content, self.choices, values, self.grid.is_records)
            return edit_xlsx(*self._workbook, self.grid, values)

    @contextlib.contextmanager
    def _explaining_damage(self) -> Iterator[None]:
        try:
            with about(str(self.path)):
                yield
        except InputError:
            raise
        except Exception as problem:  # Parts that reading passed over can make a parser raise.
            raise input_error("editing.damaged", path=str(self.path)) from problem
