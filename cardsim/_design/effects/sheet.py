"""The figures of `cardsim cards` as a spreadsheet, to lay beside the designer's own."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from cardsim._common.errors import input_error
from cardsim._common.files import check_new_file
from cardsim._common.messages import Message, local, said
from cardsim._deck_io.tables import Cells, delimited, workbook
from cardsim._design.measuring.words import verdict_word
from cardsim._game.deck import Deck, card_ids

Rows = list[dict[str, Any]]
_SUFFIXES = (".csv", ".xlsx")
_JUDGED = ("effect", "low", "high", "verdict")
_BY_TIER = ("tier_effect", "tier_verdict", "tier_reason")
_USES = ("laid", "folded", "wins_round", "reason")
_OF_ELEMENTS = ("name", "cards", *_JUDGED, "reason")
_OF_FACES = ("attribute", "faces", "tie_rate", "low", "high", "contested", "margin", "verdict")
_DECIMALS = 5
# In English, each heading is its key in the JSON.
_HEADINGS = {
    heading.code.partition(".")[2]: heading
    for heading in (
        *(
            Message("sheet.name", "name"),
            Message("sheet.element", "element"),
            Message("sheet.tier", "tier"),
            Message("sheet.sheet", "sheet"),
            Message("sheet.row", "row"),
            Message("sheet.copies", "copies"),
        ),
        *(
            Message("sheet.effect", "effect"),
            Message("sheet.low", "low"),
            Message("sheet.high", "high"),
            Message("sheet.verdict", "verdict"),
            Message("sheet.reason", "reason"),
        ),
        *(
            Message("sheet.tier_effect", "tier_effect"),
            Message("sheet.tier_verdict", "tier_verdict"),
            Message("sheet.tier_reason", "tier_reason"),
            Message("sheet.cards", "cards"),
        ),
        *(
            Message("sheet.laid", "laid"),
            Message("sheet.folded", "folded"),
            Message("sheet.wins_round", "wins_round"),
            Message("sheet.attribute", "attribute"),
            Message("sheet.faces", "faces"),
        ),
        *(
            Message("sheet.tie_rate", "tie_rate"),
            Message("sheet.contested", "contested"),
            Message("sheet.margin", "margin"),
        ),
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


def content(deck: Deck, tables: dict[str, Rows], about: list[Message], path: Path) -> bytes:
    """`tables` has rows for the cards, with their copies expanded, the elements and the faces."""
    by_tier = _BY_TIER if deck.tiers else ()
    cards, of_elements = _cards(deck, tables["cards"], by_tier), (*_OF_ELEMENTS, *by_tier)
    if path.suffix.lower() == ".csv":
        # Where decimals have a comma, spreadsheet programs expect semicolons.
        return delimited(cards, ";" if local(".") == "," else ",", local("."))
    about = [
        *about,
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
    about += [
        Message(
            "cards.tier_key",
            "Against tier (tier_effect): the effect less the mean effect of the card's tier. The "
            "interval and the verdict beside it are about that.",
        )
    ] * bool(by_tier)
    elements = [_headings(of_elements), *(_cells(n, of_elements) for n in tables["elements"])]
    faces = [_headings(_OF_FACES), *(_cells(each, _OF_FACES) for each in tables["faces"])]
    return workbook(
        {
            said("column.cards", "Cards"): cards,
            said("sheet.elements", "Elements"): elements,
            said("column.faces", "Faces"): faces,
            said("sheet.about", "About"): [[str(line)] for line in about],
        }
    )


def _headings(keys: Iterable[str]) -> list[str]:
    return [str(_HEADINGS[key]) for key in keys]


def _cards(deck: Deck, figures: Rows, by_tier: tuple[str, ...]) -> Cells:
    """A row for each row of the deck's own file, in its order."""
    lines = [(card.sheet, card.row, n) for card, n in zip(deck.cards, card_ids(deck), strict=True)]
    own = ["name", "element", "tier", "sheet", "row"]
    own = [key for key in own if any(each[key] is not None for each in figures)]
    measured = (*_JUDGED, *by_tier, *_USES)
    first, last = _headings([*own, "copies"]), _headings(measured)
    titles = [
        said("sheet.value_of", "{name} value", name=name) if name.lower() in first + last else name
        for name in deck.attributes
    ]
    rows, copies = {}, Counter(lines)
    for line, card, its in zip(lines, deck.cards, figures, strict=True):
        about = [getattr(card, key) for key in own]
        rows[line] = [*about, copies[line], *card.values, *_cells(its, measured)]
    return [[*first, *titles, *last], *rows.values()]


def _cells(row: dict[str, Any], keys: tuple[str, ...]) -> list[Any]:
    def cell(key: str, content: Any) -> Any:
        if isinstance(content, list):
            return " ".join(map(str, content))
        if content and key.endswith("verdict"):
            return verdict_word(content)
        return round(content, _DECIMALS) if isinstance(content, float) else content

    return [cell(key, row[key]) for key in keys]
