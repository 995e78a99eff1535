"""Which games a report needs, and playing them."""

import dataclasses
from dataclasses import dataclass
from typing import NamedTuple

from cardsim._deck_io.random_decks import random_deck
from cardsim._design.effects.job import USUAL_GAMES, checked_tolerance
from cardsim._design.effects.result import CardEffects
from cardsim._design.measuring import lineups
from cardsim._design.measuring.run_totals import play_totals
from cardsim._design.report.evidence.switches import TriedSwitch, judged_switches, switched_plans
from cardsim._design.report.evidence.trials import Order, Trial
from cardsim._game.deck import Deck
from cardsim._game.rules import MAX_PLAYERS, MIN_PLAYERS, with_switches
from cardsim._running.plan import Plan
from cardsim._running.runner import Runner

NEUTRAL_ELEMENTS, NEUTRAL_HIGHEST = 4, 10
# Games for each trial, as a part of the main card run's.
_TRIAL_PART = {"short": 0.15, "full": 0.04}
_SKILL_PART = 0.3
# A full game with n cards takes as long as about this many times n short ones.
_FULL_GAME_COST = 2
_FEWEST_FULL_GAMES = 30


class Pair(NamedTuple):
    """The same table and rules with the designer's deck and with the neutral one."""

    deck: Trial
    neutral: Trial


class CardRun(NamedTuple):
    plan: Plan
    effects: CardEffects


@dataclass(frozen=True)
class Evidence:
    """The dictionaries are by the number of players."""

    plan: Plan
    games: int  # Of the main card run.
    all_games: int
    tolerance: float
    card_runs: list[CardRun]  # The chosen table first.
    tables: dict[int, Pair]
    other_mode: dict[int, Pair]
    switches: dict[int, list[TriedSwitch]]

    @property
    def has_sets(self) -> bool:
        """Whether there are several elements, and cards that share one."""
        return 1 < len(self.plan.deck.elements) < len(self.plan.deck)


def neutral_deck(deck: Deck) -> Deck:
    """It shares only its size and its attributes' names with `deck`, and so none of its faults."""
    drawn = random_deck(
        len(deck),
        elements=min(NEUTRAL_ELEMENTS, len(deck)),
        attributes=len(deck.attributes),
        high=NEUTRAL_HIGHEST,
    )
    return Deck(drawn.cards, deck.attributes, name="neutral deck")


def gather(runner: Runner, plan: Plan, games: int | None, tolerance: float) -> Evidence:
    tolerance = checked_tolerance(tolerance)
    games = lineups.games_for(plan, games, USUAL_GAMES, per_card=True)
    seated = {
        players: lineups.reseated(plan, plan.strategies[:players], players)
        for players in range(MIN_PLAYERS, MAX_PLAYERS + 1)
        if lineups.seats_enough(plan, players)
    }
    second = min(4, max(seated)) if plan.players == MIN_PLAYERS else MIN_PLAYERS
    card_plans = [seated[players] for players in dict.fromkeys([plan.players, second])]

    trial_games = max(lineups.FEWEST_GAMES, round(games * _TRIAL_PART[plan.rules.mode]))
    skill_games = max(lineups.FEWEST_GAMES, round(trial_games * _SKILL_PART))
    if plan.rules.mode == "short":
        other_rules = with_switches(plan.rules, {"mode": "full"})
        other_games = max(_FEWEST_FULL_GAMES, trial_games // (_FULL_GAME_COST * len(plan.deck)))
    else:
        other_rules, other_games = with_switches(plan.rules, {"mode": "short"}), trial_games
    neutral = neutral_deck(plan.deck)

    def with_both_decks(table: Plan, *counts: int) -> list[Order]:
        return [Order(table, *counts), Order(lineups.with_deck(table, neutral), *counts)]

    own = {n: with_both_decks(table, trial_games, skill_games) for n, table in seated.items()}
    other = {
        n: with_both_decks(dataclasses.replace(table, rules=other_rules), other_games)
        for n, table in seated.items()
    }
    # The biggest table is where the rules are under most strain.
    switched = {
        n: [Order(each, trial_games, skill_games) for each in switched_plans(seated[n])]
        for n in dict.fromkeys([plan.players, max(seated)])
    }
    orders = [
        order for group in (own, other, switched) for some in group.values() for order in some
    ]
    all_games = games * len(card_plans) + sum(each.games + each.skill_games for each in orders)
    runner.expect(all_games)

    def played(some: list[Order]) -> list[Trial]:
        return [order.played(runner) for order in some]

    card_runs = [
        CardRun(each, CardEffects(each, play_totals(runner, each, games), tolerance))
        for each in card_plans
    ]
    pairs = {n: Pair(*played(some)) for n, some in own.items()}
    return Evidence(
        plan=plan,
        games=games,
        all_games=all_games,
        tolerance=tolerance,
        card_runs=card_runs,
        tables=pairs,
        other_mode={n: Pair(*played(some)) for n, some in other.items()},
        switches={n: judged_switches(pairs[n].deck, played(some)) for n, some in switched.items()},
    )
