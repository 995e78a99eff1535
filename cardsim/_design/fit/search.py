"""Trying switches together at each table, and putting the best into whole sets of rules."""

import dataclasses
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from cardsim._deck_io.intent import Span, intent_of
from cardsim._design.fit.caps import Cap, caps_for, shared_caps
from cardsim._design.judging.limits import DURATION, Limit
from cardsim._design.judging.trials import Trial, play_trials
from cardsim._design.measuring import lineups
from cardsim._game.rules import MAX_HAND_SIZE, Rules, one_switch_away, with_switches
from cardsim._running.costs import is_capped
from cardsim._running.plan import Plan
from cardsim._running.runner import Runner

# Switches to set over a table's own rules.
Changes = frozenset[tuple[str, Any]]
# The full game, stopped at whichever round gives the length that is wanted.
_CAPPED: Changes = frozenset({("mode", "full"), ("at_cap", "count")})
_SHORT: Changes = frozenset({("mode", "short")})
# Leave to fold at any time only flatters skill, by giving random play one more way to lose.
_NOT_TRIED = {"at_cap", "concede"}
SMALLEST_HAND = 2
_DEEPEST, _BEAM, _COMBINED, _POOLED = 4, 2, 4, 3
# Prices, in rule changes: of a goal or a usual limit that is missed at one table, of each card
# by which hands change, and of a table that differs.
_FOR_GOAL, _FOR_LIMIT, _FOR_CARD, _FOR_EXCEPTION = 100, 2, 0.25, 0.5


class _Prices(NamedTuple):
    goals: float
    usual: float


class Candidate(NamedTuple):
    rules: dict[int, Rules]  # By the number of players.
    changes: dict[int, Changes]
    missed: float  # What the goals that it seems to miss cost.
    faults: float  # The same, for the usual limits.
    complexity: float

    def adds_to(self, other: "Candidate") -> bool:
        return all(other.changes[players] <= its for players, its in self.changes.items())


def price(trial: Trial, limits: Iterable[Limit]) -> float:
    """It rises as a figure nears its limit, so that a search is led the right way."""
    total = 0.0
    for limit in limits:
        value, _, high = limit.excess(limit.figure(trial))
        if value > 0:
            miss = 1 + math.log1p(value / limit.bound)
        else:
            miss = 0.5 * high / (high - value) if 0 < high < math.inf else 0
        total += miss * (_FOR_GOAL if limit.is_goal else _FOR_LIMIT)
    return total


class RuleSearch:
    def __init__(
        self,
        runner: Runner,
        plan: Plan,
        rules: Mapping[int, Rules],
        limits: Sequence[Limit],
        games: int,
    ) -> None:
        """`rules` are those to start from. `games` is for each trial of an ordinary short game."""
        self._runner, self._plan = runner, lineups.on_other_deals(plan)
        self._rules, self._games = rules, games
        self._goals = [each for each in limits if each.is_goal]
        self._usual = [each for each in limits if not each.is_goal]
        self._minutes = intent_of(plan.deck).minutes
        self._prices: dict[int, dict[Changes, _Prices]] = {n: {} for n in rules}
        self._caps: dict[tuple[int, Changes], Cap] = {}

    def candidates(self, depth: int = _DEEPEST) -> list[Candidate]:
        """The most promising first. Nothing, if some table cannot be dealt."""
        for players in self._rules:
            self._explore(players, depth)
        if not all(self._prices.values()):
            return []
        pool = dict.fromkeys(each for n in self._rules for each in self._ranked(n)[:_POOLED])
        for players in self._rules:
            self._try(players, pool)
        choices = [dict.fromkeys(self._rules, each) for each in pool]
        choices += [{n: self._ranked(n, each)[0] for n in self._rules} for each in pool]
        found = [
            self._candidate(each)
            for number, each in enumerate(choices)
            if each not in choices[:number] and all(each[n] in self._prices[n] for n in each)
        ]
        return sorted(found, key=lambda each: each.missed + each.faults + each.complexity)

    def _explore(self, players: int, depth: int) -> None:
        prices, beam = self._prices[players], [Changes()]
        self._try(players, beam)
        idle: set[Changes] = set()
        for number in range(depth):
            steps = ((old, step) for old in beam for step in self._steps(players, old))
            level = dict.fromkeys(old | step for old, step in steps if step not in idle)
            self._try(players, level)
            if number == 0:
                # Only the switches that do best alone are tried together.
                tried = [each for each in level if each in prices]
                by_goals = sorted(tried, key=lambda each: sum(prices[each]))
                by_usual = sorted(tried, key=lambda each: prices[each].usual)
                idle = {*by_goals[_COMBINED:]} & {*by_usual[_COMBINED:]}
            beam = [each for each in self._ranked(players) if each in level][:_BEAM]
            if not beam:
                return
            best = self._ranked(players)[0]
            # One more switch must be able to save more than it costs.
            lead = min(self._cost(players, each) for each in beam) - self._cost(players, best)
            if lead > 1 or (prices[best].goals < 1 and prices[best].usual < _FOR_LIMIT / 2):
                return

    def _steps(self, players: int, changes: Changes) -> list[Changes]:
        rules, taken = self._changed(players, changes), dict(changes)
        others = [
            *one_switch_away(rules),
            *(
                dataclasses.replace(rules, hand_size=n)
                for n in range(SMALLEST_HAND, MAX_HAND_SIZE + 1)
            ),
        ]
        steps = [Changes(vars(each).items() - vars(rules).items()) for each in others]
        steps = [each for each in steps if not _NOT_TRIED & dict(each).keys()]
        if rules.mode == "full":
            steps += [_SHORT, _CAPPED]
        elif self._minutes:
            steps += [_CAPPED]
        return [each for each in steps if each and not taken.keys() & dict(each)]

    def _changed(self, players: int, changes: Changes) -> Rules:
        return with_switches(self._rules[players], dict(changes))

    def _try(self, players: int, wanted: Iterable[Changes]) -> None:
        plans = {
            each: lineups.with_rules(self._plan, players, rules)
            for each in wanted
            for rules in [self._changed(players, each)]
            if each not in self._prices[players]
            and players * rules.hand_size <= len(self._plan.deck)
            # A game that is played to its end is too slow to search, and a cap does as well.
            and (not each or rules.mode == "short" or is_capped(rules))
        }
        capped = [each for each in plans if each >= _CAPPED]
        minutes = self._minutes or Span(0, DURATION.bound)
        caps = caps_for(self._runner, [plans[each] for each in capped], minutes, self._games)
        for each, cap in zip(capped, caps, strict=True):
            self._caps[players, each] = cap
            rules = dataclasses.replace(plans[each].rules, max_rounds=cap.best)
            plans[each] = dataclasses.replace(plans[each], rules=rules)
        tables = [(plan, lineups.games_for(plan, None, self._games)) for plan in plans.values()]
        for each, trial in zip(plans, play_trials(self._runner, tables), strict=True):
            prices = price(trial, self._goals), price(trial, self._usual)
            self._prices[players][each] = _Prices(*prices)

    def _cost(self, players: int, changes: Changes, common: Changes = frozenset()) -> float:
        """Where the other tables have the `common` changes."""
        own = self._complexity({players: changes ^ common}) + _FOR_EXCEPTION * (changes != common)
        return sum(self._prices[players][changes]) + own

    def _ranked(self, players: int, common: Changes = frozenset()) -> list[Changes]:
        return sorted(self._prices[players], key=lambda each: self._cost(players, each, common))

    def _complexity(self, choice: Mapping[int, Changes]) -> float:
        switches = {each for its in choice.values() for each in its if each[0] != "at_cap"}
        cards = max(
            (
                abs(value - self._rules[players].hand_size)
                for players, its in choice.items()
                for name, value in its
                if name == "hand_size"
            ),
            default=0,
        )
        return len(switches) + _FOR_CARD * cards + _FOR_EXCEPTION * (len({*choice.values()}) - 1)

    def _candidate(self, choice: dict[int, Changes]) -> Candidate:
        rules = {players: self._changed(players, its) for players, its in choice.items()}
        caps = {each[0]: self._caps[each] for each in choice.items() if each in self._caps}
        for players, rounds in shared_caps(caps).items():
            rules[players] = dataclasses.replace(rules[players], max_rounds=rounds)
        prices = [self._prices[players][its] for players, its in choice.items()]
        goals, usual = map(sum, zip(*prices, strict=True))
        return Candidate(rules, choice, goals, usual, self._complexity(choice))
