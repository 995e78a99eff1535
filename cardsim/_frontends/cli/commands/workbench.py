"""`cardsim workbench`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import cardsim
from cardsim._deck_io.reading.choices import DeckFile
from cardsim._frontends.cli import options

File = Annotated[
    Path | None, Argument(metavar="[FILE]", help="A deck. Default: choose one on the page.")
]
Port = Annotated[
    int | None,
    Option(metavar="N", parser=options.count, help="The port. Default: any that is free."),
]
NoBrowser = Annotated[bool, Option("--no-browser", help="Only print the address.")]


def workbench(
    deck: DeckFile, file: File = None, port: Port = None, no_browser: NoBrowser = False
) -> None:
    """Edit a deck in your browser, and see at once what each change does.

    \b
    Example:
      cardsim workbench my-cards.xlsx
    """
    cardsim.workbench(options.deck_at(file, deck), port=port, browser=not no_browser)
