"""The seconds that a turn takes, from real games that the designer timed."""

import dataclasses

from cardsim._common import input_error
from cardsim._game import intent_of, one_game, timed_game, with_intent
from cardsim._running import Keep, Plan, Table, make_plan

from .trials import JUDGE

_GAMES = 2000
# The seconds a turn that a description may hold.
_QUICKEST = 0.1
_SLOWEST = 3600


def with_pace(plan: Plan, by_house_rules: bool = False) -> Plan:
    """Each timed game is taken to be a single one, by the plan's rules or else the deck's own."""
    intent = intent_of(plan.deck)
    if intent.seconds_per_turn or not intent.timed:
        return plan
    minutes = turns = 0.0
    for players, length in map(timed_game, intent.timed):
        rules = plan.deck._rules_for(players) if by_house_rules else plan.rules_for(players)
        table = make_plan([JUDGE] * players, plan.deck, one_game(rules), 0, "fixed")
        turns += Table(table).play(range(_GAMES), Keep()).outcomes["turns"].mean()
        minutes += length
    seconds = round(float(60 * minutes / turns), 2)
    if not _QUICKEST <= seconds <= _SLOWEST:
        raise input_error(
            "design.impossible_pace",
            "By {timed=}, a turn takes {seconds:,g} seconds. Give the minutes that one game took.",
            seconds=seconds,
        )
    paced = dataclasses.replace(intent, seconds_per_turn=seconds)
    return dataclasses.replace(plan, deck=with_intent(plan.deck, paced))
