"""Which cards of two decks are the same card, and how they differ."""

from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import NamedTuple

from cardsim._common.messages import Message, Words
from cardsim._document.blocks import Row
from cardsim._game.cards import Card
from cardsim._game.distinct_cards import DistinctCards

_PARTS = {
    "element": Message("design.element", "element"),
    "copies": Message("design.copies", "copies"),
    "tier": Message("design.tier", "tier"),
}


class Difference(NamedTuple):
    kind: str  # value, element, copies or tier.
    part: str  # The attribute, or else the kind.
    old: Decimal | int | str | None
    new: Decimal | int | str | None

    @property
    def part_name(self) -> Words:
        return self.part if self.kind == "value" else _PARTS[self.kind]

    def cells(self) -> Row:
        return {
            Message("column.edit", "Edit"): self.part_name,
            Message("column.from", "From"): self.old,
            Message("column.to", "To"): self.new,
        }

    def data(self) -> dict[str, object]:
        attribute = self.part if self.kind == "value" else None
        return {"kind": self.kind, "attribute": attribute, "old": self.old, "new": self.new}


def paired(before: DistinctCards, after: DistinctCards) -> dict[int, int]:
    """Their positions, by name. Of cards that share one, the most alike are paired first."""
    likenesses: list[Callable[[Card], object]] = [
        lambda card: card,
        lambda card: (card.name, card.values),
        lambda card: (card.name, card.element),
        lambda card: card.name,
    ]
    pairs: dict[int, int] = {}
    for likeness in likenesses:
        waiting, taken = dict[object, list[int]](), set(pairs.values())
        for position, card in enumerate(after.cards):
            if position not in taken:
                waiting.setdefault(likeness(card), []).append(position)
        for position, card in enumerate(before.cards):
            if position not in pairs and waiting.get(likeness(card)):
                pairs[position] = waiting[likeness(card)].pop(0)
    return dict(sorted(pairs.items()))


def differences(
    before: DistinctCards, after: DistinctCards, pair: tuple[int, int]
) -> Iterator[Difference]:
    """Of values, in the attributes that both decks have."""
    old, new = before.cards[pair[0]], after.cards[pair[1]]
    values = dict(zip(after.deck.attributes, new.values, strict=True))
    found = [
        Difference("value", name, was, values.get(name, was))
        for name, was in zip(before.deck.attributes, old.values, strict=True)
    ]
    found.append(Difference("element", "element", old.element, new.element))
    copies = int(before.copies[pair[0]]), int(after.copies[pair[1]])
    found.append(Difference("copies", "copies", *copies))
    if old.tier and new.tier:
        found.append(Difference("tier", "tier", old.tier, new.tier))
    return (each for each in found if each.old != each.new)
