"""Which cards of two decks are the same card, and how they differ."""

from decimal import Decimal
from operator import attrgetter
from typing import NamedTuple

from cardsim._common import Message, Words
from cardsim._document import Row
from cardsim._game import PART_NAMES, DistinctCards


class Difference(NamedTuple):
    kind: str  # value, element, copies or tier.
    part: str  # The attribute, or else the kind.
    old: Decimal | int | str | None
    new: Decimal | int | str | None

    @property
    def part_name(self) -> Words:
        return self.part if self.kind == "value" else PART_NAMES[self.kind]

    def cells(self) -> Row:
        return {
            Message("Edit"): self.part_name,
            Message("From"): self.old,
            Message("To"): self.new,
        }

    def data(self) -> dict[str, object]:
        attribute = self.part if self.kind == "value" else None
        return {"kind": self.kind, "attribute": attribute, "old": self.old, "new": self.new}


def paired(before: DistinctCards, after: DistinctCards) -> dict[int, int]:
    """Their positions, by name. Of cards that share one, the most alike are paired first."""
    pairs: dict[int, int] = {}
    for also_alike in (["values", "element"], ["values"], ["element"], []):
        likeness = attrgetter("name", *also_alike)
        unpaired: dict[object, list[int]] = {}
        taken = set(pairs.values())
        for position, card in enumerate(after.cards):
            if position not in taken:
                unpaired.setdefault(likeness(card), []).append(position)
        for position, card in enumerate(before.cards):
            if position not in pairs and (matches := unpaired.get(likeness(card))):
                pairs[position] = matches.pop(0)
    return dict(sorted(pairs.items()))


def differences(
    before: DistinctCards, after: DistinctCards, pair: tuple[int, int]
) -> list[Difference]:
    """Of two paired cards. Values count only in the attributes that both decks have."""
    old_place, new_place = pair
    old = before.cards[old_place]
    new = after.cards[new_place]
    new_values = dict(zip(after.deck.attributes, new.values, strict=True))
    compared = [
        Difference("value", name, value, new_values.get(name, value))
        for name, value in zip(before.deck.attributes, old.values, strict=True)
    ]
    compared += [
        Difference("element", "element", old.element, new.element),
        Difference("copies", "copies", int(before.copies[old_place]), int(after.copies[new_place])),
    ]
    if old.tier and new.tier:
        compared.append(Difference("tier", "tier", old.tier, new.tier))
    return [difference for difference in compared if difference.old != difference.new]
