"""Turning one rule switch at a time, and judging which of them matter."""

import dataclasses
from typing import NamedTuple

from cardsim._common.messages import Message
from cardsim._design.judging.trials import Trial
from cardsim._design.measuring.lineups import seats_enough
from cardsim._design.measuring.measures import Change, change
from cardsim._game.rules import MAX_HAND_SIZE, changed_switches, meaning, one_switch_away
from cardsim._running.costs import is_capped
from cardsim._running.plan import Plan

COMPARED = {
    "first_seat": Message("design.first_seat_wins", "Win share of the first seat"),
    "last_seat": Message("design.last_seat_wins", "Win share of the last seat"),
    "skill": Message("report.chart_skill", "A skilled player's wins"),
    "tied_rounds": Message("design.tied_rounds", "Tied rounds"),
    "drawn_games": Message("design.drawn_games", "Drawn games"),
    "rounds": Message("design.rounds", "Rounds in a game"),
    "minutes": Message("report.chart_minutes", "Minutes a game"),
}
# A change matters if it is surely this many points of a share, or this part of a length.
NOTABLE_SHARE, NOTABLE_LENGTH = 0.01, 0.05


class TriedSwitch(NamedTuple):
    setting: str  # As NAME=VALUE.
    trial: Trial
    changes: dict[str, Change]
    notable: list[str]  # The changes that matter, the biggest first.
    verdict: str

    @property
    def meaning(self) -> Message:
        name = self.setting.partition("=")[0]
        return meaning(name, getattr(self.trial.plan.rules, name))


def switched_plans(plan: Plan) -> list[Plan]:
    """Every plan that is one switch away, in the same mode, and that can be dealt."""
    rules = plan.rules
    sizes = [size for size in (rules.hand_size - 1, rules.hand_size + 1) if size <= MAX_HAND_SIZE]
    others = [
        *(dataclasses.replace(rules, hand_size=n) for n in sizes if n),
        *one_switch_away(rules),
    ]
    # Without the count at its cap, a capped game has no winner, and nothing to compare.
    plans = [
        dataclasses.replace(plan, rules=r) for r in others if is_capped(r) or not is_capped(rules)
    ]
    return [each for each in plans if seats_enough(each, each.players)]


def judged_switches(base: Trial, trials: list[Trial]) -> list[TriedSwitch]:
    """Those that change the most come first."""
    names = [name for name in COMPARED if name in base.measures]
    among, ranked = len(names) * len(trials), []
    for trial in trials:
        changes = {name: change(base.measures[name], trial.measures[name]) for name in names}
        sizes = {name: _least_and_most(each, among) for name, each in changes.items()}
        notable = sorted((n for n in names if sizes[n][0] > 1), key=lambda n: -sizes[n][0])
        is_small = all(most <= 1 for _, most in sizes.values())
        verdict = "matters" if notable else "hardly matters" if is_small else "unclear"
        (setting,) = changed_switches(trial.plan.rules, base.plan.rules)
        ranked.append((max(sizes.values()), TriedSwitch(setting, trial, changes, notable, verdict)))
    return [switch for _, switch in sorted(ranked, key=lambda pair: pair[0], reverse=True)]


def _least_and_most(found: Change, among: int) -> tuple[float, float]:
    """How small and how big it could be, as a multiple of a change that matters."""
    before = found.before
    step = NOTABLE_LENGTH * before.estimate.value if before.unit == "count" else NOTABLE_SHARE
    _, low, high = found.interval(among)
    step = max(step, before.grain) if before.unit == "count" else step
    return max(0.0, low, -high) / step, max(high, -low) / step
