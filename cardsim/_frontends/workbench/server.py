"""`cardsim.workbench`."""

import logging
import os
import secrets
import socket
import tempfile
import webbrowser
from pathlib import Path

from cardsim._common import (
    VARIABLE,
    Message,
    PathLike,
    given_language,
    in_language,
    input_error,
    known,
    notify,
    require,
    whole_number,
)
from cardsim._deck_io import Choices, DeckFile

_LOOPBACK = "127.0.0.1"
_REDIRECT = (
    '<!doctype html><meta http-equiv="refresh" content="0; url={0}"><a href="{0}">cardsim</a>'
)


def workbench(
    deck: PathLike | DeckFile | None = None,
    *,
    port: int | None = None,
    browser: bool = True,
    lang: str | None = None,
) -> None:
    """Serve the workbench until Ctrl-C, and print its address. It needs the extra `workbench`.

    Args:
        deck: The path of a deck file or description. By default, the page asks for one.
        port: By default, any that is free.
        browser: Whether to open the address in the browser.
        lang: "en" or "uk". By default, the browser's language.
    """
    if not isinstance(deck, DeckFile):
        deck = DeckFile(None if deck is None else Path(deck), Choices())
    with in_language(lang):
        require("flask", "workbench")
        waitress = require("waitress", "workbench")
        from cardsim._deck_io import open_deck

        from .app import MAX_REQUEST_BYTES, make_app
        from .bench import Library

        if deck.path is None:
            open_deck(deck)  # This refuses choices that are about no file.
        with _listen(port) as listener, Library() as library:
            port = listener.getsockname()[1]
            secret = secrets.token_urlsafe(24)
            first_deck = library.open_file(deck.path, deck.choices) if deck.path else None
            lang = given_language() or known(os.environ.get(VARIABLE, ""))
            # Or it would warn whenever a request has to wait.
            logging.getLogger("waitress.queue").disabled = True
            server = waitress.create_server(
                make_app(library, port, secret, first_deck, lang),
                sockets=[listener],
                threads=6,
                max_request_body_size=MAX_REQUEST_BYTES,
            )
            address = f"http://{_LOOPBACK}:{port}/{secret}/"
            print(address, flush=True)
            notify(
                Message(
                    "bench.running",
                    "The workbench is running at that address. Your work is saved as you go. Press "
                    "Ctrl-C to stop.",
                )
            )
            if browser:
                # Other users can read a browser's command line, but not this file.
                folder = library.enter_context(tempfile.TemporaryDirectory(dir=library.folder))
                (link := Path(folder, "open.html")).write_text(_REDIRECT.format(address))
                webbrowser.open(link.as_uri())
            server.run()


def _listen(port: int | None) -> socket.socket:
    port = whole_number(Message("The port"), port or 0, 0, 65_535)
    try:
        return socket.create_server((_LOOPBACK, port))
    except OSError:
        raise input_error(
            "bench.port_taken",
            "Port {number} cannot be used: another program may have it. Choose another, or leave "
            "out {port=}.",
            number=port,
        ) from None
