"""Changing a draft's cells from what was typed."""

import functools
import re
from collections.abc import Collection, Iterable
from decimal import Decimal
from typing import Any

from cardsim._common.errors import InputError, input_error, whole_number
from cardsim._common.formatting import exact
from cardsim._common.messages import Message, local, said
from cardsim._common.messages.options import FIELDS
from cardsim._deck_io.description import Description
from cardsim._deck_io.editing.edited_copy import locked_values
from cardsim._deck_io.loading import read_file
from cardsim._deck_io.reading.grid import as_text, clean
from cardsim._design.measuring.name_lookup import exact_number, matching
from cardsim._frontends.workbench.draft import LABELS, Draft, Row
from cardsim._game.deck import MAX_CARDS
from cardsim._game.rules import Rules

_LONGEST_TEXT = 200
# By the row's sheet and line, and the column.
Formulas = dict[tuple[str | None, int | None, str], Message]
_formulas: dict[str, Formulas] = {}


def title(draft: Draft, column: str) -> str:
    return said(FIELDS[column]) if column in LABELS else draft.attributes[int(column)]


def shown(cell: object) -> str:
    return exact(cell) if isinstance(cell, Decimal) else "" if cell is None else str(cell)


def formula_cells(draft: Draft) -> Formulas:
    """Those that the designer's workbook could not take an edit of, and why."""
    if (key := repr(draft.source)) not in _formulas:
        deck = read_file(Description(draft.source.path, draft.source.choices, Rules())).deck
        _formulas[key] = {
            (deck.cards[card].sheet, deck.cards[card].row, [*draft.parts][part]): why
            for (card, part), why in locked_values(deck).items()
            if why.code != "editing.no_such_column"
        }
    return _formulas[key]


def with_cells(draft: Draft, cells: Iterable[tuple[int, str, str]]) -> Draft:
    """Each is a row's id, a column and its text. A negative id stands for a new card."""
    rows, formulas = {row.id: row for row in draft.rows}, formula_cells(draft)
    added = functools.cache(lambda _: _add_row(draft, rows))
    for key, column, text in cells:
        if (row := rows.get(added(key) if key < 0 else key)) is None:
            continue
        where = Message("bench.cell", card=row.name, part=title(draft, column))
        if text == shown(row.at(column)):
            continue
        if why := formulas.get((row.sheet, row.line, column)):
            raise input_error("bench.formula_cell", cell=where, why=why)
        if column in row.locked:
            raise input_error("bench.locked_cell", cell=where)
        rows[row.id] = row.with_cell(column, _parsed(rows.values(), column, text, where))
    return with_rows(draft, rows.values())


def with_new_card(draft: Draft) -> Draft:
    rows = {row.id: row for row in draft.rows}
    _add_row(draft, rows)
    return with_rows(draft, rows.values())


def with_rows(draft: Draft, rows: Iterable[Row]) -> Draft:
    """Refused unless they make a deck."""
    rows = tuple(rows)
    if not 0 < (count := sum(row.copies for row in rows)) <= MAX_CARDS or len(rows) > MAX_CARDS:
        raise input_error("deck.bad_card_count", count=MAX_CARDS, given=max(count, len(rows)))
    used = dict.fromkeys(row.tier for row in rows if row.tier)
    tiers = tuple(each for each in dict.fromkeys([*draft.tiers, *used]) if each in used)
    if all(row.stands_out for row in rows if row.copies):
        raise InputError(Message("balance.all_legendary"))
    return draft.but(rows=rows, tiers=tiers)


def _add_row(draft: Draft, rows: dict[int, Row]) -> int:
    """A middling card, of the weakest tier, to be edited."""
    columns = zip(*(row.values for row in draft.rows), strict=True)
    values = tuple(sorted(column)[len(column) // 2] for column in columns)
    key, tier = max(rows) + 1, next(iter(draft.tiers), None)
    name = said("bench.new_card", number=key + 1)
    rows[key] = Row(key, name, draft.rows[-1].element, tier, 1, values)
    return key


def _parsed(rows: Collection[Row], column: str, typed: str, where: Message) -> Any:
    text = as_text(clean(typed))
    if column == "copies":
        number = int(text) if re.fullmatch(r"\d{1,9}", text) else text
        return whole_number(where, number, 0, MAX_CARDS)
    if column not in LABELS:
        return exact_number(text.replace(local("."), ".").replace("−", "-"), where)
    if len(text) > _LONGEST_TEXT or not (text or column == "tier"):
        raise input_error("bench.bad_text", cell=where, most=_LONGEST_TEXT)
    if column == "name" or not text:
        return text or None
    # The reader would take two spellings for one, and so must this.
    return matching(text, filter(None, (row.at(column) for row in rows))) or text
