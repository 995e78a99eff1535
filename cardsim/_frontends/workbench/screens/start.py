"""Opening a deck: from dropped files, from a sample or from nothing."""

import secrets
from pathlib import Path

import flask

from cardsim._common import ENGLISH, FIELDS, PACKAGE, Data, Files, Message, input_error, said
from cardsim._common.messages import language
from cardsim._deck_io import Choices, Description, checked_size, delimited
from cardsim._game import Intent

from ..bench import Bench, Form, Library, key_of
from ..project import is_same_deck, sheets_among


def uploads() -> Files:
    files = {}
    for sent in flask.request.files.getlist("file"):
        sent.seek(0)
        files[sent.filename or ""] = checked_size(sent.read(), sent.filename or "")
    return files


def _opened(library: Library, files: Files, screen: str = "file") -> Data:
    library.bench(key := key_of(files), lambda project: project.read_uploads(files))
    return {"go": f"{key}/{screen}"}


def take_files(library: Library, form: Form, bench: Bench | None = None) -> Data:
    """Dropped on a deck's page, or else at the start. Empty if they are that deck's own.

    The form's `into` answers the question of which deck they belong to: a key, or "new".
    """
    files = uploads()
    into = form.get("into")
    for name in () if into else sheets_among(files)[:1]:
        if bench and not is_same_deck(bench.work, name, files[name]):
            question = Message("{file} seems to be another deck than {deck}, which is open.")
            return _asking(question, name, bench.folder.name, bench.draft.source.path)
        for key, work, _ in () if bench or library.has(key_of(files)) else library.recent():
            if is_same_deck(work, name, files[name]):
                question = Message(
                    "{file} seems to be a newer save of {deck}, which you have worked on.",
                )
                return _asking(question, name, key, work.draft.source.path)
    if into == "new" or not (into or bench):
        return _opened(library, files)
    if bench:
        return {}
    with (earlier := library.bench(form["into"])).lock:
        earlier.act_for(form["tab"], form["page"], earlier.work.revision)
        earlier.read_uploads(files)
    return {"go": f"{into}/file"}


def _asking(question: Message, file: str, key: str, deck: Path) -> Data:
    answers = {
        key: said("Go on with my edits and goals"),
        "new": said("Open it as a separate deck"),
    }
    return {"question": str(question.with_values(file=file, deck=deck.name)), "answers": answers}


def _sample(library: Library, form: Form) -> Data:
    path = PACKAGE / (
        "sample-deck.csv" if language() == ENGLISH else f"sample-deck-{language()}.csv"
    )
    name = said("sample-deck.csv")
    return _opened(library, {name: path.read_bytes()}, "cards")


def _from_nothing(library: Library, form: Form) -> Data:
    attributes = [name.strip() for name in form["attributes"].split(",") if name.strip()]
    header = [*(str(FIELDS[label]) for label in ("name", "element", "tier")), *attributes]
    if not attributes or len({name.casefold() for name in header}) < len(header):
        raise input_error(
            "bench.name_attributes", "Name the attributes, each once, with commas between them."
        )
    card = [said("New card {number}", number=1), said("fire")]
    columns = list(range(4, len(header) + 1))
    choices = Choices(name=1, element=2, tier=3, attributes=columns, separator=",", to_fill=True)
    file = Path(said("new-deck.csv"))
    described = Description(file, choices, intent=Intent(range="1..10"))
    key = secrets.token_hex(8)
    library.bench(key, lambda project: project.read(described, delimited([header, card], ",")))
    return {"go": f"{key}/cards"}


ACTIONS = {"upload": take_files, "sample": _sample, "new": _from_nothing}
