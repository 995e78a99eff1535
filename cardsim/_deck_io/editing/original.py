"""A deck's own file, opened again to make an edited copy of its content."""

import dataclasses
import itertools
from collections.abc import Iterator
from decimal import Decimal
from functools import cache, cached_property
from typing import Any, NamedTuple

from cardsim._common.errors import InputError, input_error
from cardsim._common.messages import Message
from cardsim._deck_io.editing.converting import from_ods, from_xls, xlsx_title
from cardsim._deck_io.editing.formulas import Address, Formulas
from cardsim._deck_io.editing.text_edits import NEW_TITLE, NewValue, edit_text
from cardsim._deck_io.editing.xlsx_parts import Package
from cardsim._deck_io.formats.text_files import decode
from cardsim._deck_io.formats.workbooks import explaining_damage, workbook_format
from cardsim._deck_io.loading import about, file_content, read_content
from cardsim._deck_io.origin import Origin, digest
from cardsim._deck_io.reading.choices import Choices
from cardsim._deck_io.reading.columns import Column
from cardsim._deck_io.reading.grid import POINT, Row, grouped
from cardsim._deck_io.writing import reads_back
from cardsim._game.cards import Card
from cardsim._game.deck import Deck

# A card's sheet, if the deck has several, and its row, unless it was added.
Line = tuple[str | None, int | None]
NewCells = dict[tuple[Line, Column], Decimal | str]
_CONVERTERS = {".xls": from_xls, ".ods": from_ods}


class Copy(NamedTuple):
    content: bytes
    choices: Choices  # With which it reads back.
    has_changes: bool
    stale_formulas: int  # How many have lost their stored values.


def line_of(card: Card) -> Line:
    return card.sheet, card.row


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
        self.deck, self.table = reading.deck, reading.table
        self._lines = grouped(self.deck.cards, line_of)
        self._rows: dict[Line, Row] = {(row.sheet, row.number): row for row in self.table.rows}
        self._roles = roles = self.table.roles
        grid = self.table.grid
        self.is_text = grid.sheet is None
        # The usual suffix for the content, whatever the file is called, and that for a copy.
        if self.is_text:
            self.format = ".json" if grid.is_json else ".tsv" if grid.separator == "\t" else ".csv"
        else:
            self.format = workbook_format(self._content)
        self.suffix = ".xlsx" if self.format in _CONVERTERS else self.format
        self._copies = (
            None if self.choices.no_elements else roles.copies or self._new_copies_column()
        )
        # Where each part of a card is written, in the order of `_parts`.
        element = None if roles.element is roles.name else roles.element
        self._columns = [*roles.attributes, element, self._copies, roles.name, roles.tier]

    def _new_copies_column(self) -> Column | None:
        """A simple table that has none can be given one."""
        table, grid = self.table, self.table.grid
        is_json_rows = grid.is_json and not grid.paths
        if self.choices.no_copies or not table.header or len(table.grids) > 1 or is_json_rows:
            return None
        return Column(max(len(row.cells) for row in grid.rows), NEW_TITLE, [])

    def _parts(self, card: Card, copies: int) -> list[Decimal | str]:
        """What a row holds for this card. An element that is named after its card has no cell."""
        is_implied = self.choices.no_elements and card.element.startswith(card.name)
        element = "" if is_implied else card.element
        return [*card.values, element, Decimal(copies), card.name, card.tier or ""]

    def _title(self, sheet: str | None) -> str:
        """Of a card's sheet, in the copy."""
        name = sheet or self.table.grid.sheet or ""
        return xlsx_title(name) if self.format in _CONVERTERS else name

    def _address(self, line: Line, column: Column | None) -> Address | None:
        """None if the line's sheet has no such column."""
        sheet, row = line
        index = column and self.table.own_column(sheet, column)
        return None if index is None else Address(self._title(sheet), row or 0, index)

    @cached_property
    def _xlsx(self) -> bytes:
        return _CONVERTERS.get(self.format, bytes)(self._content)

    @cached_property
    def _formulas(self) -> Formulas:
        """Text has none, and in .xls we cannot see them."""
        if self.is_text or self.format == ".xls":
            return Formulas()
        with about(str(self.path)), explaining_damage():
            return Package(self._xlsx).formulas()

    @property
    def has_formulas(self) -> bool:
        """Beside the cards."""
        titles = {self._title(grid.sheet) for grid in self.table.grids}
        return any(cell.sheet in titles for cell in self._formulas.by_cell)

    @cached_property
    def _locked(self) -> dict[Any, Message]:
        """By address. None stands for a cell that there is no column for."""
        columns = [*self._columns, self._roles.copies, *self.table.wanted]
        cells = (self._address(line, column) for line in self._lines for column in columns)
        locked = self._formulas.locked(dict.fromkeys(filter(None, cells)))
        return {**locked, None: Message("editing.no_such_column", "the file has no column for it")}

    def locked_values(self, deck: Deck) -> dict[tuple[int, int], Message]:
        """By card number and part. What is locked in one copy of a card is locked in all."""

        def identity(number: int) -> object:
            card = deck.cards[number]
            return card.name, self.choices.no_elements or card.element, card.values

        locked: dict[tuple[int, int], Message] = {}
        for copies in grouped(range(len(deck)), identity).values():
            for part, column in enumerate(self._columns[:-2]):  # But for the name and the tier.
                reasons = {
                    number: why
                    for number in copies
                    if (why := self._locked.get(self._address(line_of(deck.cards[number]), column)))
                }
                for number in copies if reasons else ():
                    locked[number, part] = reasons.get(number) or Message(
                        "editing.copy_locked",
                        "its copy in row {row} is locked",
                        row=deck.cards[next(iter(reasons))].row,
                    )
        return locked

    def _new_cells(self, edited: Deck) -> NewCells:
        """Measured from the file, since the deck may have had edits before the latest."""
        cells: NewCells = {}
        new_lines = grouped(edited.cards, line_of)
        roles = [*self.deck.attributes, "element", "copies", "name", "tier"]
        for line, old in self._lines.items():
            new = new_lines.get(line, [])
            facts = {"name": old[0].name, "file": self.path.name}
            if len({card.values for card in new}) > 1:
                raise input_error(
                    "editing.copies_differ",
                    "The copies of {name!r} share row {row} of {file}, so their values cannot "
                    "differ. Edit them all alike.",
                    row=old[0].row,
                    **facts,
                )
            before, after = self._parts(old[0], len(old)), self._parts((new or old)[0], len(new))
            for role, column, was, now in zip(roles, self._columns, before, after, strict=True):
                if was == now:
                    continue
                if not column or not (address := self._address(line, column)):
                    raise self._no_column(role, **facts)
                if why := self._locked.get(address):
                    raise input_error(
                        "editing.locked",
                        "The {title} of {name!r} cannot be changed in a copy of {file}: "
                        "{why}. Change it in your spreadsheet program.",
                        title=column.title,
                        why=why,
                        **facts,
                    )
                cells[line, column] = now
        added = new_lines.get((None, None))
        return cells | self._added_cells(added) if added else cells

    def _no_column(self, role: str, **facts: object) -> InputError:
        if role == "element":
            return input_error(
                "editing.no_element_column",
                "The element of {name!r} cannot be changed in a copy of {file}: no "
                "column holds just the elements. Add one headed 'element'.",
                **facts,
            )
        if role == "tier":
            return input_error(
                "editing.no_tier_column",
                "The tier of {name!r} cannot be written in a copy of {file}: no "
                "column holds the tiers. Add one headed 'tier'.",
                **facts,
            )
        if self.choices.no_elements:
            return input_error(
                "editing.copies_are_elements",
                "The number of copies of {name!r} cannot be changed in a copy of {file}: "
                "with {no_elements=True}, each copy is a card with an element of its own. "
                "Add a column headed 'element'.",
                **facts,
            )
        return input_error(
            "editing.no_copies_column",
            "The number of copies of {name!r} cannot be changed in a copy of {file}: "
            "no column is read as the copies. Add one headed 'copies'.",
            **facts,
        )

    def _added_cells(self, cards: list[Card]) -> NewCells:
        """For the cards that have no row yet. They go below everything else, so nothing moves."""
        grid, model = self.table.grids[-1], self.deck.cards[-1]
        if grid.is_json:
            raise input_error(
                "editing.cannot_add",
                "The card {name!r} cannot be added to a copy of {file}: cardsim adds cards "
                "only to workbooks and CSV files.",
                name=cards[0].name,
                file=self.path.name,
            )
        # A formula that shows nothing is in no row of the grid.
        model_cells = {self._address(line_of(model), column) for column in self._columns}
        taken = [
            cell.row
            for cell in self._formulas.by_cell
            if cell._replace(row=model.row or 0) in model_cells
        ]
        groups = [[card] for card in cards]
        if self._roles.copies:
            groups = list(grouped(cards, lambda card: (card, card.tier)).values())
        cells: NewCells = {}
        for row, copies in enumerate(groups, max([grid.rows[-1].number, *taken]) + 1):
            line = model.sheet, row
            for wanted in self.table.wanted:
                cells[line, wanted] = wanted.text_at(self._rows[line_of(model)])
            for column, new in zip(self._columns, self._parts(copies[0], len(copies)), strict=True):
                is_in_file = column is not self._copies or self._roles.copies
                if column and is_in_file and new != "":
                    cells[line, column] = new
        return cells

    def copy(self, edited: Deck, name: str) -> Copy:
        """Content that is known to read back as the edited cards."""
        cells, expected = self._new_cells(edited), edited.with_die(self.deck.die)
        written = cache(lambda avoids_doubt: self._written(cells, avoids_doubt))
        for choices in self._ever_firmer_choices(edited):
            for avoids_doubt in (False, True):
                with about(str(self.path)), explaining_damage():
                    content, stale_formulas = written(avoids_doubt)
                if reads_back(expected, content, choices, name):
                    return Copy(content, choices, bool(cells), stale_formulas)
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
            settled["sheet"] = [self._title(grid.sheet) for grid in self.table.grids]
        for count in range(len(settled) + 1):
            for chosen in itertools.combinations(settled.items(), count):
                yield dataclasses.replace(choices, **dict(chosen))

    def _written(self, cells: NewCells, avoids_doubt: bool) -> tuple[bytes, int]:
        """The content with these cells, and how many formulas have lost their stored values."""
        table, copies, new_column = self.table, self._copies, NewCells()
        if copies and not self._roles.copies and any(column is copies for _, column in cells):
            lines = [*self._lines, *(line for line, _ in cells)]
            new_column = {(line, copies): Decimal(1) for line in lines}
            if table.header and not table.grid.is_records:
                new_column[(None, table.header.number), copies] = NEW_TITLE
        edits: dict[Address, NewValue | str] = {}
        for (line, column), new in (new_column | cells).items():
            if address := self._address(line, column):
                old = column.at(self._rows[line]) if line in self._rows else None
                edits[address] = (
                    new
                    if isinstance(new, str)
                    else NewValue(new, table.decimal_mark, avoids_doubt, column.unit, old)
                )
        if self.is_text:
            by_place = {(row, column): new for (_, row, column), new in edits.items()}
            return edit_text(self._content, self.choices, by_place, table.grid), 0
        package, stale = Package(self._xlsx), self._formulas.stale(edits)
        package.edit(
            dict.fromkeys(stale) | edits,
            marked=edits.keys() & {self._address(*cell) for cell in cells},
            model_rows={self._title(card.sheet): card.row or 0 for card in self.deck.cards},
        )
        return package.content(), len(stale)
