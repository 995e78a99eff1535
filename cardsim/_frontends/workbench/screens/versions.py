"""Named versions, and the page that compares two."""

import tempfile
from pathlib import Path
from typing import Any

from cardsim._common import Data, Message, input_error, said
from cardsim._design.compare import compare
from cardsim._document import Bullets, Section, as_page

from ..bench import Bench, Download, Form
from ..differences import differences
from ..project import Version

_LONGEST_NAME = 80


def view(bench: Bench) -> Data:
    return {"versions": bench.work.versions}


def on_save(bench: Bench, form: Form) -> None:
    name = " ".join(form["name"].split())
    versions = bench.work.versions
    if not 0 < len(name) <= _LONGEST_NAME or any(version.name == name for version in versions):
        raise input_error(
            "bench.bad_version_name",
            "Give the version a name of its own, of at most {most} letters.",
            most=_LONGEST_NAME,
        )
    bench.save(versions=(*versions, Version(bench.draft, name)), since=len(versions))


def on_restore(bench: Bench, form: Form) -> Message:
    version = bench.version(int(form["version"]))
    bench.replace(version, counted_from=version)
    return Message(
        "The deck is as it was in that version. What you had is kept as a version too.",
    )


def on_compare(bench: Bench, form: Form) -> None:
    numbers = int(form["before"]), int(form["after"])
    before, after = map(bench.version, numbers)
    players = bench.players
    old_name, new_name = (_name_of(bench, number) for number in numbers)
    listed = list(differences(before, after))
    # The comparison pairs cards by their names, so a renamed card gets its new one on both sides.
    names = {
        cell: name
        for cell, name in after.cells.items()
        if cell.column == "name" and cell in before.cells
    }
    decks = (
        before.with_cells(names).deck._replace(name=old_name),
        after.deck._replace(name=new_name),
    )
    title = Message("From “{before}” to “{after}”", before=old_name, after=new_name)
    heading = Message("Every difference")
    none = Message("The two are the same.")

    def work(**options: Any) -> Download:
        with tempfile.TemporaryDirectory() as folder:  # Only for a page are the cards judged.
            compared = compare(*decks, page=Path(folder, "page.html"), players=players, **options)
        first_screen, *rest = compared._document()
        page = as_page(
            title, [first_screen, Section([Bullets(listed or [none])], title=heading), *rest]
        )
        return Download(f"{after.source.path.stem}-changes.html", page.encode())

    # A saved version never changes.
    bench.ask("compare", work, None if min(numbers) < 0 else lambda now: True)


def _name_of(bench: Bench, number: int) -> str:
    if number < 0:
        return said("The deck as it is now")
    return f"{number + 1}. {bench.work.versions[number].title}"
