"""The grid of cards, and changing its cells from what was typed."""

import functools
import json
import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from cardsim._common import (
    Data,
    InputError,
    Message,
    exact,
    input_error,
    local,
    matching,
    said,
    suggestion,
    whole_number,
)
from cardsim._deck_io import (
    ATTRIBUTE,
    Description,
    Origin,
    Original,
    Unit,
    as_text,
    clean,
    locked_values,
    read_file,
    split_unit,
)
from cardsim._design import STANDINGS
from cardsim._design.fill import fill
from cardsim._game import MAX_CARDS, AddCard, RemoveCard, Row, SetValue, exact_number, notation_of

from ..bench import Bench, Form
from ..draft import LABELS, Cell, Draft, text_of
from ..figures import Figures, figures

_LONGEST_TEXT = 200
_MOST_WARNINGS = 4


def view(bench: Bench) -> Data:
    draft = bench.draft
    saved = bench.work.last_saved
    measured = figures(bench)
    formulas = _formulas(draft)
    layout = _layout(draft)
    columns = {key: draft.columns[key] for key in (*layout, *draft.columns) if key}
    if draft.source.choices.no_elements:
        del columns["element"]

    def cell_data(row: Row, column: str) -> dict[str, object]:
        content = draft.cells[cell := Cell(row.id, column)]
        data = {"text": _as_typed(content), "blank": cell in draft.blanks}
        if isinstance(content, Decimal):
            data["shown"] = notation_of(draft.deck, draft.columns[column]).text(content)
        if isinstance(content, int | Decimal) or cell in draft.blanks:
            data["key"] = float(content or 0)  # To sort by.
        if why := formulas.get((row.sheet, row.line, column)):
            data["locked"] = said("Locked in your file: {why}.", why=why)
        elif cell in draft.locked:
            data["locked"] = said("Locked.")
        if (old := saved.cells.get(cell, content)) != content:
            data["edited"] = said("It was {old}.", old=_as_typed(old) or "—")
        return data

    numbers = {row.id: number for number, row in enumerate(draft.row_of_card)}
    rows = [
        {
            "id": row.id,
            "number": numbers.get(row.id),
            "cells": [cell_data(row, column) for column in columns],
            "effect": _effect(measured, row.id),
        }
        for row in draft.rows
    ]
    grid = {
        "state": measured.state,
        "columns": [
            {"key": key, "title": str(draft.deck._history.headers.get(key) or title)}
            for key, title in columns.items()
        ],
        "layout": layout,
        "effect": said("Against its tier") if draft.tiers else said("Effect"),
        "choices": {"element": sorted(draft.values_in("element")), "tier": draft.tiers},
        "rows": rows,
    }
    return {"figures": measured, "grid": grid}


def _layout(draft: Draft) -> list[str | None]:
    """For each column of the designer's sheet, the grid's column, if it has one."""
    preview = draft.preview
    keys = (
        f".{column.title}" if role == ATTRIBUTE else role
        for column, role in zip(preview.columns, preview.roles, strict=True)
    )
    return [key if key in draft.columns else None for key in keys]


def _as_typed(content: object) -> str:
    return exact(content) if isinstance(content, Decimal) else text_of(content)


def _effect(measured: Figures, card_id: int) -> dict[str, object] | None:
    if not (card := measured.cards.get(card_id)):
        return None
    judged, players = measured.elsewhere.get(card_id, (card, None))
    return {
        "key": card.value,
        "text": f"{card.brief}",
        "interval": f"{card.brief:interval}",
        "verdict": judged.standing,
        "word": str(STANDINGS[judged.standing]),
        "table": players and said("{count} players", count=players),
        "change": measured.arrows.get(("card", card_id), ""),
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


def on_edit(bench: Bench, form: Form) -> Message | None:
    """The form's cells are each a row's id, a column and its text. A negative id is a new card."""
    draft = bench.draft
    rows = {row.id: row for row in draft.rows}
    spellings = {column: draft.values_in(column) for column in ("element", "tier")}
    contents = {}
    for card_id, column, text in json.loads(form["cells"]):
        if card_id < 0 and card_id not in rows:
            rows[card_id] = _new_card(bench, len(rows) + 1)
        row = rows.get(card_id)
        if row is None or (card_id >= 0 and text == _as_typed(draft.cells[Cell(card_id, column)])):
            continue
        new = _checked_content(draft, row, column, as_text(clean(text)))
        if new and column in spellings:
            # The reader would take two spellings for one, and so must this.
            new = matching(new, spellings[column]) or new
            spellings[column].add(new)
        contents[Cell(row.id, column)] = new
    added = [row for card_id, row in rows.items() if card_id < 0]
    as_typed = _with_cards(draft, added).with_cells(contents)
    bench.change(_calculated(as_typed))
    slips = list(_likely_slips(draft, bench.draft))[:_MOST_WARNINGS]
    if any(
        bench.draft.cells[cell] != content != draft.cells.get(cell, content)
        for cell, content in as_typed.cells.items()
    ):
        slips.append(Message("That column is calculated by the formula in your file."))
    return Message("common.lines", "{lines:lines}", lines=slips) if slips else None


def _calculated(draft: Draft) -> Draft:
    """With the values that new cards get from the formulas in the designer's columns."""
    has_formulas = any(why.code == "editing.is_formula" for why in _formulas(draft).values())
    if not has_formulas or draft.deck._history.blanks or all(row.line for row in draft.rows):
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
    where = Message("{card}, {part}", card=row.name, part=draft.columns[column])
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
        if not text:
            return None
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
        "element": Message("“{name}” is a new element. {hint}"),
        "tier": Message(
            "“{name}” is a new tier, and counts as the strongest until you move it in Goals. "
            "{hint}",
        ),
    }
    for column, warning in novelties.items():
        known = before.values_in(column)
        for name in sorted(after.values_in(column) - known):
            yield warning.with_values(name=name, hint=suggestion(name, known))


def _new_card(bench: Bench, number: int) -> Row:
    last = bench.draft.rows[-1]
    name = said("New card {number}", number=number)
    return Row(next(bench.new_ids), name, last.element, last.tier, 1, last.values)


def _with_cards(draft: Draft, rows: list[Row]) -> Draft:
    """They start with the values of the last card, and with its blanks."""
    blanks = [column for card, column in draft.blanks if card == draft.rows[-1].id]
    cells = {
        Cell(row.id, column): None for row in rows for column in blanks if column in draft.columns
    }
    return draft.edited(map(AddCard, rows)).with_cells(cells)


def on_add(bench: Bench, form: Form) -> None:
    card = _new_card(bench, len(bench.draft.rows) + 1)
    bench.change(_calculated(_with_cards(bench.draft, [card])))


def on_fill(bench: Bench, form: Form) -> None:
    bench.ask("fill", functools.partial(fill, bench.draft.deck, seed=bench.actions))


def on_use_filling(bench: Bench, form: Form) -> None:
    draft = bench.draft
    filled = bench.result("fill")
    if filled and bench.asked["fill"].number == int(form["search"]):
        values = {
            Cell(row.id, column): value
            for row, card in zip(draft.row_of_card, filled.deck.cards, strict=True)
            for column, value in zip(draft.parts, card.values, strict=False)
        }
        bench.change(
            draft.with_cells({cell: values[cell] for cell in draft.blanks & values.keys()})
        )
        bench.stop("fill")


def _selected(form: Form) -> list[Cell]:
    return [Cell(*cell) for cell in json.loads(form["cells"])]


def on_remove(bench: Bench, form: Form) -> Message:
    ids = {cell.card for cell in _selected(form)}
    gone = [row for row in bench.draft.rows if row.id in ids]
    bench.change(bench.draft.edited(RemoveCard(row.id) for row in gone))
    return Message(
        "Removed: {names:and 5}. Undo brings back what you remove.",
        names=[row.name for row in gone],
    )


def on_lock(bench: Bench, form: Form) -> None:
    """A name stands for its whole card."""
    draft = bench.draft
    cells = {
        Cell(cell.card, column)
        for cell in _selected(form)
        for column in (draft.columns if cell.column == "name" else [cell.column])
    }
    bench.change(draft.replace(locked=_toggled(draft.locked, cells)))


def on_stand_out(bench: Bench, form: Form) -> None:
    ids = {cell.card for cell in _selected(form)}
    bench.change(bench.draft.with_legendary(_toggled(bench.draft.legendary, ids)))


def _toggled(marked: frozenset[Any], chosen: set[Any]) -> frozenset[Any]:
    """The chosen are marked, unless all of them are already."""
    return marked - chosen if chosen <= marked else marked | chosen
