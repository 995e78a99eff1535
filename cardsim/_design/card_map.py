"""A picture of a deck: its cards by element and tier, with names on those that are out of place."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from cardsim._common import Message, Words
from cardsim._document import CardMap, MapRow, Tile

from .effects.verdicts import CardRow, DeckVerdicts, uneven
from .phrases import VERDICT_WORDS

# So that any deck fits on a first screen.
_MOST_ROWS = 6
_MOST_COLUMNS = 5
_MOST_NAMES = 12
_TILES_IN_ROW = 45
_TILES_IN_ALL = 180
# In the order in which they are shown.
STANDINGS = {
    "strong": Message("too strong"),
    "weak": Message("too weak"),
    "unclear": Message("unclear"),
    "exempt": VERDICT_WORDS["exempt"],
    "fine": Message("fine"),
}


class _Group(NamedTuple):
    """The elements that share a row."""

    name: Words
    elements: set[str]
    verdict: str = ""


def card_map(title: Message, verdicts: DeckVerdicts) -> CardMap:
    groups = _groups(verdicts)
    columns = _columns(verdicts.deck.tiers)
    named = {row.label for row in uneven(verdicts.cards)[:_MOST_NAMES]}
    by_standing = sorted(
        verdicts.cards,
        key=lambda row: (row.label not in named, list(STANDINGS).index(row.standing)),
    )
    rows = []
    for name, elements, verdict in groups:
        members = [row for row in by_standing if row.card.element in elements]
        piles = [
            [_tile(row, row.label in named) for row in members if row.card.tier in tiers]
            for tiers in columns.values()
        ]
        copies = sum(row.copies for row in members)
        size = Message("deck.cards", "{count:,} card", "{count:,} cards", count=copies)
        rows.append(MapRow(name, size, verdict, piles))
    pile_size = max(_TILES_IN_ROW, _TILES_IN_ALL // len(groups)) // len(columns)
    return CardMap(title, [name for name in columns if name], rows, pile_size, STANDINGS)


def _groups(verdicts: DeckVerdicts) -> list[_Group]:
    """Of too many elements, the most faulty get a row of their own."""
    if not verdicts.has_sets:
        return [_Group(Message("All cards"), set(verdicts.deck.elements))]
    # By name, so that the maps from before and after an edit line up.
    elements = sorted(verdicts.elements, key=lambda row: row.label)
    groups = {row.label: _Group(row.label, {row.label}, row.standing) for row in elements}
    if len(groups) <= _MOST_ROWS:
        return list(groups.values())
    faulty = [row.label for row in uneven(verdicts.elements)]
    faulty += [row.card.element for row in uneven(verdicts.cards)]
    ranked = list(dict.fromkeys([*faulty, *groups]))
    own = ranked[: _MOST_ROWS - 1]
    rest = ranked[_MOST_ROWS - 1 :]
    others = Message(
        "page.other_elements", "{count} other element", "{count} other elements", count=len(rest)
    )
    return [*(groups[name] for name in own), _Group(others, set(rest))]


def _columns(tiers: Sequence[str]) -> dict[str, Sequence[str | None]]:
    """The tiers of each column, by its name. Of too many tiers, neighbours share one."""
    if not tiers:
        return {"": [None]}
    size = math.ceil(len(tiers) / _MOST_COLUMNS)
    groups = (tiers[start : start + size] for start in range(0, len(tiers), size))
    return {" – ".join(dict.fromkeys([group[0], group[-1]])): group for group in groups}


def _tile(row: CardRow, is_named: bool) -> Tile:
    hint = Message(
        "{name}: {effect} games in 100 ({effect:interval})",
        name=row.label,
        effect=row.brief,
    )
    return Tile(row.standing, hint, row.label if is_named else None)
