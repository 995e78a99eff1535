"""Asking a strategy of any kind for its move in a waiting game, without making the move."""

import functools
import inspect
from typing import Any, Protocol

import numba
import numpy as np
from numpy.typing import NDArray

from cardsim._contract.base import BaseStrategy, name_of
from cardsim._contract.memory import CompiledMemory
from cardsim._contract.plain_view import Move
from cardsim._contract.sights import Sights
from cardsim._engine.jit import ENGINE_OPTIONS, compile_function
from cardsim._engine.setups import GameSetup
from cardsim._engine.state import as_state
from cardsim._engine.structs import address, allocate, array_at, call
from cardsim._errors import StrategyError, describe_exception
from cardsim._running.seated import MisplayError, Players, Rows, Seated, SeatedPlain, seat

_as_words = array_at(np.int64)


def _choose(memory: int, state: int) -> Any:
    words = _as_words(memory)
    return call(words[0], words, as_state(state))


@functools.cache
def _compiled_choose() -> Any:
    """The cache does not watch this file, so the function's source is its key."""
    signature = numba.int64(numba.int64, numba.int64)
    return compile_function(_choose, signature, inspect.getsource(_choose), **ENGINE_OPTIONS)


class Waiting(Protocol):
    """Holds a game that waits for a decision in slot 0, as a `Sitting` does."""

    def look(self, counting: bool, remembering: bool, slots: Rows) -> Sights: ...

    def copy_of_state(self, slot: int) -> NDArray[np.uint8]: ...


class Adviser:
    """Each answer comes from a fresh copy of the strategy, so asking again gives the same one."""

    def __init__(self, strategy: BaseStrategy, setup: GameSetup) -> None:
        self.name, self._strategy, self._setup = name_of(strategy), strategy, setup
        self.has_changed_itself = False  # In any answer so far.

    @functools.cached_property
    def _seated(self) -> Seated:
        """Prepared on first use: someone who wants no hints should not wait for a compiler."""
        return seat(self._strategy, self._setup)

    def advise(self, sitting: Waiting, legal_moves: tuple[Move, ...]) -> Move:
        try:
            number = self._ask(sitting)
        except MisplayError as misplay:
            raise StrategyError(f"The strategy {self.name} {misplay}.") from misplay
        for move in legal_moves:
            if move.number == number:
                return move
        raise StrategyError(f"The strategy {self.name} returned the illegal move {number}.")

    def _ask(self, sitting: Waiting) -> int:
        seated = self._seated
        if not isinstance(seated, CompiledMemory):
            look = functools.partial(sitting.look, seated.counts_cards, seated.needs_history)
            only_game = np.zeros(1, np.intp)
            players: Players = {}
            move = int(seated.answer(look, only_game, only_game, players)[0])
            if isinstance(seated, SeatedPlain):
                self.has_changed_itself |= _held(players[0][1]) != _held(seated.fresh_copy())
            return move
        memory = allocate(np.uint8, len(seated.fresh))
        memory[:] = np.frombuffer(seated.fresh, np.uint8)
        state = sitting.copy_of_state(0)  # Drawing random numbers changes a state.
        choose = _compiled_choose().entry_point
        try:
            move = int(choose(address(memory), address(state)))
        except Exception as problem:
            raise MisplayError(0, f"raised {describe_exception(problem)}") from problem
        self.has_changed_itself |= memory.tobytes() != seated.fresh
        return move


def _held(strategy: BaseStrategy) -> object:
    import cloudpickle

    own = {name: value for name, value in vars(strategy).items() if name not in strategy.shared}
    try:
        return cloudpickle.dumps(own)
    except Exception:  # Then it cannot be shown to be unchanged.
        return object()
