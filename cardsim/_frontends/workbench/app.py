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

from cardsim._common.errors import InputError, WordedError
from cardsim._common.formatting import figure
from cardsim._common.messages import Message, language, naming, said, speaking, worded
from cardsim._common.messages.language import ENGLISH, languages
from cardsim._common.text import printable
from cardsim._common.version import PACKAGE
from cardsim._deck_io.loading import checked_size
from cardsim._deck_io.reading.grid import MAX_FILE_BYTES
from cardsim._document.html import templates_in
from cardsim._frontends.workbench.bench import Bench, Download, Form, Library, Values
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
_SCREENS = {
    module.__name__.rpartition(".")[2]: module
    for module in (file, goals, rules, cards, suggestions, play, versions, export)
}
_ON_EVERY_SCREEN: dict[str, Callable[[Bench, Form], None]] = {
    "undo": lambda bench, form: bench.undo(),
    "redo": lambda bench, form: bench.undo(is_redo=True),
    "players": lambda bench, form: bench.save(players=int(form["players"])),
    "stop": lambda bench, form: bench.stop(form["topic"]),
    "upload": lambda bench, form: bench.read_uploads(_uploads()),
    "read_again": lambda bench, form: bench.read_from_disk(Path(bench.work.opened or "")),
    "ignore_disk": lambda bench, form: bench.ignore_changes_on_disk(),
}
_SAMPLE = "sample-deck.csv"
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
_TEMPLATES.globals |= {"figure": figure, "most_bytes": MAX_FILE_BYTES}
_TEMPLATES.filters |= {
    "lines": _lines,
    "when": lambda time: format_datetime(time, "d MMM y, HH:mm", locale=language()),
}


def make_app(
    library: Library, port: int, secret: str, first_deck: str | None, lang: str | None
) -> Any:
    """`first_deck` is the key of one to open at once. Without `lang`, the browser chooses."""
    # The secret is in every path, because a cookie would be sent to other ports too.
    root, hosts = f"/{secret}/", (f"127.0.0.1:{port}", f"localhost:{port}")
    app = flask.Flask(__name__, static_url_path=f"{root}static")
    app.config.update(MAX_CONTENT_LENGTH=MAX_REQUEST_BYTES, MAX_FORM_MEMORY_SIZE=MAX_REQUEST_BYTES)
    mimetypes.add_type("text/javascript", ".js")  # Windows may say otherwise, and block it.

    @app.before_request
    def refuse_strangers() -> Any:
        host, given = request.headers.get("Host"), request.path.split("/")[1]
        is_ours = host in hosts and request.origin in (None, f"http://{host}")
        if is_ours and secrets.compare_digest(given.encode(), secret.encode()):
            return None
        advice = said(
            "bench.wrong_address",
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
    def start() -> Any:
        if request.form.get("action") == "sample":
            sample = {_SAMPLE: (PACKAGE / _SAMPLE).read_bytes()}
            return {"go": f"{root}{library.open_uploads(sample)}/cards"}
        if request.form:
            return {"go": f"{root}{library.open_uploads(_uploads())}/file"}
        if first_deck and request.path == root:
            return flask.redirect(f"{root}{first_deck}/cards")
        return render("page", screen="start", recent=library.recent())

    @app.route(f"{root}<key>/<any({', '.join(_SCREENS)}):screen>", methods=_GET_AND_POST)
    def show(key: str, screen: str) -> Any:
        """A GET gives the page. A POST does any action, and gives what the page should now hold."""
        bench, form = library.bench(key), request.form
        with bench.lock:
            answer = _act(bench, screen, form) if "action" in form else {}
            if not bench.draft.rows and screen != "file":
                return {"go": "file"} if form else flask.redirect("file")
            # The stamp is taken before the page is drawn, so that no later news is missed.
            changed = bench.changed_on_disk()
            stamp = f"{bench.actions}.{bench.live.ticks}.{bench.slow.ticks}.{len(changed)}"
            if form.get("stamp") != stamp:
                values = _SCREENS[screen].view(bench)
                values.update(screen=screen, bench=bench, draft=bench.draft, changed=changed)
                answer.update(grid=values.get("grid"), revision=bench.work.revision, stamp=stamp)
                if not form:
                    return render("page", **values, state=answer)
                answer["html"] = render(screen, **values)
                answer["elsewhere"] = bench.changed_elsewhere(form["tab"])
            return answer | {"busy": bench.is_busy}

    @app.get(f"{root}<key>/made/<topic>")
    def download(key: str, topic: str) -> Any:
        bench = library.bench(key)
        with bench.lock:
            if topic in ("sheet", "description") and bench.draft.rows:
                made = getattr(export.files(bench), topic)
            else:
                made = topic in bench.asked and bench.asked[topic].task.result
        if not isinstance(made, Download):
            abort(404)
        is_shown = "show" in request.args and topic in ("report", "compare")
        return flask.send_file(
            io.BytesIO(made.content), download_name=made.name, as_attachment=not is_shown
        )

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


def _uploads() -> dict[str, bytes]:
    files = {sent.filename or "": sent.read() for sent in request.files.getlist("file")}
    return {name: checked_size(content, name) for name, content in files.items()}


def _act(bench: Bench, screen: str, form: Form) -> Values:
    action = (_ON_EVERY_SCREEN | _SCREENS[screen].ACTIONS).get(form["action"]) or abort(400)
    bench.actions += 1
    bench.live.wanted.clear()  # The page that is drawn next says what it wants.
    try:
        bench.act_for(form["tab"], int(form["revision"]))
        notice = action(bench, form)
    except InputError as problem:
        return {"problem": _lines(problem.message)}
    return {"notice": notice and _lines(notice)}
