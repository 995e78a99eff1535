"""Asking a strategy of any kind for its move in a position, without making the move."""

import functools

import numpy as np

from cardsim._common.errors import StrategyError
from cardsim._common.messages import Message
from cardsim._engine.scalar.setups import GameSetup
from cardsim._engine.watched_game import WatchedGame
from cardsim._running.play.seated_strategies import (
    MisplayError,
    Players,
    Seated,
    raised,
    seat,
)
from cardsim._strategies.api.base import BaseStrategy, name_of
from cardsim._strategies.api.plain_view import CardsByFace, Columns, Move, View
from cardsim._strategies.api.sights import Sights
from cardsim._strategies.compiling.asking import Asker, ask
from cardsim._strategies.compiling.memory import CompiledMemory


def _sights_of(position: WatchedGame, counting: bool = True, remembering: bool = True) -> Sights:
    """What the seat to move sees."""
    logs = [position.log] if remembering else None
    return Sights(position.setup, np.array([position.address]), counting, logs, Asker(position, {}))


def view_of(position: WatchedGame) -> View:
    return View(Columns(_sights_of(position), CardsByFace(position.setup)), 0)


class Adviser:
    """Each answer comes from a fresh copy of the strategy, so asking again gives the same one."""

    def __init__(self, strategy: BaseStrategy, setup: GameSetup) -> None:
        self.name, self._strategy, self._setup = name_of(strategy), strategy, setup
        self._cards = CardsByFace(setup)
        self.has_changed_itself = False  # In any answer so far.

    @functools.cached_property
    def _seated(self) -> Seated:
        """Prepared on first use: someone who wants no hints should not wait for a compiler."""
        return seat(self._strategy, self._setup)

    def advise(self, position: WatchedGame) -> Move:
        seated = self._seated
        # Compiled code reads the game itself, and needs no arrays made of it.
        if isinstance(seated, CompiledMemory):
            sights = _sights_of(position, False, False)
        else:
            sights = _sights_of(position, seated.counts_cards, seated.needs_history)
        try:
            number = self._ask(seated, sights)
        except MisplayError as misplay:
            raise StrategyError(self._failure(misplay.problem)) from misplay
        for move in Columns(sights, self._cards).moves(0):
            if move.number == number:
                return move
        raise StrategyError(
            Message(
                "strategy.adviser_illegal_move",
                "The strategy {name} returned the illegal move {move}.",
                name=self.name,
                move=number,
            )
        )

    def _failure(self, problem: Message) -> Message:
        if problem.code == "strategy.raised":
            return Message(
                "strategy.adviser_raised",
                "The strategy {name} raised {cause}.",
                name=self.name,
                cause=problem.values["cause"],
            )
        return Message(
            "strategy.adviser_failed",
            "The strategy {name} failed: {problem}",
            name=self.name,
            problem=problem,
        )

    def _ask(self, seated: Seated, sights: Sights) -> int:
        if isinstance(seated, CompiledMemory):
            streams = sights.rows["stream"]["counter"].copy()
            try:
                moves, has_changed = ask(seated, sights, slice(1), streams, self.name)
            except StrategyError:
                raise
            except Exception as problem:
                raise MisplayError(0, raised(problem)) from problem
            self.has_changed_itself |= has_changed
        else:
            only_game, players = np.zeros(1, np.intp), Players()
            moves = seated.answer(lambda slots: sights, only_game, only_game, players)
            for _, player in players.values():  # A batch strategy leaves none.
                self.has_changed_itself |= _pickled_memory(player) != _pickled_memory(
                    seated.fresh_copy()
                )
        return int(moves[0])


def _pickled_memory(strategy: BaseStrategy) -> object:
    import cloudpickle

    own = {name: value for name, value in vars(strategy).items() if name not in strategy.shared}
    try:
        return cloudpickle.dumps(own)
    except Exception:  # Then it cannot be shown to be unchanged.
        return object()
