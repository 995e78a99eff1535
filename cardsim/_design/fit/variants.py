"""A deck's rules, and the simplest changes to them, each tried at every size of table."""

import dataclasses

from cardsim._design.judging.side_effects import Trials
from cardsim._design.judging.trials import play_trials
from cardsim._design.measuring import lineups
from cardsim._game.deck import Deck
from cardsim._game.rules import MAX_HAND_SIZE, MIN_PLAYERS, Overrides, Rules, one_switch_away
from cardsim._requests.shared import JobOptions
from cardsim._running.jobs import job
from cardsim._running.runner import Runner

_ROUND_LIMITS = (20, 30, 45)


def variants(rules: Rules) -> list[Overrides]:
    """Each is to be set over these rules, which are those of the smallest table."""
    sizes = (rules.hand_size - 2, rules.hand_size - 1, rules.hand_size + 1)
    changes: list[dict[str, object]] = [{"hand_size": n} for n in sizes if 0 < n <= MAX_HAND_SIZE]
    for other in one_switch_away(rules):
        changed = dict(vars(other).items() - vars(rules).items())
        # Folding at will only makes random play worse, and a game stopped uncounted has no winner.
        changes += [changed] * (not changed.keys() & {"concede", "at_cap"})
    changes += [{"mode": "short"}] * (rules.mode == "full")
    changes += [{"mode": "full", "at_cap": "count", "max_rounds": n} for n in _ROUND_LIMITS]
    return [*map(Overrides, changes)]


@dataclasses.dataclass
class AtEveryTableRequest(JobOptions):
    deck: Deck
    usual_games: int
    rules: Overrides


@job(AtEveryTableRequest)
def at_every_table(runner: Runner, request: AtEveryTableRequest) -> Trials:
    """The tables are those that the designer wants, as far as the deck can be dealt to them."""
    plan = lineups.table_plan(lineups.JUDGE, MIN_PLAYERS, request.deck, request.rules, 0)
    plans = {
        players: lineups.with_rules(plan, players, plan.rules_for(players))
        for players in lineups.tables_meant(plan)
        if lineups.seats_enough(plan, players)
    }
    tables = [(each, lineups.games_for(each, None, request.usual_games)) for each in plans.values()]
    return dict(zip(plans, play_trials(runner, tables), strict=True))
