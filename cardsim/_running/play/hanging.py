"""Noticing a strategy that does not answer: naming it, and giving up on it after a time limit."""

import concurrent.futures
import ctypes
import itertools
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterable
from typing import TypeVar

from cardsim._common.context import (
    TICK_SECONDS,
    background_thread,
    check_cancelled,
    notify,
    ticking,
)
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
    """For how long a thread has been doing the same thing."""

    def __init__(self, doing: Callable[[], Message]) -> None:
        self._doing, self._looked, self._seconds = doing, time.monotonic(), 0.0
        self._last: object = None

    def look(self) -> float:
        now, activity = time.monotonic(), self._doing()
        self._seconds += min(now - self._looked, _LONGEST_TICK)
        # Compiling a built-in that a strategy calls is not the strategy's fault.
        if activity != self._last or is_compiling():
            self._seconds = 0
        self._looked, self._last = now, activity
        return self._seconds


def _line_reached(thread: threading.Thread) -> Message | None:
    frame = sys._current_frames().get(thread.ident or 0)
    stack = traceback.extract_stack(frame) if frame else []
    # Outside the strategy's own method is only the caller's script.
    place = users_line(itertools.dropwhile(lambda call: call.name not in _METHODS, stack))
    return place and Message(
        "strategy.at_line",
        "It is at line {line} of {file}.",
        file=place.filename,
        line=place.lineno,
    )


def overseen(
    step: Callable[[], Result],
    strategies: Iterable[BaseStrategy],
    doing: Callable[[], Message],
    limit: float | None = None,
) -> Result:
    """Take the step. If `doing` stays the same, fail after `limit` seconds, or else say so once."""
    if limit is not None:
        return _within_limit(step, doing, limit)
    if all(map(is_built_in, strategies)):
        return step()
    watch, thread, has_warned = _Stopwatch(doing), threading.current_thread(), False

    def warn_if_slow() -> None:
        nonlocal has_warned
        if not has_warned and watch.look() > PATIENT_SECONDS:
            has_warned = True
            notify(
                Message(
                    "strategy.slow",
                    "{doing} for {seconds} s. {line} To stop a run when a decision takes too "
                    "long, set a limit such as {time_limit=10}.",
                    doing=doing(),
                    seconds=PATIENT_SECONDS,
                    line=_line_reached(thread),
                )
            )

    with ticking(warn_if_slow):
        return step()


def _within_limit(step: Callable[[], Result], doing: Callable[[], Message], limit: float) -> Result:
    """In another thread. Python code in it can be stopped; compiled code is left to run."""
    result: concurrent.futures.Future[Result] = concurrent.futures.Future()

    def run() -> None:
        try:
            result.set_result(step())
        except BaseException as problem:
            result.set_exception(problem)

    watch, thread = _Stopwatch(doing), background_thread(run)
    thread.start()
    try:
        while not concurrent.futures.wait([result], TICK_SECONDS).done:
            check_cancelled()
            if watch.look() > limit:
                overdue = Message(
                    "strategy.overdue",
                    "{doing} for over {seconds:g} s, which is the time limit. {line} Look "
                    "for a loop that never ends, or raise {time_limit=}.",
                    doing=doing(),
                    seconds=limit,
                    line=_line_reached(thread),
                )
                raise OverdueError(overdue, doing().values["game"])
    finally:
        if not result.done():
            ctypes.pythonapi.PyThreadState_SetAsyncExc(
                ctypes.c_ulong(thread.ident or 0), ctypes.py_object(_Abandoned)
            )
    return result.result()
