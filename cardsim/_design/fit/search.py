"""Trying rules on deals of the search's own: one game for every table, and a match for each."""

import itertools
import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from cardsim._game import (
    LONGEST_MATCH,
    Rules,
    changed_switches,
    games_in_match,
    intent_of,
    one_game,
    one_switch_away,
)
from cardsim._measure import MINUTES, NOBODY_WAITS, Goal, Trial
from cardsim._running import Plan, Runner

from .. import tables

SMALLEST_HAND = 4  # Smaller hands leave little to choose, and are never advised.
_HANDS = range(SMALLEST_HAND, 7)
_MOST_DEALT = 0.6  # Of the deck, for larger hands to be advised. The rest is the stock.
# Prices, in switches: of a goal or a usual limit that is missed at one table, of playing a match,
# and of each further length of match. A change back to the printed rule is a little cheaper.
FOR_GOAL = 100
FOR_LIMIT = 2
_FOR_MATCH = 0.5
_FOR_ANOTHER_LENGTH = 0.1
_FOR_PRINTED = 0.75
_FOR_CARD = 0.25
# A part of the length, and its price.
_TIGHT = 0.03
_FOR_TIGHT = 0.4
_BEAM = 2  # So many of the best games get a second switch.
_LENGTHS_TRIED = 2
_VAGUE = 3  # An interval this many times as wide as a limit says nothing about it.
_TIMING_GAMES = 2000


class Candidate(NamedTuple):
    plan: Plan  # With the deck that it was tried on.
    rules: dict[int, Rules]  # By the number of players.
    price: float  # Of what its games miss.
    complexity: float

    @property
    def cost(self) -> float:
        return self.price + self.complexity


def price_of(trial: Trial) -> float:
    goals = tables.goals_of(trial.plan)
    return sum((FOR_GOAL if goal.is_own else FOR_LIMIT) * shortfall(goal, trial) for goal in goals)


def shortfall(goal: Goal, trial: Trial) -> float:
    """Over 1 for a miss. It rises as a figure nears its limit, so a search is led the right way."""
    excess = goal.excess(trial)
    is_vague = not excess.high - excess.low < _VAGUE * goal.nearest_end(trial)
    if is_vague and excess.low <= 0:
        return 0  # Or chance in a few games would outweigh the misses that are sure.
    if excess.low > 0:
        return 1 + math.log1p(excess.value / goal.nearest_end(trial))
    return max(0, excess.high / (excess.high - excess.low or 1)) ** 2


def nearby_games(game: Rules) -> list[Rules]:
    """Those that are one switch away, and that we would advise."""
    hands = [replace(game, hand_size=size) for size in _HANDS]
    # Leave to fold at any time only flatters skill, by giving random play one more way to lose.
    others = [other for other in one_switch_away(game) if other.concede == game.concede]
    return [other for other in hands + others if other != game and other.at_cap == game.at_cap]


def _is_too_short(candidate: Candidate) -> bool:
    """Whether even the longest match is, at every table."""
    matches = {rules.match for rules in candidate.rules.values()}
    return matches == {LONGEST_MATCH} and candidate.price >= FOR_GOAL


class RuleSearch:
    """`games` is for each trial of an ordinary short game."""

    def __init__(self, runner: Runner, plan: Plan, sizes: Sequence[int], games: int) -> None:
        self._runner = runner
        self.plan = plan
        self._games = games
        self.own_rules = {players: plan.rules_for(players) for players in sizes}
        self._minutes = intent_of(plan.deck).minutes
        self._tried: dict[Rules, Candidate | None] = {}  # By the single game.

    def plainest(self) -> list[Candidate]:
        """The designer's own short game and the printed one, alone or as a match."""
        own = tables.short_rules(next(iter(self.own_rules.values())))
        # A small hand that was only for some tables is not asked for at the others.
        largest_hand = max(rules.hand_size for rules in self.own_rules.values())
        return self._try([replace(own, hand_size=largest_hand), Rules()])

    def widest(self) -> list[Candidate]:
        """With one switch more, and then the best of those with the switches of the others."""
        self.plainest()
        first = next(iter(self._tried))
        most = max(first.hand_size, _MOST_DEALT * len(self.plan.deck) / max(self.own_rules))
        switched = self._try(game for game in nearby_games(first) if game.hand_size <= most)
        if self._minutes and switched and _is_too_short(switched[0]):
            self._try([replace(first, mode="full")])
        for better, other in itertools.combinations(switched[: _BEAM + 1], 2):
            games = [one_game(next(iter(side.rules.values()))) for side in (better, other)]
            changes = dict(vars(games[1]).items() - vars(first).items())
            if better.price >= FOR_LIMIT:
                self._try([replace(games[0], **changes)])
        return self._try(self._tried)

    def _try(self, games: Iterable[Rules]) -> list[Candidate]:
        """Those that can be advised, the best first."""
        games = list(dict.fromkeys(games))
        for game in games:
            if game not in self._tried:
                can_deal = max(self.own_rules) * game.hand_size <= len(self.plan.deck)
                self._tried[game] = self._best_matches(game) if can_deal else None
        found = [candidate for game in games if (candidate := self._tried[game])]
        return sorted(found, key=lambda candidate: candidate.cost)

    def _best_matches(self, game: Rules) -> Candidate | None:
        plans = {
            (players, length): self._table(players, replace(game, match=length))
            for players, lengths in self._lengths(game).items()
            for length in lengths
        }
        runs = {
            key: (plan, tables.games_for(plan, None, self._games)) for key, plan in plans.items()
        }
        trials = tables.play_trials(self._runner, runs)
        if any(NOBODY_WAITS.verdict(trial) == "missed" for trial in trials.values()):
            return None
        prices = {key: price_of(trial) for key, trial in trials.items()}

        def candidate(lengths: Sequence[tuple[int, int]]) -> Candidate:
            is_one_each = len(lengths) > 1 and all(players == length for players, length in lengths)
            rules = {
                players: replace(game, match="players" if is_one_each else length)
                for players, length in lengths
            }
            price = sum(prices[key] for key in lengths)
            tight = sum(self._is_tight(trials[key]) for key in lengths)
            return Candidate(self.plan, rules, price, self._complexity(rules) + _FOR_TIGHT * tight)

        by_table = [[key for key in prices if key[0] == players] for players in self.own_rules]
        return min(map(candidate, itertools.product(*by_table)), key=lambda tried: tried.cost)

    def _is_tight(self, trial: Trial) -> bool:
        """Whether its length is so near an end of the goal that a few edits could take it past."""
        minutes = MINUTES.of(trial).value
        return any(abs(minutes - end) < _TIGHT * end for end in self._minutes or ())

    def _lengths(self, game: Rules) -> dict[int, list[int]]:
        """By the number of players: the lengths of match that are worth trying."""
        own = {players: games_in_match(rules, players) for players, rules in self.own_rules.items()}
        if game.mode == "full":
            return {players: [1] for players in own}
        if not self._minutes:  # Seats are fairest when everyone leads once.
            return {players: [*dict.fromkeys([own[players], 1, players])] for players in own}
        runs = {players: (self._table(players, game), _TIMING_GAMES) for players in own}
        low, high = self._minutes
        lengths = {}
        for players, trial in tables.play_trials(self._runner, runs, "endings", 0).items():
            minutes = MINUTES.of(trial).value
            by_nearness = sorted(
                range(1, LONGEST_MATCH + 1),
                key=lambda length: abs(length * minutes - (low + high) / 2),
            )
            fitting = [length for length in by_nearness if low <= length * minutes <= high]
            natural = [length for length in fitting if length in (1, own[players], players)]
            lengths[players] = [*dict.fromkeys(fitting[:_LENGTHS_TRIED] + natural)] or by_nearness[
                :1
            ]
        return lengths

    def _table(self, players: int, rules: Rules) -> Plan:
        return tables.with_rules(tables.on_other_deals(self.plan), players, rules)

    def _complexity(self, rules: dict[int, Rules]) -> float:
        changes = set[str]()
        cards = 0
        for players, own in self.own_rules.items():
            changes.update(changed_switches(one_game(rules[players]), one_game(own)))
            cards = max(cards, abs(rules[players].hand_size - own.hand_size) - 1)
        # A round limit goes with the full game, and is no further change.
        changes = {change for change in changes if not change.startswith(("at_cap", "max_rounds"))}
        not_printed = changes.intersection(changed_switches(next(iter(rules.values()))))
        switches = len(not_printed) + _FOR_PRINTED * len(changes - not_printed) + _FOR_CARD * cards
        if all(rules[players].match == own.match for players, own in self.own_rules.items()):
            return switches
        lengths = {table.match for table in rules.values()}
        return switches + _FOR_MATCH + _FOR_ANOTHER_LENGTH * (len(lengths) - 1)
