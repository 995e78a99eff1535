"""The grid of cards, and changing its cells from what was typed."""

import functools
import json
import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from cardsim._common.errors import InputError, input_error, suggestion, whole_number
from cardsim._common.formatting import exact
from cardsim._common.messages import Message, local, said
from cardsim._common.text import matching
from cardsim._deck_io.description import Description
from cardsim._deck_io.editing.edited_copy import locked_values
from cardsim._deck_io.editing.original import Original
from cardsim._deck_io.loading import read_file
from cardsim._deck_io.reading.choices import Origin
from cardsim._deck_io.reading.grid import Unit, as_text, clean, split_unit
from cardsim._design.card_map import STANDINGS
from cardsim._frontends.workbench.bench import Bench, Form, Values
from cardsim._frontends.workbench.draft import LABELS, Cell, Draft
from cardsim._frontends.workbench.figures import Figures, figures
from cardsim._game.cards import MAX_CARDS
from cardsim._game.deck import notation_of
from cardsim._game.edits import AddCard, Edit, RemoveCard, Row, SetValue
from cardsim._game.names import exact_number

_LONGEST_TEXT, _MOST_WARNINGS = 200, 4


def view(bench: Bench) -> Values:
    draft, saved, measured = bench.draft, bench.last_saved, figures(bench)
    # In another file, a column may be another attribute.
    saved_cells = saved.cells if saved.source == draft.source else {}
    formulas, effects, columns = _formulas(draft), _effects(measured), dict(draft.columns)
    if draft.source.choices.no_elements:
        del columns["element"]

    def cell_data(row: Row, column: str) -> dict[str, object]:
        content = draft.cells[row.id, column]
        data: dict[str, object] = {"text": _text_of(content)}
        if isinstance(content, Decimal):
            data["shown"] = notation_of(draft.deck, draft.columns[column]).text(content)
        if isinstance(content, int | Decimal):
            data["key"] = float(content)  # To sort by.
        if why := formulas.get((row.sheet, row.line, column)):
            data["locked"] = said("bench.formula", "Locked in your file: {why}.", why=why)
        elif (row.id, column) in draft.locked:
            data["locked"] = said("bench.locked", "Locked.")
        if (old := saved_cells.get((row.id, column), content)) != content:
            data["edited"] = said("bench.was", "It was {old}.", old=_text_of(old))
        return data

    rows = [
        {
            "id": row.id,
            "cells": [cell_data(row, column) for column in columns],
            "effect": effects.get(draft.labels.get(row.id)),
        }
        for row in draft.rows
    ]
    grid = {
        "state": measured.state,
        "columns": [{"key": key, "title": str(title)} for key, title in columns.items()],
        "effect": said("column.against_its_tier", "Against its tier")
        if draft.tiers
        else said("column.effect", "Effect"),
        "choices": {"element": sorted(draft.values_in("element")), "tier": draft.tiers},
        "rows": rows,
    }
    return {"figures": measured, "grid": grid}


def _text_of(content: object) -> str:
    if isinstance(content, Decimal):
        return exact(content)
    return "" if content is None else str(content)


def _effects(measured: Figures) -> dict[str | None, object]:
    """By the card's label."""
    return {
        card.label: {
            "key": card.value,
            "text": f"{card.brief}",
            "interval": f"{card.brief:interval}",
            "verdict": card.standing,
            "word": str(STANDINGS[card.standing]),
            "change": measured.arrows.get(("card", card.label), ""),
        }
        for card in (measured.verdicts.cards if measured.verdicts else ())
    }


def _formulas(draft: Draft) -> dict[object, Message]:
    return _locks_in_file(draft.source, tuple(draft.parts)) if draft.preview.reading else {}


@functools.lru_cache(8)  # Finding them is slow.
def _locks_in_file(source: Origin, columns: tuple[str, ...]) -> dict[object, Message]:
    """By sheet, line and column: why the designer's workbook could not take an edit there."""
    deck = read_file(Description(source.path, source.choices)).deck
    return {
        (deck.cards[number].sheet, deck.cards[number].row, columns[part]): why
        for (number, part), why in locked_values(deck).items()
        if why.code not in ("editing.no_such_column", "editing.has_none")
    }


def _edit(bench: Bench, form: Form) -> Message | None:
    """The form's cells are each a row's id, a column and its text. A negative id is a new card."""
    draft = bench.draft
    rows = {row.id: row for row in draft.rows}
    spellings = {column: draft.values_in(column) for column in ("element", "tier")}
    edits: list[Edit] = []
    for card_id, column, text in json.loads(form["cells"]):
        if card_id < 0 and card_id not in rows:
            rows[card_id] = _new_card(bench)
            edits.append(AddCard(rows[card_id]))
        row = rows.get(card_id)
        if row is None or (card_id >= 0 and text == _text_of(draft.cells[card_id, column])):
            continue
        new = _checked_content(draft, row, column, as_text(clean(text)))
        if new and column in spellings:
            # The reader would take two spellings for one, and so must this.
            new = matching(new, spellings[column]) or new
            spellings[column].add(new)
        edits.append(draft.edit_of(Cell(row.id, column), new))
    as_typed = draft.edited(edits)
    bench.change(_calculated(as_typed))
    slips = list(_likely_slips(draft, bench.draft))[:_MOST_WARNINGS]
    if any(
        bench.draft.cells[cell] != content != draft.cells.get(cell, content)
        for cell, content in as_typed.cells.items()
    ):
        slips.append(
            Message("bench.calculated", "That column is calculated by the formula in your file.")
        )
    return Message("common.lines", "{lines:lines}", lines=slips) if slips else None


def _calculated(draft: Draft) -> Draft:
    """With the values that new cards get from the formulas in the designer's columns."""
    has_formulas = any(why.code == "editing.is_formula" for why in _formulas(draft).values())
    if not has_formulas or all(row.line for row in draft.rows):
        return draft
    try:
        as_read = Original(draft.source).copy(draft.deck, draft.source.path.name).as_read
    except InputError:  # The page of downloads tells why no copy can be made.
        return draft
    return draft.edited(
        SetValue(row.id, attribute, value)
        for row, card in zip(draft.row_of_card, draft.deck.cards, strict=True)
        if not row.line
        for attribute, value in zip(draft.attributes, as_read[card].values, strict=True)
    )


def _checked_content(draft: Draft, row: Row, column: str, text: str) -> Any:
    where = Message("bench.cell", "{card}, {part}", card=row.name, part=draft.columns[column])
    if why := _formulas(draft).get((row.sheet, row.line, column)):
        raise input_error(
            "bench.formula_cell",
            "{cell} cannot be changed here: {why}. Change it in your spreadsheet.",
            cell=where,
            why=why,
        )
    if (row.id, column) in draft.locked:
        raise input_error(
            "bench.locked_cell",
            '{cell} is locked, so nothing was changed. Select it, and press "Lock or unlock".',
            cell=where,
        )
    if column == "copies":
        copies = int(text) if re.fullmatch(r"\d{1,9}", text) else text
        return whole_number(where, copies, 0, MAX_CARDS)
    if column not in LABELS:
        # It may be typed or pasted with its column's unit.
        number, unit = split_unit(text)
        notation = notation_of(draft.deck, draft.columns[column])
        if unit.key == Unit(notation.before, notation.after).key:
            text = as_text(number)
        return exact_number(text.replace(local("."), ".").replace("−", "-"), where)
    if len(text) > _LONGEST_TEXT or not (text or column == "tier"):
        raise input_error(
            "bench.bad_text",
            "{cell} needs some text, of at most {most} letters.",
            cell=where,
            most=_LONGEST_TEXT,
        )
    return text or None


def _likely_slips(before: Draft, after: Draft) -> Iterator[Message]:
    """A misspelt element or tier would quietly become a new one."""
    novelties = {
        "element": Message("bench.new_element", "“{name}” is a new element. {hint}"),
        "tier": Message(
            "bench.new_tier",
            "“{name}” is a new tier, and counts as the strongest until you move it in Goals. "
            "{hint}",
        ),
    }
    for column, warning in novelties.items():
        known = before.values_in(column)
        for name in sorted(after.values_in(column) - known):
            yield warning.with_values(name=name, hint=suggestion(name, known))


def _new_card(bench: Bench) -> Row:
    """It starts as a copy of the last card."""
    card_id, last = next(bench.new_ids), bench.draft.rows[-1]
    name = said("bench.new_card", "New card {number}", number=card_id + 1)
    return Row(card_id, name, last.element, last.tier, 1, last.values)


def _add(bench: Bench, form: Form) -> None:
    bench.change(_calculated(bench.draft.edited([AddCard(_new_card(bench))])))


def _selected(form: Form) -> list[Cell]:
    return [Cell(*cell) for cell in json.loads(form["cells"])]


def _remove(bench: Bench, form: Form) -> Message:
    ids = {cell.card for cell in _selected(form)}
    gone = [row for row in bench.draft.rows if row.id in ids]
    bench.change(bench.draft.edited(RemoveCard(row.id) for row in gone))
    return Message(
        "bench.removed",
        "Removed: {names:and 5}. Undo brings back what you remove.",
        names=[row.name for row in gone],
    )


def _lock(bench: Bench, form: Form) -> None:
    """A name stands for its whole card."""
    draft = bench.draft
    cells = {
        Cell(cell.card, column)
        for cell in _selected(form)
        for column in (draft.columns if cell.column == "name" else [cell.column])
    }
    bench.change(draft.replace(locked=_toggled(draft.locked, cells)))


def _stand_out(bench: Bench, form: Form) -> None:
    ids = {cell.card for cell in _selected(form)}
    bench.change(bench.draft.with_legendary(_toggled(bench.draft.legendary, ids)))


def _toggled(marked: frozenset[Any], chosen: set[Any]) -> frozenset[Any]:
    """The chosen are marked, unless all of them are already."""
    return marked - chosen if chosen <= marked else marked | chosen


ACTIONS = {"edit": _edit, "add": _add, "remove": _remove, "lock": _lock, "stand_out": _stand_out}
