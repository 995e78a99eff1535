"""A strategy's parameters as numbers that an optimiser can turn, and back."""

import copy
import math
import numbers
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from cardsim._common.errors import input_error
from cardsim._strategies.api.base import BaseStrategy, checked_parameters, name_of, parameter_values
from cardsim._strategies.api.parameters import Parameter
from cardsim._strategies.lookup import instantiate

# Names of parameters, or a low and a high value for each. None keeps a parameter's own limits.
Chosen = Iterable[str] | Mapping[str, tuple[float, float] | None]
_STEPS_WITHOUT_LIMIT = 8


@dataclass(frozen=True)
class Dial:
    """The optimiser's 0 is `start`, and its 1 is a `step` further. Options are numbered."""

    name: str
    kind: type
    options: tuple[Any, ...]
    start: float
    step: float
    low: float
    high: float

    @property
    def bounds(self) -> tuple[float, float]:
        """A whole number's ends get as much room as the numbers between."""
        slack = 0 if self.kind is float and not self.options else 0.499
        return (self.low - slack - self.start) / self.step, (
            self.high + slack - self.start
        ) / self.step

    def value_at(self, turn: float) -> Any:
        value = self.start + self.step * turn
        if self.options or self.kind is int:
            value = min(max(round(value), math.ceil(self.low)), math.floor(self.high))
            return self.options[value] if self.options else value
        return float(
            min(max(round(value, 1 - math.floor(math.log10(self.step))), self.low), self.high)
        )


def dials_of(strategy: BaseStrategy, chosen: Chosen | None) -> list[Dial]:
    known, values, owner = strategy._parameters, parameter_values(strategy), name_of(strategy)
    tunable = [name for name, each in known.items() if each.choices or each.kind is not str]
    chosen = tunable if chosen is None else chosen.split(",") if isinstance(chosen, str) else chosen
    ranges = chosen if isinstance(chosen, Mapping) else dict.fromkeys(chosen)
    dials = []
    for name, limits in ranges.items():
        if name not in known:
            checked_parameters(type(strategy), {name: None}, owner)  # It says which there are.
        if name not in tunable or (limits is not None and not _is_range(limits, known[name])):
            raise input_error(
                "tune.bad_range",
                "{name} cannot be tuned like that. Only a number takes a range, from a lower "
                "value to a higher, such as {name}=0..2; and free text cannot be tuned.",
                name=name,
            )
        for end in limits or ():
            known[name].checked(end, name, owner)
        dials.append(_dial(name, known[name], values[name], limits))
    if not (dials := [dial for dial in dials if dial.low < dial.high]):
        raise input_error(
            "tune.no_parameters",
            "{name} has no parameter to tune. In a class of your own, declare one with an "
            "annotation: margin: int = 0.",
            name=owner,
        )
    return dials


def _is_range(limits: Any, parameter: Parameter) -> bool:
    is_pair = isinstance(limits, tuple | list) and len(limits) == 2
    are_numbers = is_pair and all(
        isinstance(end, numbers.Real) and math.isfinite(end) for end in limits
    )
    return (
        are_numbers
        and limits[0] < limits[1]
        and not parameter.choices
        and parameter.kind is not bool
    )


def _dial(name: str, parameter: Parameter, value: Any, limits: tuple[float, float] | None) -> Dial:
    if options := parameter.choices or ((False, True) if parameter.kind is bool else ()):
        first = options.index(value) if value in options else 0
        return Dial(name, parameter.kind, options, first, len(options) / 3, 0, len(options) - 1)
    low, high = limits or (parameter.low, parameter.high)
    low, high = -math.inf if low is None else low, math.inf if high is None else high
    start = (
        min(max(value, low), high)
        if isinstance(value, int | float) and math.isfinite(value)
        else min(max(0, low), high)
    )
    # Declared limits are often generous, so the value in use is the better guide to its scale.
    step = (high - low) / 4 if limits else min((high - low) / 4, abs(start) / 2 or math.inf)
    step = 1 if step in (0, math.inf) else max(step, parameter.kind is int)
    reach = _STEPS_WITHOUT_LIMIT * step
    low, high = (
        low if low > -math.inf else start - reach,
        high if high < math.inf else start + reach,
    )
    return Dial(name, parameter.kind, (), start, step, low, high)


def with_values(strategy: BaseStrategy, values: dict[str, Any]) -> BaseStrategy:
    """A class with its own `__init__` is made afresh, since that may build on the parameters."""
    cls = type(strategy)
    if cls.__init__ is BaseStrategy.__init__:
        changed = copy.copy(strategy)
        vars(changed).update(values)
    else:
        changed = instantiate(cls, parameter_values(strategy) | values, name_of(strategy))
    changed._found_as, changed._label = strategy._found_as, None
    return changed
