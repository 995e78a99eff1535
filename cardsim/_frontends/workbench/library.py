"""All the decks that have been worked on, each in a folder of its own."""

import contextlib
import os
import re
import threading
from collections.abc import Callable
from datetime import datetime
from pathlib import Path

import filelock
import platformdirs

from cardsim._common.errors import InputError, input_error
from cardsim._common.files import explaining_write_errors
from cardsim._common.version import PACKAGE
from cardsim._deck_io.loading import describe, file_content
from cardsim._deck_io.origin import digest
from cardsim._deck_io.reading.choices import Choices
from cardsim._frontends.workbench.bench import Bench
from cardsim._frontends.workbench.project import WORK, Project, Uploads, Work

_KEY_LENGTH = 16


class Library:
    """A deck's key is the same whenever the same path is opened, or the same file is dropped."""

    def __init__(self) -> None:
        home = os.environ.get("CARDSIM_DATA_DIR") or platformdirs.user_data_dir("cardsim", False)
        self.folder = Path(home, "workbench").absolute()
        with explaining_write_errors(self.folder):
            self.folder.mkdir(0o700, parents=True, exist_ok=True)
        self._benches: dict[str, Bench] = {}
        self._lock, self._closing = threading.Lock(), contextlib.ExitStack()

    def recent(self) -> list[dict[str, object]]:
        """Each deck's key, its work and when that was saved, the latest first."""
        decks: list[dict[str, object]] = []
        for path in sorted(self.folder.glob(f"*/{WORK}"), key=os.path.getmtime, reverse=True):
            saved = datetime.fromtimestamp(os.path.getmtime(path))
            with contextlib.suppress(InputError):  # Opening its file again says what is wrong.
                decks.append(
                    {"key": path.parent.name, "work": Work.load(path.parent), "saved": saved}
                )
        return decks

    def has(self, key: str) -> bool:
        return bool(re.fullmatch("[0-9a-f]+", key)) and (self.folder / key / WORK).exists()

    def bench(self, key: str, begin: Callable[[Project], None] | None = None) -> Bench:
        """`begin` fills a project that is new."""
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
                self._benches[key] = held.enter_context(contextlib.closing(Bench(folder)))
                self._closing.push(held.pop_all())
            return self._benches[key]

    def open_file(self, path: Path, choices: Choices) -> str:
        path, key = path.absolute(), digest(os.fsencode(path.resolve()))[:_KEY_LENGTH]
        if not self.has(key):  # A file that cannot be opened must leave no folder behind.
            file_content(describe(path, choices).file)
        bench = self.bench(key, lambda project: project.read_from_disk(path, choices))
        earlier = bench.draft.source.choices
        if choices.over(earlier) != earlier:
            bench.read_from_disk(path, choices)
        return key

    def open_uploads(self, uploads: Uploads) -> str:
        if uploads.sheet is None:
            raise input_error(
                "bench.description_alone",
                "A description holds no cards. Give it together with its spreadsheet.",
            )
        key = uploads.digest[:_KEY_LENGTH]
        self.bench(key, lambda project: project.read_uploads(uploads))
        return key

    def open_sample(self) -> str:
        sample = PACKAGE / "sample-deck.csv"
        return self.open_uploads(Uploads.of([(sample.name, sample.read_bytes())]))

    def close(self) -> None:
        self._closing.close()
