"""A thread that does the most wanted job, and drops it as soon as another is wanted more."""

import copy
import logging
import threading
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any

from cardsim._common.context import wait_for
from cardsim._common.errors import CancelledError, WordedError
from cardsim._common.messages import Message
from cardsim._common.progress import Progress

# A key for its result, and a function that takes `progress`, `notes` and `cancel`.
Wish = tuple[Hashable, Callable[..., Any]]
_MOST_KEPT = 80
# Drawing an estimate takes time from the games, so each has this many times those of the last.
_WORTH_SHOWING = 2.5


@dataclass(eq=False)
class Task:
    work: Callable[..., Any]
    is_done: bool = False
    result: Any = None  # Until it is done, the estimate so far.
    problem: Message | None = None
    share_done: float = 0
    notes: list[Message] = field(default_factory=list)
    cancel: threading.Event = field(default_factory=threading.Event)


class Worker:
    """`ticks` rises whenever there is something new to show: an estimate, or else the progress."""

    def __init__(self, shows_progress: bool = False) -> None:
        self._shows_progress = shows_progress
        self.ticks, self._changed = 0, threading.Condition()
        self._tasks: dict[Hashable, Task] = {}
        self._wanted: dict[str, list[Task]] = {}
        self._running: Task | None = None
        self._is_closed = False
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()

    @property
    def is_busy(self) -> bool:
        with self._changed:
            return self._next() is not None

    def want(self, topic: str, wishes: Sequence[Wish]) -> list[Task]:
        """In place of the topic's earlier wishes. Topics are served in the order first asked.

        Returns each task as it is at this moment, so that a page is drawn from one state of it.
        """
        with self._changed:
            for key, work in wishes:
                self._tasks[key] = self._tasks.pop(key, Task(work))
            self._wanted[topic] = [self._tasks[key] for key, _ in wishes]
            for key in [*self._tasks][:-_MOST_KEPT]:
                del self._tasks[key]
            self._reconsider()
            return self.tasks(topic)

    def tasks(self, topic: str) -> list[Task]:
        with self._changed:
            return [*map(copy.copy, self._wanted.get(topic, ()))]

    def forget_wishes(self) -> None:
        with self._changed:
            self._wanted = {topic: [] for topic in self._wanted}

    def close(self) -> None:
        with self._changed:
            self._wanted, self._is_closed = {}, True
            self._reconsider()
        wait_for(self._thread)

    def _reconsider(self) -> None:
        if self._running and self._running is not self._next():
            self._running.cancel.set()
        self._changed.notify()

    def _next(self) -> Task | None:
        return next((n for its in self._wanted.values() for n in its if not n.is_done), None)

    def _work(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._is_closed or self._next())
                if (task := self._next()) is None:
                    return
                self._running, task.cancel, task.notes = task, threading.Event(), []
            self._run(task)
            self._running = None
            self.ticks += 1

    def _run(self, task: Task) -> None:
        shown = 0

        def progress(now: Progress) -> None:
            nonlocal shown
            if self._shows_progress:
                task.share_done = now.done / now.total
                self.ticks += 1
            elif now.estimate and now.done > _WORTH_SHOWING * shown:
                task.result, shown = now.estimate, now.done
                self.ticks += 1

        def note(message: Message) -> None:
            task.notes.append(message)
            self.ticks += 1

        try:
            task.result = task.work(progress=progress, notes=note, cancel=task.cancel)
        except CancelledError:
            return
        except WordedError as error:
            task.result, task.problem = None, error.message
        except Exception:  # The designer must not be left waiting for ever.
            logging.getLogger(__name__).exception("A job failed.")
            task.result, task.problem = (
                None,
                Message(
                    "bench.failed",
                    "Something went wrong in cardsim. Your work is saved, and the terminal has "
                    "the details.",
                ),
            )
        task.is_done = True
