"""The methods of lists, tuples, sets and dicts. One function serves all that have its name."""

from typing import Any

from .functions import _given, memory, stored

values = stored.values_of


def copy(container: Any) -> Any:
    if memory.kind_of(container) == memory.ARRAY:
        raise TypeError("an array cannot be copied: use its tolist() in prepare")
    return stored.copied(container)


def append(container: Any, item: Any) -> None:
    stored.append(container, item)


def extend(container: Any, more: Any) -> None:
    container += list(more)


def add(container: Any, item: Any) -> None:
    if item not in container:
        stored.append(container, item)


def update(container: Any, more: Any) -> None:
    stored.update(container, more)


def count(container: Any, wanted: Any) -> Any:
    return sum(item == wanted for item in container)


def index(container: Any, wanted: Any) -> Any:
    return next(place for place, item in enumerate(container) if item == wanted)


def remove(container: Any, wanted: Any) -> None:
    if wanted not in container:
        raise ValueError("there is no such item")
    discard(container, wanted)


def discard(container: Any, wanted: Any) -> None:
    if wanted in container:
        stored.remove_at(container, stored.find(container, wanted))


def pop(container: Any, key: Any = -1, default: Any = ...) -> Any:
    if memory.kind_of(container) < memory.DICT:
        container[key]  # This checks the index.
        return stored.remove_at(container, key + len(container) if key < 0 else key)
    if key in container:
        return stored.remove_at(container, stored.find(container, key))
    return _given(default)


def clear(container: Any) -> None:
    while container:
        stored.remove_at(container, len(container) - 1)


def sort(container: Any, key: Any = None, reverse: Any = False) -> None:
    stored.in_place(container, sorted(container, key=key, reverse=reverse))


def get(container: Any, key: Any, default: Any = None) -> Any:
    place = stored.find(container, key)
    return default if place < 0 else stored.item(stored.extra(container), place)


def setdefault(container: Any, key: Any, default: Any = None) -> Any:
    if key not in container:
        container[key] = default
    return container[key]


def keys(container: Any) -> Any:
    return stored.shaped_like(list(container), set())  # A set that keeps its order.


def items(container: Any) -> Any:
    place = 0
    for key in container:
        yield key, stored.item(stored.extra(container), place)
        place += 1  # noqa: SIM113 (`enumerate` would refuse a dict that was made from a set.)


def most_common(container: Any, most: Any = None) -> Any:
    return sorted(items(container), key=lambda pair: pair[1], reverse=True)[:most]
