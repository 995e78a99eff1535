"""The workbench's addresses, and who may ask for them.

A page is drawn here, and its script asks for it again whenever it may have changed.
"""

import io
import mimetypes
import secrets
from collections.abc import Callable
from pathlib import Path
from typing import Any

import flask
from babel.dates import format_datetime
from flask import abort, request

from cardsim._common import (
    ENGLISH,
    FIELDS,
    Data,
    InputError,
    Message,
    WordedError,
    figure,
    languages,
    naming,
    printable,
    said,
    speaking,
    worded,
)
from cardsim._common.messages import language
from cardsim._deck_io import MAX_FILE_BYTES
from cardsim._document import templates_in

from .bench import Bench, Download, Form, Library
from .screens import cards, export, file, goals, play, rules, start, suggestions, versions

# A sheet, its description, and what a form wraps them in.
MAX_REQUEST_BYTES = MAX_FILE_BYTES + 2**20
_SCREENS = {
    module.__name__.rpartition(".")[2]: module
    for module in (file, goals, rules, cards, suggestions, play, versions, export)
}
_ON_EVERY_SCREEN: dict[str, Callable[[Bench, Form], Message | None]] = {
    "undo": lambda bench, form: bench.undo(False, "keys" in form),
    "redo": lambda bench, form: bench.undo(True, "keys" in form),
    "players": lambda bench, form: bench.save(players=int(form["players"])),
    "stop": lambda bench, form: bench.stop(form["topic"]),
    "upload": lambda bench, form: bench.read_uploads(start.uploads()),
    "give_up": lambda bench, form: bench.change(bench.draft.replace(waiting=())),
    "read_again": lambda bench, form: bench.read_from_disk(Path(bench.work.opened or "")),
    "ignore_disk": lambda bench, form: bench.ignore_changes_on_disk(),
}
_GET_AND_POST = "GET", "POST"
_HEADERS = {
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Frame-Options": "SAMEORIGIN",
}
_POLICY = "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none'"


def _lines(message: Message) -> list[str]:
    return [printable(line) for line in worded(message, "field").split("\n")]


_TEMPLATES = templates_in(Path(__file__).with_name("screens"))
_TEMPLATES.globals |= {
    "figure": figure,
    "titles": FIELDS,
    "most_bytes": MAX_FILE_BYTES,
}
_TEMPLATES.filters |= {
    "lines": _lines,
    "when": lambda time: format_datetime(time, "d MMM y, HH:mm", locale=language()),
}


def make_app(
    library: Library, port: int, secret: str, first_deck: str | None, lang: str | None
) -> Any:
    """`first_deck` is the key of one to open at once. Without `lang`, the browser chooses."""
    # The secret is in every path, because a cookie would be sent to other ports too.
    root = f"/{secret}/"
    hosts = (f"127.0.0.1:{port}", f"localhost:{port}")
    app = flask.Flask(__name__, static_url_path=f"{root}static")
    app.config.update(MAX_CONTENT_LENGTH=MAX_REQUEST_BYTES, MAX_FORM_MEMORY_SIZE=MAX_REQUEST_BYTES)
    mimetypes.add_type("text/javascript", ".js")  # Windows may say otherwise, and block it.

    @app.before_request
    def refuse_strangers() -> Any:
        host = request.headers.get("Host")
        given = request.path.split("/")[1]
        is_ours = host in hosts and request.origin in (None, f"http://{host}")
        if is_ours and secrets.compare_digest(given.encode(), secret.encode()):
            return None
        advice = said(
            "Open the whole address that cardsim printed when the workbench started.",
        )
        return flask.Response(advice, 403, mimetype="text/plain")

    @app.after_request
    def confine(response: flask.Response) -> flask.Response:
        response.headers.update(_HEADERS)
        # A report brings a policy of its own, which allows nothing but its style and script.
        if request.endpoint != "download":
            response.headers["Content-Security-Policy"] = _POLICY
        return response

    def render(template: str, **values: Any) -> str:
        return _TEMPLATES.get_template(f"{template}.html").render(
            values, root=root, lang=language()
        )

    @app.route(root, methods=_GET_AND_POST)
    @app.route(f"{root}start", methods=_GET_AND_POST)
    def begin() -> Any:
        if request.form:
            return start.ACTIONS[request.form["action"]](library, request.form)
        if first_deck and request.path == root:
            return flask.redirect(f"{root}{first_deck}/cards")
        return render("page", screen="start", recent=library.recent())

    @app.route(f"{root}<key>/<any({', '.join(_SCREENS)}):screen>", methods=_GET_AND_POST)
    def show(key: str, screen: str) -> Any:
        """A GET gives the page. A POST does any action, and gives what the page should now hold."""
        bench = library.bench(key)
        form = request.form
        if form.get("action") == "upload" and (elsewhere := start.take_files(library, form, bench)):
            return elsewhere
        with bench.lock:
            answer = _act(bench, screen, form) if "action" in form else {}
            if not bench.draft.rows and screen != "file":
                return {"go": f"{key}/file"} if form else flask.redirect("file")
            # The stamp is taken before the page is drawn, so that no later news is missed.
            changed = bench.changed_on_disk()
            ticks = sum(worker.ticks for worker in bench.workers.values())
            stamp = f"{bench.actions}.{bench.work.revision}.{ticks}.{len(changed)}"
            if form.get("stamp") != stamp:
                values = _SCREENS[screen].view(bench)
                values.update(screen=screen, bench=bench, draft=bench.draft, changed=changed)
                answer.update(grid=values.get("grid"), revision=bench.work.revision, stamp=stamp)
                if not form:
                    return render("page", **values, state=answer)
                answer["html"] = render(screen, **values)
                answer["elsewhere"] = bench.changed_elsewhere(form["page"])
            return answer | {"busy": bench.is_busy}

    @app.get(f"{root}<key>/made/<topic>")
    def download(key: str, topic: str) -> Any:
        bench = library.bench(key)
        with bench.lock:
            if topic in ("sheet", "description") and bench.draft.rows:
                made = getattr(export.files(bench), topic)
            else:
                made = bench.result(topic)
        if not isinstance(made, Download):
            abort(404)
        is_shown = "show" in request.args and topic in ("report", "compare")
        return flask.send_file(
            io.BytesIO(made.content), download_name=made.name, as_attachment=not is_shown
        )

    @app.get(f"{root}<key>/card/<int:number>")
    def card(key: str, number: int) -> Any:
        """The picture of a card of the draft, or of the deck that the `game` is played with."""
        bench = library.bench(key)
        sitting = "game" in request.args and bench.kept.get("play")
        draft = sitting.draft if sitting else bench.draft
        rolled = request.args.get("rolled", type=int)
        return flask.Response(
            export.card_picture(bench, draft, number, rolled), mimetype="image/png"
        )

    @app.errorhandler(404)
    def not_found(_: object) -> Any:
        problem = Message("There is nothing at this address now.")
        return render("page", screen="problem", problem=problem), 404

    @app.errorhandler(WordedError)
    def explain(error: WordedError) -> Any:
        if request.form:
            return {"problem": _lines(error.message)}
        return render("page", screen="problem", problem=error.message), 409

    def in_readers_language(environ: Any, start_response: Any) -> Any:
        wanted = flask.Request(environ).accept_languages.best_match(languages(), ENGLISH)
        with speaking(lang or wanted), naming("field"):
            return app(environ, start_response)

    return in_readers_language


def _act(bench: Bench, screen: str, form: Form) -> Data:
    """A request that comes again gets the same answer, and does nothing more."""
    name = form["action"]
    action = getattr(_SCREENS[screen], f"on_{name}", _ON_EVERY_SCREEN.get(name)) or abort(400)
    if form["request"] not in bench.answered:
        bench.actions += 1
        bench.live.wanted.clear()  # The page that is drawn next says what it wants.
        try:
            bench.act_for(form["tab"], form["page"], int(form["revision"]))
            notice = action(bench, form)
            answer = {"notice": notice and _lines(notice)}
        except InputError as problem:
            answer = {"problem": _lines(problem.message)}
        bench.answered[form["request"]] = answer
    return dict(bench.answered[form["request"]])
