"""Changing a draft's cells from what was typed."""

import re
import statistics
from collections.abc import Iterable, Iterator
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
from cardsim._frontends.workbench.draft import LABELS, Cell, Draft, content
from cardsim._game.cards import MAX_CARDS, Card
from cardsim._game.edits import AddCard, Edit, Row

_LONGEST_TEXT = 200
# By file: each card and column that a formula holds, and why. Finding them is slow.
_formulas: dict[str, list[tuple[Card, str, Message]]] = {}


def title(draft: Draft, column: str) -> str:
    return str(FIELDS[column]) if column in LABELS else draft.attributes[int(column)]


def shown(cell: object) -> str:
    if isinstance(cell, Decimal):
        return exact(cell)
    return "" if cell is None else str(cell)


def formula_cells(draft: Draft) -> dict[Cell, Message]:
    """Those that the designer's workbook could not take an edit of, and why."""
    key = repr(draft.source)
    if key not in _formulas:
        deck = read_file(Description(draft.source.path, draft.source.choices)).deck
        columns = list(draft.parts)
        _formulas[key] = [
            (deck.cards[number], columns[part], why)
            for (number, part), why in locked_values(deck).items()
            if why.code != "editing.no_such_column"
        ]
    ids = {(row.sheet, row.line): row.id for row in draft.rows}
    return {
        Cell(ids[card.sheet, card.row], column): why
        for card, column, why in _formulas[key]
        if (card.sheet, card.row) in ids
    }


def with_cells(
    draft: Draft, typed: Iterable[tuple[int, str, str]], new_ids: Iterator[int]
) -> Draft:
    """Each is a row's id, a column and its text. A negative id stands for a new card."""
    rows = {row.id: row for row in draft.rows}
    formulas = formula_cells(draft)
    spellings = {column: {content(row, column) for row in draft.rows} - {None} for column in LABELS}
    edits: list[Edit] = []
    for (key, column), text in {(key, column): text for key, column, text in typed}.items():
        if key < 0 and key not in rows:
            rows[key] = new_card(draft, next(new_ids))
            edits.append(AddCard(rows[key]))
        row = rows.get(key)
        if row is None or text == shown(content(row, column)):
            continue
        cell = Cell(row.id, column)
        where = Message("bench.cell", "{card}, {part}", card=row.name, part=title(draft, column))
        if cell in formulas:
            raise input_error(
                "bench.formula_cell",
                "{cell} cannot be changed here: {why}. Change it in your spreadsheet.",
                cell=where,
                why=formulas[cell],
            )
        if cell in draft.locked:
            raise input_error(
                "bench.locked_cell",
                '{cell} is locked, so nothing was changed. Select it, and press "Lock or unlock".',
                cell=where,
            )
        new = _parsed(column, text, where)
        if new and column in ("element", "tier"):
            # The reader would take two spellings for one, and so must this.
            new = matching(new, spellings[column]) or new
            spellings[column].add(new)
        edits.append(draft.edit_of(cell, new))
    return _following_names(draft, draft.edited(edits))


def _following_names(before: Draft, after: Draft) -> Draft:
    """A rule to keep goes on meaning the same card when that is renamed."""
    if not before.intent.keep:
        return after
    renamed = {
        old_label + ending: after.labels.get(card_id, old_label) + ending
        for card_id, old_label in before.labels.items()
        if after.labels.get(card_id, old_label) != old_label
        for ending in ("", *(f".{attribute}" for attribute in before.attributes))
    }
    rules = []
    for rule in before.intent.keep:
        sides_and_signs = re.split(rf"(\s*(?:{SIGN.pattern})\s*)", rule)
        rules.append("".join(renamed.get(part, part) for part in sides_and_signs))
    return after.with_goals(keep=tuple(rules))


def surprises(before: Draft, after: Draft) -> Iterator[Message]:
    """What an edit did that a slip of the fingers would also do."""
    old = {row.id: row for row in before.rows}
    changed = [row for row in after.rows if row != old.get(row.id)]
    if added := [row.name for row in changed if row.id not in old]:
        yield Message("bench.added", "Added at the bottom: {names:and 5}.", names=added)
    elements = {row.element for row in before.rows}
    for element in sorted({row.element for row in changed} - elements):
        yield Message(
            "bench.new_element",
            "“{name}” is a new element. {hint}",
            name=element,
            hint=suggestion(element, elements),
        )
    for tier in sorted(set(after.tiers) - set(before.tiers)):
        yield Message(
            "bench.new_tier",
            "“{name}” is a new tier, and counts as the strongest until you move it in Goals. "
            "{hint}",
            name=tier,
            hint=suggestion(tier, before.tiers),
        )
    names = {row.name for row in before.rows}
    for row in changed:
        if row.id in old and row.name != old[row.id].name and row.name in names:
            yield Message("bench.name_taken", "Another card is called “{name}” too.", name=row.name)
    for index, attribute in enumerate(before.attributes):
        values = [row.values[index] for row in before.rows]
        low, high = min(values), max(values)
        if any(not low <= row.values[index] <= high for row in changed):
            yield Message(
                "bench.out_of_range",
                "{attribute} ran only from {low} to {high} before this edit.",
                attribute=attribute,
                low=low,
                high=high,
            )


def new_card(draft: Draft, card_id: int) -> Row:
    """A middling card, of the weakest tier, to be edited."""
    columns = zip(*(row.values for row in draft.rows), strict=True)
    values = tuple(statistics.median_high(column) for column in columns)
    name = said("bench.new_card", "New card {number}", number=card_id + 1)
    tier = draft.tiers[0] if draft.tiers else None
    return Row(card_id, name, draft.rows[-1].element, tier, 1, values)


def _parsed(column: str, typed: str, where: Message) -> Any:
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
    return text or None
