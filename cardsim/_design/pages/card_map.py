"""A picture of a deck: its cards by element and tier, with names on those that are out of place."""

import math
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from cardsim._common.messages import Message
from cardsim._design.effects.result import CardEffects
from cardsim._design.judging.phrases import brief, estimate_in
from cardsim._design.pages.exhibits import Words

Row = dict[str, Any]
# So that any deck fits on a first screen.
_MOST_ROWS, _MOST_COLUMNS = 6, 5
_NAMES_IN_ROW, _NAMES_IN_ALL, _TILES_IN_ROW, _TILES_IN_ALL = 6, 14, 45, 180
# In the order in which they are shown.
VERDICTS = {
    "strong": Message("page.too_strong", "too strong"),
    "weak": Message("page.too_weak", "too weak"),
    "unclear": Message("page.unclear", "unclear"),
    "exempt": Message("page.exempt", "meant to stand out"),
    "fine": Message("page.fine", "fine"),
}
_ORDER = [*VERDICTS]


class Tile(NamedTuple):
    name: str
    verdict: str
    told: Message
    is_named: bool


class Pile(NamedTuple):
    """The cards of one element and tier."""

    tiles: list[Tile]
    more: int  # Those that there is no room for.


class MapRow(NamedTuple):
    name: Words
    size: Message
    fault: Message | None
    verdict: str
    piles: list[Pile]


class CardMap(NamedTuple):
    title: Message
    tiers: list[Words]
    rows: list[MapRow]
    key: dict[str, Message]  # By verdict.


def judged_cards(effects: CardEffects, counted: Iterable[bool]) -> list[Row]:
    """By design, against their tiers. `counted` is false for those that are meant to stand out."""
    cards = effects._as_intended(effects._cards)
    for card, is_counted in zip(cards, counted, strict=True):
        # Without a winner every effect is nought, which says nothing about a card.
        verdict = card["verdict"] if effects._fair else "unclear"
        card["verdict"] = verdict if is_counted else "exempt"
    return cards


def card_map(
    title: Message, effects: CardEffects, counted: Sequence[bool], order: Sequence[str] = ()
) -> CardMap:
    """`order` is of the elements."""
    cards = judged_cards(effects, counted)
    cards.sort(key=lambda card: (not _is_faulty(card), -abs(card["effect"] or 0)))
    groups, columns = _elements(effects, cards), _tiers(effects._settings.deck.tiers)
    groups.sort(key=lambda its: order.index(its[0]) if its[0] in order else len(order))
    names = _NAMES_IN_ALL if len(groups) == 1 else _NAMES_IN_ROW
    room = max(_TILES_IN_ROW, _TILES_IN_ALL // len(groups)) // len(columns)
    may_be_named = {
        card["name"]
        for _, _, its in groups
        for card in [each for each in cards if each["element"] in its][:names]
    }
    named = [c["name"] for c in cards if _is_faulty(c) and c["name"] in may_be_named]
    rows = []
    for name, verdict, elements in groups:
        own = [card for card in cards if card["element"] in elements]
        piles = [
            _pile([c for c in own if c["tier"] in tiers], named[:_NAMES_IN_ALL], room)
            for _, tiers in columns
        ]
        size = Message(
            "deck.cards",
            "{count:,} card",
            "{count:,} cards",
            count=sum(card["copies"] for card in own),
        )
        fault = VERDICTS[verdict] if verdict in _ORDER[:2] else None
        rows.append(MapRow(name, size, fault, verdict, piles))
    shown = {card["verdict"] for card in cards}
    key = {its: code for its, code in VERDICTS.items() if its in shown}
    return CardMap(title, [name for name, _ in columns if name], rows, key)


def _is_faulty(row: Row) -> bool:
    return row["verdict"] in _ORDER[:2]


def _elements(effects: CardEffects, cards: list[Row]) -> list[tuple[Words, str, set[str]]]:
    """Each row's name, verdict and elements. Of too many, the most faulty get a row."""
    rows = effects._as_intended(effects._elements)
    if not 1 < len(rows) < len(cards):
        return [(Message("page.all_cards", "All cards"), "", {row["name"] for row in rows})]
    if len(rows) <= _MOST_ROWS:
        return [(row["name"], row["verdict"], {row["name"]}) for row in rows]
    worst = [card["element"] for card in cards]
    rows.sort(key=lambda row: (not _is_faulty(row), worst.index(row["name"])))
    rest = {row["name"] for row in rows[_MOST_ROWS - 1 :]}
    own = [(row["name"], row["verdict"], {row["name"]}) for row in rows[: _MOST_ROWS - 1]]
    return [
        *own,
        (
            Message(
                "page.other_elements",
                "{count} other element",
                "{count} other elements",
                count=len(rest),
            ),
            "",
            rest,
        ),
    ]


def _tiers(tiers: Sequence[str]) -> list[tuple[Words, Sequence[str | None]]]:
    """Each column's name and tiers. Of too many, neighbours share one."""
    if not tiers:
        return [("", [None])]
    size = math.ceil(len(tiers) / _MOST_COLUMNS)
    groups = (tiers[start : start + size] for start in range(0, len(tiers), size))
    return [(" – ".join(dict.fromkeys([its[0], its[-1]])), its) for its in groups]


def _pile(cards: list[Row], named: list[str], room: int) -> Pile:
    tiles = []
    for card in cards:
        effect = brief(estimate_in(card, "effect"), "points", signed=True)
        told = Message(
            "page.tile",
            "{name}: {effect} games in 100 ({effect:interval})",
            name=card["name"],
            effect=effect,
        )
        tiles.append(Tile(card["name"], card["verdict"], told, card["name"] in named))
    tiles.sort(key=lambda tile: (not tile.is_named, _ORDER.index(tile.verdict)))
    return Pile(tiles[:room], max(0, len(tiles) - room))
