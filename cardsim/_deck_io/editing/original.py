"""A deck's own file, opened again to make an edited copy of its content."""

import dataclasses
import itertools
from collections.abc import Iterator
from decimal import Decimal
from functools import cache, cached_property
from typing import Any, NamedTuple

from cardsim._common.errors import InputError, input_error
from cardsim._common.messages import Message, local
from cardsim._deck_io.editing.changes import Cells, Changes, Line, SheetEdit, updated_totals
from cardsim._deck_io.editing.text_edits import edit_text
from cardsim._deck_io.editing.workbook_edits import EditedWorkbook, edit_workbook
from cardsim._deck_io.formats.text_files import decode
from cardsim._deck_io.formats.workbooks import explaining_damage, workbook_format
from cardsim._deck_io.loading import about, file_content, read_content
from cardsim._deck_io.origin import Origin, digest
from cardsim._deck_io.reading.choices import Choices
from cardsim._deck_io.reading.columns import Column
from cardsim._deck_io.reading.grid import (
    COMMA,
    POINT,
    grouped,
    is_blank,
    quantity_in,
    readings,
    split_unit,
)
from cardsim._deck_io.reading.vocabulary import copies_title
from cardsim._deck_io.spreadsheets.ods import Ods
from cardsim._deck_io.spreadsheets.references import Address, Shift
from cardsim._deck_io.spreadsheets.workbook import Workbook
from cardsim._deck_io.spreadsheets.xlsx import Xlsx
from cardsim._deck_io.typed_numbers import Content, NewValue
from cardsim._deck_io.writing import reads_back
from cardsim._game.cards import Card
from cardsim._game.deck import Deck
from cardsim._game.edits import card_of

HAS_NONE = Message("editing.has_none", "it is blank, which means that the card has none")


class Copy(NamedTuple):
    written: EditedWorkbook
    choices: Choices  # With which it reads back.
    has_edited_cells: bool


def line_of(card: Card) -> Line:
    return Line(card.sheet, card.row or 0)


class Original:
    def __init__(self, origin: Origin) -> None:
        self.path, self.choices, expected_digest = origin
        self._content = file_content(self.path) if self.path.exists() else b""
        if digest(self._content) != expected_digest:
            raise input_error(
                "editing.file_changed",
                "{path} has been changed, moved or removed since the deck was read from it, so no "
                "edited copy is written. Run this again on the file as it is now.",
                path=self.path.name,
            )
        reading = read_content(self._content, self.choices, self.path.name)
        assert reading.table
        self.deck, self.table = reading.deck, reading.table
        self._lines = grouped(self.deck.cards, line_of)
        self._rows = {Line.of(row): row for row in self.table.rows}
        self._roles = roles = self.table.roles
        grid = self.table.grid
        self.is_text = grid.sheet is None
        # The usual suffix for the content, whatever the file is called.
        if self.is_text:
            self.suffix = ".json" if grid.is_json else ".tsv" if grid.separator == "\t" else ".csv"
        else:
            self.suffix = workbook_format(self._content)
        self._copies = (
            None if self.choices.no_elements else roles.copies or self._new_copies_column()
        )
        # Where each part of a card is written, in the order of `_parts`.
        element = None if roles.element is roles.name else roles.element
        self._columns = [*roles.attributes, element, self._copies, roles.name, roles.tier]

    def _book(self) -> Workbook:
        return (Ods if self.suffix == ".ods" else Xlsx)(self._content)

    @cached_property
    def _formulas(self) -> dict[Address, str]:
        """Text has none, and in .xls we cannot see them."""
        if self.is_text or self.suffix == ".xls":
            return {}
        with about(str(self.path)), explaining_damage():
            return self._book().formulas()

    def _width(self, sheet: str | None) -> int:
        """A formula that shows nothing takes up its cell too."""
        name = self._name(sheet)
        (grid,) = (grid for grid in self.table.grids if (grid.sheet or "") == name)
        with_formulas = (cell.column + 1 for cell in self._formulas if cell.sheet == name)
        return max(*(len(row.cells) for row in grid.rows), *with_formulas)

    def _new_copies_column(self) -> Column | None:
        """A simple table that has none can be given one."""
        table, grid = self.table, self.table.grid
        is_json_rows = grid.is_json and not grid.paths
        if self.choices.no_copies or not table.header or len(table.grids) > 1 or is_json_rows:
            return None
        headers = [column.header for column in (self._roles.name, *table.columns)]
        return Column(self._width(None), copies_title(headers), [])

    def _parts(self, card: Card, copies: int) -> list[Decimal | str]:
        """What a row holds for this card. An element that is named after its card has no cell."""
        is_implied = self.choices.no_elements and card.element.startswith(card.name)
        element = "" if is_implied else card.element
        return [*card.values, element, Decimal(copies), card.name, card.tier or ""]

    def _name(self, sheet: str | None) -> str:
        return sheet or self.table.grid.sheet or ""

    def _address(self, line: Line, column: Column | None) -> Address | None:
        """None if the line's sheet has no such column."""
        index = column and self.table.own_column(line.sheet, column)
        return None if index is None else Address(self._name(line.sheet), line.row, index)

    @cached_property
    def _cells_of_cards(self) -> set[Address]:
        columns = [*self._columns, self._roles.copies, *self.table.wanted]
        cells = (self._address(line, column) for line in self._lines for column in columns)
        return set(filter(None, cells))

    @cached_property
    def _locked(self) -> dict[Any, Message]:
        """By address. None stands for a cell that there is no column for."""
        locked: dict[Any, Message] = {
            None: Message("editing.no_such_column", "the file has no column for it")
        }
        if self.is_text or self.suffix == ".xls":
            return locked
        book, cells = self._book(), self._cells_of_cards
        if calculated := cells & self._formulas.keys():
            # To edit what such a formula reads would change the deck in two places.
            feeds = Message(
                "editing.feeds_formula", "a formula among the cards' values may read it"
            )
            locked |= dict.fromkeys(book.read_by(calculated, cells), feeds)
            locked |= dict.fromkeys(calculated, Message("editing.is_formula", "it is a formula"))
        merged = Message("editing.is_merged", "it is merged into another cell")
        return locked | dict.fromkeys(book.merged_away(cells), merged)

    def locked_values(self, deck: Deck) -> dict[tuple[int, int], Message]:
        """By card number and part. What is locked in one copy of a card is locked in all."""

        def identity(number: int) -> object:
            card = deck.cards[number]
            return card.name, self.choices.no_elements or card.element, card.values

        def why_locked(card: Card, part: int, column: Column | None) -> Message | None:
            row = self._rows.get(line_of(card))
            is_value = column and row and part < len(card.values)
            if column and row and is_value and is_blank(column.at(row)) and not card.values[part]:
                return HAS_NONE
            return self._locked.get(self._address(line_of(card), column))

        locked: dict[tuple[int, int], Message] = {}
        for copies in grouped(range(len(deck)), identity).values():
            for part, column in enumerate(self._columns[:-2]):  # But for the name and the tier.
                reasons = {
                    number: why
                    for number in copies
                    if (why := why_locked(deck.cards[number], part, column))
                }
                for number in copies if reasons else ():
                    locked[number, part] = reasons.get(number) or Message(
                        "editing.copy_locked",
                        "its copy in row {row} is locked",
                        row=deck.cards[next(iter(reasons))].row,
                    )
        return locked

    def _changes(self, edited: Deck) -> Changes:
        """Measured from the file, since the deck may have had edits before the latest."""
        new_lines = grouped(edited.cards, line_of)
        idle_cards = list(map(card_of, edited._history.idle_rows))
        idle = {line_of(card): card for card in idle_cards}
        changes = Changes({}, {}, self._lines.keys() - new_lines.keys() - idle.keys())
        for line in self._lines.keys() - changes.removed:
            new = new_lines.get(line, [])
            changes.edited.update(self._edited_cells(line, new, new[0] if new else idle[line]))

        added = [card for card in edited.cards if card.row is None]
        rows = [(card, 1) for card in added]
        if self._roles.copies:
            alike = itertools.groupby(added, lambda card: (card, card.tier))
            rows = [(card, len(list(copies))) for (card, _), copies in alike]
        rows += [(card, 0) for card in idle_cards if card.row is None and self._copies]
        for below, (card, copies) in enumerate(rows, 1):
            self._add_row(changes, card, copies, below)

        if self._copies and not self._roles.copies:
            self._fill_new_column(changes, self._copies)
        totals = updated_totals(self.table, changes, self._copies)
        for (line, column), total in totals.items():
            if self._address(line, column) not in self._formulas:
                changes.following[line, column] = total
        return changes

    def _edited_cells(self, line: Line, copies: list[Card], card: Card) -> Cells:
        old = self._lines[line]
        facts = {"name": old[0].name, "file": self.path.name}
        if len({copy.values for copy in copies}) > 1:
            raise input_error(
                "editing.copies_differ",
                "The copies of {name!r} share row {row} of {file}, so their values cannot "
                "differ. Edit them all alike.",
                row=line.row,
                **facts,
            )
        cells: Cells = {}
        roles = [*self.deck.attributes, "element", "copies", "name", "tier"]
        before, after = self._parts(old[0], len(old)), self._parts(card, len(copies))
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
        return cells

    def _no_column(self, role: str, **facts: object) -> InputError:
        if role == "copies" and self.choices.no_elements:
            return input_error(
                "editing.copies_are_elements",
                "The number of copies of {name!r} cannot be changed in a copy of {file}: "
                "with {no_elements=True}, each copy is a card with an element of its own. "
                "Add a column headed 'element'.",
                **facts,
            )
        return input_error(
            "editing.no_column",
            "The change to {name!r} cannot be written in a copy of {file}: it needs a column of "
            "its own. Add one headed {title!r}.",
            title=role,
            **facts,
        )

    def _add_row(self, changes: Changes, card: Card, copies: int, below: int) -> None:
        """Below the last card, and so above any totals."""
        if self.table.grid.is_json:
            raise input_error(
                "editing.cannot_add",
                "The card {name!r} cannot be added to a copy of {file}: cardsim adds cards "
                "only to workbooks and CSV files.",
                name=card.name,
                file=self.path.name,
            )
        last_card = line_of(self.deck.cards[-1])
        line = last_card._replace(below=below)
        for column in self.table.wanted:
            changes.edited[line, column] = column.text_at(self._rows[last_card])
        for part, new in zip(self._columns, self._parts(card, copies), strict=True):
            is_unneeded = part is self._copies and not self._roles.copies and copies == 1
            if part and new != "" and not is_unneeded:
                changes.edited[line, part] = new
        for column in self._roles.left_out:
            is_typed = self._address(line, column) not in self._formulas
            if is_typed and column.counts_up(len(self.table.grids)):
                changes.following[line, column] = max(filter(None, column.numbers)) + below

    def _fill_new_column(self, changes: Changes, copies: Column) -> None:
        """If an edit needs it. Rows that are not among the deck's cards may be cards too."""
        if any(column is copies for _, column in changes.edited):
            cards = [Line.of(row) for row in self.table.cards]
            for line in {*cards, *(line for line, _ in changes.edited)} - changes.removed:
                changes.following[line, copies] = Decimal(1)
            if self.table.header and not self.table.grid.is_records:
                changes.following[Line(None, self.table.header.number), copies] = copies.title

    def copy(self, edited: Deck, name: str) -> Copy:
        """Content that is known to read back as the edited cards."""
        changes, expected = self._changes(edited), edited.with_die(self.deck.die)
        written = cache(lambda avoids_doubt: self._written(changes, avoids_doubt))
        for choices in self._ever_firmer_choices(edited):
            for avoids_doubt in (False, True) if self.is_text else (False,):
                with about(str(self.path)), explaining_damage():
                    result = written(avoids_doubt)
                if reads_back(expected, result.content, choices, name):
                    return Copy(result, choices, any(not line.below for line, _ in changes.edited))
        raise input_error(
            "editing.would_not_read_back",
            "An edited copy of {path} would not read back as the edited deck, so none is written. "
            "A formula among the cards' values may depend on the other cards. Make a plain table "
            "with `cardsim deck FILE --out plain.csv`, and use that.",
            in_python=(
                "An edited copy of {path} would not read back as the edited deck, so none is "
                "written. A formula among the cards' values may depend on the other cards. Make a "
                "plain table with cardsim.save_deck, and use that."
            ),
            path=self.path.name,
        )

    def _ever_firmer_choices(self, edited: Deck) -> Iterator[Choices]:
        """Edits can remove what the reader went by, such as the one decimal comma."""
        choices = self.choices
        if edited.tiers != self.deck.tiers and self._roles.tier:
            choices = dataclasses.replace(choices, tiers=list(edited.tiers) or None)
        settled: dict[str, Any] = {
            "meant": list(edited.elements),
            "attributes": list(self.deck.attributes),
            "decimal": self._decimal_mark,
        }
        if self.is_text:
            settled["encoding"] = decode(self._content, choices.encoding)[1]
        else:
            settled["sheet"] = [grid.sheet for grid in self.table.grids]
        for count in range(len(settled) + 1):
            for chosen in itertools.combinations(settled.items(), count):
                yield dataclasses.replace(choices, **dict(chosen))

    @cached_property
    def _decimal_mark(self) -> str:
        """The file's, or else the user's. Spreadsheets use semicolons where commas are decimal."""
        cells = (cell for row in self.table.rows for cell in row.cells)
        marks = {mark for numbers in map(readings, cells) if len(numbers) == 1 for mark in numbers}
        by_separator: dict[str | None, str] = {";": COMMA, ",": POINT}
        users = COMMA if local(".") == "," else POINT
        usual = (
            marks.pop() if len(marks) == 1 else by_separator.get(self.table.grid.separator, users)
        )
        return self.table.decimal_mark or usual

    def _written(self, changes: Changes, avoids_doubt: bool) -> EditedWorkbook:
        if not any(changes):
            return EditedWorkbook(self._content)
        sheets = grouped(self._lines, lambda line: line.sheet).values()
        edits = [self._sheet_edit(lines, changes, avoids_doubt) for lines in sheets]
        if not self.is_text:
            return edit_workbook(self._book(), edits, self._cells_of_cards)
        new_title = self._copies.title if self._copies else ""
        content = edit_text(self._content, self.choices, self.table.grid, edits[0], new_title)
        return EditedWorkbook(content)

    def _sheet_edit(self, lines: list[Line], changes: Changes, avoids_doubt: bool) -> SheetEdit:
        """For the sheet that has these cards."""
        sheet, beside = lines[0].sheet, self._beside_cards(lines)
        by_line: dict[Line, dict[int, Content]] = {}
        marked = set()
        for (line, column), new in (changes.following | changes.edited).items():
            if line.sheet == sheet and (address := self._address(line, column)):
                content = (
                    new if isinstance(new, str) else self._value(line, column, new, avoids_doubt)
                )
                by_line.setdefault(line, {})[address.column] = content
                if (line, column) in changes.edited and not line.below:
                    marked.add((line.row, address.column))
        columns = set(range(self._width(sheet) + 1)) - {column for _, column in beside}
        deleted = []
        for line in changes.removed.intersection(lines):
            if any(row == line.row for row, _ in beside):  # That would be deleted with the row.
                by_line[line] = dict.fromkeys(columns & {*range(self._width(sheet))})
            else:
                deleted.append(line.row)
        cells = {line.row: contents for line, contents in by_line.items() if not line.below}
        added = [by_line[line] for line in sorted(by_line) if line.below]
        rows = range(lines[0].row, lines[-1].row + 1)
        shift = Shift(self._name(sheet), rows, columns, len(added), sorted(deleted))
        return SheetEdit(cells, added, shift, marked)

    def _value(self, line: Line, column: Column, number: Decimal, avoids_doubt: bool) -> NewValue:
        model = column.at(self._rows[line._replace(below=0)])
        if not quantity_in(model):  # A blank or a zero may lack the column's unit.
            model = next((cell for cell in column.cells if any(split_unit(cell)[1])), model)
        model = None if is_blank(model) else model
        return NewValue(number, self._decimal_mark, avoids_doubt, model)

    def _beside_cards(self, lines: list[Line]) -> set[tuple[int, int]]:
        """The places of something else, such as a legend: past an empty column, and on few rows."""
        name, rows = self._name(lines[0].sheet), {line.row for line in lines}
        (grid,) = (grid for grid in self.table.grids if (grid.sheet or "") == name)
        filled = [
            (row.number, column)
            for row in grid.rows
            for column, cell in enumerate(row.cells)
            if cell is not None
        ]
        by_column = grouped(filled, lambda place: place[1])
        used = [cell.column for cell in self._cells_of_cards if cell.sheet == name]
        used = [column for column in used if column in by_column]
        left, right = min(used), max(used)
        while left - 1 in by_column:
            left -= 1
        while right + 1 in by_column:
            right += 1
        return {
            place
            for column, places in by_column.items()
            if not left <= column <= right and not rows <= {row for row, _ in places}
            for place in places
        }
