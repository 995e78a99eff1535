"""`cardsim.print_cards`."""

import dataclasses
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Literal

from cardsim._common import (
    Caller,
    Message,
    Option,
    PathLike,
    called_by,
    check_choice,
    check_new_folder,
    free_path,
    in_language,
    matching,
    not_both,
    notify,
    print_note,
    write_files,
    write_new_file,
)
from cardsim._deck_io import DeckFile, DeckLike, as_deck, description
from cardsim._document import checked_path
from cardsim._game import Deck, Intent, RulesLike, intent_of, with_intent

from .printout import printout
from .tabletop import images, tabletop
from .typesetting import Typesetter


def print_cards(
    deck: DeckLike = None,
    out: PathLike | None = None,
    *,
    as_: Literal["pdf", "images", "tts"] = "pdf",
    title: str | None = None,
    art: str | None = None,
    text: str | None = None,
    colours: Mapping[str, str] | None = None,
    backs: bool = False,
    plain: bool = False,
    paper: Literal["a4", "letter"] = "a4",
    changed_from: DeckLike = None,
    font: PathLike | None = None,
    rules: RulesLike = None,
    notes: Callable[[Message], object] | None = None,
    lang: str | None = None,
) -> Path:
    """Write cards to play with, and return the path of the file or the folder.

    Args:
        out: A new .pdf file, or else a new folder. By default, the next name that is free.
        as_: A PDF with the rules, images for a card printer, or files for Tabletop Simulator.
        title, art, text, colours: The game's name, the headers of the columns of pictures and of
            text, and colours by element. By default they are the description's, or are found.
        backs: Whether a PDF has backs, for printing on both sides.
        plain: Whether the cards are black and white, with no picture or text.
        changed_from: An earlier deck. Only the cards that it lacks are printed, with a list of
            those to take out of it.
        font: A .ttf or .otf file, for letters that the built-in font lacks.
        rules: In place of the deck's house rules.
        notes: A function to call with each `Message` that would go to standard error, such as
            one about a missing picture.
    """
    with in_language(lang), called_by(Caller(print_note if notes is None else notes)):
        check_choice(Option("as_"), as_, ("pdf", "images", "tts"))
        asked = Intent.of(title=title, art=art, text=text, colours=colours)
        opened = with_intent(as_deck(deck), asked)
        for element in asked.colours:
            check_choice(
                Option("colours"), matching(element, opened.elements) or element, opened.elements
            )
        typesetter = Typesetter(opened, plain, None if font is None else Path(font))
        if as_ == "pdf":
            path = free_path("cards", ".pdf") if out is None else checked_path(out, ".pdf")
            earlier = None
            if changed_from is not None:
                same_text = Intent(text=intent_of(opened).text)
                earlier = with_intent(_read_alike(changed_from, opened), same_text)
            made = printout(typesetter, rules, paper, earlier, backs)
            write_new_file(path, made.files[""])
        elif changed_from is not None:
            raise not_both("changed_from", "as_")
        else:
            check_new_folder(path := free_path(f"cards-{as_}") if out is None else Path(out))
            made = images(typesetter) if as_ == "images" else tabletop(typesetter, rules, path)
            write_files(path, made.files)
        notify(
            Message("print.wrote", "Wrote {path}. {account:lines}", path=path, account=made.account)
        )
        return path


def _read_alike(earlier: DeckLike, deck: Deck) -> Deck:
    """An earlier version of a sheet needs whatever had to be said about the sheet itself."""
    if not (deck._origin and isinstance(earlier, str | os.PathLike)):
        return as_deck(earlier)
    path = Path(earlier)
    choices = deck._origin.choices
    if path.suffix.lower() == description.SUFFIX:
        return as_deck(earlier)
    if path.suffix.lower() != deck._origin.path.suffix.lower():
        choices = dataclasses.replace(choices, sheet=None, encoding=None, separator=None)
    return as_deck(DeckFile(path, choices))
