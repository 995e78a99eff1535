"""The figures of `cardsim cards` as a spreadsheet, to lay beside the designer's own."""

import math
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from cardsim._common.errors import input_error
from cardsim._common.files import check_new_file
from cardsim._common.messages import Message, local, said
from cardsim._deck_io.tables import Cells, delimited, workbook
from cardsim._design.effects import document
from cardsim._design.effects.verdicts import DeckVerdicts
from cardsim._design.phrases import VERDICT_WORDS

_SUFFIXES = (".csv", ".xlsx")
# The columns, by their keys in JSON.
_JUDGED = ("effect", "low", "high", "verdict")
_BY_TIER = ("tier_effect", "tier_verdict", "tier_reason")
_USES = ("laid", "folded", "wins_round", "reason")
_OF_ELEMENTS = ("name", "cards", *_JUDGED, "reason")
_OF_FACES = ("attribute", "faces", "tie_rate", "low", "high", "contested", "margin", "verdict")
_DECIMALS = 5
# In English, each heading is its key.
_HEADINGS = {
    heading.code.removeprefix("sheet."): heading
    for heading in (
        Message("sheet.name", "name"),
        Message("sheet.element", "element"),
        Message("sheet.tier", "tier"),
        Message("sheet.sheet", "sheet"),
        Message("sheet.row", "row"),
        Message("sheet.copies", "copies"),
        Message("sheet.effect", "effect"),
        Message("sheet.low", "low"),
        Message("sheet.high", "high"),
        Message("sheet.verdict", "verdict"),
        Message("sheet.reason", "reason"),
        Message("sheet.tier_effect", "tier_effect"),
        Message("sheet.tier_verdict", "tier_verdict"),
        Message("sheet.tier_reason", "tier_reason"),
        Message("sheet.cards", "cards"),
        Message("sheet.laid", "laid"),
        Message("sheet.folded", "folded"),
        Message("sheet.wins_round", "wins_round"),
        Message("sheet.attribute", "attribute"),
        Message("sheet.faces", "faces"),
        Message("sheet.tie_rate", "tie_rate"),
        Message("sheet.contested", "contested"),
        Message("sheet.margin", "margin"),
    )
}


def check_path(path: Path) -> None:
    if path.suffix.lower() not in _SUFFIXES:
        raise input_error(
            "cards.bad_suffix",
            "Cannot write the figures to {path}: its name must end in {suffixes:or}.",
            path=str(path),
            suffixes=_SUFFIXES,
        )
    check_new_file(path)


def content(verdicts: DeckVerdicts, path: Path) -> bytes:
    by_tier = _BY_TIER if verdicts.tiers else ()
    cards = _cards(verdicts, (*_JUDGED, *by_tier, *_USES))
    if path.suffix.lower() == ".csv":
        # Where decimals have a comma, spreadsheet programs expect semicolons.
        return delimited(cards, ";" if local(".") == "," else ",", local("."))
    about = [
        *document.heading(verdicts),
        *document.findings(verdicts),
        Message(
            "cards.sheet_key",
            "effect: the win share of a player dealt the card in the opening hand, less the fair "
            "share. 0.02 is 2 percentage points. low and high: its 95% interval.",
        ),
        Message(
            "cards.uses_key",
            "laid and folded: times a game, for one copy. wins_round: how often its player wins "
            "the round when it is laid.",
        ),
    ]
    if by_tier:
        about.append(document.TIER_KEY)
    return workbook(
        {
            said("column.cards", "Cards"): cards,
            said("sheet.elements", "Elements"): _table(verdicts.elements, _OF_ELEMENTS + by_tier),
            said("column.faces", "Faces"): _table(verdicts.faces, _OF_FACES),
            said("sheet.about", "About"): [[str(line)] for line in about],
        }
    )


def _table(rows: Iterable[Any], keys: tuple[str, ...]) -> Cells:
    return [_headings(keys), *(_cells(row.data(), keys) for row in rows)]


def _headings(keys: Iterable[str]) -> list[str]:
    return [str(_HEADINGS[key]) for key in keys]


def _cards(verdicts: DeckVerdicts, measured: tuple[str, ...]) -> Cells:
    """A row for each row of the deck's own file, in its order."""
    deck, places = verdicts.deck, verdicts.trial.cards.distinct.of_card
    own = [
        key
        for key in ("name", "element", "tier", "sheet", "row")
        if any(getattr(card, key) is not None for card in deck.cards)
    ]
    first, last = _headings([*own, "copies"]), _headings(measured)
    attributes = [
        said("sheet.value_of", "{name} value", name=name) if name.lower() in first + last else name
        for name in deck.attributes
    ]
    rows, copies = {}, Counter[object]()
    for card, place in zip(deck.cards, places, strict=True):
        line = card.sheet, card.row, place
        copies[line] += 1
        figures = _cells(verdicts.cards[place].data(), measured)
        rows[line] = [*(getattr(card, key) for key in own), copies[line], *card.values, *figures]
    return [[*first, *attributes, *last], *rows.values()]


def _cells(data: dict[str, Any], keys: tuple[str, ...]) -> list[Any]:
    def cell(key: str, content: Any) -> Any:
        if content and key.endswith("verdict"):
            return str(VERDICT_WORDS[content])
        if isinstance(content, float):
            return round(content, _DECIMALS) if math.isfinite(content) else None
        return str(content) if isinstance(content, Message) else content

    return [cell(key, data[key]) for key in keys]
