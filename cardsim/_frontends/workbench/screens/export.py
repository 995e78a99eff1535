"""What the designer takes away."""

import re
import tempfile
from contextvars import Context
from pathlib import Path
from typing import Any, NamedTuple

from cardsim._common.context import Caller, called_by
from cardsim._common.errors import InputError
from cardsim._common.messages import Message, language, speaking
from cardsim._deck_io.description import Description, description_text
from cardsim._deck_io.editing import edited_copy
from cardsim._deck_io.reading.choices import Choices
from cardsim._deck_io.writing import deck_content
from cardsim._design.printing.printout import printout
from cardsim._design.report.job import report
from cardsim._frontends.workbench.bench import Bench, Download, Form
from cardsim._frontends.workbench.screens.versions import draft_numbered
from cardsim._game.deck import Deck

# They are about flags, and about the description, which is always offered.
_UNTOLD = ("editing.more_options", "editing.described")


class Files(NamedTuple):
    sheet: Download
    description: Download
    notes: list[Message]


def _stem(bench: Bench) -> str:
    """Numbered, or a browser would rename the new sheet and leave its description with the old."""
    name = re.sub(r"-edit\d+$", "", bench.draft.source.path.stem)
    return f"{name}-edit{bench.project.work.revision}"


def files(bench: Bench) -> Files:
    stem = _stem(bench)
    if bench.kept.get("export", (None,))[0] != stem:
        with tempfile.TemporaryDirectory() as folder:
            # In a context of its own, so that the browser's language is not saved with the deck.
            made = Context().run(_files, bench.draft.deck, Path(folder, f"{stem}.toml"))
            bench.kept["export"] = stem, made
    kept: Files = bench.kept["export"][1]
    return kept


def _files(deck: Deck, out: Path) -> Files:
    try:
        notes = edited_copy.output_path(deck, out)[1] + edited_copy.write_edited(deck, [], out)
        sheet = out.with_suffix(edited_copy.sheet_suffix(deck))
        contents = sheet.read_bytes(), out.read_bytes()
    except InputError as problem:
        sheet = out.with_suffix(".xlsx")
        notes = [
            problem.message,
            Message(
                "bench.plain_table",
                "Until then, you get a plain table of the cards, without your other columns and "
                "formulas.",
            ),
        ]
        described = description_text(Description.of(deck, sheet, Choices()), out.parent)
        contents = deck_content(deck, sheet), described.encode()
    told = [each for each in notes if each.code not in _UNTOLD]
    return Files(Download(sheet.name, contents[0]), Download(out.name, contents[1]), told)


def view(bench: Bench) -> dict[str, Any]:
    return {"files": files(bench), "asked": bench.asked}


def _report(bench: Bench, form: Form) -> None:
    deck, name, lang = bench.draft.deck, f"{_stem(bench)}-report.html", language()
    players = bench.players

    def work(**options: Any) -> Download:
        return Download(name, report(deck, players=players, lang=lang, **options).html.encode())

    bench.ask("report", work)


def _print(bench: Bench, form: Form) -> None:
    deck, name, lang = bench.draft.deck, f"{_stem(bench)}-cards.pdf", language()
    earlier = draft_numbered(bench, int(form["since"])).deck if form["since"] else None
    paper = form["paper"]

    def work(notes: Any, **_: Any) -> Download:
        with speaking(lang), called_by(Caller(notes)):
            made = printout(deck, None, paper, earlier)
        notes(Message("common.lines", "{lines:lines}", lines=made.account))
        return Download(name, made.pdf)

    bench.ask("print", work)


ACTIONS = {"report": _report, "print": _print}
