"""`cardsim.print_cards`."""

import dataclasses
import os
from collections.abc import Callable
from pathlib import Path
from typing import Literal

from cardsim._common.context import Caller, called_by, notify, print_note
from cardsim._common.errors import in_language
from cardsim._common.files import free_path, write_new_file
from cardsim._common.messages import Message
from cardsim._deck_io import description
from cardsim._deck_io.loading import DeckLike, as_deck
from cardsim._deck_io.reading.choices import DeckFile
from cardsim._design.printing.printout import printout
from cardsim._document.html import checked_path
from cardsim._game.deck import Deck
from cardsim._game.rules import RulesLike


def print_cards(
    deck: DeckLike = None,
    out: str | os.PathLike[str] | None = None,
    *,
    paper: Literal["a4", "letter"] = "a4",
    changed_from: DeckLike = None,
    font: str | os.PathLike[str] | None = None,
    rules: RulesLike = None,
    notes: Callable[[Message], object] | None = None,
    lang: str | None = None,
) -> Path:
    """Write a PDF for a playtest: every card, a key to the die and the rules. Returns its path.

    Args:
        out: A new .pdf file. By default, cards.pdf or the next name that is free.
        changed_from: An earlier deck. Only the cards that it lacks are printed, with a list of
            those to take out of it.
        font: A TrueType file, for letters that the built-in font lacks.
        rules: In place of the deck's house rules.
        notes: A function to call with each `Message` that would go to standard error, such as
            one about a letter that could not be printed.
    """
    with in_language(lang), called_by(Caller(print_note if notes is None else notes)):
        opened = as_deck(deck)
        path = free_path("cards", ".pdf") if out is None else checked_path(out, ".pdf")
        earlier = None if changed_from is None else _read_alike(changed_from, opened)
        made = printout(opened, rules, paper, earlier, None if font is None else Path(font))
        write_new_file(path, made.pdf)
        notify(
            Message("print.wrote", "Wrote {path}. {account:lines}", path=path, account=made.account)
        )
        return path


def _read_alike(earlier: DeckLike, deck: Deck) -> Deck:
    """An earlier version of a sheet needs whatever had to be said about the sheet itself."""
    if not (deck._origin and isinstance(earlier, str | os.PathLike)):
        return as_deck(earlier)
    path, choices = Path(earlier), deck._origin.choices
    if path.suffix.lower() == description.SUFFIX:
        return as_deck(earlier)
    if path.suffix.lower() != deck._origin.path.suffix.lower():
        choices = dataclasses.replace(choices, sheet=None, encoding=None, separator=None)
    return as_deck(DeckFile(path, choices))
