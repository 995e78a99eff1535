"""An OpenSpiel bot or policy in a seat at our table, and our strategies as OpenSpiel policies."""

import random
import zlib
from collections.abc import Callable
from typing import Any

import pyspiel
from open_spiel.python.policy import Policy

from cardsim._common import input_error
from cardsim._engine import WatchedGame
from cardsim._game import Deck, Rules
from cardsim._running import Adviser
from cardsim._strategies import (
    BUILT_IN,
    Child,
    Move,
    Random,
    Strategy,
    StrategyLike,
    View,
    as_strategy,
)

from .game import SpielGame, load_game
from .resampling import Sightings

_SEEDS = 2**31  # NumPy's RandomState and OpenSpiel's C++ both take these.


class BotStrategy(Strategy):
    """Seats an OpenSpiel bot or policy, which `make_bot(game, seat, seed)` makes for each game.

    At each decision it is given a state built from the view alone: the hidden cards in it are a
    guess. Take all of the bot's random numbers from `seed`, and its games can be played again.
    """

    counts_cards = False
    needs_history = True
    shared = ("_make_bot", "_game")
    _searches = True

    def __init__(self, make_bot: Callable[[Any, int, int], Any]) -> None:
        if not callable(make_bot) or _is_bot(make_bot) or _is_policy(make_bot):
            raise input_error(
                "openspiel.bad_make_bot",
                "BotStrategy needs a function that makes a bot or a policy, not {given}. Write it "
                "as: lambda game, seat, seed: ...",
                given=repr(make_bot),
            )
        self._make_bot = make_bot
        self._bot = None

    def prepare(self, deck: Deck, rules: Rules, players: int) -> None:
        self._game = load_game(deck, rules, players)

    def choose(self, view: View) -> Move:
        if self._bot is None:
            self._bot = self._new_bot(view)
        evidence = Sightings(self._game.start.setup, view.history)
        state = self._game.imagine(evidence, view.random_below(_SEEDS))
        if _is_bot(self._bot):
            action = self._bot.step(state)
        else:
            actions, weights = zip(*self._bot.action_probabilities(state).items(), strict=True)
            action = random.Random(view.random_below(_SEEDS)).choices(actions, weights)[0]
        for move in view.legal_moves:
            if move.number == action:
                return move
        raise input_error(
            "openspiel.illegal_bot_action",
            "The bot chose {action}. It must choose one of state.legal_actions().",
            action=str(action),
        )

    def _new_bot(self, view: View) -> Any:
        bot = self._make_bot(self._game, view.seat, view.random_below(_SEEDS))
        if not (_is_bot(bot) or _is_policy(bot)):
            raise input_error(
                "openspiel.not_a_bot",
                "make_bot returned {given}. It must return a bot or a policy.",
                given=repr(bot),
            )
        if isinstance(bot, pyspiel.ISMCTSBot):
            raise input_error(
                "openspiel.cpp_ismcts",
                "OpenSpiel's ISMCTS in C++ crashes on a game that is written in Python. Use "
                "open_spiel.python.algorithms.ismcts.ISMCTSBot.",
            )
        # Left to itself, OpenSpiel's ISMCTS resamples from an unseeded source.
        if hasattr(bot, "set_resampler") and getattr(bot, "_resampler_cb", None) is None:
            sampler = random.Random(view.random_below(_SEEDS)).random
            bot.set_resampler(lambda state, seat: state.resample_from_infostate(seat, sampler))
        return bot


def _is_bot(candidate: object) -> bool:
    return hasattr(candidate, "step")


def _is_policy(candidate: object) -> bool:
    return hasattr(candidate, "action_probabilities")


_TRIALS = 3


def as_policy(game: Any, strategy: StrategyLike) -> Any:
    """A strategy as an OpenSpiel `Policy` for every seat of a cardsim game.

    One that draws its own random moves, rather than give their probabilities, is refused. So is
    one that keeps a memory on `self`.
    """
    if not isinstance(game, SpielGame):
        raise input_error(
            "openspiel.other_game",
            "{given} is not a cardsim game. Make one with openspiel.load_game.",
            given=str(game),
        )
    return _StrategyPolicy(game, strategy)


class _Stated(Strategy):
    """A built-in that draws its own moves, made to give their probabilities."""

    def __init__(self, drawer: Random | Child) -> None:
        self.drawer = drawer

    def choose(self, view: View) -> dict[Move, float]:
        return self.drawer._probabilities(view)


class _StrategyPolicy(Policy):  # type: ignore[misc]
    def __init__(self, game: SpielGame, strategy: StrategyLike) -> None:
        super().__init__(game, list(range(game.num_players())))
        strategy = as_strategy(strategy)
        # What the built-in strategies write on self is only room to work in.
        self._may_remember = type(strategy) not in BUILT_IN.values()
        if isinstance(strategy, Random | Child) and not self._may_remember:
            strategy = _Stated(strategy)
        self._adviser = Adviser(strategy, game.start.setup)
        self._known: dict[str, tuple[float, ...]] = {}

    def action_probabilities(self, state: Any, player_id: int | None = None) -> dict[int, float]:
        mover = state.current_player()
        if mover < 0 or player_id not in (None, mover):
            return {}
        actions = state.legal_actions()
        if len(actions) == 1:
            return {actions[0]: 1.0}
        seen = state.information_state_string()
        if seen not in self._known:
            self._known[seen] = self._probabilities(state.position, zlib.crc32(seen.encode()))
        total = sum(self._known[seen])
        return {action: self._known[seen][action] / total for action in actions}

    def _probabilities(self, position: WatchedGame, seed: int) -> tuple[float, ...]:
        """One draw of a random strategy would be far more exploitable than the strategy is."""
        position = position.copy()
        answers = set()
        for trial in range(_TRIALS):
            position.seed_decision(seed * _TRIALS + trial)
            self._adviser.advise(position)
            answers.add(tuple(self._adviser.probabilities.tolist()))
        if len(answers) > 1:
            raise input_error(
                "openspiel.random_strategy",
                "The strategy {name} moves at random, so it has no one policy. Have it "
                "return a probability for each move instead.",
                name=self._adviser.name,
            )
        if self._may_remember and self._adviser.has_changed_itself:
            raise input_error(
                "openspiel.strategy_remembers",
                "The strategy {name} stores something on self while it chooses, and a policy has "
                "no such memory. Read the past from view.history instead.",
                name=self._adviser.name,
            )
        return answers.pop()
