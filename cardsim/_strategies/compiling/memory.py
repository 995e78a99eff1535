"""The `self` of a compiled strategy: its attributes, laid out as bytes that each game copies.

The block starts with the address of the compiled `choose`. Its own arrays, worlds and inner
strategies are found by distance rather than by address, so a plain copy is a working copy.
"""

import numbers
import struct
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from cardsim._common.errors import CancelledError, InputError
from cardsim._engine.compiling.structs import (
    AddressType,
    Field,
    StructType,
    address,
    array_at,
    call,
    read_stored,
    shifted,
    whole_lines,
)
from cardsim._engine.scalar.setups import GameSetup
from cardsim._engine.search.worlds import play_in_world, sample_world, world_size
from cardsim._strategies.api.base import CompiledStrategy, attributes_of, prepared_copy
from cardsim._strategies.api.compiled_view import CompiledView
from cardsim._strategies.api.compiled_world import World
from cardsim._strategies.api.numba_types import WORLD_TYPE, members_of, only_view
from cardsim._strategies.compiling.choose import compile_choose
from cardsim._strategies.compiling.type_checks import CannotCompileError, explain

_WORD = 8
_as_words = array_at(np.int64)


class InnerStrategyType(AddressType):
    pass


@members_of(InnerStrategyType)
class _InnerStrategy:
    """A compiled strategy held by another."""

    def choose(self, view: CompiledView) -> Any:
        return call(_as_words(self)[0], self, only_view(view))


def _word(context: Any, builder: Any, place: Any, index: int = 0) -> Any:
    return read_stored(context, builder, shifted(builder, place, _WORD * index), types.int64)


def _read_distant(context: Any, builder: Any, place: Any, held: Any) -> Any:
    return shifted(builder, place, _word(context, builder, place))


def _read_array(context: Any, builder: Any, place: Any, held: Any) -> Any:
    """The field holds the shape after the data's address, or its distance if it can change."""
    from numba.np.arrayobj import populate_array

    if held.mutable:
        data = _read_distant(context, builder, place, held)
    else:
        data = builder.inttoptr(_word(context, builder, place), cgutils.voidptr_t)
    shape = [_word(context, builder, place, 1 + axis) for axis in range(held.ndim)]
    item_type = context.get_data_type(held.dtype)
    item_size = ir.IntType(64)(context.get_abi_sizeof(item_type))
    strides = [item_size]
    for length in reversed(shape[1:]):
        strides.insert(0, builder.mul(strides[0], length))
    array = context.make_array(held)(context, builder)
    data = builder.bitcast(data, item_type.as_pointer())
    populate_array(array, data, shape, strides, item_size, meminfo=None)
    return array._getvalue()


class CompiledMemory:
    """A prepared strategy, compiled. `fresh` is its memory at the start of a game."""

    def __init__(self, strategy: CompiledStrategy, setup: GameSetup) -> None:
        self.counts_cards, self.needs_history = strategy.counts_cards, strategy.needs_history
        self._setup = setup
        self._kept_alive: list[object] = []
        self._fields: dict[str, Field] = {}
        self._block = bytearray(_WORD)
        self._distant: list[tuple[int, bytes]] = []
        for name, value in sorted(attributes_of(strategy).items()):
            self._add(name, value, name in strategy.shared)
        for offset, content in self._distant:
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
            raise CannotCompileError(explain(problem, strategy)) from None
        struct.pack_into("q", self._block, 0, function)
        self.fresh = bytes(self._block)

    def _pad(self) -> None:
        self._block += bytes(whole_lines(len(self._block)) - len(self._block))

    def _add(self, name: str, value: object, is_shared: bool) -> None:
        """Attributes of any other type are for `prepare` alone, and compiled code lacks them."""
        offset = len(self._block)
        field: tuple[Any, Any]
        if isinstance(value, bool | np.bool_):
            field, content = (types.boolean, read_stored), struct.pack("?7x", value)
        elif isinstance(value, numbers.Integral):
            field, content = (types.int64, read_stored), struct.pack("q", value)
        elif isinstance(value, numbers.Real):
            field, content = (types.float64, read_stored), struct.pack("d", value)
        elif isinstance(value, np.ndarray) and value.dtype.kind in "biufV" and value.ndim:
            data = np.ascontiguousarray(value)
            held = types.Array(numba.from_dtype(data.dtype), data.ndim, "C", readonly=is_shared)
            if is_shared:
                self._kept_alive.append(data)
            else:
                self._distant.append((offset, data.tobytes()))
            field = (held, _read_array)
            content = np.array([address(data), *data.shape], np.int64).tobytes()
        elif isinstance(value, World):
            verbs = struct.pack("qq", sample_world.address, play_in_world.address)
            size = world_size(self._setup.state_size, len(self._setup.deck))
            self._distant.append((offset, verbs.ljust(size, b"\0")))
            field, content = (WORLD_TYPE, _read_distant), bytes(_WORD)
        elif isinstance(value, CompiledStrategy):
            inner = compiled_for(value, self._setup)
            self._kept_alive.append(inner)
            self.counts_cards |= inner.counts_cards
            self.needs_history |= inner.needs_history
            self._distant.append((offset, inner.fresh))
            field, content = (InnerStrategyType("CompiledStrategy"), _read_distant), bytes(_WORD)
        else:
            return
        self._fields[name] = Field(offset, *field)
        self._block += content


def compiled_for(strategy: CompiledStrategy, setup: GameSetup) -> CompiledMemory:
    return CompiledMemory(prepared_copy(strategy, setup.deck, setup.rules, setup.players), setup)
