"""The figures of the draft, as far as they are known, beside those of the last saved version."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from cardsim._common.errors import InputError
from cardsim._common.formatting import figure
from cardsim._design import tables
from cardsim._design.checks import checks_of, keep_check
from cardsim._design.effects.job import CardEffects, cards
from cardsim._design.effects.verdicts import DeckVerdicts
from cardsim._document.pictures import Check
from cardsim._frontends.workbench.bench import Bench, Task
from cardsim._frontends.workbench.draft import Draft
from cardsim._game.rules import MIN_PLAYERS, Overrides
from cardsim._measure.changes import changes_between
from cardsim._measure.metrics import Figure, effect_of, figures_of
from cardsim._measure.trials import JUDGE, Trials
from cardsim._requests.shared import JobOptions
from cardsim._running.jobs import job
from cardsim._running.play.engines import expect_endless_games
from cardsim._running.runner import Runner

# A run in progress is looked at again and again, and each look gives chance another try.
_LOOKS = 20
_VARIANT_GAMES = 30_000
_plain_job = job(JobOptions)


@dataclass
class Figures:
    """While `state` is "stale", they are of an earlier `draft`. Then come "rough" and "settled"."""

    draft: Draft
    cards_task: Task
    trials: Trials | None  # At the tables of the goals. None until they have been played.
    goals: dict[str, Check]
    stale_goals: Collection[str] = ()
    state: str = "stale"
    verdicts: DeckVerdicts | None = None
    metrics: dict[str, Figure] = field(default_factory=dict)
    # Such as "↑ 0.4", by ("metric", name), ("card", label) or ("element", name).
    changes: dict[tuple[str, str], str] = field(default_factory=dict)


def figures(bench: Bench) -> Figures:
    draft, saved, players = bench.draft, bench.last_saved, bench.players
    sizes = {*draft.intent.tables, players}
    cards_now, cards_then, tables_now, tables_then = bench.live.want(
        "figures",
        *(_cards_task(side, players) for side in (draft, saved)),
        *(tables_task(side, sizes) for side in (draft, saved)),
    )
    trials = tables_now.result or {}
    meant = {size: trials[size] for size in draft.intent.tables if size in trials}
    goals = _goals(draft, cards_now.result, meant)
    shown = Figures(draft, cards_now, meant if tables_now.is_done else None, goals)
    last = bench.kept.get("figures", shown)
    if effects := cards_now.result or cards_now.estimate:
        shown.state, shown.verdicts = "settled" if cards_now.is_done else "rough", effects._verdicts
        shown.metrics = _metrics(effects, trials)
        if cards_then.result and saved.key != draft.key:
            shown.changes = arrows(
                comparable(cards_then.result, tables_then.result or {}),
                comparable(effects, trials),
                looks=1 if cards_now.is_done else _LOOKS,
            )
    elif not cards_now.is_done:
        shown.draft, shown.verdicts, shown.metrics = last.draft, last.verdicts, last.metrics
    if not (cards_now.is_done and tables_now.is_done):
        shown.stale_goals, shown.goals = last.goals.keys() - goals.keys(), last.goals | goals
    bench.kept["figures"] = shown
    return shown


def _cards_task(draft: Draft, players: int) -> Task:
    def work(**options: Any) -> CardEffects:
        expect_endless_games(tables.table_plan(JUDGE, players, draft.deck, None, 0))
        return cards(draft.deck, players=players, **options)

    return Task(work, ("cards", draft.key, players))


def tables_task(draft: Draft, sizes: Collection[int], variant: Overrides | None = None) -> Task:
    """Trials at those tables that can be dealt. A variant of the rules gets fewer games."""

    def play(runner: Runner, request: JobOptions) -> Trials:
        smallest = tables.table_plan(JUDGE, MIN_PLAYERS, draft.deck, variant, 0)
        plans = tables.at_tables(smallest, sorted(sizes))
        if variant is None:
            return tables.play_tables(runner, plans, None)
        runs = {
            size: (plan, tables.games_for(plan, None, _VARIANT_GAMES))
            for size, plan in plans.items()
        }
        return tables.play_trials(runner, runs)

    key = draft.key, frozenset(sizes), bool(draft.intent.child_wins), repr(variant)
    return Task(lambda **options: _plain_job(play)(**options), key)


def _goals(draft: Draft, effects: CardEffects | None, trials: Trials) -> dict[str, Check]:
    card_runs = [effects._verdicts] if effects else []
    try:
        return checks_of(draft.deck, card_runs, trials)
    except InputError:  # A rule names a card that is gone.
        others = checks_of(draft.with_goals(keep=()).deck, card_runs, trials)
        return others | {"keep": keep_check(len(draft.intent.keep), are_kept=False)}


def _metrics(effects: CardEffects, trials: Trials) -> dict[str, Figure]:
    """From the games that judge the cards. The table's trial adds what those cannot measure."""
    trial = effects._verdicts.trial
    measured = figures_of(trial)
    for name, other in figures_of(trials.get(trial.plan.players, trial)).items():
        measured.setdefault(name, other)
    return {
        name: measure
        for name, measure in measured.items()
        if measure.metric.matters_under([trial.plan.rules])
    }


def comparable(effects: CardEffects, trials: Trials) -> dict[tuple[str, str], Figure]:
    """Every figure that may get an arrow. Cards are matched by name, as `compare` matches them."""
    measured = {("metric", name): measure for name, measure in _metrics(effects, trials).items()}
    of_cards = effects._verdicts.trial.cards
    for kind, names, estimates in (
        ("card", of_cards.distinct.labels, of_cards.judged),
        ("element", of_cards.distinct.deck.elements, of_cards.elements_against_tiers),
    ):
        for name, estimate in zip(names, estimates, strict=True):
            measured[kind, name] = Figure(effect_of(name), estimate)
    return measured


def arrows(
    before: dict[tuple[str, str], Figure], after: dict[tuple[str, str], Figure], looks: int
) -> dict[tuple[str, str], str]:
    """For the changes that are sure, and big enough to show in one decimal."""
    texts = {}
    for key, change in changes_between(before, after, looks).items():
        size = figure(change.difference.value, change.metric.unit, signed=True, decimals=1)
        if change.is_sure and size[0] in "+-":
            texts[key] = size.replace("+", "↑ ").replace("-", "↓ ")
    return texts
