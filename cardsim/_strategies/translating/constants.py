"""Python's objects, laid out as the `Thing`s of a heap."""

import collections
import numbers
import reprlib
from collections.abc import Sequence, Sized
from decimal import Decimal
from typing import Any

import numpy as np

from cardsim._common import Message

from ..users_code import CannotCompileError
from .runtime import heap
from .runtime.arithmetic import EXACT
from .runtime.heap import CONSTANT, HEADER, KEPT, WORD

_CONTAINERS: dict[type, int] = {
    collections.Counter: heap.COUNTER,
    collections.defaultdict: heap.DEFAULTS,
    dict: heap.DICT,
    list: heap.LIST,
    set: heap.SET,
    frozenset: heap.SET,
}
_HEADER_WORDS = HEADER // WORD


def fits_a_float(value: Any) -> bool:
    """Whether it is a number that a float holds exactly."""
    if isinstance(value, Decimal | numbers.Integral):
        return float(value) == value and value % 1 == 0 and abs(value) < EXACT  # type: ignore[operator]
    return isinstance(value, numbers.Real) and float(value) == value


class Layout:
    """`names` are those of all the attributes that the program reads from objects.

    Each space is laid out as if it began at address 0.
    """

    has_numpy = False

    def __init__(self, names: Sequence[str], constants: list[Any], on_self: list[Any]) -> None:
        self._names = names
        self.found_names = set[str]()
        self.words: dict[int, list[int]] = {CONSTANT: [], KEPT: []}
        self._placed: dict[object, tuple[int, object]] = {}  # The object keeps its id its own.
        self._shapes: dict[tuple[str, ...], int] = {}
        self._texts: dict[str, int] = {}  # Where each one's rank goes.
        self.bits_of(tuple(constants), CONSTANT)
        # What is `shared` is among the constants already, and so stays there.
        self.bits_of(on_self, KEPT)
        for rank, text in enumerate(sorted(self._texts)):
            self.words[CONSTANT][self._texts[text]] = self.bits_of(rank, CONSTANT)

    def bits_of(self, value: Any, space: int) -> int:
        """`space` is where it goes if it can be changed."""
        self.has_numpy |= isinstance(value, np.generic)
        if fits_a_float(value):
            return int(np.float64(value).view(np.int64))
        key = value if isinstance(value, str) else id(value)
        if key in self._placed:
            return self._placed[key][0]

        kind, items, fields = self._parts(value)
        is_fixed = kind <= heap.RECORD or (kind == heap.ARRAY and value.dtype != float)
        space = CONSTANT if is_fixed else space
        size = len(value) if isinstance(value, Sized) else 0
        start = self._reserve(space, kind, size, len(items))
        words = self.words[space]
        self._placed[key] = heap.reference(space, WORD * start), value
        first_item = start + _HEADER_WORDS
        shape = start + 4
        extra = start + 6
        words[first_item : first_item + len(items)] = [self.bits_of(item, space) for item in items]
        if fields:
            words[shape] = self._shape(fields)
        if kind == heap.TEXT:
            self._texts[value] = extra
        if kind >= heap.DICT:
            default = value.default_factory() if kind == heap.DEFAULTS else 0
            values_extra = len(words) + 6
            words[extra] = self.bits_of(list(value.values()), space)
            words[values_extra] = self.bits_of(default, space)
        return self._placed[key][0]

    def _parts(self, value: Any) -> tuple[int, list[Any], tuple[str, ...]]:
        """Its kind, its items, and their names."""
        if value is None:
            return heap.NOTHING, [], ()
        if isinstance(value, str):
            return heap.TEXT, [], ()
        if isinstance(value, tuple | range):
            return heap.TUPLE, list(value), getattr(value, "_fields", ())
        if isinstance(value, np.ndarray) and value.ndim and value.dtype in (float, np.int64):
            return heap.ARRAY, list(value), ()
        if type(value) in _CONTAINERS:
            return _CONTAINERS[type(value)], list(value), ()
        if (
            isinstance(value, numbers.Number | np.bool_)
            or hasattr(value, "__getitem__")
            or callable(value)
        ):
            raise CannotCompileError(
                Message(
                    "strategy.unusable_data",
                    "it uses {value}. In prepare, turn that into Python's own numbers, text, "
                    "tuples, "
                    "lists or dicts, as float() and an array's tolist() do",
                    value=reprlib.repr(value),
                )
            )
        fields = tuple(name for name in self._names if not callable(getattr(value, name, len)))
        return heap.RECORD, [getattr(value, name) for name in fields], fields

    def _reserve(self, space: int, kind: int, size: int, room: int) -> int:
        start = len(self.words[space])
        self.words[space] += [kind, size, room, HEADER, 0, kind == heap.SET, 0, *[0] * room]
        return start

    def _shape(self, fields: tuple[str, ...]) -> int:
        if fields not in self._shapes:
            self.found_names.update(fields)
            self._shapes[fields] = WORD * len(self.words[CONSTANT])
            self.words[CONSTANT] += [
                fields.index(name) if name in fields else -1 for name in self._names
            ]
        return self._shapes[fields]
