"""A strategy's parameters as numbers that an optimiser can turn, and back."""

import copy
import math
from collections.abc import Mapping
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from cardsim._common.errors import input_error
from cardsim._strategies.api.base import (
    BaseStrategy,
    checked_parameters,
    name_of,
    parameter_values,
)
from cardsim._strategies.api.parameters import Parameter
from cardsim._strategies.lookup import instantiate

_STEPS_WITHOUT_LIMIT = 8

Values = dict[str, Any]  # By the parameter's name.


class ParameterChange(NamedTuple):
    name: str
    before: Any
    after: Any
    at_limit: bool  # Of the search, where the parameter itself allows more.


class Dial(NamedTuple):
    """A parameter as a number for CMA-ES to turn: its 0 is `start`, and its 1 is a `step` on."""

    name: str
    parameter: Parameter
    start: float
    step: float
    low: float
    high: float
    options: tuple[Any, ...] = ()  # If there are any, the number is an index into these.

    @property
    def is_whole(self) -> bool:
        return bool(self.options) or self.parameter.kind is int

    def bounds(self) -> list[float]:
        """A whole number's ends get as much room as the numbers between."""
        slack = 0.499 if self.is_whole else 0
        return [(end - self.start) / self.step for end in (self.low - slack, self.high + slack)]

    def value_at(self, turn: float) -> Any:
        value = self.start + self.step * float(turn)
        if self.is_whole:
            whole = min(max(round(value), math.ceil(self.low)), math.floor(self.high))
            return self.options[whole] if self.options else whole
        decimals = 1 - math.floor(math.log10(self.step))
        return float(np.clip(round(value, decimals), self.low, self.high))

    def change(self, before: Any, after: Any) -> ParameterChange:
        ends = {self.low, self.high} - {self.parameter.low, self.parameter.high}
        at_limit = not self.options and any(abs(after - end) < self.step / 4 for end in ends)
        return ParameterChange(self.name, before, after, at_limit)


def dials_of(strategy: BaseStrategy, chosen: Any) -> list[Dial]:
    """`chosen` has the names of parameters, or a range for each. By default, all but free text."""
    if chosen is None:
        chosen = [
            name
            for name, parameter in strategy._parameters.items()
            if parameter.choices or parameter.kind is not str
        ]
    elif isinstance(chosen, str):
        chosen = chosen.split(",")
    ranges = chosen if isinstance(chosen, Mapping) else dict.fromkeys(chosen)
    dials = [_dial(strategy, name, limits) for name, limits in ranges.items()]
    dials = [dial for dial in dials if dial.low < dial.high]
    if not dials:
        raise input_error(
            "tune.no_parameters",
            "{name} has no parameter to tune. In a class of your own, declare one with an "
            "annotation: margin: int = 0.",
            name=name_of(strategy),
        )
    return dials


def _dial(strategy: BaseStrategy, name: str, limits: Any) -> Dial:
    if name not in strategy._parameters:  # This error says which there are.
        checked_parameters(type(strategy), {name: None}, name_of(strategy))
    parameter, value = strategy._parameters[name], parameter_values(strategy)[name]
    options = parameter.choices or ((False, True) if parameter.kind is bool else ())
    is_number = not options and parameter.kind is not str
    match limits:
        case None if options:
            first = options.index(value) if value in options else 0
            return Dial(name, parameter, first, len(options) / 3, 0, len(options) - 1, options)
        case None if is_number:
            low = -math.inf if parameter.low is None else parameter.low
            high = math.inf if parameter.high is None else parameter.high
        case [Real(), Real()] if is_number and -math.inf < limits[0] < limits[1] < math.inf:
            low, high = limits
            for end in limits:
                parameter.checked(end, name, name_of(strategy))
        case _:
            raise input_error(
                "tune.bad_range",
                "{name} cannot be tuned like that. Only a number takes a range, from a lower "
                "value to a higher, such as {name}=0..2; and free text cannot be tuned.",
                name=name,
            )
    start = min(max(value if value and math.isfinite(value) else 0, low), high)
    step = (high - low) / 4
    if start and not limits:  # Declared limits are often generous, so the value is a better guide.
        step = min(step, abs(start) / 2)
    if step in (0, math.inf) or (parameter.kind is int and step < 1):
        step = 1
    if low == -math.inf:
        low = start - _STEPS_WITHOUT_LIMIT * step
    if high == math.inf:
        high = start + _STEPS_WITHOUT_LIMIT * step
    return Dial(name, parameter, start, step, low, high)


def with_values(strategy: BaseStrategy, values: Values) -> BaseStrategy:
    """A class with its own `__init__` is made afresh, since that may build on the parameters."""
    cls = type(strategy)
    if cls.__init__ is BaseStrategy.__init__:
        changed = copy.copy(strategy)
        vars(changed).update(values)
    else:
        changed = instantiate(cls, parameter_values(strategy) | values, name_of(strategy))
    changed._found_as, changed._label = strategy._found_as, None
    return changed
