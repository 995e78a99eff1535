"""Python's own functions, each under its own name. `...` stands for an argument not given."""

import math
import sys
from typing import Any

from ..runtime import arithmetic, containers, heap

# The translator gives the heap to those of their functions that take it.
stored: Any = containers
memory: Any = heap
numbers: Any = arithmetic

UNSET = object()
_SUMS_ARE_COMPENSATED = sys.version_info >= (3, 12)


def _in_any_order(items: Any) -> Any:
    """The translator takes this as leave to go through a set."""


len = stored.size
bool = stored.truth


def int(number: Any = 0) -> Any:
    return math.trunc(number)


def float(number: Any = 0) -> Any:
    return +number


def hasattr(owner: Any, name: Any) -> Any:
    return getattr(owner, name, UNSET) is not UNSET


def divmod(number: Any, divisor: Any) -> Any:
    return number // divisor, number % divisor


def comb(number: Any, chosen: Any) -> Any:
    ways = 1
    for taken in range(chosen):
        ways = ways * (number - taken) // (taken + 1)
    return ways


def range(first: Any, stop: Any = ..., step: Any = 1) -> Any:
    number, end = (0, first) if stop is ... else (first, stop)
    while number < end if step > 0 else number > end:
        yield number
        number += step


def enumerate(items: Any, start: Any = 0) -> Any:
    for item in items:
        yield start, item
        start += 1


def zip(first: Any, *others: Any, strict: Any = False) -> Any:
    # A list is not copied, since the loop may change it.
    lists = [other if memory.kind_of(other) == memory.LIST else list(other) for other in others]
    index = 0
    for item in first:
        row = [item, *(other[index] for other in lists if index < len(other))]
        if len(row) <= len(lists) and not strict:
            return
        yield stored.shaped_like(stored.to_unpack(row, len(lists) + 1), ())
        index += 1
    if strict and any(len(other) > index for other in lists):
        raise ValueError("zip was given sequences of different lengths")


def iter(items: Any) -> Any:
    yield from items


def _only_once(items: Any, earlier_passes: Any) -> Any:
    """Python uses a generator up, whereas compiled code would start it afresh."""
    if earlier_passes:
        raise ValueError("a generator is used up by one pass: put list() round it")
    earlier_passes.append(1)
    yield from items


def combinations(items: Any, size: Any) -> Any:
    pool = list(items)
    places = list(range(size))
    while size <= len(pool):
        yield tuple(pool[place] for place in places)
        last = size - 1
        while last >= 0 and places[last] == last + len(pool) - size:
            last -= 1
        if last < 0:
            return
        places = places[:last] + list(range(places[last] + 1, places[last] + 1 + size - last))


def map(function: Any, items: Any) -> Any:
    for item in items:
        yield function(item)


def filter(function: Any, items: Any) -> Any:
    for item in items:
        if item if function is None else function(item):
            yield item


def reversed(items: Any) -> Any:
    yield from list(items)[::-1]


def next(items: Any, default: Any = ...) -> Any:
    for item in items:
        return item
    return _given(default)


def _given(default: Any) -> Any:
    if default is ...:
        raise ValueError("there is no such item")
    else:
        return default


def any(items: Any) -> Any:
    for item in _in_any_order(items):  # noqa: SIM110
        if item:
            return True
    return False


def all(items: Any) -> Any:
    return not any(not item for item in items)


def sum(items: Any, start: Any = 0) -> Any:
    lost = 0
    for item in _in_any_order(items):
        if _SUMS_ARE_COMPENSATED:
            lost += numbers.rounding_error(start, item)
        start = start + item
    return start + lost if lost else start


def prod(items: Any, start: Any = 1) -> Any:
    for item in items:
        start = start * item
    return start


def fsum(items: Any) -> Any:
    return numbers.exact_sum(list(items), 0, 0)


def mean(items: Any) -> Any:
    """That of `statistics` is exact, so a first estimate is corrected."""
    values = list(items)
    estimate = numbers.exact_sum(values, 0, 0) / len(values)
    return estimate + numbers.exact_sum(values, -estimate, len(values)) / len(values)


def min(first: Any, *others: Any, key: Any = None, default: Any = ...) -> Any:
    return _best((first, *others) if others else first, key, default, False)


def max(first: Any, *others: Any, key: Any = None, default: Any = ...) -> Any:
    return _best((first, *others) if others else first, key, default, True)


def _best(items: Any, key: Any, default: Any, is_highest: Any) -> Any:
    best = best_rank = is_found = False
    for item in _in_any_order(items) if key is None else items:
        rank = item if key is None else key(item)
        if not is_found or (rank > best_rank if is_highest else rank < best_rank):
            best = item
            best_rank = rank
            is_found = True
    return best if is_found else _given(default)


def sorted(items: Any, key: Any = None, reverse: Any = False) -> Any:
    result = list(items)
    stored.sort(result, result if key is None else [key(item) for item in result], bool(reverse))
    return result


def list(items: Any = ()) -> Any:
    result = memory.new(memory.LIST, 8)
    earlier_sets = stored.sets_walked()
    for item in _in_any_order(items):
        memory.push(result, item)
    stored.mark_unordered(result, stored.sets_walked() - earlier_sets)
    return result


def tuple(items: Any = ()) -> Any:
    return stored.shaped_like(list(items), ())


def set(items: Any = ()) -> Any:
    result = memory.new(memory.SET, 8)
    for item in _in_any_order(items):
        result.add(item)
    return result


def dict(pairs: Any = ()) -> Any:
    result = stored.new_dict(memory.DICT, 0)
    result.update(pairs)
    return result


def defaultdict(make_default: Any) -> Any:
    return stored.new_dict(memory.DEFAULTS, make_default())


def Counter(items: Any = ()) -> Any:
    result = stored.new_dict(memory.COUNTER, 0)
    result.update(items)
    return result


def _sliced(items: Any, start: Any, stop: Any, step: Any) -> Any:
    if memory.kind_of(items) == memory.ARRAY:
        raise TypeError("an array cannot be sliced: use its tolist() in prepare")
    stride = 1 if step is None else step
    lowest, highest = (0, len(items)) if stride > 0 else (-1, len(items) - 1)
    first, last = (lowest, highest) if stride > 0 else (highest, lowest)

    def within(index: Any, usual: Any) -> Any:
        if index is None:
            return usual
        else:
            return max(lowest, min(highest, index + len(items) if index < 0 else index))

    part = [items[index] for index in range(within(start, first), within(stop, last), stride)]
    return stored.shaped_like(part, items if memory.kind_of(items) != memory.TUPLE else ())
