"""Writing a deck so that it reads back unchanged."""

import contextlib
import itertools
import os
from pathlib import Path
from typing import Any

from cardsim._common.context import notify
from cardsim._common.errors import InputError, input_error
from cardsim._common.files import write_new_file
from cardsim._common.messages import Message
from cardsim._deck_io.description import Description, description_text
from cardsim._deck_io.loading import describe, read_content, read_dataframe
from cardsim._deck_io.reading.choices import Choices
from cardsim._deck_io.tables import WRITERS, Cells, plain_cells
from cardsim._game.deck import Deck
from cardsim._game.rules import changed_switches


def faces_of(deck: Deck, attribute: str) -> list[str]:
    """The numbers of the die's faces that show it."""
    return [str(face) for face, name in enumerate(deck.die, 1) if name == attribute]


def _table(deck: Deck, marks_faces: bool, marks_order: bool = False) -> Cells:
    """Marked headers carry the die, and keep an attribute called `total` from being left out."""

    def title(attribute: str) -> str:
        faces = " ".join(faces_of(deck, attribute))
        return f"{attribute} [face {faces}]" if faces else f"{attribute} [no face]"

    titles = map(title, deck.attributes) if marks_faces else deck.attributes
    order = f" [{' < '.join(deck.tiers)}]" if marks_order else ""
    table: Cells = [["name", "element", *titles, "tier" + order]]
    table += [[card.name, card.element, *card.values, card.tier] for card in deck.cards]
    return table if deck.tiers else [row[:-1] for row in table]


def _has_cards_of(read: Deck, deck: Deck) -> bool:
    return read == deck and [card.tier for card in read.cards] == [card.tier for card in deck.cards]


def reads_back(deck: Deck, content: bytes, choices: Choices, name: str) -> Deck | None:
    """The deck in this content, if it has the same cards, tiers and die as the given one."""
    with contextlib.suppress(InputError):
        read = read_content(content, choices, name).deck
        if _has_cards_of(read, deck):
            return read
    return None


def deck_content(deck: Deck, path: Path) -> bytes:
    """A plain table in the format that the path's suffix names, checked by reading it back."""
    write = WRITERS.get(path.suffix.lower())
    if write is None:
        raise input_error(
            "deck.bad_suffix",
            "Cannot write {path}: its name must end in {suffixes}.",
            path=str(path),
            suffixes=list(WRITERS),
        )
    for marks in itertools.product((False, True), repeat=2):
        content = write(_table(deck, *marks))
        read = reads_back(deck, content, Choices(), path.name)
        if read and read.tiers == deck.tiers:
            return content
    raise input_error(
        "deck.would_not_read_back",
        "{path} was not written, since it would not read back as the same deck. Look for names "
        "with stray spaces or control characters, or elements that differ only in case.",
        path=str(path),
    )


def save_deck(deck: Deck, path: str | os.PathLike[str]) -> None:
    """Write a deck, a row for each card, to a new .csv, .tsv, .json or .xlsx file."""
    path = Path(path)
    write_new_file(path, deck_content(deck, path))
    if switches := changed_switches(deck.rules):
        notify(
            Message(
                "deck.rules_not_saved",
                "{file} holds no house rules ({switches}); a .toml description can.",
                file=path.name,
                switches=switches,
            )
        )


def to_frame(deck: Deck) -> Any:
    import pandas as pd

    for marks_faces in (False, True):
        header, *rows = map(plain_cells, _table(deck, marks_faces))
        frame: Any = pd.DataFrame(rows, columns=header)
        if deck.tiers:
            frame.isetitem(
                len(header) - 1, pd.Categorical(frame.iloc[:, -1], deck.tiers, ordered=True)
            )
        with contextlib.suppress(InputError):
            if marks_faces or _has_cards_of(read_dataframe(frame, Choices()).deck, deck):
                break
    return frame


def save_description(source: Path, choices: Choices, deck: Deck, path: Path) -> None:
    """Keep the choices with which `source` gave this deck, its house rules and its intent."""
    described = describe(source, choices)
    described = Description.of(deck, described.file, described.choices)
    write_new_file(path, description_text(described, path.parent).encode("utf-8", "replace"))
