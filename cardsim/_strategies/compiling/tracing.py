"""Finding the line at which compiled code raised, which Numba does not keep.

The strategy is compiled once more, to write down each line as it comes to it.
"""

import contextlib
import contextvars
import threading
from collections.abc import Iterator
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import lowering, typed_passes
from numba.core.compiler_machinery import register_pass

from cardsim._engine.compiling.structs import address, allocate

is_tracing = contextvars.ContextVar("is_tracing", default=False)
_LOCK = threading.Lock()
_lines: list[Any] = [None]  # Each is Numba's location.
_latest = allocate(np.int64)


class _TracingLower(lowering.Lower):  # type: ignore[misc]
    def lower_inst(self, instruction: Any) -> None:
        word = ir.IntType(64)
        self.builder.store(word(len(_lines)), word(address(_latest)).inttoptr(word.as_pointer()))
        _lines.append(instruction.loc)
        super().lower_inst(instruction)


@register_pass(mutates_CFG=True, analysis_only=False)
class TracingLowering(typed_passes.NativeLowering):  # type: ignore[misc]
    _name = "cardsim_tracing_lowering"
    lowering_class = _TracingLower


@contextlib.contextmanager
def tracing() -> Iterator[None]:
    with _LOCK:
        token, _latest[0] = is_tracing.set(True), 0
        try:
            yield
        finally:
            is_tracing.reset(token)


def latest_line() -> tuple[str, int] | None:
    """The file and line, inside a `tracing` block."""
    place = _lines[_latest[0]]
    return place and (place.filename, place.line)
