"""Turning one rule switch at a time, and judging which of them matter."""

import dataclasses
from typing import NamedTuple, get_args

from cardsim._design.measures import Change, change
from cardsim._design.tables import seats_enough
from cardsim._report.trials import Trial
from cardsim._rules import MAX_HAND_SIZE, Rules, changed_switches, with_switches
from cardsim._running.plan import Plan

COMPARED = {
    "first_seat": "First seat's wins",
    "last_seat": "Last seat's wins",
    "skill": "Skilled player's wins",
    "tied_rounds": "Tied rounds",
    "drawn_games": "Drawn games",
    "rounds": "Rounds",
    "minutes": "Minutes",
}
# A change matters if it is surely this many points of a share, or this part of a length.
NOTABLE_SHARE, NOTABLE_LENGTH = 0.01, 0.05
MEANINGS = {
    "concede=any-time": "a player may fold even when able to lay",
    "concede=when-unable": "a player may fold only when unable to lay",
    "laps=one": "each player moves once a round",
    "laps=many": "play goes round until everyone passes",
    "tie_penalty=die": "a tie-break card of another element costs the number rolled",
    "tie_penalty=card": "a tie-break card of another element costs its value",
    "last_round=full-hand": "only players with a full hand play the last round",
    "last_round=drew": "everyone who drew a card plays the last round",
    "ending=hands": "hands are played out after the stock is empty",
    "ending=stock": "the short game ends with the stock",
    "count_hands=true": "cards in hand count toward the score",
    "count_hands=false": "only the pile counts toward the score",
    **{f"hand_size={size}": f"hands of {size}" for size in range(1, MAX_HAND_SIZE + 1)},
}


class Switch(NamedTuple):
    setting: str  # As NAME=VALUE.
    trial: Trial
    changes: dict[str, Change]
    notable: list[str]  # The changes that matter, the biggest first.
    verdict: str


def switched_plans(plan: Plan) -> list[Plan]:
    """Every plan that is one switch away, in the same mode, and that can be dealt."""
    rules = plan.rules
    sizes = [size for size in (rules.hand_size - 1, rules.hand_size + 1) if size <= MAX_HAND_SIZE]
    turns: list[tuple[str, object]] = [("hand_size", size) for size in sizes if size]
    for switch in dataclasses.fields(Rules):
        choices = (False, True) if switch.type is bool else get_args(switch.type)
        turns += [(switch.name, each) for each in choices if each != getattr(rules, switch.name)]
    skipped = {"mode"}
    if rules.mode == "full":
        skipped.add("count_hands")
    if rules.ending == "hands":
        skipped.add("last_round")
    plans = [
        dataclasses.replace(plan, rules=with_switches(rules, {name: value}))
        for name, value in turns
        if name not in skipped
    ]
    return [each for each in plans if seats_enough(each, each.players)]


def judged_switches(base: Trial, trials: list[Trial]) -> list[Switch]:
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
        ranked.append((max(sizes.values()), Switch(setting, trial, changes, notable, verdict)))
    return [switch for _, switch in sorted(ranked, key=lambda pair: pair[0], reverse=True)]


def _least_and_most(found: Change, among: int) -> tuple[float, float]:
    """How small and how big it could be, as a multiple of a change that matters."""
    before = found.before
    step = NOTABLE_LENGTH * before.estimate.value if before.unit == "count" else NOTABLE_SHARE
    _, low, high = found.interval(among)
    step = max(step, before.grain) if before.unit == "count" else step
    return max(0.0, low, -high) / step, max(high, -low) / step
