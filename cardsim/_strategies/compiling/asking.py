"""Asking a compiled strategy for its move from Python. Each answer comes from a fresh memory."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from cardsim._common.errors import StrategyError, input_error
from cardsim._common.messages import Message
from cardsim._engine.compiling.jit import Kernel, digest_sources
from cardsim._engine.compiling.structs import (
    address,
    allocate,
    array_at,
    call,
    copy_bytes,
)
from cardsim._engine.scalar.legal import is_legal
from cardsim._engine.scalar.observation import Sight
from cardsim._engine.scalar.state import TURN, as_state, copy_state
from cardsim._strategies.api.base import CompiledStrategy, name_of
from cardsim._strategies.api.sights import Sights
from cardsim._strategies.compiling.memory import CompiledMemory, compiled_for

_MOST_KEPT = 64
_ANSWERED, _TOO_LATE, _ILLEGAL = range(3)
_as_words, _as_sights = array_at(np.int64), array_at(Sight)


def _choose(
    fresh: int, size: int, room: int, states: int, sights: int, streams: int, moves: int, count: int
) -> int:
    """`room` takes the strategy's memory, and then a state."""
    memory, state = _as_words(room), as_state(room + size)
    for row in range(count):
        copy_state(state, as_state(_as_words(states)[row]))
        sight = _as_sights(sights)[row]
        if (
            state.step != TURN
            or state.turns != sight.turns
            or state.decision_stream.counter != sight.stream.counter
        ):
            return _TOO_LATE
        copy_bytes(room, fresh, size)
        state.decision_stream.counter = _as_words(streams)[row]
        _as_words(moves)[row] = call(memory[0], memory, state)
        _as_words(streams)[row] = state.decision_stream.counter
        if not is_legal(state.offer, _as_words(moves)[row]):
            return _ILLEGAL + row
    return _ANSWERED


_kernel = Kernel(_choose, digest_sources("_strategies"))


def ask(
    compiled: CompiledMemory, sights: Sights, games: slice, streams: NDArray[np.int64], name: str
) -> tuple[NDArray[np.int64], bool]:
    """The moves, and whether the last of them changed the strategy's memory."""
    fresh, states, rows = (
        np.frombuffer(compiled.fresh, np.uint8),
        sights.states[games],
        sights.rows[games],
    )
    room, moves = allocate(np.uint8, len(fresh) + sights.setup.state_size), np.zeros_like(states)
    status = _kernel(
        address(fresh), len(fresh), *map(address, (room, states, rows, streams, moves)), len(states)
    )
    if status == _TOO_LATE:
        raise input_error(
            "strategy.view_is_past",
            "{name} was asked about a decision that is over. Ask it inside choose, or use the "
            "view of a position.",
            name=name,
        )
    if status >= _ILLEGAL:
        raise StrategyError(
            Message(
                "strategy.adviser_illegal_move",
                "The strategy {name} returned the illegal move {move}.",
                name=name,
                move=int(moves[status - _ILLEGAL]),
            )
        )
    return moves, room[: len(fresh)].tobytes() != compiled.fresh


class Asker:
    """Answers for the views of a table. It keeps what it has prepared, and their games' memory."""

    def __init__(self, games: object, prepared: dict[object, Any]) -> None:
        self._games, self._prepared = games, prepared

    def __call__(
        self, strategy: CompiledStrategy, sights: Sights, games: slice, streams: NDArray[np.int64]
    ) -> NDArray[np.int64]:
        held = dict(vars(strategy))
        key = type(strategy), *((name, _identity(value)) for name, value in held.items())
        if (known := self._prepared.get(key)) is None:
            if len(self._prepared) >= _MOST_KEPT:
                self._prepared.clear()
            # The attributes are kept too, so that no other object gets the id of one.
            known = self._prepared[key] = (
                compiled_for(strategy, sights.setup),
                name_of(strategy),
                held,
            )
        return ask(known[0], sights, games, streams, known[1])[0]


def _identity(value: object) -> object:
    if isinstance(value, np.ndarray) and value.nbytes < 2**16:
        return value.shape, value.tobytes()
    return (type(value), value) if isinstance(value, int | float | str | None) else id(value)
