"""The grid of cards."""

import json
from typing import Any

from cardsim._common.messages import Message, said
from cardsim._design.judging.phrases import brief, estimate_in
from cardsim._design.pages.card_map import VERDICTS, judged_cards
from cardsim._frontends.workbench import editing
from cardsim._frontends.workbench.bench import Bench, Form
from cardsim._frontends.workbench.draft import Row
from cardsim._frontends.workbench.figures import Figures, figures

_MOST_TOLD = 4


def view(bench: Bench) -> dict[str, Any]:
    draft, saved, found = bench.draft, bench.project.last_saved, figures(bench)
    is_same_file = (saved.source, saved.attributes) == (draft.source, draft.attributes)
    before = {(row.id, row.line): row for row in saved.rows if is_same_file}
    formulas, effects = editing.formula_cells(draft), _effects(found)

    def cell(row: Row, column: str) -> dict[str, object]:
        old = before.get((row.id, row.line), row).at(column)
        why = formulas.get((row.sheet, row.line, column))
        told: dict[str, object] = {"text": editing.shown(row.at(column))}
        if why or column in row.locked:
            told["locked"] = (
                said("bench.formula", "Locked in your file: {why}.", why=why)
                if why
                else said("bench.locked", "Locked.")
            )
        if old != row.at(column):
            told["edited"] = said("bench.was", "It was {old}.", old=editing.shown(old))
        return told | (
            {} if isinstance(row.at(column), str | None) else {"key": float(row.at(column))}
        )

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
    if found.effects is None:
        return {}
    cards, told = judged_cards(found.effects, [True] * len(found.effects._cards)), dict[int, Any]()
    for row in (each for each in found.draft.rows if each.copies):
        card = cards[found.draft.designs[row.id]]
        verdict = "exempt" if row.stands_out else card["verdict"]
        effect = brief(estimate_in(card, "effect"), "points", signed=True)
        told[row.id] = {
            "key": card["effect"],
            "text": f"{effect}",
            "interval": f"{effect:interval}",
            "verdict": verdict,
            "word": str(VERDICTS[verdict]),
            "change": found.change(row.id),
        }
    return told


def _edit(bench: Bench, form: Form) -> Message | None:
    before = bench.draft
    bench.project.change(editing.with_cells(before, json.loads(form["cells"])))
    told = [*editing.surprises(before, bench.draft)][:_MOST_TOLD]
    return Message("common.lines", "{lines:lines}", lines=told) if told else None


def _selected(form: Form) -> dict[int, set[str]]:
    found: dict[int, set[str]] = {}
    for key, column in json.loads(form["cells"]):
        found.setdefault(key, set()).add(column)
    return found


def _remove(bench: Bench, form: Form) -> Message:
    draft, gone = bench.draft, _selected(form)
    bench.project.change(draft.with_rows(n for n in draft.rows if n.id not in gone))
    return Message(
        "bench.removed",
        "Removed: {names:and 5}. Undo brings back what you remove.",
        names=[row.name for row in draft.rows if row.id in gone],
    )


def _lock(bench: Bench, form: Form) -> None:
    """Or unlock, if all are locked. A name stands for its whole card."""
    draft = bench.draft
    chosen = {n: {*draft.columns} if "name" in its else its for n, its in _selected(form).items()}
    are_locked = all(chosen.get(row.id, set()) <= row.locked for row in draft.rows)
    combine = frozenset.difference if are_locked else frozenset.union
    rows = (row._replace(locked=combine(row.locked, chosen.get(row.id, ()))) for row in draft.rows)
    bench.project.change(draft.with_rows(rows))


def _stand_out(bench: Bench, form: Form) -> None:
    draft, chosen = bench.draft, _selected(form)
    does = not all(row.stands_out for row in draft.rows if row.id in chosen)
    rows = (row._replace(stands_out=does) if row.id in chosen else row for row in draft.rows)
    bench.project.change(draft.with_rows(rows))


def _add(bench: Bench, form: Form) -> None:
    bench.project.change(editing.with_new_card(bench.draft))


ACTIONS = {"edit": _edit, "add": _add, "remove": _remove, "lock": _lock, "stand_out": _stand_out}
