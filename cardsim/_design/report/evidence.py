"""Which games a report needs, and playing them."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from cardsim._common import Option
from cardsim._deck_io import random_deck
from cardsim._document import Check
from cardsim._game import (
    MAX_HAND_SIZE,
    Deck,
    Intent,
    Overrides,
    changed_switches,
    intent_of,
    one_switch_away,
    with_intent,
)
from cardsim._measure import Change, Trial, Trials, changes_between, metrics
from cardsim._requests import ReportRequest
from cardsim._running import Plan, Runner, is_capped

from .. import tables
from ..checks import checks_of
from ..effects.verdicts import DeckVerdicts, judge_cards

_COMPARED = ("first_seat", "last_seat", "skill", "rounds", "minutes", "tied_rounds", "drawn_games")
# A change matters if it is surely this many points of a share, or this part of a length.
NOTABLE_SHARE = 0.01
NOTABLE_LENGTH = 0.05

_NEUTRAL_ELEMENTS = 4
_NEUTRAL_HIGHEST = 10
# A full game with n cards takes as long as about this many times n short ones.
_FULL_GAME_COST = 2
_FEWEST_FULL_GAMES = 30


class TriedSwitch(NamedTuple):
    setting: str  # As NAME=VALUE.
    trial: Trial
    changes: dict[str, Change]

    @property
    def notable(self) -> list[str]:
        """The figures that it surely changes by enough to matter."""
        return [
            name for name, change in self.changes.items() if _size(change) in ("above", "below")
        ]

    @property
    def verdict(self) -> str:
        if self.notable:
            return "matters"
        is_small = all(_size(change) == "within" for change in self.changes.values())
        return "hardly matters" if is_small else "unclear"


def _size(change: Change) -> str:
    step = NOTABLE_LENGTH * change.before.value if change.metric.unit == "count" else NOTABLE_SHARE
    return change.joint_difference.position(-step, step)


def _switched_plans(plan: Plan) -> dict[str, Plan]:
    """By its setting: every plan that is one switch away, in the same mode, and can be dealt."""
    rules = plan.rules
    plans = {}
    largest_hand = min(MAX_HAND_SIZE, len(plan.deck) // plan.players)
    sizes = [
        size for size in (rules.hand_size - 1, rules.hand_size + 1) if 0 < size <= largest_hand
    ]
    others = [replace(rules, hand_size=size) for size in sizes]
    for other in (*others, *one_switch_away(rules)):
        # Without the count at its cap, a capped game has no winner, and nothing to compare.
        if is_capped(other) or not is_capped(rules):
            (setting,) = changed_switches(other, rules)
            plans[setting] = replace(plan, rules=other)
    return plans


class Study(NamedTuple):
    """A report's request, checked. Advice is played just as the next report will play it."""

    plan: Plan
    asked: Intent  # The goals that were given beside the deck.
    players: int | None  # The main table, if one was named.
    games: int | None
    tolerance: float
    edits: int | None

    @property
    def trial_games(self) -> int | None:
        """`games` is for the cards, and the trials of goals are scaled to it."""
        scale = tables.TRIAL_GAMES / tables.CARD_GAMES
        return self.games and max(tables.FEWEST_GAMES, round(scale * self.games))

    def flags(self, is_saved: bool = False) -> list[str]:
        """For this report, or for one on its saved plan, beside those of deck and strategies."""
        study = self._replace(asked=Intent(), edits=None) if is_saved else self
        return [word for option in study._options() for word in option.words] + study.asked.flags()

    def repeated(self) -> str:
        """The command, or else the call, that makes the same report."""
        if line := tables.report_command(self.plan, *self.flags()):
            return line
        options = [Option("strategies", tables.named_strategies(self.plan)), *self._options()]
        given = self.asked.given() | {"seed": self.plan.seed}
        if self.asked.players:  # One number would be the main table.
            given["players"] = tuple(self.asked.players)
        options += (Option(name, value) for name, value in given.items())
        keywords = [option.keyword for option in options]
        if self.plan.overrides != Overrides():
            keywords.append(f"rules=cardsim.{self.plan.rules!r}")
        return f"cardsim.report(deck, {', '.join(keywords)})"

    def _options(self) -> list[Option]:
        """Those that are not at their defaults."""
        return [
            Option(name, getattr(self, name))
            for name in ("players", "games", "tolerance", "edits")
            if getattr(self, name) != getattr(ReportRequest, name)
        ]


class Tables(NamedTuple):
    """The same tables and rules with the designer's deck and with the neutral one."""

    own: Trials
    neutral: Trials


@dataclass(frozen=True)
class Evidence:
    study: Study
    card_runs: list[DeckVerdicts]  # The main table first.
    tables: Tables
    other_mode: Tables  # The full game if the short one was asked for, and the other way round.
    switches: dict[int, list[TriedSwitch]]  # By the number of players.

    @property
    def plan(self) -> Plan:
        return self.study.plan

    @property
    def telling_run(self) -> DeckVerdicts:
        """The first that shows a fault, or else the main one."""
        return next((run for run in self.card_runs if run.faults), self.card_runs[0])

    @property
    def checks(self) -> dict[str, Check]:
        return checks_of(self.plan.deck, self.card_runs, self.tables.own)

    @property
    def undealt(self) -> list[int]:
        """The tables that are wanted, and that the deck is too small for."""
        return [size for size in intent_of(self.plan.deck).tables if size not in self.tables.own]

    @property
    def all_games(self) -> int:
        trials = [run.trial for run in self.card_runs]
        for by_table in (*self.tables, *self.other_mode):
            trials += by_table.values()
        for switches in self.switches.values():
            trials += (switch.trial for switch in switches)
        return sum(trial.all_games for trial in trials)


def neutral_deck(deck: Deck) -> Deck:
    """It shares only its size and its attributes' names with `deck`, and so none of its faults."""
    drawn = random_deck(
        len(deck),
        elements=min(_NEUTRAL_ELEMENTS, len(deck)),
        attributes=len(deck.attributes),
        high=_NEUTRAL_HIGHEST,
    )
    return with_intent(Deck(drawn.cards, deck.attributes, name="neutral deck"), intent_of(deck))


def judged_everywhere(
    runner: Runner, study: Study, plan: Plan
) -> tuple[list[DeckVerdicts], Trials]:
    """The cards, at the main table first, and the play."""
    plans = tables.judged_tables(plan)
    card_runs = [
        judge_cards(runner, table, study.games, study.tolerance, is_main=table is plan)
        for table in plans
    ]
    by_size = {table.players: table for table in sorted(plans, key=lambda table: table.players)}
    return card_runs, tables.play_tables(runner, by_size, study.trial_games)


def gather(runner: Runner, study: Study) -> Evidence:
    card_runs, own = judged_everywhere(runner, study, study.plan)
    neutral_cards = neutral_deck(study.plan.deck)
    twins = {size: tables.with_deck(trial.plan, neutral_cards) for size, trial in own.items()}
    played = Tables(own, tables.play_tables(runner, twins, study.trial_games))
    other_mode = Tables(*(_in_other_mode(runner, study, trials) for trials in played))
    # The biggest table strains the rules most.
    sizes = dict.fromkeys([study.plan.players, max(own)])
    switches = {size: _tried_switches(runner, study, own[size].plan) for size in sizes}
    return Evidence(study, card_runs, played, other_mode, switches)


def _in_other_mode(runner: Runner, study: Study, trials: Trials) -> Trials:
    runs = {}
    for size, trial in trials.items():
        plan = trial.plan
        if plan.rules.mode != study.plan.rules.mode:
            continue
        games = tables.trial_games(plan, study.trial_games)
        if plan.rules.mode == "full":
            rules = replace(plan.rules, mode="short")
        else:
            rules = replace(plan.rules, mode="full", match=1)
            games = max(_FEWEST_FULL_GAMES, games // (_FULL_GAME_COST * len(plan.deck)))
        runs[size] = replace(plan, rules=rules), games
    return tables.play_trials(runner, runs, skill_share=0)


def _tried_switches(runner: Runner, study: Study, plan: Plan) -> list[TriedSwitch]:
    """Those that change the most figures come first. Each is played until its verdict is clear."""
    variants = _switched_plans(plan)
    usual = tables.trial_games(plan, study.trial_games)
    tried: dict[str, TriedSwitch] = {}
    for games in tables.looks(plan, study.trial_games, usual):
        runs = {
            setting: (variant, games)
            for setting, variant in variants.items()
            if setting not in tried or tried[setting].verdict == "unclear"
        }
        if games > usual or not runs:
            break
        figures = metrics.figures_of(tables.play_trials(runner, {0: (plan, games)})[0])
        before = {name: figures[name] for name in _COMPARED if name in figures}
        for setting, trial in tables.play_trials(runner, runs, "endings").items():
            changes = changes_between(before, metrics.figures_of(trial), len(variants))
            tried[setting] = TriedSwitch(setting, trial, changes)
    return sorted(tried.values(), key=lambda switch: -len(switch.notable))
