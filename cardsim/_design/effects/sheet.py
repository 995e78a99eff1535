"""The figures of `cardsim cards` as a spreadsheet, to lay beside the designer's own."""

from collections import Counter
from pathlib import Path
from typing import Any

from cardsim._common.errors import input_error
from cardsim._common.files import check_new_file
from cardsim._common.messages import Message
from cardsim._deck_io.tables import Cells, delimited, workbook
from cardsim._game.deck import Deck, card_ids

_SUFFIXES = (".csv", ".xlsx")
_JUDGED = ("effect", "low", "high", "verdict")
_BY_TIER = ("tier_effect", "tier_verdict", "tier_reason")
_USES = ("laid", "folded", "wins_round", "reason")
_OF_ELEMENTS = ("name", "cards", *_JUDGED, "reason")
_OF_FACES = ("attribute", "faces", "tie_rate", "low", "high", "contested", "margin", "verdict")
_DECIMALS = 5


def check_path(path: Path) -> None:
    if path.suffix.lower() not in _SUFFIXES:
        raise input_error("cards.bad_suffix", path=str(path), suffixes=_SUFFIXES)
    check_new_file(path)


def content(deck: Deck, summary: dict[str, Any], heading: list[Message], path: Path) -> bytes:
    by_tier = _BY_TIER if deck.tiers else ()
    cards, of_elements = _cards(deck, summary["cards"], by_tier), (*_OF_ELEMENTS, *by_tier)
    if path.suffix.lower() == ".csv":
        return delimited(cards, ",")
    about = [*heading, *summary["findings"], Message("cards.sheet_key"), Message("cards.uses_key")]
    about += [Message("cards.tier_key")] * bool(by_tier)
    return workbook(
        {
            "Cards": cards,
            "Elements": [[*of_elements], *(_cells(n, of_elements) for n in summary["elements"])],
            "Faces": [[*_OF_FACES], *(_cells(each, _OF_FACES) for each in summary["faces"])],
            "About": [[str(line)] for line in about],
        }
    )


def _cards(deck: Deck, figures: list[dict[str, Any]], by_tier: tuple[str, ...]) -> Cells:
    """A row for each row of the deck's own file, in its order."""
    lines = [(card.sheet, card.row, n) for card, n in zip(deck.cards, card_ids(deck), strict=True)]
    own = ["name", "element", "tier", "sheet", "row"]
    own = [key for key in own if any(each[key] is not None for each in figures)]
    measured = (*_JUDGED, *by_tier, *_USES)
    taken = {*own, "copies", *measured}
    titles = [f"{name} value" if name.lower() in taken else name for name in deck.attributes]
    rows, copies = {}, Counter(lines)
    for line, card, its in zip(lines, deck.cards, figures, strict=True):
        about = [getattr(card, key) for key in own]
        rows[line] = [*about, copies[line], *card.values, *_cells(its, measured)]
    return [[*own, "copies", *titles, *measured], *rows.values()]


def _cells(row: dict[str, Any], keys: tuple[str, ...]) -> list[Any]:
    return [round(row[k], _DECIMALS) if isinstance(row[k], float) else row[k] for k in keys]
