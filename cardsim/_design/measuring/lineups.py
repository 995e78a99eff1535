"""Who sits at the table when a deck is studied, and for how many games."""

import dataclasses
from collections.abc import Iterable

from cardsim._common.errors import input_error, whole_number
from cardsim._common.messages import Message
from cardsim._deck_io.loading import DeckLike
from cardsim._game.deck import Deck
from cardsim._game.rules import MAX_PLAYERS, MIN_PLAYERS, RulesLike, describe_rules
from cardsim._running.plan import MAX_GAMES, Lineup, Plan, Settings, make_plan
from cardsim._strategies.builtin.ismcts import Ismcts
from cardsim._strategies.lookup import StrategyLike, split_lineup

JUDGE = "tactician"
FEWEST_GAMES = 100
# Default numbers of games are meant for this many cards, and fall as games get longer or slower.
_USUAL_CARDS, _PATIENCE = 60, 2.5
_FULL_GAME_LENGTH = 35
_SLOWNESS = {"compiled": 1, "batch": 6, "plain": 80}

Players = StrategyLike | Lineup


def table_plan(
    strategies: Players, players: int | None, deck: DeckLike, rules: RulesLike, seed: int
) -> Plan:
    """The last strategy named fills the seats that are left."""
    if isinstance(strategies, str):
        strategies = split_lineup(strategies)
    named = list(strategies) if isinstance(strategies, Iterable) else [strategies]
    if not named:
        raise input_error("design.no_strategy", example=JUDGE)
    if players is None:
        players = max(MIN_PLAYERS, len(named))
    players = whole_number(Message("common.number_of_players"), players, MIN_PLAYERS, MAX_PLAYERS)
    if len(named) > players:
        raise input_error("design.too_many_strategies", count=len(named), players=players)
    lineup = named + named[-1:] * (players - len(named))
    return make_plan(lineup, deck, rules, seed, "rotate")


def with_deck(plan: Plan, deck: Deck) -> Plan:
    """For a deck of the same size."""
    return dataclasses.replace(plan, deck=deck, deck_flags=None)


def reseated(plan: Plan, strategies: Players, players: int | None = None) -> Plan:
    players = players or plan.players
    return table_plan(strategies, players, plan.given_deck, plan.rules, plan.seed)


def skill_plan(plan: Plan) -> Plan:
    """The reward for skill is the win share of one competent player among random ones."""
    return reseated(plan, [JUDGE, "random"])


def seats_enough(plan: Settings, players: int) -> bool:
    return players * plan.rules.hand_size <= len(plan.deck)


def is_mixed(plan: Settings) -> bool:
    return len(set(plan.names)) > 1


def games_for(plan: Plan, games: int | None, usual: int, per_card: bool = False) -> int:
    """`games` if given. Otherwise `usual`, or as many as take a few times as long as those would.

    With `per_card`, a bigger deck gets more games, as each of its cards is dealt less often.
    """
    if games is not None:
        return whole_number(Message("common.number_of_games"), games, FEWEST_GAMES, MAX_GAMES)
    size = len(plan.deck) / _USUAL_CARDS
    cost = size * (_FULL_GAME_LENGTH * size if plan.rules.mode == "full" else 1)
    cost *= max(
        each.simulations if isinstance(each, Ismcts) else _SLOWNESS[each._kind]
        for each in plan.strategies
    )
    wanted = usual * min(max(1, size) if per_card else 1, _PATIENCE / cost)
    return max(FEWEST_GAMES, int(float(f"{wanted:.2g}")))


def describe_strategies(plan: Settings) -> Message:
    if is_mixed(plan):
        return Message("design.seats_rotated", strategies=plan.names)
    return Message("design.in_every_seat", strategy=plan.names[0])


def describe_table(plan: Settings) -> Message:
    seated = describe_strategies(plan)
    return seated if is_mixed(plan) else Message("design.table", count=plan.players, seated=seated)


def describe_deck(plan: Settings) -> Message:
    rules = describe_rules(plan.rules)
    return Message("design.deck", name=plan.deck.name, count=len(plan.deck), rules=rules)


def describe_games(plan: Settings, games: int) -> Message:
    return Message("design.games", count=games, table=describe_table(plan), seed=plan.seed)


def settings_data(plan: Settings, games: int) -> dict[str, object]:
    return {
        "games": games,
        "seed": plan.seed,
        "players": plan.players,
        "strategies": [{"name": name} for name in plan.names],
        "deck": {"name": plan.deck.name, "cards": len(plan.deck)},
        "rules": dict(vars(plan.rules)),
    }
