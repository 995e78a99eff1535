"""`cardsim print`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

import cardsim
from cardsim._deck_io.reading.choices import DeckFile
from cardsim._frontends.cli import options

Out = Annotated[
    Path | None, Option(metavar="FILE.pdf", help="A new file for the cards. Default: cards.pdf.")
]
Paper = Annotated[Any, Option(metavar="a4|letter", parser=str, help="The paper. Default: a4.")]
Earlier = Annotated[
    Path | None,
    Option(metavar="FILE", help="Print only the cards that differ from this earlier deck."),
]
Font = Annotated[
    Path | None,
    Option(metavar="FILE.ttf", help="A TrueType font, for letters that the built-in one lacks."),
]


def print_(
    deck: DeckFile,
    out: Out = None,
    paper: Paper = "a4",
    changed_from: Earlier = None,
    font: Font = None,
    mode: options.Mode = None,
    rule: options.Switches = None,
) -> None:
    """Write a PDF for a playtest: cards to cut out, a key to the die, and the rules.

    \b
    Examples:
      cardsim print --deck my-cards.xlsx --out cards.pdf
      cardsim print --deck new.xlsx --changed-from old.xlsx --out reprint.pdf
    """
    rules = options.overrides(mode, rule)
    cardsim.print_cards(deck, out, paper=paper, changed_from=changed_from, font=font, rules=rules)
