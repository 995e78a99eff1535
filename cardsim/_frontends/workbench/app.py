"""The workbench's addresses. A page is drawn here, and asked for again as it changes."""

import io
import mimetypes
from collections.abc import Callable
from pathlib import Path
from typing import Any

import flask
from babel.dates import format_datetime
from flask import abort, request
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException

from cardsim._common.errors import InputError, WordedError, input_error
from cardsim._common.formatting import brief, figure
from cardsim._common.messages import Message, language, naming, speaking, worded
from cardsim._common.messages.language import ENGLISH, languages
from cardsim._common.text import printable
from cardsim._deck_io.reading.choices import Choices
from cardsim._deck_io.reading.grid import MAX_FILE_BYTES
from cardsim._document.html import templates_in
from cardsim._frontends.workbench import opening
from cardsim._frontends.workbench.bench import Bench, Download, Form
from cardsim._frontends.workbench.guard import guard
from cardsim._frontends.workbench.library import Library
from cardsim._frontends.workbench.screens import (
    cards,
    export,
    file,
    goals,
    play,
    rules,
    suggestions,
    versions,
)

# A sheet, its description, and what a form wraps them in.
MAX_REQUEST_BYTES = MAX_FILE_BYTES + 2**20
SCREENS: dict[str, Any] = {
    each.__name__.rpartition(".")[2]: each
    for each in (file, goals, cards, suggestions, rules, play, versions, export)
}


def _lines(message: Message) -> list[str]:
    return [*map(printable, worded(message, "field").split("\n"))]


_TEMPLATES = templates_in(Path(__file__).with_name("screens"))
_TEMPLATES.globals |= {"brief": brief, "figure": figure, "most_bytes": MAX_FILE_BYTES}
_TEMPLATES.filters |= {
    "lines": _lines,
    "when": lambda time: format_datetime(time, "d MMM y, HH:mm", locale=language()),
}


def _uploads() -> list[opening.Upload]:
    found = [(each.filename or "", each.read()) for each in request.files.getlist("file")]
    for name, _ in (each for each in found if len(each[1]) > MAX_FILE_BYTES):
        raise input_error(
            "deck.file_too_big",
            "{path} is past the limit of {megabytes} MB for a deck file.",
            path=name,
            megabytes=MAX_FILE_BYTES >> 20,
        )
    return found


def _read_again(bench: Bench, form: Form) -> None:
    opening.read_from_disk(bench.project, Path(bench.project.work.opened or ""), Choices())


_ON_EVERY_SCREEN: dict[str, Callable[[Bench, Form], None]] = {
    "undo": lambda bench, form: bench.project.undo(),
    "redo": lambda bench, form: bench.project.undo(is_redo=True),
    "players": lambda bench, form: bench.project.save(players=int(form["players"])),
    "stop": lambda bench, form: bench.stop(form["topic"]),
    "upload": lambda bench, form: opening.read_uploads(bench.project, _uploads()),
    "read_again": _read_again,
    "ignore_disk": lambda bench, form: opening.accept_disk_as_it_is(bench.project),
}


def make_app(library: Library, port: int, secret: str, first: str | None, lang: str | None) -> Any:
    """`first` is the key of the deck to open at once. Without `lang`, the browser chooses."""
    root = f"/{secret}/"
    app = flask.Flask(__name__, static_url_path=f"{root}static")
    app.config.update(MAX_CONTENT_LENGTH=MAX_REQUEST_BYTES, MAX_FORM_MEMORY_SIZE=MAX_REQUEST_BYTES)
    guard(app, port, secret)
    mimetypes.add_type("text/javascript", ".js")  # Windows may say otherwise, and block it.

    def drawn(template: str, **values: Any) -> str:
        return _TEMPLATES.get_template(f"{template}.html").render(
            values, root=root, lang=language()
        )

    def page(template: str, **values: Any) -> str:
        return drawn("page", screen=template, **values)

    def bench_of(key: str) -> Bench:
        return library.bench(key) if library.has(key) else abort(404)

    @app.get(root)
    def enter() -> ResponseReturnValue:
        return flask.redirect(f"{root}{first}/cards") if first else start()

    @app.get(f"{root}start")
    def start() -> str:
        return page("start", recent=library.recent())

    @app.post(root)
    @app.post(f"{root}start")
    def open_deck() -> ResponseReturnValue:
        if request.form["action"] == "sample":
            return {"go": f"{root}{library.open_sample()}/cards"}
        return {"go": f"{root}{library.open_uploads(_uploads())}/file"}

    @app.route(f"{root}<key>/<screen>", methods=["GET", "POST"])
    def show(key: str, screen: str) -> ResponseReturnValue:
        """A GET gives the page. A POST does any action, and gives what the page should now hold."""
        bench, form = bench_of(key), request.form
        if screen not in SCREENS:
            abort(404)
        with bench.lock:
            answer = _act(bench, screen, form) if "action" in form else {}
            if not bench.draft.rows and screen != "file":
                return {"go": "file"} if form else flask.redirect("file")
            # Taken before the page is drawn, so that nothing later is missed.
            changed = opening.changed_on_disk(bench.project)
            stamp = f"{bench.stamp}.{len(changed)}"
            if form.get("stamp") == stamp:
                return {"busy": bench.is_busy}
            values = SCREENS[screen].view(bench)
            values |= {"bench": bench, "draft": bench.draft, "changed": [*map(Path, changed)]}
            answer |= {"grid": values.get("grid"), "revision": bench.project.work.revision}
            if not form:
                return page(screen, **values, state=answer)
            answer["elsewhere"] = bench.project.changed_elsewhere(form["tab"])
            is_busy = bench.is_busy or not stamp.startswith(f"{bench.stamp}.")
            return answer | {
                "html": drawn(screen, screen=screen, **values),
                "stamp": stamp,
                "busy": is_busy,
            }

    @app.get(f"{root}<key>/made/<what>")
    def download(key: str, what: str) -> ResponseReturnValue:
        with (bench := bench_of(key)).lock:
            if what in ("sheet", "description") and bench.draft.rows:
                made = getattr(export.files(bench), what)
            else:
                made = what in bench.asked and bench.asked[what].task.result
        if not isinstance(made, Download):
            abort(404)
        is_shown = "show" in request.args and what in ("report", "compare")
        name, content = made.name, io.BytesIO(made.content)
        return flask.send_file(content, download_name=name, as_attachment=not is_shown)

    @app.errorhandler(WordedError)
    def explain(error: WordedError) -> ResponseReturnValue:
        if request.method == "POST":
            return {"problem": _lines(error.message)}
        return page("problem", told=error.message), 409

    @app.errorhandler(403)
    def refuse(error: HTTPException) -> ResponseReturnValue:
        return (
            str(
                Message(
                    "bench.wrong_address",
                    "Open the whole address that cardsim printed when the workbench started.",
                )
            ),
            403,
            {"Content-Type": "text/plain; charset=utf-8"},
        )

    def in_readers_words(environ: Any, start_response: Any) -> Any:
        wanted = flask.Request(environ).accept_languages.best_match(languages(), ENGLISH)
        with speaking(lang or wanted), naming("field"):
            return app(environ, start_response)

    return in_readers_words


def _act(bench: Bench, screen: str, form: Form) -> dict[str, Any]:
    action = (_ON_EVERY_SCREEN | SCREENS[screen].ACTIONS).get(form["action"]) or abort(400)
    before = bench.draft
    bench.actions += 1
    try:
        bench.project.act_for(form["tab"], int(form["revision"]))
        notice = action(bench, form)
    except InputError as problem:
        return {"problem": _lines(problem.message)}
    if bench.draft is not before:
        bench.live.forget_wishes()
    return {"notice": notice and _lines(notice)}
