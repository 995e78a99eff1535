"""Comparing values, and reading and changing tuples, lists, sets and dicts.

Sets and dicts are searched from the start, which is quickest at the sizes that a game has.
"""

from cardsim._engine import address_of, as_int64s, compiled, copy_bytes, never_inline
from cardsim._engine.compiling.numba_internals import call_itself

from .heap import (
    ARRAY,
    COUNTER,
    DEFAULTS,
    DICT,
    LIST,
    RECORD,
    SET,
    TEXT,
    TUPLE,
    WORD,
    Heap,
    Thing,
    as_thing,
    bits_of,
    changeable,
    is_number,
    items_of,
    kind_of,
    new,
    push,
    thing_of,
    with_bits,
)


@compiled
def whole(value: float) -> int:
    if not abs(value) < 2.0**63 or int(value) != value:
        raise TypeError("a whole number is needed here")
    return int(value)


@compiled
def truth(value: float) -> bool:
    if is_number(value):
        return value != 0
    return thing_of(value).size > 0 or kind_of(value) == RECORD


@compiled
def is_false(value: float) -> bool:
    return not truth(value)


@compiled
def is_same(first: float, second: float) -> bool:
    return bits_of(first) == bits_of(second)


@compiled
def is_equal(first: float, second: float) -> bool:
    if is_number(first) or is_number(second):
        return first == second
    if is_same(first, second) or kind_of(first) <= TEXT:  # Each text is there once.
        return is_same(first, second)
    return _order(first, second, 0.0) == 0


@compiled
def is_less(first: float, second: float) -> bool:
    if is_number(first) and is_number(second):
        return first < second
    if kind_of(first) == kind_of(second) == TUPLE and size(first) and size(second):
        # Keys for `min` and `max` mostly differ in their first number, which needs no call.
        gap = item(first, 0) - item(second, 0)
        if abs(gap) > 0 and not (thing_of(first).is_unordered | thing_of(second).is_unordered):
            return gap < 0
    return _order(first, second, 1.0) < 0


@compiled
def _order(first: float, second: float, needs_side: float) -> float:
    """0 if they are equal. Otherwise, if the side is asked for, below 0 if the first is less."""
    never_inline()
    kind = kind_of(first)
    other_kind = kind_of(second)
    if kind == other_kind and TUPLE <= kind <= LIST:
        left = thing_of(first)
        right = thing_of(second)
        if left.is_unordered or right.is_unordered:
            raise TypeError(_UNORDERED)
        for index in range(min(left.size, right.size)):
            own = items_of(left)[index]
            other = items_of(right)[index]
            # Numbers are the usual items, and so are compared here, without a call.
            side = 1.0 * (own > other) - (own < other)
            if not (side or own == other or is_same(own, other)):
                side = call_itself((own, other, needs_side))
            if side:
                return side
        return float(left.size - right.size)
    if is_same(first, second):
        return 0.0
    if kind == other_kind == TEXT:
        return extra(first) - extra(second)
    if needs_side or min(kind, other_kind) >= SET or ARRAY in (kind, other_kind):
        raise TypeError("these two cannot be compared")
    if kind == other_kind == RECORD:
        raise TypeError("objects cannot be compared: compare their attributes")
    return 1.0


@compiled
def size(container: float) -> int:
    return thing_of(container).size


@compiled
def item(container: float, index: float) -> float:
    """Unchecked."""
    return items_of(thing_of(container))[int(index)]


# A loop's cursor is no value: its bits are a whole number, which is quicker to count with.


@compiled
def has_item(container: float, cursor: float) -> bool:
    return bits_of(cursor) < size(container)


@compiled
def next_item(container: float, cursor: float) -> tuple[float, float]:
    return items_of(thing_of(container))[bits_of(cursor)], with_bits(bits_of(cursor) + 1)


@compiled
def to_unpack(heap: Heap, container: float, count: float) -> float:
    begin_loop(heap, container, 1.0)
    if size(container) != count:
        raise ValueError("there are too many or too few values to unpack")
    return container


@compiled
def extra(container: float) -> float:
    return thing_of(container).extra


_UNORDERED = "this depends on the order of a set, which varies: use sorted(), with no key that ties"


@compiled
def _with_items(container: float) -> Thing:
    thing = thing_of(container)
    if thing.kind < TUPLE:
        raise TypeError("this has no items to go through")
    return thing


@compiled
def begin_loop(heap: Heap, container: float, needs_order: float) -> None:
    thing = _with_items(container)
    if thing.is_unordered and needs_order:
        raise TypeError(_UNORDERED)
    heap.sets_walked += thing.is_unordered


@compiled
def sets_walked(heap: Heap) -> int:
    return heap.sets_walked


@compiled
def mark_unordered(container: float, is_unordered: float) -> None:
    thing_of(container).is_unordered = is_unordered != 0


@compiled
def attribute(heap: Heap, owner: float, name: float) -> float:
    thing = thing_of(owner)
    index = as_int64s(heap.constants + thing.shape)[int(name)] if thing.shape else -1
    if index < 0:
        raise AttributeError("this has no such attribute")
    return items_of(thing)[index]


@compiled
def shaped_like(container: float, example: float) -> float:
    """A new list or tuple becomes of the example's kind, and takes its names for its items."""
    thing = thing_of(container)
    other = thing_of(example)
    thing.kind = other.kind
    thing.shape = other.shape if other.size == thing.size else 0
    return container


@compiled
def constant(heap: Heap, number: float) -> float:
    """They begin with a tuple of those that the program names."""
    return items_of(as_thing(heap.constants))[int(number)]


@compiled
def recall(heap: Heap, number: float) -> float:
    """An attribute of `self`."""
    return items_of(as_thing(heap.kept))[int(number)]


@compiled
def remember(heap: Heap, number: float, value: float) -> None:
    items_of(as_thing(heap.kept))[int(number)] = value
    heap.is_changed |= not is_number(value)


@compiled
def find(container: float, value: float) -> int:
    """Its index, or -1."""
    never_inline()
    thing = _with_items(container)
    items = items_of(thing)
    if kind_of(value) <= TEXT:  # This loop has no call in it, and is several times as quick.
        for index in range(thing.size):
            if value == items[index] or is_same(value, items[index]):
                return index
        return -1
    for index in range(thing.size):
        if not _ends_apart(value, items[index]) and is_equal(value, items[index]):
            return index
    return -1


@compiled
def _ends_apart(first: float, second: float) -> bool:
    """Whether they are tuples that end in different numbers, as most keys of one dict are."""
    if not (kind_of(first) == kind_of(second) == TUPLE and size(first) and size(second)):
        return False
    is_ordered = not (thing_of(first).is_unordered | thing_of(second).is_unordered)
    return is_ordered and abs(item(first, size(first) - 1) - item(second, size(second) - 1)) > 0


@compiled
def contains(container: float, value: float) -> bool:
    return find(container, value) >= 0


@compiled
def append(heap: Heap, container: float, value: float) -> None:
    changeable(heap, container)
    push(heap, container, value)


@compiled
def position(thing: Thing, key: float) -> int:
    if thing.is_unordered:
        raise TypeError(_UNORDERED)
    if thing.kind < TUPLE:
        raise TypeError("this cannot be indexed")
    if not -thing.size <= whole(key) < thing.size:
        raise IndexError("index out of range")
    return int(key) + thing.size * (key < 0)


@compiled
def get(heap: Heap, container: float, key: float) -> float:
    thing = thing_of(container)
    if thing.kind >= DICT or not is_number(key):
        return _look_up(heap, container, key)
    return items_of(thing)[position(thing, key)]


@compiled
def _look_up(heap: Heap, container: float, key: float) -> float:
    never_inline()
    thing = thing_of(container)
    if thing.kind < DICT:
        for axis in range(size(key) if thing.kind == ARRAY else whole(key)):
            row = thing_of(container)
            container = items_of(row)[position(row, item(key, axis))]
        return container
    index = find(container, key)
    default = extra(thing.extra)
    if index >= 0:
        return item(thing.extra, index)
    if thing.kind == DICT:
        raise KeyError("the dict has no such key")
    if thing.kind == DEFAULTS:
        default = _made_afresh(heap, default)
        changeable(heap, container)
        _put_at(heap, container, index, key, default)
    return default


@compiled
def put(heap: Heap, container: float, key: float, value: float) -> None:
    never_inline()
    thing = changeable(heap, container)
    if thing.kind < DICT:
        items_of(thing)[position(thing, key)] = value
    else:
        _put_at(heap, container, find(container, key), key, value)


@compiled
def update(heap: Heap, container: float, more: float) -> None:
    """A set, a Counter or a dict."""
    never_inline()
    thing = changeable(heap, container)
    is_dict = kind_of(more) >= DICT
    begin_loop(heap, more, 0.0)
    thing.is_unordered |= thing_of(more).is_unordered
    for index in range(size(more)):
        key = item(more, index)
        value = item(extra(more), index) if is_dict else 1.0
        if not is_dict and thing.kind not in (SET, COUNTER):
            key, value = item(to_unpack(heap, key, 2.0), 0), item(key, 1)
        place = find(container, key)
        if thing.kind == COUNTER and place >= 0:
            value += item(thing.extra, place)
        if thing.kind != SET:
            _put_at(heap, container, place, key, value)
        elif place < 0:
            push(heap, container, key)


@compiled
def _put_at(heap: Heap, container: float, place: int, key: float, value: float) -> None:
    """In a dict. `place` is where the key was found, or -1."""
    if place >= 0:
        set_item(extra(container), place, value)
    else:
        push(heap, container, key)
        push(heap, extra(container), value)


@compiled
def new_dict(heap: Heap, kind: float, default: float) -> float:
    keys = new(heap, int(kind), 8)
    values = new(heap, LIST, 8)
    thing_of(keys).extra = values
    thing_of(values).extra = default
    return keys


@compiled
def copied(heap: Heap, value: float) -> float:
    """As `copy.copy` would."""
    never_inline()
    copy = shaped_like(as_list(heap, value), value)
    if kind_of(value) >= DICT:
        thing_of(copy).extra = as_list(heap, extra(value))
        thing_of(extra(copy)).extra = extra(extra(value))
    return copy


@compiled
def _made_afresh(heap: Heap, default: float) -> float:
    """A defaultdict's default is made once, so each key needs a copy of all that lies in it."""
    never_inline()
    if kind_of(default) < TUPLE:
        return default
    copy = copied(heap, default)
    contents = extra(copy) if kind_of(copy) >= DICT else copy
    for index in range(size(contents)):
        set_item(contents, index, call_itself((heap, item(contents, index))))
    return copy


@compiled
def as_list(heap: Heap, container: float) -> float:
    never_inline()
    old = _with_items(container)
    made = new(heap, LIST, old.size + 4)
    thing_of(made).size = old.size
    thing_of(made).is_unordered = old.is_unordered
    copy_bytes(items_of(thing_of(made)), items_of(old), WORD * old.size)
    return made


@compiled
def values_of(container: float) -> float:
    values = extra(container)
    thing_of(values).is_unordered = thing_of(container).is_unordered
    return values


@compiled
def extend(heap: Heap, container: float, more: float) -> None:
    thing_of(container).is_unordered |= thing_of(more).is_unordered
    for index in range(size(more)):
        push(heap, container, item(more, index))


@compiled
def in_place(heap: Heap, old: float, result: float) -> float:
    """As after `+=`: a list or a set takes the items of the result, and all else is replaced."""
    if kind_of(old) not in (LIST, SET):
        return result
    thing = changeable(heap, old)
    other = thing_of(result)
    thing.size = other.size
    thing.room = other.room
    thing.is_unordered = other.is_unordered
    thing.distance = address_of(items_of(other)) - address_of(thing)
    return old


@compiled
def remove_at(heap: Heap, container: float, index: int) -> float:
    """Returns the item, or a dict's value."""
    never_inline()
    thing = changeable(heap, container)
    removed = 0.0
    for _ in range(1 + (thing.kind >= DICT)):
        items = items_of(thing)
        thing.size -= 1
        removed = items[index]
        for later in range(index, thing.size):
            items[later] = items[later + 1]
        thing = thing_of(thing.extra) if thing.kind >= DICT else thing
    return removed


@compiled
def sort(container: float, ranks: float, is_falling: float) -> None:
    """Both lists, by the second. Equals keep their order."""
    never_inline()
    items = items_of(thing_of(container))
    keys = items_of(thing_of(ranks))
    for index in range(1, size(ranks)):
        moving = items[index]
        key = keys[index]
        place = index
        while place:
            low, high = (keys[place - 1], key) if is_falling else (key, keys[place - 1])
            if not is_less(low, high):
                break
            items[place] = items[place - 1]
            keys[place] = keys[place - 1]
            place -= 1
        items[place] = moving
        keys[place] = key

    # A set's order now shows only where a key ties.
    has_key = not is_same(container, ranks)
    has_ties = False
    if has_key and thing_of(container).is_unordered:
        for index in range(1, size(ranks)):
            has_ties |= is_equal(keys[index - 1], keys[index])
    thing_of(container).is_unordered = has_ties


@compiled
def new_tuple(heap: Heap, length: float) -> float:
    """Its items are yet to be set."""
    made = new(heap, TUPLE, int(length))
    thing_of(made).size = int(length)
    return made


@compiled
def set_item(container: float, index: float, value: float) -> None:
    """Unchecked."""
    items_of(thing_of(container))[int(index)] = value
