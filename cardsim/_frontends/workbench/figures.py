"""The figures of the draft, as far as they are known, beside those of the last saved version."""

import functools
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from cardsim._common.errors import InputError
from cardsim._common.formatting import figure
from cardsim._common.messages import Message
from cardsim._design.checks import checks_of, keep_check
from cardsim._design.effects.job import CardEffects, cards
from cardsim._design.effects.verdicts import DeckVerdicts
from cardsim._design.tables import table_plan
from cardsim._document.pictures import Check
from cardsim._frontends.workbench.bench import Bench
from cardsim._frontends.workbench.draft import Draft
from cardsim._frontends.workbench.variants import at_every_table
from cardsim._frontends.workbench.worker import Task, Wish
from cardsim._game.rules import Overrides
from cardsim._measure.changes import Change, changes_between
from cardsim._measure.metrics import Figure, effect_of, figures_of
from cardsim._measure.trials import JUDGE
from cardsim._running.play.engines import expect_endless_games

State = Literal["stale", "rough", "settled"]
# A run in progress is looked at again and again, and each look gives chance another try.
_LOOKS = 20


def cards_wish(draft: Draft, players: int) -> Wish:
    def work(**options: Any) -> CardEffects:
        expect_endless_games(table_plan(JUDGE, players, draft.deck, None, 0))
        return cards(draft.deck, players=players, **options)

    return ("cards", draft.key, players), work


def tables_wish(draft: Draft, games: int | None, rules: Overrides) -> Wish:
    goals = draft.intent.players, bool(draft.intent.child_wins)
    work = functools.partial(at_every_table, draft.deck, games, rules)
    return ("tables", draft.key, goals, games, *rules.settings), work


@dataclass
class Figures:
    """While `state` is stale, they are those of an earlier `draft`."""

    draft: Draft
    state: State = "stale"
    verdicts: DeckVerdicts | None = None
    problem: Message | None = None
    notes: list[Message] = field(default_factory=list)
    measures: dict[Hashable, Figure] = field(default_factory=dict)
    changes: dict[Hashable, Change] = field(default_factory=dict)
    goals: dict[str, Check] = field(default_factory=dict)
    stale_goals: set[str] = field(default_factory=set)
    earlier_goals: dict[str, Check] = field(default_factory=dict)

    def change(self, key: Hashable) -> str:
        """Empty unless it is sure, and big enough to show in one decimal."""
        if (found := self.changes.get(key)) is None:
            return ""
        size = figure(found.difference.value, found.metric.unit, signed=True, decimals=1)
        return {"+": f"↑ {size[1:]}", "-": f"↓ {size[1:]}"}.get(size[0], "")


def figures(bench: Bench) -> Figures:
    draft, saved = bench.draft, bench.project.last_saved
    wishes = [cards_wish(each, bench.players) for each in (draft, saved)]
    wishes += [tables_wish(each, None, Overrides()) for each in (draft, saved)]
    now, then, tables, tables_then = bench.live.want("figures", wishes)
    last: Figures = bench.kept.get("figures") or Figures(draft)
    is_done, effects = now.is_done, now.result
    found = Figures(draft, problem=now.problem, notes=[] if effects else now.notes)
    if effects:
        found.state, found.verdicts = "settled" if is_done else "rough", effects._verdicts
        found.measures = measures_in(effects, draft.distinct_places)
        if then.is_done and then.result and saved.key != draft.key:
            before = measures_in(then.result, saved.distinct_places)
            if saved.source.digest != draft.source.digest:  # Then a row's id is another card's.
                before = {key: its for key, its in before.items() if not isinstance(key, int)}
            found.changes = sure_changes(before, found.measures, is_done)
    elif not is_done:
        found.draft, found.verdicts, found.measures = last.draft, last.verdicts, last.measures
    found.goals, earlier = _goals(draft, now, tables), _goals(saved, then, tables_then)
    labels = {name: goal.label for name, goal in found.goals.items()}
    found.earlier_goals = {n: goal for n, goal in earlier.items() if goal.label == labels.get(n)}
    if not (is_done and tables.is_done):
        found.stale_goals = last.goals.keys() - found.goals.keys()
        found.goals = last.goals | found.goals
    bench.kept["figures"] = found
    return found


def _goals(draft: Draft, effects: Task, tables: Task) -> dict[str, Check]:
    runs = [effects.result._verdicts] if effects.is_done and effects.result else []
    trials = tables.result if tables.is_done and tables.result else {}
    try:
        return checks_of(draft.deck, runs, trials)
    except InputError:  # A rule names a card that is gone.
        others = checks_of(draft.with_goals(keep=()).deck, runs, trials)
        return others | {"keep": keep_check(len(draft.intent.keep), are_kept=False)}


def measures_in(effects: CardEffects, places: Mapping[int, int]) -> dict[Hashable, Figure]:
    """The game's by name; an element's by ("element", name); a card's by its key in `places`."""
    trial, figures = effects._verdicts.trial, dict[Hashable, Figure]()
    for name, of_game in figures_of(trial).items():
        if of_game.metric.matters_under([trial.plan.rules]):
            figures[name] = of_game
    figures["spread"] = figures.pop("tier_spread", figures["spread"])
    for key, place in places.items():
        figures[key] = Figure(effect_of(""), trial.cards.judged[place])
    for name, effect in zip(
        trial.plan.deck.elements, trial.cards.elements_against_tiers, strict=True
    ):
        figures["element", name] = Figure(effect_of(name), effect)
    return figures


def sure_changes(
    before: Mapping[Hashable, Figure], after: Mapping[Hashable, Figure], is_final: bool
) -> dict[Hashable, Change]:
    changes = changes_between(before, after, 1 if is_final else _LOOKS)
    return {key: change for key, change in changes.items() if change.is_sure}
