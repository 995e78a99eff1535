"""Carrying the designer's work over to a new reading of their file.

Each edit is made again if the file still holds what it held then. Otherwise the edit waits: it is
listed on the page, and is tried again at every later reading.
"""

import contextlib
import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator
from decimal import Decimal

from cardsim._common import InputError
from cardsim._game import AddCard, RemoveCard, Row

from .draft import LABELS, Cell, Draft, TypedEdit, text_of


def reread(fresh: Draft, edited: Draft, versions: list[Draft]) -> tuple[Draft, Draft]:
    """The fresh reading with the ids of the cards that were known, and then with the edits too."""
    known = {
        (row.sheet, row.line): row.id
        for draft in (*versions, edited)
        for row in draft.rows
        if draft.source == edited.source
    }
    unedited = Draft.read(edited.source, itertools.count(-1, -1))
    unedited = _with_ids(
        unedited, {row.id: known.get((row.sheet, row.line), row.id) for row in unedited.rows}
    )
    fresh = _with_ids(fresh, _same_cards(fresh, unedited, edited, versions))
    renamed = dict(_renamed_columns(unedited, fresh))

    def moved(cells: Iterable[Cell]) -> frozenset[Cell]:
        return frozenset(Cell(card, renamed.get(column, column)) for card, column in cells)

    edits = {
        Cell(edit.card, column): edit._replace(column=column)
        for edit in (*edited.waiting, *_edits_between(unedited, edited))
        for column in [renamed.get(edit.column, edit.column)]
    }
    merged = fresh.replace(
        tiers=fresh.tiers if edited.tiers == unedited.tiers else edited.tiers + fresh.tiers,
        locked=fresh.locked | moved(edited.locked),
        rejected=moved(edited.rejected),
    )
    # The edits are refused if they leave no deck of the new file. Then they all wait.
    try:
        merged = _with_edits(_with_added_cards(merged, edited), edits)
    except InputError:
        merged = merged.replace(waiting=tuple(edits.values())).edited([])
    with contextlib.suppress(InputError):
        merged = merged.with_legendary(fresh.legendary | edited.legendary)
    return fresh, merged


def _with_ids(draft: Draft, ids: dict[int, int]) -> Draft:
    """`ids` has new ones, by the old. A card that is not there keeps its own."""

    def new(card: int) -> int:
        return ids.get(card, card)

    return draft.replace(
        rows=tuple(row._replace(id=new(row.id)) for row in draft.rows),
        blanks=frozenset(Cell(new(card), column) for card, column in draft.blanks),
        locked=frozenset(Cell(new(card), column) for card, column in draft.locked),
        legendary=frozenset(map(new, draft.legendary)),
    )


def _same_cards(
    fresh: Draft, unedited: Draft, edited: Draft, versions: list[Draft]
) -> dict[int, int]:
    """By a fresh id, the one that the card had before. A renamed card is known by its values."""
    values = ["element", *(column for column in fresh.value_columns if column in unedited.columns)]
    likenesses = [
        *itertools.product([["name", *values], ["name"], values], [unedited, edited]),
        *itertools.product([["name"]], reversed(versions)),
    ]
    ids: dict[int, int] = {}
    for columns, earlier in likenesses:
        taken = set(ids.values())
        free = defaultdict(list)
        for row in earlier.rows:
            if row.id not in taken:
                free[_look(earlier, row, columns)].append(row.id)
        for row in fresh.rows:
            if row.id not in ids and (alike := free[_look(fresh, row, columns)]):
                ids[row.id] = alike.pop(0)
    return ids


def _look(draft: Draft, row: Row, columns: list[str]) -> tuple[object, ...]:
    return tuple(draft.cells[Cell(row.id, column)] for column in columns)


def _renamed_columns(before: Draft, after: Draft) -> Iterator[tuple[str, str]]:
    """Each that has gone, with a new one in which most cards have the same values."""
    for old in before.columns.keys() - after.columns:
        for new in after.columns.keys() - before.columns:
            same = sum(
                before.cells[Cell(row.id, old)] == after.cells.get(Cell(row.id, new), "")
                for row in before.rows
            )
            if 2 * same > len(before.rows):
                yield old, new


def _edits_between(unedited: Draft, edited: Draft) -> Iterator[TypedEdit]:
    """Every cell of a card that was added is an edit of a blank."""
    for row in unedited.rows:
        if (row.id, "name") not in edited.cells:
            yield TypedEdit(row.id, "", row.name)
    for cell, content in edited.cells.items():
        was = text_of(unedited.cells.get(cell))
        now = text_of(content)
        if was != now:
            yield TypedEdit(*cell, edited.cells[Cell(cell.card, "name")], was, now)


def _with_added_cards(draft: Draft, edited: Draft) -> Draft:
    """Unless the file now has them. Their values are blank, for the edits to fill in."""
    zeros = (Decimal(0),) * len(draft.attributes)
    added = [row for row in edited.rows if not row.line and (row.id, "name") not in draft.cells]
    blanks = {Cell(row.id, column): None for row in added for column in draft.value_columns}
    return draft.edited(AddCard(row._replace(values=zeros)) for row in added).with_cells(blanks)


def _with_edits(draft: Draft, edits: dict[Cell, TypedEdit]) -> Draft:
    contents = {}
    removals = []
    waiting = []
    for cell, edit in edits.items():
        held = text_of(draft.cells[cell]) if cell in draft.cells else None
        if not edit.column and (edit.card, "name") in draft.cells:
            removals.append(RemoveCard(edit.card))
        elif held == edit.was:
            kind = str if edit.column in LABELS else Decimal
            parse = int if edit.column == "copies" else kind
            contents[cell] = parse(edit.now) if edit.now else None
        elif held != edit.now:
            waiting.append(edit)
    return draft.replace(waiting=tuple(waiting)).with_cells(contents).edited(removals)
