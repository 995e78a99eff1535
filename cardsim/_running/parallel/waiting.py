"""Waiting for chunks in their order, without going deaf to Ctrl-C or to cancelling."""

import collections
import contextvars
import functools
from collections.abc import Callable, Generator, Iterable, Iterator
from typing import Any

from cardsim._common.context import check_cancelled
from cardsim._running.play.work import Done

# Chunks under way for each worker. The limit keeps memory flat if they are stored slowly.
_AHEAD = 3

Task = Callable[[], Done[Any]]
# Closing it stops the games.
InOrder = Generator[Done[Any], None, None]


def in_order(started: Iterable[Callable[[], Done[Any] | None]], workers: int) -> InOrder:
    """Each of `started` waits a moment for its chunk, and gives None if that has not come."""
    under_way: collections.deque[Callable[[], Done[Any] | None]] = collections.deque()

    def oldest() -> Done[Any]:
        wait = under_way.popleft()
        while (done := wait()) is None:
            check_cancelled()
        return done

    for each in started:
        under_way.append(each)
        if len(under_way) >= _AHEAD * workers:
            yield oldest()
    while under_way:
        yield oldest()


def in_this_context(tasks: Iterable[Task]) -> Iterator[Task]:
    """So that another thread still knows the job's caller."""
    context = contextvars.copy_context()
    return (functools.partial(context.copy().run, task) for task in tasks)
