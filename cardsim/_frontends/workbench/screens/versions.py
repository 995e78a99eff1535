"""Named versions, and the page that compares two."""

import tempfile
from pathlib import Path
from typing import Any

from cardsim._common.errors import input_error
from cardsim._common.messages import Message, language
from cardsim._design.compare import compare
from cardsim._frontends.workbench.bench import Bench, Download, Form, Values
from cardsim._frontends.workbench.project import Version

_LONGEST_NAME = 80


def view(bench: Bench) -> Values:
    return {"versions": bench.work.versions}


def _save(bench: Bench, form: Form) -> None:
    name, versions = " ".join(form["name"].split()), bench.work.versions
    if not 0 < len(name) <= _LONGEST_NAME or any(version.name == name for version in versions):
        raise input_error(
            "bench.bad_version_name",
            "Give the version a name of its own, of at most {most} letters.",
            most=_LONGEST_NAME,
        )
    bench.save(versions=(*versions, Version(bench.draft, name)))


def _restore(bench: Bench, form: Form) -> Message:
    bench.replace(bench.version(int(form["version"])))
    return Message(
        "bench.restored",
        "The deck is as it was in that version. What you had is kept as a version too.",
    )


def _compare(bench: Bench, form: Form) -> None:
    before, after = (bench.version(int(form[side])).deck for side in ("before", "after"))
    players, lang = bench.players, language()

    def work(**options: Any) -> Download:
        with tempfile.TemporaryDirectory() as folder:
            page = Path(folder, f"{Path(after.name).stem}-changes.html")
            compare(before, after, page=page, players=players, lang=lang, **options)
            return Download(page.name, page.read_bytes())

    bench.ask("compare", work)


ACTIONS = {"save": _save, "restore": _restore, "compare": _compare}
