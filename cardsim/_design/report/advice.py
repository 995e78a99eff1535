"""A report's one plan: the deck's size, then the rules, then edits made under those rules.

The rules are the first option of `fit`, and the edits are those of `balance`.
"""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from cardsim._common import InputError, Message, free_path, sentences
from cardsim._deck_io import save_description
from cardsim._deck_io.editing import edited_copy
from cardsim._document import Block, Bullets, Check, Document
from cardsim._game import Deck, Intent, Span, apply_edits, with_intent
from cardsim._measure import TIED_ROUNDS, Goal, Trial, Trials
from cardsim._running import Plan, Runner

from .. import tables
from ..balance.job import balanced
from ..balance.result import Balance, ChosenEdit, edit_blocks, edit_count
from ..checks import checks_of
from ..fit.options import Option, find_options
from ..phrases import about_match, describe_move, describe_rule_changes
from .evidence import Evidence, judged_everywhere

Kind = Literal["size", "rules", "edits"]
_HELPS = 0.5  # Of a figure's excess: what a step must take away, to be said to help it.


class Step(NamedTuple):
    number: int
    title: Message
    summary: Message
    blocks: Document  # All that there is to do.


class Help(NamedTuple):
    """What the plan does for one finding."""

    step: Step
    gain: Message | None = None


@dataclass
class Advice:
    evidence: Evidence
    option: Option
    balance: Balance | None
    why_no_edits: Message | None
    checks: dict[str, Check]  # These two are after the whole plan.
    trials: Trials

    @property
    def edits(self) -> list[ChosenEdit]:
        return self.balance._edits if self.balance else []

    @functools.cached_property
    def steps(self) -> dict[Kind, Step]:
        """In the order in which they are taken."""
        steps: dict[Kind, Step] = {}

        def add(kind: Kind, title: Message, summary: Message, *blocks: Block) -> None:
            steps[kind] = Step(len(steps) + 1, title, summary, list(blocks))

        if copies := [edit for edit in self.edits if edit.reason.code == "balance.for_size"]:
            title = Message("Change the deck's size.")
            resize = self.option.resize
            add("size", title, resize, resize, *edit_blocks(copies))
        if changes := describe_rule_changes(self.option.rules_now, self.option.rules):
            title = Message("Change the rules.")
            add(
                "rules",
                title,
                sentences(title, *changes),
                Bullets(changes),
                about_match(self.option.rules),
            )
        if self.balance and (edits := self.edits[len(copies) :]):
            title = edit_count(edits)
            spread = self.balance._spread()
            add("edits", title, title, *edit_blocks(edits), spread)
        return steps

    def by_step(self, *kinds: Kind, gain: Message | None = None) -> Help | None:
        """The first of these steps that the plan has."""
        return next((Help(self.steps[kind], gain) for kind in kinds if kind in self.steps), None)

    def for_goal(self, goal: Goal, sizes: Sequence[int]) -> Help | None:
        """If the plan helps at one of these tables."""
        for size in sizes:
            before = self.evidence.tables.own[size]
            ruled = self.option.trials.get(size)
            after = self.trials.get(size)
            if after and _helps(goal, before, after):
                # Ties come from the cards' values far more than from the rules.
                if goal.metric is not TIED_ROUNDS and ruled and _helps(goal, before, ruled):
                    gain = describe_move(goal, before, ruled)
                    return self.by_step("rules", "size", "edits", gain=gain)
                gain = describe_move(goal, before, after)
                return self.by_step("edits", "rules", "size", gain=gain)
        return None

    def commands(self, description: Path | None) -> tuple[str | None, str | None]:
        """To carry out the plan, and to make the next report. None for a deck from Python."""
        study = self.evidence.study
        plan = self.evidence.plan
        stem = tables.first_stem(plan)
        suffix = edited_copy.sheet_suffix(plan.deck)
        path = str(description or free_path(f"{stem}-balanced", ".toml", suffix))
        return (
            tables.report_command(plan, *study.flags(), "--apply", path),
            tables.report_command(
                plan, *study.flags(is_saved=True), rules={}, deck_flags=["--deck", path]
            ),
        )

    def write(self, path: Path) -> list[Message]:
        """A description with the rules and all that the designer said, and the edited cards."""
        deck = self.option.ruled(self.evidence.plan.deck)
        if self.edits or not deck._history.follows_file:
            return edited_copy.write_edited(deck, [chosen.edit for chosen in self.edits], path)
        save_description(deck._origin.path, deck._origin.choices, deck, path)
        return []


def _helps(goal: Goal, before: Trial, after: Trial) -> bool:
    old = goal.excess(before)
    new = goal.excess(after)
    return new.high < old.value and new.value <= min(old.low, (1 - _HELPS) * old.value)


def _best_rules(runner: Runner, evidence: Evidence) -> tuple[Option, Message | None]:
    """With the reason, if the deck cannot have the size that is wanted."""
    plan = evidence.plan
    games = evidence.study.trial_games
    obstacle = None
    its_size = Intent(cards=Span(len(plan.deck), len(plan.deck)))
    for deck in (plan.deck, with_intent(plan.deck, its_size)):
        try:
            option = next(find_options(runner, tables.with_deck(plan, deck), games))
            return option._replace(plan=plan), obstacle
        except InputError as problem:
            obstacle = obstacle or problem.message
    # No rules could seat them all, and a finding says how many cards would.
    return Option(plan, evidence.tables.own, 0), None


def find_advice(runner: Runner, evidence: Evidence) -> Advice:
    study = evidence.study
    plan = evidence.plan
    option, refusal = _best_rules(runner, evidence)

    def seated(deck: Deck) -> Plan:
        return tables.table_plan(plan.strategies, plan.players, deck, None, plan.seed)

    deck = option.ruled(plan.deck)
    balance = None
    try:
        sized = seated(with_intent(deck, option.new_size))
        is_named = study.players is not None
        balance = balanced(runner, sized, is_named, study.edits, study.games, study.tolerance)
        deck = apply_edits(deck, [chosen.edit for chosen in balance._edits])
        refusal = refusal or balance._refusal
    except InputError as problem:
        refusal = Message("No edit could be tried. {reason}", reason=problem.message)
    runner.stage = "checking"
    card_runs, trials = judged_everywhere(runner, study, seated(deck))
    checks = checks_of(card_runs[0].deck, card_runs, trials)
    return Advice(evidence, option, balance, refusal, checks, trials)
