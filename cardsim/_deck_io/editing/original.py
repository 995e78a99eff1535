"""A deck's own file, opened again to make an edited copy of its content."""

import contextlib
import dataclasses
import itertools
from collections.abc import Iterator
from decimal import Decimal
from functools import cache, cached_property
from typing import Any, NamedTuple

from cardsim._common.errors import InputError, input_error
from cardsim._common.messages import Message
from cardsim._deck_io.editing.converting import as_xlsx, ods_formulas
from cardsim._deck_io.editing.formulas import Address, Formulas, locked_cells
from cardsim._deck_io.editing.number_styles import NewValue
from cardsim._deck_io.editing.text_edits import NEW_TITLE, edit_text
from cardsim._deck_io.editing.xlsx_edits import add_rows, drop_stale_values, edit_cells
from cardsim._deck_io.editing.xlsx_parts import Package
from cardsim._deck_io.formats.text_files import decode
from cardsim._deck_io.formats.workbooks import OLE_MARK, is_ods
from cardsim._deck_io.loading import about, file_content, read_content
from cardsim._deck_io.origin import Origin, digest
from cardsim._deck_io.reading.choices import Choices
from cardsim._deck_io.reading.columns import Column
from cardsim._deck_io.reading.numerals import POINT
from cardsim._deck_io.writing import reads_back
from cardsim._game.cards import Card
from cardsim._game.deck import Deck

# A card's sheet, if the deck has several, and its row, unless it was added.
Line = tuple[str | None, int | None]
NewCells = dict[tuple[Line, Column], Decimal | str]


class Copy(NamedTuple):
    content: bytes
    choices: Choices  # With which it reads back.
    stale_formulas: int  # How many have lost their stored values.


class Original:
    def __init__(self, origin: Origin) -> None:
        self.path, self.choices, expected_digest = origin
        self._content = file_content(self.path) if self.path.exists() else b""
        if digest(self._content) != expected_digest:
            raise input_error(
                "editing.file_changed",
                "{path} has been changed, moved or removed since the deck was read from it, so no "
                "edited copy is written. Run this again on the file as it is now.",
                path=str(self.path),
            )
        reading = read_content(self._content, self.choices, self.path.name)
        assert reading.table
        self.deck = reading.deck
        self.table = table = reading.table
        self.is_text = table.grid.sheet is None
        self._roles = roles = table.roles
        self._element = None if roles.element is roles.name else roles.element
        self._copies = (
            None if self.choices.no_elements else roles.copies or self._new_copies_column()
        )

    def _new_copies_column(self) -> Column | None:
        """A simple table that has none can be given one."""
        grid = self.table.grid
        is_json_rows = grid.paths and any(
            isinstance(path[0], int) for path in grid.paths[1][1].values()
        )
        if (
            self.choices.no_copies
            or not self.table.header
            or len(self.table.grids) > 1
            or is_json_rows
        ):
            return None
        return Column(max(len(row.cells) for row in grid.rows), NEW_TITLE, [])

    @cached_property
    def format(self) -> str:
        """The usual suffix for the content, whatever the file is called."""
        if self.table.grid.paths:
            return ".json"
        if self.is_text:
            return ".tsv" if self.table.grid.separator == "\t" else ".csv"
        if self._content.startswith(OLE_MARK):
            return ".xls"
        with self._explaining_damage():
            return ".ods" if is_ods(self._content) else Package(self._content).suffix()

    @property
    def suffix(self) -> str:
        """Of a copy."""
        return ".xlsx" if self.format in (".xls", ".ods") else self.format

    def _address(self, line: Line, column: Column | None) -> Address | None:
        """None if the line's sheet has no such column."""
        sheet, row = line
        index = column and self.table.own_column(sheet, column)
        return None if index is None else (sheet or self.table.grid.sheet or "", (row or 0, index))

    @cached_property
    def _formulas(self) -> Formulas:
        """Text has none, and in .xls we cannot see them."""
        if self.is_text or self.format == ".xls":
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
        sheets = {grid.sheet for grid in self.table.grids}
        return any(formula.sheet in sheets for formula in self._formulas.formulas)

    @cached_property
    def _locked(self) -> dict[Address, Message]:
        roles = self._roles
        columns = [
            *roles.attributes,
            *self.table.wanted,
            roles.name,
            roles.element,
            roles.tier,
            roles.copies,
        ]
        cells = [
            address
            for line in by_line(self.deck)
            for column in columns
            if (address := self._address(line, column))
        ]
        with self._explaining_damage():
            return locked_cells(self._formulas, dict.fromkeys(cells))

    def locked_values(self, deck: Deck) -> dict[tuple[int, int], Message]:
        """By card number and part. What is locked in one copy of a card is locked in all."""
        no_column = Message("editing.no_such_column", "the file has no column for it")
        copies: dict[object, list[tuple[int, Card]]] = {}
        for number, card in enumerate(deck.cards):
            same = card.name, self.choices.no_elements or card.element, card.values
            copies.setdefault(same, []).append((number, card))
        locked: dict[tuple[int, int], Message] = {}
        for part, column in enumerate([*self._roles.attributes, self._element, self._copies]):
            for cards in copies.values():
                for number, card in cards:
                    address = self._address((card.sheet, card.row), column)
                    if why := self._locked.get(address) if address else no_column:
                        if (number, part) not in locked:
                            because_of_copy = Message(
                                "editing.copy_locked",
                                "its copy in row {row} is locked",
                                row=card.row,
                            )
                            locked |= {(other, part): because_of_copy for other, _ in cards}
                        locked[number, part] = why
        return locked

    def new_cells(self, edited: Deck) -> NewCells:
        """Measured from the file, since the deck may have had edits before the latest."""
        cells: NewCells = {}
        lines = by_line(edited)
        for line, old in by_line(self.deck).items():
            for column, new in self._changes(old, lines.get(line, [])):
                address = self._address(line, column)
                if address in self._locked:
                    raise input_error(
                        "editing.locked",
                        "The {title} of {name!r} cannot be changed in a copy of {file}: "
                        "{why}. Change it in your spreadsheet program.",
                        title=column.title,
                        name=old[0].name,
                        file=self.path.name,
                        why=self._locked[address],
                    )
                cells[line, column] = new
        if added := lines.get((None, None)):
            cells |= self._added_cells(added, self._roles.copies or self._copies_among(cells))
        return cells

    def _copies_among(self, cells: NewCells) -> Column | None:
        return next((column for _, column in cells if column is self._copies), None)

    def _changes(self, old: list[Card], new: list[Card]) -> Iterator[tuple[Column, Decimal | str]]:
        """For the cards of one row: each column to change, and its new content."""
        was, roles = old[0], self._roles
        names = {"name": was.name, "file": self.path.name}
        if len(new) != len(old):
            if self.choices.no_elements:
                raise input_error(
                    "editing.copies_are_elements",
                    "The number of copies of {name!r} cannot be changed in a copy of {file}: "
                    "with {no_elements=True}, each copy is a card with an element of its own. "
                    "Add a column headed 'element'.",
                    **names,
                )
            if not self._copies or self.table.own_column(was.sheet, self._copies) is None:
                raise input_error(
                    "editing.no_copies_column",
                    "The number of copies of {name!r} cannot be changed in a copy of {file}: "
                    "no column is read as the copies. Add one headed 'copies'.",
                    **names,
                )
            yield self._copies, Decimal(len(new))
        if not new:
            return
        card = new[0]
        if card.name != was.name:
            yield roles.name, card.name
        follows_name = self.choices.no_elements and card.element.startswith(card.name)
        if card.element != was.element and not follows_name:
            if not self._element:
                raise input_error(
                    "editing.no_element_column",
                    "The element of {name!r} cannot be changed in a copy of {file}: no "
                    "column holds just the elements. Add one headed 'element'.",
                    **names,
                )
            yield self._element, card.element
        if card.tier != was.tier:
            if not roles.tier:
                raise input_error(
                    "editing.no_tier_column",
                    "The tier of {name!r} cannot be written in a copy of {file}: no "
                    "column holds the tiers. Add one headed 'tier'.",
                    **names,
                )
            yield roles.tier, card.tier or ""
        for index, column in enumerate(roles.attributes):
            if any(copy.values[index] != card.values[index] for copy in new):
                raise input_error(
                    "editing.copies_differ",
                    "The copies of {name!r} share row {row} of {file}, so they cannot differ "
                    "in {title}. Edit them all alike.",
                    row=was.row,
                    title=column.title,
                    **names,
                )
            if card.values[index] != was.values[index]:
                yield column, card.values[index]

    def _added_cells(self, cards: list[Card], copies_column: Column | None) -> NewCells:
        """For the cards that have no row yet. They go below everything else, so nothing moves."""
        roles, grid, model = self._roles, self.table.grids[-1], self.deck.cards[-1]
        if grid.paths:
            raise input_error(
                "editing.cannot_add",
                "The card {name!r} cannot be added to a copy of {file}: cardsim adds cards "
                "only to workbooks and CSV files.",
                name=cards[0].name,
                file=self.path.name,
            )
        columns = [roles.name, self._element, roles.tier, *roles.attributes]
        indices = {self.table.own_column(model.sheet, column) for column in columns if column}
        # A formula that shows nothing is in no row of the grid.
        formula_rows = [
            fills.bottom
            for sheet, fills, _ in self._formulas.formulas
            if sheet == grid.sheet and fills.left in indices
        ]
        last_row = max([grid.rows[-1].number, *formula_rows])
        model_row = next(
            row for row in self.table.rows if (row.sheet, row.number) == (model.sheet, model.row)
        )
        groups = [
            list(copies) for _, copies in itertools.groupby(cards, lambda card: (card, card.tier))
        ]
        cells: NewCells = {}
        for row, copies in enumerate(
            groups if copies_column else [[card] for card in cards], last_row + 1
        ):
            card = copies[0]
            contents = [
                *((column, column.text_at(model_row)) for column in self.table.wanted),
                *zip(columns, (card.name, card.element, card.tier, *card.values), strict=True),
                (copies_column, Decimal(len(copies))),
            ]
            cells |= {
                ((model.sheet, row), column): new
                for column, new in contents
                if column and new is not None
            }
        return cells

    def copy(self, edited: Deck, name: str) -> Copy:
        """Content that is known to read back as the edited cards."""
        cells, expected = self.new_cells(edited), edited.with_die(self.deck.die)
        written = cache(lambda avoids_doubt: self._written(cells, avoids_doubt))
        for choices in self._ever_firmer_choices(edited):
            for avoids_doubt in (False, True):
                content, stale_formulas = written(avoids_doubt)
                if reads_back(expected, content, choices, name):
                    return Copy(content, choices, stale_formulas)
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

    def _ever_firmer_choices(self, edited: Deck) -> Iterator[Choices]:
        """Edits can remove what the reader went by: a total that adds up, the one decimal comma."""
        choices = self.choices
        if edited.tiers != self.deck.tiers and self._roles.tier:
            choices = dataclasses.replace(choices, tiers=list(edited.tiers) or None)
        settled: dict[str, Any] = {
            "attributes": list(self.deck.attributes),
            "decimal": self.table.decimal_mark or POINT,
        }
        if self.is_text:
            settled["encoding"] = decode(self._content, choices.encoding)[1]
        else:
            _, titles = self._workbook
            settled["sheet"] = [titles[grid.sheet] for grid in self.table.grids]
        for count in range(len(settled) + 1):
            for chosen in itertools.combinations(settled.items(), count):
                yield dataclasses.replace(choices, **dict(chosen))

    @cached_property
    def _workbook(self) -> tuple[bytes, dict[Any, Any]]:
        """As .xlsx, with the title that each sheet has there."""
        if self.suffix == self.format:
            return self._content, {grid.sheet: grid.sheet for grid in self.table.grids}
        with self._explaining_damage():
            return as_xlsx(self._content)

    def _written(self, cells: NewCells, avoids_doubt: bool) -> tuple[bytes, int]:
        """The content with these cells, and how many formulas have lost their stored values."""
        table, unmarked = self.table, NewCells()
        if not self._roles.copies and (column := self._copies_among(cells)):
            unmarked = {(line, column): Decimal(1) for line in by_line(self.deck)}
            if table.header and not table.grid.is_records:
                unmarked[(None, table.header.number), column] = NEW_TITLE
        values = {
            address: new
            if isinstance(new, str)
            else NewValue(new, table.decimal_mark, avoids_doubt, column.unit)
            for (line, column), new in (unmarked | cells).items()
            if (address := self._address(line, column))
        }
        marked = {self._address(line, column) for line, column in cells}
        with self._explaining_damage():
            if self.is_text:
                edits = {place: new for (_, place), new in values.items()}
                return edit_text(self._content, self.choices, edits, table.grid), 0
            content, titles = self._workbook
            package = Package(content)
            for grid in table.grids:
                edits = {
                    place: new for (sheet, place), new in values.items() if sheet == grid.sheet
                }
                if added := {row for row, _ in edits if row > grid.rows[-1].number}:
                    add_rows(package, titles[grid.sheet], added, self.deck.cards[-1].row or 0)
                to_mark = {place for place in edits if (grid.sheet, place) in marked}
                edit_cells(package, titles[grid.sheet], grid, edits, to_mark)
            stale_formulas = drop_stale_values(
                package, [(titles[sheet], place) for sheet, place in values]
            )
            return package.content(), stale_formulas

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


def by_line(deck: Deck) -> dict[Line, list[Card]]:
    lines: dict[Line, list[Card]] = {}
    for card in deck.cards:
        lines.setdefault((card.sheet, card.row), []).append(card)
    return lines
