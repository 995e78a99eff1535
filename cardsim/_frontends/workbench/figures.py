"""The figures of the draft, as far as they are known, beside those of the last saved version."""

import functools
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any, Literal

from cardsim._common.errors import InputError
from cardsim._common.formatting import figure
from cardsim._common.messages import Message
from cardsim._design.compare.sure_changes import measures_in, sure_changes
from cardsim._design.effects.job import cards
from cardsim._design.effects.result import CardEffects
from cardsim._design.fit.job import USUAL_GAMES
from cardsim._design.fit.variants import at_every_table
from cardsim._design.measuring import lineups
from cardsim._design.measuring.measures import Change, Measure
from cardsim._design.pages.page import Goal
from cardsim._design.report.page.goals import quick_goals
from cardsim._frontends.workbench.bench import Bench
from cardsim._frontends.workbench.draft import Draft
from cardsim._frontends.workbench.worker import Task, Wish
from cardsim._game.rules import Overrides
from cardsim._running.play.engines import expect_endless_games

State = Literal["stale", "rough", "settled"]


def cards_wish(draft: Draft, players: int) -> Wish:
    def work(**options: Any) -> CardEffects:
        expect_endless_games(lineups.table_plan(lineups.JUDGE, players, draft.deck, None, 0))
        return cards(draft.deck, players=players, **options)

    return ("cards", draft.key, players), work


def tables_wish(draft: Draft, games: int, rules: Overrides) -> Wish:
    goals = draft.intent.players, bool(draft.intent.child_wins)
    work = functools.partial(at_every_table, draft.deck, games, rules)
    return ("tables", draft.key, goals, games, *rules.settings), work


@dataclass
class Figures:
    """While `state` is stale, they are those of an earlier `draft`."""

    draft: Draft
    state: State = "stale"
    effects: CardEffects | None = None
    problem: Message | None = None
    notes: list[Message] = field(default_factory=list)
    measures: dict[Hashable, Measure] = field(default_factory=dict)
    changes: dict[Hashable, Change] = field(default_factory=dict)
    goals: dict[str, Goal] = field(default_factory=dict)
    stale_goals: set[str] = field(default_factory=set)
    earlier_goals: dict[str, Goal] = field(default_factory=dict)

    def change(self, key: Hashable) -> str:
        """Empty unless it is sure, and big enough to show in one decimal."""
        if (found := self.changes.get(key)) is None:
            return ""
        size = figure(found.value, found.before.unit, signed=True, decimals=1)
        return {"+": f"↑ {size[1:]}", "-": f"↓ {size[1:]}"}.get(size[0], "")


def figures(bench: Bench) -> Figures:
    draft, saved = bench.draft, bench.project.last_saved
    wishes = [cards_wish(each, bench.players) for each in (draft, saved)]
    wishes += [tables_wish(each, USUAL_GAMES, Overrides()) for each in (draft, saved)]
    now, then, tables, tables_then = bench.live.want("figures", wishes)
    last: Figures = bench.kept.get("figures") or Figures(draft)
    is_done, effects = now.is_done, now.result
    found = Figures(draft, problem=now.problem, notes=[] if effects else now.notes)
    if effects:
        found.state, found.effects = "settled" if is_done else "rough", effects
        found.measures = measures_in(effects, draft.distinct_places)
        if then.is_done and then.result and saved.key != draft.key:
            before = measures_in(then.result, saved.distinct_places)
            if saved.source.digest != draft.source.digest:  # Then a row's id is another card's.
                before = {key: its for key, its in before.items() if not isinstance(key, int)}
            found.changes = sure_changes(before, found.measures, is_done)
    elif not is_done:
        found.draft, found.effects, found.measures = last.draft, last.effects, last.measures
    found.goals, earlier = _goals(draft, now, tables), _goals(saved, then, tables_then)
    labels = {name: goal.label for name, goal in found.goals.items()}
    found.earlier_goals = {n: goal for n, goal in earlier.items() if goal.label == labels.get(n)}
    if not (is_done and tables.is_done):
        found.stale_goals = last.goals.keys() - found.goals.keys()
        found.goals = last.goals | found.goals
    bench.kept["figures"] = found
    return found


def _goals(draft: Draft, effects: Task, tables: Task) -> dict[str, Goal]:
    known = [each.result if each.is_done else None for each in (effects, tables)]
    try:
        return quick_goals(draft.deck, *known)
    except InputError:  # A rule names a card that is gone.
        found = quick_goals(draft.with_goals(keep=()).deck, *known)
        return found | {
            "keep": Goal(
                Message(
                    "report.goal_keep",
                    "your {count} rule about cards",
                    "your {count} rules about cards",
                    count=len(draft.intent.keep),
                ),
                "missed",
                "cards",
                is_own=True,
            )
        }
