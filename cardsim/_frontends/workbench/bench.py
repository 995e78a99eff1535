"""An open project, and the jobs that run for it in the background."""

import copy
import logging
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from werkzeug.datastructures import MultiDict

from cardsim._common.context import wait_for
from cardsim._common.errors import CancelledError, WordedError
from cardsim._common.messages import Message
from cardsim._common.progress import Progress
from cardsim._frontends.workbench.draft import Draft
from cardsim._frontends.workbench.project import Project

Form: TypeAlias = "MultiDict[str, str]"
_MOST_TASKS_KEPT = 80
# Drawing an estimate takes time from the games, so each has this many times those of the last.
_WORTH_SHOWING = 2.5


@dataclass(eq=False)
class Task:
    work: Callable[..., Any]  # It takes `progress`, `notes` and `cancel`, as any job does.
    key: object = field(default_factory=object)  # Tasks with equal keys share their result.
    is_done: bool = False
    result: Any = None  # None until it is done, and if there was a problem.
    estimate: Any = None  # The result so far.
    problem: Message | None = None
    share_done: float = 0
    notes: tuple[Message, ...] = ()


class Worker(threading.Thread):
    """It does the most wanted task, and drops it as soon as another is wanted more.

    `ticks` rises whenever there is something new to show.
    """

    def __init__(self, shows_progress: bool = False) -> None:
        super().__init__(daemon=True)
        self.ticks = 0
        self._shows_progress, self._is_closed = shows_progress, False
        self._changed, self._cancel = threading.Condition(), threading.Event()
        self._by_key: dict[object, Task] = {}  # The most lately wanted comes last.
        self._wanted: dict[str, list[Task]] = {}
        self._running: Task | None = None
        self.start()

    def next_task(self) -> Task | None:
        with self._changed:
            waiting = (
                task for tasks in self._wanted.values() for task in tasks if not task.is_done
            )
            return next(waiting, None)

    def want(self, topic: str, *tasks: Task) -> list[Task]:
        """In place of the topic's earlier tasks. Topics are served in the order first asked."""
        with self._changed:
            for task in tasks:
                self._by_key[task.key] = self._by_key.pop(task.key, task)
            self._wanted[topic] = [self._by_key[task.key] for task in tasks]
            for key in list(self._by_key)[:-_MOST_TASKS_KEPT]:
                del self._by_key[key]
            if self._running is not self.next_task():
                self._cancel.set()
            self._changed.notify()
            return self.snapshot(topic)

    def snapshot(self, topic: str) -> list[Task]:
        """The topic's tasks as they are now, so that a page is drawn from one state of each."""
        with self._changed:
            return [copy.copy(task) for task in self._wanted[topic]]

    def drop_all(self) -> None:
        """The running task goes on, since the next page may want it again."""
        with self._changed:
            self._wanted = {topic: [] for topic in self._wanted}

    def close(self) -> None:
        with self._changed:
            self._is_closed = True
            self._cancel.set()
            self._changed.notify()
        wait_for(self)

    def run(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._is_closed or self.next_task())
                self._running = task = self.next_task()
                if self._is_closed or not task:
                    return
                self._cancel.clear()
            self._do(task)

    def _do(self, task: Task) -> None:
        games_shown, task.notes = 0, ()

        def progress(now: Progress) -> None:
            nonlocal games_shown
            task.share_done = now.done / now.total
            if self._shows_progress or (now.estimate and now.done > _WORTH_SHOWING * games_shown):
                task.estimate, games_shown = now.estimate, now.done
                self.ticks += 1

        def note(message: Message) -> None:
            task.notes += (message,)
            self.ticks += 1

        try:
            task.result = task.work(progress=progress, notes=note, cancel=self._cancel)
        except CancelledError:
            return
        except WordedError as error:
            task.problem = error.message
        except Exception:  # The designer must not be left waiting for ever.
            logging.exception("A job failed.")
            task.problem = Message(
                "bench.failed",
                "Something went wrong in cardsim. Your work is saved, and the terminal has the "
                "details.",
            )
        with self._changed:
            task.is_done, task.estimate = True, None
            self.ticks += 1


class Asked(NamedTuple):
    """A long job, and the draft that it was asked about."""

    task: Task
    draft: Draft


class Download(NamedTuple):
    name: str
    content: bytes


class Bench(Project):
    """`live` works out what is on the screen, and another worker what a button asked for."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.lock = threading.RLock()
        self.live, self._slow = Worker(), Worker(shows_progress=True)
        self._asked_about: dict[str, Draft] = {}  # By topic.
        self._actions = 0
        self.last_form: dict[str, Form] = {}  # By action, so that a form keeps its choices.
        self.kept: dict[
            str, Any
        ] = {}  # What was last shown: the "figures", and the game in "play".

    @property
    def players(self) -> int:
        return self.work.players or self.draft.intent.tables[0]

    @property
    def is_busy(self) -> bool:
        return bool(self.live.next_task() or self._slow.next_task())

    @property
    def ticks(self) -> int:
        """It rises whenever a page may have changed."""
        return self._actions + self.live.ticks + self._slow.ticks

    def act(self, action: Callable[["Bench", Form], Message | None], form: Form) -> Message | None:
        before = self.draft
        self._actions += 1
        self.act_for(form["tab"], int(form["revision"]))
        notice = action(self, form)
        self.last_form[form["action"]] = form
        if self.draft is not before:
            self.live.drop_all()
        return notice

    def ask(self, topic: str, work: Callable[..., Any]) -> None:
        self._slow.want(topic, Task(work))
        self._asked_about[topic] = self.draft

    @property
    def asked(self) -> dict[str, Asked]:
        """By topic, each as it is at this moment."""
        return {
            topic: Asked(self._slow.snapshot(topic)[0], draft)
            for topic, draft in self._asked_about.items()
        }

    def result(self, topic: str) -> Any:
        """None unless it was asked for and is done."""
        asked = self.asked.get(topic)
        return asked and asked.task.result

    def stop(self, topic: str) -> None:
        self._slow.want(topic)
        self._asked_about.pop(topic, None)

    def close(self) -> None:
        self.live.close()
        self._slow.close()
