"""A table for comparing two strategies."""

from cardsim._common.errors import input_error
from cardsim._deck_io.loading import DeckLike
from cardsim._game.rules import RulesLike, table_size
from cardsim._running.plan import Plan, make_plan
from cardsim._strategies.lookup import StrategyLike, as_strategy


def one_among(
    first: StrategyLike,
    second: StrategyLike,
    players: int,
    deck: DeckLike,
    rules: RulesLike,
    seed: int,
) -> Plan:
    """One of the first strategy, and the second in every other seat."""
    lineup = [as_strategy(first), *[as_strategy(second)] * (table_size(players) - 1)]
    plan = make_plan(lineup, deck, rules, seed, "rotate")
    if plan.games_per_deal == 1:  # Identical strategies are not rotated.
        raise input_error(
            "research.same_strategy",
            "Both strategies are {name}. Give two different ones.",
            name=plan.names[0],
        )
    return plan
