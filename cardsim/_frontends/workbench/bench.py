"""An open project, with the jobs that are running for it."""

import threading
from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

from werkzeug.datastructures import MultiDict

from cardsim._frontends.workbench.draft import Draft
from cardsim._frontends.workbench.project import Project
from cardsim._frontends.workbench.worker import Task, Worker

Form: TypeAlias = "MultiDict[str, str]"


class Asked(NamedTuple):
    """A long job, and the draft that it was asked about."""

    task: Task
    draft: Draft


class Download(NamedTuple):
    name: str
    content: bytes


class Bench:
    """`live` works out what is on the screen, and the other worker what a button asked for."""

    def __init__(self, project: Project) -> None:
        self.project, self.lock = project, threading.RLock()
        self.live, self._slow = Worker(), Worker(shows_progress=True)
        self.live.want("figures", [])
        self._asked_about: dict[str, Draft] = {}
        self.kept: dict[str, Any] = {}  # By screen: what it remembers while the workbench runs.
        self.actions = 0

    @property
    def draft(self) -> Draft:
        return self.project.draft

    @property
    def players(self) -> int:
        return self.project.work.players or self.draft.intent.tables[0]

    @property
    def is_busy(self) -> bool:
        return self.live.is_busy or self._slow.is_busy

    @property
    def stamp(self) -> str:
        """It changes whenever a page may have."""
        return f"{self.actions}.{self.live.ticks}.{self._slow.ticks}"

    def ask(self, topic: str, work: Callable[..., Any]) -> None:
        self._slow.want(topic, [(object(), work)])
        self._asked_about[topic] = self.draft

    @property
    def asked(self) -> dict[str, Asked]:
        """By topic, each as it is at this moment."""
        return {n: Asked(self._slow.tasks(n)[0], draft) for n, draft in self._asked_about.items()}

    def stop(self, topic: str) -> None:
        self._slow.want(topic, [])
        self._asked_about.pop(topic, None)

    def close(self) -> None:
        self.live.close()
        self._slow.close()
