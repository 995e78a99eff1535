"""The `self` of a compiled strategy: its attributes, laid out as bytes that each game copies.

The block starts with two addresses: of the compiled `choose`, and of an array that gets any
probabilities that it gives, or 0. Its own arrays, worlds and inner
strategies are found by distance rather than by address, so a plain copy is a working copy.
"""

import numbers
import struct
from typing import Any

import numba
import numpy as np
from numba import types

from cardsim._common import (
    CancelledError,
    Floats,
    InputError,
    Message,
    Numbers,
    StrategyError,
    input_error,
)
from cardsim._engine import (
    TURN,
    AddressType,
    Array,
    Field,
    GameSetup,
    Ints,
    Kernel,
    Observation,
    StructType,
    address,
    allocate,
    as_int64s,
    as_pointer,
    as_state,
    call,
    copy_bytes,
    copy_state,
    is_legal,
    play_in_world,
    sample_world,
    shifted,
    whole_lines,
    world_size,
)
from cardsim._engine.compiling.numba_internals import numpy_array, read_stored

from ..api.base import AnyStrategy, CompiledStrategy, attributes_of, name_of, prepared_copy
from ..api.compiled_view import WORLD_TYPE, CompiledView, World, members_of, only_view
from ..api.observations import Observations
from ..api.plain_view import decision_is_over
from .choose import compile_choose, explain

_WORD = 8
_WORLD_EVENTS = 4096


class InnerStrategyType(AddressType):
    pass


@members_of(InnerStrategyType)
class _InnerStrategy:
    """A compiled strategy held by another."""

    def choose(self, view: CompiledView) -> int:
        return call(as_int64s(self)[0], self, only_view(view))


def _word(builder: Any, place: Any, index: int = 0) -> Any:
    return read_stored(builder, shifted(builder, place, _WORD * index), types.int64)


def _read_distant(builder: Any, place: Any, held: Any) -> Any:
    return shifted(builder, place, _word(builder, place))


def _read_array(builder: Any, place: Any, held: Any) -> Any:
    """The field holds the shape after the data's address, or its distance if it can change."""
    if held.mutable:
        data = _read_distant(builder, place, held)
    else:
        data = as_pointer(builder, _word(builder, place))
    shape = [_word(builder, place, 1 + axis) for axis in range(held.ndim)]
    return numpy_array(builder, held, data, shape)


class CompiledMemory:
    """A prepared strategy, compiled. `fresh` is its memory at the start of a game."""

    def __init__(self, strategy: CompiledStrategy, setup: GameSetup) -> None:
        self.counts_cards = strategy.counts_cards
        self.needs_history = strategy.needs_history
        self._setup = setup
        self._kept_alive: list[object] = []
        self.fresh = self._translate(strategy) if strategy._sources else self._lay_out(strategy)

    def _translate(self, strategy: CompiledStrategy) -> bytes:
        from ..translating.strategy import Translated

        self.counts_cards = False  # Unless its code, or an inner strategy, turns out to count them.
        translated = Translated(strategy, self._setup, self._compile_inner)
        self._kept_alive.append(translated)
        self.counts_cards |= translated.counts_cards
        return translated.block

    def _compile_inner(self, strategy: CompiledStrategy) -> "CompiledMemory":
        """Whatever an inner strategy needs to be told, this one needs too."""
        inner = compiled_for(strategy, self._setup)
        self._kept_alive.append(inner)
        self.counts_cards |= inner.counts_cards
        self.needs_history |= inner.needs_history
        return inner

    def _lay_out(self, strategy: CompiledStrategy) -> bytes:
        self._fields: dict[str, Field] = {}
        self._block = bytearray(2 * _WORD)
        self._distant: dict[int, bytes] = {}  # By the offset of the field that leads to it.
        self._worlds_keep_history = strategy.needs_history and strategy._reads_history_in_worlds
        held = attributes_of(strategy)
        # Worlds come last, when it is known whether an inner strategy needs their history.
        for name in sorted(held, key=lambda name: (isinstance(held[name], World), name)):
            self._add(name, held[name], name in strategy.shared)
        for offset, content in self._distant.items():
            self._pad()
            struct.pack_into("q", self._block, offset, len(self._block) - offset)
            self._block += content
        self._pad()

        layout = ", ".join(f"{name}: {field.type}" for name, field in self._fields.items())
        self_type = StructType(f"{type(strategy).__name__}({layout})", self._fields, 0)
        try:
            function = compile_choose(type(strategy), self_type)
        except (CancelledError, InputError):
            raise
        except Exception as problem:
            raise explain(problem, strategy) from None
        struct.pack_into("q", self._block, 0, function)
        return bytes(self._block)

    def _pad(self) -> None:
        self._block += bytes(whole_lines(len(self._block)) - len(self._block))

    def _add(self, name: str, value: object, is_shared: bool) -> None:
        """Attributes of any other type are for `prepare` alone, and compiled code lacks them."""
        offset = len(self._block)
        content = bytes(_WORD)
        if isinstance(value, bool | np.bool_):
            field = Field(types.boolean, read_stored)
            content = struct.pack("?7x", value)
        elif isinstance(value, numbers.Integral):
            field = Field(types.int64, read_stored)
            content = struct.pack("q", value)
        elif isinstance(value, numbers.Real):
            field = Field(types.float64, read_stored)
            content = struct.pack("d", value)
        elif isinstance(value, np.ndarray) and value.dtype.kind in "biufV" and value.ndim:
            data = np.ascontiguousarray(value)
            held = types.Array(numba.from_dtype(data.dtype), data.ndim, "C", readonly=is_shared)
            if is_shared:
                self._kept_alive.append(data)
            else:
                self._distant[offset] = data.tobytes()
            field = Field(held, _read_array)
            content = np.array([address(data), *data.shape], np.int64).tobytes()
        elif isinstance(value, World):
            capacity = _WORLD_EVENTS + len(self._setup.deck) if self._worlds_keep_history else 0
            head = struct.pack("qqq", sample_world.address, play_in_world.address, capacity)
            size = world_size(self._setup.state_size, len(self._setup.deck), capacity)
            field = Field(WORLD_TYPE, _read_distant)
            self._distant[offset] = head.ljust(size, b"\0")
        elif isinstance(value, CompiledStrategy):
            inner = self._compile_inner(value)
            self._worlds_keep_history |= inner.needs_history
            self._distant[offset] = inner.fresh
            field = Field(InnerStrategyType("CompiledStrategy"), _read_distant)
        else:
            return
        self._fields[name] = field._replace(offset=offset)
        self._block += content


def compiled_for(strategy: CompiledStrategy, setup: GameSetup) -> CompiledMemory:
    return CompiledMemory(prepared_for(strategy, setup), setup)


def prepared_for(strategy: AnyStrategy, setup: GameSetup) -> AnyStrategy:
    prepared = prepared_copy(strategy, setup.deck, setup.rules, setup.players)
    has_world = World in map(type, attributes_of(prepared).values())
    if setup.variant and (has_world or getattr(prepared, "_searches", False)):
        raise input_error(
            "strategy.cannot_play_variant",
            "{name} looks ahead by the usual rules, so it cannot play the variant {variant}. Use a "
            "strategy that does not search, such as tactician.",
            name=name_of(strategy),
            variant=setup.variant,
        )
    return prepared


# Asking a compiled strategy for its move from Python. Each answer comes from a fresh memory.

_MOST_KEPT = 64
_ANSWERED, _TOO_LATE, _ILLEGAL = range(3)


@Kernel
def _choose(
    fresh: int,
    size: int,
    room: int,
    states: Ints,
    observations: Array[Observation],
    streams: Ints,
    moves: Ints,
    count: int,
) -> int:
    """`room` takes the strategy's memory, and then a state."""
    memory = as_int64s(room)
    state = as_state(room + size)
    for row in range(count):
        copy_state(state, as_state(states[row]))
        observation = observations[row]
        if (
            state.step != TURN
            or state.turns != observation.turns
            or state.decision_stream.counter != observation.stream.counter
        ):
            return _TOO_LATE
        copy_bytes(room, fresh, size)
        state.decision_stream.counter = streams[row]
        moves[row] = call(memory[0], memory, state)
        streams[row] = state.decision_stream.counter
        if not is_legal(state.offer, moves[row]):
            return _ILLEGAL + row
    return _ANSWERED


def ask(
    compiled: CompiledMemory,
    observations: Observations,
    games: slice,
    streams: Numbers,
    name: str,
    probabilities: Floats | None = None,
) -> tuple[Numbers, bool]:
    """The moves, and whether the last of them changed the strategy's memory."""
    fresh = np.frombuffer(compiled.fresh, np.uint8)
    if probabilities is not None:
        fresh = fresh.copy()
        struct.pack_into("q", fresh.data, _WORD, address(probabilities))
    states = observations.states[games]
    rows = observations.rows[games]
    room = allocate(np.uint8, len(fresh) + observations.setup.state_size)
    moves = np.zeros_like(states)
    status = _choose(
        address(fresh), len(fresh), *map(address, (room, states, rows, streams, moves)), len(states)
    )
    if status == _TOO_LATE:
        raise decision_is_over(name)
    if status >= _ILLEGAL:
        raise StrategyError(
            Message(
                "strategy.adviser_illegal_move",
                "The strategy {name} returned the illegal move {move}.",
                name=name,
                move=int(moves[status - _ILLEGAL]),
            )
        )
    return moves, room[: len(fresh)].tobytes() != fresh.tobytes()


class Asker:
    """Answers for the views of a table. It keeps what it has prepared, and their games' memory."""

    def __init__(self, games: object, prepared: dict[object, Any]) -> None:
        self._games = games
        self._prepared = prepared

    def __call__(
        self, strategy: CompiledStrategy, observations: Observations, games: slice, streams: Numbers
    ) -> Numbers:
        held = dict(vars(strategy))
        key = type(strategy), *((name, _identity(value)) for name, value in held.items())
        if (prepared := self._prepared.get(key)) is None:
            if len(self._prepared) >= _MOST_KEPT:
                self._prepared.clear()
            # The attributes are kept too, so that no other object gets the id of one.
            compiled = compiled_for(strategy, observations.setup)
            prepared = self._prepared[key] = compiled, name_of(strategy), held
        compiled, name, _ = prepared
        return ask(compiled, observations, games, streams, name)[0]


def _identity(value: object) -> object:
    if isinstance(value, np.ndarray) and value.nbytes < 2**16:
        return value.shape, value.tobytes()
    return (type(value), value) if isinstance(value, int | float | str | None) else id(value)
