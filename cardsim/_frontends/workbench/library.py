"""All the decks that have been worked on, each in a folder of its own."""

import contextlib
import os
import re
import threading
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import filelock
import platformdirs

from cardsim._common.errors import InputError, input_error
from cardsim._common.files import explaining_write_errors
from cardsim._common.version import PACKAGE
from cardsim._deck_io.loading import describe, file_content
from cardsim._deck_io.origin import Origin, digest
from cardsim._deck_io.reading.choices import Choices
from cardsim._frontends.workbench import opening
from cardsim._frontends.workbench.bench import Bench
from cardsim._frontends.workbench.draft import Draft
from cardsim._frontends.workbench.project import WORK, Project, Work


class Entry(NamedTuple):
    key: str
    name: str
    opened: str | None
    saved: datetime


class Library:
    """A deck's key is the same whenever the same path is opened, or the same file is dropped."""

    def __init__(self) -> None:
        home = os.environ.get("CARDSIM_DATA_DIR") or platformdirs.user_data_dir("cardsim", False)
        self.folder = Path(home, "workbench").absolute()
        with explaining_write_errors(self.folder):
            self.folder.mkdir(0o700, parents=True, exist_ok=True)
        self._benches: dict[str, Bench] = {}
        self._lock, self._closing = threading.RLock(), contextlib.ExitStack()

    def recent(self) -> list[Entry]:
        found = []
        for path in self.folder.glob(f"*/{WORK}"):
            with contextlib.suppress(InputError):  # Opening its file again says what is wrong.
                work, saved = Work.load(path.parent), datetime.fromtimestamp(path.stat().st_mtime)
                found.append(
                    Entry(path.parent.name, work.draft.source.path.name, work.opened, saved)
                )
        return sorted(found, key=lambda each: each.saved, reverse=True)

    def has(self, key: str) -> bool:
        return bool(re.fullmatch("[0-9a-f]{16}", key)) and (self.folder / key / WORK).exists()

    def bench(self, key: str, begin: Callable[[Project], None] | None = None) -> Bench:
        """`begin` fills a project that is new."""
        with self._lock, contextlib.ExitStack() as held:
            if key not in self._benches:
                folder = self.folder / key
                with explaining_write_errors(folder):
                    folder.mkdir(exist_ok=True)
                    try:
                        held.enter_context(
                            filelock.FileLock(folder / "lock", 0, thread_local=False)
                        )
                    except filelock.Timeout:
                        raise input_error(
                            "bench.open_elsewhere",
                            "This deck is open in another workbench. Use that one, or stop it "
                            "first.",
                        ) from None
                if begin and not self.has(key):
                    begin(project := Project(folder, Work(Draft(Origin(folder, Choices(), "")))))
                else:
                    project = Project(folder, Work.load(folder))
                self._benches[key] = Bench(Project(folder, project.work))
                self._closing.enter_context(held.pop_all())
                self._closing.callback(self._benches[key].close)
            return self._benches[key]

    def open_file(self, path: Path, choices: Choices) -> str:
        path = path.absolute()
        key = _key(os.fsencode(path.resolve()))
        if not self.has(key):
            file_content(describe(path, choices).file)
        project = self.bench(key, lambda new: opening.read_from_disk(new, path, choices)).project
        if choices.over(project.draft.source.choices) != project.draft.source.choices:
            opening.read_from_disk(project, path, choices)
        return key

    def open_uploads(self, files: list[opening.Upload]) -> str:
        if opening.sorted_uploads(files)[0] is None:
            raise input_error(
                "bench.description_alone",
                "A description holds no cards. Give it together with its spreadsheet.",
            )
        key = _key(repr(sorted((name, digest(content)) for name, content in files)).encode())
        self.bench(key, lambda new: opening.read_uploads(new, files))
        return key

    def open_sample(self) -> str:
        return self.open_uploads([("sample-deck.csv", (PACKAGE / "sample-deck.csv").read_bytes())])

    def close(self) -> None:
        self._closing.close()


def _key(content: bytes) -> str:
    return digest(content)[:16]
