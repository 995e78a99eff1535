"""Finding the line at which compiled code raised, which Numba does not keep.

The strategy is compiled once more, to write down each line as it comes to it.
"""

import contextlib
import threading
from collections.abc import Iterator

from cardsim._engine.compiling.numba_internals import is_tracing as is_tracing
from cardsim._engine.compiling.numba_internals import latest_place, places

_LOCK = threading.Lock()


@contextlib.contextmanager
def tracing() -> Iterator[None]:
    with _LOCK:
        token, latest_place[0] = is_tracing.set(True), 0
        try:
            yield
        finally:
            is_tracing.reset(token)


def latest_line() -> tuple[str, int] | None:
    """The file and line, inside a `tracing` block."""
    return places[int(latest_place[0])]
