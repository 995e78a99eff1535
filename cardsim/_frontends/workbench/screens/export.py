"""What the designer takes away."""

import functools
import re
import tempfile
from contextvars import Context
from pathlib import Path
from typing import Any, NamedTuple

from cardsim._common.context import Caller, called_by
from cardsim._common.errors import InputError
from cardsim._common.messages import Message, language, speaking
from cardsim._common.messages.language import prefer_language
from cardsim._deck_io.description import Description, description_text
from cardsim._deck_io.editing import edited_copy
from cardsim._deck_io.reading.choices import Choices
from cardsim._deck_io.writing import deck_content
from cardsim._design.printing.printout import printout
from cardsim._design.printing.typesetting import Typesetter
from cardsim._design.report.job import report
from cardsim._frontends.workbench.bench import Bench, Download, Form, Values


class Files(NamedTuple):
    sheet: Download
    description: Download
    notes: list[Message]


def view(bench: Bench) -> Values:
    return {"files": files(bench)}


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
        deck, out = bench.draft.deck, Path(folder, f"{stem}.toml")
        try:
            notes = edited_copy.output_path(deck, out)[1] + edited_copy.write_edited(deck, [], out)
            sheet = out.with_suffix(edited_copy.sheet_suffix(deck))
            table, description = sheet.read_bytes(), out.read_bytes()
        except InputError as problem:
            instead = Message(
                "bench.plain_table",
                "Until then, you get a plain table of the cards, without your other columns and "
                "formulas.",
            )
            notes, sheet = [problem.message, instead], out.with_suffix(".xlsx")
            table, described = deck_content(deck, sheet), Description.of(deck, sheet, Choices())
            description = description_text(described, out.parent).encode()
    # The description is always offered, so it needs no note.
    notes = [note for note in notes if note.code != "editing.described"]
    return Files(Download(sheet.name, table), Download(out.name, description), notes)


def _report(bench: Bench, form: Form) -> None:
    name = f"{_stem(bench)}-report.html"
    run = functools.partial(report, bench.draft.deck, players=bench.work.players, lang=language())
    bench.ask("report", lambda **options: Download(name, run(**options).html.encode()))


def _print(bench: Bench, form: Form) -> None:
    deck, name, lang = bench.draft.deck, f"{_stem(bench)}-cards.pdf", language()
    earlier = bench.version(int(form["since"])).deck if form["since"] else None

    def work(notes: Any, **options: Any) -> Download:
        with speaking(lang), called_by(Caller(notes)):
            printed = printout(Typesetter(deck), None, form["paper"], earlier)
        notes(Message("common.lines", "{lines:lines}", lines=printed.account))
        return Download(name, printed.files[""])

    bench.ask("print", work)


ACTIONS = {"report": _report, "print": _print}
