"""What surely differs between two runs of `cards`, of which the second may still be going."""

from collections.abc import Hashable, Mapping

from cardsim._design.effects.result import CardEffects
from cardsim._design.measuring.card_measures import figures_of
from cardsim._design.measuring.measures import Change, Measure, change

# A run in progress is looked at again and again, and each look gives chance another try.
_LOOKS = 20


def measures_in(effects: CardEffects, designs: Mapping[int, int]) -> dict[Hashable, Measure]:
    """The game's by name; an element's by ("element", name); a card's by its key in `designs`."""
    plan, cards = effects._settings, effects._by_tier.cards()
    found: dict[Hashable, Measure] = {key: cards[design] for key, design in designs.items()}
    found.update(figures_of(plan, effects._totals).items())
    found["spread"] = found.pop("tier_spread", found["spread"])
    elements = zip(plan.deck.elements, effects._by_tier.elements(), strict=True)
    return found | {("element", name): its for name, its in elements}


def sure_changes(
    before: Mapping[Hashable, Measure], after: Mapping[Hashable, Measure], is_final: bool
) -> dict[Hashable, Change]:
    changes = {key: change(before[key], after[key]) for key in before if key in after}
    among = len(changes) * (1 if is_final else _LOOKS)
    return {key: its for key, its in changes.items() if its.verdict(among) in ("higher", "lower")}
