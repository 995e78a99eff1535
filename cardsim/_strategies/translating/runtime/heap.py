"""Values, and the memory that they refer to.

A value is a float. A number or a bool is itself. Anything else is a NaN whose spare bits say where
a `Thing` lies, and in which space: among the constants, in what the strategy keeps for the game, or
in scratch memory that lasts for one decision.
"""

from typing import Any

from llvmlite import ir
from numba import types

from cardsim._engine import (
    Reals,
    State,
    Struct,
    address_of,
    as_floats,
    compiled,
    copy_bytes,
    elsewhere,
    never_inline,
    pointer_to,
)
from cardsim._engine.compiling.numba_internals import INT64, call_itself, call_llvm, instruction

# Those from TUPLE on have items, and those from DICT on have their keys as items.
NUMBER, MOVED, NOTHING, TEXT, RECORD, TUPLE, LIST, ARRAY, SET, DICT, COUNTER, DEFAULTS = range(12)
SCRATCH, KEPT, CONSTANT = range(3)
WORD = 8
STACK_BYTES = 2**16
_NAN = 0x7FF8 << 48
_PLACE_BITS = 48
_CHUNK_BYTES = 2**20
_MOST_BYTES = 2**28


class Thing(Struct):
    kind: int
    size: int
    room: int
    distance: int  # To its items.
    shape: int  # Among the constants, a table of where its attributes are in its items; or 0.
    is_unordered: int  # Whether its order came from a set.
    extra: float  # A text's rank, a dict's list of values, or that list's default value.


class Head(Struct):
    """The start of a strategy's memory. What it keeps follows."""

    code: int
    probabilities: Reals  # Where any that it gives are copied to, or 0.
    constants: int
    capacity: int
    used: int
    last_address: int  # Where the references in what it keeps take that to lie.


class Heap(Struct):
    """The first of the scratch memory follows it."""

    constants: int
    kept: int
    free: int
    end: int
    chunks: int  # The latest of those added to the scratch memory. Each begins with the one before.
    taken: int
    head: Head = elsewhere(Head)
    state: State = elsewhere(State)
    is_changed: int  # Whether what is kept may refer to scratch memory.
    sets_walked: int
    # These two are made when they are first asked for. Until then they are 0.
    moves: float
    hand: float


as_thing = pointer_to(Thing)
HEADER = Thing.dtype.itemsize


@instruction(int, float)
def bits_of(builder: Any, value: Any) -> Any:
    return builder.bitcast(value, INT64)


@instruction(float, int)
def with_bits(builder: Any, bits: Any) -> Any:
    return builder.bitcast(bits, ir.DoubleType())


@instruction(int, int)
def _malloc(builder: Any, size: Any) -> Any:
    return call_llvm(builder, "malloc", INT64, size)


@instruction(types.void, int)
def _free(builder: Any, address: Any) -> None:
    call_llvm(builder, "free", ir.VoidType(), address)


@compiled
def reference(space: int, place: int) -> int:
    """The bits of a value."""
    return _NAN | space << _PLACE_BITS | place


@compiled
def shift_references(words: Any, count: int, space: int, distance: int) -> None:
    """For when a space has been copied to another address."""
    for index in range(count):
        if words[index] >> _PLACE_BITS == reference(space, 0) >> _PLACE_BITS:
            words[index] += distance


@compiled
def is_number(value: float) -> bool:
    return value == value


@compiled
def space_of(value: float) -> int:
    return bits_of(value) >> _PLACE_BITS & 3


@compiled
def thing_of(value: float) -> Thing:
    if is_number(value):
        raise TypeError("this is a number, which has no items or attributes")
    return as_thing(bits_of(value) & (1 << _PLACE_BITS) - 1)


@compiled
def kind_of(value: float) -> int:
    return NUMBER if is_number(value) else thing_of(value).kind


@compiled
def items_of(thing: Thing) -> Reals:
    return as_floats(address_of(thing) + thing.distance)


@compiled
def changeable(heap: Heap, value: float) -> Thing:
    thing = thing_of(value)
    if thing.kind <= TUPLE or space_of(value) == CONSTANT:
        raise TypeError("this cannot be changed: it is a tuple, a global, an int array, or shared")
    heap.is_changed |= space_of(value) == KEPT
    return thing


@compiled
def allocate(heap: Heap, size: int) -> int:
    if heap.free + size > heap.end:
        _add_chunk(heap, size + _CHUNK_BYTES)
    heap.free += size
    return heap.free - size


@compiled
def _add_chunk(heap: Heap, size: int) -> None:
    never_inline()
    heap.taken += size
    chunk = _malloc(size) if heap.taken < _MOST_BYTES else 0
    if not chunk:
        raise MemoryError("one decision made over 256 MB of lists and tuples")
    as_floats(chunk)[0] = with_bits(heap.chunks)
    heap.chunks = chunk
    heap.free = chunk + WORD
    heap.end = chunk + size


@compiled
def release(heap: Heap) -> None:
    while heap.chunks:
        chunk = heap.chunks
        heap.chunks = bits_of(as_floats(chunk)[0])
        _free(chunk)


@compiled
def new(heap: Heap, kind: int, room: int) -> float:
    thing = as_thing(allocate(heap, HEADER + WORD * room))
    thing.kind = kind
    thing.size = 0
    thing.room = room
    thing.distance = HEADER
    thing.shape = 0
    thing.is_unordered = kind == SET
    thing.extra = 0.0
    return with_bits(reference(SCRATCH, address_of(thing)))


@compiled
def push(heap: Heap, container: float, value: float) -> None:
    """Unchecked, so that it can fill a new tuple."""
    thing = thing_of(container)
    if thing.size == thing.room:
        _grow(heap, thing)
    items_of(thing)[thing.size] = value
    thing.size += 1


@compiled
def _grow(heap: Heap, thing: Thing) -> None:
    never_inline()
    thing.room = 2 * thing.room + 8
    items = allocate(heap, WORD * thing.room)
    copy_bytes(items, items_of(thing), WORD * thing.size)
    thing.distance = items - address_of(thing)


@compiled
def keep_memory(heap: Heap, capacity: int) -> int:
    """Last of all, gather what `self` can reach in its own memory. Returns the bytes used."""
    never_inline()
    start = allocate(heap, capacity)
    heap.free = start
    heap.end = start + capacity
    _moved(heap, with_bits(reference(KEPT, heap.kept)), heap.kept - start)
    copy_bytes(heap.kept, start, heap.free - start)
    return heap.free - start


@compiled
def _moved(heap: Heap, value: float, distance: int) -> float:
    """The old thing is left pointing at its copy, so that what was one list stays one."""
    never_inline()
    if is_number(value) or space_of(value) == CONSTANT:
        return value
    old = thing_of(value)
    if old.kind != MOVED:
        size = HEADER + WORD * old.size
        if heap.free + size > heap.end:
            raise MemoryError("too much is stored on self: keep counts, and not every event")
        copy = as_thing(allocate(heap, size))
        copy_bytes(copy, old, HEADER)
        copy.room = old.size
        copy.distance = HEADER
        old.kind = MOVED
        old.extra = with_bits(reference(KEPT, address_of(copy) + distance))
        copy.extra = call_itself((heap, copy.extra, distance))
        for index in range(old.size):
            item = items_of(old)[index]
            items_of(copy)[index] = item if is_number(item) else call_itself((heap, item, distance))
    return old.extra
