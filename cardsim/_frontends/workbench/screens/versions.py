"""Named versions, and the page that compares two."""

import tempfile
from pathlib import Path
from typing import Any

from cardsim._common.errors import input_error
from cardsim._common.messages import Message, language
from cardsim._design.compare import compare
from cardsim._frontends.workbench.bench import Bench, Download, Form
from cardsim._frontends.workbench.draft import Draft
from cardsim._frontends.workbench.project import Version, now

_LONGEST_NAME = 80


def view(bench: Bench) -> dict[str, Any]:
    versions = enumerate(bench.project.work.versions)
    last = max((number for number, each in versions if each.draft != bench.draft), default=0)
    return {"asked": bench.asked.get("compare"), "sides": bench.kept.get("versions", (last, -1))}


def draft_numbered(bench: Bench, number: int) -> Draft:
    """-1 is the deck as it is now."""
    return bench.draft if number < 0 else bench.project.work.versions[number].draft


def _save(bench: Bench, form: Form) -> None:
    name, versions = " ".join(form["name"].split()), bench.project.work.versions
    if not 0 < len(name) <= _LONGEST_NAME or name in [each.name for each in versions]:
        raise input_error(
            "bench.bad_version_name",
            "Give the version a name of its own, of at most {most} letters.",
            most=_LONGEST_NAME,
        )
    bench.project.save(versions=(*versions, Version(name, now(), bench.draft)))


def _restore(bench: Bench, form: Form) -> Message:
    bench.project.replace(draft_numbered(bench, int(form["version"])))
    return Message(
        "bench.restored",
        "The deck is as it was in that version. What you had is kept as a version too.",
    )


def _compare(bench: Bench, form: Form) -> None:
    sides = bench.kept["versions"] = int(form["before"]), int(form["after"])
    before, after = (draft_numbered(bench, each).deck for each in sides)
    players, lang = bench.players, language()

    def work(**options: Any) -> Download:
        with tempfile.TemporaryDirectory() as folder:
            page = Path(folder, f"{Path(after.name).stem}-changes.html")
            compare(before, after, page=page, players=players, lang=lang, **options)
            return Download(page.name, page.read_bytes())

    bench.ask("compare", work)


ACTIONS = {"save": _save, "restore": _restore, "compare": _compare}
