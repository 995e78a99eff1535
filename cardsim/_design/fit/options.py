"""The best few sets of rules for a deck's goals, confirmed on fresh deals.

`fit` lists them, and the first is that of a report's plan.
"""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from cardsim._common import Data, Message, input_error
from cardsim._game import (
    Deck,
    DistinctCards,
    Intent,
    Overrides,
    Rules,
    Span,
    apply_edits,
    intent_of,
    overrides_between,
    with_intent,
)
from cardsim._measure import MINUTES, Trial, Trials, Verdict, worst
from cardsim._running import Plan, Runner

from .. import tables
from ..balance.allowed_edits import broken_rules
from ..balance.causes import causes, nearly_constant
from ..phrases import describe_rule_changes
from .search import FOR_GOAL, FOR_LIMIT, SMALLEST_HAND, Candidate, RuleSearch, shortfall

MOST_OPTIONS = 3
_SEARCHING = 0.15  # The games of a trial in the search, as a part of those that confirm.
_FOR_RESIZING = 2  # In switches.
_LESS_EVEN = 1.05  # Times the spread of card effects.
_EVERY_TABLE = Intent().tables


class Option(NamedTuple):
    plan: Plan  # As the game is now.
    trials: Trials
    complexity: float

    @property
    def rules(self) -> dict[int, Rules]:
        return {players: trial.plan.rules for players, trial in self.trials.items()}

    @property
    def rules_now(self) -> dict[int, Rules]:
        return {players: self.plan.rules_for(players) for players in self.trials}

    @property
    def deck(self) -> Deck:
        return next(iter(self.trials.values())).plan.deck

    @property
    def cards(self) -> int:
        return len(self.deck)

    @property
    def new_size(self) -> Intent:
        """As a goal, unless the deck's own goal leads to it."""
        size = len(self.plan.deck)
        wanted = intent_of(self.plan.deck).cards
        is_implied = self.cards == (wanted.nearest(size) if wanted else size)
        return Intent(cards=None if is_implied else Span(self.cards, self.cards))

    def overrides(self, before: Deck | None = None) -> Overrides:
        """Of the plan's rules, or of this deck's. A table that was not fitted plays as the nearest
        that was, so that nothing of an earlier game is left there."""
        fitted = self.rules
        old = new = {size: self.plan.rules_for(size) for size in _EVERY_TABLE}
        if before:
            old = {size: before._rules_for(size) for size in _EVERY_TABLE}
        if fitted != self.rules_now:
            new = {
                size: fitted[min(fitted, key=lambda players: abs(players - size))]
                for size in _EVERY_TABLE
            }
        return overrides_between(old, new)

    def ruled(self, deck: Deck) -> Deck:
        """The deck, with these as its house rules."""
        return deck._with_overrides(self.overrides(deck))

    @property
    def resize(self) -> Message:
        return Message(
            "fit.resize",
            "Make the deck {count} cards, with its tiers and elements in proportion.",
            count=self.cards,
        )

    @property
    def changes(self) -> list[Message]:
        changes = describe_rule_changes(self.rules_now, self.rules)
        if self.cards != len(self.plan.deck):
            changes.insert(0, self.resize)
        was_flat, is_flat = (
            nearly_constant(DistinctCards(deck)) for deck in (self.plan.deck, self.deck)
        )
        if renewed := list(itertools.compress(self.deck.attributes, was_flat & ~is_flat)):
            changes.append(
                Message(
                    "fit.renew",
                    "Nearly every card has the same {attributes:and}. Take the new values that "
                    "balance gives.",
                    in_workbench="Nearly every card has the same {attributes:and}. Take the new "
                    "values in Suggestions.",
                    attributes=renewed,
                )
            )
        return changes

    @property
    def verdict(self) -> Verdict:
        """On the designer's goals or, if there are none, on the usual limits."""
        goals = tables.goals_of(self.plan)
        goals = [goal for goal in goals if goal.is_own] or goals
        return worst(goal.verdict(trial) for trial in self.trials.values() for goal in goals)

    @property
    def price(self) -> float:
        """Only a sure miss counts, or advice would follow chance. Length counts by how far off."""
        return sum(
            (FOR_GOAL if goal.is_own else FOR_LIMIT)
            * (shortfall(goal, trial) if goal.metric is MINUTES else 1)
            for goal in tables.goals_of(self.plan)
            for trial in self.trials.values()
            if goal.verdict(trial) == "missed"
        )

    def data(self) -> Data:
        return {
            "meets_goals": self.verdict == "met",
            "verdict": self.verdict,
            "cards": self.cards,
            "switches": overrides_between(self.rules_now, self.rules).settings,
            "tables": [table_data(trial) for trial in self.trials.values()],
        }


def table_data(trial: Trial) -> Data:
    goals = tables.goals_of(trial.plan)
    return {
        "players": trial.plan.players,
        "rules": vars(trial.plan.rules),
        "minutes": MINUTES.of(trial).value,
        "games": trial.totals.games,
        "figures": {goal.metric.name: goal.metric.of(trial).data() for goal in goals},
        "past_limits": [goal.metric.name for goal in goals if goal.verdict(trial) == "missed"],
    }


def allowed_sizes(plan: Plan) -> Span:
    """Of the deck."""
    sizes = intent_of(plan.deck).cards or Span(len(plan.deck), len(plan.deck))
    players = max(tables.tables_meant(plan))
    fewest = players * min(SMALLEST_HAND, plan.rules_for(players).hand_size)
    if sizes.high < fewest:
        raise input_error(
            "fit.too_few_cards",
            "For {players} players a deck needs at least {count} cards. Add cards, ask for fewer "
            "players, or choose smaller hands yourself.",
            count=fewest,
            players=players,
        )
    return Span(max(sizes.low, fewest), sizes.high)


def find_options(runner: Runner, plan: Plan, games: int | None) -> Iterator[Option]:
    """The best first. Each is looked for only when it is asked for. `games` is for each trial."""
    broken_rules(plan.deck)  # Rules that cannot be kept are refused before any game.
    sizes = allowed_sizes(plan)
    players = tables.tables_meant(plan)
    nearest = int(sizes.nearest(len(plan.deck)))
    search_games = max(tables.FEWEST_GAMES, round(_SEARCHING * (games or tables.TRIAL_GAMES)))
    options: dict[tuple[object, ...], Option] = {}

    def search_at(size: int) -> RuleSearch:
        return RuleSearch(runner, _sized(plan, size), players, search_games)

    def best_after(candidates: Iterable[Candidate]) -> Option | None:
        """Once these too are played on the plan's own deals, which the search never saw."""
        for sized, rules, _, complexity in candidates:
            runner.stage = "checking"
            plans = {size: tables.with_rules(sized, size, rules[size]) for size in players}
            complexity += 0 if len(sized.deck) == nearest else _FOR_RESIZING
            if _makes_cards_less_even(runner, plans[max(players)], plan, games):
                complexity += FOR_LIMIT * len(players)
            option = Option(plan, tables.play_tables(runner, plans, games), complexity)
            options.setdefault((len(sized.deck), *option.rules.values()), option)
        runner.stage = "searching"
        return min(options.values(), key=_rank, default=None)

    search = search_at(nearest)
    as_it_is = Candidate(search.plan, search.own_rules, 0, 0)
    can_deal = all(tables.can_deal(search.plan, size) for size in players)
    best = best_after([as_it_is] if can_deal else [])
    if not best or best.price:
        best = best_after(search.plainest()[:1])
    if not best or best.price:
        best = best_after(search.widest()[:MOST_OPTIONS])
    for size in sorted({int(sizes.low), int(sizes.high)} - {nearest}):
        if not best or best.price >= FOR_GOAL:
            best = best_after(search_at(size).widest()[:1])
    assert best is not None
    yield best

    best_after(search.widest()[:MOST_OPTIONS])
    # Beside one that meets the goals, one that misses them is no option.
    for option in sorted(options.values(), key=_rank):
        if option is not best and (option.verdict == "met" or best.verdict != "met"):
            yield option


def _makes_cards_less_even(runner: Runner, table: Plan, now: Plan, games: int | None) -> bool:
    """Whether the rules at this table surely do, against those that it has now."""
    old_rules = now.rules_for(table.players)
    new = tables.short_game(table)
    old = tables.short_game(replace(table, rules=old_rules))
    if new.rules == old.rules or table.players * old_rules.hand_size > len(table.deck):
        return False
    runs = {plan.rules: (plan, tables.trial_games(plan, games)) for plan in (old, new)}
    before, after = (
        trial.cards.tier_spread for trial in tables.play_trials(runner, runs, "cards", 0).values()
    )
    return after.low > _LESS_EVEN * before.high


def _rank(option: Option) -> float:
    return option.price + option.complexity


def _sized(plan: Plan, size: int) -> Plan:
    """With the causes mended as `balance` mends them, or a rule would be changed for a symptom."""
    edits = causes(with_intent(plan.deck, Intent(cards=Span(size, size))))
    return tables.with_deck(plan, apply_edits(plan.deck, edits)) if edits else plan
