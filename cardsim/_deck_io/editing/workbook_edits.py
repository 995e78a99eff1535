"""Making the changes in a workbook, and bringing its formulas' stored values up to date."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from cardsim._deck_io.editing.changes import SheetEdit
from cardsim._deck_io.spreadsheets.references import BROKEN, Address
from cardsim._deck_io.spreadsheets.workbook import Workbook


class EditedWorkbook(NamedTuple):
    content: bytes
    uncalculated: int = 0  # How many formulas are left without a stored value.
    broken: Collection[Address] = ()  # The formulas that named a cell of a removed card.


def edit_workbook(
    book: Workbook, edits: Iterable[SheetEdit], of_cards: Collection[Address]
) -> EditedWorkbook:
    """`of_cards` are the cells that the deck is read from."""
    # By the formulas that our engine gets wrong: whether the stored value is known to stay right.
    # That of a card does, since all that it reads is locked.
    misjudged = {address: address in of_cards for address in book.misjudged()}
    were_broken = sum(BROKEN in formula for formula in book.formulas().values())
    for cells, added, shift, marked in edits:
        # The last card is copied first, since it may then be marked or deleted.
        last_card, insertion = shift.cards[-1], shift._replace(deleted=())
        if added:
            book.shift(insertion)
        for row, contents in enumerate(added, last_card + 1):
            for column, content in contents.items():
                book.put(Address(shift.sheet, row, column), content, last_card)
        for row, contents in cells.items():
            for column, content in contents.items():
                book.put(
                    address := Address(shift.sheet, insertion.row(row), column), content, last_card
                )
                if (row, column) in marked:
                    book.mark(address)
        if shift.deleted:
            cards = range(shift.cards[0], last_card + len(added) + 1)
            book.shift(shift._replace(cards=cards, added=0))
        misjudged = {
            moved: stays for address, stays in misjudged.items() if (moved := shift.cell(address))
        }

    values = {
        address: None if address in misjudged else value
        for address, value in book.calculated().items()
        if not misjudged.get(address)
    }
    book.store(
        {
            address: value
            for address, value in values.items()
            if value is None or value != book.stored(address)
        }
    )
    broken = [address for address, formula in book.formulas().items() if BROKEN in formula]
    uncalculated = list(values.values()).count(None)
    return EditedWorkbook(book.content(), uncalculated, broken if len(broken) > were_broken else ())
