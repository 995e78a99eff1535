"""One of our strategies as an OpenSpiel policy."""

import zlib
from typing import Any

from open_spiel.python.policy import Policy

from cardsim._common.errors import input_error
from cardsim._engine.watched_game import WatchedGame
from cardsim._frontends.openspiel.game import SpielGame
from cardsim._running.play.adviser import Adviser
from cardsim._strategies.lookup import BUILT_IN, StrategyLike, as_strategy

_TRIALS = 3


def as_policy(game: Any, strategy: StrategyLike) -> Any:
    """A deterministic strategy as an OpenSpiel `Policy` for every seat of a cardsim game.

    A strategy that moves at random, or keeps a memory on `self`, is refused.
    """
    if not isinstance(game, SpielGame):
        raise input_error(
            "openspiel.other_game",
            "{given} is not a cardsim game. Make one with openspiel.load_game.",
            given=str(game),
        )
    return _StrategyPolicy(game, strategy)


class _StrategyPolicy(Policy):  # type: ignore[misc]
    def __init__(self, game: SpielGame, strategy: StrategyLike) -> None:
        super().__init__(game, list(range(game.num_players())))
        strategy = as_strategy(strategy)
        # What the built-in strategies write on self is only room to work in.
        self._may_remember = type(strategy) not in BUILT_IN.values()
        self._adviser = Adviser(strategy, game.start.setup)
        self._moves: dict[str, int] = {}

    def action_probabilities(self, state: Any, player_id: int | None = None) -> dict[int, float]:
        mover = state.current_player()
        if mover < 0 or player_id not in (None, mover):
            return {}
        actions = state.legal_actions()
        if len(actions) == 1:
            return {actions[0]: 1.0}
        seen = state.information_state_string()
        if seen not in self._moves:
            self._moves[seen] = self._only_move(state.position, zlib.crc32(seen.encode()))
        return {action: float(action == self._moves[seen]) for action in actions}

    def _only_move(self, position: WatchedGame, seed: int) -> int:
        """One draw of a random strategy would be far more exploitable than the strategy is."""
        position, moves = position.copy(), set()
        for trial in range(_TRIALS):
            position.seed_decision(seed * _TRIALS + trial)
            moves.add(self._adviser.advise(position).number)
        if len(moves) > 1:
            raise input_error(
                "openspiel.random_strategy",
                "The strategy {name} moves at random, so it has no one policy. Use a "
                "deterministic one, or OpenSpiel's UniformRandomPolicy for random.",
                name=self._adviser.name,
            )
        if self._may_remember and self._adviser.has_changed_itself:
            raise input_error(
                "openspiel.strategy_remembers",
                "The strategy {name} stores something on self while it chooses, and a policy has "
                "no such memory. Read the past from view.history instead.",
                name=self._adviser.name,
            )
        return moves.pop()
