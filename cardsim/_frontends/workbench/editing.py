"""Changing a draft's cells from what was typed."""

import functools
import re
from collections.abc import Collection, Iterable, Iterator
from decimal import Decimal
from typing import Any

from cardsim._common.errors import input_error, suggestion, whole_number
from cardsim._common.formatting import exact
from cardsim._common.messages import Message, local, said
from cardsim._common.messages.message import FIELDS
from cardsim._common.text import matching
from cardsim._deck_io.description import Description
from cardsim._deck_io.editing.edited_copy import locked_values
from cardsim._deck_io.loading import read_file
from cardsim._deck_io.reading.grid import as_text, clean
from cardsim._design.balance.keeping import SIGN
from cardsim._design.measuring.name_lookup import exact_number
from cardsim._frontends.workbench.draft import LABELS, Draft, Row
from cardsim._game.deck import MAX_CARDS
from cardsim._game.rules import Rules

_LONGEST_TEXT = 200
# By the row's sheet and line, and the column.
Formulas = dict[tuple[str | None, int | None, str], Message]
_formulas: dict[str, Formulas] = {}


def title(draft: Draft, column: str) -> str:
    return str(FIELDS[column]) if column in LABELS else draft.attributes[int(column)]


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
        where = Message("bench.cell", "{card}, {part}", card=row.name, part=title(draft, column))
        if text == shown(row.at(column)):
            continue
        if why := formulas.get((row.sheet, row.line, column)):
            raise input_error(
                "bench.formula_cell",
                "{cell} cannot be changed here: {why}. Change it in your spreadsheet.",
                cell=where,
                why=why,
            )
        if column in row.locked:
            raise input_error(
                "bench.locked_cell",
                '{cell} is locked, so nothing was changed. Select it, and press "Lock or unlock".',
                cell=where,
            )
        rows[row.id] = row.with_cell(column, _parsed(rows.values(), column, text, where))
    return _following_names(draft, draft.with_rows(rows.values()))


def _following_names(before: Draft, after: Draft) -> Draft:
    """A rule to keep goes on meaning the same card when that is renamed."""
    if not before.intent.keep:
        return after
    names = {old: after.labels.get(key, old) for key, old in before.labels.items()}
    ends = ("", *(f".{each}" for each in before.attributes))
    sides = {old + end: new + end for old, new in names.items() if old != new for end in ends}
    rules = (
        "".join(sides.get(part, part) for part in re.split(rf"(\s*(?:{SIGN.pattern})\s*)", rule))
        for rule in before.intent.keep
    )
    return after.intending(keep=tuple(rules))


def surprises(before: Draft, after: Draft) -> Iterator[Message]:
    """What an edit did that a slip of the fingers would also do."""
    old = {row.id: row for row in before.rows}
    changed = [row for row in after.rows if row != old.get(row.id)]
    if added := [row.name for row in changed if row.id not in old]:
        yield Message("bench.added", "Added at the bottom: {names:and 5}.", names=added)
    for column, wording in (
        ("element", Message("bench.new_element", "“{name}” is a new element. {hint}")),
        (
            "tier",
            Message(
                "bench.new_tier",
                "“{name}” is a new tier, and counts as the strongest until you move it in Goals. "
                "{hint}",
            ),
        ),
    ):
        known = {row.at(column) for row in before.rows} - {None}
        for name in sorted({row.at(column) for row in changed} - known - {None}):
            yield wording.with_values(name=name, hint=suggestion(name, known))
    names = {row.name for row in before.rows}
    for row in (n for n in changed if n.id in old and n.name in names - {old[n.id].name}):
        yield Message("bench.name_taken", "Another card is called “{name}” too.", name=row.name)
    for index, attribute in enumerate(before.attributes):
        low, high = (end(row.values[index] for row in before.rows) for end in (min, max))
        if any(not low <= row.values[index] <= high for row in changed):
            yield Message(
                "bench.out_of_range",
                "{attribute} ran only from {low} to {high} before this edit.",
                attribute=attribute,
                low=low,
                high=high,
            )


def with_new_card(draft: Draft) -> Draft:
    rows = {row.id: row for row in draft.rows}
    _add_row(draft, rows)
    return draft.with_rows(rows.values())


def _add_row(draft: Draft, rows: dict[int, Row]) -> int:
    """A middling card, of the weakest tier, to be edited."""
    columns = zip(*(row.values for row in draft.rows), strict=True)
    values = tuple(sorted(column)[len(column) // 2] for column in columns)
    key, tier = max(rows) + 1, next(iter(draft.tiers), None)
    name = said("bench.new_card", "New card {number}", number=key + 1)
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
        raise input_error(
            "bench.bad_text",
            "{cell} needs some text, of at most {most} letters.",
            cell=where,
            most=_LONGEST_TEXT,
        )
    if column == "name" or not text:
        return text or None
    # The reader would take two spellings for one, and so must this.
    return matching(text, filter(None, (row.at(column) for row in rows))) or text
