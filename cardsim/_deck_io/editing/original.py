"""A deck's own file, opened again to make an edited copy of its content."""

import contextlib
import dataclasses
import itertools
import statistics
from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from functools import cached_property
from typing import Any, NamedTuple

from cardsim._common import Data, InputError, Message, about, input_error, local
from cardsim._game import Card, Deck, card_of

from ..formats.workbooks import explaining_damage, workbook_format
from ..loading import file_content, read_content
from ..reading.choices import Choices, Origin, digest
from ..reading.columns import Column
from ..reading.grid import (
    COMMA,
    POINT,
    Content,
    NewValue,
    evident_marks,
    grouped,
    is_blank,
    is_to_come,
    quantity_in,
    split_unit,
)
from ..reading.vocabulary import copies_title
from ..spreadsheets.workbook import Address
from .changes import (
    Cells,
    Changes,
    EditedWorkbook,
    Line,
    SheetEdit,
    edit_workbook,
    open_workbook,
    updated_totals,
)
from .text_edits import edit_text


class Copy(NamedTuple):
    written: EditedWorkbook
    choices: Choices  # With which it reads back.
    as_read: dict[Card, Card]  # A new card's values may differ, by its columns' formulas.


class Decoration(NamedTuple):
    pictures: dict[tuple[str | None, int | None], bytes]  # By a card's sheet and row.
    fills: dict[str, str]  # By element: the colour that most of its cells have.


def line_of(card: Card) -> Line:
    return Line(card.sheet, card.row or 0)


class Original:
    def __init__(self, origin: Origin) -> None:
        self.path, self.choices, expected_digest = origin
        self.content = file_content(self.path) if self.path.exists() else b""
        if digest(self.content) != expected_digest:
            raise input_error(
                "editing.file_changed",
                "{path} has been changed, moved or removed since the deck was read from it, so no "
                "edited copy is written. Run this again on the file as it is now.",
                path=self.path.name,
            )
        reading = read_content(self.content, self.choices, self.path.name)
        assert reading.table
        self.deck = reading.deck
        self.table = reading.table
        self._lines = grouped(self.deck.cards, line_of)
        self._rows = {Line.of(row): row for row in self.table.rows + self.table.totals}
        self._filled = {
            Address(grid.sheet or "", row.number, column): cell
            for grid in self.table.grids
            for row in grid.rows
            for column, cell in enumerate(row.cells)
            if cell is not None
        }
        # The cards between one subtotal, subheading or empty row and the next.
        gaps = {Line.of(row): row.number - index for index, row in enumerate(self.table.cards)}
        self._blocks = grouped(self.deck.cards, lambda card: (card.sheet, gaps[line_of(card)]))
        self._roles = roles = self.table.roles
        grid = self.table.grid
        self.is_text = grid.sheet is None
        # The usual suffix for the content, whatever the file is called.
        if self.is_text:
            self.suffix = ".json" if grid.is_json else ".tsv" if grid.separator == "\t" else ".csv"
        else:
            self.suffix = workbook_format(self.content)
        self._copies = (
            None if self.choices.no_elements else roles.copies or self._new_copies_column()
        )
        # Where each part of a card is written, in the order of `_parts`.
        element = None if roles.element is roles.name else roles.element
        self._columns = [*roles.attributes, element, self._copies, roles.name, roles.tier]

    def decoration(self) -> Decoration:
        if self.is_text or self.suffix == ".xls":
            return Decoration({}, {})
        with explaining_damage():
            book = open_workbook(self.content)
            in_rows = {
                cell[:2]: content for cell, content in sorted(book.pictures().items(), reverse=True)
            }
            pictures = {}
            fills = defaultdict(list)
            for card in self.deck.cards:
                if content := in_rows.get((self._name(card.sheet), card.row or 0)):
                    pictures[card.sheet, card.row] = content
                if cell := self._address(line_of(card), self._roles.element):
                    fills[card.element].append(book.fill_of(cell))
        usual = {element: statistics.mode(colours) for element, colours in fills.items()}
        return Decoration(
            pictures, {name: fill for name, fill in usual.items() if fill and fill != "#ffffff"}
        )

    @cached_property
    def _formulas(self) -> dict[Address, str]:
        """Text has none, and in .xls we cannot see them."""
        if self.is_text or self.suffix == ".xls":
            return {}
        with about(self.path.name), explaining_damage():
            return open_workbook(self.content).formulas()

    def _width(self, sheet: str) -> int:
        """A formula that shows nothing takes up its cell too."""
        return max(cell.column + 1 for cell in self._filled | self._formulas if cell.sheet == sheet)

    def _new_copies_column(self) -> Column | None:
        """A simple table that has none can be given one."""
        table = self.table
        grid = table.grid
        is_json_rows = grid.is_json and not grid.paths
        if not table.header or None in table.own_headers.values() or is_json_rows:
            return None
        index = table.header.width if table.own_columns else self._width(self._name(None))
        for sheet, own in table.own_columns.items():
            own[index] = self._width(self._name(sheet))
        headers = [column.header for column in (self._roles.name, *table.columns)]
        return Column(index, copies_title(headers), [])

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
        book = open_workbook(self.content)
        cells = self._cells_of_cards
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
            row = self._rows.get(line := self._place(card))
            if (
                column
                and row
                and column in self._roles.attributes
                and is_blank(column.at(row))
                and not (card.values[part] or self.table.awaits(column.at(row)))
            ):
                return Message(
                    "editing.has_none", "it is blank, which means that the card has none"
                )
            return self._locked.get(self._address(line, column))

        locked = {}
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

    def _place(self, card: Card) -> Line:
        """A new card goes below the last one of its group, or else below the last of all."""
        if card.row is not None:
            return line_of(card)

        def likeness(block: list[Card]) -> int:
            kin = sum(other.element == card.element for other in block)
            peers = sum(other.tier == card.tier for other in block)
            return (2 * kin > len(block)) + (2 * peers > len(block))

        block = max(reversed(self._blocks.values()), key=likeness)
        by_element = grouped(block, lambda other: other.element)
        if list(itertools.chain(*by_element.values())) == block:  # It is sorted by element.
            block = by_element.get(card.element, block)
        return line_of(block[-1])._replace(below=1)

    def _is_calculated(self, cell: Address | None) -> bool:
        """Whether it has a formula as most cards do in its column, and not one of its own."""
        if not cell or cell not in self._formulas:
            return False
        rows = [line.row for line in self._lines if self._name(line.sheet) == cell.sheet]
        return 2 * sum(cell._replace(row=row) in self._formulas for row in rows) > len(rows)

    def _is_left_to_formula(self, line: Line, column: Column | None) -> bool:
        is_new_value = line.below > 0 and column in self._roles.attributes
        return is_new_value and self._is_calculated(self._address(line, column))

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
            self._add_row(changes, card, copies, self._place(card)._replace(below=below))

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
        cells = {}
        roles = [*self.deck.attributes, "element", "copies", "name", "tier"]
        before = self._parts(old[0], len(old))
        after = self._parts(card, len(copies))
        for role, column, was, now in zip(roles, self._columns, before, after, strict=True):
            is_awaited = column in self._roles.attributes and self.table.awaits(
                column.at(self._rows[line])
            )
            if was == now and not is_awaited:
                continue
            if why := self._locked.get(self._address(line, column)):
                raise input_error(
                    "editing.locked",
                    "The {title} of {name!r} cannot be changed in a copy of {file}: "
                    "{why}. Change it in your spreadsheet program.",
                    title=column.title if column else role,
                    why=why,
                    **facts,
                )
            assert column
            cells[line, column] = now
        return cells

    def _add_row(self, changes: Changes, card: Card, copies: int, line: Line) -> None:
        if self.table.grid.is_json:
            raise input_error(
                "editing.cannot_add",
                "The card {name!r} cannot be added to a copy of {file}: cardsim adds cards "
                "only to workbooks and CSV files.",
                name=card.name,
                file=self.path.name,
            )
        for column in self.table.wanted:
            changes.edited[line, column] = column.text_at(self._rows[line._replace(below=0)])
        for part, new in zip(self._columns, self._parts(card, copies), strict=True):
            is_unneeded = part is self._copies and not self._roles.copies and copies == 1
            if part and new != "" and not is_unneeded:
                changes.edited[line, part] = new
        for column in self._roles.left_out:
            is_typed = self._address(line, column) not in self._formulas
            if is_typed and column.counts_up(len(self.table.grids)):
                changes.following[line, column] = max(filter(None, column.numbers)) + line.below

    def _fill_new_column(self, changes: Changes, copies: Column) -> None:
        """In each sheet where an edit needs it. Rows outside the deck may be cards too."""
        lines = {*map(Line.of, self.table.cards), *(line for line, _ in changes.edited)}
        for sheet in {line.sheet for line, column in changes.edited if column is copies}:
            for line in lines - changes.removed:
                if line.sheet == sheet:
                    changes.following[line, copies] = Decimal(1)
            header = self.table.own_headers.get(sheet, self.table.header)
            if header and not self.table.grid.is_records:
                changes.following[Line(sheet, header.number), copies] = copies.title

    def copy(self, edited: Deck, name: str) -> Copy:
        """Content that is known to read back as the edited cards."""
        changes = self._changes(edited)
        with about(self.path.name), explaining_damage():
            written = self._written(changes)
        cards = sorted(edited.cards, key=self._place)
        lines = list(map(self._place, cards))
        expected = list(map(self._typed_parts, cards, lines))
        for choices in self._ever_firmer_choices(edited):
            with contextlib.suppress(InputError):
                read = read_content(written.content, choices, name).deck
                as_read = sorted(read.cards, key=line_of)
                is_alike = len(read) == len(edited) and read.attributes == edited.attributes
                if is_alike and list(map(self._typed_parts, as_read, lines)) == expected:
                    return Copy(written, choices, dict(zip(cards, as_read, strict=True)))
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
            in_workbench=(
                "An edited copy of {path} would not read back as the edited deck. A formula among "
                "the cards' values may depend on the other cards."
            ),
            path=self.path.name,
        )

    def _typed_parts(self, card: Card, line: Line) -> list[Decimal | str]:
        parts = zip(self._parts(card, 1), self._columns, strict=True)
        return [part for part, column in parts if not self._is_left_to_formula(line, column)]

    def _ever_firmer_choices(self, edited: Deck) -> Iterator[Choices]:
        """Edits can remove what the reader went by, such as the one decimal comma."""
        choices = dataclasses.replace(self.choices, to_fill=False)
        if edited.tiers != self.deck.tiers and self._roles.tier:
            choices = dataclasses.replace(choices, tiers=list(edited.tiers) or None)
        settled: Data = {
            "meant": list(edited.elements),
            "attributes": list(self.deck.attributes),
            "decimal": self._decimal_mark,
        }
        if choices.no_copies and self._copies:  # The copy may have been given that column.
            settled["copies"] = self._copies.index + 1
        if self.is_text:
            settled["encoding"] = self.table.grid.encoding
        else:
            settled["sheet"] = [grid.sheet for grid in self.table.grids]
        for count in range(len(settled) + 1):
            for chosen in itertools.combinations(settled.items(), count):
                yield Choices(**dict(chosen)).over(choices)

    @cached_property
    def _decimal_mark(self) -> str:
        """The file's, or else the user's. Spreadsheets use semicolons where commas are decimal."""
        marks = evident_marks(cell for row in self.table.rows for cell in row.cells)
        by_separator = {";": COMMA, ",": POINT}
        users = COMMA if local(".") == "," else POINT
        usual = (
            marks.pop() if len(marks) == 1 else by_separator.get(self.table.grid.separator, users)
        )
        return self.table.decimal_mark or usual

    def _written(self, changes: Changes) -> EditedWorkbook:
        if not any(changes):
            return EditedWorkbook(self.content)
        sheets = grouped(self._lines, lambda line: line.sheet).values()
        edits = [self._sheet_edit(lines, changes) for lines in sheets]
        if not self.is_text:
            return edit_workbook(self.content, edits, self._cells_of_cards, self._filled)
        new_title = self._copies.title if self._copies else ""
        content = edit_text(self.content, self.table.grid, edits[0], new_title)
        return EditedWorkbook(content)

    def _sheet_edit(self, lines: list[Line], changes: Changes) -> SheetEdit:
        """For the sheet that has these cards."""
        sheet = self._name(lines[0].sheet)
        beside = self._beside_cards(lines)
        width = self._width(sheet)
        cells = dict[Line, dict[int, Content]]()
        marked = set()
        for (line, column), new in (changes.following | changes.edited).items():
            address = line.sheet == lines[0].sheet and self._address(line, column)
            if address and not self._is_left_to_formula(line, column):
                cells.setdefault(line, {})[address.column] = self._content_for(line, column, new)
                if (line, column) in changes.edited and not line.below:
                    marked.add((line, address.column))
        for line, index in itertools.product(cells, range(width)):
            # A new row starts as a copy of the card above, whose own formulas it must not keep.
            if line.below and not self._is_calculated(Address(sheet, line.row, index)):
                cells[line].setdefault(index, None)
        removed = changes.removed.intersection(lines)
        for block in self._blocks.values() if self._formulas else ():
            # An empty row takes the place of a whole block, for its subtotals to add up.
            if removed.issuperset(map(line_of, block)):
                cells.setdefault(line_of(block[-1])._replace(below=1), dict.fromkeys(range(width)))
        columns = set(range(width + 1)) - {cell.column for cell in beside}
        deleted = []
        for line in sorted(removed):
            if any(cell.row == line.row for cell in beside):  # That would be deleted with the row.
                cells[line] = dict.fromkeys(columns - {width})
            else:
                deleted.append(line)
        return SheetEdit(sheet, lines, columns, cells, marked, deleted)

    def _content_for(self, line: Line, column: Column, new: Decimal | str) -> Content:
        if isinstance(new, str):
            return new
        model = column.at(self._rows[line._replace(below=0)])
        if not quantity_in(model):  # A blank or a zero may lack the column's unit.
            model = next((cell for cell in column.cells if any(split_unit(cell)[1])), model)
        return NewValue(
            new, None if is_blank(model) or is_to_come(model) else model, self._decimal_mark
        )

    def _beside_cards(self, lines: list[Line]) -> list[Address]:
        """The cells of something else, such as a legend: past an empty column, and on few rows."""
        sheet = self._name(lines[0].sheet)
        rows = {line.row for line in lines}
        filled = (cell for cell in self._filled if cell.sheet == sheet)
        by_column = grouped(filled, lambda cell: cell.column)
        # A column of copies may have been added past a legend.
        used = (
            self._address(lines[0], column)
            for column in (self._roles.name, *self._roles.attributes)
        )
        left, *_, right = sorted(cell.column for cell in used if cell)
        while left - 1 in by_column:
            left -= 1
        while right + 1 in by_column:
            right += 1
        return [
            cell
            for column, cells in by_column.items()
            if not (left <= column <= right or rows <= {cell.row for cell in cells})
            for cell in cells
        ]
