"""The library of decks, a bench for each that is open, and the workers that play its games."""

import contextlib
import functools
import logging
import os
import threading
from collections.abc import Callable, Iterator
from contextvars import copy_context
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import filelock
import platformdirs
from flask import abort
from werkzeug.datastructures import MultiDict

from cardsim._common import (
    AnyFunction,
    CancelledError,
    Data,
    Files,
    InputError,
    Message,
    Progress,
    WordedError,
    explaining_write_errors,
    input_error,
    wait_for,
)
from cardsim._deck_io import Choices, digest

from .draft import Draft
from .project import WORK, Project, Work

Form: TypeAlias = "MultiDict[str, str]"
_KEY_LENGTH = 16
_MOST_TASKS_KEPT = 80
# Drawing an estimate takes time from the games, so each has this many times those of the last.
_WORTH_SHOWING = 2.5


@dataclass(eq=False)
class Task:
    work: AnyFunction  # It takes `progress`, `notes` and `cancel`, as any job does.
    key: object = field(default_factory=object)  # Tasks with equal keys share their result.
    is_done: bool = False
    result: Any = None  # None until it is done, and if there was a problem.
    estimate: Any = None  # The result so far.
    problem: Message | None = None
    share_done: float = 0
    notes: tuple[Message, ...] = ()


class Worker(threading.Thread):
    """It does the most wanted task, and drops it as soon as another is wanted more.

    Whoever calls it must hold `lock`. No task is finished while that is held, so a page is drawn
    from one state of each.
    """

    ticks = 0  # It rises whenever there is something new to show.
    _running: Task | None = None
    _is_closed = False

    def __init__(self, lock: threading.Condition, shows_progress: bool = False) -> None:
        super().__init__(daemon=True)
        self._lock = lock
        self._shows_progress = shows_progress
        self._cancel = threading.Event()
        self._known: dict[object, Task] = {}  # By key. The most lately wanted comes last.
        self.wanted: dict[object, Task] = {}  # By key. The most wanted comes first.
        self.start()

    def next_task(self) -> Task | None:
        return next((task for task in self.wanted.values() if not task.is_done), None)

    def want(self, task: Task) -> Task:
        """It comes after those already wanted. For a key that is known, the old task is given."""
        key = task.key
        self.wanted[key] = self._known[key] = self._known.pop(key, task)
        if len(self._known) > _MOST_TASKS_KEPT:
            del self._known[next(iter(self._known))]
        if self.next_task() not in (None, self._running):
            self._cancel.set()
        self._lock.notify_all()
        return self.wanted[key]

    def drop(self, task: Task) -> None:
        del self.wanted[task.key]
        if task is self._running:
            self._cancel.set()

    def close(self) -> None:
        """Call this one without the lock."""
        with self._lock:
            self._is_closed = True
            self._cancel.set()
            self._lock.notify_all()
        wait_for(self)

    def run(self) -> None:
        while not self._is_closed:
            with self._lock:
                self._lock.wait_for(lambda: self._is_closed or self.next_task())
                self._running = None if self._is_closed else self.next_task()
                self._cancel.clear()
            if self._running:
                self._do(self._running)

    def _do(self, task: Task) -> None:
        games_shown = 0
        task.notes = ()

        def progress(now: Progress) -> None:
            nonlocal games_shown
            task.share_done = now.done / now.total
            if self._shows_progress or (now.estimate and now.done > _WORTH_SHOWING * games_shown):
                task.estimate = now.estimate
                games_shown = now.done
                self.ticks += 1

        def note(message: Message) -> None:
            task.notes += (message,)
            self.ticks += 1

        result = problem = None
        try:
            result = task.work(progress=progress, notes=note, cancel=self._cancel)
        except CancelledError:
            return
        except WordedError as error:
            problem = error.message
        except Exception:  # The designer must not be left waiting for ever.
            logging.exception("A job failed.")
            problem = Message(
                "Something went wrong in cardsim. Your work is saved, and the terminal has the "
                "details.",
            )
        with self._lock:
            task.is_done = True
            task.result = result
            task.problem = problem
            task.estimate = None
            self.ticks += 1


class Asked(NamedTuple):
    """A long job, the draft that it was asked about, and a test of whether it suits another."""

    task: Task
    draft: Draft
    suits: Callable[[Draft], bool]
    number: int  # Of the action that asked for it.


class Download(NamedTuple):
    name: str
    content: bytes


class Bench(Project):
    """`live` works out what is on the screen. Each topic of long jobs has a worker of its own."""

    actions = 0  # How many the designer has taken.

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.lock = threading.Condition()
        self.live = Worker(self.lock)
        self.workers = {"": self.live}  # By topic.
        self.asked: dict[str, Asked] = {}  # By topic.
        self.answered: dict[str, Data] = {}  # By the id of each request.
        # What lasts from page to page: the last "figures" shown, and the game in "play".
        self.kept: Data = {}

    @property
    def players(self) -> int:
        return self.work.players or self.draft.intent.tables[0]

    @property
    def is_busy(self) -> bool:
        return any(worker.next_task() for worker in self.workers.values())

    def ask(
        self, topic: str, work: AnyFunction, suits: Callable[[Draft], bool] | None = None
    ) -> None:
        """It is worded for whoever asks. By default, its result suits only the present draft."""
        self.stop(topic)
        if topic not in self.workers:
            self.workers[topic] = Worker(self.lock, shows_progress=True)
        task = self.workers[topic].want(Task(functools.partial(copy_context().run, work)))
        self.asked[topic] = Asked(task, self.draft, suits or self.draft.__eq__, self.actions)

    def result(self, topic: str) -> Any:
        """None unless it is ready, and describes the draft as it is now."""
        asked = self.asked.get(topic)
        return asked.task.result if asked and asked.suits(self.draft) else None

    def stop(self, topic: str) -> None:
        if topic in self.asked:
            self.workers[topic].drop(self.asked.pop(topic).task)

    def close(self) -> None:
        for worker in self.workers.values():
            worker.close()


class Library(contextlib.ExitStack):
    """All the decks that have been worked on, each in a folder of its own.

    A deck's key is the same whenever the same path is opened, or the same file is dropped.
    Closing the library stops the workers, and lets other workbenches have the decks.
    """

    def __init__(self) -> None:
        super().__init__()
        home = os.environ.get("CARDSIM_DATA_DIR") or platformdirs.user_data_dir("cardsim", False)
        self.folder = Path(home, "workbench").absolute()
        with explaining_write_errors(self.folder):
            self.folder.mkdir(0o700, parents=True, exist_ok=True)
        self._benches: dict[str, Bench] = {}
        self._lock = threading.Lock()

    def recent(self) -> Iterator[tuple[str, Work, datetime]]:
        """Each deck's key, its work and when that was saved, the latest first.

        A file that has never been read is no deck.
        """
        for path in sorted(self.folder.glob(f"*/{WORK}"), key=os.path.getmtime, reverse=True):
            saved = datetime.fromtimestamp(path.stat().st_mtime)
            with contextlib.suppress(InputError):  # Opening its file again says what is wrong.
                if (work := Work.load(path.parent)).versions:
                    yield path.parent.name, work, saved

    def has(self, key: str) -> bool:
        return key.isalnum() and (self.folder / key / WORK).exists()

    def bench(self, key: str, begin: Callable[[Project], None] | None = None) -> Bench:
        """`begin` fills a project that is new."""
        if not (begin or self.has(key)):
            abort(404)
        folder = self.folder / key
        with self._lock, contextlib.ExitStack() as held, explaining_write_errors(folder):
            if key not in self._benches:
                folder.mkdir(exist_ok=True)
                try:
                    held.enter_context(filelock.FileLock(folder / "lock", 0, thread_local=False))
                except filelock.Timeout:
                    raise input_error(
                        "bench.open_elsewhere",
                        "This deck is open in another workbench. Use that one, or stop it first.",
                    ) from None
                if begin and not self.has(key):
                    begin(Project(folder))
                self._benches[key] = bench = Bench(folder)
                held.callback(bench.close)
                self.push(held.pop_all())
            return self._benches[key]

    def open_file(self, path: Path, choices: Choices) -> str:
        path, key = path.absolute(), digest(os.fsencode(path.resolve()))[:_KEY_LENGTH]
        bench = self.bench(key, lambda project: project.read_from_disk(path, choices))
        earlier = bench.draft.source.choices
        if choices.over(earlier) != earlier:
            bench.read_from_disk(path, choices)
        return key


def key_of(files: Files) -> str:
    listing = repr(sorted((name, digest(files[name])) for name in files))
    return digest(listing.encode())[:_KEY_LENGTH]
