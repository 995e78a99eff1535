"""Which games a report needs, and playing them."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from cardsim._common.messages import Option
from cardsim._deck_io.intent import Intent, intent_of, with_intent
from cardsim._deck_io.random_decks import random_deck
from cardsim._design.balance.allowed_edits import counted_designs
from cardsim._design.effects.job import USUAL_GAMES
from cardsim._design.effects.result import TOLERANCE, CardEffects
from cardsim._design.judging.commands import command, named_strategies
from cardsim._design.judging.limits import Limit, limits_for
from cardsim._design.judging.trials import Trial, play_trials
from cardsim._design.measuring import lineups
from cardsim._design.measuring.run_totals import play_totals
from cardsim._design.report.evidence.switches import TriedSwitch, judged_switches, switched_plans
from cardsim._game.deck import Deck
from cardsim._game.rules import Overrides, with_switches
from cardsim._running.costs import is_capped
from cardsim._running.plan import Plan
from cardsim._running.runner import Runner

NEUTRAL_ELEMENTS, NEUTRAL_HIGHEST = 4, 10
# Games for each trial, as a part of the main card run's.
_TRIAL_PART, _ENDLESS_TRIAL_PART = 0.15, 0.04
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

    @property
    def games(self) -> int:
        return self.effects._totals.games

    @property
    def cards(self) -> list[dict[str, Any]]:
        """Each against its tier, and without those that are meant to stand out."""
        rows = zip(self.effects._cards, self.effects._as_intended(self.effects._cards), strict=True)
        counted = counted_designs(self.plan.deck)
        return [
            its | {"own_effect": row["effect"]} for n, (row, its) in enumerate(rows) if counted[n]
        ]

    @property
    def elements(self) -> list[dict[str, Any]]:
        return self.effects._as_intended(self.effects._elements)

    @property
    def faults(self) -> int:
        """How many cards, elements and tiers are surely out of place."""
        rows = self.cards + self.elements * has_sets(self.plan.deck)
        wrong = sum(tier["order"] == "wrong" for tier in self.effects._tiers)
        # Without a winner every effect is nought, which says nothing about a card.
        return (
            wrong + sum(row["verdict"] in ("strong", "weak") for row in rows)
            if self.effects._fair
            else 0
        )


@dataclass(frozen=True)
class Request:
    """What was asked for. Advice is played just as the next report will play it."""

    plan: Plan
    goals: Intent  # Those that were given beside the deck.
    players: int | None  # The main table, if one was named.
    games: int | None
    tolerance: float

    @property
    def limits(self) -> list[Limit]:
        return limits_for(intent_of(self.plan.deck))

    def trial_games(self, table: Plan) -> int:
        is_endless = table.rules.mode == "full" and not is_capped(table.rules)
        games = lineups.games_for(table, self.games, USUAL_GAMES, per_card=True)
        part = _ENDLESS_TRIAL_PART if is_endless else _TRIAL_PART
        return max(lineups.FEWEST_GAMES, round(part * games))

    def trials(self, runner: Runner, tables: Mapping[int, Plan]) -> dict[int, Trial]:
        runs = [(each, self.trial_games(each)) for each in tables.values()]
        return dict(zip(tables, play_trials(runner, runs), strict=True))

    def card_run(self, runner: Runner, table: Plan) -> CardRun:
        games = lineups.games_to_judge_cards(table, self.games, USUAL_GAMES)
        runner.expect(games)
        return CardRun(table, CardEffects(table, play_totals(runner, table, games), self.tolerance))

    def flags(self) -> list[str]:
        """For another report, beside those of its deck, rules and strategies."""
        usual = {"players": None, "games": None, "tolerance": TOLERANCE}
        given = [Option(name, its) for name in usual if (its := vars(self)[name]) != usual[name]]
        return [*(word for each in given for word in each.words), *self.goals.flags()]

    def repeated(self) -> str:
        """The command, or else the call, that makes the same report."""
        plan, goals = self.plan, self.goals.given()
        if self.goals.players:
            goals["players"] = tuple(self.goals.players)
        given = {"strategies": named_strategies(plan), "players": self.players, **goals}
        given |= {"games": self.games, "tolerance": self.tolerance, "seed": plan.seed}
        keywords = ", ".join(Option(*each).keyword for each in given.items() if each[1] is not None)
        rules = f", rules=cardsim.{plan.rules!r}" * (plan.overrides != Overrides())
        return command("report", plan, *self.flags()) or f"cardsim.report(deck, {keywords}{rules})"


@dataclass(frozen=True)
class Evidence:
    """The dictionaries are by the number of players."""

    request: Request
    card_runs: list[CardRun]  # The chosen table first.
    tables: dict[int, Pair]
    other_mode: dict[int, Pair]
    switches: dict[int, list[TriedSwitch]]

    @property
    def plan(self) -> Plan:
        return self.request.plan

    @property
    def telling_run(self) -> CardRun:
        """The first that shows a fault, or else the main one."""
        return next((each for each in self.card_runs if each.faults), self.card_runs[0])

    @property
    def trials(self) -> dict[int, Trial]:
        return {players: pair.deck for players, pair in self.tables.items()}

    @property
    def undealt(self) -> list[int]:
        """The tables that are wanted, and that the deck is too small for."""
        return [n for n in intent_of(self.plan.deck).tables if n not in self.tables]

    @property
    def all_games(self) -> int:
        trials = [each for its in (self.tables, self.other_mode) for n in its for each in its[n]]
        trials += [each.trial for its in self.switches.values() for each in its]
        return sum(each.games for each in trials) + sum(each.games for each in self.card_runs)


def has_sets(deck: Deck) -> bool:
    """Whether there are several elements, and cards that share one."""
    return 1 < len(deck.elements) < len(deck)


def neutral_deck(deck: Deck) -> Deck:
    """It shares only its size and its attributes' names with `deck`, and so none of its faults."""
    drawn = random_deck(
        len(deck),
        elements=min(NEUTRAL_ELEMENTS, len(deck)),
        attributes=len(deck.attributes),
        high=NEUTRAL_HIGHEST,
    )
    return with_intent(Deck(drawn.cards, deck.attributes, name="neutral deck"), intent_of(deck))


def gather(runner: Runner, request: Request) -> Evidence:
    plan, neutral = request.plan, neutral_deck(request.plan.deck)
    seated = {
        players: lineups.reseated(plan, plan.strategies[:players], players)
        for players in sorted({plan.players, *lineups.tables_meant(plan)})
        if lineups.seats_enough(plan, players)
    }
    second = min(seated, key=lambda n: abs(n - (4 if plan.players == min(seated) else 0)))
    card_runs = [request.card_run(runner, seated[n]) for n in dict.fromkeys([plan.players, second])]

    def pairs(tables: dict[int, tuple[Plan, int]], with_skill: bool = True) -> dict[int, Pair]:
        others = [(lineups.with_deck(table, neutral), games) for table, games in tables.values()]
        sides = (play_trials(runner, each, with_skill) for each in ([*tables.values()], others))
        return {players: Pair(*its) for players, *its in zip(tables, *sides, strict=True)}

    games = {players: request.trial_games(table) for players, table in seated.items()}
    own = pairs({players: (table, games[players]) for players, table in seated.items()})
    other = {
        players: _in_other_mode(table, games[players])
        for players, table in seated.items()
        if table.rules.mode == plan.rules.mode
    }
    # The biggest table is where the rules are under most strain.
    switches = {
        n: judged_switches(own[n].deck, play_trials(runner, runs))
        for n in dict.fromkeys([plan.players, max(seated)])
        for runs in [[(each, games[n]) for each in switched_plans(seated[n])]]
    }
    return Evidence(request, card_runs, own, pairs(other, with_skill=False), switches)


def _in_other_mode(table: Plan, games: int) -> tuple[Plan, int]:
    mode = "full" if table.rules.mode == "short" else "short"
    if mode == "full":
        games = max(_FEWEST_FULL_GAMES, games // (_FULL_GAME_COST * len(table.deck)))
    return dataclasses.replace(table, rules=with_switches(table.rules, {"mode": mode})), games
