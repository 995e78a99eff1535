"""Trying switches together at each table, and putting the best into whole sets of rules."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from cardsim._design import tables
from cardsim._game.deck import intent_of
from cardsim._game.intent import Span
from cardsim._game.rules import MAX_HAND_SIZE, Rules, one_switch_away, with_switches
from cardsim._measure.goals import UNDER_AN_HOUR, Goal, goals_for
from cardsim._measure.metrics import MINUTES
from cardsim._measure.trials import Trial
from cardsim._running.plan import Plan
from cardsim._running.runner import Runner

# Switches to set over a table's own rules.
Changes = frozenset[tuple[str, Any]]
_NO_CHANGE: Changes = frozenset()
# The full game, stopped at whichever round gives the length that is wanted.
_CAPPED: Changes = frozenset({("mode", "full"), ("at_cap", "count")})
_SHORT: Changes = frozenset({("mode", "short")})
# Leave to fold at any time only flatters skill, by giving random play one more way to lose.
NOT_TRIED = {"at_cap", "concede"}
# Smaller hands leave little to choose, so they are tried only if the deck is too small for four.
_PLAYABLE_HAND, SMALLEST_HAND = 4, 2
# At most so many switches are set together. Each step builds on so many of the step before.
_MOST_SWITCHES, _BEAM = 4, 2
# So many switches that do well alone are combined, and so many of a table's best are tried at all.
_COMBINED, _POOLED = 4, 3
# Prices, in rule changes: of a goal or a usual limit that is missed at one table, of each card
# by which hands change, and of a table that differs.
_FOR_GOAL, _FOR_LIMIT, _FOR_CARD, _FOR_EXCEPTION = 100, 2, 0.25, 0.5
_VAGUE = 3  # An interval this many times as wide as a limit says nothing about it.

_FIRST_GUESS, _GUESSES, _PART_OF_GAMES = 20, 5, 0.02
_LATEST = Rules().max_rounds
# The middle part of the minutes wanted that is aimed at. People differ from our strategies.
_MIDDLE = 0.5


class Price(NamedTuple):
    """What the figures of some games cost, in rule changes."""

    goals: float
    usual_limits: float

    @property
    def is_good(self) -> bool:
        """Whether no further switch could save more than it costs."""
        return self.goals < 1 and self.usual_limits < _FOR_LIMIT / 2


def price_of(trials: Iterable[Trial]) -> Price:
    own = usual = 0.0
    for trial in trials:
        for goal in goals_for(intent_of(trial.plan.deck)):
            if goal.is_own:
                own += _FOR_GOAL * _shortfall(goal, trial)
            else:
                usual += _FOR_LIMIT * _shortfall(goal, trial)
    return Price(own, usual)


def _shortfall(goal: Goal, trial: Trial) -> float:
    """Over 1 for a miss. It rises as a figure nears its limit, so a search is led the right way."""
    excess = goal.excess(trial)
    if math.isnan(excess.value):
        return 1  # Such as comebacks, in a game of one round.
    is_vague = excess.high - excess.low > _VAGUE * goal.nearest_end(trial)
    if is_vague and excess.low <= 0 and not goal.is_own:
        return 0  # Or chance in a few games would outweigh the misses that are sure.
    if excess.value > 0:
        return 1 + math.log1p(excess.value / goal.nearest_end(trial))
    if 0 < excess.high < math.inf:
        return 0.5 * excess.high / (excess.high - excess.value)
    return 0


class Candidate(NamedTuple):
    plan: Plan  # With the deck that it was tried on.
    rules: dict[int, Rules]  # By the number of players, as is the next.
    changes: dict[int, Changes]
    price: Price
    complexity: float

    @property
    def cost(self) -> float:
        return sum(self.price) + self.complexity

    def adds_to(self, other: "Candidate") -> bool:
        return self.plan is other.plan and all(
            other.changes[players] <= changes for players, changes in self.changes.items()
        )


class RuleSearch:
    """It starts from the plan's own rules. `games` is for each trial of an ordinary short game."""

    def __init__(self, runner: Runner, plan: Plan, sizes: Sequence[int], games: int) -> None:
        self._runner, self._plan, self._games = runner, plan, games
        self._rules = {players: plan.rules_for(players) for players in sizes}
        self._minutes = intent_of(plan.deck).minutes
        self._prices: dict[int, dict[Changes, Price]] = {players: {} for players in sizes}
        self._caps: dict[tuple[int, Changes], Cap] = {}

    def candidates(self, most_switches: int = _MOST_SWITCHES) -> list[Candidate]:
        sizes = list(self._rules)
        for players in sizes:
            self._explore(players, most_switches)
        pool = dict.fromkeys(best for size in sizes for best in self._best_at(size))
        for players in sizes:
            self._try(players, pool)
        # The same changes at every table, or with exceptions where those are worth their price.
        choices = [dict.fromkeys(sizes, common) for common in pool]
        choices += [{size: self._ranked(size, common)[0] for size in sizes} for common in pool]
        return [
            self._candidate(choice)
            for number, choice in enumerate(choices)
            if choice not in choices[:number]
            and all(choice[size] in self._prices[size] for size in sizes)
        ]

    def _explore(self, players: int, most_switches: int) -> None:
        """A beam search: each step adds one switch to the best sets of the step before."""
        prices, beam, unpromising = self._prices[players], [_NO_CHANGE], set[Changes]()
        self._try(players, beam)
        for switches in range(1, most_switches + 1):
            if prices and prices[self._ranked(players)[0]].is_good:
                return
            level = dict.fromkeys(
                changes | step
                for changes in beam
                for step in self._steps(players, changes)
                if step not in unpromising
            )
            self._try(players, level)
            if switches == 1:
                tried = [step for step in level if step in prices]
                by_all = sorted(tried, key=lambda step: sum(prices[step]))
                by_usual = sorted(tried, key=lambda step: prices[step].usual_limits)
                unpromising = set(by_all[_COMBINED:]) & set(by_usual[_COMBINED:])
            ranked = self._ranked(players)
            beam = [changes for changes in ranked if changes in level][:_BEAM]
            if not beam or self._cost(players, beam[0]) > self._cost(players, ranked[0]) + 1:
                return

    def _steps(self, players: int, changes: Changes) -> list[Changes]:
        """Each switch that could be set beside these."""
        rules = self._changed(players, changes)
        steps = [
            Changes(vars(other).items() - vars(rules).items()) for other in one_switch_away(rules)
        ]
        steps = [step for step in steps if not NOT_TRIED & dict(step).keys()]
        # A deal that leaves nothing to draw would make a game of one round.
        largest_hand = min(MAX_HAND_SIZE, max(SMALLEST_HAND, len(self._plan.deck) // players - 1))
        for size in range(min(_PLAYABLE_HAND, largest_hand), largest_hand + 1):
            if size != rules.hand_size:
                steps.append(Changes({("hand_size", size)}))
        if rules.mode == "full":
            steps += [_SHORT, _CAPPED]
        elif self._minutes:
            steps.append(_CAPPED)
        return [step for step in steps if not dict(changes).keys() & dict(step)]

    def _changed(self, players: int, changes: Changes) -> Rules:
        return with_switches(self._rules[players], dict(changes))

    def _try(self, players: int, wanted: Iterable[Changes]) -> None:
        """On deals of the search's own, so that what it finds can be checked on fresh ones."""
        prices, plans = self._prices[players], {}
        for changes in wanted:
            rules = self._changed(players, changes)
            # A game that is played to its end is too slow to search, and a cap does as well.
            is_too_slow = tables.is_endless(rules) and _NO_CHANGE in prices
            can_deal = players * rules.hand_size <= len(self._plan.deck)
            if changes not in prices and can_deal and not is_too_slow:
                plans[changes] = tables.with_rules(
                    tables.on_other_deals(self._plan), players, rules
                )

        capped = {changes: plan for changes, plan in plans.items() if changes >= _CAPPED}
        minutes = self._minutes or Span(0, UNDER_AN_HOUR.high)
        for changes, cap in caps_for(self._runner, capped, minutes, self._games).items():
            self._caps[players, changes] = cap
            plans[changes] = tables.switched(plans[changes], max_rounds=cap.best)

        runs = {
            changes: (plan, tables.games_for(plan, None, self._games))
            for changes, plan in plans.items()
        }
        for changes, trial in tables.play_trials(self._runner, runs).items():
            prices[changes] = price_of([trial])

    def _cost(self, players: int, changes: Changes, common: Changes = _NO_CHANGE) -> float:
        """Where the other tables have the `common` changes."""
        exception = 0 if changes == common else _FOR_EXCEPTION
        complexity = self._complexity({players: changes ^ common})
        return sum(self._prices[players][changes]) + complexity + exception

    def _ranked(self, players: int, common: Changes = _NO_CHANGE) -> list[Changes]:
        return sorted(self._prices[players], key=lambda tried: self._cost(players, tried, common))

    def _best_at(self, players: int) -> list[Changes]:
        """The best few, without any that is a better one with more rules."""
        best = self._ranked(players)[:_POOLED]
        return [
            changes
            for place, changes in enumerate(best)
            if not any(better and better < changes for better in best[:place])
        ]

    def _complexity(self, choice: Mapping[int, Changes]) -> float:
        switches, cards = set(), 0
        for players, changes in choice.items():
            for name, value in changes:
                if name != "at_cap":  # It is one change with the mode.
                    switches.add((name, value))
                if name == "hand_size":
                    cards = max(cards, abs(value - self._rules[players].hand_size))
        exceptions = len(set(choice.values())) - 1
        return len(switches) + _FOR_CARD * cards + _FOR_EXCEPTION * exceptions

    def _candidate(self, choice: dict[int, Changes]) -> Candidate:
        rules, caps, prices = {}, {}, []
        for players, changes in choice.items():
            rules[players] = self._changed(players, changes)
            prices.append(self._prices[players][changes])
            if changes >= _CAPPED:
                caps[players] = self._caps[players, changes]
        for players, rounds in shared_caps(caps).items():
            rules[players] = with_switches(rules[players], {"max_rounds": rounds})
        price = Price(*map(sum, zip(*prices, strict=True)))
        return Candidate(self._plan, rules, choice, price, self._complexity(choice))


class Cap(NamedTuple):
    """In rounds: the one to choose, and the range of those that do nearly as well."""

    best: int
    low: int
    high: int


def caps_for(
    runner: Runner, plans: Mapping[Changes, Plan], minutes: Span, games: int
) -> dict[Changes, Cap]:
    """Length grows with the cap, and nearly in proportion, so a few guesses close in on it."""
    wanted, slack = sum(minutes) / 2, _MIDDLE * (minutes.high - minutes.low) / 2
    minutes_by_cap: dict[Changes, dict[int, float]] = {key: {} for key in plans}
    guesses = dict.fromkeys(plans, _FIRST_GUESS)
    for _ in range(_GUESSES):
        runs = {}
        for key, cap in guesses.items():
            if cap not in minutes_by_cap[key]:
                plan = tables.switched(plans[key], max_rounds=cap)
                runs[key] = plan, tables.games_for(plan, None, round(games * _PART_OF_GAMES))
        for key, trial in tables.play_trials(runner, runs, "endings", skill_share=0).items():
            minutes_by_cap[key][guesses[key]] = MINUTES.of(trial).value
            guesses[key] = _next_guess(minutes_by_cap[key], wanted)
    return {key: _cap(tried, wanted, slack) for key, tried in minutes_by_cap.items()}


def _next_guess(minutes_by_cap: Mapping[int, float], wanted: float) -> int:
    *earlier, (cap, minutes) = minutes_by_cap.items()
    slope = minutes / cap
    if earlier:
        earlier_cap, earlier_minutes = earlier[-1]
        # Where games seldom reach the cap, or never stop at it, the slope is next to nothing.
        slope = max(slope / 10, (minutes - earlier_minutes) / (cap - earlier_cap))
    return min(_LATEST, max(1, round(cap + (wanted - minutes) / slope)))


def _cap(minutes_by_cap: Mapping[int, float], wanted: float, slack: float) -> Cap:
    best = min(minutes_by_cap, key=lambda cap: (abs(minutes_by_cap[cap] - wanted), cap))
    low = math.ceil(best * (wanted - slack) / minutes_by_cap[best])
    high = math.floor(best * (wanted + slack) / minutes_by_cap[best])
    return Cap(best, low, high) if low <= best <= high else Cap(best, best, best)


def shared_caps(caps: Mapping[int, Cap]) -> dict[int, int]:
    """By the number of players, with as few different numbers as can be, and round ones."""
    chosen: dict[int, int] = {}
    while left := {players: cap for players, cap in caps.items() if players not in chosen}:
        high = min(cap.high for cap in left.values())
        group = {players: cap for players, cap in left.items() if cap.low <= high}
        middle = sum(cap.best for cap in group.values()) / len(group)
        choices = range(max(cap.low for cap in group.values()), high + 1)
        roundest = min(choices, key=lambda rounds: (rounds % 5 > 0, abs(rounds - middle)))
        chosen |= dict.fromkeys(group, roundest)
    return chosen
