"""What the designer takes away."""

import functools
import io
import os
import re
import tempfile
import zipfile
from contextvars import Context
from pathlib import Path
from typing import Any, NamedTuple

from flask import abort

from cardsim._common import (
    Caller,
    Data,
    InputError,
    Message,
    called_by,
    free_path,
    prefer_language,
    speaking,
    write_files,
)
from cardsim._common.messages import language
from cardsim._deck_io import Choices, Description, as_deck, deck_content, description_text
from cardsim._deck_io.editing import edited_copy
from cardsim._design import Typesetter, faces_of, images, printout, tabletop
from cardsim._design.report.job import report

from ..bench import Bench, Download, Form
from ..draft import Draft
from ..project import FONTS

_SCREEN_DOTS = 150  # To an inch.


class Files(NamedTuple):
    sheet: Download
    description: Download
    notes: list[Message]


def view(bench: Bench) -> Data:
    return {"files": not bench.draft.deck._history.blanks and files(bench), "font": _font(bench)}


def _stem(bench: Bench) -> str:
    """Numbered, or a browser would rename the new sheet and leave its description with the old."""
    name = re.sub(r"-edit\d+$", "", bench.draft.source.path.stem)
    return f"{name}-edit{bench.work.revision}"


def files(bench: Bench) -> Files:
    # In a context of its own, so that the browser's language is not saved with the deck.
    return Context().run(_files, bench, _stem(bench), language())


@functools.lru_cache(1)  # The stem changes with every change to the work.
def _files(bench: Bench, stem: str, users_language: str) -> Files:
    with tempfile.TemporaryDirectory() as folder, speaking(None):
        prefer_language(users_language)  # For a decimal mark, where the file shows none.
        deck = as_deck(bench.draft.deck)
        out = Path(folder, f"{stem}.toml")
        try:
            notes = edited_copy.output_path(deck, out)[1] + edited_copy.write_edited(deck, [], out)
            sheet = out.with_suffix(edited_copy.sheet_suffix(deck))
            table = sheet.read_bytes()
            description = out.read_bytes()
        except InputError as problem:
            instead = Message(
                "Until then, you get a plain table of the cards, without your other columns and "
                "formulas.",
            )
            notes = [problem.message, instead]
            sheet = out.with_suffix(".xlsx")
            table = deck_content(deck, sheet)
            described = Description.of(deck, sheet, Choices())
            description = description_text(described, out.parent).encode()
    # The description is always offered, so it needs no note.
    notes = [note for note in notes if note.code != "editing.described"]
    return Files(Download(sheet.name, table), Download(out.name, description), notes)


def on_report(bench: Bench, form: Form) -> None:
    name = f"{_stem(bench)}-report.html"
    run = functools.partial(report, bench.draft.deck, players=bench.work.players)
    bench.ask("report", lambda **options: Download(name, run(**options).html.encode()))


def _font(bench: Bench) -> Path | None:
    """The last that was added."""
    fonts = [path for path in bench.extras.glob("*") if path.suffix.lower() in FONTS]
    return max(fonts, key=os.path.getmtime, default=None)


@functools.lru_cache(2)
def _typesetter(
    bench: Bench, draft: Draft, font: Path | None, is_plain: bool = False
) -> Typesetter:
    """Pictures are those that were added, and any beside a file that was opened from the disk."""
    folders = [bench.extras, *([Path(bench.work.opened).parent] if bench.work.opened else [])]
    return Typesetter(draft.deck, is_plain, font, folders)


def card_picture(bench: Bench, draft: Draft, number: int, rolled: int | None) -> bytes:
    faces = faces_of(draft.deck)[number : number + 1] or abort(404)
    with called_by(Caller(id)):  # The notes are given when the cards are printed.
        typesetter = _typesetter(bench, draft, _font(bench))
        return typesetter.draw("images", faces, _SCREEN_DOTS, bleed=0, rolled=rolled)[0]


def on_title(bench: Bench, form: Form) -> None:
    bench.change(bench.draft.with_goals(title=form["title"].strip() or None))


def on_print(bench: Bench, form: Form) -> None:
    draft = bench.draft
    stem = _stem(bench)
    kind = form["as"]
    earlier = bench.version(int(form["since"])).deck if form["since"] else None
    as_deck(draft.deck)  # This refuses blanks.

    def work(notes: Any, **options: Any) -> Download:
        with called_by(Caller(notes)):
            typesetter = _typesetter(bench, draft, _font(bench), "plain" in form)
            if kind == "pdf":
                made = printout(typesetter, None, form["paper"], earlier, "backs" in form)
            elif kind == "images":
                made = images(typesetter)
            else:  # The saved object names its pictures by their paths, so they are kept here.
                made = tabletop(typesetter, None, folder := free_path(str(bench.folder / "table")))
                write_files(folder, made.files)
        notes(Message("common.lines", "{lines:lines}", lines=made.account))
        if kind == "pdf":
            return Download(f"{stem}-cards.pdf", made.files[""])
        with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
            for name, file in made.files.items():
                archive.writestr(name, file)
        return Download(f"{stem}-{kind}.zip", content.getvalue())

    bench.ask("print", work)
