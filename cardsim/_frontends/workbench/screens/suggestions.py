"""The edits that `balance` finds, each to accept or reject."""

import functools
from typing import Any, NamedTuple

from cardsim._common.messages import sentences
from cardsim._design.balance.job import balance
from cardsim._design.balance.result import Balance, ChosenEdit
from cardsim._frontends.workbench.bench import Bench, Form, Values
from cardsim._frontends.workbench.draft import Cell
from cardsim._frontends.workbench.figures import figures
from cardsim._game.edits import spread_copies


class Suggestion(NamedTuple):
    number: int
    edit: ChosenEdit
    column: str
    cells: list[Cell]  # Equal rows are one card, and change together.


def _open_suggestions(bench: Bench, chosen: str = "all") -> list[Suggestion]:
    """Those whose cells have not been changed, locked or rejected since the search.

    `chosen` is "all", or the number of one.
    """
    asked, now = bench.asked.get("suggestions"), bench.draft
    if not (asked and asked.task.result and asked.draft.source == now.source):
        return []
    result: Balance = asked.task.result
    then, suggestions = asked.draft, []
    for number, edit in enumerate(result._edits):
        kind, part = edit.change.kind, edit.change.part
        column = str(then.attributes.index(part)) if kind == "value" else kind
        cells = [Cell(card, column) for card, label in then.labels.items() if label == edit.label]
        is_unchanged = all(now.cells.get(cell) == then.cells[cell] for cell in cells)
        is_free = (now.locked | now.rejected).isdisjoint(cells)
        if is_unchanged and is_free and chosen in ("all", str(number)):
            suggestions.append(Suggestion(number, edit, column, cells))
    return suggestions


def view(bench: Bench) -> Values:
    draft, asked = bench.draft, bench.asked.get("suggestions")
    values = {
        "figures": figures(bench),
        "suggestions": _open_suggestions(bench),
        "allowed": draft.intent.allow or ["values"],
    }
    if asked and asked.task.result and asked.draft == draft:
        result: Balance = asked.task.result
        values["remarks"] = [sentences(*result._findings()), *result._notes]
    return values


def _ask(bench: Bench, form: Form) -> None:
    draft = bench.draft
    deck = draft.replace(locked=draft.locked | draft.rejected).with_goals(bold=False).deck
    search = functools.partial(
        balance,
        deck,
        edits=form.get("edits", type=int),
        allow=form.getlist("allow"),
        bold="bold" in form,
        players=bench.work.players,
    )
    bench.ask("suggestions", search)


def _accept(bench: Bench, form: Form) -> None:
    draft = bench.draft
    for _, edit, column, cells in _open_suggestions(bench, form["number"]):
        new: Any = edit.change.new
        contents = [new] * len(cells)
        if column == "copies":
            contents = spread_copies(new, [draft.cells[cell] for cell in cells])
        draft = draft.edited(map(draft.edit_of, cells, contents))
    bench.change(draft)


def _reject(bench: Bench, form: Form) -> None:
    cells = {
        cell for suggestion in _open_suggestions(bench, form["number"]) for cell in suggestion.cells
    }
    bench.change(bench.draft.replace(rejected=bench.draft.rejected | cells))


def _forgive(bench: Bench, form: Form) -> None:
    bench.change(bench.draft.replace(rejected=frozenset()))


ACTIONS = {"ask": _ask, "accept": _accept, "reject": _reject, "forgive": _forgive}
