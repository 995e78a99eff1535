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
from cardsim._deck_io.formats.frames import read_frame
from cardsim._deck_io.loading import describe, read_content
from cardsim._deck_io.reading.choices import Choices
from cardsim._deck_io.reading.columns import split_titles
from cardsim._deck_io.reading.reader import read_grids
from cardsim._deck_io.tables import WRITERS, Cells, plain_cells
from cardsim._game.deck import Deck
from cardsim._game.rules import changed_switches


def _table(deck: Deck, marks_faces: bool, marks_order: bool = False) -> Cells:
    """Marked headers carry the die, and keep an attribute called `total` from being left out."""

    def title(attribute: str) -> str:
        faces = [str(face) for face, name in enumerate(deck.die, 1) if name == attribute]
        return f"{attribute} [face {' '.join(faces)}]" if faces else f"{attribute} [no face]"

    titles = map(title, deck.attributes) if marks_faces else deck.attributes
    table = [["name", "element", *titles], *([c.name, c.element, *c.values] for c in deck.cards)]
    if deck.tiers:
        order = f" [{' < '.join(deck.tiers)}]" if marks_order else ""
        for row, tier in zip(table, ["tier" + order, *(c.tier for c in deck.cards)], strict=True):
            row.append(tier)
    return table


def _is_same(read: Deck, deck: Deck) -> bool:
    tiers = [(each.tiers, [card.tier for card in each.cards]) for each in (read, deck)]
    return read == deck and tiers[0] == tiers[1]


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
        with contextlib.suppress(InputError):
            if _is_same(read_content(content, Choices(), path.name).deck, deck):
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

    def frame(marks_faces: bool) -> Any:
        header, *rows = _table(deck, marks_faces)
        table = pd.DataFrame([plain_cells(row) for row in rows], columns=header)
        if deck.tiers:
            tiers = pd.Categorical(table.iloc[:, -1], deck.tiers, ordered=True)
            table.isetitem(len(header) - 1, tiers)
        return table

    with contextlib.suppress(InputError):
        read = read_grids([read_frame(plain := frame(False))], Choices(), deck.name).deck
        if _is_same(read, deck):
            return plain
    return frame(True)


def save_description(source: Path, choices: Choices, deck: Deck, path: Path) -> None:
    """Keep the choices with which `source` gave this deck, its house rules and its intent."""
    described = describe(source, choices)
    titles = {"attributes": deck.attributes, "die": deck.attributes, "tiers": deck.tiers}
    typed: dict[str, Any] = {
        name: split_titles(given, titles[name])
        for name in titles
        if isinstance(given := getattr(described.choices, name), str)
    }
    described = Description.of(deck, described.file, Choices(**typed).over(described.choices))
    write_new_file(path, description_text(described, path.parent).encode("utf-8", "replace"))
