"""The edits that `balance` finds, each to accept or reject."""

import functools
from typing import Any, NamedTuple

from cardsim._design import tables
from cardsim._design.balance.job import balance
from cardsim._design.balance.result import Balance
from cardsim._frontends.workbench import editing
from cardsim._frontends.workbench.bench import Asked, Bench, Form
from cardsim._frontends.workbench.draft import Cell, Draft, content
from cardsim._frontends.workbench.figures import cards_wish, figures, measures_in, sure_changes
from cardsim._game.edits import spread_copies
from cardsim._measure.trials import JUDGE

_SEARCH_GAMES = 400_000
# They tell what the figures above already show.
_UNTOLD = ("balance.still_uneven", "balance.still_out_of_tier", "balance.legendary")


class Suggestion(NamedTuple):
    number: int
    rows: list[int]  # Equal rows are one card, and change together.
    name: str
    column: str
    old: Any
    new: Any

    @property
    def cells(self) -> list[Cell]:
        return [Cell(card_id, self.column) for card_id in self.rows]

    def _contents(self, draft: Draft) -> list[Any]:
        return [
            content(row, self.column) for row in draft.rows if row.id in self.rows and row.copies
        ]

    def is_open(self, draft: Draft) -> bool:
        now = self._contents(draft)
        is_free = (draft.locked | draft.rejected).isdisjoint(self.cells)
        is_unchanged = sum(now) == self.old if self.column == "copies" else {*now} == {self.old}
        return is_free and is_unchanged and len(now) == len(self.rows)

    def applied(self, draft: Draft) -> Draft:
        new = [self.new] * len(self.rows)
        if self.column == "copies":
            new = spread_copies(self.new, self._contents(draft))
        return draft.edited(map(draft.edit_of, self.cells, new))


def _open(asked: Asked | None, now: Draft) -> list[Suggestion]:
    if not (asked and asked.task.is_done and asked.task.result):
        return []
    if asked.draft.source != now.source:
        return []
    found, draft = [], asked.draft
    for number, each in enumerate(asked.task.result._edits):
        kind, part, old, new = each.change
        rows = [key for key, label in draft.labels.items() if label == each.label]
        column = str(draft.attributes.index(part)) if kind == "value" else kind
        found.append(Suggestion(number, rows, each.label, column, old, new))
    return [each for each in found if each.is_open(now)]


def view(bench: Bench) -> dict[str, Any]:
    asked, listed = bench.asked.get("suggestions"), []
    draft, found, open_ones = bench.draft, figures(bench), _open(asked, bench.draft)
    if open_ones:
        drafts = [draft, *(each.applied(draft) for each in open_ones)]
        base, *tasks = bench.live.want("gains", [cards_wish(n, bench.players) for n in drafts])
        for each, edited, task in zip(open_ones, drafts[1:], tasks, strict=True):
            gain = None
            if base.is_done and task.is_done and base.result and task.result:
                gain = _gain(each, (base.result, draft), (task.result, edited))
            listed.append((each, editing.title(draft, each.column), gain))
    result: Balance | None = asked.task.result if asked and asked.task.is_done else None
    ids = {row.id for row in draft.rows}
    return {
        "figures": found,
        "asked": asked,
        "options": bench.kept.get("suggestions") or _usual_options(draft),
        "listed": listed,
        "findings": result._findings()[:1] if result else [],
        "is_whole": bool(asked and result and asked.draft.key == draft.key)
        and len(open_ones) == len(result._edits if result else ()),
        "notes": [n for n in result._notes if n.code not in _UNTOLD] if result else [],
        "rejected": sum(cell.card in ids for cell in draft.rejected),
        "shown": editing.shown,
    }


def _gain(suggestion: Suggestion, *sides: tuple[Any, Draft]) -> dict[str, Any]:
    """Of this edit alone, made to the deck as it is now."""
    card = suggestion.rows[0]
    before, after = (measures_in(effects, draft.distinct_places) for effects, draft in sides)
    changes = sure_changes({n: before[n] for n in (card, "spread")}, after, is_final=True)
    return {"card": changes.get(card), "spread": changes.get("spread")}


def _search_games(bench: Bench) -> int:
    plan = tables.table_plan(JUDGE, bench.players, bench.draft.deck, None, 0)
    return tables.games_for(tables.made_brief(plan), None, _SEARCH_GAMES, per_card=True)


def _usual_options(draft: Draft) -> dict[str, Any]:
    allow = draft.intent.allow or ["values", "elements"]
    return {"edits": 10, "allow": allow, "bold": draft.intent.bold}


def _ask(bench: Bench, form: Form) -> None:
    options = {"edits": int(form["edits"]), "allow": form.getlist("allow"), "bold": "bold" in form}
    bench.kept["suggestions"], draft = options, bench.draft
    deck = draft.replace(locked=draft.locked | draft.rejected).with_goals(bold=False).deck
    sizes = {"players": bench.players, "games": _search_games(bench)}
    bench.ask("suggestions", functools.partial(balance, deck, **options, **sizes))  # type: ignore[arg-type]


def _chosen(bench: Bench, form: Form) -> list[Suggestion]:
    found = _open(bench.asked.get("suggestions"), bench.draft)
    return [each for each in found if form["number"] in ("all", str(each.number))]


def _accept(bench: Bench, form: Form) -> None:
    draft = bench.draft
    for each in _chosen(bench, form):
        draft = each.applied(draft)
    bench.project.change(draft)


def _reject(bench: Bench, form: Form) -> None:
    cells = {cell for suggestion in _chosen(bench, form) for cell in suggestion.cells}
    bench.project.change(bench.draft.replace(rejected=bench.draft.rejected | cells))


def _forgive(bench: Bench, form: Form) -> None:
    bench.project.change(bench.draft.replace(rejected=frozenset()))


ACTIONS = {"ask": _ask, "accept": _accept, "reject": _reject, "forgive": _forgive}
