"""Commands that a designer can copy, to repeat a study or to act on it."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from cardsim._common.text import shell_command
from cardsim._game.rules import MAX_PLAYERS, MIN_PLAYERS, Rules, overrides_between
from cardsim._measure.trials import JUDGE
from cardsim._running.plan import Plan, rule_flags


def deck_stem(plan: Plan) -> str:
    """For the names of files that are about this deck."""
    stem = Path(plan.deck.name).stem if plan.deck_flags else plan.deck.name
    return re.sub(r"[^\w-]", "-", stem).lstrip("-")


def first_stem(plan: Plan) -> str:
    """Without what earlier advice added to it."""
    return re.split("-balanced|-rules", deck_stem(plan))[0] or "deck"


def named_strategies(plan: Plan) -> list[str]:
    """Without the repeats that only fill the last seats."""
    names = plan.names
    while len(names) > 1 and names[-1] == names[-2]:
        names.pop()
    return names


def command(
    verb: str,
    plan: Plan,
    *more: str,
    rules: Mapping[int, Rules] | None = None,
    deck_flags: Sequence[str] | None = None,
) -> str | None:
    """None if the deck or a strategy was made in Python. Defaults are left unsaid.

    `rules`, by the number of players, and `deck_flags` take the place of the plan's own.
    """
    if plan.flags() is None:
        return None
    words = ["cardsim", verb, *(deck_flags or plan.deck_flags or ())]
    if named_strategies(plan) != [JUDGE]:
        words += ["--strategies", ",".join(named_strategies(plan))]
    if rules is None:
        rules = {size: plan.rules_for(size) for size in range(MIN_PLAYERS, MAX_PLAYERS + 1)}
    words += flags_for(plan, rules)
    if plan.seed:
        words += ["--seed", str(plan.seed)]
    return shell_command([*words, *more])


def flags_for(plan: Plan, rules: Mapping[int, Rules]) -> list[str]:
    """Those that turn the deck's house rules into these, which are by the number of players."""
    house = {players: plan.deck._rules_for(players) for players in rules}
    return rule_flags(overrides_between(house, rules).settings)
