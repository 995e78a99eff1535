import contextlib
import html
import io
import itertools
import json
import time
from pathlib import Path

import pytest
from werkzeug.http import parse_options_header
from werkzeug.test import Client

from cardsim._frontends.workbench.app import make_app
from cardsim._frontends.workbench.bench import Library

HOST = "http://127.0.0.1:8123"
REQUESTS = itertools.count()


class Tab:
    """What the page's script does, without a browser."""

    def __init__(self, library, name="one", key=None):
        self.library, self.name, self.key, self.revision = library, name, key, 0
        self.client, self.headers = Client(make_app(library, 8123, "secret", None, None)), {}

    def drop(self, *files, **fields):
        """At the start. Each is a path, or a name and its content."""
        return self.follow(
            self._post("start", action="upload", file=self.uploads(*files), **fields)
        )

    def follow(self, answer):
        if "go" not in answer:
            return answer
        self.key, screen = answer["go"].split("/")
        return self.look(screen)

    @property
    def bench(self):
        return self.library.bench(self.key)

    @staticmethod
    def uploads(*files):
        named = (
            file if isinstance(file, tuple) else (Path(file).name, Path(file).read_bytes())
            for file in files
        )
        return [(io.BytesIO(content), name) for name, content in named]

    def _post(self, path, **fields):
        data = {"tab": self.name, "page": self.name, "request": next(REQUESTS)} | fields
        sent = {"base_url": HOST, "headers": self.headers, "data": data}
        response = self.client.post(f"/secret/{path}", **sent)
        assert response.status_code == 200
        self.revision = response.json.get("revision", self.revision)
        return response.json | {"text": html.unescape(response.json.get("html", ""))}

    def look(self, screen):
        return self._post(f"{self.key}/{screen}")

    def settled(self, screen):
        bench, deadline = self.library.bench(self.key), time.monotonic() + 300
        while (answer := self.look(screen))["busy"]:
            while self._is_busy(bench):
                assert time.monotonic() < deadline, "the workbench never came to rest"
                time.sleep(0.01)
        return answer

    @staticmethod
    def _is_busy(bench):
        with bench.lock:
            return bench.is_busy

    def act(self, screen, action, /, **fields):
        return self._post(
            f"{self.key}/{screen}", action=action, **{"revision": self.revision} | fields
        )

    def cells(self, action, *cells):
        """An attribute's column may be given by its index."""
        keys = {str(index): f".{name}" for index, name in enumerate(self.bench.draft.attributes)}
        named = [[card, keys.get(column, column), *text] for card, column, *text in cells]
        return self.act("cards", action, cells=json.dumps(named))

    def grid(self):
        """The name, the element, the tier and the copies come first."""
        grid = self.look("cards")["grid"]
        shown = [column["key"] for column in grid["columns"]]
        order = [shown.index(key) for key in self.bench.draft.columns if key in shown]
        return [[row["cells"][place]["text"] for place in order] for row in grid["rows"]]

    def decide(self, action, number="all"):
        """On the suggestions that are shown."""
        search = self.bench.asked["suggestions"].number
        return self.act("suggestions", action, number=number, search=search)

    def download(self, what):
        response = self.client.get(f"/secret/{self.key}/made/{what}", base_url=HOST)
        name = parse_options_header(response.headers["Content-Disposition"])[1]["filename"]
        path = Path(self.library.folder.parent, name)
        path.write_bytes(response.data)
        return path


@pytest.fixture
def start(folder, monkeypatch):
    """Starts a workbench on the same saved work each time, after stopping the last."""
    monkeypatch.setenv("CARDSIM_DATA_DIR", str(folder / "data"))
    monkeypatch.setattr("cardsim._design.tables._PATIENCE", 0.01)
    monkeypatch.setattr("cardsim._design.tables._PATIENCE_FOR_BIG_DECKS", 0.02)
    monkeypatch.setattr("cardsim._frontends.workbench.figures.expect_endless_games", id)
    with contextlib.ExitStack() as running:

        def started(key=None):
            running.close()
            return Tab(running.enter_context(contextlib.closing(Library())), key=key)

        yield started


@pytest.fixture
def no_games(monkeypatch):
    """For tests that look at no figure, so that none is worked out in the background."""
    monkeypatch.setattr("cardsim._frontends.workbench.bench.Worker.run", lambda self: None)


@pytest.fixture
def tab(start):
    return start()
