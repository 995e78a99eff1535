"""Which edits of a deck are allowed: locks, ranges, steps and a cap on an edit's size."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cardsim._common.errors import input_error, suggestion
from cardsim._common.formatting import plain_number
from cardsim._common.messages import Message
from cardsim._design.measuring import name_lookup
from cardsim._design.measuring.distinct_cards import DistinctCards
from cardsim._game.deck import Deck, apply_edits, card_ids, decimal_places
from cardsim._game.edits import SetValue

# A value this many interquartile ranges beyond a quartile does not widen the default range.
_FAR_OUT = 3
# Nor does one card alone, if it leads the next by more than this part of the others' range.
_LONE_GAPS, _MANY_CARDS = 4, 12
_MOST_STEPS, _SAMPLED_STEPS = 24, 9
EVERY_ATTRIBUTE = ""


@dataclass(frozen=True)
class EditOptions:
    """As the designer gave them. The last three are for every attribute, or mappings by name."""

    lock: Iterable[str] = ()
    legendary: Iterable[str] = ()
    ranges: Any = None
    steps: Any = None
    max_change: Any = None


class Scale(NamedTuple):
    """An attribute's values go from `low` to `high` in steps."""

    low: Decimal
    high: Decimal
    step: Decimal
    max_change: Decimal | None
    is_strict: bool  # If not, a value outside may come nearer without getting in.

    def __str__(self) -> str:
        text = f"{plain_number(self.low)} to {plain_number(self.high)}"
        text += "" if self.step == 1 else f" in steps of {plain_number(self.step)}"
        return text + (
            f", moving by {plain_number(self.max_change)} at most" if self.max_change else ""
        )


@dataclass(frozen=True)
class AllowedEdits:
    scales: dict[str, Scale]
    counted: NDArray[np.bool_]  # By design: whether it is meant to be even.
    # The edits to choose from, each as a design, an attribute and a new value.
    designs: NDArray[np.int64]
    attributes: NDArray[np.int64]
    values: NDArray[np.float64]

    def __len__(self) -> int:
        return len(self.values)

    def edits_of(self, deck: Deck, chosen: Iterable[int]) -> list[SetValue]:
        ids = list(dict.fromkeys(card_ids(deck)))  # By design.
        return [
            SetValue(
                ids[self.designs[n]], deck.attributes[self.attributes[n]], float(self.values[n])
            )
            for n in chosen
        ]

    def applied(self, deck: Deck, chosen: Iterable[int]) -> Deck:
        return apply_edits(deck, self.edits_of(deck, chosen))


def allowed_edits(
    designs: DistinctCards, options: EditOptions, in_file: Iterable[tuple[int, int]]
) -> AllowedEdits:
    """`in_file` has the card and attribute of each value that the deck's file holds fast."""
    deck = designs.deck
    is_legendary = np.zeros(len(designs), bool)
    for typed in _names(options.legendary, "legendary"):
        is_legendary |= designs.called(_card(deck, typed))
    if is_legendary.all():
        raise input_error("balance.all_legendary")
    is_locked = is_legendary[:, None] | (designs.on_die == 0)
    for typed in _names(options.lock, "lock"):
        is_locked |= _locked_by(designs, typed)
    for card, attribute in in_file:
        is_locked[designs.of_card[card], attribute] = True

    scales = _scales(deck, options)
    edits = []
    for attribute, scale in enumerate(scales.values()):
        levels = _levels(scale, designs.values[:, attribute])
        choices = {}
        for design in np.flatnonzero(~is_locked[:, attribute]).tolist():
            old = designs.cards[design].values[attribute]
            if old not in choices:
                choices[old] = _reachable(scale, levels, old)
            edits += [(design, attribute, new) for new in choices[old]]
    table = np.array(edits, float).reshape(-1, 3).T
    return AllowedEdits(scales, ~is_legendary, table[0].astype(int), table[1].astype(int), table[2])


def _names(given: Iterable[str], keyword: str) -> list[str]:
    names = [given] if isinstance(given, str) or not isinstance(given, Iterable) else list(given)
    if not all(isinstance(name, str) for name in names):
        raise input_error("balance.not_names", keyword=keyword, given=repr(given))
    return names


def _card(deck: Deck, typed: str) -> str:
    if (name := name_lookup.matching(typed, name_lookup.card_names(deck))) is None:
        raise name_lookup.no_such_card(deck, typed)
    return name


def _locked_by(designs: DistinctCards, typed: str) -> NDArray[np.bool_]:
    deck, names = designs.deck, name_lookup.card_names(designs.deck)
    attributes = np.array(deck.attributes, object)
    card, attribute = (name_lookup.matching(typed, each) for each in (names, attributes))
    if card or attribute:
        return np.asarray(designs.called(card)[:, None] | (attributes == attribute))
    if cell := name_lookup.find_cell(deck, typed):
        return np.asarray(designs.called(cell[0])[:, None] & (attributes == cell[1]))
    hint = suggestion(typed, [*names, *attributes])
    raise input_error("balance.cannot_lock", name=typed, hint=hint)


def _by_attribute(deck: Deck, given: Any) -> dict[str, Any]:
    given = dict(given) if isinstance(given, Mapping) else {EVERY_ATTRIBUTE: given}
    found = dict.fromkeys(deck.attributes, given.pop(EVERY_ATTRIBUTE, None))
    for typed, value in given.items():
        if (name := name_lookup.matching(str(typed), deck.attributes)) is None:
            raise name_lookup.no_such_attribute(deck, str(typed))
        found[name] = value
    return found


def _scales(deck: Deck, options: EditOptions) -> dict[str, Scale]:
    ranges, steps, caps = (
        _by_attribute(deck, each) for each in (options.ranges, options.steps, options.max_change)
    )
    scales = {}
    for index, name in enumerate(deck.attributes):
        values = sorted(card.values[index] for card in deck.cards)
        usual = sorted(card.values[index] for card in set(deck.cards))
        low, high = _usual_range(usual) if ranges[name] is None else _range(ranges[name], name)
        step = _positive(steps[name], Message("balance.the_step", attribute=name))
        step = step or _common_step([*values, low, high])
        if ranges[name] is None:
            low = math.ceil(low / step) * step
        cap = _positive(caps[name], Message("balance.the_largest_change", attribute=name))
        scales[name] = Scale(low, high, step, cap, ranges[name] is not None)
    return scales


def _usual_range(ordered: list[Decimal]) -> tuple[Decimal, Decimal]:
    lower, upper = ordered[len(ordered) // 4], ordered[len(ordered) * 3 // 4]
    reach = _FAR_OUT * (upper - lower)
    usual = [each for each in ordered if not reach or lower - reach <= each <= upper + reach]
    if len(usual) >= _MANY_CARDS and (span := usual[-2] - usual[1]):
        low, high = (
            end if abs(end - next_in) <= span / _LONE_GAPS else next_in
            for end, next_in in (usual[:2], usual[:-3:-1])
        )
        return low, high
    return usual[0], usual[-1]


def _range(given: Any, name: str) -> tuple[Decimal, Decimal]:
    ends = given.split("..") if isinstance(given, str) else given
    if not isinstance(ends, list | tuple) or len(ends) != 2:
        raise input_error("balance.range_needs_two_ends", attribute=name, given=repr(given))
    what = Message("balance.end_of_range", attribute=name)
    low, high = (name_lookup.exact_number(end, what) for end in ends)
    if low > high:
        raise input_error("balance.range_backwards", attribute=name, given=repr(given))
    return low, high


def _positive(given: Any, what: Message) -> Decimal | None:
    if given is None:
        return None
    if (number := name_lookup.exact_number(given, what)) <= 0:
        raise input_error("balance.not_positive", what=what, given=repr(given))
    return number


def _common_step(values: list[Decimal]) -> Decimal:
    scale = 10 ** max(map(decimal_places, set(values)))
    return Decimal(math.gcd(*(int(value * scale) for value in values)) or 1) / Decimal(scale)


def _levels(scale: Scale, column: NDArray[np.float64]) -> set[int]:
    """The values worth trying, counted in steps from the lowest."""
    last = math.floor((scale.high - scale.low) / scale.step)
    if last <= _MOST_STEPS:
        return set(range(last + 1))
    quantiles = np.quantile(column, np.linspace(0, 1, _SAMPLED_STEPS))
    steps = [
        *np.linspace(0, last, _SAMPLED_STEPS),
        *(quantiles - float(scale.low)) / float(scale.step),
    ]
    return {min(max(round(each), 0), last) for each in steps}


def _reachable(scale: Scale, levels: set[int], old: Decimal) -> list[float]:
    low, high, step, cap, is_strict = scale
    lowest, highest = (low, high) if is_strict else (min(low, old), max(high, old))
    if cap is not None:
        levels = levels | {
            math.ceil((old - cap - low) / step),
            math.floor((old + cap - low) / step),
        }
    values = (low + step * level for level in sorted(levels))
    return [
        float(new)
        for new in values
        if lowest <= new <= highest and new != old and (cap is None or abs(new - old) <= cap)
    ]
