"""A deck's rules, and the simplest changes to them, each tried at every size of table."""

import dataclasses

from cardsim._design import tables
from cardsim._design.fit.search import NOT_TRIED
from cardsim._game.deck import Deck
from cardsim._game.rules import MAX_HAND_SIZE, MIN_PLAYERS, Overrides, Rules, one_switch_away
from cardsim._measure.trials import JUDGE, Trials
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
        changes += [changed] * (not changed.keys() & NOT_TRIED)
    changes += [{"mode": "short"}] * (rules.mode == "full")
    changes += [{"mode": "full", "at_cap": "count", "max_rounds": n} for n in _ROUND_LIMITS]
    return [*map(Overrides, changes)]


@dataclasses.dataclass
class AtEveryTableRequest(JobOptions):
    deck: Deck
    usual_games: int | None
    rules: Overrides


@job(AtEveryTableRequest)
def at_every_table(runner: Runner, request: AtEveryTableRequest) -> Trials:
    """The tables are those that the designer wants, as far as the deck can be dealt to them."""
    plan = tables.table_plan(JUDGE, MIN_PLAYERS, request.deck, request.rules, 0)
    plans = tables.at_tables(plan, tables.tables_meant(plan))
    if request.usual_games is None:
        return tables.play_tables(runner, plans, None)
    runs = {
        size: (table, tables.games_for(table, None, request.usual_games))
        for size, table in plans.items()
    }
    return tables.play_trials(runner, runs)
