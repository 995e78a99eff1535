"""The values that an edit may give an attribute: its range, its step, and the largest change."""

import math
from collections.abc import Mapping
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cardsim._common.errors import input_error
from cardsim._common.messages import Message
from cardsim._common.text import matching
from cardsim._design.measuring import name_lookup
from cardsim._game.cards import decimal_places
from cardsim._game.deck import Deck
from cardsim._game.intent import Intent

# A value this many interquartile ranges beyond a quartile does not widen the default range.
_FAR_OUT = 3
# Nor does one card alone, if it leads the next by more than this part of the others' range.
_LONE_GAPS, _MANY_CARDS = 4, 12
_MOST_STEPS, _SAMPLED_STEPS = 24, 9
GENTLE = Decimal("0.3")  # Of an attribute's range.
EVERY_ATTRIBUTE = ""


class Scale(NamedTuple):
    """An attribute's values go from `low` to `high` in steps."""

    low: Decimal
    high: Decimal
    step: Decimal
    max_change: Decimal | None
    is_strict: bool  # If not, a value outside may come nearer without getting in.

    @property
    def told(self) -> Message:
        steps = (
            None
            if self.step == 1
            else Message("balance.in_steps", "in steps of {step}", step=self.step)
        )
        wording = (
            Message("balance.scale_with_limit", "{low} to {high} {steps}, moving by {most} at most")
            if self.max_change
            else Message("balance.scale", "{low} to {high} {steps}")
        )
        return wording.with_values(low=self.low, high=self.high, steps=steps, most=self.max_change)


def _by_attribute(deck: Deck, given: Any) -> dict[str, Any]:
    given = dict(given) if isinstance(given, Mapping) else {EVERY_ATTRIBUTE: given}
    found = dict.fromkeys(deck.attributes, given.pop(EVERY_ATTRIBUTE, None))
    for typed, value in given.items():
        if (name := matching(str(typed), deck.attributes)) is None:
            raise name_lookup.no_such_attribute(deck, str(typed))
        found[name] = value
    return found


def scales_of(deck: Deck, intent: Intent) -> dict[str, Scale]:
    ranges, steps, caps = (
        _by_attribute(deck, each) for each in (intent.range, intent.step, intent.max_change)
    )
    scales = {}
    for index, name in enumerate(deck.attributes):
        values = sorted(card.values[index] for card in deck.cards)
        usual = sorted(card.values[index] for card in set(deck.cards))
        low, high = _usual_range(usual) if ranges[name] is None else _range(ranges[name], name)
        step = _positive(
            steps[name], Message("balance.the_step", "The step of {attribute}", attribute=name)
        )
        step = step or _common_step([*values, low, high])
        if ranges[name] is None:
            low = math.ceil(low / step) * step
        cap = _positive(
            caps[name],
            Message(
                "balance.the_largest_change", "The largest change of {attribute}", attribute=name
            ),
        )
        if cap is None and not intent.bold:
            cap = max(1, math.floor(GENTLE * (high - low) / step)) * step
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
        raise input_error(
            "balance.range_needs_two_ends",
            "The range of {attribute} needs two ends, such as 1..10, not {given}.",
            attribute=name,
            given=repr(given),
        )
    what = Message("balance.end_of_range", "Each end of the range of {attribute}", attribute=name)
    low, high = (name_lookup.exact_number(end, what) for end in ends)
    if low > high:
        raise input_error(
            "balance.range_backwards",
            "The range of {attribute} must go from low to high, not {given}.",
            attribute=name,
            given=repr(given),
        )
    return low, high


def _positive(given: Any, what: Message) -> Decimal | None:
    if given is None:
        return None
    if (number := name_lookup.exact_number(given, what)) <= 0:
        raise input_error(
            "balance.not_positive",
            "{what} must be above 0, not {given}.",
            what=what,
            given=repr(given),
        )
    return number


def _common_step(values: list[Decimal]) -> Decimal:
    scale = 10 ** max(map(decimal_places, set(values)))
    return Decimal(math.gcd(*(int(value * scale) for value in values)) or 1) / Decimal(scale)


def levels_of(scale: Scale, column: NDArray[np.float64]) -> set[int]:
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


def reachable(scale: Scale, levels: set[int], old: Decimal) -> list[float]:
    low, high, step, cap, is_strict = scale
    lowest, highest = (low, high) if is_strict else (min(low, old), max(high, old))
    if cap is not None:
        for change in (cap, cap / 2):
            down, up = (old - change - low) / step, (old + change - low) / step
            levels = levels | {math.ceil(down), math.floor(up)}
    values = (low + step * level for level in sorted(levels))
    return [
        float(new)
        for new in values
        if lowest <= new <= highest and new != old and (cap is None or abs(new - old) <= cap)
    ]
