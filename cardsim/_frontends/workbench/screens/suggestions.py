"""The edits that `balance` finds, each to accept or reject."""

import contextlib
import functools
from collections.abc import Iterator
from typing import Any, NamedTuple

from cardsim._common import Data, InputError, input_error, sentences
from cardsim._design import ChosenEdit
from cardsim._design.balance.job import balance
from cardsim._game import spread_copies

from ..bench import Asked, Bench, Form
from ..draft import Cell, Draft
from ..figures import figures


class Suggestion(NamedTuple):
    number: int
    edit: ChosenEdit
    column: str
    contents: dict[Cell, Any]  # Equal rows are one card, and change together.


def _suggested(asked: Asked) -> Iterator[Suggestion]:
    then = asked.draft
    for number, edit in enumerate(asked.task.result._edits if asked.task.result else ()):
        kind, part, _, new = edit.change
        column = f".{part}" if kind == "value" else kind
        cells = [Cell(card, column) for card, label in then.labels.items() if label == edit.label]
        contents = [new] * len(cells)
        if column == "copies":
            contents = spread_copies(int(str(new)), [then.cells[cell] for cell in cells])
        yield Suggestion(number, edit, column, dict(zip(cells, contents, strict=True)))


def _still_suit(asked: Asked, now: Draft) -> bool:
    """They do while some are accepted or rejected, and while locks and rules to keep change."""
    made = {
        cell: content
        for suggestion in _suggested(asked)
        for cell, content in suggestion.contents.items()
        if now.cells.get(cell) == content
    }
    expected = asked.draft.with_cells(made).with_goals(keep=now.intent.keep)
    return expected.replace(locked=now.locked, rejected=now.rejected) == now


def _open_suggestions(bench: Bench, form: "Form | None" = None) -> list[Suggestion]:
    """Those that are not made, locked or rejected. A form names a search, and one or "all"."""
    asked = bench.asked.get("suggestions")
    now = bench.draft
    if not (asked and bench.result("suggestions")) or (
        form and int(form["search"]) != asked.number
    ):
        return []
    return [
        suggestion
        for suggestion in _suggested(asked)
        if not suggestion.contents.items() <= now.cells.items()
        if (now.locked | now.rejected).isdisjoint(suggestion.contents)
        if not form or form["number"] in ("all", str(suggestion.number))
    ]


def _with_all(draft: Draft, suggestions: list[Suggestion]) -> Draft:
    return draft.with_cells(
        {cell: new for suggestion in suggestions for cell, new in suggestion.contents.items()}
    )


def _broken_by(draft: Draft, suggestions: list[Suggestion]) -> list[str]:
    """The rules to keep that are true now, and would not be. One that names no card is neither."""
    broken = []
    after = _with_all(draft, suggestions)
    for rule in draft.intent.keep:
        with contextlib.suppress(InputError):
            if after.breaks(rule) and not draft.breaks(rule):
                broken.append(rule)
    return broken


def view(bench: Bench) -> Data:
    draft = bench.draft
    suggestions = _open_suggestions(bench)
    values = {
        "figures": figures(bench),
        "suggestions": suggestions,
        "broken": [_broken_by(draft, [suggestion]) for suggestion in suggestions],
        "allowed": draft.intent.allow or ["values"],
    }
    if (result := bench.result("suggestions")) and bench.asked["suggestions"].draft == draft:
        values["remarks"] = [sentences(*result._findings()), *result._notes]
    return values


def on_ask(bench: Bench, form: Form) -> None:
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
    bench.ask("suggestions", search, lambda now: _still_suit(bench.asked["suggestions"], now))


def on_accept(bench: Bench, form: Form) -> None:
    """Edits that break a rule one at a time may keep it together."""
    draft = bench.draft
    wanted = _open_suggestions(bench, form)
    accepted = wanted
    broken = _broken_by(draft, wanted)
    if broken:
        accepted = []
        for suggestion in wanted:
            if not _broken_by(draft, [*accepted, suggestion]):
                accepted.append(suggestion)
    bench.change(_with_all(draft, accepted))
    if broken:
        raise input_error(
            "bench.would_break",
            "{count} edit was not made, because it would break {rules:and}.",
            "{count} edits were not made, because they would break {rules:and}.",
            count=len(wanted) - len(accepted),
            rules=list(map(repr, broken)),
        )


def on_reject(bench: Bench, form: Form) -> None:
    cells = {cell for suggestion in _open_suggestions(bench, form) for cell in suggestion.contents}
    bench.change(bench.draft.replace(rejected=bench.draft.rejected | cells))


def on_forgive(bench: Bench, form: Form) -> None:
    bench.change(bench.draft.replace(rejected=frozenset()))
