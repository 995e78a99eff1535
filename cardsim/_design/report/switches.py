"""Turning one rule switch at a time, and judging which of them matter."""

import dataclasses
from collections.abc import Mapping
from typing import NamedTuple

from cardsim._common.messages import Message
from cardsim._game.rules import MAX_HAND_SIZE, changed_switches, meaning, one_switch_away
from cardsim._measure import metrics
from cardsim._measure.changes import Change, changes_between
from cardsim._measure.trials import Trial
from cardsim._running.costs import is_capped
from cardsim._running.plan import Plan

_COMPARED = ("first_seat", "last_seat", "skill", "tied_rounds", "drawn_games", "rounds", "minutes")
# A change matters if it is surely this many points of a share, or this part of a length.
NOTABLE_SHARE, NOTABLE_LENGTH = 0.01, 0.05


class TriedSwitch(NamedTuple):
    setting: str  # As NAME=VALUE.
    trial: Trial
    changes: dict[str, Change]

    @property
    def meaning(self) -> Message:
        name = self.setting.partition("=")[0]
        return meaning(name, getattr(self.trial.plan.rules, name))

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


def switched_plans(plan: Plan) -> dict[str, Plan]:
    """By its setting: every plan that is one switch away, in the same mode, and can be dealt."""
    rules, plans = plan.rules, {}
    largest_hand = min(MAX_HAND_SIZE, len(plan.deck) // plan.players)
    sizes = [
        size for size in (rules.hand_size - 1, rules.hand_size + 1) if 0 < size <= largest_hand
    ]
    others = [dataclasses.replace(rules, hand_size=size) for size in sizes]
    for other in (*others, *one_switch_away(rules)):
        # Without the count at its cap, a capped game has no winner, and nothing to compare.
        if is_capped(other) or not is_capped(rules):
            (setting,) = changed_switches(other, rules)
            plans[setting] = dataclasses.replace(plan, rules=other)
    return plans


def judged_switches(base: Trial, trials: Mapping[str, Trial]) -> list[TriedSwitch]:
    """Those that change the most figures come first."""
    before = {
        name: figure for name, figure in metrics.figures_of(base).items() if name in _COMPARED
    }
    switches = [
        TriedSwitch(setting, trial, changes_between(before, metrics.figures_of(trial), len(trials)))
        for setting, trial in trials.items()
    ]
    return sorted(switches, key=lambda switch: -len(switch.notable))
