"""The grid of cards."""

import json
from typing import Any

from cardsim._common.messages import Message, said
from cardsim._design.card_map import STANDINGS
from cardsim._frontends.workbench import editing
from cardsim._frontends.workbench.bench import Bench, Form
from cardsim._frontends.workbench.draft import Cell, content
from cardsim._frontends.workbench.figures import Figures, figures
from cardsim._game.edits import AddCard, RemoveCard, Row

_MOST_TOLD = 4


def view(bench: Bench) -> dict[str, Any]:
    draft, saved, found = bench.draft, bench.project.last_saved, figures(bench)
    is_same_file = (saved.source, saved.attributes) == (draft.source, draft.attributes)
    before = {(row.id, row.line): row for row in saved.rows if is_same_file}
    formulas, effects = editing.formula_cells(draft), _effects(found)

    def cell(row: Row, column: str) -> dict[str, object]:
        now = content(row, column)
        old = content(before.get((row.id, row.line), row), column)
        why = formulas.get(Cell(row.id, column))
        told: dict[str, object] = {"text": editing.shown(now)}
        if why or (row.id, column) in draft.locked:
            told["locked"] = (
                said("bench.formula", "Locked in your file: {why}.", why=why)
                if why
                else said("bench.locked", "Locked.")
            )
        if old != now:
            told["edited"] = said("bench.was", "It was {old}.", old=editing.shown(old))
        return told | ({} if isinstance(now, str | None) else {"key": float(now)})

    grid = {
        "state": found.state,
        "columns": [{"key": n, "title": editing.title(draft, n)} for n in draft.columns],
        "effect": str(
            Message("column.against_its_tier", "Against its tier")
            if draft.tiers
            else Message("column.effect", "Effect")
        ),
        "choices": {
            "element": [*dict.fromkeys(n.element for n in draft.rows)],
            "tier": draft.tiers,
        },
        "rows": [
            {"id": row.id, "cells": [cell(row, n) for n in draft.columns]}
            | {"effect": effects.get(row.id) if row.copies else None}
            for row in draft.rows
        ],
    }
    return {"figures": found, "grid": grid}


def _effects(found: Figures) -> dict[int, dict[str, object]]:
    if found.verdicts is None:
        return {}
    cards, told = found.verdicts.cards, dict[int, Any]()
    for row in (each for each in found.draft.rows if each.copies):
        card = cards[found.draft.distinct_places[row.id]]
        verdict = "exempt" if row.id in found.draft.legendary else card.standing
        effect = card.brief
        told[row.id] = {
            "key": card.value,
            "text": f"{effect}",
            "interval": f"{effect:interval}",
            "verdict": verdict,
            "word": str(STANDINGS[verdict]),
            "change": found.change(row.id),
        }
    return told


def _edit(bench: Bench, form: Form) -> Message | None:
    before = bench.draft
    typed = json.loads(form["cells"])
    bench.project.change(editing.with_cells(before, typed, bench.project.new_ids))
    told = [*editing.surprises(before, bench.draft)][:_MOST_TOLD]
    return Message("common.lines", "{lines:lines}", lines=told) if told else None


def _selected(bench: Bench, form: Form) -> list[Cell]:
    ids = {row.id for row in bench.draft.rows}
    return [Cell(card, column) for card, column in json.loads(form["cells"]) if card in ids]


def _remove(bench: Bench, form: Form) -> Message:
    draft, gone = bench.draft, {cell.card for cell in _selected(bench, form)}
    bench.project.change(draft.edited(map(RemoveCard, gone)))
    return Message(
        "bench.removed",
        "Removed: {names:and 5}. Undo brings back what you remove.",
        names=[row.name for row in draft.rows if row.id in gone],
    )


def _lock(bench: Bench, form: Form) -> None:
    """Or unlock, if all are locked. A name stands for its whole card."""
    draft = bench.draft
    cells = {
        Cell(cell.card, column)
        for cell in _selected(bench, form)
        for column in (draft.columns if cell.column == "name" else [cell.column])
    }
    bench.project.change(draft.replace(locked=_toggled(draft.locked, cells)))


def _stand_out(bench: Bench, form: Form) -> None:
    draft, ids = bench.draft, {cell.card for cell in _selected(bench, form)}
    bench.project.change(draft.with_legendary(_toggled(draft.legendary, ids)))


def _toggled(marked: frozenset[Any], chosen: set[Any]) -> frozenset[Any]:
    return marked - chosen if chosen <= marked else marked | chosen


def _add(bench: Bench, form: Form) -> None:
    row = editing.new_card(bench.draft, next(bench.project.new_ids))
    bench.project.change(bench.draft.edited([AddCard(row)]))


ACTIONS = {"edit": _edit, "add": _add, "remove": _remove, "lock": _lock, "stand_out": _stand_out}
