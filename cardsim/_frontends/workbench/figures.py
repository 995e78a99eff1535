"""The figures of the draft, as far as they are known, beside those of the last saved version."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from cardsim._common import InputError, figure
from cardsim._design import (
    CardEffects,
    CardRow,
    DeckVerdicts,
    cards,
    checks_of,
    keep_check,
    tables,
    uneven,
)
from cardsim._document import Check
from cardsim._game import MIN_PLAYERS, Overrides
from cardsim._measure import JUDGE, Figure, Trials, changes_between, effect_of, figures_of
from cardsim._requests import JobOptions
from cardsim._running import Runner, expect_endless_games, job

from .bench import Bench, Task
from .draft import Draft

# A run in progress is looked at again and again, and each look gives chance another try.
_LOOKS = 20
_VARIANT_GAMES = 30_000
_plain_job = job(JobOptions)


# Each key is ("metric", name), ("card", id) or ("element", name).
Measures = dict[tuple[str, object], Figure]


@dataclass
class Figures:
    """While `state` is "stale", they are of an earlier draft. Then come "rough" and "settled"."""

    cards_task: Task
    goals: dict[str, Check]
    measures: Measures
    arrows: dict[tuple[str, object], str]  # Such as "↑ 0.4", by the keys of `measures`.
    stale_goals: Collection[str] = ()
    state: str = "stale"
    verdicts: DeckVerdicts | None = None
    cards: dict[int, CardRow] = field(default_factory=dict)  # By id.
    # By id: a card's row at another table where it is uneven, and the number of players there.
    elsewhere: dict[int, tuple[CardRow, int]] = field(default_factory=dict)


def figures(bench: Bench) -> Figures:
    draft = bench.draft
    saved = bench.work.last_saved
    sizes = {*draft.intent.tables, bench.players}
    # The cards come first, since they are what the designer watches.
    cards_now, cards_then = (_played_cards(bench, side, bench.players) for side in (draft, saved))
    tables_now, tables_then = (played_tables(bench, side, sizes) for side in (draft, saved))
    trials = tables_now.result or {}
    card_runs = _cards_at_every_table(bench) if tables_now.is_done else None
    goals = _goals(draft, card_runs or [], trials)
    shown = Figures(cards_now, goals, {}, {})
    last = bench.kept.get("figures", shown)
    if effects := cards_now.result or cards_now.estimate:
        shown.state = "settled" if cards_now.is_done else "rough"
        shown.verdicts = effects._verdicts
        shown.cards = _by_id(draft, effects._verdicts)
        shown.measures = measures_of(draft, effects, trials)
        if cards_then.result and saved.key != draft.key:
            before = measures_of(saved, cards_then.result, tables_then.result or {})
            shown.arrows = arrows(before, shown.measures, 1 if cards_now.is_done else _LOOKS)
    else:
        shown.verdicts = last.verdicts
        shown.measures = last.measures
        shown.cards = last.cards
    for run in card_runs or ():
        for card_id, row in _by_id(draft, run).items():
            if uneven([row]) and not uneven([shown.cards[card_id]]):
                shown.elsewhere[card_id] = row, run.players
    if cards_now.problem:
        shown.cards = {}
    elif card_runs is None:
        shown.stale_goals = last.goals.keys() - goals
        shown.goals = last.goals | goals
    bench.kept["figures"] = shown
    return shown


def _by_id(draft: Draft, verdicts: DeckVerdicts) -> dict[int, CardRow]:
    places = zip(draft.row_of_card, verdicts.trial.cards.distinct.of_card, strict=True)
    return {row.id: verdicts.cards[place] for row, place in places}


def _cards_at_every_table(bench: Bench) -> list[DeckVerdicts] | None:
    """Those that can be dealt, the table in view first. None until all have been played."""
    sizes = dict.fromkeys([bench.players, *bench.draft.intent.tables])
    tasks = [_played_cards(bench, bench.draft, players) for players in sizes]
    if not all(task.is_done for task in tasks):
        return None
    return [task.result._verdicts for task in tasks if task.result]


def _played_cards(bench: Bench, draft: Draft, players: int) -> Task:
    def work(**options: Any) -> CardEffects:
        plan = tables.table_plan(JUDGE, players, draft.deck, None, 0)
        expect_endless_games(tables.short_game(plan))
        return cards(draft.deck, players=players, **options)

    return bench.live.want(Task(work, (draft.key, players)))


def played_tables(
    bench: Bench, draft: Draft, sizes: Collection[int], variant: Overrides | None = None
) -> Task:
    """Trials at those tables that can be dealt. A variant of the rules gets fewer games."""

    def play(runner: Runner, request: JobOptions) -> Trials:
        smallest = tables.table_plan(JUDGE, MIN_PLAYERS, draft.deck, variant, 0)
        plans = tables.at_tables(smallest, sorted(sizes))
        games = None
        if variant:
            games = min(
                tables.games_for(plan, None, _VARIANT_GAMES) for plan in (smallest, *plans.values())
            )
        return tables.play_tables(runner, plans, games)

    key = draft.key, frozenset(sizes), bool(draft.intent.child_wins), repr(variant)
    return bench.live.want(Task(_plain_job(play), key))


def _goals(draft: Draft, card_runs: list[DeckVerdicts], trials: Trials) -> dict[str, Check]:
    trials = {size: trials[size] for size in trials if size in draft.intent.tables}
    if draft.deck._history.blanks:
        return {}
    try:
        return checks_of(draft.deck, card_runs, trials)
    except InputError:  # A rule names a card that is gone.
        others = checks_of(draft.with_goals(keep=()).deck, card_runs, trials)
        return others | {"keep": keep_check(len(draft.intent.keep), broken=1)}


def measures_of(draft: Draft, effects: CardEffects, trials: Trials) -> Measures:
    trial = effects._verdicts.trial
    measures = Measures()
    # Cards are judged by one short game, so the figures of play come from the table's own trial.
    played = trials.get(trial.plan.players)
    of_cards = {name: measure for name, measure in figures_of(trial).items() if "spread" in name}
    for name, measure in (of_cards | figures_of(played) if played else of_cards).items():
        if not played or measure.metric.matters_under([played.plan.rules]):
            measures["metric", name] = measure
    for card_id, card in _by_id(draft, effects._verdicts).items():
        measures["card", card_id] = Figure(effect_of(card.label), card.judged.estimate)
    for name, estimate in zip(
        trial.plan.deck.elements, trial.cards.elements_against_tiers, strict=True
    ):
        measures["element", name] = Figure(effect_of(name), estimate)
    return measures


def arrows(before: Measures, after: Measures, looks: int) -> dict[tuple[str, object], str]:
    """For the changes that are sure, and big enough to show in one decimal."""
    texts = {}
    for key, change in changes_between(before, after, looks).items():
        size = figure(change.difference.value, change.metric.unit, signed=True, decimals=1)
        if change.is_sure and size[0] in "+-":
            texts[key] = size.replace("+", "↑ ").replace("-", "↓ ")
    return texts
