"""Each attribute's scale: its range, its step, and the largest change of one edit."""

import math
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from cardsim._common import Floats, Message, input_error, matching
from cardsim._game import Deck, Intent, decimal_places, exact_number, no_such_attribute

# A value this many interquartile ranges beyond a quartile does not widen the default range.
_FAR_OUT = 3
# Nor, among many cards, does one that leads the next by more than this part of the others' range.
_LONE_LEAD = Decimal("0.25")
_MANY_CARDS = 12
_MOST_STEPS = 24
_SAMPLED_STEPS = 9
_GENTLE_CHANGE = Decimal("0.3")  # Of an attribute's range.


class Scale(NamedTuple):
    """An attribute's values go from `low` to `high` in steps."""

    low: Decimal
    high: Decimal
    step: Decimal
    max_change: Decimal | None
    is_strict: bool  # If not, a value outside may come nearer without getting in.

    def described(self) -> Message:
        steps = Message("balance.in_steps", "in steps of {step}", step=self.step)
        values = {"low": self.low, "high": self.high, "steps": None if self.step == 1 else steps}
        if self.max_change:
            return Message(
                "balance.scale_with_limit",
                "{low} to {high} {steps}, moving by {most} at most",
                most=self.max_change,
                **values,
            )
        return Message("balance.scale", "{low} to {high} {steps}", **values)

    def doubled(self) -> "Scale":
        """With edits up to twice as large."""
        return self._replace(max_change=self.max_change and 2 * self.max_change)

    def at(self, steps: int) -> float:
        return float(self.low + steps * self.step)

    def steps_from(self, old: Decimal) -> tuple[int, int]:
        """Counted from `low`: the first and the last step that may take the place of this value."""
        low, high, step, max_change, is_strict = self
        lowest, highest = (low, high) if is_strict else (min(low, old), max(high, old))
        if max_change:
            lowest = max(lowest, old - max_change)
            highest = min(highest, old + max_change)
        return math.ceil((lowest - low) / step), math.floor((highest - low) / step)

    def steps_to_try(self, values: Floats) -> set[int]:
        """All of a short scale, or a sample of a long one and of the deck's `values`."""
        last = math.floor((self.high - self.low) / self.step)
        if last <= _MOST_STEPS:
            return set(range(last + 1))
        fractions = np.linspace(0, 1, _SAMPLED_STEPS)
        usual = (np.quantile(values, fractions) - float(self.low)) / float(self.step)
        return set(map(round, np.r_[last * fractions, usual].clip(0, last)))

    def reachable(self, old: Decimal, steps: set[int]) -> list[float]:
        """The values that may replace `old`: at these steps, and at or halfway to the limit."""
        first, last = self.steps_from(old)
        for change in (self.max_change, self.max_change / 2) if self.max_change else ():
            down, up = ((old + side * change - self.low) / self.step for side in (-1, 1))
            steps = steps | {math.ceil(down), math.floor(up)}
        values = (self.at(step) for step in sorted(steps) if first <= step <= last)
        return [new for new in values if new != float(old)]


def scales_of(
    deck: Deck, intent: Intent, samples: Sequence[list[Decimal]] = ()
) -> dict[str, Scale]:
    """`samples` has values for each attribute, to go by in place of the cards' own."""
    ranges, steps, max_changes = (
        _by_attribute(deck, given) for given in (intent.range, intent.step, intent.max_change)
    )
    scales = {}
    for column, name in enumerate(deck.attributes):
        values = sorted(
            samples[column] if samples else (card.values[column] for card in set(deck.cards))
        )
        has_range = ranges[name] is not None
        low, high = _checked_range(ranges[name], name) if has_range else _usual_range(values)

        what = Message("balance.the_step", "The step of {attribute}", attribute=name)
        step = _positive(steps[name], what) or _common_step({*values, low, high})
        if not has_range:
            low = math.ceil(low / step) * step

        what = Message(
            "balance.the_largest_change", "The largest change of {attribute}", attribute=name
        )
        max_change = _positive(max_changes[name], what)
        if not (max_change or intent.bold):
            max_change = max(step, _GENTLE_CHANGE * (high - low) // step * step)
        scales[name] = Scale(low, high, step, max_change, has_range)
    return scales


def _by_attribute(deck: Deck, given: object) -> dict[str, object]:
    """One setting is for every attribute. So, in a mapping, is the setting whose name is empty."""
    named = dict(given) if isinstance(given, Mapping) else {"": given}
    settings = dict.fromkeys(deck.attributes, named.pop("", None))
    for typed, setting in named.items():
        if (name := matching(str(typed), deck.attributes)) is None:
            raise no_such_attribute(deck, str(typed))
        settings[name] = setting
    return settings


def _usual_range(ordered: list[Decimal]) -> tuple[Decimal, Decimal]:
    """From the lowest value to the highest, without any that are far from the rest."""
    lower = ordered[len(ordered) // 4]
    upper = ordered[len(ordered) * 3 // 4]
    if fence := _FAR_OUT * (upper - lower):
        ordered = [value for value in ordered if lower - fence <= value <= upper + fence]
    low = ordered[0]
    high = ordered[-1]
    if len(ordered) >= _MANY_CARDS:
        next_low = ordered[1]
        next_high = ordered[-2]
        lead = _LONE_LEAD * (next_high - next_low)
        if 0 < lead < next_low - low:
            low = next_low
        if 0 < lead < high - next_high:
            high = next_high
    return low, high


def _checked_range(given: object, name: str) -> tuple[Decimal, Decimal]:
    ends = given.split("..") if isinstance(given, str) else given
    if not isinstance(ends, list | tuple) or len(ends) != 2:
        raise input_error(
            "balance.range_needs_two_ends",
            "The range of {attribute} needs two ends, such as 1..10, not {given}.",
            attribute=name,
            given=repr(given),
        )
    what = Message("Each end of the range of {attribute}", attribute=name)
    low, high = (exact_number(end, what) for end in ends)
    if low > high:
        raise input_error(
            "balance.range_backwards",
            "The range of {attribute} must go from low to high, not {given}.",
            attribute=name,
            given=repr(given),
        )
    return low, high


def _positive(given: object, what: Message) -> Decimal | None:
    if given is None:
        return None
    if (number := exact_number(given, what)) <= 0:
        raise input_error(
            "balance.not_positive",
            "{what} must be above 0, not {given}.",
            what=what,
            given=repr(given),
        )
    return number


def _common_step(values: set[Decimal]) -> Decimal:
    """The largest that all the values are multiples of."""
    to_whole = 10 ** max(map(decimal_places, values))
    return Decimal(math.gcd(*(int(value * to_whole) for value in values)) or 1) / Decimal(to_whole)
