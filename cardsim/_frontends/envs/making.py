"""Making the environments, and a strategy from a policy."""

import importlib.util
import secrets
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike

from cardsim._common import (
    Message,
    Option,
    check_choice,
    input_error,
    not_both,
    require,
    whole_number,
)
from cardsim._deck_io import DeckLike
from cardsim._game import MAX_PLAYERS, MAX_SEED, MIN_PLAYERS, Deck, Rules, table_size
from cardsim._running import Plan, Seats, make_plan
from cardsim._strategies import BatchStrategy, BatchView, Lineup, as_lineup

from .encoding import Floats, Masks, Observer
from .games import Learner, OnIllegal

if TYPE_CHECKING:
    import gymnasium
    import pettingzoo

GYM_ID = "cardsim/Game-v1"
_MAX_ENVS = 2**20

Policy = Callable[[Floats, Masks], ArrayLike]


class PolicyStrategy(BatchStrategy):
    """Plays what a function of observations and masks returns."""

    shared = ("_policy", "_observer")

    def __init__(self, policy: Policy) -> None:
        self._policy = policy

    def prepare(self, deck: Deck, rules: Rules, players: int) -> None:
        self._observer = Observer(deck, rules, players)

    def choose(self, view: BatchView) -> ArrayLike:
        return self._policy(*self._observer.of_copies(view._observations))


def aec_env(
    players: int = 2,
    *,
    seed: int | None = None,
    deck: DeckLike = None,
    rules: Rules | None = None,
    on_illegal: OnIllegal = "raise",
    render_mode: str | None = None,
) -> "pettingzoo.AECEnv[str, Any, Any]":
    """A PettingZoo turn-based environment, whose agents are `seat_0`, `seat_1` and so on.

    `render_mode` is "ansi" or "human". The other arguments are as for `vector_env`.
    """
    require("pettingzoo", "pettingzoo")
    from .turn_based import TurnBasedGame

    return TurnBasedGame(_all_learners(players, deck, rules, seed), on_illegal, render_mode)


def vector_env(
    num_envs: int,
    opponents: Lineup | None = None,
    *,
    players: int | None = None,
    seed: int | None = None,
    deck: DeckLike = None,
    rules: Rules | None = None,
    seats: Seats = "rotate",
    on_illegal: OnIllegal = "raise",
    render_mode: None = None,
) -> "gymnasium.vector.VectorEnv[Any, Any, Any]":
    """A Gymnasium vector environment, which plays many games at once.

    Args:
        num_envs: How many games each step advances.
        opponents: A strategy for each other player. By default, one `greedy`. Compiled ones are
            by far the fastest.
        players: In place of opponents, for self-play: the caller decides for all these seats.
            An observation is then that of the seat to move, and rewards are [games, seats].
        seed: The seed of the games, until `reset` is given another. None picks one at random,
            which `np_random_seed` then gives.
        deck: A `Deck`, a DataFrame or the path of a deck file; by default, the sample deck.
        rules: The rule switches; by default, the deck's house rules or else the printed ones.
        seats: As for `simulate`, with the learner first in the line-up.
        on_illegal: "raise" refuses an illegal action and leaves every game as it was;
            "replace" plays the lowest legal move number instead.
        render_mode: Only None, since many games cannot be drawn at once.
    """
    require("gymnasium", "pettingzoo")
    check_choice("render_mode", render_mode, (None,))
    from .gymnasium_envs import ManyGames

    num_envs = whole_number(Option("num_envs"), num_envs, 1, _MAX_ENVS)
    if players is None:
        plan = _one_learner("greedy" if opponents is None else opponents, deck, rules, seed, seats)
    elif opponents is None:
        plan = _all_learners(players, deck, rules, seed)
    else:
        raise not_both("opponents", "players")
    return ManyGames(plan, num_envs, on_illegal)


def gym_env(
    opponents: Lineup = "greedy",
    *,
    seed: int | None = None,
    deck: DeckLike = None,
    rules: Rules | None = None,
    seats: Seats = "rotate",
    on_illegal: OnIllegal = "raise",
    render_mode: str | None = None,
) -> "gymnasium.Env[Any, Any]":
    """A plain Gymnasium environment, in which one learner plays a game at a time.

    `render_mode` is "ansi" or "human". The other arguments are as for `vector_env`.
    """
    require("gymnasium", "pettingzoo")
    from .gymnasium_envs import OneGame

    return OneGame(_one_learner(opponents, deck, rules, seed, seats), on_illegal, render_mode)


def policy_strategy(policy: Policy, name: str = "policy") -> BatchStrategy:
    """A strategy, called `name` in results, that plays `policy(observations, masks)`.

    Both arrays have a row for each waiting game, just as the environments give them. The policy
    returns a legal move number for each row.
    """
    if not callable(policy):
        raise input_error(
            "envs.bad_policy",
            "A policy is a function of (observations, masks), not {given}.",
            given=repr(policy),
        )
    if not (isinstance(name, str) and name.strip() and name.isprintable()):
        raise input_error(
            "envs.bad_policy_name",
            "A policy's name must be text and not blank, not {given}.",
            given=repr(name),
        )
    # Results call a strategy by the name of its class.
    return type(name, (PolicyStrategy,), {})(policy)  # type: ignore[no-any-return]


def observation_layout(
    players: int = 2, *, deck: DeckLike = None, rules: Rules | None = None
) -> dict[str, slice]:
    """Where each named part lies in an observation of this table, in order."""
    plan = _all_learners(players, deck, rules, seed=0)
    return Observer(plan.deck, plan.rules, plan.players).parts


def register() -> None:
    """With Gymnasium, if it is installed."""
    if importlib.util.find_spec("gymnasium"):
        import gymnasium

        if GYM_ID not in gymnasium.registry:
            gymnasium.register(
                GYM_ID,
                entry_point="cardsim.envs:gym_env",
                vector_entry_point="cardsim.envs:vector_env",
            )


def _any_seed(seed: int | None) -> int:
    return secrets.randbelow(MAX_SEED) if seed is None else seed


def _all_learners(players: int, deck: DeckLike, rules: Rules | None, seed: int | None) -> Plan:
    return make_plan([Learner] * table_size(players), deck, rules, _any_seed(seed), "fixed")


def _one_learner(
    opponents: Lineup,
    deck: DeckLike,
    rules: Rules | None,
    seed: int | None,
    seats: Seats,
) -> Plan:
    rivals = as_lineup(opponents)
    whole_number(
        Message("The number of opponents"),
        len(rivals),
        MIN_PLAYERS - 1,
        MAX_PLAYERS - 1,
    )
    return make_plan([Learner, *rivals], deck, rules, _any_seed(seed), seats)
