"""How slow a plan's games are, so that a job can choose how many to play."""

from cardsim._common.errors import whole_number
from cardsim._common.messages import Message
from cardsim._game.deck import Deck
from cardsim._game.rules import Rules
from cardsim._running.plan import MAX_GAMES, Plan
from cardsim._strategies.api.base import BaseStrategy
from cardsim._strategies.builtin.ismcts import Ismcts
from cardsim._strategies.builtin.master import Master

USUAL_CARDS = 60
_USUAL_ROUNDS, _FULL_GAME_LENGTH = 13, 35
_SLOWNESS = {"compiled": 1, "batch": 6, "network": 60, "plain": 80}


def cost_of(plan: Plan) -> float:
    """Of a game, against a short one with the usual number of cards."""
    return length_of(plan.deck, plan.rules) * max(map(_slowness, plan.everyone))


def length_of(deck: Deck, rules: Rules) -> float:
    length = size = len(deck) / USUAL_CARDS
    if rules.mode == "full":
        length *= _FULL_GAME_LENGTH * size
    if is_capped(rules):
        length = min(length, max(size, rules.max_rounds / _USUAL_ROUNDS))
    return length


def _slowness(strategy: BaseStrategy) -> int:
    if isinstance(strategy, Master):
        return _SLOWNESS["network"] + strategy.search
    return strategy.simulations if isinstance(strategy, Ismcts) else _SLOWNESS[strategy._kind]


def is_capped(rules: Rules) -> bool:
    """Whether games are meant to be stopped, and their cards counted."""
    return rules.mode == "full" and rules.at_cap == "count"


def games_to_play(plan: Plan, games: int | None, usual: int, patience: float) -> int:
    """`games` if given. Otherwise `usual`, or as many as take `patience` times what those would."""
    if games is not None:
        return whole_number(
            Message("common.number_of_games", "The number of games"), games, 1, MAX_GAMES // 1000
        )
    return max(100, int(float(f"{usual * min(1, patience / cost_of(plan)):.2g}")))
