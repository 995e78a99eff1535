"""Noticing a strategy that does not answer: naming it, and giving up on it after a time limit."""

import concurrent.futures
import contextlib
import contextvars
import ctypes
import itertools
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterable
from typing import TypeVar

from cardsim._common.context import TICK_SECONDS, check_cancelled, notify, ticking
from cardsim._common.errors import StrategyError, users_line
from cardsim._common.messages import Message
from cardsim._engine.compiling.jit import is_compiling
from cardsim._strategies.api.base import BaseStrategy, is_built_in

Result = TypeVar("Result")
PATIENT_SECONDS = 10
_METHODS = ("choose", "prepare")
_LONGEST_TICK = 1.0  # A longer one means that the whole process was asleep.


class OverdueError(StrategyError):
    pass


class _Abandoned(BaseException):
    pass


class _Stopwatch:
    """For how long `doing` has said the same."""

    def __init__(self, doing: Callable[[], Message]) -> None:
        self._doing, self._looked = doing, time.monotonic()
        self._last: object = None
        self.seconds = 0.0

    def look(self) -> float:
        # Compiling a built-in that a strategy calls is not the strategy's fault.
        values, now = object() if is_compiling() else self._doing().values, time.monotonic()
        passed, self._looked = min(now - self._looked, _LONGEST_TICK), now
        self.seconds, self._last = self.seconds + passed if values == self._last else 0.0, values
        return self.seconds

    def told(self, wording: Message, thread: int | None, seconds: float) -> Message:
        frame = sys._current_frames().get(thread or 0)
        stack = traceback.extract_stack(frame) if frame else []
        # Outside the strategy's own method is only the caller's script.
        place = users_line(itertools.dropwhile(lambda each: each.name not in _METHODS, stack))
        line = place and Message(
            "strategy.at_line",
            "It is at line {line} of {file}.",
            file=place.filename,
            line=place.lineno,
        )
        return wording.with_values(doing=self._doing(), seconds=seconds, line=line)


def overseeing(
    strategies: Iterable[BaseStrategy], doing: Callable[[], Message]
) -> contextlib.AbstractContextManager[None]:
    """Say once, from another thread, if the user's code keeps this one at the same thing."""
    if all(map(is_built_in, strategies)):
        return contextlib.nullcontext()
    watch, thread, context = _Stopwatch(doing), threading.get_ident(), contextvars.copy_context()
    has_told = False

    def tick() -> None:
        nonlocal has_told
        if not has_told and watch.look() > PATIENT_SECONDS:
            has_told = True
            context.run(
                notify,
                watch.told(
                    Message(
                        "strategy.slow",
                        "{doing} for {seconds} s. {line} To stop a run when a decision takes too "
                        "long, set a limit such as {time_limit=10}.",
                    ),
                    thread,
                    PATIENT_SECONDS,
                ),
            )

    return ticking(tick)


def within_limit(play: Callable[[], Result], doing: Callable[[], Message], limit: float) -> Result:
    """Play in another thread. Python code in it can be stopped; compiled code is left to run."""
    result: concurrent.futures.Future[Result] = concurrent.futures.Future()

    def run() -> None:
        try:
            result.set_result(play())
        except BaseException as problem:
            result.set_exception(problem)

    thread = threading.Thread(target=contextvars.copy_context().run, args=[run], daemon=True)
    watch = _Stopwatch(doing)
    thread.start()
    try:
        while not concurrent.futures.wait([result], TICK_SECONDS).done:
            check_cancelled()
            if watch.look() > limit:
                raise OverdueError(
                    watch.told(
                        Message(
                            "strategy.overdue",
                            "{doing} for over {seconds:g} s, which is the time limit. {line} Look "
                            "for a loop that never ends, or raise {time_limit=}.",
                        ),
                        thread.ident,
                        limit,
                    ),
                    doing().values["game"],
                )
    finally:
        if not result.done():
            ctypes.pythonapi.PyThreadState_SetAsyncExc(
                ctypes.c_ulong(thread.ident or 0), ctypes.py_object(_Abandoned)
            )
    return result.result()
